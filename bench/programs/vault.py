"""The vault of Quasar's examples, whose withdrawal is a signed transfer."""

from typing import Annotated

from sbf import Mut, Program, Signer, SystemAccount, errors, require, seeds, system, u64
from sbf.system import SystemProgram

program = Program("Vau1t11111111111111111111111111111111111111", log_error_names=False)

Vault = Annotated[Mut[SystemAccount], seeds(b"vault", "user")]


@program.instruction(discriminator=b"\0")
def deposit(user: Mut[Signer], vault: Vault, system_program: SystemProgram, amount: u64) -> None:
    system.transfer(user, vault, amount)


@program.instruction(discriminator=b"\1")
def withdraw(user: Mut[Signer], vault: Vault, system_program: SystemProgram, amount: u64) -> None:
    require(amount <= vault.lamports, errors.InsufficientFunds)
    system.transfer(vault, user, amount)
