"""The extensions of Token-2022's mints: reading them, and the constraints that set them.

After 165 bytes and one for the account's type, each is a u16 number, a u16 length and its data.
"""

import enum
from typing import Any, NamedTuple

from sbf import errors
from sbf.accounts import Account
from sbf.constraints import key_of
from sbf.cpi import encode
from sbf.decorators import inline, kernel, struct
from sbf.functions import ceil_div
from sbf.intrinsics import mark_tied, parameter
from sbf.markers import Marker
from sbf.pubkey import Pubkey
from sbf.scalars import u16, u32, u64
from sbf.unchecked.memory import address_of, load

START = 166
HEADER = 4
_WHOLE = 10_000
_NOBODY = Pubkey(bytes(32))

Key = Pubkey | str
"""A constant, or the name of a parameter or of its field."""


class Extension(enum.IntEnum):
    TRANSFER_FEE = 1
    CLOSE_AUTHORITY = 3
    CONFIDENTIAL_TRANSFER = 4
    DEFAULT_ACCOUNT_STATE = 6
    NON_TRANSFERABLE = 9
    INTEREST_BEARING = 10
    PERMANENT_DELEGATE = 12
    TRANSFER_HOOK = 14
    CONFIDENTIAL_TRANSFER_FEE = 16
    METADATA_POINTER = 18
    METADATA = 19
    GROUP_POINTER = 20
    GROUP = 21
    GROUP_MEMBER_POINTER = 22
    GROUP_MEMBER = 23
    CONFIDENTIAL_MINT_BURN = 24
    SCALED_UI_AMOUNT = 25
    PAUSABLE = 26
    PERMISSIONED_BURN = 28


DESCRIPTIVE = (
    Extension.INTEREST_BEARING,
    Extension.METADATA_POINTER,
    Extension.METADATA,
    Extension.GROUP_POINTER,
    Extension.GROUP,
    Extension.GROUP_MEMBER_POINTER,
    Extension.GROUP_MEMBER,
    Extension.SCALED_UI_AMOUNT,
)
"""These change only how a token is shown."""

IN_ACCOUNTS = (
    (Extension.TRANSFER_FEE, 2, 8),
    (Extension.NON_TRANSFERABLE, 13, 0),
    (Extension.NON_TRANSFERABLE, 7, 0),
    (Extension.TRANSFER_HOOK, 15, 1),
    (Extension.PAUSABLE, 27, 0),
)
"""If a mint has the first, its token accounts have an extension of this number and length."""


@inline
def _header(data: bytes, position: u32) -> tuple[u16, u16]:
    """The number, which is 0 after the last extension, and the length."""
    if position + HEADER > len(data):
        return 0, 0
    return load(u16, address_of(data) + position), load(u16, address_of(data) + position + 2)


@kernel
def present(data: bytes) -> u64:
    """A bit for each extension of a mint. The highest stands for all from 63 on."""
    found: u64 = 0
    position: u32 = START
    while True:
        number, length = _header(data, position)
        if number == 0:
            return found
        found |= 1 << min(number, 63)
        position += HEADER + length


@kernel
def _locate(data: bytes, wanted: u16) -> tuple[u32, u16]:
    position: u32 = START
    while True:
        number, length = _header(data, position)
        if number == 0:
            return 0, 0
        position += HEADER
        if number == wanted and position + length <= len(data):
            return position, length
        position += length


@inline
def find(mint: Account, extension: Extension) -> bytes | None:
    position, length = _locate(mint.unchecked_data, extension)
    return mint.unchecked_data[position : position + length] if position else None


@struct
class Fee:
    first_epoch: u64
    maximum: u64
    basis_points: u16

    def on(self, amount: u64) -> u64:
        """What is withheld when `amount` is sent."""
        return min(ceil_div(amount * self.basis_points, _WHOLE), self.maximum)

    def to_deliver(self, amount: u64) -> u64:
        """The least that must be sent for `amount` to arrive."""
        if self.basis_points >= _WHOLE:
            return amount + self.maximum if amount else 0
        return min(ceil_div(amount * _WHOLE, _WHOLE - self.basis_points), amount + self.maximum)


@struct
class Fees:
    authority: Pubkey
    withdraw_authority: Pubkey
    withheld: u64
    older: Fee
    newer: Fee


@inline
def tied_key(source: Any) -> Pubkey:
    """The key that a constraint names, for a new account. None is the key of all zeros."""
    if source is None:
        return _NOBODY
    if isinstance(source, str) and isinstance(parameter(source), Account):
        mark_tied(parameter(source))
    return key_of(source)


@inline
def optional_key(source: Any) -> bytes:
    return b"\0" if source is None else b"\1" + tied_key(source)


@inline
def number_of(source: Any) -> int:
    """A constant, or the number that a path leads to."""
    return int(parameter(source) if isinstance(source, str) else source)


class Setting(NamedTuple):
    """A rule that gives a new mint an extension, and checks that of any other."""

    extension: Any
    length: int
    instruction: bytes
    """How the data of the instruction that sets it starts."""
    keys: Any = ()
    fee: Any = None
    """Basis points and a maximum."""
    state: bytes = b""

    def initializer(self) -> bytes:
        takes_options = self.extension in (Extension.TRANSFER_FEE, Extension.CLOSE_AUTHORITY)
        keys = [optional_key(key) if takes_options else tied_key(key) for key in self.keys]
        data = b"".join((self.instruction, *keys, self.state))
        if self.fee is None:
            return data
        return data + encode(u16, number_of(self.fee[0])) + encode(u64, number_of(self.fee[1]))

    def enforce(self, mint: Account) -> None:
        data = find(mint, self.extension)
        start = b"".join((*[tied_key(key) for key in self.keys], self.state))
        if data is None or not data.startswith(start):
            raise errors.ConstraintMintExtension
        if self.fee is not None:
            wanted = encode(u64, number_of(self.fee[1])) + encode(u16, number_of(self.fee[0]))
            if not data.endswith(wanted):
                raise errors.ConstraintMintExtension


def _constraint(name: str, setting: Setting, **written: object) -> Marker:
    from sbf.token import AnyMint

    return Marker(name, setting, applies_to=AnyMint, written=written)


def transfer_fee(
    *, basis_points: int | str, maximum: int | str, authority: Key | None = None
) -> Marker:
    """The mint's latest fee. `authority` may change it, and withdraws what it has withheld."""
    keys, fee = (authority, authority), (basis_points, maximum)
    setting = Setting(Extension.TRANSFER_FEE, 108, b"\x1a\0", keys, fee)
    return _constraint(
        "transfer_fee", setting, basis_points=basis_points, maximum=maximum, authority=authority
    )


def transfer_hook(*, program: Key, authority: Key | None = None) -> Marker:
    """Each transfer calls `program`, which `authority` may replace."""
    setting = Setting(Extension.TRANSFER_HOOK, 64, b"\x24\0", (authority, program))
    return _constraint("transfer_hook", setting, program=program, authority=authority)


def permanent_delegate(delegate: Key) -> Marker:
    """`delegate` may move or burn anyone's tokens."""
    setting = Setting(Extension.PERMANENT_DELEGATE, 32, b"\x23", (delegate,))
    return _constraint("permanent_delegate", setting, delegate=delegate)


def frozen_by_default() -> Marker:
    """A new token account is frozen until the freeze authority thaws it."""
    setting = Setting(Extension.DEFAULT_ACCOUNT_STATE, 1, b"\x1c\0", state=b"\2")
    return _constraint("frozen_by_default", setting)


def non_transferable() -> Marker:
    return _constraint("non_transferable", Setting(Extension.NON_TRANSFERABLE, 0, b"\x20"))


def close_authority(authority: Key) -> Marker:
    """`authority` may close the mint when it has no supply."""
    setting = Setting(Extension.CLOSE_AUTHORITY, 32, b"\x19", (authority,))
    return _constraint("close_authority", setting, authority=authority)


def metadata_pointer(*, address: Key, authority: Key | None = None) -> Marker:
    """The mint's metadata is in this account."""
    setting = Setting(Extension.METADATA_POINTER, 64, b"\x27\0", (authority, address))
    return _constraint("metadata_pointer", setting, address=address, authority=authority)
