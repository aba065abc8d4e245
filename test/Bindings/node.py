"""Builds kernels for wasm32, and calls them in Node.js on the oracle's plain values."""

import json
import math
import shutil
import subprocess
from pathlib import Path

import pytest

import sbf
from kernels import declared
from kernels.oracle import Error

needs_node = pytest.mark.skipif(not shutil.which("node"), reason="needs Node.js")


def build_module(folder, source, name="kernels", others=(), **options):
    """Gives the path of the ES module."""
    path = Path(folder, f"{name}.py")
    path.write_text(source)
    sbf.compile([path, *others], target="wasm32", **options).write(path.with_suffix(".wasm"))
    return path.with_suffix(".mjs")


def run_script(folder, script):
    """What a module prints. It has `assert` already."""
    path = Path(folder, "script.mjs")
    path.write_text('import assert from "node:assert/strict";\n' + script)
    process = subprocess.run(["node", path], capture_output=True, text=True, timeout=300)
    assert process.returncode == 0, process.stderr
    return process.stdout


def spell(value, type):
    """A plain value as JavaScript."""
    match type:
        case _ if value is None:
            return "null" if isinstance(type, declared.Option) else "undefined"
        case declared.Option():
            return spell(value, type.item)
        case declared.Int():
            return f"{int(value)}n" if type.bits >= 64 else str(int(value))
        case declared.Float():
            return repr(float(value)) if math.isfinite(value) else json.dumps(value)
        case declared.Bytes():
            return f"Uint8Array.of({', '.join(map(str, value))})"
        case declared.Array():
            return f"[{', '.join(spell(item, type.element) for item in value)}]"
        case declared.Lanes():
            return f"[{', '.join(spell(item, type.lane) for item in value)}]"
        case declared.Union():
            [(name, fields)] = value.items() if isinstance(value, dict) else [(value, {})]
            [variant] = [each for each in type.variants if each.name == name]
            return f"({{{name}: {spell(fields, variant)}}})"
        case declared.Tuple([only]):
            return spell(value[0], only)
        case declared.Tuple():
            return f"[{', '.join(map(spell, value, type.items))}]"
        case declared.Struct():
            return f"({{{', '.join(f'{n}: {spell(value[n], t)}' for n, t in type.fields)}}})"
    return json.dumps(value)


def spell_trial(module, oracle, cases):
    """A call of `tryAll`, of trials.mjs."""
    lines = []
    for arguments, answer in cases:
        failed = isinstance(answer.result, Error)
        lines.append(
            f"{{given: [{', '.join(map(spell, arguments, oracle.parameters))}], "
            + (
                f"error: {json.dumps(answer.result.name)}"
                if failed
                else f"value: {spell(answer.result, oracle.returns)}"
            )
            + f", logs: {json.dumps(answer.logs)}, overflows: {answer.overflows}}},\n"
        )
    return f"await tryAll({json.dumps(f'./{module.name}')}, [\n{''.join(lines)}]);\n"


def write_trials(folder, trials):
    """A script that throws at the first wrong answer, for Node.js or a browser."""
    shutil.copy(Path(__file__).with_name("trials.mjs"), folder)
    return 'import { tryAll } from "./trials.mjs";\n' + "".join(trials)
