"""Ed25519 signatures, which the runtime verifies in an instruction of their own."""

from typing import Annotated

from sbf import errors
from sbf.accounts import Account
from sbf.constraints import address
from sbf.decorators import inline, kernel
from sbf.pubkey import Pubkey
from sbf.scalars import u16, u32

ID = Pubkey("Ed25519SigVerify111111111111111111111111111")
_INSTRUCTIONS = Pubkey("Sysvar1nstructions1111111111111111111111111")
_META_SIZE = 33
_THIS_INSTRUCTION = 0xFFFF


class _Instructions(Account):
    def _check_rest(self) -> None:
        if self.key != _INSTRUCTIONS:
            raise errors.AccountSysvarMismatch


Instructions = Annotated[_Instructions, address(_INSTRUCTIONS)]
"""The sysvar that lists the transaction's instructions."""


@kernel
def _number(data: bytes, at: u32) -> u16:
    return data[at] | data[at + 1] << 8


@kernel
def _was_verified(listing: bytes, key: Pubkey, message: bytes) -> bool:
    # The listing has a count, an offset for each instruction, and at its end the running one's
    # position. An instruction has its accounts, its program and its data, with their counts.
    running = _number(listing, len(listing) - 2)
    if running == 0:
        return False
    start = _number(listing, 2 * running)
    program = start + 2 + _META_SIZE * _number(listing, start)
    if listing[program : program + 32] != ID:
        return False
    data = listing[program + 34 : program + 34 + _number(listing, program + 32)]
    # Its signature, key and message each have an offset, and name the instruction they lie in.
    if data[0] != 1 or any(_number(data, at) != _THIS_INSTRUCTION for at in (4, 8, 14)):
        return False
    return data[_number(data, 6) :][:32] == key and (
        data[_number(data, 10) :][: _number(data, 12)] == message
    )


@inline
def require_signature(instructions: Instructions, key: Pubkey, message: bytes) -> None:
    """Fail unless the instruction before this one verifies that `key` signed `message`."""
    if not _was_verified(instructions.unchecked_data, key, message):
        raise errors.MissingRequiredSignature
