"""The size and speed of kernels in WebAssembly, beside the same arithmetic on BigInt."""

import subprocess
from pathlib import Path

import sbf

SOURCES = Path(__file__).parent / "wasm"
NAMES = ["swap_out", "next_price", "shares", "compound", "stable_invariant", "fnv1a"]


def measure(folder: Path) -> list[dict[str, object]]:
    rows: list[dict[str, object]] = []
    for name in NAMES:
        output = sbf.compile(SOURCES / "pricing.py", target="wasm32", entry=name)
        output.write(folder / "pricing.wasm")
        command = ["node", str(SOURCES / "calls.mjs"), str(folder / "pricing.mjs"), name]
        ours, theirs = map(float, subprocess.check_output(command).split())
        rows.append(
            {
                "Kernel": f"`{name}`",
                "Bytes of wasm": len(output.bytes),
                "ns a call": round(ours),
                "On BigInt": round(theirs),
                "Ratio": ours / theirs,
            }
        )
    return rows
