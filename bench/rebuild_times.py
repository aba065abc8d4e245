"""From an edit to a program: the escrow example, beside cargo on a like Pinocchio program."""

import functools
import shutil
import subprocess
from pathlib import Path

import processor_time

ROOT = Path(__file__).resolve().parents[1]
PROFILES = {"cargo, with fat LTO": "release", "cargo, with its default release profile": "plain"}
EDITED = "offered > 0"


def time_rebuild(source: Path, *command: str | Path) -> int:
    """The least processor time in ms that the command takes after an edit of `source`."""
    rebuild = functools.partial(subprocess.run, command, cwd=source.parent, check=True)
    original, times = source.read_text(), []
    assert EDITED in original
    for minimum in range(1, 5):
        source.write_text(original.replace(EDITED, f"offered > {minimum}"))
        times.append(processor_time.total(rebuild))
    source.write_text(original)
    return round(min(times))


def measure(folder: Path) -> list[dict[str, object]]:
    source = Path(shutil.copy(ROOT / "examples/escrow/escrow.py", folder))
    ours = time_rebuild(source, "sbf", "build", source)
    times = {"sbf build": ours}
    crate = shutil.copytree(ROOT / "bench/escrow", folder / "escrow")
    for name, profile in PROFILES.items() if shutil.which("cargo") else ():
        command = ["cargo", "build", "--quiet", "--locked", "--profile", profile]
        times[name] = time_rebuild(crate / "src/lib.rs", *command)
    return [
        {"Rebuilding the escrow": name, "Processor time in ms": time, "sbf's share": ours / time}
        for name, time in times.items()
    ]
