"""What the generator knows about the program written so far."""

from dataclasses import dataclass, field, replace

from kernels.declared import Declared, Int

COMPARISONS = ("<", "<=", ">", ">=", "==", "!=")


@dataclass(frozen=True)
class Number:
    """An integer expression and a guess at its range.

    The guess only steers generation away from errors. Nothing is concluded from it.
    """

    text: str
    low: int
    high: int

    def __str__(self):
        return self.text

    @property
    def bits(self):
        return max(self.low.bit_length(), self.high.bit_length())


@dataclass(frozen=True)
class Place:
    """A variable, or a field or element reached from one."""

    text: str
    type: Declared
    owners: frozenset[str] = frozenset()
    """The variables whose storage it may lie in."""
    assignable: bool = True
    constant: bool = False
    """Whether nothing reached through it may be written."""
    bounds: tuple[int, int] | None = None
    """The range that an integer without annotation is kept in."""

    def __str__(self):
        return self.text

    def part(self, suffix, type, assignable=True):
        assignable = assignable and not self.constant
        return replace(self, text=self.text + suffix, type=type, assignable=assignable)


@dataclass
class Function:
    name: str
    parameters: list[Place]
    returns: Declared | None
    returns_argument: bool = False
    """Whether its result may be a reference into an argument."""


@dataclass
class Scope:
    """The state of one function's body."""

    function: Function
    variables: list[Place] = field(default_factory=list)
    loop_depth: int = 0
    names: int = 0

    def new_name(self, prefix):
        self.names += 1
        return f"{prefix}{self.names}"


def indent(lines):
    return [f"    {line}" for line in lines]


def exact_variable(name, low, high, assignable=True):
    return Place(name, Int(0, True), assignable=assignable, bounds=(low, high))


def of_bits(text, bits, signed):
    return Number(text, -(1 << bits) if signed else 0, (1 << bits) - 1)


def exactly(wanted):
    return lambda type: type == wanted


def any_of(kind):
    return lambda type: isinstance(type, kind)
