import pytest

import sbf
from sbf.testing import GATE_SETS, VM


@pytest.fixture(params=["v0", "v1", "v2", "v3"])
def arch(request):
    return request.param


@pytest.fixture
def build_ir(tool, tmp_path):
    """Compiles LLVM IR with the back end alone, so that no optimiser changes it, and links it."""

    def build(text, arch, level):
        (tmp_path / "input.ll").write_text(text)
        done = tool(
            "sbf-llc", f"-mcpu={arch}", f"-O{level}", "-filetype=obj", "input.ll", "-o", "input.o"
        )
        assert done.returncode == 0, done.stderr.partition("PLEASE")[0][-3000:]
        return sbf.compile(tmp_path / "input.o", arch=arch).bytes

    return build


C_ENTRYPOINT = """
#include <sbf.h>
typedef unsigned long u64;
#define OPAQUE __attribute__((noinline))
u64 test(u64);
u64 entrypoint(void *input, u64 *data) {
  u64 result = test(*data);
  sol_set_return_data(&result, sizeof result);
  return 0;
}
"""

IR_ENTRYPOINT = """
declare void @sol_set_return_data(ptr, i64)
define i64 @entrypoint(ptr %input, ptr %data) {
  %out = alloca i64
  %argument = load i64, ptr %data
  %result = call i64 @test(i64 %argument)
  store i64 %result, ptr %out
  call void @sol_set_return_data(ptr %out, i64 8)
  ret i64 0
}
"""


def make_runner(files):
    """Calls `test` in each file under both gate sets. Gives the one answer, or None on a fault."""
    machines = [VM(gates) for gates in GATE_SETS]
    programs = [(vm, vm.load(file)) for vm in machines for file in files]
    for vm in machines:
        vm.set_limits(compute_units=10_000_000)

    def run(argument):
        outcomes = [vm.invoke(program, argument.to_bytes(8, "little")) for vm, program in programs]
        answers = [int.from_bytes(o.return_data, "little") if o.ok else None for o in outcomes]
        assert len(set(answers)) == 1, outcomes
        return answers[0]

    return run


@pytest.fixture
def run_c(arch, tmp_path):
    def build(text):
        path = tmp_path / "input.c"
        path.write_text(C_ENTRYPOINT + text)
        return make_runner([sbf.compile(path, arch=arch, opt=level).bytes for level in "02"])

    return build


@pytest.fixture
def run_ir(arch, build_ir):
    return lambda text: make_runner(
        [build_ir(text + IR_ENTRYPOINT, arch, level) for level in (0, 2)]
    )
