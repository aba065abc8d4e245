"""Floats in the VM against CPython, bit for bit."""

import functools
import itertools
import math
import struct
import tempfile
from pathlib import Path

import pytest

import sbf
from sbf.testing import VM

EXPRESSIONS = [
    "x + y",
    "x - y",
    "x * y + 1.0",
    "x / y",
    "-x",
    "abs(x)",
    "math.sqrt(x)",
    "min(x, y)",
    "max([x, y, 1.5])",
    "f32(x) * y",
    "f32(x * y)",
    "x or y",
    "float((x < y) + 2 * (x <= y) + 4 * (x == y) + 8 * (x != y) + 16 * (x > y) + 32 * (x >= y))",
    "float(math.isnan(x) + 2 * math.isinf(x) + 4 * math.isfinite(x) + 8 * (x in (0.0, 2.5)))",
    "float(i128(int(x)) % 1009)",
    "float(i128(math.floor(x)) % 1009)",
    "float(i128(math.ceil(x)) % 1009)",
    "float(i128(round(x)) % 1009)",
    "float(i128(int(x)) * 3 + 1)",
    "WEIGHTS[x > y] + WEIGHTS[0] + (x if x > 0.0 else float('-inf'))",
    "through_storage(x, y)",
]
SOURCE = """
import math
from typing import Literal
from sbf import Array, f32, f64, i128, kernel, struct, u8

WEIGHTS = [0.1, -1e-300]

@struct
class Sample:
    narrow: f32
    wide: Array[f64, Literal[3]]

@kernel
def through_storage(x: f64, y: f64) -> f64:
    sample = Sample(ROUNDED(x), [y] * 3)
    total = 0.0
    for item in sample.wide:
        total += item * sample.narrow
    return total

@kernel
def main(which: u8, x: f64, y: f64) -> f64:
""" + "".join(
    f"    if which == {n}:\n        return {text}\n" for n, text in enumerate(EXPRESSIONS)
)
SOURCE += "    raise KeyError\n"
POSITIVE = [0.0, 5e-324, 1e-40, 0.1, 0.5, 1.5, 2.5, 2.0**53 + 2, 2.0**100, 3.5e38, 1e308, math.inf]
VALUES = [*POSITIVE, *(-value for value in POSITIVE), math.nan]
CODES = {OverflowError: 5900, ZeroDivisionError: 5901, ValueError: 5903}


@functools.cache
def load(level):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "floats.py").write_text(SOURCE.replace("ROUNDED", ""))
        program = sbf.compile(Path(folder, "floats.py"), entry="main", opt=level)
    vm = VM()
    return vm, vm.load(program.bytes)


@pytest.mark.parametrize("level", ["0", "2"])
@pytest.mark.parametrize("expression", EXPRESSIONS)
def test_expression(expression, level):
    which = EXPRESSIONS.index(expression)
    # Plain Python does not round at a declared type, so there it is asked to.
    exec(SOURCE.replace("ROUNDED", "f32"), module := {})
    vm, program = load(level)
    for x, y in itertools.product(VALUES, VALUES if "y" in expression else [0.0]):
        outcome = vm.invoke(program, struct.pack("<Bdd", which, x, y))
        try:
            result = module["main"](which, x, y)
        except tuple(CODES) as error:
            assert outcome.code == CODES[type(error)], (x, y)
        else:
            expected = struct.pack("<d", math.nan if math.isnan(result) else result)
            assert outcome.return_data == expected, (x, y)
