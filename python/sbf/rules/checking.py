"""Takes each rule through the search, the prover and the runs, and says what came of it."""

import collections
import enum
import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from sbf import _native
from sbf.diagnostics import CompileError
from sbf.rules.instances import Counterexample, Rule, read_rule
from sbf.rules.proving import HAS_FLOATS, NOT_TO_SCALE, Proof, prove
from sbf.rules.running import NotBuiltError, Runner

PROVED_SMALLER = (
    "umulh",
    "smulh",
    "multiply_wraps_natively",
    "multiply_two_words",
    "multiply_by_halves",
    "mul_by_magnitude",
    "umul_word_checked",
    "smul_word_checked",
)
"""The built-in rules that rest on more arithmetic than the solver can do on words of 64 bits."""

_BUILT_IN_INSTANCES = 6
_INSTANCES = 32
_MOST_INSTANCES = 1000
_CASES = 256


class Verdict(enum.Enum):
    PROVED = "proved"
    PROVED_SMALLER = "proved smaller"
    PARTLY_PROVED = "partly proved"
    ONLY_RUN = "only run"
    REFUSES = "refuses"
    NOT_CHECKED = "not checked"
    FAILED = "FAILED"


@dataclass(frozen=True)
class Finding:
    """What the check made of one rule, or of the targets if `rule` is None."""

    rule: str | None
    verdict: Verdict
    detail: str = ""
    errors: list[str] = field(default_factory=list)
    """Diagnostics that no earlier finding has, as the command prints them."""


def check(
    file: str | os.PathLike[str] | None = None,
    *,
    only: Iterable[str] = (),
    instances: int | None = None,
) -> Iterator[Finding]:
    """Checks the rules of a file, or the built-in ones. Raises `CompileError` if it is malformed.

    `only` names the rules to check, and `instances` is how many of each to try.
    """
    if instances is not None and not 0 < instances <= _MOST_INSTANCES:
        raise CompileError(f"sbf: error: the number of instances is from 1 to {_MOST_INSTANCES}")
    checker = _native.RuleChecker()
    names = checker.load(os.fsencode(file or ""))
    if names is None:
        raise CompileError("\n".join(_take_errors(checker)))
    chosen = [name.removeprefix("@") for name in only]
    for name in chosen:
        if name not in names:
            raise CompileError(f"sbf: error: there is no rule @{name} to check")
    limit = instances or (_INSTANCES if file else _BUILT_IN_INSTANCES)

    # Every rule of a cycle finds it, as do both of an overlap.
    headlines: set[str] = set()

    def keep_new(errors: list[str]) -> list[str]:
        by_headline = {error.partition("\n")[0]: error for error in reversed(errors)}
        new = [error for line, error in reversed(by_headline.items()) if line not in headlines]
        headlines.update(by_headline)
        return new

    runner = Runner(checker)
    for name in chosen or names:
        # Only some instances can be scaled down.
        is_listed = name in PROVED_SMALLER
        report = checker.examine(name, limit * (3 if is_listed else 1))
        if report is None:
            raise CompileError("\n".join(_take_errors(checker)))
        finding = _check_rule(read_rule(report), runner, is_listed)
        if errors := _take_errors(checker) + finding.errors:
            finding = Finding(name, Verdict.FAILED, _summarise(errors), keep_new(errors))
        yield finding
    if not chosen:
        checker.find_stuck_ops()
        if errors := keep_new(_take_errors(checker)):
            yield Finding(None, Verdict.FAILED, "some ops have no way to become legal", errors)


def _take_errors(checker: _native.RuleChecker) -> list[str]:
    """Each error with the notes that follow it."""
    text = checker.take_diagnostics().decode(errors="replace")
    pieces = re.split(r"^(?=(?:sbf|.+:\d+:\d+): error: )", text, flags=re.MULTILINE)
    return [piece.rstrip() for piece in pieces[1:]]


def _summarise(errors: list[str]) -> str:
    """The first error's cause, without its particulars."""
    found = re.search(r"error: (.*?)(?:[:;] |$)", "\n".join(errors), re.MULTILINE)
    return found[1] if found else ""


def _check_rule(rule: Rule, runner: Runner, is_listed: bool) -> Finding:
    if not rule.instances:
        return Finding(rule.name, Verdict.REFUSES, "it only reports an error")
    # Running is the quicker way to a counterexample.
    try:
        runs = runner.run(rule, _CASES)
    except NotBuiltError:
        return Finding(rule.name, Verdict.FAILED)
    if runs.counterexample:
        return _refute(rule, runs.counterexample)
    proofs = []
    for instance in rule.instances:
        proofs.append(prove(instance, rule.is_early, is_listed))
        if counterexample := proofs[-1].counterexample:
            return _refute(rule, counterexample)
    return _conclude(rule, proofs, runs.cases)


def _refute(rule: Rule, found: Counterexample) -> Finding:
    message = f"@{rule.name} is wrong: {found.problem}"
    lines = [
        str(CompileError.at(rule.file, rule.line, rule.column, message)),
        f"counterexample: {found.instance.description} on {found.instance.target}",
        *(f"  {line}" for line in found.inputs),
    ]
    return Finding(rule.name, Verdict.FAILED, errors=["\n".join(lines)])


def _conclude(rule: Rule, proofs: list[Proof], cases: int) -> Finding:
    words = [proof.word for proof in proofs if not proof.obstacle]
    smaller = sorted(word for word in words if word < 64)
    obstacles = collections.Counter(proof.obstacle for proof in proofs if proof.obstacle)
    details = [f"{count(len(proofs), 'instance')}, {count(cases, 'case')} run"]
    if not cases:
        reasons = [instance.not_run for instance in rule.instances if instance.not_run]
        details.append(reasons[0] if reasons else "no case was defined")
    if smaller:
        sizes = " to ".join(map(str, dict.fromkeys([smaller[0], smaller[-1]])))
        details.append(f"{len(smaller)} proved with {sizes} bits to a word")
    for obstacle, number in obstacles.items():
        details.append(obstacle if number == len(proofs) else f"{number} not proved: {obstacle}")
    if rule.obstacle:
        details.append(f"never used: {rule.obstacle}")

    # A rule for any type is proved if it is for those without floats.
    if not words:
        verdict = Verdict.ONLY_RUN if cases else Verdict.NOT_CHECKED
    elif set(obstacles) - {HAS_FLOATS, NOT_TO_SCALE}:
        verdict = Verdict.PARTLY_PROVED
    else:
        is_smaller = smaller or NOT_TO_SCALE in obstacles
        verdict = Verdict.PROVED_SMALLER if is_smaller else Verdict.PROVED
    return Finding(rule.name, verdict, "; ".join(details))


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
