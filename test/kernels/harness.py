"""Builds a kernel, runs it in the VM and in the JIT, and compares each result with the oracle's."""

import functools
import re
import tempfile
import textwrap
from pathlib import Path
from random import Random

import pytest

import sbf
from kernels import native
from kernels.oracle import Error, Oracle
from sbf.run import call
from sbf.testing import GATE_SETS, VM

LEVELS = ("0", "2")
PRELUDE = """\
import math
from enum import Enum, IntEnum
from typing import Annotated, Literal
from sbf import Array, Bytes, Pubkey, Simd, String, Vec, ceil_div, copy, kernel, log, struct
from sbf import f32, f64, trunc_div, i8, i16, i32, i64, i128, i256, u8, u16, u32, u64, u128, u256
"""


class Mismatch(AssertionError):
    """Compiled code and the oracle disagree."""

    def __init__(self, level, machine, arguments, expected, actual):
        super().__init__(f"-O{level}, {machine}: {arguments}\n{actual}, but expected\n{expected}")
        self.level = level
        self.arguments = arguments


def complete(snippet):
    """Adds the imports, and `@kernel` above each function that declares a result."""
    return PRELUDE + re.sub(r"(?m)^(?=def .*->)", "@kernel\n", textwrap.dedent(snippet))


@functools.cache
def machines():
    vms = [VM(gates) for gates in GATE_SETS]
    for vm in vms:
        vm.set_limits(compute_units=200_000_000)
    return vms


def build(source, level="2", entry="main", **options):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "case.py")
        path.write_text(source)
        return sbf.compile(path, entry=entry, opt=level, **options)


def compare(source, cases, levels=LEVELS, entry="main", **options):
    """Raises `Mismatch` unless the VM and JIT give what each (arguments, answer) pair allows."""
    for level in levels:
        program = build(source, level, entry, **options)
        for vm in machines():
            address = vm.load(program.bytes)
            for arguments, answer in cases:
                result = call(vm, address, program.interface, arguments)
                error = result.outcome.fault or result.error
                actual = Error(error) if error else result.value, result.outcome.messages
                if not answer.allows(*actual):
                    expected = answer.result, answer.logs
                    raise Mismatch(level, f"{vm.gates} gates", arguments, expected, actual)
    run = native.load(source, entry)
    for arguments, answer in cases:
        if not answer.allows(*(actual := run(arguments))):
            raise Mismatch(level, "the JIT", arguments, (answer.result, answer.logs), actual)


def check(snippet, *examples, samples=60):
    """Tests `main` on sampled arguments, and on examples: (arguments, value or error) pairs.

    The examples are worked out without the oracle, so they test it too.
    """
    source = complete(snippet)
    oracle = Oracle(source)
    cases = []
    for arguments, expected in examples:
        if isinstance(expected, type):
            expected = Error(expected.__name__)
        answer = oracle(arguments)
        assert answer.allows(expected, answer.logs), f"the oracle gives {answer} on {arguments}"
        answer.result, answer.overflows = expected, []
        cases.append((arguments, answer))
    random = Random(0)
    sampled = [oracle.sample(random) for _ in range(samples if oracle.parameters else 1)]
    compare(source, cases + [(arguments, oracle(arguments)) for arguments in sampled])


def refuse(snippet, cause):
    """Expects an error that matches `cause` at the line marked `# refused`."""
    source = complete(snippet)
    line = source[: source.index("# refused")].count("\n") + 1
    with pytest.raises(sbf.CompileError, match=rf"case\.py:{line}:\d+: error: .*(?:{cause})"):
        build(source)
