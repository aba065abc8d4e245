"""Calls a program's instructions by name, knowing nothing of it but its IDL."""

import base64
import functools
import linecache
import os
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from solders.instruction import AccountMeta, Instruction
from solders.pubkey import Pubkey

import sbf
from sbf import errors
from sbf.borsh import Codec, Struct
from sbf.testing.addresses import Resolver
from sbf.testing.outcome import Outcome
from sbf.testing.vm import VM, readonly

_PLACE = re.compile(r"error at (.*):(\d+)")


class InstructionError(Exception):
    """An instruction failed. The text shows the lines of the program that led there."""

    def __init__(self, name: str, outcome: Outcome, text: str) -> None:
        super().__init__(text)
        self.name = name
        """The program's name for the error, or else the runtime's."""
        self.code = outcome.code
        self.outcome = outcome


@dataclass(frozen=True)
class Receipt:
    """What an instruction did."""

    value: Any
    """Its result, decoded."""
    events: list[Struct]
    accounts: Struct
    """The address of each account by name, with those that were filled in."""
    outcome: Outcome

    @property
    def compute_units(self) -> int:
        return self.outcome.compute_units


class Client:
    """Builds a program and installs it. Each of its instructions is then a method."""

    def __init__(self, vm: VM, source: str | os.PathLike[str], **options: Any) -> None:
        """The options are those of `sbf.compile`."""
        self.vm = vm
        self._build = functools.cache(
            functools.partial(sbf.compile, Path(source).resolve(), **options)
        )
        output = self._build()
        if output.idl is None:
            raise ValueError(f"{os.fspath(source)} defines no Program")
        self.idl: Mapping[str, Any] = output.idl
        self._elf = output.bytes
        self.address = vm.load(self._elf, Pubkey.from_string(self.idl["address"]))
        self.codec = Codec(self.idl.get("types", ()), make_key=Pubkey)

    def on(self, vm: VM) -> "Client":
        """Installs the program in another VM, without building it again."""
        other = object.__new__(Client)
        vars(other).update(vars(self), vm=vm)
        vm.load(self._elf, self.address)
        return other

    def __getattr__(self, name: str) -> Callable[..., Receipt]:
        self._find("instructions", name, AttributeError)
        return functools.partial(self.call, name)

    def call(
        self, name: str, /, remaining: Iterable[AccountMeta | Pubkey] = (), **values: Any
    ) -> Receipt:
        """Runs an instruction on accounts and arguments given by name.

        Raises `InstructionError` if it fails.
        """
        __tracebackhide__ = True
        entry = self._find("instructions", name)
        instruction = self.instruction(name, remaining, **values)
        outcome = self.vm.send([instruction])
        if not outcome.ok:
            raise self._explain(instruction, outcome)
        returns = entry.get("returns")
        value = returns and self.codec.decode(returns, outcome.return_data, "result")
        pairs = zip(entry["accounts"], instruction.accounts, strict=False)
        accounts = Struct(name, ((account["name"], meta.pubkey) for account, meta in pairs))
        return Receipt(value, self.events(outcome), accounts, outcome)

    def instruction(
        self, name: str, /, remaining: Iterable[AccountMeta | Pubkey] = (), **values: Any
    ) -> Instruction:
        """What `call` would send. An account given as an `AccountMeta` keeps its own flags."""
        entry = self._find("instructions", name)
        known = {item["name"] for item in entry["accounts"] + entry["args"]}
        if unknown := sorted(values.keys() - known):
            raise TypeError(f"{name} has no account or argument '{unknown[0]}'")
        data = bytes(entry["discriminator"])
        for argument in entry["args"]:
            if (key := argument["name"]) not in values:
                raise TypeError(f"{name} needs the argument '{key}'")
            data += self.codec.encode(argument["type"], values[key], f"argument {key}")
        metas = Resolver(self, entry, values).resolve()
        metas += [readonly(item) if isinstance(item, Pubkey) else item for item in remaining]
        return Instruction(self.address, data, metas)

    def fetch(self, address: Pubkey) -> Struct:
        """Decodes an account of this program."""
        account = self.vm.account(address)
        found = self._decode("accounts", account.data) if account.owner == self.address else None
        if found is None:
            raise LookupError(f"{address} is no account of {self.idl['metadata']['name']}")
        return found

    def events(self, outcome: Outcome) -> list[Struct]:
        """The events that this program, and not one that it called, emitted."""
        running: list[str] = []
        events = []
        for line in outcome.logs:
            match line.split():
                case ["Program", "data:", data] if running[-1:] == [str(self.address)]:
                    events.append(self._decode("events", base64.b64decode(data)))
                case ["Program", "log:", *_]:
                    pass
                case ["Program", program, "invoke", _]:
                    running.append(program)
                case ["Program", _, "success" | "failed:", *_]:
                    running.pop()
        return [event for event in events if event is not None]

    def error_name(self, outcome: Outcome) -> str:
        """The program's name for the error in an outcome, or else the runtime's."""
        failures = (line.split()[1] for line in outcome.logs if line.split()[2:3] == ["failed:"])
        if next(failures, None) != str(self.address):
            return str(outcome.error)
        classes = (item for item in vars(errors).values() if isinstance(item, type))
        names = {getattr(item, "code", None): item.__name__ for item in classes}
        names.pop(None, None)
        names.update((error["code"], error["name"]) for error in self.idl.get("errors", ()))
        return names.get(outcome.code, str(outcome.error))

    def _find(self, section: str, name: str, error: type[Exception] = TypeError) -> Any:
        entries = {entry["name"]: entry for entry in self.idl.get(section, ())}
        if name not in entries:
            raise error(f"'{name}' is none of the program's {section}: {', '.join(entries)}")
        return entries[name]

    def _decode(self, section: str, data: bytes) -> Struct | None:
        for entry in self.idl.get(section, ()):
            if data.startswith(tag := bytes(entry["discriminator"])):
                type = {"defined": {"name": entry["name"]}}
                value = self.codec.decode(type, data[len(tag) :], entry["name"], whole=False)
                assert isinstance(value, Struct)
                return value
        return None

    def _explain(self, instruction: Instruction, outcome: Outcome) -> InstructionError:
        name = self.error_name(outcome)
        messages = {error["name"]: error.get("msg") for error in self.idl.get("errors", ())}
        reason = outcome.fault or messages.get(name)
        lines = [f"{name}: {reason}" if reason else name]
        for file, line in self._trace(instruction):
            lines += [f"  {file}:{line}", f"    {linecache.getline(file, line).strip()}"]
        return InstructionError(name, outcome, "\n".join([*lines, "Log:", *outcome.logs]))

    def _trace(self, instruction: Instruction) -> list[tuple[str, int]]:
        """Repeats a failed instruction on a build that logs where it fails. Outermost first."""
        self.vm.load(self._build(log_errors=True).bytes, self.address)
        try:
            messages = self.vm.simulate([instruction]).messages
        finally:
            self.vm.load(self._elf, self.address)
        places = (_PLACE.fullmatch(message) for message in reversed(messages))
        return list(dict.fromkeys((place[1], int(place[2])) for place in places if place))
