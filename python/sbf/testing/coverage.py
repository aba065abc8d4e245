"""Which lines the tests run.

A build with `coverage` has a counter before each statement, which logs its file and line, since
only logs outlast a failure. Each transaction is first simulated on that build. So a test sees the
compute units and the logs of the real program.
"""

import linecache
import os
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

from solders.pubkey import Pubkey
from solders.transaction import Transaction

from sbf import _native
from sbf.recipe import Recipe

if TYPE_CHECKING:
    from sbf.testing.vm import VM

Lines = dict[str, dict[int, int]]

_PREFIX = f"Program log: {_native.counter_marker:#x}, "
# A line can cost one compute unit, and its counter costs over a hundred.
_BUDGET_FACTOR = 200


class Coverage:
    """How often each line of a program has run."""

    def __init__(self, recipe: Recipe) -> None:
        counted = recipe.build(coverage=True, debug=False)
        self.program = counted.bytes
        self.lines: Lines = {}
        """By file and line. A line with no code is absent."""
        self._files: dict[int, dict[int, int]] = {}
        for key, file, line in sorted(counted.counters, key=lambda counter: counter[1:]):
            linecache.checkcache(file)
            # C places the jump out of a block at its brace.
            if linecache.getline(file, line).strip() != "}":
                self._files[key] = self.lines.setdefault(os.path.abspath(file), {})
                self._files[key][line] = 0

    def add(self, logs: Iterable[str]) -> None:
        for text, times in Counter(logs).items():
            if text.startswith(_PREFIX):
                key, line = (int(word, 16) for word in text.split(", ")[1:3])
                if line in self._files.get(key, ()):
                    self._files[key][line] += times

    def lcov(self) -> str:
        return format_lcov(self.lines)

    def report(self) -> str:
        return format_report(self.lines)


def count_lines(
    vm: "VM", transaction: Transaction, measured: Mapping[Pubkey, list[Coverage]], runs_out: bool
) -> None:
    """Adds what the transaction is about to run, and changes nothing."""
    limit, heap_size = vm.limits
    # One that runs out of compute units must not be credited with the lines after.
    factor = 1 if runs_out else _BUDGET_FACTOR
    before = vm.snapshot()
    try:
        vm.set_limits(limit * factor, heap_size)
        for address, tallies in measured.items():
            vm.load(tallies[0].program, address)
        logs = vm.svm.simulate_transaction(transaction).meta().logs()
    finally:
        vm.set_limits(limit, heap_size)
        vm.restore(before)
    own: dict[str, list[str]] = {}
    running = [""]
    for line in logs:
        if line.startswith(_PREFIX):
            own.setdefault(running[-1], []).append(line)
        elif not line.startswith("Program log: "):
            match line.split()[:3]:
                case ["Program", program, "invoke"]:
                    running.append(program)
                case ["Program", _, "success" | "failed:"]:
                    running.pop()
    for address, tallies in measured.items():
        for tally in tallies:
            tally.add(own.get(str(address), ()))


class Session:
    """Measures every program that this process builds and then runs."""

    current: "Session | None" = None

    def __init__(self) -> None:
        self.recipes: dict[bytes, Recipe] = {}
        self.measured: dict[tuple[bytes, str], Coverage] = {}

    def find(self, program: bytes) -> Coverage | None:
        if not (recipe := self.recipes.get(program)):
            return None
        key = program, str(recipe.inputs)
        if key not in self.measured:
            self.measured[key] = Coverage(recipe)
        return self.measured[key]


def merge(parts: Iterable[Mapping[str, Mapping[int, int]]]) -> Lines:
    merged: dict[str, Counter[int]] = {}
    for part in parts:
        for file, counts in part.items():
            merged.setdefault(file, Counter()).update(counts)
    return {file: dict(sorted(counts.items())) for file, counts in sorted(merged.items())}


def format_lcov(lines: Lines) -> str:
    """The tracefile that `genhtml` and editors read."""
    text = []
    for file, counts in lines.items():
        text += [f"SF:{file}", *(f"DA:{line},{count}" for line, count in counts.items())]
        text += [f"LF:{len(counts)}", f"LH:{sum(map(bool, counts.values()))}", "end_of_record"]
    return "".join(line + "\n" for line in text)


def format_report(lines: Lines) -> str:
    rows = [("file", "lines", "run", "missed")]
    for file, counts in lines.items():
        share = 100 * sum(map(bool, counts.values())) // len(counts)
        rows.append((os.path.relpath(file), str(len(counts)), f"{share}%", _list_gaps(counts)))
    width = max(len(row[0]) for row in rows)
    return "\n".join(f"{a:<{width}}  {b:>5}  {c:>4}  {d}".rstrip() for a, b, c, d in rows)


def _list_gaps(counts: Mapping[int, int]) -> str:
    gaps: list[list[int]] = [[]]
    for line, count in counts.items():
        if count:
            gaps.append([])
        else:
            gaps[-1].append(line)
    return ", ".join(f"{gap[0]}" + f"-{gap[-1]}" * (len(gap) > 1) for gap in gaps if gap)
