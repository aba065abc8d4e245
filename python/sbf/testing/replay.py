"""Simulates a transaction with a program's probes in its place, and finds faults by that."""

import dataclasses
import re
from typing import TYPE_CHECKING

from solders.pubkey import Pubkey
from solders.transaction import Transaction
from solders.transaction_metadata import FailedTransactionMetadata

from sbf.testing.outcome import Outcome
from sbf.testing.trace import Invocation, Tracer, find_backtrace

if TYPE_CHECKING:
    from sbf.testing.vm import VM

_FAILURE = re.compile(r"Program (\w{32,44}) failed: (.*)", re.S)
_OUT_OF_UNITS = ("exceeded CUs meter", "Computational budget exceeded")
# Addresses of constants move, and a fault's text may hold one.
_NUMBER = re.compile(r"0x[0-9a-f]+")


def _first_failure(logs: list[str]) -> tuple[str, str]:
    found = next(filter(None, map(_FAILURE.fullmatch, logs)), None)
    return (found[1], _NUMBER.sub("", found[2])) if found else ("", "")


def runs_out(outcome: Outcome) -> bool:
    return bool(outcome.fault) and _first_failure(outcome.logs)[1].startswith(_OUT_OF_UNITS)


def replay(
    vm: "VM", transaction: Transaction, address: Pubkey, tracer: Tracer, real: Outcome
) -> tuple[list[Invocation], str]:
    """Returns the program's invocations and how the transaction failed, and changes nothing.

    The steps end where the original, whose outcome is `real`, runs out of compute units.
    """
    limit, heap_size = vm.limits
    before = vm.snapshot()
    try:
        vm.load(tracer.contents, address)
        # A probe costs as much as two hundred instructions.
        budget = (8 if runs_out(real) else 300) * limit
        while True:
            vm.set_limits(budget, heap_size)
            result = vm.svm.simulate_transaction(transaction)
            logs = result.meta().logs()
            failure = (
                _first_failure(logs)[1] if isinstance(result, FailedTransactionMetadata) else ""
            )
            found = tracer.read(logs, str(address), budget)
            reached = max((each.steps[-1].spent for each in found if each.steps), default=0)
            if not failure.startswith(_OUT_OF_UNITS) or reached >= limit or budget > 256 * limit:
                break
            budget = min(300 * limit, budget * (limit + limit // 8) // max(reached, 1) + 10_000)
    finally:
        vm.set_limits(limit, heap_size)
        vm.restore(before)
    if reached >= limit:
        cut = (
            Invocation([at for at in steps if at.spent < limit], True, is_called)
            for steps, _, is_called in found
        )
        found = [each for each in cut if each.steps]
        return sorted(found, key=lambda each: -each.steps[-1].spent), _OUT_OF_UNITS[0]
    return found, failure


def locate_fault(vm: "VM", transaction: Transaction, outcome: Outcome) -> Outcome:
    """Adds the source of a fault, if its program has debug information and faults again."""
    name, _ = _first_failure(outcome.logs)
    address = Pubkey.from_string(name) if name else None
    if address not in vm.programs or not vm.programs[address].debug:
        return outcome
    try:
        tracer = Tracer(vm.programs[address], at_faults=True)
    except ValueError:
        return outcome
    return add_backtrace(outcome, tracer, *replay(vm, transaction, address, tracer, outcome))


def add_backtrace(
    outcome: Outcome, tracer: Tracer, invocations: list[Invocation], again: str
) -> Outcome:
    """Trusts a replay that has failed in the same way."""
    failure = _first_failure(outcome.logs)[1]
    steps = next((each.steps for each in invocations if each.failed), [])
    ran_out = failure.startswith(_OUT_OF_UNITS) and again.startswith(_OUT_OF_UNITS)
    if not steps or not (ran_out or again == failure):
        return outcome
    backtrace = find_backtrace(tracer, steps)
    place = next((f"{at.file}:{at.line}:{at.column}: " for at in backtrace if at.line), "")
    return dataclasses.replace(outcome, fault=f"{place}{outcome.fault}", backtrace=backtrace)
