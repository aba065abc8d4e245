"""Compares encodings with the assembler of the `solana-sbpf` crate, under `./dev fuzz`."""

import shutil
import subprocess
from pathlib import Path

import pytest

from binaries import section
from isa import ARCHS, instructions


@pytest.fixture(scope="module")
def reference(root, fuzz_scale):
    if fuzz_scale == 1 or not shutil.which("cargo"):
        pytest.skip("runs under ./dev fuzz, with cargo")
    # From a copy, so that cargo's lock file stays out of the source.
    folder = root / "build/reference"
    shutil.copytree(Path(__file__).with_name("reference"), folder, dirs_exist_ok=True)
    subprocess.run(["cargo", "build", "--quiet"], cwd=folder, check=True)

    def assemble(text, arch):
        command = [folder / "target/debug/reference", arch]
        return subprocess.check_output(command, input=text.encode())

    return assemble


@pytest.mark.parametrize("arch", ARCHS)
def test_every_opcode(reference, build_text, arch):
    # Before v3 the crate writes a call as the loader leaves it, and not as a file holds it.
    lines = [text for text in instructions(arch) if arch == "v3" or not text.startswith("call ")]
    text = "\n".join(["top:", "add r1, 1", "jeq64 r1, 0x10, top", "ldxb r1, [r2]", *lines])
    ours = section(build_text(text, arch=arch, emit="obj").bytes, ".text")
    assert ours.hex(" ", 8).split() == reference(text, arch).hex(" ", 8).split()


def test_calls_and_syscalls_of_a_program(reference, build_text):
    text = "entrypoint:\ncall function_1\nsyscall sol_log_\nexit\nfunction_1:\nexit"
    assert build_text(text).bytes[120:] == reference(text, "v3")
    # The opcode of a call is the same before v3.
    assert {reference("call 0\nexit", arch)[0] for arch in ARCHS} == {0x85}
