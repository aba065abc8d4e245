"""Describe Python objects to the C++ front end.

`Object` is the Python half of `sbf::frontend::Object` (Frontend/Object.h), which
says what each kind carries. It reports what things are and judges nothing.
"""

import ast
import builtins
import enum
import importlib
import os
import sys
import typing
from collections.abc import Iterable
from types import FunctionType, ModuleType, NoneType, UnionType
from typing import Any

from sbf.containers import Array, Bytes, String, Vec
from sbf.decorators import Kernel, is_struct
from sbf.definitions import Definitions
from sbf.intrinsics import Deferred
from sbf.markers import Marker
from sbf.pubkey import Pubkey
from sbf.scalars import FloatType, IntegerType
from sbf.source import Source

_MISSING = object()
# Merely describing what is larger would take too long.
_MAX_BITS, _MAX_ITEMS = 1 << 16, 1 << 20
_PLAIN = (int, float, str, bytes, tuple, list, set, frozenset)
_KNOWN_MODULES = ("builtins", "math", "copy", "typing", "sbf")


class Object:
    def __init__(
        self,
        program: "Program",
        kind: str,
        value: object = None,
        *,
        name: str = "",
        number: int = 0,
        data: bytes = b"",
        declared: object = _MISSING,
        items: Iterable[object] = (),
    ) -> None:
        self._program = program
        self._value = value
        self._type = declared
        self._items = items
        self.kind = kind
        self.name = name.encode(errors="replace")
        self.number = int(number)
        self.data = data

    def type(self) -> "Object | None":
        return self._program.describe_if_any(self._type)

    def items(self) -> list["Object"]:
        return [self._program.describe(item) for item in self._items]

    def attribute(self, name: str) -> "Object | None":
        for base in self._value.__mro__ if isinstance(self._value, type) else ():
            if _function_of(member := vars(base).get(name)):
                return self._program.describe(member)  # Not yet bound to the class.
        scope = vars(self._value) if isinstance(self._value, ModuleType) else {}
        try:
            return self._program.describe_in(scope, name, getattr(self._value, name))
        except AttributeError:
            return None
        except Exception as error:
            return self._program.failure(error)

    def definition(self) -> tuple[bytes, ast.stmt] | None:
        """The file and the statement that defines a function or class."""
        return self._program.find_definition(self._value)

    def look_up(self, name: str) -> "Object | None":
        """What `name` means in a function that does not bind it."""
        assert isinstance(self._value, FunctionType)
        for scope in _closure(self._value), self._value.__globals__, vars(builtins):
            if name in scope:
                return self._program.describe_in(scope, name, scope[name])
        return None

    def evaluate(self, annotation: ast.expr) -> "Object":
        """The value of, say, a local's annotation, which Python never computes."""
        assert isinstance(self._value, FunctionType)
        return self._program.evaluate(annotation, self._value.__globals__, _closure(self._value))

    def call(self, inputs: list[bytes]) -> "Object":
        assert callable(self._value)
        try:
            return self._program.describe(self._value(*inputs))
        except Exception as error:
            return self._program.failure(error)


class _Library:
    """Imports a module of the standard library when the front end first needs it."""

    def __getattr__(self, name: str) -> ModuleType:
        return importlib.import_module(f"sbf.{name}")


def _closure(function: FunctionType) -> dict[str, object]:
    names, cells = function.__code__.co_freevars, function.__closure__ or ()
    variables = dict(vars(function).get("__sbf_scope__", {}))
    for name, cell in zip(names, cells, strict=True):
        try:
            variables[name] = cell.cell_contents
        except ValueError:  # Never assigned.
            continue
    return variables


def _function_of(member: object) -> FunctionType | None:
    """The Python function behind a member of a class."""
    if isinstance(member, staticmethod | classmethod):
        member = member.__func__
    if isinstance(member, Kernel):
        member = member.py_func
    return member if isinstance(member, FunctionType) else None


def _is_inline(value: object) -> bool:
    return isinstance(value, FunctionType) and "__sbf_inline__" in vars(value)


def _is_named_tuple(cls: object) -> bool:
    return isinstance(cls, type) and issubclass(cls, tuple) and hasattr(cls, "_fields")


class Program:
    """What the front end starts from, and the source of every `Object`."""

    def __init__(self, source: Source) -> None:
        self._source = source
        # Holding each value keeps its id from being used again.
        self._described: dict[int, tuple[object, Object]] = {}
        self._definitions = Definitions(source)
        self._declared: dict[tuple[int, str], Object] = {}
        self.file = os.fsencode(source.path)
        self.entry = source.entry and self.describe(source.entry)
        self.entry_name = source.entry_name or ""
        self.counts_lines, self.security_text = source.counts_lines, source.security_text
        self.entry_class = source.entry_class and self.describe(source.entry_class)
        self.kernels = [self.describe(item) for item in source.kernels()]
        self.library = Object(self, "Module", _Library())
        self.contract = self.describe_if_any(source.program() or _MISSING)
        self.types = (
            [self.describe(item) for item in source.classes()] if source.shows_types else []
        )
        self.errors = [
            self.describe(item)
            for module in source.modules.values()
            for item in vars(module).values()
            if isinstance(item, type)
            and issubclass(item, Exception)
            and item.__module__ == module.__name__
        ]

    def describe(self, value: object) -> Object:
        if isinstance(value, Object):
            return value
        if id(value) not in self._described:
            self._described[id(value)] = value, self._describe(value)
        return self._described[id(value)][1]

    def describe_in(self, scope: dict[str, Any], name: str, value: object) -> Object:
        """Describe a module's variable. An annotation gives a list its layout."""
        self._source.globals_read.add((scope.get("__name__"), name))
        annotation = scope.get("__annotations__", {}).get(name)
        if annotation is None or not isinstance(value, list):
            return self.describe(value)
        key = id(scope), name
        if key not in self._declared:
            declared = self.evaluate(annotation, scope, {})
            self._declared[key] = Object(self, "List", declared=declared, items=value)
        return self._declared[key]

    def describe_if_any(self, value: object) -> Object | None:
        return None if value is _MISSING else self.describe(value)

    def failure(self, error: Exception) -> Object:
        return Object(self, "Failure", name=f"{type(error).__name__}: {error}")

    def evaluate(
        self, annotation: object, scope: dict[str, object], inner: dict[str, object]
    ) -> Object:
        """Describe an annotation, which may still be text or syntax."""
        try:
            if isinstance(annotation, ast.expr):
                code = compile(ast.Expression(annotation), "<annotation>", "eval")
                annotation = eval(code, scope, inner)
            if isinstance(annotation, typing.ForwardRef):
                annotation = annotation.__forward_arg__
            for _ in range(2):  # Quoted, and postponed as well.
                if isinstance(annotation, str):
                    annotation = eval(annotation, scope, inner)
        except Exception as error:
            return self.failure(error)
        return self.describe(annotation)

    def find_definition(self, value: object) -> tuple[bytes, ast.stmt] | None:
        if isinstance(value, FunctionType):
            code = value.__code__
            file, key = code.co_filename, (code.co_name, code.co_firstlineno)
        elif isinstance(value, type):
            file, key = str(self._scope_of(value).get("__file__")), (value.__name__, 0)
        else:
            return None
        node = self._definitions.find(file, *key)
        return (os.fsencode(file), node) if node else None

    def _scope_of(self, cls: type) -> dict[str, object]:
        name = cls.__module__
        module = self._source.modules.get(name) or sys.modules.get(name)
        return vars(module) if module else {}

    def _describe(self, value: object) -> Object:
        match value:
            case None:
                return Object(self, "None", name="None")
            case Deferred():
                return self.describe(value.compute())
            case enum.Flag():
                cause = "a Flag has its own '~' and '|'; use an IntEnum, or integer constants"
                return Object(self, "Failure", name=cause)
            case enum.Enum():
                owner, items = type(value), [value.value]
                return Object(self, "Member", name=value.name, declared=owner, items=items)
            case _ if special := self._find_override(type(value)):
                cause = f"'{type(value).__name__}' has {special}, which kernels would ignore"
                return Object(self, "Failure", name=f"{cause}; convert it to its plain type")
            case bool():
                return Object(self, "Bool", number=int(value))
            case int() if value.bit_length() > _MAX_BITS:
                cause = "this integer is far beyond the 512 bits of a kernel"
                return Object(self, "Failure", name=cause)
            case list() | tuple() | set() | frozenset() | dict() if len(value) > _MAX_ITEMS:
                cause = f"this has more than {_MAX_ITEMS} items; keep a large table as bytes"
                return Object(self, "Failure", name=cause)
            case int():
                return Object(self, "Integer", number=int(value))
            case float():
                return Object(self, "Float", data=value.hex().encode())
            case str():
                return Object(self, "String", data=value.encode(errors="replace"))
            case Pubkey():
                return Object(self, "Pubkey", name=str(value), data=bytes(value))
            case bytes():
                return Object(self, "Bytes", data=bytes(value))
            case tuple():
                has_class = _is_named_tuple(type(value)) or hasattr(value, "LANES")
                cls = type(value) if has_class else _MISSING
                return Object(self, "Tuple", declared=cls, items=value)
            case list():
                return Object(self, "List", items=value)
            case set() | frozenset():
                return Object(self, "Set", items=sorted(value, key=repr))
            case dict() if type(value) is dict:
                return Object(self, "Dict", items=(tuple(value), tuple(value.values())))
            case range():
                return Object(self, "Range", items=(value.start, value.stop, value.step))
            case ModuleType():
                return Object(self, "Module", value, name=value.__name__)
            case IntegerType() | FloatType():
                family = type(value).__name__
                return Object(self, family, value, name=value.__name__, number=value.bits)
            case Kernel():
                return self._describe_function(value.py_func, value.role)
            case Marker():
                return Object(self, "Marker", value, name=value.name)
            case property():
                return Object(self, "Property", items=(value.fget, value.fset))
            case staticmethod() | classmethod() if _function_of(value):
                number = 1 if isinstance(value, staticmethod) else 2
                return self._describe_function(_function_of(value), "plain", number)
            case _ if is_struct(type(value)):
                items = [getattr(value, name) for name in _field_names(type(value))]
                return Object(self, "Instance", declared=type(value), items=items)
            case _ if typing.get_origin(value) is not None:
                return self._describe_generic(value)
            case type():
                return self._describe_class(value)
        return self._describe_other(value)

    def _describe_other(self, value: object) -> Object:
        if _unalias(value) is not value:
            return self.describe(_unalias(value))
        if hasattr(value, "__supertype__"):  # A NewType.
            return self.describe(value.__supertype__)
        package = str(getattr(value, "__module__", "")).partition(".")[0]
        name = getattr(value, "__qualname__", "")
        is_method = isinstance(value, FunctionType) and "." in name
        if isinstance(value, typing.TypeVar):
            return self.describe(object)
        if package in _KNOWN_MODULES and name and not (is_method or _is_inline(value)):
            name = name if package == "builtins" else f"{package}.{name}"
            return Object(self, "Builtin", value, name=name)
        if type(value).__module__ == "solders.pubkey":
            cause = "this is a Pubkey of solders; write sbf.Pubkey(bytes(key)) at module level"
            return Object(self, "Failure", name=cause)
        if callable(value) and (whole := self._name_foreign(value)):
            from sbf import advice

            cause = f"'{whole}' is not available in a kernel{advice.on_function(whole)}"
            return Object(self, "Failure", name=cause)
        if isinstance(value, FunctionType):
            return self._describe_function(value, "plain")
        if isinstance(value, type):
            return Object(self, "Class", value, name=value.__name__)
        return Object(self, "Other", value, name=type(value).__name__)

    def _name_foreign(self, function: object) -> str:
        """The whole name of a function or class of Python's own library; otherwise empty."""
        owner = getattr(function, "__self__", None)
        module = getattr(function, "__module__", None) or type(owner).__module__
        module = module.partition(".")[0].lstrip("_")
        if module not in sys.stdlib_module_names or module in (*_KNOWN_MODULES, "enum"):
            return ""
        name = getattr(function, "__name__", type(function).__name__).removeprefix("openssl_")
        return "" if module in self._source.modules else f"{module}.{name}"

    def _describe_function(self, function: object, role: str, number: int = 0) -> Object:
        assert isinstance(function, FunctionType)
        if _is_inline(function):
            role = "inline"
        code = function.__code__
        names = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
        positional = reversed(names[: code.co_argcount])
        defaults = dict(zip(positional, reversed(function.__defaults__ or ()), strict=False)) | (
            function.__kwdefaults__ or {}
        )
        types = {
            name: self.evaluate(annotation, function.__globals__, _closure(function))
            for name, annotation in function.__annotations__.items()
        }
        return Object(
            self,
            "Function",
            function,
            name=function.__qualname__.rpartition("<locals>.")[2],
            number=number,
            data=role.encode(),
            declared=types.get("return", _MISSING),
            items=[self._field(name, types, defaults) for name in names],
        )

    def _field(self, name: str, types: dict[str, Object], defaults: dict[str, object]) -> Object:
        items = [defaults[name]] if name in defaults else []
        declared = types.get(name, _MISSING)
        return Object(self, "Field", name=name, declared=declared, items=items)

    def _fields(self, cls: type) -> Iterable[Object]:
        """Lazy, because a class may mention itself."""
        types = {
            name: self.evaluate(
                annotation, self._scope_of(base), vars(base).get("__sbf_scope__", {})
            )
            for base in reversed(cls.__mro__)
            for name, annotation in vars(base).get("__annotations__", {}).items()
        }
        for name in _field_names(cls):
            yield self._field(name, types, _field_defaults(cls))

    def _describe_class(self, cls: type) -> Object:
        name = cls.__name__
        if is_struct(cls) or _is_named_tuple(cls):
            kind = "StructType" if is_struct(cls) else "NamedTupleType"
            special, fields = self._find_special(cls), self._fields(cls)
            return Object(self, kind, cls, name=name, data=special, items=fields)
        if issubclass(cls, enum.Enum) and not issubclass(cls, enum.Flag):
            is_int, special = issubclass(cls, int), self._find_special(cls)
            return Object(self, "EnumType", cls, name=name, number=is_int, data=special, items=cls)
        if issubclass(cls, Exception):
            is_builtin = cls.__module__ == "builtins"
            message = b"" if is_builtin else (cls.__doc__ or "").strip().encode()
            return Object(self, "ErrorType", cls, name=name, number=is_builtin, data=message)
        return self._describe_other(cls)

    def _find_special(self, cls: type) -> bytes:
        """Name a member that Python would call without being asked."""
        for base in cls.__mro__:
            for name, member in vars(base).items():
                function = _function_of(member)
                if (
                    function
                    and name[0] == name[-1] == "_"
                    and name not in ("__repr__", "__str__", "__format__", "_generate_next_value_")
                    and self._source.is_authors(function.__code__.co_filename)
                ):
                    return f"the method '{name}'".encode()
        for name, field in getattr(cls, "__dataclass_fields__", {}).items():
            if not (field.init and field.compare) or field.kw_only is True:
                return f"options on the field '{name}'".encode()
        return b""

    def _find_override(self, cls: type) -> str:
        """The same, in a class whose values would pass for built-in ones."""
        is_derived = cls not in _PLAIN and issubclass(cls, _PLAIN) and not _is_named_tuple(cls)
        return self._find_special(cls).decode() if is_derived else ""

    def _describe_generic(self, alias: object) -> Object:
        origin, arguments = typing.get_origin(alias), typing.get_args(alias)
        text = repr(alias)
        for prefix in "typing.", "sbf.containers.", "sbf.pubkey.", "sbf.accounts.":
            text = text.replace(prefix, "")
        kinds: dict[object, str] = {
            Array: "ArrayType",
            Bytes: "BytesType",
            Vec: "VecType",
            String: "StringType",
            typing.Union: "UnionType",
            UnionType: "UnionType",
            tuple: "TupleType",
            typing.Annotated: "AnnotatedType",
            typing.Literal: "LiteralType",
            typing.Final: "AnnotatedType",
        }
        for item in arguments[1:] if origin is typing.Annotated else ():
            # Ignoring it would drop a check.
            if isinstance(item, FunctionType) and item.__module__.startswith("sbf."):
                cause = f"a constraint does nothing until it is called; write {item.__name__}(...)"
                return Object(self, "Failure", name=cause)
        if kinds.get(origin) == "UnionType" and sum(map(is_struct, arguments)) > 1:
            return self._describe_variants(text, arguments)
        return Object(self, kinds.get(origin, "OtherType"), name=text, items=arguments)

    def _describe_variants(self, text: str, members: tuple[Any, ...]) -> Object:
        """To Python, `A | B` is `B | A`. So the union's alias gives its order, and its name."""
        variants = tuple(member for member in members if member is not NoneType)
        scopes = [self._scope_of(variants[0]), *map(vars, self._source.modules.values())]
        aliases = [
            (name, order)
            for scope in scopes
            for name, value in scope.items()
            if (order := _members_of(value)) and set(order) == set(variants)
        ]
        unnamed = "Or".join(getattr(variant, "__name__", "") for variant in variants)
        name, order = aliases[0] if aliases else (unnamed, variants)
        for other, other_order in aliases:
            if other_order != order:
                cause = f"'{name}' and '{other}' are one type to Python, but their tags differ"
                return Object(self, "Failure", name=f"{cause}; give each its own classes")
        items = order + (NoneType,) * (NoneType in members)
        return Object(self, "UnionType", name=text, data=name.encode(), items=items)


def _unalias(value: object) -> object:
    """What a `type` statement stands for."""
    return value.__value__ if type(value).__name__ == "TypeAliasType" else value  # type: ignore[attr-defined]


def _members_of(value: object) -> tuple[object, ...]:
    value = _unalias(value)
    return typing.get_args(value) if typing.get_origin(value) in (typing.Union, UnionType) else ()


def _field_names(cls: type) -> list[str]:
    if not is_struct(cls):
        return list(getattr(cls, "_fields", ()))
    import dataclasses

    return [field.name for field in dataclasses.fields(cls)]


def _field_defaults(cls: type) -> dict[str, object]:
    if not is_struct(cls):
        return dict(getattr(cls, "_field_defaults", {}))
    import dataclasses

    return {
        field.name: field.default
        if field.default_factory is dataclasses.MISSING
        else field.default_factory()
        for field in dataclasses.fields(cls)
        if (field.default, field.default_factory) != (dataclasses.MISSING,) * 2
    }
