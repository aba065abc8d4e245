"""The little of libclang's C interface that reading a header takes."""

import ctypes
import functools
import os
from collections.abc import Iterator, Sequence
from ctypes import c_char_p, c_double, c_int, c_longlong, c_uint, c_ulonglong, c_void_p
from enum import IntEnum
from typing import Any, NamedTuple, Self

from sbf.diagnostics import CompileError

_KEEP_MACROS, _SKIP_BODIES = 0x01, 0x40
_ERROR = 3
_INTEGER, _FLOAT, _STRING = 1, 2, 4


class CursorKind(IntEnum):
    STRUCT = 2
    UNION = 3
    ENUM = 5
    ENUM_CONSTANT = 7
    FUNCTION = 8
    VARIABLE = 9
    TYPEDEF = 20
    MACRO = 501
    INCLUDE = 503


class TypeKind(IntEnum):
    VOID = 2
    BOOL = 3
    LAST_UNSIGNED = 12
    LAST_SIGNED = 20
    LAST_FLOAT = 23
    POINTER = 101
    RECORD = 105
    ENUM = 106
    FUNCTION_WITHOUT_PROTOTYPE = 110
    FUNCTION = 111
    ARRAY = 112
    OPEN_ARRAY = 114
    VARIABLE_ARRAY = 115


@functools.cache
def _library() -> ctypes.CDLL:
    try:
        return ctypes.CDLL("libclang-22.so.1")
    except OSError:
        raise CompileError(
            "sbf: error: reading a C header needs libclang 22, and libclang-22.so.1 cannot be "
            "loaded; on Debian, run 'apt-get install libclang1-22 libclang-common-22-dev'"
        ) from None


def _call(result: Any, name: str, *arguments: object) -> Any:
    function = getattr(_library(), f"clang_{name}")
    function.restype = result
    return function(*arguments)


class _Handle(c_void_p):
    """As a subclass, it is not turned into an `int`, which would be passed as 32 bits."""


class _String(ctypes.Structure):
    _fields_ = (("data", c_void_p), ("flags", c_uint))


class _Location(ctypes.Structure):
    _fields_ = (("data", c_void_p * 2), ("offset", c_uint))


class _Range(ctypes.Structure):
    _fields_ = (("data", c_void_p * 2), ("start", c_uint), ("end", c_uint))


class _Token(ctypes.Structure):
    _fields_ = (("data", c_uint * 4), ("pointer", c_void_p))


class _UnsavedFile(ctypes.Structure):
    _fields_ = (("name", c_char_p), ("contents", c_char_p), ("length", ctypes.c_ulong))


def _text(name: str, *arguments: object) -> str:
    string = _call(_String, name, *arguments)
    text = os.fsdecode(_call(c_char_p, "getCString", string) or b"")
    _call(None, "disposeString", string)
    return text


class Position(NamedTuple):
    file: str
    line: int
    column: int


def _locate(location: _Location) -> Position:
    file, line, column = _Handle(), c_uint(), c_uint()
    parts = map(ctypes.byref, (file, line, column))
    _call(None, "getExpansionLocation", location, *parts, None)
    return Position(_text("getFileName", file), line.value, column.value)


def _collect(name: str, parent: object) -> list["Cursor"]:
    """The cursors that a visiting function reaches, without their own children."""
    found = []

    def visit(cursor: Cursor) -> int:
        found.append(Cursor.from_buffer_copy(cursor))
        return 1

    _call(c_uint, name, parent, ctypes.CFUNCTYPE(c_int, Cursor)(visit), None)
    return found


class Type(ctypes.Structure):
    _fields_ = (("kind", c_int), ("data", c_void_p * 2))
    kind: int

    def __str__(self) -> str:
        return _text("getTypeSpelling", self)

    def _related(self, name: str) -> "Type":
        related: Type = _call(Type, name, self)
        return related

    def canonical(self) -> "Type":
        return self._related("getCanonicalType")

    def pointee(self) -> "Type":
        return self._related("getPointeeType")

    def element(self) -> "Type":
        return self._related("getArrayElementType")

    def result(self) -> "Type":
        return self._related("getResultType")

    def size(self) -> int:
        """Negative if it has none."""
        return int(_call(c_longlong, "Type_getSizeOf", self))

    def alignment(self) -> int:
        return int(_call(c_longlong, "Type_getAlignOf", self))

    def length(self) -> int:
        return int(_call(c_longlong, "getArraySize", self))

    def is_const(self) -> bool:
        return bool(_call(c_uint, "isConstQualifiedType", self))

    def is_variadic(self) -> bool:
        return bool(_call(c_uint, "isFunctionTypeVariadic", self))

    def has_plain_convention(self) -> bool:
        return bool(_call(c_int, "getFunctionTypeCallingConv", self) == 1)

    def declaration(self) -> "Cursor":
        declaration: Cursor = _call(Cursor, "getTypeDeclaration", self)
        return declaration

    def fields(self) -> list["Cursor"]:
        return _collect("Type_visitFields", self)


class Cursor(ctypes.Structure):
    _fields_ = (("kind", c_int), ("extra", c_int), ("data", c_void_p * 3))
    kind: int

    def _test(self, name: str) -> bool:
        return bool(_call(c_uint, name, self))

    def name(self) -> str:
        """Empty if it has none."""
        name = _text("getCursorSpelling", self)
        return "" if " " in name else name

    def identity(self) -> int:
        """The same for each declaration of one thing."""
        return int(_call(Cursor, "getCanonicalCursor", self).data[0])

    def symbol(self) -> str:
        return _text("Cursor_getMangling", self).removeprefix("\x01")

    def comment(self) -> str:
        return _text("Cursor_getBriefCommentText", self)

    def position(self) -> Position:
        return _locate(_call(_Location, "getCursorLocation", self))

    def is_in_system_header(self) -> bool:
        location = _call(_Location, "getCursorLocation", self)
        return bool(_call(c_int, "Location_isInSystemHeader", location))

    def included_file(self) -> str:
        return _text("getFileName", _call(_Handle, "getIncludedFile", self))

    def type(self) -> Type:
        declared: Type = _call(Type, "getCursorType", self)
        return declared.canonical()

    def integer_type(self) -> Type:
        """Of an enum."""
        declared: Type = _call(Type, "getEnumDeclIntegerType", self)
        return declared.canonical()

    def children(self) -> list["Cursor"]:
        return _collect("visitChildren", self)

    def parameters(self) -> list["Cursor"]:
        count = _call(c_int, "Cursor_getNumArguments", self)
        return [_call(Cursor, "Cursor_getArgument", self, index) for index in range(count)]

    def is_definition(self) -> bool:
        return self._test("isCursorDefinition")

    def is_bit_field(self) -> bool:
        return self._test("Cursor_isBitField")

    def is_function_macro(self) -> bool:
        return self._test("Cursor_isMacroFunctionLike")

    def is_static(self) -> bool:
        return bool(_call(c_int, "getCursorLinkage", self) == 2)

    def offset(self) -> int:
        """Of a field, in bytes."""
        return int(_call(c_longlong, "Cursor_getOffsetOfField", self)) // 8

    def enum_value(self, signed: bool) -> int:
        if signed:
            return int(_call(c_longlong, "getEnumConstantDeclValue", self))
        return int(_call(c_ulonglong, "getEnumConstantDeclUnsignedValue", self))

    def tokens(self) -> list[str]:
        unit = _call(_Handle, "Cursor_getTranslationUnit", self)
        tokens, count = ctypes.POINTER(_Token)(), c_uint()
        extent = _call(_Range, "getCursorExtent", self)
        _call(None, "tokenize", unit, extent, ctypes.byref(tokens), ctypes.byref(count))
        spelled = [_text("getTokenSpelling", unit, token) for token in tokens[: count.value]]
        _call(None, "disposeTokens", unit, tokens, count)
        return [token for token in spelled if not token.startswith(("/*", "//"))]

    def evaluate(self) -> int | float | bytes | None:
        """The constant that a variable starts with. A string ends at its first NUL."""
        result = _call(_Handle, "Cursor_Evaluate", self)
        if not result:
            return None
        kind = _call(c_int, "EvalResult_getKind", result)
        value = None
        if kind == _INTEGER and _call(c_uint, "EvalResult_isUnsignedInt", result):
            value = _call(c_ulonglong, "EvalResult_getAsUnsigned", result)
        elif kind == _INTEGER:
            value = _call(c_longlong, "EvalResult_getAsLongLong", result)
        elif kind == _FLOAT:
            value = _call(c_double, "EvalResult_getAsDouble", result)
        elif kind == _STRING:
            value = _call(c_char_p, "EvalResult_getAsStr", result)
        _call(None, "EvalResult_dispose", result)
        return value


class Unit:
    """A parsed file of C. Its cursors and types last until the `with` block ends."""

    NAME = "sbf-bind.c"

    def __init__(self, text: str, arguments: Sequence[str]) -> None:
        contents = os.fsencode(text)
        file = _UnsavedFile(self.NAME.encode(), contents, len(contents))
        command = (c_char_p * len(arguments))(*map(os.fsencode, arguments))
        self._index = _call(_Handle, "createIndex", 0, 0)
        self._unit = _call(
            _Handle,
            "parseTranslationUnit",
            *(self._index, file.name, command, len(arguments), ctypes.byref(file), 1),
            _KEEP_MACROS | _SKIP_BODIES,
        )
        if not self._unit:
            raise CompileError("sbf: error: libclang cannot start with these -I and -D options")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        _call(None, "disposeTranslationUnit", self._unit)
        _call(None, "disposeIndex", self._index)

    def cursors(self) -> list[Cursor]:
        root: Cursor = _call(Cursor, "getTranslationUnitCursor", self._unit)
        return root.children()

    def errors(self) -> Iterator[tuple[Position, str]]:
        for index in range(_call(c_uint, "getNumDiagnostics", self._unit)):
            found = _call(_Handle, "getDiagnostic", self._unit, index)
            if _call(c_int, "getDiagnosticSeverity", found) >= _ERROR:
                where = _locate(_call(_Location, "getDiagnosticLocation", found))
                yield where, _text("getDiagnosticSpelling", found)
