"""Floats are Python's: computed in f64, one rounding an operation."""

import math

import pytest

from kernels.harness import LEVELS, build, check, complete, machines


def test_arithmetic_is_unfused():
    check(
        """
        def main(a: f64, b: f64, c: f64) -> tuple[f64, f64]:
            return a * b + c, (a - b) / c
        """,
        ([0.1, 10.0, -1.0], (0.0, 9.9)),
        ([1.0, 1.0, -0.0], ZeroDivisionError),
        samples=500,
    )


def test_only_a_declared_f32_rounds():
    check(
        """
        def main(a: f32, b: f32) -> tuple[f64, f64]:
            rounded: f32 = a + b
            return a + b - a, rounded - a
        """,
        ([2.0**24, 1.0], (1.0, 0.0)),
        ([2.0**127, 2.0**127], (2.0**127, math.inf)),
        samples=300,
    )


def test_to_integers():
    check(
        """
        def main(a: f64) -> tuple[i128, i128, i128, i128]:
            return int(a), round(a), math.floor(a), math.ceil(a)
        """,
        ([2.5], (2, 2, 2, 3)),
        ([-3.5], (-3, -4, -4, -3)),
        ([0.49999999999999994], (0, 0, 0, 1)),
        ([2.0**52 + 1], (2**52 + 1,) * 4),
        ([2.0**127], OverflowError),
        ([math.inf], OverflowError),
        samples=300,
    )


def test_from_integers_rounds_to_even():
    check(
        """
        def main(a: u64, b: i128) -> tuple[f64, f64, f32]:
            return float(a), float(a * b), float(b)
        """,
        ([2**53 + 1, 1], (2.0**53, 2.0**53, 1.0)),
        # Python rounds twice, first to f64.
        ([0, 2**60 + 2**36 + 1], (0.0, 0.0, 2.0**60)),
        samples=300,
    )


def test_nan():
    check(
        """
        def main(a: f64, convert: bool) -> tuple[bool, bool, bool, bool, bool, i8]:
            nan = a - a
            return (nan == nan, nan < 1.0, bool(nan), math.isnan(min(nan, 1.0)),
                    math.isnan(min(1.0, nan)), int(nan) if convert else 0)
        """,
        ([math.inf, False], (False, False, True, True, False, 0)),
        ([math.inf, True], ValueError),
    )


@pytest.mark.parametrize("level", LEVELS)
def test_every_stored_nan_has_the_same_bits(level):
    source = """
        def main(a: f64, b: f32) -> tuple[f64, f64, f64, f64, f64, f32, f32, f32]:
            return (a, -a, a * 2.0, -math.nan, -(math.inf - math.inf), b, -b, f32(a))
        """
    vm = machines()[0]
    address = vm.load(build(complete(source), level).bytes)
    for double, single in [("fff8000000000123", "ffc00123"), ("7ff0000000000001", "7f800001")]:
        outcome = vm.invoke(address, bytes.fromhex(single + double)[::-1])
        assert outcome.return_data[::-1].hex() == "7fc00000" * 3 + "7ff8000000000000" * 5
