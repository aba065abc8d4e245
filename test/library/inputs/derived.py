"""Accounts at derived addresses: with data, without, and signing on only one path."""

from typing import Annotated

from sbf import Account, Mut, Program, Signer, SystemAccount, init, seeds, system, u8, u64
from sbf.system import SystemProgram

program = Program("Derived111111111111111111111111111111111111")


@program.account(discriminator=b"\1")
class Note(Account):
    value: u8


@program.instruction
def read(user: Signer, note: Annotated[Note, seeds(b"x", "user")]) -> u8:
    return note.value


@program.instruction
def spend(
    user: Mut[Signer],
    purse: Annotated[Mut[SystemAccount], seeds(b"x", "user")],
    other: Annotated[Account, seeds(b"y", "user")] | None,
    system_program: SystemProgram,
    amount: u64,
) -> u64:
    if amount == 0:
        return 0
    for _ in range(amount % 3):
        system.transfer(purse, user, 1)
    return amount


@program.instruction
def create_two(
    user: Mut[Signer],
    first: Annotated[Mut[Note], init(payer="user")],
    second: Annotated[Mut[Note], init(payer="user")],
    system_program: SystemProgram,
) -> None:
    pass
