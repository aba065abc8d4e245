"""Calls a program's instructions by name, knowing nothing of it but its IDL."""

import base64
import linecache
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from solders.instruction import AccountMeta, Instruction
from solders.pubkey import Pubkey

import sbf
from sbf import errors
from sbf.advice import suggest
from sbf.binary import Binary
from sbf.borsh import Codec, Struct, Type
from sbf.compiler import File, Output
from sbf.diagnostics import read_json
from sbf.idl import flatten_accounts
from sbf.testing.addresses import Resolver, flatten_groups
from sbf.testing.outcome import Outcome
from sbf.testing.profile import Profile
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
    """What a transaction did."""

    value: Any
    """The result of its last instruction, decoded."""
    events: list[Struct]
    accounts: Struct
    """The address of each account by name, with those that were filled in."""
    outcome: Outcome

    @property
    def compute_units(self) -> int:
        return self.outcome.compute_units


class Client:
    """Builds a program and installs it. Each of its instructions is then a method."""

    def __new__(cls, vm: object = None, *_: object, **__: object) -> "Client":
        if isinstance(vm, str | Path):
            raise TypeError(f"a client needs a VM first; write Client(VM(), {str(vm)!r})")
        return super().__new__(cls)

    def __init__(
        self, vm: VM, source: File, *, idl: File | Mapping[str, Any] | None = None, **options: Any
    ) -> None:
        """The options are those of `sbf.compile`. A `.so` file is not built, and needs `idl`."""
        self.vm = vm
        self._open(Path(source).resolve(), idl, options)
        vm.load(self._program, self.address)

    def _open(
        self, source: Path, idl: File | Mapping[str, Any] | None, options: Mapping[str, Any]
    ) -> None:
        found = idl if idl is None or isinstance(idl, Mapping) else read_json(Path(idl))
        self._folder = source.parent
        self._program: Binary | Output
        if source.suffix == ".so":
            if options:
                raise TypeError(f"{source.name} is built already, so it takes no options but idl")
            self._program = Binary.read(source)
        else:
            self._program = sbf.compile(source, **options)
            found = found or self._program.idl
        if found is None:
            raise ValueError(
                f"{source.name} defines no Program; pass its IDL as idl=, or use vm.load and "
                "vm.invoke"
            )
        if "address" not in found:
            raise ValueError("the IDL has no address; convert an old one with 'anchor idl convert'")
        self.idl: Mapping[str, Any] = found
        self.address = Pubkey.from_string(found["address"])
        self.codec = Codec(found.get("types", ()), make_key=Pubkey)
        self.roles: dict[str, dict[Pubkey, None]] = {}
        """The addresses that instructions have accepted under each name."""

    def on(self, vm: VM) -> "Client":
        """Installs the program in another VM, without building it again."""
        other = object.__new__(Client)
        vars(other).update(vars(self), vm=vm, roles={})
        vm.load(self._program, self.address)
        return other

    def upgraded(
        self, source: File, *, idl: File | Mapping[str, Any] | None = None, **options: Any
    ) -> "Client":
        """Replaces the program through the loader, and returns a client of the new version."""
        other = object.__new__(Client)
        other.vm = self.vm
        other._open(Path(source).resolve(), idl, options)
        if other.address != self.address:
            raise ValueError(f"the new version is for {other.address}, and not {self.address}")
        self.vm.upgrade(other._program, self.address)
        return other

    def __getattr__(self, name: str) -> Callable[..., Receipt]:
        self._find("instructions", name, AttributeError)

        def method(*unnamed: object, **values: Any) -> Receipt:
            __tracebackhide__ = True
            if unnamed:
                raise TypeError(f"{name} takes keywords, as in {self._show_call(name)}")
            return self.call(name, **values)

        return method

    def _show_call(self, name: str) -> str:
        entry = self.describe(name)
        items = [item for item in entry["accounts"] + entry["args"] if "address" not in item]
        return f"{name}({', '.join(item['name'] + '=...' for item in items)})"

    def call(
        self, name: str, /, remaining: Iterable[AccountMeta | Pubkey] = (), **values: Any
    ) -> Receipt:
        """Runs an instruction on accounts and arguments given by name.

        Raises `InstructionError` if it fails.
        """
        __tracebackhide__ = True
        return self.transact([self.instruction(name, remaining, **values)])

    def profile(
        self, name: str, /, remaining: Iterable[AccountMeta | Pubkey] = (), **values: Any
    ) -> Profile:
        """Runs an instruction, and says where its compute units went, even if it fails."""
        before = self.vm.programs[self.address]
        if isinstance(self._program, Output):
            described = self._program.recipe.build(debug=True)
            self.vm.programs[self.address] = Binary(described.bytes, described.debug)
        try:
            instruction = self.instruction(name, remaining, **values)
            return self.vm.profile_transaction(self.address, [instruction])
        finally:
            self.vm.programs[self.address] = before

    def transact(self, instructions: Sequence[Instruction]) -> Receipt:
        """Runs instructions of any programs as one transaction, or raises `InstructionError`."""
        __tracebackhide__ = True
        outcome = self.vm.send(instructions)
        if not outcome.ok:
            raise self.explain(instructions, outcome)
        receipt = self.receipt(instructions, outcome)
        for name, address in flatten_groups(receipt.accounts).items():
            self.roles.setdefault(name, {})[address] = None
        return receipt

    def receipt(self, instructions: Sequence[Instruction], outcome: Outcome) -> Receipt:
        """Decodes the outcome of a transaction that succeeded."""
        accounts, entry = Struct("Accounts", ()), None
        for instruction in instructions:
            if entry := self._identify(instruction):
                named = flatten_accounts(entry["accounts"])
                for account, meta in zip(named, instruction.accounts, strict=False):
                    *groups, name = account["name"].split(".")
                    group = accounts
                    for part in groups:
                        if not isinstance(dict.get(group, part), Struct):
                            group[part] = Struct("Accounts", ())
                        group = group[part]
                    group[name] = meta.pubkey
        returns = entry and entry.get("returns")
        value = returns and self.codec.decode(returns, outcome.return_data, "result")
        return Receipt(value, self.events(outcome), accounts, outcome)

    def _identify(self, instruction: Instruction) -> Any:
        if instruction.program_id != self.address:
            return None
        return next(self._matching("instructions", instruction.data), None)

    def instruction(
        self, name: str, /, remaining: Iterable[AccountMeta | Pubkey] = (), **values: Any
    ) -> Instruction:
        """What `call` would send. An account given as an `AccountMeta` keeps its own flags."""
        entry = self.describe(name)
        known = {item["name"] for item in entry["accounts"] + entry["args"]}
        values = flatten_groups(values, keep=known)
        if unknown := sorted(values.keys() - known):
            advice = suggest(unknown[0], known) or f"; write {self._show_call(name)}"
            raise TypeError(f"{name} has no account or argument '{unknown[0]}'{advice}")
        data = bytes(entry["discriminator"])
        for argument in entry["args"]:
            if (key := argument["name"]) not in values:
                raise TypeError(f"{name} needs the argument '{key}'")
            data += self.codec.encode(argument["type"], values[key], f"argument {key}")
        metas = Resolver(self, entry, values).resolve()
        metas += [readonly(item) if isinstance(item, Pubkey) else item for item in remaining]
        return Instruction(self.address, data, metas)

    def describe(self, name: str) -> Mapping[str, Any]:
        """An instruction's entry in the IDL. An account in a group is named "group.account"."""
        entry = self._find("instructions", name)
        return {**entry, "accounts": flatten_accounts(entry["accounts"])}

    def fetch(self, address: Pubkey) -> Struct:
        """Decodes an account of this program."""
        if isinstance(address, str) and len(address) < 32:
            raise TypeError(f"fetch takes an address; for a type, write fetch_all({address!r})")
        name, body = self._open_account(address)
        found = self.codec.decode({"defined": {"name": name}}, body, name, whole=False)
        assert isinstance(found, Struct)
        return found

    def fetch_field(self, address: Pubkey, field: str) -> tuple[Any, Type]:
        """One field and its type, which is quick however much follows it."""
        return self.codec.decode_field(*self._open_account(address), field)

    def _open_account(self, address: Pubkey) -> tuple[str, bytes]:
        account = self.vm.account(address)
        data = account.data if account.owner == self.address else b""
        for entry in self._matching("accounts", data):
            return entry["name"], data[len(entry["discriminator"]) :]
        raise LookupError(f"{address} is no account of {self.idl['metadata']['name']}")

    def fetch_all(self, type_name: str) -> dict[Pubkey, Struct]:
        """Decodes each of this program's accounts of one type, by address."""
        tag = bytes(self._find("accounts", type_name)["discriminator"])
        owned = self.vm.svm.get_program_accounts(self.address)
        addresses = (address for address, account in owned if account.data.startswith(tag))
        return {address: self.fetch(address) for address in sorted(addresses, key=bytes)}

    def events(self, outcome: Outcome) -> list[Struct]:
        """The events that this program, and not one that it called, emitted."""
        running: list[str] = []
        events = []
        for line in outcome.logs:
            match line.split():
                case ["Program", "data:", data] if running[-1:] == [str(self.address)]:
                    events.append(self._decode_event(base64.b64decode(data)))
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
            advice = suggest(name, entries)
            if name in ("methods", "rpc", "program"):
                advice = "; each is a method of the client itself, and takes keywords"
            raise error(
                f"'{name}' is none of the program's {section}: {', '.join(entries)}{advice}"
            )
        return entries[name]

    def _matching(self, section: str, data: bytes) -> Iterator[Any]:
        entries = self.idl.get(section, ())
        return (entry for entry in entries if data.startswith(bytes(entry["discriminator"])))

    def _decode_event(self, data: bytes) -> Struct | None:
        for entry in self._matching("events", data):
            type, body = {"defined": {"name": entry["name"]}}, data[len(entry["discriminator"]) :]
            value = self.codec.decode(type, body, entry["name"], whole=False)
            assert isinstance(value, Struct)
            return value
        return None

    def explain(self, instructions: Sequence[Instruction], outcome: Outcome) -> InstructionError:
        """The error for a transaction that has just failed."""
        name = self.error_name(outcome)
        messages = {error["name"]: error.get("msg") for error in self.idl.get("errors", ())}
        reason = outcome.fault or messages.get(name)
        if any(line.startswith("Transfer: insufficient lamports") for line in outcome.logs):
            reason = "an account cannot pay; vm.create_wallet() makes one with funds"
        if name == "UnbalancedInstruction":
            reason = "a call saw one side of a move of lamports; send, shrink or close after it"
        lines = [f"{name}: {reason}" if reason else name]
        if len(instructions) > 1 and (index := outcome.failed_instruction) is not None:
            entry = self._identify(instructions[index])
            called = entry["name"] if entry else instructions[index].program_id
            lines.append(f"  in instructions[{index}], which calls {called}")
        for file, line in self._trace(instructions):
            lines += [f"  {file}:{line}", f"    {linecache.getline(file, line).strip()}"]
        return InstructionError(name, outcome, "\n".join([*lines, "Log:", *outcome.logs]))

    def _trace(self, instructions: Sequence[Instruction]) -> list[tuple[str, int]]:
        """Repeats a failed transaction on a build that logs where it fails. Outermost first."""
        if not isinstance(self._program, Output):
            return []
        before = self.vm.snapshot()
        try:
            self.vm.load(self._program.recipe.build(log_errors=True).bytes, self.address)
            messages = self.vm.simulate(instructions).messages
        finally:
            self.vm.restore(before)
        places = (_PLACE.fullmatch(message) for message in reversed(messages))
        found = ((str(self._folder / place[1]), int(place[2])) for place in places if place)
        return list(dict.fromkeys(found))
