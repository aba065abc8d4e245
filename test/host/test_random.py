"""Random kernels in batches, and in builds for the debugger. test/kernels tries single calls."""

from pathlib import Path
from random import Random

import numpy as np
import pytest

import sbf
from kernels.fuzz import ALLOWED_REFUSALS, make_trial
from kernels.harness import complete
from kernels.oracle import Error, Oracle
from sbf.source import load

TYPES = ["u8", "u16", "u32", "u64", "i8", "i16", "i32", "i64"]
OPERATORS = ["+", "+", "-", "-", "*", "//", "%", "&", "|", "^", "<", "=="]
COPIES = 1500


def make_formula(random, depth):
    """No loops and no wide types, so that most of these are vectorised."""
    if not depth:
        return random.choice(["a", "b", "c", str(random.choice([1, 3, 10, 255, 10_000]))])
    left, right = (make_formula(random, random.randrange(depth)) for _ in range(2))
    return random.choice(
        [f"({left} {random.choice(OPERATORS)} {right})"] * 5
        + [f"({left} >> 3)", f"min({left}, {right})", f"({left} if a > c else {right})"]
        + [f"{random.choice(TYPES[2:])}({left})", f"int(float({left}) * 0.75)"]
    )


def test_batches(tmp_path, fuzz_scale):
    vectorised = 0
    for seed in range(30 * fuzz_scale):
        random = Random(seed)
        a, b, c = random.choices(TYPES, k=3)
        formula = make_formula(random, 4)
        source = complete(f"def main(a: {a}, b: {b}, c: {c}) -> i64:\n    return {formula} + 0\n")
        (tmp_path / "case.py").write_text(source)
        main, oracle = load(tmp_path / "case.py", "main").entry, Oracle(source)
        cases = [(each, oracle(each).result) for each in (oracle.sample(random) for _ in range(60))]
        good = [case for case in cases if not isinstance(case[1], Error)]
        if not good:
            continue
        vectorised += " x i" in main.show("llvm", batch=True)

        rows = random.choices(good, k=COPIES)
        given = zip(*(arguments for arguments, _ in rows), strict=True)
        columns = [
            np.array(each, main.dtype(name)) for each, name in zip(given, "abc", strict=True)
        ]
        assert main.map(*columns).tolist() == [result for _, result in rows], source
        for arguments, error in (case for case in cases if case not in good):
            for column, number in zip(columns, arguments, strict=True):
                column[COPIES // 2] = number
            with pytest.raises((ArithmeticError, ValueError)) as raised:
                main.map(*columns)
            assert (raised.typename, raised.value.index) == (error.name, COPIES // 2), source
    assert vectorised >= 15 * fuzz_scale


def test_describing_variables_refuses_nothing(build_text, fuzz_scale):
    grids = Path(__file__).with_name("Inputs") / "grids.py"
    sources = [complete(make_trial(seed)[0]) for seed in range(8 * fuzz_scale)]
    for number, source in enumerate([grids.read_text(), *sources]):
        try:
            build_text(source, "case.py", target="host", emit="sbf")
        except sbf.CompileError as error:
            assert ALLOWED_REFUSALS.search(str(error)), error
            continue
        triple = ["x86_64", "i686", "aarch64"][number % 3] + "-linux-gnu"
        for level in "02":
            built = build_text(source, "case.py", target=triple, debug=True, opt=level)
            assert b".debug_info" in built.bytes
