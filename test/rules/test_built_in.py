"""The built-in rules give Python's answers in the VM, and the tests fire every one of them."""

import functools
import re

import pytest

import sbf
from rules import float_cases, integer_cases, memory_cases, vector_cases
from rules.cases import check, write_program
from sbf.testing import VM

SUITES = {
    "narrow": lambda: integer_cases.everything([1, 7, 32, 48, 64]),
    "wide": lambda: integer_cases.everything([65, 128, 208]),
    "widest": lambda: [*integer_cases.instructions(576), *integer_cases.instructions(1088)],
    "known_words": lambda: [*integer_cases.known_words(), *integer_cases.high_words()],
    "floats": float_cases.floats,
    "vectors": vector_cases.vectors,
    "memory": memory_cases.memory,
}
# Only v2 has other rules, and only the clean-up and the size option change what they build.
BUILDS = [
    ("v3", "0", "mainnet"),
    ("v3", "2", "all"),
    ("v2", "2", "mainnet"),
    ("v1", "2", "mainnet"),
    ("v0", "s", "all"),
]


@pytest.fixture(scope="module")
def build(tmp_path_factory):
    @functools.cache
    def run(suite, arch, opt):
        cases = list(SUITES[suite]())
        path = tmp_path_factory.mktemp(suite) / "cases.ll"
        path.write_text(write_program(cases))
        return cases, sbf.compile(path, arch=arch, opt=opt, trace_rules=True)

    return run


@pytest.mark.parametrize(("arch", "opt", "gates"), BUILDS)
@pytest.mark.parametrize("suite", SUITES)
def test_results(build, suite, arch, opt, gates, fuzz_scale):
    cases, output = build(suite, arch, opt)
    check(VM(gates=gates), output.bytes, cases, 24 * fuzz_scale, seed=arch + opt)


# What the lit tests pin, since it is not for the VM or LLVM's optimiser would hide it.
LIT_RUNS = [
    ("apply.mlir", "--legalize-apply=trace"),
    ("clean-up.mlir", "--legalize-apply", "--legalize-clean-up=trace"),
    ("targets.mlir", "--legalize-apply=trace target=host rules=canonical_nans.mlir"),
    ("unsupported.mlir", "--legalize-apply=trace", "--split-input-file"),
]


def test_every_rule_is_fired(build, root, tool):
    traces = [build(suite, *options[:2])[1].warnings for suite in SUITES for options in BUILDS]
    for name, *options in LIT_RUNS:
        traces.append(tool("sbf-opt", root / "test/Dialect/Legalize" / name, *options).stderr)
    fired = {name for trace in traces for name in re.findall(r": @(\w+) replaces", trace)}
    texts = [path.read_text() for path in (root / "rules").glob("*.mlir")]
    written = set(re.findall(r"legalize\.(?:rule|rewrite|define) @(\w+)", "".join(texts)))
    assert len(written) > 100
    assert not written - fired, sorted(written - fired)


WIDE_SWITCH = """
func.func @entrypoint(%input: !llvm.ptr, %data: !llvm.ptr) -> i64 {
  %x = llvm.load %data : !llvm.ptr -> i128
  %one = arith.constant 1 : i64
  %two = arith.constant 2 : i64
  cf.switch %x : i128, [default: ^done(%one : i64), -1: ^done(%two : i64)]
^done(%code: i64):
  return %code : i64
}
"""


def test_a_wide_case_keeps_its_high_word_in_mlir(vm, tmp_path):
    """MLIR exports only 64 bits of a case."""
    (tmp_path / "wide.mlir").write_text(WIDE_SWITCH)
    address = vm.load(sbf.compile(tmp_path / "wide.mlir").bytes)
    for value, code in [(2**128 - 1, 2), (2**64 - 1, 1)]:
        assert vm.invoke(address, value.to_bytes(16, "little")).code == code
