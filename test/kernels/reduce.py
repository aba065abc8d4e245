"""Shrinks a failing kernel, one statement or operand at a time."""

import ast
import copy


def reduce(source, still_fails):
    """Returns a smaller source for which `still_fails` holds."""
    tree = ast.parse(source)
    progress = True
    while progress:
        progress = False
        for find_edits in (result_edits, statement_edits, expression_edits):
            position = 0
            while True:
                trial = copy.deepcopy(tree)
                edits = list(find_edits(trial))
                if position >= len(edits):
                    break
                for sequence, start, replacement in edits[position]:
                    replace(sequence, start, replacement)
                if still_fails(ast.unparse(trial) + "\n"):
                    tree, progress = trial, True
                else:
                    position += 1
    return ast.unparse(tree) + "\n"


def replace(holder, key, replacement):
    if isinstance(holder, list):
        holder[key] = replacement
    else:
        setattr(holder, key, replacement)


def result_edits(tree):
    """Drops items of `main`'s result, together with their types."""
    match tree.body[-1]:
        case ast.FunctionDef(
            body=[*_, ast.Return(ast.Tuple(values))], returns=ast.Subscript(_, ast.Tuple(types))
        ) if len(values) == len(types) > 1:
            half = len(values) // 2
            for part in (slice(half), slice(half, None), *map(one, range(len(values)))):
                yield [(values, part, []), (types, part, [])]


def one(index):
    return slice(index, index + 1)


def statement_edits(tree):
    """Drops a statement, or puts one of its blocks in its place."""
    for node in ast.walk(tree):
        if isinstance(node, ast.ClassDef):
            continue  # The arguments have to keep their types.
        for name in ("body", "orelse", "cases"):
            block = getattr(node, name, None)
            for index in reversed(range(len(block) if isinstance(block, list) else 0)):
                statement = block[index]
                if len(block) > 1 or name == "orelse":
                    yield [(block, one(index), [])]
                elif not isinstance(statement, ast.Pass | ast.match_case):
                    yield [(block, one(index), [ast.Pass()])]
                if isinstance(statement, ast.If | ast.For | ast.While):
                    for inner in filter(None, (statement.body, statement.orelse)):
                        yield [(block, one(index), inner)]
                elif isinstance(statement, ast.Match):
                    for case in statement.cases:
                        yield [(block, one(index), case.body)]


def expression_edits(node):
    """Replaces an expression by 1 or by one of its operands."""
    for name, value in ast.iter_fields(node):
        if name in ("annotation", "returns", "func", "pattern", "bases", "decorator_list"):
            continue
        children = enumerate(value) if isinstance(value, list) else [(name, value)]
        for key, child in children:
            if not isinstance(child, ast.AST):
                continue
            for smaller in simpler_expressions(child):
                yield [(value if isinstance(value, list) else node, key, smaller)]
            yield from expression_edits(child)


def simpler_expressions(node):
    match node:
        case ast.BinOp() | ast.BoolOp() | ast.Compare() | ast.IfExp() | ast.UnaryOp():
            operands = [n for n in ast.iter_child_nodes(node) if isinstance(n, ast.expr)]
        case ast.Call():
            operands = node.args
        case ast.Subscript(ctx=ast.Load()):
            operands = [node.value]
        case _:
            return []
    return [ast.Constant(1), *operands]
