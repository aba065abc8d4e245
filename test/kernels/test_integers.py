"""Integer arithmetic is exact, and is checked only at declared types."""

import pytest

from kernels.harness import check, refuse

U64 = 2**64 - 1
U128 = 2**128 - 1
I64_MIN = -(2**63)


def test_division_and_remainder_floor():
    check(
        """
        def main(a: i64, b: i64) -> tuple[i128, i64, i128, i64]:
            quotient, remainder = divmod(a, b)
            return a // b, a % b, quotient, remainder
        """,
        ([7, 2], (3, 1, 3, 1)),
        ([-7, 2], (-4, 1, -4, 1)),
        ([7, -2], (-4, -1, -4, -1)),
        ([-7, -2], (3, -1, 3, -1)),
        ([I64_MIN, -1], (2**63, 0, 2**63, 0)),
        ([1, 0], ZeroDivisionError),
    )


@pytest.mark.parametrize("left, right", [("u64", "i64"), ("i128", "u64"), ("u128", "i128")])
def test_division_of_mixed_types(left, right):
    check(
        f"""
        def main(a: {left}, b: {right}) -> tuple[i256, i256, i256, i256]:
            return a // b, a % b, ceil_div(a, b), trunc_div(a, b)
        """,
        ([7, 2], (3, 1, 4, 3)),
        samples=300,
    )


def test_rounding_up_and_toward_zero():
    check(
        """
        def main(a: i64, b: i64, c: u64) -> tuple[i64, i64, u64]:
            return ceil_div(a, b), trunc_div(a, b), ceil_div(c, 10)
        """,
        ([-7, 2, U64], (-3, -3, U64 // 10 + 1)),
        ([7, -2, 0], (-3, -3, 0)),
        ([-7, -2, 10], (4, 3, 1)),
        ([I64_MIN, -1, 0], OverflowError),
        ([1, 0, 0], ZeroDivisionError),
    )


def test_division_by_constants():
    check(
        """
        def main(a: i64, b: u128) -> tuple[i64, i64, i64, i64, i64, i64, u128, u64, i8]:
            return (a // 8, a % 8, a // -8, a % -8, a // 7, trunc_div(a, 4),
                    b // 10**18, b % 10**18, b % -3)
        """,
        ([-9, 10**18 + 1], (-2, 7, 1, -1, -2, -2, 1, 1, -1)),
        samples=200,
    )


def test_shifts_take_any_count():
    check(
        """
        def main(a: i64, b: u64, n: i128) -> tuple[i64, u64]:
            return a >> n, b >> n
        """,
        ([-5, 5, 1], (-3, 2)),
        ([-5, U64, 64], (-1, 0)),
        ([-5, U64, 2**64], (-1, 0)),
        ([1, 1, -1], ValueError),
    )
    check(
        """
        def main(a: i64, n: i128) -> i128:
            return a << n
        """,
        ([-1, 127], -(2**127)),
        ([1, 127], OverflowError),
        ([0, 2**100], 0),
        ([1, 2**64], OverflowError),
        ([0, -1], ValueError),
    )


def test_signed_and_unsigned_compare_by_value():
    check(
        """
        def main(a: i64, b: u64) -> tuple[bool, bool, bool, i64, u64]:
            return a < b, a == b, b <= a, min(a, b), max(a, b)
        """,
        ([-1, U64], (True, False, False, -1, U64)),
        ([I64_MIN, 2**63], (True, False, False, I64_MIN, 2**63)),
        ([5, 5], (False, True, True, 5, 5)),
    )


def test_bitwise_operators_see_endless_sign_bits():
    check(
        """
        def main(a: i8, b: u64) -> tuple[u64, i128, i128, i128]:
            return a & b, a | b, a ^ b, ~b
        """,
        ([-2, U64], (U64 - 1, -1, -U64, -(2**64))),
    )


def test_intermediates_do_not_overflow():
    check(
        """
        def main(a: u128, b: u128, c: u128, d: u8) -> tuple[u128, u8]:
            return a * b * a * b // (c * c * c + 1), d - 200 + 200
        """,
        ([U128, U128, U128, 0], (U128 - 1, 0)),
        ([U128, U128, 1, 0], OverflowError),
    )


def test_512_bits_and_a_sign_are_exact():
    check(
        """
        def main(a: u128, n: u16) -> tuple[u8, i8]:
            return (a << n) % 251, (-a << n) >> 510
        """,
        ([U128, 384], ((U128 << 384) % 251, -4)),
    )


def test_wider_intermediates_overflow_only_when_the_values_are_wide():
    check(
        """
        def main(a: u128) -> u64:
            return a * a * a * a * a % 1_000_003
        """,
        ([2**100], 2**500 % 1_000_003),
    )


@pytest.mark.parametrize(
    "statement",
    [
        "x: u8 = a",
        "x: u8 = 0; x = a",
        "x: u8 = 0; x += a",
        "small = a",
        "x: u8 = 0; x, y = a, a",
        "x: tuple[u8, u8] = (0, a)",
        "box = Box(a)",
        "box = Box(0); box.item = a",
        "box = Box(0); box.item += a",
        "items: Array[u8, Literal[2]] = [0, a]",
        "items: Array[u8, Literal[2]] = [0, 0]; items[1] = a",
        "take(a)",
        "give(a)",
        "u8(a)",
        "x: u8 = 0\n            for x in range(a, a + 1): pass",
    ],
)
def test_each_declared_type_is_checked_even_if_unused(statement):
    check(
        f"""
        @struct
        class Box:
            item: u8

        def take(x: u8) -> None:
            pass

        def give(x: i64) -> u8:
            return x

        def main(a: i64, small: u8) -> None:
            {statement}
        """,
        ([255, 0], None),
        ([256, 0], OverflowError),
        ([-1, 0], OverflowError),
        samples=5,
    )


def test_the_ends_of_every_type():
    widths = [(sign, bits) for bits in (8, 16, 32, 64, 128, 256) for sign in "ui"]
    source = "def main(which: u8, a: i256, b: i256) -> None:\n"
    examples = []
    for which, (sign, bits) in enumerate(widths):
        source += f"    if which == {which}: {sign}{bits}(2 * a + b)\n"
        low = -(2 ** (bits - 1)) if sign == "i" else 0
        for value in (low - 1, low, low + 2**bits - 1, low + 2**bits):
            fits = low <= value < low + 2**bits
            examples.append(
                ([which, value // 3, value - value // 3 * 2], None if fits else OverflowError)
            )
    check(source, *examples)


def test_a_local_without_annotation_stays_exact():
    check(
        """
        def main(a: u8, b: u64) -> u64:
            x = a
            x = x - b
            x *= x
            if a > 7:
                x += b * b
            return x >> 65
        """,
        ([0, U64], U64**2 >> 65),
        ([8, U64], (U64**2 + (U64 - 8) ** 2) >> 65),
    )


def test_a_local_without_annotation_accumulates_in_a_bounded_loop():
    check(
        """
        def main(items: Array[u64, Literal[5]], n: u8) -> tuple[u64, u64]:
            total = 0
            for item in items:
                total += item
            product = 1
            for i in range(4):
                product *= n
            return total // 5, product
        """,
        ([[U64] * 5, 255], (U64, 255**4)),
    )


def test_an_unbounded_local_needs_an_annotation():
    with pytest.raises(Exception, match=r"case\.py:\d+:\d+: error: .*'total'.*annotat"):
        check(
            """
            def main(n: u8) -> u64:
                total = 1
                while n != 1:
                    total *= 3
                    n = (n * 5 + 1) & 255
                return total % 7
            """,
            samples=0,
        )


def test_wrapping_never_overflows():
    check(
        """
        MASK = (1 << 64) - 1

        def main(data: bytes, a: u128) -> tuple[u64, u64, u64]:
            h = 0xCBF29CE484222325
            for byte in data:
                h = ((h ^ byte) * 0x100000001B3) & MASK
            return h, (a * a * a * a * a * a - 1) & 0xFFFFFFFFFFFFFFFF, -a % 2**64
        """,
        ([b"a", U128], (0xAF63DC4C8601EC8C, 0, 1)),
    )


def test_powers():
    check(
        """
        def main(a: i64, n: i64) -> i128:
            return a ** n
        """,
        ([0, 0], 1),
        ([-2, 127], -(2**127)),
        ([2, 127], OverflowError),
        ([-1, 2**63 - 1], -1),
        ([0, 2**62], 0),
        ([3, 2**62], OverflowError),
        ([2, -1], ValueError),
        ([1, -1], ValueError),
    )
    check(
        """
        def main(a: i128, n: i64, m: i64) -> i64:
            return pow(a, n, m)
        """,
        ([2, 10, 1000], 24),
        ([-2, 3, 5], 2),
        ([2, 3, -5], -2),
        ([5, 0, 1], 0),
        ([2, 3, 0], ValueError),
        ([3, -1, 7], ValueError),
    )


@pytest.mark.parametrize("type", ["i8", "i64", "i128"])
def test_bit_functions_use_the_magnitude(type):
    check(
        f"""
        def main(a: {type}) -> tuple[u8, u8, u128]:
            return a.bit_length(), a.bit_count(), abs(a)
        """,
        ([0], (0, 0, 0)),
        ([-1], (1, 1, 1)),
        ([-128], (8, 1, 128)),
    )


def test_square_roots():
    roots = (1, 2, 3, 2**16, 2**32 - 1, 2**32, 2**53 + 1, 2**63 - 1)
    check(
        """
        def main(a: u64, b: i128) -> u128:
            return math.isqrt(a * b)
        """,
        ([1, -1], ValueError),
        ([0, -1], 0),
        *(([1, root * root], root) for root in roots),
        *(([1, root * root - 1], root - 1) for root in roots),
        samples=200,
    )


def test_bools_count_as_integers():
    check(
        """
        def main(a: bool, b: u8) -> tuple[u8, i8, bool, u8]:
            return a + a, -a, bool(b), b * (b > 3)
        """,
        ([True, 2], (2, -1, True, 0)),
    )


@pytest.mark.parametrize(
    "expression, cause", [("a / 2", "//"), ("a * 1e18", "float"), ("a ** 0.5", "float")]
)
def test_what_loses_money_is_refused(expression, cause):
    refuse(f"def main(a: u64) -> u64:\n    return {expression}  # refused\n", cause)


def test_a_constant_of_any_size_can_be_compared():
    check(
        """
        HUGE, LOW = 3**600, -(3**600)
        def main(a: i8, n: u8) -> tuple[bool, bool, bool]:
            return a**n < HUGE, LOW >= a**n, a**n == HUGE
        """,
        ([-2, 255], (True, False, False)),
        ([127, 255], OverflowError),
    )


def test_a_product_over_a_few_trips_needs_no_annotation():
    check(
        """
        def main(n: u8) -> u64:
            product = 1
            for i in range(2, n + 1):
                product *= i
            return product.bit_length()
        """,
        ([98], 512),
        ([99], OverflowError),
    )
