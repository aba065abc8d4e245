"""Whatever is in an object, the result is a message or a program that loads."""

import random

import pytest

import sbf
from Linker.objects import (
    ARCHS,
    EXIT,
    Use,
    address,
    assemble,
    call,
    entry,
    function,
    mov,
    pointer,
    slot,
    strings,
    variable,
)
from sbf.testing import VM, LoadError


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"arch": "v0"}, "x.o was compiled for v0, but the program is for v3"),
        ({"Machine": "EM_X86_64"}, "x.o was compiled for another machine"),
        ({"Type": "ET_DYN"}, "x.o is already linked"),
        ({"Data": "ELFDATA2MSB"}, "x.o is not a valid object file"),
    ],
)
def test_foreign_object(tool, tmp_path, options, message):
    assemble(tmp_path / "x.o", [entry()], **options)
    result = tool("sbf", "build", "x.o", "-o", "x.so")
    assert result.returncode == 1
    assert message in result.stderr
    assert not (tmp_path / "x.so").exists()


BAD_CODE = {
    "does not hold whole instructions": b"\0",
    "a relocation of type 10 cannot apply to entrypoint+0x0": Use(EXIT, "R_BPF_64_32", "abort"),
    "a relocation of type 1 cannot apply": Use(mov(1, 0), "R_BPF_64_64", "entrypoint"),
    "entrypoint+0x8 in": mov(0, 0) + slot(0xFF),
    "the target is outside the section": slot(0x05, offset=1),
    "the target is not the start of an instruction": slot(0x05, offset=1) + slot(0x18) + slot(0),
    "lddw lacks its second half": slot(0x18),
    "no syscall on mainnet has the hash 0x174c5122": slot(0x85, imm=0x174C5122),
    "outside the section": slot(0x85, src=1, imm=100),
    "r10 cannot be the first operand": slot(0x15, dst=10),
}


@pytest.mark.parametrize("message", BAD_CODE)
def test_bad_code(refused, message):
    assert message in refused([entry(BAD_CODE[message])])


def try_link(path, content, arch="v3"):
    path.write_bytes(content)
    try:
        return sbf.compile(path, arch=arch).bytes
    except sbf.CompileError:
        return None


def loads(vm, elf):
    try:
        vm.load(elf, vm.payer)
    except LoadError:
        return False
    return True


@pytest.mark.parametrize("arch", ARCHS)
def test_verifier_agrees_with_the_vm(tmp_path, arch):
    placeholder = mov(0, 0x5A5A5A5A) * 2
    path = assemble(tmp_path / "x.o", [entry(placeholder)], arch)
    template = path.read_bytes()
    linked = try_link(path, template, arch)
    vm = VM()

    def check(*fields):
        code = slot(*fields) + (slot(0) if fields[0] == 0x18 else EXIT)
        accepted = try_link(path, template.replace(placeholder, code), arch) is not None
        assert accepted == loads(vm, linked.replace(placeholder, code)), code.hex()
        return accepted

    # Calls are left out because the linker is stricter about them.
    valid = [opcode for opcode in range(256) if opcode != 0x85 and check(opcode, 1, 2, 0, 16)]
    assert len(valid) > 80
    for opcode in valid:
        for operands in [(10, 0, 0, 64), (1, 10, 1, 32), (1, 1, 9, 0)]:
            check(opcode, *operands)
    for fields in [(0x07, 10, 0, 0, -8), (0x8D, 1, 2, 0, 9), (0xBF, 0, 11), (0xBF, 11, 0)]:
        check(*fields)


@pytest.mark.parametrize("arch", ["v0", "v3"])
def test_damaged_objects(tmp_path, fuzz_scale, arch):
    sections = [
        entry(address(1, "state"), call("log"), frame=16),
        function("log", address(1, ".rodata.str1.1", 3), call("sol_log_"), EXIT, frame=0),
        variable("state", pointer("text"), b"\1"),
        strings(b"ab\0cd\0", text=0),
    ]
    path = assemble(tmp_path / "x.o", sections, arch)
    whole = path.read_bytes()
    vm, generator, linked = VM(), random.Random(arch), 0
    for length in range(0, len(whole), 37):
        assert try_link(path, whole[:length], arch) is None
    for _ in range(300 * fuzz_scale):
        damaged = bytearray(whole)
        for _ in range(generator.randint(1, 3)):
            value = generator.choice([0, 1, 2, 8, 0x80, 0xFF, generator.randrange(256)])
            damaged[generator.randrange(len(whole))] = value
        if elf := try_link(path, damaged, arch):
            linked += 1
            assert loads(vm, elf), damaged.hex()
    assert linked > 30
