"""Hypothesis strategies for the types of an IDL."""

from collections.abc import Mapping, Sequence
from typing import Any

from hypothesis import strategies as st
from solders.pubkey import Pubkey

from sbf.borsh import Type, are_named, is_padding

# An IDL does not give the bounds of vectors and strings, and most are short.
_LONGEST = 8
_MAGNITUDES = (10, 1000, 10**6, 10**10)


class Strategies:
    """Gives values that a `Client` encodes. Addresses are drawn from `addresses`."""

    def __init__(self, idl: Mapping[str, Any], addresses: Sequence[Pubkey]) -> None:
        self._definitions = {entry["name"]: entry for entry in idl.get("types", ())}
        self._addresses = addresses

    def of(self, type: Type) -> st.SearchStrategy[Any]:
        match type:
            case "bool":
                return st.booleans()
            case "bytes":
                return st.binary(max_size=_LONGEST)
            case "string":
                return st.text("ab \0é", max_size=_LONGEST)
            case "pubkey":
                return st.sampled_from([*self._addresses, Pubkey.default()])
            case "f32" | "f64":
                return st.floats(allow_nan=False, width=32 if type == "f32" else 64)
            case str():
                return _integers(int(type[1:]), is_signed=type[0] == "i")
            case {"option": item}:
                return st.none() | self.of(item)
            case {"vec": item}:
                return st.lists(self.of(item), max_size=_LONGEST)
            case {"array": ["u8", length]}:
                return st.binary(min_size=length, max_size=length)
            case {"array": [item, length]}:
                return st.lists(self.of(item), min_size=length, max_size=length)
            case {"tuple": items}:
                return st.tuples(*map(self.of, items))
            case {"defined": {"name": name}}:
                return st.deferred(lambda: self._defined(self._definitions[name]))
        raise TypeError(f"cannot make values of {type}; give a strategy in 'values'")

    def _defined(self, entry: Mapping[str, Any]) -> st.SearchStrategy[Any]:
        body = entry["type"]
        if body["kind"] == "type":
            return self.of(body["alias"])
        if body["kind"] != "enum":
            return self._fields(entry, body.get("fields", ()))
        return st.one_of(
            [
                st.fixed_dictionaries({variant["name"]: self._fields(variant, variant["fields"])})
                if variant.get("fields")
                else st.just(variant["name"])
                for variant in body["variants"]
            ]
        )

    def _fields(self, owner: Mapping[str, Any], fields: Sequence[Any]) -> st.SearchStrategy[Any]:
        if not are_named(fields):
            return self.of({"tuple": fields})
        given = [field for field in fields if not is_padding(owner, field)]
        return st.fixed_dictionaries({field["name"]: self.of(field["type"]) for field in given})


def _integers(bits: int, is_signed: bool) -> st.SearchStrategy[int]:
    """Mostly amounts that a wallet can afford, or few calls would succeed."""
    low = -(1 << bits - 1) if is_signed else 0
    high = low + (1 << bits) - 1
    modest = [st.integers(0, limit) for limit in _MAGNITUDES if limit < high]
    ends = st.sampled_from([low, low + 1, high // 2, high // 2 + 1, high - 1, high])
    return st.one_of(*modest, st.integers(low, high), ends)
