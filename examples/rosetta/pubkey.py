"""Succeeds if the first account owns itself, and otherwise returns 1."""

from sbf import u64, unchecked


@unchecked.entrypoint
def main(input: unchecked.Input) -> u64:
    account = input.first_account
    return 0 if account.key == account.owner else 1
