"""The benchmark's tables, and their record in the manual."""

import re
import shutil
import subprocess
import timeit
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean
from typing import cast

from solders.pubkey import Pubkey

import arithmetic_workloads as arithmetic
import back_end_times
import build_scaling
import c_workloads
import host_workloads
import protocol_workloads
import rebuild_times
import rule_times
import rust_workloads
import sbf
import token_workloads
import wasm_workloads
from framework_workloads import FRAMEWORKS, Chain
from sbf.binary import EM_BPF, Binary
from sbf.testing import VM
from workloads import WORKLOADS

ROOT = Path(__file__).resolve().parents[1]
RECORD = ROOT / "docs" / "performance.md"

DISASSEMBLED = {
    "Token": "TokenkegQfeZyiNwAJbNbGKPFXCWuBvf9Ss623VQ5DA",
    "Stake": "Stake11111111111111111111111111111111111111",
    "Token-2022": "TokenzQdBNbLqP5VEhdkAS6EPFLC1PHnBqCXEpPxuEb",
}

Row = dict[str, object]


@dataclass(frozen=True)
class Run:
    folder: Path
    peers: bool
    """Whether to build and measure the peers too."""


def programs(run: Run) -> list[Row]:
    rows: list[Row] = []
    for workload in WORKLOADS:
        program = sbf.compile(ROOT / workload.source, entry=workload.entry).bytes
        vm = VM()
        outcome = workload.call(vm, vm.deploy(program))
        assert outcome.ok, outcome
        best = f"{workload.best:,} ({workload.best_by})" if workload.best else ""
        rows.append(
            {
                "Program": workload.name,
                "CU": outcome.compute_units,
                "Best published": best,
                "Bytes": len(program),
            }
        )
    return rows


def compare_with_p_token(workload: token_workloads.Workload) -> list[Row]:
    source = ROOT / "examples/spl_token/spl_token.py"
    fast, small = (sbf.compile(source, opt=level).bytes for level in "2s")
    costs = [token_workloads.measure(program, workload) for program in (fast, small, None)]
    lines = {name: [each[name] for each in costs] for name in costs[0]}
    lines["**File, in bytes**"] = [len(fast), len(small), token_workloads.get_bundled_size()]
    return [
        {
            "Instruction": name,
            "CU": ours,
            "p-token": theirs,
            "Ratio": ours / theirs,
            "At -Os": compact,
            "Ratio at -Os": compact / theirs,
        }
        for name, (ours, compact, theirs) in lines.items()
    ]


def token_program(run: Run) -> list[Row]:
    *rows, sizes = compare_with_p_token(token_workloads.get_instructions)
    means: Row = {
        column: geometric_mean(cast(float, row[column]) for row in rows)
        for column in ("Ratio", "Ratio at -Os")
    }
    return [*rows, {"Instruction": "**Geometric mean**"} | means, sizes]


def token_shapes(run: Run) -> list[Row]:
    return compare_with_p_token(token_workloads.get_other_shapes)[:-1]


def frameworks(run: Run) -> list[Row]:
    rows: list[Row] = []
    for workload in FRAMEWORKS:
        name = workload.run.__name__
        program = sbf.compile(ROOT / "bench" / "programs" / f"{name}.py")
        assert program.idl
        costs = workload.run(Chain(program.bytes, program.idl["address"]))
        for (instruction, cost), best in zip(costs, workload.compute_units, strict=True):
            outside = sum(cost.cpis.values()) + sum(cost.syscalls.values())
            rows.append(
                {
                    "Instruction": f"{name}, {instruction}",
                    "CU": cost.total,
                    "Best published": f"{best:,} ({workload.peer})",
                    "Own code": cost.total - outside,
                    "Its rest": best - outside,
                    "Bytes": len(program.bytes),
                    "Its bytes": workload.size,
                }
            )
    return rows


def c_programs(run: Run) -> list[Row]:
    rows: list[Row] = []
    for title, held_out in [("tuned on", False), ("held out", True)]:
        ratios = []
        for name in c_workloads.NAMES:
            if (name in c_workloads.HELD_OUT) != held_out:
                continue
            expected = c_workloads.run_natively(name, run.folder)
            ours = c_workloads.measure(name, c_workloads.build(name, run.folder), expected)
            rows.append({"C workload": name, "CU": ours.compute_units, "Bytes": ours.size})
            if run.peers and (peer := c_workloads.build_with_bpf(name, run.folder)):
                theirs = c_workloads.measure(name, peer, expected)
                ratios.append((ours.compute_units / theirs.compute_units, ours.size / theirs.size))
                rows[-1] |= {"BPF CU": theirs.compute_units, "BPF bytes": theirs.size}
                rows[-1] |= {"CU ratio": ratios[-1][0], "Size ratio": ratios[-1][1]}
        if ratios:
            units, sizes = map(geometric_mean, zip(*ratios, strict=True))
            name = f"**Geometric mean, {title}**"
            rows.append({"C workload": name, "CU ratio": units, "Size ratio": sizes})
    return rows


def operations(run: Run) -> list[Row]:
    peer = arithmetic.build_peer(run.folder) if run.peers and shutil.which("cargo") else []
    return [
        {
            "Operation": case.name,
            "CU": arithmetic.measure(case),
            "compiler_builtins": arithmetic.measure_peer(case, peer) if peer else None,
            "Best published": case.best,
        }
        for case in arithmetic.get_cases()
    ]


def milliseconds(job: Callable[[], object]) -> int:
    return round(min(timeit.repeat(job, number=1, repeat=5)) * 1000)


def time_command(*command: str | Path) -> int:
    return milliseconds(lambda: subprocess.run(command, stdout=subprocess.DEVNULL, check=True))


def time_builds(source: Path, entry: str | None, folder: Path) -> Row:
    headers = c_workloads.link_libraries(folder)
    start = folder / "start.mlir"
    stage = "kernel" if source.suffix == ".py" else "sbf"
    sbf.compile(source, entry=entry, include_dirs=[headers], emit=stage).write(start)

    def command(*arguments: str | Path) -> int:
        output = folder / "output"
        return milliseconds(lambda: subprocess.run([*arguments, "-o", output], check=True))

    options = ["--entry", entry] if entry else []
    return {
        "Build time in ms": source.relative_to(ROOT),
        "sbf build": command("sbf", "build", source, "-I", headers, *options),
        "sbf.compile": milliseconds(
            lambda: sbf.compile(source, entry=entry, include_dirs=[headers])
        ),
        "sbf-opt": command("sbf-opt", "--kernel-to-legalized", start),
    }


def build_times(run: Run) -> list[Row]:
    sources = {ROOT / workload.source: workload.entry for workload in WORKLOADS}
    sources |= {c_workloads.SOURCES / name: None for name in ["json.c", "red_black_tree.c"]}
    return [time_builds(source, entry, run.folder) for source, entry in sources.items()]


def rule_shares(run: Run) -> list[Row]:
    sources: dict[Path, str | None] = {
        ROOT / "examples/rosetta/helloworld.py": None,
        ROOT / "examples/swap.py": "swap_out",
        c_workloads.SOURCES / "red_black_tree.c": None,
    }
    sources |= {rule_times.write_program(count, run.folder): None for count in (25, 100, 400)}
    headers = c_workloads.link_libraries(run.folder)
    return [rule_times.measure(source, entry, headers) for source, entry in sources.items()]


def disassembly(run: Run) -> list[Row]:
    """Whole commands on the same file, which is EM_BPF so that both know it."""
    objdump = shutil.which("llvm-objdump-22") or "llvm-objdump"
    vm, path = VM(), run.folder / "program.so"
    rows: list[Row] = []
    for name, address in DISASSEMBLED.items():
        holder = Pubkey(vm.account(Pubkey.from_string(address)).data[4:])
        program = Binary(Binary(vm.account(holder).data[45:]).convert(EM_BPF))
        path.write_bytes(program.contents)
        rows.append(
            {
                "Disassembly in ms": name,
                "Slots": program.inspect()["code_size"] // 8,
                "sbf disasm": time_command("sbf", "disasm", path),
                "Binary.disassemble": milliseconds(program.disassemble),
                "llvm-objdump -d": time_command(objdump, "-d", path),
            }
        )
    return rows


# These give the same figures on every machine.
EXACT: dict[str, Callable[[Run], list[Row]]] = {
    "programs": programs,
    "token": token_program,
    "token-shapes": token_shapes,
    "frameworks": frameworks,
    "protocols": lambda run: protocol_workloads.measure(),
    "c": c_programs,
    "arithmetic": operations,
    "rust": lambda run: rust_workloads.compare(run.folder, run.peers),
}
TABLES = EXACT | {
    "wasm": lambda run: wasm_workloads.measure(run.folder),
    "build-time": build_times,
    "rebuild": lambda run: rebuild_times.measure(run.folder),
    "scaling": lambda run: build_scaling.measure(run.folder),
    "rust-rebuild": lambda run: rust_workloads.time_rebuilds(run.folder),
    "back-end": lambda run: back_end_times.measure_all(run.folder, time_command),
    "rule-time": rule_shares,
    "disassembly": disassembly,
    "host-calls": lambda run: host_workloads.calls(run.folder),
    "host-batches": lambda _: host_workloads.batches(),
    "host-wide": lambda _: host_workloads.wide_batches(),
    "host-scalars": lambda run: host_workloads.scalars(run.folder),
}


def render(rows: Sequence[Row]) -> str:
    def show(value: object) -> str:
        if isinstance(value, int | float):
            return f"{value:,}" if isinstance(value, int) else f"{value:.2f}"
        return str(value or "")

    heading = list(rows[0])
    cells = [heading, *([show(row.get(column)) for column in heading] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    return "".join("| " + " | ".join(map(str.ljust, row, widths)) + " |\n" for row in cells)


def find_in_record(name: str) -> re.Match[str]:
    found = re.search(rf"<!-- bench: {name} -->\n((?:\|.*\n)*)", RECORD.read_text())
    assert found, f"{RECORD} has no place for the table '{name}'"
    return found


def read_record(name: str) -> list[dict[str, str]]:
    heading, _, *rows = (
        [cell.strip() for cell in line.split("|")[1:-1]]
        for line in find_in_record(name)[1].splitlines()
    )
    return [dict(zip(heading, row, strict=True)) for row in rows]


def write_record(name: str, rows: Sequence[Row]) -> None:
    found = find_in_record(name)
    text = found.string
    RECORD.write_text(text[: found.start(1)] + render(rows) + text[found.end(1) :])
