"""Kernels on unions and on items of variable size, inside one another."""

from random import Random
from typing import ClassVar

from kernels.generator.aliasing import AliasingGenerator


class VariantGenerator(AliasingGenerator):
    DEFINITIONS = """
Text = String[Literal[5]]
List = Vec[u8, Literal[3]]
Names = Vec[Text, Literal[3]]
@struct
class Off:
    def size(self) -> u8:
        return 0
@struct(layout="c")
class P:
    x: u8
    y: u32
    def size(self) -> u8:
        self.y ^= 1
        return self.x
@struct
class Item:
    text: Text
    list: List
    x: u8
    def size(self) -> u8:
        return len(self.list)
Kind = P | Off | Item
Maybe = Kind | None
Kinds = Vec[Kind, Literal[3]]
@struct
class Box:
    kind: Kind
    names: Names
    p: P
    kinds: Kinds
    items: Array[Item, Literal[2]]
    maybe: Maybe
    label: Text | None
    x: u8
"""
    GRAMMAR: ClassVar = {
        "u8": (
            "<P>.x",
            "<Item>.x",
            "<Box>.x",
            "<Kind>.size()",
            "len(<Names>)",
            "len(<Text>.encode())",
            "(<u8> ^ <u8>)",
            "int(isinstance(<Maybe>, (P, Off)))",
            "int(<Kind> == <Kind>)",
            "int(<Maybe> != <Kind>)",
            "int(<Box> == <Box>)",
            "int(<Text> in <Names>)",
            "<Kinds>.count(<Kind>)",
            "(sum(k.size() for k in <Kinds>) & 255)",
        ),
        "bit": ("0", "1", "(<u8> & 1)"),
        "Text": (
            "<Item>.text",
            "<Item>.text",
            "(<Box>.label or 'b')",
            "<Names>[-1]",
            "(<Text> + 'é')",
        ),
        "List": ("<Item>.list",),
        "Names": ("<Box>.names",),
        "Kinds": ("<Box>.kinds",),
        "P": ("<Box>.p", "<new P>"),
        "Item": ("<Box>.items[<bit>]", "<Box>.items[<bit>]", "<new Item>"),
        "Kind": (
            "<Box>.kind",
            "<Box>.kind",
            "<Kinds>[-1]",
            "<Kinds>.pop()",
            "(<Maybe> or <Kind>)",
            "(<Item> if <bit> else <Kind>)",
            "(<P> if <bit> else Off())",
        ),
        "Maybe": ("<Box>.maybe", "<Box>.maybe", "(<Kind> if <bit> else None)"),
        "Box": ("copy(<Box>)",),
        "new P": ("P(<u8>, <u8>)", "copy(<P>)"),
        "new Item": ("copy(<Item>)", "Item(<Text>, [c * <u8> for c in <List>], <u8>)"),
        "new Kind": ("Off()", "<new P>", "<new Item>", "copy(<Kind>)", "copy(<Kind>)"),
        "header": (
            "if <bit>:",
            "if isinstance(<Kind>, Item | Off):",
            "for _ in range(2):",
            "for $Kind in <Kinds>:",
            "for $Item in <Box>.items:",
            "for $Text in <Names>:",
            "match <Kind>:\n  case Item($Text, $List):",
            "match <Maybe>:\n  case Item() as $Item if <bit>:",
            "match <Maybe>:\n  case None | Off(): pass\n  case P(x=$u8) as $P:",
            "match <Kind>:\n  case P(0): pass\n  case P() | Item() as $Kind:",
        ),
        "statement": (
            "<P>.x = <u8>",
            "<Item>.x ^= <u8>",
            "<Item>.text = <Text>",
            "<Box>.label = <Text> if <bit> else None",
            "<List>.append(<u8>)",
            "<List>.clear()",
            "<Names>.insert(<bit>, <Text>)",
            "<Names>[0] = <Text>",
            "<Names>.pop(0)",
            "<named Box>.names = [n + <Text> for n in <Names> if n]",
            "<Box>.names = [<Text>, <Text>]",
            "<Box>.kind = <new Kind>",
            "<Box>.kind = <new Kind>",
            "<Box>.maybe = <new Kind>",
            "<Box>.maybe = copy(<Maybe>)",
            "<Kinds>.insert(<bit>, <new Kind>)",
            "<Kinds>[-1] = <new Kind>",
            "<Box>.kinds = copy(<Kinds>)",
            "<Box>.items[<bit>] = <new Item>",
            "<Box>.kind, <Box>.x = <new Kind>, <u8>",
        ),
    }
    SIMPLEST: ClassVar = {
        "u8": "3",
        "Text": "'ab'",
        "Kind": "<Box>.kind",
        "Maybe": "<Box>.maybe",
        "Item": "<Box>.items[1]",
        "P": "<Box>.p",
    }
    KINDS = ("u8", "Text", "Kind", "Kind", "Maybe", "Item", "P", "Names")
    # An argument has no room to grow.
    FIRST_LINES = ("v0 = copy(v0)",)
    MAIN_PARAMETERS = ("Box", "u8")
    HELPER_PARAMETERS = ("Box",)


def generate_variants(seed):
    return VariantGenerator(Random(seed)).program()
