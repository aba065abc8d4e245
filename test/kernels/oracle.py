"""What a kernel means: CPython on the same source, with a check at each declared type.

It shares no code with the compiler. Beyond the checks it departs from Python only where the
language does: a computed negative index and a negative exponent are errors, and an intermediate
of more than 512 bits plus a sign may overflow.
"""

import ast
import dataclasses
import functools
import inspect
import itertools
import sys
import types
from dataclasses import dataclass, field

import sbf
from kernels.declared import Items, read_annotation, to_plain

EXACT_LIMIT = 1 << 512
# Python runs out of memory on the largest shifts and powers. Their stand-ins have this many
# true low bits, the true sign, and a magnitude that no declared type holds.
STAND_IN_BITS = 2048
MAX_LOOP_STEPS = 200_000
# The low bits of these depend on nothing but the low bits of their operands.
WRAPPING = (ast.Add, ast.Sub, ast.Mult, ast.BitAnd, ast.BitOr, ast.BitXor)


class Undefined(BaseException):
    """The program has no meaning to compare with: it is ill-typed, or does not end."""


@dataclass(frozen=True)
class Error:
    """A named error, in the place of a result."""

    name: str


@dataclass
class Answer:
    result: object = None
    logs: list[str] = field(default_factory=list)
    overflows: list[int] = field(default_factory=list)
    """For each intermediate that was too wide, the number of lines logged before it."""

    def allows(self, result, logs):
        if result == self.result and logs == self.logs:
            return True
        return result == Error("OverflowError") and any(
            logs == self.logs[:count] for count in self.overflows
        )


class Checks:
    """What rewritten kernels call."""

    def __init__(self):
        self.start()

    def start(self):
        self.answer = Answer()
        self.steps = 0

    def exact(self, value):
        if type(value) is list:
            return Items(value)
        if isinstance(value, int) and not -EXACT_LIMIT <= value < EXACT_LIMIT:
            if value.bit_length() > 1 << 20:
                raise Undefined("a number grows without end")
            self.answer.overflows.append(len(self.answer.logs))
        return value

    def step(self):
        self.steps += 1
        if self.steps > MAX_LOOP_STEPS:
            raise Undefined("a loop does not end")

    def log(self, text):
        self.answer.logs.append(text)

    @staticmethod
    def index(value, container=None):
        if not isinstance(container, dict) and value < 0:
            raise IndexError
        return value

    @staticmethod
    def shift_count(count):
        return min(count, STAND_IN_BITS) if isinstance(count, int) else count

    @staticmethod
    def pow(base, exp, mod=None):
        if exp < 0:
            raise ValueError
        if mod is not None or abs(base) < 2 or exp <= STAND_IN_BITS:
            return pow(base, exp, mod)
        sign = -1 if base < 0 and exp % 2 else 1
        return pow(base, exp, 1 << STAND_IN_BITS) + (sign << STAND_IN_BITS + 1)

    @staticmethod
    @functools.cache
    def type(annotation):
        return read_annotation(annotation)

    def store(self, value, annotation):
        return self.type(annotation).check(value)

    def copy(self, value):
        if isinstance(value, list):
            result = Items(map(self.copy, value))
            vars(result).update(getattr(value, "__dict__", {}))
            return result
        if dataclasses.is_dataclass(value):
            return type(value)(**{name: self.copy(item) for name, item in vars(value).items()})
        return tuple(map(self.copy, value)) if type(value) is tuple else value

    def struct(self, cls):
        def set_field(instance, name, value):
            vars(instance)[name] = self.store(value, cls.__dataclass_fields__[name].type)

        cls.__setattr__ = set_field
        return sbf.struct(cls)


def call_check(name, *arguments):
    return ast.Call(
        ast.Attribute(ast.Name("__checks__", ast.Load()), name, ast.Load()), [*arguments], []
    )


class InsertChecks(ast.NodeTransformer):
    """Rewrites the body of one kernel."""

    def __init__(self, function):
        self.parameters = [
            *function.args.posonlyargs,
            *function.args.args,
            *function.args.kwonlyargs,
        ]
        self.returns = function.returns
        self.annotations = {p.arg: p.annotation for p in self.parameters if p.annotation}
        self.wrapped = set()
        self.numbers = itertools.count()
        for node in ast.walk(function):
            match node:
                case ast.AnnAssign(ast.Name(name), annotation):
                    self.annotations[name] = annotation
                case ast.BinOp(left, ast.BitAnd(), ast.Constant(int(mask))) if mask < EXACT_LIMIT:
                    self.mark_wrapped(left)
        body = [statement for node in function.body for statement in self.statements(node)]
        function.body = self.recheck(p.arg for p in self.parameters) + body

    def mark_wrapped(self, node):
        if isinstance(node, ast.BinOp) and isinstance(node.op, WRAPPING):
            self.wrapped.add(node)
            self.mark_wrapped(node.left)
            self.mark_wrapped(node.right)

    def statements(self, node):
        result = self.visit(node)
        return result if isinstance(result, list) else [result]

    def recheck(self, names):
        return [
            ast.Assign([ast.Name(name, ast.Store())], self.stored(ast.Name(name, ast.Load()), name))
            for name in names
            if name in self.annotations
        ]

    def stored(self, value, name):
        if name not in self.annotations:
            return value
        return call_check("store", value, self.annotations[name])

    def temporary(self):
        return ast.Name(f"temporary {next(self.numbers)}", ast.Store())

    def assign(self, target, source):
        """Each name is checked as it is stored, before the next target is evaluated."""
        value = ast.Name(source, ast.Load())
        match target:
            case ast.Name(name):
                return [ast.Assign([target], self.stored(value, name))]
            case ast.Starred(inner):
                return self.assign(inner, source)
            case ast.Tuple(parts) | ast.List(parts):
                held = [self.temporary() for _ in parts]
                pattern = [
                    ast.Starred(name, ast.Store()) if isinstance(part, ast.Starred) else name
                    for part, name in zip(parts, held, strict=True)
                ]
                statements = [ast.Assign([ast.Tuple(pattern, ast.Store())], value)]
                for part, name in zip(parts, held, strict=True):
                    statements += self.assign(part, name.id)
                return statements
        return [ast.Assign([self.visit(target)], value)]

    def visit_Assign(self, node):
        held = self.temporary()
        stores = [each for target in node.targets for each in self.assign(target, held.id)]
        return [ast.Assign([held], self.visit(node.value)), *stores]

    def visit_AnnAssign(self, node):
        return self.visit(ast.Assign([node.target], node.value)) if node.value else ast.Pass()

    def visit_AugAssign(self, node):
        if isinstance(node.target, ast.Name):
            value = ast.BinOp(ast.Name(node.target.id, ast.Load()), node.op, node.value)
            return self.visit(ast.Assign([node.target], value))
        self.generic_visit(node)
        if isinstance(node.op, ast.LShift):
            node.value = call_check("shift_count", node.value)
        elif isinstance(node.op, ast.Pow):
            raise NotImplementedError("'**=' on a field or an element")
        return node

    def visit_NamedExpr(self, node):
        node.value = self.stored(self.visit(node.value), node.target.id)
        return node

    def visit_For(self, node):
        target, node.target = node.target, self.temporary()
        self.visit_While(node).body[:0] = self.assign(target, node.target.id)
        return node

    def visit_While(self, node):
        self.generic_visit(node).body.insert(0, ast.Expr(call_check("step")))
        return node

    def visit_match_case(self, node):
        captures = [n.name for n in ast.walk(node.pattern) if isinstance(n, ast.MatchAs)]
        node.guard = node.guard and self.visit(node.guard)
        body = [statement for child in node.body for statement in self.statements(child)]
        node.body = self.recheck(captures) + body
        return node

    def visit_Return(self, node):
        if node.value and self.returns:
            node.value = call_check("store", self.visit(node.value), self.returns)
        return node

    def visit_BinOp(self, node):
        self.generic_visit(node)
        if isinstance(node.op, ast.LShift):
            node.right = call_check("shift_count", node.right)
        elif isinstance(node.op, ast.Pow):
            node = call_check("pow", node.left, node.right)
        return node if node in self.wrapped else call_check("exact", node)

    def visit_exact(self, node):
        return call_check("exact", self.generic_visit(node))

    visit_UnaryOp = visit_ListComp = visit_exact

    def visit_List(self, node):
        return (
            self.visit_exact(node) if isinstance(node.ctx, ast.Load) else self.generic_visit(node)
        )

    def visit_Call(self, node):
        if isinstance(node.func, ast.Name) and node.func.id in ("copy", "log", "pow"):
            node.func = call_check(node.func.id).func
        return self.visit_exact(node)

    def visit_Subscript(self, node):
        match node.slice:
            case ast.Slice():
                return self.visit_exact(node)
            case ast.UnaryOp(ast.USub(), ast.Constant()):
                return self.generic_visit(node)
        self.generic_visit(node)
        # Only a module constant can be a dict.
        container = [node.value] if isinstance(node.value, ast.Name) else []
        node.slice = call_check("index", node.slice, *container)
        return node


def is_marked(node, decorator):
    return any(
        ast.unparse(mark).partition("(")[0] == decorator
        for mark in getattr(node, "decorator_list", ())
    )


def insert_checks(module):
    for node in module.body:
        if is_marked(node, "kernel"):
            InsertChecks(node)
        elif is_marked(node, "struct"):
            node.decorator_list = [call_check("struct").func]
            for method in node.body:
                if isinstance(method, ast.FunctionDef):
                    InsertChecks(method)
    return ast.fix_missing_locations(module)


class Oracle:
    """One kernel of a module, callable on plain values."""

    def __init__(self, source, entry="main"):
        tree = ast.parse(source)
        constants = (n.value for n in ast.walk(tree) if isinstance(n, ast.Constant))
        self.hints = sorted({value for value in constants if isinstance(value, int)})
        self.checks = Checks()
        # Dataclasses look their module up.
        module = sys.modules["checked_kernels"] = types.ModuleType("checked_kernels")
        module.__checks__ = self.checks
        exec(compile(insert_checks(tree), "<oracle>", "exec"), vars(module))
        self.function = getattr(module, entry).py_func
        signature = inspect.signature(self.function)
        self.parameters = [read_annotation(p.annotation) for p in signature.parameters.values()]
        self.returns = read_annotation(signature.return_annotation)

    def sample(self, random):
        """Arguments made of edge values, random values and the source's own constants."""
        hints = list(self.hints)
        arguments = []
        for type in self.parameters:
            arguments.append(type.sample(random, hints))
            if isinstance(arguments[-1], int):
                hints += [arguments[-1]] * (len(self.hints) // 2 + 1)
        return arguments

    def __call__(self, arguments):
        self.checks.start()
        answer = self.checks.answer
        values = [t.build(value) for t, value in zip(self.parameters, arguments, strict=True)]
        try:
            with sbf.plain_python():
                result = self.function(*values)
        except (NameError, AttributeError, TypeError) as error:
            raise Undefined(repr(error)) from error
        except Exception as error:
            answer.result = Error(type(error).__name__)
        else:
            answer.result = to_plain(result, self.returns)
        return answer
