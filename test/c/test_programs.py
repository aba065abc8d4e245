"""Each file in programs/ and libraries/ must show in the VM what it shows natively."""

import random
import struct
import subprocess
from functools import cache
from pathlib import Path

import pytest

import sbf
from c.harness import ARCHS, CONFIGURATIONS, INPUTS, LEVELS, build_natively, get_vms

PROGRAMS = [
    source
    for folder in ("programs", "libraries")
    for source in sorted((Path(__file__).parent / folder).glob("*.c"))
]
EDGES = [
    0,
    1,
    2,
    7,
    63,
    64,
    *(2**bits - less for bits in (7, 8, 15, 31, 32, 63) for less in (0, 1)),
]
EDGES += [2**64 - value for value in EDGES if value]


def make_inputs():
    generator = random.Random(0)
    values = EDGES + [generator.getrandbits(generator.randint(1, 64)) for _ in EDGES]
    pairs = [(0, 0), (2**63, 2**64 - 1), (2**31, 2**64 - 1), (2**64 - 1, 2**64 - 1)]
    pairs += [(value, generator.choice(values)) for value in values]
    return [struct.pack("<QQ", *pair) for pair in pairs]


@cache
def native_results(source, folder):
    """The sanitizer keeps the programs free of undefined behaviour."""
    program = folder / source.stem
    flags = [f"-I{INPUTS}", "-fsanitize=undefined", "-fsanitize-trap=all"]
    assert build_natively(source, program, *flags) is None
    inputs = make_inputs()
    result = subprocess.run([program], input=b"".join(inputs), capture_output=True, check=True)
    runs = result.stdout.decode().split("end\n")[:-1]
    return list(zip(inputs, map(str.splitlines, runs), strict=True))


def pytest_generate_tests(metafunc):
    """v3 at every level, and the others at one each unless more is asked for."""
    thorough = metafunc.config.getoption("--fuzz-scale") > 1
    cases = [
        pytest.param(source, arch, opt, id=f"{source.stem}-{arch}-O{opt}")
        for index, source in enumerate(PROGRAMS)
        for arch, opt in CONFIGURATIONS
        if thorough or arch == "v3" or opt == LEVELS[(index + ARCHS.index(arch)) % len(LEVELS)]
    ]
    metafunc.parametrize(("source", "arch", "opt"), cases)


def test_program(source, arch, opt, tmp_path_factory):
    if source.parent.name == "libraries" and not Path(f"/usr/include/{source.stem}.h").exists():
        pytest.skip(f"needs Debian's {source.stem}.h")
    elf = sbf.compile(source, arch=arch, opt=opt, include_dirs=[INPUTS]).bytes
    for vm in get_vms():
        program = vm.deploy(elf) if arch == "v3" or vm.gates == "mainnet" else vm.load(elf)
        for data, expected in native_results(source, tmp_path_factory.getbasetemp()):
            outcome = vm.invoke(program, data)
            inputs = "a={:#x} b={:#x}".format(*struct.unpack("<QQ", data))
            assert outcome.ok, (inputs, outcome.logs[-3:])
            assert len(expected) > 0
            for shown, native in zip(outcome.messages, expected, strict=True):
                line = int(native.partition(",")[0], 16)
                assert shown == native, f"{source.name}:{line} with {inputs}"
