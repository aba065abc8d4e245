"""`--compatible-with`: what in a new IDL would break the accounts or clients of a deployed one."""

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from sbf.diagnostics import CompileError
from sbf.idl import Entry, Types, fields_of, flatten_accounts, reading, spell, split_path

_MIGRATE = (
    "; raise its version, keep the old class in earlier={...}, and write a @program.migration"
)

Place = tuple[int, int]
"""How many fields of varying size lie before a field, and how many bytes after the last of them."""


def check_compatible(old_path: Path, new: Entry | None) -> str:
    """Raises a `CompileError` that names every break. Gives warnings about what is only renamed."""
    if new is None:
        raise CompileError("sbf: error: --compatible-with needs a source that declares a Program")
    with reading(old_path) as old:
        comparison = _Comparison(old, new)
        comparison.run()
    warnings = [f"sbf: warning: since '{old_path}', {text}\n" for text in comparison.warnings]
    errors = [f"sbf: error: incompatible with '{old_path}': {text}\n" for text in comparison.breaks]
    if errors:
        raise CompileError("".join(errors + warnings).rstrip())
    return "".join(warnings)


def _names(entries: Sequence[Entry]) -> list[str]:
    return [entry["name"] for entry in entries]


def _is_spare(field: Entry) -> bool:
    """A single number named `reserved` may well be an amount."""
    is_array = isinstance(field["type"], dict) and "array" in field["type"]
    return is_array and bool(re.fullmatch(r"_*(reserved|padding)[_\d]*", field["name"]))


def _reference(entry: Entry) -> Entry:
    return {"defined": {"name": entry["name"]}}


def _places(types: Types, fields: Sequence[Entry], start: int) -> list[Place]:
    """Where each field starts, and then where the last ends."""
    places = [(0, start)]
    for field in fields:
        varying, offset = places[-1]
        size = types.size(field["type"])
        places.append((varying + 1, 0) if size is None else (varying, offset + size))
    return places


def _spell_place(place: Place) -> str:
    varying, offset = place
    return f"offset {offset}" + f" after {varying} of varying size" * bool(varying)


def _spell_seeds(account: Entry) -> str:
    pda = account.get("pda", {"seeds": []})
    seeds = [*pda["seeds"], *([pda["program"]] if "program" in pda else [])]
    return f"({', '.join(repr(seed.get('path') or bytes(seed['value'])) for seed in seeds)})"


class _Comparison:
    def __init__(self, old: Entry, new: Entry) -> None:
        self.old, self.new = old, new
        self.old_types, self.new_types = Types(old), Types(new)
        self.breaks: list[str] = []
        self.warnings: list[str] = []
        self.compared: set[str] = set()
        self.renamed_fields: dict[str, str] = {}

    def run(self) -> None:
        if self.old.get("address", self.new["address"]) != self.new["address"]:
            self.breaks.append(
                f"the program's address changes from {self.old['address']} to {self.new['address']}"
            )
        for old, new in self.pair("account", self.old.get("accounts", ())):
            count = len(self.breaks)
            self.account(old, new)
            if len(self.breaks) > count:
                self.breaks[-1] += _MIGRATE
        for old, new in self.pair("instruction", self.old["instructions"]):
            self.instruction(old, new)
        for old, new in self.pair("event", self.old.get("events", ())):
            where = f"event '{old['name']}'"
            self.types(_reference(old), _reference(new), where, may_grow=True)
        self.errors()

    def pair(self, kind: str, entries: Sequence[Entry]) -> Iterator[tuple[Entry, Entry]]:
        """Each old entry, with the new one that has its discriminator."""
        by_tag = {bytes(entry["discriminator"]): entry for entry in self.new[f"{kind}s"]}
        tags = {entry["name"]: tag for tag, entry in by_tag.items()}
        for old in entries:
            name, tag = old["name"], bytes(old["discriminator"])
            new = by_tag.get(tag)
            if new and (new["name"] == name or name in self.later_versions(kind, new)):
                yield old, new
            elif name in tags:
                self.breaks.append(
                    f"the discriminator of {kind} '{name}' changes from {tag.hex()} "
                    f"to {tags[name].hex()}"
                )
            elif new:
                self.warnings.append(f"{kind} '{name}' is renamed to '{new['name']}'")
                yield old, new
            elif kind == "event":
                self.warnings.append(f"event '{name}' is removed")
            elif kind == "account" and "migrates_to" in self.old_types.definitions[name]:
                self.breaks.append(
                    f"the earlier version '{name}' is removed, so accounts that still have the "
                    f"discriminator {tag.hex()} could never be migrated"
                )
            else:
                self.breaks.append(
                    f"{kind} '{name}' is removed: no {kind} has its discriminator {tag.hex()}"
                )

    def later_versions(self, kind: str, entry: Entry) -> Iterator[str]:
        name = entry["name"]
        while kind == "account" and (name := self.new_types.definitions[name].get("migrates_to")):
            yield name

    def in_order(
        self, kind: str, olds: Sequence[Entry], news: Sequence[Entry], where: str
    ) -> Iterator[tuple[Entry, Entry]]:
        """Each old item of a list whose positions are on the wire, with the new one there."""
        old_names, new_names = _names(olds), _names(news)
        for position, name in enumerate(old_names):
            other = new_names[position] if position < len(news) else None
            if name == other:
                yield olds[position], news[position]
            elif name in new_names:
                change = f"from {position} to {new_names.index(name)}"
                self.breaks.append(
                    f"{where}: the number of enum variant '{name}' changes {change}"
                    if kind == "enum variant"
                    else f"{where}: the order of {kind}s changes: '{name}' moves {change}"
                )
            elif other is None or other in old_names:
                self.breaks.append(f"{where}: {kind} '{name}' is removed")
            else:
                self.warnings.append(f"{where}: {kind} '{name}' is renamed to '{other}'")
                yield olds[position], news[position]

    def account(self, old: Entry, new: Entry) -> None:
        where, count = f"account '{old['name']}'", len(self.breaks)
        self.types(_reference(old), _reference(new), where, start=len(old["discriminator"]))
        was, now = self.old_types.definitions[old["name"]], self.new_types.definitions[new["name"]]
        limits = dict(now.get("capacities", ()))
        for path, capacity in was.get("capacities", ()):
            renamed = ".".join(self.renamed_fields.get(name, name) for name in path.split("."))
            if (less := limits.get(path, limits.get(renamed, capacity))) < capacity:
                self.breaks.append(
                    f"{where}: the capacity of '{path}' shrinks from {capacity} to {less}"
                )
        # A version that is only migrated needs no room to grow.
        if len(self.breaks) > count or "space" not in now or "migrates_to" in now:
            return
        if "space" not in was:
            self.warnings.append(
                f"{where}: the old size is unknown, and accounts with under {now['space']} bytes "
                "of fields need a migration"
            )
        elif now["space"] > was["space"]:
            self.breaks.append(
                f"{where}: its size grows from {was['space']} to {now['space']} bytes"
            )

    def instruction(self, old: Entry, new: Entry) -> None:
        where = f"instruction '{old['name']}'"
        olds, news = flatten_accounts(old["accounts"]), flatten_accounts(new["accounts"])
        accounts = list(self.in_order("account", olds, news, where))
        arguments = list(self.in_order("argument", old["args"], new["args"], where))
        for kind, was, now in ("account", olds, news), ("argument", old["args"], new["args"]):
            if len(now) > len(was):
                added = ", ".join(repr(name) for name in _names(now) if name not in _names(was))
                self.breaks.append(
                    f"{where}: deployed clients do not pass the new {kind} {added}; "
                    "add another instruction instead"
                )
        renamed = {was["name"]: now["name"] for was, now in accounts + arguments}
        for was, now in accounts:
            self.requirements(was, now, renamed, f"{where}, account '{was['name']}'")
        for was, now in arguments:
            self.types(was["type"], now["type"], f"{where}, argument '{was['name']}'")
        if "returns" in old:
            self.types(old["returns"], new.get("returns"), f"{where}, result")

    def requirements(self, old: Entry, new: Entry, renamed: dict[str, str], where: str) -> None:
        for flag, demand in ("signer", "sign"), ("writable", "be writable"):
            if new.get(flag) and not old.get(flag):
                self.breaks.append(f"{where}: it now has to {demand}")
        if old.get("optional") and not new.get("optional"):
            self.breaks.append(f"{where}: it is no longer optional")
        if "address" in old and new.get("address", old["address"]) != old["address"]:
            self.breaks.append(
                f"{where}: its address changes from {old['address']} to {new['address']}"
            )

        def meaning(account: Entry, names: dict[str, str]) -> list[object]:
            pda = account.get("pda", {})
            seeds: list[object] = []
            for seed in *pda.get("seeds", ()), pda.get("program", {"path": ""}):
                root, fields = split_path(seed.get("path", ""), names)
                seeds.append((seed.get("value"), names.get(root, root), fields))
            return seeds

        if "spec" not in self.old["metadata"]:
            return  # The legacy form does not say what the seeds are.
        if meaning(old, renamed) != meaning(new, {name: name for name in renamed.values()}):
            self.breaks.append(
                f"{where}: its seeds change from {_spell_seeds(old)} to {_spell_seeds(new)}"
            )

    def errors(self) -> None:
        olds = {error["name"]: error["code"] for error in self.old.get("errors", ())}
        codes = {error["name"]: error["code"] for error in self.new["errors"]}
        names = {code: name for name, code in codes.items()}
        for name, code in olds.items():
            if codes.get(name, code) != code:
                self.breaks.append(
                    f"the number of error '{name}' changes from {code} to {codes[name]}; "
                    "declare new errors last"
                )
            elif name not in codes and code in names and names[code] not in olds:
                self.warnings.append(f"error '{name}' ({code}) is renamed to '{names[code]}'")

    def types(self, old: Any, new: Any, where: str, start: int = 0, may_grow: bool = False) -> None:
        old, new = self.old_types.unalias(old), self.new_types.unalias(new)
        match old, new:
            case {"defined": was}, {"defined": now}:
                # A type may contain itself, and one report of a change is enough.
                if (key := json.dumps([was, now, may_grow])) in self.compared:
                    return
                self.compared.add(key)
                shapes = self.old_types.definition(was), self.new_types.definition(now)
                before, after = (shape["type"] for shape in shapes)
                if before["kind"] == after["kind"] == "struct":
                    return self.record(before, after, where, start, may_grow)
                if before["kind"] == after["kind"] == "enum":
                    variants = before["variants"], after["variants"]
                    for one, other in self.in_order("enum variant", *variants, where):
                        self.record(one, other, f"{where}, variant '{one['name']}'", 1, False)
                    return
            case {"array": [was, length]}, {"array": [now, same]} if length == same:
                return self.types(was, now, where)
            case ({"vec": was}, {"vec": now}) | ({"option": was}, {"option": now}):
                return self.types(was, now, where)
            case ("bytes", {"vec": "u8"}) | ({"vec": "u8"}, "bytes"):
                return
            case _ if old == new:
                return
        self.breaks.append(f"{where}: its type changes from {spell(old)} to {spell(new)}")

    def record(self, old: Entry, new: Entry, where: str, start: int, may_grow: bool) -> None:
        olds, news = fields_of(old), fields_of(new)
        *old_places, old_end = _places(self.old_types, olds, start)
        *new_places, new_end = _places(self.new_types, news, start)
        by_name = dict(zip(_names(news), zip(news, new_places, strict=True), strict=True))
        known = set(_names(olds))
        added = {place: field for field, place in by_name.values() if field["name"] not in known}
        count = len(self.breaks)
        for field, place in zip(olds, old_places, strict=True):
            name = field["name"]
            if _is_spare(field):
                continue  # New fields may take its zeros.
            now, new_place = by_name.get(name, (added.get(place), place))
            if now is None or _is_spare(now):
                self.breaks.append(f"{where}: field '{name}' is removed")
            elif new_place != place:
                self.breaks.append(
                    f"{where}: field '{name}' moves from {_spell_place(place)} "
                    f"to {_spell_place(new_place)}"
                )
            else:
                if now["name"] != name:
                    self.renamed_fields[name] = now["name"]
                    self.warnings.append(f"{where}: field '{name}' is renamed to '{now['name']}'")
                self.types(field["type"], now["type"], f"{where}, field '{name}'")
        if len(self.breaks) == count and new_end != old_end and not may_grow:
            last = "".join(f", with '{f['name']}'" for at, f in added.items() if at >= old_end)
            self.breaks.append(
                f"{where}: its size changes: its end moves from {_spell_place(old_end)} "
                f"to {_spell_place(new_end)}{last}"
            )
