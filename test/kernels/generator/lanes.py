"""Kernels on short vectors, of a different lane type and length for each seed."""

from random import Random
from typing import ClassVar

from kernels.generator.aliasing import AliasingGenerator

INTEGER_LANES = ("u8", "i8", "u16", "i16", "u32", "i32", "u64", "i64")
ON_INTEGERS = (
    "(<V> // (<V> | 1))",
    "(<V> % <lane>)",
    "(<V> ^ <V>)",
    "(<V> & 7)",
    "(<V> >> 2)",
    "(<V> << (<V> & 1))",
    "<V>.wrapping_add(<V>)",
    "<V>.wrapping_sub(<lane>)",
    "<V>.wrapping_mul(<V>)",
)
ON_FLOATS = ("(<V> / <V>)", "abs(<V>).sqrt()", "(-<V>)", "(<V> * <V> + <V>)")


class LaneGenerator(AliasingGenerator):
    COMMON: ClassVar = {
        "u8": ("<Box>.x", "(<u8> ^ 5)", "int(<lane> < <lane>)"),
        "bit": ("0", "1", "(<u8> & 1)"),
        "count": ("0", "1", "2", "(<u8> % 3)"),
        "lane": ("<V>[<bit>]", "<V>[-1]", "<Box>.row[<count>]", "max(<V>)"),
        "V": (
            "<Box>.v",
            "<Box>.pair[<bit>]",
            "(<V> + <V>)",
            "(<V> - <V>.minimum(<V>))",
            "(<V> * <lane>)",
            "abs(<V>)",
            "<V>.maximum(<lane>)",
            "<V>.replace(<bit>, <lane>)",
            "(<V> if <bit> else <V>)",
            "V(*<V>[::-1])",
            "V.splat(<lane>)",
            "V.load(<Box>.row, <count>)",
            "V.load(<Box>.row, <count>, <count>)",
        ),
        "Box": ("copy(<Box>)",),
        "header": ("if <bit>:", "for _ in range(<count>):", "for $V in <Box>.pair:"),
        "statement": (
            "<Box>.v = <V>",
            "<Box>.pair[<bit>] = <V>",
            "<Box>.row[<count>] = <lane>",
            "<V>.store(<Box>.row, <count>)",
            "<V>.store(<Box>.row, <count>, <count>)",
        ),
    }
    SIMPLEST: ClassVar = {"u8": "3", "V": "<Box>.v", "lane": "<Box>.row[0]"}
    KINDS = ("u8", "V", "V", "V")
    MAIN_PARAMETERS = ("Box", "V", "u8")
    HELPER_PARAMETERS = ("Box",)

    def __init__(self, random):
        super().__init__(random)
        lane = random.choice((*INTEGER_LANES, "f32", "f64"))
        lanes = random.choice((2, 3, 4, 8))
        more = ON_INTEGERS if lane in INTEGER_LANES else ON_FLOATS
        self.GRAMMAR = self.COMMON | {"V": self.COMMON["V"] + more}
        self.DEFINITIONS = f"""
V = Simd[{lane}, Literal[{lanes}]]
@struct(layout="{random.choice(("packed", "c", "scalar"))}")
class Box:
    x: u8
    v: V
    row: Array[{lane}, Literal[{lanes + 2}]]
    pair: Array[V, Literal[2]]
"""


def generate_lanes(seed):
    return LaneGenerator(Random(seed)).program()
