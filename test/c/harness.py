"""What the tests that compare the VM with a native build share."""

import itertools
import re
import signal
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

# How the compiler says that a program is too much for the platform.
LIMITS = re.compile(
    "the stack overflows|mutable globals need|must go in the heap|of 10 MiB|bytes of stack"
    "|the heap is too small"
)


def build_natively(source, program, *flags):
    """Returns clang's complaints, or None if it built the program."""
    command = [
        LLVM_BIN / "clang",
        "-w",
        "-fsigned-char",
        "-ffp-contract=off",
        "-fuse-ld=lld",
        *flags,
    ]
    result = subprocess.run([*command, source, "-lm", "-o", program], capture_output=True)
    return result.stderr.decode(errors="replace") if result.returncode else None


def run_natively(program, seconds):
    """Returns what the program prints, or None if it fails or needs more processor time."""

    def set_timer():
        signal.setitimer(signal.ITIMER_PROF, seconds)

    result = subprocess.run(
        [program], capture_output=True, cwd=program.parent, preexec_fn=set_timer
    )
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
        vm.set_limits(compute_units=1_000_000_000, heap_size=256 * 1024)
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
        if limit := LIMITS.search(str(error)):
            pytest.skip(f"limit of the VM: {limit[0]}")
        raise
    outcomes = [vm.invoke(vm.load(elf)) for vm in get_vms()]
    for outcome in outcomes:
        assert outcome.messages[-1:] == ["success"], (arch, opt, outcome.fault)
        assert outcome.messages == outcomes[0].messages
    return outcomes[0].messages[:-1]
