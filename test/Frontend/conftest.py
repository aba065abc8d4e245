"""Builds small kernels that share one preamble."""

import re
import textwrap

import pytest

import sbf

PREAMBLE = """\
import enum, math
from typing import Annotated, Literal, NamedTuple
from sbf import *
from sbf import unchecked

Row = Array[u64, Literal[4]]
Grid = Array[Row, Literal[2]]
TABLE = [1, 2, 3, 4]

class Side(enum.Enum):
    BID = 1
    ASK = 2

@struct
class Point:
    x: u64
    y: u64

    def shift(self, step: u64) -> None:
        self.x += step

@struct
class Line:
    start: Point
    end: Point
"""
PARAMETERS = "a: u64, b: u64, data: bytes, row: Row, grid: Grid, line: Line, side: Side"


def make_source(text):
    """A whole module, or else the body of a kernel with `PARAMETERS` that gives a u64."""
    text = textwrap.dedent(text).strip("\n")
    if not re.search("^@", text, re.MULTILINE):
        body = textwrap.indent(text + "\nreturn 0", "    ")
        text = f"@kernel\ndef main({PARAMETERS}) -> u64:\n{body}"
    return f"{PREAMBLE}\n{text}\n"


@pytest.fixture
def translate(tmp_path):
    """Gives the kernel IR of some source."""

    def run(text):
        (tmp_path / "case.py").write_text(make_source(text))
        return sbf.compile(tmp_path / "case.py", emit="kernel").text

    return run


@pytest.fixture
def refused(translate, tmp_path):
    """Checks the wording of the only error, and that it is where `$` stands."""

    def run(text, message):
        lines = make_source(text).partition("$")[0].split("\n")
        with pytest.raises(sbf.CompileError) as caught:
            translate(text.replace("$", ""))
        report = str(caught.value)
        heading, shown, caret, *_ = report.split("\n")
        assert message in heading
        assert heading.startswith(f"{tmp_path}/case.py:{len(lines)}:{len(lines[-1]) + 1}: error: ")
        assert shown.startswith(lines[-1])
        assert caret.index("^") == len(lines[-1])
        assert report.count(": error: ") == 1

    return run
