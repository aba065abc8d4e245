"""Prices, ticks and amounts. Tick t is the price 1.0001^t of token A in token B."""

import math

from sbf import i32, kernel, u64, u128
from sbf.fixed import Q64, Round, divide

MAX_TICK = 443_636
"""The square roots of prices then lie between 2^-32 and 2^32."""

# The square root of 1.0001^-(2^i), with enough bits to be off by less than one in a Q64.
PRECISION = 127
FACTORS = [math.isqrt((10_000 << 2 * PRECISION) // 10_001)]
while len(FACTORS) < MAX_TICK.bit_length():
    FACTORS.append(FACTORS[-1] ** 2 >> PRECISION)

LOG_BITS = 16
TICK_UNIT = 1 << 40
TICKS_PER_LOG = round(2 / math.log2(1.0001) * TICK_UNIT / (1 << LOG_BITS))


@kernel
def root_at(tick: i32) -> Q64:
    """The square root of a tick's price."""
    assert abs(tick) <= MAX_TICK
    root: u128 = 1 << PRECISION
    for bit, factor in enumerate(FACTORS):
        if abs(tick) >> bit & 1:
            root = root * factor >> PRECISION
    if tick > 0:
        return Q64.ratio(1 << PRECISION, root, Round.DOWN)
    return Q64.ratio(root, 1 << PRECISION, Round.DOWN)


@kernel
def tick_at(root: Q64) -> i32:
    """The greatest tick whose root is at most this."""
    # Each squaring of the mantissa gives one more bit of the logarithm.
    top = root.raw.bit_length() - 1
    mantissa: u64 = (root.raw << 31) >> top
    logarithm = top - 64
    for _ in range(LOG_BITS):
        mantissa = mantissa * mantissa >> 31
        carry = mantissa >> 32
        logarithm = 2 * logarithm + carry
        mantissa >>= carry
    # This is too low by less than a quarter of a tick, or too high by far less.
    estimate = logarithm * TICKS_PER_LOG
    low = (estimate - TICK_UNIT // 100) // TICK_UNIT
    high = (estimate + TICK_UNIT // 4) // TICK_UNIT
    return high if low == high or root_at(high) <= root else low


@kernel
def amount_a(low: Q64, high: Q64, liquidity: u128, rounding: Round) -> u128:
    """How much A the liquidity sells while the root rises from `low` to `high`."""
    return divide((high - low).raw * liquidity << 64, low.raw * high.raw, rounding)


@kernel
def amount_b(low: Q64, high: Q64, liquidity: u128, rounding: Round) -> u128:
    """How much B it gets for that."""
    return ((high - low) * liquidity).to_int(rounding)


@kernel
def root_after(root: Q64, liquidity: u128, paid: u64, pays_a: bool) -> Q64:
    """Where a payment moves the root, rounded so that it moves less."""
    if pays_a:
        return Q64.ratio(root * liquidity, root * paid + liquidity, Round.UP)
    return root + Q64.ratio(paid, liquidity, Round.DOWN)
