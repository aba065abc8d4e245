"""A transfer hook that adds up what has moved."""

import hashlib
from typing import Annotated

from sbf import Account, Mut, Program, Remaining, log, u64
from sbf.unchecked import untied

program = Program("Hook111111111111111111111111111111111111111")
EXECUTE = hashlib.sha256(b"spl-transfer-hook-interface:execute").digest()[:8]
Given = Annotated[Account, untied("Token-2022 passes it")]


@program.account(discriminator=b"\1")
class Tally(Account):
    moved: u64


@program.instruction(discriminator=EXECUTE)
def execute(
    source: Given,
    mint: Given,
    destination: Given,
    authority: Given,
    listing: Given,
    tally: Annotated[Mut[Tally], untied("the listing names it")],
    amount: u64,
) -> None:
    assert not authority.is_signer
    tally.moved += amount


@program.fallback
def show(accounts: Remaining) -> None:
    for account in accounts:
        log(f"{account.key} {account.is_signer} {account.is_writable}")
