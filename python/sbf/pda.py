"""Program derived addresses. Hashing them here costs a fifth of the runtime's syscalls."""

from typing import Any

from sbf import errors
from sbf.crypto import is_on_curve, sha256
from sbf.decorators import inline, struct
from sbf.intrinsics import at_build_time, is_constant, refuse, shared
from sbf.pubkey import Pubkey
from sbf.scalars import u8, u64
from sbf.unchecked.memory import Address, address_of, cast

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


@struct
class _Doubt:
    """That an account's key, which is the hash of its seeds, may be on the curve."""

    key: u64
    remains: bool

    @inline
    def __finish__(self) -> None:
        if self.remains and is_on_curve(cast(Pubkey, Address(self.key))):
            raise errors.ConstraintSeeds


_NO_DOUBT = _Doubt(0, False)


@inline
def verify(account: Any, seeds: tuple[bytes, ...], program_id: Pubkey) -> int:
    """Check that the account has the canonical address of these seeds, and give its bump.

    The last step is to show that the address is off the curve. Nobody knows the secret key of a
    hash, so an account that has data, and so has signed for it, needs no test. For any other the
    test is made when the instruction returns, unless a call has been signed for it by then.
    """
    if is_constant((seeds, program_id)):
        address, bump = find_program_address(seeds, program_id)
        if account.key != address:
            raise errors.ConstraintSeeds
        return bump
    bump = find_bump(account.key, seeds, program_id, errors.ConstraintSeeds)
    if not account._space():
        doubt = shared(_NO_DOUBT, account)
        doubt.key, doubt.remains = int(address_of(account.key)), True
    return bump


@inline
def with_bump(seeds: tuple[bytes, ...], bump: int) -> tuple[bytes, ...]:
    """What a call is signed with. The runtime joins the parts, so constant ones can be one."""
    parts = *seeds, bytes([bump])
    if is_constant(parts) and len(b"".join(parts)) <= _MAX_SEED_LENGTH:
        return (b"".join(parts),)
    return parts


@inline
def note_signed(account: Any) -> None:
    """The runtime has taken the account's seeds as a signature, which it does only for a PDA."""
    if not account._space():
        shared(_NO_DOUBT, account).remains = False


@inline
def find_bump(key: Pubkey, seeds: tuple[bytes, ...], program_id: Pubkey, error: Any) -> int:
    """The bump that gives `key`, if no higher one gives an address. `key` may be on the curve."""
    _check_seeds(seeds)
    for bump in range(255, 0, -1):
        address = _hash(seeds, bump, program_id)
        if key == address:
            return bump
        if not is_on_curve(address):
            break
    raise error


@inline
def verify_with_bump(account: Any, seeds: tuple[bytes, ...], bump: u8, program_id: Pubkey) -> None:
    """Like `verify`, for a bump that this program found and stored when it made the account."""
    if is_constant((seeds, program_id)):
        verify(account, seeds, program_id)
        return
    _check_seeds(seeds)
    if account.key != _hash(seeds, bump, program_id):
        raise errors.ConstraintSeeds
