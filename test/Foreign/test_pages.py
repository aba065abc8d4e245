"""The pages on C and WebAssembly work as they are written."""

import ctypes
import re
import shutil
from pathlib import Path

import pytest

from Bindings.node import needs_node, run_script
from manual import blocks, run_commands
from sbf.testing import VM


@pytest.fixture
def follow(root, tmp_path, tool):
    """Saves each example under the name in its first line, and runs the page's commands."""

    def run(page):
        shutil.copytree(root / "examples", tmp_path / "examples")
        for text in blocks(page, "python") + blocks(page, "c"):
            (tmp_path / text.split()[1]).write_text(text)
        run_commands(page, tool)

    return run


def test_calling_c(follow, tmp_path):
    follow("docs/foreign.md")
    vm = VM()
    outcome = vm.invoke(
        vm.deploy((tmp_path / "main.so").read_bytes()), (10**6).to_bytes(8, "little")
    )
    assert outcome.return_data == (3000).to_bytes(8, "little")


@pytest.mark.skipif(not Path("/usr/include/xxhash.h").exists(), reason="needs libxxhash-dev")
def test_headers(follow, tool):
    follow("docs/headers.md")

    class Halves(ctypes.Structure):
        _fields_ = (("low", ctypes.c_uint64), ("high", ctypes.c_uint64))

    direct = ctypes.CDLL("libxxhash.so.0").XXH3_128bits
    direct.restype = Halves
    halves = direct(b"abc", ctypes.c_size_t(3))
    result = tool("python", "-c", "from digest import digest; print(digest(b'abc'))")
    assert result.stdout == f"{halves.high << 64 | halves.low}\n", result.stderr


@needs_node
def test_webassembly(follow, tmp_path):
    follow("docs/wasm.md")
    [script] = blocks("docs/wasm.md", "js")
    assert run_script(tmp_path, script).splitlines() == re.findall("// (.*)", script)
