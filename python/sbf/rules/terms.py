"""Bit-vector and Boolean terms as SMT-LIB text, which Z3 reads faster than it takes calls."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Term:
    text: str
    bits: int = 0
    """0 for a Boolean."""
    value: int | None = None
    """That of a literal."""

    @property
    def sort(self) -> str:
        return f"(_ BitVec {self.bits})" if self.bits else "Bool"

    def like(self, value: int) -> Term:
        return literal(value, self.bits)

    def apply(self, name: str, other: Term | int) -> Term:
        """A function such as `bvadd`, whose result is like its operands."""
        other = self.like(other) if isinstance(other, int) else other
        return Term(f"({name} {self.text} {other.text})", self.bits)

    def test(self, name: str, other: Term | int) -> Term:
        """A relation such as `bvult`."""
        return Term(self.apply(name, other).text)

    def equals(self, other: Term | int) -> Term:
        return self.test("=", other)

    def __add__(self, other: Term | int) -> Term:
        return self.apply("bvadd", other)

    def __sub__(self, other: Term | int) -> Term:
        return self.apply("bvsub", other)

    def __neg__(self) -> Term:
        if self.value is not None:
            return self.like(-self.value)
        return Term(f"(bvneg {self.text})", self.bits)

    def __invert__(self) -> Term:
        if self.bits:
            return Term(f"(bvnot {self.text})", self.bits)
        return FALSE if self is TRUE else TRUE if self is FALSE else Term(f"(not {self.text})")

    def __and__(self, other: Term) -> Term:
        if self is FALSE or other is TRUE:
            return self
        if self is TRUE or other is FALSE:
            return other
        return self.apply("bvand" if self.bits else "and", other)

    def __or__(self, other: Term) -> Term:
        if self is TRUE or other is FALSE:
            return self
        if self is FALSE or other is TRUE:
            return other
        return self.apply("bvor" if self.bits else "or", other)

    def choose(self, if_true: Term, if_false: Term) -> Term:
        if self is TRUE or if_true == if_false:
            return if_true
        if self is FALSE:
            return if_false
        return Term(f"(ite {self.text} {if_true.text} {if_false.text})", if_true.bits)

    def extract(self, start: int, bits: int) -> Term:
        if bits == self.bits:
            return self
        if self.value is not None:
            return literal(self.value >> start, bits)
        return Term(f"((_ extract {start + bits - 1} {start}) {self.text})", bits)

    def resize(self, bits: int, signed: bool = False) -> Term:
        if bits <= self.bits:
            return self.extract(0, bits)
        if self.value is not None:
            return literal(self.value - signed * (self.value >> self.bits - 1 << self.bits), bits)
        kind = "sign" if signed else "zero"
        return Term(f"((_ {kind}_extend {bits - self.bits}) {self.text})", bits)

    def is_set(self, bit: int = 0) -> Term:
        if self.value is not None:
            return TRUE if self.value >> bit & 1 else FALSE
        return self.extract(bit, 1).equals(1)

    def is_negative(self) -> Term:
        return self.is_set(self.bits - 1)

    def to_bit(self) -> Term:
        return self.choose(literal(1, 1), literal(0, 1))


TRUE = Term("true")
FALSE = Term("false")


def literal(value: int, bits: int) -> Term:
    value %= 1 << bits
    return Term(f"(_ bv{value} {bits})", bits, value)


def any_of(conditions: Iterable[Term]) -> Term:
    terms = [term for term in dict.fromkeys(conditions) if term is not FALSE]
    if len(terms) > 1:
        return Term(f"(or {' '.join(term.text for term in terms)})")
    return terms[0] if terms else FALSE


def join(pieces: list[Term]) -> Term:
    """The pieces one after another, lowest first."""
    if len(pieces) == 1:
        return pieces[0]
    texts = " ".join(piece.text for piece in reversed(pieces))
    return Term(f"(concat {texts})", sum(piece.bits for piece in pieces))


class Script:
    """Declarations and facts."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self._names: dict[str, Term] = {}
        self._stand_ins: dict[Term, Term] = {}

    def fresh(self, bits: int) -> Term:
        """A value that the solver chooses."""
        term = Term(f"v{len(self.lines)}", bits)
        self.lines.append(f"(declare-const {term.text} {term.sort})")
        return term

    def name(self, term: Term) -> Term:
        """A short form of `term`, so that its text is not repeated at every use."""
        if term.value is not None or not term.text.startswith("("):
            return term
        if term.text not in self._names:
            named = self._names[term.text] = Term(f"t{len(self.lines)}", term.bits)
            self.lines.append(f"(define-fun {named.text} () {term.sort} {term.text})")
        return self._names[term.text]

    def stand_in(self, term: Term) -> Term:
        """A value that the solver chooses, once for all terms with this text."""
        if term not in self._stand_ins:
            self._stand_ins[term] = self.fresh(term.bits)
        return self._stand_ins[term]

    def assume(self, fact: Term, condition: Term = TRUE) -> None:
        self.lines.append(f"(assert {(~condition | fact).text})")
