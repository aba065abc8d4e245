"""Which definition a name gets, and the references that are refused."""

import pytest

from Linker.objects import (
    EXIT,
    Common,
    Section,
    address,
    call,
    constant,
    entry,
    function,
    mov,
    pointer,
    slot,
)


def answer(value, binding):
    return [function("answer", mov(0, value), EXIT, binding=binding)]


@pytest.mark.parametrize(
    ("bindings", "winner"),
    [
        (("WEAK", "GLOBAL"), 2),
        (("GLOBAL", "WEAK"), 1),
        (("WEAK", "WEAK"), 1),
        (("LOCAL", "WEAK"), 2),
    ],
)
def test_strongest_then_first_definition_wins(link, vm, bindings, winner):
    elf = link([entry(call("answer"))], answer(1, bindings[0]), answer(2, bindings[1]))
    assert vm.invoke(vm.load(elf)).code == winner


def test_common_symbol_takes_its_largest_size(link, vm):
    main = entry(address(1, "shared"), address(0, "next"), slot(0x1F, 0, 1))
    elf = link([main, Common("shared", 8), Common("next", 8)], [Common("shared", 40)])
    assert vm.invoke(vm.load(elf)).code == 40


def test_undefined_weak_symbol_is_null(link, vm):
    assert vm.invoke(vm.load(link([entry(mov(0, 1), address(0, "hook", weak=True))]))).ok
    assert "panicked" in vm.invoke(vm.load(link([entry(call("hook", weak=True))]))).fault


def test_own_function_with_a_syscalls_name(link, vm):
    elf = link([entry(call("abort")), function("abort", mov(0, 5), EXIT)])
    assert vm.invoke(vm.load(elf)).code == 5


THREAD_LOCAL = Section(".tdata", ["ALLOC", "WRITE", "TLS"], (bytes(8),), {"mine": 0})
CONSTRUCTOR = Section(".init_array.100", ["ALLOC", "WRITE"], (pointer("entrypoint"),))
REFUSALS = {
    "undefined symbol 'entrypoint'": [answer(1, "GLOBAL")],
    "the global function of that name": [[entry(binding="LOCAL")]],
    "'entrypoint' is not a function": [[constant("entrypoint", EXIT)]],
    "undefined symbol 'missing', used by 'entrypoint'": [[entry(call("missing"))]],
    "'entrypoint' is defined in both": [[entry()], [entry()]],
    "'entrypoint' calls 'data', which is not a function": [
        [entry(call("data")), constant("data", EXIT)]
    ],
    "syscall 'sol_blake3' is not available on mainnet": [[entry(call("sol_blake3"))]],
    "syscall 'sol_log_' has no address": [[entry(address(1, "sol_log_"))]],
    "calls the syscall 'abort', but": [[entry(call("abort"))], [function("abort", EXIT)]],
    "uses 'entrypoint', which only the VM": [
        [entry(call("again"))],
        [function("again", call("entrypoint"), EXIT)],
    ],
    "'mine' is thread-local": [[entry(address(1, "mine")), THREAD_LOCAL]],
    "has a static constructor": [[entry(), CONSTRUCTOR]],
    "defines '__heap_start', which is the linker's": [[entry(), constant("__heap_start")]],
}


@pytest.mark.parametrize("message", REFUSALS)
def test_refusal(refused, message):
    assert message in refused(*REFUSALS[message])
