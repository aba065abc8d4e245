"""What the host's tables measure. checked.c has the same functions in C."""

import math
from typing import Literal

from sbf import Array, f64, i64, kernel, u16, u32, u64, u128, u256

MASK = 2**64 - 1


@kernel
def add(a: i64, b: i64) -> i64:
    return a + b


@kernel
def fee(amount: u32, bps: u32) -> u64:
    return amount * bps // 10_000


@kernel
def mix(a: u64, b: u64) -> u64:
    state = (a ^ b >> 31) * 0x9E3779B97F4A7C15 & MASK
    return state ^ state >> 29


@kernel
def distance(x: f64, y: f64) -> f64:
    return math.sqrt(x * x + y * y)


@kernel
def curve(x: f64, y: f64) -> f64:
    return ((0.25 * x + 0.5) * x + y) * x / (y + 1.0)


@kernel
def gcd(a: u64, b: u64) -> u64:
    while b:
        a, b = b, a % b
    return a


@kernel
def share(amount: u64, part: u64, whole: u64) -> u64:
    return amount * part // whole


@kernel
def swap_out(amount: u64, reserve_in: u64, reserve_out: u64, fee_bps: u16) -> u64:
    assert fee_bps <= 10_000
    net = amount * (10_000 - fee_bps)
    return net * reserve_out // (reserve_in * 10_000 + net)


@kernel
def multiply_q64(a: u128, b: u128) -> u128:
    return a * b >> 64


@kernel
def mul_div(a: u256, b: u256, c: u256) -> u256:
    return a * b // c


@kernel
def collatz(start: u64) -> u32:
    number: u64 = start
    steps: u32 = 0
    while number > 1:
        number = 3 * number + 1 if number & 1 else number >> 1
        steps += 1
    return steps


@kernel
def fnv1a(data: bytes) -> u64:
    state = 0xCBF29CE484222325
    for byte in data:
        state = (state ^ byte) * 0x100000001B3 & MASK
    return state


@kernel
def sort(items: Array[u64, Literal[32]]) -> None:
    for end in range(1, len(items)):
        item, place = items[end], end
        while place > 0 and items[place - 1] > item:
            items[place] = items[place - 1]
            place -= 1
        items[place] = item


@kernel
def dot(prices: Array[u64, Literal[32]], sizes: Array[u64, Literal[32]]) -> u64:
    total: u64 = 0
    for index in range(len(prices)):
        total += prices[index] * sizes[index]
    return total
