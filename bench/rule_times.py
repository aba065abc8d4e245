"""How much of a build goes to loading and applying rules, and how that grows with the program."""

import subprocess
from pathlib import Path

import processor_time
import sbf
from sbf.ir import Module

STEP = """
__attribute__((noinline)) static long step{index}(long a, const long *b) {{
  long total = 0;
  for (long i = 0; i < (a & 7); ++i)
    total += b[i] > a ? b[i] / (a | {index}) : b[i] ^ total >> 3;
  return (unsigned __int128)(unsigned long)total * (unsigned long)b[{index}] >> 60;
}}
"""


def write_program(functions: int, folder: Path) -> Path:
    """Each function has a loop, a signed division and a wide product."""
    indices = range(1, functions + 1)
    calls = "".join(f"  a = step{index}(a, input);\n" for index in indices)
    main = f"long entrypoint(const long *input) {{\n  long a = *input;\n{calls}  return a;\n}}\n"
    path = folder / f"{functions}_functions.c"
    path.write_text("".join(STEP.format(index=index) for index in indices) + main)
    return path


def measure(source: Path, entry: str | None, headers: Path) -> dict[str, object]:
    optimized = Module(sbf.compile(source, entry=entry, include_dirs=[headers], emit="sbf").text)
    optimized.run("standard-to-llvm,sbf-optimize")
    text = optimized.text(locations=True)
    command = ["sbf", "build", str(source), f"-I{headers}", f"-o{headers.parent / 'output'}"]
    command += ["--entry", entry] if entry else []

    def once() -> tuple[float, float, float]:
        module = Module(text)
        return (
            processor_time.total(lambda: module.run("legalize-apply")),
            processor_time.total(lambda: module.run("legalize-clean-up")),
            processor_time.total(lambda: subprocess.run(command, check=True)),
        )

    rules, clean_up, build = map(min, zip(*(once() for _ in range(3)), strict=True))
    return {
        "Processor time in ms": source.name,
        "Loading and applying rules": rules,
        "Clean-up": clean_up,
        "sbf build": round(build),
        "Rules' share": f"{rules / build:.1%}",
    }
