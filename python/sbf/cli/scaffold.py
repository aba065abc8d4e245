"""`sbf new`: a project with a program, its tests and its keypair."""

import keyword
import re
import sys
from pathlib import Path
from string import Template

from sbf.cli.keypair import ensure_keypair, keypair_path
from sbf.diagnostics import CompileError

_PROGRAM = '''\
"""A counter for each user."""

from typing import Annotated

from sbf import Account, Event, Mut, Program, Pubkey, Signer, u8, u64
from sbf import emit, has_one, init, require, seeds
from sbf.system import SystemProgram

program = Program("$address")


class ZeroStep(Exception):
    """the step must not be zero"""


@program.account
class Counter(Account):
    authority: Pubkey
    count: u64
    bump: u8


@program.event
class Counted(Event):
    count: u64


@program.instruction
def create(
    authority: Mut[Signer],
    counter: Annotated[Mut[Counter], seeds(b"counter", "authority"), init(payer="authority")],
    system_program: SystemProgram,
) -> None:
    counter.authority = authority.key


@program.instruction
def increment(
    authority: Signer, counter: Annotated[Mut[Counter], has_one("authority")], step: u64
) -> None:
    require(step > 0, ZeroStep)
    counter.count += step
    emit(Counted(counter.count))
'''

_TESTS = """\
from pathlib import Path

import pytest

from sbf.testing import GATE_SETS, VM, Client, InstructionError


@pytest.fixture(scope="session")
def built() -> Client:
    return Client(VM(), Path(__file__).parents[1] / "$name.py")


@pytest.fixture(params=GATE_SETS)
def client(request: pytest.FixtureRequest, built: Client) -> Client:
    return built.on(VM(request.param))


def test_counting(client: Client) -> None:
    alice = client.vm.create_wallet()
    counter = client.create(authority=alice).accounts.counter
    receipt = client.increment(authority=alice, counter=counter, step=5)
    assert client.fetch(counter).count == 5
    assert receipt.events[0].count == 5


def test_only_the_authority_counts(client: Client) -> None:
    counter = client.create(authority=client.vm.create_wallet()).accounts.counter
    with pytest.raises(InstructionError, match=r"^ConstraintHasOne"):
        client.increment(authority=client.vm.create_wallet(), counter=counter, step=5)
"""

_README = """\
# $name

```sh
python -m pytest
sbf build $name.py
solana program deploy target/deploy/$name.so
```

The build also writes the IDL, `target/idl/$name.json`, and the manifest that `sbf verify` takes,
`target/verifiable/$name.json`.

`target/deploy/$name-keypair.json` is the secret behind the program's address. Git ignores it,
so keep a copy.
"""

_FILES = {
    "$name.py": _PROGRAM,
    "tests/test_$name.py": _TESTS,
    "README.md": _README,
    ".gitignore": "__pycache__/\ntarget/\n",
    "pyproject.toml": "[tool.mypy]\nstrict = true\n",
}
# A module of such a name would hide the one that the tests import.
_TAKEN = {"sbf", "solders", "pytest", *sys.stdlib_module_names}


def create_project(folder: Path) -> str:
    """Fills a new or empty folder, and returns the program's name."""
    name = folder.resolve().name.replace("-", "_")
    if not re.fullmatch("[a-z][a-z0-9_]*", name) or keyword.iskeyword(name):
        raise CompileError(
            f"sbf: error: '{name}' cannot name a program; use small letters, digits, '_' and '-'"
        )
    if name in _TAKEN:
        raise CompileError(f"sbf: error: '{name}' is the name of a Python module; choose another")
    try:
        if folder.exists() and any(folder.iterdir()):
            raise CompileError(f"sbf: error: '{folder}' is not empty")
        address = ensure_keypair(keypair_path(folder / "target" / "deploy" / f"{name}.so"))
        for file, text in _FILES.items():
            path = folder / Template(file).substitute(name=name)
            path.parent.mkdir(exist_ok=True)
            path.write_text(Template(text).substitute(name=name, address=address))
    except OSError as error:
        raise CompileError(f"sbf: error: cannot create '{folder}': {error.strerror}") from None
    return name
