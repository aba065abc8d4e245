"""Searches the VM for accounts that a transaction accepts, as a determined caller would.

An IDL does not say of what type an account must be. So the search favours what has been accepted
under the same name, and accounts that hold each other's keys. It keeps a change of mind if the
program spends no fewer compute units before failing, since it has then passed as many checks.
"""

import contextlib
from collections.abc import Iterator, Mapping, Sequence
from random import Random
from typing import Any, NamedTuple

from solders.instruction import Instruction
from solders.pubkey import Pubkey

from sbf.testing import tokens
from sbf.testing.addresses import UnknownAccount
from sbf.testing.client import Client
from sbf.testing.loader import LOADER
from sbf.testing.outcome import Outcome

Entry = Mapping[str, Any]
Cast = dict[str, Pubkey | None]
"""By name. None leaves an account to the client, which fills it in or omits it."""

_PROGRAMS = [tokens.TOKEN_PROGRAM, tokens.TOKEN_2022_PROGRAM]


class Attempt(NamedTuple):
    values: list[dict[str, Any]]
    """The accounts and arguments of each instruction."""
    instructions: list[Instruction]
    outcome: Outcome


class Casting:
    """The search for one transaction, in the present state of the VM."""

    def __init__(self, client: Client, seed: int, unused: Pubkey) -> None:
        self._client, self._random, self._unused = client, Random(seed), unused
        vm = client.vm
        known = sorted({*vm.svm.addresses, *_PROGRAMS} - {vm.payer}, key=bytes)
        accounts = ((address, vm.account(address)) for address in known)
        self._accounts = {
            address: account
            for address, account in accounts
            if account.lamports and (account.executable or account.owner != LOADER)
        }
        self._data = {
            address: b"" if account.executable else account.data
            for address, account in self._accounts.items()
        }

    def search(
        self, entries: Sequence[Entry], given: Sequence[Entry], tries: int
    ) -> Attempt | None:
        """The first attempt that succeeds or faults, or else the one that got furthest."""
        slots = {
            account["name"]: account
            for entry, values in zip(entries, given, strict=True)
            for account in sorted(entry["accounts"], key=lambda account: "signer" not in account)
            if account["name"] not in values and "address" not in account
        }
        weights = {name: dict(self._weigh(slot)) for name, slot in slots.items()}
        best: Attempt | None = None
        kept: Cast = {}
        tried = set()
        for _ in range(tries):
            cast = dict(kept)
            for name in self._random.sample(list(cast), min(len(cast), self._random.randint(1, 3))):
                del cast[name]
            for name in slots:
                if name not in cast:
                    cast[name] = self._choose(weights[name], cast)
            if (key := frozenset(cast.items())) in tried:
                continue
            tried.add(key)
            if attempt := self._attempt(entries, given, cast):
                if attempt.outcome.ok or attempt.outcome.fault:
                    return attempt
                if not best or attempt.outcome.compute_units >= best.outcome.compute_units:
                    best, kept = attempt, cast
        return best

    def _attempt(
        self, entries: Sequence[Entry], given: Sequence[Entry], cast: Cast
    ) -> Attempt | None:
        values: list[dict[str, Any]] = [
            {item["name"]: key for item in entry["accounts"] if (key := cast.get(item["name"]))}
            | dict(own)
            for entry, own in zip(entries, given, strict=True)
        ]
        # The client cannot fill in an account from one that is of the wrong type.
        with contextlib.suppress(LookupError, UnknownAccount):
            instructions = [
                self._client.instruction(entry["name"], **own)
                for entry, own in zip(entries, values, strict=True)
            ]
            return Attempt(values, instructions, self._client.vm.simulate(instructions))
        return None

    def _weigh(self, slot: Entry) -> Iterator[tuple[Pubkey | None, float]]:
        name, total = slot["name"], 0.0
        accepted = self._client.roles.get(name, {})
        kinds = {self._kind(address) for address in accepted if address in self._accounts}
        tags = tuple(
            bytes(entry["discriminator"])
            for entry in self._client.idl.get("accounts", ())
            if entry["name"].lower() in name.replace("_", "")
        )
        for address, account in self._accounts.items():
            data = self._data[address]
            if slot.get("signer") and (data or account.executable):
                continue
            if account.executable != name.endswith("program"):
                weight = 0.1
            elif address in accepted:
                weight = 60
            else:
                is_named = account.owner == self._client.address and data.startswith(tags)
                weight = 30 if is_named or self._kind(address) in kinds else 1
            total += weight
            yield address, weight
        if slot.get("writable"):
            yield self._unused, (total + 1) / (4 if slot.get("signer") else 50)
        if slot.keys() & {"pda", "relations"}:
            yield None, 15 * total + 1
        elif slot.get("optional") or not total:
            yield None, total + 1

    def _kind(self, address: Pubkey) -> tuple[Pubkey, int]:
        return self._accounts[address].owner, len(self._data[address])

    def _choose(self, weights: Mapping[Pubkey | None, float], cast: Cast) -> Pubkey | None:
        others = [address for address in cast.values() if address]

        def affinity(address: Pubkey | None) -> float:
            if address is None:
                return 1
            if address in others:
                return 0.2
            key, data = bytes(address), self._data.get(address, b"")
            return 3.0 ** sum(
                bytes(other) in data or key in self._data.get(other, b"") for other in others
            )

        scaled = [weight * affinity(address) for address, weight in weights.items()]
        return self._random.choices(list(weights), scaled)[0]
