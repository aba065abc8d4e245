"""Each safety rule: a transaction that breaks it is refused, or a program that could is."""

import contextlib
import hashlib
import re
from pathlib import Path

import pytest
from solders.pubkey import Pubkey
from solders.system_program import transfer

import sbf
from sbf.testing import (
    SYSTEM_PROGRAM,
    VM,
    Client,
    InstructionError,
    readonly,
    tokens,
    writable,
)

SOL = 10**9
BANK = Path(__file__).parent / "inputs" / "bank.py"


@pytest.fixture(scope="module", params=["0", "2"])
def built(request):
    return Client(VM(), BANK, opt=request.param)


@pytest.fixture
def bank(built, vm):
    return built.on(vm)


@pytest.fixture
def alice(vm):
    return vm.create_wallet()


@pytest.fixture
def savings(bank, alice):
    return bank.open(owner=alice).accounts.savings


def error_of(bank, name, **values):
    return bank.error_name(bank.vm.send([bank.instruction(name, **values)]))


def clone(vm, address, **changes):
    account = vm.account(address)
    return vm.create_account(**{"data": account.data, "owner": account.owner} | changes)


def test_a_matching_key_is_no_signature(bank, alice, savings):
    assert (
        error_of(bank, "spend", owner=readonly(alice), savings=savings, amount=1)
        == "AccountNotSigner"
    )


def test_an_unrelated_account(vm, bank, savings):
    assert (
        error_of(bank, "spend", owner=vm.create_wallet(), savings=savings, amount=1)
        == "ConstraintHasOne"
    )


def test_the_owner_is_checked_before_the_data(vm, bank, alice, savings):
    for forged, error in [
        (clone(vm, savings, owner=vm.new_address()), "AccountOwnedByWrongProgram"),
        (clone(vm, savings, owner=SYSTEM_PROGRAM), "AccountOwnedByWrongProgram"),
        (vm.new_address(), "AccountNotInitialized"),
    ]:
        assert error_of(bank, "spend", owner=alice, savings=forged, amount=0) == error


def test_one_type_does_not_pass_for_another(vm, bank, alice, savings):
    loan = bank.borrow(owner=alice, loan=vm.new_address()).accounts.loan
    data = vm.account(savings).data
    for forged, error in [
        (loan, "AccountDiscriminatorMismatch"),
        (clone(vm, savings, data=bytes(8) + data[8:]), "AccountDiscriminatorMismatch"),
        (clone(vm, savings, data=data[:7]), "AccountDiscriminatorNotFound"),
        (clone(vm, savings, data=data[:-1]), "AccountDidNotDeserialize"),
    ]:
        assert error_of(bank, "spend", owner=alice, savings=forged, amount=0) == error


def test_an_account_is_created_once(vm, bank, alice, savings):
    bank.spend(owner=alice, savings=savings, amount=30)
    with pytest.raises(InstructionError):
        bank.open(owner=alice)
    bank.open_if_needed(owner=alice)
    assert bank.fetch(savings).balance == 70
    assert (
        error_of(bank, "open_if_needed", owner=vm.create_wallet(), savings=savings)
        == "ConstraintSeeds"
    )


def test_a_zeroed_account_is_adopted_once(vm, bank, alice):
    loan = vm.create_account(bytes(49), owner=bank.address)
    assert error_of(bank, "adopt", owner=alice, loan=writable(loan)) == "AccountNotSigner"
    bank.adopt(owner=alice, loan=loan)
    assert error_of(bank, "adopt", owner=vm.create_wallet(), loan=loan) == "ConstraintZero"


def test_only_the_declared_program_is_called(bank, alice):
    assert (
        error_of(bank, "open", owner=alice, system_program=tokens.TOKEN_PROGRAM)
        == "InvalidProgramId"
    )


def test_one_account_cannot_be_both_sides(bank, alice, savings):
    error = error_of(bank, "move", owner=alice, savings=savings, target=savings, amount=10)
    assert error == "ConstraintDuplicateMutableAccount"


def other_bumps(bank, *seeds):
    """The valid addresses of these seeds, but for the canonical one."""
    _, canonical = Pubkey.find_program_address(seeds, bank.address)
    for bump in range(canonical - 1, canonical - 12, -1):
        with contextlib.suppress(Exception):
            yield Pubkey.create_program_address([*seeds, bytes([bump])], bank.address)


def test_only_the_canonical_bump(bank, alice):
    addresses = list(other_bumps(bank, b"savings", bytes(alice)))
    assert addresses
    for address in addresses:
        assert error_of(bank, "open", owner=alice, savings=address) == "ConstraintSeeds"
    for address in other_bumps(bank, b"purse", bytes(alice)):
        assert error_of(bank, "peek", owner=alice, purse=address) == "ConstraintSeeds"


def test_a_bump_that_gives_a_point_on_the_curve(vm, bank):
    # For half of all owners, the hash for bump 255 is a public key and so no PDA.
    refused = 0
    for owner in (vm.create_wallet() for _ in range(12)):
        assert bank.peek(owner=owner).outcome.ok
        seeds = b"purse" + bytes(owner) + b"\xff" + bytes(bank.address) + b"ProgramDerivedAddress"
        address = Pubkey(hashlib.sha256(seeds).digest())
        if address.is_on_curve():
            assert error_of(bank, "peek", owner=owner, purse=address) == "ConstraintSeeds"
            refused += 1
    assert refused


def test_another_users_address(vm, bank, alice):
    purse = bank.peek(owner=alice).accounts.purse
    vm.create_account(lamports=SOL, address=purse)
    assert error_of(bank, "empty_purse", owner=vm.create_wallet(), purse=purse) == "ConstraintSeeds"
    bank.empty_purse(owner=alice)
    assert vm.account(purse).lamports == 0


def test_a_closed_account_stays_closed_when_it_is_funded_again(vm, bank, alice, savings):
    refund = transfer({"from_pubkey": alice, "to_pubkey": savings, "lamports": SOL})
    close = bank.instruction("close", owner=alice, savings=savings)
    spend = bank.instruction("spend", owner=alice, savings=savings, amount=1)
    assert bank.error_name(vm.send([close, refund, spend])) == "AccountOwnedByWrongProgram"
    assert vm.send([close, refund]).ok
    assert (vm.account(savings).data, vm.account(savings).owner) == (b"", SYSTEM_PROGRAM)


def test_the_clock_cannot_be_forged(vm, bank):
    vm.set_clock(unix_timestamp=1234)
    assert bank.now(remaining=[vm.create_account(b"\x07" * 40)]).value == 1234


@pytest.mark.parametrize("lamports", [1, SOL])
def test_a_funded_address_does_not_block_creation(vm, bank, alice, lamports):
    address, _ = Pubkey.find_program_address([b"savings", bytes(alice)], bank.address)
    vm.create_account(lamports=lamports, address=address)
    bank.open(owner=alice)
    rent = vm.svm.minimum_balance_for_rent_exemption(49)
    assert (vm.account(address).lamports, bank.fetch(address).owner) == (max(rent, lamports), alice)


def test_data_is_read_again_after_a_call(vm, bank, alice):
    mint = tokens.create_mint(vm)
    source = tokens.create_account(vm, mint, alice, 50)
    target = tokens.create_account(vm, mint, vm.new_address(), 5)
    accounts = {
        "mint": mint,
        "source": source,
        "target": target,
        "token_program": tokens.TOKEN_PROGRAM,
    }
    assert bank.pay(owner=alice, **accounts, amount=20).value == 20


def test_overflow(bank, alice, savings):
    assert error_of(bank, "spend", owner=alice, savings=savings, amount=101) == "OverflowError"
    assert (
        error_of(bank, "skim", owner=alice, savings=savings, amount=2**64 - 1)
        == "InsufficientFunds"
    )


def test_a_write_is_never_lost(bank, alice, savings):
    assert (
        error_of(bank, "spend", owner=alice, savings=readonly(savings), amount=1) == "ConstraintMut"
    )


def test_resizing(vm, bank, alice, savings):
    def resize(first, second):
        return {"owner": alice, "savings": savings, "first": first, "second": second}

    for lengths in [(49 + 10_241, 49), (10_000, 20_000)]:
        assert error_of(bank, "resize", **resize(*lengths)) == "AccountReallocExceedsLimit"
    assert error_of(bank, "resize", **resize(48, 49)) == "AccountDataTooSmall"
    data = vm.account(savings).data
    vm.create_account(data + b"\xff" * 50, owner=bank.address, address=savings)
    bank.resize(**resize(59, 10_339))
    assert vm.account(savings).data == data + b"\xff" * 10 + bytes(10_280)
    assert vm.account(savings).lamports == vm.svm.minimum_balance_for_rent_exemption(10_339)


def test_a_deposit_is_never_refunded_as_rent(vm, bank, alice, savings):
    held = vm.account(savings).lamports + SOL
    vm.create_account(vm.account(savings).data, owner=bank.address, lamports=held, address=savings)
    bank.resize(owner=alice, savings=savings, first=5000, second=49)
    assert vm.account(savings).lamports == held


def test_an_account_is_not_deleted_by_sending_all_it_has(vm, bank, alice, savings):
    amount = vm.account(savings).lamports
    assert (
        error_of(bank, "skim", owner=alice, savings=savings, amount=amount) == "InsufficientFunds"
    )


def test_short_input_and_extra_accounts(vm, bank, alice, savings):
    good = bank.instruction("spend", owner=alice, savings=savings, amount=1)
    for data, accounts, error in [
        (good.data[:7], good.accounts, "InstructionFallbackNotFound"),
        (bytes(16), good.accounts, "InstructionFallbackNotFound"),
        (good.data[:-1], good.accounts, "InstructionDidNotDeserialize"),
        (good.data, good.accounts[:1], "AccountNotEnoughKeys"),
    ]:
        assert bank.error_name(vm.invoke(bank.address, data, accounts)) == error
    assert vm.invoke(bank.address, good.data, [*good.accounts, vm.payer, savings]).ok
    assert bank.fetch(savings).balance == 99


def test_a_copy_at_another_address_does_not_run(vm, bank):
    elsewhere = vm.load(sbf.compile(BANK).bytes)
    assert vm.invoke(elsewhere, bank.instruction("now").data).code == 4100


def test_remaining_accounts_get_every_check(vm, bank, alice, savings):
    other = bank.open(owner=vm.create_wallet()).accounts.savings
    loan = bank.borrow(owner=alice, loan=vm.new_address()).accounts.loan
    for remaining, error in [
        ([readonly(other)], "ConstraintMut"),
        ([writable(loan)], "AccountDiscriminatorMismatch"),
        ([writable(clone(vm, other, owner=SYSTEM_PROGRAM))], "AccountOwnedByWrongProgram"),
        ([writable(other), writable(other)], "ConstraintDuplicateMutableAccount"),
        ([writable(savings)], "ConstraintDuplicateMutableAccount"),
    ]:
        assert error_of(bank, "tip", owner=alice, savings=savings, remaining=remaining) == error
    bank.tip(owner=alice, savings=savings, remaining=[writable(other)])
    assert (bank.fetch(savings).balance, bank.fetch(other).balance) == (99, 101)


def extend(vm, address, kind, extension=b""):
    """Gives a Token-2022 account or mint the longer layout."""
    account = vm.account(address)
    data = account.data.ljust(165, b"\0") + bytes([kind]) + extension
    return vm.create_account(data, owner=account.owner, address=address)


def extension(number, length):
    return number.to_bytes(2, "little") + length.to_bytes(2, "little") + bytes(length)


@pytest.fixture
def payment(vm, alice):
    mint = tokens.create_mint(vm, program=tokens.TOKEN_2022_PROGRAM)
    return {
        "owner": alice,
        "mint": mint,
        "source": tokens.create_account(vm, mint, alice, 50),
        "target": tokens.create_account(vm, mint, vm.new_address()),
        "token_program": tokens.TOKEN_2022_PROGRAM,
        "amount": 20,
    }


def test_token_2022_layouts(vm, bank, payment):
    extend(vm, payment["target"], 2, extension(7, 0))
    assert bank.pay(**payment).value == 20
    long_mint = extend(vm, clone(vm, payment["target"]), 1)
    data = vm.account(payment["target"]).data
    for changes, error in [
        ({"target": clone(vm, long_mint, data=data[:165] + b"\x01")}, "AccountDidNotDeserialize"),
        (
            {"target": clone(vm, long_mint, data=data[:166].ljust(355, b"\0"))},
            "AccountDidNotDeserialize",
        ),
        (
            {"target": clone(vm, payment["target"], owner=vm.new_address())},
            "AccountOwnedByWrongProgram",
        ),
        ({"mint": clone(vm, payment["target"])}, "AccountDidNotDeserialize"),
        ({"token_program": SYSTEM_PROGRAM}, "InvalidProgramId"),
    ]:
        assert error_of(bank, "pay", **payment | changes) == error


def test_the_token_program_is_the_accounts_own(vm, bank, payment):
    outcome = vm.send(
        [bank.instruction("pay", **payment | {"token_program": tokens.TOKEN_PROGRAM})]
    )
    assert bank.error_name(outcome) == "InvalidProgramId"


@pytest.mark.parametrize(
    "number, length", [(1, 108), (3, 32), (6, 1), (9, 0), (12, 32), (14, 64), (64 + 18, 0)]
)
def test_dangerous_mint_extensions(vm, bank, payment, number, length):
    extend(vm, payment["mint"], 1, extension(18, 64) + extension(number, length))
    assert error_of(bank, "pay", **payment) == "MintExtensionNotAllowed"


def test_return_data_comes_from_the_program_that_was_called(vm, bank, alice):
    mint = tokens.create_mint(vm)
    assert bank.ask(mint=mint, pretend=False).value == 165
    assert error_of(bank, "ask", mint=mint, pretend=True) == "IncorrectProgramId"


HEADER = """\
from typing import Annotated
from sbf import *
from sbf import cpi, system, token
program = Program("Bank111111111111111111111111111111111111111")
@program.account
class Savings(Account):
    owner: Pubkey
    balance: u64
Own = Annotated[Savings, has_one("owner")]
"""
UNSAFE = {
    "an account tied to nothing": ("a: Mut[Savings]", "a.balance = 0", "'a'.*tied"),
    "a signer never used": ("s: Signer", "pass", "'s'"),
    "a write without Mut": ("owner: Signer, a: Own", "a.balance = 0", "Mut"),
    "lamports without Mut": ("owner: Signer, a: Mut[Own]", "a.send_lamports(owner, 1)", "Mut"),
    "use after close": (
        "owner: Mut[Signer], a: Mut[Own]",
        "a.close(owner); a.balance = 1",
        "closed",
    ),
    "a callee of the caller's choice": (
        "s: Signer, p: Account",
        "cpi.invoke(p.key, (cpi.signer(s),), b'')",
        "constant",
    ),
    "signing for any account": (
        "owner: Mut[Account], a: Own, p: system.SystemProgram",
        "system.transfer(owner, owner, 1)",
        "sign",
    ),
    "seeds with no role": ("s: Signer, a: Annotated[Savings, seeds('s')]", "pass", "role"),
    "seeds that run together": (
        "a: Annotated[Savings, seeds(b'a', 'x', 'y')], x: str, y: str",
        "pass",
        "length",
    ),
    "a name that reaches another role": (
        "a: Annotated[Savings, seeds(b'pool', 'x')], "
        "b: Annotated[Account, seeds(b'pool_vault')], x: str",
        "pass",
        "give 'a' the address of 'b'",
    ),
    "lamports out of another program's account": (
        "s: Mut[Signer], a: Annotated[Mut[token.TokenAccount], token.holds(owner='s')]",
        "a.send_lamports(s, 1)",
        "only its owner",
    ),
    "lamports out of a wallet": (
        "owner: Mut[Signer], a: Mut[Own]",
        "owner.send_lamports(a, 1)",
        "system.transfer",
    ),
    "an account that pays for itself": (
        "a: Annotated[Mut[Savings], seeds(b'a'), init(payer='a')], p: system.SystemProgram",
        "pass",
        "an account with data",
    ),
    "a number for a key": ("a: Annotated[Account, address('n')], n: u64", "pass", "needs a key"),
    "a cast with constraints": ("r: Remaining", "r[0].load(Own)", "the class alone"),
    "an account with no role in a call": (
        "s: Signer, p: system.SystemProgram",
        "cpi.invoke(p, (s,), b'')",
        "cpi.writable",
    ),
    "a write to a token account": (
        "s: Signer, a: Annotated[Mut[token.TokenAccount], token.holds(owner='s')]",
        "a.amount = 1",
        "read-only|owns|another program",
    ),
}


def refusal(tmp_path, source):
    (tmp_path / "case.py").write_text(HEADER + source)
    with pytest.raises(sbf.CompileError, match=r"^\S*case\.py:\d+:\d+: error: ") as caught:
        sbf.compile(tmp_path / "case.py")
    return str(caught.value).splitlines()[0]


@pytest.mark.parametrize("name", UNSAFE)
def test_the_build_refuses(tmp_path, name):
    parameters, body, cause = UNSAFE[name]
    source = f"@program.instruction\ndef run({parameters}) -> None:\n    {body}\n"
    assert re.search(cause, refusal(tmp_path, source))


def test_a_subclass_does_not_share_a_discriminator(tmp_path):
    source = "class Loan(Savings):\n    debt: u64\n@program.instruction\n"
    source += "def run(owner: Signer, a: Annotated[Loan, has_one('owner')]) -> None: ...\n"
    assert "write @program.account" in refusal(tmp_path, source)


def test_an_account_has_at_most_10_mib(tmp_path):
    source = "@program.account\nclass Big(Account):\n    data: Annotated[bytes, 10 * 2**20 - 7]\n"
    source += "@program.instruction\ndef run() -> None: ...\n"
    assert "takes 10485761 bytes" in refusal(tmp_path, source)


@pytest.mark.parametrize(
    "first, second",
    [
        ("seeds(b'pool', 'x')", "seeds(b'pool_vault', 'a')"),
        ("seeds(b'pool', 'a.owner')", "seeds(b'pool_vault', 'x')"),
        ("seeds(b'pool', 'x'), unchecked.may_collide('deployed so')", "seeds(b'pool_vault')"),
    ],
)
def test_roles_that_start_alike(tmp_path, first, second):
    (tmp_path / "case.py").write_text(
        f"{HEADER}from sbf import unchecked\n@program.instruction\n"
        f"def run(a: Annotated[Savings, {first}], b: Annotated[Account, {second}], x: str"
        ") -> None: ..."
    )
    assert sbf.compile(tmp_path / "case.py", emit="kernel").warnings == ""


@pytest.mark.parametrize("tag", [b"", b"\0", hashlib.sha256(b"account:Savings").digest()[:1]])
def test_discriminators_tell_types_apart(tmp_path, tag):
    source = f"@program.account(discriminator={tag})\nclass Other(Account):\n    count: u8\n"
    assert "discriminator" in refusal(tmp_path, source)
