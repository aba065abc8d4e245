"""Reads the Token program's input in place. All of its raw addresses are in this file.

The declared accounts of `@program.instruction` would make Anchor's checks, in Anchor's
order and with its errors. A drop-in has to make exactly those of the program it replaces.
"""

from typing import Literal, NamedTuple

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

from sbf import (
    Array,
    Pubkey,
    cold,
    errors,
    f64,
    inline,
    kernel,
    struct,
    u8,
    u16,
    u64,
    unchecked,
    usually,
)
from sbf.unchecked import Address, address_of, cast, load, store, syscalls

RENT = Pubkey("SysvarRent111111111111111111111111111111111")
REPEAT_SIZE = 8
# The header, the room to grow and the rent epoch.
RECORD_OVERHEAD = 88 + 10_240 + 8
STATE = 88 + 108
Table = Array[u64, Literal[255]]

# What an account usually is. A sum of these is the shape of an instruction.
ACCOUNT, MINT = bytes([ACCOUNT_LENGTH]), bytes([MINT_LENGTH])
ANY, SIGNER, MAY_REPEAT = b"\0", b"\1", b"\2"
UNKNOWN = ANY * 255


@kernel
def list_accounts(table: Address, record: Address, count: u64, shape: bytes) -> None:
    """Notes where each account starts. For a repeat, that is where its original does."""
    for position in range(count):
        header = cast(Header, record)
        usual = load(u8, address_of(shape) + position)
        if usual == SIGNER[0]:
            usually(header.is_signer == 1)
        if position and usual != MAY_REPEAT[0]:
            usually(header.marker == NO_REPEAT)
        if position == 0 or header.marker == NO_REPEAT:
            usually(usual <= MAY_REPEAT[0] or header.length == usual)
            store(Address, table + 8 * position, record)
            record += (RECORD_OVERHEAD + header.length + 7) & -8
        else:
            usually(header.marker == position - 1)
            store(Address, table + 8 * position, load(Address, table + 8 * header.marker))
            record += REPEAT_SIZE


class Accounts(NamedTuple):
    """An instruction's accounts, which are listed in `table` when they are needed."""

    table: Address
    total: u64
    first: Address
    are_listed: bool

    def require(self, count: u64) -> None:
        if self.total < count:
            raise errors.NotEnoughAccountKeys

    def expect(self, shape: bytes) -> None:
        """Requires an account for each part of `shape`, and lets `at` reach them."""
        self.require(len(shape))
        if not self.are_listed:
            list_accounts(self.table, self.first, len(shape), shape)

    def expect_all(self) -> None:
        if not self.are_listed:
            list_accounts(self.table, self.first, self.total, UNKNOWN)

    def at(self, position: u64) -> Header:
        return cast(Header, load(Address, self.table + 8 * position))

    def part(self, start: u64, count: u64) -> "Accounts":
        return Accounts(self.table + 8 * start, count, self.first, True)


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


@kernel
def load_account(header: Header) -> TokenAccount:
    account = as_account(header)
    require_initialized(account.state, FROZEN)
    return account


@kernel
def load_live(header: Header, plain: bool = False) -> TokenAccount:
    """`load_account`, with hints that it is not frozen, nor native if `plain`."""
    account = as_account(header)
    usually(account.state == LIVE)
    if plain:
        usually(account.native_tag == 0)
    require_initialized(account.state, FROZEN)
    return account


@kernel
def is_plain(record: Address) -> bool:
    """Whether this is a live account, and not a native one. The two flags are neighbours."""
    return cast(Header, record).length == ACCOUNT_LENGTH and load(u16, record + STATE) == LIVE


@kernel
def load_mint(header: Header) -> Mint:
    mint = as_mint(header)
    usually(mint.state == LIVE)
    require_initialized(mint.state, LIVE)
    return mint


@kernel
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


@kernel
def rent_from_account(sysvar: Header, length: u64) -> u64:
    if sysvar.key != RENT:
        raise errors.InvalidArgument
    return minimum_balance(cast(Rent, address_of(sysvar) + unchecked.size_of(Header)), length)


@kernel
def rent_from_syscall(length: u64) -> u64:
    rent = cast(Rent, unchecked.reserve(Rent))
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
def get_key(data: bytes, start: u8) -> Pubkey:
    """The caller has seen that the data is long enough."""
    return cast(Pubkey, address_of(data) + start)


@inline
def read_presence(data: bytes, start: u8, size: u8) -> bool:
    """Whether an option holds a value, whose `size` bytes are then known to follow."""
    tag = read_byte(data, start)
    if tag != 0 and (tag != 1 or len(data) <= start + size):
        raise token_errors.InvalidInstruction
    return tag != 0
