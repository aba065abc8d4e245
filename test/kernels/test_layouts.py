"""Structs with aligned fields: their offsets, and their padding."""

import re
import subprocess
from random import Random

import pytest

from kernels.harness import LEVELS, build, check, complete, machines, refuse
from toolchain import LLVM_BIN

IN_C = {
    "bool": "_Bool",
    "u8": "unsigned char",
    "i16": "short",
    "u32": "unsigned",
    "i64": "long long",
    "u128": "unsigned __int128",
    "f32": "float",
    "f64": "double",
}
POSITION = """
    @struct(layout="c")
    class Position:
        side: u8
        size: u128
        open: bool
"""


def random_structs(random, layout, count, kinds=IN_C):
    """The same structs in Python and in C, and the names of each one's fields."""
    python, c, names = "", "", []
    for number in range(count):
        python += f'@struct(layout="{layout}")\nclass S{number}:\n'
        c += f"struct {'__attribute__((packed)) ' * (layout == 'packed')}S{number} {{\n"
        names.append([f"f{position}" for position in range(random.randint(1, 5))])
        for name in names[-1]:
            kind, spelled = random.choice(list(kinds.items()))
            suffix = ""
            if number and random.random() < 0.2:
                kind = f"S{random.randrange(min(number, 4))}"
                spelled = f"struct {kind}"
            elif layout == "scalar" and kind == "u128":
                spelled = f"_Alignas(16) {spelled}"
            if random.random() < 0.3:
                length = random.randint(1, 3)
                kind, suffix = f"Array[{kind}, Literal[{length}]]", f"[{length}]"
            python += f"    {name}: {kind}\n"
            c += f"  {spelled} {name}{suffix};\n"
        c += "};\n"
    return python, c, names


def measure_in_c(declarations, names):
    """A C function that returns each struct's offsets and then its size."""
    numbers = []
    for number, fields in enumerate(names):
        numbers += [f"__builtin_offsetof(struct S{number}, {name})" for name in fields]
        numbers.append(f"sizeof(struct S{number})")
    return f"{declarations}const unsigned numbers[] = {{{', '.join(numbers)}}};\n"


def measure_in_idl(interface, count):
    entries = {entry["name"]: entry["type"]["fields"] for entry in interface["types"]}

    def size_of(type):
        match type:
            case {"array": [item, length]}:
                return length * size_of(item)
            case {"defined": {"name": name}}:
                return sum(size_of(field["type"]) for field in entries[name])
        return 1 if type == "bool" else int(type[1:]) // 8

    numbers = []
    for number in range(count):
        offset = 0
        for field in entries[f"S{number}"]:
            if not field["name"].startswith("_padding"):
                numbers.append(offset)
            offset += size_of(field["type"])
        numbers.append(offset)
    return numbers


def measure_in_header(python, count, names, triple):
    """The same numbers, as clang reads them from our header, which spells out all padding."""
    header = build(taking_all(python, count), target=triple, emit="header").text
    return ask_clang(measure_in_c(header, names), f"--target={triple}", "-ffreestanding")


def read_numbers(llvm):
    return [int(number) for number in re.findall(r"i32 (\d+)", re.search("@numbers.*", llvm)[0])]


def ask_clang(source, *flags):
    command = [LLVM_BIN / "clang", *flags, "-xc", "-", "-S", "-emit-llvm", "-o", "-"]
    return read_numbers(subprocess.check_output(command, input=source, text=True))


def taking_all(python, count):
    parameters = ", ".join(f"s{number}: S{number}" for number in range(count))
    return complete(f"{python}def main({parameters}) -> None:\n    pass\n")


@pytest.mark.parametrize("layout", ["packed", "c", "scalar"])
def test_offsets_are_clangs(layout, root):
    python, c, names = random_structs(Random(0), layout, 40)
    expected = ask_clang(measure_in_c(c, names), f"--config={root}/runtime/clang.cfg")
    assert measure_in_idl(build(taking_all(python, 40)).interface, 40) == expected


@pytest.mark.parametrize("triple", ["x86_64-linux-gnu", "aarch64-linux-gnu", "wasm32"])
def test_the_c_layout_is_the_targets(triple):
    python, c, names = random_structs(Random(1), "c", 40, IN_C | {"Address": "void *"})
    expected = ask_clang(measure_in_c(c, names), f"--target={triple}")
    source = "from sbf.unchecked import Address\n" + python
    assert measure_in_header(source, 40, names, triple) == expected


def test_std430_aligns_vectors_as_opencl_does():
    kinds = {name: IN_C[name] for name in ("u8", "i16", "u32", "f32", "f64")}
    typedefs = ""
    for lane, spelled in list(kinds.items()):
        for lanes in 2, 4:
            kinds[f"Simd[{lane}, Literal[{lanes}]]"] = f"{lane}x{lanes}"
            typedefs += f"typedef {spelled} {lane}x{lanes} [[clang::ext_vector_type({lanes})]];\n"
    python, c, names = random_structs(Random(2), "std430", 40, kinds)
    expected = ask_clang(measure_in_c(typedefs + c, names), "--target=x86_64-linux-gnu")
    assert measure_in_idl(build(taking_all(python, 40)).interface, 40) == expected


@pytest.mark.parametrize(
    ("layout", "offsets"), [("std430", [0, 16, 28, 32]), ("scalar", [0, 4, 16, 20])]
)
def test_a_number_can_follow_three_lanes_at_once(layout, offsets):
    fields = "    a: f32\n    b: Simd[f32, Literal[3]]\n    c: f32\n"
    source = taking_all(f'@struct(layout="{layout}")\nclass S0:\n{fields}', 1)
    assert measure_in_idl(build(source).interface, 1) == offsets


def test_code_uses_the_offsets_and_leaves_no_stale_padding():
    source = complete(
        POSITION
        + """
    def dirty(fill: u8) -> u64:
        junk: Array[u8, Literal[200]] = [fill] * 200
        return sum(junk)

    def make(size: u128) -> Position:
        return Position(7, size, True)

    TABLE = [Position(1, 2, False), Position(3, 4, True)]

    def main(given: Position, i: u8) -> tuple[Position, Position, Position, bool]:
        size = dirty(i + 254)
        return make(size), given, copy(TABLE[i]), given == Position(5, 6, True)
    """
    )

    def position(side, size, is_open, fill=b"\0"):
        return bytes([side]) + fill * 7 + size.to_bytes(16, "little") + bytes([is_open]) + fill * 7

    for level in LEVELS:
        program = build(source, level)
        for vm in machines():
            outcome = vm.invoke(vm.load(program.bytes), position(5, 6, 1, b"\xaa") + b"\1")
            expected = position(7, 51000, 1) + position(5, 6, 1) + position(3, 4, 1) + b"\1"
            assert outcome.return_data == expected
    (entry,) = program.interface["types"]
    assert (entry["repr"], entry["serialization"]) == ({"kind": "c"}, "bytemuck")


def test_equality_ignores_padding():
    source = complete(
        POSITION
        + """
    from sbf import unchecked

    @struct
    class Pair:
        both: Array[Position, Literal[2]]

    def main(data: bytes) -> tuple[bool, bool]:
        pair = unchecked.cast(Pair, unchecked.address_of(data))
        clean = Pair([Position(0, 0, False), Position(0, 0, False)])
        return pair == clean, pair.both[0] != pair.both[1]
    """
    )
    vm = machines()[0]
    address = vm.load(build(source).bytes)
    for changed in range(64):
        data = bytes(changed) + b"\1" + bytes(63 - changed)
        is_field = changed % 32 in (0, *range(8, 25))
        outcome = vm.invoke(address, (64).to_bytes(4, "little") + data)
        assert outcome.return_data == bytes([not is_field, is_field])


def test_aligned_structs_mean_the_same():
    check(
        POSITION
        + """
    @struct(layout="scalar")
    class Book:
        tag: i16
        positions: Array[Position, Literal[3]]
        total: u256

    def main(book: Book, extra: Vec[Position, Literal[2]], i: u8) -> tuple[Book, bool]:
        for position in extra:
            book.positions[i % 3] = copy(position)
            book.total += position.size
        book.positions[1].open = book.tag < 0
        return book, book.positions[0] in extra
    """
    )


@pytest.mark.parametrize(
    ("field", "cause"),
    [("u8 | None", "its size varies"), ("Array[tuple[u8, u64], Literal[2]]", "a tuple is packed")],
)
def test_what_cannot_be_aligned(field, cause):
    refuse(
        f"""
        @struct(layout="c")
        class Wrong:
            field: {field}  # refused

        def main(wrong: Wrong) -> None:
            pass
        """,
        cause,
    )


def test_an_unknown_layout():
    refuse('@struct(layout="C")  # refused\nclass Wrong:\n    x: u8\n', "one of 'packed', 'c'")
