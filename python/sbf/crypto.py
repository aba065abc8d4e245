"""Hashes and signatures, by syscall."""

from typing import Literal

from sbf.containers import Bytes
from sbf.decorators import inline
from sbf.intrinsics import scratch
from sbf.scalars import u8
from sbf.unchecked import syscalls
from sbf.unchecked.cpi import slices_of
from sbf.unchecked.memory import address_of

Digest = Bytes[Literal[32]]
Pair = Bytes[Literal[64]]
"""Two 32-byte numbers: a secp256k1 signature or public key."""

_EDWARDS = 0


@inline
def sha256(*parts: bytes) -> Digest:
    """The hash of the parts, joined."""
    slices = slices_of(parts)
    digest = scratch(Digest)
    syscalls.sol_sha256(slices.address, slices.length, address_of(digest))
    return digest


@inline
def keccak256(*parts: bytes) -> Digest:
    """The hash of the parts, joined."""
    slices = slices_of(parts)
    digest = scratch(Digest)
    syscalls.sol_keccak256(slices.address, slices.length, address_of(digest))
    return digest


@inline
def secp256k1_recover(digest: Digest, recovery_id: u8, signature: Pair) -> Pair:
    """The public key that signed `digest`. Raises ValueError if there is none."""
    key = scratch(Pair)
    if syscalls.sol_secp256k1_recover(
        address_of(digest), recovery_id, address_of(signature), address_of(key)
    ):
        raise ValueError
    return key


@inline
def is_on_curve(key: Digest) -> bool:
    """Whether `key` is an Ed25519 point, which no program derived address is."""
    return syscalls.sol_curve_validate_point(_EDWARDS, address_of(key)) == 0
