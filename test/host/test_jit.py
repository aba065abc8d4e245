"""Calling a kernel from Python runs machine code, on Python's own values."""

import copy
import enum
import hashlib
import math
import re
from random import Random
from typing import Annotated, Literal, NamedTuple

import numpy as np
import pytest
from solders import pubkey

import sbf
from host.Inputs import pricing
from host.Inputs.pricing import Order, Side
from sbf import (
    Array,
    Bytes,
    Pubkey,
    String,
    Vec,
    errors,
    f32,
    f64,
    i8,
    i256,
    kernel,
    struct,
    u8,
    u16,
    u64,
    u128,
    u256,
)
from sbf.fixed import Wad


class Level(enum.IntEnum):
    LOW = 10
    HIGH = 20


class Range(NamedTuple):
    low: i8
    high: u128


@struct(layout="c")
class Padded:
    flag: bool
    wide: u128
    last: u16


@struct
class Everything:
    name: String[Literal[6]]
    key: Pubkey
    ratio: f32
    level: Level | None
    ranges: Vec[Range, Literal[3]]
    grid: Array[Array[i256, Literal[2]], Literal[2]]
    padded: Padded
    tag: Bytes[Literal[2]]


def make_everything():
    ranges, grid = [Range(-128, 2**128 - 1)], [[-(2**255), 2**255 - 1], [-1, 0]]
    key = Pubkey(bytes(range(32)))
    return Everything("héllo", key, 0.5, Level.HIGH, ranges, grid, Padded(True, 2**100, 7), b"\0x")


def make_book():
    return [Order(10 * n, n, Side.BID) for n in (1, 2, 3)]


@kernel
def same(value: Everything) -> Everything:
    return value


@kernel
def change(value: Everything) -> None:
    value.name = "x"
    value.ranges.append(Range(1, 2))
    value.level = None
    value.grid[1][0] -= 1
    value.padded.last += 1


@kernel
def mix(small: u8, /, ratio: f64 = 1.0, *, flag: bool = False, text: str = "") -> f64:
    return float(small + flag + len(text.encode())) * ratio


Table = Array[Array[u16, Literal[3]], Literal[2]]


@kernel
def add_rows(target: Table, source: Table) -> None:
    for row in range(2):
        for column in range(3):
            target[row][column] += source[row][column]


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("swap_out", (1000, 50_000, 80_000, 30)),
        ("swap_out", (2**64 - 1, 2**64 - 1, 2**64 - 1, 0)),
        ("mul_div", (2**256 - 1, 2**255 + 3, 2**256 - 2)),
        ("split", (-(2**127), 2**63 - 1, -128)),
        ("flip", (Side.BID,)),
        ("repeat", (b"ab", 100)),
        ("repeat", (b"", 0)),
    ],
)
def test_results_are_pythons(name, arguments):
    function = getattr(pricing, name)
    result, expected = function(*arguments), function.py_func(*arguments)
    assert repr(result) == repr(expected)


@pytest.mark.parametrize(
    ("name", "arguments", "error"),
    [
        ("mul_div", (2**255, 2, 1), OverflowError),
        ("mul_div", (1, 2, 0), ZeroDivisionError),
        ("fill", (make_book(), Order(0, 0, Side.ASK), 3), IndexError),
        ("swap_out", (1, 1, 1, 10_001), AssertionError),
        ("withdraw", (0, 10**13), pricing.TooLarge),
        ("withdraw", (0, 1), errors.InsufficientFunds),
        ("push", ([1, 2, 3, 4], 5), errors.CapacityError),
        ("repeat", (bytes(1000), 100), MemoryError),
    ],
)
def test_errors_are_those_of_the_chain(name, arguments, error):
    with pytest.raises(error) as raised:
        getattr(pricing, name)(*arguments)
    assert raised.type is error


def test_py_func_checks_nothing_and_plain_python_reaches_callees():
    @kernel
    def double(x: u8) -> u8:
        return 2 * x

    @kernel
    def outer(x: u8) -> u64:
        return double(x)

    assert double.py_func(200) == 400
    with sbf.plain_python():
        assert outer(200) == 400
    with pytest.raises(OverflowError):
        outer.py_func(200)


def test_an_error_with_a_constructor_of_its_own():
    class Slippage(Exception):
        def __init__(self, wanted, got):
            super().__init__(wanted - got)

    @kernel
    def check(got: u64) -> None:
        raise Slippage(1, got)

    with pytest.raises(Slippage):
        check(0)


def test_every_type_goes_there_and_back():
    given = make_everything()
    assert repr(same(given)) == repr(given)

    @kernel
    def pair(both: tuple[Range, bytes], rate: Wad) -> tuple[bytes, Range, Wad]:
        return both[1][1:], both[0], rate

    long = bytes(range(256)) * 1000
    assert pair((Range(-1, 2), long), Wad(5)) == (long[1:], Range(-1, 2), Wad(5))


def test_int_is_exact():
    @kernel
    def square(x: int, y: int | None) -> tuple[int, int | None]:
        return x * x, y

    assert square(-(2**250), -3) == (2**500, -3)
    assert square(0, None) == (0, None)
    with pytest.raises(OverflowError):
        square(2**300, None)


def test_long_division_at_the_edges_of_words(fuzz_scale):
    @kernel
    def divide(a: u256, b: u256, c: u256) -> tuple[int, u256, u128, u128]:
        low, word = a & 2**128 - 1, c % 2**128 | 1
        return a * (b >> 1) // c, a * b % c, low // word, low % word

    random = Random(0)
    edges = [0, 0, 1, 2, 2**32, 2**63 - 1, 2**63, 2**63 + 1, 2**64 - 2, 2**64 - 1]
    for _ in range(30_000 * fuzz_scale):
        words = [random.choice([*edges, random.getrandbits(64)]) for _ in range(12)]
        a, b, c = (sum(w << 64 * n for n, w in enumerate(words[k::3])) for k in range(3))
        c = c >> random.choice([0, 64, 128, 130]) or 1
        assert divide(a, b, c) == divide.py_func(a, b, c)


def test_floats_round_at_f32():
    root = math.sqrt(f32(0.1) * 7.0 / 365.0)
    assert pricing.spread(0.1, 7) == (root, f32(root), math.floor(root * 1e20))


def test_the_caller_sees_changes():
    given, expected = make_everything(), make_everything()
    ranges, row, padded = given.ranges, given.grid[1], given.padded
    change(given)
    change.py_func(expected)
    assert given == expected
    assert (ranges, row, padded) == (expected.ranges, expected.grid[1], expected.padded)

    items = [1, 2]
    assert (pricing.push(items, 3), items) == (None, [1, 2, 3])
    assert (pricing.push(items, None), items) == (3, [1, 2])


def test_changes_before_an_error_stay():
    target = [[1, 1, 65535], [1, 1, 1]]
    with pytest.raises(OverflowError):
        add_rows(target, [[1, 1, 1], [1, 1, 1]])
    assert target == [[2, 2, 65535], [1, 1, 1]]


def test_a_struct_that_was_replaced_is_left_as_it_was():
    @kernel
    def replace(book: pricing.Book) -> None:
        book[0] = Order(0, 0, Side.ASK)

    book = make_book()
    first, second = book[:2]
    replace(book)
    assert (book[0], first) == (Order(0, 0, Side.ASK), make_book()[0])
    assert book[1] is second


def test_numpy_arrays_are_changed_in_place():
    target, source = np.zeros((2, 3), np.uint16), np.arange(6, dtype=np.uint16).reshape(2, 3)
    add_rows(target, source)
    assert target.tolist() == source.tolist()
    wide = np.zeros((3, 4), np.uint16)
    add_rows(wide[:, ::-2].T, source)
    assert wide.tolist() == [[0, 3, 0, 0], [0, 4, 0, 1], [0, 5, 0, 2]]


def test_numpy_arrays_of_any_length():
    @kernel
    def double(items: Vec[u16]) -> u64:
        for index in range(len(items)):
            items[index] *= 2
        return len(items)

    for count in 0, 1, 1000:
        items = np.arange(count, dtype=np.uint16)
        assert double(items) == count and items.tolist() == list(range(0, 2 * count, 2))
    with pytest.raises(ValueError, match="'items' must have the shape"):
        double(np.zeros((2, 2), np.uint16))
    with pytest.raises(errors.CapacityError, match="'items' must have a length of at most 4"):
        pricing.push(np.zeros(5, np.uint16), 1)
    with pytest.raises(ValueError, match="pass a list"):
        pricing.push(np.zeros(2, np.uint16), 1)


def test_a_long_vector_grows():
    @kernel
    def grow(items: Vec[u64, Literal[1_000_000]], count: u16) -> None:
        for number in range(count):
            items.append(number)

    items = [7]
    grow(items, 5000)
    assert items == [7, *range(5000)]


def test_optional_bytes_and_text():
    @kernel
    def swap(data: bytes | None, text: str | None) -> tuple[str | None, bytes | None]:
        return text, data

    assert swap(b"ab", None) == (None, b"ab")
    assert swap(None, "é") == ("é", None)


def test_overlap_is_refused():
    book, row, array = make_book(), [0, 0, 0], np.zeros((3, 3), np.uint16)
    before = copy.deepcopy(book)
    with pytest.raises(ValueError, match="'book' and 'taken' overlap"):
        pricing.fill(book, book[1], 1)
    with pytest.raises(ValueError, match="'target', which holds one list or struct twice"):
        add_rows([row, row], [[1, 1, 1], [1, 1, 1]])
    with pytest.raises(ValueError, match="'target' and 'source' overlap"):
        add_rows(array[:2], array[1:])
    assert book == before
    add_rows(array[:2], [row, row])


def test_keywords_and_defaults():
    assert mix(1) == 1.0
    assert mix(np.uint64(1), text="é", flag=np.True_, ratio=np.float32(0.5)) == 2.0
    assert mix(True, **{"".join(["ra", "tio"]): 3}) == 3.0


def broken(**fields):
    value = make_everything()
    vars(value).update(fields)
    return value


class Shrinking:
    def __init__(self, items):
        self.items = items
        items[0] = self

    def __index__(self):
        self.items.clear()
        return 0


ROWS = [[0] * 3, [0] * 3]
# fmt: off
BAD_CALLS = [
    (lambda: add_rows(np.ma.zeros((2, 3), np.uint16), []), TypeError, "with no mask"),
    (lambda: add_rows(np.zeros((2, 3), ">u2"), []), TypeError, "not big-endian uint16"),
    (lambda: mix(), TypeError, "missing the argument 'small'"),
    (lambda: mix(small=1), TypeError, "unexpected keyword argument 'small'"),
    (lambda: mix(1, 1.0, True), TypeError, "takes 2 by position, but 3"),
    (lambda: mix(1, 1.0, ratio=1.0), TypeError, "multiple values for argument 'ratio'"),
    (lambda: mix(1.0), TypeError, "'small' must be u8, not float"),
    (lambda: mix(None), TypeError, "'small' must be u8, not NoneType"),
    (lambda: mix(np.arange(3)), TypeError, "'small' must be u8, not numpy.ndarray; for a batch"),
    (lambda: mix(256), OverflowError, "'small' does not fit u8: 256"),
    (lambda: mix(-1), OverflowError, "'small' does not fit u8: -1"),
    (lambda: mix(10**9000), OverflowError, "'small' does not fit u8"),
    (lambda: mix(1, "1"), TypeError, "'ratio' must be float, not str"),
    (lambda: mix(1, 2**53 + 1), OverflowError, "'ratio' is an integer that no float equals"),
    (lambda: mix(1, 10**400), OverflowError, "'ratio' is an integer that no float equals"),
    (lambda: mix(1, flag=1), TypeError, "'flag' must be bool, not int"),
    (lambda: mix(1, text=b""), TypeError, "'text' must be str, not bytes"),
    (lambda: mix(1, text="\ud800"), ValueError, "'text' cannot be encoded"),
    (lambda: pricing.mul_div(-1, 0, 0), OverflowError, "'a' does not fit u256"),
    (lambda: pricing.mul_div(0, 2**256, 0), OverflowError, "'b' does not fit u256"),
    (lambda: pricing.split(2**127, 0, 0), OverflowError, "'a' does not fit i128"),
    (lambda: pricing.repeat("ab", 1), TypeError, "'data' must be bytes, not str"),
    (lambda: pricing.flip("bid"), TypeError, "'side' must be Side, not str"),
    (lambda: same(make_book()[0]), TypeError, "'value' must be Everything, not Order"),
    (lambda: same(object.__new__(Everything)), TypeError, "'value.name' is missing"),
    (lambda: same(broken(name="héllo!")), errors.CapacityError, "'value.name' must have a length"),
    (lambda: same(broken(key=b"")), ValueError, "'value.key' must have a length of 32, not 0"),
    (lambda: same(broken(level=10)), TypeError, "'value.level' must be Level, not int"),
    (lambda: same(broken(ranges=[(1, 2)])), TypeError, "'value.ranges[0]' must be Range"),
    (lambda: same(broken(ranges=[Range(128, 0)])), OverflowError, "'value.ranges[0].low' does"),
    (lambda: same(broken(grid=[[0, 0], [0]])), ValueError, "'value.grid[1]' must have a length"),
    (lambda: add_rows(((0,) * 3,) * 2, ROWS), TypeError, "'target' must be Array"),
    (lambda: add_rows([Shrinking([0] * 3).items, [0] * 3], ROWS), RuntimeError, "'target[0]' chan"),
    (lambda: add_rows(np.zeros((2, 3)), ROWS), TypeError, "'target' must have the dtype uint16, n"),
    (lambda: add_rows(np.zeros((2, 3), ">u2"), ROWS), TypeError, "'target' must have the dtype"),
    (lambda: add_rows(np.zeros((2, 3), "M8[s]"), ROWS), TypeError, "'target' must have the dtype"),
    (lambda: add_rows(np.zeros(6, "u2"), ROWS), ValueError, "the shape (2, 3), not (6,)"),
    (lambda: add_rows(np.zeros((), "u2"), ROWS), ValueError, "the shape (2, 3), not ()"),
    (lambda: add_rows(np.frombuffer(bytes(12), "u2").reshape(2, 3), ROWS), ValueError, "read-only"),
]
# fmt: on


@pytest.mark.parametrize(("call", "error", "message"), BAD_CALLS)
def test_a_bad_argument_is_named(call, error, message):
    with pytest.raises(error, match=re.escape(message)):
        call()


def test_logs_are_printed(capsys):
    assert pricing.greet("wörld") == "hello wörld"
    assert capsys.readouterr().out == "greeting wörld\n"


def test_hashes_and_addresses():
    from solders.keypair import Keypair

    for length in 0, 1, 55, 56, 63, 64, 65, 135, 136, 137, 1000:
        data = bytes(n % 251 for n in range(length))
        assert pricing.digests(data[:7], data[7:])[0] == hashlib.sha256(data).digest()
    program = Keypair.from_seed(bytes(32)).pubkey()
    for seed in (bytes([n]) * n for n in range(24)):
        address, bump = pubkey.Pubkey.find_program_address([b"vault", seed], program)
        assert pricing.derive(seed, Pubkey(bytes(program))) == (bytes(address), bump)


def test_keccak_is_that_of_the_chain(vm):
    from sbf.run import call

    program = sbf.compile(pricing.digests)
    address = vm.load(program.bytes)
    for length in 0, 135, 136, 137, 300:
        data = bytes(n % 251 for n in range(length))
        expected = call(vm, address, program.interface, [data[:3], data[3:]]).value[1]
        assert pricing.digests(data[:3], data[3:])[1] == bytes(expected)


def test_what_only_the_chain_has_is_refused_at_its_line():
    @kernel
    def now() -> u64:
        return sbf.sysvars.clock().slot

    line = now.py_func.__code__.co_firstlineno + 2
    with pytest.raises(sbf.CompileError, match=rf"test_jit.py:{line}:.*only on chain"):
        now()


def test_a_frame_larger_than_the_stack():
    size = 4_000_000

    @kernel
    def sieve(step: u64) -> u64:
        marks: Annotated[Array[u64], size] = [0] * size
        for index in range(0, size, 7):
            marks[index * step % size] = 1
        return sum(marks)

    assert sieve(1) == len(range(0, size, 7))


def test_methods():
    @struct
    class Counter:
        count: u8

        @kernel
        def bump(self, step: u8) -> None:
            self.count += step

    counter = Counter(250)
    counter.bump(5)
    with pytest.raises(OverflowError):
        counter.bump(1)
    assert counter.count == 255


def test_an_optional_argument_changes_in_place_while_its_type_is_replaced():
    @struct
    class Point:
        x: u8

    @struct
    class Line:
        start: Point

    @kernel
    def move(point: Point | None, line: Line) -> None:
        if point is not None:
            point.x += 1
        line.start = Point(9)

    point, start = Point(1), Point(5)
    line = Line(start)
    move(point, line)
    assert (point, start, line.start) == (Point(2), Point(5), Point(9))
