"""Finds the statement that defines a function or a class."""

import ast
import os
import threading
import warnings

from sbf.diagnostics import CompileError
from sbf.source import Source

_LIBRARY = os.path.dirname(__file__) + os.sep
_GAP = "\n\n\n"
# Filters of warnings belong to the process, and so does the parser's count of its depth.
_PARSING = threading.Lock()

_Index = dict[tuple[str, int], ast.stmt]


class Definitions:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._indexes: dict[tuple[str, int], _Index] = {}

    def find(self, file: str, name: str, line: int) -> ast.stmt | None:
        """A function by its name and first line, as its code has them; a class has line 0."""
        try:
            text = self._source.text(file)
        except CompileError:
            return None
        start, end = _find_part(text, name, line) if file.startswith(_LIBRARY) else (0, None)
        if (file, start) not in self._indexes:
            part = "\n" * text.count("\n", 0, start) + text[start:end]
            with _PARSING, warnings.catch_warnings(action="ignore"):  # The import gave them.
                self._indexes[file, start] = _index(ast.parse(part, file))
        return self._indexes[file, start].get((name, line))


def _find_part(text: str, name: str, line: int) -> tuple[int, int | None]:
    """A build uses little of the library, whose formatter puts a gap around each definition."""
    if line:
        inside = len(text) - len(text.split("\n", line - 1)[-1])
    else:
        inside = max(text.find(f"\nclass {name}{end}") + 1 for end in "(:")
    start, end = text.rfind(_GAP, 0, inside), text.find(_GAP, inside)
    return max(start, 0), end if end > 0 else None


def _index(tree: ast.Module) -> _Index:
    index: _Index = {}
    pending: list[ast.AST] = [tree]
    while pending:
        node = pending.pop()
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            first = node.decorator_list[0] if node.decorator_list else node
            index[node.name, first.lineno] = node
        elif isinstance(node, ast.ClassDef):
            index.setdefault((node.name, 0), node)
        for block in "body", "orelse", "handlers", "finalbody", "cases":
            pending += getattr(node, block, ())
    return index
