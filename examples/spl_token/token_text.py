"""Amounts as decimal text."""

from typing import Literal, NamedTuple

import token_errors
from token_input import set_return_data

from sbf import Array, cold, errors, inline, kernel, u8, u32, u64

ZERO, POINT, PLUS = b"0.+"
LONGEST = 257
LARGEST = 2**64 - 1


@kernel
def return_as_text(amount: u64, decimals: u8) -> None:
    text: Array[u8, Literal[257]] = [0] * LONGEST
    while decimals and amount % 10 == 0:
        amount, decimals = amount // 10, decimals - 1
    for place in range(decimals):
        text[LONGEST - 1 - place] = ZERO + amount % 10
        amount //= 10
    start = LONGEST - decimals
    if decimals:
        start -= 1
        text[start] = POINT
    while start:
        start -= 1
        text[start] = ZERO + amount % 10
        amount //= 10
        if amount == 0:
            break
    set_return_data(bytes(text)[start:])


@cold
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


class Decimal(NamedTuple):
    digits: u64
    """Without the point, and without the zeros that end the fraction."""
    whole: u32
    places: u32
    """How many characters lie before and after the point. A sign counts."""
    has_sign: bool


@inline
def read_digits(text: bytes, start: int, amount: u64) -> tuple[u64, int]:
    """Appends digits to `amount` while they fit, and says where that stopped."""
    for position in range(start, len(text)):
        byte = text[position]
        if not ZERO <= byte <= ZERO + 9 or amount > LARGEST // 10:
            return amount, position
        longer = amount * 10 + (byte - ZERO)
        if longer > LARGEST:
            return amount, position
        amount = longer
    return amount, len(text)


@inline
def refuse(text: bytes) -> Decimal:
    """A number with no digits, which `scale` refuses once the mint has been checked."""
    require_utf8(text)
    return Decimal(0, 0, 0, False)


@kernel
def parse(text: bytes) -> Decimal:
    has_sign = text.startswith(b"+")
    digits, point = read_digits(text, has_sign, 0)
    if point == len(text):
        return Decimal(digits, point, 0, has_sign)
    if text[point] != POINT:
        return refuse(text)
    fraction = text[point + 1 :]
    while fraction.endswith(b"0"):
        fraction = fraction[:-1]
    sign_follows = point == 0 and fraction.startswith(b"+")
    digits, end = read_digits(fraction, sign_follows, digits)
    if end != len(fraction):
        return refuse(text)
    return Decimal(digits, point, end, has_sign or sign_follows)


@kernel
def scale(number: Decimal, decimals: u8) -> u64:
    length = number.whole + decimals
    if number.whole + number.places == 0 or number.places > decimals or length > LONGEST:
        raise errors.InvalidArgument
    if number.has_sign and length == 1:
        raise errors.InvalidArgument
    amount = number.digits
    for _ in range(decimals - number.places):
        if amount > LARGEST // 10:
            raise errors.InvalidArgument
        amount *= 10
    return amount
