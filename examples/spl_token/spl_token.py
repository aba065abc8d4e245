"""The SPL Token program: the same instructions, accounts and errors as p-token.

It differs in logging nothing when it fails.
"""

import token_errors
from token_batch import batch
from token_dispatch import BATCH, TRANSFER, process
from token_input import Accounts, Table, is_plain
from token_instructions import transfer

from sbf import u8, unchecked


@unchecked.entrypoint
def main(input: unchecked.Input) -> None:
    first = input.first_account.address
    accounts = Accounts(unchecked.reserve(Table), input.account_count, first, are_listed=False)
    # The program's address follows the data. So empty data reads as SetAuthority, and is too short.
    data, tag = input.data, unchecked.load(u8, input.data_address)
    # Transfers are most of all traffic, and few of them move wrapped SOL.
    if tag == TRANSFER and len(data) > 8 and accounts.total > 2 and is_plain(first):
        transfer(accounts, data, checked=False)
    elif not process(accounts, tag, data):
        if tag != BATCH:
            raise token_errors.InvalidInstruction
        batch(accounts, data[1:])
