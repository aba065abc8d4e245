"""Runs each case of Inputs/idioms.py in the VM and in CPython."""

import functools
import itertools
import runpy
import shutil
import tempfile
from pathlib import Path

import pytest

import sbf
from sbf.run import call
from sbf.testing import VM

IDIOMS = Path(__file__).parent / "Inputs" / "idioms.py"
CASES = runpy.run_path(str(IDIOMS))["CASES"]
NUMBERS = (0, 1, 2, 3, 5, 30, 255)
TEXTS = (b"", b"ab", b"\x03abc\0one")


@functools.cache
def load(level):
    """One program holds every case."""
    branches = "".join(
        f"    if which == {number}:\n        return idioms.{case.__name__}(a, b, data)\n"
        for number, case in enumerate(CASES)
    )
    with tempfile.TemporaryDirectory() as folder:
        shutil.copy(IDIOMS, folder)
        Path(folder, "main.py").write_text(
            "import idioms\nfrom sbf import i64, kernel, u8\n@kernel\n"
            f"def main(which: u8, a: u8, b: u8, data: bytes) -> i64:\n{branches}    return 0\n"
        )
        program = sbf.compile(Path(folder, "main.py"), entry="main", opt=level)
    vm = VM()
    return vm, vm.load(program.bytes), program.interface


@pytest.mark.parametrize("level", ["0", "2"])
@pytest.mark.parametrize("case", CASES, ids=lambda case: case.__name__)
def test_idiom(case, level, capsys):
    values = 0
    for arguments in itertools.product(NUMBERS, NUMBERS, TEXTS):
        try:
            expected = sbf.i64(case(*arguments))
            values += 1
        except (ArithmeticError, LookupError, ValueError) as error:
            expected = type(error).__name__
        result = call(*load(level), [CASES.index(case), *arguments])
        assert (result.error or result.value) == expected, arguments
        assert result.outcome.messages == capsys.readouterr().out.splitlines()
    assert values
