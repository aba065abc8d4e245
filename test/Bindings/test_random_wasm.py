"""The random kernels of test/kernels give the same answers in wasm as in CPython and the VM."""

import pytest

import sbf
from Bindings.node import build_module, needs_node, run_script, spell_trial, write_trials
from kernels.fuzz import ALLOWED_REFUSALS, GENERATORS, make_trial
from kernels.harness import LEVELS, complete
from kernels.oracle import Oracle

pytestmark = needs_node


def build_trials(folder, generator, seeds):
    trials = []
    for seed in seeds:
        snippet, cases = make_trial(seed, GENERATORS[generator])
        source = complete(snippet)
        for level in LEVELS:
            try:
                module = build_module(folder, source, f"seed_{seed}_O{level}", opt=level)
            except sbf.CompileError as error:
                assert ALLOWED_REFUSALS.search(str(error)), error
            else:
                trials.append(spell_trial(module, Oracle(source), cases))
    return trials


@pytest.mark.parametrize("generator", GENERATORS)
def test_random_kernels(generator, fuzz_scale, tmp_path):
    count = 12 if generator == "general" else 4
    for batch in range(fuzz_scale):
        trials = build_trials(tmp_path, generator, range(batch * count, (batch + 1) * count))
        assert trials
        run_script(tmp_path, write_trials(tmp_path, trials))


def test_a_wrong_answer_is_noticed(tmp_path):
    source = complete("def main(x: f64) -> f64:\n    return -x\n")
    oracle = Oracle(source)
    trial = spell_trial(build_module(tmp_path, source), oracle, [([0.0], oracle([-0.0]))])
    with pytest.raises(AssertionError, match="but expected"):
        run_script(tmp_path, write_trials(tmp_path, [trial]))
