"""Python calls foreign functions through the JIT, directly and from kernels."""

import ctypes
import subprocess

import pytest

import sbf
from toolchain import LLVM_BIN

MODULE = """
from sbf import ConstPointer, Pointer, extern, f64, i8, i32, kernel, llvm_ir, struct, u8, u64

@struct(layout="c")
class Pair:
    count: u8
    mean: f64

@extern(link=LINK)
def add(pair: Pointer[Pair], other: Pair) -> bool: ...

@extern(link="libm.so.6")
def cbrt(x: f64) -> f64: ...

@extern
def atoi(text: ConstPointer[i8]) -> i32: ...

@llvm_ir("%y = call i64 @llvm.bswap.i64(i64 %x) ret i64 %y")
def swapped(x: u64) -> u64: ...

@kernel
def both(x: f64) -> f64:
    pair = Pair(1, cbrt(x))
    add(pair, Pair(2, 0.5))
    return pair.mean

@extern
def nowhere_to_be_found() -> None: ...
"""
C = """
typedef struct { unsigned char count; double mean; } Pair;
unsigned char add(Pair *pair, Pair other) {
  pair->mean += other.mean;
  return (pair->count += other.count) - 3;
}
"""
SCRIPT = """
import pytest, sbf
from lib.calls import *
pair = Pair(1, 1.0)
assert add(pair, Pair(3, 0.25)) is True and pair == Pair(4, 1.25)
assert (both(8.0), atoi("-12"), swapped(1)) == (2.5, -12, 1 << 56)
pytest.raises(ValueError, add, pair, pair.__class__(1, 0.0))
pytest.raises(sbf.CompileError, nowhere_to_be_found).match("nowhere_to_be_found")
"""


@pytest.mark.parametrize(
    ("link", "flags"),
    [
        ("add.c", []),
        ("add.ll", ["-S", "-emit-llvm"]),
        ("add.o", ["-c"]),
        ("add.s", ["-S"]),
        ("libadd.so", ["-shared"]),
    ],
)
def test_each_kind_of_link(tool, tmp_path, link, flags):
    folder = tmp_path / "lib"
    folder.mkdir()
    (folder / "calls.py").write_text(f"LINK = {link!r}\n{MODULE}")
    (folder / "add.c").write_text(C)
    if flags:
        command = [LLVM_BIN / "clang", "-O1", "-fPIC", *flags, "add.c", "-o", link]
        subprocess.run(command, cwd=folder, check=True)
    result = tool("python", "-c", SCRIPT)
    assert result.returncode == 0, result.stderr


def test_assembly_in_a_library(build_text, tmp_path):
    python = "from sbf import *\n@extern\ndef seven() -> u8: ...\n"
    python += "@kernel\ndef main() -> u64:\n    return seven() * 6\n"
    assembly = tmp_path / "seven.s"
    assembly.write_text(".globl seven\nseven:\n  movl $0x107, %eax\n  ret\n")
    build_text(python, "k.py", assembly, target="host").write(tmp_path / "k.so")
    result = ctypes.c_uint64()
    assert (ctypes.CDLL(tmp_path / "k.so").main(ctypes.byref(result)), result.value) == (0, 42)
    assembly.write_text("seven:\n  frob %eax\n")
    with pytest.raises(sbf.CompileError, match=r"seven.s:2:3: error: invalid instruction"):
        build_text(python, "k.py", assembly, target="host")


def test_a_library_depends_on_those_that_it_links(tool, tmp_path):
    (tmp_path / "calls.py").write_text(f"LINK = 'libadd.so'\n{MODULE}")
    (tmp_path / "add.c").write_text(C)
    (tmp_path / "main.c").write_text("""
    unsigned long both(double, double *);
    int main(void) { double mean; return both(8, &mean) || mean != 2.5; }""")
    clang = LLVM_BIN / "clang"
    subprocess.run([clang, "-shared", "add.c", "-o", "libadd.so"], cwd=tmp_path, check=True)
    library = sbf.compile(tmp_path / "calls.py", target="host", entry="both")
    assert bytes(tmp_path) not in library.bytes
    library.write(tmp_path / "libcalls.so")
    subprocess.run([clang, "main.c", "./libcalls.so"], cwd=tmp_path, check=True)
    subprocess.run(["./a.out"], cwd=tmp_path, check=True)
