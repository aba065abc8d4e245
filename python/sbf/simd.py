"""Short vectors. The compiler knows this class, and these bodies are its meaning in Python."""

import functools
import math
import operator
from collections.abc import Callable, Iterable, Sequence
from typing import Any, ClassVar, Generic, Literal, Self, TypeVar, cast, get_args, get_origin

from sbf.scalars import FloatType, IntegerType, f64

_Lane = TypeVar("_Lane", int, float)
_Length = TypeVar("_Length")

_MAX_BYTES = 64
_WIDEST_LANE = 64


class Simd(tuple[_Lane, ...], Generic[_Lane, _Length]):
    """`Simd[u32, Literal[4]]`: four numbers, on which each operator works lane by lane.

    Every lane of a result is exact, or the operation raises OverflowError.
    """

    __slots__ = ()
    LANE: ClassVar[Any]
    LANES: ClassVar[int]

    def __class_getitem__(cls, parameters: Any) -> Any:
        match parameters:
            case (lane, length) if get_origin(length) is Literal:
                return _specialise(f64 if lane is float else lane, *get_args(length))
        raise TypeError("a short vector is written Simd[T, Literal[N]]")

    def __new__(cls, *lanes: _Lane) -> Self:
        if len(lanes) != cls.LANES:
            raise TypeError(f"{cls.__name__} takes {cls.LANES} numbers, not {len(lanes)}")
        return tuple.__new__(cls, map(cls.LANE, lanes))

    def __getnewargs__(self) -> tuple[Any, ...]:
        return tuple(self)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(map(repr, self))})"

    @classmethod
    def splat(cls, number: _Lane, /) -> Self:
        """`number` in every lane."""
        return cls(*[number] * cls.LANES)

    @classmethod
    def load(cls, items: Sequence[_Lane], start: int = 0, count: int | None = None) -> Self:
        """`count` items from `start` on, by default one for each lane. Other lanes are 0."""
        taken = [items[index] for index in cls._span(items, start, count)]
        return cls(*taken, *[cls.LANE()] * (cls.LANES - len(taken)))

    def store(self, items: list[_Lane], start: int = 0, count: int | None = None) -> None:
        """Write the first `count` lanes, by default all, over the items from `start` on."""
        for index in self._span(items, start, count):
            items[index] = self[index - start]

    def replace(self, index: int, number: _Lane, /) -> Self:
        """The same, but with `number` in one lane."""
        self._span(self, index, 1)
        return type(self)(*self[:index], number, *self[index + 1 :])

    def minimum(self, other: Self | _Lane, /) -> Self:
        return self._combine(min, self, other)

    def maximum(self, other: Self | _Lane, /) -> Self:
        return self._combine(max, self, other)

    def sqrt(self) -> Self:
        return self._of(map(math.sqrt, self))

    def wrapping_add(self, other: Self | _Lane, /) -> Self:
        return self._wrap(operator.add, other)

    def wrapping_sub(self, other: Self | _Lane, /) -> Self:
        return self._wrap(operator.sub, other)

    def wrapping_mul(self, other: Self | _Lane, /) -> Self:
        return self._wrap(operator.mul, other)

    def __neg__(self) -> Self:
        return self._of(map(operator.neg, self))

    def __abs__(self) -> Self:
        return self._of(map(abs, self))

    def __add__(self, other: Self | _Lane) -> Self:  # type: ignore[override]
        return self._combine(operator.add, self, other)

    def __radd__(self, other: _Lane) -> Self:
        return self._combine(operator.add, other, self)

    def __sub__(self, other: Self | _Lane) -> Self:
        return self._combine(operator.sub, self, other)

    def __rsub__(self, other: _Lane) -> Self:
        return self._combine(operator.sub, other, self)

    def __mul__(self, other: Self | _Lane) -> Self:  # type: ignore[override]
        return self._combine(operator.mul, self, other)

    def __rmul__(self, other: _Lane) -> Self:  # type: ignore[override]
        return self._combine(operator.mul, other, self)

    def __truediv__(self, other: Self | _Lane) -> Self:
        return self._combine(operator.truediv, self, other)

    def __rtruediv__(self, other: _Lane) -> Self:
        return self._combine(operator.truediv, other, self)

    def __floordiv__(self, other: Self | _Lane) -> Self:
        return self._combine(operator.floordiv, self, other)

    def __rfloordiv__(self, other: _Lane) -> Self:
        return self._combine(operator.floordiv, other, self)

    def __mod__(self, other: Self | _Lane) -> Self:
        return self._combine(operator.mod, self, other)

    def __rmod__(self, other: _Lane) -> Self:
        return self._combine(operator.mod, other, self)

    def __and__(self, other: Self | _Lane) -> Self:
        return self._combine(operator.and_, self, other)

    def __or__(self, other: Self | _Lane) -> Self:
        return self._combine(operator.or_, self, other)

    def __xor__(self, other: Self | _Lane) -> Self:
        return self._combine(operator.xor, self, other)

    __rand__, __ror__, __rxor__ = __and__, __or__, __xor__

    def __lshift__(self, other: Self | _Lane) -> Self:
        return self._combine(_shift_left, self, other)

    def __rlshift__(self, other: _Lane) -> Self:
        return self._combine(_shift_left, other, self)

    def __rshift__(self, other: Self | _Lane) -> Self:
        return self._combine(operator.rshift, self, other)

    def __rrshift__(self, other: _Lane) -> Self:
        return self._combine(operator.rshift, other, self)

    @classmethod
    def _of(cls, lanes: Iterable[Any]) -> Self:
        return cls(*lanes)

    @classmethod
    def _span(cls, items: Sequence[object], start: int, count: int | None) -> range:
        count = cls.LANES if count is None else count
        if not (0 <= count <= cls.LANES and 0 <= start <= len(items) - count):
            raise IndexError(f"{count} lanes at {start} are out of range")
        return range(start, start + count)

    def _combine(self, operation: Callable[[Any, Any], Any], *operands: Any) -> Self:
        for operand in operands:
            if isinstance(operand, Simd) and type(operand) is not type(self):
                raise TypeError(f"cannot mix {type(self).__name__} and {type(operand).__name__}")
        vectors = [each if isinstance(each, Simd) else self.splat(each) for each in operands]
        return self._of(map(operation, *vectors))

    def _wrap(self, operation: Callable[[int, int], int], other: object) -> Self:
        low, span = self.LANE.min, 1 << self.LANE.bits
        return self._combine(lambda a, b: (operation(a, b) - low) % span + low, self, other)


def _shift_left(number: int, count: int) -> int:
    return number << min(count, _WIDEST_LANE)  # Any longer shift ends the same way.


@functools.cache
def _specialise(lane: object, length: object) -> type:
    if not isinstance(lane, IntegerType | FloatType) or lane.bits > _WIDEST_LANE:
        raise TypeError("a lane is an integer of up to 64 bits, an f32 or an f64")
    most = _MAX_BYTES * 8 // lane.bits
    if not isinstance(length, int) or not 2 <= length <= most:
        raise TypeError(f"a Simd of {lane} has 2 to {most} lanes")
    members = {"LANE": lane, "LANES": length, "__slots__": (), "__module__": __name__}
    return type(f"Simd[{lane}, Literal[{length}]]", (cast(Any, Simd),), members)
