"""Every floating-point op, with its exact meaning in rational arithmetic."""

import math
import operator
from dataclasses import dataclass
from fractions import Fraction

from rules.cases import Case, integer_inputs, mask, random_value, signed


@dataclass(frozen=True)
class Format:
    name: str
    fraction: int
    exponent: int

    @property
    def width(self):
        return 1 + self.exponent + self.fraction

    @property
    def bias(self):
        return mask(self.exponent - 1)

    @property
    def infinity(self):
        return mask(self.exponent) << self.fraction

    @property
    def sign(self):
        return 1 << self.width - 1

    def is_nan(self, bits):
        return bits & ~self.sign > self.infinity

    def decode(self, bits):
        """Python's float holds each of these formats exactly."""
        field, fraction = bits >> self.fraction & mask(self.exponent), bits & mask(self.fraction)
        if field == mask(self.exponent):
            size = math.nan if fraction else math.inf
        else:
            significand = fraction | bool(field) << self.fraction
            size = math.ldexp(significand, max(field, 1) - self.bias - self.fraction)
        return -size if bits & self.sign else size

    def encode(self, value):
        """The nearest number's bits, or for a NaN a test that any NaN passes."""
        if value != value:
            return self.is_nan
        sign = self.sign if value < 0 or (value == 0 and math.copysign(1, value) < 0) else 0
        if abs(value) in (0, math.inf):
            return sign | (self.infinity if value else 0)
        size = abs(Fraction(value))
        power = size.numerator.bit_length() - size.denominator.bit_length()
        power = max(power - (size < Fraction(2) ** power), 1 - self.bias)
        significand = round(size / Fraction(2) ** (power - self.fraction))
        return sign | min((power + self.bias - 1 << self.fraction) + significand, self.infinity)

    def edges(self):
        one, unit = self.bias << self.fraction, 1 << self.fraction
        sizes = [0, 1, unit - 1, unit, one - unit, one - 1, one, one + 1, one + unit // 2]
        sizes += [self.infinity - 1, self.infinity, self.infinity + 1, self.infinity + unit // 2]
        return [sign | size for size in sizes for sign in (0, self.sign)]

    def random(self, rng, near=None):
        top = mask(self.exponent)
        centre = rng.choice([0, self.bias, self.bias + self.fraction, self.bias // 2, top])
        if near is not None and rng.randrange(3):
            centre = near >> self.fraction & top
        field = centre + rng.choice([0, 1, -1, rng.randint(-self.fraction - 4, self.fraction + 4)])
        if rng.randrange(6) == 0:
            field = rng.randrange(top)
        fraction = random_value(rng, self.fraction) << rng.choice([0, rng.randrange(self.fraction)])
        field = min(max(field, 0), top - 1)
        return rng.choice([0, self.sign]) | field << self.fraction | fraction & mask(self.fraction)

    def inputs(self, arity):
        def generate(rng, count):
            edges = self.edges()
            for edge in edges:
                yield (edge, *rng.choices(edges, k=arity - 1))
                yield (edge, edge ^ rng.choice([0, self.sign]), rng.choice(edges))[:arity]
            for _ in range(count):
                a = self.random(rng)
                b = rng.choice(edges) if rng.randrange(9) == 0 else self.random(rng, a)
                # The third nearly cancels the product of the others.
                product = self.encode(-self.decode(a) * self.decode(b))
                product = 0 if callable(product) else product
                yield (a, b, rng.choice([product, self.random(rng, product)]))[:arity]

        return generate


HALF, BRAIN = Format("half", 10, 5), Format("bfloat", 7, 8)
SINGLE, DOUBLE = Format("float", 23, 8), Format("double", 52, 11)
FORMATS = [HALF, BRAIN, SINGLE, DOUBLE]


def exactly(operation):
    """Python's own floats give the zeros, infinities and NaNs."""

    def apply(*values):
        exact = all(map(math.isfinite, values)) and operation(*map(Fraction, values))
        return exact or operation(*values)

    return apply


def divide(a, b):
    if b == 0:
        return a * math.copysign(math.inf, b)
    return exactly(operator.truediv)(a, b)


def fuse(a, b, c):
    if math.isfinite(a) and math.isfinite(b) and a and b:
        return Fraction(a) * Fraction(b) + Fraction(c) if math.isfinite(c) else c
    return a * b + c


def whole(rounding):
    return lambda a: math.copysign(rounding(a), a) if math.isfinite(a) else a


def ties_away(a):
    return int(Fraction(a) + Fraction(1 if a > 0 else -1, 2))


def extreme(choose, prefers_nan):
    def apply(*values):
        numbers = [value for value in values if value == value]
        if not numbers or (prefers_nan and len(numbers) < len(values)):
            return math.nan
        return choose(numbers, key=lambda value: (value, math.copysign(1, value)))

    return apply


BINARY = {
    "fadd": exactly(operator.add),
    "fsub": exactly(operator.sub),
    "fmul": exactly(operator.mul),
    "fdiv": divide,
    "frem": lambda a, b: math.fmod(a, b) if b and not math.isinf(a) else math.nan,
}
# A double's root, rounded again to a shorter format, is still the nearest.
INTRINSICS = {
    "sqrt": (1, lambda a: math.nan if a < 0 else math.sqrt(a)),
    "fabs": (1, abs),
    "canonicalize": (1, float),
    "trunc": (1, whole(math.trunc)),
    "floor": (1, whole(math.floor)),
    "ceil": (1, whole(math.ceil)),
    "round": (1, whole(ties_away)),
    "roundeven": (1, whole(round)),
    "rint": (1, whole(round)),
    "copysign": (2, math.copysign),
    "minnum": (2, extreme(min, False)),
    "maxnum": (2, extreme(max, False)),
    "minimumnum": (2, extreme(min, False)),
    "minimum": (2, extreme(min, True)),
    "maximum": (2, extreme(max, True)),
    "fma": (3, fuse),
}
RELATIONS = ["eq", "gt", "ge", "lt", "le", "ne"]


def arithmetic(f):
    t = f.name

    def case(arity, body, model):
        def on_bits(*bits):
            return f.encode(model(*map(f.decode, bits)))

        return Case([t] * arity, t, body, on_bits, f.inputs(arity))

    def rounded(value):
        bits = f.encode(value)
        return math.nan if callable(bits) else f.decode(bits)

    def power(a, count):
        product = 1.0
        for digit in reversed(f"{abs(count):b}"):
            product = rounded(BINARY["fmul"](product, a)) if digit == "1" else product
            a = rounded(BINARY["fmul"](a, a))
        return divide(1.0, product) if count < 0 else product

    for name, model in BINARY.items():
        yield case(2, f"%r = {name} {t} %a, %b", model)
    for name, (arity, model) in INTRINSICS.items():
        operands = ", ".join(f"{t} %{operand}" for operand in "abc"[:arity])
        yield case(arity, f"%r = call {t} @llvm.{name}({operands})", model)
    for name, second, model in (("frexp", "i32", math.frexp), ("modf", t, math.modf)):
        pair = f"{{{t}, {second}}}"
        body = f"%p = call {pair} @llvm.{name}({t} %a);%r = extractvalue {pair} %p, 0"
        yield case(1, body, lambda a, model=model: model(a)[0])
    yield case(1, f"%n = fneg {t} %a;%r = freeze {t} %n", operator.neg)
    yield case(
        3,
        f"%r = call {t} @llvm.fmuladd({t} %a, {t} %b, {t} %c)",
        lambda a, b, c: BINARY["fadd"](rounded(BINARY["fmul"](a, b)), c),
    )
    for name, model in {
        "powi": power,
        "ldexp": lambda a, count: (
            Fraction(a) * Fraction(2) ** count if 0 < abs(a) < math.inf else a
        ),
    }.items():
        yield Case(
            [t, "i32"],
            t,
            f"%r = call {t} @llvm.{name}({t} %a, i32 %b)",
            lambda a, b, model=model: f.encode(model(f.decode(a), signed(b, 32))),
            lambda rng, n: [(*a, rng.randint(-40, 40) & mask(32)) for a in f.inputs(1)(rng, n)],
        )


def comparisons(f):
    t = f.name

    def case(predicate, relation, if_nan):
        def model(a, b):
            return if_nan if f.is_nan(a) or f.is_nan(b) else relation(f.decode(a), f.decode(b))

        return Case([t, t], "i1", f"%r = fcmp {predicate} {t} %a, %b", model, f.inputs(2))

    def class_of(bits):
        size = bits & ~f.sign
        if size > f.infinity:
            return size >> f.fraction - 1 & 1
        rank = (size > 0) + (size >> f.fraction > 0) + (size == f.infinity)
        return 5 - rank if bits & f.sign else 6 + rank

    for name in RELATIONS:
        yield case("o" + name, getattr(operator, name), False)
        yield case("u" + name, getattr(operator, name), True)
    for name, if_ordered, if_nan in (("ord", 1, 0), ("uno", 0, 1), ("true", 1, 1), ("false", 0, 0)):
        yield case(name, lambda a, b, result=if_ordered: result, if_nan)
    for classes in (0b1010101010, 0b1100110011, 0b0011110000, 0b1111000001):
        body = f"%r = call i1 @llvm.is.fpclass({t} %a, i32 {classes})"
        yield Case([t], "i1", body, lambda a, c=classes: c >> class_of(a) & 1, f.inputs(1))


def integer_conversions(f, n):
    t, i = f.name, f"i{n}"

    def integers(rng, count):
        ties = [
            (rng.getrandbits(f.fraction) << 1 | 1 << f.fraction + 1 | 1) << rng.randrange(n)
            for _ in range(count)
        ]
        yield from integer_inputs([n], rng, count)
        yield from ((tie + rng.randrange(2) & mask(n),) for tie in ties)

    def floats(rng, count):
        yield from f.inputs(1)(rng, count)
        yield from ((f.encode(signed(x, n)),) for (x,) in integer_inputs([n], rng, count))
        yield from ((f.encode(x),) for (x,) in integer_inputs([n], rng, count))

    def to_integer(body, low, high, rounding=int):
        def model(a):
            value = f.decode(a)
            if math.isfinite(value) and low <= rounding(value) <= high:
                return rounding(value)
            if ".sat" not in body:
                return None
            return 0 if f.is_nan(a) else high if value > 0 else low

        return Case([t], i, body, model, floats)

    yield Case([i], t, f"%r = uitofp {i} %a to {t}", f.encode, integers)
    yield Case([i], t, f"%r = sitofp {i} %a to {t}", lambda a: f.encode(signed(a, n)), integers)
    limits = (-(1 << n - 1), mask(n - 1))
    for name, (low, high) in {"fptoui": (0, mask(n)), "fptosi": limits}.items():
        yield to_integer(f"%r = {name} {t} %a to {i}", low, high)
        yield to_integer(f"%r = call {i} @llvm.{name}.sat({t} %a)", low, high)
    if n == 64:
        yield to_integer(f"%r = call {i} @llvm.llround({t} %a)", *limits, ties_away)
        yield to_integer(f"%r = call {i} @llvm.lrint({t} %a)", *limits, round)


def format_conversion(source, target):
    def inputs(rng, count):
        yield from source.inputs(1)(rng, count)
        for (bits,) in target.inputs(1)(rng, count):  # On and beside the ties.
            middle = (target.decode(bits) + target.decode(bits ^ 1)) / 2
            if math.isfinite(middle):
                yield (source.encode(middle) + rng.randint(-1, 1) & mask(source.width),)

    name = "fpext" if source.width < target.width else "fptrunc"
    body = f"%r = {name} {source.name} %a to {target.name}"
    return Case([source.name], target.name, body, lambda a: target.encode(source.decode(a)), inputs)


def floats():
    for f in FORMATS:
        yield from arithmetic(f)
        yield from (format_conversion(f, other) for other in FORMATS if other.width != f.width)
        for n in (32, 64, 128, 200) if f is DOUBLE else (7, 64, 128):
            yield from integer_conversions(f, n)
    for f in (HALF, SINGLE, DOUBLE):
        yield from comparisons(f)
