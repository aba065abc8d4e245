"""What the standard library asks of the compiler. Programs do not call these."""

from collections.abc import Callable
from typing import Any, NamedTuple, NoReturn, TypeVar

from sbf.pubkey import Pubkey

_Value = TypeVar("_Value")


class Deferred(NamedTuple):
    """A constant that plain Python computes when the compiler first reads it."""

    compute: Callable[[], object]


def only_compiled() -> NoReturn:
    raise NotImplementedError("this exists only in a compiled program")


def refuse(*message: str) -> NoReturn:
    """Fail the build at the author's call, if this code is reached at build time."""
    raise TypeError("".join(message))


def is_constant(value: object, /) -> bool:
    return True


def at_build_time(function: Callable[..., _Value], /, *arguments: bytes) -> _Value:
    """Run plain Python on constant bytes."""
    only_compiled()


def assemble(kind: type[_Value], /, *items: object) -> _Value:
    """A named tuple whose items are not checked until it is stored, passed or returned."""
    return tuple.__new__(kind, items)  # type: ignore[type-var]


def shared(initial: _Value, subject: object = None, /) -> _Value:
    """The compiled function's one struct of this class for this account. It starts as `initial`.

    If it has a `__finish__`, that runs whenever the function returns.
    """
    only_compiled()


def scratch(kind: type[_Value], /) -> _Value:
    """New storage for a syscall to fill."""
    only_compiled()


def stored_bytes(value: object, /) -> bytes:
    """The Borsh encoding of a struct, or of a scalar that was just read from a declared type."""
    only_compiled()


def this_program() -> Pubkey:
    only_compiled()


def parameter(path: str, /) -> Any:
    """A parameter of the instruction, or a field of one: "escrow.maker"."""
    only_compiled()


def related_field(account: object, path: str, /) -> Any:
    """The account's field that is named as the last part of `path`."""
    only_compiled()


def run_migration(old: object, /) -> None:
    """Expand the `@program.migration` of this account's class."""
    only_compiled()


def account_types() -> tuple[Any, ...] | None:
    """The classes of the instruction's named accounts; None outside an instruction."""
    only_compiled()


def rules_and_bump(account: object, /) -> tuple[tuple[Any, ...], int]:
    """An account parameter's constraints and its PDA's bump. Other accounts have none."""
    only_compiled()


def cast_account(kind: type[_Value], account: object, is_mutable: bool, /) -> _Value:
    only_compiled()


def mark_tied(account: object, /) -> None:
    """The author has said what this account is for."""
    only_compiled()


def mark_changed(account: object, /) -> None:
    """Anything but its key may have changed."""
    only_compiled()


def mark_closed(account: object, /) -> None:
    only_compiled()


def account_of_type(kind: type[_Value], /) -> _Value:
    """The instruction's first account of this class, or of one derived from it."""
    only_compiled()


def longest_discriminator() -> int:
    """Among the program's accounts."""
    only_compiled()


def has_fixed_size(value: object, /) -> bool:
    only_compiled()


def validate_data(account: object, data: bytes, error: type[Exception], /) -> None:
    """Check that `data` starts with valid fields for this account's class."""
    only_compiled()


def decode(kind: type[_Value], data: bytes, error: type[Exception], /) -> _Value:
    """A copy of the `kind` at the start of `data`, which is checked to be valid."""
    only_compiled()
