"""A hint changes no result, and no effect happens twice, whether or not the hint is right."""

import random

import pytest

import sbf
from sbf.testing import writable

PRELUDE = """
from typing import Literal
from sbf import Array, cold, errors, kernel, log, u8, u64, unchecked, usually

Cells = Array[u8, Literal[4]]

@kernel
def bump(cells: Cells, index: u8) -> None:
    cells[index % 4] = (cells[index % 4] + 1) % 256

@cold
def bump_apart(cells: Cells, index: u8) -> None:
    usually(index == 1)
    bump(cells, index)

@kernel
def hint(value: u8) -> bool:
    return usually(value == 1)

@unchecked.entrypoint
def main(input: unchecked.Input) -> u64:
    stored = unchecked.cast(Cells, input.first_account.data_address)
    return body(stored, unchecked.cast(Cells, input.data_address))

@kernel
def body(stored: Cells, data: Cells) -> u64:
    local: Cells = [0] * 4
"""
ENDING = """
    for index in range(4):
        stored[index] = (stored[index] + 16 * local[index]) % 256
    return 0
"""
STATEMENTS = [
    *["usually(data[{i}] == 1)", "usually(stored[{i}] == 0)", "hint(data[{i}])"] * 2,
    "usually(data[2] == 1); usually(data[3] == 1)",
    "usually(stored[1] == 0); usually(stored[0] == 0)",
    "local[{i}] = data[{j}]",
    "bump(local, data[{i}])",
    "bump_apart(local, data[{i}])",
    "bump(stored if data[{j}] else local, data[{i}])",
    "bump_apart(stored, data[{i}])",
    "stored[{i}] = (stored[{i}] + 3) % 256",
    "log('{i}{j}')",
]
HEADS = ["if usually(data[{i}] < 2):", "if not hint(data[{i}]):", "for _ in range(data[{i}]):"]


def write_block(chance, depth):
    for _ in range(chance.randint(1, 5)):
        nests = depth < 3 and chance.random() < 0.3
        text = chance.choice(HEADS if nests else STATEMENTS)
        yield "    " * depth + text.format(i=chance.randrange(4), j=chance.randrange(4))
        if nests:
            yield from write_block(chance, depth + 1)


def interpret(lines, data):
    def bump(cells, index):
        cells[index % 4] = (cells[index % 4] + 1) % 256

    stored, logs = [0] * 4, []
    scope = {"usually": bool, "hint": (1).__eq__, "log": logs.append}
    scope |= {"bump": bump, "bump_apart": bump}
    exec("def body(stored, data):\n    local = [0] * 4\n" + lines + ENDING, scope)
    scope["body"](stored, data)
    return bytes(stored), logs


def test_random_hints_among_effects(tmp_path, vm, fuzz_scale):
    for seed in range(12 * fuzz_scale):
        chance = random.Random(f"{seed} {vm.gates}")
        lines = "\n".join([*write_block(chance, 1), *write_block(chance, 1)])
        (tmp_path / "hints.py").write_text(PRELUDE + lines + ENDING)
        program = vm.load(sbf.compile(tmp_path / "hints.py").bytes)
        for _ in range(20):
            data = chance.choices([1, 1, 1, 0, 2], k=4)
            account = vm.create_account(bytes(4), owner=program)
            outcome = vm.invoke(program, bytes(data), [writable(account)])
            logs = [line.split()[-1] for line in outcome.logs if line.startswith("Program log")]
            assert outcome.ok
            assert (vm.account(account).data, logs) == interpret(lines, data), (lines, data)


SKIPPING = """
from sbf import u64, unchecked, usually

@unchecked.entrypoint
def main(input: unchecked.Input) -> u64:
    account = input.first_account
    for _ in range(3):
        {}(not account.is_duplicate)
        {}(unchecked.load(u64, account.address + 80) == 8)
        account = account.skip()
    return account.lamports % 1000
"""


@pytest.mark.parametrize("opt", "02s")
def test_hints_make_offsets_constant(tmp_path, vm, opt):
    costs = {}
    for call in "bool", "usually":
        (tmp_path / "skip.py").write_text(SKIPPING.format(call, call))
        program = vm.load(sbf.compile(tmp_path / "skip.py", opt=opt).bytes)
        for length in 8, 100:
            accounts = [vm.create_account(bytes(length), lamports=10**9 + n) for n in range(4)]
            outcome = vm.invoke(program, b"", accounts)
            assert outcome.code == 3
            costs[call, length] = outcome.compute_units
    assert (costs["usually", 8] < costs["bool", 8]) == (opt == "2")
