"""Rewrites the tables of docs/isa.md and docs/abi.md from the TableGen descriptions.

Run it as `build/bin/python tools/generate/reference.py`. With `--check` it only
fails if a page is out of date.
"""

import json
import re
import shutil
import subprocess
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from sbf import _native

ROOT = Path(__file__).parents[2]
Records = dict[str, Any]

# Immediates keep the names of their fields; the page explains those.
REGISTERS = {"dst": "rd", "src": "rs"}


def read(description: str) -> Records:
    def run(*command: str | Path) -> str:
        return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout

    path = ROOT / description
    config = shutil.which("llvm-config-22") or "llvm-config"
    tools, includes = run(config, "--bindir", "--includedir").split()
    records: Records = json.loads(
        run(f"{tools}/llvm-tblgen", "--dump-json", path, "-I", path.parent, "-I", includes)
    )
    return records


def table(header: list[str], rows: Iterable[list[str]]) -> Iterator[str]:
    for cells in [header, ["---"] * len(header), *rows]:
        yield f"| {' | '.join(cells)} |"


def all_of(records: Records, kind: str) -> list[Records]:
    return [records[name] for name in records["!instanceof"][kind]]


def versions(records: Records) -> dict[str, set[str]]:
    found = sorted(all_of(records, "SBFVersion"), key=lambda version: version["Name"])
    return {each["Name"]: {feature["def"] for feature in each["Features"]} for each in found}


def features(records: Records) -> Iterator[str]:
    known = versions(records)
    rows = [
        [f"`{feature['Name']}`", feature["Desc"]]
        + ["yes" * (feature["!name"] in owned) for owned in known.values()]
        for feature in all_of(records, "SubtargetFeature")
    ]
    return table(["Feature", "Departure from v0", *known], rows)


def has(owned: set[str], predicate: str) -> bool:
    feature = "Feature" + re.sub("^(Has|No)", "", predicate)
    return (feature in owned) == predicate.startswith("Has")


def spell(instruction: Records) -> str:
    operands = instruction["OutOperandList"]["args"] + instruction["InOperandList"]["args"]
    kinds = {name: kind["def"] for kind, name in operands}
    text = instruction["AsmString"].replace("$off]", "+off]")
    if text.startswith("callx"):
        return "callx rs"
    return re.sub(
        r"\$(\w+)", lambda use: REGISTERS[use[1]] if "GPR" in kinds[use[1]] else use[1], text
    )


def instructions(records: Records) -> Iterator[str]:
    known = versions(records)
    opcodes: dict[str, dict[str, str]] = {}
    for instruction in all_of(records, "Slot"):
        opcode = sum(bit << place for place, bit in enumerate(instruction["Inst"][:8]))
        row = opcodes.setdefault(spell(instruction), dict.fromkeys(known, ""))
        for version, owned in known.items():
            if all(has(owned, needed["def"]) for needed in instruction["Predicates"]):
                row[version] = f"{opcode:02x}"
    rows = [[f"`{text}`", *row.values()] for text, row in sorted(opcodes.items())]
    return table(["Instruction", *known], rows)


def syscalls(records: Records) -> Iterator[str]:
    results = {"Zero": "0", "Answer": "result", "Stops": "never returns"}
    rows = [
        [
            f"`{call['Name']}`" + ("" if call["Live"] else " (not on mainnet)"),
            f"{_native.hash_name(call['Name']):08x}",
            ", ".join(name for _, name in call["Arguments"]["args"]),
            results[call["Result"]["def"]],
            call["Summary"],
            call["Cost"],
        ]
        for call in all_of(records, "Syscall")
    ]
    return table(["Name", "Hash", "r1 onward", "r0", "Effect", "CU"], rows)


def main(arguments: list[str]) -> int:
    target = read("lib/Target/SBF/SBF.td")
    for page, name, lines in [
        ("isa.md", "features", features(target)),
        ("isa.md", "instructions", instructions(target)),
        ("abi.md", "syscalls", syscalls(read("include/Platform/Syscalls.td"))),
    ]:
        path, start, end = ROOT / "docs" / page, f"<!-- generated: {name} -->", "<!-- end -->"
        old = path.read_text()
        before, rest = old.split(start)
        new = "\n".join([before + start, *lines, rest[rest.index(end) :]])
        if new != old and "--check" in arguments:
            print(f"docs/{page} is out of date; run build/bin/python tools/generate/reference.py")
            return 1
        if new != old:
            path.write_text(new)
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
