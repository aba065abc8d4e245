"""Random functions keep their meaning through the rules and the clean-up."""

import pytest

import sbf
from rules.cases import check, import_program
from rules.random_cases import functions
from sbf.testing import VM

BATCH = 150


def compile_unoptimised(cases, arch):
    """LLVM's optimiser would leave the folds and the threading little to do."""
    module = import_program(cases)
    module.run(f"llvm-to-legalized{{arch={arch}}}")
    return sbf.compile(module, arch=arch).bytes


@pytest.mark.parametrize(("arch", "first"), [("v3", 0), ("v2", 10**9)])
def test_random_functions(arch, first, fuzz_scale):
    for batch in range(fuzz_scale):
        cases = functions(first + batch * BATCH, BATCH)
        check(VM(), compile_unoptimised(cases, arch), cases, 20)
