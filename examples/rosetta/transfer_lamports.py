"""Moves lamports from the first account to the second. The data is the amount, a u64.

The arithmetic may wrap, because the runtime itself refuses to debit an account that
this program does not own, and to change the sum of the balances.
"""

from sbf import u64, unchecked


class BadInput(Exception):
    """expected two distinct accounts and 8 bytes of data"""

    code = 1


@unchecked.entrypoint
def main(input: unchecked.Input) -> None:
    if input.account_count != 2:
        raise BadInput
    source = input.first_account
    destination = source.next()
    if destination.is_duplicate or len(input.data) != 8:
        raise BadInput

    amount = unchecked.load(u64, input.data_address)
    source.lamports = unchecked.wrap(u64, source.lamports - amount)
    destination.lamports = unchecked.wrap(u64, destination.lamports + amount)
