"""examples/spl_token must do what the p-token bundled with LiteSVM does, byte for byte."""

from collections import Counter
from functools import cache
from pathlib import Path

import pytest

import sbf
from sbf.testing import GATE_SETS, VM
from token_world import TAGS, TOKEN, World

SOURCE = Path(__file__).parents[2] / "examples/spl_token/spl_token.py"


@cache
def build(opt):
    return sbf.compile(SOURCE, opt=opt).bytes


@pytest.mark.parametrize("gates", GATE_SETS)
@pytest.mark.parametrize("opt", ["0", "2"])
def test_the_same_as_p_token(gates, opt, fuzz_scale):
    successes, errors = Counter(), set()
    for round in range(6 * fuzz_scale):
        vms = [VM(gates), VM(gates)]
        vms[1].load(build(opt), TOKEN)
        world = World(f"{gates} {opt} {round}", vms)
        opening = [2, 19, 0, 20, 0, *[1, 16, 18] * 4, *[7] * 8]
        for tag in opening + world.chance.choices([*TAGS, 3, 3, 4, 7, 255, 255, 255], k=400):
            data, keys = world.draw_batch() if tag == 255 else world.draw(tag)
            error = world.play(data, keys)
            errors.add(error)
            successes.update(b"" if error else data[:1])
    assert set(successes) == {*TAGS, 255}
    # There are 19 errors, and a short run misses the rarest.
    assert sum(error.startswith("Custom") for error in errors if error) >= 17
