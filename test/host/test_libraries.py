"""`--target host`: libraries, objects and assembly, for this machine and for others."""

import ctypes
import platform
import re
import shutil
import struct
import subprocess
from pathlib import Path
from random import Random

import pytest

import sbf
from host.Inputs import pricing

INPUTS = Path(__file__).parent / "Inputs"
PRICING = INPUTS / "pricing.py"
CODES = {OverflowError: 5900, ZeroDivisionError: 5901, AssertionError: 5904}
U64 = ctypes.c_uint64


def load(output, path):
    output.write(path)
    return ctypes.CDLL(str(path))


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    return load(sbf.compile(PRICING, target="host"), tmp_path_factory.mktemp("host") / "lib.so")


def test_the_command_needs_no_other_tool(tool, tmp_path):
    assert tool("sbf", "build", PRICING, "--target", "host", env={"PATH": "/none"}).returncode == 0
    result = U64()
    swap_out = ctypes.CDLL(str(tmp_path / "target/host/libpricing.so")).swap_out
    assert swap_out(U64(1000), U64(50_000), U64(80_000), 30, ctypes.byref(result)) == 0
    assert result.value == pricing.swap_out.py_func(1000, 50_000, 80_000, 30)
    assert not (tmp_path / "target/deploy").exists()


def test_errors_have_the_codes_of_the_chain(library):
    library.withdraw.restype = U64
    result = ctypes.byref(U64())
    assert library.withdraw(U64(0), U64(10**13), result) == 6000
    assert library.withdraw(U64(0), U64(1), result) == sbf.errors.InsufficientFunds.code


def test_bad_enums_and_lengths_are_value_errors(library):
    room = ctypes.create_string_buffer(64)
    assert (library.flip(1, room), library.flip(2, room)) == (0, 5903)
    too_long = ctypes.create_string_buffer(struct.pack("<I4H", 5, 0, 0, 0, 0))
    assert library.push(too_long, bytes(3), room) == 5903


def test_bytes_go_to_the_callers_buffer(library):
    room, length = ctypes.create_string_buffer(6), ctypes.c_size_t(6)
    given = b"ab", ctypes.c_size_t(2)
    assert library.repeat(*given, 3, room, ctypes.byref(length)) == 0 and room.raw == b"ababab"
    assert library.repeat(*given, 4, room, ctypes.byref(length)) == 5951 and length.value == 8


def test_only_what_changes_is_noalias():
    text = sbf.compile(PRICING, target="host", entry="fill", emit="llvm", opt=0).text
    assert re.search(r"@fill\(ptr noalias %\d+, ptr %\d+, i8 %\d+, ptr %\d+\)", text)


def expect(words):
    """What freestanding.c writes, by the JIT: a code and the results of each call."""
    data = struct.pack("<12Q", *words)
    a, b, c = (int.from_bytes(data[at : at + 32], "little") for at in (0, 32, 64))

    def signed(number, size):
        return int.from_bytes((number % 256**size).to_bytes(size, "little"), "little", signed=True)

    def encode(value, size):
        if isinstance(value, float):
            value = struct.pack("<d" if size == 8 else "<f", value)
        if isinstance(value, int):
            value = (value % 256**size).to_bytes(size, "little")
        return value.ljust(max(size, 8), b"\0")

    def call(function, sizes, *arguments):
        try:
            result = function(*arguments)
        except tuple(CODES) as error:
            return encode(CODES[type(error)], 8) + b"".join(encode(0, size) for size in sizes)
        results = result if isinstance(result, tuple) else (result,)
        return bytes(8) + b"".join(map(encode, results, sizes))

    repeated = data[:2] * (words[1] & 3)
    return (
        call(pricing.swap_out, [8], *words[:3], words[3] & 0x3FFF)
        + call(pricing.mul_div, [32], a, b, c)
        + call(pricing.split, [32, 8, 1], signed(a, 16), signed(b, 8), signed(c, 1))
        + call(pricing.spread, [8, 4, 16], float(words[0] % 2**32 >> 8), words[1])
        + call(pricing.digests, [32, 32, 1], data[: words[0] & 31], data[32:])
        + struct.pack("<QQ8s", 0, len(repeated), repeated)
    )


@pytest.mark.parametrize("level", ["0", "2"])
@pytest.mark.parametrize("machine", ["x86_64", "i686", "aarch64"])
def test_each_machine_gives_the_same_bits(machine, level, tmp_path, fuzz_scale):
    emulator = [] if machine == platform.machine() else [f"qemu-{machine.replace('i6', 'i3')}"]
    if emulator and not shutil.which(emulator[0]):
        pytest.skip("needs Debian's qemu-user")
    options = {"target": "host", "triple": f"{machine}-linux-gnu", "opt": level}
    sbf.compile(PRICING, emit="header", **options).write(tmp_path / "pricing.h")
    sbf.compile(PRICING, emit="obj", **options).write(tmp_path / "pricing.o")
    flags = ["-ffreestanding", "-nostdlib", "-static", "-fuse-ld=lld", "-mstackrealign", "-I."]
    command = ["clang-22", f"--target={machine}-linux-gnu", *flags, INPUTS / "freestanding.c"]
    subprocess.check_call([*command, "pricing.o", "-o", "main"], cwd=tmp_path)

    random = Random(0)
    widths = [0, 0, 1, 20, 33, 63, 64]
    records = [
        [random.choice([2**64 - 1, *map(random.getrandbits, widths)]) for _ in range(12)]
        for _ in range(300 * fuzz_scale)
    ]
    (tmp_path / "input").write_bytes(b"".join(struct.pack("<12Q", *each) for each in records))
    with open(tmp_path / "input") as given:
        written = subprocess.check_output([*emulator, tmp_path / "main"], stdin=given)
    for number, record in enumerate(records):
        assert written[256 * number : 256 * number + 256] == expect(record), record


@pytest.mark.parametrize(
    ("triple", "file", "start"),
    [
        ("aarch64-linux-gnu", "lib.so", b"\x7fELF\x02"),
        ("i686-linux-gnu", "lib.so", b"\x7fELF\x01"),
        ("arm64-apple-macos", "lib.o", b"\xcf\xfa\xed\xfe"),
        ("x86_64-pc-windows-msvc", "lib.obj", b"\x64\x86"),
        ("aarch64-linux-gnu", "lib.s", b"\t.file"),
    ],
)
def test_the_name_of_the_output_chooses_its_kind(tool, tmp_path, triple, file, start):
    built = tool("sbf", "build", PRICING, "--entry", "mul_div", "--target", triple, "-o", file)
    assert built.returncode == 0, built.stderr
    assert (tmp_path / file).read_bytes().startswith(start)


def test_c_in_the_mix_has_its_library_and_gets_the_logs(build_text, tmp_path):
    text = """
    #include <stdint.h>
    #include <stdio.h>
    #include <stdlib.h>
    // x87 arithmetic would give NaN if the VM has made an indirect call in this thread.
    _Static_assert(sizeof(long double) == 16 && __LDBL_MANT_DIG__ > 53, "the host's own types");
    char seen[64];
    uint64_t greet(const char *, size_t, char *, size_t *);
    void sbf_on_log(const char *text, uint32_t length) {
      snprintf(seen, sizeof seen, "%.*s: %.1f", (int)length, text, strtod("2.5", 0));
    }
    int run(void) {
      char room[16];
      size_t length = sizeof room;
      if (greet("C", 1, room, &length)) abort();
      return length;
    }
    """
    output = build_text(text, "main.c", PRICING, target="host", entry="greet")
    mixed = load(output, tmp_path / "mixed.so")
    assert mixed.run() == len("hello C")
    assert (ctypes.c_char * 64).in_dll(mixed, "seen").value == b"greeting C: 2.5"


def test_a_link_changes_no_later_build(root, tool):
    """lld would reset LLVM's options, so this needs a process that has not linked yet."""
    script = f"""
import sbf
before = sbf.compile("examples/escrow/escrow.py").bytes
for target in "host", "wasm32":
    sbf.compile({str(PRICING)!r}, target=target, entry="flip")
print(sbf.compile("examples/escrow/escrow.py").bytes == before)
"""
    assert tool("python", "-c", script, cwd=root).stdout == "True\n"


KERNEL = "from sbf import kernel, sysvars, u64\n@kernel\ndef {}() -> u64:\n    return {}\n"


@pytest.mark.parametrize(
    ("text", "options", "error"),
    [
        (KERNEL.format("f", "sysvars.clock().slot"), {}, r"f\.py:4:12: .*only on chain"),
        (KERNEL.format("memcpy", 0), {}, r"f\.py:3:1: .*another name"),
        ("", {}, r"f\.py:1:1: .*no kernel to export"),
        (KERNEL.format("f", 0), {"triple": "mips-linux-gnu"}, "no back end for 'mips"),
        (KERNEL.format("f", 0), {"triple": "arm64-apple-macos"}, "build with '--emit obj'"),
        (KERNEL.format("f", 0), {"arch": "v2"}, "'--arch' is a version of SBF"),
    ],
)
def test_refusals(build_text, text, options, error):
    with pytest.raises(sbf.CompileError, match=error):
        build_text(text, "f.py", target="host", **options)
