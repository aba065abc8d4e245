"""Gives the tests of `NAME/NAME.py` a `client` of that program, in a `vm` that also fuzzes it."""

import functools
from pathlib import Path

import pytest

from programs.mutation import MutatingVM
from sbf.testing import GATE_SETS, VM, Client, Gates


@functools.cache
def build(folder: Path, opt: str) -> Client:
    return Client(VM(), folder / f"{folder.name}.py", opt=opt)


@pytest.fixture(params=[*((gates, "2") for gates in GATE_SETS), ("mainnet", "0")], ids="-O".join)
def variant(request: pytest.FixtureRequest) -> tuple[Gates, str]:
    """The feature gates and the level of optimisation."""
    return request.param


@pytest.fixture
def vm(request: pytest.FixtureRequest, variant: tuple[Gates, str]) -> VM:
    (gates, opt), folder = variant, request.path.parent
    scale = request.config.getoption("--fuzz-scale", default=1)
    twin = build(folder, "2") if opt == "0" else None
    return MutatingVM(gates, build(folder, opt), scale, twin)


@pytest.fixture
def client(request: pytest.FixtureRequest, vm: VM, variant: tuple[Gates, str]) -> Client:
    return build(request.path.parent, variant[1]).on(vm)
