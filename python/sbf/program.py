"""A program: its address, instructions, accounts and events."""

import functools
from collections.abc import Callable, Mapping
from typing import Any, TypeVar, dataclass_transform, get_type_hints, overload

from sbf import calls
from sbf.accounts import Account, give_data
from sbf.decorators import Kernel, inline, struct
from sbf.discriminators import hash_name
from sbf.intrinsics import refuse, stored_bytes
from sbf.pubkey import Pubkey
from sbf.unchecked import syscalls
from sbf.unchecked.cpi import slices_of

_Function = TypeVar("_Function", bound=Callable[..., Any])
_Account = TypeVar("_Account", bound=type[Account])
_Class = TypeVar("_Class", bound=type)


@dataclass_transform()
class Event:
    """The base of a `@program.event`. It tells a type checker that the class is a struct."""


class Program:
    """Collects what its decorators declare. The compiler builds the one that a file has."""

    def __init__(
        self,
        address: str | Pubkey,
        *,
        name: str = "",
        version: str = "0.1.0",
        errors: Mapping[type[Exception], type[Exception]] | None = None,
        log_error_names: bool = True,
        unchecked_address: bool = False,
    ) -> None:
        """`errors` gives replacements for classes of `sbf.errors`."""
        self.address = Pubkey(address)
        self.name = str(name)
        self.version = str(version)
        self.replaced_errors = list((errors or {}).items())
        if not all(issubclass(error, Exception) for pair in self.replaced_errors for error in pair):
            raise TypeError("'errors' maps classes of sbf.errors to exception classes")
        self.log_error_names = bool(log_error_names)
        self.unchecked_address = bool(unchecked_address)
        self.instructions: list[Kernel[..., Any]] = []
        self.accounts: list[type[Account]] = []
        self.events: list[type] = []
        self._has_own_discriminator: set[type] = set()
        self._taken: dict[str, dict[str, bytes]] = {"global": {}, "account": {}, "event": {}}

    @overload
    def instruction(self, function: _Function, /) -> _Function: ...

    @overload
    def instruction(self, /, *, discriminator: bytes) -> Callable[[_Function], _Function]: ...

    def instruction(self, function: Any = None, /, *, discriminator: bytes | None = None) -> Any:
        """Declare an instruction. Its parameters are its accounts and its arguments."""
        if not isinstance(self, Program):
            raise TypeError('write program = Program("ADDRESS"), and then @program.instruction')
        if function is None:
            return lambda function: self.instruction(function, discriminator=discriminator)  # type: ignore[call-overload]
        declared = Kernel(function, "instruction")
        discriminator = self._reserve("global", function.__name__, discriminator)
        calls.declare(function, self.address, discriminator)
        self.instructions.append(declared)
        return declared

    def fallback(self, function: _Function, /) -> _Function:
        """Declare what runs when the data names no instruction."""
        if any(other.role == "fallback" for other in self.instructions):
            raise ValueError("a program has only one fallback")
        declared: Any = Kernel(function, "fallback")
        vars(function)["_DISCRIMINATOR"] = b""
        self.instructions.append(declared)
        return declared  # type: ignore[no-any-return]

    @overload
    def account(self, cls: _Account, /) -> _Account: ...

    @overload
    def account(
        self,
        /,
        *,
        discriminator: bytes | None = None,
        version: int = 1,
        earlier: Mapping[int, type[Account]] | None = None,
    ) -> Callable[[_Account], _Account]: ...

    def account(
        self,
        cls: Any = None,
        /,
        *,
        discriminator: bytes | None = None,
        version: int = 1,
        earlier: Mapping[int, type[Account]] | None = None,
    ) -> Any:
        """Declare a kind of account that this program owns, and its earlier versions by number."""
        if cls is None:
            return functools.partial(
                self.account, discriminator=discriminator, version=version, earlier=earlier
            )
        if isinstance(discriminator, bytes) and discriminator and not any(discriminator):
            raise ValueError("a new account is all zeros, so a discriminator cannot be")
        versions = _order_versions(cls, version, {} if earlier is None else earlier)
        if discriminator and version > 1 and not earlier:
            raise ValueError("'version' only chooses the default discriminator; remove one of them")
        classes = list(versions.values())
        for position, (number, each) in enumerate(versions.items()):
            # The first version was deployed under the name that the last one has now.
            hashed = hash_name("account", cls.__name__ + f":{number}" * (number > 1))
            if each is cls:
                self._add_account(cls, hashed if discriminator is None else discriminator)
            elif each not in self.accounts:
                # Had it this class's discriminator, its accounts would be read as this class.
                if discriminator:
                    raise ValueError(
                        f"say which discriminator '{each.__name__}' was deployed with: write "
                        "@program.account(discriminator=...) above it. The default was "
                        f'bytes.fromhex("{hashed.hex()}")'
                    )
                self._add_account(each, hashed)
            elif each not in self._has_own_discriminator or vars(each)["_NEXT"]:
                raise ValueError(
                    f"an earlier version takes its discriminator from '{cls.__name__}'; remove "
                    f"@program.account from '{each.__name__}', or give it discriminator=..."
                )
            each._EARLIER, each._MIGRATION = tuple(classes[:position]), None
            each._NEXT = None if each is cls else classes[position + 1]
        if discriminator:
            self._has_own_discriminator.add(cls)
        return cls

    def _add_account(self, cls: type[Account], discriminator: bytes) -> None:
        tag = self._reserve("account", cls.__name__, discriminator)
        self.accounts.append(give_data(cls, self.address, tag))

    def migration(self, function: _Function, /) -> _Function:
        """Declare how an earlier version of an account, the first parameter, becomes the next.

        Any further parameters are the migrating instruction's of the same names.
        """
        inline(function)
        types = get_type_hints(function)
        code = function.__code__
        old: Any = types.get(code.co_varnames[0]) if code.co_argcount else None
        if old not in self.accounts or old._NEXT is None:
            raise TypeError(
                "a migration's first parameter is a class listed in @program.account(earlier=...)"
            )
        if types.get("return") is not old._NEXT:
            raise TypeError(f"the migration of '{old.__name__}' returns '{old._NEXT.__name__}'")
        if old._MIGRATION is not None:
            raise ValueError(f"'{old.__name__}' has a migration already")
        old._MIGRATION = function
        return function

    @overload
    def event(self, cls: _Class, /) -> _Class: ...

    @overload
    def event(self, /, *, discriminator: bytes) -> Callable[[_Class], _Class]: ...

    def event(self, cls: Any = None, /, *, discriminator: bytes | None = None) -> Any:
        """Declare a struct that `emit` can write to the log."""
        if cls is None:
            return lambda cls: self.event(cls, discriminator=discriminator)  # type: ignore[call-overload]
        self.events.append(struct(cls))
        cls._DISCRIMINATOR = self._reserve("event", cls.__name__, discriminator)
        return cls

    @property
    def longest_discriminator(self) -> int:
        return max(map(len, self._taken["account"].values()), default=0)

    def _reserve(self, space: str, name: str, discriminator: bytes | None) -> bytes:
        if discriminator is None:
            discriminator = hash_name(space, name)
        if not isinstance(discriminator, bytes) or not discriminator:
            raise ValueError('a discriminator is at least one byte, such as b"\\x01"')
        if name in self._taken[space]:
            raise ValueError(f"'{name}' is declared twice")
        for other, taken in self._taken[space].items():
            if taken.startswith(discriminator) or discriminator.startswith(taken):
                raise ValueError(f"the discriminators of '{other}' and '{name}' start alike")
        self._taken[space][name] = discriminator
        return discriminator


def _order_versions(cls: type, version: int, earlier: Mapping[int, type]) -> dict[int, Any]:
    """Every version, the oldest first. Numbers are explicit, so dropping one changes no other."""
    if not isinstance(earlier, Mapping) or not all(isinstance(c, type) for c in earlier.values()):
        raise TypeError("number each version, as in version=2, earlier={1: OldClass}")
    if not all(type(number) is int and number >= 1 for number in (version, *earlier)):
        raise TypeError("a version is a whole number, from 1")
    if version <= max(earlier, default=0):
        raise ValueError(f"'{cls.__name__}' is the newest; write version={max(earlier) + 1}")
    if len(set(earlier.values())) < len(earlier):
        raise TypeError("'earlier' lists each earlier class once")
    return {**dict(sorted(earlier.items())), version: cls}


@inline
def emit(event: object) -> None:
    """Write an event to the log, where clients decode it."""
    if not hasattr(event, "_DISCRIMINATOR") or isinstance(event, Account):
        refuse("only a @program.event can be emitted; write that above a class derived from Event")
    slices = slices_of((event._DISCRIMINATOR + stored_bytes(event),))
    syscalls.sol_log_data(slices.address, slices.length)
