"""Everyday Python. Each `case` must give in the VM what it gives in CPython."""

import enum
from collections.abc import Callable
from typing import Annotated, Final, Literal, NamedTuple, Self

from sbf import Array, Bytes, Pubkey, String, Vec, copy, i64, kernel, log, struct, u8, u32, u64

Case = Callable[[int, int, bytes], int]
CASES: list[Case] = []
Row = Array[u32, Literal[6]]
Digest = Bytes[Literal[4]]


def case(function: Case) -> Case:
    CASES.append(kernel(function))
    return CASES[-1]


class Tier(enum.IntEnum):
    LOW = 1
    MIDDLE = 5
    HIGH = 30

    def double(self) -> u8:
        return self * 2


class Span(NamedTuple):
    start: u8
    stop: u32 = 300

    @property
    def length(self) -> i64:
        return self.stop - self.start


@struct
class Order:
    price: u32
    size: u32 = 1

    @classmethod
    def free(cls, size: u32) -> Self:
        return cls(0, size)

    @staticmethod
    def fee(size: u32) -> u32:
        return size // 3

    @property
    def value(self) -> u64:
        return self.price * self.size

    @value.setter
    def value(self, value: u64) -> None:
        self.size = value // self.price


@struct
class Book:
    orders: Array[Order, Literal[8]]
    tag: Digest

    @property
    def label(self) -> Digest:
        return self.tag

    def best(self) -> Order:
        best = self.orders[0]
        for order in self.orders:
            if order.price > best.price:
                best = order
        return best


FEES: Final = {Tier.LOW: 30, Tier.HIGH: -5}
LIMITS = {b"ab": (1, 2), b"": (3, 400)}
WORDS = (b"zero", b"one", b"three")
SQUARES: Row = [n * n for n in range(6)]
CUBES = [[n**3, -n] for n in range(20)]
ORDERS = [Order(n, n + 1) for n in range(5)]
PRIMES = frozenset({2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47, 53, 59, 61})
KEYS = [Pubkey(bytes([n]) * 32) for n in range(3)]


@kernel
def fold(row: Row) -> i64:
    return sum(item * 1000**place for place, item in enumerate(row))


@kernel
def make_row(a: u8, b: u8) -> Row:
    return [(a * n + b) % 7 for n in range(6)]


@kernel
def make_book(a: u8, b: u8) -> Book:
    return Book([Order((a * n + b) % 11 + 1, n) for n in range(8)], b"abcd")


@kernel
def mix(digest: Digest) -> Digest:
    return (int.from_bytes(digest, "little") * 31 % 2**32).to_bytes(4, "big")


@kernel
def exchange(first: Digest, second: Digest) -> tuple[Digest, Digest]:
    return second, first


@kernel
def tail(book: Book, start: u8) -> bytes:
    return book.tag[start:]


@kernel
def same(data: bytes) -> bytes:
    return data


@kernel
def bump(row: Row) -> u32:
    row[5] += 1
    return row[0]


@case
def comprehension_sees_changes(a: u8, b: u8, data: bytes) -> i64:
    row = make_row(a, b)
    return fold(list(bump(row) + item for item in row))


@case
def bytes_through_a_call_and_round_a_loop(a: u8, b: u8, data: bytes) -> i64:
    previous = current = b""
    for byte in data:
        previous, current = current, same(bytes([byte, a]))
    return int.from_bytes(previous + current, "big")


@case
def parsed_at_build_time(a: u8, b: u8, data: bytes) -> i64:
    key = Pubkey("TokenkegQfeZyiNwAJbNbGKPFXCWuBvf9Ss623VQ5DA")
    return key[a] + bytes.fromhex("00ff10")[b] + int.bit_length(a * b)


@struct
class Note:
    title: String[Literal[8]]
    limit: u8 | None
    orders: Vec[Order, Literal[4]]
    best: Order | None
    tag: Digest


@kernel
def find(data: bytes, wanted: int) -> int | None:
    for place, byte in enumerate(data):
        if byte == wanted:
            return place
    return None


@kernel
def weigh(note: Note) -> i64:
    total = len(note.title.encode()) + 10 * (note.limit or 0) + note.tag[3]
    if note.best is not None:
        total += 7 * note.best.value
    return total + sum(order.value * 1000 * (n + 1) for n, order in enumerate(note.orders))


@case
def optionals(a: u8, b: u8, data: bytes) -> i64:
    least = None
    for byte in data:
        if byte > a and (least is None or byte < least):
            least = byte
    place = find(data, b)
    match place:
        case None:
            return -1 if least == place else (least or 0)
        case 0:
            return 1000 + (least != 97)
    return place * 10 + least  # type: ignore[operator]


@case
def vectors(a: u8, b: u8, data: bytes) -> i64:
    items: Vec[u8, Literal[12]] = [byte for byte in data if byte > a]
    items.insert(a - 2, b)
    for item in items:
        if item == b and len(items) < 4:
            items.append(b ^ (len(items) & 1))
    last = items.pop()
    if a in items:
        items.remove(a)
    total = sum(item * 7**n for n, item in enumerate(reversed(items))) + items.pop(0)
    return total * 1000 + last + (items == [b, b]) + max(items)


@case
def struct_of_variable_length(a: u8, b: u8, data: bytes) -> i64:
    note = Note("", None, [Order(a)], None, b"wxyz")
    tag, before = note.tag, copy(note)
    for byte in data[:3]:
        note.orders.append(Order(byte, b))
        note.limit = byte if byte > a else None
    note.title = f"{a}/{b}" if a else "none"
    if b > 2:
        note.best = note.orders.pop(a % 2)
        note.best.size += 1
    log(note.title + "!")
    return weigh(note) + tag[0] + (note == before) + weigh(before)


@case
def variable_length_from_the_previous_round(a: u8, b: u8, data: bytes) -> i64:
    note = Note("a", b, [Order(a)], None, b"wxyz")
    other = copy(note)
    for _ in data[:3]:
        other = copy(other)
        note = Note(
            note.title + "b", note.limit, copy(note.orders), Order(len(note.orders)), note.tag
        )
        note.orders = [Order(order.size, order.price) for order in note.orders]
    return weigh(note) * 3 + weigh(other)


@case
def reductions(a: u8, b: u8, data: bytes) -> i64:
    row = make_row(a, b)
    return sum(row, 5) + 100 * max(row) + 1000 * min(x + y for x in row for y in data if y != a)


@case
def any_and_all_stop_early(a: u8, b: u8, data: bytes) -> i64:
    return any(a // x > 1 for x in data) + 2 * all(b % x for x in make_row(a, b))


@case
def iterators(a: u8, b: u8, data: bytes) -> i64:
    total = 0
    for place, (x, y) in enumerate(zip(reversed(make_row(a, b)), data, strict=False), start=b):
        total += place * x - y
    return total + sum(n * n for n in reversed(range(a, b, 3)))


@case
def run_time_step(a: u8, b: u8, data: bytes) -> i64:
    return sum(range(a, 20, b - 2)) + 100_000 * (a in range(9, b, len(data) - 2))


@case
def comprehension_reads_its_predecessor(a: u8, b: u8, data: bytes) -> i64:
    row: Row = make_row(a, b)
    for _ in range(len(data)):
        row = [(row[5 - n] + row[0]) % 10 for n in range(6)]
    return fold(row)


@case
def nested_comprehension(a: u8, b: u8, data: bytes) -> i64:
    grid: Annotated[Array[Row], 5] = [[a * y + x for x in range(6)] for y in range(5)]
    grid[1][2] = 999
    a = [a for a in range(9) if a % 2][b % 4] + a % 2
    return fold(grid[b % 5]) // 7 + a


@case
def walrus(a: u8, b: u8, data: bytes) -> i64:
    found = -1
    if (gap := a - b) > 2 or any((found := x) > b for x in data):
        return gap * 1000 + found
    return found


@case
def variable_outlives_its_loop(a: u8, b: u8, data: bytes) -> i64:
    for step in range(1, 9):
        is_odd = (a + step) % 2 == 1
        if step * a > b:
            break
    return step * 2 + is_odd


@case
def slices_of_arrays(a: u8, b: u8, data: bytes) -> i64:
    row = make_row(a, b)
    before = row[:]
    row[0] = 9
    rotated: Row = before[2:] + row[:2]
    return fold(rotated[::-1]) + sum(row[a - 3 : b - 3]) + (3 in row[:a])


@case
def slices_of_structs(a: u8, b: u8, data: bytes) -> i64:
    book = make_book(a, b)
    for order in book.orders[a:b]:
        order.size += 10
    return sum(order.value for order in book.orders)


@case
def stars(a: u8, b: u8, data: bytes) -> i64:
    first, *middle, last = make_row(a, b)
    return fold([last, *middle, first]) + Order(*divmod(a, 7)).value


@case
def searching(a: u8, b: u8, data: bytes) -> i64:
    row = make_row(a, b)
    return row.count(a) + 10 * row.index(3) + 100 * (a in PRIMES) + 200 * (b + 1 not in data)


@case
def ordering(a: u8, b: u8, data: bytes) -> i64:
    long: Array[u8, Literal[20]] = [a if n == 18 else 3 for n in range(20)]
    low = min((a, b), (b, 3), (3, len(data)))
    return (long < [3] * 20) + 2 * (long == [b] * 20) + 4 * ((a, data) >= (b, b"ab")) + 8 * low[1]


@case
def bytes_methods(a: u8, b: u8, data: bytes) -> i64:
    joined = b", ".join((data[:2], bytes([a, b + 1]), WORDS[a % 3][-1:]))
    flags = data.startswith(b"ab") + 2 * data.endswith(WORDS[b % 3]) + 4 * (b"bc" in data)
    return int.from_bytes(joined[-7:], "big") * 8 + flags


@case
def byte_arrays(a: u8, b: u8, data: bytes) -> i64:
    buffer: Array[u8, Literal[11]] = [n * 3 for n in range(11)]
    before = bytes(buffer)
    buffer[a % 11] = b
    return int.from_bytes(before[::-1][:3] + bytes(buffer[a:b])[:4], "little")


@case
def bytes_keep_their_value(a: u8, b: u8, data: bytes) -> i64:
    book = make_book(a, b)
    old, part = book.label, tail(book, a % 4)
    book.tag = mix(book.tag)
    return int.from_bytes(old[:2] + part[:2] + book.label[:2], "big")


@case
def bytes_round_a_loop(a: u8, b: u8, data: bytes) -> i64:
    current = previous = other = bytes([a, b, 1, 2])
    for _ in data:
        previous, current = current, mix(current)
        other, previous = exchange(previous, other)
    return int.from_bytes(previous[:2] + current[:2] + other[:3], "big")


@case
def returned_reference(a: u8, b: u8, data: bytes) -> i64:
    book = make_book(a, b)
    book.best().size += 100
    book.orders[0] = copy(book.best())
    return sum(order.value * (place + 1) for place, order in enumerate(book.orders))


@case
def members(a: u8, b: u8, data: bytes) -> i64:
    order = Order.free(a)
    order.price = b
    order.value += 1000
    return order.size + order.fee(b) + Span(a).length * Span(stop=b, start=1)[1]


@case
def enums(a: u8, b: u8, data: bytes) -> i64:
    return sum(tier for tier in Tier if tier > b) + 100 * Tier(a).double() + len(Tier)


@case
def dicts(a: u8, b: u8, data: bytes) -> i64:
    tier = (Tier.LOW, Tier.MIDDLE, Tier.HIGH)[a % 3]
    total = sum(key * fee for key, fee in FEES.items()) + LIMITS.get(data, (0, b))[1]
    return total + (data in LIMITS) + 1000 * FEES[tier]


@case
def tables(a: u8, b: u8, data: bytes) -> i64:
    row = SQUARES if a > b else make_row(a, b)
    return fold(row) + CUBES[a][b % 2] + ORDERS[b % 5].value + KEYS[a % 3][31]


@case
def patterns(a: u8, b: u8, data: bytes) -> i64:
    match Order(a, b), data[:1]:
        case Order(0 | 1, size), b"":
            return size
        case Order(size=5) as order, _ if order.price > 2:
            return -order.price
        case _, first:
            return len(first) + 1000
    return 0


@case
def logs(a: u8, b: u8, data: bytes) -> i64:
    for word in ("one", "two"):
        log(word if a > b else "neither")
    return ord("a")
