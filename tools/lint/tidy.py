"""Runs clang-tidy on the C and C++ files, or on those below the given paths.

A file that has passed is skipped until it, a header it includes or the
configuration changes.
"""

import hashlib
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build"
PASSED = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "sbf" / "tidy"
C_HEADERS = BUILD / "python" / "sbf" / "share" / "include"
RUNTIME_FLAGS = [f"--config={ROOT}/runtime/clang.cfg", f"-isystem{C_HEADERS}"]
# A test's C calls these kernels through their generated header.
KERNELS = ROOT / "test" / "host" / "Inputs" / "pricing.py"
KERNEL_HEADER = BUILD / "lint" / "pricing.h"
# Other C also builds natively, and uses libraries that are among the host's headers.
C_FLAGS = [
    f"-idirafter{C_HEADERS}",
    f"-I{ROOT}/test/c/Inputs",
    f"-isystem{KERNEL_HEADER.parent}",
    "-w",
]


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def find_inputs() -> dict[Path, list[Path]]:
    """Each source file, with the files of ours that it is compiled from."""
    inputs = {}
    for record in output_of("ninja", "-C", BUILD, "-t", "deps").split("\n\n"):
        paths = [Path(os.path.normpath(BUILD / line.strip())) for line in record.splitlines()[1:]]
        ours = [path for path in paths if path.is_relative_to(ROOT) and path.suffix != ".pch"]
        for source in ours:
            if source.suffix == ".cpp" and all(path.exists() for path in ours):
                inputs[source] = sorted(set(ours))
    for folder in ["runtime", "examples", "bench", "test"]:
        for source in (ROOT / folder).rglob("*.c"):
            headers = [*source.parent.glob("*.h"), *C_HEADERS.rglob("*.h")]
            inputs[source] = [source, *sorted(headers)]
    return inputs


def check(source: Path, inputs: list[Path]) -> bool:
    digest = hashlib.sha256()
    configurations = [folder / ".clang-tidy" for folder in source.parents]
    for path in [*filter(Path.exists, configurations), *inputs]:
        digest.update(hashlib.sha256(path.read_bytes()).digest())
    stamp = PASSED / digest.hexdigest()
    if stamp.exists():
        return True

    c_flags = RUNTIME_FLAGS if source.is_relative_to(ROOT / "runtime") else C_FLAGS
    flags = ["--", *c_flags] if source.suffix == ".c" else [f"-p={BUILD}"]
    command = ["clang-tidy", "--quiet", str(source), *flags]
    result = subprocess.run(command, capture_output=True, text=True)
    if result.returncode:
        print(result.stdout or result.stderr, flush=True)
        return False
    stamp.touch()
    return True


def main(paths: list[str]) -> int:
    PASSED.mkdir(parents=True, exist_ok=True)
    header = ["--target=host", "--emit=header", f"-o{KERNEL_HEADER}"]
    KERNEL_HEADER.parent.mkdir(exist_ok=True)
    output_of(BUILD / "bin" / "sbf", "build", KERNELS, *header)
    chosen = {
        source: inputs
        for source, inputs in find_inputs().items()
        if any(source.is_relative_to(Path(path).resolve()) for path in paths or [str(ROOT)])
    }
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = list(pool.map(check, chosen, chosen.values()))
    print(f"clang-tidy: {results.count(False)} of {len(results)} files have findings")
    return int(not all(results))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
