"""Neither how a file was saved, nor where or how it is built, changes the output."""

import os
import re

import pytest

import sbf
from robustness.samples import C_PROGRAM, ESCROW, KINDS, ROOT, get_sample

SAVED = {
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "a BOM": lambda text: "\ufeff" + text,
    "tabs": lambda text: re.sub(r"(?m)^ +", lambda indent: "\t" * len(indent[0]), text),
    "no last newline": lambda text: text.rstrip("\n"),
}


@pytest.mark.parametrize("kind", KINDS)
def test_however_a_file_was_saved(tmp_path, confined, kind):
    sample = get_sample(kind)
    sample.write(tmp_path)
    (tmp_path / "out").touch()
    assert confined(tmp_path, *sample.command)[0] == 0
    clean = (tmp_path / "out").read_bytes()
    for name, save in SAVED.items():
        folder = tmp_path / f"Zoë's 100% (副本) {name}"
        sample.write(folder, save(sample.text).encode())
        (folder / "out").touch()
        command = [str(folder / word) if word == sample.name else word for word in sample.command]
        assert confined(folder, *command)[0] == 0, name
        assert (folder / "out").read_bytes() == clean, name


@pytest.mark.parametrize("name", ["é ü.py", "程序.py", os.fsdecode(b"latin \xe9.py"), "a.b-c.py"])
def test_whatever_a_file_is_called(tmp_path, name):
    (tmp_path / name).write_text((ROOT / "examples/swap.py").read_text().replace("net", "größe"))
    built = sbf.compile(tmp_path / name, entry="swap_out")
    assert built.bytes == sbf.compile(ROOT / "examples/swap.py", entry="swap_out").bytes


def test_whatever_the_hash_seed_and_the_cores(tmp_path, tool):
    (tmp_path / "sets.py").write_text(
        "from sbf import kernel\n"
        "WORDS = {b'one', b'two', b'three', b'four', b'five'}\n"
        "@kernel\ndef f(word: bytes) -> bool:\n    return word in WORDS\n"
    )
    script = f"""
import hashlib, os, sys, sbf
if sys.argv[1] == "1":
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
for source, entry in [({str(ESCROW)!r}, None), ({str(C_PROGRAM)!r}, None), ("sets.py", "f")]:
    output = sbf.compile(source, entry=entry)
    print(hashlib.sha256(output.bytes).hexdigest(), output.idl)
"""
    runs = [
        tool("python", "-c", script, seed, env=os.environ | {"PYTHONHASHSEED": seed})
        for seed in "123"
    ]
    assert [run.stderr for run in runs] == [""] * 3
    assert len({run.stdout for run in runs}) == 1


@pytest.mark.parametrize("source", [ESCROW, C_PROGRAM], ids=lambda path: path.name)
@pytest.mark.parametrize("emit", [None, "sbf", "legalized", "llvm", "asm", "obj"])
def test_no_output_holds_a_local_path(source, emit):
    output = sbf.compile(source, emit=emit, log_errors=True)
    assert bytes(ROOT) not in output.bytes


def test_whatever_the_locale(tmp_path, tool):
    (tmp_path / "sizes.h").write_text('#define UNIT "größe"\n')
    ascii_only = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert "größe" in tool("sbf", "bind", "sizes.h", "-o", "-", env=ascii_only).stdout
