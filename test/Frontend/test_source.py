"""Importing the author's files: encodings, sibling modules, and failures at module level."""

import importlib
import sys

import pytest

import sbf

HEAD = "from sbf import kernel, u64\n"
KERNEL = "@kernel\ndef main() -> u64:\n    return {}\n"


def translate(path, **options):
    return sbf.compile(path, emit="kernel", **options).text


def report(path, **options):
    with pytest.raises(sbf.CompileError) as caught:
        translate(path, **options)
    assert "Traceback" not in str(caught.value)
    return str(caught.value).replace(f"{path.parent}/", "")


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (b"x = (1,\ny = 2 +\n", "a.py:1:5: error: '(' was never closed\nx = (1,\n    ^"),
        (b"if 1:\nx = 1\n", "a.py:2:1: error: expected an indented block"),
        (b"x = 1\nreturn x\n", "a.py:2:1: error: 'return' outside function"),
        ("é = 1\nx = é + é // 0\n".encode(), "a.py:2:9: error: ZeroDivisionError: "),
        (b"def f():\n    return int('x')\nf()\n", "a.py:2:12: error: ValueError: invalid literal"),
        (b"import sys\nsys.exit(0)\n", "a.py:2:1: error: the module exits while it is imported"),
        (b"import absent\n", "a.py:1:1: error: ModuleNotFoundError: No module named 'absent'"),
        (b"def f(): f()\nf()\n", "a.py:1:10: error: RecursionError"),
        (b"e = KeyError(1)\ne.add_note('n')\nraise e\n", "a.py:3:1: error: KeyError: 1"),
        (b"\n\nx = '\xff'\n", "a.py:3:6: error: the file is not valid UTF-8"),
        (b"# coding: none\n", "a.py:1:1: error: unknown encoding"),
        (b"x = 1\0\n", "a.py:1:6: error: the file holds a null byte"),
        (b"import sbf\nK = sbf.Pubkey('0')\n", "a.py:2:5: error: ValueError: '0' is not a base58"),
        (b"import sbf\n@sbf.kernel\nclass C: ...\n", "a.py:2:2: error: TypeError: @kernel goes"),
    ],
)
def test_module_level_failure(tmp_path, content, expected):
    (tmp_path / "a.py").write_bytes(content)
    assert report(tmp_path / "a.py").startswith(expected)


def test_missing_file(tmp_path):
    assert report(tmp_path / "a.py").startswith("a.py:1:1: error: cannot read the file: No such")


def test_entry_must_be_a_kernel(tmp_path):
    (tmp_path / "a.py").write_text(HEAD + KERNEL.format(1) + "def plain(): ...\n")
    assert "no kernel named 'mian'; this file has: main" in report(tmp_path / "a.py", entry="mian")
    assert report(tmp_path / "a.py", entry="plain").startswith("a.py:5:1: error: 'plain' is not a")


def test_a_program_needs_a_start(tmp_path):
    (tmp_path / "a.py").write_text(HEAD + KERNEL.format(1))
    with pytest.raises(sbf.CompileError, match=r"a.py:1:1: error: .* with --entry: main"):
        sbf.compile(tmp_path / "a.py")


def test_bom_crlf_tabs_and_odd_names(tmp_path):
    path = tmp_path / "my prögrams" / "ünï code.py"
    path.parent.mkdir()
    text = HEAD + "@kernel\ndef größe(ü: u64) -> u64:\n\treturn ü + {}\n"
    path.write_bytes(text.format(41).replace("\n", "\r\n").encode("utf-8-sig"))
    assert "kernel.constant 41" in translate(path)
    path.write_bytes(text.format("x").replace("\n", "\r\n").encode("utf-8-sig"))
    assert report(path).startswith("ünï code.py:4:13: error: 'x' is not defined")


@pytest.mark.parametrize("name", ["sbf", "token", "dataclasses", "a.b"])
def test_file_may_have_any_name(tmp_path, name):
    struct = "from sbf import struct\n@struct\nclass S:\n    n: 'u64'\n"
    (tmp_path / f"{name}.py").write_text(HEAD + struct + KERNEL.format("S(41).n"))
    assert "kernel.constant 41" in translate(tmp_path / f"{name}.py")


def test_siblings_are_imported_afresh_and_leave_nothing(tmp_path):
    (tmp_path / "lib").mkdir()
    (tmp_path / "lib" / "fees.py").write_text(HEAD + "import rates\n" + KERNEL.format("rates.RATE"))
    (tmp_path / "a.py").write_text(HEAD + "from lib import fees\n" + KERNEL.format("fees.main()"))
    search_path = sys.path[:]
    for rate in 41, 42:
        (tmp_path / "rates.py").write_text(f"RATE = {rate}")
        assert f"kernel.constant {rate}" in translate(tmp_path / "a.py")
    assert not list(tmp_path.rglob("__pycache__"))
    assert not {"a", "lib", "lib.fees", "rates"} & set(sys.modules)
    assert sys.path == search_path


def test_sibling_that_the_caller_imported_earlier(tmp_path, monkeypatch):
    (tmp_path / "earlier_rates.py").write_text("RATE = 41")
    monkeypatch.syspath_prepend(tmp_path)
    earlier = importlib.import_module("earlier_rates")
    (tmp_path / "earlier_rates.py").write_text("RATE = 42")
    (tmp_path / "a.py").write_text(HEAD + "from earlier_rates import *\n" + KERNEL.format("RATE"))
    assert "kernel.constant 42" in translate(tmp_path / "a.py")
    assert sys.modules.pop("earlier_rates") is earlier


@pytest.mark.parametrize(
    ("sibling", "expected"),
    [
        ("x = = 1", "b.py:1:5: error: invalid syntax"),
        ("x = 1 // 0", "b.py:1:5: error: ZeroDivisionError"),
        (HEAD + KERNEL.format("x"), "b.py:4:12: error: 'x' is not defined"),
    ],
)
def test_error_in_a_sibling(tmp_path, sibling, expected):
    (tmp_path / "b.py").write_text(sibling)
    (tmp_path / "a.py").write_text(HEAD + "import b\n" + KERNEL.format("b.main()"))
    assert report(tmp_path / "a.py").startswith(expected)


def test_postponed_annotations_and_closures(tmp_path):
    (tmp_path / "a.py").write_text(
        "from __future__ import annotations\n"
        "from typing import Annotated\n"
        "from sbf import Array, kernel, u8\n"
        "def make(size):\n"
        "    @kernel\n"
        "    def last(n: u8) -> u8:\n"
        "        items: Annotated[Array[u8], size] = [n] * size\n"
        "        return items[-1]\n"
        "    return last\n"
        "short, long = make(3), make(9)\n"
    )
    text = translate(tmp_path / "a.py")
    assert "array<3, ui8>" in text
    assert "array<9, ui8>" in text
