"""Manifests, `sbf verify` and `sbf hash`."""

import hashlib
import json
import pickle
import shutil

import pytest

from sbf.testing import VM
from sbf.testing.loader import LOADER, program_data_address

FILES = {
    "shop.py": """from pathlib import Path
from sbf import define, kernel, security_txt, u64
from rates import RATE
security_txt(name="Shop", project_url="u", contacts="email:a@example.com", policy="p")
HERE, SECRET = str(Path(__file__).resolve()), b"never used"
TABLE = [int(word) for word in Path(HERE).with_name("table.txt").read_text().split()]
FEE = define("FEE", u64)
@kernel
def price(amount: u64) -> u64:
    return amount * RATE + FEE + TABLE[amount % 2]
""",
    "rates.py": "RATE = 1234567\n",
    "table.txt": "5 6",
    "extra.c": '#include "it\'s here.h"\n#include <stdint.h>\n#include <sbf.h>\n',
    "my headers/it's here.h": "int unused(void);\n",
    "more.s": '.include "part.s"\n',
    "part.s": ".equ SIZE, 1\n",
    "mine.mlir": "legalize.rule_set @mine {\n  legalize.include @other\n}\n",
    "other.mlir": "legalize.rule_set @other {\n}\n",
}
BUILD = [
    "build",
    "shop.py",
    "extra.c",
    "more.s",
    "--entry",
    "price",
    "-DFEE=9",
    "-Os",
    "--arch",
    "v0",
]
BUILD += ["-I", "my headers", "--rules", "mine.mlir"]
MANIFEST, PROGRAM = "target/verifiable/shop.json", "target/deploy/shop.so"


@pytest.fixture
def project(tool, tmp_path):
    (tmp_path / "my headers").mkdir()
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)
    done = tool("sbf", *BUILD)
    assert done.returncode == 0, done.stderr
    (tmp_path / "dump.so").write_bytes((tmp_path / PROGRAM).read_bytes() + bytes(10_000))
    return tmp_path


def edit(path, old, new):
    assert old in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(old, new))


def test_what_the_manifest_holds(project, tool):
    text = (project / MANIFEST).read_text()
    manifest = json.loads(text)
    digest = hashlib.sha256((project / PROGRAM).read_bytes().rstrip(b"\0")).hexdigest()
    assert manifest["program"]["sha256"] == digest == tool("sbf", "hash", "dump.so").stdout.strip()
    assert manifest["sources"] == {
        name: hashlib.sha256(FILES[name].encode()).hexdigest()
        for name in FILES.keys() - {"table.txt"}
    }
    assert manifest["options"] == {
        "entry": "price",
        "arch": "v0",
        "opt": "s",
        "defines": ["FEE=9"],
        "include_dirs": ["my headers"],
        "rules": ["mine.mlir"],
    }
    assert {"-D FEE": "9", "rates.RATE": "1234567", "shop.TABLE": "[5, 6]"}.items() <= manifest[
        "constants"
    ].items()
    assert manifest["tools"]["sbf"] in tool("sbf", "--version").stdout
    assert str(project) not in text and "never used" not in text


def test_a_copy_verifies_from_any_folder(project, tool, tmp_path_factory):
    copy = shutil.copytree(project, tmp_path_factory.mktemp("else") / "where é")
    for name in ["shop.py", "my headers/it's here.h"]:
        (copy / name).write_text(FILES[name], "utf-8-sig", newline="\r\n")
    done = tool("sbf", "verify", copy / MANIFEST, "dump.so")
    assert (done.returncode, done.stdout.splitlines()[3:]) == (0, ["verified"]), done
    assert tool("sbf", *BUILD, cwd=copy).returncode == 0
    assert (copy / MANIFEST).read_bytes() == (project / MANIFEST).read_bytes()

    shutil.copy(project / MANIFEST, project / "moved.json")
    assert "name its folder with --root" in tool("sbf", "verify", "moved.json").stderr
    digest = tool("sbf", "hash", PROGRAM).stdout.strip()
    assert tool("sbf", "verify", "moved.json", digest, "--root", copy).returncode == 0
    assert tool("sbf", "verify", MANIFEST, "0" * 64).returncode == 1


def test_the_account_of_a_deployed_program(project, tool):
    vm = VM()
    address = vm.deploy(project / PROGRAM)
    vm.save_account(program_data_address(address), project / "data.json")
    vm.save_account(address, project / "program.json")
    assert tool("sbf", "verify", MANIFEST, "data.json").stdout.endswith("\nverified\n")
    assert "solana program dump" in tool("sbf", "verify", MANIFEST, "program.json").stderr


@pytest.mark.parametrize(
    ("file", "old", "new", "said"),
    [
        ("rates.py", b"7", b"8", ["source rates.py differs", "rates.RATE differs: 1234567 in the"]),
        ("table.txt", b"6", b"7", ["shop.TABLE differs: [5, 6] in the manifest, [5, 7] here"]),
        ("part.s", b"1", b"2", ["source part.s differs", "the program is the same, but"]),
        ("rates.py", b"=", b"= =", ["source rates.py differs", "the sources do not build"]),
        ("dump.so", b"\x87\xd6\x12", b"\x88\xd6\x12", ["differ", "in price at ", "shop.py:10"]),
        ("dump.so", b"Shop", b"\nhop", ["field name differs: \\nhop in the given", "in its data"]),
    ],
)
def test_it_says_what_differs(project, tool, file, old, new, said):
    edit(project / file, old, new)
    done = tool("sbf", "verify", MANIFEST, "dump.so")
    assert done.returncode == 1 and done.stdout.splitlines()[-1].startswith("not verified: ")
    assert [text for text in said if text not in done.stdout] == [], done.stdout


def test_a_manifest_from_python(build_text, tool, tmp_path):
    source = "from sbf import *\nprogram = Program(define('ID', Pubkey))\n"
    source += "@program.instruction\ndef run() -> None:\n    pass\n"
    output = pickle.loads(pickle.dumps(build_text(source, "a.py", defines={"ID": LOADER})))
    output.write(tmp_path / "a.so", manifest=tmp_path / "a.json")
    assert output.idl["address"] == str(LOADER)
    assert json.loads((tmp_path / "a.json").read_text())["constants"] == {"-D ID": str(LOADER)}
    assert tool("sbf", "verify", "a.json", "a.so").returncode == 0


def test_another_version_and_bad_manifests(project, tool):
    assert tool("sbf", *BUILD, "--arch", "v3", "-o", "v3.so").returncode == 0
    assert "is SBPF v3, and this build is v0" in tool("sbf", "verify", MANIFEST, "v3.so").stdout
    assert "the manifest comes first" in tool("sbf", "verify", "dump.so", MANIFEST).stderr

    manifest = json.loads((project / MANIFEST).read_text())
    for changes, message in [
        ({"format": 2}, "has format 2"),
        ({"inputs": [3]}, "this is no manifest"),
        ({"options": {"emit": "asm"}}, "bad option, 'emit'"),
        ({"options": {"entry": True}}, "bad option, 'entry'"),
    ]:
        (project / "bad.json").write_text(json.dumps(manifest | changes))
        done = tool("sbf", "verify", "bad.json")
        assert done.returncode == 1 and message in done.stderr
