"""`sbf new`, and the program's keypair."""

import json
import stat

import pytest


@pytest.fixture
def project(tool, tmp_path):
    assert tool("sbf", "new", "my-shop").returncode == 0
    return tmp_path / "my-shop"


@pytest.fixture
def keypair(project):
    return project / "target" / "deploy" / "my_shop-keypair.json"


def test_a_new_project_passes_its_tests_and_builds(tool, project):
    tests = tool("python", "-m", "pytest", "-q", cwd=project)
    assert "4 passed" in tests.stdout, tests.stdout
    build = tool("sbf", "build", "my_shop.py", cwd=project)
    assert (build.returncode, build.stderr) == (0, "")
    idl = json.loads((project / "target" / "idl" / "my_shop.json").read_text())
    assert tool("sbf", "address", "my_shop", cwd=project).stdout == f"{idl['address']}\n"


def test_a_keypair_is_private_and_never_replaced(tool, project, keypair):
    secret = keypair.read_text()
    assert stat.S_IMODE(keypair.stat().st_mode) == 0o600
    assert len(json.loads(secret)) == 64
    assert tool("sbf", "address", "my_shop.py", cwd=project).returncode == 0
    assert "is not empty" in tool("sbf", "new", "my-shop").stderr
    overwrite = tool("sbf", "build", "my_shop.py", "-o", keypair, cwd=project)
    assert (overwrite.returncode, keypair.read_text()) == (1, secret)


def test_a_keypair_for_another_address_is_reported(tool, project, keypair):
    keypair.unlink()
    address = tool("sbf", "address", "my_shop", cwd=project).stdout.strip()
    build = tool("sbf", "build", "my_shop.py", cwd=project)
    assert build.returncode == 0
    assert f'write Program("{address}")' in build.stderr


def test_a_damaged_keypair_is_neither_shown_nor_replaced(tool, project, keypair):
    keypair.write_text("[201, 202, 203")
    process = tool("sbf", "address", "my_shop", cwd=project)
    assert (
        process.stderr == "sbf: error: 'target/deploy/my_shop-keypair.json' is not a keypair file\n"
    )
    assert keypair.read_text() == "[201, 202, 203"


@pytest.mark.parametrize("name", ["9lives", "token", "class", "Shop"])
def test_unusable_names(tool, tmp_path, name):
    process = tool("sbf", "new", name)
    assert process.returncode == 1 and process.stderr.startswith(f"sbf: error: '{name}'")
    assert not (tmp_path / name).exists()
