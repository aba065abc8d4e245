"""`sbf build --compatible-with` names each change that would break a deployed program."""

import json

import pytest

import sbf

SOURCE = """\
from enum import Enum
from typing import Annotated, Literal, NamedTuple
from sbf import *
from sbf import system, unchecked

program = Program("Shop111111111111111111111111111111111111111")

class Closed(Exception): ...
class TooDear(Exception): ...
# errors

class Size(Enum):
    Small = 0
    Large = 1

@struct
class Item:
    size: Size
    price: u64

@program.account
class Shelf(Account):
    owner: Pubkey
    item: Item
    count: u32
    reserved: Bytes[Literal[16]]

@program.account
class Sign(Account):
    text: String[Literal[20]]
    tags: Vec[u8, Literal[8]]

@program.event
class Sold(Event):
    price: u64

ANY = unchecked.untied("a test")

class Staff(NamedTuple):
    clerk: Annotated[Account, ANY]
    desk: Annotated[Account, seeds(b"desk", "clerk", "row")]

@program.instruction
def sell(
    owner: Annotated[Signer, ANY],
    shelf: Annotated[Mut[Shelf], seeds(b"shelf", "owner")],
    staff: Staff,
    row: u8,
    limit: u8,
) -> u64:
    return 1
# instructions
"""
MIGRATED = """
class ShelfV1(Account):
    owner: Pubkey
    item: Item
    count: u32
    reserved: Bytes[Literal[16]]

@program.account(version=2, earlier={1: ShelfV1})
class Shelf(Account):
    limit: u64
"""
MIGRATION = """
@program.migration
def add_limit(old: ShelfV1) -> Shelf:
    return Shelf(limit=1)

@program.instruction
def update(
    payer: Mut[Signer],
    shelf: Annotated[Mut[Shelf], ANY, migrate(payer="payer")],
    system_program: system.SystemProgram,
) -> None: ...
"""
WITH_MIGRATION = SOURCE.replace("\n@program.account\nclass Shelf(Account):\n", MIGRATED) + MIGRATION
OWNER, SHELF = (line + "\n" for line in SOURCE.splitlines() if "[Signer" in line or "[Mut" in line)

BREAKS = [
    (
        "    count: u32\n",
        "    first: u8\n    count: u32\n",
        "'count' moves from offset 49 to offset 50",
    ),
    ("    count: u32\n", "", "field 'count' is removed"),
    ("count: u32", "count: i32", "field 'count': its type changes from u32 to i32"),
    ("Literal[16]]\n", "Literal[16]]\n    more: u8\n", "its size changes.*with 'more'"),
    (
        "    size: Size\n    price: u64",
        "    price: u64\n    size: Size",
        "'item': field 'size' moves",
    ),
    ("Literal[20]", "Literal[21]", "account 'Sign': its size grows from 36 to 37"),
    ("Literal[20]", "Literal[19]", "capacity of 'text' shrinks from 20 to 19"),
    ("text: String[Literal[20]", "words: String[Literal[19]", "capacity of 'text' shrinks"),
    ("Sign(", "Board(", "account 'Sign' is removed: no account has its discriminator"),
    ("account\nclass Sign", "account(discriminator=b'1')\nclass Sign", "discriminator of account"),
    (".instruction", ".instruction(discriminator=b'1')", "discriminator of instruction 'sell'"),
    (".event", ".event(discriminator=b'1')", "discriminator of event 'Sold'"),
    ("def sell", "def vend", "instruction 'sell' is removed"),
    (
        "    Large",
        "    Medium = 2\n    Large",
        "number of enum variant 'Large' changes from 1 to 2",
    ),
    ("    Large = 1\n", "", "enum variant 'Large' is removed"),
    ("class Closed(Exception): ...\n", "", "number of error 'TooDear' changes from 6001 to 6000"),
    ('b"shelf"', 'b"rack"', "account 'shelf': its seeds change from .*shelf.* to .*rack"),
    ('"clerk", "row"', '"clerk", "limit"', "account 'staff.desk': its seeds change"),
    ('"clerk", "row"', '"owner", "row"', "account 'staff.desk': its seeds change"),
    (OWNER + SHELF, SHELF + OWNER, "order of accounts changes: 'owner' moves from 0 to 1"),
    ("    row: u8,\n    limit: u8,", "    limit: u8,\n    row: u8,", "order of arguments changes"),
    ("limit: u8", "limit: u16", "argument 'limit': its type changes"),
    ("limit: u8", "limit: u8, more: u8", "do not pass the new argument 'more'"),
    ("staff: Staff", "staff: Staff, p: system.SystemProgram", "do not pass the new account 'p'"),
    ("clerk: Annotated[Account", "clerk: Annotated[Signer", "'staff.clerk': it now has to sign"),
    ("-> u64", "-> u32", "result: its type changes"),
    ("Event):\n", "Event):\n    when: i64\n", "event 'Sold': field 'price' moves"),
    ("Shop1", "Shop2", "the program's address changes"),
]
HARMLESS = [
    ("# errors", "class Late(Exception): ..."),
    ("# instructions", "@program.instruction\ndef rest() -> None: ..."),
    ("# instructions", "@program.account\nclass Till(Account):\n    cash: u64"),
    ("    Large = 1\n", "    Large = 1\n    Huge = 2\n"),
    ("Event):\n    price: u64\n", "Event):\n    price: u64\n    when: i64\n"),
    ("reserved: Bytes[Literal[16]]", "limit: u64\n    reserved: Bytes[Literal[8]]"),
    ("Item", "Goods"),
    ("Annotated[Signer, ANY]", "Account"),
    (SOURCE, WITH_MIGRATION),
]


@pytest.fixture
def check(tmp_path):
    def run(new, old=SOURCE):
        (tmp_path / "shop.py").write_text(old)
        sbf.compile(tmp_path / "shop.py", emit="idl").write(tmp_path / "old.json")
        (tmp_path / "shop.py").write_text(new)
        return sbf.compile(tmp_path / "shop.py", emit="idl", compatible_with=tmp_path / "old.json")

    return run


@pytest.mark.parametrize(("before", "after", "message"), BREAKS, ids=range(len(BREAKS)))
def test_a_break_is_named(check, before, after, message):
    with pytest.raises(sbf.CompileError, match=f"error: incompatible with .*{message}"):
        check(SOURCE.replace(before, after))


@pytest.mark.parametrize(("before", "after"), HARMLESS, ids=range(len(HARMLESS)))
def test_a_harmless_change_passes(check, before, after):
    assert before in SOURCE
    assert check(SOURCE.replace(before, after)).warnings == ""


def test_a_new_name_is_only_a_warning(check):
    warnings = check(SOURCE.replace("owner", "keeper").replace("TooDear", "Costly")).warnings
    assert [line.partition(" is renamed to ")[2] for line in warnings.splitlines()] == [
        "'keeper'",
        "'keeper'",
        "'Costly'",
    ]


def test_a_reserved_amount_is_not_spare_room(check):
    old = SOURCE.replace("reserved: Bytes[Literal[16]]", "reserved: u128")
    with pytest.raises(sbf.CompileError, match="field 'reserved' moves"):
        check(old.replace("reserved: u128", "limit: u64\n    reserved: u64"), old)


def test_an_earlier_version_has_to_be_what_was_deployed(check):
    with pytest.raises(sbf.CompileError, match="'Shelf', field 'count': its type changes"):
        check(
            WITH_MIGRATION.replace("count: u32", "total: i32", 1).replace(
                "limit=1", "limit=1, count=0"
            )
        )
    with pytest.raises(sbf.CompileError, match="the discriminator of account 'Shelf' changes"):
        check(SOURCE, old=WITH_MIGRATION)
    with pytest.raises(sbf.CompileError, match="the earlier version 'ShelfV1' is removed"):
        check(
            WITH_MIGRATION.replace(MIGRATION, "").replace(", earlier={1: ShelfV1}", ""),
            old=WITH_MIGRATION,
        )
    assert check(WITH_MIGRATION, old=WITH_MIGRATION).warnings == ""


def test_the_command_writes_nothing_after_a_break(tool, tmp_path):
    command = "sbf", "build", "shop.py", "--compatible-with", "target/idl/shop.json"
    (tmp_path / "shop.py").write_text(SOURCE)
    assert tool(*command[:3]).returncode == tool(*command).returncode == 0
    files = {path: path.read_bytes() for path in tmp_path.glob("target/*/*")}
    (tmp_path / "shop.py").write_text(SOURCE.replace("u32", "u64").replace("def sell", "def vend"))
    process = tool(*command)
    assert (process.returncode, len(process.stderr.splitlines())) == (1, 2)
    assert files == {path: path.read_bytes() for path in tmp_path.glob("target/*/*")}


@pytest.mark.parametrize("old", [[], {"name": "legacy"}, {"address": "1", "instructions": [{}]}])
def test_a_file_that_is_no_idl(tmp_path, old):
    (tmp_path / "shop.py").write_text(SOURCE)
    (tmp_path / "old.json").write_text(json.dumps(old))
    with pytest.raises(sbf.CompileError, match=r"old\.json:1:1: error: not an Anchor IDL"):
        sbf.compile(tmp_path / "shop.py", emit="idl", compatible_with=tmp_path / "old.json")
