"""Amounts as decimal text."""

from typing import Literal

import token_errors
from token_input import set_return_data

from sbf import Array, errors, kernel, u8, u64

ZERO, POINT, PLUS = b"0.+"
LONGEST = 257


@kernel
def return_as_text(amount: u64, decimals: u8) -> None:
    text: Array[u8, Literal[257]] = [0] * LONGEST
    start = LONGEST
    for _ in range(decimals):
        if amount % 10 or start < LONGEST:
            start -= 1
            text[start] = ZERO + amount % 10
        amount //= 10
    if start < LONGEST:
        start -= 1
        text[start] = POINT
    while start:
        start -= 1
        text[start] = ZERO + amount % 10
        amount //= 10
        if amount == 0:
            break
    set_return_data(bytes(text)[start:])


@kernel
def require_utf8(text: bytes) -> None:
    missing: u8 = 0
    lowest, highest = 0x80, 0xBF
    for byte in text:
        if missing:
            if not lowest <= byte <= highest:
                raise token_errors.InvalidInstruction
            missing, lowest, highest = missing - 1, 0x80, 0xBF
        elif byte >= 0x80:
            if not 0xC2 <= byte <= 0xF4:
                raise token_errors.InvalidInstruction
            missing = 1 if byte < 0xE0 else 2 if byte < 0xF0 else 3
            # These exclude overlong forms, surrogates and what lies past the last code point.
            lowest = 0xA0 if byte == 0xE0 else 0x90 if byte == 0xF0 else 0x80
            highest = 0x9F if byte == 0xED else 0x8F if byte == 0xF4 else 0xBF
    if missing:
        raise token_errors.InvalidInstruction


@kernel
def append_digit(amount: u64, digit: u8) -> u64:
    longer = amount * 10 + digit - ZERO
    if not ZERO <= digit <= ZERO + 9 or longer >= 2**64:
        raise errors.InvalidArgument
    return longer


@kernel
def parse(text: bytes, decimals: u8) -> u64:
    point = 0
    while point < len(text) and text[point] != POINT:
        point += 1
    end = len(text)
    while end > point + 1 and text[end - 1] == ZERO:
        end -= 1
    places = max(end - point - 1, 0)
    if point + places == 0 or places > decimals or point + decimals > LONGEST:
        raise errors.InvalidArgument

    first = 0 if point else 1
    if text[first] == PLUS:
        if point + decimals == 1:
            raise errors.InvalidArgument
        first += 1
    amount: u64 = 0
    for position in range(first, end):
        if position != point:
            amount = append_digit(amount, text[position])
    for _ in range(decimals - places):
        amount = append_digit(amount, ZERO)
    return amount
