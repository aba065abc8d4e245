"""Writes the files that derive from Syscalls.td, given its records as JSON."""

import json
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

NOTICE = "Generated from Syscalls.td."


@dataclass
class Syscall:
    name: str
    usages: dict[str, str]  # By argument name, in order.
    outcome: str
    description: str
    live: bool
    has_status: bool


def read(path: Path) -> Iterator[Syscall]:
    records = json.loads(path.read_text())
    for name in sorted(records["!instanceof"]["Syscall"]):
        record = records[name]
        usages = {argument: usage["def"] for usage, argument in record["Arguments"]["args"]}
        description = f"{record['Summary']}. CU: {record['Cost']}."
        if not record["Live"]:
            description += " Not on mainnet."
        flags = bool(record["Live"]), bool(record["HasStatus"])
        yield Syscall(name, usages, record["Result"]["def"], description, *flags)


def table(syscalls: list[Syscall]) -> Iterator[str]:
    yield f"// {NOTICE}"
    for call in syscalls:
        usages = ", ".join(f"Usage::{usage}" for usage in call.usages.values())
        yield (
            f'{{"{call.name}", {len(call.usages)}, {{{usages}}}, '
            f"Outcome::{call.outcome}, {str(call.live).lower()}}},"
        )


def ops(syscalls: list[Syscall]) -> Iterator[str]:
    yield f"// {NOTICE}"
    for call in syscalls:
        class_name = call.name.removeprefix("sol_").title().replace("_", "")
        yield f"def SBF_{class_name}Op : SBF_SyscallOp<{call.name}>;"


def c(syscalls: list[Syscall]) -> Iterator[str]:
    types = {"Word": "uint64_t ", "In": "const void *", "Deep": "const void *"}
    results = {"Zero": "void", "Answer": "uint64_t", "Stops": "__attribute__((noreturn)) void"}
    yield f"/* {NOTICE} */\n#ifndef SBF_SYSCALLS_H\n#define SBF_SYSCALLS_H\n\n#include <stdint.h>\n"
    for call in syscalls:
        parameters = ", ".join(types.get(use, "void *") + name for name, use in call.usages.items())
        yield f"/* {call.description} */"
        result = results["Answer" if call.has_status else call.outcome]
        yield f"{result} {call.name}({parameters or 'void'});\n"
    yield "#endif"


def python(syscalls: list[Syscall]) -> Iterator[str]:
    results = {"Zero": "None", "Answer": "u64", "Stops": "NoReturn"}
    yield f'"""The syscalls, as kernels call them. {NOTICE}"""\n'
    yield "from typing import NoReturn\n"
    yield "from sbf import u64\nfrom sbf.unchecked.memory import Address, intrinsic"
    for call in syscalls:
        parameters = ", ".join(
            f"{name}: {'u64' if use == 'Word' else 'Address'}" for name, use in call.usages.items()
        )
        yield f"\n\n@intrinsic\ndef {call.name}({parameters}) -> {results[call.outcome]}:"
        yield f'    """{call.description}"""\n    raise NotImplementedError'


def main(format_name: str, records: str, output: str) -> None:
    lines = {"table": table, "ops": ops, "c": c, "python": python}[format_name]
    Path(output).parent.mkdir(parents=True, exist_ok=True)
    Path(output).write_text("\n".join(lines(list(read(Path(records))))) + "\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
