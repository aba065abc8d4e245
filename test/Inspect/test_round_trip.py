"""A listing builds into a program that behaves the same and costs the same."""

import struct

import pytest
from solders.pubkey import Pubkey

from binaries import BUNDLED, address_of, bundled, statements
from isa import ARCHS
from sbf.binary import Binary
from sbf.testing import VM, signer, writable


@pytest.fixture
def rebuild(build_text):
    return lambda elf: build_text(Binary(elf).disassemble(), "listing.s").bytes


@pytest.mark.parametrize("name", BUNDLED)
def test_bundled_programs_have_no_unknown_instruction(name):
    binary = Binary(bundled(name))
    listing = binary.disassemble()
    assert "unknown instruction" not in listing
    found = statements(listing)
    wide = sum(text.startswith("lddw") for text in found)
    assert 8 * (len(found) + wide) == binary.inspect()["code_size"]
    assert not [text for text in found if text.startswith(("call +", "call -", "syscall -"))]


def test_the_list_of_bundled_programs_is_whole():
    vm = VM()
    loaders = {vm.account(address_of(name)).owner for name in BUNDLED}
    accounts = [pair for loader in loaders for pair in vm.svm.get_program_accounts(loader)]
    assert {str(key) for key, account in accounts if account.executable} == set(BUNDLED.values())


def use_memo(vm, program):
    author = vm.create_account()
    for text in [b"", b"hello", "héllo ☃".encode() * 9, b"\xff\xfe", b"ab\xe2\x98"]:
        for accounts in [[], [signer(author)], [author]]:
            yield vm.invoke(program, text, accounts)


def use_token(vm, program):
    owner, other = vm.create_account(), vm.create_account()
    mint = vm.create_account(bytes(82), owner=program)
    source, target = (vm.create_account(bytes(165), owner=program) for _ in range(2))
    both, authority = [writable(source), writable(target)], signer(owner)
    for data, accounts in [
        (b"\x14\x06" + bytes(owner) + b"\0", [writable(mint)]),
        (b"\x12" + bytes(owner), [writable(source), mint]),
        (b"\x12" + bytes(other), [writable(target), mint]),
        (struct.pack("<BQ", 7, 1000), [writable(mint), writable(source), authority]),
        (struct.pack("<BQ", 3, 400), [*both, authority]),
        (struct.pack("<BQ", 3, 601), [*both, authority]),
        (struct.pack("<BQ", 3, 1), [*both, signer(other)]),
        (struct.pack("<BQB", 12, 5, 6), [writable(source), mint, writable(target), authority]),
        (struct.pack("<BQ", 8, 595), [writable(source), writable(mint), authority]),
        (struct.pack("<BQ", 23, 1234567), [mint]),
        (b"\x18" + b"12.5", [mint]),
        (b"\x09", [writable(source), writable(owner), authority]),
        *((bytes([tag]), [*both, authority]) for tag in range(48)),
    ]:
        yield vm.invoke(program, data, accounts)
        yield [vm.account(key).data for key in (mint, source, target)]


USES = {"memo": use_memo, "memo_1": use_memo, "token": use_token, "token_2022": use_token}


@pytest.mark.parametrize("gates", ["mainnet", "all"])
@pytest.mark.parametrize("name", USES)
def test_bundled_programs_behave_and_cost_the_same(rebuild, name, gates):
    def observe(elf):
        vm, program = VM(gates), address_of(name)
        # The first loader lays out a program's input in its own way.
        vm.svm.add_program_with_loader(program, elf, Pubkey(bytes(vm.account(program).owner)))
        return list(USES[name](vm, program))

    expected, copy = observe(bundled(name)), rebuild(bundled(name))
    assert copy != bundled(name)
    assert observe(copy) == expected
    assert {outcome.ok for outcome in expected if not isinstance(outcome, list)} == {True, False}


PROGRAM = """
#include <sbf.h>
static const char *const names[] = {"zero", "one", "two"};
static int counts[2000] = {1, 2, 3};
static int twice(int x) { return 2 * x; }
static int square(int x) { volatile char big[5000]; big[x] = x; return big[x] * x; }
static int (*const volatile steps[])(int) = {twice, square};
long entrypoint(void *input, unsigned char *data) {
  sol_log_("first line", 10);
  sol_log_(names[*data % 3], 3);
  return steps[*data & 1](*data) + counts[*data]++;
}
"""


@pytest.mark.parametrize("arch", ARCHS)
def test_our_own_programs_come_back_byte_for_byte(build_text, rebuild, arch):
    source = PROGRAM.replace("5000", "500") if arch == "v0" else PROGRAM
    program = build_text(source, "x.c", arch=arch).bytes
    listing = Binary(program).disassemble()
    assert "syscall sol_log_ " in listing and ' "first line' in listing.partition("\n.text\n")[2]
    assert listing.count(".quad function_") == 2
    assert rebuild(program) == program


@pytest.mark.parametrize("arch", ARCHS)
def test_an_object_comes_back_as_one_that_runs_the_same(vm, build_text, rebuild, arch):
    source = PROGRAM.replace("5000", "500").replace("2000", "20")
    copy = rebuild(build_text(source, "x.c", arch=arch, emit="obj").bytes)
    for program in (vm.load(copy), vm.load(build_text(source, "x.c", arch=arch).bytes)):
        outcomes = [vm.invoke(program, bytes([n])) for n in (2, 7)]
        assert [(each.code, each.messages[1]) for each in outcomes] == [(7, "two"), (49, "one")]


def test_names_from_the_file_cannot_add_statements(build_text):
    text = '.globl "a\\nexit", "r1", entrypoint\n"a\\nexit": exit\n"r1": exit\nentrypoint: exit'
    listing = Binary(build_text(text, emit="obj").bytes).disassemble()
    assert statements(listing) == ["exit"] * 3
    assert len(build_text(listing).bytes) == 120 + 3 * 8


def test_commands(tool, tmp_path):
    (tmp_path / "memo.so").write_bytes(bundled("memo"))
    printed = tool("sbf", "disasm", "memo.so").stdout
    assert tool("sbf", "disasm", "memo.so", "-o", "memo.s").returncode == 0
    assert (tmp_path / "memo.s").read_text() == printed
    assert tool("sbf", "build", "memo.s").returncode == 0
    assert tool("sbf", "disasm", "target/deploy/memo.so").stdout == printed
    assert "would overwrite" in tool("sbf", "disasm", "memo.so", "-o", "memo.so").stderr
