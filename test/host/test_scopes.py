"""Kernels work wherever Python code is written, and beside threads and forks."""

import multiprocessing
import pickle
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import sbf
from host.Inputs import pricing
from sbf import kernel, u64

DOUBLE = """\
from sbf import kernel, u8

@kernel
def double(x: u8) -> u8:
    return 2 * x
"""
USE = """
try:
    print(double(21), flush=True)
    double(200)
except OverflowError:
    print("checked")
"""


def test_numpy_is_not_imported(tool):
    script = DOUBLE + USE + "import sys; print('numpy' in sys.modules)"
    assert tool("python", "-c", script, "argument").stdout == "42\nchecked\nFalse\n"


def test_a_notebook(tool):
    """IPython and doctest keep each cell's text in linecache."""
    cells = [DOUBLE.replace("2 * x", "3 * x"), "old = double", DOUBLE, USE, "print(old(1))"]
    script = f"""
import linecache
scope = {{"__name__": "__main__"}}
for number, cell in enumerate({cells!r}):
    name = f"<cell-{{number}}>"
    linecache.cache[name] = len(cell), None, cell.splitlines(True), name
    exec(compile(cell, name, "exec"), scope)
"""
    assert tool("python", "-c", script).stdout == "42\nchecked\n3\n"


def test_without_source_there_is_an_error_and_no_unchecked_answer():
    scope = {}
    exec(DOUBLE, scope)
    with pytest.raises(sbf.CompileError, match="cannot find the source of 'double'"):
        scope["double"](1)


def test_a_file_that_changes_after_it_is_imported(tmp_path, tool):
    (tmp_path / "twice.py").write_text(DOUBLE)
    edit = f"open('twice.py', 'w').write({DOUBLE.replace('2 * x', 'x')!r})"
    assert tool("python", "-c", f"from twice import *\n{edit}\n{USE}").stdout == "42\nchecked\n"


def test_postponed_annotations_in_a_function(tmp_path, tool):
    (tmp_path / "nested.py").write_text("""
from __future__ import annotations
from typing import Annotated
from sbf import Array, kernel, struct, u8

def make(size):
    @struct
    class Row:
        items: Annotated[Array[u8], size]

    @kernel
    def total(row: Row) -> u8:
        return sum(row.items)

    return total(Row([1] * size))

print(make(2), make(3))
""")
    ran = tool("python", "nested.py")
    assert ran.stdout == "2 3\n", ran.stderr


def test_each_closure_has_its_own_constants():
    def make(rate):
        @kernel
        def fee(amount: u64) -> u64:
            return amount * rate // 100

        return fee

    assert [make(rate)(1000) for rate in (1, 5)] == [10, 50]


def test_a_build_may_call_kernels(tmp_path, tool):
    table = "TABLE = [double(n) for n in range({})]\n"
    get = "@kernel\ndef get(n: u8) -> u8:\n    return TABLE[n]\n"
    (tmp_path / "table.py").write_text(DOUBLE + table.format(128) + get)
    assert tool("sbf", "run", "table.py:get", "100").stdout.startswith("result: 200")
    (tmp_path / "table.py").write_text(DOUBLE + table.format(129) + get)
    refused = tool("sbf", "run", "table.py:get", "100")
    assert refused.stderr.startswith("table.py:6:10: error: OverflowError")


def test_threads_race_to_the_first_call():
    @kernel
    def square(x: u64) -> u64:
        return x * x

    start = threading.Barrier(4)

    def work(x):
        start.wait()
        return [square(x) for _ in range(1000)]

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, range(4))) == [[x * x] * 1000 for x in range(4)]


@pytest.mark.filterwarnings("ignore:.*fork")
def test_children_use_old_code_and_compile_new():
    assert pricing.withdraw(5, 2) == 3
    assert pickle.loads(pickle.dumps(pricing.withdraw)) is pricing.withdraw
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.starmap_async(pricing.withdraw, [(9, 4)]).get(120) == [5]
        assert pool.map_async(only_in_a_child, [6]).get(120) == [7]


@kernel
def only_in_a_child(x: u64) -> u64:
    return x + 1
