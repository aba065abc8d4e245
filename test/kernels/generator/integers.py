"""Random integer and boolean expressions."""

import operator
from typing import ClassVar

from kernels.declared import WORD_SIZES, Bool, Enum, Float, Int
from kernels.generator.floats import Floats
from kernels.generator.scope import COMPARISONS, Number, any_of, exactly, of_bits
from kernels.generator.sequences import Sequences
from kernels.generator.values import holds

MONOTONIC = {"+": operator.add, "-": operator.sub, "*": operator.mul}
ROUND_NUMBERS = (10, 100, 10_000, 10**9, 10**18, 1_000_003, 0x100000001B3, 0x9E3779B97F4A7C15)
MAX_BITS = 500


def literal(value):
    return Number(f"({value})", value, value)


def span(text, values):
    values = list(values)
    return Number(text, min(values), max(values))


class Integers:
    """A part of `Generator`."""

    def integer(self, depth):
        if depth <= 0 or self.chance(0.1):
            return self.read()
        number = self.choose(self.INTEGER_FORMS)(self, depth - 1)
        if number is None:
            return self.integer(depth - 1)
        if number.bits > MAX_BITS and not self.reckless():
            return self.read()
        return number

    def operand(self, depth):
        return self.constant() if self.chance(0.3) else self.integer(depth)

    def constant(self):
        match self.random.randrange(6):
            case 0 | 1 | 2:
                value = self.random.randint(0, 12)
            case 3:
                value = self.pick(ROUND_NUMBERS)
            case 4:
                value = (1 << self.pick(WORD_SIZES[:-2])) + self.random.randint(-1, 1)
            case _:
                value = self.pick(self.integer_types).sample(self.random)
        return literal(-value if self.chance(0.15) else value)

    def read(self):
        place = self.place(any_of(Int))
        return Number(place.text, *(place.bounds or (place.type.low, place.type.high)))

    def fit(self, number, low, high, risk=1.0):
        """Brings a number into a range, or now and then leaves that to a check."""
        if low <= number.low and number.high <= high:
            return number
        if number.low < high and low < number.high and self.chance(self.risk * risk):
            return Number(number.text, max(low, number.low), min(high, number.high))
        count = high - low + 1
        match self.random.randrange(7):
            case 0:
                return Number(f"max({low}, min({number}, {high}))", low, high)
            case 1 if low == 0 and number.low < 0:
                magnitude = Number(f"abs({number})", 0, max(-number.low, number.high))
                return self.fit(magnitude, low, high, risk)
            case 2 | 3 if low <= 0 < high and (low < 0 or number.low >= 0):
                by = max(number.bits - high.bit_length() + (high & high + 1 != 0), 0)
                shifted = Number(f"({number} >> {by})", number.low >> by, number.high >> by)
                if low <= shifted.low and shifted.high <= high:
                    return shifted
            case 4 if count > 300:
                count -= self.random.randint(1, 60)
        wrap = f"& {count - 1}" if count & count - 1 == 0 and self.chance(0.7) else f"% {count}"
        text = f"(({number} {wrap}) + ({low}))" if low else f"({number} {wrap})"
        return Number(text, low, low + count - 1)

    def within(self, low, high, depth, risk=1.0):
        if low == high or self.chance(0.2):
            return literal(self.pick((low, high, self.random.randint(low, high))))
        return self.fit(self.integer(depth), low, high, risk)

    def divisor(self, depth):
        number = self.operand(depth)
        if number.low == number.high == 0:
            return literal(7)
        if number.low > 0 or number.high < 0 or self.chance(self.risk * 3):
            return number
        if number.low == 0 and self.chance(0.5):
            return Number(f"({number} + 1)", 1, number.high + 1)
        text = self.pick((f"({number} | 1)", f"({number} or 3)"))
        return Number(text, number.low, max(number.high | 1, 3))

    def arithmetic(self, depth):
        symbol = self.pick("++--**")
        left, right = self.shuffled([self.integer(depth), self.operand(depth)])
        ends = [(a, b) for a in (left.low, left.high) for b in (right.low, right.high)]
        return span(f"({left} {symbol} {right})", (MONOTONIC[symbol](a, b) for a, b in ends))

    def bitwise(self, depth):
        symbol = self.pick("&|^")
        left, right = pair = self.shuffled([self.integer(depth), self.operand(depth)])
        text = f"({left} {symbol} {right})"
        if symbol == "&" and (limits := [number.high for number in pair if number.low >= 0]):
            return Number(text, 0, min(limits))
        return of_bits(text, max(left.bits, right.bits), min(left.low, right.low) < 0)

    def quotient(self, depth):
        left, right = self.integer(depth), self.divisor(depth)
        forms = (
            "({} // {})",
            "({} // {})",
            "ceil_div({}, {})",
            "trunc_div({}, {})",
            "divmod({}, {})[0]",
        )
        return of_bits(
            self.pick(forms).format(left, right), left.bits, min(left.low, right.low) < 0
        )

    def remainder(self, depth):
        left, right = self.integer(depth), self.divisor(depth)
        text = self.pick(("({} % {})", "({} % {})", "divmod({}, {})[1]")).format(left, right)
        return Number(text, min(right.low + 1, 0), max(right.high - 1, 0))

    def shift(self, depth):
        count = self.within(0, self.pick((3, 7, 31, 63, 64, 127, 130, 255)), depth)
        left = self.integer(depth) if count.low == count.high else self.operand(depth)
        symbol, apply = self.pick((("<<", operator.lshift), (">>", operator.rshift)))
        ends = [(a, b) for a in (left.low, left.high) for b in (count.low, count.high)]
        return span(f"({left} {symbol} {count})", (apply(a, b) for a, b in ends))

    def unary(self, depth):
        number = self.integer(depth)
        low, high = number.low, number.high
        forms = (
            Number(f"(-{number})", -high, -low),
            Number(f"(~{number})", ~high, ~low),
            Number(f"(+{number})", low, high),
            Number(f"abs({number})", 0, max(-low, high)),
        )
        return self.pick(forms)

    def extreme(self, depth):
        function = self.pick((min, max))
        numbers = [self.integer(depth), *(self.operand(depth) for _ in range(self.pick((1, 1, 2))))]
        text = f"{function.__name__}({', '.join(map(str, self.shuffled(numbers)))})"
        return Number(text, function(n.low for n in numbers), function(n.high for n in numbers))

    def power(self, depth):
        base = self.operand(depth)
        limit = min(MAX_BITS // 2 // (base.bits + 1), 70)
        exponent = self.within(0, self.random.randint(min(limit, 2), limit), depth)
        text = self.pick(("({} ** {})", "pow({}, {})")).format(base, exponent)
        return of_bits(text, base.bits * exponent.high + 1, base.low < 0)

    def modular_power(self, depth):
        base, modulus = self.integer(depth), self.divisor(depth)
        exponent = self.within(0, self.pick((3, 255, 65535)), depth)
        return of_bits(f"pow({base}, {exponent}, {modulus})", modulus.bits, modulus.low < 0)

    def bit_function(self, depth):
        number = self.integer(depth)
        if self.chance(0.3):
            number = self.fit(number, 0, (1 << number.bits + 1) - 1)
            return of_bits(f"math.isqrt({number})", number.bits // 2 + 1, False)
        return Number(f"({number}).{self.pick(('bit_length', 'bit_count'))}()", 0, number.bits)

    def conversion(self, depth):
        type = self.pick(self.integer_types)
        number = self.fit(self.integer(depth), type.low, type.high, risk=2)
        return Number(f"{type}({number})", number.low, number.high)

    def selection(self, depth):
        left, right = self.shuffled([self.integer(depth), self.operand(depth)])
        match self.random.randrange(5):
            case 0:
                middle = self.pick(("and", "or"))
            case 1:
                middle = f"if {left} {self.pick(COMPARISONS)} {right} else"
            case _:
                middle = f"if {self.condition(depth)} else"
        return span(f"({left} {middle} {right})", (left.low, left.high, right.low, right.high))

    def from_bool(self, depth):
        return Number(self.pick(("int({})", "({} + 0)")).format(self.boolean(depth)), 0, 1)

    def from_bytes(self, depth):
        if "bytes" not in self.features:
            return None
        match self.random.randrange(3):
            case 0:
                return Number(f"len({self.bytes(depth)})", 0, 100)
            case 1:
                padded = f"({self.bytes(depth)} + b'abcd')"
                return Number(f"{padded}[{self.index(4, depth)}]", 0, 255)
        size = self.pick((1, 2, 3, 4, 7, 8, 9, 16))
        data = self.bytes(depth, size) if self.chance(0.5) else f"{self.bytes(depth)}[:{size}]"
        signed = self.chance(0.3)
        return of_bits(f"int.from_bytes({data}, {self.byte_order(signed)})", size * 8, signed)

    def from_enum(self, depth):
        place = self.place(any_of(Enum))
        return place and Number(f"{place}.value", -5, 300)

    def from_call(self, depth):
        call = self.call(any_of(Int), depth)
        return call and Number(call.text, call.type.low, call.type.high)

    INTEGER_FORMS: ClassVar = {
        arithmetic: 10,
        bitwise: 4,
        quotient: 3,
        remainder: 2,
        shift: 3,
        unary: 2,
        extreme: 2,
        power: 0.7,
        modular_power: 0.2,
        bit_function: 1,
        conversion: 1.5,
        selection: 2,
        from_bool: 1,
        from_bytes: 3,
        from_enum: 1,
        from_call: 4,
        Floats.from_float: 3,
        Sequences.reduction: 1.5,
    }

    def index(self, length, depth):
        if self.chance(0.35):
            return self.random.randrange(-length, length)
        return self.fit(self.integer(depth), 0, length - 1, risk=0.5)

    def condition(self, depth):
        """Anything that has a truth value."""
        if self.chance(0.1):
            return self.integer(depth).text
        return self.boolean(depth)

    def boolean(self, depth):
        form = self.choose(self.BOOLEAN_FORMS) if depth > 0 else Integers.comparison
        return form(self, depth - 1) or self.comparison(depth - 1)

    def comparison(self, depth):
        left = self.integer(depth)
        text = left.text
        for _ in range(self.pick((1, 1, 1, 1, 2))):
            right = self.operand(depth) if self.chance(0.6) else self.within(left.low, left.high, 0)
            text += f" {self.pick(COMPARISONS)} {right}"
        return f"({text})"

    def logic(self, depth):
        if self.chance(0.25):
            return f"(not {self.condition(depth)})"
        symbol = self.pick(("and", "and", "or", "or", "&", "|", "^", "==", "!="))
        return f"({self.boolean(depth)} {symbol} {self.boolean(depth)})"

    def flag(self, depth):
        found = self.call(exactly(Bool()), depth) or self.place(exactly(Bool()))
        return found.text if found else f"bool({self.integer(depth)})"

    def membership(self, depth):
        items = ", ".join(self.operand(0).text for _ in range(self.random.randint(2, 4)))
        return f"({self.integer(depth)} {self.pick(('in', 'not in'))} ({items}))"

    def bytes_comparison(self, depth):
        if "bytes" not in self.features:
            return None
        length = self.pick((None, None, 3, 8, 32))
        return f"({self.bytes(depth, length)} {self.pick(COMPARISONS)} {self.bytes(depth, length)})"

    def equality(self, depth):
        place = self.place(
            lambda type: not isinstance(type, Int) and not holds(type, any_of(Float))
        )
        symbol = self.pick(("==", "!="))
        return place and f"({place} {symbol} {self.place(exactly(place.type)) or place})"

    BOOLEAN_FORMS: ClassVar = {
        comparison: 8,
        logic: 4,
        flag: 2,
        membership: 0.5,
        bytes_comparison: 3,
        equality: 1,
        Floats.float_test: 4,
        Sequences.search: 1.5,
    }
