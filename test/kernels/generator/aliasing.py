"""Short kernels that share, overwrite and pass references with no regard for the rules.

Many are refused. Those that are not have to behave as in Python.
"""

import ast
import re
from random import Random
from typing import ClassVar

from kernels.generator.scope import indent


class AliasingGenerator:
    DEFINITIONS = """
Tag = Bytes[Literal[2]]
@struct
class P:
    x: u8
    tag: Tag
    pair: tuple[u8, Tag]
Row = Array[P, Literal[2]]
@struct
class Box:
    p: P
    row: Row
"""
    # Each <kind> stands for one of its expansions, or for a variable of that kind.
    GRAMMAR: ClassVar = {
        "u8": (
            "<P>.x",
            "<P>.x",
            "<bytes>[<bit>]",
            "<P>.pair[0]",
            "(<u8> ^ <u8>)",
            "(<u8> + 1 & 255)",
            "7",
            "int(<P> == <P>)",
            "int(<bytes> < <bytes>)",
            "max(c.x ^ <u8> for c in <Row>)",
        ),
        "bit": ("0", "1", "(<u8> & 1)"),
        "bytes": (
            "<P>.tag",
            "<P>.tag",
            "<P>.pair[1]",
            "(<bytes>[1:] + <bytes>[:1])",
            "<bytes>[:2]",
            "(<u8> * 3).to_bytes(2, 'big')",
            "(<bytes> if <bit> else <bytes>)",
            "min(<bytes>, <bytes>)",
        ),
        "P": (
            "<Box>.p",
            "<Row>[<bit>]",
            "<Row>[<bit>]",
            "(<P> if <bit> else <P>)",
            "<new P>",
            "(<P>, <u8>)[0]",
        ),
        "Row": ("<Box>.row", "<Box>.row", "(<Row> if <bit> else <Row>)", "copy(<Row>)"),
        "Box": ("(<Box> if <bit> else <Box>)", "<new Box>"),
        "new P": (
            "P(<u8>, <bytes>, <P>.pair)",
            "P(<u8>, b'ab', (1, <bytes>))",
            "copy(<P>)",
            "copy(<P>)",
        ),
        "new Row": ("[<stored P>, <stored P>]", "copy(<Row>)", "[<stored P> for _ in range(2)]"),
        "new Box": ("Box(<stored P>, <stored Row>)", "copy(<Box>)"),
        "stored P": ("<new P>",) * 9 + ("<P>",),
        "stored Row": ("<new Row>",) * 9 + ("<Row>", "<Row>[::-1]"),
        "header": (
            "if <bit>:",
            "for _ in range(3):",
            "for $P in <Row>:",
            "for $u8 in <bytes>:",
            "for $P, $u8 in zip(<Row>, <bytes>):",
        ),
        "statement": (
            "<P>.x = <u8>",
            "<P>.x ^= <u8>",
            "<P>.tag = <bytes>",
            "<P>.tag = <bytes>",
            "<P>.pair = <u8>, <bytes>",
            "<P>.tag, <P>.tag = <bytes>, <bytes>",
            "<P>.pair, <P>.pair = <P>.pair, <P>.pair",
            "<Box>.p = <stored P>",
            "<Row>[<bit>] = <stored P>",
            "<Box>.row = <stored Row>",
            "<Row>[0], <Box>.p.x = <stored P>, <u8>",
            "<Box>.p, <Row>[<bit>] = <stored P>, <stored P>",
        ),
    }
    # For when no variable of the kind is at hand and the expression is deep enough.
    SIMPLEST: ClassVar = {
        "u8": "3",
        "bytes": "b'cd'",
        "P": "P(1, b'ef', (2, b'gh'))",
        "Row": "<Box>.row",
        "Box": "Box(<new P>, [<new P>, <new P>])",
    }
    KINDS = ("u8", "bytes", "bytes", "P", "P", "P", "Row", "Box")
    FIRST_LINES = ()
    MAIN_PARAMETERS = ("Box", "P", "u8")
    HELPER_PARAMETERS = ("P", "Row", "Box")
    """A helper takes at least one of these."""

    def __init__(self, random):
        self.random = random
        self.calls = {kind: [] for kind in (*self.KINDS, "statement")}
        self.variables = []
        self.count = 0

    def expand(self, template, depth=2):
        return re.sub("<([\\w ]+)>", lambda kind: self.expression(kind[1], depth), template)

    def expression(self, kind, depth):
        if kind.startswith("named "):
            return self.expression(kind.removeprefix("named "), 0)
        names = [name for name, other in self.variables if other == kind]
        if names and (depth <= 0 or self.random.random() < 0.55):
            return self.random.choice(names)
        if self.calls.get(kind) and depth > 0 and self.random.random() < 0.4:
            return self.expand(self.random.choice(self.calls[kind]), depth - 1)
        if depth < 0 and kind in self.SIMPLEST:
            return self.expand(self.SIMPLEST[kind], depth)
        return self.expand(self.random.choice(self.GRAMMAR[kind]), depth - 1)

    def declare(self, kind):
        self.variables.append((f"v{self.count}", kind))
        self.count += 1
        return self.variables[-1][0]

    def block(self, count, nesting):
        return [line for _ in range(count) for line in self.statement(nesting)]

    def statement(self, nesting):
        match self.random.randrange(10 if nesting else 7):
            case 0 | 1:
                kind = self.random.choice(self.KINDS)
                value = self.expand(f"<{kind}>")
                return [f"{self.declare(kind)} = {value}"]
            case 2 | 3:
                chosen = self.random.sample(
                    self.variables, min(self.random.choice((1, 1, 2)), len(self.variables))
                )
                values = ", ".join(self.expand(f"<{kind}>") for _, kind in chosen)
                return [f"{', '.join(name for name, _ in chosen)} = {values}"]
            case 4 | 5 | 6:
                return [self.expand("<statement>", 3)]
        visible = len(self.variables)
        header = self.expand("<header>", 3)
        header = re.sub(r"\$(\w+)", lambda kind: self.declare(kind[1]), header)
        body = self.block(self.random.randint(1, 3), nesting - 1)
        if header.startswith("for") and self.random.random() < 0.3:
            body.append(self.expand(f"if <bit>: {self.random.choice(('break', 'continue'))}"))
            body += self.statement(0)
        del self.variables[visible:]
        return [*header.splitlines(), *indent(body)]

    def start(self, kinds):
        self.variables, self.count = [], 0
        return ", ".join(f"{self.declare(kind)}: {kind.replace('bytes', 'Tag')}" for kind in kinds)

    def helper(self, name):
        kinds = self.random.choices(self.KINDS, k=self.random.choice((1, 2, 2)))
        if not set(self.HELPER_PARAMETERS) & set(kinds):
            kinds.append(self.HELPER_PARAMETERS[0])
        result = self.random.choice(self.KINDS)
        header = f"def {name}({self.start(kinds)}) -> {result}:"
        body = [*self.block(self.random.randint(0, 2), 1), self.expand(f"return <{result}>")]
        call = f"{name}({', '.join(f'<{kind}>' for kind in kinds)})"
        self.calls[result].append(call)
        self.calls["statement"].append(call)
        return [header, *indent(body)]

    def program(self):
        lines = [line for i in range(self.random.randint(0, 2)) for line in self.helper(f"f{i}")]
        parameters = self.start(self.MAIN_PARAMETERS)
        body = [*self.FIRST_LINES, *self.block(self.random.randint(2, 5), 2)]
        shown = [
            v
            for v in self.variables
            if v[1] in ("u8", "bytes", "Box") or self.random.random() < 0.6
        ]
        lines.append(f"def main({parameters}) -> tuple[{', '.join(kind for _, kind in shown)}]:")
        lines += indent([*body, f"return {', '.join(name for name, _ in shown)}"])
        return ast.unparse(ast.parse(self.DEFINITIONS + "\n".join(lines))) + "\n"


def generate_aliasing(seed):
    return AliasingGenerator(Random(seed)).program()
