"""Draws the records on which an instance is run: edge values first, then random ones."""

import functools
import itertools
import random
from collections.abc import Sequence

from sbf.rules.instances import Field, Instance

_PERIOD = 16
"""Memory repeats itself after this many bytes, so that comparisons go far."""


def draw_records(instance: Instance, numbers: Sequence[int], count: int) -> list[bytes]:
    """The same for the same instance. `numbers` are edges that the rule mentions."""
    dice = random.Random(instance.description)
    fields = instance.inputs
    corners = itertools.product(*map(_get_corners, fields))
    chosen = list(itertools.islice(corners, 4096))
    dice.shuffle(chosen)
    rows = [list(row) for row in chosen[: count // 2]]
    while fields and len(rows) < count:
        rows.append(_draw_row(dice, instance, numbers))

    records = []
    for row in rows:
        record = bytearray(instance.memory) + _draw_memory(dice, instance.size - instance.memory)
        for field, value in zip(fields, row, strict=True):
            field.write(record, value + instance.memory * field.is_address)
        records.append(bytes(record))
    return records


def _get_corners(field: Field) -> list[int]:
    if field.is_address:
        return [0, 4 * _PERIOD]
    if field.shape == "constant":
        return [0]
    sign = 1 << field.bits - 1
    if field.precision:
        infinity = sign - (1 << field.precision - 1)
        one = infinity >> 1 & infinity
        values = [0, sign, 1, one, sign | one, infinity - 1, infinity, sign | infinity, sign - 1]
    else:
        values = sorted({value % (2 * sign) for value in (0, 1, 2, -1, -2, sign, sign - 1)})
    return [sum(value << lane * field.bits for lane in range(field.lanes)) for value in values]


def _draw_row(dice: random.Random, instance: Instance, numbers: Sequence[int]) -> list[int]:
    row = []
    earlier: list[int] = []
    for field in instance.inputs:
        if field.is_address:
            row.append(dice.choice([dice.randrange(128), _PERIOD * dice.randrange(8)]))
            continue
        value = 0
        # In a vector, one large count or zero divisor would spoil the whole case.
        is_small = dice.random() < (0.4 if instance.size > instance.memory else 0.2)
        for _ in range(field.lanes):
            if field.precision:
                lane = _draw_float(dice, field, earlier)
            elif is_small:
                lane = dice.randrange(dice.choice([8, field.bits, field.bits + 2]))
            else:
                lane = _draw_integer(dice, field.bits, numbers, earlier)
            earlier.append(lane % (1 << field.bits))
            value = value << field.bits | earlier[-1]
        row.append(value)
    return row


@functools.cache
def _get_edges(bits: int) -> list[int]:
    powers = {bits - 1, bits // 2, 8, 11, 24, 31, 53, 63, *range(0, bits, 32)}
    return [0, bits, *(1 << power for power in sorted(powers) if power < bits)]


def _draw_integer(
    dice: random.Random, bits: int, numbers: Sequence[int], earlier: list[int]
) -> int:
    kind = dice.randrange(8)
    nudge = dice.choice([-1, 0, 0, 1])
    sign = dice.choice([1, 1, -1])
    if kind == 0 and earlier:
        return dice.choice(earlier) ^ dice.choice([0, 1 << dice.randrange(bits)])
    if kind == 1 and earlier:
        # Sums and products at the edge of wrapping.
        other = dice.choice(earlier)
        limit = 1 << dice.choice([bits, bits - 1, min(bits, 64)])
        return dice.choice([limit - other, limit // (other or 1)]) + nudge
    if kind == 2:
        return sign * dice.choice([*_get_edges(bits), *numbers]) + nudge
    if kind == 3:
        # Carries run through digits that are full or empty.
        digits = [0, 0, 1, 1 << 31, (1 << 32) - 1, (1 << 32) - 1, dice.getrandbits(32)]
        return sum(dice.choice(digits) << start for start in range(0, bits, 32))
    if kind == 4:
        return dice.getrandbits(bits)
    if kind == 5:
        return sign * ((1 << dice.randrange(bits)) + (1 << dice.randrange(bits))) + nudge
    return sign * dice.getrandbits(dice.randint(1, bits))


def _draw_float(dice: random.Random, field: Field, earlier: list[int]) -> int:
    fraction_bits = field.precision - 1
    top = (1 << field.bits - field.precision) - 1
    bias = top // 2
    sign = dice.getrandbits(1) << field.bits - 1
    if earlier and dice.random() < 0.15:
        return dice.choice(earlier) + dice.choice([-1, 0, 1]) ^ sign
    near = (dice.choice(earlier) >> fraction_bits) & top if earlier else bias
    exponent = dice.choice(
        [
            dice.choice([0, 0, 1, top - 1, top]),
            dice.randrange(top),
            near + dice.randint(-field.precision - 2, field.precision + 2),
            bias + dice.randint(-2, 8),
            bias + dice.randint(-2, 66),
            # Where integers and narrower floats end.
            bias
            + dice.choice([-149, -126, -24, -14, 15, 23, 31, 52, 63, 127])
            + dice.randint(-1, 1),
        ]
    )
    # Few bits make exact results and ties.
    kept = dice.choice([fraction_bits, dice.randint(0, fraction_bits), dice.randint(0, 4)])
    fraction = dice.choice([dice.getrandbits(kept)] * 3 + [(1 << kept) - 1])
    return sign | min(max(exponent, 0), top) << fraction_bits | fraction << fraction_bits - kept


def _draw_memory(dice: random.Random, size: int) -> bytes:
    if not size or dice.getrandbits(1):
        return dice.randbytes(size)
    memory = bytearray(dice.randbytes(_PERIOD) * (size // _PERIOD))
    for _ in range(dice.randrange(8)):
        memory[dice.randrange(size)] = dice.getrandbits(8)
    return bytes(memory)
