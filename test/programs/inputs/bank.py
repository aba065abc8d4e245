"""Ordinary instructions that say nothing about most of the checks that they need."""

from typing import Annotated

from sbf import (
    Account,
    Mut,
    Program,
    Pubkey,
    Remaining,
    Signer,
    SystemAccount,
    cpi,
    has_one,
    i64,
    init,
    init_if_needed,
    seeds,
    system,
    sysvars,
    token,
    u8,
    u32,
    u64,
    unchecked,
    zeroed,
)
from sbf.system import SystemProgram

program = Program("Bank111111111111111111111111111111111111111")


@program.account
class Savings(Account):
    owner: Pubkey
    balance: u64
    bump: u8


@program.account
class Loan(Account):
    owner: Pubkey
    balance: u64
    bump: u8


Derived = Annotated[Mut[Savings], seeds(b"savings", "owner")]
Own = Annotated[Mut[Savings], has_one("owner")]
Purse = Annotated[SystemAccount, seeds(b"purse", "owner")]


@program.instruction
def open(
    owner: Mut[Signer],
    savings: Annotated[Derived, init(payer="owner")],
    system_program: SystemProgram,
) -> None:
    savings.owner, savings.balance = owner.key, 100


@program.instruction
def open_if_needed(
    owner: Mut[Signer],
    savings: Annotated[Derived, init_if_needed(payer="owner")],
    system_program: SystemProgram,
) -> None:
    savings.owner = owner.key


@program.instruction
def borrow(
    owner: Mut[Signer],
    loan: Annotated[Mut[Loan], init(payer="owner")],
    system_program: SystemProgram,
) -> None:
    loan.owner = owner.key


@program.instruction
def adopt(owner: Signer, loan: Annotated[Mut[Loan], zeroed()]) -> None:
    loan.owner = owner.key


@program.instruction
def spend(owner: Signer, savings: Own, amount: u64) -> None:
    savings.balance -= amount


@program.instruction
def move(
    owner: Signer,
    savings: Own,
    target: Annotated[Mut[Savings], unchecked.untied("anyone may be paid")],
    amount: u64,
) -> None:
    savings.balance, target.balance = savings.balance - amount, target.balance + amount


@program.instruction
def tip(owner: Signer, savings: Own, friends: Remaining) -> None:
    for friend in friends:
        friend.load_mut(Savings).balance += 1
        savings.balance -= 1


@program.instruction
def skim(owner: Mut[Signer], savings: Own, amount: u64) -> None:
    savings.send_lamports(owner, amount)


@program.instruction
def resize(
    owner: Mut[Signer], savings: Own, system_program: SystemProgram, first: u32, second: u32
) -> None:
    savings.resize(first, owner)
    savings.resize(second, owner)


@program.instruction
def close(owner: Mut[Signer], savings: Own) -> None:
    savings.close(owner)


@program.instruction
def peek(owner: Signer, purse: Purse) -> u64:
    return purse.lamports


@program.instruction
def empty_purse(owner: Mut[Signer], purse: Mut[Purse], system_program: SystemProgram) -> None:
    system.transfer(purse, owner, purse.lamports)


@program.instruction
def now() -> i64:
    return sysvars.clock().unix_timestamp


@program.instruction
def pay(
    owner: Signer,
    mint: token.AnyMint,
    source: Annotated[Mut[token.AnyTokenAccount], token.holds(owner="owner")],
    target: Annotated[Mut[token.AnyTokenAccount], token.holds(mint="mint")],
    token_program: token.AnyTokenProgram,
    amount: u64,
) -> u64:
    before = target.amount
    token.transfer(source, target, owner, amount, mint)
    return target.amount - before


@program.instruction
def ask(
    mint: Annotated[token.Mint, unchecked.untied("any mint will do")],
    token_program: token.TokenProgram,
    pretend: bool,
) -> u64:
    """Asks the Token program for an account's size, and may expect the answer from System."""
    cpi.invoke(token.ID, (cpi.readonly(mint),), b"\x15")
    return cpi.returned(system.ID, u64) if pretend else cpi.returned(token.ID, u64)
