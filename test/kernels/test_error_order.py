"""Which of two errors wins."""

from kernels.declared import CapacityError
from kernels.harness import check


def test_each_target_is_checked_as_it_is_stored():
    check(
        """
        def main(items: Array[u8, Literal[2]], a: u16, i: u8, first: bool) -> u8:
            small: u8 = 0
            if first:
                small, items[i] = a, 1
            else:
                items[i], small = 1, a
            return small
        """,
        ([[0, 0], 256, 2, True], OverflowError),
        ([[0, 0], 256, 2, False], IndexError),
    )


def test_a_comprehension_ends_before_its_type_is_checked():
    check(
        """
        def main(given: Vec[u16, Literal[4]]) -> Vec[u8, Literal[2]]:
            return [1000 // item for item in given]
        """,
        ([[1, 0]], ZeroDivisionError),
        ([[9, 9, 9, 0]], ZeroDivisionError),
        ([[1, 9, 9]], CapacityError),
        ([[9, 1]], OverflowError),
        ([[9, 10]], [111, 100]),
    )


def test_so_do_the_arguments_beside_it():
    check(
        """
        @struct
        class Box:
            first: u8
            rows: Vec[Vec[tuple[u8, String[Literal[1]]], Literal[2]], Literal[2]]
            wide: Array[u8 | None, Literal[5]]
            last: u8

        def main(a: u16, n: u8, text: String[Literal[2]], d: u8) -> Box:
            return Box(
                a // 2,
                [[(a * j, text) for j in range(i + n % 3)] for i in range(2)],
                [a * i if i != n else None for i in range(5)],
                9 // d,
            )
        """,
        ([300, 2, "ab", 0], ZeroDivisionError),
        ([600, 2, "ab", 1], OverflowError),
        ([300, 1, "ab", 1], CapacityError),
        ([300, 1, "a", 1], OverflowError),
    )
