"""Random functions keep their meaning through the rules and the clean-up."""

import subprocess

import pytest

import sbf
from rules.cases import check, write_program
from rules.random_cases import functions
from sbf.ir import Module
from sbf.testing import VM
from toolchain import LLVM_BIN

BATCH = 150
LAYOUT = 'target datalayout = "e-m:e-p:64:64-i64:64-n32:64-S128"\n'


def compile_unoptimised(text, arch):
    """LLVM's optimiser would leave the folds and the threading little to do."""
    command = [LLVM_BIN / "mlir-translate", "--import-llvm"]
    imported = subprocess.run(command, input=LAYOUT + text, capture_output=True, text=True)
    assert imported.returncode == 0, imported.stderr
    module = Module(imported.stdout)
    module.run(f"llvm-to-legalized{{arch={arch}}}")
    return sbf.compile(module, arch=arch).bytes


@pytest.mark.parametrize(("arch", "first"), [("v3", 0), ("v2", 10**9)])
def test_random_functions(arch, first, fuzz_scale):
    for batch in range(fuzz_scale):
        cases = functions(first + batch * BATCH, BATCH)
        check(VM(), compile_unoptimised(write_program(cases), arch), cases, 20)
