"""Gives the front end a kernel that is already running in this process, with its source."""

import os
import sys
from pathlib import Path
from typing import Any

from sbf import _native
from sbf.decorators import Kernel
from sbf.diagnostics import CompileError
from sbf.snapshots import get_snapshot
from sbf.source import Source, is_installed


class _LiveSource(Source):
    """The modules of the running program, which are not imported again."""

    def __init__(self, kernel: Kernel[..., Any]) -> None:
        function = kernel.py_func
        super().__init__(Path(function.__code__.co_filename), function.__name__)
        self.entry, self.entry_class = kernel, kernel.owner
        vars(self.module).update(function.__globals__, __entry__=kernel)
        self.files: set[str] = set()
        """Those that the front end has read."""

    def kernels(self) -> list[Kernel[..., object]]:
        return []

    def program(self) -> object:
        try:
            return super().program()
        except CompileError:  # A script may well use several.
            return None

    def is_authors(self, file: str) -> bool:
        return file != "<string>" and not is_installed(file)

    def text(self, file: str) -> str:
        self.files.add(file)
        return get_snapshot(file) or super().text(file)


def translate(kernel: Kernel[..., Any]) -> _native.Export:
    """The kernel's IR and types, with the values that its module's constants have now."""
    function = kernel.py_func
    code = function.__code__
    positional = reversed(code.co_varnames[: code.co_argcount])
    defaults = dict(zip(positional, reversed(function.__defaults__ or ()), strict=False))
    source = _LiveSource(kernel)
    export = _native.Export(source, defaults | (function.__kwdefaults__ or {}))
    if "sbf.foreign" in sys.modules:
        export.inputs = _link(source)
    return export


def _link(source: _LiveSource) -> list[bytes]:
    """Loads the libraries that `@extern` functions name, and gives the inputs that they name."""
    import ctypes

    from sbf.foreign import find_links

    used = [
        module
        for module in list(sys.modules.values())
        if getattr(module, "__dict__", {}).get("__file__") in source.files
    ]
    inputs, libraries = find_links([source.module, *used])
    for library in libraries:
        try:
            ctypes.CDLL(library, ctypes.RTLD_GLOBAL)
        except OSError as error:
            raise CompileError.at(source.path, 1, 1, f"cannot load a library: {error}") from None
    return [os.fsencode(path) for path in inputs]


def make_error(kind: type[Exception], kernel: str) -> Exception:
    """A kernel keeps only the class of what it raises."""
    message = f"in the kernel '{kernel}'"
    if kind.__module__ != "builtins" and kind.__doc__:
        message = kind.__doc__.strip()
    try:
        return kind(message)
    except Exception:  # Its constructor wants something else.
        return kind.__new__(kind, message)
