"""The declared number types. To a type checker each is plain `int` or `float`."""

import math
import operator
import struct
from typing import TYPE_CHECKING, NoReturn, SupportsFloat, SupportsIndex, TypeAlias, Union


class _NumberType:
    __name__: str

    def __repr__(self) -> str:
        return self.__name__

    def __getitem__(self, length: object) -> NoReturn:
        raise TypeError(f"an array is written Array[{self}, Literal[{length}]]")

    def __or__(self, other: object) -> object:
        return Union[self, other]  # noqa: UP007

    __ror__ = __or__


class IntegerType(_NumberType):
    """A range of integers. Calling it checks a value and gives back an `int`."""

    def __init__(self, bits: int, *, signed: bool) -> None:
        self.bits = bits
        self.signed = signed
        self.min = -(1 << bits - 1) if signed else 0
        self.max = self.min + (1 << bits) - 1
        self.__name__ = f"{'i' if signed else 'u'}{bits}"

    def __call__(self, value: SupportsIndex = 0, /) -> int:
        number = int(operator.index(value))
        if not self.min <= number <= self.max:
            raise OverflowError(f"{number} does not fit {self}")
        return number

    def __getattr__(self, name: str) -> object:
        # `u64.from_bytes` type-checks, so it has to run.
        if name == "from_bytes":
            return int.from_bytes
        raise AttributeError(f"'{self.__name__}' has no attribute '{name}'")


class FloatType(_NumberType):
    """An IEEE 754 format. Calling it rounds a value and gives back a `float`."""

    def __init__(self, bits: int) -> None:
        self.bits = bits
        self.__name__ = f"f{bits}"

    def __call__(self, value: SupportsFloat = 0.0, /) -> float:
        number = float(value)
        if self.bits == 64:
            return number
        try:
            return float(struct.unpack("<f", struct.pack("<f", number))[0])
        except OverflowError:
            return math.copysign(math.inf, number)


if TYPE_CHECKING:
    f32: TypeAlias = float
    f64: TypeAlias = float
    u8: TypeAlias = int
    u16: TypeAlias = int
    u32: TypeAlias = int
    u64: TypeAlias = int
    u128: TypeAlias = int
    u256: TypeAlias = int
    i8: TypeAlias = int
    i16: TypeAlias = int
    i32: TypeAlias = int
    i64: TypeAlias = int
    i128: TypeAlias = int
    i256: TypeAlias = int
else:
    f32, f64 = FloatType(32), FloatType(64)
    _WIDTHS = (8, 16, 32, 64, 128, 256)
    u8, u16, u32, u64, u128, u256 = (IntegerType(n, signed=False) for n in _WIDTHS)
    i8, i16, i32, i64, i128, i256 = (IntegerType(n, signed=True) for n in _WIDTHS)
