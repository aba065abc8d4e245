"""Profiles add up to the VM's own count, however the transaction ends."""

import base64
import json
import struct

import pytest
from solders.instruction import Instruction
from solders.pubkey import Pubkey

from binaries import bundled
from isa import ARCHS
from sbf.testing import SYSTEM_PROGRAM, Client, signer, writable

COUNTED = """entrypoint:
    mov r6, 3
1:  call work
    add r6, -1
    jne r6, 0, 1b
    call sol_log_64_
    exit
work:
    lddw r1, 1 << 40
    jgt r6, 1, +1
    mov r1, 0
    exit
"""


@pytest.mark.parametrize("arch", ["v0", "v1", "v3"])
def test_counts_are_exact(vm, build_text, tmp_path, arch):
    program = build_text(COUNTED, arch=arch, debug=True)
    profile = vm.profile(vm.load(program))
    by_line = {int(place.rpartition(":")[2]): units for place, units in profile.lines.items()}
    assert by_line == {2: 1, 3: 3, 4: 3, 5: 3, 6: 1, 7: 1, 9: 3, 10: 3, 11: 1, 12: 3}
    assert profile.functions == {"entrypoint": 12, "work": 10}
    assert profile.syscalls == {"sol_log_64_": 100}
    assert profile.total == profile.outcome.compute_units == 122


TRANSFER = """#include <solana_sdk.h>
static uint64_t triple(uint64_t x) { return 3 * x; }
uint64_t entrypoint(const uint8_t *input) {
  SolAccountInfo accounts[3];
  SolParameters given = {.ka = accounts};
  if (!sol_deserialize(input, &given, 3))
    return 1;
  struct __attribute__((packed)) { uint32_t tag; uint64_t amount; } data = {2, triple(*given.data)};
  SolAccountMeta metas[] = {{accounts[0].key, true, true}, {accounts[1].key, true, false}};
  SolInstruction transfer = {accounts[2].key, metas, 2, (uint8_t *)&data, sizeof data};
  sol_log("paying");
  return sol_invoke(&transfer, accounts, 2);
}
"""


@pytest.mark.parametrize("arch", ARCHS)
def test_a_cpi_is_apart_and_happens_once(vm, build_text, arch):
    program = vm.load(build_text(TRANSFER, "x.c", arch=arch, debug=True))
    source, target = (vm.create_account(lamports=10**9) for _ in range(2))
    accounts = [signer(source, writable=True), writable(target), SYSTEM_PROGRAM]
    profile = vm.profile(program, b"\7", accounts)
    assert profile.total == profile.outcome.compute_units
    assert list(profile.cpis.values()) == [1096] and profile.syscalls["sol_log_"] == 100
    assert profile.functions["triple"] == 1
    assert vm.account(target).lamports == 10**9 + 21


def test_a_stripped_program_from_another_toolchain(vm):
    program = vm.load(bundled("token_2022"))
    profile = vm.profile(program, b"\x63")
    assert profile.total == profile.outcome.compute_units > 200
    assert "entrypoint" in profile.functions and len(profile.functions) > 2


FORFEIT = "the unused budget, which a fault forfeits"


@pytest.mark.parametrize(
    ("ending", "ran"),
    [("ldxb r0, [r6+8]", 2), ("div r1, r6", 2), ("call abort", 2), ("1: ja 1b", 5000)],
)
def test_a_fault(vm, build_text, ending, ran):
    vm.set_limits(5000)
    profile = vm.profile(vm.load(build_text(f"entrypoint: mov r6, 0\n{ending}\nexit", debug=True)))
    assert profile.outcome.fault and profile.total == profile.outcome.compute_units
    assert profile.functions["entrypoint"] == pytest.approx(ran, abs=ran > 2)
    assert profile.rest.keys() <= {FORFEIT}
    assert profile.report().endswith(f"compute units: {profile.total}")


def test_a_cpi_that_fails(vm, build_text):
    program = vm.load(build_text(TRANSFER, "x.c", debug=True))
    accounts = [signer(vm.new_address(), writable=True), writable(vm.payer), SYSTEM_PROGRAM]
    profile = vm.profile(program, b"\7", accounts)
    assert profile.outcome.code == 1 and profile.total == profile.outcome.compute_units
    assert list(profile.cpis.values()) == [1096] and not profile.rest


@pytest.mark.parametrize("data", [b"\1", b"\0"])
def test_a_transaction_of_several_instructions(vm, build_text, data):
    ours = vm.load(build_text("entrypoint: ldxb r1, [r2]\ndiv r2, r1\nmov r0, 0\nexit"))
    other = vm.load(build_text("entrypoint: mov r0, 0\nexit"))
    calls = [
        Instruction(key, text, []) for key, text in [(ours, b"\1"), (other, b""), (ours, data)]
    ]
    profile = vm.profile_transaction(ours, calls)
    assert profile.total == profile.outcome.compute_units
    assert profile.functions == {"entrypoint": 8 if data[0] else 6}
    assert profile.rest["the transaction's other instructions"] == 2


def test_a_clients_call(vm, root):
    client = Client(vm, root / "examples/counter/counter.py")
    counter = client.create(authority=vm.create_wallet()).accounts.counter
    cost = client.increment(counter=counter, step=1).compute_units
    profile = client.profile("increment", counter=counter, step=1)
    assert (profile.total, client.fetch(counter).count) == (cost, 2)
    assert any("counter.py:" in line for line in profile.lines) and not profile.rest
    assert client.profile("increment", counter=counter, step=0).outcome.code == 6000


def test_the_command_on_each_kind_of_input(tool, build_text, tmp_path):
    source = "int more(void);\nlong entrypoint(void) { return more() + START; }\n"
    (tmp_path / "more.s").write_text(".globl more\nmore: mov64 r0, 2\nexit\n")
    for name, stage in [("x.mlir", "sbf"), ("x.ll", "llvm"), ("x.s", "asm"), ("x.o", "obj")]:
        build_text(source, "x.c", emit=stage, defines=["START=40"]).write(tmp_path / name)
    assert tool("sbf", "build", "x.o", "more.s", "-o", "x.so").returncode == 0
    runs = [[name, "more.s"] for name in ("x.mlir", "x.ll", "x.s", "x.o")]
    for words in [["x.c", "more.s", "-DSTART=40"], *runs, ["x.so"]]:
        done = tool("sbf", "profile", *words)
        assert "error: Custom(42)" in done.stdout and "  entrypoint\n" in done.stdout, done


def test_the_command_on_a_kernel(tool, root, tmp_path):
    words = [f"{root}/examples/swap.py:swap_out", "1000", "50000", "70000", "30"]
    done = tool("sbf", "profile", *words, "--flame-graph", "out.html")
    assert done.returncode == 0, done.stderr
    assert done.stdout.splitlines()[-1] == tool("sbf", "run", *words).stdout.splitlines()[-1]
    assert "  swap_out\n" in done.stdout and "swap.py:" in done.stdout
    assert "sol_set_return_data: 100 CU" in (tmp_path / "out.html").read_text()


def test_the_command_on_a_program_with_accounts(tool, tmp_path):
    (tmp_path / "x.s").write_text("entrypoint: ldxw r0, [r1+0x60]\nldxb r1, [r2]\nadd r0, r1\nexit")
    data = [base64.b64encode(struct.pack("<I", 40)).decode(), "base64"]
    account = {"lamports": 10**9, "data": data, "owner": str(SYSTEM_PROGRAM), "executable": False}
    saved = {"pubkey": str(Pubkey(b"a" * 32)), "account": account}
    (tmp_path / "a.json").write_text(json.dumps(saved))
    done = tool("sbf", "profile", "x.s", "--data", "02", "--account", "a.json:ws")
    assert "error: Custom(42)" in done.stdout and done.stdout.endswith("compute units: 4\n")
    assert "this is not JSON" in tool("sbf", "profile", "x.s", "--account", "x.s").stderr
