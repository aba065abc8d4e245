"""Loops whose variables need no annotation. The checks are for ../ranges.test."""

from typing import Literal

from sbf import Array, i32, kernel, u8, u32, u64


@kernel
def total(values: Array[u64, Literal[32]]) -> u64:
    # CHECK-DAG: sum_of_32: [0, 590295810358705651680] in 128 bits
    sum_of_32 = 0
    for value in values:
        sum_of_32 += value
    return sum_of_32


@kernel
def count(n: u64) -> u64:
    # CHECK-DAG: odd: [0, 2^64-1] in 64 bits
    odd = 0
    for i in range(n):
        if i % 2:
            odd += 1
    return odd


@kernel
def nested(n: u8, step: i32) -> u64:
    # CHECK-DAG: grid: [-{{([0-9]{15})}}, {{([0-9]{15})}}] in 64 bits
    grid = 0
    for i in range(n):
        for _ in range(i):
            grid += step
    return grid


@kernel
def adler(data: bytes) -> u64:
    # CHECK-DAG: low: [1, 1095216660226] in 64 bits
    # CHECK-DAG: high: [0, {{([0-9]{22})}}] in 128 bits
    low, high = 1, 0
    for byte in data:
        low += byte
        high += low
    return high % 65521


@kernel
def fnv(data: bytes) -> u64:
    # CHECK-DAG: wrapped: [0, inf] in 64 bits
    wrapped = 0xCBF29CE484222325
    for byte in data:
        wrapped = (wrapped ^ byte) * 0x100000001B3
    return wrapped % 2**64


@kernel
def gcd(x: u64, y: u64) -> tuple[u64, u64]:
    # CHECK-DAG: divisor: [0, 2^64-1] in 64 bits
    # CHECK-DAG: steps: [0, 2^64-1] in 64 bits
    divisor, steps = x, 0
    while y:
        divisor, y = y, divisor % y
        steps += 1
    return divisor, steps


@kernel
def newton(n: u32) -> u32:
    # CHECK-DAG: guess: [0, 2^32-1] in 64 bits
    guess = n
    better = (guess + 1) // 2
    while better < guess:
        guess = better
        better = (guess + n // guess) // 2
    return guess


@kernel
def is_prime(n: u64) -> bool:
    # CHECK-DAG: factor: [2, 2^32] in 64 bits
    factor = 2
    while factor * factor <= n:
        if n % factor == 0:
            return False
        factor += 1
    return n > 1


@kernel
def reverse(n: u32) -> u64:
    # CHECK-DAG: digits: [0, 9999999999] in 64 bits
    digits = 0
    while n:
        digits = digits * 10 + n % 10
        n //= 10
    return digits


@kernel
def fibonacci(n: u8) -> u64:
    # CHECK-DAG: term: [0, {{([0-9]{53})}}] in 192 bits
    term, following = 0, 1
    for _ in range(n):
        term, following = following, term + following
    return term


@kernel
def search(values: Array[u64, Literal[100]], wanted: u64) -> u8:
    # CHECK-DAG: left: [0, {{10[01]}}] in 64 bits
    # CHECK-DAG: right: [0, 100] in 64 bits
    left, right = 0, 100
    while left < right:
        middle = left + (right - left) // 2
        if values[middle] < wanted:
            left = middle + 1
        else:
            right = middle
    return left


@kernel
def best_run(values: Array[i32, Literal[4]]) -> u64:
    # CHECK-DAG: run: [0, 8589934588] in 64 bits
    run = best = 0
    for value in values:
        run = max(run + value, 0)
        best = max(best, run)
    return best


@kernel
def count_to(n: u32) -> u64:
    # CHECK-DAG: up: [0, 2^32-1] in 64 bits
    # CHECK-DAG: down: [1, 10] in 64 bits
    up, down = 0, 10
    while up != n:
        up += 1
    while True:
        down -= 1
        if down == 0:
            return up


@kernel
def common(first: Array[u8, Literal[8]], second: Array[u8, Literal[8]]) -> u8:
    # CHECK-DAG: lesser: [0, 16] in 64 bits
    i = j = lesser = 0
    while i < 8 and j < 8:
        if first[i] < second[j]:
            lesser += 1
            i += 1
        else:
            j += 1
    return lesser


@kernel
def varint_length(n: u64) -> u8:
    # CHECK-DAG: groups: [0, 10] in 64 bits
    groups = 0
    while True:
        groups += 1
        n >>= 7
        if n == 0:
            return groups
