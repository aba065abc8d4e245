"""Doppler's update, which tests the publisher and the sequence and nothing else of the feed.

This one also counts the accounts and tests the data's length and the feed's owner, tag and size.
"""

from typing import Annotated

from sbf import Account, Mut, Program, Pubkey, Signer, address, require, u64, unchecked

program = Program("Feed111111111111111111111111111111111111111", log_error_names=False)

PUBLISHER = Pubkey("Pub1isher1111111111111111111111111111111111")


class Stale(Exception):
    """the feed already has this update or a later one"""


@program.account(discriminator=b"\1")
class Feed(Account):
    sequence: u64
    price: u64


@program.instruction(discriminator=b"\0")
def update(
    publisher: Annotated[Signer, address(PUBLISHER)],
    feed: Annotated[Mut[Feed], unchecked.untied("every feed is the publisher's")],
    sequence: u64,
    price: u64,
) -> None:
    require(sequence > feed.sequence, Stale)
    feed.sequence = sequence
    feed.price = price
