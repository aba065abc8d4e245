"""What one wide or floating-point operation costs, here and by Rust's compiler_builtins.

A cost is that of a program with the operation, less that of the same program without it.
"""

import math
import operator
import os
import random
import struct
import subprocess
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import sbf
from sbf.testing import VM

SOURCES = Path(__file__).parent / "arithmetic"
C_TYPES = {"u64": "uint64_t", "u128": "__uint128_t", "f32": "float", "f64": "double"}
FLOAT_OPERATIONS = {"add": "+", "mul": "*", "div": "/"}
U64_MAX, U128_MAX = 2**64 - 1, 2**128 - 1

Operands = tuple[Any, ...]


@dataclass(frozen=True)
class Case:
    name: str
    operation: str
    """A kernel of kernels.py, or a float type and an operation."""
    type: str
    answer: Callable[..., Any]
    inputs: Sequence[Operands]
    best: str = ""
    """The fewest compute units published for these inputs."""


def mul_div(a: int, b: int, c: int) -> int:
    return a * b // c


def get_cases() -> Iterator[Case]:
    chance = random.Random(1)

    def sample(*bits: tuple[int, int]) -> list[Operands]:
        def draw(size: int) -> int:
            return chance.getrandbits(size) | 1 << size - 1

        return [tuple(draw(chance.randint(*span)) for span in bits) for _ in range(100)]

    narrow, wide = sample((1, 32), (1, 32), (1, 64)), sample((40, 52), (40, 52), (45, 64))
    yield Case("a * b // c, product fits u64", "mul_div", "u64", mul_div, narrow, "11")
    yield Case("a * b // c, wider", "mul_div", "u64", mul_div, wide, "102 to 140")
    for name, inputs, best in [
        ("max // (max // 69)", [(U128_MAX, U128_MAX // 69)], "310"),
        ("random", sample((65, 128), (1, 128)), ""),
    ]:
        yield Case(f"u128 divide, {name}", "divide", "u128", operator.floordiv, inputs, best)
    yield Case("isqrt u64, max", "isqrt64", "u64", math.isqrt, [(U64_MAX,)], "142")
    yield Case("isqrt u64, random", "isqrt64", "u64", math.isqrt, sample((1, 64)))
    yield Case("isqrt u128, 126 bits", "isqrt128", "u128", math.isqrt, [(2**126 - 1,)], "249")
    yield Case("isqrt u128, random", "isqrt128", "u128", math.isqrt, sample((65, 128)))

    published = {
        "f32_mul": ((1.5, 2.0), "72"),
        "f32_div": ((3.0, 1.5), "114"),
        "f64_mul": ((2.0**42, 1e-4), "113"),
        "f64_div": ((2.0**42, 420420.6969), "178"),
    }
    answers = {"add": operator.add, "mul": operator.mul, "div": operator.truediv}
    for kind in ["f32", "f64"]:
        for verb, answer in answers.items():
            operation = f"{kind}_{verb}"
            if operation in published:
                operands, best = published[operation]
                yield Case(f"{kind} {verb} {operands}", operation, kind, answer, [operands], best)
            numbers = [chance.uniform(-1, 1) * 10 ** chance.randint(-2, 2) for _ in range(200)]
            exact = struct.unpack("<200f", struct.pack("<200f", *numbers))
            pairs = list(zip(*[iter(exact if kind == "f32" else numbers)] * 2, strict=True))
            yield Case(f"{kind} {verb}, random", operation, kind, answer, pairs)


def encode(kind: str, value: Any) -> bytes:
    if kind[0] == "f":
        return struct.pack("<f" if kind == "f32" else "<d", value)
    return int(value).to_bytes(int(kind[1:]) // 8, "little")


def spend(case: Case, program: bytes, check: bool) -> float:
    """The mean compute units of `program` on the case's inputs."""
    vm = VM()
    address, total = vm.load(program), 0
    for operands in case.inputs:
        outcome = vm.invoke(address, b"".join(encode(case.type, value) for value in operands))
        expected = encode(case.type, case.answer(*operands))
        assert outcome.ok and (not check or outcome.return_data == expected), (case.name, operands)
        total += outcome.compute_units
    return total / len(case.inputs)


def measure_in_c(case: Case, expression: str, libraries: Sequence[Path] = ()) -> int:
    def build(result: str) -> bytes:
        defines = [f"TYPE={C_TYPES[case.type]}", f"COUNT={len(case.inputs[0])}", f"RESULT={result}"]
        return sbf.compile([SOURCES / "harness.c", *libraries], defines=defines).bytes

    return round(spend(case, build(expression), True) - spend(case, build("a"), False))


def measure(case: Case) -> int:
    if case.type[0] == "f":
        return measure_in_c(case, f"a {FLOAT_OPERATIONS[case.operation[4:]]} b")
    programs = [
        sbf.compile(SOURCES / "kernels.py", entry=case.operation + suffix).bytes
        for suffix in ["", "_baseline"]
    ]
    baseline_xors = max(len(case.inputs[0]) - 1, 1) * int(case.type[1:]) // 64
    return round(spend(case, programs[0], True) - spend(case, programs[1], False)) + baseline_xors


def build_peer(folder: Path) -> list[Path]:
    """compiler_builtins as bitcode. LLVM's BPF back end refuses it, so ours compiles it."""
    flags = "--emit=llvm-bc -C target-cpu=generic -C no-vectorize-slp"
    environment = os.environ | {"RUSTC_BOOTSTRAP": "1", "RUSTFLAGS": flags}
    command = ["cargo", "build", "--quiet", "--release", "--target-dir", str(folder / "cargo")]
    subprocess.run(command, cwd=SOURCES, env=environment, check=True)
    return sorted((folder / "cargo/release/deps").glob("*.bc"))


def measure_peer(case: Case, peer: Sequence[Path]) -> int | None:
    calls = {"mul_div": "peer_mul_div(a, b, c)", "divide": "peer_quotient(a, b)"}
    call = f"peer_{case.operation}(a, b)" if case.type[0] == "f" else calls.get(case.operation)
    return measure_in_c(case, call, peer) if call else None
