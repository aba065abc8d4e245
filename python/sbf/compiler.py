"""`sbf.compile`: what `sbf build` does, for scripts."""

import builtins
import contextlib
import os
import sys
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sbf import _native
from sbf.binary import DEBUG_SUFFIX
from sbf.decorators import Kernel
from sbf.defines import as_words, parse_defines, refuse_unused
from sbf.diagnostics import CompileError
from sbf.ir import Module
from sbf.recipe import Recipe

if TYPE_CHECKING:
    from sbf.source import Source

File = str | os.PathLike[str]
Input = File | Module | Kernel[..., Any]

observers: list[Callable[["Output"], None]] = []
"""Each is told of every build."""


class Output:
    """What a build made."""

    recipe: Recipe
    counters: list[tuple[int, str, int]]
    """For a build with `coverage`: the key by which logs name a file, the file, and a line."""

    def __init__(
        self,
        contents: bytes,
        interface: str,
        idl: str,
        warnings: str,
        debug: bytes = b"",
        javascript: bytes = b"",
        typescript: bytes = b"",
    ) -> None:
        self.bytes = contents
        """The program, or the stage that was asked for."""
        self.warnings = warnings
        """Warnings and notes, as the command line prints them."""
        self.debug = debug
        """The side file of a program that was built with `debug`; otherwise empty."""
        self._interface = interface
        self._idl = idl
        self._javascript = javascript
        self._typescript = typescript

    @property
    def text(self) -> str:
        """A stage that is text."""
        return self.bytes.decode()

    @property
    def interface(self) -> dict[str, Any] | None:
        """The arguments, result and errors of the entry kernel, if there is one."""
        import json

        return json.loads(self._interface) if self._interface else None

    @property
    def idl(self) -> dict[str, Any] | None:
        """The Anchor IDL, if the source declares a `Program`."""
        import json

        return json.loads(self._idl) if self._idl else None

    def write(self, path: File, idl: File | None = None, manifest: File | None = None) -> None:
        """Writes the file, any side file, IDL and manifest: all of them whole, or none."""
        files = {path: self.bytes}
        side = os.fspath(path) + DEBUG_SUFFIX
        if self.debug:
            files[side] = self.debug
        if self._javascript:
            files |= self._name_modules(Path(path))
        if idl and self._idl:
            files[idl] = self._idl.encode()
        if manifest:
            from sbf.manifest import format_manifest

            files[manifest] = format_manifest(self, manifest)
        write_files(files)
        if not self.debug and os.path.isfile(side):
            # It describes the program that has just been replaced.
            with contextlib.suppress(OSError):
                os.remove(side)

    def _name_modules(self, binary: Path) -> dict[File, builtins.bytes]:
        """The ES module that loads `binary`, and its types."""
        from urllib.parse import quote

        if binary.suffix in (".mjs", ".js"):
            cause = f"name the binary, as in '-o {binary.stem}.wasm'; the module goes beside it"
            raise CompileError(f"sbf: error: {cause}")
        stem = os.fspath(binary).removesuffix(".wasm")
        line = f'const url = new URL("./{quote(os.fsencode(binary.name))}", import.meta.url);\n'
        return {f"{stem}.mjs": line.encode() + self._javascript, f"{stem}.d.mts": self._typescript}

    def __bytes__(self) -> builtins.bytes:
        return self.bytes


def compile(
    source: Input | Iterable[Input],
    *,
    entry: str | None = None,
    arch: str | None = None,
    target: str = "sbf",
    triple: str | None = None,
    opt: str | int | None = None,
    emit: str | None = None,
    debug: bool = False,
    log_errors: bool = False,
    coverage: bool = False,
    include_dirs: Iterable[File] = (),
    defines: Iterable[str] | Mapping[str, object] = (),
    rules: Iterable[File] = (),
    trace_rules: bool = False,
    compatible_with: File | None = None,
    package: str | None = None,
    cargo_options: Iterable[str] = (),
) -> Output:
    """Compiles files into a program, or raises `CompileError`.

    A kernel stands for its file with that kernel as the entry. The options are
    those of `sbf build`; `entry` names a kernel of the first Python file. For a
    `Cargo.toml`, `cargo_options` are such as `--features=a,b` and `--locked`.
    """
    items = [source] if isinstance(source, str | os.PathLike | Module | Kernel) else list(source)
    include_dirs, rules = _list_paths(include_dirs), _list_paths(rules)
    defines, cargo_options = as_words(defines), list(cargo_options)
    if opt is None:
        # On chain, `debug` describes the program that is deployed. Here, it is for stepping.
        opt = 0 if debug and target not in ("sbf", "wasm32") else 2
    recipe = Recipe(items, locals())

    options = _native.BuildOptions()
    options.target, options.triple = target, triple or ""
    options.arch, options.opt = arch or "", str(opt)
    options.emit, options.debug = emit or "", debug
    options.log_errors, options.coverage = log_errors, coverage
    options.include_dirs = _encode(include_dirs)
    options.defines = _encode(defines)
    options.rules, options.trace_rules = _encode(rules), trace_rules

    inputs: list[tuple[bytes, Source | str | bytes | None]] = []
    from_rustc, modules = "", []
    for item in items:
        if isinstance(item, Kernel):
            entry = item.py_func.__name__
            item = item.py_func.__code__.co_filename
        if isinstance(item, Module):
            inputs.append((os.fsencode(item.name), item.text(locations=True)))
        elif Path(item).suffix == ".py":
            from sbf.source import load

            loaded = load(Path(item), entry, parse_defines(defines))
            loaded.counts_lines = coverage
            modules.append(loaded)
            if len(items) == 1 and not emit and target == "sbf":
                loaded.expect_start()
            if emit in (None, "", "audit") and (foreign := sys.modules.get("sbf.foreign")):
                items += foreign.find_new_inputs(loaded.modules.values(), items)
                names = map(os.path.basename, foreign.find_links(loaded.modules.values())[1])
                options.libraries = sorted({*map(os.fsencode, options.libraries), *_encode(names)})
            if emit == "header" and target != "sbf" and loaded.program():
                own = [word for word in defines if word.partition("=")[0] in loaded.defined]
                # Its accounts have the chain's layout, wherever they are read.
                inputs.append((os.fsencode(item), compile(item, emit="kernel", defines=own).text))
            loaded.shows_types = emit == "header"
            is_library = emit == "obj" and not loaded.has_start()
            loaded.is_called = len(items) > 1 or is_library or loaded.shows_types
            inputs.append((os.fsencode(item), loaded))
            entry = None
        elif is_manifest(Path(item)):
            if target != "sbf":
                raise CompileError.at(item, 1, 1, "a crate is built only for SBF; use cargo itself")
            from sbf.cargo import find_crate

            crate = find_crate(item, package, cargo_options)
            library = crate.build()
            recipe.note_crate(crate, library)
            from_rustc = library.warnings
            inputs.append((os.fsencode(item), library.archive))
        else:
            inputs.append((os.fsencode(item), None))
    if entry is not None:
        raise CompileError(f"sbf: error: the entry '{entry}' needs a Python file to be found in")

    files, counters, contents, interface, idl, warnings, *more = _native.build(inputs, options)
    output = Output(contents, interface, idl, from_rustc + warnings.decode(errors="replace"), *more)
    read = [os.fsdecode(path) for path in [*(path for path, _ in inputs), *files]]
    recipe.note_sources(read, modules)
    refuse_unused(defines, modules, read)
    output.recipe = recipe
    output.counters = [(key, os.fsdecode(file), line) for key, file, line in counters]
    if compatible_with is not None:
        from sbf.idl.compatibility import check_compatible

        output.warnings += check_compatible(Path(compatible_with), output.idl)
    for observe in observers:
        observe(output)
    return output


def is_manifest(path: str | Path) -> bool:
    return Path(path).name == "Cargo.toml"


def write_file(path: File, contents: bytes) -> None:
    write_files({path: contents})


def write_files(files: Mapping[File, bytes]) -> None:
    """Writes all of the files whole, or leaves the earlier ones as they were."""
    for path in [os.fspath(file) for file in files]:
        if path.endswith("-keypair.json"):
            raise CompileError(f"sbf: error: '{path}' is the name of a keypair")
        try:
            os.makedirs(os.path.dirname(path) or ".", exist_ok=True)
        except OSError as error:
            raise CompileError(f"sbf: error: cannot write '{path}': {error.strerror}") from None
    if problem := _native.write_files([(os.fsencode(path), files[path]) for path in files]):
        raise CompileError(f"sbf: error: {os.fsdecode(problem)}")


def refuse_overwrite(inputs: Iterable[str], path: str) -> None:
    for source in inputs:
        if os.path.exists(source) and os.path.exists(path) and os.path.samefile(source, path):
            raise CompileError(f"sbf: error: the output would overwrite the input '{source}'")


def _list_paths(paths: File | Iterable[File]) -> list[str]:
    return [
        os.fspath(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)
    ]


def _encode(values: Iterable[File]) -> list[bytes]:
    return [os.fsencode(value) for value in values]
