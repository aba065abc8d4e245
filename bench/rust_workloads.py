"""Rust programs as `sbf build` compiles them, beside their official builds."""

import hashlib
import struct
from collections.abc import Callable, Iterator

from solders.instruction import AccountMeta
from solders.pubkey import Pubkey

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
    "associated": ("spl-associated-token-account 1.1.1", ASSOCIATED, call_associated),
    "memo": ("spl-memo 3.0.1, beside 3.0.0", MEMO, call_memo),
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
