"""What the tests that compare the VM with a native build share."""

import itertools
import re
import subprocess
from functools import cache
from pathlib import Path

import pytest

import sbf
from sbf.testing import GATE_SETS, VM
from toolchain import LLVM_BIN

INPUTS = Path(__file__).parent / "Inputs"
ARCHS = ["v3", "v0", "v1", "v2"]
LEVELS = ["0", "2", "s"]
CONFIGURATIONS = list(itertools.product(ARCHS, LEVELS))

# How the linker and the VM say that a program is too much for the platform.
LIMITS = re.compile(
    "the stack overflows|mutable globals need|must go in the heap|an account of 10 MiB"
    "|exceeded CUs meter|exceeded max BPF to BPF call depth"
)


def build_natively(source, program, *flags):
    """Returns clang's complaints, or None if it built the program."""
    command = [LLVM_BIN / "clang", "-w", "-fsigned-char", "-ffp-contract=off", *flags]
    result = subprocess.run([*command, source, "-lm", "-o", program], capture_output=True)
    return result.stderr.decode(errors="replace") if result.returncode else None


def run_natively(program, seconds):
    """Returns what the program prints, or None if it fails or is too slow."""
    try:
        result = subprocess.run([program], capture_output=True, timeout=seconds, cwd=program.parent)
    except subprocess.TimeoutExpired:
        return None
    return None if result.returncode else result.stdout.decode(errors="replace")


@cache
def compile_hosted_runtime(folder):
    """Saves a run of clang in every build."""
    share = Path(sbf.__file__).parent / "share"
    output = folder / "hosted.bc"
    options = [f"--config={share}/runtime/clang.cfg", "-isystem", share / "include", "-O2"]
    command = [LLVM_BIN / "clang", *options, "-c", INPUTS / "hosted.c", "-o", output]
    subprocess.run(command, check=True)
    return output


@cache
def get_vms():
    vms = [VM(gates) for gates in GATE_SETS]
    for vm in vms:
        vm.set_limits(compute_units=100_000_000, heap_size=256 * 1024)
    return vms


def run_hosted(source, folder, arch, opt, **options):
    """Runs a program that has `main`, and returns what it logs before it exits with success.

    Skips the test if the program meets a limit of the platform.
    """
    wrapper = folder / "quiet.c"
    wrapper.write_text(f'#pragma clang diagnostic ignored "-Weverything"\n#include "{source}"\n')
    runtime = compile_hosted_runtime(folder.parent)
    try:
        elf = sbf.compile([wrapper, runtime], arch=arch, opt=opt, **options).bytes
    except sbf.CompileError as error:
        skip_at_limit(str(error))
        raise
    outcomes = [vm.invoke(vm.load(elf)) for vm in get_vms()]
    for outcome in outcomes:
        skip_at_limit(outcome.fault or "")
        assert outcome.messages[-1:] == ["success"], outcome.logs[-4:]
        assert outcome.messages == outcomes[0].messages
    return outcomes[0].messages[:-1]


def skip_at_limit(message):
    if limit := LIMITS.search(message):
        pytest.skip(f"limit of the VM: {limit[0]}")
