"""How bad input is reported."""

import linecache
import os
from pathlib import Path
from typing import Any


class CompileError(Exception):
    """Bad input. The text is what the command line prints."""

    @classmethod
    def at(
        cls, file: str | os.PathLike[str], line: int, column: int, message: str
    ) -> "CompileError":
        """An error at a line and column, both counted from 1, shown with that line."""
        name = os.fspath(file)
        text = f"{name}:{line}:{column}: error: {message}"
        linecache.checkcache(name)
        if source := linecache.getline(name, line).rstrip():
            indent = len(source[: max(column - 1, 0)].expandtabs())
            text += f"\n{source.expandtabs()}\n{' ' * indent}^"
        return cls(text)


def read_json(path: Path) -> Any:
    """The contents of a JSON file that the user names."""
    import json

    try:
        return json.loads(path.read_bytes())
    except OSError as error:
        raise CompileError.at(path, 1, 1, f"cannot read the file: {error.strerror}") from None
    except json.JSONDecodeError as error:
        message = f"this is not JSON: {error.msg.lower()}"
        raise CompileError.at(path, error.lineno, error.colno, message) from None
    except (ValueError, RecursionError):
        raise CompileError(f"{path}:1:1: error: this is not a JSON file") from None
