from types import SimpleNamespace

import pytest

from sbf.testing import InstructionError, tokens


@pytest.fixture
def offer(vm, client):
    """100 of token A for 7 of token B."""
    maker, taker = vm.create_wallet(), vm.create_wallet()
    mint_a, mint_b = tokens.create_mint(vm), tokens.create_mint(vm)
    receipt = client.make(
        maker=maker,
        mint_a=mint_a,
        maker_a=tokens.create_account(vm, mint_a, maker, 150),
        maker_b=tokens.create_account(vm, mint_b, maker),
        offered=100,
        wanted=7,
    )
    assert (receipt.events[0].mint_b, receipt.events[0].wanted) == (mint_b, 7)
    taking = {
        "taker": taker,
        "escrow": receipt.accounts.escrow,
        "taker_a": tokens.create_account(vm, mint_a, taker),
        "taker_b": tokens.create_account(vm, mint_b, taker, 10),
        "min_offered": 100,
        "max_wanted": 7,
    }
    return SimpleNamespace(**receipt.accounts, mint_b=mint_b, taking=taking)


def test_taking(vm, client, offer):
    lamports = sum(vm.account(key).lamports for key in (offer.maker, offer.escrow, offer.vault))
    taken = client.take(**offer.taking).accounts
    holders = (offer.maker_a, offer.maker_b, taken.taker_a, taken.taker_b)
    assert [tokens.balance(vm, key) for key in holders] == [50, 7, 100, 3]
    assert vm.account(offer.maker).lamports == lamports


def test_a_taker_cannot_pay_itself(vm, client, offer):
    own = tokens.create_account(vm, offer.mint_b, vm.create_wallet())
    with pytest.raises(InstructionError, match=r"^ConstraintHasOne"):
        client.take(**offer.taking, maker_b=own)


def test_a_taker_sets_limits(client, offer):
    with pytest.raises(InstructionError, match=r"^TermsChanged"):
        client.take(**offer.taking | {"max_wanted": 6})


def test_refunding(vm, client, offer):
    thief = offer.taking["taker"]
    with pytest.raises(InstructionError, match=r"^ConstraintSeeds"):
        client.refund(maker=thief, escrow=offer.escrow, maker_a=offer.taking["taker_a"])
    client.refund(maker=offer.maker, maker_a=offer.maker_a)
    assert tokens.balance(vm, offer.maker_a) == 150
    assert vm.account(offer.escrow).lamports == vm.account(offer.vault).lamports == 0
