"""Statements run in Python's order, and the first error wins."""

import pytest

from kernels.harness import Error, check, refuse


def test_the_first_error_wins():
    check(
        """
        def main(a: u64, b: u64, c: u64, d: i8, items: Array[u8, Literal[2]]) -> u8:
            return u8(a) + 1 // b + items[c] + (1 >> d) + u8(a + 1)
        """,
        ([256, 0, 2, -1, [0, 0]], OverflowError),
        ([255, 0, 2, -1, [0, 0]], ZeroDivisionError),
        ([255, 1, 2, -1, [0, 0]], IndexError),
        ([255, 1, 1, -1, [0, 0]], ValueError),
        ([255, 1, 1, 0, [0, 0]], OverflowError),
        ([1, 1, 1, 0, [0, 2]], 7),
    )


def test_unused_values_still_fail():
    check(
        """
        def main(a: u8, items: Array[u8, Literal[4]]) -> u8:
            unused = 1 // a
            items[a]
            return 0 * (7 % (a - 1)) & 0
        """,
        ([0, [0] * 4], ZeroDivisionError),
        ([4, [0] * 4], IndexError),
        ([1, [0] * 4], ZeroDivisionError),
        ([2, [0] * 4], 0),
    )


def test_checks_do_not_move_across_effects():
    check(
        """
        def main(a: u16) -> None:
            x: u8 = a - 2
            log("one")
            x = a - 1
            log("two")
            x = a
            log("three")
        """,
        *(([a], OverflowError) for a in (256, 257, 258)),
    )


def test_checks_stay_inside_loops_that_do_not_run():
    check(
        """
        def main(n: u8, d: u8) -> u64:
            total: u64 = 0
            for i in range(n):
                log("step")
                total += 100 // d
            return total
        """,
        ([0, 0], 0),
        ([1, 0], ZeroDivisionError),
    )


def test_the_value_is_evaluated_before_the_target():
    check(
        """
        def main(items: Array[u8, Literal[2]], i: u8, d: u8, update: bool) -> u8:
            if update:
                items[i] += 1 // d
            else:
                items[i] = 1 // d
            return items[0]
        """,
        ([[1, 1], 2, 0, False], ZeroDivisionError),
        ([[1, 1], 2, 0, True], IndexError),
    )


def test_operands_are_read_in_order_around_effects():
    check(
        """
        def bump(items: Array[u8, Literal[2]]) -> u8:
            items[0] += 1
            return items[0] & 1

        def pair(a: u8, b: u8) -> u16:
            return a * 256 + b

        def main(items: Array[u8, Literal[2]]) -> tuple[u16, u16, Array[u8, Literal[2]]]:
            first = items[0] + bump(items) + items[0]
            items[0] += bump(items)
            items[bump(items)] = items[0]
            return first, pair(b=items[0], a=bump(items)), items
        """,
        ([[0, 9]], (2, 1, [2, 9])),
    )


def test_targets_are_assigned_left_to_right():
    check(
        """
        def main(items: Array[u8, Literal[3]], i: u8) -> tuple[Array[u8, Literal[3]], u8, u8]:
            i, items[i] = 2, i
            a = b = items[0] + 1
            a, b = b + 1, a
            return items, a, b
        """,
        ([[5, 6, 7], 1], ([5, 6, 1], 7, 6)),
    )


def test_logic_short_circuits_and_gives_an_operand():
    check(
        """
        def main(a: i8, b: u64) -> tuple[bool, bool, i128, i128, i128]:
            return a != 0 and b // a > 1, a == 0 or b % a == 0, a or b, a and b, b // a if a else 7
        """,
        ([0, 5], (False, True, 5, 0, 7)),
        ([-2, 5], (False, False, -2, 5, -3)),
    )


def test_chained_comparisons_evaluate_once_and_stop_early():
    check(
        """
        def middle(a: u8) -> u8:
            log("middle")
            return a

        def main(a: u8, d: u8) -> bool:
            return 3 < middle(a) <= 100 // d
        """,
        ([3, 0], False),
        ([4, 0], ZeroDivisionError),
        ([4, 25], True),
    )


def test_ranges():
    check(
        """
        def main(start: i64, stop: i64, step: i64) -> tuple[u8, i64]:
            count: u8 = 0
            last = 0
            for last in range(start, stop, step):
                count += 1
            return count, last
        """,
        ([0, 10, 3], (4, 9)),
        ([10, 0, -3], (4, 1)),
        ([5, 5, 1], (0, 0)),
        ([0, 10, -1], (0, 0)),
        ([2**63 - 2, 2**63 - 1, 2**63 - 1], (1, 2**63 - 2)),
        ([2**63 - 1, -(2**63), -(2**63)], (2, -1)),
        ([0, 1, 0], ValueError),
    )


def test_a_range_is_fixed_when_the_loop_starts():
    check(
        """
        def main(n: u8) -> tuple[u16, u16]:
            steps = 0
            i = 999
            for i in range(n):
                n = 0
                i += 100
                steps += 1
            return steps, i
        """,
        ([3], (3, 102)),
        ([0], (0, 999)),
        ([255], (255, 354)),
    )


def test_break_continue_and_else():
    check(
        """
        def main(n: u8) -> u16:
            total: u16 = 0
            for i in range(4):
                for j in range(4):
                    if j == 1:
                        continue
                    if i * j == n:
                        break
                    total += 1
                else:
                    continue
                break
            else:
                total += 100
            while n > 200:
                n -= 7
                if n == 222:
                    break
            else:
                total += 1000
            return total
        """,
        ([0], 1000),
        ([4], 1007),
        ([229], 112),
    )


def test_enumerate_and_zip_see_later_writes():
    check(
        """
        def main(items: Array[u16, Literal[4]], data: bytes) -> tuple[u64, u16]:
            total = 0
            for i, (item, byte) in enumerate(zip(items, data), 1):
                total += i * item * byte
                items[i % 4] = byte
            return total, items[0]
        """,
        ([[1, 1, 1, 1], b"\x02\x03"], (14, 1)),
        ([[1, 1, 1, 1], b"\x01" * 3 + b"\x09" * 2], (42, 9)),
    )


def test_match():
    check(
        """
        class Side(Enum):
            BUY = 10
            SELL = 20

        def main(side: Side, a: i128) -> i8:
            match a:
                case 0 | 1:
                    return 1
                case -1 if side == Side.BUY:
                    return 2
                case 0x10000000000000000:
                    return 3
            match side, a > 0:
                case Side.SELL, True:
                    return 4
                case Side.BUY, _:
                    return 5
            match a % 7:
                case rest if rest > 3:
                    return -rest
                case _:
                    return 0
        """,
        (["BUY", -1], 2),
        (["SELL", -1], -6),
        (["SELL", 2**64], 3),
        (["SELL", 2**64 + 1], 4),
        (["BUY", 2**32], 5),
    )


def test_errors_have_names():
    check(
        """
        class TooBig(Exception):
            pass

        class TooSmall(ValueError):
            pass

        def inner(a: u8) -> u8:
            if a > 9:
                raise TooBig
            if a == 0:
                raise TooSmall("zero")
            return a

        def main(a: u8) -> u8:
            assert a != 1, "not one"
            if a == 2:
                raise ValueError("two")
            return inner(a) + 1
        """,
        ([0], Error("TooSmall")),
        ([1], AssertionError),
        ([2], ValueError),
        ([3], 4),
        ([10], Error("TooBig")),
    )


def test_calls_with_many_arguments_and_results():
    check(
        """
        @kernel
        def spread(a: u128, b: i8, c: u64, d: i128, e: bool, f: u16, g: i64, h: u128 = 7
                   ) -> tuple[u128, i64, u16, bool, i128, u64, i8, u128]:
            return h, g, f, e, d, c, b, a

        def main(a: u128, b: i8, d: i128) -> tuple[u128, i64, u16, bool, i128, u64, i8, u128]:
            return spread(a, b, a >> 64, d, b < 0, g=d >> 64, f=b & 0xFFFF)
        """,
        ([2**64, -1, -1], (7, -1, 65535, True, -1, 1, -1, 2**64)),
    )


@pytest.mark.parametrize("name", ["entrypoint", "memcpy", "memcmp", "malloc", "abort", "sol_log_"])
def test_kernels_may_have_the_names_of_runtime_functions(name):
    check(
        f"""
        def {name}(a: bytes, b: bytes) -> bytes:
            log("here")
            return a + b if a < b else b

        def main(a: bytes, b: bytes) -> bytes:
            return {name}(a, b)
        """,
        ([b"a", b"b"], b"ab"),
        samples=5,
    )


def test_recursion_is_refused():
    refuse(
        """
        def main(n: u64) -> u64:
            return 1 if n == 0 else main(n - 1)  # refused
        """,
        "recurs|itself",
    )


def test_a_variable_that_may_be_unassigned_is_refused():
    refuse(
        """
        def main(n: u8) -> u8:
            for i in range(n):
                pass
            return i  # refused
        """,
        "'i'",
    )
