"""Describes object files for yaml2obj, and encodes the few instructions that tests need."""

import json
import struct
import subprocess
from dataclasses import dataclass, field

from toolchain import LLVM_BIN

ARCHS = ["v0", "v1", "v2", "v3"]


def slot(opcode, dst=0, src=0, offset=0, imm=0):
    return struct.pack("<BBhi", opcode, dst | src << 4, offset, imm)


EXIT = slot(0x95)


def mov(register, value):
    return slot(0xB7, register, imm=value)


def copy(register, source):
    return slot(0xBF, register, source)


def load(register, base, offset=0, arch="v3"):
    return slot(0x9C if arch == "v2" else 0x79, register, base, offset)


def store(base, offset, value, arch="v3"):
    return slot(0x97 if arch == "v2" else 0x7A, base, 0, offset, value)


@dataclass
class Use:
    """Bytes with a relocation `offset` into them."""

    content: bytes
    type: str
    symbol: str
    offset: int = 0
    weak: bool = False


def call(symbol, **options):
    return Use(slot(0x85, imm=-1), "R_BPF_64_32", symbol, **options)


def address(register, symbol, addend=0, arch="v3", **options):
    if arch == "v2":
        pair = slot(0xB4, register, imm=addend) + slot(0xF7, register)
    else:
        pair = slot(0x18, register, imm=addend) + slot(0)
    return Use(pair, "R_BPF_64_64", symbol, **options)


def short_address(register, symbol, addend=0):
    return Use(mov(register, addend), "R_BPF_64_ABS32", symbol, offset=4)


def pointer(symbol, addend=0):
    return Use(struct.pack("<q", addend), "R_BPF_64_ABS64", symbol)


@dataclass
class Section:
    name: str
    flags: list
    parts: tuple
    symbols: dict = field(default_factory=dict)  # Offsets by name.
    binding: str = "GLOBAL"
    align: int = 8
    entry_size: int = 0
    zeros: int = 0
    frame: int | None = None


@dataclass
class Common:
    name: str
    size: int


def function(name, *parts, **options):
    return Section(f".text.{name}", ["ALLOC", "EXECINSTR"], parts, {name: 0}, **options)


def entry(*parts, **options):
    return function("entrypoint", *parts, EXIT, **options)


def constant(name, *parts, **options):
    return Section(f".rodata.{name}", ["ALLOC"], parts, {name: 0}, **options)


def variable(name, *parts, **options):
    return Section(f".data.{name}", ["ALLOC", "WRITE"], parts, {name: 0}, **options)


def strings(content, **symbols):
    flags = ["ALLOC", "MERGE", "STRINGS"]
    return Section(".rodata.str1.1", flags, (content,), symbols, align=1, entry_size=1)


def assemble(path, sections, arch="v3", **header):
    """Writes an object. A section's name also serves as its section symbol."""
    symbols, described, uses = {}, [], []
    commons = [item for item in sections if isinstance(item, Common)]
    sections = [item for item in sections if isinstance(item, Section)]
    sizes = [part for item in sections if item.frame is not None for part in frame_record(item)]
    for section in [*sections, Section(".stack_sizes", [], sizes)]:
        content, relocations = b"", []
        for part in section.parts:
            if isinstance(part, Use):
                offset = len(content) + part.offset
                relocations.append({"Offset": offset, "Type": part.type, "Symbol": part.symbol})
                uses.append(part)
            content += part.content if isinstance(part, Use) else part
        body = {"Type": "SHT_PROGBITS", "Content": content.hex()}
        described.append(
            {
                "Name": section.name,
                "Flags": [f"SHF_{flag}" for flag in section.flags],
                "AddressAlign": section.align,
                "EntSize": section.entry_size,
                **({"Type": "SHT_NOBITS", "Size": section.zeros} if section.zeros else body),
            }
        )
        if relocations:
            table = {"Type": "SHT_REL", "Info": section.name, "Relocations": relocations}
            described.append({"Name": ".rel" + section.name, **table})
        symbols[section.name] = {"Type": "STT_SECTION", "Section": section.name}
        for name, offset in section.symbols.items():
            binding = f"STB_{section.binding}"
            symbols[name] = {"Section": section.name, "Value": offset, "Binding": binding}

    for common in commons:
        place = {"Index": "SHN_COMMON", "Value": 8, "Size": common.size}
        symbols[common.name] = {"Binding": "STB_GLOBAL", **place}
    for use in uses:
        symbols.setdefault(use.symbol, {"Binding": "STB_WEAK" if use.weak else "STB_GLOBAL"})

    identity = {"Class": "ELFCLASS64", "Data": "ELFDATA2LSB", "Type": "ET_REL", "Machine": "EM_BPF"}
    document = {
        "FileHeader": identity | {"ABIVersion": 1} | header,
        "Sections": described,
        "Symbols": [{"Name": name, **fields} for name, fields in symbols.items()],
    }
    command = [LLVM_BIN / "yaml2obj", "--max-size=0"]
    text = "--- !ELF\n" + json.dumps(document)
    elf = subprocess.run(command, input=text.encode(), stdout=subprocess.PIPE, check=True).stdout
    # yaml2obj knows no e_flags for this machine.
    path.write_bytes(elf[:48] + struct.pack("<I", ARCHS.index(arch)) + elf[52:])
    return path


def frame_record(section):
    size = section.frame
    padded_uleb = bytes([size & 0x7F | 0x80, size >> 7 & 0x7F | 0x80, size >> 14])
    return pointer(section.name), padded_uleb
