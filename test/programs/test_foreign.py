"""Accounts that other programs own, and the program's own record at the loader."""

import struct

import pytest
from solders.pubkey import Pubkey

from sbf.testing import Client, InstructionError

ONE, TWO = (Pubkey(bytes([number]) * 32) for number in (1, 2))
SOURCE = """
from enum import Enum
from typing import Annotated
from sbf import *
from sbf import unchecked

program = Program("Reader1111111111111111111111111111111111111")
ONE, TWO = (Pubkey(bytes([number]) * 32) for number in (1, 2))
ANY = unchecked.untied("a test")

class Status(Enum):
    Halted = 0
    Trading = 1

@external_account({ONE, TWO})
class Plain(Account):
    status: Status
    amount: u64

@external_account(TWO, may_be_longer=True)
class Prefix(Account):
    status: Status

@struct(layout="c")
class Tick:
    is_set: bool
    fee: u32

@external_account(ONE, discriminator=b"pool....")
@struct(layout="c")
class Pool(Account):
    status: Status
    liquidity: u128
    spacing: u16
    ticks: Annotated[Array[Tick], 2]
    growth: i128
    bump: u8

@struct
class Partial:
    signatures: u8

@struct
class Full: ...

Verification = Partial | Full

@external_account(TWO, discriminator=bytes.fromhex("22f123639d7ef4cd"))
class PriceUpdate(Account):
    authority: Pubkey
    verification: Verification
    price: i64
    exponent: i32

@program.instruction
def price(it: Annotated[PriceUpdate, ANY]) -> tuple[i64, i32, bool]:
    return it.price, it.exponent, isinstance(it.verification, Full)

@program.instruction
def pool(it: Annotated[Pool, ANY]) -> tuple[u128, u16, u32, i128, u8]:
    return it.liquidity, it.spacing, it.ticks[1].fee, it.growth, it.bump

@program.instruction
def plain(it: Annotated[Plain, ANY]) -> u64:
    return it.amount

@program.instruction
def plain_rest(rest: Remaining) -> u64:
    return rest[0].load(Plain).amount

@program.instruction
def prefix(it: Annotated[Prefix, ANY]) -> Status:
    return it.status

@program.instruction
def configure(admin: Annotated[Signer, upgrade_authority()], program_data: ProgramData) -> None:
    pass
"""
INVALID = "AccountDidNotDeserialize"


@pytest.fixture(params=["0", "2"])
def client(request, vm, tmp_path):
    (tmp_path / "reader.py").write_text(SOURCE)
    return Client(vm, tmp_path / "reader.py", opt=request.param)


def result_of(call, **values):
    try:
        return call(**values).value
    except InstructionError as error:
        return error.name


def test_owners_lengths_and_tags(client, vm):
    good = struct.pack("<BQ", 1, 77)
    for data, owner, expected in [
        (good, ONE, 77),
        (good, TWO, 77),
        (good, client.address, "AccountOwnedByWrongProgram"),
        (good[:-1], ONE, INVALID),
        (good + b"\0", ONE, INVALID),
        (b"\2" + good[1:], TWO, INVALID),
    ]:
        account = vm.create_account(data, owner=owner)
        assert result_of(client.plain, it=account) == expected
        assert result_of(client.plain_rest, remaining=[account]) == expected
    assert client.prefix(it=vm.create_account(good, owner=TWO)).value == "Trading"


def test_c_layout_with_a_u128(client, vm):
    """As rustc lays it out for the chain, with a u128 aligned to 8. Padding may hold anything."""
    liquidity, growth = 2**127 + 5, -(2**100)
    data = bytearray(b"\xee" * 72)
    for offset, part in {
        0: b"\1",
        8: liquidity.to_bytes(16, "little"),
        24: struct.pack("<H", 60),
        28: b"\0",
        36: b"\1",
        40: struct.pack("<I", 3000),
        48: growth.to_bytes(16, "little", signed=True),
        64: b"\xfe",
    }.items():
        data[offset : offset + len(part)] = part

    def read(contents):
        return result_of(client.pool, it=vm.create_account(bytes(contents), owner=ONE))

    assert read(b"pool...." + data) == (liquidity, 60, 3000, growth, 254)
    assert read(b"tick...." + data) == "AccountDiscriminatorMismatch"
    assert read(b"pool...." + data[:-1]) == INVALID
    assert read(b"pool...." + data[:36] + b"\2" + data[37:]) == INVALID


def test_a_payload_enum_before_the_price(client, vm):
    start, price = bytes.fromhex("22f123639d7ef4cd") + bytes(32), struct.pack("<qi", -(2**62), -8)
    for rest, expected in [
        (b"\0\5" + price, (-(2**62), -8, False)),
        (b"\1" + price, (-(2**62), -8, True)),
        (b"\1" + price + b"\xff", (-(2**62), -8, True)),
        (b"\2" + price + bytes(9), INVALID),
        (b"\0" + price, INVALID),
        (b"\1" + price[:-1], INVALID),
        (b"", INVALID),
    ]:
        assert result_of(client.price, it=vm.create_account(start + rest, owner=TWO)) == expected


def test_upgrade_authority(client, vm):
    genuine = client.configure(admin=vm.payer).accounts.program_data
    stranger = vm.create_wallet()
    assert result_of(client.configure, admin=stranger) == "NotUpgradeAuthority"

    # The record of a program that the stranger may upgrade, and this one's once it is final.
    record = vm.account(genuine)
    other = vm.create_account(record.data[:13] + bytes(stranger), owner=record.owner)
    assert result_of(client.configure, admin=stranger, program_data=other) == (
        "AccountNotProgramData"
    )
    final = record.data[:12] + b"\0" + record.data[13:]
    vm.create_account(final, owner=record.owner, address=genuine)
    assert result_of(client.configure, admin=vm.payer) == "NotUpgradeAuthority"
