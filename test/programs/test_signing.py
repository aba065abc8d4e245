"""Who signs a call: accounts with seeds, and remaining accounts on request."""

import pytest
from solders.pubkey import Pubkey
from solders.system_program import transfer

from sbf.testing import SYSTEM_PROGRAM, VM, Client, InstructionError, writable

SOL = 10**9
SOURCE = """
from typing import Annotated, Literal
from sbf import *
from sbf import cpi, system, unchecked
from sbf.system import SystemProgram

program = Program("Gov1111111111111111111111111111111111111111")
ANY = unchecked.untied("any")

@program.account
class Round(Account):
    name: String[Literal[8]]
    number: u32
    judge: Pubkey | None

Purse = Annotated[Mut[SystemAccount], seeds(b"purse", "round.name", "round.number")]

@program.instruction
def advance(
    to: Annotated[Mut[Account], ANY], round: Annotated[Mut[Round], ANY], purse: Purse,
    spare: Purse | None, system_program: SystemProgram,
) -> None:
    round.name, round.number = "later", round.number + 1
    system.transfer(purse, to, 5)
    if spare is not None:
        system.transfer(spare, to, 5)

@program.instruction
def relay(system_program: SystemProgram, rest: Remaining, data: bytes, trusts: bool) -> None:
    if trusts:
        for account in rest:
            account.unchecked_pass_signature()
    cpi.invoke(system_program, (), data, rest)

@program.instruction
def execute(
    treasury: Annotated[SystemAccount, seeds(b"treasury", "tag")], target: Annotated[Account, ANY],
    rest: Remaining, tag: Vec[u8, Literal[4]], data: bytes,
) -> None:
    cpi.unchecked_invoke(target, (), data, rest, signers=(treasury,))

@program.instruction
def decide(judge: Signer | None, round: Annotated[Round, has_one("judge")]) -> None: ...

@program.instruction
def finish(
    user: Mut[Signer], round: Annotated[Mut[Round], ANY], to: Annotated[Mut[Account], ANY],
    system_program: SystemProgram,
) -> None:
    round.close(user)
    system.transfer(user, to, 1)
"""


@pytest.fixture(scope="module", params=["0", "2"])
def built(request, tmp_path_factory):
    path = tmp_path_factory.mktemp("signing") / "council.py"
    path.write_text(SOURCE)
    return Client(VM(), path, opt=request.param)


@pytest.fixture
def client(built, vm):
    return built.on(vm)


@pytest.fixture
def first_round(vm, client):
    data = bytes(client.idl["accounts"][0]["discriminator"]) + b"\2\0\0\0ab\7"
    return vm.create_account(data.ljust(57, b"\0"), owner=client.address)


def fund(client, *seeds):
    address, _ = Pubkey.find_program_address(seeds, client.address)
    return client.vm.create_account(lamports=SOL, address=address)


def pay(source, to):
    return transfer({"from_pubkey": source, "to_pubkey": to, "lamports": 5})


def test_seeds_sign_as_they_were_when_they_were_checked(vm, client, first_round):
    purse = fund(client, b"purse", b"ab", b"\7\0\0\0")
    client.advance(to=vm.create_wallet(), round=first_round, spare=None)
    assert (vm.account(purse).lamports, client.fetch(first_round).number) == (SOL - 5, 8)


def test_a_signature_is_passed_on_only_on_request(vm, client):
    source = vm.create_wallet(SOL)
    call = pay(source, vm.create_wallet())
    unsigned = [writable(meta.pubkey) for meta in call.accounts]
    for trusts, accounts in (False, call.accounts), (True, unsigned):
        with pytest.raises(InstructionError, match=r"^MissingRequiredSignature"):
            client.relay(data=call.data, trusts=trusts, remaining=accounts)
    client.relay(data=call.data, trusts=True, remaining=call.accounts)
    assert vm.account(source).lamports == SOL - 5


def test_only_the_listed_signers_sign_for_any_program(vm, client):
    treasury, wallet = fund(client, b"treasury", b"\1\2"), vm.create_wallet()
    call = {"target": SYSTEM_PROGRAM, "tag": [1, 2], "data": pay(wallet, treasury).data}
    with pytest.raises(InstructionError, match=r"^MissingRequiredSignature"):
        client.execute(**call, remaining=pay(wallet, treasury).accounts)
    client.execute(**call, remaining=[writable(treasury), writable(wallet)])
    assert vm.account(treasury).lamports == SOL - 5


def test_a_constraint_that_names_an_absent_account(vm, client, first_round):
    for judge, error in (None, "ConstraintAccountIsNone"), (vm.payer, "ConstraintHasOne"):
        with pytest.raises(InstructionError, match=f"^{error}"):
            client.decide(judge=judge, round=first_round)


def test_a_call_after_a_move_of_lamports_is_explained(vm, client, first_round):
    with pytest.raises(InstructionError, match="one side of a move"):
        client.finish(user=vm.create_wallet(), round=first_round, to=vm.create_wallet())
