"""Batch: several instructions in one, each with its share of the accounts."""

import token_errors
from token_dispatch import TRANSFER, TRANSFER_CHECKED, process
from token_input import Accounts, read_byte
from token_instructions import transfer_here

from sbf import cold, inline, u8


@inline
def require_owners(accounts: Accounts, tag: u8) -> None:
    """A later part of a batch could undo the write by which the runtime sees a wrong owner."""
    if tag in (3, 7, 8, 12, 14, 15):
        second = 2 if tag == TRANSFER_CHECKED else 1
        accounts.require(second + 1)
        accounts.at(0).require_ours()
        accounts.at(second).require_ours()
    elif 4 <= tag <= 13 or tag in (22, 38, 45):
        accounts.require(1)
        accounts.at(0).require_ours()


@cold
def process_part(accounts: Accounts, data: bytes) -> None:
    require_owners(accounts, data[0])
    if not process(accounts, data[0], data):
        raise token_errors.InvalidInstruction


@cold
def batch(accounts: Accounts, data: bytes) -> None:
    accounts.expect_all()
    while True:
        length = read_byte(data, 1)
        if length == 0 or len(data) < 2 + length:
            raise token_errors.InvalidInstruction
        used, part = data[0], data[2 : 2 + length]
        accounts.require(used)
        if part[0] == TRANSFER:
            require_owners(accounts.part(0, used), TRANSFER)
            transfer_here(accounts.part(0, used), part, checked=False)
        else:
            process_part(accounts.part(0, used), part)
        data = data[2 + length :]
        if not data:
            return
        accounts = accounts.part(used, accounts.total - used)
