"""A valid file of each kind that users write, and the command that reads it."""

import functools
import json
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

import sbf
from manual import blocks
from toolchain import LLVM_BIN

ROOT = Path(__file__).parents[2]
ESCROW = ROOT / "examples/escrow/escrow.py"
ORACLE = ROOT / "examples/oracle/oracle.py"
SWAP = ROOT / "examples/swap.py"
MARKET = ROOT / "test/Bindings/Inputs/market.py"
C_PROGRAM = ROOT / "test/robustness/Inputs/ledger.c"
BITS = """
long entrypoint(void *input, unsigned long *data) {
  return __builtin_popcountl(data[0]) + __builtin_add_overflow(data[0], data[1], data + 2);
}
"""


class Sample(NamedTuple):
    name: str
    text: str
    command: list[str]
    """Writes the file `out`, if it names it."""
    others: dict[str, bytes] = {}  # noqa: RUF012

    def write(self, folder, contents=None):
        folder.mkdir(parents=True, exist_ok=True)
        for name, other in self.others.items():
            (folder / name).write_bytes(other)
        (folder / self.name).write_bytes(self.text.encode() if contents is None else contents)


def source(name, text, *options):
    return Sample(name, text, ["sbf", "build", name, "-o", "out", *options])


def rules(text):
    command = ["sbf", "build", "bits.ll", "--rules", "mine.mlir", "-o", "out"]
    return Sample("mine.mlir", text, command, {"bits.ll": to_llvm(BITS).encode()})


def opt(text, pipeline):
    return Sample("input.mlir", text, ["sbf-opt", "input.mlir", pipeline, "-o", "out"])


def binding(name, text):
    return Sample(name, text, ["sbf", "bind", name, "-o", "out"])


def earlier_idl():
    command = ["sbf", "build", "oracle.py", "--compatible-with", "old.json", "-o", "out"]
    text = json.dumps(sbf.compile(ORACLE).idl, indent=1)
    return Sample("old.json", text, command, {"oracle.py": ORACLE.read_bytes()})


def manifest():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        shutil.copy(SWAP, folder)
        output = sbf.compile(folder / "swap.py", entry="swap_out")
        output.write(folder / "swap.so", manifest=folder / "swap.json")
        others = {name: (folder / name).read_bytes() for name in ["swap.py", "swap.so"]}
        text = (folder / "swap.json").read_text()
    return Sample("swap.json", text, ["sbf", "verify", "swap.json", "swap.so"], others)


def stage(path, name, entry=None, **options):
    return sbf.compile(path, emit=name, entry=entry, **options).text


def to_llvm(text):
    flags = [f"--config={ROOT}/runtime/clang.cfg", "-O1", "-S", "-xc", "-", "-o-"]
    return subprocess.check_output([LLVM_BIN / "clang", *flags], input=text, text=True)


KINDS = {
    "kernel": lambda: source("swap.py", SWAP.read_text(), "--entry", "swap_out"),
    "program": lambda: source("oracle.py", ORACLE.read_text()),
    "kernel ir": lambda: source("swap.mlir", stage(SWAP, "kernel", "swap_out")),
    "program ir": lambda: source("oracle.mlir", stage(ORACLE, "kernel")),
    "sbf ir": lambda: source("swap.mlir", stage(SWAP, "sbf", "swap_out")),
    "legalized ir": lambda: source("ledger.mlir", stage(C_PROGRAM, "legalized")),
    "sbf-opt": lambda: opt(stage(ORACLE, "kernel"), "--kernel-to-legalized"),
    "rule": lambda: rules((ROOT / "examples/rules/popcount.mlir").read_text()),
    "idl": lambda: binding("escrow.json", json.dumps(sbf.compile(ESCROW).idl, indent=1)),
    "earlier idl": earlier_idl,
    "manifest": manifest,
    "header": lambda: binding("library.h", (ROOT / "test/Foreign/Inputs/library.h").read_text()),
    "inline ir": lambda: source(
        "bits.py", blocks("docs/foreign.md", "python")[1], "--entry=rotate_left"
    ),
    "exports": lambda: source("market.py", MARKET.read_text(), "--target=host", "--emit=header"),
    "host": lambda: source("swap.mlir", stage(SWAP, "kernel", target="host"), "--target=host"),
    "wasm32": lambda: source(
        "swap.mlir", stage(SWAP, "kernel", target="wasm32"), "--target=wasm32"
    ),
    "audit": lambda: Sample("oracle.py", ORACLE.read_text(), ["sbf", "audit", "oracle.py"]),
    "c": lambda: source("ledger.c", C_PROGRAM.read_text()),
    "llvm": lambda: source("ledger.ll", to_llvm(C_PROGRAM.read_text())),
    "assembly": lambda: source("hello.s", blocks("docs/assembly.md", "asm")[0]),
    "emitted assembly": lambda: source("ledger.s", stage(C_PROGRAM, "asm")),
}


@functools.cache
def get_sample(kind):
    return KINDS[kind]()
