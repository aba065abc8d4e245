"""A module from `sbf bind` writes and reads every type of an IDL as its bytes are specified."""

import json
import os
import struct
import subprocess
import sys
from pathlib import Path
from random import Random

import pytest
from solders.pubkey import Pubkey

import sbf
from sbf.idl.binder import bind
from sbf.testing import Client, InstructionError, readonly, writable

ADDRESS = "Echo111111111111111111111111111111111111111"


def defined(name, *generics):
    kinds = [
        {"kind": "const", "value": str(each)}
        if isinstance(each, int)
        else {"kind": "type", "type": each}
        for each in generics
    ]
    return {"defined": {"name": name, "generics": kinds}}


def named(**types):
    return [{"name": name, "type": type} for name, type in types.items()]


def record(name, fields, **more):
    return {"name": name, "type": {"kind": "struct", "fields": fields}} | more


def enum(name, **variants):
    listed = [{"name": variant, "fields": fields} for variant, fields in variants.items()]
    return {"name": name, "type": {"kind": "enum", "variants": listed}}


ZERO_COPY = {"serialization": "bytemuckunsafe", "repr": {"kind": "c"}}
ARGUMENTS = named(
    order=defined("Order"),
    pair=defined("Pair"),
    amount=defined("Amount"),
    ring=defined("Ring", "u16", 2),
    names={"vec": "string"},
    twice={"option": {"option": "u8"}},
    only=defined("Only"),
    slot=defined("Slot"),
)
IDL = {
    "address": ADDRESS,
    "metadata": {"name": "echo", "spec": "0.1.0"},
    "instructions": [
        {"name": "take", "discriminator": [7], "accounts": [], "args": ARGUMENTS},
        {
            "name": "pass",
            "discriminator": [8],
            "accounts": [
                {
                    "name": "side",
                    "accounts": [
                        {"name": "owner", "signer": True},
                        {"name": "extra", "optional": True, "writable": True, "signer": True},
                    ],
                },
                {"name": "spare", "optional": True},
            ],
            "args": [],
        },
        {
            "name": "reflect",
            "discriminator": [9],
            "accounts": [],
            "args": named(orders={"vec": defined("Order")}),
            "returns": {"vec": defined("Order")},
        },
        *(
            {
                "name": name,
                "discriminator": [10 + n],
                "accounts": [],
                "args": named(it=type),
                "returns": type,
            }
            for n, (name, type) in enumerate(
                [("text", "string"), ("maybe", {"option": "bytes"}), ("order", defined("Order"))]
            )
        ),
    ],
    "accounts": [
        {"name": name, "discriminator": [number] * 8}
        for number, name in enumerate(("Book", "Pool", "Packed", "Mode"))
    ],
    "events": [{"name": "Pair", "discriminator": [5]}],
    "types": [
        enum("Order", Market=[], Limit=named(price="u64", note="string"), Pegged=["i8", "bool"]),
        enum("Only", One=["u8"]),
        enum("Mode", Off=[], On=["u16"]),
        record("Pair", ["u8", "i16"]),
        {"name": "Amount", "type": {"kind": "type", "alias": "u32"}},
        record(
            "Ring",
            named(items={"array": [{"generic": "T"}, {"generic": "N"}]}),
            generics=[{"kind": "type", "name": "T"}, {"kind": "const", "name": "N"}],
        ),
        record("Slot", named(tag="u8", size="u32"), repr={"kind": "c"}),
        record("Book", ARGUMENTS + named(last="u64")),
        record("Pool", named(flag="u8", slot=defined("Slot"), liquidity="u128"), **ZERO_COPY),
        record(
            "Packed",
            named(flag="u8", liquidity="u128"),
            serialization="bytemuck",
            repr={"kind": "c", "packed": True},
        ),
    ],
}
BORSH = b"".join(
    [
        b"\1" + struct.pack("<QI", 500, 2) + b"hi",
        struct.pack("<Bh", 3, -4),
        struct.pack("<I", 70_000),
        struct.pack("<HH", 5, 6),
        struct.pack("<II", 2, 1) + b"a" + struct.pack("<I", 0),
        b"\1\0",
        b"\0\x09",
        struct.pack("<BI", 1, 2),
    ]
)
ECHO = f"""
from sbf import *
from sbf.unchecked import address_of, syscalls

program = Program("{ADDRESS}")

@program.fallback
def echo(rest: Remaining, data: RawData) -> None:
    for account in rest:
        log(f"{{account.key}} {{account.is_writable}} {{account.is_signer}}")
    body = data[1:]
    syscalls.sol_set_return_data(address_of(body), len(body))
"""
CALLER = """
from typing import Annotated

import echo_client as echo
from sbf import Mut, Program, Remaining, Signer, u16, u32, u64, u128, unchecked

program = Program("Agent11111111111111111111111111111111111111")
ANY = unchecked.untied("a test")

@program.instruction
def take(echo_program: echo.EchoProgram) -> None:
    echo.take(
        echo.OrderLimit(500, "hi"),
        echo.Pair(3, -4),
        70_000,
        echo.RingU162([5, 6]),
        ["a", ""],
        echo.SomeOptionU8(None),
        echo.Only(echo.OnlyTag.Only, 9),
        echo.Slot(1, 2),
    )

@program.instruction
def forward(echo_program: echo.EchoProgram, book: Annotated[echo.Book, ANY]) -> None:
    echo.take(
        book.order, book.pair, book.amount, book.ring, book.names, book.twice, book.only, book.slot
    )

@program.instruction
def relay(
    echo_program: echo.EchoProgram, owner: Signer, extra: Mut[Signer] | None, rest: Remaining
) -> None:
    echo.pass_(echo.SideAccounts(owner, extra), None, rest)

@program.instruction
def reflect(echo_program: echo.EchoProgram, price: u64) -> u64:
    last = echo.reflect([echo.OrderMarket(), echo.OrderLimit(price, "x")])[1]
    order = echo.order(last)
    assert echo.text("é") == "é" and echo.maybe(None) is None and echo.maybe(b"ab") == b"ab"
    return order.price if isinstance(order, echo.OrderLimit) else 0

@program.instruction
def read(
    book: Annotated[echo.Book, ANY],
    pool: Annotated[echo.Pool, ANY],
    packed: Annotated[echo.Packed, ANY],
    mode: Annotated[echo.Mode, ANY],
) -> tuple[u64, u32, u128, u128, u16]:
    value = mode.value
    level = value.field0 if isinstance(value, echo.ModeDataOn) else 0
    return book.last, pool.slot.size, pool.liquidity, packed.liquidity, level
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bind")
    (folder / "echo.json").write_text(json.dumps(IDL))
    text, omissions = bind(folder / "echo.json")
    assert omissions == []
    for name, contents in ("echo_client", text), ("echo", ECHO), ("agent", CALLER):
        (folder / f"{name}.py").write_text(contents)
    return folder


@pytest.mark.parametrize("opt", ["0", "2"])
def test_calls_and_accounts(vm, folder, opt):
    echo = vm.load(sbf.compile(folder / "echo.py"), Pubkey.from_string(ADDRESS))
    agent = Client(vm, folder / "agent.py", opt=opt)

    def create(number, data):
        return vm.create_account(bytes([number]) * 8 + data, owner=echo)

    book = create(0, BORSH + struct.pack("<Q", 99))
    assert agent.take().outcome.return_data == BORSH
    assert agent.forward(book=book).outcome.return_data == BORSH
    assert agent.reflect(price=12).value == 12

    wide = (2**100 + 1).to_bytes(16, "little")
    others = {
        "pool": create(1, struct.pack("<B3xB3xI4x", 1, 2, 77) + wide),
        "packed": create(2, b"\1" + wide),
        "mode": create(3, b"\1\x2c\1"),
    }
    assert agent.read(book=book, **others).value == (99, 77, 2**100 + 1, 2**100 + 1, 300)
    for damaged in b"\3" + BORSH[1:] + bytes(8), BORSH + bytes(7):
        with pytest.raises(InstructionError, match=r"^AccountDidNotDeserialize"):
            agent.read(book=create(0, damaged), **others)

    owner, extra, one, two = (vm.create_wallet() for _ in range(4))
    for given, seen in (extra, f"{extra} True True"), (None, f"{echo} False False"):
        receipt = agent.relay(owner=owner, extra=given, remaining=[writable(one), readonly(two)])
        assert receipt.outcome.messages == [
            f"{owner} False True",
            seen,
            f"{echo} False False",
            f"{one} True False",
            f"{two} False False",
        ]


def test_the_module_passes_mypy(folder):
    environment = os.environ | {"MYPYPATH": str(Path(sbf.__file__).parents[1])}
    command = [sys.executable, "-m", "mypy", "--strict", "echo_client.py", "agent.py"]
    process = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert process.returncode == 0, process.stdout


def damage(part, random):
    """Replaces or removes one thing somewhere in a list or a dict."""
    key = random.choice(list(part) if isinstance(part, dict) else range(len(part)))
    if isinstance(part[key], dict | list) and part[key] and random.random() < 0.85:
        damage(part[key], random)
    elif random.random() < 0.2:
        del part[key]
    else:
        names = ["class", "a b", "__x__", "9", "é", '")\nraise SystemExit #', "Order", "u8", "Enum"]
        part[key] = random.choice([*names, *names, None, -1, 1.5, True, [], {}, defined("Book")])


def test_a_damaged_idl_gives_a_module_or_an_error(tmp_path, fuzz_scale):
    bound = 0
    for seed in range(150 * fuzz_scale):
        idl = json.loads(json.dumps(IDL))
        damage(idl, Random(seed))
        (tmp_path / "echo.json").write_text(json.dumps(idl))
        try:
            text, _ = bind(tmp_path / "echo.json")
        except sbf.CompileError as error:
            assert "echo.json:1:1: error: " in str(error)
            continue
        exec(text, {"__name__": __name__})
        bound += 1
    assert bound
