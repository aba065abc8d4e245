"""The declared types: how each is spelled, checked and sampled.

A plain value is what crosses the VM's boundary: a dict for a struct, a name for an enum member.
"""

import ctypes
import dataclasses
import enum
import math
import struct
import types
import typing
from dataclasses import dataclass

import sbf
from sbf.decorators import is_struct
from sbf.scalars import FloatType, IntegerType

WORD_SIZES = (7, 8, 15, 16, 31, 32, 63, 64, 96, 127, 128, 192, 255)
EDGE_FLOATS = (0.0, 5e-324, 2.0**-149, 2.0**-1022, 1 + 2**-24, 2.0**53, 2.0**64, 1.7e308, math.inf)


class CapacityError(Exception):
    pass


class Items(list):
    """A list that remembers the type declared for its elements."""

    element = None
    capacity = None

    def __setitem__(self, index, value):
        self[index]  # A bad index is the first error, as it is in Python the only one.
        super().__setitem__(index, self.element.check(value) if self.element else value)

    def insert(self, index, value):
        value = self.element.check(value)
        if len(self) == self.capacity:
            raise CapacityError
        super().insert(index, value)

    def append(self, value):
        self.insert(len(self), value)


class Declared:
    mutable = False

    def check(self, value):
        """Returns `value` as it is stored, or raises the error that storing it gives."""
        return value

    def build(self, plain):
        """Turns a plain value into the object that a kernel sees."""
        return plain


@dataclass(frozen=True)
class Int(Declared):
    bits: int
    signed: bool

    def __str__(self):
        return f"{'i' if self.signed else 'u'}{self.bits}"

    @property
    def size(self):
        return self.bits // 8

    @property
    def low(self):
        return -(1 << self.bits - 1) if self.signed else 0

    @property
    def high(self):
        return self.low + (1 << self.bits) - 1

    def check(self, value):
        if not self.low <= value <= self.high:
            raise OverflowError
        return int(value)

    def sample(self, random, hints=()):
        """Favours the ends of the range, word boundaries, and the neighbours of `hints`."""
        while True:
            match random.randrange(8):
                case 0:
                    value = random.choice((self.low, self.high)) + random.choice((0, 0, 1, -1))
                case 1:
                    value = random.randint(-2, 3)
                case 2:
                    value = random.randint(-20, 70)
                case 3:
                    value = (1 << random.choice(WORD_SIZES)) + random.randint(-1, 1)
                case 4 if hints:
                    value = random.choice(hints) + random.randint(-1, 1)
                case 5:
                    value = random.randint(self.low, self.high)
                case _:
                    value = random.getrandbits(random.randint(1, self.bits))
            if self.signed and random.random() < 0.3:
                value = -value
            if self.low <= value <= self.high:
                return value


class Exactly(float):
    """A float that equals only itself: -0.0 is not 0.0, and NaN is NaN."""

    def __eq__(self, other):
        return isinstance(other, float) and self.hex() == other.hex()


@dataclass(frozen=True)
class Float(Declared):
    bits: int

    def __str__(self):
        return f"f{self.bits}"

    @property
    def size(self):
        return self.bits // 8

    def check(self, value):
        return ctypes.c_float(value).value if self.bits == 32 else value

    def sample(self, random, hints=()):
        match random.randrange(4):
            case 0:
                value = random.choice(EDGE_FLOATS)
            case 1:
                value = random.randint(0, 20) / 2
            case 2:
                value = random.random() * 2.0 ** random.randint(-30, 70)
            case _:
                (value,) = struct.unpack(
                    "d" if self.bits == 64 else "f", random.randbytes(self.size)
                )
        return self.check(1.0 if math.isnan(value) else random.choice((value, -value)))


@dataclass(frozen=True)
class Bool(Declared):
    size = 1

    def __str__(self):
        return "bool"

    def sample(self, random, hints=()):
        return random.random() < 0.5


@dataclass(frozen=True)
class Bytes(Declared):
    length: int | None = None

    def __str__(self):
        return "bytes" if self.length is None else f"Bytes[Literal[{self.length}]]"

    @property
    def size(self):
        return 100 if self.length is None else self.length

    def check(self, value):
        if self.length not in (None, len(value)):
            raise ValueError
        return value

    def sample(self, random, hints=()):
        length = self.length
        if length is None:
            length = random.choice((0, 1, 2, 7, 8, 9, 16, 17, 32, 33, random.randrange(40)))
        # Few distinct bytes make equal values and long common prefixes likely.
        alphabet = random.choice((b"\0", b"\xff", b"\0\0\0\0\0\x01\x80", range(256), range(256)))
        return bytes(random.choices(alphabet, k=length))


@dataclass(frozen=True)
class Key(Bytes):
    length: int = 32

    def __str__(self):
        return "Pubkey"

    def build(self, plain):
        return sbf.Pubkey(plain)


@dataclass(frozen=True)
class Enum(Declared):
    name: str
    members: tuple[str, ...]
    cls: type | None = None
    size = 1

    def __str__(self):
        return self.name

    def build(self, plain):
        return self.cls[plain]

    def sample(self, random, hints=()):
        return random.choice(self.members)


@dataclass(frozen=True)
class Tuple(Declared):
    items: tuple[Declared, ...]

    def __str__(self):
        return f"tuple[{', '.join(map(str, self.items))}]"

    @property
    def size(self):
        return sum(item.size for item in self.items)

    def check(self, value):
        return tuple(type.check(item) for type, item in zip(self.items, value, strict=True))

    def build(self, plain):
        return tuple(type.build(item) for type, item in zip(self.items, plain, strict=True))

    def sample(self, random, hints=()):
        return tuple(item.sample(random, hints) for item in self.items)


@dataclass(frozen=True)
class Array(Declared):
    element: Declared
    length: int
    mutable = True

    def __str__(self):
        return f"Array[{self.element}, Literal[{self.length}]]"

    @property
    def size(self):
        return self.element.size * self.length

    def check(self, value):
        if len(value) != self.length:
            raise TypeError
        if not isinstance(value, Items):
            value = Items(value)
        if value.element != self.element:
            value.element = self.element
            for index, item in enumerate(value):
                value[index] = item
        return value

    def build(self, plain):
        return [self.element.build(item) for item in plain]

    def sample(self, random, hints=()):
        return [self.element.sample(random, hints) for _ in range(self.length)]


@dataclass(frozen=True)
class Vec(Array):
    """`length` is the most that it holds."""

    def check(self, value):
        if len(value) > self.length:
            raise CapacityError
        if self.length == math.inf and getattr(value, "element", None):
            return value
        value = Array(self.element, len(value)).check(value)
        value.capacity = self.length
        return value

    def sample(self, random, hints=()):
        length = round(random.triangular(0, 4 if self.length == math.inf else self.length))
        return Array(self.element, length).sample(random, hints)


@dataclass(frozen=True)
class String(Declared):
    capacity: int

    def check(self, value):
        if len(value.encode()) > self.capacity:
            raise CapacityError
        return value

    def sample(self, random, hints=()):
        size = 10 if self.capacity == math.inf else self.capacity
        text = "".join(random.choices("aab\0é€😀", k=random.randint(0, size // 2)))
        return text.encode()[:size].decode(errors="ignore")


@dataclass(frozen=True)
class Option(Declared):
    item: Declared

    def check(self, value):
        return None if value is None else self.item.check(value)

    def build(self, plain):
        return None if plain is None else self.item.build(plain)

    def sample(self, random, hints=()):
        return None if random.random() < 0.4 else self.item.sample(random, hints)


@dataclass(frozen=True)
class Struct(Declared):
    name: str
    fields: tuple[tuple[str, Declared], ...]
    cls: type | None = None
    mutable = True

    def __str__(self):
        return self.name

    @property
    def size(self):
        return sum(type.size for _, type in self.fields)

    def build(self, plain):
        return self.cls(**{name: type.build(plain[name]) for name, type in self.fields})

    def sample(self, random, hints=()):
        return {name: type.sample(random, hints) for name, type in self.fields}


@dataclass(frozen=True)
class Union(Declared):
    """A plain variant is its name if it has no fields, and otherwise `{name: fields}`."""

    variants: tuple[Struct, ...]

    def build(self, plain):
        ((name, fields),) = plain.items() if isinstance(plain, dict) else [(plain, {})]
        return next(variant for variant in self.variants if variant.name == name).build(fields)

    def sample(self, random, hints=()):
        variant = random.choice(self.variants)
        return {variant.name: variant.sample(random, hints)} if variant.fields else variant.name


@dataclass(frozen=True)
class Lanes(Declared):
    cls: type
    lane: Declared

    def build(self, plain):
        return self.cls(*plain)

    def sample(self, random, hints=()):
        # With any lane at an end of its range, nearly every operation would overflow.
        if isinstance(self.lane, Int) and random.random() < 0.6:
            return [random.randint(max(self.lane.low, -9), 9) for _ in range(self.cls.LANES)]
        return [self.lane.sample(random, hints) for _ in range(self.cls.LANES)]


def read_annotation(annotation):
    """The type that an evaluated annotation declares. `int`, None and the like check nothing."""
    origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
    if isinstance(annotation, IntegerType):
        return Int(annotation.bits, annotation.signed)
    if isinstance(annotation, FloatType) or annotation is float:
        return Float(getattr(annotation, "bits", 64))
    if origin is typing.Annotated:
        base, length = arguments
        if base is bytes:
            return Bytes(length)
        return Array(read_annotation(typing.get_args(base)[0]), length)
    if origin in (typing.Union, types.UnionType):
        present = [read_annotation(each) for each in arguments if each is not types.NoneType]
        payload = Union(tuple(present)) if len(present) > 1 else present[0]
        return Option(payload) if types.NoneType in arguments else payload
    if annotation is str:
        return String(math.inf)
    if origin is sbf.Vec and len(arguments) == 1:
        return Vec(read_annotation(arguments[0]), math.inf)
    if hasattr(annotation, "LANES"):
        return Lanes(annotation, read_annotation(annotation.LANE))
    if origin is sbf.String:
        return String(*typing.get_args(arguments[0]))
    if origin in (sbf.Array, sbf.Vec):
        kind = Array if origin is sbf.Array else Vec
        return kind(read_annotation(arguments[0]), *typing.get_args(arguments[1]))
    if origin is sbf.Bytes:
        return Bytes(*typing.get_args(arguments[0]))
    if origin is tuple:
        return Tuple(tuple(map(read_annotation, arguments)))
    if is_struct(annotation):
        fields = [(f.name, read_annotation(f.type)) for f in dataclasses.fields(annotation)]
        return Struct(annotation.__name__, tuple(fields), annotation)
    if isinstance(annotation, enum.EnumType):
        return Enum(annotation.__name__, tuple(member.name for member in annotation), annotation)
    return {bool: Bool, bytes: Bytes, sbf.Pubkey: Key}.get(annotation, Declared)()


def to_plain(value, type):
    """Also spells fixed bytes as the list of `u8` that an interface makes of them."""
    match type:
        case Option() if value is not None:
            return to_plain(value, type.item)
        case Float():
            return Exactly(value)
        case Enum():
            return value.name
        case Struct():
            return {name: to_plain(getattr(value, name), field) for name, field in type.fields}
        case Union():
            variant = next(each for each in type.variants if isinstance(value, each.cls))
            return {variant.name: to_plain(value, variant)} if variant.fields else variant.name
        case Lanes():
            return [to_plain(lane, type.lane) for lane in value]
        case Array():
            return [to_plain(item, type.element) for item in value]
        case Tuple():
            return tuple(map(to_plain, value, type.items))
        case Key():
            return bytes(value)
        case Bytes() if type.length is not None:
            return list(value)
    return value
