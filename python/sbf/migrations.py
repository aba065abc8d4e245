"""Brings an account of an earlier version up to date, in place."""

from typing import Any, NamedTuple

from sbf import errors, system
from sbf.accounts import MAX_GROWTH, Account
from sbf.constraints import Init, find
from sbf.decorators import inline
from sbf.intrinsics import cast_account, parameter, refuse, run_migration, validate_data
from sbf.markers import Marker
from sbf.unchecked import accounts as raw
from sbf.unchecked import syscalls
from sbf.unchecked.memory import address_of, size_of


def migrate(*, payer: str) -> Marker:
    """Migrate the account first, unless it is up to date. `payer` pays the added rent."""
    return Marker("migrate", Migrate(payer, False))


def migrate_in_steps(*, payer: str) -> Marker:
    """Likewise, growing it by 10,240 bytes a call. The parameter is None until it is migrated."""
    return Marker("migrate_in_steps", Migrate(payer, True))


class Migrate(NamedTuple):
    payer: Any
    in_steps: bool


@inline
def _space(kind: Any) -> int:
    return size_of(kind) - raw.DATA


@inline
def convert(account: Any, rules: Any) -> tuple[int, bool]:
    """Gives its length before, and whether it is ready for use. Its owner has been checked."""
    rule = find(rules, Migrate)
    if find(rules, Init) is not None:
        refuse("a new account needs no migration; use one of the two constraints")
    if account is None:
        return 0, True
    if not account._EARLIER:
        refuse("this class has no earlier versions; list them in @program.account(earlier=...)")
    length = account.data_length
    if not account._starts_with(account._DISCRIMINATOR):
        peak = account._space()
        for kind in account._EARLIER:
            peak = max(peak, _space(kind))
        for kind in account._EARLIER:
            if peak - _space(kind) > MAX_GROWTH and not rule.in_steps:
                refuse("one instruction adds at most 10,240 bytes; use migrate_in_steps")
            if account._starts_with(kind._DISCRIMINATOR):
                old = cast_account(kind, account, True)
                # A program that another compiler built may have left less room than the class has.
                fields = old.unchecked_data[len(kind._DISCRIMINATOR) :]
                validate_data(old, fields, errors.AccountDidNotDeserialize)
                if rule.in_steps and not _make_room(old, peak):
                    return length, False
                run_migration(old)
    account._check_data()
    return length, True


@inline
def _make_room(old: Account, peak: int) -> bool:
    """Whether this instruction can grow the account to `peak`. If not, it grows it one step."""
    spare = old.unchecked_data[old._space() :]
    if len(spare) and (spare[0] or spare[1:] != spare[: len(spare) - 1]):
        raise errors.ConstraintZero  # Not what earlier steps added, so it would be lost.
    limit = old._note_entry_length() + MAX_GROWTH
    old._set_length(limit if limit < peak else old._space())
    return limit >= peak


@inline
def rearrange(account: Any, old_kind: Any, kept: Any, writes: Any) -> None:
    """Lay out the data as `account` has it, with zeros wherever nothing is kept or written.

    `kept` has each field's new start, old start and size, in an order that both versions share.
    """
    # What the author keeps after the fields stays after them.
    extra = max(account.data_length - _space(old_kind), 0)
    moves = (*kept, (account._space(), _space(old_kind), extra))
    length = account._space() + extra
    account._set_length(max(length, account.data_length))

    data = address_of(account) + raw.DATA
    for to, start, size in moves:
        if to < start:
            syscalls.sol_memmove_(data + to, data + start, size)
    for to, start, size in moves[::-1]:
        if to > start and size:
            syscalls.sol_memmove_(data + to, data + start, size)
    end = len(account._DISCRIMINATOR)
    for to, _, size in moves:
        if to > end:
            syscalls.sol_memset_(data + end, 0, to - end)
        end = to + size
    for to, encoded in writes:
        syscalls.sol_memcpy_(data + to, address_of(encoded), len(encoded))
    account._tag = account._DISCRIMINATOR
    account._header.data_length = length


@inline
def fund(account: Any, rules: Any, old_length: int) -> None:
    if account is not None and account.data_length > old_length:
        due = account._rent_due(old_length, account.data_length)
        system.transfer(parameter(find(rules, Migrate).payer), account, due)
