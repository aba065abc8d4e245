"""What goes in the file, where, and that the chain takes it."""

import struct

import pytest

from Linker.objects import (
    ARCHS,
    EXIT,
    Section,
    address,
    call,
    constant,
    entry,
    function,
    load,
    mov,
    pointer,
    short_address,
    slot,
    strings,
)
from sbf.testing import LoadError


def log(symbol, length, addend=0, arch="v3"):
    return address(1, symbol, addend, arch), mov(2, length), call("sol_log_")


def test_smallest_program(link, vm):
    elf = link([entry()])
    assert len(elf) == 128
    outcome = vm.invoke(vm.deploy(elf))
    assert (outcome.ok, outcome.compute_units) == (True, 1)


def test_keeping_off_address_zero_uses_the_padding(link, vm):
    main = entry(short_address(1, "text"), mov(2, 12), call("sol_log_"))
    elf = link([main, constant("text", b"Hello world!", align=1)])
    assert len(elf) == 64 + 2 * 56 + 16 + 4 * 8
    outcome = vm.invoke(vm.deploy(elf))
    assert (outcome.messages, outcome.compute_units) == (["Hello world!"], 104)


@pytest.mark.parametrize("alignment", [1, 8, 256])
@pytest.mark.parametrize("content", [b"", b"x"])
def test_constants_are_aligned_and_not_null(link, vm, alignment, content):
    elf = link([entry(short_address(0, "item")), constant("item", content, align=alignment)])
    assert vm.invoke(vm.load(elf)).code == alignment


@pytest.mark.parametrize("arch", ARCHS)
def test_every_kind_of_reference(link, vm, arch):
    callx = {"v2": slot(0x8D, src=3), "v3": slot(0x8D, dst=3)}.get(arch, slot(0x8D, imm=3))
    main = entry(
        *log("text", 3, 2, arch),
        address(6, "table", -8, arch),
        load(1, 6, 8, arch),
        mov(2, 2),
        call("sol_log_"),
        call("direct"),
        load(3, 6, 16, arch),
        callx,
    )
    table = Section(".data.rel.ro", ["ALLOC", "WRITE"], (pointer("text", 4), pointer("add")))
    table.symbols = {"table": 0}
    library = [
        function("add", slot(0x07, imm=2), EXIT),
        function("direct", call("sol_log_compute_units_"), mov(0, 40), EXIT),
        constant("text", b"abcdef", align=1),
    ]
    elf = link([main, table], library, arch=arch)
    if vm.gates == "all" and arch != "v3":
        with pytest.raises(LoadError, match="InvalidAccountData"):
            vm.deploy(elf)
        program = vm.load(elf)
    else:
        program = vm.deploy(elf)
    outcome = vm.invoke(program)
    assert (outcome.code, outcome.messages) == (42, ["cde", "ef"])


@pytest.mark.parametrize("arch", ARCHS)
def test_entry_point_within_a_section(link, vm, arch):
    text = function("seven", mov(0, 7), EXIT, slot(0x85, src=1, imm=-3), EXIT)
    text.symbols["entrypoint"] = 16
    assert vm.invoke(vm.load(link([text], arch=arch))).code == 7


def test_dead_code_and_debug_sections_leave_no_trace(link):
    rest = [
        function("unused", call("missing"), call("sol_blake3"), address(1, "data"), EXIT),
        constant("data", b"never read"),
        Section(".debug_info", [], (pointer("entrypoint"), pointer("unused"))),
    ]
    assert link([entry(), *rest]) == link([entry()])


def test_strings_are_stripped_and_merged(link, vm):
    main = entry(*log("first", 8), *log(".rodata.str1.1", 3, addend=15), call("other"))
    other = function("other", *log("second", 8), *log("tail", 4), EXIT)
    elf = link(
        [main, strings(b"overflow\0dead\0alive\0", first=0)],
        [other, strings(b"flow\0overflow\0", tail=0, second=5)],
    )
    assert vm.invoke(vm.load(elf)).messages == ["overflow", "liv", "overflow", "flow"]
    assert (elf.count(b"flow"), elf.count(b"dead")) == (1, 0)


def test_only_mergeable_constants_share_an_address(link, vm):
    value = struct.pack("<Q", 0x1122334455667788)
    pool = Section(".rodata.cst8", ["ALLOC", "MERGE"], (value, bytes(8), value), entry_size=8)
    pool.symbols = {"a": 0, "b": 16}

    def distance(first, second):
        main = entry(address(1, first), address(0, second), slot(0x1F, 0, 1))
        elf = link([main, pool, constant("c", value), constant("d", value)])
        return vm.invoke(vm.load(elf)).code

    assert distance("a", "b") == 0
    assert distance("c", "d") == 8


def test_short_address_out_of_range(refused):
    message = refused([entry(short_address(1, "f")), function("f", EXIT)])
    assert "the address of 'f', 0x100000010, does not fit" in message
    assert "entrypoint+0x4" in message


def test_size_limit(link, refused):
    def program(size):
        return [entry(short_address(0, "big")), constant("big", zeros=size)]

    largest = 10 * 1024 * 1024 - 48 - 200
    assert len(link(program(largest))) == largest + 200
    assert "an account of 10 MiB has room for 10485715" in refused(program(largest + 1))
    assert "10 MiB" in refused(program(1 << 39))
