"""Raw memory. The compiler knows these by name, and none of them runs in Python."""

from collections.abc import Callable
from typing import ParamSpec, TypeVar, overload

from sbf.decorators import Kernel
from sbf.intrinsics import only_compiled
from sbf.scalars import IntegerType

_Parameters = ParamSpec("_Parameters")
_Value = TypeVar("_Value")


class Address:
    """A place in the VM's memory. Adding a number moves it by that many bytes."""

    def __init__(self, number: int, /) -> None:
        only_compiled()

    def __int__(self) -> int:
        only_compiled()

    def __add__(self, offset: int) -> "Address":
        only_compiled()

    @overload
    def __sub__(self, other: int) -> "Address": ...

    @overload
    def __sub__(self, other: "Address") -> int: ...

    def __sub__(self, other: "int | Address") -> "int | Address":
        only_compiled()

    def __lt__(self, other: "Address") -> bool:
        only_compiled()

    def __le__(self, other: "Address") -> bool:
        only_compiled()


def address_of(value: object, /) -> Address:
    """Where bytes, an array or a struct lie, until the kernel that made them returns."""
    only_compiled()


def reserve(kind: type, /) -> Address:
    """Room for a `kind`, until the kernel returns. Nothing is written to it."""
    only_compiled()


def load(kind: type[_Value], address: Address, /) -> _Value:
    """A copy of the `kind` at `address`."""
    only_compiled()


def store(kind: type[_Value], address: Address, value: _Value, /) -> None:
    """Write `value`, which is checked against `kind`, at `address`."""
    only_compiled()


def cast(kind: type[_Value], address: Address, /) -> _Value:
    """The struct, array or fixed bytes at `address`, in place."""
    only_compiled()


def view(address: Address, length: int, /) -> bytes:
    """The bytes at `address`, in place."""
    only_compiled()


def size_of(kind: type, /) -> int:
    """How many bytes a `kind` takes."""
    only_compiled()


def wrap(kind: type[int], value: int, /) -> int:
    """The low bits of `value`, as the integer type `kind`. It never overflows."""
    declared: object = kind
    if not isinstance(declared, IntegerType):
        raise TypeError("only an integer type can wrap")
    return (value - declared.min) % (1 << declared.bits) + declared.min


def intrinsic(stub: Callable[_Parameters, _Value]) -> Kernel[_Parameters, _Value]:
    """Mark a stub whose calls become the syscall of the same name."""
    return Kernel(stub, "intrinsic")
