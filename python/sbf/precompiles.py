"""Reads what an instruction of a signature precompile verifies.

Its data is a count, and for each signature a row that says where three parts lie: in which
instruction's data, and at what offset. The parts are looked up just as the precompile does, so no
arrangement makes it verify one thing while the program reads another. If the precompile refuses,
the whole transaction fails, whether it comes earlier or later.
"""

from collections.abc import Iterator
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar

from sbf import errors
from sbf.decorators import inline, struct
from sbf.intrinsics import decode, only_compiled
from sbf.introspection import Instructions, instruction_at
from sbf.pubkey import Pubkey
from sbf.scalars import u16
from sbf.unchecked.memory import Address, address_of, cast, size_of

_Key = TypeVar("_Key", bound=bytes)
# Only a row with wide indices can say this.
_OWN_INSTRUCTION = 0xFFFF


class Signature(NamedTuple, Generic[_Key]):
    key: _Key
    message: bytes
    signature: bytes


@struct
class Row:
    signature_offset: u16
    signature_instruction: u16
    key_offset: u16
    key_instruction: u16
    message_offset: u16
    message_length: u16
    message_instruction: u16


@struct
class Signatures(Generic[_Key]):
    """What one instruction verifies: `len`, index or loop over it."""

    _listing: Address
    _index: u16

    _ID: ClassVar[Pubkey]
    _KEY: ClassVar[Any]
    _ROW: ClassVar[Any] = Row
    _FIRST_ROW: ClassVar[int] = 2
    _SIGNATURE_LENGTH: ClassVar[int] = 64

    @inline
    def __len__(self) -> int:
        return self._part(self._index, 0, 1)[0]

    @inline
    def __getitem__(self, index: int) -> Signature[_Key]:
        if not 0 <= index < len(self):
            raise IndexError
        size = size_of(self._ROW)
        stored = self._part(self._index, self._FIRST_ROW + size * index, size)
        row = decode(self._ROW, stored, errors.InvalidInstructionData)
        key = self._part(row.key_instruction, row.key_offset, size_of(self._KEY))
        return Signature(
            cast(self._KEY, address_of(key)),
            self._part(row.message_instruction, row.message_offset, row.message_length),
            self._part(row.signature_instruction, row.signature_offset, self._SIGNATURE_LENGTH),
        )

    def __iter__(self) -> Iterator[Signature[_Key]]:
        only_compiled()

    def _part(self, index: int, offset: int, length: int) -> bytes:
        data = instruction_at(
            self._listing, self._index if index == _OWN_INSTRUCTION else index
        ).data
        if offset + length > len(data):
            raise errors.InvalidInstructionData
        return data[offset : offset + length]


@inline
def read(kind: type[Signatures[_Key]], instructions: Instructions, index: int) -> Signatures[_Key]:
    if instructions[index].program_id != kind._ID:
        raise errors.IncorrectProgramId
    signatures = kind(instructions._listing(), index)
    # A precompile accepts an empty list, and so would a loop that checks each signature.
    if not signatures:
        raise errors.MissingRequiredSignature
    return signatures


@inline
def search(
    kind: type[Signatures[_Key]], instructions: Instructions, key: _Key, message: bytes
) -> None:
    for index, instruction in enumerate(instructions):
        if instruction.program_id == kind._ID:
            for found in kind(instructions._listing(), index):
                if found.key == key and found.message == message:
                    return
    raise errors.MissingRequiredSignature
