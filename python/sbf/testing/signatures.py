"""Instructions that have the runtime's precompiles verify a signature."""

import struct

from solders.instruction import Instruction
from solders.keypair import Keypair
from solders.pubkey import Pubkey

import sbf.ed25519
import sbf.secp256k1
import sbf.secp256r1

_OWN_INSTRUCTION = 0xFFFF


def ed25519(signer: Keypair, message: bytes) -> Instruction:
    parts = bytes(signer.sign_message(message)), bytes(signer.pubkey()), message
    return _lay_out(sbf.ed25519.ID, "<Bx7H", _OWN_INSTRUCTION, *parts)


def secp256r1(key: bytes, message: bytes, signature: bytes) -> Instruction:
    """`key` is a compressed point, and `signature` is r and the lower s."""
    return _lay_out(sbf.secp256r1.ID, "<Bx7H", _OWN_INSTRUCTION, signature, key, message)


def secp256k1(address: bytes, message: bytes, signature: bytes, index: int = 0) -> Instruction:
    """`signature` is r, s and the recovery id. `index` is where the transaction will have this."""
    return _lay_out(sbf.secp256k1.ID, "<BHBHBHHB", index, signature, address, message)


def _lay_out(
    program: bytes, head: str, index: int, signature: bytes, key: bytes, message: bytes
) -> Instruction:
    at_signature = struct.calcsize(head)
    at_key = at_signature + len(signature)
    row = at_signature, index, at_key, index, at_key + len(key), len(message), index
    return Instruction(Pubkey(program), struct.pack(head, 1, *row) + signature + key + message, [])
