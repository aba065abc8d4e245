"""Spells the types of an IDL in the kernel language, defining the classes that they need."""

import json
import keyword
import re
from collections.abc import Iterable, Iterator
from typing import Any

from sbf.idl import NUMBER, Entry, Types, fields_of

IMPORTS = {
    "enum": ("Enum",),
    "typing": ("ClassVar", "Final", "Literal", "NamedTuple"),
    "sbf": (
        *("Account", "Array", "Bytes", "ProgramAccount", "Pubkey", "RawData", "Remaining", "Vec"),
        *("cpi", "errors", "external_account", "f32", "f64"),
        *(f"i{8 << n}" for n in range(6)),
        "struct",
        *(f"u{8 << n}" for n in range(6)),
    ),
}
RESERVED = {name for names in IMPORTS.values() for name in names}
RESERVED |= {"PROGRAM_ID", "DISCRIMINATOR", "Errors", "bool", "bytes", "str", "tuple"}

_LINE_LENGTH = 100
_WORD = 8
_C_ENUM = 4


class Unsupported(Exception):
    """A type that has no layout here."""


def identifier(name: str, taken: set[str]) -> str:
    """Claims `name` in `taken`, with as many underscores after it as it needs to be free."""
    if not re.fullmatch(r"[\w:<>, #-]+", name):
        raise ValueError(f"{name!r} is not a name")
    name = re.sub(r"\W+", "_", name.removeprefix("r#"), flags=re.ASCII).lstrip("_")
    if not name[:1].isalpha():
        name = f"x{name}"
    while keyword.iskeyword(name) or name in taken:
        name += "_"
    taken.add(name)
    return name


def camel_case(text: str) -> str:
    return "".join(word[0].upper() + word[1:] for word in re.findall("[A-Za-z0-9]+", text))


def docstring(lines: Iterable[str], margin: str = "    ") -> list[str]:
    text = "\n".join(lines).strip().encode(errors="replace").decode()
    escaped = [json.dumps(line, ensure_ascii=False)[1:-1] for line in text.split("\n")]
    escaped[0] = '"""' + escaped[0]
    escaped[-1] += f'\n{margin}"""' if escaped[1:] else '"""'
    return [line and margin + line for line in escaped] if text else []


def bracket(start: str, items: list[str], end: str) -> list[str]:
    """On one line if that fits, and otherwise one item a line."""
    if len(line := f"{start}{', '.join(items)}{end}") <= _LINE_LENGTH:
        return [line]
    margin = start[: len(start) - len(start.lstrip())]
    return [start, *(f"{margin}    {item.removesuffix(',')}," for item in items), margin + end]


def is_zero_copy(definition: Entry) -> bool:
    """Whether its bytes are a Rust value as it lies in memory, and not Borsh."""
    serialization = definition.get("serialization", "borsh")
    if serialization not in ("borsh", "bytemuck", "bytemuckunsafe"):
        raise Unsupported(f"the custom serialization of {definition['name']}")
    return bool(serialization != "borsh")


def _repr(definition: Entry) -> Entry:
    return definition.get("repr") or {}


def has_c_layout(definition: Entry) -> bool:
    """Of a struct in zero-copy data."""
    return not _repr(definition).get("packed")


def _name_of(part: Any) -> str:
    """What a type or a constant adds to the name of a generic class."""
    match part:
        case dict():
            keys = (key for key in part if key in ("vec", "option", "array"))
            return camel_case(" ".join([*keys, *(_name_of(part[k]) for k in part if k != "kind")]))
        case list():
            return "".join(map(_name_of, part))
    return camel_case(str(part).rpartition("::")[2])


class Speller:
    """Collects the module's blocks, each after those that it names."""

    def __init__(self, idl: Entry) -> None:
        self.types = Types(idl)
        self.names = set(RESERVED)
        self.blocks: list[list[str]] = []
        self.tags = {entry["name"]: entry["discriminator"] for entry in idl.get("events", ())}
        self.accounts = {entry["name"] for entry in idl.get("accounts", ())}
        # The IDL's own names come before any that is made up.
        self.own = {name: identifier(name, self.names) for name in self.types.definitions}
        self._free = set(self.own) - self.accounts
        self._measured: dict[str, tuple[int, int]] = {}
        self._spelled: dict[str, str | None] = {}

    def add(self, name: str, header: str, body: list[str]) -> str:
        self.blocks.append([header.format(name), *(body or ["    pass"])])
        return name

    def new_name(self, text: str) -> str:
        return identifier(text, self.names)

    def spell(self, type: Any, in_memory: bool = False) -> str:
        """`in_memory` is whether the value is part of zero-copy data."""
        match type:
            case "pubkey":
                return "Pubkey"
            case "string":
                return "str"
            case "bytes" | {"vec": "u8"}:
                return "bytes"
            case str() if type == "bool" or NUMBER.fullmatch(type):
                return type
            case {"array": ["u8", int(length)]}:
                return f"Bytes[Literal[{length}]]"
            case {"array": [item, int(length)]}:
                return f"Array[{self.spell(item, in_memory)}, Literal[{length}]]"
            case {"vec": item} | {"hashSet": item} | {"bTreeSet": item}:
                return f"Vec[{self.spell(item)}]"
            case {"hashMap": pair} | {"bTreeMap": pair}:
                return self.spell({"vec": {"tuple": pair}})
            case {"tuple": items}:
                return self._wrap("Tuple", items, {"fields": items})
            case {"option": item}:
                match self.types.unalias(item):
                    case {"option": _}:  # Python would take the two for one.
                        fields = [{"name": "value", "type": item}]
                        return f"{self._wrap('Some', item, {'fields': fields})} | None"
                return f"{self.spell(item)} | None"
            case {"coption": item}:
                fields = [{"name": "tag", "type": "u32"}, {"name": "value", "type": item}]
                return self._wrap("COption", item, {"fields": fields})
            case {"defined": reference}:
                return self._define(reference, in_memory)
        raise Unsupported(f"the type {json.dumps(type)}")

    def fields(self, record: Entry, in_memory: bool, taken: Iterable[str] = ()) -> Iterator[str]:
        used = {*taken, *self.names}
        for field in fields_of(record):
            spelled = self.spell(field["type"], in_memory)
            yield f"    {identifier(field['name'], used)}: {spelled}"
            yield from docstring(field.get("docs", ()))

    def _wrap(self, kind: str, parts: Any, record: Entry) -> str:
        """A struct that the IDL has no name for."""
        if not (name := self._spelled.get(key := json.dumps([kind, parts]))):
            body = list(self.fields(record, False))
            name = self._spelled[key] = self.new_name(kind + _name_of(parts))
            self.add(name, "@struct\nclass {}:", body)
        return name

    def _define(self, reference: Entry, in_memory: bool) -> str:
        if reference["name"] not in self.types.definitions:
            raise Unsupported(f"{reference['name']!r}, which the IDL does not define")
        definition = self.types.definition(reference)
        is_declared = is_zero_copy(definition) or _repr(definition).get("kind") == "c"
        size, alignment = self._measure({"defined": reference})
        if size is None and in_memory:
            raise Unsupported(f"the layout in memory of {reference['name']}")
        if size is not None and size == self.types.size({"defined": reference}):
            # With no padding, one class serves for memory and for Borsh.
            in_memory = alignment > 1 and (in_memory or is_declared)
        key = json.dumps([reference["name"], definition["type"], in_memory])
        if key not in self._spelled:
            self._spelled[key] = None
            try:
                name = self._choose_name(reference, in_memory)
                self._spelled[key] = self._write(name, definition, in_memory)
            except Unsupported:
                del self._spelled[key]
                raise
        if (spelled := self._spelled[key]) is None:
            raise Unsupported(f"{reference['name']}, which contains itself")
        return spelled

    def _measure(self, type: Any) -> tuple[int | None, int]:
        """Its size in memory, if it has one, and its alignment."""
        if (size := self.types.size(type)) is None:
            return None, 1
        match self.types.unalias(type):
            case {"array": [item, length]}:
                size, alignment = self._measure(item)
                return size and size * length, alignment
            case {"defined": reference}:
                if (key := json.dumps(reference)) not in self._measured:
                    self._measured[key] = self._lay_out(self.types.definition(reference))
                return self._measured[key]
            case "pubkey":
                return size, 1
        return size, min(size, _WORD)

    def _lay_out(self, definition: Entry) -> tuple[int, int]:
        if definition["type"]["kind"] == "enum":
            return (_C_ENUM, _C_ENUM) if _repr(definition).get("kind") == "c" else (1, 1)
        end, alignment = 0, _repr(definition).get("align") or 1
        for field in fields_of(definition["type"]):
            size, own = self._measure(field["type"])
            own = own if has_c_layout(definition) else 1
            end, alignment = end + -end % own + (size or 0), max(alignment, own)
        return end + -end % alignment, alignment

    def _choose_name(self, reference: Entry, in_memory: bool) -> str:
        name = reference["name"]
        if generics := reference.get("generics"):
            return self.new_name(self.own[name] + _name_of(generics))
        if name in self._free:
            self._free.remove(name)
            return self.own[name]
        suffix = "Data" if name in self.accounts else "InMemory" if in_memory else "Borsh"
        return self.new_name(self.own[name] + suffix)

    def _write(self, name: str, definition: Entry, in_memory: bool) -> str:
        shape, docs = definition["type"], docstring(definition.get("docs", ()))
        if shape["kind"] == "type":
            self.blocks.append([f"{name} = {self.spell(shape['alias'], in_memory)}"])
            return name
        if shape["kind"] == "enum":
            if in_memory:
                self.blocks.append([f"{name} = u{8 * _C_ENUM}"])
                return name
            return self._write_enum(name, shape["variants"], docs)
        if (tag := self.tags.get(definition["name"])) is not None:
            docs.append(f"    DISCRIMINATOR: ClassVar[bytes] = {spell_bytes(tag)}")
        body = docs + list(self.fields(shape, in_memory))
        if not (in_memory and has_c_layout(definition)):
            return self.add(name, "@struct\nclass {}:", body)
        if (alignment := _repr(definition).get("align") or 1) > _WORD:
            raise Unsupported(f"{definition['name']}, which is aligned to {alignment:d} bytes")
        if alignment > 1:
            field = identifier("alignment", {field["name"] for field in fields_of(shape)})
            body.append(f"    {field}: Array[u{8 * alignment:d}, Literal[0]]")
        return self.add(name, '@struct(layout="c")\nclass {}:', body)

    def _write_enum(self, name: str, variants: list[Entry], docs: list[str]) -> str:
        if not any(map(fields_of, variants)):
            taken = {"name", "value", "mro"}
            members = (identifier(variant["name"], taken) for variant in variants)
            body = [f"    {member} = {number}" for number, member in enumerate(members)]
            return self.add(name, "class {}(Enum):", docs + body)
        bodies = [list(self.fields(variant, False, ["tag"])) for variant in variants]
        if len(variants) == 1:  # Python has no union of one.
            tag = self._write_enum(self.new_name(f"{name}Tag"), [{"name": "Only"}], [])
            return self.add(name, "@struct\nclass {}:", [*docs, f"    tag: {tag}", *bodies[0]])
        classes = [
            self.add(self.new_name(name + variant["name"]), "@struct\nclass {}:", body)
            for variant, body in zip(variants, bodies, strict=True)
        ]
        line = f"{name} = {' | '.join(classes)}"
        wrapped = [f"{name} = (", "    " + "\n    | ".join(classes), ")"]
        self.blocks.append([line] if len(line) <= _LINE_LENGTH else wrapped)
        return name


def spell_bytes(values: Iterable[int]) -> str:
    return f'bytes.fromhex("{bytes(list(values)).hex()}")'
