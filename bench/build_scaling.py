"""How the time and memory of a build grow with the program, starting from the token example's."""

import os
import re
from collections.abc import Callable
from pathlib import Path
from random import Random

TOKEN = Path(__file__).resolve().parents[1] / "examples" / "spl_token"
FACTOR = 10


def write_token_copies(folder: Path, copies: int) -> str:
    """Each copy has its own modules, and its own limit on signers so that none is a repeat."""
    imports, cases = ["from sbf import unchecked"], []
    for copy in range(copies):
        for module in TOKEN.glob("*token*.py"):
            text = re.sub(r"\btoken_(?!errors)[a-z]+\b", rf"\g<0>{copy}", module.read_text())
            text = text.replace("@unchecked.entrypoint", "from sbf import inline\n@inline")
            text = re.sub("(?m)^MAX_MEMBERS = .*", f"MAX_MEMBERS = {11 + copy}", text)
            suffix = "" if module.stem == "token_errors" else copy
            (folder / f"{module.stem}{suffix}.py").write_text(text)
        imports.append(f"import spl_token{copy}")
        cases.append(f"    if choice == {copy}:\n        return spl_token{copy}.main(input)")
    start = "@unchecked.entrypoint\ndef main(input: unchecked.Input) -> None:"
    return "\n".join([*imports, start, "    choice = input.program_id[0]", *cases])


def write_program(body: list[str], *definitions: str) -> str:
    start = [
        "from typing import Annotated",
        "from sbf import Account, Mut, Program, kernel, seeds, u64",
        f'program = Program("{"1" * 31}2")',
        "@program.account",
        "class State(Account):",
        *(f"    field{index}: u64" for index in range(8)),
        *definitions,
        "@program.instruction",
        'def run(state: Annotated[Mut[State], seeds(b"state")], x: u64, y: u64) -> None:',
    ]
    return "\n".join([*start, *(f"    {line}" for line in body)])


def write_long_function(folder: Path, scale: int) -> str:
    """Checked arithmetic, wrapping arithmetic and branches, on locals and on an account."""
    random, body = Random(1), []
    for _ in range(100 * scale):
        one, other = (f"state.field{index}" for index in random.sample(range(8), 2))
        body += [
            f"x = (x * {random.getrandbits(30) | 1} + {one}) & {2**64 - 1}",
            f"if x % {random.randrange(3, 1000)} > {other} >> 8:",
            f"    {one} += y >> {random.randrange(1, 60)}",
            f"y ^= x >> {random.randrange(1, 60)}",
        ]
    return write_program([*body, "state.field0 = y"])


def write_table(folder: Path, scale: int) -> str:
    random = Random(1)
    rows = (f"    {random.getrandbits(64)}," for _ in range(4096 * scale))
    return write_program(["state.field0 = TABLE[x]"], "TABLE = [", *rows, "]")


def write_call_chain(folder: Path, scale: int) -> str:
    depth = 80 * scale
    kernels = (
        f"@kernel\ndef step{index}(x: u64) -> u64:\n    return step{index + 1}(x) + {index}"
        for index in range(depth)
    )
    last = f"@kernel\ndef step{depth}(x: u64) -> u64:\n    return x"
    return write_program(["state.field0 = step0(x)"], *kernels, last)


SHAPES: dict[str, Callable[[Path, int], str]] = {
    "Functions": write_token_copies,
    "One function's length": write_long_function,
    "A table": write_table,
    "A chain of calls": write_call_chain,
}


def write(folder: Path, shape: str, scale: int) -> Path:
    folder = folder / f"{SHAPES[shape].__name__}_{scale}"
    folder.mkdir(exist_ok=True)
    (source := folder / "main.py").write_text(SHAPES[shape](folder, scale) + "\n")
    return source


def measure_build(source: Path) -> tuple[int, int]:
    """The whole command's processor time in ms, and its peak memory in MB."""
    command = ["sbf", "build", str(source), "-o", str(source.with_suffix(".so"))]
    _, status, usage = os.wait4(os.posix_spawnp("sbf", command, os.environ), 0)
    assert status == 0
    return round((usage.ru_utime + usage.ru_stime) * 1000), usage.ru_maxrss // 1000


def measure_shape(folder: Path, shape: str) -> dict[str, object]:
    (time, memory), (long_time, long_memory) = (
        min(measure_build(write(folder, shape, scale)) for _ in range(2)) for scale in (1, FACTOR)
    )
    return {
        "Ten times as much": shape,
        "ms before": time,
        "ms after": long_time,
        "Time": long_time / time,
        "MB before": memory,
        "MB after": long_memory,
        "Memory": long_memory / memory,
    }


def measure(folder: Path) -> list[dict[str, object]]:
    return [measure_shape(folder, shape) for shape in SHAPES]
