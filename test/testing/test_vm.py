"""Checks sbf.testing on programs encoded by hand, so that no part of the compiler is involved."""

import struct

import pytest

from Linker.objects import slot
from sbf.testing import VM, LoadError, signer, writable


def program(*slots):
    code = b"".join(slots) + slot(0x95)
    header = struct.pack("<HHIQQQI6H", 3, 247, 1, 1 << 32, 64, 0, 3, 64, 56, 1, 0, 0, 0)
    segment = struct.pack("<II6Q", 1, 1, 120, 1 << 32, 1 << 32, len(code), len(code), 8)
    return b"\x7fELF\2\1\1".ljust(16, b"\0") + header + segment + code


LDXB, LDXDW, STB, MOV, MOV_REG, DIV_REG, CALL = 0x71, 0x79, 0x72, 0xB7, 0xBF, 0x3F, 0x85
RETURN_FIRST_WORD = program(slot(LDXDW, 0, 2))
FIRST_SIGNER_FLAG, FIRST_DATA = 0x09, 0x60


@pytest.mark.parametrize("code", [0, 1, 6000, 2**32 - 1, *(k << 32 for k in range(1, 27))])
def test_result_is_recovered(vm, code):
    outcome = vm.invoke(vm.load(RETURN_FIRST_WORD), code.to_bytes(8, "little"))
    assert (outcome.code, outcome.ok, outcome.fault) == (code, code == 0, None)
    assert outcome.compute_units == 2


def test_result_that_is_no_error_code(vm):
    outcome = vm.invoke(vm.load(RETURN_FIRST_WORD), b"\xff" * 8)
    assert (outcome.code, outcome.error, outcome.fault) == (None, "InvalidError", None)


def test_fault(vm):
    outcome = vm.invoke(vm.load(program(slot(DIV_REG, 1, 0))))
    assert outcome.code is None
    assert "zero" in outcome.fault


def test_fault_named_like_a_result(vm):
    address = vm.load(program(slot(LDXDW, 0, 1, FIRST_DATA)))
    outcome = vm.invoke(address, accounts=[vm.create_account(b"\0")])
    if vm.gates == "mainnet":
        assert outcome.ok
    else:
        assert (outcome.error, outcome.code) == ("AccountDataTooSmall", None)
        assert outcome.fault


def test_long_data_logs_and_return_data(vm):
    sol_log, sol_set_return_data = 0x207559BD, 0xA226D3EB - 2**32
    address = vm.load(
        program(
            slot(MOV_REG, 1, 2),
            slot(LDXDW, 2, 1, -8),
            slot(CALL, imm=sol_log),
            slot(MOV, 2, imm=3),
            slot(CALL, imm=sol_set_return_data),
        )
    )
    outcome = vm.invoke(address, b"abcd" * 16000)
    assert outcome.messages == ["abcd" * 16000]
    assert outcome.return_data == b"abc"


def test_accounts(vm):
    address = vm.load(program(slot(STB, 1, 0, FIRST_DATA, 7)))
    account = vm.create_account(b"\0\1", owner=address)
    refused = vm.invoke(address, accounts=[account])
    assert (refused.error, refused.code) == ("ReadonlyDataModified", None)
    assert vm.invoke(address, accounts=[writable(account)]).ok
    assert vm.account(account).data == b"\7\1"
    assert vm.account(vm.new_address()).lamports == 0


def test_signers(vm):
    address = vm.load(program(slot(LDXB, 0, 1, FIRST_SIGNER_FLAG)))
    account = vm.new_address()
    assert vm.invoke(address, accounts=[account]).code == 0
    assert vm.invoke(address, accounts=[signer(account)]).code == 1


def test_limits(vm):
    last_heap_byte = slot(0x18, 1, imm=256 * 1024 - 1) + slot(0, imm=3)
    address = vm.load(program(last_heap_byte, slot(LDXB, 0, 1)))
    assert "heap" in vm.invoke(address).fault
    vm.set_limits(heap_size=256 * 1024)
    assert vm.invoke(address).compute_units == 3
    vm.set_limits(compute_units=2, heap_size=256 * 1024)
    assert "exceeded CUs" in vm.invoke(address).fault


def test_deploy(vm):
    address = vm.deploy(program(*[slot(MOV, imm=9)] * 500))
    outcome = vm.invoke(address)
    assert (outcome.code, outcome.compute_units) == (9, 501)


@pytest.mark.parametrize("install", [VM.load, VM.deploy])
def test_bad_file_is_refused(vm, install):
    with pytest.raises(LoadError):
        install(vm, program(slot(0xFF)))
