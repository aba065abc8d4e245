"""Fixtures that every test can use."""

import os
import subprocess
from pathlib import Path

import pytest

import sbf.diagnostics

BUILD = Path(sbf.diagnostics.__file__).parents[2]

# LLVM is built without assertions, so the verifiers are all that checks our IR.
os.environ["SBF_VERIFY"] = "1"


def pytest_addoption(parser):
    parser.addoption("--fuzz-scale", type=int, default=1, help="multiplies the random cases")


@pytest.fixture(scope="session")
def fuzz_scale(request):
    return request.config.getoption("--fuzz-scale")


@pytest.fixture(autouse=True)
def kernels_run_as_python():
    """A test that calls a kernel wants CPython's answer, all the way down. See host/conftest.py."""
    with sbf.plain_python():
        yield


@pytest.fixture(params=["mainnet", "all"])
def vm(request):
    """A new VM, once with mainnet's feature gates and once with all of them."""
    from sbf.testing import VM

    return VM(gates=request.param)


@pytest.fixture(scope="session")
def root():
    """The checkout."""
    return Path(__file__).parent.parent


@pytest.fixture
def build_text(tmp_path):
    """Compiles a source that is given as text, by default assembly, and any other inputs."""

    def build(text, name="input.s", *others, **options):
        (tmp_path / name).write_text(text)
        return sbf.compile([tmp_path / name, *others], **options)

    return build


@pytest.fixture
def tool(tmp_path):
    """Runs a command from build/bin in the test's own folder."""

    def run(name, *arguments, **options):
        command = [BUILD / "bin" / name, *arguments]
        options.setdefault("cwd", tmp_path)
        return subprocess.run(command, capture_output=True, text=True, timeout=300, **options)

    return run
