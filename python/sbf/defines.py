"""Build-time constants: values that a file takes from `-D NAME=VALUE`."""

import enum
import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

from sbf.diagnostics import CompileError, read_file
from sbf.pubkey import Pubkey
from sbf.scalars import FloatType, IntegerType

if TYPE_CHECKING:
    from sbf.source import Source

_T = TypeVar("_T")
_REQUIRED: Any = object()
_TRUTHS = {"1": True, "true": True, "0": False, "false": False}


def define(name: str, type: type[_T], default: _T = _REQUIRED) -> _T:
    """The value that `-D NAME=VALUE` gives. Without a default, every build has to give one."""
    from sbf.source import importing

    if not isinstance(name, str) or not name.isidentifier():
        raise ValueError(f'{name!r} is no name for -D; write one such as "TREASURY"')
    expected = _describe(type)
    value = default
    if default is not _REQUIRED and (value := _convert(type, _spell(default))) is None:
        raise ValueError(f"the default of {name} must be {expected}, not {default!r}")

    source = importing.get(None)
    given = source.defines if source else {}
    if name in given:
        text = "1" if given[name] is None and type is bool else given[name]
        if text is None or (value := _convert(type, text)) is None:
            shown = name if text is None else f"{name}={text}"
            raise ValueError(f"-D {shown} does not give {expected}; write -D {name}=VALUE")
    elif default is _REQUIRED:
        from sbf.advice import suggest

        similar = suggest(name, given, "; -D {} is given instead")
        raise ValueError(f"{name} has no value{similar}; pass -D {name}=VALUE, or give a default")

    if source:
        if not source.is_authors(sys._getframe(1).f_code.co_filename):
            raise ValueError(
                "an installed package is imported only once, so it cannot use define()"
            )
        if source.defined.setdefault(name, value) != value:
            raise ValueError(f"{name} is defined twice, differently; import the first definition")
    return value


def _describe(kind: Any) -> str:
    if isinstance(kind, IntegerType):
        return f"an integer from {kind.min} to {kind.max}"
    if isinstance(kind, type) and issubclass(kind, enum.Enum):
        return f"one of {', '.join(kind.__members__)}"
    known = {
        int: "an integer",
        float: "a number",
        bool: "true or false",
        str: "text",
        bytes: "bytes in hexadecimal",
        Pubkey: "an address in base58",
    }
    if isinstance(kind, FloatType):
        return known[float]
    if not isinstance(kind, type) or kind not in known:
        raise TypeError(
            "the second argument of define() is a type: Pubkey, u64 or another number, bool, str, "
            "bytes or an enum"
        )
    return known[kind]


def _convert(kind: Any, text: str) -> Any:
    """None if the text is no value of this type."""
    try:
        if kind is bool:
            return _TRUTHS[text.lower()]
        if kind is bytes:
            return bytes.fromhex(text.removeprefix("0x"))
        if kind is int or isinstance(kind, IntegerType):
            return kind(int(text, 0))
        if isinstance(kind, enum.EnumType):
            return kind[text]
        return kind(text)
    except (ValueError, KeyError, OverflowError):
        return None


def _spell(value: object) -> str:
    match value:
        case enum.Enum():
            return value.name
        case bool():
            return str(int(value))
        case bytes() if not isinstance(value, Pubkey):
            return f"0x{value.hex()}"
    return str(value)


def as_words(defines: str | Iterable[str] | Mapping[str, object]) -> list[str]:
    """The words that would follow `-D`."""
    if isinstance(defines, Mapping):
        return [f"{name}={_spell(value)}" for name, value in defines.items()]
    return [defines] if isinstance(defines, str) else list(defines)


def parse_defines(words: Iterable[str]) -> dict[str, str | None]:
    given: dict[str, str | None] = {}
    for word in words:
        name, equals, text = word.partition("=")
        value = text if equals else None
        if given.setdefault(name, value) != value:
            raise CompileError(f"sbf: error: -D gives '{name}' two values; keep one")
    return given


def refuse_unused(words: list[str], modules: "Sequence[Source]", files: Sequence[str]) -> None:
    """C takes any name, so beside Python it has to mention one for that to count as used."""
    has_c = any(file.endswith(".c") for file in files)
    if has_c and not modules:
        return
    defined = dict.fromkeys(name for module in modules for name in module.defined)
    c_files = [file for file in files if has_c and not file.endswith(".py")]
    for name in parse_defines(words):
        word = re.compile(rb"\b%s\b" % re.escape(name.partition("(")[0].encode(errors="replace")))
        if name in defined or any(word.search(read_file(file)) for file in c_files):
            continue
        from sbf.advice import suggest

        advice = suggest(name, defined) or (
            f"; the program defines {', '.join(defined)}"
            if defined
            else f'; in Python, read it with {name} = define("{name}", TYPE)'
        )
        raise CompileError(f"sbf: error: nothing uses -D {name}{advice}")
