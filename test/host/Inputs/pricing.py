"""Kernels with every kind of parameter and result."""

import enum
import math
from typing import Literal

from sbf import (
    Array,
    Bytes,
    Pubkey,
    Vec,
    crypto,
    errors,
    f32,
    f64,
    i8,
    i64,
    i128,
    i256,
    kernel,
    log,
    pda,
    struct,
    u8,
    u16,
    u32,
    u64,
    u256,
)

FEE_SCALE = 10_000


class TooLarge(Exception):
    """the amount is above the limit"""


class Side(enum.Enum):
    BID = "bid"
    ASK = "ask"


@struct
class Order:
    price: u64
    size: u32
    side: Side


Book = Array[Order, Literal[3]]


@kernel
def swap_out(amount: u64, reserve_in: u64, reserve_out: u64, fee_bps: u16) -> u64:
    assert fee_bps <= FEE_SCALE
    net = amount * (FEE_SCALE - fee_bps)
    return net * reserve_out // (reserve_in * FEE_SCALE + net)


@kernel
def withdraw(balance: u64, amount: u64) -> u64:
    if amount > 10**12:
        raise TooLarge
    if amount > balance:
        raise errors.InsufficientFunds
    return balance - amount


@kernel
def mul_div(a: u256, b: u256, c: u256) -> u256:
    return a * b // c


@kernel
def split(a: i128, b: i64, c: i8) -> tuple[i256, i64, bool]:
    return a * b // c, b % c, a < b


@kernel
def spread(variance: f32, days: u64) -> tuple[f64, f32, i128]:
    root = math.sqrt(variance * float(days) / 365.0)
    return root, root, math.floor(root * 1e20)


@kernel
def fill(book: Book, taken: Order, index: u8) -> u64:
    book[index].size -= taken.size
    return book[index].price * taken.size


@kernel
def flip(side: Side) -> Side:
    return Side.ASK if side is Side.BID else Side.BID


@kernel
def repeat(data: bytes, count: u32) -> bytes:
    joined = b""
    for _ in range(count):
        joined += data
    return joined


@kernel
def greet(name: str) -> str:
    log(f"greeting {name}")
    return "hello " + name


@kernel
def push(items: Vec[u16, Literal[4]], item: u16 | None) -> u16 | None:
    if item is None:
        return items.pop() if items else None
    items.append(item)
    return None


@kernel
def digests(a: bytes, b: bytes) -> tuple[Bytes[Literal[32]], Bytes[Literal[32]], bool]:
    return crypto.sha256(a, b), crypto.keccak256(a, b), a < b


@kernel
def derive(seed: bytes, program: Pubkey) -> tuple[Pubkey, u8]:
    return pda.find_program_address((b"vault", seed), program)
