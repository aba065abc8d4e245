"""Finds the values of macros, by having clang compile a variable for each."""

import itertools
from collections.abc import Sequence

from sbf.headers.libclang import Cursor, CursorKind, TypeKind, Unit

Constant = int | float | str | bytes

_NESTING = {"(": 1, "[": 1, ")": -1, "]": -1}
_LINES_FOR_EACH = 3


def read_constant(variable: Cursor, size: int) -> Constant | None:
    """The value of a variable whose initialiser has `size` bytes, if clang can give all of it."""
    value = variable.evaluate()
    if isinstance(value, bytes):
        if len(value) + 1 != size:
            return None
        try:
            return value.decode()
        except UnicodeDecodeError:
            return value
    if value is None or size > 8 or variable.type().kind == TypeKind.POINTER:
        return None
    return bool(value) if variable.type().kind == TypeKind.BOOL else value


def _may_be_expression(tokens: Sequence[str]) -> bool:
    """Anything else could derail the parser, and spoil the macros after it."""
    depths = [0, *itertools.accumulate(_NESTING.get(token, 0) for token in tokens)]
    return min(depths) == depths[-1] == 0 and not {"{", "}", ";", "_Pragma"}.intersection(tokens)


def evaluate_macros(macros: Sequence[Cursor], arguments: Sequence[str]) -> dict[str, Constant]:
    """The values of those that are constants once the whole header has been read."""
    names = [macro.name() for macro in macros if _may_be_expression(macro.tokens())]
    text = "".join(
        f"\nstatic const __auto_type sbf_value_{index} = {name};"
        f"\nstatic const unsigned long sbf_size_{index} = sizeof({name});\n"
        for index, name in enumerate(names)
    )
    with Unit(text, [*arguments, "-ferror-limit=0", "-Werror=date-time"]) as unit:
        failed = {(where.line - 1) // _LINES_FOR_EACH for where, _ in unit.errors()}
        variables = {
            cursor.name(): cursor for cursor in unit.cursors() if cursor.kind == CursorKind.VARIABLE
        }
        values = {}
        for index, name in enumerate(names):
            found = [variables.get(f"sbf_{part}_{index}") for part in ("value", "size")]
            if index in failed or not found[0] or not found[1]:
                continue
            size = found[1].evaluate()
            if isinstance(size, int) and (value := read_constant(found[0], size)) is not None:
                values[name] = value
        return values
