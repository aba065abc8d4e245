import struct
from base64 import b64decode

import pytest
from solders.instruction import AccountMeta
from solders.pubkey import Pubkey

import rust_programs
from rust_workloads import STAKING, select
from sbf.testing import GATE_SETS, SYSTEM_PROGRAM, VM, writable

pytestmark = pytest.mark.skipif(not rust_programs.has_rust(), reason="needs rustc and cargo")

SOL = 10**9


@pytest.fixture(params=GATE_SETS)
def vm(request):
    return VM(request.param)


@pytest.fixture(params=[{"arch": "v0"}, {"arch": "v3"}, {"opt": 0}], ids=["v0", "v3", "O0"])
def build(request):
    return lambda name: rust_programs.build(rust_programs.EXAMPLES, name, **request.param)


def test_the_vault_moves_lamports_for_its_user_alone(vm, build):
    program, user, thief = vm.load(build("vault")), vm.create_wallet(5 * SOL), vm.create_wallet()
    vault, bump = Pubkey.find_program_address([b"vault", bytes(user)], program)

    def call(tag, amount, who=user, signs=True):
        accounts = [AccountMeta(who, signs, True), writable(vault), SYSTEM_PROGRAM]
        return vm.invoke(program, struct.pack("<BBQ", tag, bump, amount), accounts)

    assert call(0, 3 * SOL).messages == ["The vault holds 3000000000 lamports"]
    assert call(1, SOL, who=thief).error == "InvalidSeeds"
    assert call(1, SOL, signs=False).error == "MissingRequiredSignature"
    assert call(1, SOL).ok
    assert (vm.account(user).lamports, vm.account(vault).lamports) == (3 * SOL, 2 * SOL)


def test_a_stake_earns_points(vm, build):
    vm.load(build("staking"), STAKING)
    owner, thief = vm.create_wallet(50 * SOL), vm.create_wallet()
    position, _ = Pubkey.find_program_address([b"position", bytes(owner)], STAKING)

    def call(name, data=b"", who=owner):
        accounts = [AccountMeta(who, True, True), writable(position), SYSTEM_PROGRAM]
        return vm.invoke(STAKING, select(name) + data, accounts)

    vm.set_clock(unix_timestamp=100)
    assert call("open", struct.pack("<I", 5) + b"first").ok
    nothing = call("stake", bytes(8))
    assert nothing.code == 6000
    assert "thrown in staking/src/lib.rs:21. Error Code: NothingStaked" in nothing.messages[-1]

    staked = call("stake", struct.pack("<Q", 40 * SOL))
    (event,) = (line.split()[-1] for line in staked.logs if line.startswith("Program data:"))
    assert b64decode(event)[8:] == struct.pack("<Q", 40 * SOL)
    assert vm.account(position).lamports > 40 * SOL

    vm.set_clock(unix_timestamp=100 + 2**40)
    assert call("close", who=thief).code == 2001
    closed = call("close")
    assert closed.messages[-1] == f"first earned {40 * SOL * 2**40} points"
    assert int.from_bytes(closed.return_data, "little") == 40 * SOL * 2**40
    assert (vm.account(owner).lamports, vm.account(position).lamports) == (50 * SOL, 0)
