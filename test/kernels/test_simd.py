"""Short vectors."""

import pytest

from kernels.harness import build, check, complete, refuse

INTEGER_OPERATIONS = (
    "a + b;a - b;a * b;a // b;a % b;a & b;a | b;a ^ b;a << b;a >> b;a << 2;a >> 3;-a;abs(a);"
    "100 - a;a * n;n // a;a.minimum(b);a.maximum(n);a.wrapping_add(b);a.wrapping_sub(b);"
    "a.wrapping_mul(b);a.replace(n, 1);V(*a[::-1]);V.splat(sum(a));V.splat(a[n]);"
    "V.splat(a == b) + max(b)"
)
FLOAT_OPERATIONS = (
    "a + b;a - b;a * b;a / b;-a;abs(a);a.sqrt();1.0 / a;a * b + 0.1;a.minimum(b * a - b * a);"
    "(a * b - a * b).maximum(b);V.splat(a[n] * b[0])"
)


def check_operations(lane, lanes, operations, *examples):
    operations = operations.split(";")
    body = "".join(
        f"    if operation == {number}:\n        return {operation}\n"
        for number, operation in enumerate(operations)
    )
    check(
        f"V = Simd[{lane}, Literal[{lanes}]]\n"
        "def main(a: V, b: V, n: i8, choice: u64) -> V:\n"
        f"    operation = choice % {len(operations)}\n{body}    return a\n",
        *examples,
        samples=500,
    )


@pytest.mark.parametrize(
    ("lane", "lanes"),
    [("u8", 5), ("i8", 2), ("i16", 3), ("u32", 4), ("i32", 2), ("u64", 2), ("i64", 3)],
)
def test_integer_lanes(lane, lanes):
    check_operations(lane, lanes, INTEGER_OPERATIONS)


@pytest.mark.parametrize(("lane", "lanes"), [("f32", 3), ("f64", 2)])
def test_float_lanes(lane, lanes):
    check_operations(lane, lanes, FLOAT_OPERATIONS)


def test_a_lane_is_exact_or_an_error():
    check_operations(
        "i8",
        2,
        "a + b;a // b;a.wrapping_add(b)",
        ([[1, -100], [2, -28], 0, 0], [3, -128]),
        ([[1, -100], [2, -29], 0, 0], OverflowError),
        ([[1, -100], [2, -29], 0, 2], [3, 127]),
        ([[-7, 7], [2, -2], 0, 1], [-4, -4]),
        ([[-128, 1], [-1, 0], 0, 1], ZeroDivisionError),
    )


def test_partial_access_touches_only_its_lanes():
    check(
        """
        V = Simd[u16, Literal[4]]
        Row = Array[u16, Literal[6]]

        def main(items: Vec[u16, Literal[6]], row: Row, start: i8, count: i8) -> tuple[V, V, Row]:
            before = bytes([row[0] & 255])
            some = V.load(items, start, count)
            some.store(row, 6 - count, count=count)
            V.load(row, 1, 3).store(row, 0, 2)
            return some, V.load(row, start=2) | before[0], row
        """,
        ([[7, 8, 9], [0, 1, 2, 3, 4, 5], 1, 2], ([8, 9, 0, 0], [2, 3, 8, 9], [1, 2, 2, 3, 8, 9])),
        ([[7], [0] * 6, 1, 0], ([0] * 4, [0] * 4, [0] * 6)),
        ([[7, 8, 9], [0] * 6, 2, 2], IndexError),
        ([[7] * 6, [0] * 6, 0, 5], IndexError),
        ([[7] * 6, [0] * 6, -1, 1], IndexError),
    )


def test_they_are_values():
    check(
        """
        Bytes8 = Simd[u8, Literal[8]]
        Sums = Simd[u32, Literal[8]]
        WEIGHTS = Sums(1, 2, 3, 4, 5, 6, 7, 8)
        TABLE = [WEIGHTS, WEIGHTS * 2]

        @struct(layout="std430")
        class State:
            tag: u8
            sums: Sums

        def weigh(sums: Sums, row: u8) -> Sums:
            return sums * TABLE[row & 1]

        def main(data: bytes, row: u8) -> tuple[State, Sums | None, u32]:
            state = State(row, Sums.splat(0))
            last = None
            for start in range(0, len(data), 8):
                last = state.sums
                state.sums += weigh(Sums(*Bytes8.load(data, start, min(8, len(data) - start))), row)
            first, *_, final = state.sums
            return state, last, first + final
        """
    )


@pytest.mark.parametrize(
    ("triple", "instructions"),
    [("x86_64-linux-gnu", ("mulps", "paddd")), ("aarch64-linux-gnu", ("fmul\tv", "add\tv"))],
)
def test_the_host_uses_its_vectors(triple, instructions):
    source = """
        Floats, Counts = Simd[f32, Literal[4]], Simd[u32, Literal[4]]

        def main(a: Floats, b: Floats, c: Counts, d: Counts) -> tuple[Floats, Counts]:
            return a * b, c + d
    """
    assembly = build(complete(source), target=triple, emit="asm").text
    assert all(instruction in assembly for instruction in instructions)


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("a + Simd[u8, Literal[2]](1, 2)", "the other operand is declared"),
        ("a / a", "for whole numbers write '//'"),
        ("a * 1.5", "a lane is declared u32"),
        ("V(1, 2, 3)", "takes 2 numbers"),
        ("a[0] = 1", "cannot be assigned"),
        ("a < a", "has no order"),
        ("V.load(b'abcd')", "needs an Array or a Vec of u32"),
        ("a.store(TABLE)", "module constant"),
        ("x: Simd[u128, Literal[2]]", "up to 64 bits"),
    ],
)
def test_refusals(body, cause):
    refuse(
        "V = Simd[u32, Literal[2]]\nTABLE: Array[u32, Literal[2]] = [1, 2]\n"
        f"def main(a: V) -> None:\n    {body}  # refused\n",
        cause,
    )
