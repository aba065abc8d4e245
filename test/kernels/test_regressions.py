"""Kernels that the compiler once got wrong."""

import pytest

from kernels.harness import check


def test_an_unrolled_loop_with_a_branch_that_is_never_likely():
    check(
        """
        def main(a: i256) -> u64:
            n: u64 = 1
            while True:
                if n >= 8:
                    break
                n += 1
                if a >= 2**255 - 1:
                    log("largest")
            return a
        """,
        ([2**255 - 1], OverflowError),
    )


def test_a_wide_comparison_that_the_optimiser_thinks_certain():
    check(
        """
        def main(a: i128) -> None:
            if a <= -(2**127):
                log("least")
            if i64(a):
                log("not zero")
            raise IndexError
        """,
        ([-(2**127)], OverflowError),
    )


@pytest.mark.parametrize(
    "value", ["copy(box)", "Box(copy(box.items), box.x)", "Box([box.x], box.items[0])"]
)
def test_a_value_of_variable_size_made_from_the_last_round(value):
    check(
        f"""
        @struct
        class Box:
            items: Vec[u8, Literal[4]]
            x: u8

        def main(box: Box) -> Box:
            for _ in range(2):
                box = {value}
            return box
        """
    )
