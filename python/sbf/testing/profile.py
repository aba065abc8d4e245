"""Where a program's compute units go, and which of its lines tests reach."""

import html
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from sbf.testing.outcome import Outcome
from sbf.testing.trace import CallStack, Frame, Kind, Step, Tracer, find_sources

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

    @property
    def total(self) -> int:
        return sum(cost.units for cost in self.costs)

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
        paths = [
            ([frame.function for frame in cost.frames], cost.syscall, cost.units)
            for cost in self.costs
        ]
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


def attribute(tracer: Tracer, steps: Sequence[Step]) -> list[Cost]:
    """Shares out the compute units of one invocation."""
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


class Coverage:
    """The lines of a program that have code, and whether transactions have run it."""

    def __init__(self, tracer: Tracer) -> None:
        self.tracer = tracer
        self._runs: set[range] = set()

    def add(self, steps: Sequence[Step]) -> None:
        self._runs.update(run for run, _ in self.tracer.runs(steps))

    @property
    def lines(self) -> dict[str, dict[int, bool]]:
        """By file and line."""
        reached = set().union(*self._runs)
        sources = find_sources(self.tracer.program, self.tracer.addresses)
        found: dict[str, dict[int, bool]] = {}
        for index, address in enumerate(self.tracer.addresses):
            for frame in sources[address]:
                if frame.line:
                    lines = found.setdefault(frame.file, {})
                    lines[frame.line] = lines.get(frame.line, False) or index in reached
        return {file: dict(sorted(lines.items())) for file, lines in sorted(found.items())}

    def lcov(self) -> str:
        """The tracefile that `genhtml` and editors read."""
        text = []
        for file, lines in self.lines.items():
            counts = (f"DA:{line},{int(reached)}" for line, reached in lines.items())
            text += [f"SF:{file}", *counts, "end_of_record"]
        return "".join(line + "\n" for line in text)
