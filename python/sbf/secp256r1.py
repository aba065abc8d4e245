"""P-256 signatures of a message's SHA-256, as passkeys make, which the runtime verifies."""

from typing import Literal

from sbf import precompiles
from sbf.containers import Bytes
from sbf.decorators import inline, kernel, struct
from sbf.introspection import Instructions
from sbf.pubkey import Pubkey

ID = Pubkey("Secp256r1SigVerify1111111111111111111111111")
Key = Bytes[Literal[33]]
"""A compressed point."""


@struct
class _Signatures(precompiles.Signatures[Key]):
    _ID = ID
    _KEY = Key


@inline
def signatures(instructions: Instructions, index: int) -> precompiles.Signatures[Key]:
    """What the instruction at `index` verifies, which is at least one signature."""
    return precompiles.read(_Signatures, instructions, index)


@kernel
def require_signature(instructions: Instructions, key: Key, message: bytes) -> None:
    """Fail unless the transaction verifies that `key` signed `message`."""
    precompiles.search(_Signatures, instructions, key, message)
