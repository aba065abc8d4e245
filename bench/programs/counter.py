"""The counter of Anchor's benchmark, which calls it helloworld."""

from typing import Annotated, Literal

from sbf import Account, Bytes, Mut, Program, Signer, init, seeds, u8, u64
from sbf.system import SystemProgram

program = Program("Cntr111111111111111111111111111111111111111", log_error_names=False)


@program.account
class Counter(Account):
    value: u64
    bump: u8
    padding: Bytes[Literal[7]]


@program.instruction
def create(
    payer: Mut[Signer],
    counter: Annotated[Mut[Counter], seeds(b"counter"), init(payer="payer")],
    system_program: SystemProgram,
) -> None:
    counter.value = 42
