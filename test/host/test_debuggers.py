"""gdb and lldb stop on a Python line of a host build, step, and print variables."""

import re
import shutil
import subprocess

import pytest

KERNELS = """\
from sbf import f64, i64, kernel, struct, u8, u16, u64, u128


@struct
class Pool:
    reserve: u64
    fee_bps: u16


@kernel
def scaled(amount: u64, bps: u16) -> u128:
    product = amount * bps
    return product


@kernel
def quote(
    pool: Pool,
    amount: u64,
    ratio: f64,
    rounds: u8,
) -> i64:
    fee = scaled(amount, pool.fee_bps) // 10_000
    unused = -fee << 300
    half = ratio / 2.0
    total = 0
    for index in range(rounds):
        total += index + 5
    return total + fee % 7 + int(half)
"""
MAIN = """\
#include "kernels.h"
int main(void) {
  Pool pool = {777, 30};
  int64_t result;
  return quote(&pool, 10000000000000000000u, 3.0, 4, &result);
}
"""
# What to type in gdb, in lldb, and what either then shows.
SESSION = [
    ("break quote", "breakpoint set -n quote", ""),
    ("run", "run", r"amount=10000000000000000000, ratio=3, .*kernels\.py:23"),
    ("print pool->reserve", "frame variable pool->reserve", "= 777"),
    ("step", "step", r"scaled ?\(amount=10000000000000000000, bps=30\) at .*kernels\.py:12"),
    ("next", "next", "return product"),
    ("print product", "frame variable product", "= 300000000000000000000"),
    ("backtrace", "bt", r"(?s)quote.*kernels\.py:23.*main"),
    ("break kernels.py:28", "breakpoint set -f kernels.py -l 28", ""),
    ("continue", "continue", r"kernels\.py:28"),
    ("print unused", "frame variable unused", f"= {-3 * 10**16 << 300}"),
    ("print half", "frame variable half", r"= 1\.5"),
    ("continue", "continue", r"kernels\.py:28"),
    ("print index", "frame variable index", "= 1"),
    ("print total", "frame variable total", "= 5"),
    ("next", "next", "for index in"),
    ("print total", "frame variable total", "= 11"),
]


@pytest.mark.parametrize("output", ["libkernels.so", "kernels.o"])
@pytest.mark.parametrize("debugger", ["gdb", "lldb-22"])
def test_a_session(debugger, output, tool, tmp_path):
    if not shutil.which(debugger):
        pytest.skip(f"needs {debugger}")
    (tmp_path / "kernels.py").write_text(KERNELS)
    (tmp_path / "main.c").write_text(MAIN)
    for options in ["--emit", "header", "-o", "kernels.h"], ["-g", "-o", output]:
        built = tool("sbf", "build", "kernels.py", "--target", "host", *options)
        assert built.returncode == 0, built.stderr
    subprocess.check_call(["clang-22", "-g", "main.c", f"./{output}", "-o", "main"], cwd=tmp_path)

    if debugger == "gdb":
        command = ["gdb", "-nx", "-batch", "-ex", "set breakpoint pending on"]
        for typed, _, _ in SESSION:
            command += ["-ex", "echo (typed)\\n", "-ex", typed]
    else:
        command = [debugger, "-x", "--batch", "-O", "settings set target.disable-aslr false"]
        for _, typed, _ in SESSION:
            command += ["-o", typed]
    shown = subprocess.run([*command, "main"], cwd=tmp_path, capture_output=True, text=True).stdout
    answers = re.split(r"\(typed\)|\(lldb\)", shown)[-len(SESSION) :]
    for (typed, _, expected), answer in zip(SESSION, answers, strict=True):
        assert re.search(expected, answer), f"{typed}:\n{shown}"


@pytest.mark.skipif(not shutil.which("gdb"), reason="needs gdb")
def test_lists_variants_and_fixed_point_numbers(build_text, tmp_path):
    source = """
from typing import Literal
from sbf import Vec, kernel, struct, u16, u32
from sbf.fixed import Bps
@struct
class Free:
    pass
@struct
class Flat:
    amount: u16
Fee = Free | Flat
@struct
class Pool:
    fee: Fee
    later: u32
@struct
class Order:
    limit: u16 | None
@kernel
def show(rate: Bps, sizes: Vec[u16, Literal[2]], pool: Pool, order: Order) -> u32:
    return rate.raw + len(sizes) + pool.later
"""
    build_text(source, "k.py", target="host", debug=True).write(tmp_path / "k.so")
    (tmp_path / "main.c").write_text(r"""
    int show(short, const char *, const char *, const char *, int *);
    int main(void) { int r; show(30, "\2\0\0\0\7\0\6", "\1\5\0\0\0\0", "\1\4", &r); }""")
    subprocess.check_call(["clang-22", "main.c", "./k.so", "-o", "main"], cwd=tmp_path)
    typed = ["set breakpoint pending on", "break k.py:21", "run", "info args"]
    typed += ["print *sizes", "print *pool", "print *order"]
    command = ["gdb", "-nx", "-batch", *(f"-ex={line}" for line in typed), "main"]
    shown = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
    assert "rate = 30" in shown and "{length = 2, items = {7, 6}}" in shown, shown
    assert "Flat = {amount = 5}}}" in shown and "{present = true, value = 4}" in shown, shown
