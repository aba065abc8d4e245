"""Programs on std alone, on Pinocchio and on solana-program, in the VM."""

import hashlib
import random
import struct
import subprocess

import pytest
from solders.instruction import AccountMeta
from solders.pubkey import Pubkey

import rust_programs
import sbf
from sbf.testing import SYSTEM_PROGRAM, VM, writable

FOLDER = rust_programs.ROOT / "test/rust/programs"
MANIFEST = FOLDER / "Cargo.toml"
BUILDS = [("v0", "2"), ("v1", "s"), ("v2", "2"), ("v3", "0"), ("v3", "2")]
CASES = 11


def load(vm, package, arch="v3", opt="2"):
    return vm.load(rust_programs.build(MANIFEST, package, arch=arch, opt=opt))


def every_build(test):
    """v1 and v2 load under all gates, if not on mainnet."""
    return pytest.mark.parametrize(("arch", "opt"), BUILDS)(test)


def call(vm, program, *numbers):
    return vm.invoke(program, struct.pack("<3Q", *numbers))


@pytest.fixture(scope="module")
def answers(tmp_path_factory, fuzz_scale):
    native = tmp_path_factory.mktemp("native") / "cases"
    source = FOLDER / "library/src/native.rs"
    subprocess.run(["rustc", "--edition=2018", source, "-o", native], check=True)
    chance = random.Random(9)
    operands = [(0, 0), (1 << 63, 2**64 - 1), (2**64 - 1, 1), (0x400921FB54442D18, 255)]
    for _ in range(4 * fuzz_scale):
        operands.append(tuple(chance.getrandbits(chance.randint(1, 64)) for _ in "ab"))
    return {
        (case, a, b): subprocess.check_output([native, *map(str, (case, a, b))]).decode()
        for case in range(CASES)
        for a, b in operands
    }


@every_build
def test_std_gives_what_a_native_build_does(answers, arch, opt):
    vm = VM("mainnet" if arch in ("v0", "v3") else "all")
    program = load(vm, "library", arch, opt)
    for numbers, expected in answers.items():
        outcome = call(vm, program, *numbers)
        assert outcome.ok and outcome.return_data.decode() == expected, (numbers, outcome)


def test_std_reports_panics_and_a_full_heap(vm):
    program = load(vm, "library")
    assert call(vm, program, 100, 2**64 - 2, 1).return_data == b"18446744073709551615"
    overflow = call(vm, program, 100, 2**64 - 1, 1)
    assert overflow.messages == ["attempt to add with overflow"]
    assert "library/src/lib.rs at 17:16" in overflow.fault
    literal = call(vm, program, 101, 0, 0)
    assert "library/src/lib.rs at 18:16" in literal.fault
    full = call(vm, program, 102, 40_000, 1)
    assert full.fault and full.messages == ["Error: memory allocation failed, out of memory"]
    assert call(vm, program, 104, 100, 0).return_data == b"800000", "what is freed is used again"


def test_std_prints_to_the_log_and_has_no_files(vm):
    outcome = call(vm, load(vm, "library"), 103, 4, 5)
    assert outcome.messages == ["4 and 5", "to the log too"]
    assert outcome.return_data == b"Err(Unsupported)"


def test_an_exported_text_stays_in_the_file():
    program = rust_programs.build(MANIFEST, "library", arch="v3", opt="2")
    assert b"=======BEGIN SECURITY.TXT V1=======\0" in program.bytes


@every_build
def test_layouts_are_the_official_ones(arch, opt):
    vm = VM("all")
    program = load(vm, "nostd", arch, opt)
    assert list(vm.invoke(program, b"\0").return_data) == [48, 8, 32, 4]

    def pool(liquidity, price):
        wide = [number.to_bytes(16, "little", signed=True) for number in (liquidity, price)]
        return struct.pack("<Q16sB7x16s", 9_970, wide[0], 1, wide[1])

    account = vm.create_account(pool(2**100, -(2**90)), owner=program)
    outcome = vm.invoke(program, b"\1", [writable(account)])
    liquidity, price = 2**100 * 9_970 // 10_000, -(2**90) - 1
    assert vm.account(account).data == pool(liquidity, price)
    assert outcome.messages == [f"liquidity {liquidity} at {price}"]


@every_build
def test_pinocchio_allocates_formats_and_panics(arch, opt):
    vm = VM("all")
    program = load(vm, "nostd", arch, opt)
    vm.set_clock(slot=77)
    assert vm.invoke(program, b"\2\1\xff").return_data == b"[002, 1fe] at 77"
    assert vm.invoke(program, b"\3by its hash").messages == ["by its hash"]
    assert vm.invoke(program, b"\4\0").code == 4
    assert "nostd/src/lib.rs at 63:55" in vm.invoke(program, b"\4\2").fault


@every_build
def test_solana_program_calls_other_programs(arch, opt):
    vm = VM("all")
    program = load(vm, "native", arch, opt)
    vm.set_clock(slot=77)
    note, _ = Pubkey.find_program_address([b"note"], program)
    accounts = [AccountMeta(vm.payer, True, True), writable(note), SYSTEM_PROGRAM]
    outcome = vm.invoke(program, b"\0hello", accounts)
    rent = vm.svm.minimum_balance_for_rent_exemption(5)
    assert outcome.messages == [f"{note} has {rent} lamports at 77"]
    account = vm.account(note)
    assert (account.owner, account.lamports, account.data) == (program, rent, b"hello")

    outcome = vm.invoke(program, b"\1abc", [note, SYSTEM_PROGRAM, note])
    assert outcome.messages == ["2 distinct"]
    assert outcome.return_data == hashlib.sha256(b"abc").digest()
    assert vm.invoke(program, b"\x09").error == "InvalidInstructionData"


def test_the_sdk_or_the_program_supplies_the_heap_and_the_panic_hook(vm):
    program = load(vm, "native")
    outcome = vm.invoke(program, b"\2\7")
    assert "native/src/lib.rs at 37:28" in outcome.fault
    assert vm.invoke(program, b"\3").messages == ["0x300007fff"]

    crate = rust_programs.find(MANIFEST, "native", ["--features=custom-heap,custom-panic"])
    program = vm.load(sbf.compile(crate))
    outcome = vm.invoke(program, b"\2\7")
    assert outcome.fault and outcome.messages == ["custom: 7 is not welcome"]
    assert vm.invoke(program, b"\3").messages == ["0x300004000"]


@every_build
def test_rust_and_c_pass_structs_and_share_the_heap(arch, opt):
    inputs = [rust_programs.find(MANIFEST, "mixed"), FOLDER / "mixed/other_half.c"]
    vm = VM("all")
    outcome = vm.invoke(vm.load(sbf.compile(inputs, arch=arch, opt=opt)), b"\xfd")
    assert list(outcome.return_data) == [9] + [1] * 40 + [2] * 40 + [3] * 40


def test_a_declaration_that_does_not_match_is_refused(tmp_path):
    (tmp_path / "wrong.c").write_text("\nint repeat(int byte) { return byte; }\n")
    with pytest.raises(sbf.CompileError, match=r"wrong\.c:2:.*'repeat' has other parameters"):
        sbf.compile([rust_programs.find(MANIFEST, "mixed"), tmp_path / "wrong.c"])
