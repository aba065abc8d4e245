"""What a build was asked for and what it read, kept so that it can be repeated."""

import functools
import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sbf.cargo import Crate, Library
    from sbf.compiler import Input, Output
    from sbf.source import Source

PATH_OPTIONS = ("include_dirs", "rules")


class Recipe:
    """The arguments of `sbf.compile`, with paths that lead from any folder."""

    def __init__(self, inputs: "Sequence[Input]", arguments: Mapping[str, Any]) -> None:
        from sbf.compiler import compile

        self.folder = os.getcwd()
        self._as_given = list(inputs)
        self.inputs = [
            os.path.abspath(item) if isinstance(item, str | os.PathLike) else item
            for item in inputs
        ]
        self.options = {name: arguments[name] for name in compile.__kwdefaults__ or ()}
        self.options["compatible_with"] = None
        self.fixed_folders = [
            os.path.normpath(path) for path in arguments["include_dirs"] if os.path.isabs(path)
        ]
        for name in PATH_OPTIONS:
            # A set of rules may also be named as one of the compiler's own.
            self.options[name] = [
                os.path.abspath(path) if os.path.exists(path) else path for path in arguments[name]
            ]
        self.sources: set[str] = set()
        self._modules: Sequence[Source] = ()
        self.crates: dict[str, str] = {}
        self.tools: dict[str, str] = {}
        self._built: dict[tuple[tuple[str, object], ...], Output] = {}

    @property
    def makes_program(self) -> bool:
        return self.options["target"] == "sbf" and not self.options["emit"]

    @functools.cached_property
    def constants(self) -> dict[str, str]:
        from sbf.manifest import evaluate_constants

        found = map(evaluate_constants, self._modules)
        return {name: text for constants in found for name, text in constants.items()}

    def __getstate__(self) -> dict[str, Any]:
        """An output can go to another process, and a module cannot."""
        return vars(self) | {"constants": self.constants, "_modules": ()}

    def note_sources(self, files: Sequence[str], modules: "Sequence[Source]") -> None:
        self._modules = modules
        imported = [file for module in modules for file in module.list_files()]
        self.sources.update(map(os.path.abspath, [*files, *imported]))

    def note_crate(self, crate: "Crate", library: "Library") -> None:
        self.options |= {"package": crate.package, "cargo_options": list(crate.options)}
        self.sources.update(library.sources)
        self.crates, self.tools = library.locked, {"rustc": library.rustc}

    def build(self, **changes: Any) -> "Output":
        """Builds again with other options. Each such variant is built once."""
        from sbf.compiler import compile

        key = tuple(sorted(changes.items()))
        if key not in self._built:
            # Positions name a file as the user did, if that name still leads to it.
            inputs = self._as_given if os.getcwd() == self.folder else self.inputs
            self._built[key] = compile(inputs, **self.options | changes)
        return self._built[key]
