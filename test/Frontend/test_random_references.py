"""Random programs that share, keep and overwrite references and bytes with no care at all.

Each is either refused or gives in the VM what it gives in CPython.
"""

import itertools
import re
from random import Random

import sbf
from Frontend.batches import keep_accepted, write_dispatcher
from sbf.run import call
from sbf.testing import VM

SHARED = """
from typing import Literal
from sbf import Array, Bytes, copy, i64, kernel, struct, u8

Tag = Bytes[Literal[2]]

@struct
class Cell:
    n: u8
    tag: Tag

    @property
    def label(self) -> Tag:
        return self.tag

Cells = Array[Cell, Literal[2]]

@struct
class Box:
    one: Cell
    many: Cells
    pair: tuple[Tag, Cell]

    def at(self, index: u8) -> Cell:
        return self.many[index]

@kernel
def cell(n: u8) -> Cell:
    return Cell(n, bytes([n, n ^ 85]))

@kernel
def box(n: u8) -> Box:
    return Box(cell(n), [cell(n ^ 1), cell(n ^ 2)], (b"ab", cell(n ^ 3)))

@kernel
def step(old: Cell) -> Cell:
    return Cell(old.tag[1], turn(old.tag))

@kernel
def turn(tag: Tag) -> Tag:
    return bytes([tag[1] ^ 3, tag[0]])

@kernel
def larger(one: Cell, other: Cell) -> Cell:
    return one if one.n > other.n else other

@kernel
def poke(target: Cell, tag: Tag) -> u8:
    target.tag = turn(target.tag)
    target.n ^= tag[0]
    return target.n & 1

@kernel
def refill(target: Box, source: Cell) -> u8:
    target.many[source.n & 1] = step(source)
    return source.tag[0] & 1

@kernel
def rest(data: bytes) -> bytes:
    return data[1:] if len(data) > 2 else data

@kernel
def split(source: Cell, tag: Tag) -> tuple[Tag, Cell, bytes]:
    return source.tag, step(source), tag

@kernel
def weigh(whole: Box, one: Cell, other: Cell, data: bytes) -> i64:
    total: i64 = 0
    for part in whole.one, whole.many[0], whole.many[1], whole.pair[1], one, other:
        total = (total * 65599 + part.n + int.from_bytes(part.tag, "big") * 256) % 2**40
    for byte in whole.pair[0] + data:
        total = (total * 257 + byte) % 2**40
    return total
"""
PARAMETERS = "a: u8, b: u8"
START = "x = box(a); y = box(b); p = x.one; q = cell(9); t = b'cd'; u = q.tag; v = b''"
END = "return weigh(x, p, q, t + u + v) ^ weigh(y, y.one, y.one, b'')"
# Each <name> stands for one of its alternatives. The first one has no further choices.
GRAMMAR = {
    "box": ["x", "y", "x", "(x if <bit> else y)"],
    "bit": ["a & 1", "b & 1", "0", "1", "<cell>.n & 1", "poke(<cell>, <tag>)", "refill(<box>, q)"],
    "place": ["x.one", "<box>.one", "<box>.many[<bit>]"],
    "cell": [
        *["p", "q", "<place>", "<place>", "<new>", "<box>.pair[1]", "<box>.at(<bit>)"],
        *["larger(<cell>, <cell>)", "(<cell> if <bit> else <cell>)", "(p, q)[<bit>]"],
    ],
    "new": ["cell(b)", "step(<cell>)", "copy(<cell>)", "Cell(<cell>.n, <tag>)", "box(a).one"],
    "tag": ["t", "u", "<cell>.tag", "<cell>.label", "turn(<tag>)", "<box>.pair[0]"],
    "bytes": ["v", "<tag>", "<tag>[<bit>:]", "rest(<bytes>)", "(<bytes> + <tag>)[:3]"],
    "simple": [
        *["p = <cell>", "q = <cell>", "p, q = <cell>, <cell>", "q = <new>", "y = box(<cell>.n)"],
        *["t = <tag>", "t, u = <tag>, <tag>", "v = <bytes>", "t, q, v = split(<cell>, <tag>)"],
        *["<place> = <new>", "<place> = <cell>", "<box>.many = [<new>, <new>]", "y = copy(<box>)"],
        *["<box>.pair = <tag>, <new>", "<cell>.tag = <tag>", "<cell>.n ^= <bit> + 2"],
        *["<cell>.tag, <cell>.tag = <tag>, <tag>", "poke(<cell>, <tag>)", "refill(<box>, <cell>)"],
        "y = Box(<new>, [<new> for _ in range(2)], (<tag>, <new>))",
    ],
    "header": [
        *["for _ in range(3):", "if <bit>:", "for _ in range(b & 3):"],
        *["for p in <box>.many:", "for q in <box>.many[<bit>:]:", "for a in <bytes>:"],
    ],
}


def expand(random, name, depth=0):
    text = random.choice(GRAMMAR[name]) if depth < 4 else GRAMMAR[name][0]
    return re.sub(r"<(\w+)>", lambda found: expand(random, found[1], depth + 1), text)


def write_block(random, indent):
    for _ in range(random.randint(1, 3)):
        if indent < 3 and random.random() < 0.4:
            yield "    " * indent + expand(random, "header")
            yield from write_block(random, indent + 1)
        else:
            yield "    " * indent + expand(random, "simple")


def test_accepted_programs_agree_with_python(tmp_path, fuzz_scale):
    vm = VM()
    vm.set_limits(compute_units=10_000_000)
    for seed in range(2 * fuzz_scale):
        random = Random(seed)
        functions = [
            f"@kernel\ndef case{number}({PARAMETERS}) -> i64:\n    {START}\n"
            + "\n".join([*write_block(random, 1), f"    {END}\n"])
            for number in range(60)
        ]
        functions = keep_accepted(tmp_path, SHARED, functions)
        assert 10 < len(functions) < 60
        names = [re.search(r"def (\w+)", text)[1] for text in functions]
        source = SHARED + "".join(functions) + write_dispatcher(names, PARAMETERS)
        (tmp_path / "batch.py").write_text(source)
        exec(source, module := {})
        program = sbf.compile(tmp_path / "batch.py", entry="main", opt="02"[seed % 2])
        address = vm.load(program.bytes)
        for arguments in itertools.product(range(len(names)), (4, 7), (10, 19, 33)):
            result = call(vm, address, program.interface, list(arguments))
            assert result.value == module["main"](*arguments), (
                f"seed {seed}, {arguments}, {result.error}:\n{functions[arguments[0]]}"
            )
