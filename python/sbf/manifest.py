"""The record of a build, from which `sbf verify` repeats it."""

import enum
import hashlib
import json
import os
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any

from sbf import _native
from sbf.diagnostics import read_file
from sbf.pubkey import Pubkey
from sbf.recipe import PATH_OPTIONS

if TYPE_CHECKING:
    from sbf.compiler import File, Output
    from sbf.source import Source

FORMAT = 1
OPTIONS = {
    "entry": str,
    "arch": str,
    "opt": str,
    "log_errors": bool,
    "defines": list,
    "include_dirs": list,
    "rules": list,
    "package": str,
    "cargo_options": list,
}
"""The options of `sbf.compile` on which a program's bytes depend."""

_LONGEST_SHOWN_VALUE = 100


def hash_program(contents: bytes) -> str:
    """As `solana-verify` has it: a program's account pads the file with zeros."""
    return hashlib.sha256(contents.rstrip(b"\0")).hexdigest()


def hash_source(path: str) -> str:
    """A text is hashed as Git stores it, with no byte order mark and with plain line feeds."""
    data = read_file(path, mebibytes=1024)
    if b"\0" not in data:
        data = data.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n")
    return hashlib.sha256(data).hexdigest()


def format_manifest(output: "Output", place: "File") -> bytes:
    return (json.dumps(describe_build(output, place), indent=2) + "\n").encode()


def describe_build(output: "Output", place: "File", root: str | None = None) -> dict[str, Any]:
    """The manifest that is to be kept at `place`. Its paths start from `root`."""
    recipe = output.recipe
    inputs = [
        os.path.abspath(item) for item in recipe.inputs if isinstance(item, str | os.PathLike)
    ]
    if len(inputs) != len(recipe.inputs) or not recipe.makes_program:
        raise ValueError("only a Solana program that is built from files has a manifest")
    if root is None:
        is_here = all(_is_within(path, recipe.folder) for path in inputs)
        root = recipe.folder if is_here else os.path.commonpath(map(os.path.dirname, inputs))
    # A folder of headers elsewhere, such as /usr/include/x, does not move with the project.
    fixed = [path for path in recipe.fixed_folders if not _is_within(root, path)]

    def shorten(path: str) -> str:
        if not os.path.isabs(path):
            return path
        is_fixed = not _is_within(path, root) and any(_is_within(path, each) for each in fixed)
        return path if is_fixed else os.path.relpath(path, root)

    def name_source(path: str) -> str:
        _, packages, inside = path.rpartition("-packages/")
        return f"(installed) {inside}" if packages and path not in inputs else shorten(path)

    given = recipe.options | {"opt": str(recipe.options["opt"])}
    options = {name: given[name] for name in OPTIONS if given[name]}
    options |= {name: list(map(shorten, options[name])) for name in PATH_OPTIONS if name in options}
    return {
        "format": FORMAT,
        "program": {"sha256": hash_program(output.bytes), "size": len(output.bytes)},
        "tools": {"sbf": _native.version, "llvm": _native.llvm_version, **recipe.tools},
        "root": os.path.relpath(root, os.path.dirname(os.path.abspath(place))),
        "inputs": list(map(shorten, inputs)),
        "options": options,
        "sources": dict(sorted((name_source(path), hash_source(path)) for path in recipe.sources)),
        "crates": recipe.crates,
        "constants": recipe.constants,
    }


def _is_within(path: str, folder: str) -> bool:
    return os.path.commonpath([path, folder]) == folder


def evaluate_constants(source: "Source") -> dict[str, str]:
    """What the file's modules computed.

    A manifest is published, so text and bytes appear only if the program holds them anyway.
    """
    constants = {f"-D {name}": _show(value) for name, value in source.defined.items()}
    for module_name, module in source.modules.items():
        for name, value in vars(module).items():
            is_public = isinstance(value, Pubkey | enum.Enum) or (
                isinstance(value, int | float) and abs(value) <= 1 << 64
            )
            if (is_public or (module_name, name) in source.globals_read) and (text := _show(value)):
                constants[f"{module_name}.{name}"] = text
    return constants


def _show(value: object) -> str:
    """Empty for what is no data."""
    try:
        text = _spell(value)
    except (TypeError, RecursionError):
        return ""
    if len(text) <= _LONGEST_SHOWN_VALUE:
        return text
    return f"sha256:{hashlib.sha256(text.encode(errors='replace')).hexdigest()}"


def _spell(value: object) -> str:
    def join(items: Iterable[object], order: Callable[[Iterable[str]], list[str]] = list) -> str:
        return ", ".join(order(map(_spell, items)))

    match value:
        case enum.Enum():
            return f"{type(value).__name__}.{value.name}"
        case Pubkey():
            return str(value)
        case int() if value.bit_length() > 1024:
            return hex(value)
        case None | int() | float() | str() | bytes():
            return repr(value)
        case list() | tuple():
            return f"[{join(value)}]"
        case set() | frozenset():
            return f"{{{join(value, sorted)}}}"
        case Mapping():
            return f"{{{join(value.items())}}}"
    if hasattr(type(value), "__dataclass_fields__"):
        return f"{type(value).__name__}({join(vars(value).values())})"
    raise TypeError
