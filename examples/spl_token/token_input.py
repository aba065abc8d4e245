"""Reads the Token program's input in place. All of its raw addresses are in this file.

The declared accounts of `@program.instruction` would make Anchor's checks, in Anchor's
order and with its errors. A drop-in has to make exactly those of the program it replaces.
"""

import token_errors
from token_state import (
    ACCOUNT_LENGTH,
    FROZEN,
    LIVE,
    MINT_LENGTH,
    MULTISIG_LENGTH,
    NO_REPEAT,
    Header,
    Mint,
    Multisig,
    TokenAccount,
    require_initialized,
)

from sbf import Pubkey, cold, errors, f64, inline, kernel, struct, u8, u64, unchecked
from sbf.unchecked import Address, address_of, cast, syscalls

RENT = Pubkey("SysvarRent111111111111111111111111111111111")
FIRST_RECORD = 0x4_0000_0008
REPEAT_SIZE = 8
# The header, the room to grow and the rent epoch.
RECORD_OVERHEAD = 88 + 10_240 + 8


@kernel
def after(record: Address, length: u64) -> Address:
    return record + ((RECORD_OVERHEAD + length + 7) & -8)


@kernel
def skip(record: Address, count: u64) -> Address:
    for _ in range(count):
        header = cast(Header, record)
        if header.marker == NO_REPEAT:
            record = after(record, header.length | header.closed_length)
        else:
            record += REPEAT_SIZE
    return record


@cold
def find_original(position: u8) -> Address:
    return skip(Address(FIRST_RECORD), position)


@struct
class Accounts:
    """The accounts of an instruction that have not been taken yet."""

    record: Address
    count: u64
    may_repeat: bool
    """False at the very first account, which can repeat none."""

    def require(self, count: u64) -> None:
        if self.count < count:
            raise errors.NotEnoughAccountKeys

    def peek(self) -> Header:
        """The next account, which `require` has vouched for."""
        header = cast(Header, self.record)
        if self.may_repeat and header.marker != NO_REPEAT:
            return cast(Header, find_original(header.marker))
        return header

    def take(self) -> Header:
        header = cast(Header, self.record)
        if self.may_repeat and header.marker != NO_REPEAT:
            self.advance(self.record + REPEAT_SIZE)
            return cast(Header, find_original(header.marker))
        self.advance(after(self.record, header.length))
        return header

    def take_sized(self, usual: u64) -> Header:
        """Like `take`, and quicker if the account has the `usual` length."""
        header = cast(Header, self.record)
        if self.may_repeat and header.marker != NO_REPEAT:
            self.advance(self.record + REPEAT_SIZE)
            return cast(Header, find_original(header.marker))
        if header.length == usual:
            self.advance(after(self.record, usual))
        else:
            self.advance(after_unusual(header))
        return header

    def take_account(self) -> Header:
        return self.take_sized(ACCOUNT_LENGTH)

    def take_mint(self) -> Header:
        return self.take_sized(MINT_LENGTH)

    def is_usual(self, with_mint: bool) -> bool:
        """Whether these are the distinct accounts of an ordinary transfer."""
        record = self.record
        if self.count < 3 + with_mint or cast(Header, record).length != ACCOUNT_LENGTH:
            return False
        record = after(record, ACCOUNT_LENGTH)
        if with_mint:
            if not cast(Header, record).is_first_with(MINT_LENGTH):
                return False
            record = after(record, MINT_LENGTH)
        return (
            cast(Header, record).is_first_with(ACCOUNT_LENGTH)
            and cast(Header, after(record, ACCOUNT_LENGTH)).marker == NO_REPEAT
        )

    def advance(self, record: Address) -> None:
        self.record, self.count, self.may_repeat = record, unchecked.wrap(u64, self.count - 1), True


@cold
def after_unusual(header: Header) -> Address:
    return after(address_of(header), header.length)


@inline
def require_length(header: Header, length: u64) -> Address:
    if header.length != length:
        raise errors.InvalidAccountData
    return address_of(header)


@inline
def as_account(header: Header) -> TokenAccount:
    return cast(TokenAccount, require_length(header, ACCOUNT_LENGTH))


@inline
def as_mint(header: Header) -> Mint:
    return cast(Mint, require_length(header, MINT_LENGTH))


@inline
def as_multisig(header: Header) -> Multisig:
    return cast(Multisig, require_length(header, MULTISIG_LENGTH))


@inline
def load_account(header: Header) -> TokenAccount:
    account = as_account(header)
    require_initialized(account.state, FROZEN)
    return account


@inline
def load_mint(header: Header) -> Mint:
    mint = as_mint(header)
    require_initialized(mint.state, LIVE)
    return mint


@inline
def load_own_mint(header: Header) -> Mint:
    header.require_ours()
    mint = cast(Mint, address_of(header))
    if header.length != MINT_LENGTH or mint.state != LIVE:
        raise token_errors.InvalidMint
    return mint


@struct
class Rent:
    rate: u64
    years: u64
    """The bits of a float."""


ONE_YEAR, TWO_YEARS = 0x3FF0 << 48, 0x4000 << 48


@inline
def minimum_balance(rent: Rent, length: u64) -> u64:
    yearly = unchecked.wrap(u64, (128 + length) * rent.rate)
    if rent.years == ONE_YEAR:
        return yearly
    return scale(yearly, rent.years)


@cold
def scale(yearly: u64, years: u64) -> u64:
    if years == TWO_YEARS:
        return unchecked.wrap(u64, yearly * 2)
    return int(float(yearly) * unchecked.load(f64, address_of(years.to_bytes(8, "little"))))


@inline
def rent_from_account(sysvar: Header, length: u64) -> u64:
    if sysvar.key != RENT:
        raise errors.InvalidArgument
    return minimum_balance(cast(Rent, address_of(sysvar) + unchecked.size_of(Header)), length)


@inline
def rent_from_syscall(length: u64) -> u64:
    rent = Rent(0, 0)
    syscalls.sol_get_sysvar(address_of(RENT), address_of(rent), 0, unchecked.size_of(Rent))
    return minimum_balance(rent, length)


@kernel
def set_return_data(data: bytes) -> None:
    syscalls.sol_set_return_data(address_of(data), len(data))


@inline
def add(balance: u64, amount: u64) -> u64:
    """A sum that the supply, or that of all lamports, keeps from overflowing."""
    return unchecked.wrap(u64, balance + amount)


@inline
def subtract(balance: u64, amount: u64) -> u64:
    return unchecked.wrap(u64, balance - amount)


@inline
def read_byte(data: bytes, start: u8) -> u8:
    if len(data) <= start:
        raise token_errors.InvalidInstruction
    return data[start]


@inline
def read_amount(data: bytes, start: u8) -> u64:
    if len(data) < start + 8:
        raise token_errors.InvalidInstruction
    return int.from_bytes(data[start : start + 8], "little")


@inline
def read_key(data: bytes, start: u8) -> Pubkey:
    if len(data) < start + 32:
        raise token_errors.InvalidInstruction
    return cast(Pubkey, address_of(data) + start)


@inline
def read_presence(data: bytes, start: u8, size: u8) -> bool:
    """Whether an option holds a value, whose `size` bytes are then known to follow."""
    tag = read_byte(data, start)
    if tag != 0 and (tag != 1 or len(data) <= start + size):
        raise token_errors.InvalidInstruction
    return tag != 0
