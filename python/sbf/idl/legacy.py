"""Converts the IDLs of Anchor before 0.30, and of Shank, to today's form."""

import re
from collections.abc import Mapping
from typing import Any

from sbf.discriminators import hash_name

_Entry = Mapping[str, Any]


def is_legacy(idl: _Entry) -> bool:
    entries = [*idl.get("instructions", ()), *idl.get("accounts", ())]
    return "name" in idl and not any("discriminator" in entry for entry in entries)


def convert(old: _Entry) -> dict[str, Any]:
    metadata = {**(old.get("metadata") or {}), **old}
    is_shank = metadata.get("origin") == "shank"
    accounts, events = old.get("accounts", ()), old.get("events", ())
    records = [{**event, "type": {"kind": "struct", "fields": event["fields"]}} for event in events]
    return {
        **({"address": metadata["address"]} if "address" in metadata else {}),
        "metadata": {"name": old["name"]},
        "instructions": [_instruction(entry) for entry in old["instructions"]],
        # Shank's accounts start with a field that says what they are.
        "accounts": [_declare("" if is_shank else "account", entry) for entry in accounts],
        "events": [_declare("event", entry) for entry in events],
        "errors": old.get("errors", []),
        "constants": [
            {**entry, "type": _type(entry["type"])} for entry in old.get("constants", ())
        ],
        "types": [_definition(entry) for entry in (*records, *accounts, *old.get("types", ()))],
    }


def _snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", name).lower()


def _declare(space: str, entry: _Entry) -> _Entry:
    name = entry["name"]
    tag = hash_name(space, name[:1].upper() + name[1:]) if space else b""
    return {"name": name, "discriminator": list(tag)}


def _instruction(entry: _Entry) -> _Entry:
    name = _snake_case(entry["name"])
    tag = hash_name("global", name)
    if given := entry.get("discriminant"):
        tag = given["value"].to_bytes(int(given["type"][1:]) // 8, "little")
    return {
        "name": name,
        "docs": entry.get("docs", []),
        "discriminator": list(tag),
        "accounts": [_account(account, entry) for account in entry["accounts"]],
        **_fields(entry["args"], "args"),
        **({"returns": _type(entry["returns"])} if entry.get("returns") else {}),
    }


def _account(entry: _Entry, instruction: _Entry) -> _Entry:
    name = _snake_case(entry["name"])
    if "accounts" in entry:
        inner = [_account(each, instruction) for each in entry["accounts"]]
        return {"name": name, "accounts": inner}
    # Shank's first spelling came before the program's address stood for an absent account.
    is_left_out = instruction.get("legacyOptionalAccountsStrategy") or (
        entry.get("optional") and not instruction.get("defaultOptionalAccounts")
    )
    return {
        "name": name,
        "writable": entry["isMut"],
        "signer": entry["isSigner"],
        "optional": entry.get("isOptional") or entry.get("optional", False),
        "left_out_if_absent": is_left_out,
        "may_sign": entry.get("isOptionalSigner", False),
    }


def _fields(fields: Any, key: str = "fields") -> _Entry:
    converted = [
        {**field, "name": _snake_case(field["name"]), "type": _type(field["type"])}
        if isinstance(field, dict) and "name" in field
        else _type(field)
        for field in fields or ()
    ]
    return {key: converted}


def _definition(entry: _Entry) -> _Entry:
    shape = entry["type"]
    if shape["kind"] == "alias":
        shape = {"kind": "type", "alias": _type(shape["value"])}
    elif shape["kind"] == "enum":
        variants = [{**each, **_fields(each.get("fields"))} for each in shape["variants"]]
        shape = {**shape, "variants": variants}
    else:
        shape = {**shape, **_fields(shape.get("fields"))}
    generics = [{"kind": "type", "name": name} for name in entry.get("generics", ())]
    return {**entry, "generics": generics, "type": shape}


def _type(type: Any) -> Any:
    match type:
        case "publicKey":
            return "pubkey"
        case {"defined": str(name)}:
            return {"defined": {"name": name}}
        case {"definedWithTypeArgs": {"name": name, "args": arguments}}:
            generics = [
                {"kind": "const", "value": each["value"]}
                if "value" in each
                else {"kind": "type", "type": _type(each.get("type", each))}
                for each in arguments
            ]
            return {"defined": {"name": name, "generics": generics}}
        case {"genericLenArray": [item, length]}:
            return {"array": [_type(item), {"generic": length}]}
        case {"generic": _}:
            return type
        case dict():
            return {key: _type(value) for key, value in type.items()}
        case list():
            return [_type(item) for item in type]
    return type
