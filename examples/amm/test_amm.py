from fractions import Fraction
from random import Random

import pytest

from sbf.testing import InstructionError, tokens

WEALTH = 2**63


class Trader:
    """A user with plenty of both tokens, at a new pool with a fee of 0.3%."""

    def __init__(self, client):
        vm, self.client = client.vm, client
        user = vm.create_wallet()
        mint_a, mint_b = sorted((tokens.create_mint(vm), tokens.create_mint(vm)), key=bytes)
        self.pool = client.create(payer=user, mint_a=mint_a, mint_b=mint_b, fee_bps=30).accounts
        self.vaults = [self.pool.vault_a, self.pool.vault_b]
        self.wallets = [tokens.create_account(vm, mint, user, WEALTH) for mint in (mint_a, mint_b)]
        self.user = {"user": user, "pool": self.pool.pool}
        self.provider = self.user | {
            "user_a": self.wallets[0],
            "user_b": self.wallets[1],
            "user_lp": tokens.create_account(vm, self.pool.lp_mint, user),
        }

    def deposit(self, max_a, max_b, min_shares=0):
        return self.client.deposit(
            **self.provider, max_a=max_a, max_b=max_b, min_shares=min_shares
        ).value

    def withdraw(self, shares):
        self.client.withdraw(**self.provider, shares=shares, min_a=0, min_b=0)

    def swap(self, side, amount, **changes):
        values = self.user | {
            "vault_in": self.vaults[side],
            "vault_out": self.vaults[1 - side],
            "user_in": self.wallets[side],
            "user_out": self.wallets[1 - side],
            "min_out": 0,
        }
        return self.client.swap(**values | changes, amount=amount).value

    def reserves(self):
        return [tokens.balance(self.client.vm, vault) for vault in self.vaults]

    def share_value(self):
        """The square of what one share is worth."""
        a, b = self.reserves()
        return Fraction(a * b, self.client.fetch(self.pool.pool).shares ** 2)


@pytest.fixture
def trader(client):
    return Trader(client)


def test_deposit_swap_and_withdraw(trader):
    assert trader.deposit(1_000_000, 4_000_000) == 1_999_000
    assert trader.deposit(500, 10**9) == 1000
    assert trader.swap(0, 1000) == 3984
    assert trader.reserves() == [1_001_500, 3_998_016]
    trader.withdraw(2_000_000)
    assert trader.reserves() == [501, 1999]


def test_refusals(vm, trader):
    with pytest.raises(InstructionError, match=r"^TooSmall"):
        trader.deposit(1000, 1000)
    trader.deposit(10**6, 10**6)
    with pytest.raises(InstructionError, match=r"^Slippage"):
        trader.swap(0, 1000, min_out=997)
    decoy = tokens.create_account(vm, trader.pool.mint_a, trader.pool.pool, 1)
    with pytest.raises(InstructionError, match=r"^NotAVault"):
        trader.swap(0, 1000, vault_in=decoy)
    with pytest.raises(InstructionError, match=r"^ConstraintDuplicateMutableAccount"):
        trader.swap(0, 1000, vault_out=trader.vaults[0])


def test_a_share_never_loses_value(trader):
    random = Random(0)
    held = trader.deposit(2**58, 2**55 + 1)
    for _ in range(60):
        before, amount = trader.share_value(), 2**20 + random.getrandbits(random.randint(1, 56))
        match random.randrange(3):
            case 0:
                trader.swap(random.randrange(2), amount)
            case 1:
                held += trader.deposit(amount, amount)
            case 2:
                trader.withdraw(min(amount, held // 2))
                held -= min(amount, held // 2)
        assert trader.share_value() >= before
