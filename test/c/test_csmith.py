"""Csmith's random programs must give their native checksum."""

import shutil
import subprocess
from pathlib import Path

import pytest

from c.harness import CONFIGURATIONS, build_natively, run_hosted, run_natively

HEADERS = Path("/usr/include/csmith")

pytestmark = pytest.mark.skipif(
    not (shutil.which("csmith") and HEADERS.exists()), reason="needs csmith and libcsmith-dev"
)


def pytest_generate_tests(metafunc):
    scale = metafunc.config.getoption("--fuzz-scale")
    # About one in ten runs too long to compare.
    metafunc.parametrize("seed", range(1, 1 + (12 if scale == 1 else 575 * scale)))


def test_csmith(seed, tmp_path):
    source, native = tmp_path / "random.c", tmp_path / "native"
    # Most are small, since it is the number of programs that finds faults.
    limits = ["--max-funcs", "3", "--max-block-depth", "3", "--max-array-dim", "2"]
    command = ["csmith", "--seed", str(seed), "--output", source, *(limits if seed % 23 else [])]
    subprocess.run(command, check=True, cwd=tmp_path)
    assert build_natively(source, native, f"-I{HEADERS}") is None
    printed = run_natively(native, seconds=0.05)
    if printed is None:
        pytest.skip("runs too long natively")

    # 5 shares no factor with the number of configurations, so this visits them all.
    arch, opt = CONFIGURATIONS[5 * seed % len(CONFIGURATIONS)]
    [logged] = run_hosted(source, tmp_path, arch, opt, include_dirs=[HEADERS])
    assert int(logged.partition(",")[0], 16) == int(printed.split()[-1], 16), (arch, opt)
