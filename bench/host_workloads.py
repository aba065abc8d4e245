"""Kernels on this machine, beside Numba, CPython and clang."""

import functools
import importlib
import os
import subprocess
import sys
import time
import timeit
from collections.abc import Callable
from pathlib import Path
from random import Random
from typing import Any

import numpy as np

import sbf
from native import measured as kernels
from sbf.batch import from_words, to_words

SOURCES = Path(__file__).parent / "native"
ITEMS = 1 << 20
WIDE_ITEMS = 1 << 18

Row = dict[str, object]

FIRST_CALL = """
import time
start = time.process_time()
{imports}
imported = time.process_time()
{definition}
def gcd(a{type}, b{type}){result}:
    while b:
        a, b = b, a % b
    return a
assert gcd(12, 18) == 6
first = time.process_time()
{definition}
def add(a{type}, b{type}){result}:
    return a + b
assert add(1, 2) == 3
print(first - start, first - imported, time.process_time() - first)
"""
SPELLINGS = {
    "sbf": ("from sbf import kernel, u64", "@kernel", ": u64", " -> u64"),
    "numba": ("from numba import njit", "@njit", "", ""),
}


def _numba() -> Any:
    return importlib.import_module("numba")


def _best(*actions: Callable[[], object], clock: Callable[[], float]) -> list[float]:
    """The least time of each action, in nanoseconds. They take turns."""
    rounds = [[timeit.timeit(each, timer=clock, number=1) for each in actions] for _ in range(15)]
    return [1e9 * min(times) for times in zip(*rounds, strict=True)]


def _time_first_calls(folder: Path, tool: str) -> list[float]:
    imports, definition, kind, result = SPELLINGS[tool]
    script = folder / f"first_call_of_{tool}.py"
    text = FIRST_CALL.format(imports=imports, definition=definition, type=kind, result=result)
    script.write_text(text)
    # NumPy's threads for linear algebra would count as Numba's time.
    settings = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    runs = [subprocess.check_output([sys.executable, script], env=settings) for _ in range(3)]
    return [1e3 * min(map(float, times)) for times in zip(*map(bytes.split, runs), strict=True)]


def _time_calls(statement: str, *functions: object) -> list[float]:
    count = 50_000
    scopes = [{"f": each, "a": 10**12, "b": 3 * 10**9} for each in functions]
    timers = [timeit.Timer(statement, globals=scope) for scope in scopes]
    actions = [lambda timer=timer: timer.timeit(count) for timer in timers]
    return [total / count for total in _best(*actions, clock=time.process_time)]


def calls(folder: Path) -> list[Row]:
    titles = ["Import and first call, in ms", "First call, in ms", "Second kernel, in ms"]
    first = [_time_first_calls(folder, tool) for tool in SPELLINGS]
    lines = dict(zip(titles, map(list, zip(*first, strict=True)), strict=True))
    for name, call in ("add", "f(a, b)"), ("add", "f(a, b=b)"), ("distance", "f(3.0, 4.0)"):
        ours = getattr(kernels, name)
        title = f"`{name}{call[1:]}`, in ns"
        lines[title] = _time_calls(call, ours, _numba().njit(ours.py_func))
    return [
        {"Calls": title, "sbf": round(ours), "Numba": round(theirs), "Ratio": ours / theirs}
        for title, (ours, theirs) in lines.items()
    ]


def _mix_for_numba(a: Any, b: Any) -> Any:
    """Its integers wrap, and become floats unless all are unsigned."""
    state = (a ^ b >> np.uint64(31)) * np.uint64(0x9E3779B97F4A7C15)
    return state ^ state >> np.uint64(29)


def batches() -> list[Row]:
    random = np.random.default_rng(0)
    rows: list[Row] = []
    for name in "add", "fee", "mix", "gcd", "distance", "curve":
        ours = getattr(kernels, name)
        count = ITEMS // 16 if name == "gcd" else ITEMS
        given = [random.integers(1, 2**31, count).astype(ours.dtype(p)) for p in _parameters(ours)]
        out = ours.map(*given)
        expected = out.copy()
        types = [out.dtype.name, *(array.dtype.name for array in given)]
        signature = [f"{types[0]}({', '.join(types[1:])})"]
        plain = _mix_for_numba if name == "mix" else ours.py_func
        one, many = (_numba().vectorize(signature, target=t)(plain) for t in ("cpu", "parallel"))
        assert np.array_equal(one(*given), expected)
        times = _best(
            functools.partial(ours.map, *given, out=out, threads=1),
            functools.partial(one, *given, out=out),
            clock=time.thread_time,
        ) + _best(
            functools.partial(ours.map, *given, out=out),
            functools.partial(many, *given, out=out),
            clock=time.perf_counter,
        )
        columns = "sbf", "Numba", "sbf, all threads", "Numba, all threads"
        each = {column: taken / count for column, taken in zip(columns, times, strict=True)}
        rows.append({"Batch, in ns an item": f"`{name}`", **each, "Ratio": times[0] / times[1]})
    return rows


def _parameters(kernel: sbf.Kernel[..., Any]) -> list[str]:
    return list(kernel.py_func.__annotations__)[:-1]


def wide_batches() -> list[Row]:
    random = Random(0)
    widths = {
        "share": (40, 40, 41),
        "swap_out": (36, 44, 44, 6),
        "multiply_q64": (90, 70),
        "mul_div": (200, 200, 201),
    }
    rows: list[Row] = []
    for name, bits in widths.items():
        ours = getattr(kernels, name)
        *kinds, result = ours.py_func.__annotations__.values()
        lists = [[random.getrandbits(n) | 1 << n - 1 for _ in range(WIDE_ITEMS)] for n in bits]
        given = [
            to_words(numbers, kind) if kind.bits > 64 else np.array(numbers, f"u{kind.bits // 8}")
            for numbers, kind in zip(lists, kinds, strict=True)
        ]
        out = ours.map(*given)
        sample = [numbers[: WIDE_ITEMS // 16] for numbers in lists]

        def interpret(function: Any = ours.py_func, sample: Any = sample) -> list[int]:
            return list(map(function, *sample))

        got = from_words(out, result) if result.bits > 64 else out.tolist()
        assert got[: len(sample[0])] == interpret()
        run = functools.partial(ours.map, *given, out=out)
        one, python = _best(functools.partial(run, threads=1), interpret, clock=time.thread_time)
        [many] = _best(run, clock=time.perf_counter)
        one, many, python = one / WIDE_ITEMS, many / WIDE_ITEMS, python / len(sample[0])
        rows.append(
            {
                "Wide batch, in ns an item": f"`{name}`",
                "sbf": one,
                "sbf, all threads": many,
                "CPython": round(python),
                "Speed-up": round(python / min(one, many)),
            }
        )
    return rows


def scalars(folder: Path) -> list[Row]:
    ours, theirs, driver = folder / "ours.so", folder / "theirs.so", folder / "driver"
    sbf.compile(SOURCES / "measured.py", target="host").write(ours)
    clang = ["clang-22", "-O2", "-ffp-contract=off"]
    subprocess.check_call([*clang, "-shared", "-fPIC", SOURCES / "checked.c", "-o", theirs])
    subprocess.check_call([*clang, SOURCES / "driver.c", "-o", driver])
    rows: list[Row] = []
    for line in subprocess.check_output([driver, ours, theirs], text=True).splitlines():
        name, our_sum, our_time, their_sum, their_time = line.split()
        assert our_sum == their_sum, line
        times = {"sbf": float(our_time), "clang -O2": float(their_time)}
        ratio = float(our_time) / float(their_time)
        rows.append({"From C, in ns a call": f"`{name}`", **times, "Ratio": ratio})
    return rows
