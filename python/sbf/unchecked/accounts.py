"""A program's input, read in place. Nothing here checks that a part exists."""

from collections.abc import Callable
from typing import Final, NamedTuple, ParamSpec, TypeVar

from sbf.decorators import Kernel
from sbf.pubkey import Pubkey
from sbf.scalars import u8, u32, u64
from sbf.unchecked.memory import Address, cast, load, store, view

_Parameters = ParamSpec("_Parameters")
_Result = TypeVar("_Result")

# Where each field lies in an account's record.
IS_SIGNER: Final = 1
IS_WRITABLE: Final = 2
IS_EXECUTABLE: Final = 3
KEY: Final = 8
OWNER: Final = 40
LAMPORTS: Final = 72
DATA_LENGTH: Final = 80
DATA: Final = 88

_NOT_A_DUPLICATE: Final = 0xFF
_ROOM_TO_GROW: Final = 10_240
_WORD: Final = 8


class Account(NamedTuple):
    """An account's record. A duplicate's has only `is_duplicate` and `original`."""

    address: Address

    @property
    def is_duplicate(self) -> bool:
        return self.original != _NOT_A_DUPLICATE

    @property
    def original(self) -> u8:
        """The position of the account that a duplicate repeats."""
        return load(u8, self.address)

    @property
    def is_signer(self) -> bool:
        return load(u8, self.address + IS_SIGNER) != 0

    @property
    def is_writable(self) -> bool:
        return load(u8, self.address + IS_WRITABLE) != 0

    @property
    def is_executable(self) -> bool:
        return load(u8, self.address + IS_EXECUTABLE) != 0

    @property
    def key_address(self) -> Address:
        return self.address + KEY

    @property
    def key(self) -> Pubkey:
        return cast(Pubkey, self.key_address)

    @property
    def owner(self) -> Pubkey:
        return cast(Pubkey, self.address + OWNER)

    @property
    def lamports(self) -> u64:
        return load(u64, self.address + LAMPORTS)

    @lamports.setter
    def lamports(self, lamports: u64) -> None:
        store(u64, self.address + LAMPORTS, lamports)

    @property
    def data_length(self) -> u32:
        return load(u32, self.address + DATA_LENGTH)

    @property
    def data_address(self) -> Address:
        return self.address + DATA

    @property
    def data(self) -> bytes:
        return view(self.data_address, self.data_length)

    def next(self) -> "Account":
        """The record after this one, which is no duplicate and has not been resized."""
        unpadded = DATA + load(u64, self.address + DATA_LENGTH) + _ROOM_TO_GROW + _WORD
        return Account(self.address + ((unpadded + _WORD - 1) & -_WORD))

    def skip(self) -> "Account":
        """Like `next`, after a duplicate too."""
        return Account(self.address + _WORD) if self.is_duplicate else self.next()


class Input(NamedTuple):
    """What the platform hands to an entry point."""

    address: Address
    data_address: Address

    @property
    def account_count(self) -> u64:
        return load(u64, self.address)

    @property
    def first_account(self) -> Account:
        return Account(self.address + _WORD)

    @property
    def data(self) -> bytes:
        """The instruction's data."""
        return view(self.data_address, load(u32, self.data_address - _WORD))

    @property
    def program_id_address(self) -> Address:
        return self.data_address + len(self.data)

    @property
    def program_id(self) -> Pubkey:
        return cast(Pubkey, self.program_id_address)


def entrypoint(function: Callable[_Parameters, _Result]) -> Kernel[_Parameters, _Result]:
    """Mark where a program starts.

    It takes an `Input` or nothing, and returns nothing or its exit code as a `u64`.
    """
    return Kernel(function, "entrypoint")
