"""A pool of concentrated liquidity: each position trades only between two prices.

The ticks at which positions start and end lie in arrays, which an instruction takes as remaining
accounts. Every division rounds in the pool's favour.
"""

from typing import Annotated, NamedTuple

from clmm_math import MAX_TICK, amount_a, amount_b, root_after, root_at, tick_at

from sbf import (
    Account,
    Array,
    Event,
    Mut,
    Program,
    Pubkey,
    Remaining,
    Signer,
    emit,
    has_one,
    i32,
    i128,
    init,
    inline,
    kernel,
    require,
    seeds,
    struct,
    token,
    u8,
    u16,
    u64,
    u128,
)
from sbf.fixed import Q64, Bps, Round, divide
from sbf.system import SystemProgram
from sbf.token import Mint, TokenAccount, TokenProgram

program = Program("CLMM111111111111111111111111111111111111111")

TICKS_PER_ARRAY = 64
MIN_ROOT, MAX_ROOT = root_at(-MAX_TICK), root_at(MAX_TICK)
# Fees for one unit of liquidity are sums that may wrap, since only their differences matter.
GROWTH_MASK = (1 << 128) - 1


class InvalidPool(Exception):
    """a pool needs ordered mints, a spacing, a fee below 100% and a price in range"""


class InvalidRange(Exception):
    """a position needs two ordered ticks that are multiples of the spacing"""


class InvalidLimit(Exception):
    """the price limit is out of range, or on the wrong side"""


class WrongTickArrays(Exception):
    """the remaining accounts are not the tick arrays that this call needs"""


class NotEnoughLiquidity(Exception):
    """the position has less liquidity than that"""


class Slippage(Exception):
    """the result is worse than the limit"""


class Growth(NamedTuple):
    """Fees of each token for one unit of liquidity, times 2^64."""

    a: u128
    b: u128

    def minus(self, other: "Growth") -> "Growth":
        return Growth((self.a - other.a) & GROWTH_MASK, (self.b - other.b) & GROWTH_MASK)


@struct
class Tick:
    net: i128
    """What the pool's liquidity gains when the price rises past this tick."""
    gross: u128
    beyond: Growth
    """Earned on the side away from the price."""


@program.account
class Pool(Account):
    mint_a: Pubkey
    mint_b: Pubkey
    vault_a: Pubkey
    vault_b: Pubkey
    root: Q64
    """The square root of the price."""
    liquidity: u128
    growth: Growth
    tick: i32
    spacing: u16
    fee: Bps
    bump: u8


@program.account
class TickArray(Account):
    pool: Pubkey
    number: i32
    in_use: u64
    """A bit for each tick at which a position starts or ends."""
    ticks: Annotated[Array[Tick], TICKS_PER_ARRAY]

    def next_stop(self, slot: u8, is_falling: bool) -> u8:
        """The nearest slot in use from this one on, or else the array's end."""
        if is_falling:
            return ((self.in_use & ((2 << slot) - 1)) | 1).bit_length() - 1
        ahead = (self.in_use | 1 << TICKS_PER_ARRAY - 1) >> slot
        return slot + (ahead & -ahead).bit_length() - 1


@program.account
class Position(Account):
    pool: Pubkey
    owner: Pubkey
    lower: i32
    upper: i32
    liquidity: u128
    paid_until: Growth


@program.event
class Swapped(Event):
    pool: Pubkey
    pays_a: bool
    paid: u64
    bought: u64


NEW = init(payer="payer")
Tokens = Mut[TokenAccount]


class Trade(NamedTuple):
    """The accounts between which tokens move."""

    owner: Signer
    pool: Annotated[
        Mut[Pool],
        seeds(b"pool", "pool.mint_a", "pool.mint_b", "pool.spacing", "pool.fee"),
        has_one("vault_a", "vault_b"),
    ]
    vault_a: Tokens
    vault_b: Tokens
    wallet_a: Annotated[Tokens, token.holds(owner="owner")]
    wallet_b: Annotated[Tokens, token.holds(owner="owner")]
    token_program: TokenProgram


OwnPosition = Annotated[Mut[Position], has_one("trade.pool", "trade.owner")]


@program.instruction
def create_pool(
    payer: Mut[Signer],
    mint_a: Mint,
    mint_b: Mint,
    pool: Annotated[Mut[Pool], seeds(b"pool", "mint_a", "mint_b", "spacing", "fee"), NEW],
    vault_a: Annotated[Tokens, seeds(b"a", "pool"), token.holds(mint="mint_a", owner="pool"), NEW],
    vault_b: Annotated[Tokens, seeds(b"b", "pool"), token.holds(mint="mint_b", owner="pool"), NEW],
    token_program: TokenProgram,
    system_program: SystemProgram,
    spacing: u16,
    fee: Bps,
    root: Q64,
) -> None:
    require(mint_a.key < mint_b.key and spacing > 0 and fee < 1, InvalidPool)
    require(MIN_ROOT < root < MAX_ROOT, InvalidPool)
    pool.mint_a, pool.mint_b = mint_a.key, mint_b.key
    pool.vault_a, pool.vault_b = vault_a.key, vault_b.key
    pool.spacing, pool.fee = spacing, fee
    pool.root, pool.tick = root, tick_at(root)


@program.instruction
def create_tick_array(
    payer: Mut[Signer],
    pool: Pool,
    array: Annotated[Mut[TickArray], seeds(b"ticks", "pool", "number"), NEW],
    system_program: SystemProgram,
    number: i32,
) -> None:
    """Array n has the ticks from n * 64 * spacing."""
    array.pool, array.number = pool.key, number


@program.instruction
def open_position(
    payer: Mut[Signer],
    pool: Pool,
    position: Annotated[Mut[Position], seeds(b"position", "pool", "payer", "lower", "upper"), NEW],
    system_program: SystemProgram,
    lower: i32,
    upper: i32,
) -> None:
    require(-MAX_TICK <= lower < upper <= MAX_TICK, InvalidRange)
    require(lower % pool.spacing == upper % pool.spacing == 0, InvalidRange)
    position.pool, position.owner = pool.key, payer.key
    position.lower, position.upper = lower, upper


@kernel
def change_tick(pool: Pool, array: TickArray, index: i32, gross: i128, net: i128) -> Growth:
    """Gives what has been earned below this tick."""
    slot = index // pool.spacing % TICKS_PER_ARRAY
    tick = array.ticks[slot]
    if tick.gross == 0:
        tick.beyond = pool.growth if index <= pool.tick else Growth(0, 0)
    tick.gross += gross
    tick.net += net
    array.in_use = array.in_use & ~(1 << slot) | (tick.gross != 0) << slot
    return tick.beyond if index <= pool.tick else pool.growth.minus(tick.beyond)


@kernel
def change_position(pool: Pool, position: Position, arrays: Remaining, change: i128) -> Growth:
    """Gives what each unit of its liquidity has earned since the last change."""
    span = pool.spacing * TICKS_PER_ARRAY
    below_lower: Growth | None = None
    below_upper: Growth | None = None
    for account in arrays:
        array = account.load_mut(TickArray)
        require(array.pool == pool.key, WrongTickArrays)
        if position.lower // span == array.number:
            below_lower = change_tick(pool, array, position.lower, change, change)
        if position.upper // span == array.number:
            below_upper = change_tick(pool, array, position.upper, change, -change)
    if below_lower is None or below_upper is None:
        raise WrongTickArrays
    if position.lower <= pool.tick < position.upper:
        pool.liquidity += change
    position.liquidity += change
    inside = below_upper.minus(below_lower)
    earned, position.paid_until = inside.minus(position.paid_until), inside
    return earned


@kernel
def worth(pool: Pool, position: Position, liquidity: u128, rounding: Round) -> tuple[u64, u64]:
    low, high = root_at(position.lower), root_at(position.upper)
    root = min(max(pool.root, low), high)
    return amount_a(root, high, liquidity, rounding), amount_b(low, root, liquidity, rounding)


@inline
def settle(trade: Trade, owed_a: i128, owed_b: i128) -> None:
    """The pool pays what is positive, and is paid what is negative."""
    if owed_a < 0:
        token.transfer(trade.wallet_a, trade.vault_a, trade.owner, -owed_a)
    elif owed_a > 0:
        token.transfer(trade.vault_a, trade.wallet_a, trade.pool, owed_a)
    if owed_b < 0:
        token.transfer(trade.wallet_b, trade.vault_b, trade.owner, -owed_b)
    elif owed_b > 0:
        token.transfer(trade.vault_b, trade.wallet_b, trade.pool, owed_b)


@program.instruction
def change_liquidity(
    trade: Trade, position: OwnPosition, arrays: Remaining, change: i128, min_a: i128, min_b: i128
) -> tuple[i128, i128]:
    """Adds or removes liquidity, and pays out the position's fees.

    The result is what the owner gets of each token, which is negative for a deposit, and at least
    the two limits. `arrays` has the position's two ticks.
    """
    held = position.liquidity
    require(held + change >= 0, NotEnoughLiquidity)
    earned = change_position(trade.pool, position, arrays, change)
    a, b = worth(trade.pool, position, abs(change), Round.UP if change > 0 else Round.DOWN)
    owed_a = (earned.a * held >> 64) + (-a if change > 0 else a)
    owed_b = (earned.b * held >> 64) + (-b if change > 0 else b)
    require(owed_a >= min_a and owed_b >= min_b, Slippage)
    settle(trade, owed_a, owed_b)
    return owed_a, owed_b


@kernel
def step(pool: Pool, target: Q64, budget: u64, pays_a: bool) -> tuple[u64, u64]:
    """Moves the price toward `target`, with no tick between. Gives what is paid and bought."""
    start, liquidity = pool.root, pool.liquidity
    net = ((1 - pool.fee) * budget).to_int(Round.DOWN)
    if pays_a:
        needed = amount_a(target, start, liquidity, Round.UP)
    else:
        needed = amount_b(start, target, liquidity, Round.UP)
    if needed <= net:
        pool.root, paid, net = target, divide(needed, 1 - pool.fee, Round.UP), needed
    else:
        pool.root, paid = root_after(start, liquidity, net, pays_a), budget
    if liquidity == 0:
        return 0, 0
    earned = Q64.ratio(paid - net, liquidity, Round.DOWN).raw
    a, b = pool.growth
    if pays_a:
        pool.growth = Growth((a + earned) & GROWTH_MASK, b)
        return paid, amount_b(pool.root, start, liquidity, Round.DOWN)
    pool.growth = Growth(a, (b + earned) & GROWTH_MASK)
    return paid, amount_a(start, pool.root, liquidity, Round.DOWN)


@program.instruction
def swap(
    trade: Trade, arrays: Remaining, pays_a: bool, amount: u64, min_out: u64, limit: Q64
) -> tuple[u64, u64]:
    """Pays `amount`, or less if the root reaches `limit`. Gives what is paid and bought.

    `arrays` starts with the one that has the next tick, and goes the way that the price does.
    """
    pool = trade.pool
    require(MIN_ROOT < limit < pool.root if pays_a else pool.root < limit < MAX_ROOT, InvalidLimit)
    left: u64 = amount
    bought: u64 = 0
    for account in arrays:
        if left == 0 or pool.root == limit:
            break
        array = account.load_mut(TickArray)
        require(array.pool == pool.key, WrongTickArrays)
        first = array.number * TICKS_PER_ARRAY
        while left > 0 and pool.root != limit:
            slot = pool.tick // pool.spacing + (not pays_a) - first
            if not 0 <= slot < TICKS_PER_ARRAY:
                break
            stop = array.next_stop(slot, pays_a)
            index = min(max((first + stop) * pool.spacing, -MAX_TICK), MAX_TICK)
            start, edge = pool.root, root_at(index)
            paid, got = step(pool, max(edge, limit) if pays_a else min(edge, limit), left, pays_a)
            left -= paid
            bought += got
            if pool.root == edge:
                if array.in_use >> stop & 1:
                    tick = array.ticks[stop]
                    tick.beyond = pool.growth.minus(tick.beyond)
                    pool.liquidity += -tick.net if pays_a else tick.net
                pool.tick = index - 1 if pays_a else index
            elif pool.root != start:
                pool.tick = tick_at(pool.root)
    require(left == 0 or pool.root == limit, WrongTickArrays)
    require(bought >= min_out, Slippage)
    paid = amount - left
    settle(trade, -paid if pays_a else bought, bought if pays_a else -paid)
    emit(Swapped(pool.key, pays_a, paid, bought))
    return paid, bought
