"""Functions that the compiler knows. These bodies are their meaning in Python."""

from typing import TypeVar

from sbf.decorators import inline

_Value = TypeVar("_Value")


def ceil_div(dividend: int, divisor: int, /) -> int:
    """Divide, rounding up."""
    return -(-dividend // divisor)


def trunc_div(dividend: int, divisor: int, /) -> int:
    """Divide, rounding toward zero as C and Rust do."""
    quotient = abs(dividend) // abs(divisor)
    return quotient if (dividend < 0) == (divisor < 0) else -quotient


def copy(value: _Value, /) -> _Value:
    """A value equal to `value` that shares no storage with anything."""
    if isinstance(value, list):
        return [copy(item) for item in value]  # type: ignore[return-value]
    if isinstance(value, tuple):
        return tuple.__new__(type(value), map(copy, value))
    if hasattr(value, "__sbf_struct__"):
        return type(value)(**{name: copy(item) for name, item in vars(value).items()})
    return value


def log(text: str, /) -> None:
    """Write a line to the program's log."""
    print(text)


def usually(condition: object, /) -> bool:
    """The truth of `condition`, with the hint that it holds in nearly every run."""
    return bool(condition)


@inline
def require(condition: object, error: type[Exception]) -> None:
    """Raise `error` unless `condition` holds."""
    if not condition:
        raise error
