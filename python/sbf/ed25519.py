"""Ed25519 signatures, which the runtime verifies in an instruction of their own."""

from sbf import precompiles
from sbf.decorators import inline, kernel, struct
from sbf.introspection import Instructions
from sbf.pubkey import Pubkey

ID = Pubkey("Ed25519SigVerify111111111111111111111111111")


@struct
class _Signatures(precompiles.Signatures[Pubkey]):
    _ID = ID
    _KEY = Pubkey


@inline
def signatures(instructions: Instructions, index: int) -> precompiles.Signatures[Pubkey]:
    """What the instruction at `index` verifies, which is at least one signature."""
    return precompiles.read(_Signatures, instructions, index)


@kernel
def require_signature(instructions: Instructions, key: Pubkey, message: bytes) -> None:
    """Fail unless the transaction verifies that `key` signed `message`."""
    precompiles.search(_Signatures, instructions, key, message)
