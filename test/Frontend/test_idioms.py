"""Runs each case of Inputs/idioms.py in the VM and in CPython."""

import functools
import itertools
import runpy
import tempfile
from pathlib import Path

import pytest

import sbf
from Frontend.batches import write_dispatcher
from sbf.run import call
from sbf.testing import VM

IDIOMS = Path(__file__).parent / "Inputs" / "idioms.py"
CASES = runpy.run_path(str(IDIOMS))["CASES"]
NUMBERS = (0, 1, 2, 3, 5, 30, 255)
TEXTS = (b"", b"ab", b"\x03abc\0one")


@functools.cache
def load(level):
    """One program holds every case."""
    main = write_dispatcher([case.__name__ for case in CASES], "a: u8, b: u8, data: bytes")
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "main.py").write_text(IDIOMS.read_text() + main)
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
        except (ArithmeticError, LookupError, TypeError, ValueError) as error:
            expected = type(error).__name__
        result = call(*load(level), [CASES.index(case), *arguments])
        assert (result.error or result.value) == expected, arguments
        assert result.outcome.messages == capsys.readouterr().out.splitlines()
    assert values


def test_a_cold_kernel_stays_out_of_line(tmp_path, vm):
    (tmp_path / "rare.py").write_text(
        "from sbf import cold, kernel, u8\n"
        "@cold\n"
        "def rare(x: u8) -> u8:\n"
        "    return x - 7\n"
        "@kernel\n"
        "def main(x: u8) -> u8:\n"
        "    return rare(x) if x > 100 else x\n"
    )
    assert "call kernel.rare" in sbf.compile(tmp_path / "rare.py", entry="main", emit="asm").text
    program = vm.load(sbf.compile(tmp_path / "rare.py", entry="main").bytes)
    assert [vm.invoke(program, bytes([x])).return_data[0] for x in (5, 107)] == [5, 100]
