"""Random uses of whole arrays and bytes: reductions, searches, slices and comprehensions."""

from kernels.declared import Array, Bytes, Int
from kernels.generator.scope import COMPARISONS, Number, exact_variable, of_bits


def is_numbers(type):
    return isinstance(type, Array) and isinstance(type.element, Int)


def has_fixed_items(type):
    return is_numbers(type) or (isinstance(type, Bytes) and type.length is not None)


class Sequences:
    """A part of `Generator`."""

    def numbers(self):
        """Something to iterate over, and the type of its items."""
        place = self.place(has_fixed_items)
        if not place or self.chance(0.1):
            return f"range({self.within(0, 5, 0, risk=0)})", Int(8, False)
        forms = ("{0}", "{0}", "reversed({0})", "{0}[{1}:{2}]", "{0}[{1}:]")
        text = self.pick(forms).format(place, self.slice_bound(), self.slice_bound())
        return text, place.type.element if is_numbers(place.type) else Int(8, False)

    def comprehension(self, make_item, iterated, type, filtered):
        name = self.scope.new_name("c")
        self.scope.variables.append(exact_variable(name, type.low, type.high, assignable=False))
        item = make_item()
        condition = f" if {self.condition(0)}" if filtered else ""
        self.scope.variables.pop()
        return f"{item} for {name} in {iterated}{condition}", item

    def reduction(self, depth):
        match self.random.randrange(5):
            case 0 if place := self.place(is_numbers):
                type = place.type.element
                return Number(f"{self.pick(('min', 'max'))}({place})", type.low, type.high)
            case 1 if place := self.place(is_numbers):
                return Number(f"{place}.count({self.operand(0)})", 0, place.type.length)
            case 2:
                iterated, type = self.numbers()
                return of_bits(f"sum({iterated})", type.bits + 5, type.signed)
            case 3:
                filtered = self.chance(0.4)
                text, item = self.comprehension(lambda: self.integer(1), *self.numbers(), filtered)
                return of_bits(f"sum({text})", item.bits + 5, item.low < 0)
        return None

    def search(self, depth):
        match self.random.randrange(4):
            case 0 if place := self.place(is_numbers):
                return f"({self.operand(depth)} in {place})"
            case 1 if place := self.place(is_numbers):
                return f"({place} {self.pick(COMPARISONS)} {self.place(is_numbers)})"
            case 2 if "bytes" in self.features:
                forms = ("{}.startswith({})", "{}.endswith({})", "({} in {})")
                return self.pick(forms).format(self.bytes(depth), self.bytes(depth))
            case 3:
                text, _ = self.comprehension(lambda: self.condition(0), *self.numbers(), False)
                return f"{self.pick(('any', 'all'))}({text})"
        return None

    def built_array(self, type):
        """An array made from a comprehension, or from the pieces of another."""
        place = self.place(lambda other: other == type) if not type.element.mutable else None
        if place and self.chance(0.5):
            cut = self.random.randint(0, type.length)
            forms = (
                "{0}[::-1]",
                "list({0})",
                "({0}[{1}:] + {0}[:{1}])",
                "[*{0}[{1}:], *{0}[:{1}]]",
            )
            return self.pick(forms).format(place, cut)
        text, _ = self.comprehension(
            lambda: self.value(type.element, 1), f"range({type.length})", Int(8, False), False
        )
        return f"[{text}]"
