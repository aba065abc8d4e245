"""Accounts, arguments, events and results with every kind of type."""

from typing import Annotated, Literal

from sbf import (
    Account,
    Event,
    Mut,
    Program,
    Signer,
    Simd,
    String,
    Vec,
    copy,
    emit,
    has_one,
    init,
    seeds,
    struct,
    u8,
    u16,
    u32,
    u64,
    u128,
)
from sbf.pubkey import Pubkey
from sbf.system import SystemProgram

program = Program("Regis6LVzYHJ4vDxXbFGLsjjGCbsWDLgYuDPzCkbbfE")

Name = String[Literal[8]]
Pair = Simd[u32, Literal[2]]


@struct
class Closed:
    pass


@struct
class Priced:
    amount: u64


@struct
class Invited:
    guests: Vec[Name, Literal[3]]
    discount: u16 | None


Access = Closed | Priced | Invited


@struct
class Note:
    text: str
    marks: Vec[u8]


@program.account
class Room(Account):
    owner: Pubkey
    access: Access
    history: Vec[Access, Literal[2]]
    visits: u32


@program.account
@struct(layout="c")
class Totals(Account):
    rooms: u8
    takings: u128
    seats: Pair
    is_open: bool


@program.event
class Changed(Event):
    old: Access
    notes: Vec[Note]


@program.instruction
def create(
    owner: Mut[Signer],
    room: Annotated[Mut[Room], init(payer="owner"), seeds(b"room", "owner")],
    totals: Annotated[Mut[Totals], init(payer="owner"), seeds(b"totals")],
    system_program: SystemProgram,
) -> None:
    room.owner = owner.key
    room.visits = 7
    totals.rooms += 1
    totals.takings = 2**100
    totals.seats += Pair(3, 4)
    totals.is_open = True


@program.instruction
def change(
    owner: Signer, room: Annotated[Mut[Room], has_one("owner")], access: Access, notes: Vec[Note]
) -> None:
    emit(Changed(copy(room.access), copy(notes)))
    if len(room.history) == 2:
        room.history.pop(0)
    room.history.append(copy(room.access))
    room.access = copy(access)


@program.instruction
def enter(owner: Signer, room: Annotated[Mut[Room], has_one("owner")], name: Name) -> Access:
    room.visits += 1
    match room.access:
        case Closed():
            raise PermissionError
        case Priced() as priced:
            priced.amount += 1
        case Invited(guests):
            guests.remove(name)
    return copy(room.access)
