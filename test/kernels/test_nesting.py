"""Items of variable size, and lengths with no bound."""

import pytest

from kernels.declared import CapacityError
from kernels.harness import build, check, complete, machines, refuse
from sbf.run import call

ENTRIES = """
        Name = String[Literal[6]]

        @struct
        class Entry:
            name: Name
            scores: Vec[u16, Literal[3]]
            note: Name | None
            rank: u8

        @struct
        class Table:
            entries: Vec[Entry, Literal[3]]
            pair: Array[Name | None, Literal[2]]
            grid: Vec[Vec[u8, Literal[2]], Literal[3]]
            best: Entry | None
            end: u32
"""
METADATA = """
        @struct
        class Creator:
            name: str
            share: u8

        @struct
        class Metadata:
            uri: str
            creators: Vec[Creator] | None
            extra: tuple[bytes, u8]
            fee: u16
"""


def test_a_list_of_strings():
    check(
        """
        Names = Vec[String[Literal[6]], Literal[4]]

        def main(given: Names, i: u8, suffix: String[Literal[2]]) -> tuple[Names, bool]:
            names = copy(given)
            names.insert(i % 3, names[-1] + suffix)
            names[0] = names.pop() + suffix
            names.append(suffix)
            return names, suffix in given
        """,
        ([["ab", "c"], 1, "é"], (["cé", "cé", "é"], False)),
        ([["abcdef"], 0, "a"], CapacityError),
        ([[], 0, ""], IndexError),
    )


def test_changes_deep_inside_move_all_that_follows():
    check(
        ENTRIES
        + """
        def main(given: Table, name: Name, i: u8) -> Table:
            table = copy(given)
            for entry in table.entries:
                entry.note, entry.name = entry.name if i & 1 else None, name
                if len(entry.scores) < 3:
                    entry.scores.append(i)
                entry.rank ^= 1
            table.pair[i & 1] = table.pair[1 - (i & 1)]
            if len(table.grid) < 3:
                table.grid.insert(0, [i])
            table.grid[-1].clear()
            if table.entries:
                table.best = table.entries.pop(i % len(table.entries))
            if table.best is not None:
                table.best.name = "é"
            return table
        """
    )


def test_a_loop_steps_over_each_item_once():
    source = """
        def main(names: Vec[str]) -> u64:
            return sum(index * len(name.encode()) for index, name in enumerate(names))
    """
    program, vm = build(complete(source)), machines()[0]
    address = vm.load(program.bytes)
    few, many = (call(vm, address, program.interface, [["ab"] * count]) for count in (100, 1000))
    assert (few.value, many.value) == (99 * 100, 999 * 1000)
    assert many.outcome.compute_units < 11 * few.outcome.compute_units


def test_a_loop_sees_earlier_items_change():
    check(
        """
        Names = Vec[String[Literal[6]], Literal[5]]

        def main(given: Names, other: Names) -> tuple[Names, Names]:
            names, seen = copy(given), copy(other)
            seen.clear()
            for index, name in enumerate(names):
                seen.append(name)
                names[0] = other[index] if index < len(other) else ""
            return names, seen
        """
    )


def test_making_them():
    check(
        ENTRIES
        + """
        def main(name: Name, n: u8) -> tuple[Table, Array[Name, Literal[9]], bool]:
            entries: Vec[Entry, Literal[4]] = [Entry(name, [i], None, i) for i in range(n % 5)]
            table = Table(
                copy(entries), [None, name], [[j for j in range(i)] for i in range(3)], None, n
            )
            names: Array[Name, Literal[9]] = [""] * 9
            names[n % 9] = name
            return table, names, table.entries == entries
        """
    )


def test_a_reference_to_another_item_may_move():
    refuse(
        ENTRIES
        + """
        def main(given: Table, i: u8, j: u8) -> u8:
            table = copy(given)
            later = table.entries[i]
            table.entries[j].name = ""
            return later.rank  # refused
        """,
        "may have moved",
    )


def test_lengths_with_no_bound_are_read_in_place():
    check(
        METADATA
        + """
        def total(numbers: Vec[u64]) -> u128:
            return sum(numbers)

        def main(data: Metadata, rows: Vec[Vec[u64]], tag: str | None) -> tuple[u128, u32, bytes]:
            data.fee //= 2
            size = data.fee + data.extra[1]
            if data.creators is not None:
                size += sum(c.share for c in data.creators if c.name != tag)
            fixed: Array[u64, Literal[2]] = [size, 1]
            return sum(total(row) for row in rows) + total(fixed) + total([4]), size, data.extra[0]
        """
    )


def test_they_can_be_built_and_encoded():
    source = complete(
        METADATA
        + """
        from sbf.cpi import encode

        def main(uri: str, given: Vec[Creator], n: u8) -> bytes:
            names: Vec[String[Literal[2]], Literal[2]] = ["ab"]
            creators = [Creator(uri, n), Creator("", 2)]
            first = Metadata(uri, copy(creators), (b"x", n), 3)
            second = Metadata("", copy(given) if n else None, (b"", 0), first.fee + 1)
            first.fee = 5
            return encode(Metadata, first) + encode(Metadata, second) + encode(Vec[str], names)
        """
    )
    vm = machines()[0]
    for level in "02":
        address = vm.load(build(source, level).bytes)
        uri, given = b"\1\0\0\0u", b"\1\0\0\0" + b"\1\0\0\0g\x09"
        first = uri + b"\1\2\0\0\0" + uri + b"\7" + b"\0\0\0\0\2" + b"\1\0\0\0x\7" + b"\5\0"
        second = bytes(4) + b"\1" + given + bytes(5) + b"\4\0"
        result = vm.invoke(address, uri + given + b"\7").return_data
        assert result[4:] == first + second + b"\1\0\0\0\2\0\0\0ab"


def test_no_length_reaches_past_the_data():
    source = "def main(rows: Vec[Vec[str | None]], end: bool) -> u32:\n    return len(rows)\n"
    data = b"\2\0\0\0" + b"\0\0\0\0" + b"\2\0\0\0" + b"\0" + b"\1\2\0\0\0\xc3\xa9" + b"\1"
    vm = machines()[0]
    address = vm.load(build(complete(source)).bytes)
    assert vm.invoke(address, data).return_data == b"\2\0\0\0"
    wrong = [data[:length] for length in range(len(data))]
    wrong += [data[:at] + b"\xff" + data[at + 1 :] for at in range(len(data))]
    assert {vm.invoke(address, each).code for each in wrong} == {5950}


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("copy(data).uri = ''", "no room to grow"),
        ("items: Vec[u8] = [1]; items.append(2)", "no room to grow"),
        ("Metadata('', data.creators, (b'', 0), 0)", "Python would share"),
    ],
)
def test_refusals(body, cause):
    main = f"        def main(data: Metadata) -> None:\n            {body}  # refused\n"
    refuse(METADATA + main, cause)


def test_a_result_needs_a_bound():
    refuse("def main(items: Vec[u8]) -> Vec[u8]:\n    return items  # refused\n", "has no bound")
