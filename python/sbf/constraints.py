"""Constraints on an instruction's accounts, and the code that applies them.

Before an instruction's body, the compiler expands `load` for each of its accounts, then `enforce`,
then `create`. Rules are constants, so all that remains of this file is the checks themselves.
"""

from typing import Any, NamedTuple

from sbf import cpi, errors, pda, system
from sbf.accounts import MAX_GROWTH, Account
from sbf.decorators import inline
from sbf.intrinsics import (
    at_build_time,
    has_fixed_size,
    longest_discriminator,
    mark_tied,
    parameter,
    refuse,
    related_field,
    stored_bytes,
    this_program,
)
from sbf.markers import Marker
from sbf.pubkey import Pubkey


def seeds(*parts: bytes | str, program: Pubkey | str | None = None) -> Marker:
    """The account is the canonical PDA of these parts: bytes, or the names of parameters."""
    if not parts or not all(isinstance(part, bytes | str) for part in parts):
        raise TypeError('seeds are bytes and names of parameters, as in seeds(b"vault", "user")')
    if program is None and not (isinstance(parts[0], bytes) and parts[0]):
        raise ValueError('the first seed names the role, such as b"vault", so roles cannot collide')
    return Marker("seeds", Seeds(parts, program), seeds=parts, program=program)


def has_one(*names: str) -> Marker:
    """Each of these fields holds the key of the account of the same name."""
    if not names or not all(isinstance(name, str) for name in names):
        raise TypeError('has_one takes names, as in has_one("authority")')
    return Marker("has_one", HasOne(names), relations=names)


def address(key: Pubkey | str) -> Marker:
    """The account has this key: a constant, or a field such as "config.treasury"."""
    return Marker("address", HasAddress(key), address=key)


def init(*, payer: str) -> Marker:
    """Create the account. Without `seeds`, it must sign."""
    return Marker("init", Init(payer, "every time"))


def init_if_needed(*, payer: str) -> Marker:
    """Create the account, or make every check if it exists."""
    return Marker("init_if_needed", Init(payer, "if needed"))


def init_in_steps(*, payer: str) -> Marker:
    """Create or grow the account by 10,240 bytes. The parameter is None until it is whole."""
    return Marker("init_in_steps", Init(payer, "in steps"))


def zeroed() -> Marker:
    """The client has made the account for this program, which has not used it. It must sign."""
    return Marker("zeroed", Init(None, "once zeroed"))


@inline
def expect_present(named: Any) -> None:
    """A constraint cannot hold if what it names is None."""
    if named is None:
        raise errors.ConstraintAccountIsNone


@inline
def key_of(source: Any) -> Pubkey:
    """A constant key, or the key that a path leads to."""
    found = parameter(source) if isinstance(source, str) else source
    if isinstance(found, Account):
        return found.key
    if not isinstance(found, bytes):
        refuse(
            "this constraint needs a key; name an account, or an argument or field that is a Pubkey"
        )
    return found  # type: ignore[return-value]


@inline
def _to_seed(part: Any) -> bytes:
    found = parameter(part) if isinstance(part, str) else part
    if isinstance(found, Account):
        mark_tied(found)
        return found.key
    if isinstance(found, str):
        return found.encode()
    if isinstance(found, list) and not has_fixed_size(found):
        return bytes(found)
    return found if isinstance(found, bytes) else stored_bytes(found)


@inline
def _stores_bump(account: Any) -> bool:
    return hasattr(account, "bump") and not account._IS_EXTERNAL


class Seeds(NamedTuple):
    parts: Any
    program: Any

    def values(self) -> Any:
        return tuple(_to_seed(part) for part in self.parts)

    def verify(self, account: Account) -> int:
        program_id = this_program() if self.program is None else key_of(self.program)
        return pda.verify(account, self.values(), program_id)

    def enforce(self, account: Any) -> int:
        if self.program is not None or not _stores_bump(account):
            return self.verify(account)
        pda.verify_with_bump(account, self.values(), account.bump, this_program())
        return int(account.bump)

    def signing_seeds(self, account: Account, bump: int) -> Any:
        if self.program is not None:
            refuse("a program can sign only for its own addresses")
        return pda.with_bump(self.values(), bump)


class HasOne(NamedTuple):
    names: Any

    def enforce(self, account: Account) -> None:
        for name in self.names:
            if related_field(account, name) != key_of(name):
                raise errors.ConstraintHasOne


class HasAddress(NamedTuple):
    key: Any

    def enforce(self, account: Account) -> None:
        if account.key != key_of(self.key):
            raise errors.ConstraintAddress


class Init(NamedTuple):
    payer: Any
    when: Any
    """Two words, since in a group one could be taken for the name of an account."""


@inline
def find(rules: Any, kind: Any) -> Any:
    """The rule of this class, or None."""
    found = [rule for rule in rules if isinstance(rule, kind)]
    if len(found) > 1:
        refuse("this account has the same kind of constraint twice")
    return found[0] if found else None


@inline
def load(account: Account | None, rules: Any) -> None:
    if find(rules, Init) is None and account is not None:
        account._check_rest()


@inline
def enforce(account: Account | None, rules: Any) -> int:
    """Gives the bump of a PDA, as do the functions below."""
    if find(rules, Init) is None and account is not None:
        return _enforce_all(account, rules)
    return 0


@inline
def _enforce_all(account: Account, rules: Any) -> int:
    bump = 0
    for rule in rules:
        if isinstance(rule, Seeds):
            bump = rule.enforce(account)
        elif hasattr(rule, "enforce"):
            rule.enforce(account)
    return bump


@inline
def create(account: Any, rules: Any) -> tuple[int, bool]:
    """Also gives whether the account is ready for use."""
    rule = find(rules, Init)
    bump = 0
    if account is None:
        return bump, True
    if not hasattr(account, "_create") and (account._OWNER is None or account._IS_EXTERNAL):
        refuse("only a @program.account, a token account or a mint can be created")
    mark_tied(account)
    if rule.when == "if needed" and account.owner_program != system.ID:
        account._check()
        return _enforce_all(account, rules), True

    if rule.when != "if needed" and find(rules, HasOne) is not None:
        refuse("a new account's fields are zero, so has_one cannot hold; assign them in the body")
    if (fixed := find(rules, HasAddress)) is not None:
        fixed.enforce(account)
    if (derived := find(rules, Seeds)) is not None:
        bump = derived.verify(account)
        new = cpi.Meta(account, True, True, derived.signing_seeds(account, bump))
    else:
        new = cpi.Meta(account, True, True)

    if account._IS_EXTERNAL:
        if rule.when not in ("every time", "if needed"):
            refuse("a token account or a mint is created with init or init_if_needed")
        account._create(parameter(rule.payer), new, rules)
        return bump, True
    if not _allocate(account, rule, new):
        return bump, False
    account._tag = account._DISCRIMINATOR
    if derived is not None and _stores_bump(account):
        account.bump = bump
    return bump, True


@inline
def _allocate(account: Account, rule: Init, new: cpi.Meta) -> bool:
    space = account._space()
    if rule.when == "once zeroed":
        _expect_blank(account, space)
        return True
    if rule.when != "in steps":
        if space > MAX_GROWTH:
            refuse("one instruction creates at most 10,240 bytes; use init_in_steps or zeroed")
        system.create_exempt(parameter(rule.payer), new, space, space, this_program())
        return True

    if account.owner_program == system.ID:
        first = min(space, MAX_GROWTH)
        system.create_exempt(parameter(rule.payer), new, first, space, this_program())
    else:
        _expect_blank(account, len(account._tag))
        account._set_length(min(account.data_length + MAX_GROWTH, space))
    return account.data_length == space


@inline
def _expect_blank(account: Account, length: int) -> None:
    if account.owner_program != account._OWNER:
        account._reject_owner()
    # Another type's discriminator may be longer than this one's, and start with zeros.
    prefix = longest_discriminator()
    if account.data_length < length:
        raise errors.AccountDataTooSmall
    if any(account.unchecked_data[:prefix]):
        raise errors.ConstraintZero


@inline
def settle(account: Account | None, rules: Any) -> Any:
    """The rules with the values of their seeds, so it can sign after a field among them changed."""
    return tuple(
        Seeds(tuple(_settle_seed(account, part) for part in rule.parts), rule.program)
        if isinstance(rule, Seeds)
        else rule
        for rule in rules
    )


@inline
def _settle_seed(account: Account | None, part: Any) -> Any:
    if not isinstance(part, str) or not at_build_time(_names_field, part.encode()):
        return part
    return b"" if account is None else _to_seed(part)


def _names_field(path: bytes) -> bool:
    return b"." in path


@inline
def lend(account: Account | None, is_mutable: bool) -> None:
    if account is not None:
        account._lend(is_mutable)
