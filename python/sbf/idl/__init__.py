"""Reads an Anchor IDL: its groups of accounts, and its aliases and generic types."""

import contextlib
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from sbf.diagnostics import CompileError, read_json
from sbf.idl import legacy

Entry = Mapping[str, Any]

NUMBER = re.compile(r"[ui](8|16|32|64|128|256)|f32|f64")


@contextlib.contextmanager
def reading(path: Path) -> Iterator[Entry]:
    """Gives the IDL. A fault in it, whenever the block meets one, is a `CompileError`."""
    idl = read_json(path)
    try:
        if not isinstance(idl, dict):
            raise ValueError("it is no JSON object")
        yield legacy.convert(idl) if legacy.is_legacy(idl) else idl
        return
    except KeyError as error:
        cause = f"{error} is missing"
    except RecursionError:
        cause = "a type contains itself"
    except (ValueError, TypeError, AttributeError, IndexError, OverflowError) as error:
        cause = str(error)
    raise CompileError(f"{path}:1:1: error: not an Anchor IDL: {cause}")


def flatten_accounts(accounts: Iterable[Entry], group: str = "") -> list[Entry]:
    """An instruction's accounts in order. Names and paths start at the top: "pool.vault"."""

    def qualify(seed: Entry) -> Entry:
        return {**seed, "path": group + seed["path"]} if seed["kind"] == "account" else seed

    flat: list[Entry] = []
    for account in accounts:
        name = group + account["name"]
        if "accounts" in account:
            flat += flatten_accounts(account["accounts"], f"{name}.")
            continue
        entry = {**account, "name": name}
        holders = [group + holder for holder in account.get("relations", ())]
        if holders := holders + entry.pop("qualified_relations", []):
            entry["relations"] = holders
        if pda := account.get("pda"):
            entry["pda"] = {"seeds": [qualify(seed) for seed in pda["seeds"]]}
            if "program" in pda:
                entry["pda"]["program"] = qualify(pda["program"])
        elif "qualified_pda" in account:
            entry["pda"] = entry.pop("qualified_pda")
        flat.append(entry)
    return flat


def split_path(path: str, names: Iterable[str]) -> tuple[str, list[str]]:
    """The one of `names` at which a seed's path starts, and the fields that follow it."""
    root = next((name for name in names if f"{path}.".startswith(f"{name}.")), path)
    return root, path[len(root) :].split(".")[1:]


def fields_of(record: Entry) -> list[Entry]:
    """Those of a struct or a variant. A tuple's are named `field0`, `field1` and so on."""
    return [
        field
        if isinstance(field, dict) and "name" in field
        else {"name": f"field{position}", "type": field}
        for position, field in enumerate(record.get("fields") or ())
    ]


class Types:
    """The named types of an IDL."""

    def __init__(self, idl: Entry) -> None:
        self.definitions: dict[str, Entry] = {each["name"]: each for each in idl.get("types", ())}
        self._sizes: dict[str, int | None] = {}

    def definition(self, reference: Entry) -> Entry:
        """The entry that `{"defined": reference}` names, with its generics filled in."""
        definition = self.definitions[reference["name"]]
        parameters = [parameter["name"] for parameter in definition.get("generics", ())]
        arguments = [
            argument["type"] if argument["kind"] == "type" else _constant(argument["value"])
            for argument in reference.get("generics", ())
        ]
        if len(arguments) != len(parameters):
            raise ValueError(f"{reference['name']!r} takes {len(parameters)} generics")
        bound = dict(zip(parameters, arguments, strict=True))
        return {**definition, "type": _substitute(definition["type"], bound)}

    def unalias(self, type: Any) -> Any:
        match type:
            case {"defined": reference} if reference["name"] in self.definitions:
                shape = self.definition(reference)["type"]
                return self.unalias(shape["alias"]) if shape["kind"] == "type" else type
        return type

    def size(self, type: Any) -> int | None:
        """In Borsh. None if it varies."""
        match type := self.unalias(type):
            case "bool":
                return 1
            case "pubkey":
                return 32
            case str() if NUMBER.fullmatch(type):
                return int(type[1:]) // 8
            case {"array": [item, int(length)]}:
                size = self.size(item)
                return size and size * length
            case {"defined": reference} if reference["name"] in self.definitions:
                if (key := json.dumps(reference)) not in self._sizes:
                    self._sizes[key] = self._add_up(self.definition(reference)["type"])
                return self._sizes[key]
        return None

    def _add_up(self, shape: Entry) -> int | None:
        if shape["kind"] == "enum":
            return None if any(map(fields_of, shape["variants"])) else 1
        sizes = [self.size(field["type"]) for field in fields_of(shape)]
        return None if None in sizes else sum(filter(None, sizes))


def _constant(value: str) -> int | str:
    return int(value) if value.isdecimal() else value


def _substitute(part: Any, bound: Mapping[str, Any]) -> Any:
    match part:
        case {"generic": str(name)}:
            return bound[name]
        case {"kind": "const", "value": str(name)} if name in bound:
            return {"kind": "const", "value": str(bound[name])}
        case dict():
            return {key: _substitute(value, bound) for key, value in part.items()}
        case list():
            return [_substitute(item, bound) for item in part]
    return part


def spell(type: Any) -> str:
    """A type, briefly, for a message."""
    match type:
        case {"defined": {"name": name}}:
            return str(name)
        case {"array": [item, length]}:
            return f"[{spell(item)}; {length}]"
        case {"vec": item}:
            return f"Vec[{spell(item)}]"
        case {"option": item}:
            return f"{spell(item)} | None"
    return str(type)
