"""A rule at concrete types, as lib/RuleCheck describes it.

Both sides of an instance are functions of one record, which holds a status, the
inputs, the outputs, and the memory that any addresses point to.
"""

import json
from dataclasses import dataclass
from typing import Any

Type = int | list["Type"]
"""A number of bits, 0 for a pointer, or the members or lanes."""


@dataclass(frozen=True)
class Constant:
    type: int
    value: int | None
    """None for poison."""


Operand = int | Constant | list["Operand"]
"""The number of an instruction, a constant, or the members or lanes of one."""


@dataclass(frozen=True)
class Instruction:
    """An LLVM instruction. A comparison is named by its predicate, a call by its callee."""

    name: str
    number: int
    type: Type
    operands: list[Operand]
    blocks: list[int]
    flags: list[str]
    details: list[int]


Code = dict[int, list[Instruction]]
"""Blocks by number, each after all that branch to it."""


@dataclass(frozen=True)
class Field:
    """A scalar or a vector in the record."""

    name: str
    offset: int
    bits: int
    lanes: int
    precision: int
    """That of a float's significand, or 0."""
    is_address: bool
    shape: str
    """What is done to an input to tell the compiler something about it."""
    number: int

    @property
    def width(self) -> int:
        return self.bits * self.lanes

    def read(self, record: bytes) -> int:
        data = record[self.offset : self.offset + (self.width + 7) // 8]
        return int.from_bytes(data, "little") % (1 << self.width)

    def write(self, record: bytearray, value: int) -> None:
        size = (self.width + 7) // 8
        record[self.offset : self.offset + size] = value.to_bytes(size, "little")

    def split(self, value: int) -> list[int]:
        return [(value >> lane * self.bits) % (1 << self.bits) for lane in range(self.lanes)]

    def bounds(self) -> tuple[int, int]:
        """The least and the greatest value that the shape allows, with a sign if it extends one."""
        top = 1 << self.width
        return {
            "constant": (self.number, self.number),
            "sext": (-top // 2, top // 2 - 1),
            "at_most": (0, self.number),
            "and": (0, self.number),
        }.get(self.shape, (0, top - 1))

    def shaped(self, value: int) -> int:
        """What the op is given when the record holds `value`."""
        return {
            "constant": self.number,
            "sext": value - (value >> self.width - 1 << self.width),
            "at_most": min(value, self.number),
            "at_least": max(value, self.number),
            "and": value & self.number,
            "or": value | self.number,
        }.get(self.shape, value)

    def show(self, value: int) -> str:
        lanes = [self._show_lane(lane) for lane in self.split(value)] if self.lanes > 1 else []
        return f"<{', '.join(lanes)}>" if lanes else self._show_lane(value)

    def _show_lane(self, value: int) -> str:
        if self.precision:
            return f"0x{value:0{self.bits // 4}X} (f{self.bits})"
        return str(value) if abs(value) < 1 << 16 else hex(value)


@dataclass(frozen=True)
class Instance:
    number: int
    op: str
    description: str
    target: str
    program: int
    """Instances with the same number run in the same program."""
    inputs: list[Field]
    outputs: list[Field]
    memory: int
    size: int
    matched: Code | str
    replacement: Code | str
    """Either side's instructions, or why it is beyond the prover."""
    not_run: str
    """Why it cannot be run, if that is so."""


@dataclass(frozen=True)
class Rule:
    name: str
    file: str
    line: int
    column: int
    is_early: bool
    obstacle: str
    """Why the compiler would never use it, if that is so."""
    numbers: list[int]
    """Those that its expressions mention."""
    instances: list[Instance]


@dataclass(frozen=True)
class Counterexample:
    instance: Instance
    problem: str
    inputs: list[str]


def read_rule(text: str) -> Rule:
    rule = json.loads(text)
    rule["numbers"] = [int(number) for number in rule["numbers"]]
    rule["instances"] = [_read_instance(*item) for item in enumerate(rule["instances"])]
    return Rule(**rule)


def _read_instance(number: int, instance: dict[str, Any]) -> Instance:
    for key in ("inputs", "outputs"):
        instance[key] = [Field(**{**one, "number": int(one["number"])}) for one in instance[key]]
    for key in ("matched", "replacement"):
        if not isinstance(instance[key], str):
            instance[key] = _read_code(instance[key])
    return Instance(number, **instance)


def _read_code(blocks: list[dict[str, Any]]) -> Code:
    return {
        block["number"]: [
            Instruction(**{**one, "operands": _read_operand(one["operands"])})
            for one in block["instructions"]
        ]
        for block in blocks
    }


def _read_operand(operand: Any) -> Operand:
    if isinstance(operand, list):
        return [_read_operand(member) for member in operand]
    if isinstance(operand, dict):
        value = operand["value"]
        return Constant(operand["type"], None if value == "poison" else int(value))
    return int(operand)
