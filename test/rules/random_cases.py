"""Random functions that mix widths, branches and loops, for the folds and the clean-up."""

import random

from rules.cases import Case, edge_values, mask, signed
from rules.integer_cases import binary_models, compare_models

WIDTHS = [1, 1, 8, 32, 33, 64, 64, 64, 65, 128, 128, 130, 192]


class Generator:
    """Writes each instruction as LLVM IR, and as a step on a dictionary of values."""

    def __init__(self, seed):
        self.rng = random.Random(seed)
        self.widths = [self.rng.choice(WIDTHS) for _ in range(3)]
        self.scope = list(zip(("%a", "%b", "%c"), self.widths, strict=True))
        self.lines, self.steps, self.block, self.count = [], [], "%0", 0

    def name(self):
        self.count += 1
        return f"%v{self.count}"

    def define(self, width, text, model, *operands):
        name = self.name()

        def step(values):
            values[name] = model(*(values.get(each, each) for each in operands)) & mask(width)

        self.lines.append(f"{name} = " + text.format(*operands))
        self.steps.append(step)
        self.scope.append((name, width))
        return name

    def operand(self, n):
        if self.rng.randrange(5) == 0:
            return self.rng.choice(edge_values(n))
        name, width = self.rng.choice(self.scope[-self.rng.choice([2, 6, 99]) :])
        if width == n:
            return name
        cast = "trunc" if width > n else self.rng.choice(["zext", "zext", "sext"])
        model = (lambda x: signed(x, width)) if cast == "sext" else int
        return self.define(n, f"{cast} i{width} {{}} to i{n}", model, name)

    def binary(self, name, n, a, b):
        return self.define(n, f"{name} i{n} {{}}, {{}}", binary_models(n)[name], a, b)

    def condition(self):
        if self.rng.randrange(4) == 0:
            logic = self.rng.choice(["and", "or", "xor"])
            return self.binary(logic, 1, self.condition(), self.operand(1))
        name, n = self.rng.choice(self.scope[-8:])
        predicate, model = self.rng.choice(list(compare_models(n).items()))
        return self.define(1, f"icmp {predicate} i{n} {{}}, {{}}", model, name, self.operand(n))

    def arithmetic(self):
        n = self.rng.choice(WIDTHS)
        name = self.rng.choice([*binary_models(n), "add", "sub", "and", "select", "select"])
        a, b = self.operand(n), self.operand(n)
        if name == "select":
            text = f"select i1 {{}}, i{n} {{}}, i{n} {{}}"
            self.define(n, text, lambda c, x, y: x if c else y, self.condition(), a, b)
        elif "sh" in name:
            count = self.binary("urem", n, b, n) if n > 1 and self.rng.randrange(2) else None
            self.binary(name, n, a, count or self.rng.randrange(n))
        elif "div" in name or "rem" in name:
            if n > 1:
                positive = self.binary("lshr", n, b, self.rng.randrange(1, n))
                self.binary(name, n, a, self.binary("or", n, positive, 1))
        else:
            self.binary(name, n, a, b)

    def start(self, label):
        self.lines.append(f"{label[1:]}:")
        self.block = label

    def nested(self, depth, n, target):
        """A stretch of code with a scope of its own. Gives its steps, result and last block."""
        outer, known = self.steps, len(self.scope)
        self.steps = []
        self.code(self.rng.randrange(4), depth + 1)
        result = self.operand(n)
        self.lines.append(f"br label {target}")
        steps, self.steps = self.steps, outer
        del self.scope[known:]

        def run(values):
            for step in steps:
                step(values)
            return values.get(result, result)

        return run, f"[{result}, {self.block}]"

    def diamond(self, depth):
        n, condition = self.rng.choice(WIDTHS), self.condition()
        yes, no, end, merged = (self.name() for _ in range(4))
        self.lines.append(f"br i1 {condition}, label {yes}, label {no}")
        self.start(yes)
        if_true, first = self.nested(depth, n, end)
        self.start(no)
        if_false, second = self.nested(depth, n, end)
        self.start(end)
        self.lines.append(f"{merged} = phi i{n} {first}, {second}")
        self.steps.append(lambda v: v.update({merged: (if_true if v[condition] else if_false)(v)}))
        self.scope.append((merged, n))

    def loop(self, depth):
        n, trips = self.rng.choice(WIDTHS), self.rng.randint(1, 3)
        initial, before = self.operand(n), self.block
        head, body, latch, end, carried, index = (self.name() for _ in range(6))
        self.lines.append(f"br label {head}")
        self.start(head)
        place = len(self.lines)
        self.scope += [(index, 8), (carried, n)]
        self.lines.append(f"br i1 {index}.more, label {body}, label {end}")
        self.start(body)
        once, incoming = self.nested(depth, n, latch)
        self.start(latch)
        self.lines += [f"{carried}.next = phi i{n} {incoming}", f"{index}.next = add i8 {index}, 1"]
        self.lines.append(f"br label {head}")
        self.lines[place:place] = [
            f"{carried} = phi i{n} [{initial}, {before}], [{carried}.next, {latch}]",
            f"{index} = phi i8 [0, {before}], [{index}.next, {latch}]",
            f"{index}.more = icmp ult i8 {index}, {trips}",
        ]
        self.start(end)

        def run(values):
            values[carried], values[index] = values.get(initial, initial), 0
            while values[index] < trips:
                values[carried], values[index] = once(values), values[index] + 1

        self.steps.append(run)

    def code(self, length, depth):
        for _ in range(length):
            kind = self.rng.randrange(8) if depth < 3 else 7
            if kind < 3:
                (self.diamond if kind else self.loop)(depth)
            else:
                self.arithmetic()

    def case(self):
        self.code(self.rng.randint(3, 10), 0)
        total = self.binary("xor", 192, self.operand(192), self.operand(192))
        result = self.binary("add", 192, total, self.operand(192))

        def model(*arguments):
            values = dict(zip(("%a", "%b", "%c"), arguments, strict=True))
            for step in self.steps:
                step(values)
            return values[result]

        body = ";".join([*self.lines, f"%r = or i192 {result}, 0"])
        return Case([f"i{width}" for width in self.widths], "i192", body, model)


def functions(first, count):
    return [Generator(seed).case() for seed in range(first, first + count)]
