"""Builds one program from many small functions, and checks each against Python in the VM."""

import itertools
import random
import re
import subprocess
from collections.abc import Callable
from dataclasses import dataclass

from sbf.ir import Module
from toolchain import LLVM_BIN

SLOT = 160  # Bytes for each argument.


def mask(width):
    return (1 << width) - 1


def signed(value, width):
    return value - (value >> (width - 1) << width)


def bits_of(name):
    """The size of an LLVM scalar or vector type."""
    if vector := re.fullmatch(r"<(\d+) x (\w+)>", name):
        return int(vector[1]) * bits_of(vector[2])
    return {"half": 16, "bfloat": 16, "float": 32, "double": 64}.get(name) or int(name[1:])


@dataclass
class Case:
    """`body` computes %r from %a, %b and %c, with `;` between instructions.

    `model` does the same on their bits as unsigned numbers. It gives None where the result is
    undefined, and a function of the result where several are right.
    """

    arguments: list[str]
    result: str
    body: str
    model: Callable
    inputs: Callable | None = None  # From a Random and a count to tuples of arguments.
    declarations: str = ""


def edge_values(width):
    steps = {0, 1, 31, 32, 33, width - 1, width // 2, *range(63, width, 64), *range(64, width, 64)}
    near = {(1 << step) + offset for step in steps if step < width for offset in (-1, 0, 1)}
    return sorted({sign * value & mask(width) for value in near for sign in (1, -1)})


def random_value(rng, width):
    """Favours what breaks carries and long division: digits that are nearly all zeros or ones."""
    kind = rng.randrange(6)
    if kind == 0:
        return rng.choice(edge_values(width))
    if kind == 1:
        return rng.getrandbits(width)
    if kind == 2:
        return -rng.getrandbits(rng.randint(1, width)) & mask(width)
    if kind == 3:
        return rng.getrandbits(rng.randint(1, width))
    digits = [0, 0, 1, 2**31 - 1, 2**31, 2**32 - 2, 2**32 - 1, 2**32 - 1, rng.getrandbits(32)]
    count = rng.randint(1, (width + 31) // 32)
    return sum(rng.choice(digits) << 32 * place for place in range(count)) & mask(width)


def integer_inputs(widths, rng, count):
    extremes = [{0, 1, mask(width), 1 << (width - 1), mask(width - 1)} for width in widths]
    if len(widths) < 3:
        yield from itertools.product(*map(sorted, extremes))
    for _ in range(count):
        values = [random_value(rng, width) for width in widths]
        if len(widths) > 1 and rng.randrange(5) == 0:  # Equal, but for one bit at most.
            values[1] = (values[0] ^ 1 << rng.randrange(widths[0] + 8)) & mask(widths[1])
        yield tuple(values)


def _function(index, case):
    lines = []
    for place, (name, kind) in enumerate(zip("abc", case.arguments, strict=False)):
        width = bits_of(kind)
        lines += [
            f"%{name}.at = getelementptr i8, ptr %data, i64 {8 + SLOT * place}",
            f"%{name}.bytes = load i{width + 8 & ~7}, ptr %{name}.at, align 1",
            f"%{name}.bits = trunc i{width + 8 & ~7} %{name}.bytes to i{width}",
            f"%{name} = bitcast i{width} %{name}.bits to {kind}",
        ]
    width = bits_of(case.result)
    lines += [
        *case.body.split(";"),
        f"%r.bits = bitcast {case.result} %r to i{width}",
        f"%r.bytes = zext i{width} %r.bits to i{width + 8 & ~7}",
        f"store i{width + 8 & ~7} %r.bytes, ptr %data, align 1",
        f"call void @sol_set_return_data(ptr %data, i64 {width // 8 + 1})",
        "ret void",
    ]
    return f"define internal void @case{index}(ptr %data) {{\n" + "\n".join(lines) + "\n}\n"


def write_program(cases):
    """Instruction data is the number of a case, and then its arguments."""
    table = ", ".join(f"ptr @case{index}" for index in range(len(cases)))
    return "\n".join(
        [
            "declare void @sol_set_return_data(ptr, i64)",
            *dict.fromkeys(case.declarations for case in cases),
            *itertools.starmap(_function, enumerate(cases)),
            f"@cases = internal constant [{len(cases)} x ptr] [{table}]",
            "define i64 @entrypoint(ptr %input, ptr %data) {",
            "%index = load i64, ptr %data",
            "%slot = getelementptr ptr, ptr @cases, i64 %index",
            "%case = load ptr, ptr %slot",
            "call void %case(ptr %data)",
            "ret i64 0\n}\n",
        ]
    )


def run_llvm(tool, *arguments, text):
    command = [LLVM_BIN / tool, *arguments]
    result = subprocess.run(command, input=text, capture_output=True, text=True, timeout=300)
    assert result.returncode == 0, result.stderr
    return result.stdout


def import_program(cases):
    """The program in the LLVM dialect, as it is written."""
    layout = 'target datalayout = "e-m:e-p:64:64-i64:64-n32:64-S128"\n'
    return Module(run_llvm("mlir-translate", "--import-llvm", text=layout + write_program(cases)))


def invoke(vm, address, index, values):
    slots = b"".join(value.to_bytes(SLOT, "little") for value in values)
    return vm.invoke(address, index.to_bytes(8, "little") + slots.ljust(3 * SLOT, b"\0"))


def find_mismatch(vm, address, index, case, count, seed):
    rng = random.Random(f"{seed} {case.body}")
    widths = [bits_of(kind) for kind in case.arguments]
    inputs = case.inputs(rng, count) if case.inputs else integer_inputs(widths, rng, count)
    defined = [(values, case.model(*values)) for values in inputs]
    defined = [(values, wanted) for values, wanted in defined if wanted is not None]
    assert defined, f"no input is defined for {case.body}"
    for values, wanted in defined:
        outcome = invoke(vm, address, index, values)
        found = int.from_bytes(outcome.return_data, "little")
        if not callable(wanted):
            wanted &= mask(bits_of(case.result))
        if not outcome.ok or not (wanted(found) if callable(wanted) else found == wanted):
            gives = hex(found) if outcome.ok else outcome.fault or outcome.error
            should = "" if callable(wanted) else f", not {wanted:#x}"
            return f"{case.body} on {', '.join(map(hex, values))} gives {gives}{should}"
    return None


def check(vm, program, cases, count, seed=0):
    address = vm.load(program)
    found = [find_mismatch(vm, address, *numbered, count, seed) for numbered in enumerate(cases)]
    mismatches = [mismatch for mismatch in found if mismatch]
    assert not mismatches, f"{len(mismatches)} cases fail:\n" + "\n".join(mismatches[:10])
