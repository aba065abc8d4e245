"""Random float expressions, and the ways from floats to integers and bools."""

from kernels.declared import Float
from kernels.generator.scope import COMPARISONS, any_of, of_bits


class Floats:
    """A part of `Generator`."""

    def real(self, depth):
        if depth <= 0 or self.chance(0.1):
            place = self.place(any_of(Float)) if self.chance(0.8) else None
            return place.text if place else self.real_constant()
        left, right = self.real(depth - 1), self.real(depth - 1)
        match self.random.randrange(10):
            case 0:
                number = self.integer(depth - 1)
                return f"float({number if number.bits < 512 else self.read()})"
            case 1:
                forms = ("(-{})", "abs({})", "f32({})", "math.sqrt(abs({}))", "math.fabs({})")
                return self.pick(forms).format(left)
            case 2:
                return f"{self.pick(('min', 'max'))}({left}, {right})"
            case 3:
                return f"({left} if {self.condition(depth - 1)} else {right})"
            case 4:
                return f"({left} / ({right} or 3.0))"
            case 5 if self.chance(self.risk * 3):
                return self.pick((f"({left} / {right})", f"math.sqrt({left})"))
            case 6 if call := self.call(any_of(Float), depth - 1):
                return call.text
        return f"({left} {self.pick('+-*')} {right})"

    def real_constant(self):
        return f"({Float(64).sample(self.random)})".replace("inf", "math.inf")

    def from_float(self, depth):
        if "floats" not in self.features:
            return None
        bits, real = self.pick((7, 31, 63, 64, 127, 300)), self.real(depth)
        if not self.chance(self.risk * 2):
            # In this order a NaN is clamped too.
            real = f"max({-(2.0**bits)}, min({2.0**bits}, {real}))"
        function = self.pick(("int", "round", "math.floor", "math.ceil", "math.trunc"))
        return of_bits(f"{function}({real})", bits + 1, True)

    def float_test(self, depth):
        if "floats" not in self.features:
            return None
        if self.chance(0.3):
            function = self.pick(("math.isnan", "math.isinf", "math.isfinite", "bool"))
            return f"{function}({self.real(depth)})"
        return f"({self.real(depth)} {self.pick(COMPARISONS)} {self.real(depth)})"
