"""Reads programs and objects, whatever built them: `sbf disasm`, `inspect` and `convert`."""

import os
import stat
from collections.abc import Callable
from typing import Any, TypeVar

from sbf import _native
from sbf.diagnostics import CompileError

EM_BPF, EM_SBF = 247, 263
DEBUG_SUFFIX = ".debug"
"""What `sbf build -g` adds to a program's name for that of its side file."""

# Room for the debug information of the largest program.
_MAX_FILE_SIZE = 256 << 20
_T = TypeVar("_T")


class BinaryError(CompileError):
    """A file is not a program or an object, or is damaged."""

    def __init__(self, name: str, reason: str) -> None:
        super().__init__(f"{name}:1:1: error: {reason}")
        self.reason = reason


class Binary:
    """A program or an object, with the contents of its side file if it has one."""

    def __init__(self, contents: bytes, debug: bytes = b"", name: str = "program") -> None:
        self.contents, self.debug, self.name = contents, debug, name

    @classmethod
    def read(cls, path: str | os.PathLike[str]) -> "Binary":
        """Reads a file, and the side file next to it."""
        name = os.fspath(path)
        side = name + DEBUG_SUFFIX
        return cls(_read(name), _read(side) if os.path.exists(side) else b"", name)

    def disassemble(self) -> str:
        """Returns assembly that builds into a program with the same behaviour and cost."""
        return self._apply(_native.disassemble, self.debug)

    def inspect(self) -> dict[str, Any]:
        """Returns what `sbf inspect --json` prints."""
        import json

        report: dict[str, Any] = json.loads(self._apply(_native.describe, self.debug))
        return report

    def convert(self, machine: int | None = None) -> bytes:
        """Returns the file with this machine number, by default the one it has not."""
        if machine is None:
            machine = EM_SBF if self.contents[18:20] == EM_BPF.to_bytes(2, "little") else EM_BPF
        return self._apply(_native.convert, machine)

    def _apply(self, tool: Callable[[bytes, Any], _T], argument: object) -> _T:
        try:
            return tool(self.contents, argument)
        except ValueError as error:
            raise BinaryError(self.name, str(error)) from None


def _read(name: str) -> bytes:
    try:
        status = os.stat(name)
        if not stat.S_ISREG(status.st_mode):
            raise BinaryError(name, "this is not a regular file")
        if status.st_size > _MAX_FILE_SIZE:
            raise BinaryError(name, f"the file has {status.st_size} bytes; a program has 10 MiB")
        with open(name, "rb") as file:
            return file.read()
    except OSError as error:
        raise BinaryError(name, f"cannot read the file: {error.strerror}") from None
