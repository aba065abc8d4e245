"""Asks Z3 whether the replacement of an instance refines its matched side.

It does if, wherever the matched side is defined, the replacement is too, gives
the same results unless those are poison, and leaves the same bytes in memory
without touching others.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from sbf.rules.execution import Execution, Scalar
from sbf.rules.instances import Code, Constant, Counterexample, Field, Instance
from sbf.rules.memory import INITIAL_MEMORY
from sbf.rules.products import OpaqueProducts, Products
from sbf.rules.scaling import NotToScaleError, shrink, shrink_width
from sbf.rules.semantics import UnsupportedError
from sbf.rules.solving import Answer, Question, Split
from sbf.rules.terms import FALSE, Script, Term, any_of

HAS_FLOATS = "it has floats"
NOT_TO_SCALE = "it is too wide and has no smaller model"

_PRODUCTS = (
    "mul",
    "udiv",
    "urem",
    "sdiv",
    "srem",
    "llvm.fsh",
    "llvm.vector.reduce.mul",
    "llvm.smul",
    "llvm.umul",
)
_WIDEST_SMALL_PRODUCT = 8
_WIDEST_EXACT_PRODUCT = 128

# In Z3's steps. With a wide product, an answer comes soon or never.
_EFFORT = 80_000_000
_EFFORT_ON_PRODUCTS = 8_000_000


@dataclass(frozen=True)
class Proof:
    """Proved, unless there is a counterexample or an obstacle."""

    counterexample: Counterexample | None = None
    obstacle: str = ""
    word: int = 64
    """The bits to a word in what was proved."""


_GAVE_UP = Proof(obstacle="the solver gave up")


def prove(instance: Instance, is_early: bool, only_smaller: bool = False) -> Proof:
    """With `only_smaller`, wide products and quotients are not tried at their real width."""
    for side in (instance.matched, instance.replacement):
        if isinstance(side, str):
            return Proof(obstacle=side)
    widest = _find_widest_product(instance)
    try:
        if widest <= _WIDEST_SMALL_PRODUCT:
            return _Refinement(instance, is_early).ask(_EFFORT)
        if not only_smaller and _Refinement(instance, is_early, opaque=True).is_proved():
            return Proof()
        return _multiply_out(instance, is_early, widest, only_smaller)
    except UnsupportedError as error:
        return Proof(obstacle=str(error))


def _multiply_out(instance: Instance, is_early: bool, widest: int, only_smaller: bool) -> Proof:
    def ask_in_full() -> Proof:
        if _find_widest_product(instance, of_variables=True) > _WIDEST_EXACT_PRODUCT:
            return _GAVE_UP
        return _Refinement(instance, is_early).ask(_EFFORT_ON_PRODUCTS)

    if not only_smaller and (proof := ask_in_full()) is not _GAVE_UP:
        return proof
    factor = 2
    while factor < 32 and widest > _WIDEST_SMALL_PRODUCT * factor:
        factor *= 2
    try:
        if _Refinement(instance, is_early, factor=factor).is_proved():
            return Proof(word=64 // factor)
    except NotToScaleError:
        return Proof(obstacle=NOT_TO_SCALE)
    # What fails in the model may be the model's fault.
    if only_smaller and (proof := ask_in_full()) is not _GAVE_UP:
        return proof
    return Proof(obstacle="the solver gave up, and a smaller model fails")


def _get_code(instance: Instance) -> tuple[Code, Code]:
    assert not isinstance(instance.matched, str) and not isinstance(instance.replacement, str)
    return instance.matched, instance.replacement


def _find_widest_product(instance: Instance, of_variables: bool = False) -> int:
    widest = 0
    for code in _get_code(instance):
        for instruction in (one for block in code.values() for one in block):
            if of_variables and any(isinstance(one, Constant) for one in instruction.operands):
                continue
            type = instruction.type
            while isinstance(type, list):
                type = type[0] if type else 0
            if instruction.name.startswith(_PRODUCTS):
                widest = max(widest, type * (2 if "overflow" in instruction.name else 1))
    return widest


class _Refinement:
    def __init__(
        self, instance: Instance, is_early: bool, *, opaque: bool = False, factor: int = 1
    ) -> None:
        self._instance = instance
        script = self._script = Script()
        matched, replacement = _get_code(instance)
        widths = {field.offset: field.width for field in instance.inputs}
        if factor > 1:
            matched, replacement = shrink(matched, factor), shrink(replacement, factor)
            widths = {offset: shrink_width(bits, factor) for offset, bits in widths.items()}
        self._inputs = {
            at: Scalar(script.fresh(bits), script.fresh(0)) for at, bits in widths.items()
        }
        # Overlap depends on distances alone, which the solver sees if they are the unknowns.
        addresses = [field.offset for field in instance.inputs if field.is_address]
        for at in addresses[1:]:
            distance = self._inputs[at]
            self._inputs[at] = Scalar(
                self._inputs[addresses[0]].bits + distance.bits, distance.poison
            )

        bounds = (field.bounds() for field in instance.inputs if field.shape != "any")
        products = OpaqueProducts(script, bounds) if opaque else Products(script)
        # A definition is itself a replacement, and promises nothing about poison.
        is_use = instance.op.startswith("@")
        self._matched = Execution(matched, self._inputs, products, strict=is_early or not is_use)
        self._replacement = Execution(replacement, self._inputs, products, strict=is_early)
        self._is_open = any_of(value.poison for value in self._inputs.values() if is_use)
        count = self._matched.wide_count
        self._split: Split | None = (count, count.bits) if count else None
        # How the replacement may be wrong, and the two values that then differ.
        self._problems = [
            (script.name(condition), text, values)
            for condition, text, values in self._list_problems()
        ]
        script.assume(~any_of(self._matched.faults.values()))
        script.assume(any_of(condition for condition, _, _ in self._problems))

    def _list_problems(self) -> Iterator[tuple[Term, str, tuple[Field, Term, Term] | None]]:
        matched, replacement = self._matched, self._replacement
        for cause, condition in replacement.faults.items():
            yield condition, f"the replacement {cause}", None
        yield matched.traps & ~replacement.traps, "only the match traps", None
        yield replacement.traps & ~matched.traps, "only the replacement traps", None
        for field in self._instance.outputs:
            # A side that never returns has no outputs, and has faulted or trapped.
            left, right = matched.outputs.get(field.offset), replacement.outputs.get(field.offset)
            if left and right:
                matters = ~matched.traps & ~left.poison & ~self._is_open
                yield (
                    matters & right.poison,
                    f"{field.name} is poison only in the replacement",
                    None,
                )
                differs = matters & ~matched.chose & ~left.bits.equals(right.bits)
                yield differs, field.name, (field, left.bits, right.bits)
        if replacement.memory.is_used or matched.memory.is_used:
            yield from ((*problem, None) for problem in self._list_memory_problems())

    def _list_memory_problems(self) -> Iterator[tuple[Term, str]]:
        matched, replacement = self._matched.memory, self._replacement.memory
        address = self._script.fresh(64)
        # Any address is some offset from the first write, and the bytes of a long one go singly.
        if (first := matched.first_write) and 8 < (size := first.size.value or 0) <= 256:
            self._split = address, size
            address = self._script.name(first.address + address)
        strays = replacement.touches(address) & ~matched.touches(address)
        strays |= replacement.writes(address) & ~matched.writes(address)
        yield strays, "the replacement reads or writes a byte that the match does not"
        left, left_poison = matched.snapshot()(address)
        right, right_poison = replacement.snapshot()(address)
        differs = ~left_poison & (right_poison | ~left.equals(right))
        yield differs & ~self._matched.traps, "the replacement leaves other bytes in memory"

    def _solve(self, effort: int) -> Question | Answer:
        return Question([INITIAL_MEMORY, *self._script.lines]).solve(effort, self._split)

    def is_proved(self) -> bool:
        return self._solve(_EFFORT) is Answer.IMPOSSIBLE

    def ask(self, effort: int) -> Proof:
        model = self._solve(effort)
        if isinstance(model, Answer):
            return Proof() if model is Answer.IMPOSSIBLE else _GAVE_UP
        # A counterexample without poison is easier to follow.
        self._script.assume(~any_of(value.poison for value in self._inputs.values()))
        plain = self._solve(effort)
        return Proof(self._explain((model if isinstance(plain, Answer) else plain).read))

    def _explain(self, read: Callable[[Term], int]) -> Counterexample:
        inputs = []
        for field in self._instance.inputs:
            value = self._inputs[field.offset]
            is_poison = field.shape != "constant" and read(value.poison)
            shown = "poison" if is_poison else field.show(field.shaped(read(value.bits)))
            inputs.append(f"{field.name} = {shown}")
        text, values = next(
            (text, values)
            for holds, text, values in self._problems
            if holds is not FALSE and read(holds)
        )
        if values:
            field, left, right = values
            matched, replaced = field.show(read(left)), field.show(read(right))
            text += f" is {matched} in the match and {replaced} in the replacement"
        return Counterexample(self._instance, text, inputs)
