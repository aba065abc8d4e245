"""Puts a question to Z3, within limits that count its steps and so are the same everywhere."""

import enum
from collections.abc import Iterator
from typing import Any

import z3  # type: ignore[import-untyped]

from sbf.rules.terms import Term

_QUICK = 1_000_000
_BY_BITS = ("simplify", "propagate-values", "solve-eqs", "simplify", "bit-blast", "simplify", "sat")

Split = tuple[Term, int]
"""A term, and how many of its lowest values to try one at a time, which may be far easier."""


class Answer(enum.Enum):
    IMPOSSIBLE = enum.auto()
    UNKNOWN = enum.auto()


class Question:
    """Whether some values satisfy a script. After `solve` has found them, `read` gives them."""

    def __init__(self, lines: list[str]) -> None:
        # In a context of its own, the answer does not depend on earlier questions.
        self._context = z3.Context()
        self._definitions = [line for line in lines if not line.startswith("(assert")]
        self._facts = z3.And(*z3.parse_smt2_string("\n".join(lines), ctx=self._context))
        self._by_bits = z3.Then(*_BY_BITS, ctx=self._context)
        self._model: Any = None

    def solve(self, limit: int, split: Split | None) -> "Question | Answer":
        for case in self._split(*split) if split else [self._facts]:
            # Each of the two is by far the quicker for some rules.
            for solver, effort in (
                (self._by_bits.solver(), _QUICK),
                (z3.Solver(ctx=self._context), limit),
            ):
                solver.set(rlimit=effort)
                solver.add(case)
                if (answer := solver.check()) != z3.unknown:
                    break
            if answer == z3.unknown:
                return Answer.UNKNOWN
            if answer == z3.sat:
                self._model = solver.model()
                return self
        return Answer.IMPOSSIBLE

    def read(self, term: Term) -> int:
        parsed = self._parse(term if term.bits else term.to_bit())
        return int(self._model.eval(parsed, model_completion=True).as_long())

    def _split(self, term: Term, count: int) -> Iterator[Any]:
        parsed = self._parse(term)
        yield z3.And(self._facts, z3.UGE(parsed, count))
        for number in range(count):
            value = z3.BitVecVal(number, term.bits, self._context)
            yield z3.And(z3.substitute(self._facts, (parsed, value)), parsed == value)

    def _parse(self, term: Term) -> Any:
        # The equation is only a way to have the term parsed.
        text = "\n".join([*self._definitions, f"(assert {term.equals(term).text})"])
        return z3.parse_smt2_string(text, ctx=self._context)[0].arg(0)
