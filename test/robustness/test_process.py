"""A process that compiles again and again: its errors, its threads and its memory."""

import os
import pickle
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import sbf
from sbf.diagnostics import Diagnostic
from sbf.ir import Module

EXAMPLES = Path(__file__).parents[2] / "examples"
KERNEL = "from sbf import kernel, u64\n\n\n@kernel\ndef f(x: u64) -> u64:\n"
measures_memory = pytest.mark.skipif("ASAN_OPTIONS" in os.environ, reason="ASan holds on to memory")


@pytest.mark.parametrize(
    ("name", "text", "line", "column", "cause"),
    [
        ("a: b.py", KERNEL + "    return x / 2  # a.py:1:2: error: not one\n", 6, 12, "//"),
        ("a.py", "import sbf\nprint(1 // 0)\n", 2, 7, "ZeroDivisionError"),
        ("a.c", "#warning first\nlong entrypoint(void) { return 1 +; }\n", 2, 35, "expected"),
        ("a.mlir", "\n  nothing.here\n", 2, 3, "nothing"),
        ("a.s", "entrypoint:\n  fly r0\n", 2, 3, "fly"),
    ],
)
def test_an_error_has_its_place(tmp_path, build_text, name, text, line, column, cause):
    with pytest.raises(sbf.CompileError) as caught:
        build_text(text, name, entry="f" if name.endswith(".py") else None)
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.file, error.line, error.column) == (str(tmp_path / name), line, column)
    assert cause in error.message
    assert [found.severity for found in error.diagnostics].count("error") == 1


def test_an_error_about_no_file():
    with pytest.raises(sbf.CompileError) as caught:
        sbf.compile([])
    assert caught.value.diagnostics == [Diagnostic(None, None, None, "error", "no input files")]


@pytest.mark.parametrize("text", ["", "// Soon.\n"])
def test_a_rule_file_without_rules(tmp_path, text):
    (tmp_path / "rules.mlir").write_text(text)
    with pytest.raises(sbf.CompileError, match=r"rules.mlir:1:1: error: the file has no rules"):
        sbf.compile(EXAMPLES / "swap.py", entry="swap_out", rules=[tmp_path / "rules.mlir"])


def test_threads_get_what_one_alone_would(tmp_path):
    """Among the sources are modules of one name in different folders."""
    jobs = [(EXAMPLES / name / f"{name}.py", None) for name in ["counter", "vault"]]
    for number in range(4):
        (folder := tmp_path / str(number)).mkdir()
        (folder / "fees.py").write_text(f"FEE = {number}\n")
        (folder / "main.py").write_text(f"import fees\n{KERNEL}    return x // fees.FEE\n")
        (folder / "main.c").write_text(f"long entrypoint(double *x) {{ return *x / {number}.5; }}")
        (folder / "bad.py").write_text(f"{KERNEL}    return x / {number}\n")
        jobs += [(folder / "main.py", "f"), (folder / "main.c", None), (folder / "bad.py", "f")]

    def build(job):
        try:
            return sbf.compile(job[0], entry=job[1]).bytes
        except sbf.CompileError as error:
            return str(error)

    with ThreadPoolExecutor(8) as pool:
        together = list(pool.map(build, jobs * 3))
    assert together == list(map(build, jobs)) * 3
    assert len(set(together)) == len(jobs)


def test_threads_can_share_a_module():
    module = Module(sbf.compile(EXAMPLES / "swap.py", entry="swap_out", emit="kernel").text)
    with ThreadPoolExecutor(4) as pool:
        programs = pool.map(lambda _: module.run("symbol-dce") or sbf.compile(module), range(8))
    assert len({program.bytes for program in programs}) == 1


GROWTH = """
import ctypes, gc, os, sys, sbf

class Heap(ctypes.Structure):
    _fields_ = [(name, ctypes.c_size_t) for name in "a b c d mapped e f used g h".split()]

describe_heap = ctypes.CDLL(None).mallinfo2
describe_heap.restype = Heap

def measure(turns):
    for turn in turns:
        path = f"program{turn}.py"
        with open(path, "w") as file:
            file.write(open(sys.argv[1]).read() + ["", "1 // 0", "@sbf.kernel"][turn % 3])
        try:
            sbf.compile(path)
        except sbf.CompileError:
            pass
    gc.collect()
    heap = describe_heap()
    return heap.used + heap.mapped, sys.getallocatedblocks(), len(os.listdir("/proc/self/fd"))

before, after = measure(range(210)), measure(range(210, 300))
print(*(new - old for old, new in zip(before, after)))
"""


@measures_memory
def test_memory_does_not_grow(tool):
    done = tool("python", "-c", GROWTH, EXAMPLES / "counter/counter.py")
    size, objects, descriptors = map(int, done.stdout.split())
    assert size < 60_000 and objects < 500 and descriptors == 0
