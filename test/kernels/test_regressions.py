"""Kernels that the compiler once got wrong."""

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
