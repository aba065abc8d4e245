"""Multiplication and division, which a solver cannot take apart at the width of a word."""

import itertools
from collections.abc import Iterable

from sbf.rules.terms import Script, Term


class Products:
    """Exactly as the solver defines them."""

    def __init__(self, script: Script) -> None:
        self.script = script

    def multiply(self, a: Term, b: Term) -> Term:
        return a.apply("bvmul", b)

    def divide(self, a: Term, b: Term) -> tuple[Term, Term]:
        """The unsigned quotient and remainder."""
        if a.value is not None and b.value:
            return a.like(a.value // b.value), a.like(a.value % b.value)
        if b.value and b.value.bit_count() == 1:
            return a.apply("bvlshr", b.value.bit_length() - 1), a & b.like(b.value - 1)
        return a.apply("bvudiv", b), _reduce(self.script.name(a), b)


class OpaqueProducts(Products):
    """Unknown values that obey a few laws of arithmetic.

    That is enough for a rule that only narrows, widens, reorders or deals with
    signs, at any width. A proof with them holds; a counterexample may not.
    """

    def __init__(self, script: Script, bounds: Iterable[tuple[int, int]]) -> None:
        """`bounds` are ranges in which the factors may turn out to lie."""
        super().__init__(script)
        self._bounds = sorted(set(bounds))
        self._products: dict[tuple[Term, Term], Term] = {}
        self._divisions: dict[tuple[Term, Term], tuple[Term, Term]] = {}

    def multiply(self, a: Term, b: Term) -> Term:
        key = a, b = self.script.name(a), self.script.name(b)
        if key not in self._products:
            product = self.script.fresh(a.bits)
            for (x, y), other in self._products.items():
                self._relate_products((a, b, product), (x, y, other))
            self._bound_product(a, b, product)
            for (whole, divisor), (quotient, remainder) in self._divisions.items():
                if whole.bits == a.bits:
                    is_undone = _are_alike(a, b, quotient, divisor) & ~divisor.equals(0)
                    self.script.assume(whole.equals(product + remainder), is_undone)
            self._products[key] = product
        return self._products[key]

    def _relate_products(self, first: tuple[Term, ...], second: tuple[Term, ...]) -> None:
        """The low bits of a product depend on those of its factors alone, in either order."""
        bits = min(first[0].bits, second[0].bits)
        a, b, product, x, y, other = (term.resize(bits) for term in first + second)
        self.script.assume(product.equals(other), _are_alike(a, b, x, y))

    def _bound_product(self, a: Term, b: Term, product: Term) -> None:
        """A product lies between the least and the greatest product of its factors' bounds."""
        for left, right in itertools.product(self._bounds, repeat=2):
            corners = [x * y for x in left for y in right]
            whole = min(corners), max(corners)
            if all(high - low < 1 << a.bits for low, high in (left, right, whole)):
                self.script.assume(_within(product, whole), _within(a, left) & _within(b, right))

    def divide(self, a: Term, b: Term) -> tuple[Term, Term]:
        if b.value and (a.value is not None or b.value.bit_count() == 1):
            return super().divide(a, b)
        key = a, b = self.script.name(a), self.script.name(b)
        if key not in self._divisions:
            quotient, remainder = self.script.fresh(a.bits), self.script.fresh(a.bits)
            laws = quotient.test("bvule", a) & remainder.test("bvule", a)
            self.script.assume(laws & remainder.test("bvult", b), ~b.equals(0))
            self.script.assume(quotient.equals(0) & remainder.equals(a), a.test("bvult", b))
            self.script.assume(quotient.equals(a), b.equals(1))
            # The same numbers give the same results at any width.
            for operands, results in self._divisions.items():
                bits = max(a.bits, operands[0].bits)
                pairs = zip((a, b, quotient, remainder), operands + results, strict=True)
                same = [x.resize(bits).equals(y.resize(bits)) for x, y in pairs]
                self.script.assume(same[2] & same[3], same[0] & same[1] & ~b.equals(0))
            self._divisions[key] = quotient, remainder
        return self._divisions[key]


def _reduce(a: Term, b: Term) -> Term:
    """Modulo 2^k - 1, a number is the sum of its digits of k bits, which is a smaller circuit."""
    step = (b.value or 0).bit_length()
    if step < 2 or b.value != (1 << step) - 1 or 2 * step > a.bits:
        return a.apply("bvurem", b)
    digits = [a.extract(at, min(step, a.bits - at)) for at in range(0, a.bits, step)]
    while len(digits) > 1:
        bits = digits[0].bits + 1
        pairs = [digits[at : at + 2] for at in range(0, len(digits), 2)]
        digits = [
            pair[0].resize(bits) + (pair[1].resize(bits) if pair[1:] else 0) for pair in pairs
        ]
    return digits[0].apply("bvurem", b.value).resize(a.bits)


def _are_alike(a: Term, b: Term, x: Term, y: Term) -> Term:
    return (a.equals(x) & b.equals(y)) | (a.equals(y) & b.equals(x))


def _within(term: Term, bounds: tuple[int, int]) -> Term:
    """Whether `term` is one of the numbers in the range, modulo its width."""
    low, high = bounds
    return (term - low).test("bvule", high - low)
