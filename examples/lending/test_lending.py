"""The market against a model in real numbers, and the ways in which flash loans go wrong."""

import decimal
import struct
from decimal import Decimal
from random import Random

import pytest
from solders.instruction import Instruction
from solders.pubkey import Pubkey

from sbf.testing import Client, InstructionError, readonly, tokens

RECEIVER = Pubkey.from_string("rec5EKMGg6MxZYaMdyBfgwp4d5rB9T1VQH5pJv5LtFJ")
FEED = bytes(range(32))
YEAR = 365 * 24 * 3600
DOLLAR, COIN, WEALTH = 10**6, 10**9, 10**16
TERMS = {
    "borrow_limit": 7000,
    "liquidation_limit": 8000,
    "liquidation_bonus": 500,
    "flash_fee": 9,
    "rate_at_kink": 800,
    "max_rate": 15_000,
}
# Calls the market with the data and the accounts that it is given.
RELAY = """
from sbf import Program, ProgramAccount, Pubkey, RawData, Remaining, Signer, cpi

program = Program("Re1ay11111111111111111111111111111111111111")
LENDING = Pubkey("Lend111111111111111111111111111111111111111")

class Lending(ProgramAccount):
    ADDRESSES = (LENDING,)

@program.instruction(discriminator=b"R")
def relay(lending: Lending, owner: Signer, rest: Remaining, data: RawData) -> None:
    cpi.invoke(LENDING, (cpi.signer(owner),), data, rest)
"""


class Market:
    """Dollars are lent against a coin that is worth $100."""

    def __init__(self, client):
        self.vm, self.client, self.now = client.vm, client, 10**9
        self.mints = [tokens.create_mint(self.vm, decimals=decimals) for decimals in (6, 9)]
        self.oracle = self.vm.new_address()
        self.wait(0, dollars=100)
        self.accounts = self.create().accounts

    def create(self, **changes):
        values = {"mint": self.mints[0], "collateral_mint": self.mints[1], "oracle": self.oracle}
        return self.client.create_market(
            **values | {"admin": self.vm.payer, "terms": TERMS} | changes
        )

    def publish(self, address=None, owner=RECEIVER, level=b"\1", feed=FEED, spread=0, age=0):
        price = int(self.dollars * 10**8)
        message = struct.pack("<32sqQiq32x", feed, price, int(price * spread), -8, self.now - age)
        data = bytes.fromhex("22f123639d7ef4cd") + bytes(32) + level + message
        return self.vm.create_account(data.ljust(134, b"\0"), owner=owner, address=address)

    def wait(self, seconds, dollars=None):
        self.now += seconds
        self.dollars = dollars or self.dollars
        self.vm.set_clock(unix_timestamp=self.now)
        self.publish(self.oracle)

    @property
    def state(self):
        return self.client.fetch(self.accounts.market)


class User:
    def __init__(self, market):
        vm, self.client = market.vm, market.client
        self.key = vm.create_wallet()
        self.dollars, self.coins = (
            tokens.create_account(vm, mint, self.key, WEALTH) for mint in market.mints
        )
        self.common = {"owner": self.key, "market": market.accounts.market}
        self.position = self.client.open_position(**self.common).accounts.position

    def instruction(self, name, **values):
        wallet = self.coins if name in ("pledge", "release") else self.dollars
        own = {} if name.startswith("flash") else {"position": self.position}
        return self.client.instruction(name, **self.common | {"wallet": wallet} | own | values)

    def __call__(self, name, **values):
        return self.client.transact([self.instruction(name, **values)])

    def liquidate(self, other, amount, min_seized=0):
        values = {"position": other.position, "collateral_wallet": self.coins}
        return self("liquidate", **values, amount=amount, min_seized=min_seized).events[0]

    @property
    def state(self):
        return self.client.fetch(self.position)


@pytest.fixture
def market(client):
    return Market(client)


@pytest.fixture
def lender(market):
    user = User(market)
    user("lend", amount=10_000 * DOLLAR)
    return user


@pytest.fixture
def borrower(market, lender):
    """Owes $700 against 10 coins."""
    user = User(market)
    user("pledge", amount=10 * COIN)
    user("borrow", amount=700 * DOLLAR)
    return user


def refused(name):
    return pytest.raises(InstructionError, match=f"^{name}")


def test_interest_follows_the_model(market):
    random, users = Random(0), [User(market) for _ in range(3)]
    cash, debts, claims = 0, dict.fromkeys(users, 0), dict.fromkeys(users, 0)
    for user in users:
        user("pledge", amount=WEALTH)
    uses = []
    with decimal.localcontext(prec=50):
        for _ in range(120):
            market.wait(seconds := random.choice((0, 1, 3600, random.randrange(YEAR // 20))))
            if lent := sum(debts.values()):
                uses.append(use := lent / (lent + cash))
                rate = use / 10 if use <= 0.8 else Decimal("0.08") + (use * 5 - 4) * Decimal("1.42")
                growth = (1 + rate / YEAR) ** seconds
                debts = {user: debt * growth for user, debt in debts.items()}
                gain = (lent * growth + cash) / (lent + cash)
                claims = {user: claim * gain for user, claim in claims.items()}
            user, part = random.choice(users), Decimal(random.choice((0.1, 0.5, 0.9)))
            match random.choice(("lend", "borrow", "borrow", "repay", "redeem")):
                case "lend":
                    user("lend", amount=(amount := random.randrange(10**11, 10**12)))
                    cash, claims[user] = cash + amount, claims[user] + amount
                case "borrow":
                    user("borrow", amount=(amount := int(cash * part)))
                    cash, debts[user] = cash - amount, debts[user] + Decimal(amount)
                case "repay":
                    amount = user("repay", amount=int(debts[user] * part * 2)).value
                    assert amount <= debts[user] * Decimal("1.00000001") + 2
                    cash, debts[user] = cash + amount, max(debts[user] - amount, 0)
                case _:
                    part = min(part, Decimal(cash) / (claims[user] + 1) / 2)
                    amount = user("redeem", shares=int(user.state.shares * part)).value
                    assert amount == pytest.approx(float(claims[user] * part), rel=1e-7, abs=1000)
                    cash, claims[user] = cash - amount, claims[user] - amount
            state = market.state
            assert state.cash == cash == tokens.balance(market.vm, state.vault)
            assert state.principal == sum(user.state.principal for user in users)
            for user, debt in debts.items():
                owed = Decimal(user.state.principal * state.index) / 10**36
                assert -1 < owed - debt < 1000
    assert min(uses) < 0.5 < 0.9 < max(uses)
    for user in users:
        user("repay", amount=WEALTH)
        user("release", amount=WEALTH)
    for user in users:
        user("redeem", shares=user.state.shares)
    assert market.state.principal == market.state.shares == 0
    assert market.state.cash < 1000


def test_limits(market, lender, borrower):
    for name in "borrow", "release":
        with refused("Undercollateralized"):
            borrower(name, amount=1)
    with refused("NotEnoughCash"):
        lender("redeem", shares=lender.state.shares)
    with refused("NotEnoughHeld"):
        borrower("redeem", shares=1)
    with refused("ConstraintHasOne"):
        lender("release", position=borrower.position, amount=0)


def test_only_the_upgrade_authority_creates_a_sound_market(vm, market):
    market.mints.reverse()
    with refused("NotUpgradeAuthority"):
        market.create(admin=vm.create_wallet())
    with refused("InvalidTerms"):
        market.create(terms=TERMS | {"liquidation_limit": 9600})


def test_liquidation(market, lender, borrower):
    market.wait(0, dollars=87.5)
    with refused("Healthy"):
        lender.liquidate(borrower, DOLLAR)
    market.wait(0, dollars=84)
    with refused("Slippage"):
        lender.liquidate(borrower, 400 * DOLLAR, min_seized=5 * COIN + 1)
    event = lender.liquidate(borrower, 400 * DOLLAR)
    assert (event.repaid, event.seized, event.written_off) == (400 * DOLLAR, 5 * COIN, 0)
    assert tokens.balance(market.vm, lender.coins) == WEALTH + 5 * COIN
    with refused("Healthy"):
        lender.liquidate(borrower, DOLLAR)

    market.wait(0, dollars=42)
    event = lender.liquidate(borrower, WEALTH)
    assert (event.repaid, event.seized, event.written_off) == (200 * DOLLAR, 5 * COIN, 100 * DOLLAR)
    redeemed = lender("redeem", shares=lender.state.shares - 1000).value
    assert redeemed == pytest.approx(9_900 * DOLLAR, abs=1000)


def test_a_substituted_oracle_or_vault(vm, market, lender, borrower):
    market.wait(0, dollars=200)
    with refused("ConstraintHasOne"):
        borrower("borrow", amount=1, oracle=market.publish())
    with refused("AccountOwnedByWrongProgram"):
        borrower("borrow", amount=1, oracle=market.publish(owner=vm.new_address()))
    decoy = tokens.create_account(vm, market.mints[0], market.accounts.market, 1, vm.new_address())
    for vault in decoy, market.accounts.collateral_vault:
        for name in "lend", "borrow", "repay", "flash_borrow":
            with refused("ConstraintHasOne"):
                borrower(name, amount=1, vault=vault)
    with refused("ConstraintHasOne"):
        borrower("release", amount=1, collateral_vault=market.accounts.vault)
    borrower("borrow", amount=1)


def test_a_price_has_to_be_fresh_and_certain(market, borrower):
    market.wait(0, dollars=200)
    for flaw, error in [
        ({"age": 61}, "StalePrice"),
        ({"level": b"\0\5"}, "UntrustedPrice"),
        ({"level": b"\2"}, "AccountDidNotDeserialize"),
        ({"feed": bytes(32)}, "UntrustedPrice"),
        ({"spread": 0.021}, "UntrustedPrice"),
    ]:
        market.publish(market.oracle, **flaw)
        with refused(error):
            borrower("borrow", amount=1)
    market.publish(market.oracle, age=60, spread=0.02)
    borrower("borrow", amount=1)


def loan(user, amount=5000 * DOLLAR):
    return user.instruction("flash_borrow", amount=amount)


def repayment(user, index=0, amount=5000 * DOLLAR, **changes):
    return user.instruction("flash_repay", amount=amount, borrow_index=index, **changes)


def test_a_flash_loan_pays_the_lenders(client, market, lender, borrower):
    before = market.state.cash
    middle = [borrower.instruction(name, amount=700 * DOLLAR) for name in ("repay", "borrow")]
    first = [loan(borrower), *middle, repayment(borrower)]
    client.transact([*first, loan(lender, 1), repayment(lender, 4, 1)])
    fees = 4_500_000 + 1
    assert market.state.cash == tokens.balance(market.vm, market.accounts.vault) == before + fees


def test_a_flash_loan_needs_a_repayment_of_its_own(vm, client, market, lender):
    elsewhere = User(Market(client))
    decoy = tokens.create_account(vm, market.mints[0], lender.key, 0, vm.new_address())
    for sent, error in [
        ([loan(lender)], "NotRepaid"),
        ([repayment(lender, 1), loan(lender)], "NotBorrowed"),
        ([loan(lender), repayment(lender, amount=5000 * DOLLAR - 1)], "NotRepaid"),
        ([loan(lender), repayment(elsewhere)], "NotRepaid"),
        ([loan(lender), repayment(lender, vault=decoy)], "ConstraintHasOne"),
        ([loan(lender), loan(lender), repayment(lender, 0)], "NotRepaid"),
        ([loan(lender), loan(lender), repayment(lender, 1)], "NotRepaid"),
        ([loan(lender), repayment(lender), loan(lender)], "NotRepaid"),
    ]:
        with refused(error):
            client.transact(sent)
    forged = client.instruction(
        "flash_borrow", **lender.common, wallet=lender.dollars, instructions=decoy, amount=1
    )
    with refused("AccountSysvarMismatch"):
        client.transact([forged, repayment(lender, amount=1)])


def test_no_flash_loan_through_another_program(vm, client, lender, tmp_path):
    (tmp_path / "relay.py").write_text(RELAY)
    relay = Client(vm, tmp_path / "relay.py").address

    def relayed(call):
        return Instruction(relay, b"R" + call.data, [readonly(client.address), *call.accounts])

    assert client.transact([relayed(lender.instruction("lend", amount=1))]).outcome.ok
    with refused("CalledByProgram"):
        client.transact([relayed(loan(lender)), repayment(lender)])
    with refused("NotRepaid"):
        client.transact([loan(lender), relayed(repayment(lender))])
