"""Makes a smaller model of an instance, in which each bit stands for several."""

from dataclasses import replace

from sbf.rules.instances import Code, Constant, Instruction, Operand, Type

_SHIFTS = ("shl", "lshr", "ashr", "llvm.fshl", "llvm.fshr")
_OF_FIXED_SCALE = (
    "load",
    "store",
    "getelementptr",
    "llvm.bswap",
    "llvm.ctlz",
    "llvm.cttz",
    "llvm.ctpop",
)


class NotToScaleError(Exception):
    """A width or a constant has no counterpart in the model."""


def shrink(code: Code, factor: int) -> Code:
    """Divides every width and shift count by `factor`, and narrows masks and limits to match."""
    return {
        block: [_shrink_instruction(instruction, factor) for instruction in instructions]
        for block, instructions in code.items()
    }


def _shrink_instruction(instruction: Instruction, factor: int) -> Instruction:
    if instruction.name in _OF_FIXED_SCALE:
        raise NotToScaleError
    count = len(instruction.operands) - 1 if instruction.name in _SHIFTS else None
    operands = [
        _shrink_operand(operand, factor, is_count=index == count)
        for index, operand in enumerate(instruction.operands)
    ]
    return replace(instruction, type=_shrink_type(instruction.type, factor), operands=operands)


def shrink_width(bits: int, factor: int) -> int:
    if bits > 1 and (bits % factor or bits == factor):
        raise NotToScaleError
    return bits if bits <= 1 else bits // factor


def _shrink_type(type: Type, factor: int) -> Type:
    if isinstance(type, list):
        return [_shrink_type(member, factor) for member in type]
    return shrink_width(type, factor)


def _shrink_operand(operand: Operand, factor: int, is_count: bool) -> Operand:
    if isinstance(operand, list):
        return [_shrink_operand(member, factor, is_count) for member in operand]
    if not isinstance(operand, Constant):
        return operand
    bits = shrink_width(operand.type, factor)
    if operand.value is None or bits <= 1:
        return Constant(bits, operand.value)
    if not is_count:
        return Constant(bits, _shrink_number(operand.value, bits, factor))
    # A count is a whole number of groups, or picks the last bit of one.
    if operand.value % factor not in (0, factor - 1):
        raise NotToScaleError
    return Constant(bits, operand.value // factor)


def _shrink_number(value: int, bits: int, factor: int) -> int:
    full = (1 << factor) - 1
    groups = [value >> index * factor & full for index in range(bits)]
    if value.bit_count() == 1 and set(groups) <= {0, 1, (full + 1) // 2}:
        return 1 << (value.bit_length() - 1) // factor
    # The greatest signed number.
    if groups[-1] == full // 2:
        groups[-1] = 0
    if not set(groups) <= {0, full}:
        raise NotToScaleError
    return sum(1 << index for index, group in enumerate(groups) if group)
