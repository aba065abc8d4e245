"""Input past each limit in the manual is refused, soon and in little memory."""

import os
import re

import pytest

from robustness.confined import IS_SANITIZED
from robustness.samples import SWAP

MANY = 200_000
IMPORTS = "from sbf import inline, kernel, struct, u8, u64\n"


def kernel(*body, before="", parameter="u64"):
    lines = "".join(f"    {line}\n" for line in body)
    return f"{IMPORTS}{before}\n@kernel\ndef f(x: {parameter}) -> u64:\n{lines}"


def levels(first, later, count):
    """Each definition is made from the one before."""
    return first + "".join(later.format(this=n + 1, last=n) for n in range(count))


def llvm(value_type, before=""):
    copy = f"%v = load {value_type}, ptr %p\nstore volatile {value_type} %v, ptr %p"
    return f"{before}\ndefine i64 @entrypoint(ptr %p) {{\n{copy}\nret i64 0\n}}"


STRUCT = "@struct\nclass S0:\n    a: u8\n"
NEXT_STRUCT = "@struct\nclass S{this}:\n    a: S{last}\n"
CASES = {
    "parentheses.py": (kernel(f"return {'(' * MANY}x{')' * MANY}"), "too many nested"),
    "signs.py": (kernel(f"return {'-' * MANY}x"), "nested too deeply"),
    "sum.py": (kernel(f"return {'x ^ ' * 2500}x"), "2000 levels"),
    "size.py": (kernel("return x") + "#" * (4 << 20), "limit of 4 MiB"),
    "integer.py": (kernel(f"return x + 0x{'f' * 4_000_000}"), "far beyond the 512 bits"),
    "table.py": (kernel("return T[x]", before="T = list(range(5_000_000))"), "1048576 items"),
    "rows.py": (kernel("return T[x][x]", before="T = [[1] * 2000] * 2000"), "1048576 items"),
    "cycle.py": (kernel("return len(T[x])", before="T = [1]; T[0] = T"), "contains itself"),
    "pairs.py": (
        kernel(levels("a0 = x", "; a{this} = a{last}, a{last}", 60), "return len(a60)"),
        "1048576 items",
    ),
    "fields.py": (
        kernel(
            "return 1", before=levels(STRUCT, NEXT_STRUCT + "    b: S{last}\n", 60), parameter="S60"
        ),
        "more than 8192 fields",
    ),
    "structs.py": (
        kernel("return 1", before=levels(STRUCT, NEXT_STRUCT, 65), parameter="S65"),
        "nested too deeply",
    ),
    "expansion.py": (
        kernel(
            "return g50(x)",
            before=levels(
                "@inline\ndef g0(x: u64) -> u64: return x ^ 1\n",
                "@inline\ndef g{this}(x: u64) -> u64: return g{last}(g{last}(x))\n",
                50,
            ),
        ),
        "too many calls",
    ),
    "parentheses.c": (f"long x = {'(' * MANY}1{')' * MANY};", "nest"),
    "constant.c": ("const char a[1L << 30] = {0};", "limit of 64 MiB"),
    "brackets.ll": (f"@g = global {'[1 x ' * MANY}", "more than 256 deep"),
    "integer.ll": (llvm("i8000000"), "at most 16384"),
    "vector.ll": (llvm("<1000000 x i64>"), "at most 16384"),
    "array.ll": (llvm("[100000000 x i64]"), "at most 16384"),
    "pairs.ll": (
        llvm("%t40", levels("%t0 = type {i8}\n", "%t{this} = type {{%t{last}, %t{last}}}\n", 40)),
        "at most 16384",
    ),
    "structs.ll": (
        llvm("%t300", levels("%t0 = type {i8}\n", "%t{this} = type {{%t{last}}}\n", 300)),
        "at most 256 deep",
    ),
    "modules.mlir": ("module {" * MANY, "more than 256 deep"),
    "signs.mlir": (f"#map = affine_map<(d) -> ({'-' * 9_000_000}d)>", "nested too deeply"),
    "parentheses.s": (f"mov64 r0, {'(' * MANY}", "too long"),
    "macro.s": (".macro m\nm\nm\n.endm\nm\n", "20 levels"),
    "fill.s": (".rodata\n.zero 100000000000\n", "64 MiB"),
}


def expect_refusal(outcome, name, cause):
    status, errors = outcome
    assert status == 1, errors
    assert re.search(rf"^{name}:\d+:\d+: error: .*{cause}", errors, re.MULTILINE), errors[:500]


@pytest.mark.parametrize("name", CASES)
def test_a_limit(tmp_path, confined, name):
    text, cause = CASES[name]
    (tmp_path / name).write_text(text)
    entry = ["--entry", "f"] if name.endswith(".py") else []
    expect_refusal(confined(tmp_path, "sbf", "build", name, *entry), name, cause)
    if name.endswith(".mlir"):
        expect_refusal(confined(tmp_path, "sbf-opt", name), name, cause)
        expect_refusal(confined(tmp_path, "sbf", "rules", "check", name), name, cause)


READERS = [
    *(["sbf", "build", f"big{suffix}"] for suffix in [".py", ".c", ".ll", ".mlir", ".s", ".o"]),
    ["sbf", "build", str(SWAP), "--entry", "swap_out", "--rules", "big.mlir"],
    ["sbf", "bind", "big.json"],
    ["sbf-opt", "big.mlir"],
]


@pytest.mark.parametrize("command", READERS, ids=lambda command: " ".join(command[-2:]))
def test_a_file_that_is_too_large_or_never_ends(tmp_path, confined, command):
    path = tmp_path / command[-1]
    path.touch()
    os.truncate(path, 3 << 30)
    expect_refusal(confined(tmp_path, *command), path.name, "larger than the limit")
    path.unlink()
    os.mkfifo(path)
    expect_refusal(confined(tmp_path, *command), path.name, "not a regular file")


def test_a_long_chain_of_calls(tmp_path, confined, vm):
    """It is deeper than the VM's stack, and too long to inline a step at a time."""
    before = levels(
        "@kernel\ndef g0(x: u64) -> u64: return x\n",
        "@kernel\ndef g{this}(x: u64) -> u64: return g{last}(x) * 3 % 1_000_003 + {this}\n",
        800,
    )
    (tmp_path / "chain.py").write_text(kernel("return g800(x)", before=before))
    assert confined(tmp_path, "sbf", "build", "chain.py", "--entry=f", "-o", "out.so") == (0, "")
    expected = 7
    for step in range(1, 801):
        expected = expected * 3 % 1_000_003 + step
    outcome = vm.invoke(vm.load((tmp_path / "out.so").read_bytes()), (7).to_bytes(8, "little"))
    assert outcome.return_data == expected.to_bytes(8, "little")


SURVIVOR = """
import resource, sys, sbf

def attempt(source, **options):
    try:
        return sbf.compile(source, **options).bytes
    except sbf.CompileError as error:
        print(error.file, error.message)

before = attempt(sys.argv[1], entry="swap_out")
attempt("signs.mlir")
size = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (size + (300 << 20), resource.RLIM_INFINITY))
attempt("greedy.mlir")
resource.setrlimit(resource.RLIMIT_AS, (resource.RLIM_INFINITY,) * 2)
assert attempt(sys.argv[1], entry="swap_out") == before
"""


@pytest.mark.skipif(IS_SANITIZED, reason="limits the addresses that ASan reserves")
def test_a_process_compiles_on_without_stack_or_memory(tmp_path, tool):
    (tmp_path / "signs.mlir").write_text(CASES["signs.mlir"][0])
    (tmp_path / "greedy.mlir").write_text(
        "llvm.mlir.global @g(dense<1> : tensor<4000000000xi8>) : !llvm.array<4000000000 x i8>"
    )
    done = tool("python", "-c", SURVIVOR, SWAP)
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.splitlines() == [
        "signs.mlir the input is nested too deeply",
        "greedy.mlir the compiler has run out of memory",
    ]
