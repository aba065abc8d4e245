"""Unions, nested lists and aligned layouts in a program's accounts, arguments and events."""

import runpy
import subprocess
import sys
from pathlib import Path

import pytest

from sbf.testing import VM, Client, InstructionError

REGISTRY = Path(__file__).parent / "inputs" / "registry.py"
INVITED = {"Invited": {"guests": ["ann", "bé"], "discount": 5}}


@pytest.fixture(scope="module", params=["0", "2"])
def built(request):
    return Client(VM(), REGISTRY, opt=request.param)


@pytest.fixture
def opened(built, vm):
    client = built.on(vm)
    return client, client.create(owner=vm.create_wallet()).accounts


def test_a_union_before_other_fields(opened):
    client, accounts = opened
    room = accounts.room
    assert client.fetch(room).access == "Closed"
    notes = [{"text": "x" * 300, "marks": [1, 2]}, {"text": "", "marks": []}]
    assert client.change(room=room, access=INVITED, notes=notes).events == [
        {"old": "Closed", "notes": notes}
    ]
    assert client.enter(room=room, name="ann").value.guests == ["bé"]

    priced = runpy.run_path(str(REGISTRY))["Priced"](9)
    client.change(room=room, access=priced, notes=[])
    assert repr(client.enter(room=room, name="").value) == "Priced(amount=10)"
    stored = client.fetch(room)
    assert stored.history == ["Closed", {"Invited": {"guests": ["bé"], "discount": 5}}]
    assert (stored.access, stored.visits) == ({"Priced": {"amount": 10}}, 9)

    for _ in range(3):
        client.change(room=room, access="Closed", notes=[])
    data = client.vm.account(room).data[40:]
    assert data == (b"\0" + b"\2\0\0\0\0\0" + b"\x09").ljust(len(data), b"\0")


@pytest.mark.parametrize("contents", [b"\3", b"\2\4\0\0\0", b"\2\1\0\0\0\x09", b"\0\1\0\0\0\xff"])
def test_a_stored_tag_or_length_is_never_trusted(opened, contents):
    client, accounts = opened
    data = client.vm.account(accounts.room).data
    data = (data[:40] + contents).ljust(len(data), b"\0")
    client.vm.create_account(data, owner=client.address, address=accounts.room)
    with pytest.raises(InstructionError, match=r"^AccountDidNotDeserialize"):
        client.enter(owner=accounts.owner, room=accounts.room, name="")


def test_a_c_layout_starts_after_the_discriminator(opened):
    client, accounts = opened
    seats = b"\3\0\0\0\4\0\0\0"
    expected = b"\1" + bytes(7) + (2**100).to_bytes(16, "little") + seats + b"\1" + bytes(7)
    assert client.vm.account(accounts.totals).data[8:] == expected
    decoded = {"rooms": 1, "takings": 2**100, "seats": [3, 4], "is_open": True}
    assert client.fetch(accounts.totals) == decoded


def test_it_passes_mypy(tmp_path):
    command = [sys.executable, "-m", "mypy", "--strict", "--follow-imports=silent", REGISTRY]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout
