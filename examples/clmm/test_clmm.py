"""The pool against a model in real numbers, which has no ticks in use, arrays or sums of fees."""

import decimal
from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import Path
from random import Random

import pytest

import sbf
from sbf.testing import VM, InstructionError, tokens, writable

SPACING, SPAN, FEE = 10, 640, 30
ARRAYS = range(-3, 3)
MAX_TICK = 443_636
WEALTH = 2**62
ANY = -(2**127)


@pytest.fixture(autouse=True)
def many_digits():
    with decimal.localcontext(prec=70):
        yield


def root_at(tick):
    return Decimal("1.0001").sqrt() ** tick


def to_raw(root):
    return int(root * 2**64)


@dataclass
class Range:
    lower: int
    upper: int
    liquidity: int = 0
    fees: list = field(default_factory=lambda: [0, 0])

    def holdings(self, root, liquidity):
        low, high = root_at(self.lower), root_at(self.upper)
        root = min(max(root, low), high)
        return liquidity * (1 / root - 1 / high), liquidity * (root - low)


def model_swap(ranges, start, end):
    """What moving the root costs, and what it buys: the change in what the positions hold."""
    side, paid, bought = int(end > start), 0, 0
    for each in ranges:
        before, after = (each.holdings(root, each.liquidity) for root in (start, end))
        gross = (after[side] - before[side]) / (1 - Decimal(FEE) / 10_000)
        each.fees[side] += gross * FEE / 10_000
        paid += gross
        bought += before[1 - side] - after[1 - side]
    return paid, bought


class Market:
    """A pool at tick 5, with arrays for ticks from -1,920 to 1,910, and a user with both tokens."""

    def __init__(self, client):
        vm, self.client = client.vm, client
        self.user = vm.create_wallet()
        mints = sorted((tokens.create_mint(vm), tokens.create_mint(vm)), key=bytes)
        terms = {"spacing": SPACING, "fee": FEE, "root": to_raw(root_at(5)) + 1}
        made = client.create_pool(payer=self.user, mint_a=mints[0], mint_b=mints[1], **terms)
        self.pool, self.vaults = made.accounts.pool, (made.accounts.vault_a, made.accounts.vault_b)
        self.wallets = [tokens.create_account(vm, mint, self.user, WEALTH) for mint in mints]
        self.trade = {"owner": self.user, "pool": self.pool}
        self.trade |= {"wallet_a": self.wallets[0], "wallet_b": self.wallets[1]}
        self.trade |= {"vault_a": self.vaults[0], "vault_b": self.vaults[1]}
        self.arrays = {
            n: client.create_tick_array(payer=self.user, pool=self.pool, number=n).accounts.array
            for n in ARRAYS
        }

    @property
    def root(self):
        return Decimal(self.client.fetch(self.pool).root) / 2**64

    def open(self, lower, upper):
        values = {"payer": self.user, "pool": self.pool, "lower": lower, "upper": upper}
        return self.client.open_position(**values).accounts.position

    def change(self, position, change, numbers=None, **changes):
        stored = self.client.fetch(position)
        numbers = {stored.lower // SPAN, stored.upper // SPAN} if numbers is None else numbers
        values = {"trade": self.trade, "position": position, "min_a": ANY, "min_b": ANY} | changes
        return self.client.change_liquidity(
            remaining=self.metas(numbers), **values, change=change
        ).value

    def swap(self, pays_a, amount, arrays=None, **changes):
        arrays = self.metas(sorted(ARRAYS, reverse=pays_a)) if arrays is None else arrays
        limit = to_raw(root_at(-1900 if pays_a else 1900))
        values = {"trade": self.trade, "min_out": 0, "limit": limit} | changes
        return self.client.swap(remaining=arrays, **values, pays_a=pays_a, amount=amount).value

    def metas(self, numbers):
        return [writable(self.arrays[number]) for number in numbers]

    def balances(self, accounts):
        return [tokens.balance(self.client.vm, account) for account in accounts]


@pytest.fixture
def market(client):
    return Market(client)


def refused(name):
    return pytest.raises(InstructionError, match=f"^{name}")


@pytest.mark.parametrize("opt", "02")
def test_ticks_and_roots_convert_both_ways(opt):
    vm, random = VM(), Random(0)
    source = Path(__file__).with_name("clmm_math.py")
    to_root, to_tick = (
        vm.load(sbf.compile(source, entry=name, opt=opt)) for name in ("root_at", "tick_at")
    )

    def call(program, number, size):
        data = vm.invoke(program, number.to_bytes(size, "little", signed=True)).return_data
        return int.from_bytes(data, "little", signed=True)

    for tick in 1 - MAX_TICK, -1, 0, 1, MAX_TICK, *random.sample(range(-MAX_TICK, MAX_TICK), 300):
        raw = call(to_root, tick, 4)
        assert abs(raw - root_at(tick) * 2**64) < 1 + Decimal(raw) / 2**90
        assert [call(to_tick, raw + offset, 16) for offset in (-1, 0, 1)] == [tick - 1, tick, tick]
        assert (
            call(to_tick, to_raw(root_at(tick - Decimal(random.uniform(0.01, 0.99)))), 16)
            == tick - 1
        )


def test_trading_follows_the_model(market):
    random, ranges, steps = Random(1), {}, 0
    edges = [-1920, -650, -640, -10, 0, 10, 630, 640, 1280, 1910]
    for lower, upper in {tuple(sorted(random.sample(edges, 2))) for _ in range(9)}:
        ranges[market.open(lower, upper)] = Range(lower, upper)

    def change(position, amount):
        model = ranges[position]
        held = model.holdings(market.root, -amount)
        for got, principal, fee in zip(
            market.change(position, amount), held, model.fees, strict=True
        ):
            # A fee is rounded up by less than one in each step, and everything else down.
            assert -4 < got - (principal + fee) < 1 + 2 * steps
        model.liquidity, model.fees = model.liquidity + amount, [0, 0]

    for _ in range(80):
        if random.random() < 0.35:
            position = random.choice(list(ranges))
            held = ranges[position].liquidity
            change(position, random.choice((10**13, random.randrange(10**15), -held // 3, -held)))
            continue
        start, target = market.root, random.choice((*edges[1:-1], random.randint(-1900, 1900)))
        limit = to_raw(root_at(target))
        if limit == to_raw(start):
            continue
        amount, pays_a = random.choice((1, 10**6, 10**11, 10**13, 10**15)), limit < to_raw(start)
        before = market.balances(market.wallets)
        paid, bought = market.swap(pays_a, amount, limit=limit)
        cost, value = model_swap(ranges.values(), start, market.root)
        steps += 15
        assert paid == amount or to_raw(market.root) == limit
        assert -Decimal("0.01") < paid - cost < 30
        assert -Decimal("0.01") < value - bought < 15
        moved = [a - b for a, b in zip(market.balances(market.wallets), before, strict=True)]
        assert moved == ([-paid, bought] if pays_a else [bought, -paid])
        pool = market.client.fetch(market.pool)
        active = (each for each in ranges.values() if each.lower <= pool.tick < each.upper)
        assert pool.liquidity == sum(each.liquidity for each in active)
        assert to_raw(root_at(pool.tick)) - 1 <= pool.root <= to_raw(root_at(pool.tick + 1)) + 1
    for position, model in ranges.items():
        change(position, -model.liquidity)
    assert all(dust < 500 for dust in market.balances(market.vaults))
    assert not any(market.client.fetch(array).in_use for array in market.arrays.values())


def test_the_tick_arrays_have_to_be_the_right_ones(client, market):
    position = market.open(-700, 700)
    market.change(position, 10**12)
    stranger = Market(client)
    for numbers in [], [-2], [1], [-1, 0]:
        with refused("WrongTickArrays"):
            market.change(position, 1, numbers)
    with refused("ConstraintDuplicateMutableAccount"):
        market.change(position, 1, [-2, -2, 1])
    for arrays in [], market.metas([0]), market.metas([0, -2]), stranger.metas([0, -1, -2, -3]):
        with refused("WrongTickArrays"):
            market.swap(True, 10**12, arrays)
    with refused("AccountDiscriminatorMismatch"):
        market.swap(True, 1, [writable(position)])
    with refused("ConstraintMut"):
        market.swap(True, 1, [market.arrays[0]])


def test_refusals(client, market):
    for lower, upper in (10, 10), (0, 15), (-443_640, 0):
        with refused("InvalidRange"):
            market.open(lower, upper)
    position = market.open(0, 10)
    with refused("Slippage"):
        market.change(position, 10**12, min_a=-1000)
    market.change(position, 10**12)
    with refused("NotEnoughLiquidity"):
        market.change(position, -(10**12) - 1)
    with refused("ConstraintHasOne"):
        market.change(position, -1, trade=Market(client).trade)
    with refused("ConstraintHasOne"):
        market.swap(
            True,
            1000,
            trade=market.trade | {"vault_a": market.vaults[1], "vault_b": market.vaults[0]},
        )
    with refused("Slippage"):
        market.swap(True, 1000, min_out=998)
    with refused("InvalidLimit"):
        market.swap(True, 1000, limit=to_raw(root_at(6)))
