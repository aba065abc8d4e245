"""Writes the Python module for a C header.

A header may come from anyone, so its names reach the module only as identifiers, and its other
text only as literals.
"""

import enum
import keyword
import math
import os
import re
import textwrap
import unicodedata
from collections.abc import Container, Iterable, Sequence
from pathlib import Path

from sbf.diagnostics import CompileError, read_file
from sbf.headers.libclang import Cursor, CursorKind, Type, TypeKind, Unit
from sbf.headers.macros import Constant, evaluate_macros, read_constant
from sbf.headers.records import holds_opaque, is_opaque, lay_out

_RESOURCES = Path(__file__).parents[1] / "share"
_TARGETS = {
    "host": [],
    "sbf": [f"--config={_RESOURCES / 'runtime/clang.cfg'}"],
    "wasm32": ["--target=wasm32", "-nostdlibinc"],
}
_IMPORTS = {
    "enum": ("IntEnum",),
    "typing": ("Final", "Literal"),
    "sbf": (
        *("Array", "ConstPointer", "Pointer", "extern", "f32", "f64"),
        *(f"i{8 << n}" for n in range(5)),
        "struct",
        *(f"u{8 << n}" for n in range(5)),
    ),
    "sbf.unchecked": ("Address",),
}
_RESERVED = {name for names in _IMPORTS.values() for name in names}
_RESERVED |= {"LINK", "NotImplementedError", "bool", "float", "object"}
_ENUM_ATTRIBUTES = {*dir(int), *dir(enum.EnumType), "name", "value"}
_TAGS = (CursorKind.STRUCT, CursorKind.UNION, CursorKind.ENUM)
_ARRAYS = (TypeKind.ARRAY, TypeKind.OPEN_ARRAY, TypeKind.VARIABLE_ARRAY)
_FUNCTIONS = (TypeKind.FUNCTION, TypeKind.FUNCTION_WITHOUT_PROTOTYPE)
_MAX_MEMBERS = 256
_LINE_LENGTH = 100


class _Untranslatable(Exception):
    """Its text completes 'left out X: '."""


def bind_header(
    path: Path, include_dirs: Iterable[str], defines: Iterable[str], target: str, link: str | None
) -> tuple[str, list[str]]:
    """The module's text, and what had to be left out of it."""
    read_file(path)  # It says best why a file cannot be read.
    arguments = ["-xc", "-w", "-fparse-all-comments", "-include", os.path.join(".", path)]
    arguments += [f"-I{folder}" for folder in include_dirs] + [f"-D{item}" for item in defines]
    arguments += [*_TARGETS[target], "-idirafter", str(_RESOURCES / "include")]
    with Unit("", arguments) as unit:
        for (file, line, column), message in unit.errors():
            if "file not found" in message:
                message += "; name its folder with -I"
            if "unknown type name" in message:
                message += "; if it needs another header first, bind a file that includes both"
            if file in ("", Unit.NAME):
                file, line, column = str(path), 1, 1
            raise CompileError.at(os.path.normpath(file), line, column, message)
        try:
            binder = _Binder(unit.cursors(), path, arguments, link)
        except RecursionError:
            raise CompileError.at(path, 1, 1, "the types are nested too deeply") from None
    return binder.module(path.name), binder.omissions


def _identifier(name: str, *taken: Container[str]) -> str:
    name = unicodedata.normalize("NFKC", name)
    name = "".join(letter if f"_{letter}".isidentifier() else "_" for letter in name)
    name = re.sub("^__+", "_", name)  # Python would mangle it in a class.
    while keyword.iskeyword(name) or any(name in names for names in taken):
        name += "_"
    return name


def _literal(value: Constant) -> str:
    if isinstance(value, float) and not math.isfinite(value):
        return f'float("{value}")'
    return repr(value)


def _docstring(cursor: Cursor) -> list[str]:
    text = "".join(letter if letter.isprintable() else " " for letter in cursor.comment())
    text = text.strip().replace("\\", "\\\\").replace('"', '\\"')
    indent = " " * 4
    width = _LINE_LENGTH - len(indent)
    lines = textwrap.wrap(f'"""{text}"""', width, break_long_words=False, break_on_hyphens=False)
    return [indent + line for line in lines if text]


def _is_signed(integer: Type) -> bool:
    return integer.kind > TypeKind.LAST_UNSIGNED


def _select(cursors: Sequence[Cursor], header: Path) -> list[Cursor]:
    """What the header and its own parts declare, and not the system's headers that it uses."""
    directives = (CursorKind.INCLUDE, CursorKind.MACRO)
    in_main = [cursor for cursor in cursors if Path(cursor.position().file) == header]
    own, selected = {cursor.position().file for cursor in in_main}, []
    if all(cursor.kind in directives for cursor in in_main):
        own.update(cursor.included_file() for cursor in in_main if cursor.kind == directives[0])
    for cursor in cursors:
        file = cursor.position().file
        if not file or (file not in own and cursor.is_in_system_header()):
            continue
        if cursor.kind != CursorKind.INCLUDE:
            selected.append(cursor)
        elif Path(part := cursor.included_file()).parent.name in ("bits", header.stem):
            own.add(part)
    return selected


class _Binder:
    def __init__(
        self, cursors: Sequence[Cursor], header: Path, arguments: Sequence[str], link: str | None
    ) -> None:
        self.omissions: list[str] = []
        self._link = link
        self._constants: list[str] = []
        self._blocks: list[str] = []
        self._functions: list[str] = []
        self._taken = set(_RESERVED)
        self._types: dict[int, str | _Untranslatable] = {}
        self._typedefs: dict[int, str] = {}
        for cursor in cursors:
            if cursor.kind == CursorKind.TYPEDEF and cursor.type().declaration().kind in _TAGS:
                self._typedefs.setdefault(cursor.type().declaration().identity(), cursor.name())

        selected = _select(cursors, header)
        # The last of several declarations knows the most. C reserves names with two underscores.
        named = {
            (cursor.kind, cursor.name()): cursor
            for cursor in selected
            if cursor.kind not in _TAGS and not cursor.name().startswith("__")
        }
        macros = [
            cursor
            for cursor in named.values()
            if cursor.kind == CursorKind.MACRO and len(cursor.tokens()) > 1
        ]
        self._values = evaluate_macros([m for m in macros if not m.is_function_macro()], arguments)
        # C keeps the tags of structs apart from these, so a struct gives way.
        self._ordinary = {name for kind, name in named if kind == CursorKind.FUNCTION}
        self._ordinary |= set(self._values)
        self._enumerators: set[str] = set()

        for cursor in selected:
            self._bind_tag(cursor)
        for cursor in macros:
            self._attempt("macro", cursor)
        words = {
            CursorKind.TYPEDEF: "typedef",
            CursorKind.VARIABLE: "variable",
            CursorKind.FUNCTION: "function",
        }
        for cursor in named.values():
            if cursor.kind in words:
                self._attempt(words[CursorKind(cursor.kind)], cursor)

    def module(self, name: str) -> str:
        link = [f"LINK: Final = {self._link!r}"] if self._link else []
        parts = ["\n".join(link + self._constants), *self._blocks, *self._functions]
        body = "\n\n\n".join(part for part in parts if part)
        words = set(re.findall(r"\w+", body))
        imports = [
            f"from {module} import {', '.join(used)}\n"
            for module, names in _IMPORTS.items()
            if (used := [name for name in names if name in words])
        ]
        title = f"What {name} declares, as written by `sbf bind`."
        left_out = "".join(f"# Left out {ascii(line)[1:-1]}\n" for line in self.omissions)
        return "\n".join(filter(None, (f"{title!r}\n", "".join(imports), body + "\n", left_out)))

    def _attempt(self, kind: str, cursor: Cursor) -> None:
        try:
            getattr(self, f"_bind_{kind}")(cursor)
        except _Untranslatable as cause:
            self._omit(f"the {kind} '{cursor.name()}'", cursor, cause)

    def _omit(self, subject: str, cursor: Cursor, cause: Exception) -> None:
        file, line, _ = cursor.position()
        # clang names a type that has no name by its path.
        reason = re.sub(r" \(\w+ (\w+ )?at .*?\)|\(\w+ (\w+ )?at .*?\)", "", str(cause))
        self.omissions.append(f"{subject} ({Path(file).name}:{line}): {reason}")

    def _declare(self, name: str) -> str:
        name = _identifier(name, self._taken)
        self._taken.add(name)
        return name

    def _add_constant(self, name: str, value: Constant) -> None:
        self._constants.append(f"{self._declare(name)}: Final = {_literal(value)}")

    # Declarations

    def _bind_tag(self, cursor: Cursor) -> None:
        if cursor.kind not in _TAGS or not cursor.is_definition():
            return
        if cursor.kind == CursorKind.ENUM:
            return self._bind_enum(cursor)
        if cursor.name() or cursor.identity() in self._typedefs:
            self._find_struct(cursor, "")
        for child in cursor.children():
            self._bind_tag(child)

    def _bind_macro(self, cursor: Cursor) -> None:
        name = cursor.name()
        if cursor.is_function_macro():
            raise _Untranslatable("it takes arguments")
        if cursor.tokens() == [name, name] and name in self._enumerators | self._ordinary:
            return
        if name not in self._values:
            raise _Untranslatable("it is not a string or a number of up to 64 bits")
        self._add_constant(name, self._values[name])

    def _bind_variable(self, cursor: Cursor) -> None:
        declared = cursor.type()
        value = read_constant(cursor, declared.size()) if declared.is_const() else None
        if value is None:
            raise _Untranslatable("it is not a constant; reach it through a function")
        self._add_constant(cursor.name(), value)

    def _bind_typedef(self, cursor: Cursor) -> None:
        """Only a struct or an enum gets another name, as all else is spelled out."""
        declaration = cursor.type().declaration()
        if declaration.kind == CursorKind.STRUCT and cursor.type().size() >= 0:
            self._find_struct(declaration, "")
        known = declaration.kind in _TAGS and self._types.get(declaration.identity())
        if isinstance(known, str) and cursor.name() != self._typedefs[declaration.identity()]:
            self._blocks.append(f"{self._declare(cursor.name())} = {known}")

    def _name_type(self, cursor: Cursor, fallback: str) -> str:
        name = self._typedefs.get(cursor.identity()) or cursor.name() or fallback
        tag = "enum" if cursor.kind == CursorKind.ENUM else "struct"
        return f"{tag}_{name}" if name in self._ordinary else name

    def _bind_enum(self, cursor: Cursor) -> None:
        if cursor.identity() in self._types:
            return
        signed = _is_signed(cursor.integer_type())
        members = {
            child.name(): child.enum_value(signed)
            for child in cursor.children()
            if child.kind == CursorKind.ENUM_CONSTANT
        }
        self._enumerators.update(members)
        for member, value in members.items():
            if not member.startswith("__"):
                self._add_constant(member, value)
        name = self._name_type(cursor, "")
        self._types[cursor.identity()] = _Untranslatable()
        if name and len(members) <= _MAX_MEMBERS:
            name = self._types[cursor.identity()] = self._declare(name)
            lines = [f"class {name}(IntEnum):", *_docstring(cursor)]
            taken = set(_ENUM_ATTRIBUTES)
            for member, value in members.items():
                # The module `enum` keeps for itself most names that start with an underscore.
                member = _identifier(re.sub("^_", "m_", _identifier(member)), taken)
                taken.add(member)
                lines.append(f"    {member} = {value}")
            self._blocks.append("\n".join(lines))

    def _find_struct(self, cursor: Cursor, fallback: str) -> str | _Untranslatable:
        if cursor.identity() not in self._types:
            name = self._name_type(cursor, fallback)
            try:
                self._types[cursor.identity()] = self._bind_struct(cursor, name)
            except _Untranslatable as cause:
                self._types[cursor.identity()] = _Untranslatable(f"'{name}' is left out")
                self._omit(f"the type '{name}'", cursor, cause)
        return self._types[cursor.identity()]

    def _bind_struct(self, cursor: Cursor, name: str) -> str:
        mark, fields = lay_out(cursor, lambda declared, n: self._spell(declared, f"{name}_{n}"))
        if not mark:
            raise _Untranslatable("it has an alignment of its own")
        if is_opaque(cursor):
            hidden = "members" if cursor.kind == CursorKind.UNION else "bit fields"
            self._omit(
                f"the {hidden} of '{name}'", cursor, _Untranslatable("they are kept as bytes")
            )
        names, types = [field.name for field in fields], [field.spelled for field in fields]

        name = self._declare(name)
        lines = [mark, f"class {name}:", *_docstring(cursor)]
        # A field's name would hide a type from the fields after it.
        last_use = {word: i for i, text in enumerate(types) for word in re.findall(r"\w+", text)}
        taken = {"mro"}
        for index, (field, declared) in enumerate(zip(names, types, strict=True)):
            field = _identifier(field + "_" * (last_use.get(field, 0) > index), taken)
            taken.add(field)
            lines.append(f"    {field}: {declared}")
        self._blocks.append("\n".join(lines if fields else [*lines, "    pass"]))
        return name

    def _bind_function(self, cursor: Cursor) -> None:
        signature = cursor.type()
        if cursor.is_static():
            raise _Untranslatable("it is static, so no object has it; wrap it in a C file")
        if signature.kind == TypeKind.FUNCTION and signature.is_variadic():
            raise _Untranslatable("it takes a variable number of arguments")
        if not signature.has_plain_convention():
            raise _Untranslatable("it has a calling convention of its own")
        passed = [signature.result().canonical(), *(each.type() for each in cursor.parameters())]
        # Which registers carry it depends on the types that its bytes hide.
        if any(each.kind == TypeKind.RECORD and holds_opaque(each) for each in passed):
            raise _Untranslatable("it passes a union or bit fields by value; wrap it in a C file")
        parameters: dict[str, str] = {}
        for index, parameter in enumerate(cursor.parameters()):
            name = _identifier(parameter.name().lstrip("_") or f"arg{index}", parameters)
            name = name if name.isidentifier() else _identifier(f"arg{name}", parameters)
            parameters[name] = f"{name}: {self._spell_parameter(parameter.type())}"
        returned = signature.result().canonical()
        result = "None" if returned.kind == TypeKind.VOID else self._spell(returned, "result")

        name = self._declare(cursor.name())
        options = [f"name={cursor.symbol()!r}"] if cursor.symbol() != name else []
        options += ["link=LINK"] if self._link else []
        head = f"def {name}({', '.join(parameters.values())}) -> {result}:"
        if len(head) > _LINE_LENGTH:
            listed = "".join(f"    {parameter},\n" for parameter in parameters.values())
            head = f"def {name}(\n{listed}) -> {result}:"
        mark = f"@extern({', '.join(options)})" if options else "@extern"
        lines = [mark, head, *_docstring(cursor), "    raise NotImplementedError"]
        self._functions.append("\n".join(lines))

    # Types

    def _spell_parameter(self, declared: Type) -> str:
        if declared.kind in _FUNCTIONS:
            return "Address"
        if declared.kind != TypeKind.POINTER and declared.kind not in _ARRAYS:
            return self._spell(declared, "argument")
        target = declared.element() if declared.kind in _ARRAYS else declared.pointee()
        if target.kind in _FUNCTIONS or (target.kind == TypeKind.RECORD and target.size() < 0):
            return "Address"
        if target.declaration().name() in ("__va_list_tag", "__va_list"):
            raise _Untranslatable("it takes a va_list")
        is_const = target.is_const() or (declared.kind in _ARRAYS and declared.is_const())
        try:
            spelled = self._spell(target, "target")
        except _Untranslatable:
            spelled = "object"
        return f"{'Const' if is_const else ''}Pointer[{spelled}]"

    def _spell(self, declared: Type, fallback: str) -> str:
        """`fallback` names a struct that has no name."""
        kind, bits = declared.kind, 8 * declared.size()
        if kind == TypeKind.ENUM and bits > 0:
            self._bind_enum(declared.declaration())
            return self._spell(declared.declaration().integer_type(), fallback)
        if kind == TypeKind.BOOL:
            return "bool"
        if TypeKind.BOOL < kind <= TypeKind.LAST_SIGNED:
            return f"{'i' if _is_signed(declared) else 'u'}{bits}"
        if wide := re.fullmatch(r"(const )?(unsigned )?_BitInt\(128\)", str(declared)):
            return "u128" if wide[2] else "i128"
        if TypeKind.LAST_SIGNED < kind <= TypeKind.LAST_FLOAT and bits <= 64:
            return f"f{bits}"
        if kind == TypeKind.POINTER:
            return "Address"
        if kind in (TypeKind.ARRAY, TypeKind.OPEN_ARRAY):
            element = self._spell(declared.element(), fallback)
            return f"Array[{element}, Literal[{max(declared.length(), 0)}]]"
        if kind == TypeKind.RECORD and bits >= 0:
            found = self._find_struct(declared.declaration(), fallback)
            if isinstance(found, str):
                return found
            raise found
        raise _Untranslatable(f"kernels have no type like '{declared}'")
