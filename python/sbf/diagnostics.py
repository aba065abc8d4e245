"""How bad input is reported."""

import linecache
import os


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
