"""The fields that give a class the layout of a struct or a union of C."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from sbf.headers.libclang import Cursor, CursorKind, Type, TypeKind

_WORD = 8


class Field(NamedTuple):
    name: str
    spelled: str
    offset: int
    size: int
    alignment: int


def is_opaque(record: Cursor) -> bool:
    """Whether bytes stand for some of its members."""
    return record.kind == CursorKind.UNION or any(f.is_bit_field() for f in record.type().fields())


def holds_opaque(declared: Type) -> bool:
    pending, seen = [declared], set()
    while pending:
        part = pending.pop()
        if part.kind == TypeKind.ARRAY:
            pending.append(part.element())
        elif part.kind == TypeKind.RECORD and part.declaration().identity() not in seen:
            if is_opaque(part.declaration()):
                return True
            seen.add(part.declaration().identity())
            pending += [field.type() for field in part.fields()]
    return False


def lay_out(record: Cursor, spell: Callable[[Type, str], str]) -> tuple[str | None, list[Field]]:
    """Its fields, and any decorator under which each lies where clang has it."""
    whole = record.type()
    if record.kind == CursorKind.UNION:
        fields = [_bytes("data", 0, whole.size())]
    else:
        fields = _list_fields(whole, spell)
    alignment = whole.alignment()
    # No wider integer has the same alignment on every target.
    if is_opaque(record) and max((f.alignment for f in fields), default=1) < alignment <= _WORD:
        fields.insert(
            0, Field("alignment", f"Array[u{8 * alignment}, Literal[0]]", 0, 0, alignment)
        )
    return _choose_layout(whole, fields), fields


def _bytes(name: str, start: int, end: int) -> Field:
    return Field(name, f"Array[u8, Literal[{end - start}]]", start, end - start, 1)


def _list_fields(whole: Type, spell: Callable[[Type, str], str]) -> list[Field]:
    """Each run of bit fields becomes all the bytes between its neighbours."""
    fields: list[Field] = []
    end, run = 0, ""
    for index, member in enumerate(whole.fields()):
        if member.is_bit_field():
            run = run or f"bits{index}"
            continue
        if run:
            fields.append(_bytes(run, end, member.offset()))
        name, declared = member.name() or f"member{index}", member.type()
        size = max(declared.size(), 0)
        fields.append(
            Field(name, spell(declared, name), member.offset(), size, declared.alignment())
        )
        end, run = member.offset() + size, ""
    return [*fields, _bytes(run, end, whole.size())] if run else fields


def _choose_layout(record: Type, fields: Sequence[Field]) -> str | None:
    for mark, is_packed in ('@struct(layout="c")', False), ("@struct", True):
        end, widest, offsets = 0, 1, []
        for field in fields:
            alignment = 1 if is_packed else field.alignment
            widest = max(widest, alignment)
            offsets.append(end + -end % alignment)
            end = offsets[-1] + field.size
        expected = [field.offset for field in fields], record.size(), record.alignment()
        if (offsets, end + -end % widest, widest) == expected:
            return mark
    return None
