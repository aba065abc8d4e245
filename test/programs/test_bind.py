"""`sbf bind`: a program calls another through a module made from its IDL."""

import inspect
import json

import pytest

import sbf
from sbf.idl.binder import bind
from sbf.testing import VM, Client

CALLEE = """
from enum import Enum
from typing import Annotated, Literal
from sbf import *
from sbf import unchecked
from sbf.system import SystemProgram

program = Program("Shop111111111111111111111111111111111111111")

class Size(Enum):
    Small = 1
    Large = 5

@struct
class Item:
    size: Size
    code: Bytes[Literal[3]]
    prices: Array[u16, Literal[2]]

@program.account
class Shelf(Account):
    owner: Pubkey
    item: Item
    note: String[Literal[20]]
    limit: u64 | None
    tags: Vec[u16, Literal[4]]

@program.instruction
def stock(
    owner: Mut[Signer],
    shelf: Annotated[Mut[Shelf], seeds(b"shelf", "owner"), init(payer="owner")],
    witness: Annotated[Signer | None, unchecked.untied("anyone")],
    system_program: SystemProgram,
    item: Item,
    note: str,
    limit: u64 | None,
    tags: Vec[u16, Literal[4]],
    data: bytes,
) -> u32:
    shelf.owner, shelf.item, shelf.note, shelf.limit = owner.key, copy(item), note, limit
    for tag in tags:
        shelf.tags.append(tag)
    return len(data) + (0 if witness is None else 100)
"""
CALLER = """
from typing import Annotated
import shop_client as shop
from sbf import *
from sbf import unchecked
from sbf.system import SystemProgram

program = Program("Agent11111111111111111111111111111111111111")

@program.instruction
def order(
    agent: Annotated[Mut[SystemAccount], seeds(b"agent")],
    shelf: Annotated[Mut[Account], unchecked.untied("the shop checks it")],
    witness: Signer | None,
    shop_program: shop.ShopProgram,
    system_program: SystemProgram,
) -> u32:
    item = shop.Item(shop.Size.Large, b"abc", [1, 2])
    if witness is not None:
        return shop.stock(agent, shelf, witness, system_program, item, "é", 7, [3, 4], b"xy")
    return shop.stock(agent, shelf, None, system_program, item, "", None, [], b"")

@program.instruction
def read(shelf: Annotated[shop.Shelf, unchecked.untied("any")]) -> u64:
    return shelf.item.prices[1] + len(shelf.note.encode()) + (shelf.limit or 0) + sum(shelf.tags)
"""


@pytest.mark.parametrize("witnessed", [True, False])
def test_calling_through_a_bound_module(tool, tmp_path, witnessed):
    (tmp_path / "shop.py").write_text(CALLEE)
    (tmp_path / "agent.py").write_text(CALLER)
    vm = VM()
    shop = Client(vm, tmp_path / "shop.py")
    (tmp_path / "shop.json").write_text(json.dumps(shop.idl))
    process = tool("sbf", "bind", "shop.json")
    assert (process.stdout, process.stderr) == ("Wrote shop_client.py\n", "")
    agent = Client(vm, tmp_path / "agent.py")

    find = type(vm.payer).find_program_address
    owner = vm.create_account(lamports=10**9, address=find([b"agent"], agent.address)[0])
    shelf, _ = find([b"shelf", bytes(owner)], shop.address)
    result = agent.order(shelf=shelf, witness=vm.create_wallet() if witnessed else None).value
    stored = shop.fetch(shelf)
    assert stored.item == {"size": "Large", "code": list(b"abc"), "prices": [1, 2]}
    expected = (102, "é", 7, [3, 4], 18) if witnessed else (0, "", None, [], 2)
    read = agent.read(shelf=shelf).value
    assert (result, stored.note, stored.limit, stored.tags, read) == expected


def bind_idl(tmp_path, **sections):
    idl = {"address": "1" * 32, "metadata": {"name": "other"}, "instructions": []} | sections
    (tmp_path / "other.json").write_text(json.dumps(idl))
    return bind(tmp_path / "other.json")


def instruction(name, **fields):
    return {"name": name, "discriminator": [1], "accounts": [], "args": []} | fields


def test_names_and_documentation_stay_text(tmp_path):
    lines = ['ends """ early \\', "", "😀\rprint(1)", '"']
    accounts = [{"name": "from"}, {"name": "to", "accounts": [{"name": "count"}]}]
    text, omissions = bind_idl(
        tmp_path,
        instructions=[
            instruction(
                "import",
                docs=lines,
                accounts=accounts,
                args=[{"name": "from", "type": "u8"}, {"name": "cpi", "type": "bool"}],
            ),
            instruction("import_"),
            instruction("bytes"),
        ],
        errors=[{"code": 6000, "name": "None", "msg": '"'}],
        constants=[
            {"name": name, "type": type, "value": value}
            for name, type, value in [
                ("LIMIT", "i64", "-1_000"),
                ("SEED", "bytes", "[97, 98]"),
                ("NOTE", "string", '"a\\"b"'),
                ("KEY", "pubkey", "1" * 32),
                ("STEPS", {"array": ["u16", 2]}, "[1, 300]"),
                ("ODD", "u8", "print(1)"),
                ("IS_ON", "bool", "true"),
            ]
        ],
    )
    module = {"__name__": "other"}
    exec(text, module)
    assert (inspect.getdoc(module["import_"]).strip().split("\n"), omissions) == (lines, [])
    assert list(module["import_"].__annotations__)[:4] == ["from_", "to", "from__", "cpi_"]
    assert module["ToAccounts"]._fields == ("count_",) and {"import__", "bytes_"} <= set(module)
    assert (module["Errors"].None_.code, module["Errors"].None_.__doc__) == (6000, '"')
    constants = [module[name] for name in ("LIMIT", "SEED", "NOTE", "KEY", "STEPS", "ODD", "IS_ON")]
    assert constants == [-1000, b"ab", 'a"b', bytes(32), (1, 300), "print(1)", True]


def test_only_a_type_with_no_layout_is_left_out(tmp_path):
    tree = {"defined": {"name": "Tree"}}
    fields = [{"name": n, "type": t} for n, t in [("key", "u8"), ("a", tree), ("b", "u8")]]
    text, omissions = bind_idl(
        tmp_path,
        instructions=[instruction("plant", args=[{"name": "tree", "type": tree}])],
        accounts=[{"name": "State", "discriminator": [2]}],
        types=[
            {"name": "State", "type": {"kind": "struct", "fields": fields}},
            {"name": "Tree", "type": {"kind": "struct", "fields": [{"vec": tree}]}},
        ],
    )
    assert "class State(Account):\n    key_: u8\n\n" in text and "tree: RawData" in text
    assert [
        line.partition(", because of Tree, which contains itself")[0] for line in omissions
    ] == [
        "the last fields of account State",
        "the type Tree",
        "the type of plant's 'tree' (now Borsh bytes)",
    ]


def test_a_legacy_idl(tool, tmp_path):
    account = {"name": "newOwner", "isMut": True, "isSigner": False}
    state = {"kind": "struct", "fields": [{"name": "lastKey", "type": {"option": "publicKey"}}]}
    idl = {
        "name": "old",
        "instructions": [{"name": "addAmount", "accounts": [account], "args": []}],
        "accounts": [{"name": "Tally", "type": state}],
    }
    (tmp_path / "old.json").write_text(json.dumps(idl))
    assert "give one with --address" in tool("sbf", "bind", "old.json").stderr
    text = tool("sbf", "bind", "old.json", "--address", "1" * 32, "-o", "-").stdout
    for part in (
        '"53753eaca9cdbda9"))\ndef add_amount(',
        "cpi.writable(new_owner)",
        '"7e0b1d212065ef19"))\nclass Tally(Account):\n    last_key: Pubkey | None',
    ):
        assert part in text


SHANK_CALLEE = """
from sbf import *
program = Program("Shank11111111111111111111111111111111111111")

@program.instruction(discriminator=b"\\x2a")
def look(rest: Remaining, extra: u8) -> None:
    log(f"{len(rest)} {sum(account.is_signer for account in rest)} {extra}")
"""
SHANK_CALLER = """
from typing import Annotated
import native_client as native
from sbf import *
from sbf import unchecked
program = Program("Agent11111111111111111111111111111111111111")

@program.instruction
def run(
    user: Signer,
    plain: Annotated[Account, unchecked.untied("any")],
    own: Annotated[Account, seeds(b"own")],
    maybe: Signer | None,
    callee: native.NativeProgram,
) -> None:
    native.newer(plain, None, 1)
    native.newer(user, own, 2)
    native.newer(plain, maybe, 3)
    native.legacy(own, None, 4)
    native.legacy(plain, user, 5)
    native.oldest(plain, None, 6)
"""


def test_a_shank_idl(tool, tmp_path):
    def entry(name, optional, **more):
        account = {"name": "firstOne", "isMut": False, "isSigner": False, "isOptionalSigner": True}
        return more | {
            "name": name,
            "accounts": [account, account | {"name": "second", optional: True}],
            "args": [{"name": "args", "type": "u8"}],
            "discriminant": {"type": "u8", "value": 42},
        }

    (tmp_path / "callee.py").write_text(SHANK_CALLEE)
    (tmp_path / "agent.py").write_text(SHANK_CALLER)
    vm = VM()
    callee = Client(vm, tmp_path / "callee.py")
    state = {"kind": "struct", "fields": [{"name": "kind", "type": "u8"}]}
    idl = {
        "name": "native",
        "instructions": [
            entry("Newer", "isOptional"),
            entry("Legacy", "isOptional", legacyOptionalAccountsStrategy=True),
            entry("Oldest", "optional"),
        ],
        "accounts": [{"name": "State", "type": state}],
        "metadata": {"origin": "shank", "address": str(callee.address)},
    }
    (tmp_path / "native.json").write_text(json.dumps(idl))
    assert "a check that an account is a State" in tool("sbf", "bind", "native.json").stderr
    agent = Client(vm, tmp_path / "agent.py")
    for maybe in None, vm.create_wallet():
        seen = agent.run(user=vm.payer, plain=vm.new_address(), maybe=maybe).outcome.messages
        assert seen == ["2 0 1", "2 2 2", f"2 {maybe is not None:d} 3", "1 1 4", "2 1 5", "1 0 6"]


@pytest.mark.parametrize(
    "sections, cause",
    [
        ({"instructions": [instruction("a(): pass")]}, "is not a name"),
        ({"instructions": [{"name": "a"}]}, "'args' is missing"),
        ({"instructions": [instruction("a", discriminator=[256])]}, "range"),
        ({"instructions": 5}, "not an Anchor IDL"),
        ({"address": "0"}, "base58"),
    ],
)
def test_a_bad_idl(tmp_path, sections, cause):
    with pytest.raises(sbf.CompileError, match=rf"other\.json:1:1: error: .*{cause}"):
        bind_idl(tmp_path, **sections)
