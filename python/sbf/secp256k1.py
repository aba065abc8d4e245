"""Ethereum's signatures of a message's Keccak-256, which the runtime verifies.

Anyone can turn one such signature into a second, so never identify a message by its signature.
"""

from typing import Literal

from sbf import precompiles
from sbf.containers import Bytes
from sbf.decorators import inline, kernel, struct
from sbf.introspection import Instructions
from sbf.pubkey import Pubkey
from sbf.scalars import u8, u16

ID = Pubkey("KeccakSecp256k11111111111111111111111111111")
EthereumAddress = Bytes[Literal[20]]


@struct
class _Row:
    signature_offset: u16
    signature_instruction: u8
    key_offset: u16
    key_instruction: u8
    message_offset: u16
    message_length: u16
    message_instruction: u8


@struct
class _Signatures(precompiles.Signatures[EthereumAddress]):
    _ID = ID
    _KEY = EthereumAddress
    _ROW = _Row
    _FIRST_ROW = 1
    _SIGNATURE_LENGTH = 65  # With the recovery id.


@inline
def signatures(instructions: Instructions, index: int) -> precompiles.Signatures[EthereumAddress]:
    """What the instruction at `index` verifies, which is at least one signature."""
    return precompiles.read(_Signatures, instructions, index)


@kernel
def require_signature(instructions: Instructions, address: EthereumAddress, message: bytes) -> None:
    """Fail unless the transaction verifies that `address` signed `message`."""
    precompiles.search(_Signatures, instructions, address, message)
