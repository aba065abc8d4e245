"""A counter for each user, which only that user can change."""

from typing import Annotated

from sbf import (
    Account,
    Event,
    Mut,
    Program,
    Pubkey,
    Signer,
    emit,
    has_one,
    init,
    require,
    seeds,
    u8,
    u64,
)
from sbf.system import SystemProgram

program = Program("Cntr111111111111111111111111111111111111111")


class ZeroStep(Exception):
    """the step must not be zero"""


@program.account
class Counter(Account):
    authority: Pubkey
    count: u64
    bump: u8


@program.event
class Counted(Event):
    count: u64


OwnCounter = Annotated[Mut[Counter], has_one("authority")]


@program.instruction
def create(
    authority: Mut[Signer],
    counter: Annotated[Mut[Counter], seeds(b"counter", "authority"), init(payer="authority")],
    system_program: SystemProgram,
) -> None:
    counter.authority = authority.key


@program.instruction
def increment(authority: Signer, counter: OwnCounter, step: u64) -> u64:
    require(step > 0, ZeroStep)
    counter.count += step
    emit(Counted(counter.count))
    return counter.count


@program.instruction
def close(authority: Mut[Signer], counter: OwnCounter) -> None:
    counter.close(to=authority)
