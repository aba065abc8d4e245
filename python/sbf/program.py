"""A program: its address, instructions, accounts and events."""

import functools
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar, dataclass_transform, get_type_hints, overload

from sbf import calls
from sbf.accounts import Account, give_data
from sbf.decorators import Kernel, inline, struct
from sbf.intrinsics import refuse, stored_bytes
from sbf.legacy_idl import hash_name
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
        self, /, *, discriminator: bytes | None = None, earlier: Iterable[type[Account]] = ()
    ) -> Callable[[_Account], _Account]: ...

    def account(
        self,
        cls: Any = None,
        /,
        *,
        discriminator: bytes | None = None,
        earlier: Iterable[type[Account]] = (),
    ) -> Any:
        """Declare a kind of account that this program owns, and its earlier versions in order."""
        if cls is None:
            return functools.partial(self.account, discriminator=discriminator, earlier=earlier)
        if discriminator and not any(discriminator):
            raise ValueError("a new account is all zeros, so a discriminator cannot be")
        if isinstance(earlier, type):
            raise TypeError(f"'earlier' is a list, as in earlier=[{earlier.__name__}]")
        versions = [*earlier, cls]
        if not all(isinstance(each, type) and versions.count(each) == 1 for each in versions):
            raise TypeError("'earlier' lists each earlier class once, the oldest first")
        for number, version in enumerate(versions, start=1):
            if version not in self.accounts or version is cls:
                # The first version was deployed under the name that the last one has now.
                hashed = hash_name("account", cls.__name__ + f":{number}" * (number > 1))
                given = discriminator if version is cls else None
                tag = self._reserve("account", version.__name__, hashed if given is None else given)
                self.accounts.append(give_data(version, self.address, tag))
            elif version not in self._has_own_discriminator or vars(version)["_NEXT"]:
                raise ValueError(
                    f"an earlier version takes its discriminator from '{cls.__name__}'; remove "
                    f"@program.account from '{version.__name__}', or give it discriminator=..."
                )
            version._EARLIER, version._MIGRATION = tuple(versions[: number - 1]), None
            version._NEXT = None if version is cls else versions[number]
        if discriminator:
            self._has_own_discriminator.add(cls)
        return cls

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
                "a migration's first parameter is a class listed in @program.account(earlier=[...])"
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


@inline
def emit(event: object) -> None:
    """Write an event to the log, where clients decode it."""
    if not hasattr(event, "_DISCRIMINATOR") or isinstance(event, Account):
        refuse("only a @program.event can be emitted; write that above a class derived from Event")
    slices = slices_of((event._DISCRIMINATOR + stored_bytes(event),))
    syscalls.sol_log_data(slices.address, slices.length)
