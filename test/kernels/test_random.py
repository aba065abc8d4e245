"""Random kernels give the oracle's value or the oracle's error."""

import collections

import pytest

from kernels.fuzz import GENERATORS, as_test, judge, make_trial
from kernels.oracle import Error
from kernels.reduce import reduce

GROUPS = 2
KERNELS_PER_GROUP = 20
MAX_REFUSED_SHARE = 0.15


@pytest.mark.parametrize("group", range(GROUPS))
def test_random_kernels(group, fuzz_scale):
    kinds = collections.Counter()
    errors = runs = 0
    for seed in range(group, GROUPS * KERNELS_PER_GROUP * fuzz_scale, GROUPS):
        snippet, cases = make_trial(seed)
        verdict = judge(snippet, cases)
        if verdict.failed:
            pytest.fail(as_test(seed, snippet, verdict), pytrace=False)
        kinds[verdict.kind] += 1
        runs += len(cases)
        errors += sum(isinstance(answer.result, Error) for _, answer in cases)
    assert kinds["refused"] <= MAX_REFUSED_SHARE * kinds.total()
    assert 0 < errors < runs / 3


@pytest.mark.parametrize("generator", ["aliasing", "vectors", "variants", "lanes"])
def test_random_references(generator, fuzz_scale):
    kinds = collections.Counter()
    for seed in range(KERNELS_PER_GROUP * fuzz_scale):
        snippet, cases = make_trial(seed, GENERATORS[generator])
        verdict = judge(snippet, cases)
        if verdict.failed:
            pytest.fail(as_test(seed, snippet, verdict), pytrace=False)
        kinds[verdict.kind] += 1
    assert kinds["passed"] >= kinds["refused"]


def test_a_wrong_answer_is_noticed():
    snippet, cases = make_trial(0)
    cases[0][1].logs.append("a line that the kernel does not write")
    assert judge(snippet, cases).kind == "wrong"


def test_reduction():
    source = "def main(a, b):\n    x = a + 1\n    if b:\n        x = max(a // b, 3)\n    return x\n"
    assert reduce(source, lambda text: "def" in text and "//" in text) == (
        "def main(a, b):\n    x = a // b\n"
    )
