"""The report, and its verdict against that of the real loader."""

import json
import os
import random

import pytest

from binaries import BUNDLED, bundled, patch
from isa import ARCHS, slot
from sbf.binary import Binary, BinaryError
from sbf.testing import VM, LoadError

CALLS = """
entrypoint:
    {reserve}
    stxdw [r10-24], r1
    call helper
    {wide} r1, hidden
    callx r1
    exit
helper:
    mov r1, r10
    add r1, -100
    ldxb r2, [r1-12]
    {wide} r1, text
    mov r2, 2
    call sol_log_
    call sol_log_
    exit
hidden:
    exit
.rodata
text: .ascii "hi"
"""


@pytest.fixture
def sample(build_text):
    def build(arch):
        reserve = "add r10, -192" if arch in ("v1", "v2") else "mov r0, 0"
        wide = "movdw" if arch == "v2" else "lddw"
        return build_text(CALLS.format(reserve=reserve, wide=wide), arch=arch).bytes

    return build


@pytest.mark.parametrize("arch", ARCHS)
def test_report_of_a_stripped_program(sample, arch):
    report = Binary(sample(arch)).inspect()
    assert (report["version"], report["loads"], report["deploys"]) == (arch, True, True)
    assert report["deploys_under_all_gates"] == (arch == "v3")
    assert report["syscalls"] == [{"name": "sol_log_", "calls": 2, "on_mainnet": True}]
    assert len(report["relocations"]) == (0 if arch == "v3" else 2)
    entry, helper, hidden = report["functions"]
    assert [each["size"] for each in report["functions"]] == [56, 72, 8]
    assert (entry["name"], entry["calls"]) == ("entrypoint", [helper["name"]])
    assert entry["calls_indirectly"] and hidden["address_taken"] and not helper["address_taken"]
    assert helper["syscalls"] == ["sol_log_"]
    assert (entry["stack"], helper["stack"]) == ((192, 0) if arch in ("v1", "v2") else (24, 112))


def accepts(install, elf):
    try:
        install(elf)
    except LoadError:
        return False
    return True


def judge(elf):
    try:
        report = Binary(elf).inspect()
    except BinaryError as error:
        return False, False, error.reason
    return report["loads"], report["deploys"], report["problems"]


@pytest.mark.parametrize("name", BUNDLED)
def test_bundled_programs_load(name):
    # The oldest calls a syscall that has since been retired.
    assert judge(bundled(name))[:2] == (True, name != "memo_1")


@pytest.mark.parametrize("kind", [*ARCHS, "memo"])
def test_the_verdict_is_the_loaders(sample, fuzz_scale, kind):
    original = bundled(kind) if kind in BUNDLED else sample(kind)
    vm, generator, verdicts = VM(), random.Random(kind), set()
    for _ in range(400 * fuzz_scale):
        elf = bytearray(original)
        for _ in range(generator.choice([1, 1, 2])):
            at = generator.randrange(len(elf))
            at -= generator.choice([0, at % 4, at % 8])
            bit = 1 << generator.randrange(8)
            elf[at] = generator.choice([0, 1, elf[at] ^ bit, elf[at] + 8 & 255, 255])
        elf = bytes(elf)
        loads, deploys, why = judge(elf)
        changes = {at: byte for at, byte in enumerate(elf) if byte != original[at]}
        assert loads == accepts(vm.load, elf), (changes, why)
        assert deploys == (loads and accepts(vm.deploy, elf)), (changes, why)
        verdicts.add(deploys)
    assert verdicts == {True, False}


def test_reasons(sample):
    new, old = sample("v3"), sample("v0")
    for elf, stage, reason in [
        (patch(new, 18, "<H", 263), "load", "e_machine is 263, and v3 needs 247"),
        (patch(new, 124, "<I", 5), "load", "must have p_type 1 and p_flags 1"),
        (patch(new, 24, "<Q", 8), "load", "the entry point, 0x8, is no slot"),
        (new[:-8] + slot(0xFF), "load", "at 0x100000080 (slot 16): v3 has no opcode 0xff"),
        (new[:-8] + slot(0x85, imm=7), "run", "is to no function and no syscall"),
        (old.replace(b".rodata", b".bss.xx"), "load", "'.bss.xx' is writable"),
        (old.replace(b"sol_log_", b"sol_lug_"), "deploy", "no syscall 'sol_lug_'"),
    ]:
        (problem,) = Binary(elf).inspect()["problems"]
        assert problem["stage"] == stage and reason in problem["message"]


@pytest.mark.parametrize("kind", ["v0", "v3", "memo"])
def test_every_truncation_is_an_error(sample, kind):
    elf = bundled(kind) if kind in BUNDLED else sample(kind)
    for size in range(len(elf)):
        with pytest.raises(BinaryError, match="cut short" if size >= 4 else "not an ELF file"):
            Binary(elf[:size]).disassemble()


def test_commands(tool, tmp_path, sample):
    (tmp_path / "good.so").write_bytes(sample("v0"))
    done = tool("sbf", "inspect", "good.so")
    assert done.returncode == 0
    for text in ["SBPF v0 program", ".rel.dyn", "R_BPF_64_32", "function_7 -> sol_log_"]:
        assert text in done.stdout
    assert json.loads(tool("sbf", "inspect", "good.so", "--json").stdout)["loads"]

    (tmp_path / "bad.so").write_bytes(patch(sample("v3"), 18, "<H", 263))
    done = tool("sbf", "inspect", "bad.so")
    assert done.returncode == 1 and "verdict: does not load" in done.stdout
    assert done.stderr.startswith("bad.so:1:1: error: the loader refuses this file: e_machine")


@pytest.mark.parametrize("command", [["disasm"], ["inspect", "--json"], ["convert", "-o", "out"]])
def test_bad_files(tool, tmp_path, sample, command):
    for name, size in [("padded", 11 << 20), ("huge", 1 << 40)]:
        (tmp_path / name).write_bytes(sample("v3"))
        os.truncate(tmp_path / name, size)
    (tmp_path / "future").write_bytes(patch(sample("v3"), 48, "<I", 0x20))
    (tmp_path / "native").write_bytes(patch(sample("v3"), 18, "<H", 62))
    for name, reason in {
        "padded": "an account of 10 MiB has room for",
        "huge": "10 MiB",
        "future": "e_flags is 0x20, which is none of the SBPF versions",
        "native": "the file is for machine 62",
        "missing": "cannot read the file",
        ".": "not a regular file",
    }.items():
        done = tool("sbf", *command, name)
        assert done.returncode == 1 and done.stderr.startswith(f"{name}:1:1: error: ")
        assert reason in done.stderr and not (tmp_path / "out").exists()
        assert "--json" not in command or json.loads(done.stdout)["loads"] is False


@pytest.mark.parametrize("arch", ["v0", "v1", "v2"])
def test_convert_goes_both_ways(sample, arch):
    vm, original = VM(), sample(arch)
    converted = Binary(original).convert()
    assert converted == patch(original, 18, "<H", 263)
    assert Binary(converted).convert() == original == Binary(original).convert(247)
    assert vm.invoke(vm.deploy(converted)).messages == ["hi", "hi"]


def test_convert_says_that_v3_has_one_machine(tool, tmp_path, sample):
    (tmp_path / "a.so").write_bytes(patch(sample("v3"), 18, "<H", 263))
    assert tool("sbf", "convert", "a.so", "-o", "a.so").returncode == 0
    assert (tmp_path / "a.so").read_bytes() == sample("v3")
    done = tool("sbf", "convert", "a.so", "--machine", "sbf", "-o", "b.so")
    assert done.returncode == 1 and "v3 program, which the loader takes only as" in done.stderr
