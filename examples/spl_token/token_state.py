"""The Token program's accounts, each with the header that the runtime puts before its data."""

from typing import Literal

import token_errors

from sbf import Array, Pubkey, errors, kernel, struct, u8, u32, u64
from sbf.unchecked import address_of

TOKEN = Pubkey("TokenkegQfeZyiNwAJbNbGKPFXCWuBvf9Ss623VQ5DA")
MAX_MEMBERS = 11
NO_REPEAT = 0xFF
BLANK, LIVE, FROZEN = range(3)


@struct
class Header:
    marker: u8
    """NO_REPEAT, or the position of the account that this repeats, and then nothing follows."""
    is_signer: u8
    is_writable: u8
    is_executable: u8
    padding: u32
    key: Pubkey
    owner: Pubkey
    lamports: u64
    length: u64

    def require_ours(self) -> None:
        """Needed only where no byte changes. Otherwise the runtime checks the owner."""
        if self.owner != TOKEN:
            raise errors.IncorrectProgramId

    def is_same(self, other: "Header") -> bool:
        return address_of(self) == address_of(other)


@struct
class OptionalKey:
    """Only the first byte of the tag counts, and clearing it leaves the key."""

    tag: u8
    padding: Array[u8, Literal[3]]
    key: Pubkey

    @property
    def is_set(self) -> bool:
        return self.tag == 1

    def set(self, key: Pubkey) -> None:
        self.key = key
        self.tag = 1

    def clear(self) -> None:
        self.tag = 0


@struct
class Mint:
    header: Header
    authority: OptionalKey
    supply: u64
    decimals: u8
    state: u8
    freeze_authority: OptionalKey


@struct
class TokenAccount:
    header: Header
    mint: Pubkey
    owner: Pubkey
    amount: u64
    delegate: OptionalKey
    state: u8
    native_tag: u8
    padding: Array[u8, Literal[3]]
    rent_reserve: u64
    allowance: u64
    close_authority: OptionalKey

    @property
    def is_native(self) -> bool:
        return self.native_tag == 1


@struct
class Multisig:
    header: Header
    threshold: u8
    count: u8
    state: u8
    members: Array[Pubkey, Literal[11]]


MINT_LENGTH, ACCOUNT_LENGTH, MULTISIG_LENGTH = 82, 165, 355


@kernel
def require_initialized(state: u8, highest: u8) -> None:
    if state != LIVE:
        if state == BLANK:
            raise errors.UninitializedAccount
        if state > highest:
            raise errors.InvalidAccountData


@kernel
def require_blank(state: u8, highest: u8) -> None:
    if state != BLANK:
        if state > highest:
            raise errors.InvalidAccountData
        raise token_errors.AlreadyInUse
