from dataclasses import dataclass
from random import Random

import pytest

from sbf.testing import InstructionError, tokens

FUNDS = 10**12


@pytest.fixture
def market(vm, client):
    mints = {"base_mint": tokens.create_mint(vm), "quote_mint": tokens.create_mint(vm)}
    while not client.grow(payer=vm.payer, **mints).value:
        pass
    return client.open_vaults(payer=vm.payer, **mints).accounts


class Trader:
    def __init__(self, client, market):
        vm, self.client = client.vm, client
        key = vm.create_wallet()
        self.seated = {"trader": key, "market": market.market}
        self.seated["seat"] = client.take_seat(**self.seated).value
        self.tokens = {
            "base_vault": market.base_vault,
            "quote_vault": market.quote_vault,
            "trader_base": tokens.create_account(vm, market.base_mint, key, FUNDS),
            "trader_quote": tokens.create_account(vm, market.quote_mint, key, FUNDS),
        }
        client.deposit(**self.seated, **self.tokens, base=FUNDS, quote=FUNDS)

    def place(self, side, price, size):
        return self.client.place(**self.seated, side=side, price=price, size=size)

    def cancel(self, order):
        self.client.cancel(**self.seated, slot=order.slot, order_id=order.order_id)

    def withdraw(self):
        """The change in base and in quote tokens since the start."""
        held = self.client.withdraw(**self.seated, **self.tokens).accounts
        return [
            tokens.balance(self.client.vm, k) - FUNDS for k in (held.trader_base, held.trader_quote)
        ]


def test_price_then_time(client, market):
    maker, taker = Trader(client, market), Trader(client, market)
    for price in (11, 10, 10, 13):
        maker.place("Ask", price, 5)
    *fills, rest = taker.place("Bid", 12, 17).events
    assert [(fill.order_id, fill.price) for fill in fills] == [(2, 10), (3, 10), (1, 11)]
    with pytest.raises(InstructionError, match=r"^NoSuchOrder"):
        maker.cancel(rest)
    taker.cancel(rest)
    with pytest.raises(InstructionError, match=r"^NoSuchOrder"):
        taker.cancel(rest)
    with pytest.raises(InstructionError, match=r"^NotEnoughFunds"):
        taker.place("Bid", 2**64 - 1, 2**64 - 1)
    assert (taker.withdraw(), maker.withdraw()) == ([15, -155], [-20, 155])


@dataclass
class Resting:
    trader: Trader
    side: str
    price: int
    size: int
    order_id: int
    slot: int

    @property
    def rank(self):
        return -self.price if self.side == "Bid" else self.price, self.order_id


def test_against_a_sorted_list(client, market):
    random, book = Random(0), []
    traders = [Trader(client, market) for _ in range(3)]
    for _ in range(400):
        if book and random.random() < 0.25:
            order = book.pop(random.randrange(len(book)))
            order.trader.cancel(order)
            continue
        trader, side, size = (
            random.choice(traders),
            random.choice(("Bid", "Ask")),
            random.randint(1, 30),
        )
        price = random.randint(80, 105) if side == "Bid" else random.randint(95, 120)
        events = trader.place(side, price, size).events
        for order in sorted((o for o in book if o.side != side), key=lambda o: o.rank):
            if size == 0 or (order.price > price if side == "Bid" else order.price < price):
                break
            fill, filled = events.pop(0), min(size, order.size)
            assert (fill.order_id, fill.price, fill.size) == (order.order_id, order.price, filled)
            size, order.size = size - filled, order.size - filled
        assert [event.size for event in events] == ([size] if size else [])
        book = [o for o in book if o.size] + [Resting(trader, side, price, **e) for e in events]
    for order in book:
        order.trader.cancel(order)
    assert [sum(changes) for changes in zip(*(t.withdraw() for t in traders), strict=True)] == [
        0,
        0,
    ]


def test_ten_thousand_orders(client, market, variant):
    trader = Trader(client, market)
    # Each is the best so far, and so climbs the whole heap.
    costs = [trader.place("Bid", price, 1).compute_units for price in range(1, 10_001)]
    assert max(costs) < 2_000 or variant[1] == "0"
    with pytest.raises(InstructionError, match=r"^BookFull"):
        trader.place("Bid", 1, 1)
    fills = trader.place("Ask", 1, 3).events
    assert [fill.price for fill in fills] == [10_000, 9_999, 9_998]
