"""Mints with extensions, through the real Token-2022 program."""

import struct

import pytest
from solders.pubkey import Pubkey

import sbf
from sbf.testing import InstructionError, signer, tokens, writable
from sbf.testing.tokens import TOKEN_2022_PROGRAM, TOKEN_PROGRAM
from sbf.token import Extension


class Custody:
    """A mint, the program's vault for it, and a user who has a million."""

    def __init__(self, client, **options):
        vm = client.vm
        self.client, self.user = client, vm.create_wallet()
        self.mint = tokens.create_mint(vm, **options)
        self.common = {"mint": self.mint, "token_program": vm.account(self.mint).owner}
        self.opened = client.open_vault(user=self.user, **self.common)
        self.vault = self.opened.accounts.vault
        self.wallet = tokens.create_account(vm, self.mint, self.user, 10**6)

    def deposit(self, amount, remaining=(), **changes):
        values = self.common | {"user": self.user, "source": self.wallet} | changes
        return tuple(self.client.deposit(remaining=remaining, **values, amount=amount).value)

    def withdraw(self, source, destination, amount, remaining=()):
        accounts = self.common | {"source": source, "destination": destination}
        return self.client.withdraw(remaining=remaining, **accounts, amount=amount).value


@pytest.fixture
def client(install):
    return install("custody")


def keeper(client):
    return Pubkey.find_program_address([b"keeper"], client.address)[0]


@pytest.mark.parametrize("program", [TOKEN_PROGRAM, TOKEN_2022_PROGRAM])
def test_one_transfer_serves_both_programs(client, program):
    custody = Custody(client, program=program)
    assert [custody.deposit(700), custody.deposit(1)] == [(700, 0, 700), (1, 700, 701)]
    assert custody.withdraw(custody.vault, custody.wallet, 500) == 500
    (other,) = {TOKEN_PROGRAM, TOKEN_2022_PROGRAM} - {program}
    with pytest.raises(InstructionError, match=r"^InvalidProgramId"):
        custody.deposit(1, token_program=other)


def test_a_mint_type_refuses_what_it_does_not_name(client):
    for number in *Extension, 29, 63, 64, 0xFFFF:
        for before in {}, {Extension.METADATA: bytes(77)}:
            mint = tokens.create_mint(client.vm, extensions=before | {number: bytes(108)})
            plain = client.vm.send([client.instruction("plain", mint=mint)])
            taxed = client.vm.send([client.instruction("quote", mint=mint, amount=1)])
            assert plain.ok == (number in (10, 18, 19, 20, 21, 22, 23, 25))
            assert taxed.ok == (number == 1 and not before)
            assert not plain.ok or plain.return_data == bytes([number == 18])
            for outcome in plain, taxed:
                assert outcome.ok or client.error_name(outcome) == "MintExtensionNotAllowed"


@pytest.mark.parametrize("fee", [(0, 0), (30, 5000), (2500, 700), (10_000, 90)])
def test_a_fee(client, fee):
    custody = Custody(client, transfer_fee=fee)
    for amount in 0, 1, 333, 2099, 2100, 2801, 100_000:
        withheld, needed = client.quote(mint=custody.mint, amount=amount).value
        received, before, after = custody.deposit(amount)
        assert received == after - before == amount - withheld
        assert custody.deposit(needed)[0] == amount
        assert needed == 0 or custody.deposit(needed - 1)[0] < amount


def test_a_new_fee_starts_in_its_epoch(client):
    fees = bytes(72) + struct.pack("<QQHQQH", 0, 10**9, 100, 5, 10**9, 200)
    custody = Custody(client, extensions={Extension.TRANSFER_FEE: fees})
    for epoch, withheld in (4, 10), (5, 20):
        client.vm.set_clock(epoch=epoch)
        assert client.quote(mint=custody.mint, amount=1000).value[0] == withheld
        assert custody.deposit(1000)[0] == 1000 - withheld


def test_a_hook(client, install):
    vm, hook = client.vm, install("hook")
    custody = Custody(client, transfer_hook=hook.address, transfer_fee=(100, 10**9))
    tally = vm.create_account(b"\1" + bytes(8), owner=hook.address)
    extra = tokens.hook_accounts(vm, custody.mint, writable(tally))
    assert custody.deposit(1000, extra) == (990, 0, 990)
    spare = [signer(vm.new_address()) for _ in range(20 - len(extra))]
    assert custody.withdraw(custody.vault, custody.wallet, 200, [*spare, *extra]) == 198
    assert hook.fetch(tally).moved == 1200
    with pytest.raises(InstructionError, match=r"^TooManyForwardedAccounts"):
        custody.deposit(1, [*spare, *extra, tally])
    with pytest.raises(InstructionError):
        custody.deposit(1)


def test_remaining_accounts_pass_on_no_signature_and_nothing_in_use(client, install):
    install("hook")
    held, other, third = (client.vm.create_wallet() for _ in range(3))
    rest = [signer(other, writable=True), third, writable(held)]
    shown = client.pass_on(remaining=rest, held=held).outcome.messages
    assert shown == [f"{other} False True", f"{third} False False", f"{held} False False"]


def test_a_permanent_delegate(client):
    custody = Custody(client, permanent_delegate=keeper(client))
    assert custody.withdraw(custody.wallet, custody.vault, 10**6) == 10**6
    with pytest.raises(InstructionError, match=r"^MintExtensionNotAllowed"):
        client.plain(mint=custody.mint)


def test_accounts_that_start_frozen(client):
    custody = Custody(client, frozen_by_default=True, freeze_authority=keeper(client))
    assert custody.opened.value
    for account in custody.wallet, custody.vault:
        with pytest.raises(InstructionError, match="Account is frozen"):
            custody.deposit(5)
        assert client.thaw(**custody.common, account=account).value
    assert custody.deposit(5) == (5, 0, 5)


@pytest.mark.parametrize("program", [TOKEN_PROGRAM, TOKEN_2022_PROGRAM])
def test_values_read_before_a_call_stay(client, program):
    custody = Custody(client, program=program)
    seen = client.hand_over(**custody.common, user=custody.user, account=custody.wallet).value
    assert list(seen) == [custody.user, keeper(client), False, True]


@pytest.mark.parametrize("extension", [None, 1, 9, 14, 18, 26])
def test_a_new_account_has_the_length_that_token_2022_asks_for(client, extension):
    vm, lengths = client.vm, {1: 108, 9: 0, 14: 64, 18: 64, 26: 33}
    parts = {extension: bytes(lengths[extension])} if extension else {}
    custody = Custody(client, program=TOKEN_2022_PROGRAM, extensions=parts)
    asked = vm.invoke(TOKEN_2022_PROGRAM, b"\x15", [custody.mint]).return_data
    assert vm.account(custody.vault).data[108:] == vm.account(custody.wallet).data[108:]
    assert len(vm.account(custody.vault).data) == int.from_bytes(asked, "little")


@pytest.mark.parametrize("program", [TOKEN_PROGRAM, TOKEN_2022_PROGRAM])
def test_a_new_mint_of_either_program(client, program):
    vm, user = client.vm, client.vm.create_wallet()
    client.issue_plain(user=user, mint=(mint := vm.new_address()), token_program=program)
    assert vm.account(mint) == vm.account(tokens.create_mint(vm, user, 2, program))


def test_two_token_programs_in_one_instruction(client):
    vm = client.vm
    values = {
        "user": vm.create_wallet(),
        "mint_a": tokens.create_mint(vm),
        "mint_b": tokens.create_mint(vm, transfer_fee=(1, 1)),
        "program_a": TOKEN_PROGRAM,
        "program_b": TOKEN_2022_PROGRAM,
    }
    made = client.open_pair(**values, a=vm.new_address()).accounts
    assert (vm.account(made.a).owner, vm.account(made.b).owner) == (
        TOKEN_PROGRAM,
        TOKEN_2022_PROGRAM,
    )
    values |= {"a": vm.new_address(), "b": made.b}
    with pytest.raises(InstructionError, match=r"^ConstraintMintTokenProgram"):
        client.open_pair(**values | {"program_a": TOKEN_2022_PROGRAM})
    with pytest.raises(InstructionError, match=r"^ConstraintTokenTokenProgram"):
        client.open_pair(**values | {"program_b": TOKEN_PROGRAM})


def test_a_new_mint_with_extensions(client, install):
    vm, user = client.vm, client.vm.create_wallet()
    mint = client.issue(user=user, fee=30).accounts.mint
    twin = tokens.create_mint(
        vm,
        user,
        freeze_authority=keeper(client),
        transfer_fee=(30, 5000),
        transfer_hook=install("hook").address,
        permanent_delegate=keeper(client),
        frozen_by_default=True,
    )
    assert vm.account(mint) == vm.account(twin)
    client.issue(user=user, fee=30)
    with pytest.raises(InstructionError, match=r"^ConstraintMintExtension"):
        client.issue(user=user, fee=31)

    client.issue_badge(
        user=user, mint=(mint := vm.new_address()), badge=(badge := vm.new_address())
    )
    assert tokens.extensions_of(vm, mint) == {9: b"", 3: bytes(user), 18: bytes(32) + bytes(mint)}
    assert tokens.balance(vm, badge) == 1


@pytest.mark.parametrize(
    ("declared", "body", "advice"),
    [
        ("Hooked", "token.transfer(a, b, user, 1, mint)", "hook_accounts="),
        ("Hooked", "token.transfer(a, b, user, 1)", "pass mint="),
        ("Annotated[Mut[Hooked], NEW, MINTED, token.non_transferable()]", "pass", "EXTENSIONS"),
        ("Annotated[Mut[Hooked], NEW, MINTED, token.frozen_by_default()]", "pass", "thaw"),
        ("Annotated[Mut[token.AnyMint], NEW, MINTED], q: token.TokenProgram", "pass", "say which"),
        ("Annotated[Signer, token.non_transferable()]", "pass", "does not apply"),
    ],
)
def test_mistakes(build_text, declared, body, advice):
    text = f"""
from typing import Annotated
from sbf import Mut, Program, Signer, init, system, token
program = Program("Custody111111111111111111111111111111111111")
NEW, MINTED = init(payer="user"), token.minted_by(authority="user", decimals=0)
Tokens = Annotated[Mut[token.AnyTokenAccount], token.holds(mint="mint")]
class Hooked(token.Token2022Mint):
    EXTENSIONS = (token.Extension.TRANSFER_HOOK, token.Extension.DEFAULT_ACCOUNT_STATE)
@program.instruction
def f(user: Mut[Signer], mint: {declared}, a: Tokens, b: Tokens,
      p: token.AnyTokenProgram, s: system.SystemProgram) -> None:
    {body}
"""
    with pytest.raises(sbf.CompileError, match=r"wrong\.py:1[02]:") as caught:
        build_text(text, "wrong.py")
    assert advice in str(caught.value)
