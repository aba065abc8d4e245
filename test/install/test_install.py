"""The wheel and `cmake --install` each give a product that works away from the checkout."""

import os
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

import sbf.diagnostics
from manual import blocks
from sbf.testing import VM
from toolchain import LLVM_BIN

ROOT = Path(__file__).parents[2]
BUILD = Path(sbf.diagnostics.__file__).parents[2]
TOOLS = Path(sys.executable).parent
# Without the build tree, which the test run has on its paths.
ENVIRONMENT = {
    name: value for name, value in os.environ.items() if name not in ("PYTHONPATH", "LD_PRELOAD")
} | {"PATH": f"{TOOLS}:{LLVM_BIN}:{os.defpath}"}

pytestmark = pytest.mark.skipif("ASAN_OPTIONS" in os.environ, reason="installs the plain build")


def run(*command, status=0, env=ENVIRONMENT, cwd=None):
    done = subprocess.run(command, capture_output=True, text=True, env=env, cwd=cwd)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + done.stderr


def check_commands(folder, env):
    """Each kind of input that needs no other tool gives what the build tree gives."""
    shutil.copy(ROOT / "examples/escrow/escrow.py", folder)

    def call(*command, status=0):
        return run(*command, status=status, env=env, cwd=folder)

    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    assert call("sbf", "--version") == f"sbf {version}\n"
    expected = sbf.compile(ROOT / "examples/escrow/escrow.py").bytes
    call("sbf", "build", "escrow.py", "--emit=kernel", "-o", "kernel.mlir")
    call("sbf-opt", "kernel.mlir", "--kernel-to-legalized", "-o", "legal.mlir")
    for source in ["escrow.py", "legal.mlir"]:
        call("sbf", "build", source, "-o", "out.so")
        assert (folder / "out.so").read_bytes() == expected
    shutil.copy(ROOT / "examples/swap.py", folder)
    for target in ["host", "wasm32"]:
        call("sbf", "build", "swap.py", "--target", target, "-o", "swap.out")
        native = sbf.compile(folder / "swap.py", target=target).bytes
        assert (folder / "swap.out").read_bytes() == native
    (folder / "exit.s").write_text(".globl entrypoint\nentrypoint:\n  mov64 r0, 0\n  exit\n")
    call("sbf", "build", "exit.s")
    assert (folder / "target/deploy/exit.so").read_bytes() == sbf.compile(folder / "exit.s").bytes


@pytest.mark.skipif(not shutil.which("ccache"), reason="would compile everything again")
def test_the_wheel_needs_nothing_else(tmp_path):
    pytest.importorskip("pip")
    pip = [sys.executable, "-m", "pip", "--disable-pip-version-check"]
    run(*pip, "wheel", "--no-deps", "--no-build-isolation", "--wheel-dir", tmp_path, ROOT)
    [wheel] = tmp_path.glob("*.whl")
    assert wheel.stat().st_size <= 60_000_000

    scripts = tmp_path / "a venv/bin"
    run(sys.executable, "-m", "venv", "--without-pip", scripts.parent)
    run(*pip, "--python", scripts / "python", "install", "--no-deps", wheel)
    bare = {"PATH": str(scripts)}
    check_commands(tmp_path, bare)

    script = (
        "import sbf, swap; sbf.compile('escrow.py');"
        "assert swap.swap_out(1_000, 5_000_000, 8_000_000, 30) == 1594;"
        "print(open('/proc/self/maps').read())"
    )
    loaded = run("python", "-c", script, env=bare, cwd=tmp_path)
    assert not re.search(rf"llvm|clang|{re.escape(str(BUILD))}/", loaded, re.I)
    (tmp_path / "main.c").write_text("long entrypoint(void) { return 0; }\n")
    refusal = run("sbf", "build", "main.c", status=1, env=bare, cwd=tmp_path)
    assert "apt-get install clang-22" in refusal
    (tmp_path / "Cargo.toml").touch()
    assert "rustup" in run("sbf", "build", "Cargo.toml", status=1, env=bare, cwd=tmp_path)


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    first = tmp_path_factory.mktemp("install") / "first"
    run("cmake", "--install", BUILD, "--prefix", first)
    yield first.rename(first.with_name("moved"))
    shutil.rmtree(first.parent)


def test_the_installed_commands(prefix, tmp_path):
    check_commands(tmp_path, {"PATH": f"{prefix / 'bin'}:{TOOLS}"})


def test_a_plugin_runs_in_a_pipeline(prefix, tmp_path):
    """Follows the manual's page, whose plugin also needs parts of MLIR that libSBF lacks."""
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    env = ENVIRONMENT | {
        "PATH": f"{prefix / 'bin'}:{ENVIRONMENT['PATH']}",
        "PYTHONPATH": str(next(prefix.glob("lib/python*/site-packages"))),
        "PREFIX": str(prefix),
        "CMAKE_GENERATOR": "Ninja",
    }
    run("sh", "-ec", blocks("docs/plugins.md", "sh")[-1], env=env, cwd=tmp_path)
    program = (tmp_path / "loop.so").read_bytes()
    vm = VM()
    logs = "\n".join(vm.invoke(vm.deploy(program)).logs)
    assert re.findall(r"Program (consumption|log: 0x\d)", logs) == [
        word for turn in range(3) for word in ["consumption", f"log: 0x{turn}"]
    ]

    [script] = blocks("docs/plugins.md", "python")
    (tmp_path / "loop.so").unlink()
    run(sys.executable, "-c", script, env=env, cwd=tmp_path)
    assert (tmp_path / "loop.so").read_bytes() == program


def test_a_file_that_is_no_plugin():
    with pytest.raises(sbf.CompileError, match=r"README.md:1:1: error: Could not load library"):
        sbf.ir.load_plugin(ROOT / "README.md")


def test_missing_packages_are_named(tmp_path):
    config = tmp_path / "llvm-config"
    config.write_text(f'#!/bin/sh\n[ "$1" = --version ] && echo 22.1.0 || echo "{tmp_path}"\n')
    config.chmod(0o755)
    (tmp_path / "lib").mkdir()
    (tmp_path / "lib/libLLVMCore.a").touch()
    printed = run("cmake", "-S", ROOT, "-B", tmp_path / "out", f"-DLLVM_CONFIG={config}", status=1)
    assert "apt-get install llvm-22-tools libmlir-22-dev" in printed


def test_the_readme_names_the_packages():
    packages = re.findall(r"(?m)^[^#\s]+", (ROOT / "cmake/packages.txt").read_text())
    assert f"apt-get install {' '.join(packages)}\n" in (ROOT / "README.md").read_text()
