"""Where a program's compute units go."""

import re
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from sbf.testing.outcome import Outcome
from sbf.testing.trace import CallStack, Frame, Invocation, Kind, Step, Tracer, find_sources

_FORFEIT = "the unused budget, which a fault forfeits"
_OTHERS = "the transaction's other instructions"
_UNTRACED = "not traced, as the program acts otherwise when it has probes"

_PAGE = """<!doctype html>
<meta charset="utf-8">
<title>Compute units</title>
<style>
body {{ font: 13px monospace; margin: 2em }}
div {{ min-width: 0 }}
.row {{ display: flex }}
.bar {{ overflow: hidden; white-space: nowrap; line-height: 20px; text-indent: 3px;
        box-shadow: inset 0 0 0 1px white }}
</style>
<h1>{total:,} compute units</h1>
<p>Callees are under their callers. Syscalls are blue, and calls to other programs green.</p>
{graph}
"""


@dataclass(frozen=True)
class Cost:
    """The compute units that one chain of calls spent at one line."""

    frames: tuple[Frame, ...]
    """Outermost first, inlined calls included."""
    syscall: str | None
    """None for the program's own instructions."""
    units: int


@dataclass(frozen=True)
class Profile:
    outcome: Outcome
    costs: list[Cost]
    rest: Counter[str]
    """What the transaction is charged besides, by reason."""

    @property
    def total(self) -> int:
        return sum(cost.units for cost in self.costs) + self.rest.total()

    @property
    def functions(self) -> Counter[str]:
        """The instructions of each function, without those of its callees."""
        return _tally((cost.frames[-1].function, cost) for cost in self.costs if not cost.syscall)

    @property
    def lines(self) -> Counter[str]:
        """The instructions of each line. A library without lines counts at its caller's."""
        return _tally((_find_line(cost), cost) for cost in self.costs if not cost.syscall)

    @property
    def syscalls(self) -> Counter[str]:
        return _tally((c.syscall, c) for c in self.costs if c.syscall and not _is_cpi(c.syscall))

    @property
    def cpis(self) -> Counter[str]:
        """Calls to other programs, with all that they used, by the line that makes them."""
        return _tally((_find_line(c), c) for c in self.costs if c.syscall and _is_cpi(c.syscall))

    def report(self, rows: int = 15) -> str:
        text = []
        for title, counts in [
            ("instructions by function", self.functions),
            ("instructions by line", self.lines),
            ("syscalls", self.syscalls),
            ("calls to other programs", self.cpis),
            ("the rest", self.rest),
        ]:
            if not counts:
                continue
            shown = counts.most_common(rows)
            if rest := counts.total() - sum(units for _, units in shown):
                shown.append((f"({len(counts) - rows} more)", rest))
            text += [f"{title}:", *(f"{n:>10,} {n / self.total:>6.1%}  {key}" for key, n in shown)]
        return "\n".join([*text, f"compute units: {self.total}"])

    def flame_graph(self) -> str:
        """A page that needs nothing else."""
        paths: list[tuple[list[str], str | None, int]] = [
            ([frame.function for frame in cost.frames], cost.syscall, cost.units)
            for cost in self.costs
        ]
        paths += [([reason], None, units) for reason, units in self.rest.items()]
        return _PAGE.format(total=self.total, graph=_draw(paths, self.total))


def _tally(costs: Iterator[tuple[str, Cost]]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for key, cost in costs:
        counts[key] += cost.units
    return counts


def _is_cpi(syscall: str) -> bool:
    return syscall.startswith("sol_invoke_signed")


def _find_line(cost: Cost) -> str:
    lines = (f"{frame.file}:{frame.line}" for frame in reversed(cost.frames) if frame.line)
    return next(lines, "(no line)")


def _draw(paths: Sequence[tuple[list[str], str | None, int]], total: int) -> str:
    import html

    groups: dict[tuple[str, int], list[tuple[list[str], str | None, int]]] = {}
    for names, syscall, units in paths:
        if names:
            key = names[0], zlib.crc32(names[0].encode()) % 50
            groups.setdefault(key, []).append((names[1:], syscall, units))
        elif syscall:
            key = syscall, 130 if _is_cpi(syscall) else 210
            groups.setdefault(key, []).append(([], None, units))
    boxes = []
    for (name, hue), below in sorted(groups.items()):
        units = sum(each[2] for each in below)
        label = html.escape(f"{name}: {units:,} CU")
        boxes.append(
            f'<div style="width:{100 * units / total:.3f}%"><div class="bar" title="{label}" '
            f'style="background:hsl({hue},80%,72%)">{label}</div>{_draw(below, units)}</div>'
        )
    return f'<div class="row">{"".join(boxes)}</div>' if boxes else ""


def make_profile(
    tracer: Tracer, program: str, invocations: Sequence[Invocation], outcome: Outcome, limit: int
) -> Profile:
    """Squares the steps of a replay with what the VM charged for the real transaction."""
    traces = [each.steps for each in invocations if not each.is_called and each.steps]
    traces.sort(key=lambda steps: steps[0].spent)
    charges = _find_charges(outcome.logs, program)
    costs: list[Cost] = []
    rest: Counter[str] = Counter()
    for index, charged in enumerate(charges):
        steps = traces[index] if index < len(traces) else []
        traced = _attribute(tracer, steps)
        left = charged - sum(cost.units for cost in traced)
        is_stopped = index == len(charges) - 1 and not outcome.ok
        if left < 0:
            traced, rest[_UNTRACED] = [], rest[_UNTRACED] + charged
        elif is_stopped and outcome.compute_units >= limit and steps:
            rest[_FORFEIT] += left
        elif is_stopped and steps and steps[-1].kind == Kind.SYSCALL:
            traced = _attribute(tracer, steps, last_syscall=left)
        else:
            rest[_UNTRACED] += left
        costs += traced
    others = outcome.compute_units - sum(charges)
    if _FORFEIT in rest:
        # The VM logs what ran before the fault, and then takes the whole budget.
        ran = traces[len(charges) - 1][-1].spent + 1 - sum(cost.units for cost in costs)
        ran = min(max(ran, 0), others)
        rest[_FORFEIT] += others - ran
        others = ran
    rest[_OTHERS] += others
    return Profile(outcome, costs, +rest)


def _find_charges(logs: Sequence[str], program: str) -> list[int]:
    """What each of the transaction's own calls of the program consumed."""
    charges, depth = [], 0
    for line in logs:
        if found := re.fullmatch(
            r"Program (\w+) (invoke|success|failed|consumed (\d+)).*", line, re.S
        ):
            if found[3] and depth == 1 and found[1] == program:
                charges.append(int(found[3]))
            depth += {"invoke": 1, "success": -1, "failed": -1}.get(found[2], 0)
    return charges


def _attribute(tracer: Tracer, steps: Sequence[Step], last_syscall: int = 0) -> list[Cost]:
    """Shares out the compute units of one invocation, which may end in a syscall of this cost."""
    runs: Counter[tuple[tuple[int, ...], range]] = Counter()
    spent: Counter[tuple[tuple[int, ...], str | None]] = Counter()
    stack, previous = CallStack(), None
    for run, step in tracer.runs(steps):
        runs[stack.calls, run] += 1
        if previous and previous.kind == Kind.SYSCALL:
            site = (*stack.calls, previous.address), tracer.syscalls[previous.address]
            spent[site] += step.spent - previous.spent - len(run)
        stack.follow(step)
        previous = step
    if last_syscall:
        last = steps[-1].address
        spent[(*stack.calls, last), tracer.syscalls[last]] += last_syscall
    for (calls, run), times in runs.items():
        for index in run:
            spent[(*calls, tracer.addresses[index]), None] += times

    sources = find_sources(tracer.program, (address for chain, _ in spent for address in chain))
    # A stripped program has only the names that its listing gives.
    starts = {each["address"]: each["name"] for each in tracer.program.inspect()["functions"]}
    name = ""
    for address in tracer.addresses:
        name = starts.get(address, name)
        if address in sources and not tracer.program.debug:
            sources[address][-1] = replace(sources[address][-1], function=name)

    costs: Counter[tuple[tuple[Frame, ...], str | None]] = Counter()
    for (chain, syscall), units in spent.items():
        frames = (replace(at, column=0) for call in chain for at in reversed(sources[call]))
        costs[tuple(frames), syscall] += units
    return [Cost(frames, syscall, units) for (frames, syscall), units in costs.items() if units]
