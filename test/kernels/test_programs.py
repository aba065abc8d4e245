"""Whole kernels of the kinds that authors write."""

import hashlib
import struct
import zlib
from random import Random

from kernels.harness import check, compare
from kernels.oracle import Error, Oracle


def test_swap_out(root):
    source = (root / "examples" / "swap.py").read_text()
    oracle = Oracle(source, "swap_out")
    assert oracle([1000, 1_000_000, 2_000_000, 30]).result == 1992
    assert oracle([1, 1, 1, 10_001]).result == Error("AssertionError")
    assert oracle([0, 0, 1, 0]).result == Error("ZeroDivisionError")
    random = Random(0)
    inputs = [oracle.sample(random) for _ in range(1000)] + [[0, 0, 1, 0], [2**64 - 1] * 3 + [0]]
    compare(source, [(arguments, oracle(arguments)) for arguments in inputs], entry="swap_out")


def test_sha256():
    examples = [b"", b"abc", b"x" * 55, b"y" * 56, bytes(range(200))]
    check(
        r"""
        PRIMES = [n for n in range(2, 312) if all(n % d for d in range(2, n))]
        INITIAL = [math.isqrt(p << 64) & 0xFFFFFFFF for p in PRIMES[:8]]
        ROUND = [int(p ** (1 / 3) % 1 * 2**32) for p in PRIMES]
        MASK = 0xFFFFFFFF
        ZEROS = bytes(64)

        def rotate(x: u32, n: u8) -> u32:
            return (x >> n | x << 32 - n) & MASK

        def compress(state: Array[u32, Literal[8]], block: bytes) -> None:
            w: Array[u32, Literal[64]] = [0] * 64
            for i in range(16):
                w[i] = int.from_bytes(block[4 * i : 4 * i + 4], "big")
            for i in range(16, 64):
                s0 = rotate(w[i - 15], 7) ^ rotate(w[i - 15], 18) ^ w[i - 15] >> 3
                s1 = rotate(w[i - 2], 17) ^ rotate(w[i - 2], 19) ^ w[i - 2] >> 10
                w[i] = (w[i - 16] + s0 + w[i - 7] + s1) & MASK
            a, b, c, d, e, f, g, h = state
            for k, word in zip(ROUND, w):
                t1 = (rotate(e, 6) ^ rotate(e, 11) ^ rotate(e, 25)) + (e & f ^ ~e & g)
                t1 += h + k + word
                t2 = (rotate(a, 2) ^ rotate(a, 13) ^ rotate(a, 22)) + (a & b ^ a & c ^ b & c)
                a, b, c, d, e, f, g, h = (t1 + t2) & MASK, a, b, c, (d + t1) & MASK, e, f, g
            for i, value in enumerate([a, b, c, d, e, f, g, h]):
                state[i] = (state[i] + value) & MASK

        def main(data: bytes) -> Array[u32, Literal[8]]:
            state: Array[u32, Literal[8]] = copy(INITIAL)
            padding = ZEROS[: (55 - len(data)) % 64]
            message = data + b"\x80" + padding + (8 * len(data)).to_bytes(8, "big")
            for start in range(0, len(message), 64):
                compress(state, message[start : start + 64])
            return state
        """,
        *(([data], list(struct.unpack(">8I", hashlib.sha256(data).digest()))) for data in examples),
        samples=5,
    )


def test_crc32():
    check(
        """
        def main(data: bytes) -> u32:
            crc = 0xFFFFFFFF
            for byte in data:
                crc ^= byte
                for _ in range(8):
                    crc = (crc >> 1) ^ (0xEDB88320 & -(crc & 1))
            return crc ^ 0xFFFFFFFF
        """,
        ([b"123456789"], zlib.crc32(b"123456789")),
    )


def test_stable_swap_invariant():
    check(
        """
        def main(balances: Array[u64, Literal[2]], amp: u16) -> u128:
            total = sum(balances)
            if total == 0:
                return 0
            d: u128 = total
            leverage = amp * len(balances)
            for _ in range(64):
                product = d
                for balance in balances:
                    product = product * d // (balance * len(balances))
                previous = d
                d = (leverage * total + product * 2) * d // ((leverage - 1) * d + 3 * product)
                if abs(d - previous) <= 1:
                    return d
            raise ArithmeticError("no convergence")
        """,
        ([[10**9, 10**9], 100], 2 * 10**9),
    )


def test_fixed_point_tick_price_and_logarithm():
    check(
        """
        ONE = 1 << 64
        STEPS = [int(ONE / 1.0001 ** (2**bit / 2)) for bit in range(19)]

        def price_at(tick: i32) -> u128:
            assert -443_636 <= tick <= 443_636
            ratio = ONE
            for bit, step in enumerate(STEPS):
                if abs(tick) >> bit & 1:
                    ratio = ratio * step >> 64
            return ratio if tick <= 0 else ONE * ONE // ratio

        def log2(x: u128) -> i64:
            whole = x.bit_length() - 1
            x = x >> whole - 63 if whole >= 63 else x << 63 - whole
            result = whole - 64 << 16
            for bit in reversed(range(16)):
                x = x * x >> 63
                if x >= ONE:
                    x >>= 1
                    result += 1 << bit
            return result

        def main(tick: i32) -> tuple[u128, i64]:
            price = price_at(tick)
            return price, log2(price)
        """,
        ([0], (2**64, 0)),
    )


def test_sorting_and_searching():
    check(
        """
        Values = Array[i64, Literal[9]]

        def sort(values: Values) -> None:
            for i in range(1, len(values)):
                j = i
                while j > 0 and values[j - 1] > values[j]:
                    values[j - 1], values[j] = values[j], values[j - 1]
                    j -= 1

        def bisect(values: Values, wanted: i64) -> u8:
            low, high = 0, len(values)
            while low < high:
                middle = (low + high) // 2
                if values[middle] < wanted:
                    low = middle + 1
                else:
                    high = middle
            return low

        def main(values: Values, wanted: i64) -> tuple[Values, u8]:
            sort(values)
            return values, bisect(values, wanted)
        """,
        ([[5, -1, 9, 3, 3, 0, 8, -7, 2], 3], ([-7, -1, 0, 2, 3, 3, 5, 8, 9], 4)),
    )


def test_parsing():
    check(
        """
        def varint(data: bytes) -> tuple[u64, bytes]:
            value: u64 = 0
            for i, byte in enumerate(data):
                value |= (byte & 0x7F) << 7 * i
                if byte < 0x80:
                    return value, data[i + 1 :]
            raise ValueError("truncated")

        def decimal(text: bytes) -> i64:
            negative = text[:1] == b"-"
            value: i128 = 0
            for digit in text[negative:]:
                if not ord("0") <= digit <= ord("9"):
                    break
                value = value * 10 + digit - ord("0")
            return -value if negative else value

        def main(data: bytes) -> tuple[u64, i64]:
            length, rest = varint(data)
            return length, decimal(rest[:length])
        """,
        ([b"\x04-1234"], (4, -123)),
        ([b"\xac\x02-9223372036854775808"], (300, -(2**63))),
        ([b"\x7f9223372036854775808"], OverflowError),
        ([b"\xff" * 10], OverflowError),
        ([b"\x80"], ValueError),
    )


def test_euclid_and_newton():
    check(
        """
        def gcd(a: u128, b: u128) -> u128:
            while b:
                a, b = b, a % b
            return a

        def root(n: u128) -> u64:
            x: u128 = n
            y: u128 = (x + 1) // 2
            while y < x:
                x, y = y, (y + n // y) // 2
            return x

        def main(a: u128, b: u128) -> tuple[u128, u64]:
            return gcd(a, b), root(a)
        """,
        ([144, 60], (12, 12)),
    )


def test_order_book():
    check(
        """
        class Side(Enum):
            BID = 0
            ASK = 1

        @struct
        class Order:
            side: Side
            price: u32
            size: u32

            def crosses(self, side: Side, limit: u32) -> bool:
                if self.side == side or not self.size:
                    return False
                return self.price <= limit if side == Side.BID else self.price >= limit

        Book = Array[Order, Literal[4]]

        def main(book: Book, taker: Order) -> tuple[Book, u64]:
            paid = 0
            for maker in book:
                if maker.crosses(taker.side, taker.price):
                    filled = min(maker.size, taker.size)
                    maker.size -= filled
                    taker.size -= filled
                    paid += filled * maker.price
            return book, paid + ceil_div(paid * 25, 10_000)
        """
    )
