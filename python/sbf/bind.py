"""`sbf bind`: turns another program's Anchor IDL into a module that kernels call it through.

An IDL may come from anyone, so nothing in it reaches the module as code: names have to be
identifiers, and all else is written as a literal.
"""

import json
import keyword
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from sbf import accounts as account_types
from sbf.diagnostics import CompileError
from sbf.pubkey import Pubkey

Entry = Mapping[str, Any]

_NUMBER = re.compile(r"[ui](8|16|32|64|128|256)|f32|f64")
_IMPORTS = {
    "enum": ("Enum",),
    "typing": ("Annotated", "Literal"),
    "sbf": (
        *("Account", "Array", "Bytes", "ProgramAccount", "Pubkey", "String", "Vec"),
        *("cpi", "external_account", "f32", "f64"),
        *(f"i{8 << n}" for n in range(6)),
        "struct",
        *(f"u{8 << n}" for n in range(6)),
    ),
}
_RESERVED = {name for names in _IMPORTS.values() for name in names}
_RESERVED |= {"PROGRAM_ID", "MAX_LENGTH", "bool", "bytes", "str", "tuple"}
_MAX_LENGTH = 64
_LINE_LENGTH = 100


class _Unsupported(Exception):
    """A type that the language cannot spell."""


def bind(path: Path) -> tuple[str, list[str]]:
    """The module's text, and what had to be left out of it."""
    try:
        idl = json.loads(path.read_bytes())
        if "address" not in idl:
            raise ValueError("it has no address; convert an old one with 'anchor idl convert'")
        binder = _Binder(idl)
        return binder.module(), binder.omissions
    except OSError as error:
        raise CompileError(f"sbf: error: cannot read '{path}': {error.strerror}") from None
    except json.JSONDecodeError as error:
        raise CompileError.at(path, error.lineno, error.colno, error.msg.lower()) from None
    except KeyError as error:
        cause = f"{error} is missing"
    except RecursionError:
        cause = "a type contains itself"
    except (ValueError, TypeError, AttributeError) as error:
        cause = str(error)
    raise CompileError(f"{path}:1:1: error: not an Anchor IDL: {cause}")


def _identifier(name: str, taken: set[str]) -> str:
    """Claims `name` in `taken`, with as many underscores after it as it needs to be free."""
    if not re.fullmatch(r"[A-Za-z_][\w:]*", name, re.ASCII):
        raise ValueError(f"{name!r} is not a name")
    name = re.sub("^_+", "x_", name.replace("::", "_").replace(":", "_"))
    while keyword.iskeyword(name) or name in taken:
        name += "_"
    taken.add(name)
    return name


def _camel_case(text: str) -> str:
    return "".join(map(str.capitalize, re.findall("[A-Za-z0-9]+", text)))


def _docstring(entry: Entry) -> list[str]:
    text = json.dumps(" ".join(entry.get("docs", ())).strip(), ensure_ascii=False)
    return [f'    ""{text}""'] if text != '""' else []


def _bytes(values: Iterable[int]) -> str:
    return f'bytes.fromhex("{bytes(list(values)).hex()}")'


def _bracket(start: str, items: list[str], end: str) -> list[str]:
    """On one line if that fits, and otherwise one item a line."""
    if len(line := f"{start}{', '.join(items)}{end}") <= _LINE_LENGTH:
        return [line]
    margin = start[: len(start) - len(start.lstrip())]
    return [start, *(f"{margin}    {item.removesuffix(',')}," for item in items), margin + end]


def _flatten(accounts: Iterable[Entry], prefix: str = "") -> Iterator[tuple[str, Entry]]:
    for account in accounts:
        if "accounts" in account:
            yield from _flatten(account["accounts"], f"{prefix}{account['name']}_")
        else:
            yield prefix + account["name"], account


class _Binder:
    def __init__(self, idl: Entry) -> None:
        self.idl = idl
        self.definitions = {entry["name"]: entry for entry in idl.get("types", ())}
        self.names = set(_RESERVED)
        self.classes: dict[str, str] = {}
        self.blocks: list[list[str]] = []
        self.omissions: list[str] = []
        self.program = _identifier(_camel_case(idl["metadata"]["name"] + " program"), self.names)

    def module(self) -> str:
        self.blocks.append(
            [f"class {self.program}(ProgramAccount):", "    ADDRESSES = (PROGRAM_ID,)"]
        )
        for account in self.idl.get("accounts", ()):
            self.blocks.append(self.account(account))
        for instruction in self.idl["instructions"]:
            try:
                self.blocks.append(self.instruction(instruction))
            except _Unsupported as error:
                self.omissions.append(f"instruction {instruction['name']}, which needs {error}")
        body = "\n\n\n".join("\n".join(block) for block in self.blocks)

        used = set(re.findall(r"\w+", body)) | {"Pubkey"}
        lines = [
            f'"""The accounts and instructions of {self.program}, written by `sbf bind`."""',
            "",
        ]
        for module, names in _IMPORTS.items():
            if needed := [name for name in names if name in used]:
                lines += [""] if module == "sbf" and lines[-1] else []
                plain = f"from {module} import {', '.join(needed)}"
                long = _bracket(f"from {module} import (", needed, ")")
                lines += [plain] if len(plain) <= _LINE_LENGTH else long
        lines += ["", f'PROGRAM_ID = Pubkey("{Pubkey(self.idl["address"])}")']
        if "MAX_LENGTH" in used:
            lines += [
                "# An IDL does not bound its strings and vectors.",
                f"MAX_LENGTH = {_MAX_LENGTH}",
            ]
        return "\n".join([*lines, "", "", body, ""])

    def account(self, account: Entry) -> list[str]:
        definition = self.definitions[account["name"]]
        name = _identifier(account["name"], self.names)
        body = _docstring(definition)
        try:
            # Whatever follows, the fields so far can be read in place.
            for line in self.fields(definition, set(dir(account_types.Account))):
                body.append(line)
        except _Unsupported as error:
            self.omissions.append(f"the last fields of account {name}, which need {error}")
        tag = _bytes(account["discriminator"])
        decorator = f"@external_account(PROGRAM_ID, discriminator={tag})"
        return [decorator, f"class {name}(Account):", *(body or ["    pass"])]

    def fields(self, definition: Entry, taken: set[str]) -> Iterator[str]:
        if definition["type"]["kind"] != "struct" or definition.get("generics"):
            raise _Unsupported(f"{definition['name']}, which is not a plain struct")
        if definition.get("serialization", "borsh") not in ("borsh", "bytemuck") and not (
            definition.get("repr", {}).get("packed")
        ):
            raise _Unsupported(f"the unknown layout of {definition['name']}")
        taken |= _RESERVED
        for position, field in enumerate(definition["type"].get("fields", ())):
            if not (isinstance(field, dict) and "name" in field):
                field = {"name": f"field{position}", "type": field}
            yield f"    {_identifier(field['name'], taken)}: {self.type(field['type'])}"

    def instruction(self, instruction: Entry) -> list[str]:
        types = [
            self.alias(self.type(argument["type"], is_argument=True), instruction, argument["name"])
            for argument in instruction["args"]
        ]
        if returns := instruction.get("returns"):
            returns = self.alias(self.type(returns), instruction, "result")
        name = _identifier(instruction["name"], self.names)
        taken = _RESERVED | {*self.classes.values(), *types, str(returns), self.program}
        parameters, metas = [], []
        accounts = list(_flatten(instruction["accounts"]))
        if any(account.get("optional") for _, account in accounts):
            program = _identifier("program", taken)
            parameters.append(f"{program}: {self.program}")
        for spelled, account in accounts:
            spelled = _identifier(spelled, taken)
            roles = [role for role in ("writable", "signer") if account.get(role)]
            meta = f"cpi.{'_'.join(roles) or 'readonly'}({spelled})"
            if account.get("optional"):
                parameters.append(f"{spelled}: Account | None")
                metas.append(f"cpi.readonly({program}) if {spelled} is None else {meta}")
            else:
                parameters.append(f"{spelled}: Account")
                metas.append(meta)
        parts = [_bytes(instruction["discriminator"])]
        for argument, type in zip(instruction["args"], types, strict=True):
            spelled = _identifier(argument["name"], taken)
            parameters.append(f"{spelled}: {type}")
            parts.append(f"cpi.encode({type}, {spelled})")

        passed, data = _identifier("accounts", taken), _identifier("data", taken)
        return [
            f"@cpi.instruction(PROGRAM_ID, discriminator={parts[0]})",
            *_bracket(f"def {name}(", parameters, f") -> {returns or None}:"),
            *_docstring(instruction),
            *_bracket(f"    {passed} = (", [f"{metas[0]},"] if len(metas) == 1 else metas, ")"),
            *_bracket(f"    {data} = [", parts, "]"),
            f'    cpi.invoke(PROGRAM_ID, {passed}, b"".join({data}))',
            *([f"    return cpi.returned(PROGRAM_ID, {returns})"] if returns else []),
        ]

    def alias(self, type: str, instruction: Entry, role: str) -> str:
        """A name for a type, since a kernel cannot compute one."""
        if type.isidentifier():
            return type
        name = _identifier(_camel_case(f"{instruction['name']} {role}"), self.names)
        self.blocks.append([f"{name} = {type}"])
        return name

    def type(self, type: Any, is_argument: bool = False, is_fixed: bool = False) -> str:
        if is_fixed and self.varies(type):
            raise _Unsupported("an array, vector or option of items that vary in length")
        match type:
            case "pubkey":
                return "Pubkey"
            case str() if type == "bool" or _NUMBER.fullmatch(type):
                return type
            case "string":
                return "str" if is_argument else "Annotated[String, MAX_LENGTH]"
            case "bytes":
                return "bytes" if is_argument else "Annotated[Vec[u8], MAX_LENGTH]"
            case {"array": ["u8", int(length)]}:
                return f"Bytes[Literal[{length}]]"
            case {"array": [item, int(length)]}:
                return f"Array[{self.type(item, is_fixed=True)}, Literal[{length}]]"
            case {"vec": item}:
                return f"Annotated[Vec[{self.type(item, is_fixed=True)}], MAX_LENGTH]"
            case {"option": item}:
                return f"{self.type(item, is_fixed=True)} | None"
            case {"defined": {"name": name}}:
                definition = self.definitions[name]
                if definition["type"]["kind"] == "type":
                    return self.type(definition["type"]["alias"], is_argument)
                return self.classes.get(name) or self.define(definition)
        raise _Unsupported(f"the type {json.dumps(type)}")

    def varies(self, type: Any) -> bool:
        match type:
            case "string" | "bytes" | {"vec": _} | {"option": _}:
                return True
            case {"array": [inner, _]} | {"alias": inner} | {"type": inner}:
                return self.varies(inner)
            case {"fields": fields}:
                return any(map(self.varies, fields))
            case {"defined": {"name": name}}:
                return self.varies(self.definitions[name])
        return False

    def define(self, definition: Entry) -> str:
        if definition["type"]["kind"] == "enum":
            variants = definition["type"]["variants"]
            if any(variant.get("fields") for variant in variants):
                raise _Unsupported(f"{definition['name']}, an enum with fields")
            taken = {"name", "value", "mro"}
            body = [f"    {_identifier(v['name'], taken)} = {i}" for i, v in enumerate(variants)]
            header = "class {}(Enum):"
        else:
            body, header = list(self.fields(definition, set())), "@struct\nclass {}:"
        name = self.classes[definition["name"]] = _identifier(definition["name"], self.names)
        self.blocks.append([header.format(name), *_docstring(definition), *(body or ["    pass"])])
        return name
