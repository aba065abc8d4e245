"""Rust programs as `sbf build` compiles them, beside their official builds."""

import functools
import hashlib
import re
import shutil
import struct
import subprocess
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import geometric_mean

from solders.instruction import AccountMeta
from solders.pubkey import Pubkey

import processor_time
import rust_programs
import sbf
import token_workloads
from rust_programs import ASSOCIATED, MEMO
from sbf.testing import SYSTEM_PROGRAM, VM, readonly, signer, writable
from token_workloads import TOKEN

Row = dict[str, object]
Calls = Iterator[tuple[str, bytes, list[AccountMeta]]]

STAKING = Pubkey.from_string("Stake11111111111111111111111111111111111Sbf")
VAULT = Pubkey(bytes([7] * 32))
# Whether to call these or to copy and compare in line is the compiler's choice.
MEMORY_SYSCALLS = {"sol_memcpy_", "sol_memmove_", "sol_memset_", "sol_memcmp_"}


def call_token(vm: VM) -> Calls:
    only_in_p_token = ("Batch", "UnwrapLamports", "WithdrawExcess")
    for name, data, accounts in token_workloads.get_instructions(vm):
        if not name.startswith(only_in_p_token):
            yield name, data, accounts


def call_associated(vm: VM) -> Calls:
    owner = vm.new_address()
    mint = vm.create_account(bytes(82), owner=TOKEN, lamports=10**9)
    vm.invoke(TOKEN, b"\x14\6" + bytes(owner) + b"\0", [writable(mint)])
    account, _ = Pubkey.find_program_address([bytes(owner), bytes(TOKEN), bytes(mint)], ASSOCIATED)
    accounts = [AccountMeta(vm.payer, True, True), writable(account)]
    accounts += map(readonly, [owner, mint, SYSTEM_PROGRAM, TOKEN])
    yield "Create", b"\0", accounts
    yield "CreateIdempotent, which exists", b"\1", accounts


def call_memo(vm: VM) -> Calls:
    yield "No signer", b"Invoice 2041, paid in full", []
    yield "One signer", b"Invoice 2041, paid in full", [signer(vm.new_address())]


def call_vault(vm: VM) -> Calls:
    vault, bump = Pubkey.find_program_address([b"vault", bytes(vm.payer)], VAULT)
    accounts = [AccountMeta(vm.payer, True, True), writable(vault), readonly(SYSTEM_PROGRAM)]
    yield "Deposit", struct.pack("<BBQ", 0, bump, 3 * 10**9), accounts
    yield "Withdraw", struct.pack("<BBQ", 1, bump, 10**9), accounts


def select(instruction: str) -> bytes:
    """What starts the data of an Anchor instruction."""
    return hashlib.sha256(f"global:{instruction}".encode()).digest()[:8]


def call_staking(vm: VM) -> Calls:
    position, _ = Pubkey.find_program_address([b"position", bytes(vm.payer)], STAKING)
    accounts = [AccountMeta(vm.payer, True, True), writable(position), readonly(SYSTEM_PROGRAM)]
    yield "open", select("open") + struct.pack("<I", 5) + b"first", accounts
    yield "stake", select("stake") + struct.pack("<Q", 10**9), accounts
    yield "close", select("close"), accounts[:2]


# The title, the address and the calls of each program.
PUBLISHED: dict[str, tuple[str, Pubkey, Callable[[VM], Calls]]] = {
    "token": ("spl-token 3.5.0", TOKEN, call_token),
    "associated": ("spl-associated-token-account 1.1.3", ASSOCIATED, call_associated),
    "memo": ("spl-memo 3.0.1", MEMO, call_memo),
    "pinocchio-memo": ("pinocchio-memo-program 4.0.0", MEMO, call_memo),
}
EXAMPLES: dict[str, tuple[str, Pubkey, Callable[[VM], Calls]]] = {
    "vault": ("examples/rust/vault (Pinocchio)", VAULT, call_vault),
    "staking": ("examples/rust/staking (Anchor)", STAKING, call_staking),
}


def measure(program: bytes, address: Pubkey, calls: Callable[[VM], Calls]) -> dict[str, int]:
    """The compute units of each call, above those of its syscalls and of other programs."""
    vm = VM()
    vm.load(program, address)
    costs = {}
    for name, data, accounts in calls(vm):
        profile = vm.profile(address, data, accounts)
        assert profile.outcome.ok, (name, profile.outcome)
        own = [c for c in profile.costs if not c.syscall or c.syscall in MEMORY_SYSCALLS]
        costs[name] = sum(cost.units for cost in own)
    return costs


def build_with_bpf(name: str, folder: Path) -> bytes | None:
    """The same bitcode through LLVM's optimiser and BPF back end; None if that refuses it."""
    members = folder / name
    members.mkdir()
    library = rust_programs.find(rust_programs.EXAMPLES, name).build()
    (members / "library.a").write_bytes(library.archive)

    def run(tool: str, *arguments: str, text: str = "") -> str:
        command = [f"{tool}-22", *arguments]
        done = subprocess.run(command, input=text, cwd=members, capture_output=True, text=True)
        done.check_returncode()
        return done.stdout

    run("llvm-link", "library.a", "-o", "whole.bc")
    keep_entry = ["-passes=internalize,globaldce", "-internalize-public-api-list=entrypoint"]
    text = run("opt", *keep_entry, "-strip-debug", "-S", "whole.bc")
    text = re.sub(r",? addrspace\(\d\)|(?m:^target .*)", "", text)
    text = text.replace("addrspacecast", "bitcast").replace(".p5(", ".p0(")
    text = text.replace('"target-cpu"="generic"', '"target-cpu"="v2"')
    target = ["-mtriple=bpfel", "-mcpu=v2"]
    text = run("opt", *target, "-O3", "-S", text=text)
    try:
        run("llc", *target, "-bpf-stack-size=4096", "-filetype=obj", "-o", "bpf.o", text=text)
    except subprocess.CalledProcessError:
        return None
    return sbf.compile(members / "bpf.o").bytes


def compare(folder: Path, peers: bool) -> list[Row]:
    """The CU of a program are the geometric mean over its calls."""
    rows: list[Row] = []
    ratios = []
    for name, (title, address, calls) in (PUBLISHED | EXAMPLES).items():
        if name in PUBLISHED:
            program = rust_programs.build_published(name)
            peer, other = "official", rust_programs.get_official(name) if peers else None
        else:
            program = rust_programs.build(rust_programs.EXAMPLES, name).bytes
            other = build_with_bpf(name, folder) if peers else None
            peer = "BPF back end" if other else "BPF refuses it"
        units = round(geometric_mean(measure(program, address, calls).values()))
        rows.append({"Rust program": title, "CU": units, "Bytes": len(program), "Peer": peer})
        if other:
            theirs = round(geometric_mean(measure(other, address, calls).values()))
            rows[-1] |= {"Its CU": theirs, "Its bytes": len(other)}
            rows[-1] |= {"CU ratio": units / theirs, "Size ratio": len(program) / len(other)}
            if name in PUBLISHED:
                ratios.append((units / theirs, len(program) / len(other)))
    if ratios:
        of_units, of_sizes = map(geometric_mean, zip(*ratios, strict=True))
        title = "**Geometric mean, beside official builds**"
        rows.append({"Rust program": title, "CU ratio": of_units, "Size ratio": of_sizes})
    return rows


def time_rebuilds(folder: Path) -> list[Row]:
    """Processor time after a line is added, the least of three."""
    copy = folder / "examples"
    shutil.copytree(rust_programs.EXAMPLES.parent, copy, ignore=shutil.ignore_patterns("target"))
    rows: list[Row] = []
    for name in EXAMPLES:
        times = []
        for edit in range(3):
            with (copy / name / "src/lib.rs").open("a") as source:
                source.write(f"pub const EDIT_{edit}: u8 = 0;\n")
            crate = rust_programs.find(copy / "Cargo.toml", name)
            times.append(processor_time.split(functools.partial(sbf.compile, crate)))
        ours, theirs = (round(min(column)) for column in zip(*times, strict=True))
        rows.append({"Rebuild in ms": EXAMPLES[name][0], "cargo and rustc": theirs, "sbf": ours})
    return rows
