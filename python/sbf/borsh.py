"""Borsh, the encoding of arguments and results, for types spelled as in the Anchor IDL."""

import dataclasses
import enum
import math
import re
import struct
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, SupportsBytes

from sbf.fixed import Fixed
from sbf.pubkey import Pubkey

Type = str | Mapping[str, Any]
"""Such as `"u64"`, `{"array": ["u8", 4]}`, `{"tuple": [...]}` or `{"defined": {"name": "P"}}`."""

_INTEGER = re.compile(r"([ui])(8|16|32|64|128|256)")
_FLOAT_FORMATS = {"f32": "<f", "f64": "<d"}
_KEY_SIZE = 32
_PADDING = re.compile(r"_padding_\d+")


class BorshError(ValueError):
    """A value that its type cannot hold, or bytes that are no value of it."""


class Struct(dict[str, Any]):
    """A decoded struct. Its fields are both items and attributes."""

    def __init__(self, name: str, fields: Iterable[tuple[str, object]]) -> None:
        super().__init__(fields)
        self.__type_name__ = name

    def __getattribute__(self, name: str) -> Any:
        # A field may be called `items` or `values`.
        return self[name] if name in self else super().__getattribute__(name)

    def __getattr__(self, name: str) -> Any:
        kind = vars(self).get("__type_name__", "the struct")
        raise AttributeError(f"{kind} has no field '{name}'; it has {', '.join(self)}")

    def __repr__(self) -> str:
        fields = ", ".join(f"{name}={value!r}" for name, value in dict.items(self))
        return f"{self.__type_name__}({fields})"


class Member(str):
    """A decoded enum member. It equals its own name, and prints after its enum's."""

    enum: str

    def __repr__(self) -> str:
        return f"{self.enum}.{super().__str__()}"

    __str__ = __repr__


class Variant(dict[str, Any]):
    """A decoded enum member with fields: `{"Name": fields}`, and the fields as attributes."""

    def __getattribute__(self, name: str) -> Any:
        (fields,) = dict.values(self)
        is_field = isinstance(fields, Struct) and name in fields
        return fields[name] if is_field else super().__getattribute__(name)

    def __repr__(self) -> str:
        ((name, fields),) = dict.items(self)
        return repr(fields) if isinstance(fields, Struct) else f"{name}{fields!r}"


def is_padding(owner: Mapping[str, Any], field: Type) -> bool:
    """Whether a field of a struct, or of a variant, only fills a gap in an aligned layout."""
    match field:
        case {"name": str(name), "type": {"array": ["u8", _]}} if _PADDING.fullmatch(name):
            return "repr" in owner or "type" not in owner
    return False


def are_named(fields: Sequence[Type]) -> bool:
    """Whether these are the fields of a struct, and not the bare types of a tuple."""
    return all(isinstance(field, Mapping) and "name" in field for field in fields)


class Codec:
    """Encodes and decodes values, given the `types` of an interface."""

    def __init__(
        self, types: Iterable[Mapping[str, Any]] = (), make_key: Callable[[bytes], object] = Pubkey
    ) -> None:
        self._make_key = make_key
        self._definitions = {entry["name"]: entry for entry in types}

    def field_types(self, type: Type | None, variant: object = None) -> dict[object, Type]:
        """The named fields of a struct or of an enum's variant; none for any other type."""
        match type:
            case {"defined": {"name": name}}:
                body = self._definitions[name]["type"]
                body = next((v for v in body.get("variants", ()) if v["name"] == variant), body)
                fields = body.get("fields", ())
                return {f["name"]: f["type"] for f in fields} if are_named(fields) else {}
        return {}

    def encode(self, type: Type, value: object, name: str = "value") -> bytes:
        """Errors start with `name`, extended to the part at fault, such as `pool.fees[2]`."""
        match type:
            case "bool":
                if not isinstance(value, int) or value not in (0, 1):
                    raise _expected(name, "True or False", value)
                return bytes([value])
            case "bytes":
                if not isinstance(value, bytes | bytearray):
                    raise _expected(name, 'bytes, such as b"abc"', value)
                return self.encode("u32", len(value), name) + value
            case "string":
                if not isinstance(value, str):
                    raise _expected(name, "a string", value)
                return self.encode("bytes", value.encode(errors="surrogatepass"), name)
            case {"option": item}:
                return b"\0" if value is None else b"\1" + self.encode(item, value, name)
            case {"vec": item}:
                if not isinstance(value, list | tuple | bytes):
                    raise _expected(name, "a list", value)
                count = self.encode("u32", len(value), name)
                return count + self._encode_items([item] * len(value), list(value), name)
            case "pubkey":
                return _encode_key(value, name)
            case str() if type in _FLOAT_FORMATS:
                return _encode_float(type, value, name)
            case str() if _INTEGER.fullmatch(type):
                return _encode_integer(type, value, name)
            case {"array": ["u8", length]} if isinstance(value, bytes | bytearray):
                if len(value) != length:
                    raise BorshError(f"{name}: expected {length} bytes, not {len(value)}")
                return bytes(value)
            case {"array": [element, length]}:
                return self._encode_items([element] * length, value, name)
            case {"tuple": [item]} if isinstance(value, int):  # A fixed-point number's `raw`.
                return self.encode(item, value, name)
            case {"tuple": items}:
                return self._encode_items(items, value, name)
            case {"defined": {"name": defined}}:
                return self._encode_defined(self._definitions[defined], value, name)
        raise BorshError(f"{name}: unknown type {type!r}")

    def decode(self, type: Type, data: bytes, name: str = "value", whole: bool = True) -> object:
        """Reads one value, which has to take up all of `data` if `whole`."""
        reader = _Reader(data)
        value = self._read(type, reader, name)
        if whole and reader.offset != len(data):
            raise BorshError(f"{name}: ends after {reader.offset} of the {len(data)} bytes")
        return value

    def decode_field(self, defined: str, data: bytes, name: str) -> tuple[object, Type]:
        """One field of a struct, and its type. Those after it are not read."""
        reader = _Reader(data)
        for field, type in self.field_types({"defined": {"name": defined}}).items():
            value = self._read(type, reader, f"{defined}.{field}")
            if field == name:
                return value, type
        raise KeyError(name)

    def _encode_items(self, types: Sequence[Type], value: object, name: str) -> bytes:
        if not isinstance(value, list | tuple):
            raise _expected(name, f"{len(types)} items in brackets", value)
        if len(value) != len(types):
            raise BorshError(f"{name}: expected {len(types)} items, not {len(value)}")
        return b"".join(
            self.encode(type, value[index], f"{name}[{index}]") for index, type in enumerate(types)
        )

    def _encode_defined(self, entry: Mapping[str, Any], value: object, name: str) -> bytes:
        body = entry["type"]
        if body["kind"] == "type":
            return self.encode(body["alias"], value, name)
        if body["kind"] != "enum":
            return self._encode_fields(entry, body.get("fields", []), value, name)
        names = [variant["name"] for variant in body["variants"]]
        member, fields = _split_member(entry["name"], value)
        if member not in names:
            raise _expected(name, f"a member of {entry['name']} ({', '.join(names)})", value)
        variant = body["variants"][tag := names.index(member)]
        return bytes([tag]) + self._encode_fields(variant, variant.get("fields", []), fields, name)

    def _encode_fields(
        self, owner: Mapping[str, Any], fields: Sequence[Any], value: object, name: str
    ) -> bytes:
        if not are_named(fields):
            return self._encode_items(fields, value, name)
        defined = owner["name"]
        names = [field["name"] for field in fields if not is_padding(owner, field)]
        if dataclasses.is_dataclass(value):
            value = vars(value)
        if not isinstance(value, Mapping):
            shape = ", ".join(f"{field!r}: ..." for field in names)
            raise _expected(name, f"the fields of {defined}, as {{{shape}}}", value)
        for key in value:
            if key not in names:
                raise BorshError(f"{name}: {defined} has no field {key!r}")
        for key in names:
            if key not in value:
                raise BorshError(f"{name}: field {key!r} of {defined} is missing")
        return b"".join(
            bytes(field["type"]["array"][1])
            if is_padding(owner, field)
            else self.encode(field["type"], value[field["name"]], f"{name}.{field['name']}")
            for field in fields
        )

    def _read(self, type: Type, reader: "_Reader", name: str) -> object:
        match type:
            case "bool":
                return bool(reader.take_tag(2, "bool", name))
            case "bytes":
                return reader.take(reader.take_length(name), name)
            case "string":
                try:
                    return reader.take(reader.take_length(name), name).decode()
                except UnicodeDecodeError:
                    raise BorshError(f"{name}: is not UTF-8") from None
            case {"option": item}:
                return self._read(item, reader, name) if reader.take_tag(2, "tag", name) else None
            case {"vec": item}:
                return self._read({"array": [item, reader.take_length(name)]}, reader, name)
            case "pubkey":
                return self._make_key(reader.take(_KEY_SIZE, name))
            case str() if type in _FLOAT_FORMATS:
                layout = struct.Struct(_FLOAT_FORMATS[type])
                return layout.unpack(reader.take(layout.size, name))[0]
            case str() if _INTEGER.fullmatch(type):
                data = reader.take(int(type[1:]) // 8, name)
                return int.from_bytes(data, "little", signed=type[0] == "i")
            case {"array": [element, length]}:
                return [self._read(element, reader, f"{name}[{i}]") for i in range(length)]
            case {"tuple": items}:
                return tuple(self._read(t, reader, f"{name}[{i}]") for i, t in enumerate(items))
            case {"defined": {"name": defined}}:
                return self._read_defined(defined, reader, name)
        raise BorshError(f"{name}: unknown type {type!r}")

    def _read_defined(self, defined: str, reader: "_Reader", name: str) -> object:
        entry = self._definitions[defined]
        body = entry["type"]
        if body["kind"] == "type":
            return self._read(body["alias"], reader, name)
        if body["kind"] != "enum":
            return self._read_fields(entry, body.get("fields", []), reader, name)
        variant = body["variants"][reader.take_tag(len(body["variants"]), defined, name)]
        if fields := variant.get("fields"):
            return Variant({variant["name"]: self._read_fields(variant, fields, reader, name)})
        member = Member(variant["name"])
        member.enum = defined
        return member

    def _read_fields(
        self, owner: Mapping[str, Any], fields: Sequence[Any], reader: "_Reader", name: str
    ) -> object:
        if not are_named(fields):
            return self._read({"tuple": fields}, reader, name)
        read = [(f, self._read(f["type"], reader, f"{name}.{f['name']}")) for f in fields]
        kept = ((field["name"], value) for field, value in read if not is_padding(owner, field))
        return Struct(owner["name"], kept)


class _Reader:
    def __init__(self, data: bytes) -> None:
        self.data = data
        self.offset = 0

    def take(self, size: int, name: str) -> bytes:
        left = len(self.data) - self.offset
        if size > left:
            raise BorshError(f"{name}: needs {size} bytes, but {left} are left")
        self.offset += size
        return self.data[self.offset - size : self.offset]

    def take_length(self, name: str) -> int:
        return int.from_bytes(self.take(4, name), "little")

    def take_tag(self, count: int, type: str, name: str) -> int:
        (tag,) = self.take(1, name)
        if tag >= count:
            raise BorshError(f"{name}: {tag} is not a valid {type}")
        return tag


def _expected(name: str, wanted: str, value: object) -> BorshError:
    return BorshError(f"{name}: expected {wanted}, not {value!r}")


def _encode_integer(type: str, value: object, name: str) -> bytes:
    if isinstance(value, Fixed):
        value = value.raw
    if isinstance(value, float) and value.is_integer():
        raise BorshError(f"{_expected(name, f'an integer ({type})', value)}; write 10**9 for 1e9")
    if not isinstance(value, int):
        raise _expected(name, f"an integer ({type})", value)
    bits, signed = int(type[1:]), type[0] == "i"
    low = -(1 << bits - 1) if signed else 0
    high = low + (1 << bits) - 1
    if not low <= value <= high:
        # Python refuses to write out thousands of digits.
        shown = value if value.bit_length() <= 1024 else f"a number of {value.bit_length()} bits"
        raise BorshError(f"{name}: {shown} does not fit {type}, which holds {low} to {high}")
    return value.to_bytes(bits // 8, "little", signed=signed)


def _encode_float(type: str, value: object, name: str) -> bytes:
    try:
        if not isinstance(value, int | float) or math.isnan(value):
            raise _expected(name, f"a number ({type})", value)
        return struct.pack(_FLOAT_FORMATS[type], value)
    except OverflowError:
        raise BorshError(f"{name}: the number is too large for {type}") from None


def _encode_key(value: object, name: str) -> bytes:
    if type(value).__name__ == "Keypair":
        raise BorshError(
            f"{name}: expected an address; write keypair.pubkey(), as no key is needed"
        )
    if type(value).__name__ == "Receipt":
        raise BorshError(f"{name}: expected an address; write receipt.accounts.NAME")
    if not isinstance(value, str | SupportsBytes):
        raise _expected(name, "an address in base58", value)
    try:
        return bytes(Pubkey(value if isinstance(value, str) else bytes(value)))
    except ValueError as error:
        raise BorshError(f"{name}: {error}") from None


def _split_member(defined: str, value: object) -> tuple[object, object]:
    """The name and the fields of an enum's member, however it is written."""
    if isinstance(value, enum.Enum):
        return value.name, {}
    if isinstance(value, str):
        return value.removeprefix(f"{defined}."), {}
    if dataclasses.is_dataclass(value):
        return type(value).__name__, value
    if isinstance(value, Mapping) and len(value) == 1:
        (member,) = value
        return member, value[member]
    return None, None
