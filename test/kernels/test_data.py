"""Arrays, structs, tuples, enums, bytes and addresses."""

import pytest

from kernels.harness import check, refuse


def test_only_a_literal_index_counts_from_the_end():
    check(
        """
        def main(items: Array[u8, Literal[3]], i: i128) -> tuple[u8, u8, u8]:
            items[-2] = 0
            return items[-1], items[i], len(items)
        """,
        ([[1, 2, 3], 1], (3, 0, 3)),
        ([[1, 2, 3], 3], IndexError),
        ([[1, 2, 3], -1], IndexError),
        ([[1, 2, 3], 2**64], IndexError),
        ([[1, 2, 3], -(2**64)], IndexError),
    )


def test_a_large_index_does_not_wrap_when_scaled():
    check(
        """
        def main(items: Array[u64, Literal[2]], i: u64) -> u64:
            items[i] = 7
            return items[0]
        """,
        ([[1, 2], 2**61], IndexError),
        ([[1, 2], 0], 7),
    )


def test_nested_storage_is_packed():
    check(
        """
        SIZE = 3

        @struct
        class Slot:
            live: bool
            amount: i128
            pair: tuple[u8, i16]

        @struct
        class Book:
            tag: u8
            slots: Annotated[Array[Slot], SIZE]
            grid: Array[Array[i8, Literal[3]], Literal[2]]

        def main(book: Book, i: u8) -> Book:
            slot = book.slots[i % SIZE]
            slot.live = not slot.live
            slot.amount >>= 1
            slot.pair = (book.tag, book.grid[i & 1][i % 3])
            book.grid[1][i % 3] = -1
            return book
        """
    )


def test_arrays_larger_than_a_stack_frame():
    check(
        """
        def main(n: u16, i: u16) -> u64:
            items: Array[u64, Literal[1500]] = [7] * 1500
            for k in range(n % 1500):
                items[k] += k
            return copy(items)[i]
        """,
        ([1499, 1498], 1505),
        ([1499, 1499], 7),
        ([0, 1500], IndexError),
        samples=5,
    )


def test_a_display_is_new_on_each_pass():
    check(
        """
        def main(n: u8) -> u64:
            total = 0
            for i in range(3):
                items: Array[u16, Literal[2]] = [1, 2]
                items[n & 1] += n
                total += items[0]
            return total
        """,
        ([4], 15),
    )


def test_tables_are_computed_by_python():
    check(
        """
        SQUARES = [i * i - 50 for i in range(16)]
        POWERS = tuple(10**i for i in range(30))
        TEXT = "héllo".encode()

        def main(i: u8) -> tuple[i16, u128, u8]:
            return SQUARES[i], POWERS[2 * i], TEXT[i % len(TEXT)]
        """,
        ([1], (-49, 100, 0xC3)),
        ([15], IndexError),
    )


@pytest.mark.parametrize(
    "statement", ["TABLE[0] = a", "alias = TABLE; alias[0] = a", "clear(TABLE)"]
)
def test_module_constants_are_read_only(statement):
    refuse(
        f"""
        TABLE: Array[u8, Literal[2]] = [1, 2]

        def clear(items: Array[u8, Literal[2]]) -> None:
            items[0] = 0

        def main(a: u8) -> None:
            {statement}  # refused
        """,
        "read-only|constant",
    )


def test_enums_travel_by_position_and_compute_by_value():
    check(
        """
        class Level(IntEnum):
            HIGH = 1000
            LOW = -1
            NONE = 0

        def main(level: Level, value: i64) -> tuple[i16, bool, bool, Level]:
            return level + 1, level < Level.NONE, bool(level), Level(value)
        """,
        (["HIGH", -1], (1001, False, True, "LOW")),
        (["NONE", 1000], (1, False, False, "HIGH")),
        (["LOW", 1], ValueError),
    )


def test_a_plain_enum_member_is_true_whatever_its_value():
    check(
        """
        class State(Enum):
            OFF = 0
            ON = 1

        def main(state: State) -> tuple[u8, bool, u8]:
            return 1 if state else 0, state is State.ON, state.value
        """,
        (["OFF"], (1, False, 0)),
    )


def test_slices_clamp():
    check(
        """
        def main(data: bytes, a: i128, b: i64) -> tuple[bytes, bytes, bytes, bytes]:
            return data[a:b], data[a:], data[:b], data[-2:]
        """,
        ([b"abcde", 1, 3], (b"bc", b"bcde", b"abc", b"de")),
        ([b"abcde", 3, 1], (b"", b"de", b"a", b"de")),
        ([b"abcde", -2, -1], (b"d", b"de", b"abcd", b"de")),
        ([b"a", -(2**100), 2**62], (b"a", b"a", b"a", b"a")),
        ([b"a", 2**64, 0], (b"", b"", b"", b"a")),
    )


def test_indexing_bytes():
    check(
        """
        def main(data: bytes, i: i64) -> tuple[u8, u8]:
            return data[-2], data[i]
        """,
        ([b"\x01\xff", 1], (1, 255)),
        ([b"a", 0], IndexError),
        ([b"ab", 2], IndexError),
        ([b"ab", -1], IndexError),
    )


def test_bytes_order_like_a_dictionary():
    check(
        """
        def main(a: bytes, b: bytes) -> tuple[bool, bool, bool, bool]:
            return a < b, a == b, a >= b, not a
        """,
        ([b"", b"\0"], (True, False, False, True)),
        ([b"\x80", b"\x7f\xff"], (False, False, True, False)),
        ([b"\x01" + bytes(8), bytes(7) + b"\x02\x00"], (False, False, True, False)),
        ([b"x" * 100, b"x" * 100], (False, True, True, False)),
        samples=200,
    )


def test_addresses():
    check(
        """
        ADMIN = Pubkey("11111111111111111111111111111112")

        def main(a: Pubkey, b: Pubkey) -> tuple[bool, Pubkey, u8]:
            return a == ADMIN, a if a < b else b, b[31]
        """,
        ([bytes(31) + b"\x01", b"\x01" + bytes(31)], (True, bytes(31) + b"\x01", 0)),
        samples=200,
    )


def test_concatenation():
    check(
        """
        def main(a: bytes, n: u16) -> tuple[bytes, Bytes[Literal[4]]]:
            return b"<" + a + a[1:] + b">", b"id" + n.to_bytes(2, "big")
        """,
        ([b"ab", 258], (b"<abb>", [105, 100, 1, 2])),
    )


def test_bytes_are_values():
    check(
        """
        @struct
        class Tag:
            text: Bytes[Literal[2]]

        def main(tag: Tag, n: u8) -> tuple[bytes, bytes, bytes]:
            before = tag.text
            tag.text = tag.text[1:] + tag.text[:1]
            previous = current = b"0"
            for i in range(n % 4):
                previous = current
                current = i.to_bytes(1, "little")
            return before, tag.text, previous + current
        """,
        ([{"text": b"ab"}, 3], (b"ab", b"ba", b"\x01\x02")),
    )


def test_a_fixed_length_is_checked():
    check(
        """
        def main(data: bytes) -> Bytes[Literal[2]]:
            return data[1:3]
        """,
        ([b"abc"], [98, 99]),
        ([b"ab"], ValueError),
    )


def test_to_bytes():
    check(
        """
        def main(a: i64, b: i64) -> tuple[bytes, bytes]:
            return a.to_bytes(3, "little"), b.to_bytes(3, "big", signed=True)
        """,
        ([0x010203, -2], (b"\x03\x02\x01", b"\xff\xff\xfe")),
        ([2**24, 0], OverflowError),
        ([-1, 0], OverflowError),
        ([0, 2**23], OverflowError),
    )


def test_from_bytes_takes_short_slices():
    check(
        """
        def main(data: bytes) -> tuple[u64, u128, i32, i32]:
            return (int.from_bytes(data[:8], "little"), int.from_bytes(data[1:12], "big"),
                    int.from_bytes(data[:3], "little", signed=True),
                    int.from_bytes(data[:3], "big", signed=True))
        """,
        ([b""], (0, 0, 0, 0)),
        ([b"\x01\xff"], (0xFF01, 255, -255, 511)),
    )


def test_tuples():
    check(
        """
        def order(pair: tuple[i8, u64]) -> tuple[tuple[i128, i128], bool]:
            a, b = pair
            return ((a, b), False) if a <= b else ((b, a), True)

        def main(pair: tuple[i8, u64]) -> tuple[i8, bool, bool]:
            (low, _), swapped = order(pair)
            return low, swapped, pair == (pair[-1], 3)
        """,
        ([(3, 3)], (3, False, True)),
        ([(3, 2)], (2, True, False)),
    )
