"""What the accounts and the data of a call mean, from the signature of the instruction.

This is plain Python. sbf.introspection expands its result into the code that decodes a call.
"""

import itertools
import typing
from collections.abc import Callable, Iterator, Mapping
from types import NoneType, UnionType
from typing import Annotated, Any, NamedTuple

from sbf.accounts import Account, Remaining
from sbf.intrinsics import Deferred
from sbf.markers import RawData
from sbf.pubkey import Pubkey


class Key(NamedTuple):
    position: int
    is_optional: bool


class Group(NamedTuple):
    record: Any
    """A named tuple with a field for each member, and then for each argument."""
    members: Any


class Shape(NamedTuple):
    accounts: Any
    account_count: int
    arguments: Any
    """Their types. None stands for all the remaining data."""


def declare(function: Callable[..., Any], program_id: Pubkey, discriminator: bytes) -> None:
    """Note that `function` stands for this instruction of this program."""
    vars(function).update(
        _PROGRAM_ID=program_id,
        _DISCRIMINATOR=discriminator,
        _SHAPE=Deferred(lambda: _describe(function)),
    )


def _describe(function: Callable[..., Any]) -> Shape:
    parameters = typing.get_type_hints(function, include_extras=True)
    parameters.pop("return", None)
    accounts = {name: kind for name, kind in parameters.items() if _is_account(kind)}
    arguments = {
        name: None if kind is RawData else kind
        for name, kind in parameters.items()
        if name not in accounts and _core(kind)[0] is not Remaining
    }
    positions = itertools.count()
    group = _describe_group(function.__name__, accounts, positions, *arguments)
    return Shape(group, next(positions), tuple(arguments.values()))


def _core(kind: Any) -> tuple[Any, bool]:
    """The class in an annotation, and whether it may be None."""
    origin, parts = typing.get_origin(kind), typing.get_args(kind)
    if origin is Annotated:
        return _core(parts[0])
    if origin in (typing.Union, UnionType):
        return _core(next(part for part in parts if part is not NoneType))[0], True
    return kind, False


def _members(kind: Any) -> Mapping[str, Any]:
    is_group = isinstance(kind, type) and issubclass(kind, tuple)
    return typing.get_type_hints(kind, include_extras=True) if is_group else {}


def _is_account(kind: Any) -> bool:
    core = _core(kind)[0]
    return (isinstance(core, type) and issubclass(core, Account)) or any(
        map(_is_account, _members(core).values())
    )


def _describe_group(
    name: str, accounts: Mapping[str, Any], positions: Iterator[int], *arguments: str
) -> Group:
    members: list[Group | Key] = []
    for member, kind in accounts.items():
        core, is_optional = _core(kind)
        if inner := _members(core):
            members.append(_describe_group(member, inner, positions))
        else:
            members.append(Key(next(positions), is_optional))
    fields = [(field.lstrip("_"), Any) for field in (*accounts, *arguments)]
    make_class: Any = NamedTuple
    return Group(make_class(name, fields), tuple(members))
