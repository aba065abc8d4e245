"""Takes a kernel through the pipeline from a script, and reads the IR at each stage.

Pass --print to see all of the IR, and not just which ops it holds.
"""

import sys
from collections import Counter
from pathlib import Path

import sbf
from sbf.ir import Module

SOURCE = Path(__file__).with_name("swap.py")

# In a row, these are sbf-opt's --kernel-to-legalized.
STAGES = ["kernel-to-sbf", "standard-to-llvm", "sbf-optimize", "llvm-to-legalized"]


def show(title: str, module: Module) -> None:
    counts = Counter(module.operation_names())
    print(f"== {title}: {counts.total()} ops")
    if "--print" in sys.argv:
        print(module)
    else:
        print(", ".join(f"{count} {name}" for name, count in counts.most_common(8)))


def main() -> None:
    module = Module(sbf.compile(SOURCE, entry="swap_out", emit="kernel").text)
    show("from the front end", module)
    for stage in STAGES:
        module.run(stage)
        show(f"after {stage}", module)

    program = sbf.compile(module).bytes
    assert program == sbf.compile(SOURCE, entry="swap_out").bytes
    print(f"A program of {len(program)} bytes, the same bytes as a direct build.")


if __name__ == "__main__":
    main()
