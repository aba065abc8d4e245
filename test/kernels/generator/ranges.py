"""Code that tests the ranges that the compiler infers.

A range that is slightly too small rarely changes a result. So the generator leaves calls of
`probe` in a kernel, and after a run each becomes a comparison with the extremes that were seen
there. A compiler that has ruled such a value out folds the comparison the wrong way.
"""

import re

from kernels.generator.scope import COMPARISONS, exact_variable, indent

RECORDER = """
SEEN = {}
def probe(name, value):
    SEEN.setdefault(name, []).append(int(value))
"""
UPDATES = (
    "{x} += {c}",
    "{x} -= {c}",
    "{x} += {y}",
    "{x} -= {y}",
    "{x} += {v}",
    "{x} = {y} + {c}",
    "{x} = {c} - {x}",
    "{x}, {y} = {y}, {x}",
    "{x}, {y} = {y}, {x} + {y}",
    "{x} = {x} * {c} + {v}",
    "{x} = {x} << 1 | {v} & 1",
    "{x} = ({x} + {y}) // 2",
    "{x} = ({x} + {c}) % 23",
    "{x} = {x} >> 1",
    "{x} ^= {v}",
    "{x} = min({x} + {c}, {v})",
    "{x} = max({x} - {c}, {y})",
    "{x} = abs({x} - {v})",
    "{x} += {v} > {y}",
    "{x} = {c}",
)


def place_probes(snippet, seen):
    def compare(match):
        margin, name, variable = match.groups()
        values = seen.get(name, [0])
        return (
            f"{margin}if {variable} >= {max(values)}:\n{margin}    log('{name} high')\n"
            f"{margin}if {variable} <= {min(values)}:\n{margin}    log('{name} low')"
        )

    return re.sub(r"( *)probe\('(.*?)', (\w+)\)", compare, snippet)


class Ranges:
    """A part of `Generator`."""

    def probe(self, name):
        return f"probe('{self.scope.function.name} {self.scope.new_name('')}', {name})"

    def small_input(self):
        place = self.integer_variable()
        return self.pick((place.text, f"({place} & 3)", f"({place} % 5 - 2)"))

    def recurrence(self, nesting):
        """Variables without annotation that feed on each other in short loops."""
        if self.scope.loop_depth:
            return None
        names = [self.scope.new_name("w") for _ in range(self.pick((1, 2, 2, 3)))]
        starts = (0, 0, 1, -1, 250, 2**32 - 3, 2**63 - 5, 2**64 - 5, self.small_input())
        lines = [f"{name} = {self.pick(starts)}" for name in names]
        updates = self.random.sample(UPDATES, self.pick((2, 3, 5)))
        lines += self.recurrence_loop(names, updates, self.pick((0, 0, 1)))
        self.scope.variables += [exact_variable(n, -(2**190), 2**190, False) for n in names]
        return lines + [self.probe(name) for name in names]

    def recurrence_loop(self, names, updates, nesting):
        counter, trips = self.scope.new_name("k"), self.pick((1, 2, 3, 5) if nesting else (1, 4, 7))
        limit = self.pick((trips, f"{self.small_input()} % {trips + 1}"))
        before, step = [], []
        match self.random.randrange(6):
            case 0:
                header = f"for {counter} in range({limit}, -1, {self.pick((-1, -2, -3))}):"
            case 1:
                header = f"for {counter} in range(-1, {limit}, {self.pick((1, 2, 3))}):"
            case 2:
                before = [f"{counter} = 0"]
                header = f"while {counter} {self.pick(('<', '<='))} {limit}:"
                step = [f"{counter} += {self.pick((1, 1, 2, f'1 + {self.small_input()} % 2'))}"]
            case 3:
                before = [f"{counter} = {limit}"]
                header = f"while {counter} {self.pick(('> 0', '>= 0', '!= 0'))}:"
                step = [f"{counter} -= 1"]
            case _:
                header = f"for {counter} in range({limit}):"
        body = []
        for _ in range(self.random.randint(1, 4)):
            body += self.recurrence_step(names, updates, counter, nesting, can_skip=not step)
        body = step + body if self.chance(0.5) else body + step
        return [*before, header, *indent(body), *([self.probe(counter)] if step else [])]

    def recurrence_step(self, names, updates, counter, nesting, can_skip):
        x, y = self.pick(names), self.pick(names)
        operands = {
            "c": self.pick((1, 1, 2, 3, -1, -2)),
            "v": self.pick((counter, self.small_input())),
        }
        lines = [self.pick(updates).format(x=x, y=y, **operands)]
        match self.random.randrange(10):
            case 0:
                lines = [self.probe(self.pick((x, counter)))]
            case 1 | 2 | 3 if nesting:
                lines = self.recurrence_loop(names, updates, nesting - 1)
        if self.chance(0.6):
            return lines
        left = self.pick((x, x, counter, f"{x} + {operands['c']}", self.small_input()))
        right = self.pick((y, self.random.randint(-3, 9), *operands.values()))
        if self.chance(0.3):
            lines.append(self.pick(("break", "continue")) if can_skip else "break")
        return [f"if {left} {self.pick(COMPARISONS)} {right}:", *indent(lines)]

    def probed_expression(self, nesting):
        """One operation, perhaps under a condition that narrows its operands."""
        name = self.scope.new_name("x")
        lines = [f"{name} = {self.integer(self.pick((1, 1, 2)))}", self.probe(name)]
        if self.chance(0.5):
            return lines
        variable = self.integer_variable()
        test = f"{variable} {self.pick(COMPARISONS)} {self.operand(1)}"
        test = self.pick((test, f"{test} and {self.boolean(0)}", f"{test} or {self.boolean(0)}"))
        return [
            f"if {test}:",
            *indent([self.probe(variable), *lines]),
            "else:",
            f"    {self.probe(variable)}",
        ]
