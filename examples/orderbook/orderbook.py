"""A limit order book with price-time priority, for 10,000 resting orders.

The market's account holds each trader's balances too, so a match needs no account of the maker's.
Each side is a binary heap of order slots: placing, filling and cancelling take logarithmic time.
Prices are in quote units for one base unit. Seats and slots are free, so anyone could take them
all: a live market would charge for them, or evict the worst order.
"""

from enum import Enum
from typing import Annotated, Literal

from sbf import (
    Account,
    Array,
    Event,
    Mut,
    Program,
    Pubkey,
    Signer,
    emit,
    has_one,
    init,
    init_in_steps,
    require,
    seeds,
    struct,
    token,
    u8,
    u16,
    u64,
)
from sbf.system import SystemProgram
from sbf.token import Mint, TokenAccount, TokenProgram

program = Program("Book111111111111111111111111111111111111111")

MAX_ORDERS = 10_000
MAX_SEATS = 1_000


class Side(Enum):
    Bid = 0
    Ask = 1


class ZeroOrder(Exception):
    """an order needs a price and a size"""


class BookFull(Exception):
    """the book has no room for another order"""


class NoFreeSeat(Exception):
    """the market has no room for another trader"""


class NotYourSeat(Exception):
    """the seat is another trader's"""


class NoSuchOrder(Exception):
    """the seat has no such order"""


class NotEnoughFunds(Exception):
    """the seat's free balance is too low"""


@program.event
class Filled(Event):
    order_id: u64
    taker_seat: u16
    price: u64
    size: u64


@program.event
class Rested(Event):
    order_id: u64
    slot: u16
    size: u64


@struct
class Seat:
    """A trader's free balances. What resting orders need is taken out of them."""

    trader: Pubkey
    base: u64
    quote: u64

    def pay(self, side: Side, price: u64, size: u64) -> None:
        if side is Side.Bid:
            require(price * size <= self.quote, NotEnoughFunds)
            self.quote -= price * size
        else:
            require(size <= self.base, NotEnoughFunds)
            self.base -= size

    def receive(self, side: Side, price: u64, size: u64) -> None:
        """The opposite of `pay`."""
        if side is Side.Bid:
            self.quote += price * size
        else:
            self.base += size


@struct
class Order:
    id: u64
    price: u64
    size: u64
    seat: u16
    side: Side
    position: u16
    """Where it is in its side's heap. In a free slot, the next free slot."""

    def precedes(self, price: u64, id: u64) -> bool:
        if self.price == price:
            return self.id < id
        return self.price > price if self.side is Side.Bid else self.price < price


Orders = Annotated[Array[Order], MAX_ORDERS]


@struct
class Heap:
    count: u16
    slots: Annotated[Array[u16], MAX_ORDERS]

    def put(self, orders: Orders, position: u16, slot: u16) -> None:
        self.slots[position] = slot
        orders[slot].position = position

    def settle(self, orders: Orders, position: u16, slot: u16) -> None:
        """Fills the hole at `position` with `slot`, moving the hole up or down to where it fits."""
        price, id = orders[slot].price, orders[slot].id
        while position > 0:
            parent = (position - 1) // 2
            if orders[self.slots[parent]].precedes(price, id):
                break
            self.put(orders, position, self.slots[parent])
            position = parent
        while (child := 2 * position + 1) < self.count:
            left = orders[self.slots[child]]
            if child + 1 < self.count and orders[self.slots[child + 1]].precedes(
                left.price, left.id
            ):
                child += 1
            if not orders[self.slots[child]].precedes(price, id):
                break
            self.put(orders, position, self.slots[child])
            position = child
        self.put(orders, position, slot)


@program.account
class Market(Account):
    base_mint: Pubkey
    quote_mint: Pubkey
    base_vault: Pubkey
    quote_vault: Pubkey
    bump: u8
    last_order_id: u64
    seat_count: u16
    slots_used: u16
    first_free_slot: u16
    heaps: Array[Heap, Literal[2]]
    seats: Annotated[Array[Seat], MAX_SEATS]
    orders: Orders

    def seat_of(self, trader: Pubkey, index: u16) -> Seat:
        require(index < self.seat_count and self.seats[index].trader == trader, NotYourSeat)
        return self.seats[index]

    def rest(self, seat: u16, side: Side, price: u64, size: u64) -> None:
        if self.heaps[0].count + self.heaps[1].count < self.slots_used:
            slot = self.first_free_slot
            self.first_free_slot = self.orders[slot].position
        else:
            require(self.slots_used < MAX_ORDERS, BookFull)
            slot = self.slots_used
            self.slots_used += 1
        self.last_order_id += 1
        self.orders[slot] = Order(self.last_order_id, price, size, seat, side, position=0)
        heap = self.heaps[side.value]
        heap.count += 1
        heap.settle(self.orders, heap.count - 1, slot)
        emit(Rested(self.last_order_id, slot, size))

    def remove(self, slot: u16) -> None:
        order = self.orders[slot]
        heap = self.heaps[order.side.value]
        heap.count -= 1
        if order.position < heap.count:
            heap.settle(self.orders, order.position, heap.slots[heap.count])
        order.size = 0
        order.position = self.first_free_slot
        self.first_free_slot = slot


Tokens = Mut[TokenAccount]
TradersTokens = Annotated[Tokens, token.holds(owner="trader")]
NEW = init(payer="payer")
MARKET_SEEDS = seeds(b"market", "base_mint", "quote_mint")
OpenMarket = Annotated[Mut[Market], seeds(b"market", "market.base_mint", "market.quote_mint")]
WholeMarket = Annotated[OpenMarket, has_one("base_vault", "quote_vault")]


@program.instruction
def grow(
    payer: Mut[Signer],
    base_mint: Mint,
    quote_mint: Mint,
    market: Annotated[Mut[Market] | None, MARKET_SEEDS, init_in_steps(payer="payer")],
    system_program: SystemProgram,
) -> bool:
    """Repeat this until it gives True: an instruction can add only 10 KiB to an account."""
    if market is None:
        return False
    market.base_mint, market.quote_mint = base_mint.key, quote_mint.key
    return True


@program.instruction
def open_vaults(
    payer: Mut[Signer],
    base_mint: Mint,
    quote_mint: Mint,
    market: Annotated[Mut[Market], MARKET_SEEDS],
    base_vault: Annotated[
        Tokens, seeds(b"base", "market"), token.holds(mint="base_mint", owner="market"), NEW
    ],
    quote_vault: Annotated[
        Tokens, seeds(b"quote", "market"), token.holds(mint="quote_mint", owner="market"), NEW
    ],
    token_program: TokenProgram,
    system_program: SystemProgram,
) -> None:
    market.base_vault, market.quote_vault = base_vault.key, quote_vault.key


@program.instruction
def take_seat(trader: Signer, market: OpenMarket) -> u16:
    require(market.seat_count < MAX_SEATS, NoFreeSeat)
    market.seats[market.seat_count].trader = trader.key
    market.seat_count += 1
    return market.seat_count - 1


@program.instruction
def deposit(
    trader: Signer,
    market: WholeMarket,
    base_vault: Tokens,
    quote_vault: Tokens,
    trader_base: TradersTokens,
    trader_quote: TradersTokens,
    token_program: TokenProgram,
    seat: u16,
    base: u64,
    quote: u64,
) -> None:
    token.transfer(trader_base, base_vault, trader, base)
    token.transfer(trader_quote, quote_vault, trader, quote)
    balances = market.seat_of(trader.key, seat)
    balances.base += base
    balances.quote += quote


@program.instruction
def withdraw(
    trader: Signer,
    market: WholeMarket,
    base_vault: Tokens,
    quote_vault: Tokens,
    trader_base: TradersTokens,
    trader_quote: TradersTokens,
    token_program: TokenProgram,
    seat: u16,
) -> None:
    """Pays out the seat's free balances."""
    balances = market.seat_of(trader.key, seat)
    base, quote = balances.base, balances.quote
    balances.base = balances.quote = 0
    token.transfer(base_vault, trader_base, market, base)
    token.transfer(quote_vault, trader_quote, market, quote)


@program.instruction
def place(trader: Signer, market: OpenMarket, seat: u16, side: Side, price: u64, size: u64) -> None:
    """Fills what it can at the resting orders' prices, and leaves the rest on the book."""
    require(price > 0 and size > 0, ZeroOrder)
    taker = market.seat_of(trader.key, seat)
    opposite = market.heaps[1 - side.value]
    while size > 0 and opposite.count > 0:
        best = market.orders[opposite.slots[0]]
        if best.price > price if side is Side.Bid else best.price < price:
            break
        filled = min(size, best.size)
        taker.pay(side, best.price, filled)
        taker.receive(best.side, best.price, filled)
        market.seats[best.seat].receive(side, best.price, filled)
        emit(Filled(best.id, seat, best.price, filled))
        size -= filled
        best.size -= filled
        if best.size == 0:
            market.remove(opposite.slots[0])
    if size > 0:
        taker.pay(side, price, size)
        market.rest(seat, side, price, size)


@program.instruction
def cancel(trader: Signer, market: OpenMarket, seat: u16, slot: u16, order_id: u64) -> None:
    """`slot` and `order_id` are those of the order's `Rested` event."""
    balances = market.seat_of(trader.key, seat)
    require(slot < market.slots_used, NoSuchOrder)
    order = market.orders[slot]
    require(order.id == order_id and order.seat == seat and order.size > 0, NoSuchOrder)
    balances.receive(order.side, order.price, order.size)
    market.remove(slot)
