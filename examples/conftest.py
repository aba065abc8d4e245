"""Gives the tests of `NAME/NAME.py` a `client` of that program, in a `vm` that also fuzzes it."""

import functools
from pathlib import Path

import pytest

from programs.mutation import MutatingVM
from sbf.testing import GATE_SETS, VM, Client


@functools.cache
def build(folder: Path) -> Client:
    return Client(VM(), folder / f"{folder.name}.py")


@pytest.fixture(params=GATE_SETS)
def vm(request: pytest.FixtureRequest) -> VM:
    scale = request.config.getoption("--fuzz-scale", default=1)
    return MutatingVM(request.param, build(request.path.parent), scale)


@pytest.fixture
def client(request: pytest.FixtureRequest, vm: VM) -> Client:
    return build(request.path.parent).on(vm)
