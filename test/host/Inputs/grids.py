"""Compute kernels, each with a plain kernel that dispatches it and returns what it wrote."""

from typing import Literal

from sbf import Array, f64, grid, inline, kernel, log, struct, u8, u32, u64, u128

Values = Array[u32, Literal[32]]
Sums = Array[u64, Literal[4]]
Matrix = Array[Array[f64, Literal[4]], Literal[6]]
Flipped = Array[Array[f64, Literal[6]], Literal[4]]


@grid.compute(8)
def reduce(groups: u32, values: Values, sums: Sums) -> None:
    partial = grid.shared(Array[u64, Literal[8]])
    item = grid.local_id()
    partial[item] += values[grid.global_id()]
    step = 4
    while step:
        grid.barrier()
        if item < step:
            partial[item] += partial[item + step]
        step //= 2
    if item == 0:
        sums[grid.group_id()] = partial[0]


@kernel
def run_reduce(groups: u32, values: Values) -> Sums:
    sums: Sums = [0] * 4
    reduce(groups, values, sums)
    return sums


@grid.compute((2, 3))
def transpose(groups: tuple[u32, u32], source: Matrix, target: Flipped) -> None:
    tile = grid.shared(Array[Array[f64, Literal[2]], Literal[3]])
    x, y = grid.local_id(0), grid.local_id(axis=1)
    tile[y][x] = source[grid.global_id(1)][grid.global_id(0)]
    grid.barrier()
    column, row = divmod(2 * y + x, 3)
    target[2 * grid.group_id(0) + column][3 * grid.group_id(1) + row] = tile[row][column]


@kernel
def run_transpose(source: Matrix) -> Flipped:
    target: Flipped = [[0.0] * 6 for _ in range(4)]
    transpose((2, 2), source, target)
    return target


@struct
class Mailbox:
    slots: Array[u128, Literal[4]]
    tag: Array[u8, Literal[2]]


@inline
def pass_on(box: Mailbox, value: int) -> int:
    box.slots[(grid.local_id() + 1) % 4] = value
    grid.barrier()
    received = box.slots[grid.local_id()]
    grid.barrier()
    return received


@grid.compute(4)
def ring(groups: u32, rounds: u8, seed: u64, out: Sums) -> None:
    """Wide numbers, a float, bytes and an array all live across barriers in nested loops."""
    box = grid.shared(Mailbox)
    history: Array[u64, Literal[3]] = [grid.global_id()] * 3
    name = (seed + grid.local_id()).to_bytes(9, "little")
    state, ratio = seed * (grid.local_id() + 1), float(grid.local_id())
    for outer in range(rounds):
        for inner in range(outer % 3):
            state = pass_on(box, (state * 0x1_0000_0001 + name[inner]) % 2**128)
            history[inner] ^= state >> 64
            ratio = ratio * 1.5 + float(state & 7)
        if outer & 1:
            state = pass_on(box, state) ^ history[0]
    out[grid.local_id()] ^= (state + sum(history) + int(ratio)) % 2**64


@kernel
def run_ring(groups: u32, rounds: u8, seed: u64) -> Sums:
    out: Sums = [0] * 4
    ring(groups, rounds, seed, out)
    return out


@grid.compute(3)
def talk(groups: u32, leaver: u8, other: u8) -> None:
    log(f"{grid.global_id()} starts")
    if grid.global_id() == leaver:
        return
    if grid.global_id() == other:
        grid.barrier()
    else:
        grid.barrier()
    log(f"{grid.global_id()} ends")


@kernel
def run_talk(leaver: u8, other: u8) -> None:
    talk(2, leaver, other)


@grid.compute((2, 1, 2))
def number(groups: tuple[u32, u32, u32], out: Values) -> None:
    x, y, z = grid.global_id(0), grid.global_id(1), grid.global_id(2)
    out[x + 4 * y + 8 * z] += 100 * z + 10 * y + x


@kernel
def run_number(x: u32, y: u32, z: u32) -> Values:
    out: Values = [0] * 32
    number((x, y, z), out)
    return out
