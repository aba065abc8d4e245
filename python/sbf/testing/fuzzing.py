"""Plays random sequences of transactions against an author's invariants."""

import contextlib
import copy
import functools
import hashlib
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import hypothesis
from hypothesis import stateful
from hypothesis import strategies as st
from solders.pubkey import Pubkey

from sbf.testing.casting import Casting, Entry
from sbf.testing.client import Client, Receipt
from sbf.testing.script import Script
from sbf.testing.strategies import Strategies

_TRIES, _TRIES_UNTIL_ACCEPTED = 12, 60
_SECONDS_BETWEEN_REPORTS = 5


@dataclass(frozen=True)
class Call:
    """A transaction that the fuzzer sent, and that succeeded."""

    name: str
    """The instruction's, or those of several with `+` between them."""
    arguments: Mapping[str, Any]
    receipt: Receipt


Invariant = Callable[[Client, Sequence[Call]], object]


class FuzzFailure(AssertionError):
    """An invariant broke, or the program faulted."""

    def __init__(self, reason: str, script: str = "") -> None:
        super().__init__(f"{reason}\n\n{script}".strip())
        self.script = script
        """Python that repeats the failure, given `client` in the state that `fuzz` found."""


@dataclass
class FuzzReport:
    """How often each instruction ended in each way: `"ok"`, or the name of an error."""

    outcomes: dict[str, Counter[str]] = field(default_factory=dict)

    @property
    def never_succeeded(self) -> list[str]:
        return [name for name, counts in self.outcomes.items() if not counts["ok"]]

    def __str__(self) -> str:
        return "\n".join(
            f"{name}: " + ", ".join(f"{count} {end}" for end, count in counts.most_common())
            for name, counts in self.outcomes.items()
        )


def fuzz(
    client: Client,
    *invariants: Invariant,
    seed: int = 0,
    sequences: int = 50,
    steps: int = 20,
    instructions: Iterable[str | Sequence[str]] | None = None,
    values: Mapping[str, st.SearchStrategy[Any] | Sequence[Any]] | None = None,
    wallets: int = 2,
    max_wait: int = 0,
) -> FuzzReport:
    """Starts each sequence from the VM's present state, and leaves the VM in that state.

    Raises `FuzzFailure` with the shortest sequence that it finds.
    """
    __tracebackhide__ = True
    before, roles = client.vm.snapshot(), client.roles
    try:
        campaign = _Campaign(client, invariants, wallets, sequences)
        campaign.run(campaign.plan(instructions, values or {}, max_wait), seed, steps)
    finally:
        client.vm.restore(before)
        client.roles = roles
    if campaign.failure:
        # Hypothesis has noted its own account of the steps.
        vars(campaign.failure).pop("__notes__", None)
        raise campaign.failure.with_traceback(None)
    if campaign.report.never_succeeded == list(campaign.report.outcomes):
        raise FuzzFailure(
            "no transaction succeeded, so nothing was tested; first create the accounts that the "
            f"program needs, or give it 'values'\n{campaign.report}"
        )
    return campaign.report


@dataclass(frozen=True)
class _Step:
    entries: Sequence[Entry]
    values: Sequence[Mapping[str, Any]]
    wait: int
    seed: int

    def __repr__(self) -> str:
        return "+".join(entry["name"] for entry in self.entries)


def _find_shared(entries: Sequence[Entry], given: Iterable[str]) -> set[str]:
    """The arguments that several of these instructions take alike, and that are left to us."""
    counts = Counter(
        (item["name"], str(item["type"])) for entry in entries for item in entry["args"]
    )
    names = Counter(name for name, _ in counts)
    shared = {name for (name, _), count in counts.items() if count > 1 and names[name] == 1}
    return shared - {key.rpartition(".")[2] for key in given}


def _agree(shared: set[str], drawn: Sequence[dict[str, Any]]) -> tuple[dict[str, Any], ...]:
    first = {name: next(each[name] for each in drawn if name in each) for name in shared}
    return tuple({name: first.get(name, value) for name, value in each.items()} for each in drawn)


class _Campaign:
    def __init__(
        self, client: Client, invariants: Sequence[Invariant], wallets: int, sequences: int
    ) -> None:
        self.client, self.invariants, self.sequences = client, invariants, sequences
        self.wallets = [client.vm.create_wallet() for _ in range(wallets)]
        self.start = client.vm.snapshot()
        self.report = FuzzReport()
        self.failure: FuzzFailure | None = None
        # What one sequence learns helps the next, until a failure has to be repeatable.
        self.roles = client.roles = copy.deepcopy(client.roles)
        self.accepted: set[str] = set()
        self.calls: list[Call] = []
        self.script = Script(self.wallets)
        self.played: list[_Step] = []
        """The steps of this sequence, with the accounts that were found for them."""
        self.failing: list[_Step] = []
        self.begun, self.reported = 0, time.monotonic()

    def plan(
        self,
        instructions: Iterable[str | Sequence[str]] | None,
        values: Mapping[str, st.SearchStrategy[Any] | Sequence[Any]],
        max_wait: int,
    ) -> st.SearchStrategy[_Step]:
        client, unused = self.client, set(values)
        known = [key for key in sorted(client.vm.svm.addresses, key=bytes) if self.exists(key)]
        types = Strategies(client.idl, known)

        def draw_values(entry: Entry) -> st.SearchStrategy[dict[str, Any]]:
            chosen = {}
            for item in [*entry["accounts"], *entry["args"], {"name": "remaining"}]:
                keys = [f"{entry['name']}.{item['name']}", item["name"]]
                unused.difference_update(keys)
                given = next((values[key] for key in keys if key in values), None)
                if isinstance(given, Sequence):
                    chosen[item["name"]] = st.sampled_from(given)
                elif given is not None:
                    chosen[item["name"]] = given
                elif "type" in item:
                    chosen[item["name"]] = types.of(item["type"])
            return st.fixed_dictionaries(chosen)

        kinds = []
        waits = st.just(0) | st.integers(0, max_wait)
        for names in instructions or [entry["name"] for entry in client.idl["instructions"]]:
            group = [names] if isinstance(names, str) else names
            entries = [client.describe(name) for name in group]
            self.report.outcomes["+".join(group)] = Counter()
            drawn = st.tuples(*map(draw_values, entries))
            if shared := _find_shared(entries, values):
                drawn |= drawn.map(functools.partial(_agree, shared))
            kinds.append(st.builds(_Step, st.just(entries), drawn, waits, st.integers(0, 255)))
        if unused:
            raise TypeError(f"no fuzzed instruction has an account or argument '{min(unused)}'")
        return st.one_of(kinds)

    def exists(self, address: Pubkey) -> bool:
        return bool(self.client.vm.svm.get_balance(address))

    def run(self, steps: st.SearchStrategy[_Step], seed: int, most_steps: int) -> None:
        campaign = self

        @hypothesis.seed(seed)
        class Machine(stateful.RuleBasedStateMachine):
            def __init__(self) -> None:
                super().__init__()
                campaign.begin()

            @stateful.rule(step=steps)
            def play(self, step: _Step) -> None:
                campaign.play(step)

        settings = hypothesis.settings(
            max_examples=self.sequences,
            stateful_step_count=most_steps,
            database=None,
            deadline=None,
            derandomize=False,
            phases=[hypothesis.Phase.generate, hypothesis.Phase.shrink],
            report_multiple_bugs=False,
            suppress_health_check=list(hypothesis.HealthCheck),
            verbosity=hypothesis.Verbosity.quiet,
        )
        with contextlib.suppress(FuzzFailure):
            self.check()
            stateful.run_state_machine_as_test(Machine, settings=settings)
        self.drop_steps()

    def drop_steps(self) -> None:
        """Hypothesis can miss a needless step, since other accounts are chosen without it."""
        for index in reversed(range(len(self.failing))):
            self.begin()
            with contextlib.suppress(FuzzFailure):
                for step in self.failing[:index] + self.failing[index + 1 :]:
                    self.play(step)

    def begin(self) -> None:
        if not self.failure:
            self.begun += 1
            self.roles = self.client.roles
            self.accepted.update(call.name for call in self.calls)
        self.client.roles = {name: dict(keys) for name, keys in self.roles.items()}
        self.client.vm.restore(self.start)
        self.calls, self.played, self.script = [], [], Script(self.wallets)
        if time.monotonic() > self.reported + _SECONDS_BETWEEN_REPORTS:
            self.reported = time.monotonic()
            doing = "shrinking a failure" if self.failure else f"{self.begun} of {self.sequences}"
            print(f"fuzzing: {doing}", file=sys.stderr)

    def play(self, step: _Step) -> None:
        client, name = self.client, repr(step)
        if step.wait:
            now = client.vm.svm.get_clock().unix_timestamp + step.wait
            client.vm.set_clock(unix_timestamp=now)
            self.script.set_time(now)
        unused = Pubkey(hashlib.sha256(b"sbf.testing.fuzz %d" % len(self.calls)).digest())
        tries = _TRIES if name in self.accepted else _TRIES_UNTIL_ACCEPTED
        attempt = Casting(client, step.seed, unused).search(step.entries, step.values, tries)
        self.played.append(replace(step, values=attempt.values) if attempt else step)
        if attempt is None:
            self.report.outcomes[name]["without accounts"] += 1
            return
        outcome = attempt.outcome
        self.report.outcomes[name]["ok" if outcome.ok else client.error_name(outcome)] += 1
        if outcome.ok or outcome.fault:
            self.script.send([entry["name"] for entry in step.entries], attempt.values)
        if outcome.fault:
            raise self.fail(f"the program faults: {outcome.fault}")
        if outcome.ok:
            pairs = zip(step.entries, step.values, strict=True)
            arguments = {
                item["name"]: values[item["name"]]
                for entry, values in pairs
                for item in entry["args"]
            }
            self.calls.append(Call(name, arguments, client.transact(attempt.instructions)))
            self.check()

    def check(self) -> None:
        for invariant in self.invariants:
            broken = f"the invariant '{getattr(invariant, '__name__', invariant)}' fails"
            try:
                verdict = invariant(self.client, self.calls)
            except AssertionError as error:
                raise self.fail(f"{broken}: {error}".removesuffix(": ")) from error
            if verdict is not None and not verdict:
                raise self.fail(broken)

    def fail(self, reason: str) -> FuzzFailure:
        script = str(self.script)
        when = "after these steps:" if script else "before the first transaction"
        self.failure = FuzzFailure(f"{reason}\n{when}", script)
        self.failing = self.played
        return self.failure
