"""Random structs and values of them, spelled both in C and in Python."""

from dataclasses import dataclass

PRELUDE = """\
from typing import Literal
from sbf import Array, cold, extern, kernel, struct
from sbf import f32, f64, i8, i16, i32, i64, i128, u8, u16, u32, u64, u128
"""


@dataclass(frozen=True)
class Scalar:
    python: str
    c: str

    def declare(self, name):
        return f"{self.c} {name}"

    def sample(self, random):
        if self.python == "bool":
            return random.random() < 0.5
        if self.python[0] == "f":
            return random.randint(-9999, 9999) / 8
        bits = int(self.python[1:])
        return random.getrandbits(bits) - (self.python[0] == "i") * 2 ** (bits - 1)

    def in_python(self, value):
        return repr(value)

    def in_c(self, value):
        if isinstance(value, float):
            return repr(value)
        high, low = divmod(value % 2**128, 2**64)
        if self.python.endswith("128"):
            return f"({self.c})((unsigned __int128){high}ULL << 64 | {low}ULL)"
        return f"({self.c}){low}ULL"

    def leaves(self, path, value):
        """The expression, the type and the value of each scalar in it."""
        yield path, self, value


@dataclass(frozen=True)
class Array:
    element: object
    length: int

    @property
    def python(self):
        return f"Array[{self.element.python}, Literal[{self.length}]]"

    def declare(self, name):
        return self.element.declare(f"{name}[{self.length}]")

    def sample(self, random):
        return [self.element.sample(random) for _ in range(self.length)]

    def in_python(self, value):
        return f"[{', '.join(map(self.element.in_python, value))}]"

    def leaves(self, path, value):
        for index, item in enumerate(value):
            yield from self.element.leaves(f"{path}[{index}]", item)


@dataclass(frozen=True)
class Struct:
    python: str
    fields: tuple
    layout: str

    def declare(self, name):
        return f"{self.python} {name}"

    def sample(self, random):
        return [field.sample(random) for field in self.fields]

    def in_python(self, value):
        items = (field.in_python(item) for field, item in zip(self.fields, value, strict=True))
        return f"{self.python}({', '.join(items)})"

    def leaves(self, path, value):
        for index, field in enumerate(self.fields):
            yield from field.leaves(f"{path}.f{index}", value[index])

    def define_in_python(self):
        fields = "".join(f"    f{i}: {field.python}\n" for i, field in enumerate(self.fields))
        return f'\n@struct(layout="{self.layout}")\nclass {self.python}:\n{fields}'

    def define_in_c(self):
        fields = "".join(f" {field.declare(f'f{i}')};" for i, field in enumerate(self.fields))
        packed = "__attribute__((packed)) " * (self.layout == "packed")
        return f"typedef struct {packed}{{{fields} }} {self.python};\n"


FLOATS = [Scalar("f32", "float"), Scalar("f64", "double")]
SCALARS = [
    *FLOATS,
    Scalar("bool", "_Bool"),
    *(Scalar(f"u{bits}", f"uint{bits}_t") for bits in (8, 16, 32, 64)),
    *(Scalar(f"i{bits}", f"int{bits}_t") for bits in (8, 16, 32, 64)),
    Scalar("u128", "unsigned __int128"),
    Scalar("i128", "__int128"),
]


def make_structs(random, count, layouts=("c", "c", "packed")):
    """Mostly small ones, and many of floats alone, as those are what conventions differ on."""
    structs = []
    for index in range(count):
        scalars = random.choice([SCALARS, SCALARS, SCALARS[:6], FLOATS, FLOATS[:1], FLOATS[1:]])
        small = [each for each in structs if len([*each.leaves("", each.sample(random))]) < 4]
        fields = []
        for _ in range(random.choice((1, 1, 2, 2, 2, 3, 3, 4, 6))):
            field = random.choice(small if small and random.random() < 0.15 else scalars)
            fields.append(Array(field, random.randint(1, 4)) if random.random() < 0.2 else field)
        structs.append(Struct(f"S{index}", tuple(fields), random.choice(layouts)))
    return structs
