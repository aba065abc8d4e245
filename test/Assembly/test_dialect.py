"""What a `.s` file may hold, checked by running it or against plain rbpf."""

import struct

import pytest

import sbf
from binaries import section
from isa import ARCHS
from sbf.binary import Binary

HELLO = """
; Three kinds of comment.
# 12 "is no line marker"
// The only global label is the entry point.
.globl start
.extern sol_log_ sol_log_64_
.equ LENGTH, message_end - message

.rodata
message: .ascii "Hello; #1 // world"
message_end:

.text
start: lddw r1, message ; "
  lddw r2, LENGTH       # '
  call sol_log_
  exit"""


def test_hello(vm, build_text):
    outcome = vm.invoke(vm.deploy(build_text(HELLO).bytes))
    assert (outcome.messages, outcome.compute_units) == (["Hello; #1 // world"], 104)


@pytest.mark.parametrize("arch", ARCHS)
def test_labels_calls_data_and_variables(vm, build_text, arch):
    wide = "movdw" if arch == "v2" else "lddw"
    program = build_text(
        f"""
        .data
        total: .quad 100
        .rodata
        table: .byte 1, -2
            .half 0x304
            .word 5
            .short 6
            .int 7
            .long 8
        pointer: .quad twice
        .text
        twice: add64 r6, r6
            mov64 r0, r6
            exit
        entrypoint:
            {wide} r7, total
            ldxdw r6, [r7]
            mov r1, 3
        1:  add r6, r1
            add r1, -1
            jeq r1, 0, 1f
            ja 1b
        1:  {wide} r1, pointer
            ldxdw r1, [r1+0]
            callx r1
            mov r6, r0
            call twice
            stxdw [r7], r0
            ldxdw r6, [r7]
            {wide} r1, table
            mov r2, 16
            syscall sol_set_return_data
            mov r0, r6
            exit""",
        arch=arch,
    )
    outcome = vm.invoke(vm.load(program.bytes))
    assert outcome.code == 424
    assert outcome.return_data == struct.pack("<bbHHHII", 1, -2, 0x304, 5, 6, 7, 8)


SAME = {
    "mov r1, 1_000_000": "mov64 r1, 1000000",
    "mov32 r1, 0xffff_ffff": "mov32 r1, -1",
    "mov64 r1, 010": "mov64 r1, 10",
    "mov64 r1, 2 * (3 + 4) - 10 / 5": "mov64 r1, 0",
    "mov64 r1, 2 + 3 * 4": "mov64 r1, 20",
    "mov64 r1, (1 << 4) | 'a'": "mov64 r1, 113",
    "lddw r1, ~0xffffffff00000000": "lddw r1, 4294967295",
    "lddw r1, 0xffffffffffffffff / 2": "lddw r1, 0x7fffffffffffffff",
    ".equ KEY, 0x10\nldxb r1, [r1 + KEY - 8 + 1]": "ldxb r1, [r1+9]",
    "Size = 3\nldxb r1, [r1 - Size + 1]": "ldxb r1, [r1-2]",
    "mov64 r1, LATER\n.equ LATER, -5": "mov64 r1, -5",
    "ADD32 w1, w2": "add32 r1, r2",
    "jeq64 r1, 5, 3": "jeq r1, 5, +3",
    ".fill 2, 0x95": "exit\nexit",
    ".rept 2\nexit\n.endr": "exit\nexit",
    ".if 2 > 3\nexit\n.else\nja +0\n.endif": "ja +0",
    ".macro put to, n=7\nmov \\to, \\n\n.endm\nput r1\nput r2, 1_0": "mov r1, 7\nmov r2, 10",
    ".macro spin\nl\\@: ja l\\@\n.endm\nspin\nspin": "ja -1\nja -1",
    ".macro op bits, rest:vararg\nadd\\bits\\() \\rest\n.endm\nop 32, r1, r2": "add32 r1, r2",
    "r1 += 8": "add64 r1, 8",
    "w1 = w2": "mov32 r1, r2",
    "r1 = -5": "mov64 r1, -5",
    "w3 = -w3": "neg32 r3",
    "r1 s>>= r2": "arsh64 r1, r2",
    "r1 <<= 3": "lsh64 r1, 3",
    "r1 = be16 r1": "be16 r1",
    "r1 = 1 << 40 ll": "lddw r1, 0x10000000000",
    "r1 = *(u64 *)(r2 + 8)": "ldxdw r1, [r2+8]",
    "*(u16 *)(r10 - 2) = w4": "stxh [r10-2], r4",
    "*(u8 *)(r1) = 7": "stb [r1+0], 7",
    "x: if r1 s> r2 goto x": "jsgt r1, r2, -1",
    "if w1 <= -1 goto +2": "jle32 r1, -1, +2",
    "if r1 & 4 goto +2": "jset r1, 4, +2",
    "goto -1": "ja -1",
}


@pytest.mark.parametrize("text", SAME)
def test_spellings(build_text, text):
    spelled, plain = (build_text(each, emit="obj").bytes for each in (text, SAME[text]))
    assert section(spelled, ".text") == section(plain, ".text") != b""


def test_warnings(build_text):
    warnings = build_text("mov r1, 2 + 3 * 4\nstb [r1], 256", emit="obj").warnings
    assert "input.s:1:15: warning: operators apply from left to right" in warnings
    assert "input.s:2:11: warning: 'stb' stores only the low 8 bits of 256" in warnings


def test_includes(vm, build_text, tmp_path):
    (tmp_path / "lib").mkdir()
    (tmp_path / "near.s").write_text(".equ A, 1_0 ; ten")
    (tmp_path / "lib/far.s").write_text(".equ B, 020\n")
    text = '.include "near.s"\n.include "far.s"\nentrypoint: mov r0, A + B\nexit'
    program = build_text(text, include_dirs=[tmp_path / "lib"])
    assert vm.invoke(vm.load(program.bytes)).code == 30


def test_a_file_chooses_its_version(build_text):
    text = ".arch v2\nentrypoint: exit"
    assert Binary(build_text(text).bytes).inspect()["version"] == "v2"
    with pytest.raises(sbf.CompileError, match=r":1:7: error: this code is for v2, but .* v3"):
        build_text(text, arch="v3")


def test_assembly_and_c_call_each_other(vm, build_text, tmp_path):
    (tmp_path / "main.c").write_text("""
        unsigned long triple(unsigned long);
        unsigned long add(unsigned long a, unsigned long b) { return a + b; }
        unsigned long entrypoint(void *input, unsigned char *data) { return triple(*data); }""")
    text = ".globl triple\ntriple: mov r2, r1\nadd r2, r2\ncall add\nexit"
    program = build_text(text, "triple.s", tmp_path / "main.c")
    assert vm.invoke(vm.load(program.bytes), b"\x0e").code == 42


EMITTED = """
#include <sbf.h>
static int counts[4] = {1, 2}, r1;
static const char *const names[] = {"zero;", "one #\\n\\"", "two"};
__attribute__((noinline)) static int w2(int x) { return counts[x & 3]++ - 5; }
int alias(int) __attribute__((alias("w2")));
int (*volatile hook)(int) = alias;
long entrypoint(void *input, unsigned char *data) {
  sol_log_(names[*data % 3], 3);
  return hook(*data) / (signed char)data[1] + r1++ + 0x123456789 * data[2];
}
"""


@pytest.mark.parametrize("arch", ARCHS)
@pytest.mark.parametrize("debug", [False, True])
def test_emitted_assembly_builds_the_same_program(build_text, arch, debug):
    text = build_text(EMITTED, "x.c", arch=arch, emit="asm", debug=debug).text
    assert build_text(text).bytes == build_text(EMITTED, "x.c", arch=arch).bytes


@pytest.mark.parametrize("opt", ["0", "2"])
def test_inline_assembly(vm, build_text, opt):
    source = """
    long entrypoint(void *input, unsigned char *data) {
      long sum = 0, count = *data;
      __asm__("1: add64 %0, %1; add64 %1, -1\\n jsgt %1, %2, 1b"
              : "+&r"(sum), "+&r"(count) : "i"(0));
      return sum;
    }"""
    assert vm.invoke(vm.load(build_text(source, "x.c", opt=opt).bytes), b"\x0a").code == 55


@pytest.mark.parametrize("opt", ["0", "2"])
def test_inline_assembly_operands_in_any_place(vm, build_text, opt):
    source = """
    long entrypoint(void *input, unsigned char *data) {
      int sum = data[0];
      long cell;
      __asm__("add64 %0, %1; add64 %0, %2" : "+g"(sum) : "g"(30), "g"((long)data[1]));
      __asm__("stxdw %0, %1" : "=m"(cell) : "r"((long)sum));
      return cell;
    }"""
    assert vm.invoke(vm.load(build_text(source, "x.c", opt=opt).bytes), b"\1\2").code == 33


def test_an_error_in_inline_assembly_is_at_its_line(build_text):
    source = 'long entrypoint(void) {\n  __asm__("lsh64 r1, 64");\n  return 0;\n}'
    with pytest.raises(
        sbf.CompileError, match=r"x.c:2:3: error: expected a shift .*'lsh64 r1, 64'"
    ):
        build_text(source, "x.c")
