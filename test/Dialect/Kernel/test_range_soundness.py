"""Shows in the VM that ranges hold the extremes that random loops really reach.

A program first runs in CPython, which records the extremes of a variable at each probe.
The probes then become comparisons with those extremes. If a range were too small, the
compiler would fold such a comparison, and the result would differ.
"""

import math
import re
from random import Random

import sbf
from sbf.run import call
from sbf.testing import VM

TYPES = ["u8", "u8", "i8", "i8", "u64", "i64"]
PARAMETERS = ["p", "q", "r"]
VARIABLES = ["a", "b", "c"]
CONSTANTS = [0, 1, 1, 2, 2, 3, 5, 8, 10, 255, -1, -2, -7, 2**32, 2**63, 2**64 - 1]
ORDERS = ["<", "<=", ">", ">=", "==", "!="]
HEAD = """\
import math
from typing import Literal
from sbf import Array, ceil_div, i8, i64, kernel, trunc_div, u8, u64
"""


class Writer:
    def __init__(self, random):
        self.random = random
        self.lines = []
        self.probes = 0
        self.counters = 0
        self.names = PARAMETERS + VARIABLES

    def pick(self, *choices):
        return self.random.choice(choices)

    def atom(self):
        if self.random.random() < 0.3:
            return f"({self.pick(*CONSTANTS)})"
        return self.pick(*self.names)

    def condition(self):
        left = self.pick(self.pick(*self.names), self.expression(1))
        return f"{left} {self.pick(*ORDERS)} {self.atom()}"

    def expression(self, depth):
        if depth == 0:
            return self.atom()
        x, y = self.pick(*self.names), self.expression(self.random.randrange(depth))
        x, y = self.pick((x, y), (x, y), (y, x))
        return self.pick(
            *(
                f"({x} {operator} {y})"
                for operator in ["+", "+", "-", "-", "*", "//", "%", "&", "|", "^"]
            ),
            *(f"{function}({x}, {y})" for function in ["min", "max", "ceil_div", "trunc_div"]),
            f"({x} << ({y} % 5))",
            f"({x} >> ({y} & 127))",
            f"({x} ** ({y} & 3))",
            f"({x} if {x} {self.pick(*ORDERS)} {y} else {y})",
            self.pick(f"abs({x})", f"(-{x})", f"(~{x})", f"math.isqrt(abs({x}))"),
            self.pick(f"{x}.bit_length()", f"{x}.bit_count()"),
        )

    def emit(self, depth, line):
        self.lines.append("    " * depth + line)

    def probe(self, depth, name):
        self.emit(depth, f"probe({self.probes}, {name})")
        self.probes += 1

    def assignment(self, depth):
        name, other = self.random.sample(VARIABLES, 2)
        step = self.pick(*PARAMETERS, *self.names[6:], "1", "3")
        self.emit(
            depth,
            self.pick(
                f"{name} += {step}",
                f"{name} -= {step}",
                f"{name} += {self.expression(1)}",
                f"{name} = {self.expression(2)}",
                f"{name} = {self.expression(1)}",
                f"{name}, {other} = {other}, {name} + {self.pick(other, step)}",
            ),
        )
        self.probe(depth, name)

    def loop(self, depth):
        i = f"i{self.counters}"
        self.counters += 1
        limit = self.pick(*PARAMETERS, "3", "7", self.atom())
        start, test, step = self.pick(
            ("0", f"{i} < {limit}", f"+= {self.pick(1, 1, 2, 50)}"),
            (self.atom(), f"{i} + 3 <= {limit}", f"+= {self.pick(1, 3, 40)}"),
            (self.pick("0", "-200", "1"), f"{i} != {limit}", "+= 1"),
            ("1", f"{i} * {self.pick(i, 5)} <= {limit}", "+= 1"),
            (limit, f"{i} {self.pick('>', '>=', '!=')} 0", f"-= {self.pick(1, 1, 30)}"),
            (limit, f"{i} {self.pick('>', '!=')} 0", self.pick(">>= 1", "//= 3", f"&= {i} - 1")),
            ("1", f"{i} < {limit}", self.pick("*= 3", "<<= 1", f"+= {i}", f"= 2 * {i} + 1")),
        )
        self.emit(depth, f"{i} = {start}")
        kind = self.pick("while", "while", "while", "do", "merge")
        self.emit(depth, f"{i}_other = {self.pick('5', *PARAMETERS)}")
        head = {"while": test, "do": "True", "merge": f"{test} and {i}_other > 0"}
        self.emit(depth, f"while {head[kind]}:")
        self.names.append(i)
        self.probe(depth + 1, i)
        self.block(depth + 1)
        if self.random.random() < 0.2:
            self.emit(depth + 1, f"if {self.condition()}:")
            self.emit(depth + 2, self.pick("break", f"{i} {step}", f"{i} {step}; continue"))
        if kind == "merge":
            self.emit(depth + 1, f"if {self.condition()}:")
            self.emit(depth + 2, f"{i} {step}")
            self.emit(depth + 1, self.pick("else:", "else:", f"if {self.condition()}:"))
            self.emit(depth + 2, f"{i}_other {self.pick('-= 1', '-= 2', '//= 2')}")
        else:
            self.emit(depth + 1, f"{i} {step}")
        if kind == "do":
            self.emit(depth + 1, f"if not {test}:")
            self.emit(depth + 2, "break")
        self.probe(depth, self.names.pop())
        self.probe(depth, self.pick(*VARIABLES))

    def block(self, depth):
        for _ in range(self.random.randint(1, 2) + (depth == 1)):
            kind = self.random.random() * depth
            if kind < 0.6:
                self.loop(depth)
            elif kind < 0.9:
                self.emit(depth, f"if {self.condition()}:")
                self.probe(depth + 1, self.pick(*self.names))
                self.block(depth + 1)
            else:
                self.assignment(depth)

    def write(self, types):
        for name in VARIABLES:
            self.emit(1, f"{name} = {self.pick(*PARAMETERS, 0, 0, 1, -1)}")
        self.block(1)
        parameters = ", ".join(map(": ".join, zip(PARAMETERS, types, strict=True)))
        return "\n".join(
            [
                f"def main({parameters}) -> tuple[u64, Array[u8, Literal[{self.probes + 1}]]]:",
                f"    hits: Array[u8, Literal[{self.probes + 1}]] = [0] * {self.probes + 1}",
                *self.lines,
                "    return (a + 3 * b + 5 * c) % 2**64, hits\n",
            ]
        )


class TooCostlyError(Exception):
    """The run is too long for a test, or might pass the limit of exact integers."""


def load(body, **names):
    exec(HEAD + body, names)
    return names["main"]


def run_python(main, arguments):
    try:
        return main(*arguments)
    except ZeroDivisionError:
        return "ZeroDivisionError"


def sample(random, name):
    low, high = getattr(sbf, name).min, getattr(sbf, name).max
    return random.choice([low, high, 0, 1, 2, 7, max(low, -3), random.randint(low, high)])


def make_case(seed):
    """A program, and the arguments that take its probes to their extremes."""
    random = Random(seed)
    types = random.choices(TYPES, k=len(PARAMETERS))
    body = Writer(random).write(types)
    seen, extremes = [], {}

    def probe(site, value):
        if len(seen) > 3000 or abs(value) > 2**100:
            raise TooCostlyError
        seen.append((site, value))

    traced = load(body, probe=probe)
    for _ in range(60):
        arguments = tuple(sample(random, name) for name in types)
        seen.clear()
        try:
            failed = isinstance(run_python(traced, arguments), str)
        except TooCostlyError:
            continue
        for site, value in [(None, 0)] if failed else seen:
            low, high = extremes.get(site, [(math.inf,), (-math.inf,)])
            extremes[site] = min(low, (value, arguments)), max(high, (value, arguments))

    def compare(match):
        site, name = int(match[1]), match[2]
        if site not in extremes:
            return "pass"
        (low, _), (high, _) = extremes[site]
        return f"hits[{site}] |= int({name} <= {low}) + 2 * int({name} >= {high})"

    cases = {arguments for pair in extremes.values() for _, arguments in pair}
    return re.sub(r"probe\((\d+), (\w+)\)", compare, body), sorted(cases)


def run_compiled(path, level, cases):
    program = sbf.compile(path, entry="main", opt=level)
    vm = VM()
    vm.set_limits(compute_units=200_000_000)
    address = vm.load(program.bytes)
    results = [call(vm, address, program.interface, arguments) for arguments in cases]
    return [result.error or result.value for result in results]


def test_extremes_lie_in_range(tmp_path, fuzz_scale):
    seeds = range(30 * fuzz_scale)
    bounded = 0
    for seed in seeds:
        body, cases = make_case(seed)
        path = tmp_path / f"seed_{seed}.py"
        path.write_text(HEAD + "@kernel\n" + body)
        try:
            results = run_compiled(path, "02"[seed % 2], cases)
        except sbf.CompileError as error:
            if "cannot tell how large" not in str(error):
                raise
            continue
        bounded += 1
        main = load(body)
        assert results == [run_python(main, arguments) for arguments in cases], path
    assert bounded > len(seeds) // 2
