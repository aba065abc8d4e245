"""Has each type, and names that other languages have taken."""

from enum import Enum
from typing import Literal, NamedTuple

from sbf import (
    Array,
    Bytes,
    Pubkey,
    Simd,
    String,
    Vec,
    crypto,
    errors,
    f32,
    f64,
    grid,
    i8,
    i32,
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
    u128,
    u256,
)
from sbf.fixed import Wad


class Side(Enum):
    Bid = "b"
    Ask = "a"


@struct(layout="c")
class Order:
    Side: Side
    price: u64
    größe: u128
    signed: bool


@struct
class Empty:
    pass


@struct
class Unused:
    int: u16
    nothing: Empty


class Pair(NamedTuple):
    low: i8
    high: f32


@struct
class Listing:
    pair: Pair
    owner: Pubkey
    title: String[Literal[8]]
    sizes: Vec[u16, Literal[3]]
    limit: i32 | None
    cells: Array[Bytes[Literal[2]], Literal[2]]


class TooLarge(Exception):
    """above the "limit" */ ${x} </script>"""


@kernel
def scalars(
    a: i8, b: u32, c: u64, d: f32, e: bool, f: Side
) -> tuple[i8, u32, u64, f64, bool, Side]:
    return a, b, c, d, e, f


@kernel
def wide(a: u256, b: i128) -> i256:
    return a // 4 * b


@kernel
def delete(new: u8, default: u8, this: u8) -> u8:
    if new > 200:
        raise TooLarge
    if default > 200:
        raise errors.InsufficientFunds
    return new + default // this


@kernel
def round(数量: u64) -> u64:
    return 数量 // 10 * 10


@kernel
def größte(book: Array[Order, Literal[2]], index: u8) -> u128:
    book[index].price += 1
    return max(order.größe for order in book)


@kernel
def merge(into: Order, other: Order) -> None:
    into.price += other.price


@kernel
def relist(listing: Listing, size: u16) -> Listing:
    listing.sizes.append(size)
    listing.limit = None
    return Listing(Pair(-1, 0.5), listing.owner, "é", [size], 7, [b"ab", b"cd"])


@kernel
def greet(name: str, data: bytes, pair: tuple[u8, tuple[Pubkey, bool]]) -> tuple[str, bytes]:
    log(f"{name} {pair[1][0]}")
    return name + "!", data[pair[0] :]


@kernel
def memory(values: Vec[u8, Literal[4]], empty: Empty) -> u8 | None:
    return values.pop() if values else None


@kernel
def digests(a: bytes, b: bytes) -> tuple[Bytes[Literal[32]], Pubkey]:
    return crypto.sha256(a, b), pda.find_program_address((a, b"cde"), Pubkey(bytes(32)))[0]


@kernel
def total(rates: Array[Wad, Literal[2]], more: Wad) -> Wad:
    return rates[0] + rates[1] + more


@struct
class Full:
    pass


@struct
class Partial:
    signatures: u8
    note: String[Literal[4]]


Level = Partial | Full
Lanes = Simd[f32, Literal[3]]


@struct(layout="std430")
class Particle:
    mass: f32
    position: Lanes


@kernel
def promote(levels: Vec[Level, Literal[2]], names: Vec[str], title: str | None) -> Level:
    levels.append(Full())
    if title is None:
        return Full()
    return Partial(sum(len(name.encode()) for name in names), title)


@kernel
def move(particle: Particle, by: Lanes) -> Lanes:
    particle.position += by
    return by * particle.mass


@grid.compute(4)
def sums(groups: u32, values: Array[u32, Literal[8]], totals: Array[u64, Literal[2]]) -> None:
    total = grid.shared(Array[u64, Literal[1]])
    total[0] += values[grid.global_id()]
    grid.barrier()
    totals[grid.group_id()] = total[0]
