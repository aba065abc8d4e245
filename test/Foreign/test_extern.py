"""Kernels call functions of other inputs, and are called by them, in the VM."""

import re
import textwrap

import pytest

import sbf
from kernels.harness import LEVELS, PRELUDE, machines
from sbf.run import call

IMPORTS = """\
from typing import NoReturn
from sbf import ConstPointer, Pointer, Simd, extern, llvm_ir, unchecked
from sbf.foreign import zeros

class Side(Enum):
    Bid = "b"
    Ask = "a"

@struct(layout="c")
class Order:
    side: Side
    is_open: bool
    price: u64
"""
ORDER = "#include <stdint.h>\ntypedef struct { uint8_t side, is_open; uint64_t price; } Order;\n"


@pytest.fixture
def build(tmp_path):
    """`others` maps a suffix to the text of another input."""

    def run(python, options=(), **others):
        (tmp_path / "case.py").write_text(PRELUDE + IMPORTS + textwrap.dedent(python))
        for suffix, text in others.items():
            (tmp_path / f"other.{suffix}").write_text(ORDER * (suffix == "c") + text)
        inputs = [tmp_path / "case.py", *(tmp_path / f"other.{suffix}" for suffix in others)]
        return sbf.compile(inputs, **{"entry": "main", **dict(options)})

    return run


@pytest.fixture
def check(build):
    """Each case is the arguments of `main`, and its result or the name of its error."""

    def run(python, cases, **others):
        for level in LEVELS:
            program = build(python, {"opt": level}, **others)
            for vm in machines():
                address = vm.load(program.bytes)
                results = [call(vm, address, program.interface, given) for given, _ in cases]
                assert [r.error or r.value for r in results] == [wanted for _, wanted in cases]

    return run


@pytest.fixture
def refuse(build, tmp_path):
    """Expects an error that matches `cause` at the line that says `refused`."""

    def run(python, cause, **others):
        with pytest.raises(sbf.CompileError) as caught:
            build(python, **others)
        text = (tmp_path / "case.py").read_text()
        assert re.search(cause, caught.value.message), caught.value
        where = caught.value.file, caught.value.line
        assert where == (str(tmp_path / "case.py"), text[: text.index("refused")].count("\n") + 1)
        return caught.value

    return run


@pytest.mark.parametrize(
    "other",
    [
        {"c": "int64_t subtract(int8_t a, uint32_t b) { return (int64_t)a - b; }"},
        {"s": ".globl subtract\nsubtract:\n  mov64 r0, r1\n  sub64 r0, r2\n  exit\n"},
        {
            "ll": "define i64 @subtract(i8 %a, i32 %b) {\n  %x = sext i8 %a to i64\n"
            "  %y = zext i32 %b to i64\n  %r = sub i64 %x, %y\n  ret i64 %r\n}"
        },
    ],
    ids=lambda other: next(iter(other)),
)
def test_each_kind_of_input_supplies_a_function(check, other):
    python = """
        @extern(name="subtract")
        def minus(a: i8, b: u32 = 1) -> i64: ...

        @kernel
        def main(a: i64, b: u32) -> i64:
            return minus(b=b, a=a) * 2 + minus(0)
    """
    cases = [([-128, 2**32 - 1], (-128 - 2**32 + 1) * 2 - 1), ([128, 0], "OverflowError")]
    check(python, cases, **other)


def test_pointers_bytes_and_text(check):
    python = """
        TABLE: Array[u32, Literal[3]] = [10, 20, 30]

        @extern
        def total(items: ConstPointer[u32], count: u64) -> u64: ...
        @extern
        def bump(order: Pointer[Order], counts: Array[u32, Literal[2]]) -> None: ...
        @extern
        def last(data: bytes, key: Pubkey) -> u8: ...
        @extern
        def strlen(text: str) -> u64: ...
        @extern
        def memchr(data: ConstPointer[object], byte: i32, size: u64) -> unchecked.Address: ...
        @extern
        def wide(x: u256, y: i128) -> i256: ...

        @kernel
        def main(data: bytes, key: Pubkey) -> tuple[u64, u64, u64, u8, u64, u64, i256]:
            order = zeros(Order)
            counts: Array[u32, Literal[2]] = [1, 2]
            bump(order, counts)
            bump(None, counts)
            found = memchr(data, 99, len(data)) - unchecked.address_of(data)
            return (
                total(TABLE, 3) + total([len(data), 4], 2),
                total(counts, 2),
                order.price,
                last(data, key),
                strlen(f"{len(data)} é"),
                found,
                wide(2**200 + 5, -1),
            )
    """
    c = """
        typedef struct { uint64_t words[4]; } Words;
        uint64_t total(const uint32_t *items, uint64_t count) {
          return count ? items[0] + total(items + 1, count - 1) : 0;
        }
        void bump(Order *order, uint32_t *counts) { if (order) order->price += 7; counts[1] *= 5; }
        uint8_t last(const uint8_t *data, unsigned long size, const uint8_t *key) {
          return data[size - 1] + key[31];
        }
        Words wide(Words x, __int128 y) { x.words[3] = y >> 64; return x; }
    """
    check(python, [([b"abcd", bytes(range(32))], (68, 51, 7, 131, 4, 2, 5 - 2**192))], c=c)


def test_what_comes_from_outside_is_checked(check):
    python = """
        @extern
        def as_side(number: u32) -> Side: ...
        @extern
        def as_bool(number: u32) -> bool: ...
        @extern
        def is_ask(side: Side, invert: bool) -> bool: ...
        @extern
        def make(side: u8, is_open: u8) -> Order: ...
        @extern
        def spoil(orders: Pointer[Order], is_open: u8) -> None: ...
        @extern
        def leave() -> NoReturn: ...

        @kernel
        def main(which: u8, number: u32) -> bool:
            orders: Array[Order, Literal[2]] = [Order(Side.Bid, False, 0) for _ in range(2)]
            match which:
                case 0:
                    return is_ask(as_side(number), False)
                case 1:
                    return as_bool(number)
                case 2:
                    return make(number, 1) == Order(Side.Ask, True, 9)
                case 3:
                    spoil(orders, number)
                    return orders[1] == Order(Side.Bid, True, 0)
            leave()
    """
    c = """
        #include <string.h>
        enum side { BID, ASK };
        enum side as_side(uint32_t number) { return number; }
        int as_bool(uint32_t number) { return number; }
        _Bool is_ask(enum side side, _Bool invert) { return (side == ASK) != invert; }
        Order make(uint8_t side, uint8_t is_open) {
          Order made;
          memset(&made, 0xaa, sizeof made);
          made.side = side, made.is_open = is_open, made.price = 9;
          return made;
        }
        void spoil(Order *orders, uint8_t is_open) {
          orders[1].is_open = is_open, ((uint8_t *)&orders[1])[5] = 0xaa;
        }
        void leave(void) {}
    """
    cases = [([which, n], [False, True, "ValueError"][n]) for which in range(4) for n in range(3)]
    cases += [([0, 256], "ValueError"), ([1, 257], "ValueError"), ([4, 0], "RuntimeError")]
    check(python, cases, c=c)


def test_a_syscall_can_be_declared(build):
    program = build("""
        @extern
        def sol_log_(text: bytes) -> None: ...

        @kernel
        def main() -> None:
            sol_log_(b"hello")
    """)
    vm = machines()[0]
    assert call(vm, vm.load(program.bytes), program.interface, []).outcome.messages == ["hello"]


MAIN = "\n@kernel\ndef main() -> None:\n    f(Order(Side.Bid, True, 1))\n"


@pytest.mark.parametrize(
    "c",
    [
        "uint32_t f(Order o) { return 0; }",
        "uint64_t f(const Order *o) { return 0; }",
        "double f(Order o) { return 0; }",
        "uint64_t f(Order o, int more) { return 0; }",
    ],
)
def test_a_declaration_must_match_its_definition(refuse, c):
    python = "@extern\ndef f(order: Order) -> u64: ...  # refused" + MAIN
    assert "other.c:3" in str(refuse(python, "but it is defined as", c=c))


@pytest.mark.parametrize(
    ("declaration", "cause"),
    [
        ("def f(order: Order) -> u64: ...", "undefined symbol 'f'"),
        ("def f(order: Order) -> bytes: ...", "returns a number"),
        ("def f(order: Order) -> tuple[u8, u8]: ...", "returns a number"),
        ("def f(order: Order | None) -> None: ...", "no counterpart"),
        ("def f(order: Order, n: int = 1) -> None: ...", "no counterpart"),
        ("def f(order: Pointer[Simd[u8, Literal[2]]]) -> None: ...", "no counterpart"),
        ("def f(order: Order) -> Color: ...", "not its value"),
        ("def f(order: Order) -> u8: return 1", "would never run"),
    ],
)
def test_declarations_that_are_refused(refuse, declaration, cause):
    color = "class Color(IntEnum):\n    RED = 4\n"
    refuse(f"{color}@extern\n{declaration}  # refused{MAIN}", cause)


@pytest.mark.parametrize(
    ("mark", "cause"),
    [
        ('extern("f")', "write @extern"),
        ('extern(name="llvm.trap")', "@llvm_ir"),
        ("llvm_ir", "string"),
    ],
)
def test_marks_that_are_refused(refuse, mark, cause):
    refuse(f"@{mark}  # refused\ndef f(order: Order) -> None: ...{MAIN}", cause)


@pytest.mark.parametrize(
    ("argument", "cause"),
    [("b'abc'", r"declared Pointer\[u32\], but"), ("7", "pass an Array of u32"), ("T", "constant")],
)
def test_pointers_that_are_refused(refuse, argument, cause):
    refuse(
        f"""
        T: Array[u32, Literal[1]] = [1]

        @extern
        def f(items: Pointer[u32]) -> None: ...

        @kernel
        def main() -> None:
            f({argument})  # refused
        """,
        cause,
    )


def test_bodies_in_ir(check):
    python = '''
        @llvm_ir("""
          %both = call {i256, i1} @llvm.uadd.with.overflow.i256(i256 %a, i256 %b)
          ret {i256, i1} %both
        """)
        def add(a: u256, b: u256) -> tuple[u256, bool]: ...

        @llvm_ir("""
        @scale = constant float 0.5
        define float @half(float %x) {
          %scale = load float, ptr @scale
          %result = fmul float %x, %scale
          ret float %result
        }""")
        def half(x: f32) -> f32: ...

        @llvm_ir("""
          %price = getelementptr i8, ptr %order, i64 8
          store i64 %données.length, ptr %price
          %first = load i8, ptr %données
          ret i8 %first
        """.replace("%données.length", '%"données.length"').replace("%données", '%"données"'))
        def fill(order: Order, données: bytes) -> Side: ...

        @kernel
        def main(a: u256, data: bytes) -> tuple[u256, bool, f64, Side, u64]:
            order = Order(Side.Bid, True, 0)
            return *add(a, 2), half(3.0), fill(order, data), order.price
    '''
    check(python, [([2**256 - 1, b"\1\0"], (1, True, 1.5, "Ask", 2)), ([0, b"\2"], "ValueError")])


def test_short_vectors_in_ir(check):
    python = """
        Lanes = Simd[u32, Literal[3]]

        @llvm_ir("%sum = add <3 x i32> %a, %a ret <3 x i32> %sum")
        def main(a: Lanes) -> Lanes: ...
    """
    check(python, [([[1, 2, 2**31]], [2, 4, 0])])


@pytest.mark.parametrize(
    ("body", "cause", "column"),
    [
        ('"""\n  %y = add i64 %x, 1\n  ret i64 %z ; refused\n"""', "undefined value '%z'", 11),
        ('"""\\\n  %y = frob i64 %x ; refused\n  ret i64 %y"""', "expected instruction", 8),
        ('"ret i32 1 ; refused"', "result type 'i64'", 15),
        ('"%y = add i64 %x, 1\\nret i64 %z ; refused"', "undefined value", 10),
        ('""" ; refused\n  %y = add i64 %y, 1\n  ret i64 %y"""', "invalid LLVM IR", 10),
        ('"define i8 @main() { ret i8 0 } ; refused"', "must define '@main'", 10),
        ('"" "" ""  # refused\n', "basic block", 10),
    ],
)
def test_errors_in_ir_are_located(refuse, body, cause, column):
    assert refuse(f"@llvm_ir({body})\ndef main(x: u64) -> u64: ...", cause).column == column


def test_c_calls_a_kernel_that_calls_c(check):
    python = """
        @extern
        def apply(side: u8, price: u64, result: Pointer[u64]) -> u64: ...
        @extern
        def twice(x: u64) -> u64: ...

        @kernel
        def value(order: Order, size: u128) -> u64:
            order.is_open = False
            return twice(order.price) * size

        @kernel
        def strlen(text: object) -> u64:
            return 1

        @kernel
        def describe(n: u8) -> str | None:
            return "some" if n else None

        @kernel
        def main(side: u8, price: u64) -> tuple[u64, u64]:
            result: Array[u64, Literal[1]] = [0]
            return apply(side, price, result), result[0]
    """
    c = """
        uint64_t value(Order *order, const unsigned __int128 *size, uint64_t *result);
        uint64_t twice(uint64_t x) { return 2 * x; }
        uint64_t apply(uint8_t side, uint64_t price, uint64_t *result) {
          Order order = {side, 1, price};
          unsigned __int128 size = 3;
          uint64_t error = value(&order, &size, result);
          return error ? error : order.is_open;
        }
    """
    check(python, [([1, 7], (0, 42)), ([1, 2**62], (5900, 0)), ([2, 7], (5903, 0))], c=c)
