"""Objects from clang's own BPF back end link, unless this VM would misread them."""

import subprocess

import pytest

import sbf
from sbf.binary import Binary, BinaryError
from toolchain import LLVM_BIN

MAIN = """
long theirs(long, long);
long ours(long x) { return x / -3; }
long entrypoint(void *input, unsigned char *data) { return theirs(data[0], data[1]); }
"""


@pytest.fixture
def clang(tmp_path):
    def compile(source, *flags):
        command = [LLVM_BIN / "clang", "--target=bpfel", "-O2", "-c", "-xc", "-", *flags]
        subprocess.run([*command, "-o", tmp_path / "theirs.o"], input=source.encode(), check=True)
        return tmp_path / "theirs.o"

    return compile


@pytest.mark.parametrize("arch", ["v0", "v3"])
def test_they_link_with_ours(vm, clang, build_text, arch):
    source = """
    long ours(long);
    void sol_log_(const char *, long);
    static const char *const names[] = {"even", "odd!"};
    static long calls = 40;
    __attribute__((noinline)) static long first(long x) { return x * 1000 + calls++; }
    __attribute__((noinline)) static long second(long x) { return first(x) + first(x + 1); }
    long theirs(long a, long b) { sol_log_(names[a & 1], 4); return second(a) + ours(-b); }
    """
    program = build_text(MAIN, "main.c", clang(source, "-mcpu=v2", "-g"), arch=arch, debug=True)
    outcome = vm.invoke(vm.load(program.bytes), bytes([3, 21]))
    assert (outcome.code, outcome.messages) == (3040 + 4041 + 7, ["odd!"])


@pytest.mark.parametrize(
    ("body", "cpu", "arch", "reason"),
    [
        ("return a / b;", "v4", "v3", "would divide as unsigned"),
        ("return a % b;", "v4", "v0", "would divide as unsigned"),
        ("return (short)a;", "v4", "v3", "would not extend the sign"),
        ("return (unsigned)a + (unsigned)b;", "v3", "v3", "would extend the sign of the 32-bit"),
        ("return *(signed char *)a;", "v4", "v3", "has no opcode 0x91"),
        ("return __sync_fetch_and_add((long *)a, b);", "v3", "v3", "has no opcode 0xdb"),
        ("return ((long (*)(long))a)(b);", "v2", "v0", "would call through another register"),
        ("return ((long (*)(long))1)(b) + 1;", "v2", "v0", "would take the helper's number"),
        ("return ((long (*)(long))1)(b) + 1;", "v2", "v3", "no syscall on mainnet has the hash"),
        ("return a;", "v2", "v2", "was compiled for v0, but the program is for v2"),
    ],
)
def test_what_would_be_misread_is_refused(clang, build_text, body, cpu, arch, reason):
    theirs = clang(f"long theirs(long a, long b) {{ {body} }}", f"-mcpu={cpu}")
    with pytest.raises(sbf.CompileError, match=reason):
        build_text(MAIN, "main.c", theirs, arch=arch)


def test_convert_does_not_hide_their_origin(clang):
    with pytest.raises(BinaryError, match="is for Linux's eBPF"):
        Binary.read(clang("int x;")).convert(263)
