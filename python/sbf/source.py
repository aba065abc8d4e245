"""Import the author's file, and report what goes wrong there as located errors."""

import contextlib
import importlib
import importlib.util
import itertools
import os
import sys
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextvars import ContextVar
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType

from sbf.decorators import Kernel
from sbf.diagnostics import CompileError, read_file

_PACKAGE = Path(__file__).parent
_MAX_MEBIBYTES = 4  # Parsing takes a few hundred times the size of a file.
_IMPORTING = threading.RLock()  # An import changes the whole process's state.
importing: ContextVar["Source"] = ContextVar("importing")
"""The file whose module-level code is running."""


class Source:
    """An imported file, with the modules that it imported from its author."""

    def __init__(self, path: Path, entry_name: str | None) -> None:
        self.path = path
        self.entry_name = entry_name
        self.module = ModuleType(path.stem)
        self.entry: Kernel[..., object] | None = None
        self.entry_class: type | None = None
        """Of an entry that is a method."""
        self.is_called = False
        """Whether other languages may call its kernels on chain."""
        self.shows_types = False
        """Whether the output lists its classes."""
        self.modules: dict[str, ModuleType] = {}
        self.defines: Mapping[str, str | None] = {}
        """What `-D` gives."""
        self.defined: dict[str, object] = {}
        """What `define` has made of that, or of its defaults."""
        self.security_text = b""
        self.counts_lines = False
        self.globals_read: set[tuple[object, str]] = set()
        """The module and name of each that the front end has used."""
        self._texts: dict[str, str] = {}

    def kernels(self) -> list[Kernel[..., object]]:
        """The kernels that the file defines or imports from its author's modules."""
        found = (item for item in vars(self.module).values() if isinstance(item, Kernel))
        return [
            item
            for item in dict.fromkeys(found)
            if self.is_authors(item.py_func.__code__.co_filename) and item.role != "extern"
        ]

    def classes(self) -> list[type]:
        """The classes that the file defines or imports from its author's modules."""
        found = (item for item in vars(self.module).values() if isinstance(item, type))
        return [item for item in found if item.__module__ in self.modules]

    def program(self) -> object:
        """The `sbf.Program` that the file defines or imports, if any."""
        module = sys.modules.get("sbf.program")
        found = module and {
            id(item): item
            for item in vars(self.module).values()
            if isinstance(item, module.Program)
        }
        if found and len(found) > 1:
            raise CompileError.at(self.path, 1, 1, "a file can have only one Program")
        return next(iter(found.values())) if found else None

    def has_start(self) -> bool:
        roles = (item.role for item in self.kernels())
        return bool(self.entry or self.program() or "entrypoint" in roles)

    def expect_start(self) -> None:
        """Refuse a file that does not say where its program starts."""
        if self.has_start():
            return
        kernels = self.kernels()
        names = ", ".join(item.__name__ for item in kernels)
        message = (
            f"the file has no Program and no entrypoint; choose a kernel with --entry: {names}"
            if kernels
            else "the file has no Program, no entrypoint and no kernel; write @kernel above a 'def'"
        )
        raise CompileError.at(self.path, 1, 1, message)

    def list_files(self) -> list[str]:
        """Those that have been imported or translated, but for this package's."""
        return [file for file in self._texts if not Path(file).absolute().is_relative_to(_PACKAGE)]

    def is_authors(self, file: str) -> bool:
        return file in self._texts and not is_installed(file)

    def text(self, file: str) -> str:
        """The contents of `file` as they were when it was imported."""
        if file not in self._texts:
            data = read_file(file, _MAX_MEBIBYTES)
            try:
                self._texts[file] = importlib.util.decode_source(data)
            except (SyntaxError, UnicodeDecodeError) as error:
                raise _encoding_error(file, data, error) from None
        return self._texts[file]

    def code(self, file: str) -> CodeType:
        text = self.text(file)
        if "\0" in text:
            lines = text[: text.index("\0")].split("\n")
            message = "the file holds a null byte; save it as UTF-8 text"
            raise CompileError.at(file, len(lines), len(lines[-1]) + 1, message)
        try:
            return compile(text, file, "exec", dont_inherit=True, optimize=0)
        except (RecursionError, MemoryError):
            message = "the file is nested too deeply for Python; split long expressions"
            raise CompileError.at(file, 1, 1, message) from None


def load(path: Path, entry: str | None, defines: Mapping[str, str | None] | None = None) -> Source:
    """Run the file at `path` as a module, and find its kernel `entry`, if given."""
    source = Source(path, entry)
    source.defines = defines or {}
    file = str(path)
    source.text(file)
    source.module.__file__ = file
    with _IMPORTING, _authors_imports(source):
        try:
            exec(source.code(file), vars(source.module))
        except (CompileError, KeyboardInterrupt):
            raise
        except BaseException as error:
            raise _locate(source, error) from None
    if entry is not None:
        source.entry = _find_entry(source, entry)
    return source


def _find_entry(source: Source, name: str) -> Kernel[..., object]:
    found = vars(source.module).get(name)
    if isinstance(found, Kernel):
        return found
    code = getattr(found, "__code__", None)
    if isinstance(code, CodeType) and source.is_authors(code.co_filename):
        message = f"'{name}' is not a kernel; write @kernel above it"
        raise CompileError.at(code.co_filename, code.co_firstlineno, 1, message)
    names = ", ".join(item.__name__ for item in source.kernels()) or "none"
    message = f"no kernel named '{name}'; this file has: {names}"
    raise CompileError.at(str(source.path), 1, 1, message)


def _encoding_error(file: str, data: bytes, error: Exception) -> CompileError:
    try:
        data.decode()
    except UnicodeDecodeError as invalid:
        lines = data[: invalid.start].decode().split("\n")
        message = "the file is not valid UTF-8"
        return CompileError.at(file, len(lines), len(lines[-1]) + 1, message)
    return CompileError.at(file, 1, 1, str(error))


def _locate(source: Source, error: BaseException) -> CompileError:
    """Blame the innermost line of the author's own code."""
    if isinstance(error, SyntaxError) and source.is_authors(error.filename or ""):
        line, column = error.lineno or 1, max(error.offset or 1, 1)
        return CompileError.at(str(error.filename), line, column, error.msg)

    file, line, column = str(source.path), 1, 1
    text, names = "", {}
    entry = error.__traceback__
    while entry is not None:
        code = entry.tb_frame.f_code
        if source.is_authors(code.co_filename):
            positions = itertools.islice(code.co_positions(), entry.tb_lasti // 2, None)
            file, line, offset = code.co_filename, entry.tb_lineno, next(positions)[2]
            text = source.text(file).split("\n")[line - 1]
            names = entry.tb_frame.f_globals
            column = len(text.encode()[: offset or 0].decode(errors="replace")) + 1
        entry = entry.tb_next

    if isinstance(error, SystemExit):
        message = "the module exits while it is imported"
    else:
        from sbf import advice

        message = advice.on_exception(error, text, names)
    return CompileError.at(file, line, column, message)


def is_installed(file: str) -> bool:
    """Whether `file` belongs to Python, to an installed package or to this one."""
    path = Path(file).absolute()
    return (
        path.is_relative_to(_PACKAGE)
        or path.is_relative_to(Path(os.__file__).parent)
        or not {"site-packages", "dist-packages"}.isdisjoint(path.parts)
    )


def _is_reserved(module: str) -> bool:
    """Whether the compiler needs this module name, so that no file may hide it."""
    top = module.partition(".")[0]
    return top in sys.stdlib_module_names or top in ("sbf", "__main__")


class _Loader(SourceFileLoader):
    """Loads from source alone: cached bytecode can miss a quick edit."""

    def __init__(self, name: str, path: str, source: Source) -> None:
        super().__init__(name, path)
        self._source = source

    def get_code(self, fullname: str) -> CodeType:
        self._source.modules[fullname] = sys.modules[fullname]
        is_relative = not self._source.path.is_absolute()
        return self._source.code(os.path.relpath(self.path) if is_relative else self.path)


class _Finder:
    """Finds the author's modules, beside the file first."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self.folder = str(source.path.absolute().parent)
        self.found: list[str] = []

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if _is_reserved(name):
            return None
        spec = PathFinder.find_spec(name, path or [self.folder, *sys.path])
        if spec is None:
            return None
        if spec.origin is None:  # A folder with no __init__.py.
            spec.submodule_search_locations = [*(spec.submodule_search_locations or ())]
            if all(map(is_installed, spec.submodule_search_locations)):
                return None
        elif isinstance(spec.loader, SourceFileLoader) and not is_installed(spec.origin):
            spec.loader = _Loader(name, spec.origin, self._source)
        else:
            return None
        self.found.append(name)
        return spec


@contextlib.contextmanager
def _authors_imports(source: Source) -> Iterator[None]:
    """Import the author's modules afresh, and leave no trace of them afterwards."""
    finder = _Finder(source)
    if _is_reserved(source.module.__name__):
        source.module.__name__ = f"{source.module.__name__}_program"
    name = source.module.__name__

    beside = {name}
    with contextlib.suppress(OSError):
        for item in Path(finder.folder).iterdir():
            if item.stem in sys.modules and (
                item.suffix == ".py" or (item.is_dir() and any(item.glob("*.py")))
            ):
                beside.add(item.stem)
    hidden = {
        key: sys.modules.pop(key)
        for key in list(sys.modules)
        if key.partition(".")[0] in beside and not _is_reserved(key)
    }

    search_path = sys.path[:]
    importlib.invalidate_caches()
    sys.modules[name] = source.modules[name] = source.module
    sys.meta_path.insert(0, finder)
    outer = importing.set(source)
    try:
        yield
    finally:
        importing.reset(outer)
        sys.meta_path.remove(finder)
        sys.path[:] = search_path
        for key in (name, *finder.found):
            sys.modules.pop(key, None)
        sys.modules.update(hidden)
