"""`sbf.testing.Client`."""

from pathlib import Path

import pytest

from manual import blocks
from sbf.borsh import BorshError
from sbf.testing import VM, Client, InstructionError, tokens

BANK = Path(__file__).parent / "inputs" / "bank.py"


@pytest.fixture(scope="module")
def built():
    return Client(VM(), BANK)


@pytest.fixture
def bank(built):
    return built.on(VM())


def place(text):
    return f"bank.py:{BANK.read_text().splitlines().index(text) + 1}\n{text}"


def test_accounts_are_filled_in(bank):
    alice = bank.vm.create_wallet()
    savings = bank.open(owner=alice).accounts.savings
    receipt = bank.spend(savings=savings, amount=1)
    assert receipt.accounts == {"owner": alice, "savings": savings}
    assert 0 < receipt.compute_units < 200
    assert repr(bank.fetch(savings)).startswith("Savings(owner=")


def test_a_failure_shows_its_line_and_changes_nothing(bank):
    alice = bank.vm.create_wallet()
    savings = bank.open(owner=alice).accounts.savings
    cost = bank.spend(savings=savings, amount=0).compute_units
    with pytest.raises(InstructionError) as caught:
        bank.spend(savings=savings, amount=101)
    assert (caught.value.name, caught.value.code) == ("OverflowError", 5900)
    assert place("    savings.balance -= amount") in str(caught.value)
    assert bank.spend(savings=savings, amount=0).compute_units == cost

    with pytest.raises(InstructionError) as caught:
        bank.skim(savings=savings, amount=2**63)
    assert place("    savings.send_lamports(owner, amount)") in str(caught.value)


def test_a_callees_error_is_not_given_one_of_our_names(bank):
    vm = bank.vm
    owner, mint = vm.create_wallet(), tokens.create_mint(vm)
    source, target = (tokens.create_account(vm, mint, key) for key in (owner, vm.payer))
    accounts = {"owner": owner, "mint": mint, "source": source, "target": target}
    with pytest.raises(InstructionError, match=r"^Custom\(1\)"):
        bank.pay(**accounts, token_program=tokens.TOKEN_PROGRAM, amount=1)


def test_mistakes_in_a_test_are_named(bank):
    wallet = bank.vm.create_wallet()
    with pytest.raises(AttributeError, match="'opne' is none of the program's instructions"):
        bank.opne()
    with pytest.raises(TypeError, match="open needs the account 'owner'"):
        bank.open()
    with pytest.raises(TypeError, match="open has no account or argument 'payer'"):
        bank.open(payer=wallet)
    with pytest.raises(TypeError, match="spend needs the argument 'amount'"):
        bank.spend(savings=wallet)
    with pytest.raises(BorshError, match="argument amount: -1 does not fit u64"):
        bank.spend(savings=wallet, amount=-1)
    with pytest.raises(LookupError, match="is no account of bank"):
        bank.fetch(wallet)


def test_the_example_in_the_manual(root, monkeypatch):
    examples = blocks("docs/testing.md", "python")
    monkeypatch.chdir(root / "examples" / "counter")
    module = {}
    exec(next(example for example in examples if "Client(" in example), module)
    module["test_counting"]()
