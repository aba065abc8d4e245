"""Mutable globals, which live in the stack region, and the limits of the stack."""

import random

import pytest

from Linker.objects import (
    ARCHS,
    EXIT,
    address,
    call,
    constant,
    copy,
    entry,
    function,
    load,
    mov,
    pointer,
    slot,
    store,
    variable,
)

every_arch = pytest.mark.parametrize("arch", ARCHS)
DYNAMIC_FRAMES = ("v1", "v2")


def show(symbol, length, arch):
    return address(1, symbol, arch=arch), mov(2, length), call("sol_set_return_data")


def fill_frame(size, arch):
    """Claims a frame of `size` bytes and overwrites it."""
    if arch in DYNAMIC_FRAMES:
        start = slot(0x07, 10, imm=-size), copy(1, 10)
    else:
        start = copy(1, 10), slot(0x07, 1, imm=-size)
    return *start, mov(2, 0xEE), mov(3, size), call("sol_memset_")


@every_arch
@pytest.mark.parametrize("size", [1, 20, 1000])
@pytest.mark.parametrize("frame", [64, 4096])
def test_each_invocation_starts_from_the_initial_value(link, vm, arch, size, frame):
    value = random.Random(size).randbytes(size)
    clobber = address(1, "state", arch=arch), store(1, 0, -1, arch)
    main = entry(*fill_frame(frame, arch), call("deep"), *show("state", size, arch), *clobber)
    main.frame = frame
    deep = function("deep", *fill_frame(4096, arch), EXIT, frame=4096)
    state = variable("state", value.ljust(8, b"\0"))
    program = vm.load(link([main, deep, state], arch=arch))
    assert [vm.invoke(program).return_data for _ in range(2)] == [value, value]


@every_arch
@pytest.mark.parametrize("padding", [0, 3, 301])
def test_pointers_in_initial_values(link, vm, arch, padding):
    follow = address(1, "first", arch=arch), load(1, 1, padding, arch), load(1, 1, -1, arch)
    sections = [
        entry(*follow, mov(2, 4), call("sol_log_")),
        variable("first", b"\7" * padding, pointer("second", 1), b"\7"),
        variable("second", pointer("text", 2)),
        constant("text", b"a word"),
    ]
    assert vm.invoke(vm.load(link(sections, arch=arch))).messages == ["word"]


@every_arch
@pytest.mark.parametrize("value", [(b"\1",), (pointer("state"),), (b"\1" * 400,)])
def test_entry_registers_are_untouched(link, vm, arch, value):
    rest = [slot(0x4F, 3, register) for register in (0, 4, 5, 6, 7, 8, 9)]
    main = entry(*rest, call("sol_log_64_"), address(1, "state", arch=arch))
    outcome = vm.invoke(vm.load(link([main, variable("state", *value)], arch=arch)))
    assert outcome.messages == ["0x400000000, 0x400000010, 0x0, 0x0, 0x0"]


@pytest.mark.parametrize(
    ("state", "cost"),
    [
        (variable("state", zeros=4000), 0),
        (variable("state", b"\5" + bytes(3000) + b"\6"), 2),
        (variable("state", b"\5" * 2000), 19),
        (variable("state", zeros=3 * 4096), 6),
    ],
)
def test_cost_of_globals(link, vm, state, cost):
    elf = link([entry(address(1, "state"), frame=64), state])
    assert vm.invoke(vm.deploy(elf)).compute_units == 2 + cost


@every_arch
def test_many_and_large_globals(link, vm, arch):
    sizes = [3000, 3000, 4096, 9000, 1, 5000, 2000]
    values = {f"g{i}": random.Random(i).randbytes(size) for i, size in enumerate(sizes)}
    sections, checks = [], []
    for name, value in values.items():
        sections += [variable(name, value), constant(f"{name}.expected", value)]
        checks += [address(1, name, arch=arch), address(2, f"{name}.expected", arch=arch)]
        checks += [mov(3, len(value)), address(4, "result", arch=arch), call("sol_memcmp_")]
        checks += [load(1, 4, arch=arch), slot(0x4F, 6, 1)]
    main = entry(*fill_frame(4096, arch), *checks, copy(0, 6), frame=4096)
    elf = link([main, variable("result", zeros=8), *sections], arch=arch)
    assert vm.invoke(vm.load(elf)).ok


@every_arch
def test_address_of_a_global_is_not_null_as_an_int(link, vm, arch):
    low_half = slot(0x54, 0, imm=-1)
    main = entry(address(0, "state", arch=arch), low_half)
    assert vm.invoke(vm.load(link([main, variable("state", zeros=8)], arch=arch))).code


def test_v0_shares_the_heap_only_with_malloc(link, refused, vm):
    large = variable("large", zeros=5000)
    main = entry(address(1, "large"), address(0, "__heap_floor"), slot(0x1F, 0, 1))
    assert vm.invoke(vm.load(link([main, large], arch="v0"))).code == 5000

    heap = slot(0x18, 2) + slot(0, imm=3)
    message = refused([entry(address(1, "large"), heap), large], arch="v0")
    assert "'large' takes 5000 bytes" in message
    assert "'entrypoint' uses the heap by its address" in message
    assert "the heap has 32768" in refused([main, variable("large", zeros=40000)], arch="v0")


@pytest.mark.parametrize("arch", ["v1", "v3"])
def test_globals_too_large(refused, arch):
    message = refused([entry(address(1, "huge")), variable("huge", zeros=300000)], arch=arch)
    assert "the largest is 'huge', of 300000 bytes" in message


@every_arch
def test_runaway_recursion_stops_before_the_globals(link, vm, arch):
    report = address(1, "state", arch=arch), mov(2, 4), call("sol_log_")
    again = function("again", *fill_frame(4096, arch), *report, call("again"), EXIT, frame=4096)
    elf = link([entry(call("again")), again, variable("state", b"safe" * 1000)], arch=arch)
    outcome = vm.invoke(vm.load(elf))
    assert outcome.fault
    assert len(outcome.messages) > 60
    assert set(outcome.messages) == {"safe"}


def chain(length, *first, frame=0):
    """The entry point and `length` nested calls, with a shortcut that must not hide them."""
    links = [function(f"f{i}", call(f"f{i + 1}"), EXIT, frame=frame) for i in range(1, length)]
    last = function(f"f{length}", mov(0, 9), EXIT, frame=frame)
    return [entry(*first, call(f"f{length}"), call("f1"), frame=0), *links, last]


@every_arch
def test_call_depth(link, refused, vm, arch):
    assert vm.invoke(vm.load(link(chain(63), arch=arch))).code == 9
    message = refused(chain(64), arch=arch)
    assert "the stack overflows in 'f64': these calls need 65 frames" in message
    assert "the VM has 64: entrypoint -> f1 -> f2 -> f3" in message


def test_very_deep_chain_is_cut_short(refused):
    assert refused(chain(500)).rstrip().endswith("f63 -> f64")


def test_large_frames_and_globals_count_as_depth(link, refused, vm):
    state = variable("state", zeros=10 * 4096 - 16)
    assert vm.invoke(vm.load(link([*chain(54, address(1, "state")), state]))).code == 9
    message = refused([*chain(3, address(1, "state"), frame=80000), state])
    assert "mutable globals (9) -> entrypoint -> f1 (20) -> f2 (20) -> f3 (20)" in message


def test_dynamic_frames_count_in_bytes(link, refused):
    link(chain(2, frame=131072), arch="v1")
    message = refused(chain(2, frame=131136), arch="v1")
    assert "need 262272 bytes, and the VM has 262144" in message
    assert "entrypoint (0) -> f1 (131136) -> f2 (131136)" in message
