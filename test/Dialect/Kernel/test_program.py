"""Runs the dispatch, the account parser and the variable-size ops in the VM."""

import functools
import itertools
import struct
from pathlib import Path

import pytest
from solders.keypair import Keypair
from solders.pubkey import Pubkey

import sbf
from sbf.testing import signer, writable

PROGRAM = Pubkey(b"P" * 32)
SYSTEM = Pubkey.default()
BAD_DATA = 102


@functools.cache
def build(level):
    return sbf.compile(Path(__file__).parent / "Inputs/program.mlir", opt=level)


@pytest.fixture(params=["0", "2"])
def invoke(vm, request):
    return functools.partial(vm.invoke, vm.load(build(request.param).bytes, PROGRAM))


def vector(items, code="B"):
    return struct.pack(f"<I{len(items)}{code}", len(items), *items)


def encode(name=b"abc", items=(1, 2, 3), flag=b"\1\1"):
    return vector(name) + vector(items, "H") + flag + b"\x77"


def stored(state):
    return (b"ST" + state).ljust(29, b"\0")


def test_accounts_are_found_whatever_repeats(vm, invoke):
    keys = [vm.create_account(bytes(size)) for size in (0, 5, 16)] + [PROGRAM]
    for chosen in itertools.product(keys[:2], keys[:3], keys[:3], keys, keys[1:3]):
        payer, anyone, target, maybe, extra = chosen
        last = maybe if maybe == PROGRAM else signer(maybe)
        accounts = [signer(payer, writable=True), anyone, writable(target), last, extra, payer]
        outcome = invoke(b"\0", accounts)
        if target in (payer, maybe):
            assert outcome.code == 2040
        else:
            initials = [bytes(key)[0] * (key != PROGRAM) for key in (*chosen, payer)]
            assert (outcome.error, outcome.return_data) == (None, vector(initials))


def test_flags_and_count(vm, invoke):
    a, b, c = (vm.create_account(b"") for _ in range(3))
    assert invoke(b"\0", [signer(a, writable=True), b, writable(c), PROGRAM]).ok
    assert invoke(b"\0", [writable(a), b, writable(c), PROGRAM]).code == 3010
    assert invoke(b"\0", [signer(a), b, writable(c), PROGRAM]).code == 2000
    assert invoke(b"\0", [signer(a, writable=True), b, c, PROGRAM]).code == 2000
    assert invoke(b"\0", [signer(a, writable=True), b, b, PROGRAM]).code == 2000
    assert invoke(b"\0", [signer(a, writable=True), b, writable(c), b]).code == 3010
    assert invoke(b"\0", [signer(a, writable=True), b, writable(c)]).code == 11 << 32


def test_contents_of_accounts(vm, invoke):
    def splice(data, owner=PROGRAM, program=SYSTEM):
        return invoke(b"\1\0\0\0", [writable(vm.create_account(data, owner=owner)), program]).code

    good = stored(encode())
    assert splice(good) == 0
    assert splice(good, program=PROGRAM) == 3008
    assert splice(good, owner=SYSTEM) == 3007
    assert invoke(b"\1\0\0\0", [writable(Keypair().pubkey()), SYSTEM]).code == 3012
    assert splice(b"S") == 3001
    assert splice(b"SX" + good[2:]) == splice(b"SX") == 3002
    assert splice(good[:-1]) == splice(good + b"\0") == 3003
    assert splice(b"ST\x09" + good[3:]) == 3003


def test_splice_moves_the_tail_and_leaves_zeros(vm, invoke):
    for start, removed, added in itertools.product(range(-1, 5), repeat=3):
        account = vm.create_account(stored(encode()), owner=PROGRAM)
        data = struct.pack("<4b", 1, start, removed, added)
        outcome = invoke(data, [writable(account), SYSTEM])
        items = [1, 2, 3]
        items[start : start + removed] = [0] * added
        if min(start, removed, added) < 0 or start + removed > 3 or not items:
            assert outcome.code == 5902
        elif len(items) > 4:
            assert outcome.code == 5952
        else:
            assert vm.account(account).data == stored(encode(items=items))
            assert outcome.return_data == struct.pack("<H", items[-1])


def test_assign_and_validate(vm, invoke):
    def rename(state, name):
        account = vm.create_account(stored(state) + b"spare", owner=PROGRAM)
        return invoke(b"\2long" + vector(name), [writable(account)]), vm.account(account).data

    for name in (b"", b"xy", b"xyz", "é€".encode(), b"12345678"):
        outcome, data = rename(encode(), name)
        assert (outcome.messages, outcome.return_data) == (["abc"], encode(name))
        assert data == stored(encode(name)) + b"spare"
    assert rename(encode(), b"123456789")[0].code == BAD_DATA
    for bad in (encode(b"\xff"), encode(flag=b"\2"), encode(flag=b"\1\2"), encode(items=[0] * 5)):
        outcome, _ = rename(bad, b"")
        assert outcome.code == 6000
        assert outcome.messages == [
            "AnchorError occurred. Error Code: Unlucky. Error Number: 6000. "
            "Error Message: not today."
        ]


def test_arguments_of_variable_size(invoke):
    for state in (encode(), encode(b"", [], b"\0"), encode(b"12345678", [9] * 4)):
        expected = state + bytes(10) + vector([7, 8], "H") + vector(b"rest")
        assert invoke(b"\3" + state + b"rest").return_data == expected
        for length in range(len(state)):
            assert invoke(b"\3" + state[:length]).code == BAD_DATA


def test_strings_are_utf8(invoke):
    leads = [0x7F, 0x80, 0xC1, 0xC2, 0xDF, 0xE0, 0xE1, 0xED, 0xEF, 0xF0, 0xF1, 0xF4, 0xF5]
    seconds = [0x7F, 0x80, 0x8F, 0x90, 0x9F, 0xA0, 0xBF, 0xC0]
    tails = [b"", b"a", b"\x80", b"\xbfa", b"a\x80", b"\x80\xbf", b"\x80\xc0"]
    for lead, second, tail in itertools.product(leads, seconds, tails):
        text = bytes([lead, second]) + tail
        is_valid = text.decode(errors="replace").encode() == text
        assert invoke(b"\3" + encode(text)).code == (0 if is_valid else BAD_DATA), text


def test_fallback_and_program_id(vm, invoke):
    for data in (b"", b"\4", b"\2lon", b"\2lonx"):
        assert invoke(data).return_data == vector(data)
    assert vm.invoke(vm.load(build("2").bytes), b"").code == 4100


def test_idl():
    idl = build("2").idl
    assert (idl["address"], idl["docs"]) == (str(PROGRAM), ["A sample."])
    assert idl["metadata"] == {"name": "sample", "version": "1.2.3", "spec": "0.1.0"}
    assert idl["accounts"] == [{"name": "State", "discriminator": list(b"ST")}]
    assert idl["events"] == [{"name": "Moved", "discriminator": [0xE0]}]
    assert idl["errors"][-1] == {"code": 6000, "name": "Unlucky", "msg": "not today."}
    keys, splice, _, echo = idl["instructions"]
    assert keys["accounts"][2] == {"name": "target", "writable": True, "relations": ["payer"]}
    assert splice["accounts"][1] == {"name": "system", "address": str(SYSTEM)}
    assert splice["args"] == [
        {"name": name, "type": "i8"} for name in ("start", "removed", "added")
    ]
    assert (len(echo["args"]), echo["returns"]) == (1, {"defined": {"name": "Tuple"}})
    types = {entry["name"]: entry["type"]["fields"] for entry in idl["types"]}
    assert [field["type"] for field in types["State"]] == [
        "string",
        {"vec": "u16"},
        {"option": "bool"},
        "u8",
    ]
    assert types["Tuple"][2:] == [{"vec": "u16"}, "bytes"]


def test_the_command_line_writes_the_idl(tool, tmp_path):
    source = Path(__file__).parent / "Inputs/program.mlir"
    assert tool("sbf", "build", source).returncode == 0
    written = (tmp_path / "target/idl/program.json").read_text()
    assert written == tool("sbf", "build", source, "--emit", "idl").stdout
