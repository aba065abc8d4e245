"""The multisig of Anchor's benchmark. Unlike that one, it refuses a repeated approver."""

from typing import Annotated, Literal

from sbf import (
    Account,
    Mut,
    Program,
    Pubkey,
    Remaining,
    Signer,
    String,
    SystemAccount,
    Vec,
    has_one,
    init,
    require,
    seeds,
    system,
    u8,
    u64,
    unchecked,
)
from sbf.system import SystemProgram

program = Program("Mu1tisig11111111111111111111111111111111111", log_error_names=False)

MAX_MEMBERS = 10
Label = String[Literal[32]]


class BadThreshold(Exception):
    """the threshold must be from 1 to the number of members, who are at most 10"""


class TooFewApprovals(Exception):
    """fewer members signed than the threshold"""


@program.account
class Config(Account):
    creator: Pubkey
    threshold: u8
    bump: u8
    members: Annotated[Vec[Pubkey], MAX_MEMBERS]
    label: Label


OF_CREATOR = seeds(b"multisig", "creator")
Vault = Annotated[Mut[SystemAccount], seeds(b"vault", "config")]


@program.instruction(discriminator=b"\0")
def create(
    creator: Mut[Signer],
    config: Annotated[Mut[Config], OF_CREATOR, init(payer="creator")],
    system_program: SystemProgram,
    members: Remaining,
    threshold: u8,
) -> None:
    require(1 <= threshold <= len(members) <= MAX_MEMBERS, BadThreshold)
    config.creator = creator.key
    config.threshold = threshold
    for member in members:
        config.members.append(member.as_signer().key)


@program.instruction(discriminator=b"\1")
def deposit(
    depositor: Mut[Signer], config: Config, vault: Vault, system_program: SystemProgram, amount: u64
) -> None:
    system.transfer(depositor, vault, amount)


@program.instruction(discriminator=b"\2")
def set_label(
    creator: Mut[Signer],
    config: Annotated[Mut[Config], OF_CREATOR, has_one("creator")],
    label: Label,
) -> None:
    config.label = label


@program.instruction(discriminator=b"\3")
def execute(
    config: Annotated[Config, OF_CREATOR, has_one("creator")],
    creator: Account,
    vault: Vault,
    recipient: Annotated[Mut[Account], unchecked.untied("the approvers sign for it")],
    system_program: SystemProgram,
    approvers: Remaining,
    amount: u64,
) -> None:
    approvals = sum(approver.as_signer().key in config.members for approver in approvers)
    require(approvals >= config.threshold, TooFewApprovals)
    system.transfer(vault, recipient, amount)
