import functools
from pathlib import Path

import pytest

from sbf.testing import VM, Client


@functools.cache
def _build(name, level):
    return Client(VM(), Path(__file__).parent / "inputs" / f"{name}.py", opt=level)


@pytest.fixture(params=[("mainnet", 2), ("all", 0)], ids=["mainnet-O2", "all-O0"])
def install(request):
    """Gives a client of a program in `inputs`. All share one VM."""
    gates, level = request.param
    vm = VM(gates)
    return lambda name: _build(name, level).on(vm)
