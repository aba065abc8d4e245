"""`Kernel.map` gives what a loop of calls gives."""

import re
import signal
import threading
from random import Random
from typing import Literal

import numpy as np
import pytest

from host.Inputs import pricing
from sbf import Array, f32, f64, i32, i64, i128, kernel, log, u8, u32, u64, u256
from sbf.batch import from_words, to_words

COUNT = 300_001


@kernel
def scale(value: i32, factor: i32, divisor: i32) -> i32:
    return value * factor // divisor


@kernel
def blend(a: f32, b: f64) -> tuple[f64, bool]:
    return a * b + b, a < b


def ints(*shape):
    return np.random.default_rng(1).integers(1, 1000, shape, np.int32)


@pytest.mark.parametrize("threads", [None, 1, 3])
def test_a_long_batch(threads):
    values, divisors = ints(COUNT) - 500, ints(COUNT)[::-1]
    result = scale.map(values, 7, divisor=divisors, threads=threads)
    assert result.dtype == np.int32
    assert np.array_equal(result, values * 7 // divisors)


@pytest.mark.parametrize(
    ("a", "b"),
    [
        (ints(0), ints(1)),
        (ints(), ints()),
        (ints(4, 1, 3), ints(5, 1)),
        (ints(40, 50).T, ints(50, 40)),
        (ints(40, 50)[::3, 10:20], ints(10)),
        (np.frombuffer(b"\0" + ints(99).tobytes(), np.int32, offset=1), ints(99)),
    ],
)
def test_shapes_broadcast(a, b):
    result = scale.map(np.asarray(a), np.asarray(b), 2)
    assert result.shape == np.shape(a * b) and np.array_equal(result, a * b // 2)


@kernel
def offset(a: i64, b: i64, c: u64, d: u64) -> tuple[i64, i64, u64, u64]:
    return a + b, a - b, c + d, c - d


def test_checks_are_made_in_vectors():
    for vectorised in offset, blend:
        assert re.search(r"store <\d+ x ", vectorised.show("llvm", batch=True))
    signed = [0, 1, -1, 2**62, -(2**62), 2**63 - 1, -(2**63)]
    unsigned = [0, 1, 2**63, 2**64 - 1]
    cases = [(a, b, 1, 1) for a in signed for b in signed]
    for case in cases + [(0, 0, c, d) for c in unsigned for d in unsigned]:
        columns = [np.zeros(2000, kind) for kind in ("i8", "i8", "u8", "u8")]
        for column, number in zip(columns, case, strict=True):
            column[500] = number
        try:
            expected = offset(*case)
        except OverflowError:
            with pytest.raises(OverflowError):
                offset.map(*columns)
        else:
            assert tuple(result[500] for result in offset.map(*columns)) == expected


def test_floats_keep_their_bits():
    a = np.array([0.1, -0.0, np.inf, -np.nan, 1e30] * 40, np.float32)
    b = np.linspace(-3, 3, len(a))
    b[2] = 0
    sums, less = blend.map(a, b)
    expected = [blend(x, y) for x, y in zip(a, b, strict=True)]
    assert sums.tobytes() == np.array([each[0] for each in expected]).tobytes()
    assert sums[3].tobytes() == np.float64("nan").tobytes()
    assert less.tolist() == [each[1] for each in expected]


@pytest.mark.parametrize("threads", [1, 4])
@pytest.mark.parametrize("first", [0, 77, COUNT // 2, COUNT - 2])
def test_the_first_error_wins(first, threads):
    values, divisors = ints(COUNT), ints(COUNT)
    values[first], divisors[first] = 2**31 - 1, 1
    divisors[first + 1 :] = 0
    out = np.zeros(COUNT, np.int32)
    with pytest.raises(OverflowError) as raised:
        scale.map(values, 2, divisors, out=out, threads=threads)
    assert raised.value.index == first
    assert np.array_equal(out[:first], values[:first] * 2 // divisors[:first])


def test_an_error_has_its_class_and_its_place():
    amounts = np.zeros((3, 4), np.uint64)
    amounts[2, 1] = 10**13
    with pytest.raises(pricing.TooLarge) as raised:
        pricing.withdraw.map(5, amounts)
    assert raised.value.index == (2, 1)


def test_out_may_be_an_input():
    values = ints(1000)
    expected = values[::-1] * 3
    assert scale.map(values[::-1], 3, 1, out=values) is values
    assert np.array_equal(values, expected)


def test_wide_integers():
    random = Random(0)
    a, b = ([random.getrandbits(random.randint(1, 250)) for _ in range(500)] for _ in "ab")
    divisor = 2**249 + 12345
    result = pricing.mul_div.map(to_words(a, u256), to_words(b, u256), divisor)
    assert from_words(result, u256) == [x * y // divisor for x, y in zip(a, b, strict=True)]
    assert from_words(to_words([-1, 2**127 - 1], i128), i128) == [-1, 2**127 - 1]
    assert from_words(to_words([], i128), i128) == []


def test_structs_and_arrays_are_items_and_can_change():
    books = np.zeros(50, pricing.fill.dtype("book"))
    books["price"], books["size"] = 7, 100
    indices = np.arange(50, dtype=np.uint8) % 3
    values = pricing.fill.map(books, pricing.Order(0, 40, pricing.Side.ASK), indices)
    assert values.tolist() == [280] * 50
    assert books["size"][:2].tolist() == [[60, 100, 100], [100, 60, 100]]
    books["side"][9, 2] = 2
    with pytest.raises(ValueError) as raised:
        pricing.fill.map(books, pricing.Order(0, 1, pricing.Side.ASK), indices)
    assert raised.value.index == 9
    assert books["size"].sum(axis=1).tolist() == [259] * 9 + [260] * 41


def test_logs_come_once_and_in_order(capsys):
    @kernel
    def report(prefix: str, n: u8) -> None:
        log(f"{prefix}{10 // n}")

    with pytest.raises(ZeroDivisionError):
        report.map("#", np.array([1, 2, 5, 0, 1], np.uint8))
    assert capsys.readouterr().out.split() == ["#10", "#5", "#2"]


@kernel
def spin(rounds: u32) -> u64:
    state: u64 = 1
    for _ in range(rounds):
        state = (state * state + 1) % 1_000_003
    return state


def test_other_threads_run_and_a_signal_stops_it():
    """The timer needs the GIL, and the batch would take days."""

    def stop(*_):
        raise TimeoutError

    rounds = np.broadcast_to(np.uint32(1_000_000), 50_000_000)
    spin.map(rounds[:2])
    before = signal.signal(signal.SIGUSR1, stop)
    threading.Timer(0.05, signal.raise_signal, [signal.SIGUSR1]).start()
    try:
        with pytest.raises(TimeoutError):
            spin.map(rounds)
    finally:
        signal.signal(signal.SIGUSR1, before)


@kernel
def total(row: Array[u8, Literal[4]]) -> u64:
    return sum(row)


WORDS = np.zeros((3, 4), np.uint64)
# fmt: off
BAD_BATCHES = [
    (lambda: scale.map(np.arange(3), 1, 1), TypeError, "'value' must have the dtype int32, not in"),
    (lambda: scale.map(ints(3).astype(">i4"), 1, 1), TypeError, "'value' must have the dtype"),
    (lambda: scale.map(ints(3).astype(object), 1, 1), TypeError, "'value' must have the dtype"),
    (lambda: scale.map(np.ma.array(ints(3)), 1, 1), TypeError, "'value' must be a plain NumPy"),
    (lambda: scale.map(ints(3), [1, 2, 3], 1), TypeError, "'factor' must be i32, not list"),
    (lambda: scale.map(ints(3), 2**31, 1), OverflowError, "'factor' does not fit i32"),
    (lambda: scale.map(ints(0), 2**31, 1), OverflowError, "'factor' does not fit i32"),
    (lambda: scale.map(ints(3), ints(4), 1), ValueError, "'factor' has the shape (4,)"),
    (lambda: scale.map(ints(3), 1), TypeError, "missing the argument 'divisor'"),
    (lambda: scale.map(1, 1, 1), TypeError, "needs a NumPy array for one of 'value'"),
    (lambda: scale.map(ints(3), 1, 1, out=ints(4)), ValueError, "'out' has the shape (4,)"),
    (lambda: scale.map(ints(3), 1, 1, out=np.zeros(3)), TypeError, "'out' must have the dtype"),
    (lambda: scale.map(ints(3), 1, 1, out=[0] * 3), TypeError, "'out' must be a plain NumPy"),
    (lambda: scale.map(ints(3), 1, 1, out=ints(6)[::2]), ValueError, "'out' is written"),
    (lambda: scale.map(ints(3), 1, 1, threads=0), ValueError, "'threads' must be"),
    (lambda: pricing.mul_div.map(WORDS[:, :2], 1, 1), ValueError, "'a' must have the shape (..., "),
    (lambda: pricing.mul_div.map(WORDS[:, ::-1], 1, 1), ValueError, "'a' must hold each item in"),
    (lambda: pricing.repeat.map(b"", ints(3).astype("u4")), TypeError, "the result of repeat()"),
    (lambda: total.map(np.zeros((4, 3), np.uint8)), ValueError, "'row' must have the shape"),
    (lambda: pricing.flip.map(np.array([0, 2], np.uint8)), ValueError, "flip"),
]
# fmt: on


@pytest.mark.parametrize(("call", "error", "message"), BAD_BATCHES)
def test_a_bad_argument_is_named(call, error, message):
    with pytest.raises(error, match=re.escape(message)):
        call()
