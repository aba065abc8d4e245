"""The types of an instruction's accounts. Each is the account's record in the input, in place."""

import dataclasses
from collections.abc import Callable, Collection, Iterator
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal, TypeVar, overload

import sbf
from sbf import errors
from sbf.containers import Bytes
from sbf.decorators import Layout, struct
from sbf.intrinsics import (
    cast_account,
    has_fixed_size,
    mark_changed,
    mark_closed,
    only_compiled,
    refuse,
    validate_data,
)
from sbf.markers import MUTABLE, Marker
from sbf.pubkey import Pubkey
from sbf.scalars import u8, u32, u64
from sbf.unchecked import accounts as raw
from sbf.unchecked import syscalls
from sbf.unchecked.memory import Address, address_of, load, size_of, store

if TYPE_CHECKING:
    import sbf.system
    import sbf.sysvars

_Account = TypeVar("_Account", bound="Account")
_Any = TypeVar("_Any")

Mut = Annotated[_Any, MUTABLE]
"""An account that the instruction may change."""

SYSTEM_PROGRAM_ID = Pubkey(bytes(32))
MAX_GROWTH = 10_240

# The header has four spare bytes. Three hold one more than the length on entry, once the length
# may have changed. The fourth says how the account is in use, if there are remaining accounts.
_ENTRY_LENGTH = 4
_ENTRY_LENGTH_MASK = (1 << 24) - 1
_USES = 7
_READ, _WRITTEN, _COUNTED_AS_SIGNER, _PASSES_SIGNATURE = 1, 2, 4, 8


@struct
class _Header:
    duplicate_marker: u8
    is_signer: bool
    is_writable: bool
    is_executable: bool
    spare: u32
    key: Pubkey
    owner: Pubkey
    lamports: u64
    data_length: u64


@struct
class Account:
    """Any account, and the base of every other kind."""

    _header: _Header
    _tag: Bytes[Literal[0]]

    ADDRESSES: ClassVar[tuple[Pubkey, ...]] = ()
    """Of a program."""
    _DISCRIMINATOR: ClassVar[bytes] = b""
    _OWNER: ClassVar[Any] = None
    _OTHER_OWNERS: ClassVar[tuple[Pubkey, ...]] = ()
    _MARKERS: ClassVar[tuple[Marker, ...]] = ()
    """What every parameter of the class tells clients."""
    # Its versions so far, the one after it, and the function that makes that one.
    _EARLIER: ClassVar[tuple[Any, ...]] = ()
    _NEXT: ClassVar[Any] = None
    _MIGRATION: ClassVar[Any] = None
    _IS_EXTERNAL: ClassVar[bool] = False
    _MUST_SIGN: ClassVar[bool] = False
    _MAY_BE_LONGER: ClassVar[bool] = True

    if TYPE_CHECKING:

        def __init__(self, **fields: object) -> None:
            """Only in a migration: make the account this version, with these new fields."""

    def __init_subclass__(cls, layout: Layout | None = None) -> None:
        """Under `@struct(layout=...)`, a type checker would want every field in a migration."""
        for name in vars(cls).get("__annotations__", ()):
            if isinstance(getattr(Account, name, None), property) or name in _METHODS:
                raise TypeError(f"every account has '{name}' already; rename this field")
        if cls._OWNER is not None and not cls._IS_EXTERNAL:
            cls._OWNER = None  # Until it has a discriminator of its own.
        if not all(isinstance(address, Pubkey) for address in cls.ADDRESSES):
            raise TypeError("ADDRESSES is a tuple of Pubkey")
        for field in dataclasses.fields(struct(cls, layout=layout)):
            if (field.default, field.default_factory) != (dataclasses.MISSING,) * 2:
                raise TypeError(
                    f"a new account is all zeros, so '{field.name}' has no default; "
                    "assign it in the instruction that creates the account"
                )

    @property
    def key(self) -> Pubkey:
        return self._header.key

    @property
    def lamports(self) -> u64:
        return self._header.lamports

    @property
    def owner_program(self) -> Pubkey:
        return self._header.owner

    @property
    def data_length(self) -> u32:
        return raw.Account(address_of(self)).data_length

    @property
    def is_signer(self) -> bool:
        return self._header.is_signer

    @property
    def is_writable(self) -> bool:
        return self._header.is_writable

    @property
    def unchecked_data(self) -> bytes:
        """All its data, in place, whoever wrote it. It shows later writes."""
        return raw.Account(address_of(self)).data

    def send_lamports(self, to: "Account", amount: u64) -> None:
        """Move lamports out of an account that this program owns."""
        self._expect_own("take lamports from")
        # An account with none is deleted, but keeps its data until the transaction ends.
        if amount > self._header.lamports or (self._space() and amount == self._header.lamports):
            raise errors.InsufficientFunds
        self._header.lamports -= amount
        to._header.lamports += amount

    def resize(self, length: u32, payer: "Account") -> None:
        """Change the length of its data. `payer` pays more rent, or gets the surplus."""
        self._expect_own("resize")
        if length < self._space():
            raise errors.AccountDataTooSmall
        due = self._rent_due(self.data_length, length)
        if due > 0:
            sbf.system.transfer(payer, self, due)
        elif due < 0:
            self.send_lamports(payer, -due)
        self._set_length(length)

    def close(self, to: "Account") -> None:
        """Give its lamports to `to`, and the account itself back to the System program."""
        self._expect_own("close")
        if address_of(self) == address_of(to):
            raise errors.ConstraintClose
        to._header.lamports += self._header.lamports
        self._header.lamports = 0
        self._header.data_length = 0
        self._header.owner = SYSTEM_PROGRAM_ID
        mark_closed(self)

    def _expect_own(self, action: str) -> None:
        if self._IS_EXTERNAL:
            refuse("only its owner can ", action, " this account; call that program")
        if isinstance(self, SystemAccount) or (self._MUST_SIGN and self._OWNER is None):
            refuse("only System can ", action, " a wallet; call system.transfer or system.allocate")

    def _check(self) -> None:
        """Make the checks that follow from the class, as the entry point does for a parameter."""
        if self._MUST_SIGN and not self.is_signer:
            raise errors.AccountNotSigner
        if self.ADDRESSES and self.key not in self.ADDRESSES:
            raise errors.InvalidProgramId
        if self._OWNER is not None:
            self._check_data()
        self._check_rest()

    def _check_data(self) -> None:
        if self._header.owner != self._OWNER and not (
            self._OTHER_OWNERS and self._header.owner in self._OTHER_OWNERS
        ):
            self._reject_owner()
        if self._EARLIER and not self._starts_with(self._DISCRIMINATOR):
            for kind in self._EARLIER:
                if self._starts_with(kind._DISCRIMINATOR):
                    raise errors.AccountNotMigrated
        if self._header.data_length < len(self._tag):
            raise errors.AccountDiscriminatorNotFound
        if self._tag != self._DISCRIMINATOR:
            raise errors.AccountDiscriminatorMismatch
        if self._IS_EXTERNAL and not has_fixed_size(self):
            return
        if self._header.data_length < self._space() or (
            not self._MAY_BE_LONGER and self._header.data_length != self._space()
        ):
            raise errors.AccountDidNotDeserialize

    def _starts_with(self, discriminator: bytes) -> bool:
        return self.unchecked_data.startswith(discriminator)

    def _check_rest(self) -> None:
        """The checks that the entry point leaves to the class."""
        if self._IS_EXTERNAL:
            validate_data(
                self, self.unchecked_data[len(self._tag) :], errors.AccountDidNotDeserialize
            )

    def _reject_owner(self) -> None:
        if self._header.lamports == 0:
            raise errors.AccountNotInitialized
        raise errors.AccountOwnedByWrongProgram

    def _space(self) -> int:
        return size_of(type(self)) - raw.DATA

    def _rent_due(self, old_length: int, length: int) -> int:
        """Lamports above the old rent may be someone's deposit, so they never count as rent."""
        paid = min(sbf.sysvars.minimum_balance(old_length), self.lamports)
        return sbf.sysvars.minimum_balance(length) - paid

    def _note_entry_length(self) -> int:
        """The length on entry. Call this before the length first changes."""
        spare = address_of(self) + _ENTRY_LENGTH
        if load(u32, spare) & _ENTRY_LENGTH_MASK == 0:
            store(u32, spare, load(u32, spare) | (self.data_length + 1) & _ENTRY_LENGTH_MASK)
        return (load(u32, spare) & _ENTRY_LENGTH_MASK) - 1

    def _note_empty_on_entry(self) -> None:
        """Likewise before the instruction's body, for a call that takes only an empty account."""
        store(u8, address_of(self) + _ENTRY_LENGTH, 1)

    def _set_length(self, length: u32) -> None:
        # The runtime would notice too, but only after the next record was overwritten.
        if length > self._note_entry_length() + MAX_GROWTH:
            raise errors.AccountReallocExceedsLimit
        old = self.data_length
        self._header.data_length = length
        if length > old:
            data = address_of(self) + raw.DATA
            store(u8, data + (length - 1), 0)  # New space is mapped by the first store to it.
            syscalls.sol_memset_(data + old, 0, length - old)
        mark_changed(self)

    def _claim(self, use: u8, conflicts: u8) -> None:
        uses: Address = address_of(self) + _USES
        if conflicts and load(u8, uses) & conflicts:
            raise errors.ConstraintDuplicateMutableAccount
        store(u8, uses, load(u8, uses) | use)

    def _lend(self, is_mutable: bool) -> None:
        """Keep remaining accounts from repeating this parameter."""
        if is_mutable or self._space():
            self._claim(_WRITTEN if is_mutable else _READ, 0)


_LISTS = (tuple, list, set, frozenset)
_METHODS = ("send_lamports", "resize", "close")


class Signer(Account):
    """An account that signed the transaction."""

    _MUST_SIGN = True


class SystemAccount(Account):
    """An account that the System program owns: a wallet, or an address that holds lamports."""

    def _check_rest(self) -> None:
        if self._header.owner != SYSTEM_PROGRAM_ID:
            raise errors.AccountNotSystemOwned


class ProgramAccount(Account):
    """A program. A subclass lists the `ADDRESSES` that it may have."""

    def _check_rest(self) -> None:
        if not self.ADDRESSES:
            refuse("a program needs its addresses; write ADDRESSES = (Pubkey(...),) in its class")


class RemainingAccount(Account):
    """An account of `Remaining`. Nothing about it is checked until it is cast."""

    def load(self, kind: type[_Account]) -> _Account:
        """This account as a `kind`, which cannot be changed."""
        return self._cast(kind, False, _READ, _WRITTEN)

    def load_mut(self, kind: type[_Account]) -> _Account:
        """This account as a `Mut[kind]`. It must not be in use in any other way."""
        if not self.is_writable:
            raise errors.ConstraintMut
        return self._cast(kind, True, _WRITTEN, _READ | _WRITTEN)

    def as_signer(self) -> Signer:
        """This account as a signer. An account can be cast so only once."""
        return self._cast(Signer, False, _COUNTED_AS_SIGNER, _COUNTED_AS_SIGNER)

    def unchecked_as(self, kind: type[_Account]) -> _Account:
        """This account as a `Mut[kind]`, with no check at all."""
        return cast_account(kind, self, True)

    def unchecked_pass_signature(self) -> None:
        """If it signed, it signs each later call to which it is passed among the remaining."""
        if self.is_signer:
            self._claim(_PASSES_SIGNATURE, 0)

    def _passes_signature(self) -> bool:
        return load(u8, address_of(self) + _USES) >= _PASSES_SIGNATURE

    def _is_in_use(self) -> bool:
        return load(u8, address_of(self) + _USES) & (_READ | _WRITTEN) != 0

    def _cast(self, kind: type[_Account], is_mutable: bool, use: u8, conflicts: u8) -> _Account:
        account = cast_account(kind, self, is_mutable)
        if kind._OWNER is None and not kind._IS_EXTERNAL and account._space():
            refuse("nothing says who owns such an account; write @program.account above its class")
        account._check()
        self._claim(use, conflicts)
        return account


class Remaining:
    """The accounts after an instruction's named ones."""

    _ITEM = RemainingAccount

    def __len__(self) -> int:
        only_compiled()

    def __iter__(self) -> Iterator[RemainingAccount]:
        only_compiled()

    @overload
    def __getitem__(self, index: int) -> RemainingAccount: ...

    @overload
    def __getitem__(self, index: slice) -> "Remaining": ...

    def __getitem__(self, index: int | slice) -> "RemainingAccount | Remaining":
        only_compiled()


def give_data(cls: type[_Account], owner: Pubkey, discriminator: bytes) -> type[_Account]:
    """Make the fields of `cls` the data, after `discriminator`, of accounts that `owner` owns."""
    if not (isinstance(cls, type) and issubclass(cls, Account)):
        raise TypeError(f"derive the class from Account: class {cls.__name__}(Account)")
    cls._OWNER, cls._DISCRIMINATOR = owner, discriminator
    tag = Annotated[bytes, len(discriminator)]
    cls.__annotations__ = {**vars(cls).get("__annotations__", {}), "_tag": tag}
    return cls


def external_account(
    *owners: Pubkey | Collection[Pubkey], discriminator: bytes = b"", may_be_longer: bool = False
) -> Callable[[type[_Account]], type[_Account]]:
    """Declare a kind of account that any of these programs may own. Its fields are read-only.

    With no discriminator only its length tells it from their other accounts, so a class of a fixed
    size has to match it exactly, unless `may_be_longer`.
    """
    keys: list[Any] = [
        key for owner in owners for key in (owner if isinstance(owner, _LISTS) else [owner])
    ]
    if not keys or not all(isinstance(key, Pubkey) for key in keys):
        raise TypeError('name its owners, as in @external_account(Pubkey("..."))')
    if not isinstance(discriminator, bytes):
        raise TypeError('a discriminator is bytes, such as b"\\x01"')
    first, *others = sorted(set(keys))

    def declare(cls: type[_Account]) -> type[_Account]:
        give_data(cls, first, discriminator)
        cls._IS_EXTERNAL, cls._OTHER_OWNERS = True, tuple(others)
        cls._MAY_BE_LONGER = bool(discriminator or may_be_longer)
        return cls

    return declare
