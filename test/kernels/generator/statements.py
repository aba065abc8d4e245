"""Random statements. Each form gives a list of lines, or None where it does not apply."""

from dataclasses import replace
from typing import ClassVar

from kernels.declared import Array, Bool, Bytes, Enum, Int
from kernels.generator.ranges import Ranges
from kernels.generator.scope import Number, Place, any_of, exact_variable, exactly, indent, of_bits

ERRORS = ("ValueError", "ValueError('no')", "TooBig", "TooBig()", "IndexError", "KeyError(1)")


def is_mutable(type):
    return type is not None and type.mutable


class Statements:
    """A part of `Generator`."""

    def statements(self, count, nesting):
        lines = []
        for _ in range(count):
            forms = (
                self.NESTED_FORMS
                if nesting > 0 and self.chance(self.branching)
                else self.SIMPLE_FORMS
            )
            lines += self.choose(forms)(self, nesting - 1) or self.assign(0) or self.declare(0)
        return lines

    def block(self, nesting, *variables, leave=True):
        """An indented block. What it declares is forgotten after it."""
        count = len(self.scope.variables)
        self.scope.variables += variables
        lines = self.statements(self.pick((1, 1, 2, 3)), nesting)
        if leave and self.chance(0.25):
            lines += self.leave()
        del self.scope.variables[count:]
        return indent(lines)

    def leave(self):
        if self.scope.loop_depth and self.chance(0.9):
            return [self.pick(("break", "continue"))]
        if self.chance(self.risk * 2):
            return [f"raise {self.pick(ERRORS)}"]
        return [self.return_statement()] if self.scope.function.name != "main" else []

    def return_statement(self):
        function = self.scope.function
        if function.returns is None:
            return "return"
        if function.returns_argument:
            place = self.place(exactly(function.returns), function.parameters.__contains__)
            return f"return {place}"
        return f"return {self.value(function.returns, self.depth)}"

    def declare(self, nesting):
        type = self.any_type()
        name = self.scope.new_name("v")
        line = f"{name}: {type} = {self.value(type, self.depth)}"
        self.scope.variables.append(self.owner(name, type))
        return [line]

    def declare_exact(self, nesting):
        name = self.scope.new_name("x")
        if self.chance(0.3):
            first, second = self.operand(self.depth), self.operand(self.depth)
            lines = [
                f"if {self.condition(1)}:",
                f"    {name} = {first}",
                "else:",
                f"    {name} = {second}",
            ]
            number = Number(name, min(first.low, second.low), max(first.high, second.high))
        else:
            number = self.integer(self.depth)
            lines = [f"{name} = {number}"]
        self.scope.variables.append(exact_variable(name, number.low, number.high))
        return lines

    def target(self, wanted):
        place = self.place(wanted, lambda variable: not variable.constant)
        return place if place and place.assignable else None

    def assigned(self, place):
        if place.bounds:
            return self.within(*place.bounds, self.depth, risk=0).text
        return self.value(place.type, self.depth)

    def assign(self, nesting):
        place = self.target(lambda type: not type.mutable and type != Bytes())
        return place and [f"{place} = {self.assigned(place)}"]

    def assign_several(self, nesting):
        first, second = self.target(any_of(Int)), self.target(any_of(Int))
        if not first or not second:
            return None
        if first.type == second.type and not first.bounds:
            return [f"{first}, {second} = {second}, {first}"]
        return [f"{first}, {second} = {self.assigned(first)}, {self.assigned(second)}"]

    def update(self, nesting):
        place = self.target(any_of(Int))
        if not place or place.bounds:
            return None
        type, depth = place.type, self.depth - 1
        match self.random.randrange(6):
            case 0:
                return [f"{place} {self.pick('^|&')}= {self.value(type, depth)}"]
            case 1:
                return [f"{place} >>= {self.within(0, type.bits, depth)}"]
            case 2:
                return [f"{place} {self.pick(('//', '%'))}= {self.within(1, type.high, depth)}"]
            case 3 if not type.signed:
                mixed = f"{place} * {self.constant()} {self.pick('+^-')} {self.integer(depth)}"
                return [f"{place} = ({mixed}) & {type.high}"]
        symbol = self.pick(("+", "+", "-", "-", "*", "<<"))
        amount = self.within(0, 3 if symbol == "<<" else self.pick((1, 15, type.high)), depth)
        line = f"{place} {symbol}= {amount}"
        if self.chance(self.risk * 3):
            return [line]
        # The guard that an author would write, which lets the compiler drop the check.
        return [f"if {type.low} <= {place} {symbol} {amount} <= {type.high}:", f"    {line}"]

    def alias(self, nesting):
        place = self.place(is_mutable)
        if self.chance(0.3):
            place = self.call(is_mutable, 1) or place
        if not place:
            return None
        name, text = self.scope.new_name("r"), place.text
        annotation = self.pick(("", f": {place.type}"))
        lines = [f"{name}{annotation} = {text}"]
        owners, constant = place.owners | {name}, place.constant
        if self.chance(0.5) and (other := self.place(exactly(place.type))):
            owners, constant = owners | other.owners, constant or other.constant
            if self.chance(0.5):
                lines = [f"{name}{annotation} = {text} if {self.condition(1)} else {other}"]
            else:
                lines += [f"if {self.condition(1)}:", f"    {name} = {other}"]
        # A list display takes its type from an annotation.
        assignable = bool(annotation) or not isinstance(place.type, Array)
        self.scope.variables.append(Place(name, place.type, owners, assignable, constant))
        return lines

    def overwrite(self, nesting):
        """Replaces a whole array or struct, which references into it must not outlive."""
        place = self.target(is_mutable)
        if not place or self.scope.function.returns_argument:
            return None
        sharing = [v for v in self.scope.variables if v.owners & place.owners]
        # A helper's caller may hold references too.
        passed = self.scope.function.name != "main" and set(sharing) & set(
            self.scope.function.parameters
        )
        if (len(sharing) > 1 or passed) and not place.text.isidentifier() and not self.reckless():
            return None
        if self.scope.loop_depth and not self.reckless():
            return None
        return [f"{place} = {self.value(place.type, self.depth)}"]

    def rebind(self, nesting):
        """Points a variable at other storage, or exchanges two."""
        first = self.target(is_mutable)
        second = first and self.target(exactly(first.type))
        if not second or not first.text.isidentifier():
            return None
        if (self.scope.loop_depth and not self.reckless()) or self.scope.function.returns_argument:
            return None
        owners = first.owners | second.owners
        self.scope.variables[:] = [
            replace(v, owners=v.owners | owners) if v.owners & owners else v
            for v in self.scope.variables
        ]
        if second.text.isidentifier():
            return [f"{first}, {second} = {second}, {first}"]
        return [f"{first} = {second}"]

    def effect(self, nesting):
        call = self.call(lambda type: True, self.depth)
        return [call.text if call else f"log('{self.scope.new_name('line ')}')"]

    def assertion(self, nesting):
        number = self.read()
        limit = self.within(number.low, number.high, 0)
        likely = f"{number} != {limit} or {self.condition(1)}"
        return [f"assert {self.condition(2) if self.chance(self.risk * 3) else likely}"]

    SIMPLE_FORMS: ClassVar = {
        declare: 4,
        declare_exact: 4,
        assign: 5,
        assign_several: 1,
        update: 5,
        alias: 3,
        overwrite: 2,
        rebind: 1,
        effect: 2,
        assertion: 0.7,
        Ranges.recurrence: 1.5,
        Ranges.probed_expression: 3,
    }

    def branch(self, nesting):
        lines = [f"if {self.condition(self.depth)}:", *self.block(nesting)]
        while self.chance(0.2):
            lines += [f"elif {self.condition(1)}:", *self.block(nesting)]
        return lines + self.otherwise(nesting, 0.5)

    def otherwise(self, nesting, probability):
        return ["else:", *self.block(nesting, leave=False)] if self.chance(probability) else []

    def guarded(self, nesting):
        """Code that relies on what a comparison says about a variable."""
        place = self.integer_variable()
        low, high = place.bounds or (place.type.low, place.type.high)
        ends = sorted(min(max(self.constant().low, low), high) for _ in range(2))
        name = self.scope.new_name("x")
        tests = (
            f"{ends[0]} <= {place} <= {ends[1]}",
            f"{place} > {ends[0] - 1} and not {place} >= {ends[1] + 1}",
            f"not ({place} < {ends[0]} or {ends[1]} < {place})",
        )
        body = self.block(nesting, exact_variable(name, *ends, assignable=False))
        return [
            f"if {self.pick(tests)}:",
            f"    {name} = {place}",
            *body,
            *self.otherwise(nesting, 0.3),
        ]

    def match(self, nesting):
        if self.chance(0.5) and (place := self.place(any_of(Enum))):
            subject, patterns = place, [f"{place.type}.{name}" for name in place.type.members]
        elif self.chance(0.2):
            subject = f"({self.fit(self.integer(1), 0, 2, risk=0)}, {self.value(Bool(), 1)})"
            patterns = ["(0, True)", "(1, _)", "(_, False)", "(2, True)"]
        else:
            subject = (
                self.integer(1) if self.chance(0.3) else self.fit(self.integer(1), -2, 5, risk=0)
            )
            patterns = [*map(str, range(-2, 6)), str(2**64)]
        patterns = self.shuffled(patterns)[: self.random.randint(1, 5)]
        lines = []
        while patterns:
            pattern = " | ".join(
                patterns.pop() for _ in range(self.random.randint(1, len(patterns)))
            )
            guard = f" if {self.condition(1)}" if self.chance(0.2) else ""
            lines += [f"case {pattern}{guard}:", *self.block(nesting)]
        if self.chance(0.5):
            lines += ["case _:", *self.block(nesting, leave=False)]
        return [f"match {subject}:", *indent(lines)]

    def loop(self, header, nesting, *variables, first=(), bounded=True):
        """A loop, often with a variable that accumulates without annotation or check."""
        before, total = [], None
        if bounded and self.chance(0.6):
            name, start = self.scope.new_name("total"), self.operand(0)
            self.scope.variables += variables
            step = self.integer(1)
            del self.scope.variables[len(self.scope.variables) - len(variables) :]
            forms = (
                "{0} += {1}",
                "{0} -= {1}",
                "{0} ^= {1}",
                "{0} = max({0}, {1})",
                "{0} = {1} - {0}",
                "{0} = {0} // 2 + {1}",
            )
            before, first = [f"{name} = {start}"], [*first, self.pick(forms).format(name, step)]
            guess = of_bits(name, max(start.bits, step.bits) + 5, True)
            total = exact_variable(name, guess.low, guess.high, assignable=False)
            self.scope.variables.append(total)
        self.scope.loop_depth += 1
        body = self.block(nesting, *variables, leave=False)
        if self.chance(0.3):
            leave = [f"if {self.condition(1)}:", f"    {self.pick(('break', 'continue'))}"]
            body = indent(leave) + body if self.chance(0.5) else body + indent(leave)
        self.scope.loop_depth -= 1
        return [*before, header, *indent(first), *body, *self.otherwise(nesting, 0.2)]

    def range_loop(self, nesting):
        name = self.scope.new_name("k")
        count = self.within(self.pick((0, 0, -2)), self.pick((3, 7, 8)), 1, risk=0)
        if self.chance(0.6):
            return self.loop(f"for {name} in range({count}):", nesting, exact_variable(name, 0, 7))
        step = self.pick((1, 2, 3, -1, -1, -2, 2**63, -(2**64)))
        start, reach = self.operand(0), 8 * abs(step)
        if start.low != start.high:
            # Held in a variable, so that the loop is short whatever evaluating it does.
            before, start = [f"{name}_start = {start}"], replace(start, text=f"{name}_start")
        else:
            before = []
        header = f"for {name} in range({start}, {start} + {count} * {step}, {step}):"
        variable = exact_variable(name, start.low - reach, start.high + reach)
        return before + self.loop(header, nesting, variable, bounded=not before)

    def while_loop(self, nesting):
        name = self.scope.new_name("n")
        start = self.within(0, 7, 1, risk=0)
        counter = exact_variable(name, -1, 9, assignable=False)
        annotation = self.pick((": i8", ": u64", ""))
        header, first = self.pick(
            (
                (f"while {name} < 8:", [f"{name} += {self.pick((1, 2))}"]),
                (f"while {name} {self.pick(('> 0', '>= 1'))}:", [f"{name} -= 1"]),
                (f"while {name}:", [f"{name} >>= 1"]),
                (f"while {name} <= 7 and {self.condition(1)}:", [f"{name} += 1"]),
                ("while True:", [f"if {name} >= 8:", "    break", f"{name} += 1"]),
            )
        )
        self.scope.variables.append(counter)
        lines = self.loop(header, nesting, first=first, bounded=self.reckless())
        return [f"{name}{annotation} = {start}", *lines]

    def item_loop(self, nesting):
        sources = [self.place(any_of(Array | Bytes)) for _ in range(self.pick((1, 1, 2)))]
        if None in sources:
            return None
        items = []
        for source in sources:
            name = self.scope.new_name("e")
            type = source.type.element if isinstance(source.type, Array) else Int(8, False)
            if isinstance(type, Int):
                items.append(exact_variable(name, type.low, type.high))
            else:
                owners = source.owners if type.mutable else frozenset()
                items.append(Place(name, type, owners, False, source.constant))
        names, iterated = ", ".join(map(str, items)), ", ".join(map(str, sources))
        if len(sources) > 1:
            names, iterated = f"({names})", f"zip({iterated})"
        if self.chance(0.4):
            items.append(exact_variable(self.scope.new_name("k"), 0, 40))
            names, iterated = f"{items[-1]}, {names}", f"enumerate({iterated})"
        bounded = any(source.type.length for source in sources)
        return self.loop(f"for {names} in {iterated}:", nesting, *items, bounded=bounded)

    NESTED_FORMS: ClassVar = {
        branch: 5,
        guarded: 2,
        match: 1.5,
        range_loop: 3,
        while_loop: 1.5,
        item_loop: 3,
    }
