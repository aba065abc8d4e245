"""The way that a program took, which LiteSVM does not report.

A transaction is simulated on a copy of the program that logs its jumps, calls and
returns. What the probes cost is known, so the original's compute units follow exactly.
"""

import enum
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from sbf import _native
from sbf.binary import Binary

_MARKER = 0x5BF7_12CE
_PROBE = f"Program log: {_MARKER:#x}, "
_REMAINING = "Program consumption: "
_PROGRAM_REGION = 1 << 32


@dataclass(frozen=True)
class Frame:
    """A position in the source. `file` is empty if only the function is known."""

    function: str
    file: str
    line: int
    column: int

    def __str__(self) -> str:
        place = f"{self.file}:{self.line}:{self.column}" if self.line else self.file
        return f"{self.function} at {place}" if place else self.function


class Kind(enum.IntEnum):
    """What the instruction after a probe does, as the native `ProbeKind` has it."""

    OTHER, CALLS, GROWS, RETURNS, SYSCALL = range(5)


class Step(NamedTuple):
    """An instruction that was about to run."""

    address: int
    kind: int
    spent: int
    """The compute units that the transaction would have used so far without probes."""


class Invocation(NamedTuple):
    steps: list[Step]
    failed: bool
    is_called: bool
    """Whether a program invoked it, and not the transaction."""


def find_sources(program: Binary, addresses: Iterable[int]) -> dict[int, list[Frame]]:
    """For each address, its position and then those of the calls that were inlined there."""
    wanted = list(set(addresses))
    chains = _native.find_sources(program.contents, program.debug, wanted)
    return {
        address: [
            Frame(name.decode(errors="replace"), os.fsdecode(file), line, column)
            for name, file, line, column in chain
        ]
        for address, chain in zip(wanted, chains, strict=True)
    }


class Tracer:
    """A program with its probes. Raises `ValueError` if they do not fit."""

    def __init__(self, program: Binary, *, at_faults: bool = False) -> None:
        self.program = program
        probed = _native.add_probes(program.contents, program.debug, _MARKER, at_faults)
        self.contents, self._cost, self._cost_after_log, self._entry, instructions = probed
        self.addresses = [address for address, _ in instructions]
        self.syscalls = {address: name for address, name in instructions if name}
        self._positions = {address: index for index, address in enumerate(self.addresses)}

    def read(self, logs: Sequence[str], program: str, budget: int) -> list[Invocation]:
        """The invocations of the program, in the order in which they ended."""
        running: list[Invocation] = []
        ended: list[Invocation] = []
        probes, lines = 0, iter(logs)
        for line in lines:
            if line.startswith(_PROBE) and running:
                remaining = next(lines, "")
                if not remaining.startswith(_REMAINING):
                    return [*ended, *(each._replace(failed=True) for each in running[::-1])]
                _, address, kind, _ = line.split(", ", 3)
                probes += 1
                spent = budget - int(remaining.split()[2]) + self._cost_after_log
                step = _PROGRAM_REGION + int(address, 16), int(kind, 16)
                running[-1].steps.append(Step(*step, spent - probes * self._cost))
            elif line.startswith(f"Program {program} invoke"):
                running.append(Invocation([], False, not line.endswith("[1]")))
            elif line.startswith((f"Program {program} success", f"Program {program} failed")):
                ended.append(running.pop()._replace(failed=" failed" in line))
        return ended

    def runs(self, steps: Sequence[Step]) -> Iterator[tuple[range, Step]]:
        """Each step, after the indices in `addresses` of the straight code that ends with it."""
        previous = None
        for step in steps:
            last = self._positions[step.address]
            if previous is None:
                first = self._positions[self._entry]
            elif previous.kind == Kind.SYSCALL:
                first = self._positions[previous.address] + 1
            else:
                first = last + 1 - (step.spent - previous.spent)
            yield range(first, last + 1), step
            previous = step


class CallStack:
    """The calls that are in progress, outermost first."""

    def __init__(self) -> None:
        self.calls: tuple[int, ...] = ()
        self._earlier: list[tuple[int, ...]] = []

    def follow(self, step: Step) -> None:
        if step.kind in (Kind.CALLS, Kind.GROWS):
            self._earlier.append(self.calls)
            self.calls += (step.address,) * (step.kind == Kind.CALLS)
        elif step.kind == Kind.RETURNS and self._earlier:
            self.calls = self._earlier.pop()


def find_backtrace(tracer: Tracer, steps: Sequence[Step]) -> tuple[Frame, ...]:
    """The frames at the last of these steps, innermost first."""
    stack = CallStack()
    for step in steps[:-1]:
        stack.follow(step)
    addresses = [steps[-1].address, *reversed(stack.calls)]
    sources = find_sources(tracer.program, addresses)
    return tuple(frame for address in addresses for frame in sources[address])
