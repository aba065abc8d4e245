"""Anchor's client and Codama, unmodified, on the IDLs of the examples."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

import sbf

MODULES = Path(sbf.__file__).parents[2] / "npm" / "node_modules"
EXAMPLES = ("amm", "counter", "escrow", "multisig", "oracle", "orderbook", "vault")
EXAMPLES += ("airdrop", "clmm", "lending")

pytestmark = pytest.mark.skipif(
    not (MODULES.exists() and shutil.which("node")), reason="needs Node.js 20 and ./dev test"
)


@pytest.fixture
def node(tmp_path):
    """Runs a script of this folder where it finds the packages."""
    (tmp_path / "node_modules").symlink_to(MODULES)
    for script in Path(__file__).parent.glob("*.mjs"):
        shutil.copy(script, tmp_path)

    def run(script):
        process = subprocess.run(["node", script], cwd=tmp_path, capture_output=True, text=True)
        assert process.returncode == 0, process.stderr

    return run


@pytest.mark.parametrize("name", ["counter", "escrow"])
def test_anchor(root, tool, node, name):
    assert tool("sbf", "build", root / "examples" / name / f"{name}.py").returncode == 0
    node(f"{name}.mjs")


def test_codama(root, tmp_path, node):
    (tmp_path / "target" / "idl").mkdir(parents=True)
    idls = {}
    for name in EXAMPLES:
        text = sbf.compile(root / "examples" / name / f"{name}.py", emit="idl").text
        (tmp_path / "target" / "idl" / f"{name}.json").write_text(text)
        idls[name] = json.loads(text)
    node("codama.mjs")
    for name, idl in idls.items():
        folder = tmp_path / name / "src" / "generated" / "instructions"
        written = {path.stem.lower() for path in folder.iterdir()} - {"index"}
        assert written == {entry["name"].replace("_", "") for entry in idl["instructions"]}
    assert (
        "findCounterPda" in (tmp_path / "counter/src/generated/instructions/create.ts").read_text()
    )


def test_anchor_with_groups(root, tool, node):
    assert tool("sbf", "build", root / "test/programs/inputs/market.py").returncode == 0
    node("market.mjs")


def test_anchor_with_every_kind_of_type(root, tool, node):
    assert tool("sbf", "build", root / "test/programs/inputs/registry.py").returncode == 0
    node("registry.mjs")
    node("codama.mjs")


def test_fields_with_the_names_of_the_idls_own_keys(tool, tmp_path, node):
    names = "name", "path", "account", "relations"
    lines = [
        "from typing import Literal",
        "from sbf import Account, Program, String",
        'program = Program("Names11111111111111111111111111111111111111")',
        "@program.account",
        "class Entry(Account):",
        *(f"    {name}: String[Literal[4]]" for name in names),
        "@program.instruction",
        "def run() -> None: ...",
    ]
    (tmp_path / "names.py").write_text("\n".join(lines))
    assert tool("sbf", "build", "names.py").returncode == 0
    node("names.mjs")


def test_codama_client_runs(root, tool, node):
    for source in "examples/counter/counter.py", "test/programs/inputs/market.py":
        assert tool("sbf", "build", root / source).returncode == 0
    node("codama.mjs")
    node("codama_counter.mjs")
