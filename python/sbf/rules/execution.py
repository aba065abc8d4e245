"""Executes one side of an instance on symbolic inputs, down all its paths at once."""

import functools
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from sbf.rules.instances import Code, Constant, Instruction, Operand, Type
from sbf.rules.memory import Access, Memory, Slot
from sbf.rules.products import Products
from sbf.rules.semantics import UnsupportedError, Use, check_model, evaluate
from sbf.rules.terms import FALSE, TRUE, Term, any_of, join, literal

_POINTER_BITS = 64
_WITHOUT_EFFECT = ("fence", "llvm.prefetch", "llvm.donothing", "llvm.sideeffect")


@dataclass(frozen=True)
class Scalar:
    bits: Term
    """Even poison has bits, though nothing says which."""
    poison: Term = FALSE
    slot: Slot | None = None
    """What a pointer's bits are an offset into, if it points to the stack."""


Value = Scalar | list["Value"]


class Execution:
    def __init__(self, code: Code, inputs: dict[int, Scalar], products: Products, *, strict: bool):
        """If `strict`, poison as a condition, a divisor or an address is undefined, as in LLVM.

        Otherwise its bits decide, as they do where LLVM's optimiser has run for the last time.
        """
        self._inputs = inputs
        self._is_strict = strict
        self._products = products
        self._script = products.script
        self._values: dict[int, Value] = {0: Scalar(literal(0, _POINTER_BITS))}
        self._edges: dict[int, list[tuple[int, Term]]] = {}

        self.outputs: dict[int, Scalar] = {}
        self.memory = Memory(self._script)
        self.faults: dict[str, Term] = {}
        """When the behaviour is undefined, by cause."""
        self.chose = FALSE
        """When poison was frozen, so that any value is right."""
        self.traps = FALSE
        self.wide_count: Term | None = None
        """That of a shift of more than a word, by a variable."""

        for self._block, instructions in code.items():
            edges = self._edges.get(self._block, [(0, TRUE)])
            self._reached = self._script.name(any_of(taken for _, taken in edges))
            for instruction in instructions:
                operands = [self._get(operand) for operand in instruction.operands]
                self._values[instruction.number] = self._name(self._step(instruction, operands))

    def _get(self, operand: Operand) -> Value:
        if isinstance(operand, list):
            return [self._get(member) for member in operand]
        if not isinstance(operand, Constant):
            return self._values[operand]
        bits = operand.type or _POINTER_BITS
        if operand.value is None:
            return Scalar(self._script.fresh(bits), TRUE)
        return Scalar(literal(operand.value, bits))

    def _name(self, value: Value) -> Value:
        if isinstance(value, list):
            return [self._name(member) for member in value]
        return Scalar(self._script.name(value.bits), self._script.name(value.poison), value.slot)

    def _fault(self, cause: str, condition: Term) -> None:
        earlier = self.faults.get(cause, FALSE)
        self.faults[cause] = self._script.name(earlier | (self._reached & ~self.traps & condition))

    def _rely_on(self, value: Value, what: str) -> Term:
        """The bits of a value that must not be poison."""
        assert isinstance(value, Scalar)
        if self._is_strict:
            self._fault(f"has poison as {what}", value.poison)
        return value.bits

    def _step(self, instruction: Instruction, operands: list[Value]) -> Value:
        name = instruction.name
        if name in _WITHOUT_EFFECT:
            return []
        if name.startswith("llvm.vector.reduce."):
            return self._reduce(instruction, operands[0])
        if step := _STEPS.get(name):
            return step(self, instruction, *operands) or []
        return self._compute(instruction, *operands)

    # Values

    def _compute(self, instruction: Instruction, *operands: Value) -> Value:
        check_model(instruction.name)
        if isinstance(operands[0], list):
            return self._compute_lanes(instruction, operands)
        scalars = [_as_number(operand) for operand in operands]
        bits = instruction.type if isinstance(instruction.type, int) else 0
        use = Use(instruction.name, instruction.flags, bits or _POINTER_BITS, self._products)
        meaning = evaluate(use, [scalar.bits for scalar in scalars])
        if meaning.fault is not FALSE:
            self._rely_on(scalars[1], "a divisor")
            self._fault("divides by zero or overflows a division", meaning.fault)
        if meaning.count and meaning.count.bits > 64 and meaning.count.value is None:
            self.wide_count = meaning.count
        made = self._script.name(meaning.poison)
        poison = any_of([made, *(scalar.poison for scalar in scalars)])
        if isinstance(meaning.value, list):
            return [Scalar(member, poison) for member in meaning.value]
        if made is FALSE:
            return Scalar(meaning.value, poison)
        return Scalar(made.choose(self._script.stand_in(meaning.value), meaning.value), poison)

    def _compute_lanes(self, instruction: Instruction, operands: tuple[Value, ...]) -> Value:
        assert isinstance(instruction.type, list) and isinstance(operands[0], list)
        scalar = replace(instruction, type=instruction.type[0])
        lanes = [
            self._compute(
                scalar, *(one[lane] if isinstance(one, list) else one for one in operands)
            )
            for lane in range(len(operands[0]))
        ]
        # An overflow intrinsic gives a pair of vectors.
        pairs = [lane for lane in lanes if isinstance(lane, list)]
        return [list(member) for member in zip(*pairs, strict=True)] if pairs else lanes

    def _reduce(self, instruction: Instruction, lanes: Value) -> Value:
        name = instruction.name.rpartition(".")[2]
        step = replace(instruction, name=f"llvm.{name}" if name.endswith(("min", "max")) else name)

        def combine(lanes: list[Value]) -> Value:
            middle = len(lanes) // 2
            if not middle:
                return lanes[0]
            return self._name(self._compute(step, combine(lanes[:middle]), combine(lanes[middle:])))

        assert isinstance(lanes, list)
        return combine(lanes)

    def _select(self, instruction: Instruction, condition: Value, a: Value, b: Value) -> Value:
        if isinstance(condition, list):
            assert isinstance(a, list) and isinstance(b, list)
            return [self._select(instruction, *lane) for lane in zip(condition, a, b, strict=True)]
        return _poison_if(condition.poison, _choose(condition.bits.is_set(), a, b))

    def _freeze(self, instruction: Instruction, value: Value) -> Value:
        if isinstance(value, list):
            return [self._freeze(instruction, member) for member in value]
        self.chose |= self._reached & value.poison
        return Scalar(value.poison.choose(self._script.fresh(value.bits.bits), value.bits))

    def _bitcast(self, instruction: Instruction, value: Value) -> Value:
        return _unpack(self._name_scalar(_pack(value)), instruction.type)

    def _name_scalar(self, value: Scalar) -> Scalar:
        return _as_number(self._name(value))

    def _extract_value(self, instruction: Instruction, value: Value) -> Value:
        for index in instruction.details:
            assert isinstance(value, list)
            value = value[index]
        return value

    def _insert_value(self, instruction: Instruction, whole: Value, new: Value) -> Value:
        def insert(whole: Value, position: list[int]) -> Value:
            if not position:
                return new
            assert isinstance(whole, list)
            index = position[0]
            return [*whole[:index], insert(whole[index], position[1:]), *whole[index + 1 :]]

        return insert(whole, instruction.details)

    def _extract_lane(self, instruction: Instruction, lanes: list[Value], index: Scalar) -> Value:
        result = _poison_if(TRUE, lanes[0])
        for is_chosen, lane in zip(_find_lane(index, len(lanes)), lanes, strict=True):
            result = _choose(is_chosen, lane, result)
        return _poison_if(index.poison, result)

    def _insert_lane(
        self, instruction: Instruction, lanes: list[Value], new: Value, index: Scalar
    ) -> Value:
        chosen = _find_lane(index, len(lanes))
        result: Value = [_choose(one, new, lane) for one, lane in zip(chosen, lanes, strict=True)]
        return _poison_if(index.poison | ~any_of(chosen), result)

    def _shuffle(self, instruction: Instruction, a: list[Value], b: list[Value]) -> Value:
        return [(a + b)[at] if at >= 0 else _poison_if(TRUE, a[0]) for at in instruction.details]

    def _object_size(self, instruction: Instruction, _: Value, least: Scalar, *__: Value) -> Value:
        """That nothing is known is always a right answer."""
        assert isinstance(instruction.type, int)
        return Scalar((~least.bits).resize(instruction.type, signed=True))

    def _is_constant(self, instruction: Instruction, _: Value) -> Value:
        return Scalar(literal(0, 1))

    # Control flow

    def _leave(self, target: int, condition: Term) -> None:
        taken = self._script.name(self._reached & condition)
        self._edges.setdefault(target, []).append((self._block, taken))

    def _branch_on(self, value: Scalar) -> Term:
        return self._rely_on(value, "the condition of a branch")

    def _branch(self, instruction: Instruction, condition: Scalar | None = None) -> None:
        holds = self._branch_on(condition).is_set() if condition else TRUE
        for target, taken in zip(instruction.blocks, [holds, ~holds], strict=False):
            self._leave(target, taken)

    def _switch(self, instruction: Instruction, value: Scalar, *cases: Scalar) -> None:
        hits = [self._branch_on(value).equals(case.bits) for case in cases]
        for target, taken in zip(instruction.blocks, [~any_of(hits), *hits], strict=True):
            self._leave(target, taken)

    def _phi(self, instruction: Instruction, *values: Value) -> Value:
        passed = dict(zip(instruction.blocks, values, strict=True))
        (first, _), *others = self._edges[self._block]
        result = passed[first]
        for block, taken in others:
            result = _choose(taken, passed[block], result)
        return result

    def _unreachable(self, instruction: Instruction) -> None:
        self._fault("reaches 'unreachable'", TRUE)

    def _assume(self, instruction: Instruction, condition: Scalar) -> None:
        self._fault("assumes what is false", ~self._rely_on(condition, "an assumption").is_set())

    def _trap(self, instruction: Instruction, *_: Value) -> None:
        self.traps |= self._reached

    # Memory

    def _input(self, instruction: Instruction) -> Value:
        return self._inputs[instruction.details[0]]

    def _output(self, instruction: Instruction, value: Scalar) -> None:
        self.outputs[instruction.details[0]] = _as_number(value)

    def _allocate(self, instruction: Instruction, _: Value) -> Value:
        slot = Slot(self._script, max(instruction.details[0], 1))
        return Scalar(literal(0, _POINTER_BITS), slot=slot)

    def _advance(self, instruction: Instruction, base: Value, *indices: Value) -> Value:
        if isinstance(base, list) or instruction.flags:
            raise UnsupportedError("the prover has no model of this getelementptr")
        offset, *scales = instruction.details
        bits, poison = base.bits + offset, base.poison
        for index, scale in zip(map(_as_number, indices), scales, strict=True):
            bits += index.bits.resize(_POINTER_BITS, signed=True).apply("bvmul", scale)
            poison |= index.poison
        return Scalar(bits, poison, base.slot)

    def _locate(self, address: Scalar, size: int) -> Memory | Slot:
        self._rely_on(address, "an address")
        if not address.slot:
            return self.memory
        self._fault("goes outside a stack slot", address.slot.is_outside(address.bits, size))
        return address.slot

    def _load(self, instruction: Instruction, address: Scalar) -> Value:
        size = (_count_bits(instruction.type) + 7) // 8
        bits, poison = self._locate(address, size).load(self._reached, address.bits, size)
        return _unpack(self._name_scalar(Scalar(bits, poison)), instruction.type)

    def _store(self, instruction: Instruction, value: Value, address: Scalar) -> None:
        whole = self._name_scalar(_pack(value))
        size = (whole.bits.bits + 7) // 8
        place = self._locate(address, size)
        place.store(self._reached, address.bits, whole.bits.resize(8 * size), whole.poison)

    def _get_range(self, address: Value, size: Value) -> Access:
        length = self._rely_on(size, "a length").resize(_POINTER_BITS)
        return Access(self._reached, self._rely_on(_as_number(address), "an address"), length)

    def _fill(
        self, instruction: Instruction, to: Value, byte: Scalar, size: Value, *_: Value
    ) -> None:
        self.memory.fill(self._get_range(to, size), (byte.bits.resize(8), byte.poison))

    def _copy(
        self, instruction: Instruction, to: Value, source: Value, size: Value, *_: Value
    ) -> None:
        target, origin = self._get_range(to, size), self._get_range(source, size)
        if "memcpy" in instruction.name:
            overlap = target.covers(origin.address) | origin.covers(target.address)
            if instruction.name.startswith("llvm."):
                overlap &= ~target.address.equals(origin.address)
            self._fault("copies between ranges that overlap", overlap)
        self.memory.copy(target, origin.address)

    def _compare(self, instruction: Instruction, a: Value, b: Value, size: Scalar) -> Value:
        length = size.bits.value
        if length is None:
            raise UnsupportedError("it has a loop")
        assert isinstance(instruction.type, int)
        result = literal(0, instruction.type)
        starts = [self._get_range(address, size).address for address in (a, b)]
        for offset in reversed(range(length)):
            x, y = (self.memory.load(self._reached, start + offset, 1)[0] for start in starts)
            order = x.test("bvult", y).choose(result.like(-1), result.like(1))
            result = self._script.name(x.equals(y).choose(result, order))
        return Scalar(result)


_STEPS: dict[str, Callable[..., Value | None]] = {
    "select": Execution._select,
    "freeze": Execution._freeze,
    "bitcast": Execution._bitcast,
    "extractvalue": Execution._extract_value,
    "insertvalue": Execution._insert_value,
    "extractelement": Execution._extract_lane,
    "insertelement": Execution._insert_lane,
    "shufflevector": Execution._shuffle,
    "llvm.objectsize": Execution._object_size,
    "llvm.is.constant": Execution._is_constant,
    "br": Execution._branch,
    "switch": Execution._switch,
    "phi": Execution._phi,
    "ret": lambda *_: None,
    "unreachable": Execution._unreachable,
    "llvm.assume": Execution._assume,
    **dict.fromkeys(["llvm.trap", "llvm.debugtrap", "llvm.ubsantrap"], Execution._trap),
    "input": Execution._input,
    "output": Execution._output,
    "alloca": Execution._allocate,
    "getelementptr": Execution._advance,
    "load": Execution._load,
    "store": Execution._store,
    **dict.fromkeys(["llvm.memset", "llvm.memset.inline", "sol_memset_"], Execution._fill),
    **dict.fromkeys(["llvm.memcpy", "llvm.memcpy.inline", "sol_memcpy_"], Execution._copy),
    **dict.fromkeys(["llvm.memmove", "sol_memmove_"], Execution._copy),
    **dict.fromkeys(["memcmp", "bcmp"], Execution._compare),
}


def _as_number(value: Value) -> Scalar:
    if isinstance(value, list):
        raise UnsupportedError("the prover has no model of this use of a struct or a vector")
    if value.slot:
        raise UnsupportedError("the address of a stack slot escapes")
    return value


def _choose(condition: Term, a: Value, b: Value) -> Value:
    if isinstance(a, list) or isinstance(b, list):
        assert isinstance(a, list) and isinstance(b, list)
        return [_choose(condition, *pair) for pair in zip(a, b, strict=True)]
    if a.slot is not b.slot:
        raise UnsupportedError("a pointer may point to either of two objects")
    return Scalar(condition.choose(a.bits, b.bits), condition.choose(a.poison, b.poison), a.slot)


def _poison_if(condition: Term, value: Value) -> Value:
    if isinstance(value, list):
        return [_poison_if(condition, member) for member in value]
    return replace(value, poison=value.poison | condition)


def _find_lane(index: Scalar, lanes: int) -> list[Term]:
    return [index.bits.equals(at) if at >> index.bits.bits == 0 else FALSE for at in range(lanes)]


def _count_bits(type: Type) -> int:
    return (type or _POINTER_BITS) if isinstance(type, int) else sum(map(_count_bits, type))


def _flatten(value: Value) -> Iterator[Scalar]:
    if isinstance(value, list):
        for member in value:
            yield from _flatten(member)
    else:
        yield _as_number(value)


def _pack(value: Value) -> Scalar:
    scalars = list(_flatten(value))
    poison = functools.reduce(Term.__or__, (scalar.poison for scalar in scalars))
    return Scalar(join([scalar.bits for scalar in scalars]), poison)


def _unpack(whole: Scalar, type: Type, start: int = 0) -> Value:
    if isinstance(type, int):
        return Scalar(whole.bits.extract(start, _count_bits(type)), whole.poison)
    members = []
    for member in type:
        members.append(_unpack(whole, member, start))
        start += _count_bits(member)
    return members
