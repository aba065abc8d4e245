"""Prints the compute units, file size and build time of each workload."""

import subprocess
import sys
import tempfile
import timeit
from collections.abc import Callable, Sequence
from pathlib import Path

import sbf
from sbf.testing import VM
from workloads import WORKLOADS, Workload

ROOT = Path(__file__).resolve().parents[1]


def print_table(heading: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    cells = [[f"{x:,}" if isinstance(x, int) else str(x) for x in row] for row in [heading, *rows]]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    for row in cells:
        print("| " + " | ".join(map(str.ljust, row, widths)) + " |")
    print()


def cost(workload: Workload) -> list[object]:
    program = sbf.compile(ROOT / workload.source, entry=workload.entry).bytes
    vm = VM()
    outcome = workload.call(vm, vm.deploy(program))
    assert outcome.ok, outcome
    best = f"{workload.best:,} ({workload.best_by})" if workload.best else ""
    return [workload.name, outcome.compute_units, best, len(program)]


def milliseconds(job: Callable[[], object]) -> str:
    return f"{min(timeit.repeat(job, number=1, repeat=5)) * 1000:.0f}"


def build_times(workload: Workload, folder: Path) -> list[object]:
    source, entry = ROOT / workload.source, workload.entry
    kernel, output = folder / "kernel.mlir", folder / "output"
    sbf.compile(source, entry=entry, emit="kernel").write(kernel)

    def command(*arguments: str | Path) -> str:
        return milliseconds(lambda: subprocess.run([*arguments, "-o", output], check=True))

    return [
        workload.source,
        command("sbf", "build", source, *(["--entry", entry] if entry else [])),
        milliseconds(lambda: sbf.compile(source, entry=entry)),
        command("sbf-opt", "--kernel-to-legalized", kernel),
    ]


def main(names: list[str]) -> None:
    chosen = [item for item in WORKLOADS if not names or any(name in item.name for name in names)]
    print_table(["Workload", "CU", "Best published", "Bytes"], [cost(item) for item in chosen])
    with tempfile.TemporaryDirectory() as folder:
        programs = {item.source: item for item in chosen}.values()
        print_table(
            ["Build time, best of 5, ms", "sbf build", "sbf.compile", "sbf-opt"],
            [build_times(item, Path(folder)) for item in programs],
        )


if __name__ == "__main__":
    main(sys.argv[1:])
