"""GCC's c-torture execute tests, from Debian's gcc-12-source.

A test is skipped, with the reason, only if clang fails it natively, if it needs a
hosted library, or if it meets a limit of the VM. `pytest -rs` counts each kind.
"""

import ctypes
import ctypes.util
import random
import re
import subprocess
import tempfile
from pathlib import Path

import pytest

import sbf
from c.harness import ARCHS, LEVELS, build_natively, run_hosted, run_natively

ARCHIVE = next(Path("/usr/src/gcc-12").glob("gcc-12*.tar.xz"), None)
SUITE = Path(sbf.__file__).parents[2] / "c-torture"
SAMPLE_SIZE = 12
# The suite sizes its largest arrays by this. It is several pages.
STACK_SIZE = "STACK_SIZE=16384"

EXCLUDED = {
    **dict.fromkeys(["built-in-setjmp", "pr60003", "pr64242", "pr84521"], "setjmp"),
    "printf-1": "needs a hosted library",
    "990413-2": "x86 only: x87 assembly",
    "20031003-1": "x86 only: converts a float that is out of range",
    "pr17377": "limit of the VM: return addresses cannot be read",
}


def unpack():
    """Once for each build folder. Parallel runs may race, and the first wins."""
    if SUITE.exists():
        return
    with tempfile.TemporaryDirectory(dir=SUITE.parent) as folder:
        members = ["--wildcards", "*/gcc.c-torture/execute", "--strip-components=4"]
        subprocess.run(["tar", "-xf", ARCHIVE, *members], cwd=folder, check=True)
        try:
            Path(folder, "execute").rename(SUITE)
        except OSError:
            assert SUITE.exists()


def pytest_generate_tests(metafunc):
    sources = []
    if ARCHIVE:
        unpack()
        sources = sorted([*SUITE.glob("*.c"), *SUITE.glob("ieee/*.c")])
    cases = [(source, ARCHS[index % len(ARCHS)]) for index, source in enumerate(sources)]
    if cases and metafunc.config.getoption("--fuzz-scale") == 1:
        cases = random.Random(0).sample(cases, SAMPLE_SIZE)
    metafunc.parametrize(("source", "arch"), cases, ids=[f"{s.stem}-{a}" for s, a in cases])


def is_hosted(message):
    """Whether a build failed for a header or a function that only a system has."""
    if re.search(r"fatal error: '[\w/]+\.h' file not found|needs a maths library", message):
        return True
    missing = re.search(r"undefined symbol '(\w+)'", message)
    libm = ctypes.CDLL(ctypes.util.find_library("m"))  # It leads on to libc.
    return bool(missing) and hasattr(libm, missing[1])


def passes_natively(source, opt, folder):
    native = folder / "native"
    complaints = build_natively(source, native, f"-O{opt}", "-Wno-everything")
    return not complaints and run_natively(native, seconds=10) is not None


def find_excuse(failure, source, opt, folder):
    if not passes_natively(source, opt, folder):
        return "clang fails it natively"
    if is_hosted(failure):
        return "needs a hosted library"
    if "call depth" in failure:
        return "limit of the VM: recursion too deep"
    return None


def test_torture(source, arch, tmp_path):
    if source.stem in EXCLUDED:
        pytest.skip(EXCLUDED[source.stem])
    excuses = {}
    for opt in LEVELS:
        try:
            run_hosted(source, tmp_path, arch, opt, defines=[STACK_SIZE])
        except (sbf.CompileError, AssertionError) as failure:
            excuses[opt] = find_excuse(str(failure), source, opt, tmp_path)
            if not excuses[opt]:
                raise
    if excuses:
        extent = "" if len(excuses) == len(LEVELS) else " at some levels"
        pytest.skip(min(excuses.values()) + extent)
