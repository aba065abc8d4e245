"""The Token, Token-2022 and Associated Token programs."""

import enum
from typing import Any, ClassVar, NamedTuple

from sbf import cpi, errors, pda, system
from sbf.accounts import Account, ProgramAccount
from sbf.constraints import find, key_of
from sbf.cpi import encode, readonly, signer, writable
from sbf.decorators import inline, kernel, struct
from sbf.functions import require
from sbf.intrinsics import account_of_type, account_types, mark_closed, mark_tied, parameter, refuse
from sbf.markers import Marker, explained
from sbf.pubkey import Pubkey
from sbf.scalars import u8, u16, u32, u64

ID = Pubkey("TokenkegQfeZyiNwAJbNbGKPFXCWuBvf9Ss623VQ5DA")
ID_2022 = Pubkey("TokenzQdBNbLqP5VEhdkAS6EPFLC1PHnBqCXEpPxuEb")
ASSOCIATED_ID = Pubkey("ATokenGPvbdGVxr1b2hvZbsiqW5xWH25efTNsLJA8knL")
NATIVE_MINT = Pubkey("So11111111111111111111111111111111111111112")

_ACCOUNT_LENGTH = 165
_MULTISIG_LENGTH = 355
# With extensions, the byte after an account's length says what it is.
_MINT_TYPE, _ACCOUNT_TYPE = 1, 2
_FROZEN = 2
# These only describe a mint: interest for display, metadata, groups and the scale for display.
_HARMLESS_EXTENSIONS = (10, 18, 19, 20, 21, 22, 23, 25)


class AnyTokenProgram(ProgramAccount):
    ADDRESSES: ClassVar[tuple[Pubkey, ...]] = (ID, ID_2022)


class TokenProgram(AnyTokenProgram):
    ADDRESSES = (ID,)


class Token2022Program(AnyTokenProgram):
    ADDRESSES = (ID_2022,)


class AssociatedTokenProgram(ProgramAccount):
    ADDRESSES = (ASSOCIATED_ID,)


class AuthorityType(enum.Enum):
    MINT_TOKENS = 0
    FREEZE_ACCOUNT = 1
    ACCOUNT_OWNER = 2
    CLOSE_ACCOUNT = 3


@struct
class OptionalKey:
    """The token programs' option, which takes its room even when it is absent."""

    tag: u32
    key: Pubkey

    @property
    def is_present(self) -> bool:
        return self.tag != 0

    def holds(self, key: Pubkey) -> bool:
        return self.tag != 0 and self.key == key


@struct
class OptionalAmount:
    tag: u32
    amount: u64

    @property
    def is_present(self) -> bool:
        return self.tag != 0


class _TokenState(Account):
    """The owner and the length of a class with an `_OWNER` are checked as for any account."""

    _IS_EXTERNAL = True
    _MAY_BE_LONGER = False
    _PROGRAMS = AnyTokenProgram.ADDRESSES

    def _check_layout(self, kind: u8) -> None:
        if self._OWNER is not None:
            return
        is_2022 = self.owner_program == ID_2022
        if not is_2022 and self.owner_program != ID:
            self._reject_owner()
        if self.data_length != self._space() and not (
            is_2022
            and _ACCOUNT_LENGTH < self.data_length != _MULTISIG_LENGTH
            and self.unchecked_data[_ACCOUNT_LENGTH] == kind
        ):
            raise errors.AccountDidNotDeserialize


class AnyTokenAccount(_TokenState):
    """A token account of either program."""

    mint: Pubkey
    owner: Pubkey
    amount: u64
    delegate: OptionalKey
    state: u8
    native_reserve: OptionalAmount
    delegated_amount: u64
    close_authority: OptionalKey

    @property
    def is_frozen(self) -> bool:
        return self.state == _FROZEN

    def _check_rest(self) -> None:
        self._check_layout(_ACCOUNT_TYPE)
        if self.state == 0:
            raise errors.AccountNotInitialized

    def _create(self, payer: Account, new: cpi.Meta, rules: Any) -> None:
        rule = find(rules, Holds)
        if rule is None or rule.mint is None or rule.owner is None:
            refuse("a new token account needs token.holds or token.associated, with mint and owner")
        mint = parameter(rule.mint)
        mark_tied(mint)
        if rule.is_associated:
            _create_associated(self, payer, parameter(rule.owner), mint)
            return
        if len(self._PROGRAMS) > 1:
            refuse("only token.associated can create an account of either token program")
        system.create_exempt(payer, new, _ACCOUNT_LENGTH, _ACCOUNT_LENGTH, ID)
        _call(self, b"\x12" + _tied_key(rule.owner), writable(self), readonly(mint))


class TokenAccount(AnyTokenAccount):
    """A token account of the first Token program."""

    _OWNER = ID
    _PROGRAMS = (ID,)


class AnyMint(_TokenState):
    """A mint of either program, with no extension that could take or block a transfer."""

    mint_authority: OptionalKey
    supply: u64
    decimals: u8
    initialized: u8
    freeze_authority: OptionalKey

    def _check_rest(self) -> None:
        self._check_layout(_MINT_TYPE)
        if self.initialized == 0:
            raise errors.AccountNotInitialized

    def _screen(self, rules: Any) -> None:
        if len(self._PROGRAMS) == 1:
            return
        rule = find(rules, Admits)
        allowed = _HARMLESS_EXTENSIONS + (() if rule is None else rule.extensions)
        _check_extensions(self.unchecked_data, sum(tuple(1 << number for number in allowed)))

    def _create(self, payer: Account, new: cpi.Meta, rules: Any) -> None:
        rule = find(rules, MintedBy)
        if len(self._PROGRAMS) > 1:
            refuse("a new mint belongs to one program; declare it as a token.Mint")
        if rule is None or rule.authority is None or rule.decimals is None:
            refuse("a new mint needs token.minted_by, with authority and decimals")
        system.create_exempt(payer, new, self._space(), self._space(), ID)
        data = b"\x14" + encode(u8, rule.wanted_decimals()) + _tied_key(rule.authority) + b"\0"
        _call(self, data, writable(self))


class Mint(AnyMint):
    """A mint of the first Token program."""

    _OWNER = ID
    _PROGRAMS = (ID,)


@kernel
def _check_extensions(data: bytes, allowed: u64) -> None:
    """Extensions follow the type byte, each as a number, a length and that many bytes."""
    position: u32 = _ACCOUNT_LENGTH + 1
    while position + 4 <= len(data):
        number = int.from_bytes(data[position : position + 2], "little")
        if number == 0:
            return
        if not allowed >> number & 1:
            raise errors.MintExtensionNotAllowed
        position += 4 + int.from_bytes(data[position + 2 : position + 4], "little")


def holds(*, mint: Pubkey | str | None = None, owner: Pubkey | str | None = None) -> Marker:
    """The token account has this mint and this owner."""
    if mint is None and owner is None:
        raise TypeError("token.holds needs a mint, an owner or both")
    return Marker("holds", Holds(mint, owner, False), applies_to=AnyTokenAccount)


def associated(*, mint: Pubkey | str, owner: Pubkey | str) -> Marker:
    """The token account is the associated one of this mint and owner."""
    seeds = owner, AnyTokenProgram, mint
    return Marker(
        "associated",
        Holds(mint, owner, True),
        seeds=seeds,
        program=ASSOCIATED_ID,
        applies_to=AnyTokenAccount,
    )


def minted_by(
    *, authority: Pubkey | str | None = None, decimals: int | str | None = None
) -> Marker:
    """The mint has this authority and these decimals."""
    if authority is None and decimals is None:
        raise TypeError("token.minted_by needs an authority, decimals or both")
    return Marker("minted_by", MintedBy(authority, decimals), applies_to=AnyMint)


def unchecked_extensions(*numbers: u16, reason: str) -> Marker:
    """Admit these Token-2022 extensions of a mint, such as 1 (fees) or 14 (a transfer hook)."""
    if not all(0 < number < 64 for number in numbers):
        raise ValueError("an extension's number is from 1 to 63")
    extra = tuple(sorted(set(numbers) - set(_HARMLESS_EXTENSIONS)))
    return explained("unchecked_extensions", reason, Admits(extra))


@inline
def _tied_key(source: Any) -> Pubkey:
    if isinstance(source, str) and isinstance(parameter(source), Account):
        mark_tied(parameter(source))
    return key_of(source)


class Holds(NamedTuple):
    mint: Any
    owner: Any
    is_associated: bool

    def enforce(self, account: AnyTokenAccount) -> None:
        if self.mint is not None and account.mint != key_of(self.mint):
            raise errors.ConstraintTokenMint
        if self.owner is not None and account.owner != key_of(self.owner):
            raise errors.ConstraintTokenOwner
        if self.is_associated:
            seeds = key_of(self.owner), _program_of(account), key_of(self.mint)
            if account.key != pda.find_program_address(seeds, ASSOCIATED_ID)[0]:
                raise errors.ConstraintAssociated


class MintedBy(NamedTuple):
    authority: Any
    decimals: Any

    def wanted_decimals(self) -> int:
        return int(parameter(self.decimals) if isinstance(self.decimals, str) else self.decimals)

    def enforce(self, mint: AnyMint) -> None:
        if self.authority is not None and not mint.mint_authority.holds(key_of(self.authority)):
            raise errors.ConstraintMintMintAuthority
        if self.decimals is not None and mint.decimals != self.wanted_decimals():
            raise errors.ConstraintMintDecimals


class Admits(NamedTuple):
    extensions: Any


@inline
def _program_of(account: Any) -> Pubkey:
    return ID if len(account._PROGRAMS) == 1 else account.owner_program


@inline
def _call(subject: Any, data: bytes, *accounts: cpi.Meta) -> None:
    """Call the program that owns `subject`. It refuses the other program's accounts."""
    programs = [
        kind for kind in account_types() or () if ID in kind.ADDRESSES or ID_2022 in kind.ADDRESSES
    ]
    if len(programs) == 1 and len(programs[0].ADDRESSES + subject._PROGRAMS) > 2:
        require(
            account_of_type(AnyTokenProgram).key == _program_of(subject), errors.InvalidProgramId
        )
    cpi.call(_program_of(subject), subject._PROGRAMS, accounts, data)


@inline
def _create_associated(account: Any, payer: Account, owner: Account, mint: AnyMint) -> None:
    mark_tied(owner)
    accounts = (
        cpi.writable_signer(payer),
        writable(account),
        readonly(owner),
        readonly(mint),
        readonly(account_of_type(system.SystemProgram)),
        readonly(account_of_type(AnyTokenProgram)),
    )
    cpi.call(ASSOCIATED_ID, (ASSOCIATED_ID,), accounts, b"\0")
    account._check()


@inline
def transfer(
    source: AnyTokenAccount,
    destination: AnyTokenAccount,
    authority: Account,
    amount: u64,
    mint: AnyMint | None = None,
) -> None:
    """Move tokens. Token-2022 needs the mint, which makes this TransferChecked."""
    if mint is None:
        if len(source._PROGRAMS) > 1:
            refuse("Token-2022 needs the mint to transfer; pass mint=...")
        data = b"\x03" + encode(u64, amount)
        _call(source, data, writable(source), writable(destination), signer(authority))
    else:
        data = b"\x0c" + encode(u64, amount) + encode(u8, mint.decimals)
        _call(
            source, data, writable(source), readonly(mint), writable(destination), signer(authority)
        )


@inline
def mint_to(mint: AnyMint, destination: AnyTokenAccount, authority: Account, amount: u64) -> None:
    data = b"\x07" + encode(u64, amount)
    _call(mint, data, writable(mint), writable(destination), signer(authority))


@inline
def burn(account: AnyTokenAccount, mint: AnyMint, authority: Account, amount: u64) -> None:
    data = b"\x08" + encode(u64, amount)
    _call(account, data, writable(account), writable(mint), signer(authority))


@inline
def approve(account: AnyTokenAccount, delegate: Account, authority: Account, amount: u64) -> None:
    data = b"\x04" + encode(u64, amount)
    _call(account, data, writable(account), readonly(delegate), signer(authority))


@inline
def revoke(account: AnyTokenAccount, authority: Account) -> None:
    _call(account, b"\x05", writable(account), signer(authority))


@inline
def close_account(account: AnyTokenAccount, destination: Account, authority: Account) -> None:
    """Close an empty account. Using it afterwards is a build error."""
    _call(account, b"\x09", writable(account), writable(destination), signer(authority))
    mark_closed(account)


@inline
def freeze(account: AnyTokenAccount, mint: AnyMint, authority: Account) -> None:
    _call(account, b"\x0a", writable(account), readonly(mint), signer(authority))


@inline
def thaw(account: AnyTokenAccount, mint: AnyMint, authority: Account) -> None:
    _call(account, b"\x0b", writable(account), readonly(mint), signer(authority))


@inline
def set_authority(
    target: AnyMint | AnyTokenAccount, authority: Account, kind: AuthorityType, new: Pubkey | None
) -> None:
    data = b"\x06" + encode(u8, kind.value) + (b"\0" if new is None else b"\x01" + new)
    _call(target, data, writable(target), signer(authority))


@inline
def sync_native(account: AnyTokenAccount) -> None:
    """Count the lamports that were sent to an account of wrapped SOL."""
    _call(account, b"\x11", writable(account))
