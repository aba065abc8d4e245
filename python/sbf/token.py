"""The Token, Token-2022 and Associated Token programs."""

import enum
from typing import Any, ClassVar, NamedTuple

from sbf import cpi, errors, extensions, pda, system, sysvars
from sbf.accounts import Account, ProgramAccount, Remaining
from sbf.constraints import find, key_of
from sbf.cpi import encode, readonly, signer, writable
from sbf.decorators import inline, struct
from sbf.extensions import DESCRIPTIVE as DESCRIPTIVE
from sbf.extensions import Extension as Extension
from sbf.extensions import Fee as Fee
from sbf.extensions import Key, number_of, optional_key, tied_key
from sbf.extensions import close_authority as close_authority
from sbf.extensions import frozen_by_default as frozen_by_default
from sbf.extensions import metadata_pointer as metadata_pointer
from sbf.extensions import non_transferable as non_transferable
from sbf.extensions import permanent_delegate as permanent_delegate
from sbf.extensions import transfer_fee as transfer_fee
from sbf.extensions import transfer_hook as transfer_hook
from sbf.functions import copy, require
from sbf.intrinsics import (
    account_of_type,
    account_types,
    decode,
    mark_closed,
    mark_tied,
    parameter,
    refuse,
)
from sbf.markers import Marker
from sbf.pubkey import Pubkey
from sbf.scalars import u8, u32, u64
from sbf.unchecked.memory import wrap

ID = Pubkey("TokenkegQfeZyiNwAJbNbGKPFXCWuBvf9Ss623VQ5DA")
ID_2022 = Pubkey("TokenzQdBNbLqP5VEhdkAS6EPFLC1PHnBqCXEpPxuEb")
ASSOCIATED_ID = Pubkey("ATokenGPvbdGVxr1b2hvZbsiqW5xWH25efTNsLJA8knL")
NATIVE_MINT = Pubkey("So11111111111111111111111111111111111111112")

_ACCOUNT_LENGTH = 165
_MULTISIG_LENGTH = 355
# With extensions, the byte after an account's length says what it is.
_MINT_TYPE, _ACCOUNT_TYPE = 1, 2
_FROZEN = 2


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
        if not is_2022 and (ID not in self._PROGRAMS or self.owner_program != ID):
            self._reject_owner()
        if self.data_length != self._space() and not (
            is_2022
            and _ACCOUNT_LENGTH < self.data_length != _MULTISIG_LENGTH
            and self.unchecked_data[_ACCOUNT_LENGTH] == kind
        ):
            raise errors.AccountDidNotDeserialize

    def _allocate(self, payer: Account, new: cpi.Meta, rule: Any, extended_by: int) -> None:
        length = extensions.START + extended_by if extended_by else self._space()
        program = _creator(rule).key if self._PROGRAMS[1:] else self._PROGRAMS[0]
        system.create_exempt(payer, new, length, length, program)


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
            _create_associated(self, payer, parameter(rule.owner), mint, _creator(rule))
            return
        extended_by = 0
        if ID_2022 in self._PROGRAMS:
            present = extensions.present(mint.unchecked_data)
            for extension, _, length in extensions.IN_ACCOUNTS:
                extended_by += (present >> extension & 1) * (extensions.HEADER + length)
        self._allocate(payer, new, rule, extended_by)
        _call(self, b"\x12" + tied_key(rule.owner), writable(self), readonly(mint))


class TokenAccount(AnyTokenAccount):
    """A token account of the first Token program."""

    _OWNER = ID
    _PROGRAMS = (ID,)


class Token2022Account(AnyTokenAccount):
    _PROGRAMS = (ID_2022,)


class AnyMint(_TokenState):
    """A mint of either program. A subclass can allow other `EXTENSIONS`."""

    EXTENSIONS: ClassVar[tuple[Extension, ...]] = DESCRIPTIVE
    """A mint with any other extension is refused."""

    mint_authority: OptionalKey
    supply: u64
    decimals: u8
    initialized: u8
    freeze_authority: OptionalKey

    def __init_subclass__(cls) -> None:
        if not isinstance(cls.EXTENSIONS, tuple) or not all(
            isinstance(extension, Extension) for extension in cls.EXTENSIONS
        ):
            raise TypeError("EXTENSIONS is a tuple, as in (token.Extension.TRANSFER_FEE,)")
        if "EXTENSIONS" in vars(cls) and ID_2022 not in cls._PROGRAMS:
            raise TypeError("a token.Mint has no extensions; derive from token.AnyMint")
        super().__init_subclass__()

    def has(self, extension: Extension) -> bool:
        return self.extension_data(extension) is not None

    def extension_data(self, extension: Extension) -> bytes | None:
        return extensions.find(self, extension)

    def current_fee(self) -> Fee:
        """This epoch's transfer fee, which is zero for a mint that has none."""
        data = self.extension_data(Extension.TRANSFER_FEE)
        if data is None:
            return Fee(0, 0, 0)
        fees = decode(extensions.Fees, data, errors.AccountDidNotDeserialize)
        return copy(fees.newer if sysvars.clock().epoch >= fees.newer.first_epoch else fees.older)

    def _check_rest(self) -> None:
        self._check_layout(_MINT_TYPE)
        if self.initialized == 0:
            raise errors.AccountNotInitialized
        is_extended = ID_2022 in self._PROGRAMS and self.data_length != self._space()
        if is_extended and extensions.present(self.unchecked_data) & ~self._allowed():
            raise errors.MintExtensionNotAllowed

    def _allowed(self) -> int:
        """A constant, with a bit for each of `EXTENSIONS`."""
        allowed = 0
        for extension in self.EXTENSIONS:
            allowed |= 1 << extension
        return allowed

    def _create(self, payer: Account, new: cpi.Meta, rules: Any) -> None:
        rule = find(rules, MintedBy)
        if rule is None or rule.authority is None or rule.decimals is None:
            refuse("a new mint needs token.minted_by, with authority and decimals")
        settings = tuple(each for each in rules if isinstance(each, extensions.Setting))
        length = 0
        for setting in settings:
            if ID in self._PROGRAMS or not self._allowed() >> setting.extension & 1:
                refuse(
                    "a new mint's class has to allow its extensions; derive one from ",
                    "token.Token2022Mint, and list them in EXTENSIONS",
                )
            if setting.state and rule.freeze_authority is None:
                refuse("nobody could thaw these accounts; give token.minted_by a freeze_authority")
            length += extensions.HEADER + setting.length
        if extensions.START + length == _MULTISIG_LENGTH:
            length += 2  # As Token-2022 does, to tell the two apart.
        self._allocate(payer, new, rule, length)
        for setting in settings:
            _call(self, setting.initializer(), writable(self))
        decimals = encode(u8, number_of(rule.decimals))
        keys = tied_key(rule.authority), optional_key(rule.freeze_authority)
        _call(self, b"".join((b"\x14", decimals, *keys)), writable(self))


class Mint(AnyMint):
    """A mint of the first Token program."""

    _OWNER = ID
    _PROGRAMS = (ID,)


class Token2022Mint(AnyMint):
    _PROGRAMS = (ID_2022,)


def holds(
    *, mint: Key | None = None, owner: Key | None = None, token_program: str | None = None
) -> Marker:
    """The token account has this mint and this owner."""
    if mint is None and owner is None:
        raise TypeError("token.holds needs a mint, an owner or both")
    return Marker("holds", Holds(mint, owner, token_program, False), applies_to=AnyTokenAccount)


def associated(*, mint: Key, owner: Key, token_program: str | None = None) -> Marker:
    """The token account is the associated one of this mint and owner."""
    return Marker(
        "associated",
        Holds(mint, owner, token_program, True),
        seeds=(owner, token_program or AnyTokenProgram, mint),
        program=ASSOCIATED_ID,
        applies_to=AnyTokenAccount,
    )


def minted_by(
    *,
    authority: Key | None = None,
    decimals: int | str | None = None,
    freeze_authority: Key | None = None,
    token_program: str | None = None,
) -> Marker:
    """The mint has those of these that are given."""
    rule = MintedBy(authority, decimals, freeze_authority, token_program)
    if all(part is None for part in rule):
        raise TypeError("token.minted_by needs something to check, such as an authority")
    return Marker("minted_by", rule, applies_to=AnyMint)


class Holds(NamedTuple):
    mint: Any
    owner: Any
    token_program: Any
    is_associated: bool

    def enforce(self, account: AnyTokenAccount) -> None:
        if self.mint is not None and account.mint != key_of(self.mint):
            raise errors.ConstraintTokenMint
        if self.owner is not None and account.owner != key_of(self.owner):
            raise errors.ConstraintTokenOwner
        if self.token_program is not None and account.owner_program != key_of(self.token_program):
            raise errors.ConstraintTokenTokenProgram
        if self.is_associated:
            seeds = key_of(self.owner), _program_of(account), key_of(self.mint)
            pda.find_bump(account.key, seeds, ASSOCIATED_ID, errors.ConstraintAssociated)


class MintedBy(NamedTuple):
    authority: Any
    decimals: Any
    freeze_authority: Any
    token_program: Any

    def enforce(self, mint: AnyMint) -> None:
        if self.authority is not None and not mint.mint_authority.holds(key_of(self.authority)):
            raise errors.ConstraintMintMintAuthority
        freezer = self.freeze_authority
        if freezer is not None and not mint.freeze_authority.holds(key_of(freezer)):
            raise errors.ConstraintMintFreezeAuthority
        if self.decimals is not None and mint.decimals != number_of(self.decimals):
            raise errors.ConstraintMintDecimals
        if self.token_program is not None and mint.owner_program != key_of(self.token_program):
            raise errors.ConstraintMintTokenProgram


@inline
def _token_programs() -> Any:
    """The classes of the instruction's parameters that are token programs."""
    kinds = account_types() or ()
    return [kind for kind in kinds if ID in kind.ADDRESSES or ID_2022 in kind.ADDRESSES]


@inline
def _creator(rule: Any) -> Account:
    """The token program that a new account will belong to."""
    if rule.token_program is not None:
        named = parameter(rule.token_program)
        if not isinstance(named, AnyTokenProgram):
            refuse("token_program names a parameter of a type such as token.AnyTokenProgram")
        return named
    if len(_token_programs()) > 1:
        refuse('this instruction has several token programs; say which with token_program="name"')
    return account_of_type(AnyTokenProgram)


@inline
def _program_of(account: Any) -> Pubkey:
    program: Pubkey = account.owner_program if account._PROGRAMS[1:] else account._PROGRAMS[0]
    return program


@inline
def _call(subject: Any, data: bytes, *accounts: cpi.Meta) -> None:
    _call_with(subject, data, accounts, None)


@inline
def _call_with(subject: Any, data: bytes, accounts: Any, remaining: Remaining | None) -> None:
    """Call the program that owns `subject`. It refuses the other program's accounts."""
    programs = _token_programs()
    if len(programs) == 1 and len(programs[0].ADDRESSES + subject._PROGRAMS) > 2:
        require(
            account_of_type(AnyTokenProgram).key == _program_of(subject), errors.InvalidProgramId
        )
    cpi.call(_program_of(subject), subject._PROGRAMS, accounts, data, remaining)


@inline
def _create_associated(
    account: Any, payer: Account, owner: Account, mint: AnyMint, program: Account
) -> None:
    mark_tied(owner)
    accounts = (
        cpi.writable_signer(payer),
        writable(account),
        readonly(owner),
        readonly(mint),
        readonly(account_of_type(system.SystemProgram)),
        readonly(program),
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
    hook_accounts: Remaining | None = None,
) -> u64:
    """Move tokens, and give the amount that arrived, which a transfer fee makes smaller.

    Token-2022 needs the mint, and a mint with a hook the accounts that the hook asks for.
    """
    before = destination.amount
    if mint is None:
        if ID_2022 in source._PROGRAMS:
            refuse("Token-2022 needs the mint to transfer; pass mint=...")
        data = b"\x03" + encode(u64, amount)
        _call(source, data, writable(source), writable(destination), signer(authority))
    else:
        if hook_accounts is None and mint._allowed() >> Extension.TRANSFER_HOOK & 1:
            refuse("this mint may have a hook; take a Remaining, and pass it as hook_accounts=...")
        data = b"\x0c" + encode(u64, amount) + encode(u8, mint.decimals)
        accounts = writable(source), readonly(mint), writable(destination), signer(authority)
        _call_with(source, data, accounts, hook_accounts)
    # A hook cannot call Token-2022 again, so the balance has not fallen.
    return wrap(u64, destination.amount - before)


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
