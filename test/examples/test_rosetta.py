"""The Rosetta programs: each behaviour that their peers have, and their cost."""

import functools
import hashlib
import struct

import pytest
from solders.pubkey import Pubkey

import sbf
from sbf.testing import SYSTEM_PROGRAM, writable

FUNDS = 10**9
SEED = b"You pass butter"
INVALID_ARGUMENT = 2 << 32
INVALID_INSTRUCTION_DATA = 3 << 32
NOT_ENOUGH_ACCOUNT_KEYS = 11 << 32


@functools.cache
def build(path, level):
    return sbf.compile(path, opt=level).bytes


@pytest.fixture(params=["0", "2"])
def load(request, root, vm):
    return lambda name: vm.load(build(root / "examples" / "rosetta" / f"{name}.py", request.param))


def hello(vm, program):
    return vm.invoke(program)


def transfer(vm, program, amount=555, lengths=(1, 0), owner=None):
    source = vm.create_account(bytes(lengths[0]), owner=owner or program, lamports=FUNDS)
    destination = vm.create_account(bytes(lengths[1]), lamports=FUNDS)
    accounts = [writable(source), writable(destination)]
    outcome = vm.invoke(program, struct.pack("<Q", amount), accounts)
    moved = amount if outcome.ok else 0
    assert vm.account(source).lamports == FUNDS - moved
    assert vm.account(destination).lamports == FUNDS + moved
    return outcome


def allocate(vm, program):
    address, bump = Pubkey.find_program_address([SEED], program)
    vm.create_account(address=address, lamports=FUNDS)
    outcome = vm.invoke(program, bytes([bump]), [writable(address), SYSTEM_PROGRAM])
    assert vm.account(address).data == bytes(42)
    return outcome


def owns_itself(vm, program):
    address = vm.new_address()
    return vm.invoke(program, accounts=[vm.create_account(address=address, owner=address)])


@pytest.mark.parametrize(
    ("name", "call", "best_known"),
    [
        ("helloworld", hello, 104),
        ("transfer_lamports", transfer, 27),
        ("cpi", allocate, 2_717),
        ("pubkey", owns_itself, 14),
    ],
)
def test_cost(root, vm, name, call, best_known):
    outcome = call(vm, vm.deploy(build(root / "examples" / "rosetta" / f"{name}.py", "2")))
    assert outcome.ok
    assert outcome.compute_units <= best_known


def test_helloworld_ignores_its_input(vm, load):
    outcome = vm.invoke(load("helloworld"), b"anything", [vm.create_account(b"data")])
    assert outcome.ok
    assert outcome.messages == ["Hello world!"]


def test_transfer_with_any_data_lengths(vm, load):
    program = load("transfer_lamports")
    for length in [*range(18), 165, 10_241]:
        assert transfer(vm, program, lengths=(length, length % 5)).ok
    assert transfer(vm, program, amount=0).ok


def test_transfer_needs_two_distinct_accounts_and_eight_bytes(vm, load):
    program = load("transfer_lamports")
    a, b, c = (writable(vm.create_account(owner=program, lamports=FUNDS)) for _ in range(3))
    for accounts in [], [a], [a, a], [a, b, c]:
        assert vm.invoke(program, bytes(8), accounts).code == 1
    for length in 0, 7, 9, 264:
        assert vm.invoke(program, bytes(length), [a, b]).code == 1


def test_transfer_leaves_ownership_and_balance_to_the_runtime(vm, load):
    program = load("transfer_lamports")
    assert "ExternalAccountLamportSpend" in transfer(vm, program, owner=SYSTEM_PROGRAM).error
    assert not transfer(vm, program, amount=FUNDS + 1).ok


def test_cpi_allocates(vm, load):
    assert allocate(vm, load("cpi")).ok


def test_cpi_checks_its_input(vm, load):
    program = load("cpi")
    address, bump = Pubkey.find_program_address([SEED], program)
    right = writable(vm.create_account(address=address, lamports=FUNDS))
    data = bytes([bump])
    for accounts in [], [right], [right, SYSTEM_PROGRAM, vm.new_address()]:
        assert vm.invoke(program, data, accounts).code == NOT_ENOUGH_ACCOUNT_KEYS
    assert vm.invoke(program, b"", [right, SYSTEM_PROGRAM]).code == INVALID_INSTRUCTION_DATA
    assert vm.invoke(program, bytes([bump - 1]), [right, SYSTEM_PROGRAM]).code == INVALID_ARGUMENT
    for wrong in near_misses(address):
        assert vm.invoke(program, data, [writable(wrong), SYSTEM_PROGRAM]).code == INVALID_ARGUMENT


def test_cpi_cannot_sign_for_an_address_on_the_curve(vm, load):
    program = load("cpi")
    for bump in range(256):
        preimage = SEED + bytes([bump]) + bytes(program) + b"ProgramDerivedAddress"
        address = Pubkey(hashlib.sha256(preimage).digest())
        if address.is_on_curve():
            break
    vm.create_account(address=address, lamports=FUNDS)
    assert not vm.invoke(program, bytes([bump]), [writable(address), SYSTEM_PROGRAM]).ok
    assert vm.account(address).data == b""


def near_misses(address):
    for position in range(32):
        changed = bytearray(bytes(address))
        changed[position] ^= 0x80
        yield Pubkey(bytes(changed))


def test_pubkey_compares_every_byte(vm, load):
    program = load("pubkey")
    assert owns_itself(vm, program).code == 0
    address = vm.new_address()
    for owner in near_misses(address):
        vm.create_account(address=address, owner=owner)
        assert vm.invoke(program, accounts=[address]).code == 1
