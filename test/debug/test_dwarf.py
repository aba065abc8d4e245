"""The side file of `-g`, as LLVM's tools and lldb read it."""

import re
import struct
import subprocess

import pytest

import sbf
from binaries import patch
from isa import ARCHS
from sbf.binary import Binary, BinaryError
from toolchain import LLVM_BIN

C = """#include <sbf.h>
struct Account { unsigned long lamports; unsigned char flags[3]; struct Account *next; };
static unsigned long calls = 5;
static unsigned long share(unsigned long amount, unsigned long parts) {
  return amount / parts;
}
__attribute__((noinline)) unsigned long pay(struct Account *to, unsigned long parts) {
  unsigned long each = share(to->lamports, parts);
  sol_log_64_(each, parts, calls++, 0, 0);
  return each;
}
long entrypoint(void *input, unsigned char *data) {
  struct Account account = {*data, {1, 2, 3}, 0};
  sol_log_((char *)account.flags, 3);
  return pay(&account, data[1]) + pay(input, data[2]);
}
"""

PYTHON = """from typing import Literal
from sbf import Array, i32, kernel, struct, u8, u64
@kernel
def share(amount: u64, parts: u64) -> u64:
    return amount // parts
@struct
class Account:
    tag: u8
    lamports: u64
    marks: Array[i32, Literal[3]]
@kernel
def pay(account: Account, parts: u64, memo: bytes) -> u64:
    total: u64 = 0
    for byte in memo:
        each = share(account.lamports, parts + byte)
        total += each
    return total
"""
SOURCES = {"pay.c": (C, None), "pay.py": (PYTHON, "pay")}


def llvm(name, *arguments):
    done = subprocess.run([LLVM_BIN / name, *arguments], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr
    return done.stdout


@pytest.fixture
def build(build_text, tmp_path):
    """Returns the program and the path of its side file."""

    def run(name, **options):
        text, entry = SOURCES[name]
        program = build_text(text, name, entry=entry, debug=True, **options)
        assert program.warnings == ""
        assert program.bytes == build_text(text, name, entry=entry, **options).bytes
        program.write(tmp_path / "pay.so")
        return Binary.read(tmp_path / "pay.so"), tmp_path / "pay.so.debug"

    return run


def find_division(program):
    return "0x" + re.search(r"div\d\d r\d, r\d +; (\w+)", program.disassemble())[1]


@pytest.mark.parametrize(("arch", "opt"), [*zip(ARCHS, "2s22", strict=True), ("v3", "0")])
@pytest.mark.parametrize("name", SOURCES)
def test_lines_and_inlined_frames(build, name, arch, opt):
    program, side = build(name, arch=arch, opt=opt)
    assert "No errors" in llvm("llvm-dwarfdump", "--verify", side)
    frames = llvm("llvm-symbolizer", "--basenames", "-e", side, find_division(program)).split()
    assert frames[0] in ("share", "kernel.share") and frames[1].startswith(f"{name}:5:")
    if opt != "0":
        assert frames[2] == "pay" and frames[3].startswith(("pay.c:8:", "pay.py:15:"))
        assert re.search(rf"; .*{name}:5, inlined at .*{name}:\d+", program.disassemble())


@pytest.mark.parametrize(
    ("name", "variable", "type"),
    [
        ("pay.c", "each", "unsigned long"),
        ("pay.c", "to", "Account *"),
        ("pay.c", "account", "Account"),
        ("pay.c", "calls", "unsigned long"),
        ("pay.py", "total", "u64"),
        ("pay.py", "each", "u64"),
        ("pay.py", "account", "Account *"),
        ("pay.py", "memo", "bytes"),
    ],
)
def test_variables_have_types_and_places(build, name, variable, type):
    entry = llvm("llvm-dwarfdump", f"--name={variable}", build(name, opt="0")[1])
    assert f'"{type}")' in entry and "DW_AT_location" in entry


@pytest.mark.skipif(not (LLVM_BIN / "lldb").exists(), reason="needs lldb-22")
@pytest.mark.parametrize("name", SOURCES)
def test_lldb(build, name):
    program, side = build(name)
    commands = [f"image lookup -v -a {find_division(program)}", "type lookup Account"]
    printed = llvm("lldb", "--no-lldbinit", "--batch", side, "-o", commands[0], "-o", commands[1])
    assert re.search(rf"share.* at {name}:5", printed) and 'name = "parts"' in printed
    assert re.search(
        r"(u64|unsigned long) lamports;\n +(i32 marks|unsigned char flags)\[3\]", printed
    )


def test_a_program_that_holds_its_own_dwarf(build):
    # As other toolchains leave it: the sections follow the segments.
    program, _ = build("pay.c")
    side, shift = bytearray(program.debug), len(program.contents)
    (table,) = struct.unpack_from("<Q", side, 40)
    for field in range(table + 64 + 24, len(side), 64):
        struct.pack_into("<Q", side, field, struct.unpack_from("<Q", side, field)[0] + shift)
    header = patch(patch(program.contents, 40, "<Q", table + shift), 60, "4s", side[60:64])
    assert Binary(header + side).disassemble() == program.disassemble()


def test_the_examples_keep_their_variables(root):
    others = ["examples/amm/amm.py", "examples/counter/counter.py"]
    for source in [*root.glob("examples/rosetta/*.py"), *(root / path for path in others)]:
        program = sbf.compile(source, debug=True)
        assert program.debug and program.warnings == "", source


def test_the_command_writes_it_and_readers_notice_a_stale_one(tool, tmp_path):
    (tmp_path / "pay.c").write_text(C)
    assert tool("sbf", "build", "-g", "pay.c").returncode == 0
    path = tmp_path / "target/deploy/pay.so"
    assert " -> pay, sol_log_" in tool("sbf", "inspect", path).stdout
    assert "    ; pay.c:9\n" in tool("sbf", "disasm", path).stdout
    side = path.with_suffix(".so.debug").read_bytes()
    assert tool("sbf", "build", "-O0", "pay.c").returncode == 0
    assert not path.with_suffix(".so.debug").exists()
    with pytest.raises(BinaryError, match="the debug file describes another program"):
        Binary(path.read_bytes(), side).disassemble()


def test_without_it_there_is_no_dwarf(build_text):
    assert ".debug_" not in build_text(C, "pay.c", emit="asm").text
