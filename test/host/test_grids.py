"""Compute kernels give the same answers as plain Python, in the JIT, the VM and wasm."""

import ctypes
import json
from pathlib import Path
from typing import Annotated

import numpy as np
import pytest

import sbf
from Bindings.node import build_module, needs_node, run_script
from host.Inputs import grids
from kernels.harness import LEVELS, machines
from sbf.run import call

SOURCE = Path(grids.__file__)
VALUES = [n * n for n in range(31)] + [2**32 - 1]
MATRIX = [[row + column / 8 for column in range(4)] for row in range(6)]
CASES = {
    "run_reduce": [(4, VALUES), (1, VALUES), (0, VALUES), (5, VALUES)],
    "run_transpose": [(MATRIX,)],
    "run_ring": [(1, 0, 5), (2, 7, 2**64 - 1), (3, 12, 12345)],
    "run_talk": [(9, 9), (0, 9), (4, 9), (9, 2)],
    "run_number": [(2, 2, 2), (1, 2, 0), (1, 1, 3)],
}


def observe(name, arguments, capsys):
    """The result or the error's name, and the logs."""
    try:
        result = getattr(grids, name)(*arguments)
    except (IndexError, RuntimeError) as error:
        result = type(error).__name__
    return result, capsys.readouterr().out.splitlines()


def interpret(name, arguments, capsys):
    with sbf.plain_python():
        return observe(name, arguments, capsys)


def test_plain_python_gives_the_known_answers(capsys):
    sums = [sum(VALUES[start : start + 8]) for start in range(0, 32, 8)]
    assert interpret("run_reduce", (4, VALUES), capsys)[0] == sums
    assert interpret("run_reduce", (5, VALUES), capsys)[0] == "IndexError"
    assert interpret("run_transpose", (MATRIX,), capsys)[0] == np.transpose(MATRIX).tolist()
    assert interpret("run_talk", (9, 9), capsys)[1][2:4] == ["2 starts", "0 ends"]
    for diverging in (0, 9), (4, 9), (9, 2):
        assert interpret("run_talk", diverging, capsys)[0] == "RuntimeError"


@pytest.mark.parametrize("name", CASES)
def test_in_the_jit_and_the_vm(name, capsys):
    programs = [sbf.compile(SOURCE, entry=name, opt=level) for level in LEVELS]
    vm = machines()[0]
    for arguments in CASES[name]:
        expected = interpret(name, arguments, capsys)
        assert observe(name, arguments, capsys) == expected
        for program in programs:
            got = call(vm, vm.load(program.bytes), program.interface, arguments)
            assert (got.error or got.value, got.outcome.messages) == expected


@needs_node
@pytest.mark.parametrize("level", LEVELS)
def test_in_wasm(level, tmp_path, capsys):
    build_module(tmp_path, SOURCE.read_text(), opt=level)
    cases = [(name, arguments) for name in CASES for arguments in CASES[name]]
    script = """
    import * as kernels from "./kernels.mjs";
    let logs;
    kernels.setLogger((line) => logs.push(line));
    function observe(name, given) {
      logs = [];
      let result;
      try { result = kernels[name](...given) ?? null; } catch (error) { result = error.name; }
      const text = JSON.stringify([result, logs], (_, v) => typeof v == "bigint" ? `#${v}#` : v);
      console.log(text.replace(/"#|#"/g, ""));
    }
    """
    for name, arguments in cases:
        given = ", ".join(f"{x}n" if isinstance(x, int) else str(x) for x in arguments)
        script += f"observe('{name}', [{given}]);\n"
    got = [tuple(json.loads(line)) for line in run_script(tmp_path, script).splitlines()]
    assert got == [interpret(*case, capsys) for case in cases]


def test_python_dispatches_over_numpy_arrays():
    values, sums = np.array(VALUES, np.uint32), np.zeros(4, np.uint64)
    grids.reduce(3, values, sums)
    assert sums.tolist() == [*values.reshape(4, 8).sum(axis=1)[:3], 0]


def test_groups_on_threads():
    size = 256 * 4000
    big = Annotated[sbf.Array[sbf.u32], size]

    @sbf.grid.compute(256)
    def reverse(groups: sbf.u32, items: big, bad: sbf.u32) -> None:
        own = items[sbf.grid.global_id()]
        sbf.grid.barrier()
        assert sbf.grid.group_id() != bad
        items[256 * sbf.grid.group_id() + 255 - sbf.grid.local_id()] = own

    items = np.arange(size, dtype=np.uint32)
    reverse.parallel(4000, items, bad=9999, threads=3)
    assert np.array_equal(items, np.arange(size).reshape(-1, 256)[:, ::-1].ravel())
    with pytest.raises(AssertionError):
        reverse.parallel(4001, items, 3999, threads=3)
    out = [0] * 32
    grids.number.parallel((2, 2, 2), out)
    assert out == grids.run_number(2, 2, 2)


def test_c_gets_the_dispatcher_and_one_group(tmp_path):
    header = sbf.compile(SOURCE, target="host", emit="header").text
    assert "reduce_group(uint32_t group, uint32_t groups, const uint32_t values[32]" in header
    sbf.compile(SOURCE, target="host", entry="reduce").write(tmp_path / "grids.so")
    library = ctypes.CDLL(str(tmp_path / "grids.so"))
    values, sums = (ctypes.c_uint32 * 32)(*[1] * 32), (ctypes.c_uint64 * 4)()
    assert library.reduce_group(2, 4, values, sums) == 0 and list(sums) == [0, 0, 8, 0]
    assert library.reduce_group(4, 4, values, sums) == 5902
    assert library.reduce(4, values, sums) == 0 and list(sums) == [8] * 4


PRELUDE = """\
from typing import Literal
from sbf import Array, grid, kernel, struct, u32, u64
@struct
class Point:
    x: u64
"""


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("@kernel\ndef f() -> None:\n    grid.barrier()  # here", "belongs in a @grid.compute"),
        ("@grid.compute(2)\ndef f(n: u64) -> None:  # here\n    pass", "write 'groups: u32'"),
        ("@grid.compute((2, 2))\ndef f(n: u32) -> None:  # here\n    pass", r"tuple\[u32, u32\]"),
        ("@grid.compute(2)\ndef f(n: u32) -> u32:  # here\n    return n", "returns None"),
        ("@grid.compute(2)\ndef f(n: u32) -> None:\n    grid.local_id(1)  # here", "below 1"),
        ("@grid.compute(2)\ndef f(n: u32) -> None:\n    grid.shared(u64)  # here", "an Array"),
        ("@grid.compute(2000)  # here\ndef f(n: u32) -> None:\n    pass", "1 to 1024 items"),
        ("@grid.compute  # here\ndef f(n: u32) -> None:\n    pass", "takes the size"),
        (
            """@grid.compute(2)
def f(n: u32) -> None:
    points = grid.shared(Array[Point, Literal[2]])
    points[1 - grid.local_id()] = Point(1)
    own = points[grid.local_id()]
    grid.barrier()
    own.x += 1  # here""",
            "may have been overwritten",
        ),
    ],
)
def test_refusals(build_text, text, cause):
    source = PRELUDE + text + "\n"
    line = source[: source.index("# here")].count("\n") + 1
    with pytest.raises(sbf.CompileError, match=rf"f\.py:{line}:\d+: error: .*{cause}"):
        build_text(source, "f.py", target="host")
