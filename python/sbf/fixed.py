"""Fixed-point numbers. What is exact has an operator, and whatever rounds says which way.

Each method is expanded to the integer arithmetic that it shows, and runs as plain Python too.
"""

import collections
import enum
import math
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeVar

from sbf.decorators import inline
from sbf.functions import ceil_div, trunc_div
from sbf.intrinsics import assemble, is_constant, refuse
from sbf.scalars import i128, u16, u64, u128
from sbf.text import format_fixed

if TYPE_CHECKING:
    from fractions import Fraction

    _Record = object  # To a type checker a number is no tuple.
else:
    _Record = collections.namedtuple("_Record", "raw")
    Fraction = Any  # Slow to import, and only for plain Python.

# Unlike `Self`, this checks no range, so a result stays exact until it is stored.
_Fixed = TypeVar("_Fixed", bound="Fixed")
_Count = TypeVar("_Count", bound=int)


class Round(enum.Enum):
    DOWN = 0
    """Toward minus infinity, as `//` does."""
    UP = 1
    TO_ZERO = 2
    NEAREST = 3
    """A half goes up."""


@inline
def _divide(dividend: int, divisor: int, rounding: Round) -> int:
    if is_constant(rounding):
        if rounding is Round.DOWN:
            return dividend // divisor
        if rounding is Round.UP:
            return ceil_div(dividend, divisor)
        if rounding is Round.TO_ZERO:
            return trunc_div(dividend, divisor)
    # One division serves whichever way is chosen at run time.
    bias = 0
    if rounding is Round.NEAREST:
        bias = trunc_div(divisor, 2)
    elif rounding is Round.UP or (rounding is Round.TO_ZERO and (dividend < 0) != (divisor < 0)):
        bias = max(divisor - 1, 0) + min(divisor + 1, 0)
    return (dividend + bias) // divisor


@inline
def _fraction(number: Any) -> tuple[int, int]:
    """An integer or a fixed-point number as a numerator, and a constant denominator."""
    if isinstance(number, Fixed):
        return number.raw, number.SCALE
    return _whole(number), 1


@inline
def _whole(number: object) -> int:
    if not isinstance(number, int):
        refuse('this has to be an integer; write a fraction as a number, such as Wad("0.5")')
    return int(number)


@inline
def _lowest_terms(top: int, bottom: int) -> tuple[int, int]:
    """Of two scales. Cancelling them keeps products narrow, and costs nothing at run time."""
    common = math.gcd(top, bottom)
    return top // common, bottom // common


@inline
def _quotient(dividend: Any, divisor: Any, scale: int, rounding: Round) -> int:
    """dividend / divisor * scale."""
    top, top_scale = _fraction(dividend)
    bottom, bottom_scale = _fraction(divisor)
    over, under = _lowest_terms(bottom_scale * scale, top_scale)
    return _divide(top * over, bottom * under, rounding)


@inline
def _aligned(left: Any, right: Any) -> tuple[int, int]:
    """Integers that compare as these numbers do."""
    other, scale = _fraction(right)
    over, under = _lowest_terms(scale, left.SCALE)
    return left.raw * over, other * under


@inline
def divide(dividend: "Fixed | int", divisor: "Fixed | int", rounding: Round) -> int:
    """The quotient as an integer: how many tokens a sum buys at a price."""
    return _quotient(dividend, divisor, 1, rounding)


class Fixed(_Record):
    """The base of fixed-point types. Each gives `raw` an integer type, and says what one is:

    class Price(Fixed):
        raw: u64
        SCALE = 10**6
    """

    raw: int
    """The number times `SCALE`, which is what is stored."""
    SCALE: ClassVar[int]

    def __init_subclass__(cls) -> None:
        if not isinstance(getattr(cls, "SCALE", None), int) or cls.SCALE < 1:
            raise TypeError("a fixed-point type needs a positive scale, as in 'SCALE = 10**6'")
        fields = [
            name
            for base in cls.__mro__[: cls.__mro__.index(Fixed)]
            for name in getattr(base, "__annotations__", ())
        ]
        if "raw" not in fields or "raw" in vars(cls):
            raise TypeError("a fixed-point type says how it is stored, as in 'raw: u64'")

    def __new__(cls, value: "int | str | Fixed", /) -> Self:
        """Exactly this number. Text is a decimal or a fraction: "0.05", "1/8"."""
        if not isinstance(value, str):
            return cls.__convert__(value)
        from fractions import Fraction

        scaled = Fraction(value) * cls.SCALE
        if scaled.denominator != 1:
            raise ValueError(f"{value} is no {cls.__name__}; round it with {cls.__name__}.ratio")
        return cls.from_raw(scaled.numerator)

    @classmethod
    @inline
    def __convert__(cls: type[_Fixed], value: "Fixed | int") -> _Fixed:
        raw, scale = _fraction(value)
        if cls.SCALE % scale:
            refuse("this type is too coarse to hold that number exactly; convert it with .to(...)")
        return cls.from_raw(raw * (cls.SCALE // scale))

    @classmethod
    def from_raw(cls: type[_Fixed], raw: int) -> _Fixed:
        return assemble(cls, _whole(raw))

    @classmethod
    def ratio(
        cls: type[_Fixed], dividend: "Fixed | int", divisor: "Fixed | int", rounding: Round
    ) -> _Fixed:
        return cls.from_raw(_quotient(dividend, divisor, cls.SCALE, rounding))

    def to(self, kind: type[_Fixed], rounding: Round) -> _Fixed:
        return kind.ratio(self, 1, rounding)

    def to_int(self, rounding: Round) -> int:
        return _divide(self.raw, self.SCALE, rounding)

    def mul(self: _Fixed, factor: "Fixed | int", rounding: Round) -> _Fixed:
        raw, scale = _fraction(factor)
        return self.from_raw(_divide(self.raw * raw, scale, rounding))

    def div(self: _Fixed, divisor: "Fixed | int", rounding: Round) -> _Fixed:
        return self.ratio(self, divisor, rounding)

    def sqrt(self: _Fixed, rounding: Round) -> _Fixed:
        square = self.raw * self.SCALE
        root = math.isqrt(square)
        if rounding is Round.UP:
            root += square > root * root
        elif rounding is Round.NEAREST:
            root += square > root * root + root
        return self.from_raw(root)

    def pow(self: _Fixed, exponent: u64, rounding: Round) -> _Fixed:
        """By squaring. Each product is rounded, and has to fit this type."""
        if exponent == 0:
            return self.from_raw(self.SCALE)
        result = base = self._fit(self)
        bit: u64 = (1 << exponent.bit_length()) >> 2
        while bit:
            result = self._fit(result.mul(result, rounding))
            if exponent & bit:
                result = self._fit(result.mul(base, rounding))
            bit >>= 1
        return result

    def _fit(self, number: Self) -> Self:
        return number

    def _raw_of(self, other: Any) -> int:
        if isinstance(other, Fixed) and other.SCALE != self.SCALE:
            refuse("these numbers have different scales; convert one with .to(...)")
        return self.__convert__(other).raw

    @inline
    def __add__(self: _Fixed, other: _Fixed | int) -> _Fixed:
        return self.from_raw(self.raw + self._raw_of(other))

    @inline
    def __sub__(self: _Fixed, other: _Fixed | int) -> _Fixed:
        return self.from_raw(self.raw - self._raw_of(other))

    @inline
    def __rsub__(self: _Fixed, other: int) -> _Fixed:
        return self.from_raw(self._raw_of(other) - self.raw)

    @inline
    def __mul__(self: _Fixed, count: _Count) -> _Fixed:
        if isinstance(count, Fixed):
            refuse("this product has to round; write a.mul(b, Round.DOWN), or Round.UP")
        return self.from_raw(self.raw * _whole(count))

    __radd__ = __add__
    __rmul__ = __mul__

    @inline
    def __neg__(self: _Fixed) -> _Fixed:
        return self.from_raw(-self.raw)

    @inline
    def __abs__(self: _Fixed) -> _Fixed:
        return self.from_raw(abs(self.raw))

    @inline
    def __bool__(self) -> bool:
        return self.raw != 0

    @inline
    def __eq__(self, other: object) -> bool:
        if other is None:
            return False
        left, right = _aligned(self, other)
        return left == right

    @inline
    def __lt__(self, other: "Fixed | int") -> bool:
        left, right = _aligned(self, other)
        return left < right

    @inline
    def __le__(self, other: "Fixed | int") -> bool:
        left, right = _aligned(self, other)
        return left <= right

    @inline
    def __ne__(self, other: object) -> bool:
        return not self == other

    @inline
    def __gt__(self, other: "Fixed | int") -> bool:
        return not self <= other

    @inline
    def __ge__(self, other: "Fixed | int") -> bool:
        return not self < other

    # The compiler prefers these two to a comparison, which would hide the result's range.
    @inline
    def __min__(self: _Fixed, other: _Fixed) -> _Fixed:
        return self.from_raw(min(self.raw, self._raw_of_twin(other)))

    @inline
    def __max__(self: _Fixed, other: _Fixed) -> _Fixed:
        return self.from_raw(max(self.raw, self._raw_of_twin(other)))

    def _raw_of_twin(self: _Fixed, other: _Fixed) -> int:
        if not (isinstance(other, type(self)) and isinstance(self, type(other))):
            refuse("the result could have either type; convert one number with .to(...)")
        return other.raw

    if not TYPE_CHECKING:

        @inline
        def __truediv__(self, other: object) -> None:
            refuse("this has to round; use .div, .pow or fixed.divide, with Round.DOWN or Round.UP")

        __rtruediv__ = __floordiv__ = __rfloordiv__ = __pow__ = __truediv__

        @inline
        def __int__(self) -> None:
            refuse("this has to round; write .to_int(Round.DOWN), or Round.UP")

        __round__ = __int__

    def as_fraction(self) -> Fraction:
        """For plain Python, as in tests."""
        from fractions import Fraction

        return Fraction(self.raw, self.SCALE)

    def __hash__(self) -> int:
        return hash(self.as_fraction())

    def __reduce__(self) -> tuple[Any, ...]:
        return self.from_raw, (self.raw,)

    def __str__(self) -> str:
        """A decimal if that is exact, and otherwise a fraction."""
        exact = self.as_fraction()
        for places in range(exact.denominator.bit_length()):
            if 10**places % exact.denominator == 0:
                whole, rest = divmod(int(abs(exact) * 10**places), 10**places)
                return f"{'-' * (exact < 0)}{whole}" + (f".{rest:0{places}}" if places else "")
        return str(exact)

    @inline
    def __text__(self) -> bytes:
        """What `__str__` gives, for an f-string in a kernel."""
        return format_fixed(self.raw, self.SCALE)

    def __repr__(self) -> str:
        return f'{type(self).__name__}("{self}")'


class Bps(Fixed):
    """Basis points, up to 655.35%."""

    raw: u16
    SCALE = 10_000


class Wad(Fixed):
    """18 decimal places."""

    raw: u128
    SCALE = 10**18


class Q64(Fixed):
    """64 bits on each side of the point."""

    raw: u128
    SCALE = 1 << 64


class I80F48(Fixed):
    """Signed, with 48 bits after the point."""

    raw: i128
    SCALE = 1 << 48
