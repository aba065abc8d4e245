"""Line coverage agrees with CPython's own trace, and with counts worked out for C."""

import collections
import runpy
import sys

import pytest

import sbf
from isa import ARCHS
from sbf.testing import VM

PYTHON = '''from sbf import inline, kernel, u8, u64
@inline
def halve(x: u64) -> u64:
    """Not a statement."""
    return x // 2
@kernel
def steps(x: u8) -> u64:
    count: u64 = 0
    value: u64 = x
    for _ in range(50):
        if value == 1:
            break
        elif value % 2:
            value = 3 * value + 1
        else:
            value = halve(value)
        unused = 7
        count += 1
    count = 100 // count
    return count
'''
C = """#include <sbf.h>
__attribute__((const)) static int twice(int x) {
  return 2 * x;
}
uint64_t entrypoint(const void *input, const uint8_t *data) {
  int sum = 0;
  for (int i = 0; i < data[0]; ++i) {
    if (i == 1)
      continue;
    sum += twice(3);
  }
  if (data[0] == 9)
    *(volatile char *)8 = 0;
  return sum;
}
"""


def trace(path, inputs):
    counts, steps = collections.Counter(), runpy.run_path(str(path))["steps"]

    def note(frame, event, _):
        if event == "line" and frame.f_code.co_filename == str(path):
            counts[frame.f_lineno] += 1
        return note

    sys.settrace(note)
    try:
        for value in inputs:
            try:
                steps(value)
            except ZeroDivisionError:
                continue
    finally:
        sys.settrace(None)
    return counts


@pytest.mark.parametrize("opt", "02s")
def test_python(vm, build_text, tmp_path, opt):
    program = vm.load(build_text(PYTHON, "x.py", entry="steps", opt=opt))
    cost = vm.invoke(program, b"\6").compute_units
    coverage = vm.measure_coverage(program)
    lines = coverage.lines[str(tmp_path / "x.py")]

    assert not vm.invoke(program, b"\1").ok
    assert coverage.report().endswith("46%  5, 13-18, 20")
    outcome = vm.invoke(program, b"\6")
    assert (outcome.compute_units, outcome.messages) == (cost, [])
    # Python counts a loop's own line for each trip.
    assert lines == dict(trace(tmp_path / "x.py", [1, 6])) | {10: 2}
    assert (
        f"SF:{tmp_path}/x.py\nDA:5,6\n" in coverage.lcov() and "LF:13\nLH:13\n" in coverage.lcov()
    )


@pytest.mark.parametrize(
    ("opt", "arch"), [("0", "v3"), ("s", "v3"), *(("2", arch) for arch in ARCHS)]
)
def test_c_up_to_a_fault(build_text, tmp_path, opt, arch):
    vm = VM()
    program = vm.load(build_text(C, "x.c", opt=opt, arch=arch))
    coverage = vm.measure_coverage(program)
    assert vm.invoke(program, b"\3").code == 12 and vm.invoke(program, b"\x09").fault
    expected = {3: 10, 6: 2, 7: 14, 8: 12, 9: 2, 10: 10, 12: 2, 13: 1, 14: 1}
    assert coverage.lines == {str(tmp_path / "x.c"): expected}


def test_running_out_of_compute_units_reaches_no_later_line(build_text, tmp_path):
    vm = VM()
    program = vm.load(build_text(PYTHON, "x.py", entry="steps"))
    coverage = vm.measure_coverage(program)
    vm.set_limits(250)
    assert vm.invoke(program, b"\x1b").fault
    assert coverage.lines[str(tmp_path / "x.py")][19] == 0


def test_a_file_cannot_be_measured(vm, root):
    program = vm.load(sbf.compile(root / "examples/rosetta/helloworld.py").bytes)
    with pytest.raises(ValueError, match=r"load what sbf\.compile returns"):
        vm.measure_coverage(program)


@pytest.mark.parametrize("workers", ["0", "1"])
def test_the_option_of_pytest(tool, tmp_path, workers):
    assert tool("sbf", "new", "shop").returncode == 0
    source = tmp_path / "shop" / "shop.py"
    source.write_text(source.read_text() + "    if step == 7:\n        counter.count = 0\n")
    last = len(source.read_text().splitlines())
    done = tool("python", "-m", "pytest", "--sbf-lcov=out.info", "-n", workers, cwd=source.parent)
    assert done.returncode == 0, done.stdout
    assert f"shop.py      6   83%  {last}\n" in done.stdout
    assert f"DA:{last - 1},2\nDA:{last},0\n" in (source.parent / "out.info").read_text()
