"""The program that `--entry` builds around a kernel, and the Borsh codec that talks to it."""

import pytest

from kernels.harness import LEVELS, build, check, complete
from sbf.borsh import BorshError, Codec
from sbf.run import call

SOURCE = """
class Side(Enum):
    BUY = 5
    SELL = 9

@struct
class Order:
    side: Side
    open: bool

def main(a: i16, orders: Array[Order, Literal[2]], data: bytes, last: tuple[u8, bool]) -> bytes:
    return data
"""
GOOD = bytes.fromhex("feff 0001 0100 02000000 6869 0701")
TYPES = [
    {"name": "Side", "type": {"kind": "enum", "variants": [{"name": "BUY"}, {"name": "SELL"}]}},
    {
        "name": "Order",
        "type": {
            "kind": "struct",
            "fields": [
                {"name": "side", "type": {"defined": {"name": "Side"}}},
                {"name": "open", "type": "bool"},
            ],
        },
    },
]
ORDER = {"defined": {"name": "Order"}}


def patched(offset, data):
    return GOOD[:offset] + data + GOOD[offset + len(data) :]


@pytest.mark.parametrize("level", LEVELS)
def test_malformed_data_is_a_named_error(vm, level):
    program = build(complete(SOURCE), level)
    address = vm.load(program.bytes)
    assert vm.invoke(address, GOOD).return_data == b"\x02\0\0\0hi"
    codes = {error["name"]: error["code"] for error in program.interface["errors"]}
    malformed = [GOOD[:length] for length in range(len(GOOD))] + [GOOD + b"\0"]
    malformed += [patched(offset, b"\x02") for offset in (2, 3, 4, 5, 13)]
    malformed += [patched(6, size.to_bytes(4, "little")) for size in (1, 3, 2**31, 2**32 - 1)]
    for data in malformed:
        assert vm.invoke(address, data).code == codes["InvalidInstructionData"], data.hex()


def test_accounts_do_not_disturb_the_arguments(vm):
    address = vm.load(build(complete(SOURCE)).bytes)
    account = vm.create_account(b"odd")
    assert vm.invoke(address, GOOD, [account, vm.payer, account]).return_data == b"\x02\0\0\0hi"


def test_the_interface():
    interface = build(complete(SOURCE)).interface
    assert (interface["name"], interface["returns"]) == ("main", "bytes")
    assert [(argument["name"], argument["type"]) for argument in interface["args"]] == [
        ("a", "i16"),
        ("orders", {"array": [ORDER, 2]}),
        ("data", "bytes"),
        ("last", {"tuple": ["u8", "bool"]}),
    ]
    assert all(entry in interface["types"] for entry in TYPES)


def test_no_arguments_and_no_result():
    check("def main() -> None:\n    log('only this')\n", ([], None))


def test_a_result_too_long_to_return_is_an_error_not_a_fault(vm):
    program = build(complete("def main(data: bytes) -> bytes:\n    return data\n"))
    address = vm.load(program.bytes)
    assert call(vm, address, program.interface, [bytes(1020)]).value == bytes(1020)
    result = call(vm, address, program.interface, [bytes(1021)])
    assert result.error in [error["name"] for error in program.interface["errors"]]


@pytest.mark.parametrize(
    "type, value, encoded",
    [
        ("i16", -2, "feff"),
        ("u128", 2**64, "00" * 8 + "01" + "00" * 7),
        ("bool", True, "01"),
        ("f32", 1.5, "0000c03f"),
        ("bytes", b"hi", "020000006869"),
        ("pubkey", bytes(range(32)), bytes(range(32)).hex()),
        ({"array": ["u16", 2]}, [1, 2], "01000200"),
        ({"tuple": ["u8", ORDER]}, (7, {"side": "SELL", "open": False}), "070100"),
    ],
)
def test_encoding(type, value, encoded):
    assert Codec(TYPES).encode(type, value).hex() == encoded
    assert Codec(TYPES).decode(type, bytes.fromhex(encoded)) == value


@pytest.mark.parametrize(
    "type, value, message",
    [
        ("u8", 256, "x: 256 does not fit u8, which holds 0 to 255"),
        ("i8", 1.5, "x: expected an integer (i8), not 1.5"),
        ("bool", 2, "x: expected True or False, not 2"),
        ("f32", 1e300, "x: the number is too large for f32"),
        ("pubkey", "abc", "x: a Pubkey has 32 bytes, not 3"),
        ({"array": ["u8", 2]}, b"abc", "x: expected 2 bytes, not 3"),
        ({"array": ["i8", 2]}, [1], "x: expected 2 items, not 1"),
        (ORDER, {"side": "BUY"}, "x: field 'open' of Order is missing"),
        (ORDER, {"size": 1}, "x: Order has no field 'size'"),
        (
            {"array": [ORDER, 1]},
            [{"side": "HOLD", "open": True}],
            "x[0].side: expected a member of Side (BUY, SELL), not 'HOLD'",
        ),
    ],
)
def test_encoding_errors_name_the_part(type, value, message):
    with pytest.raises(BorshError) as caught:
        Codec(TYPES).encode(type, value, "x")
    assert str(caught.value) == message


@pytest.mark.parametrize(
    "data, message",
    [(b"\0", "x.open: needs 1 bytes"), (b"\2\0", "x.side: 2 is not"), (bytes(3), "ends after 2")],
)
def test_decoding_errors(data, message):
    with pytest.raises(BorshError, match=message):
        Codec(TYPES).decode(ORDER, data, "x")
