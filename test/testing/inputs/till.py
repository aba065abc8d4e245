"""A shared till with planted faults, each in an instruction of its own."""

import enum
from typing import Annotated, Literal

from sbf import (
    Account,
    Array,
    Mut,
    Program,
    Pubkey,
    Signer,
    Vec,
    f32,
    has_one,
    i64,
    i128,
    init,
    seeds,
    struct,
    system,
    sysvars,
    u8,
    u16,
    u64,
    unchecked,
)

program = Program("Ti11111111111111111111111111111111111111111")


@program.account
class Till(Account):
    owner: Pubkey
    balance: u64
    frozen_at: i64
    bump: u8


Own = Annotated[Mut[Till], has_one("owner")]
Any = Annotated[Mut[Till], unchecked.untied("a planted fault")]


@program.instruction
def create(
    owner: Mut[Signer],
    till: Annotated[Mut[Till], seeds(b"till", "owner"), init(payer="owner")],
    system_program: system.SystemProgram,
) -> None:
    till.owner, till.balance = owner.key, 100


@program.instruction
def pay(owner: Signer, till: Own, target: Any, amount: u64) -> None:
    till.balance -= amount
    target.balance += amount


@program.instruction
def pay_rounded(owner: Signer, till: Own, target: Any, amount: u64) -> None:
    till.balance -= amount if amount < 7 else amount - 1
    target.balance += amount


@program.instruction
def claim(owner: Signer, till: Any) -> None:
    till.owner = owner.key


@program.instruction
def expire(owner: Signer, till: Own) -> None:
    if sysvars.clock().unix_timestamp - till.frozen_at >= 500:
        till.balance = 0


@program.instruction
def spin(owner: Signer, till: Own, turns: u64) -> None:
    for _ in range(turns):
        till.balance = (till.balance * till.balance + 1) % 1009


class Colour(enum.Enum):
    RED = 0
    BLUE = 1


@struct
class Note:
    colour: Colour
    marks: Array[u16, Literal[2]]
    to: Pubkey | None


@program.instruction
def scribble(
    owner: Signer, till: Own, note: Note, more: Vec[i128, Literal[8]], text: str, scale: f32
) -> None:
    if note.colour == Colour.BLUE and note.to is not None and len(more) > 1 and scale > 0.0:
        till.balance += len(text.encode())
