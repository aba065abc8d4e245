"""The memory that a probe is given, and the stack slots that it makes."""

from collections.abc import Callable
from dataclasses import dataclass

from sbf.rules.terms import FALSE, Script, Term, any_of, join, literal

INITIAL_MEMORY = "(declare-fun memory ((_ BitVec 64)) (_ BitVec 8))"

Byte = tuple[Term, Term]
"""Its bits, and whether it is poison."""


@dataclass(frozen=True)
class Access:
    condition: Term
    address: Term
    size: Term

    def covers(self, address: Term) -> Term:
        return self.condition & (address - self.address).test("bvult", self.size)


class Memory:
    """Every address is symbolic, so any two may overlap."""

    def __init__(self, script: Script) -> None:
        self._script = script
        self._writes: list[tuple[Access, Callable[[Term], Byte]]] = []
        self._reads: list[Access] = []

    @property
    def is_used(self) -> bool:
        return bool(self._reads or self._writes)

    @property
    def first_write(self) -> Access | None:
        return self._writes[0][0] if self._writes else None

    def snapshot(self) -> Callable[[Term], Byte]:
        """Reads a byte as it is now."""
        writes = list(self._writes)

        def read(address: Term) -> Byte:
            address = self._script.name(address)
            bits, poison = Term(f"(memory {address.text})", 8), FALSE
            for access, source in writes:
                is_hit = self._script.name(access.covers(address))
                new_bits, new_poison = source(address - access.address)
                bits = self._script.name(is_hit.choose(new_bits, bits))
                poison = self._script.name(is_hit.choose(new_poison, poison))
            return bits, poison

        return read

    def load(self, condition: Term, address: Term, size: int) -> tuple[Term, Term]:
        self._reads.append(Access(condition, address, literal(size, 64)))
        read = self.snapshot()
        found = [read(address + offset) for offset in range(size)]
        return join([bits for bits, _ in found]), any_of(poison for _, poison in found)

    def store(self, condition: Term, address: Term, value: Term, poison: Term) -> None:
        def get_byte(offset: Term) -> Byte:
            # An offset that is in range has few bits.
            low = offset.resize((value.bits // 8 - 1).bit_length() or 1)
            return _shift_down(value, low).resize(8), poison

        self._writes.append((Access(condition, address, literal(value.bits // 8, 64)), get_byte))

    def fill(self, target: Access, byte: Byte) -> None:
        self._writes.append((target, lambda offset: byte))

    def copy(self, target: Access, source: Term) -> None:
        self._reads.append(Access(target.condition, source, target.size))
        read = self.snapshot()
        self._writes.append((target, lambda offset: read(source + offset)))

    def writes(self, address: Term) -> Term:
        return any_of(access.covers(address) for access, _ in self._writes)

    def touches(self, address: Term) -> Term:
        return self.writes(address) | any_of(access.covers(address) for access in self._reads)


class Slot:
    """A stack slot, as one long value. Once any of it is poison, all of it is."""

    def __init__(self, script: Script, size: int) -> None:
        self._script = script
        self._size = size
        self._bits = script.fresh(8 * size)
        self._poison = FALSE

    def is_outside(self, offset: Term, size: int) -> Term:
        return offset.test("bvugt", self._size - size) if size <= self._size else ~FALSE

    def _narrow(self, offset: Term) -> Term:
        return offset.resize(self._size.bit_length())

    def load(self, condition: Term, offset: Term, size: int) -> tuple[Term, Term]:
        return _shift_down(self._bits, self._narrow(offset)).resize(8 * size), self._poison

    def store(self, condition: Term, offset: Term, value: Term, poison: Term) -> None:
        bits = self._bits.bits
        count = join([literal(0, 3), self._narrow(offset)]).resize(bits)
        mask = value.like(-1).resize(bits).apply("bvshl", count)
        changed = (self._bits & ~mask) | value.resize(bits).apply("bvshl", count)
        self._bits = self._script.name(condition.choose(changed, self._bits))
        self._poison = self._script.name(self._poison | (condition & poison))


def _shift_down(value: Term, bytes_: Term) -> Term:
    return value.apply("bvlshr", join([literal(0, 3), bytes_]).resize(value.bits))
