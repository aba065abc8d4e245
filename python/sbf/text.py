"""The text of values in f-strings."""

import math
from typing import Literal

from sbf.containers import Array
from sbf.decorators import inline, kernel
from sbf.intrinsics import scratch
from sbf.pubkey import BASE58_DIGITS, Pubkey
from sbf.scalars import u8, u16, u32, u64, u256

_DIGITS = BASE58_DIGITS.encode()
_Short = Array[u8, Literal[21]]
_Long = Array[u8, Literal[79]]
_Places = Array[u8, Literal[257]]
_Base58 = Array[u8, Literal[45]]


@inline
def _write_decimal(buffer: list[int], number: int) -> int:
    """Fill the end of `buffer`, and give where the digits start. A sign fits before them."""
    for start in range(len(buffer) - 1, 0, -1):
        buffer[start] = ord("0") + number % 10
        number //= 10
        if number == 0:
            break
    buffer[start - 1] = ord("-")
    return start


@kernel
def _write_short(buffer: _Short, number: u64) -> u8:
    return _write_decimal(buffer, number)


@kernel
def _write_long(buffer: _Long, number: u256) -> u8:
    return _write_decimal(buffer, number)


@inline
def _format_short(number: int) -> bytes:
    buffer = scratch(_Short)
    return bytes(buffer[_write_short(buffer, abs(number)) - (number < 0) :])


@inline
def format_int(number: int) -> bytes:
    # The range of `number` often decides this at build time.
    if -(2**64) < number < 2**64:
        return _format_short(number)
    buffer = scratch(_Long)
    return bytes(buffer[_write_long(buffer, abs(number)) - (number < 0) :])


@kernel
def _write_places(buffer: _Places, rest: u256, scale: u256) -> u16:
    """Writes the point and what follows it. Gives their length, or 0 if they never end."""
    buffer[0] = ord(".")
    for place in range(1, scale.bit_length() + 1):
        digit, rest = divmod(rest * 10, scale)
        buffer[place] = ord("0") + digit
        if rest == 0:
            return place + 1
    return 0


@kernel
def _gcd(a: u256, b: u256) -> u256:
    while b:
        a, b = b, a % b
    return a


@inline
def format_fixed(raw: int, scale: int) -> bytes:
    whole, rest = divmod(abs(raw), scale)
    buffer = scratch(_Places)
    length = _write_places(buffer, rest, scale) if rest else 0
    # A scale that divides a power of 10 needs no code for fractions.
    if not _is_decimal(scale) and rest and not length:
        common = _gcd(rest, scale)
        return format_int(raw // common) + b"/" + format_int(scale // common)
    return b"-"[: int(raw < 0)] + format_int(whole) + bytes(buffer[:length])


@inline
def _is_decimal(scale: int) -> bool:
    return math.gcd(scale, 2**256) * math.gcd(scale, 5**110) == scale


@kernel
def _write_base58(buffer: _Base58, key: Pubkey) -> u8:
    limbs: Array[u32, Literal[8]] = [
        int.from_bytes(key[at : at + 4], "big") for at in range(0, 32, 4)
    ]
    # Each division by 58**5 gives five digits.
    for stop in range(45, 0, -5):
        rest = 0
        for place in range(8):
            limbs[place], rest = divmod(rest << 32 | limbs[place], 58**5)
        for place in range(stop - 1, stop - 6, -1):
            rest, digit = divmod(rest, 58)
            buffer[place] = _DIGITS[digit]
    start: u8 = 0
    while start < len(buffer) and buffer[start] == ord("1"):
        start += 1
    for byte in key:  # Each leading zero byte is a digit of its own.
        if byte:
            break
        start -= 1
    return start


@inline
def format_key(key: Pubkey) -> bytes:
    buffer = scratch(_Base58)
    return bytes(buffer[_write_base58(buffer, key) :])
