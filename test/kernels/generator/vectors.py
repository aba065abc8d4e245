"""Kernels that change the lengths of vectors, strings and options, which moves what follows."""

from random import Random
from typing import ClassVar

from kernels.generator.aliasing import AliasingGenerator


class VectorGenerator(AliasingGenerator):
    DEFINITIONS = """
@struct
class P:
    x: u8
    y: u16
List = Vec[u8, Literal[6]]
Row = Vec[P, Literal[4]]
Text = String[Literal[8]]
Maybe = u8 | None
@struct
class Inner:
    list: List
    x: u8
    maybe: Maybe
@struct
class Box:
    text: Text
    inner: Inner
    row: Row
    p: P
    spare: P | None
    list: List
    label: Text
    x: u8
"""
    GRAMMAR: ClassVar = {
        "u8": (
            "<P>.x",
            "<Box>.x",
            "<Inner>.x",
            "len(<List>)",
            "len(<Text>.encode())",
            "(<Maybe> or 5)",
            "(<u8> ^ <u8>)",
            "(sum(<List>) & 255)",
            "int(<List> == <List>)",
            "int(<Text> < <Text>)",
            "int(<Maybe> is None)",
            "int(<u8> in <List>)",
            "int(<Box> == <Box>)",
            "<risky u8>",
            "int(<Box>.spare == <P>)",
            "int(<Maybe> == <Maybe>)",
            "<List>.count(<u8>)",
        ),
        "risky u8": (
            "<List>.pop()",
            "<List>.pop(<bit>)",
            "<List>[-1]",
            "<List>[<bit>]",
            "<Row>.pop().x",
        ),
        "bit": ("0", "1", "(<u8> & 1)"),
        "Maybe": ("<Inner>.maybe", "<Inner>.maybe", "(<u8> if <bit> else None)"),
        "Text": (
            "<Box>.text",
            "<Box>.label",
            "<Box>.text",
            "'é'",
            "(<Text> + 'a')",
            "(<Text> if <bit> else '')",
        ),
        "P": ("<Box>.p", "<Box>.p", "<Row>[0]", "<Row>[-1]", "<new P>"),
        "List": (
            "<Box>.list",
            "<Inner>.list",
            "<Box>.list",
            "<Inner>.list",
            "(<List> if <bit> else <List>)",
        ),
        "Row": ("<Box>.row",),
        "Inner": ("<Box>.inner", "<Box>.inner", "<new Inner>"),
        "Box": ("copy(<Box>)",),
        "new P": ("P(<u8>, <u8>)", "copy(<P>)"),
        "new List": ("[]", "[<u8>, <u8>]", "copy(<List>)"),
        "new Inner": ("copy(<Inner>)", "Inner(<new List>, <u8>, <Maybe>)"),
        "header": (
            "if <bit>:",
            "for _ in range(2):",
            "for $u8 in <List>:",
            "for $P in <Row>:",
            "if <List>:",
        ),
        "statement": (
            "<P>.x = <u8>",
            "<Box>.x ^= <u8>",
            "<Inner>.x = <u8>",
            "<List>.append(<u8>)",
            "<List>.append(<u8>)",
            "<List>.insert(<bit>, <u8>)",
            "<List>.clear()",
            "<List>.remove(<List>[0])",
            "<List>[0] = <u8>",
            "<Row>.append(<new P>)",
            "<Row>.insert(<bit>, <new P>)",
            "<Row>.pop(0)",
            "<Box>.list = <new List>",
            "<named Box>.list = [c ^ <u8> for c in <List> if c & 1]",
            "<Inner>.list = <new List>",
            "<Box>.inner = <new Inner>",
            "<Box>.text = <Text>",
            "<Box>.label = <Text>",
            "<Inner>.maybe = <Maybe>",
            "<Inner>.maybe = None",
            "<Box>.spare = <new P>",
            "<Box>.spare = None",
            "<Box>.text, <Box>.label = <Text>, <Text>",
            "<Inner>.maybe, <Box>.x = <Maybe>, <u8>",
            "<Box>.p = <new P>",
        ),
    }
    SIMPLEST: ClassVar = {
        "u8": "3",
        "Text": "'ab'",
        "Maybe": "<Inner>.maybe",
        "List": "<Box>.list",
        "P": "<Box>.p",
        "Inner": "<Box>.inner",
    }
    KINDS = ("u8", "u8", "Text", "Maybe", "P", "List", "Row", "Inner")
    # An argument has no room to grow.
    FIRST_LINES = ("v0 = copy(v0)",)
    MAIN_PARAMETERS = ("Box", "u8")
    HELPER_PARAMETERS = ("Box",)


def generate_vectors(seed):
    return VectorGenerator(Random(seed)).program()
