"""`sbf bind`: turns another program's Anchor IDL into a module that kernels call it through.

An IDL may come from anyone, so nothing in it reaches the module as code: names are made
identifiers, and all else is written as a literal.
"""

import ast
import contextlib
import json
import math
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from sbf.accounts import Account
from sbf.idl import NUMBER, Entry, reading
from sbf.idl.classes import (
    IMPORTS,
    Speller,
    Unsupported,
    bracket,
    camel_case,
    docstring,
    has_c_layout,
    identifier,
    is_zero_copy,
    spell_bytes,
)
from sbf.pubkey import Pubkey


def bind(path: Path, address: Pubkey | None = None) -> tuple[str, list[str]]:
    """The module's text, and what in the IDL has no layout that a kernel could use."""
    with reading(path) as idl:
        if address is None and "address" not in idl:
            raise ValueError("it has no address; give one with --address")
        binder = _Binder(idl)
        return binder.module(address or Pubkey(idl["address"])), binder.omissions


class _Binder:
    def __init__(self, idl: Entry) -> None:
        self.idl = idl
        self.speller = Speller(idl)
        self.blocks = self.speller.blocks
        self.omissions: list[str] = []
        self.groups: dict[tuple[str, ...], str] = {}
        self.program = self.speller.new_name(camel_case(idl["metadata"]["name"] + " program"))

    def module(self, address: Pubkey) -> str:
        idl, speller = self.idl, self.speller
        speller.add(self.program, "class {}(ProgramAccount):", ["    ADDRESSES = (PROGRAM_ID,)"])
        for account in idl.get("accounts", ()):
            self.account(account)
        for name, definition in speller.types.definitions.items():
            if name not in speller.accounts and not definition.get("generics"):
                with self.unless_unsupported(f"the type {name}"):
                    speller.spell({"defined": {"name": name}}, is_zero_copy(definition))
        calls = [self.instruction(instruction) for instruction in idl["instructions"]]
        # Last, so that no parameter has to avoid their names.
        for call, instruction in zip(calls, idl["instructions"], strict=True):
            call[1] = call[1].replace("def ", f"def {speller.new_name(instruction['name'])}", 1)
        constants = [line for entry in idl.get("constants", ()) for line in self.constant(entry)]
        blocks = [constants, *self.blocks, self.errors(), *calls]
        body = "\n\n\n".join("\n".join(block) for block in blocks if block)

        nodes = ast.walk(ast.parse(body))
        used = {"Pubkey", *(node.id for node in nodes if isinstance(node, ast.Name))}
        lines = [f'"""A client of {self.program}, written by `sbf bind`."""', ""]
        for module, names in IMPORTS.items():
            if needed := [name for name in names if name in used]:
                lines += [""] if module == "sbf" and lines[-1] else []
                wrapped = bracket(f"from {module} import (", needed, ")")
                lines += wrapped if wrapped[1:] else [f"from {module} import {', '.join(needed)}"]
        lines += ["", f'PROGRAM_ID = Pubkey("{address}")']
        return "\n".join([*lines, *["", ""] * (not constants), body, ""])

    @contextlib.contextmanager
    def unless_unsupported(self, part: str) -> Iterator[None]:
        try:
            yield
        except Unsupported as error:
            self.omissions.append(f"{part}, because of {error}")

    def constant(self, constant: Entry) -> list[str]:
        value = _literal(constant["type"], constant["value"])
        name = self.speller.new_name(constant["name"])
        return [f"{name}: Final = {value}", *docstring(constant.get("docs", ()), "")]

    def errors(self) -> list[str]:
        """In a class of their own, or they would count as errors of the importing program."""
        lines, taken = [], {"errors"}
        for error in self.idl.get("errors", ()):
            lines += ["", f"    class {identifier(error['name'], taken)}(errors.ProgramError):"]
            lines += [
                *docstring([error.get("msg") or ""], " " * 8),
                f"        code = {error['code']:d}",
            ]
        return ["class Errors:", *lines[1:]] if lines else []

    def account(self, account: Entry) -> None:
        definition = self.speller.types.definitions[account["name"]]
        name, shape = self.speller.own[account["name"]], definition["type"]
        if shape["kind"] != "struct":
            shape = {"fields": [{"name": "value", "type": {"defined": {"name": account["name"]}}}]}
        body, layout = docstring(definition.get("docs", ())), ""
        with self.unless_unsupported(f"the last fields of account {name}"):
            if definition.get("generics"):
                raise Unsupported("the arguments of its generics")
            in_memory = is_zero_copy(definition)
            if in_memory and has_c_layout(definition):
                layout = ', layout="c"'
            # Whatever follows, the fields so far can be read in place.
            for line in self.speller.fields(shape, in_memory, dir(Account)):
                body.append(line)
        tag = account["discriminator"]
        if not tag:
            self.omissions.append(
                f"a check that an account is a {name}, because of its missing discriminator; "
                "test its first field or its seeds"
            )
        kind = f"discriminator={spell_bytes(tag)}" if tag else "may_be_longer=True"
        header = f"@external_account(PROGRAM_ID, {kind})\nclass {{}}(Account{layout}):"
        self.speller.add(name, header, body)

    def members(self, accounts: Iterable[Entry], taken: set[str]) -> tuple[list[str], list[Any]]:
        """Their declarations, and the path and the entry of each account among them."""
        declared, paths = [], []
        for account in accounts:
            if "accounts" not in account:
                name = identifier(account["name"], taken)
                declared.append(f"{name}: Account" + " | None" * bool(account.get("optional")))
                paths.append((name, account))
                continue
            fields, inner = self.members(account["accounts"], {*self.speller.names, *dir(tuple)})
            if not fields:
                continue
            if (key := (account["name"], *fields)) not in self.groups:
                name = self.speller.new_name(camel_case(f"{account['name']} accounts"))
                body = [f"    {field}" for field in fields]
                self.groups[key] = self.speller.add(name, "class {}(NamedTuple):", body)
            name = identifier(account["name"], taken)
            declared.append(f"{name}: {self.groups[key]}")
            paths += [(f"{name}.{path}", entry) for path, entry in inner]
        return declared, paths

    def meta(self, path: str, account: Entry) -> str:
        roles = [role for role in ("writable", "signer") if account.get(role)]
        flags = "".join(f", is_{role}=True" for role in roles)
        flags += ", may_sign=True" * bool(account.get("may_sign"))
        if account.get("optional") and not account.get("left_out_if_absent"):
            return f"cpi.optional({path}, {self.program}{flags})"
        if account.get("optional") or account.get("may_sign"):
            return f"*cpi.given({path}{flags})"
        return f"cpi.{'_'.join(roles) or 'readonly'}({path})"

    def instruction(self, instruction: Entry) -> list[str]:
        """The function, as yet without its name."""
        label, types, returns = identifier(instruction["name"], set()), [], None
        for argument in instruction["args"]:
            types.append("")
            with self.unless_unsupported(
                f"the type of {label}'s {argument['name']!r} (now Borsh bytes)"
            ):
                types[-1] = self.speller.spell(argument["type"])
        if instruction.get("returns"):
            with self.unless_unsupported(f"the result of {label}"):
                returns = self.speller.spell(instruction["returns"])

        taken = set(self.speller.names)
        parameters, accounts = self.members(instruction["accounts"], taken)
        metas = [self.meta(path, account) for path, account in accounts]
        parts = [spell_bytes(instruction["discriminator"])]
        for argument, type in zip(instruction["args"], types, strict=True):
            name = identifier(argument["name"], taken)
            parameters.append(f"{name}: {type or 'RawData'}")
            parts.append(f"cpi.encode({type}, {name})" if type else name)
        rest, passed, data, result = (
            identifier(name, taken) for name in ("remaining", "accounts", "data", "result")
        )
        ending = [f"    {result}: {returns} = cpi.returned(PROGRAM_ID, {returns})"]
        parameters.append(f"{rest}: Remaining | None = None")
        return [
            f"@cpi.instruction(PROGRAM_ID, discriminator={parts[0]})",
            *["def (", *(f"    {parameter}," for parameter in parameters), f") -> {returns}:"],
            *docstring(instruction.get("docs", ())),
            *bracket(f"    {passed} = (", [f"{metas[0]},"] if len(metas) == 1 else metas, ")"),
            *bracket(f"    {data} = [", parts, "]"),
            f'    cpi.invoke(PROGRAM_ID, {passed}, b"".join({data}), {rest})',
            *([*ending, f"    return {result}"] if returns else []),
        ]


def _literal(type: Any, text: str) -> str:
    """A constant is Rust's debug output. One that is no plain value stays that text."""
    with contextlib.suppress(ValueError, TypeError):
        match type:
            case "pubkey":
                return f'Pubkey("{Pubkey(text)}")'
            case "f32" | "f64" if math.isfinite(float(text)):
                return repr(float(text))
            case str() if NUMBER.fullmatch(type):
                return str(int(text, 0))
            case "bytes" | {"array": ["u8", _]} | {"vec": "u8"}:
                return repr(bytes(list(json.loads(text))))
            case "bool" | "string":
                return repr(json.loads(text))
            case {"array": [item, _]} | {"vec": item} if isinstance(item, str):
                items = re.findall(r'"(?:\\.|[^"\\])*"|[^][,\s]+', text)
                return f"({''.join(f'{_literal(item, each)}, ' for each in items).rstrip()})"
    return repr(str(text))
