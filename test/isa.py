"""Every instruction of every version with its bytes, written from the VM's opcode map.

Nothing here comes from the TableGen description, which it checks.
"""

import struct

ARCHS = ["v0", "v1", "v2", "v3"]
OPCODE_COUNTS = {"v0": 91, "v1": 91, "v2": 100, "v3": 113}
LOW, HIGH = -(2**31), 2**31 - 1

ALU = {"add": 0x00, "sub": 0x10, "or": 0x40, "and": 0x50, "xor": 0xA0, "mov": 0xB0}
SHIFTS = {"lsh": 0x60, "rsh": 0x70, "arsh": 0xC0}
CLASSIC = {"mul": 0x20, "div": 0x30, "mod": 0x90}
PQR = {
    **{"lmul32": 0x86, "lmul64": 0x96, "uhmul64": 0x36, "shmul64": 0xB6},
    **{"udiv32": 0x46, "udiv64": 0x56, "urem32": 0x66, "urem64": 0x76},
    **{"sdiv32": 0xC6, "sdiv64": 0xD6, "srem32": 0xE6, "srem64": 0xF6},
}
JUMPS = {
    **{"jeq": 0x10, "jgt": 0x20, "jge": 0x30, "jset": 0x40, "jne": 0x50, "jsgt": 0x60},
    **{"jsge": 0x70, "jlt": 0xA0, "jle": 0xB0, "jslt": 0xC0, "jsle": 0xD0},
}
# A load, a store of an immediate and a store of a register, for each width.
MEMORY = {"b": "717273", "h": "696a6b", "w": "616263", "dw": "797a7b"}
MOVED_MEMORY = {"b": "2c272f", "h": "3c373f", "w": "8c878f", "dw": "9c979f"}


def slot(opcode, dst=0, src=0, off=0, imm=0):
    return struct.pack("<BBhi", opcode, dst | src << 4, off, imm)


def instructions(arch):
    """Maps text, as the disassembler spells it, to bytes."""
    return dict([*_arithmetic(arch), *_memory(arch), *_control(arch)])


def _binary(name, opcode, immediates=(LOW, -1, 7, HIGH)):
    for value in immediates:
        yield f"{name} r9, {value}", slot(opcode, 9, imm=value)
    yield f"{name} r0, r10", slot(opcode | 8, 0, 10)
    yield f"{name} r3, r4", slot(opcode | 8, 3, 4)


def _arithmetic(arch):
    for bits, kind in [(32, 4), (64, 7)]:
        for name, code in (ALU if arch == "v2" else ALU | CLASSIC).items():
            yield from _binary(f"{name}{bits}", code | kind)
        for name, code in SHIFTS.items():
            yield from _binary(f"{name}{bits}", code | kind, (0, bits - 1))
        if arch != "v2":
            yield f"neg{bits} r5", slot(0x80 | kind, 5)
    for bits in (16, 32, 64):
        yield f"be{bits} r6", slot(0xDC, 6, imm=bits)
        if arch != "v2":
            yield f"le{bits} r6", slot(0xD4, 6, imm=bits)
    if arch in ("v1", "v2"):
        yield "add64 r10, -128", slot(0x07, 10, imm=-128)
    if arch == "v2":
        for name, code in PQR.items():
            yield from _binary(name, code)
        yield f"hor64 r2, {LOW}", slot(0xF7, 2, imm=LOW)
    else:
        yield "lddw r7, 0x1234567880000001", slot(0x18, 7, imm=LOW + 1) + slot(0, imm=0x12345678)
        yield "lddw r7, 0xffffffffffffffff", slot(0x18, 7, imm=-1) + slot(0, imm=-1)


def _memory(arch):
    for width, codes in (MOVED_MEMORY if arch == "v2" else MEMORY).items():
        load, store_immediate, store = bytes.fromhex(codes)
        for off in (-32768, 0, 32767):
            yield f"ldx{width} r1, [r10{off:+}]", slot(load, 1, 10, off)
            yield f"st{width} [r10{off:+}], -100", slot(store_immediate, 10, 0, off, -100)
            yield f"stx{width} [r8{off:+}], r10", slot(store, 8, 10, off)


def _control(arch):
    for suffix, kind in [("", 5), ("32", 6)][: 2 if arch == "v3" else 1]:
        for name, code in JUMPS.items():
            yield f"{name}{suffix} r1, {LOW}, +32767", slot(code | kind, 1, 0, 32767, LOW)
            yield f"{name}{suffix} r9, r10, -32768", slot(code | kind | 8, 9, 10, -32768)
    yield "ja -30000", slot(0x05, off=-30000)
    yield "call +100000", slot(0x85, src=1, imm=100000)
    register = {"v2": {"src": 8}, "v3": {"dst": 8}}.get(arch, {"imm": 8})
    yield "callx r8", slot(0x8D, **register)
    yield "exit", slot(0x95)
