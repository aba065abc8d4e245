"""Succeeds if the first account owns itself, and otherwise returns 1."""

from sbf import unchecked


class OtherOwner(Exception):
    """the account's owner is not the account"""

    code = 1


@unchecked.entrypoint
def main(input: unchecked.Input) -> None:
    account = input.first_account
    if account.key != account.owner:
        raise OtherOwner
