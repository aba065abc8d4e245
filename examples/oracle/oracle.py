"""A price feed, made for frequent updates: one-byte discriminators and a built-in publisher."""

from typing import Annotated

from sbf import Account, Mut, Program, Pubkey, Signer, address, init, require, u64, unchecked
from sbf.system import SystemProgram

program = Program("Feed111111111111111111111111111111111111111")

PUBLISHER = Pubkey("Pub1isher1111111111111111111111111111111111")


class Stale(Exception):
    """the feed already has this update or a later one"""


@program.account(discriminator=b"\x01")
class Feed(Account):
    sequence: u64
    price: u64


@program.instruction(discriminator=b"\x00")
def update(
    publisher: Annotated[Signer, address(PUBLISHER)],
    feed: Annotated[Mut[Feed], unchecked.untied("every feed is the publisher's")],
    sequence: u64,
    price: u64,
) -> None:
    require(sequence > feed.sequence, Stale)
    feed.sequence = sequence
    feed.price = price


@program.instruction(discriminator=b"\x01")
def create(
    publisher: Annotated[Mut[Signer], address(PUBLISHER)],
    feed: Annotated[Mut[Feed], init(payer="publisher")],
    system_program: SystemProgram,
) -> None:
    pass
