"""Wide arithmetic as an author writes it, and kernels that only load the same operands."""

import math

from sbf import kernel, u64, u128


@kernel
def mul_div(a: u64, b: u64, c: u64) -> u64:
    return a * b // c


@kernel
def mul_div_baseline(a: u64, b: u64, c: u64) -> u64:
    return a ^ b ^ c


@kernel
def divide(a: u128, b: u128) -> u128:
    return a // b


@kernel
def divide_baseline(a: u128, b: u128) -> u128:
    return a ^ b


@kernel
def isqrt64(a: u64) -> u64:
    return math.isqrt(a)


@kernel
def isqrt64_baseline(a: u64) -> u64:
    return ~a & (2**64 - 1)


@kernel
def isqrt128(a: u128) -> u128:
    return math.isqrt(a)


@kernel
def isqrt128_baseline(a: u128) -> u128:
    return ~a & (2**128 - 1)
