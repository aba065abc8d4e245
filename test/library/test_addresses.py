"""Only the canonical address passes, though the test of the curve is left out where it can be."""

import hashlib

import pytest
from solders.pubkey import Pubkey
from solders.rent import Rent

from sbf.testing import InstructionError


@pytest.fixture
def client(install):
    return install("derived")


def hashes(client, role, user):
    """For the first few bumps, whether or not they are on the curve."""
    tail = bytes(client.address) + b"ProgramDerivedAddress"
    texts = (role + bytes(user) + bytes([bump]) + tail for bump in range(255, 249, -1))
    return [Pubkey(hashlib.sha256(text).digest()) for text in texts]


def canonical(client, role, user):
    return Pubkey.find_program_address([role, bytes(user)], client.address)[0]


def test_an_account_without_data(client):
    vm = client.vm
    for user in (vm.create_wallet() for _ in range(6)):
        for purse, other in zip(
            hashes(client, b"x", user), hashes(client, b"y", user), strict=True
        ):
            vm.create_account(lamports=10**9, address=purse)
            for amount in 0, 2, 3:
                call = client.instruction(
                    "spend", user=user, purse=purse, other=None, amount=amount
                )
                outcome = vm.send([call])
                assert outcome.ok == (purse == canonical(client, b"x", user))
                # It is the runtime that refuses to sign for a point of the curve.
                if not outcome.ok and not (amount == 2 and purse.is_on_curve()):
                    assert client.error_name(outcome) == "ConstraintSeeds"
            vm.create_account(lamports=10**9, address=canonical(client, b"x", user))
            call = client.instruction("spend", user=user, other=other, amount=1)
            assert vm.send([call]).ok == (other == canonical(client, b"y", user))


def test_an_account_with_data(client):
    for user in (client.vm.create_wallet() for _ in range(6)):
        # Nobody could have allocated the others.
        for note in (key for key in hashes(client, b"x", user) if not key.is_on_curve()):
            client.vm.create_account(b"\1\7", owner=client.address, address=note)
            if note == canonical(client, b"x", user):
                assert client.read(user=user, note=note).value == 7
            else:
                with pytest.raises(InstructionError, match=r"^ConstraintSeeds"):
                    client.read(user=user, note=note)


def test_the_rent_is_read_once(client):
    vm = client.vm
    vm.svm.set_rent(Rent(1000, 2.0, 0))
    first, second = vm.new_address(), vm.new_address()
    call = client.instruction("create_two", user=vm.create_wallet(), first=first, second=second)
    assert vm.profile(client.address, call.data, call.accounts).syscalls["sol_get_sysvar"] == 110
    assert vm.account(first).lamports == vm.account(second).lamports == 130 * 2000
