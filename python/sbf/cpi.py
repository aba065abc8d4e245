"""Calls of other programs."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple, TypeVar, overload

from sbf import calls, errors, intrinsics, pda
from sbf.accounts import Account, ProgramAccount, Remaining
from sbf.containers import Array
from sbf.decorators import inline
from sbf.intrinsics import only_compiled, refuse
from sbf.pubkey import Pubkey
from sbf.unchecked import accounts as raw
from sbf.unchecked import syscalls
from sbf.unchecked.cpi import AccountInfo, AccountMeta, Instruction, slices_of
from sbf.unchecked.memory import Address, address_of, size_of, view

_Value = TypeVar("_Value")
_Function = TypeVar("_Function", bound=Callable[..., Any])
if TYPE_CHECKING:
    _Program = Pubkey | ProgramAccount
else:
    _Program = object  # To the compiler, a union is a stored enum.

MAX_WITH_REMAINING = 24
"""How many accounts a call can have in all, if it passes on remaining ones."""
_MAX_RETURNED = 1024
_Returned = Annotated[bytes, _MAX_RETURNED]
_Metas = Annotated[Array[AccountMeta], MAX_WITH_REMAINING]
_Infos = Annotated[Array[AccountInfo], MAX_WITH_REMAINING]


class Meta(NamedTuple):
    """An account as a call passes it."""

    account: Any
    is_writable: bool
    is_signer: bool
    seeds: Any = ()
    """With the bump, if this program signs for it."""
    behind: Any = None
    """The optional account that `account` is a plain view of, if it is present."""


@inline
def readonly(account: Account) -> Meta:
    return Meta(account, False, False)


@inline
def writable(account: Account) -> Meta:
    return Meta(account, True, False)


@inline
def signer(account: Account) -> Meta:
    """A `Signer`, or an account with `seeds`, for which this program then signs."""
    return Meta(account, False, True, _signing_seeds(account))


@inline
def writable_signer(account: Account) -> Meta:
    return Meta(account, True, True, _signing_seeds(account))


@inline
def optional(
    account: Account | None,
    program: Any,
    *,
    is_writable: bool = False,
    is_signer: bool = False,
    may_sign: bool = False,
) -> Meta:
    """An account that the called `program`, a class, takes as absent if it gets itself instead."""
    stand_in = intrinsics.account_of_type(program)
    if intrinsics.is_constant(account is None):
        if account is None:
            return readonly(stand_in)
        return _with_roles(account, is_writable, is_signer, may_sign)
    passed, signs = intrinsics.cast_account(Account, stand_in, True), False
    if account is not None:
        present = _with_roles(account, is_writable, is_signer, may_sign)
        if present.seeds:
            refuse("this program signs for this account, so test it for None before the call")
        passed, signs = intrinsics.cast_account(Account, account, True), present.is_signer
    behind = account if is_writable else None
    return Meta(passed, is_writable and account is not None, signs, (), behind)


@inline
def given(
    account: Account | None,
    *,
    is_writable: bool = False,
    is_signer: bool = False,
    may_sign: bool = False,
) -> tuple[Meta, ...]:
    """The account, or nothing for None. With `may_sign`, it signs if it is declared so it can."""
    if not intrinsics.is_constant(account is None):
        refuse("the call leaves this account out if it is absent, so test it for None before")
    if account is None:
        return ()
    return (_with_roles(account, is_writable, is_signer, may_sign),)


@inline
def _with_roles(account: Account, is_writable: bool, is_signer: bool, may_sign: bool) -> Meta:
    if is_signer or (may_sign and _can_sign(account)):
        return Meta(account, is_writable, True, _signing_seeds(account))
    return Meta(account, is_writable, False)


@inline
def _can_sign(account: Account) -> bool:
    for rule in intrinsics.rules_and_bump(account)[0]:
        # A new account with no seeds has signed.
        if hasattr(rule, "when") or (hasattr(rule, "signing_seeds") and rule.program is None):
            return True
    return account._MUST_SIGN


@inline
def _signing_seeds(account: Account) -> Any:
    intrinsics.mark_tied(account)
    if account._MUST_SIGN:
        return ()
    rules, bump = intrinsics.rules_and_bump(account)
    for rule in rules:
        if hasattr(rule, "signing_seeds"):
            return rule.signing_seeds(account, bump)
    if not _can_sign(account):
        refuse(
            "this account cannot sign; declare it as a Signer or with seeds(...), ",
            "and mark any kernel that passes it on @inline",
        )
    return ()


def instruction(program_id: Pubkey, *, discriminator: bytes) -> Callable[[_Function], _Function]:
    """Like `@inline`, for a function that calls this instruction with its accounts and arguments.

    The Instructions sysvar can then recognise and decode the instruction by that function.
    """

    def declare(function: _Function) -> _Function:
        calls.declare(inline(function), program_id, discriminator)
        return function

    return declare


@inline
def stack_height() -> int:
    """1 if the transaction called this program itself, and one more for each program between."""
    return syscalls.sol_get_stack_height()


@inline
def require_top_level() -> None:
    """Fail if another program has called this one."""
    if stack_height() != 1:
        raise errors.CalledByProgram


@inline
def invoke(
    program: _Program, accounts: tuple[Meta, ...], data: bytes, remaining: Remaining | None = None
) -> None:
    """Call a program, given by its address or its account. If it fails, so does the transaction.

    Typed accounts are checked again afterwards, so pass one that it closes as a plain `Account`.
    """
    if isinstance(program, ProgramAccount):
        _invoke(program.key, accounts, data, remaining, ())
        return
    if not isinstance(program, bytes) or not intrinsics.is_constant(program):
        refuse(
            "a program that the caller chooses could be any; pass a constant address or an ",
            "account whose class lists its ADDRESSES, or else use cpi.unchecked_invoke",
        )
    _expect_program((program,))
    _invoke(program, accounts, data, remaining, ())


@inline
def unchecked_invoke(
    program: Account,
    accounts: tuple[Meta, ...],
    data: bytes,
    remaining: Remaining | None = None,
    signers: tuple[Account, ...] = (),
) -> None:
    """Like `invoke`, for any program. `signers` sign wherever they are among the `remaining`."""
    _invoke(program.key, accounts, data, remaining, tuple(signer(each) for each in signers))


@inline
def _invoke(
    program_id: Pubkey,
    accounts: tuple[Meta, ...],
    data: bytes,
    remaining: Remaining | None,
    among_remaining: tuple[Meta, ...],
) -> None:
    for meta in accounts:
        if not isinstance(meta, Meta):
            refuse("say how each account is passed, as in cpi.writable(vault) or cpi.signer(user)")
        if meta.is_writable:
            meta.account._note_entry_length()
    if remaining is not None:
        for account in remaining:
            account._note_entry_length()
    _send(program_id, accounts, data, remaining, among_remaining)
    for meta in accounts:
        if meta.is_writable and meta.account._space():
            meta.account._check()
        behind = meta.behind
        if behind is not None:
            intrinsics.mark_changed(behind)
            if behind._space():
                behind._check()


@inline
def call(
    program_id: Pubkey,
    allowed: Any,
    accounts: tuple[Meta, ...],
    data: bytes,
    remaining: Remaining | None = None,
) -> None:
    """`invoke`, for a callee whose effects are known, and whose address is one of `allowed`."""
    _expect_program(allowed)
    _send(program_id, accounts, data, remaining, ())


@inline
def _send(
    program_id: Pubkey,
    accounts: tuple[Meta, ...],
    data: bytes,
    remaining: Remaining | None,
    among_remaining: tuple[Meta, ...],
) -> None:
    metas, infos, count = (
        _list(accounts) if remaining is None else _forward(accounts, remaining, among_remaining)
    )
    signers = [slices_of(meta.seeds) for meta in (*accounts, *among_remaining) if meta.seeds]
    described = Instruction(address_of(program_id), metas, count, address_of(data), len(data))
    syscalls.sol_invoke_signed_c(address_of(described), infos, count, _start(signers), len(signers))
    for meta in accounts:
        if meta.is_writable:
            intrinsics.mark_changed(meta.account)
        if meta.seeds:
            pda.note_signed(meta.account)


@inline
def _meta(account: Account, is_writable: bool, is_signer: bool) -> AccountMeta:
    return AccountMeta(address_of(account) + raw.KEY, is_writable, is_signer)


@inline
def _info(account: Account) -> AccountInfo:
    return AccountInfo.of(raw.Account(address_of(account)))


@inline
def _list(accounts: tuple[Meta, ...]) -> tuple[Address, Address, int]:
    metas = [_meta(meta.account, meta.is_writable, meta.is_signer) for meta in accounts]
    infos = [_info(meta.account) for meta in accounts]
    return _start(metas), _start(infos), len(accounts)


@inline
def _forward(
    accounts: tuple[Meta, ...], remaining: Remaining, signers: tuple[Meta, ...]
) -> tuple[Address, Address, int]:
    """A remaining account signs only on request, and is read-only if it is in use here."""
    if len(remaining) > MAX_WITH_REMAINING - len(accounts):
        raise errors.TooManyForwardedAccounts
    metas, infos = intrinsics.scratch(_Metas), intrinsics.scratch(_Infos)
    count = 0
    for meta in accounts:
        metas[count] = _meta(meta.account, meta.is_writable, meta.is_signer)
        infos[count] = _info(meta.account)
        count += 1
    for index, account in enumerate(remaining, count):
        signs = account._passes_signature()
        for meta in signers:
            signs = signs or address_of(meta.account) == address_of(account)
        metas[index] = _meta(account, account.is_writable and not account._is_in_use(), signs)
        infos[index] = _info(account)
    return address_of(metas), address_of(infos), count + len(remaining)


@inline
def _start(items: Any) -> Address:
    return address_of(items) if len(items) else Address(0)


@inline
def _expect_program(allowed: Any) -> None:
    kinds = intrinsics.account_types()
    if kinds is None:
        return
    for kind in kinds:
        for address in allowed:
            if address in kind.ADDRESSES:
                return
    refuse(
        "the instruction must take the program that it calls as an account; ",
        "add a parameter such as 'system_program: SystemProgram'",
    )


def encode(kind: object, value: object, /) -> bytes:
    """`value` in Borsh, as a `kind`."""
    only_compiled()


@overload
def returned(program_id: Pubkey, kind: type[_Value]) -> _Value: ...


@overload
def returned(program_id: Pubkey, kind: object) -> Any: ...


@inline
def returned(program_id: Pubkey, kind: Any) -> Any:
    """The result of the last call, which must come from that program itself."""
    room = min(size_of(kind), _MAX_RETURNED)
    buffer = intrinsics.scratch(kind if room < _MAX_RETURNED else _Returned)
    author = intrinsics.scratch(Pubkey)
    length = syscalls.sol_get_return_data(address_of(buffer), room, address_of(author))
    if length == 0 or author != program_id:
        raise errors.IncorrectProgramId
    data = view(address_of(buffer), min(length, room))
    if length > room:
        raise errors.BorshIoError
    return intrinsics.decode(kind, data, errors.BorshIoError)
