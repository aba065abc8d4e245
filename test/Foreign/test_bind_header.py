"""`sbf bind HEADER.h` writes modules that type-check, and that call C correctly."""

import ctypes
import os
import re
import runpy
import shutil
import zlib
from pathlib import Path

import pytest

import sbf
from kernels.harness import machines
from sbf.headers import libclang
from sbf.run import call

INPUTS = Path(__file__).parent / "Inputs"
DEBIAN = ["stdlib", "math", "time", "pthread", "signal", "elf", "zlib", "xxhash", "jsmn"]
LIBRARY = """
#include "library.h"
#include <string.h>
struct point scale(struct point p, struct scale s) { return (struct point){p.from * s.by, -p.y}; }
color darken(color c) { return c == RED ? GREEN : c; }
size_t count(const char *text, const uint8_t key[4], uint32_t *out) {
  *out = key[3];
  return strlen(text);
}
uint64_t measure(shape s) {
  return s.corners[1].from + s.inner.__size + s.tight.value + (uint64_t)(s.area >> 64) + !s.next;
}
int renamed(void) { return sizeof(shape); }
"""
USER = """
from typing import Literal

import library_h as c
from sbf import Array, i8, kernel, u32, u64, unchecked
from sbf.foreign import zeros


@kernel
def main(n: i8) -> tuple[i8, float, bool, u64, u32, u64, bool]:
    point = c.scale(c.point_t(n, c.RATIO), c.struct_scale(c.offset))
    out: Array[u32, Literal[1]] = [0]
    length = c.count(c.GREETING, b"abcd", out)
    shape = zeros(c.shape)
    shape.corners[1].from_, shape.inner._size, shape.tight.value = 2, 20, 200
    shape.area = 2000 << 64
    is_green = c.color(c.darken(c.color.RED)) is c.color.GREEN
    same_size = c.renamed() == unchecked.size_of(c.shape)
    return point.from_, point.y, is_green, length, out[0], c.measure(shape), same_size
"""
EXPECTED = (-12, -0.5, True, 9, 100, 2223, True)


@pytest.fixture
def bind(tool):
    def run(*arguments):
        result = tool("sbf", "bind", *arguments)
        assert result.returncode == 0, result.stderr
        return result.stderr

    return run


@pytest.fixture
def library(bind, tmp_path):
    """Binds library.h, and gives the warnings."""
    shutil.copy(INPUTS / "library.h", tmp_path)
    (tmp_path / "library.c").write_text(LIBRARY)
    (tmp_path / "user.py").write_text(USER)
    return bind("library.h", "-DSCALE=3", "--link", "library.c")


def test_constants_and_enums(library, tmp_path):
    module = runpy.run_path(tmp_path / "library_h.py")
    expected = {
        **{"LIMIT": 2**20, "LOWEST": -(2**63), "HIGHEST": 2**64 - 1, "SCALED": 3 * 2**20},
        **{"RATIO": 0.5, "LETTER": 97, "GREETING": 'say "é"\n', "RAW": b"\xff", "None_": 3},
        **{"AFTER_BRACE": 16, "offset": -4, "GREEN": -2, "SECOND": 11},
    }
    assert {name: module[name] for name in expected} == expected
    members = {"RED": 1, "GREEN": -2, "CRIMSON": 1, "name_": 2, "m_hidden_": 3}
    assert dict(module["color"].__members__) == members
    assert module["also_point"] is module["point_t"]
    assert "uint8_t" not in module and "INT64_MIN" not in module


def test_what_is_left_out_is_listed(library, tmp_path):
    left_out = re.findall(r"left out the [\w ]+ '(\w+)' \(library.h:\d+\): ", library)
    assert sorted(left_out) == [
        *("BRACE", "NOWHERE", "TWICE", "WIDE", "WITH_NUL", "by_union", "counter", "either"),
        *("flags", "helper", "print", "spaced"),
    ]
    assert (tmp_path / "library_h.py").read_text().count("# Left out") == len(left_out)


def test_kernels_call_it_on_chain_and_on_the_host(library, tool, tmp_path):
    program = sbf.compile(tmp_path / "user.py", entry="main")
    vm = machines()[0]
    assert call(vm, vm.load(program.bytes), program.interface, [3]).value == EXPECTED
    result = tool("python", "-c", "from user import main; print(main(3))")
    assert result.stdout == f"{EXPECTED}\n", result.stderr


def test_unions_and_bit_fields_are_bytes(bind, tool, tmp_path):
    (tmp_path / "event.h").write_text("""
    union value { double real; char text[9]; };
    struct event { char kind; unsigned on : 1, level : 12; char mark; union value value;
                   union { short a; char b; }; long last : 3; };
    struct __attribute__((packed)) tight { char kind; union value value; int bit : 1; };
    struct small { char kind; int bit : 1; };
    void fill(struct event *, struct tight *, unsigned long sizes[3]);
    int copied(struct event);
    """)
    (tmp_path / "event.c").write_text("""
    #include "event.h"
    void fill(struct event *e, struct tight *t, unsigned long sizes[3]) {
      e->level = 3, e->mark = 7, e->value.text[8] = 8, e->b = 9, t->value.text[0] = 10;
      sizes[0] = sizeof *e, sizes[1] = sizeof *t, sizes[2] = sizeof(struct small);
    }""")
    assert "'copied' (event.h:8): it passes a union" in bind("event.h", "--link", "event.c")
    (tmp_path / "user.py").write_text("""
from typing import Literal
from event_h import *
from sbf import kernel
from sbf.foreign import zeros
from sbf.unchecked import size_of

@kernel
def main() -> tuple[u8, i8, u8, u8, u8]:
    e, t = zeros(event), zeros(tight)
    sizes: Array[u64, Literal[3]] = [0] * 3
    fill(e, t, sizes)
    assert (sizes[0], sizes[1], sizes[2]) == (size_of(event), size_of(tight), size_of(small))
    return e.bits1[0], e.mark, e.value.data[8], e.member5.data[0], t.value.data[0]
""")
    program = sbf.compile(tmp_path / "user.py", entry="main")
    vm = machines()[0]
    assert call(vm, vm.load(program.bytes), program.interface, []).value == (6, 7, 8, 9, 10)
    result = tool("python", "-c", "from user import main; print(main())")
    assert result.stdout == "(6, 7, 8, 9, 10)\n", result.stderr


def test_modules_pass_mypy(library, bind, tool, tmp_path):
    headers = [path for name in DEBIAN if (path := Path(f"/usr/include/{name}.h")).exists()]
    for header in headers:
        bind(header)
        runpy.run_path(tmp_path / f"{header.stem}_h.py")
    paths = {**os.environ, "MYPYPATH": str(Path(sbf.__file__).parents[1])}
    result = tool("python", "-m", "mypy", "--strict", "--follow-imports=silent", ".", env=paths)
    assert result.returncode == 0, result.stdout


@pytest.mark.skipif(not Path("/usr/include/zlib.h").exists(), reason="needs zlib1g-dev")
def test_the_jit_calls_system_libraries(bind, tool, tmp_path):
    bind("/usr/include/zlib.h", "--link", "libz.so.1")
    bind("/usr/include/stdlib.h")
    (tmp_path / "user.py").write_text("""
from typing import Literal
import stdlib_h, zlib_h
from sbf import Array, i64, kernel, u8, u64

@kernel
def main(data: bytes) -> tuple[bytes, u64, i64]:
    packed: Array[u8, Literal[64]] = [0] * 64
    length: Array[u64, Literal[1]] = [64]
    assert zlib_h.compress(packed, length, data, len(data)) == zlib_h.Z_OK
    return bytes(packed)[: length[0]], zlib_h.crc32(0, data, len(data)), stdlib_h.ldiv(-7, 2).rem
""")
    result = tool("python", "-c", "from user import main; print(main(b'ab' * 99))")
    expected = zlib.compress(b"ab" * 99), zlib.crc32(b"ab" * 99), -1
    assert result.stdout == f"{expected}\n", result.stderr


def test_a_header_that_only_includes_others(bind, tmp_path):
    (tmp_path / "both.h").write_text("#define _GNU_SOURCE\n#include <string.h>\n#include <time.h>")
    bind("both.h")
    assert {"memrchr", "mktime", "tm"} <= runpy.run_path(tmp_path / "both_h.py").keys()


def test_files_as_people_save_them(bind, tmp_path):
    (tmp_path / "my é").mkdir()
    (tmp_path / "my é/part.h").write_bytes(b"\xef\xbb\xbf#define PART\t2\r\n")
    (tmp_path / "1 a-b.H").write_bytes(
        b"#include <part.h>\r\n/* caf\xe9 */\r\nint gr\xc3\xb6\xc3\x9fe(int a$b);\r\n"
        b"#ifdef __sbf__\r\n#define ON_CHAIN \\\r\n 1\r\n#endif\r\n"
    )
    bind("1 a-b.H", "-I", "my é", "--target", "sbf")
    module = runpy.run_path(tmp_path / "_1_a_b_h.py")
    assert (module["PART"], module["ON_CHAIN"], module["größe"].role) == (2, 1, "extern")


@pytest.mark.parametrize(
    ("text", "error"),
    [
        (None, "bad.h:1:1: error: cannot read the file"),
        ("int x;\nwhat f(void);", "bad.h:2:1: error: unknown type name 'what'"),
        (
            '#include "gone.h"',
            "bad.h:1:10: error: 'gone.h' file not found; name its folder with -I",
        ),
    ],
)
def test_bad_headers(tool, tmp_path, text, error):
    if text:
        (tmp_path / "bad.h").write_text(text)
    result = tool("sbf", "bind", "bad.h")
    assert (result.returncode, result.stderr[: len(error)]) == (1, error)
    assert not (tmp_path / "bad_h.py").exists()


def test_a_missing_libclang_is_named(monkeypatch):
    def fail(name):
        raise OSError

    monkeypatch.setattr(ctypes, "CDLL", fail)
    libclang._library.cache_clear()
    with pytest.raises(sbf.CompileError, match="apt-get install libclang1-22"):
        libclang.Unit("", [])
