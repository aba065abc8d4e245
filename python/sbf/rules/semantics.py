"""What LLVM's integer instructions mean: their value, their poison and their faults."""

from collections.abc import Callable
from dataclasses import dataclass

from sbf.rules.products import Products
from sbf.rules.terms import FALSE, Term, join, literal


class UnsupportedError(Exception):
    """Says what the prover has no model of."""


@dataclass(frozen=True)
class Meaning:
    value: Term | list[Term]
    poison: Term = FALSE
    """When the result is poison, though no operand is."""
    fault: Term = FALSE
    """When the behaviour is undefined."""
    count: Term | None = None
    """How far a shift goes."""


@dataclass(frozen=True)
class Use:
    """An instruction's name, flags and width, and how it is to multiply and divide."""

    name: str
    flags: list[str]
    bits: int
    products: Products

    @property
    def is_signed(self) -> bool:
        return self.name.removeprefix("llvm.").startswith("s")

    def flagged(self, flag: str, broken: Callable[[], Term]) -> Term:
        return broken() if flag in self.flags else FALSE


Model = Callable[..., Meaning]
_MODELS: dict[str, Model] = {}


def check_model(name: str) -> None:
    if name not in _MODELS:
        raise UnsupportedError(f"the prover has no model of {name}")


def evaluate(use: Use, operands: list[Term]) -> Meaning:
    """For an instruction that gives poison whenever an operand is poison."""
    return _MODELS[use.name](use, *operands)


def _models(*names: str) -> Callable[[Model], Model]:
    def add(model: Model) -> Model:
        _MODELS.update(dict.fromkeys(names, model))
        return model

    return add


def _each(form: str, *operations: str) -> list[str]:
    """The names of the signed and the unsigned intrinsics."""
    return [f"llvm.{sign}{form.format(name)}" for sign in "su" for name in operations]


# Arithmetic


def _compute(use: Use, operation: str, a: Term, b: Term) -> Term:
    return use.products.multiply(a, b) if operation == "mul" else a.apply(f"bv{operation}", b)


def _compute_exactly(use: Use, operation: str, a: Term, b: Term, signed: bool) -> Term:
    """The result at a width where it does not wrap."""
    bits = 2 * a.bits if operation == "mul" else a.bits + 1
    exact = _compute(use, operation, a.resize(bits, signed), b.resize(bits, signed))
    return use.products.script.name(exact)


def _loses_bits(exact: Term, bits: int, signed: bool) -> Term:
    return ~exact.resize(bits).resize(exact.bits, signed).equals(exact)


def _wraps(use: Use, operation: str, a: Term, b: Term, signed: bool) -> Term:
    return _loses_bits(_compute_exactly(use, operation, a, b, signed), a.bits, signed)


@_models("add", "sub", "mul")
def _arithmetic(use: Use, a: Term, b: Term) -> Meaning:
    unsigned = use.flagged("nuw", lambda: _wraps(use, use.name, a, b, False))
    signed = use.flagged("nsw", lambda: _wraps(use, use.name, a, b, True))
    return Meaning(_compute(use, use.name, a, b), unsigned | signed)


@_models(*_each("{}.with.overflow", "add", "sub", "mul"))
def _checked(use: Use, a: Term, b: Term) -> Meaning:
    exact = _compute_exactly(use, use.name[6:9], a, b, use.is_signed)
    return Meaning([exact.resize(a.bits), _loses_bits(exact, a.bits, use.is_signed).to_bit()])


def _signed_limit(a: Term) -> Term:
    """The end of the signed range on the side of `a`."""
    lowest = a.like(1 << a.bits - 1)
    return a.is_negative().choose(lowest, ~lowest)


@_models(*_each("{}.sat", "add", "sub"))
def _saturating(use: Use, a: Term, b: Term) -> Meaning:
    operation = use.name[6:9]
    exact = _compute_exactly(use, operation, a, b, use.is_signed)
    if use.is_signed:
        limit = exact.is_negative().choose(a.like(1 << a.bits - 1), ~a.like(1 << a.bits - 1))
    else:
        limit = a.like(-1 if operation == "add" else 0)
    return Meaning(_loses_bits(exact, a.bits, use.is_signed).choose(limit, exact.resize(a.bits)))


def _negate_if(condition: Term, a: Term) -> Term:
    return condition.choose(-a, a)


@_models("udiv", "urem", "sdiv", "srem")
def _divide(use: Use, a: Term, b: Term) -> Meaning:
    fault = b.equals(0)
    if use.is_signed:
        fault |= a.equals(1 << a.bits - 1) & b.equals(-1)
        x, y = a.is_negative(), b.is_negative()
        quotient, remainder = use.products.divide(_negate_if(x, a), _negate_if(y, b))
        quotient, remainder = _negate_if(x.test("xor", y), quotient), _negate_if(x, remainder)
    else:
        quotient, remainder = use.products.divide(a, b)
    inexact = use.flagged("exact", lambda: ~remainder.equals(0))
    return Meaning(quotient if use.name.endswith("div") else remainder, inexact, fault)


@_models("llvm.abs")
def _magnitude(use: Use, a: Term, lowest_is_poison: Term) -> Meaning:
    poison = lowest_is_poison.is_set() & a.equals(1 << a.bits - 1)
    return Meaning(_negate_if(a.is_negative(), a), poison)


# Order


@_models("eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge")
def _compare(use: Use, a: Term, b: Term) -> Meaning:
    relation = {"eq": "=", "ne": "distinct"}.get(use.name, f"bv{use.name}")
    return Meaning(a.test(relation, b).to_bit())


def _is_less(use: Use, a: Term, b: Term) -> Term:
    return a.test("bvslt" if use.is_signed else "bvult", b)


@_models(*_each("{}", "min", "max"))
def _extreme(use: Use, a: Term, b: Term) -> Meaning:
    less = _is_less(use, a, b)
    return Meaning(less.choose(a, b) if use.name.endswith("min") else less.choose(b, a))


@_models(*_each("{}", "cmp"))
def _three_way(use: Use, a: Term, b: Term) -> Meaning:
    after = _is_less(use, b, a).to_bit().resize(use.bits)
    return Meaning(_is_less(use, a, b).choose(after.like(-1), after))


# Bits


@_models("and", "or", "xor", "llvm.ptrmask")
def _bitwise(use: Use, a: Term, b: Term) -> Meaning:
    operation = "bvand" if use.name == "llvm.ptrmask" else f"bv{use.name}"
    return Meaning(a.apply(operation, b), use.flagged("disjoint", lambda: ~(a & b).equals(0)))


def _is_too_far(count: Term) -> Term:
    if count.value is not None and count.value < count.bits:
        return FALSE
    return count.test("bvuge", count.bits)


def _shift_loses(a: Term, count: Term, there: str, back: str) -> Term:
    return ~a.apply(there, count).apply(back, count).equals(a)


@_models("shl", "lshr", "ashr")
def _shift(use: Use, a: Term, count: Term) -> Meaning:
    poison = (
        _is_too_far(count)
        | use.flagged("nuw", lambda: _shift_loses(a, count, "bvshl", "bvlshr"))
        | use.flagged("nsw", lambda: _shift_loses(a, count, "bvshl", "bvashr"))
        | use.flagged("exact", lambda: _shift_loses(a, count, "bvlshr", "bvshl"))
    )
    return Meaning(a.apply(f"bv{use.name}", count), poison, count=count)


@_models(*_each("{}.sat", "shl"))
def _saturating_shift(use: Use, a: Term, count: Term) -> Meaning:
    back, limit = ("bvashr", _signed_limit(a)) if use.is_signed else ("bvlshr", a.like(-1))
    value = _shift_loses(a, count, "bvshl", back).choose(limit, a.apply("bvshl", count))
    return Meaning(value, _is_too_far(count), count=count)


@_models("llvm.fshl", "llvm.fshr")
def _funnel(use: Use, high: Term, low: Term, count: Term) -> Meaning:
    bits = high.bits
    count = use.products.divide(count, count.like(bits))[1]
    operation, start = ("bvshl", bits) if use.name == "llvm.fshl" else ("bvlshr", 0)
    moved = join([low, high]).apply(operation, count.resize(2 * bits))
    return Meaning(moved.extract(start, bits), count=count)


@_models("trunc", "zext", "sext", "ptrtoint", "inttoptr")
def _resize(use: Use, a: Term) -> Meaning:
    poison = (
        use.flagged("nneg", a.is_negative)
        | use.flagged("nuw", lambda: _loses_bits(a, use.bits, False))
        | use.flagged("nsw", lambda: _loses_bits(a, use.bits, True))
    )
    return Meaning(a.resize(use.bits, use.name == "sext"), poison)


@_models("llvm.bswap", "llvm.bitreverse")
def _reverse(use: Use, a: Term) -> Meaning:
    step = 8 if use.name == "llvm.bswap" else 1
    return Meaning(join([a.extract(start, step) for start in reversed(range(0, a.bits, step))]))


def _count_ones(a: Term, start: int, bits: int) -> Term:
    """As a tree of powers of two, in which a solver can find the sums of a fast version."""
    if bits == 1:
        return a.extract(start, 1)
    half = 1 << (bits - 1).bit_length() - 1
    low, high = _count_ones(a, start, half), _count_ones(a, start + half, bits - half)
    return low.resize(bits.bit_length()) + high.resize(bits.bit_length())


@_models("llvm.ctpop")
def _population(use: Use, a: Term) -> Meaning:
    return Meaning(_count_ones(a, 0, a.bits).resize(a.bits))


@_models("llvm.ctlz", "llvm.cttz")
def _count_zeros(use: Use, a: Term, zero_is_poison: Term) -> Meaning:
    count = literal(a.bits, a.bits.bit_length())
    for zeros in reversed(range(a.bits)):
        bit = zeros if use.name == "llvm.cttz" else a.bits - 1 - zeros
        count = a.is_set(bit).choose(count.like(zeros), count)
    return Meaning(count.resize(a.bits), zero_is_poison.is_set() & a.equals(0))


# Hints


@_models("llvm.expect", "llvm.expect.with.probability", "llvm.ssa.copy", "llvm.arithmetic.fence")
@_models("llvm.launder.invariant.group", "llvm.strip.invariant.group")
def _identity(use: Use, a: Term, *hints: Term) -> Meaning:
    return Meaning(a)
