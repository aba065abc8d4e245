"""How bad input is reported."""

import contextlib
import os
import re
from pathlib import Path
from typing import Any, NamedTuple

_LONGEST_SHOWN_LINE = 400


class Diagnostic(NamedTuple):
    """An error, a warning or a note. One that is about no file has no place."""

    file: str | None
    line: int | None
    column: int | None
    severity: str
    message: str


def parse_diagnostics(text: str) -> list[Diagnostic]:
    """The diagnostics in what the compiler, or a tool that it ran, has printed."""
    heading = r"^(?:(.+?):(\d+):(\d+)|sbf): (?:fatal )?(error|warning|note): (.*)"
    excerpt = r"(?:\n.*\n[ ~]*\^[ ~]*$)?"
    return [
        Diagnostic(file or None, int(line) if file else None, int(column) if file else None, *rest)
        for file, line, column, *rest in re.findall(heading + excerpt, text, re.MULTILINE)
    ]


class CompileError(Exception):
    """Bad input. The text is what the command line prints, and the fields are its first error."""

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.diagnostics = parse_diagnostics(text)
        errors = (found for found in self.diagnostics if found.severity == "error")
        first = next(errors, Diagnostic(None, None, None, "error", text))
        self.file, self.line, self.column, _, self.message = first

    @classmethod
    def at(
        cls, file: str | os.PathLike[str], line: int, column: int, message: str
    ) -> "CompileError":
        """An error at a line and column, both counted from 1, shown with that line."""
        name = os.fspath(file)
        text = f"{name}:{line}:{column}: error: {message}"
        source = ""
        with contextlib.suppress(CompileError, IndexError):
            source = read_file(name).splitlines()[line - 1].decode("utf-8-sig", "replace").rstrip()
        if 0 < len(source) <= _LONGEST_SHOWN_LINE and "\0" not in source:
            indent = len(source[: max(column - 1, 0)].expandtabs())
            text += f"\n{source.expandtabs()}\n{' ' * indent}^"
        return cls(text)


def read_file(path: str | os.PathLike[str], mebibytes: int = 64) -> bytes:
    """The contents of a file that the user names."""
    try:
        size = os.stat(path).st_size
        if not os.path.isfile(path):  # A device or a pipe may never end.
            cause = "it is not a regular file"
        elif size > mebibytes << 20:
            cause = f"it is larger than the limit of {mebibytes} MiB"
        else:
            with open(path, "rb") as file:
                return file.read()
    except OSError as error:
        from sbf.advice import on_missing_file

        cause = f"{error.strerror}{on_missing_file(Path(path))}"
    raise CompileError(f"{os.fspath(path)}:1:1: error: cannot read the file: {cause}")


def read_json(path: Path) -> Any:
    """The contents of a JSON file that the user names."""
    import json

    try:
        return json.loads(read_file(path))
    except json.JSONDecodeError as error:
        message = f"this is not JSON: {error.msg.lower()}"
        raise CompileError.at(path, error.lineno, error.colno, message) from None
    except (ValueError, RecursionError):
        raise CompileError(f"{path}:1:1: error: this is not a JSON file") from None
