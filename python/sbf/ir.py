"""MLIR for scripts: run the passes of `sbf-opt`, and read what they leave."""

import os

from sbf import _native


def load_plugin(path: str | os.PathLike[str]) -> None:
    """Adds the passes and dialects of an MLIR plugin, for every module made from now on."""
    _native.load_plugin(os.fsencode(os.path.abspath(path)))


class Module:
    """An MLIR module. `sbf.compile` takes one in place of a file."""

    def __init__(self, text: str, name: str = "<module>") -> None:
        """Parses `text`. Errors are raised as `CompileError`, placed in the file `name`."""
        self.name = name
        self._module = _native.Module(text, os.fsencode(name))

    def run(self, pipeline: str) -> None:
        """Runs passes and pipelines in place, such as `"sbf-optimize{opt=s},cse"`."""
        self._module.run(pipeline)

    def operation_names(self) -> list[str]:
        """The name of every op, in the order in which they are printed."""
        return self._module.operation_names()

    def text(self, locations: bool = False) -> str:
        return self._module.text(locations)

    def __str__(self) -> str:
        return self.text()
