"""A fault is reported at its line, and finding that changes nothing."""

import pytest
from solders.instruction import Instruction

from isa import ARCHS

C = """#include <sbf.h>
#include <stdlib.h>
#define KEEP __attribute__((noinline))
static long *volatile cells[3];
KEEP static long peek(int index) {
  return *cells[index];
}
static long divide(unsigned long a, unsigned long b) { return a / b; }
KEEP static long dive(long depth) { return depth ? dive(depth - 1) ^ *cells[0] : 0; }
static long (*volatile hook)(int) = peek;
long entrypoint(void *input, unsigned char *data) {
  long sum = 0;
  cells[0] = cells[1] = &sum;
  cells[2] = (long *)0x700000000;
  switch (*data) {
  case 0: for (int i = 0; i < data[1]; ++i) sum += hook(i); break;
  case 1: return divide(100, data[1]);
  case 2: abort();
  case 3: return dive(data[1]);
  case 4: sol_log_((char *)cells[2], 4); break;
  case 5: for (;;) cells[0] = cells[1];
  }
  return sum;
}
"""


def lines(outcome):
    return [(frame.function, frame.line) for frame in outcome.backtrace]


@pytest.mark.parametrize("arch", ARCHS)
def test_each_kind_of_fault(vm, build_text, arch):
    vm.set_limits(20_000)
    program = vm.load(build_text(C, "x.c", arch=arch, debug=True))
    before = vm.invoke(program, b"\0\2")
    assert before.ok and before.backtrace == ()

    # The same load succeeds twice before it faults.
    outcome = vm.invoke(program, b"\0\3")
    assert lines(outcome) == [("peek", 6), ("entrypoint", 16)]
    assert "x.c:6:10: Access violation" in outcome.fault
    assert lines(vm.invoke(program, b"\1\0")) == [("divide", 8), ("entrypoint", 17)]
    assert lines(vm.invoke(program, b"\2")) == [("entrypoint", 18)]
    deep = lines(vm.invoke(program, b"\3\xff"))
    assert set(deep[:-1]) == {("dive", 9)} and len(deep) > 60 and deep[-1] == ("entrypoint", 19)
    assert lines(vm.invoke(program, b"\4")) == [("entrypoint", 20)]
    assert lines(vm.invoke(program, b"\5")) == [("entrypoint", 21)]
    assert vm.invoke(program, b"\0\2") == before


def test_in_a_later_instruction_of_a_deployed_program(vm, build_text):
    program = vm.deploy(build_text(C, "x.c", debug=True))
    holder = type(program)(vm.account(program).data[4:])
    before = vm.account(holder)
    outcome = vm.send([Instruction(program, data, []) for data in (b"\6", b"\2")])
    assert lines(outcome) == [("entrypoint", 18)]
    assert vm.account(holder) == before


def test_in_assembly(vm, build_text):
    text = (
        ".macro crash\nstb [r0], 1\n.endm\nentrypoint:\n  call inner\n  exit\ninner:\n  crash\nexit"
    )
    outcome = vm.invoke(vm.load(build_text(text, debug=True)))
    assert lines(outcome) == [("inner", 8), ("entrypoint", 5)]


def test_without_debug_information_only_the_cause_is_known(vm, build_text):
    outcome = vm.invoke(vm.load(build_text(C, "x.c")), b"\1\0")
    assert outcome.fault.startswith("divide by zero") and outcome.backtrace == ()


def test_sbf_run(tool, tmp_path):
    (tmp_path / "spin.py").write_text("""from sbf import kernel, u64
@kernel
def step(x: u64) -> u64:
    while x != 0:
        x = ((((x % 1009) ** 3 % 1013) ** 3 % 1019) ** 3 % 1021) ** 3 % 1031 ^ 1024
    return x
@kernel
def main(x: u64) -> u64:
    return step(x)
""")
    done = tool("sbf", "run", "spin.py:main", "1")
    assert done.returncode == 1
    error, inner, outer = done.stdout.splitlines()[:3]
    assert error.startswith(("error: spin.py:4:", "error: spin.py:5:")) and "exceeded CUs" in error
    assert inner.startswith("  in step at spin.py:") and outer == "  in main at spin.py:9:12"
