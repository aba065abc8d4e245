"""The Instructions sysvar, which lists the instructions of the transaction, but not their calls.

Its data is a count, an offset for each instruction, the instructions, and the running one's index.
An instruction is its accounts, its program and its data. Every number is a u16. The runtime writes
all this, so once the address is checked the offsets can be trusted.
"""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple, overload

from sbf import calls, errors
from sbf.accounts import Account
from sbf.constraints import address
from sbf.cpi import encode
from sbf.decorators import inline, struct
from sbf.intrinsics import decode, only_compiled, refuse
from sbf.pubkey import Pubkey
from sbf.scalars import u8, u16
from sbf.unchecked import accounts as raw
from sbf.unchecked.memory import Address, address_of, cast, load, view

ID = Pubkey("Sysvar1nstructions1111111111111111111111111")
_NUMBER = 2
_META = 33
_IS_SIGNER, _IS_WRITABLE = 1, 2


class AccountMeta(NamedTuple):
    key: Pubkey
    is_signer: bool
    is_writable: bool


@struct
class AccountMetas:
    """The accounts of an instruction: `len`, index or loop over them."""

    _start: Address

    @inline
    def __len__(self) -> int:
        return load(u16, self._start)

    @inline
    def __getitem__(self, index: int) -> AccountMeta:
        if not 0 <= index < len(self):
            raise IndexError
        meta = self._start + _NUMBER + _META * index
        flags = load(u8, meta)
        return AccountMeta(
            cast(Pubkey, meta + 1), flags & _IS_SIGNER != 0, flags & _IS_WRITABLE != 0
        )

    def __iter__(self) -> Iterator[AccountMeta]:
        only_compiled()


class Instruction(NamedTuple):
    """An instruction of the transaction, in place."""

    unchecked_address: Address

    @property
    def accounts(self) -> AccountMetas:
        return AccountMetas(self.unchecked_address)

    @property
    def program_id(self) -> Pubkey:
        return cast(Pubkey, self._after_accounts())

    @property
    def data(self) -> bytes:
        length = self._after_accounts() + len(ID)
        return view(length + _NUMBER, load(u16, length))

    def calls(self, instruction: Callable[..., Any]) -> bool:
        """Whether it is this instruction: one of this program's, or one from `sbf bind`."""
        target: Any = instruction
        if not hasattr(target, "_PROGRAM_ID"):
            refuse("this is no instruction; pass a @program.instruction or a @cpi.instruction")
        return self.program_id == target._PROGRAM_ID and self.data.startswith(target._DISCRIMINATOR)

    def decode(self, instruction: Callable[..., Any]) -> Any:
        """Its arguments, and the keys of its accounts, by name. None unless it `calls` that."""
        if not self.calls(instruction):
            return None
        target: Any = instruction
        shape = target._SHAPE
        arguments = _read_arguments(shape.arguments, self.data[len(target._DISCRIMINATOR) :])
        if len(self.accounts) < shape.account_count:
            raise errors.AccountNotEnoughKeys
        keys = [self._read_account(member) for member in shape.accounts.members]
        return shape.accounts.record(*keys, *arguments)

    def _read_account(self, member: Any) -> Any:
        if isinstance(member, calls.Group):
            return member.record(*[self._read_account(inner) for inner in member.members])
        key = self.accounts[member.position].key
        return None if member.is_optional and key == self.program_id else key

    def _after_accounts(self) -> Address:
        return self.unchecked_address + _NUMBER + _META * load(u16, self.unchecked_address)


@inline
def _read_arguments(kinds: Any, data: bytes) -> Any:
    if not kinds:
        return ()
    if kinds[0] is None:
        return (data,)
    value = decode(kinds[0], data, errors.InstructionDidNotDeserialize)
    return value, *_read_arguments(kinds[1:], data[len(encode(kinds[0], value)) :])


@inline
def instruction_at(listing: Address, index: int) -> Instruction:
    """`listing` is where the sysvar's data starts."""
    if not 0 <= index < load(u16, listing):
        raise IndexError
    return Instruction(listing + load(u16, listing + _NUMBER * (index + 1)))


class _Instructions(Account):
    @property
    def current_index(self) -> u16:
        """Of the running instruction. In a call from another program, it is that program's."""
        return load(u16, self._listing() + self.data_length - _NUMBER)

    @property
    def current(self) -> Instruction:
        return self[self.current_index]

    @inline
    def __len__(self) -> int:
        return load(u16, self._listing())

    if TYPE_CHECKING:

        @overload
        def __getitem__(self, index: int) -> Instruction: ...

        @overload
        def __getitem__(self, index: slice) -> Iterator[Instruction]: ...

        def __getitem__(self, index: int | slice) -> Instruction | Iterator[Instruction]: ...

        def __iter__(self) -> Iterator[Instruction]: ...

    else:

        @inline
        def __getitem__(self, index: int) -> Instruction:
            return instruction_at(self._listing(), index)

    def _listing(self) -> Address:
        return address_of(self) + raw.DATA

    def _check_rest(self) -> None:
        if self.key != ID:
            raise errors.AccountSysvarMismatch


Instructions = Annotated[_Instructions, address(ID)]
"""The transaction's instructions: `len`, index, slice or loop over them."""
