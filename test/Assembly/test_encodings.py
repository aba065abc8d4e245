"""Takes every instruction of every version from text to bytes and back."""

import re

import pytest

import sbf
from binaries import section, statements
from isa import ARCHS, OPCODE_COUNTS, instructions, slot
from sbf.binary import Binary

pytestmark = pytest.mark.parametrize("arch", ARCHS)


def test_every_opcode_is_listed(arch):
    assert len({encoded[0] for encoded in instructions(arch).values()}) == OPCODE_COUNTS[arch]


def test_text_to_bytes_and_back(arch, build_text):
    table = instructions(arch)
    built = build_text("\n".join(table), arch=arch, emit="obj").bytes
    code = section(built, ".text")
    for text, expected in table.items():
        assert code[: len(expected)].hex(" ") == expected.hex(" "), text
        code = code[len(expected) :]
    assert statements(Binary(built).disassemble()) == list(table)


def test_other_versions_instructions_are_refused(arch, build_text):
    own = instructions(arch)
    foreign = {text for other in ARCHS for text in instructions(other)} - set(own)
    for text in {text.split()[0]: text for text in sorted(foreign)}.values():
        with pytest.raises(sbf.CompileError, match=rf"input.s:2:1: error: SBPF {arch} has no "):
            build_text(f"exit\n{text}", arch=arch, emit="obj")


def test_other_opcodes_are_unknown(arch, build_text):
    known = {encoded[0] for encoded in instructions(arch).values()}
    slots = [slot(opcode, 1, 1, 0, 16) for opcode in range(256) if opcode not in known]
    text = "\n".join(f".quad 0x{encoded[::-1].hex()}" for encoded in slots)
    listing = Binary(build_text(text, arch=arch, emit="obj").bytes).disassemble()
    assert listing.count("unknown instruction") == 256 - OPCODE_COUNTS[arch]


def test_unused_fields_are_shown_as_the_vm_reads_them(arch, build_text):
    # eBPF's sign-extending move, and an exit with every other bit set.
    slots = [slot(0xBF, 1, 2, 8), slot(0x95, 9, 10, -1, -1), slot(0x0F, 11, 1)]
    text = "\n".join(f".quad 0x{encoded[::-1].hex()}" for encoded in slots)
    listing = Binary(build_text(text, arch=arch, emit="obj").bytes).disassemble()
    assert statements(listing) == ["mov64 r1, r2", "exit", ".quad 0x0000000000001b0f"]
    assert len(re.findall("the VM ignores part of", listing)) == 2
