"""Our back end beside LLVM's for BPF, on the same legal bitcode."""

import subprocess
from collections.abc import Callable
from pathlib import Path

import c_workloads
import rule_times
import sbf

# The code is never run, and at -O0 its frames are larger than the VM's.
BPF = ["-mtriple=bpfel", "-mcpu=v2", "-bpf-stack-size=32000"]


def measure(source: Path, folder: Path, time: Callable[..., int]) -> dict[str, object]:
    """`time` gives the milliseconds of a whole command."""
    headers = c_workloads.link_libraries(folder)
    text = sbf.compile(source, include_dirs=[headers], emit="llvm").text
    bitcode = folder / "legal.bc"
    subprocess.run(["llvm-as-22", "-o", bitcode], input=text, text=True, check=True)
    row: dict[str, object] = {"Back end in ms": source.name}
    for level in "-O2", "-O0":
        arguments = [level, "-filetype=obj", bitcode, "-o", folder / "legal.o"]
        ours, theirs = time("sbf-llc", *arguments), time("llc-22", *BPF, *arguments)
        row |= {level: ours, f"llc {level}": theirs, f"Ratio at {level}": ours / theirs}
    return row


def measure_all(folder: Path, time: Callable[..., int]) -> list[dict[str, object]]:
    sources = [c_workloads.SOURCES / name for name in ("json.c", "red_black_tree.c")]
    sources += [rule_times.write_program(count, folder) for count in (40, 400)]
    return [measure(source, folder, time) for source in sources]
