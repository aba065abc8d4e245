"""Program derived addresses. Hashing them here costs a fifth of the runtime's syscalls."""

from sbf import errors
from sbf.crypto import is_on_curve, sha256
from sbf.decorators import inline
from sbf.intrinsics import at_build_time, is_constant, refuse
from sbf.pubkey import Pubkey
from sbf.scalars import u8

_MARKER = b"ProgramDerivedAddress"
_MAX_SEEDS = 15  # And the bump.
_MAX_SEED_LENGTH = 32
_WORTH_JOINING = 80
_FIELD = 2**255 - 19


def _search(program_id: bytes, *seeds: bytes) -> tuple[Pubkey, int]:
    """`find_program_address` in plain Python, for constant seeds."""
    import hashlib

    d = -121665 * pow(121666, -1, _FIELD)
    for bump in range(255, 0, -1):
        digest = hashlib.sha256(b"".join([*seeds, bytes([bump]), program_id, _MARKER])).digest()
        y = int.from_bytes(digest, "little") % 2**255
        # A point has this y if (y^2 - 1) / (d y^2 + 1) is a square.
        if pow((y * y - 1) * (d * y * y + 1), (_FIELD - 1) // 2, _FIELD) > 1:
            return Pubkey(digest), bump
    raise ValueError("these seeds have no address")


@inline
def _check_seeds(seeds: tuple[bytes, ...]) -> None:
    if len(seeds) > _MAX_SEEDS:
        refuse("an address has at most 15 seeds and its bump")
    follows_variable = False
    for seed in seeds:
        is_variable = not is_constant(len(seed))
        if is_variable and follows_variable:
            refuse("seeds are joined, so two of variable length in a row are ambiguous; hash one")
        follows_variable = is_variable
        if len(seed) > _MAX_SEED_LENGTH:
            if not is_variable:
                refuse("a seed has at most 32 bytes; hash it")
            raise errors.MaxSeedLengthExceeded


@inline
def _hash(seeds: tuple[bytes, ...], bump: u8, program_id: Pubkey) -> Pubkey:
    # Each part costs at least 10 CU, which is more than joining constants or a few short seeds.
    length = 0
    for seed in seeds:
        length += len(seed)
    if is_constant(length) and length <= _WORTH_JOINING:
        return _finish_hash((b"".join((*seeds, bytes([bump]))),), program_id)
    return _finish_hash((*seeds, bytes([bump])), program_id)


@inline
def _finish_hash(parts: tuple[bytes, ...], program_id: Pubkey) -> Pubkey:
    if is_constant(program_id):
        return Pubkey(sha256(*parts, program_id + _MARKER))
    return Pubkey(sha256(*parts, program_id, _MARKER))


@inline
def find_program_address(seeds: tuple[bytes, ...], program_id: Pubkey) -> tuple[Pubkey, int]:
    """The canonical address of these seeds, and its bump."""
    _check_seeds(seeds)
    if is_constant((seeds, program_id)):
        return at_build_time(_search, program_id, *seeds)
    for bump in range(255, 0, -1):
        address = _hash(seeds, bump, program_id)
        if not is_on_curve(address):
            return address, bump
    raise errors.InvalidSeeds


@inline
def verify(key: Pubkey, seeds: tuple[bytes, ...], program_id: Pubkey, will_sign: bool) -> int:
    """Check that `key` is the canonical address of these seeds, and give its bump.

    `will_sign` promises a signed call with that bump, which fails on the curve by itself.
    """
    if is_constant((seeds, program_id)) or not will_sign:
        address, bump = find_program_address(seeds, program_id)
        if key != address:
            raise errors.ConstraintSeeds
        return bump
    _check_seeds(seeds)
    for bump in range(255, 0, -1):
        address = _hash(seeds, bump, program_id)
        if key == address:
            return bump
        if not is_on_curve(address):
            break
    raise errors.ConstraintSeeds


@inline
def verify_with_bump(key: Pubkey, seeds: tuple[bytes, ...], bump: u8, program_id: Pubkey) -> None:
    """Likewise, for a bump that this program found and stored when it made the account."""
    if is_constant((seeds, program_id)):
        verify(key, seeds, program_id, will_sign=False)
        return
    _check_seeds(seeds)
    if key != _hash(seeds, bump, program_id):
        raise errors.ConstraintSeeds
