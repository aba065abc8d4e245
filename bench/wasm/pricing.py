"""The kernels that are timed in WebAssembly. calls.mjs has each in JavaScript too."""

import math

from sbf import ceil_div, kernel, u16, u32, u64, u128, u256


@kernel
def swap_out(amount: u64, reserve_in: u64, reserve_out: u64, fee_bps: u16) -> u64:
    assert fee_bps <= 10_000
    net = amount * (10_000 - fee_bps)
    return net * reserve_out // (reserve_in * 10_000 + net)


@kernel
def next_price(price: u128, liquidity: u128, amount: u64) -> u128:
    return ceil_div((liquidity << 64) * price, (liquidity << 64) + amount * price)


@kernel
def shares(a: u128, b: u128) -> u128:
    return math.isqrt(a * b)


@kernel
def compound(rate: u128, periods: u32) -> u128:
    result: u128 = 10**18
    while periods:
        if periods & 1:
            result = result * rate // 10**18
        rate = rate * rate // 10**18
        periods >>= 1
    return result


@kernel
def stable_invariant(x: u64, y: u64, amplification: u32) -> u128:
    leverage = 4 * amplification
    d: u128 = x + y
    for _ in range(32):
        product: u256 = d * d // (2 * x) * d // (2 * y)
        previous = d
        d = (leverage * (x + y) + 2 * product) * d // ((leverage - 1) * d + 3 * product)
        if abs(d - previous) <= 1:
            break
    return d


@kernel
def fnv1a(data: bytes) -> u64:
    state = 0xCBF29CE484222325
    for byte in data:
        state = ((state ^ byte) * 0x100000001B3) & (2**64 - 1)
    return state
