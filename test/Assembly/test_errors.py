"""Nothing is cut short or guessed, and no small source takes long to refuse."""

import re

import pytest

import sbf

# A statement, the column of its error and how that begins.
STATEMENTS = [
    ("mov64 r1, 0x80000000", 11, "expected a signed 32-bit immediate, not 2147483648"),
    ("mov64 r1, -2147483649", 11, "expected a signed 32-bit immediate"),
    ("add32 r1, 0x100000000", 11, "expected a 32-bit immediate"),
    ("stdw [r1], 0xdeadbeef", 12, "expected a signed 32-bit immediate"),
    ("jeq r1, 0xffffffff, +1", 9, "expected a signed 32-bit immediate"),
    ("lddw r1, 0x10000000000000000", 10, "the number does not fit 64 bits"),
    ("mov64 r1, 0x100000000 * 0x100000000", 23, "the result does not fit 64 bits"),
    ("ldxb r1, [r2+32768]", 13, "expected an offset from -32768 to 32767, not 32768"),
    ("stxb [r2-32769], r1", 9, "expected an offset"),
    ("ldxb r1, [r2+LATER]", 13, "expected an offset from -32768 to 32767; a name here needs"),
    ("ldxb r1, [r2+r3]", 14, "a register cannot be part of an expression"),
    ("ldxb r1, [8]", 11, "expected a register"),
    ("ja +32768", 4, "expected a label or a 16-bit count of slots"),
    ("call 0x80000000", 6, "expected a function"),
    ("lsh32 r1, 32", 11, "expected a shift count from 0 to 31"),
    ("arsh64 r1, -1", 12, "expected a shift count from 0 to 63"),
    ("div64 r1, 0", 11, "expected a non-zero"),
    ("mov64 r10, 1", 7, "r10 can only be"),
    ("jeq r10, r1, +0", 5, "r10 can only be"),
    ("callx r10", 7, "r10 can only be"),
    ("add64 r10, -64", 1, "SBPF v3 has no 'add64' with r10"),
    ("mov64 r1, r11", 11, "the registers are r0 to r10"),
    ("r11 = 5", 1, "the registers are r0 to r10"),
    ("mov64 r1, 1.5", 11, "expected a number or a name"),
    ("mov64 r1, 1 / 0", 13, "division by zero"),
    ("mov64 r1, 1 | 2 << 3", 17, "operators apply from left to right"),
    ("mov64 r1", 1, "too few operands"),
    ("exit r0", 6, "invalid operand"),
    ("ldxdww r1, [r1]", 1, "unknown instruction 'ldxdww', did you mean: "),
    ("r1 += w2", 7, "both registers must have the same width"),
    ("r1 = -r2", 7, "expected r1"),
    ("r1 s/= r2", 1, "SBPF v3 has no 'sdiv64'"),
    ("ja nowhere", 4, "a jump needs a label"),
    ("call nowhere", 1, "undefined symbol 'nowhere'"),
    ("call sol_blake3", 1, "syscall 'sol_blake3' is not available on mainnet"),
    ("mov64 r1, LATER * LATER", 17, "value does not fit"),
    (".byte 256", 7, "out of range"),
    (".zero 8, 256", 7, "the value does not fit"),
    (".size entrypoint, nowhere", 1, "a size must be a number"),
    (".cfi_startproc", 1, "unknown directive '.cfi_startproc'"),
    ('.include "/dev/zero"', 10, "could not find include file"),
    (".zero 1 << 40", 7, "the source expands to more than 64 MiB"),
    (".p2align 40", 10, "expected a number from 0 to 16"),
    ('.file 4000000000 "x"', 7, "expected a number from 0 to 65535"),
    ("mov64 r1, " + "(" * 100_000, 523, "the expression is too long"),
]


@pytest.fixture
def refusal(build_text):
    def run(text, **options):
        with pytest.raises(sbf.CompileError) as failure:
            build_text(text, **options)
        return str(failure.value)

    return run


@pytest.mark.parametrize(("text", "column", "cause"), STATEMENTS, ids=lambda x: str(x)[:30])
def test_statement(refusal, text, column, cause):
    message = refusal(f"entrypoint:\n{text}\nexit\n.equ LATER, 0x10000")
    assert f"input.s:2:{column}: error: {cause}" in message.splitlines()[0]


def test_a_jump_reaches_exactly_its_range(build_text, refusal):
    text = "entrypoint: ja end\n.fill {}, 0x95\nend: exit"
    assert build_text(text.format(32767)).bytes
    assert "input.s:1:16: error: a jump reaches" in refusal(text.format(32768))


def test_rules_of_other_versions(refusal):
    assert "has no 'lddw'; write 'movdw'" in refusal("lddw r1, 1", arch="v2")
    assert "expected a multiple of 64" in refusal("add64 r10, -8", arch="v1")
    assert "knows a syscall by name only" in refusal("syscall 0x207559bd", arch="v0")


def test_code_belongs_in_text(refusal):
    assert "input.s:2:1: error: an instruction must be in code" in refusal(".rodata\nexit")


def test_there_must_be_one_entry_point(refusal):
    assert "undefined symbol 'entrypoint'" in refusal(".globl a, b\na: exit\nb: exit")


@pytest.mark.parametrize("body", ["lsh64 r1, 99", "ja nowhere", "call nowhere"])
def test_an_error_in_a_macro_is_at_its_use(refusal, body):
    text = f".macro inner\n{body}\n.endm\n.macro outer\ninner\n.endm\nentrypoint:\n  outer\nexit"
    assert "input.s:8:3: error: " in refusal(text)


def test_an_error_in_an_included_file_is_there(refusal, tmp_path):
    (tmp_path / "part.s").write_text("exit\n  oops")
    assert "part.s:2:3: error: unknown instruction" in refusal('.include "part.s"')


BOMBS = {
    "repetition": ".rept 60000000\nexit\n.endr",
    "nested repetition": ".rept 9999\n" * 3 + " " * 4000 + "\n.endr" * 3,
    "recursive macro": ".macro m\nm\nm\nm\nm\n.endm\nm",
    "growing argument": ".macro m a\nm \\a\\a\\a\\a\\a\\a\\a\\a\n.endm\nm x",
    "recursive include": '.include "input.s"\n.include "input.s"\n',
    "doubling names": "\n".join(f".equ n{i}, n{i + 1} + n{i + 1}" for i in range(99)) + "\nn99:",
    "circular names": ".equ a, b\n.equ b, a\nmov r1, a",
    "garbage": "\0\1`@!\n" * 100_000,
}


@pytest.mark.parametrize("name", BOMBS)
def test_bombs(tool, tmp_path, name):
    (tmp_path / "input.s").write_text(BOMBS[name])
    done = tool("sbf", "build", "input.s")
    assert done.returncode == 1
    assert re.match(r"input.s:\d+:\d+: error: ", done.stderr)
    assert "internal" not in done.stderr and done.stderr.count("error:") <= 20
