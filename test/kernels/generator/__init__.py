"""Seeded random kernels.

Each seed turns on its own subset of the language with its own weights, since rare
combinations come up more often that way than under one fixed mix.
"""

import ast
from random import Random

from kernels.declared import Array, Bool, Bytes, Enum, Float, Int, Key, Struct, Tuple
from kernels.generator.floats import Floats
from kernels.generator.integers import Integers
from kernels.generator.ranges import Ranges
from kernels.generator.scope import Function, Place, Scope, indent
from kernels.generator.sequences import Sequences
from kernels.generator.statements import Statements
from kernels.generator.values import Values, parts

FEATURES = {
    "arrays": 0.5,
    "structs": 0.4,
    "tuples": 0.25,
    "enums": 0.25,
    "bytes": 0.25,
    "floats": 0.15,
    "helpers": 0.5,
}
MAX_RESULT_SIZE = 900
WORD = Int(64, False)


class Generator(Integers, Values, Statements, Ranges, Floats, Sequences):
    def __init__(self, random):
        self.random = random
        self.features = {name for name, share in FEATURES.items() if self.chance(share)}
        self.risk = self.pick((0, 0.02, 0.05, 0.15))
        """The chance of leaving out what would keep an operation from failing."""
        self.recklessness = self.pick((0, 0, 0, 0, 0.5))
        """The chance of writing what the compiler may refuse."""
        self.depth = self.pick((1, 1, 2, 2, 3))
        self.branching = self.pick((0, 0.25, 0.4, 0.6))
        widths = self.pick(
            ((8, 16), (8, 16, 32, 64), (64,), (32, 64, 128), (8, 64, 128), (8, 64, 256))
        )
        signs = self.pick(((False,), (False, True), (False, True)))
        self.integer_types = [Int(bits, signed) for bits in widths for signed in signs]
        self.weights = {}
        self.types = []
        self.helpers = []
        self.constants = []
        self.index_depth = 0
        self.lines = ["class TooBig(Exception): pass"]

    def chance(self, probability):
        return self.random.random() < probability

    def reckless(self):
        return self.chance(self.recklessness)

    def pick(self, choices):
        return self.random.choice(choices)

    def shuffled(self, items):
        return self.random.sample(items, len(items))

    def choose(self, forms):
        for form, weight in forms.items():
            if form not in self.weights:
                self.weights[form] = weight * self.pick((0.05, 1, 1, 3))
        return self.random.choices(list(forms), [self.weights[form] for form in forms])[0]

    def any_type(self):
        if self.types and self.chance(0.5):
            return self.pick(self.types)
        return Bool() if self.chance(0.1) else self.pick(self.integer_types)

    def stored_type(self, max_size, mutable=True):
        while True:
            type = self.any_type()
            if type.size <= max_size and type != Bytes() and (mutable or not type.mutable):
                return type

    def owner(self, name, type):
        return Place(name, type, frozenset([name] if type.mutable else []))

    def define_types(self):
        if "floats" in self.features:
            self.types += [Float(32), Float(64)]
        if "enums" in self.features:
            values = self.random.sample((0, 1, 2, 3, 7, 255, 300, -5), self.random.randint(2, 5))
            members = {f"M{position}": value for position, value in enumerate(values)}
            self.lines.append(f"class Kind({self.pick(('Enum', 'IntEnum'))}):")
            self.lines += indent(f"{name} = {value}" for name, value in members.items())
            self.types.append(Enum("Kind", tuple(members)))
        if "bytes" in self.features:
            self.lines.append(f"KEY = Pubkey({Key().sample(self.random)!r})")
            self.types += [Bytes(), self.pick((Bytes(3), Bytes(8), Bytes(20), Key()))]
        kinds = [kind for kind in ("arrays", "structs", "tuples") if kind in self.features]
        for kind in self.shuffled(kinds * self.pick((1, 2))):
            if kind == "arrays":
                element = self.stored_type(50)
                lengths = (1, 2, 3) if parts(element) else (1, 2, 3, 4, 5, 8, 13)
                self.types.append(Array(element, min(self.pick(lengths), 200 // element.size)))
            elif kind == "tuples":
                items = [self.stored_type(32, mutable=False) for _ in range(self.pick((2, 3)))]
                self.types.append(Tuple(tuple(items)))
            else:
                fields = [(f"f{i}", self.stored_type(64)) for i in range(self.random.randint(1, 4))]
                self.types.append(Struct(f"S{len(self.types)}", tuple(fields)))
                self.lines += ["@struct", f"class {self.types[-1]}:"]
                self.lines += indent(f"{name}: {type}" for name, type in fields)

    def define_table(self):
        type = Array(self.pick(self.integer_types), self.pick((2, 4, 7)))
        self.lines.append(f"TABLE: {type} = {type.sample(self.random)}")
        self.constants.append(Place("TABLE", type, frozenset(["TABLE"]), False, True))

    def start_function(self, name, count):
        types = [self.pick(self.integer_types), *(self.any_type() for _ in range(count))]
        parameters = [self.owner(f"p{i}", type) for i, type in enumerate(self.shuffled(types))]
        function = Function(name, parameters, None)
        self.scope = Scope(function, self.constants + parameters)
        return function

    def finish_function(self, function, body):
        parameters = ", ".join(f"{p}: {p.type}" for p in function.parameters)
        self.lines += [f"def {function.name}({parameters}) -> {function.returns}:", *indent(body)]

    def define_helper(self):
        function = self.start_function(f"helper{len(self.helpers)}", self.pick((1, 2, 2, 3, 6)))
        references = [p.type for p in function.parameters if p.type.mutable]
        if references and self.chance(0.3):
            type = self.pick(references)
            function.returns = self.pick([type, *(part for part in parts(type) if part.mutable)])
            function.returns_argument = True
        elif self.chance(0.85):
            function.returns = (
                self.any_type() if self.chance(0.5) else self.pick(self.integer_types)
            )
        body = self.statements(self.random.randint(1, 3), 1)
        self.finish_function(function, [*body, self.return_statement()])
        self.helpers.append(function)

    def define_main(self):
        function = self.start_function("main", self.random.randint(1, 4))
        body = self.statements(self.random.randint(2, 7), 2)
        results = []
        for variable in reversed(self.scope.variables[len(self.constants) :]):
            observed = self.observe(variable)
            if sum(type.size for _, type in results + observed) <= MAX_RESULT_SIZE:
                results += observed
        function.returns = Tuple(tuple(type for _, type in results))
        self.finish_function(function, [*body, f"return {', '.join(t for t, _ in results)},"])

    def observe(self, variable):
        """Results that show a variable's value, as (expression, type) pairs."""
        if not variable.bounds:
            return [(variable.text, variable.type)]
        bits = max(bound.bit_length() for bound in variable.bounds)
        if bits < 127:
            return [(variable.text, Int(64 if bits < 63 else 128, True))]
        words = [(f"{variable} >> {at} & {WORD.high}", WORD) for at in range(0, min(bits, 512), 64)]
        return [(f"{variable} < 0", Bool()), *words]

    def program(self):
        self.define_types()
        if "arrays" in self.features and self.chance(0.3):
            self.define_table()
        for _ in range(self.random.randint(1, 3) if "helpers" in self.features else 0):
            self.define_helper()
        self.define_main()
        return ast.unparse(ast.parse("\n".join(self.lines))) + "\n"


def generate(seed):
    """The source of a module whose kernel is `main`, without its imports and decorators.

    It is complete once `place_probes` has run.
    """
    return Generator(Random(seed)).program()
