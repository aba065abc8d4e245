"""Enums with fields: unions of structs."""

import textwrap

import pytest

from kernels import harness
from kernels.declared import CapacityError
from kernels.harness import build, complete, machines

SHAPES = """
@struct
class Empty:
    def area(self) -> u64:
        return 0

@struct
class Square:
    side: u16

    def area(self) -> u64:
        return self.side**2

@struct
class Path:
    steps: Vec[u8, Literal[4]]
    side: u32
    closed: bool

    def area(self) -> u64:
        return sum(self.steps) * self.side

Shape = Square | Empty | Path

@struct
class Drawing:
    first: Shape
    count: u8
    second: Shape | None
    last: u16
"""


def check(snippet, *examples):
    harness.check(SHAPES + textwrap.dedent(snippet), *examples)


def refuse(snippet, cause):
    harness.refuse(SHAPES + textwrap.dedent(snippet), cause)


def square(side):
    return {"Square": {"side": side}}


def path(*steps):
    return {"Path": {"steps": list(steps), "side": 2, "closed": False}}


def drawing(first, second=None):
    return {"first": first, "count": 7, "second": second, "last": 9}


def test_a_match_of_every_variant_needs_no_default():
    check(
        """
        def main(shape: Shape | None) -> i64:
            match shape:
                case Square(0) | Empty():
                    return 0
                case Square(side=side) if side > 9:
                    return side
                case Path(steps, closed=True) as whole:
                    return len(steps) + whole.side
                case None:
                    return -1
                case Square() | Path():
                    return -shape.side
        """,
        ([square(0)], 0),
        ([square(10)], 10),
        ([square(3)], -3),
        ([path(1)], -2),
        ([None], -1),
    )


def test_isinstance_narrows():
    check(
        """
        @struct
        class Named:
            side: String[Literal[4]]

        def main(value: Square | Named | Empty, shape: Shape) -> tuple[u16, bool, bool]:
            tests = isinstance(shape, (Square, Empty)), isinstance(value, Shape)
            if isinstance(value, Named):
                return len(value.side.encode()), *tests
            if not isinstance(value, Empty):
                return value.side, *tests
            assert isinstance(shape, Path)
            return len(shape.steps), *tests
        """,
        ([{"Named": {"side": "é"}}, "Empty"], (2, True, False)),
        (["Empty", square(1)], AssertionError),
    )


def test_methods_and_fields_are_the_variants_own():
    check(
        """
        def main(shape: Shape, other: Shape) -> tuple[u64, Shape, bool, bool]:
            if not isinstance(shape, Empty):
                shape.side += 1
            return shape.area(), shape, shape == other, Empty() != other
        """,
        ([square(2), square(3)], (9, square(3), True, True)),
        ([square(2**16 - 1), "Empty"], OverflowError),
    )


def test_a_new_variant_moves_what_follows():
    check(
        """
        def main(given: Drawing, new: Shape, step: u8) -> Drawing:
            drawing = copy(given)
            drawing.second = copy(drawing.first) if step % 3 else None
            drawing.first = copy(new)
            drawing.count ^= 1
            match drawing.first:
                case Path(steps):
                    steps.append(step)
            if isinstance(drawing.second, Path):
                drawing.second.steps.insert(0, step)
            return drawing
        """,
        ([drawing(path()), path(1), 5], drawing(path(1, 5), path(5)) | {"count": 6}),
        ([drawing("Empty"), path(1, 2, 3, 4), 0], CapacityError),
    )


def test_a_local_refers_to_the_struct_that_it_was_given():
    check(
        """
        def grow(shape: Shape) -> None:
            if isinstance(shape, Square):
                shape.side += 1

        def main(given: Shape, rounds: u8) -> tuple[Square, Shape, Shape]:
            mine = Square(1)
            current: Shape = given
            loose = Empty() if rounds & 4 else mine
            for round in range(rounds % 4):
                grow(current)
                current = mine if round % 2 == 0 else loose
            return mine, given, current
        """,
        ([square(5), 3], ({"side": 3}, square(6), square(3))),
    )


def test_a_union_that_both_paths_assign():
    check(
        """
        def main(shape: Shape, other: Shape | None, again: bool) -> tuple[Shape, Shape | None]:
            mine, maybe = shape, other
            if again:
                mine, maybe = shape, other
            return mine, maybe
        """
    )


def test_lists_and_constants_of_variants():
    check(
        """
        START = Drawing(Path([1, 2], 3, True), 4, Empty(), 5)
        Shapes = Vec[Shape, Literal[5]]

        def main(shapes: Shapes, i: u8) -> tuple[Shapes, u64, Drawing]:
            kept: Shapes = [copy(s) for s in shapes if not isinstance(s, Empty)]
            kept.insert(i, copy(START.first))
            kept[-1] = Square(i) if i & 1 else Empty()
            return kept, sum(shape.area() for shape in kept) + shapes.count(Empty()), copy(START)
        """
    )


def test_the_most_variants():
    harness.check(
        "".join(f"@struct\nclass V{tag}:\n    n: u{8 << tag % 4}\n" for tag in range(256))
        + f"Any = {' | '.join(f'V{tag}' for tag in range(256))}\n"
        + "def main(pair: Array[Any, Literal[2]], new: Any) -> tuple[Any, u64, bool]:\n"
        + "    mine = copy(pair)\n"
        + "    mine[0] = copy(new)\n"
        + "    return mine[1], mine[0].n, pair[0] == new\n",
        ([[{"V255": {"n": 1}}, {"V6": {"n": 2}}], {"V0": {"n": 3}}], ({"V6": {"n": 2}}, 3, False)),
    )


def test_tags_and_lengths_are_validated():
    program = build(complete(SHAPES + "def main(shape: Shape, end: u8) -> u8:\n    return end\n"))
    valid = [b"\0\1\2", b"\1", b"\2\1\0\0\0\x09\1\0\0\0\1"]
    invalid = [b"\3", b"\xff\0\0", b"\2\0\0\0\0\1\0\0\0\2", b"\2\5\0\0\0" + bytes(10)]
    invalid += [data[:length] for data in valid for length in range(len(data))]
    invalid += [data + b"\0" for data in valid]
    for vm in machines():
        address = vm.load(program.bytes)
        assert [vm.invoke(address, data + b"\7").return_data for data in valid] == [b"\7"] * 3
        assert {vm.invoke(address, data + b"\7").code for data in invalid} == {5950}
    (shape,) = program.interface["types"]
    assert shape["name"] == "Shape"
    assert shape["type"]["variants"][:2] == [
        {"name": "Square", "fields": [{"name": "side", "type": "u16"}]},
        {"name": "Empty"},
    ]


def test_a_field_of_another_variant_is_a_type_error():
    program = build(complete(SHAPES + "def main(shape: Shape) -> u32:\n    return shape.side\n"))
    vm = machines()[0]
    assert vm.invoke(vm.load(program.bytes), b"\1").code == 5910


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("old = d.first; d.first = Empty(); return old.area()", "may have been overwritten"),
        ("old = d.second; d.first = Empty(); return old.area()", "may have moved"),
        ("mine = Square(1); d.first = mine; return 0", "Python would share this Square"),
        ("d.second = d.first; return 0", "Python would share"),
        ("given.first = Empty(); return 0", "no room"),
        ("d.first = 3; return 0", "is declared Shape, but this is int"),
        ("return d.first.radius", r"no variant of Square \| Empty \| Path has 'radius'"),
        ("return isinstance(d.count, int)", "tells the structs of a union apart"),
        ("x: u8 | Square = 1; return 0", "put each alternative in a struct"),
    ],
)
def test_refusals(body, cause):
    refuse(f"def main(given: Drawing) -> u64:\n    d = copy(given)\n    {body}  # refused\n", cause)


def test_two_orders_of_one_union_are_refused():
    refuse(
        """
        Other = Path | Empty | Square
        def main(shape: Other) -> None:  # refused
            pass
        """,
        "one type to Python, but their tags differ",
    )
