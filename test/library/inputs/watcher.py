"""Reports what the sysvars and the precompiles' instructions say."""

from typing import Annotated, Literal, NamedTuple

from sbf import (
    Account,
    Bytes,
    Program,
    ProgramAccount,
    Pubkey,
    RawData,
    Remaining,
    Signer,
    Vec,
    cpi,
    crypto,
    ed25519,
    log,
    secp256k1,
    secp256r1,
    system,
    sysvars,
    u8,
    u16,
    u64,
)
from sbf.introspection import Instructions
from sbf.unchecked import untied

ID = Pubkey("Watch11111111111111111111111111111111111111")
program = Program(str(ID))
Anyone = Annotated[Account, untied("only its key is shown")]
Numbers = Vec[u16, Literal[4]]


class Watcher(ProgramAccount):
    ADDRESSES = (ID,)


@cpi.instruction(system.ID, discriminator=b"\2\0\0\0")
def pay(source: Signer, destination: Account, lamports: u64) -> None:
    system.transfer(source, destination, lamports)


@program.instruction
def survey(instructions: Instructions) -> None:
    log(f"{instructions.current_index} of {len(instructions)}")
    for instruction in instructions:
        log(f"{instruction.program_id} {len(instruction.data)} {sum(instruction.data)}")
        for account in instruction.accounts:
            log(f"{account.key} {account.is_signer} {account.is_writable}")


@program.instruction
def peek(instructions: Instructions, index: u8, account: u8) -> Pubkey:
    assert instructions.current.calls(peek)
    return instructions[index].accounts[account].key


@program.instruction
def look_ahead(instructions: Instructions) -> None:
    for later in instructions[instructions.current_index + 1 :]:
        if payment := later.decode(pay):
            log(f"{payment.source} pays {payment.destination} {payment.lamports}")
        call = later.decode(varied)
        if call is not None:
            log(f"{call.first} {call.second} {call.name} {sum(call.numbers)} {call.limit}")
            log(f"{len(call.blob)} {call.last} {len(call.tail)}")
        if nested := later.decode(grouped):
            pair = nested.pair
            log(f"{pair.left} {pair.right} {nested.last} {nested.words[1]} {nested.count}")


class Pair(NamedTuple):
    left: Anyone
    right: Anyone | None


@program.instruction
def grouped(pair: Pair, last: Anyone, words: Vec[u16], count: u8) -> None:
    pass


@program.instruction
def varied(
    first: Anyone,
    name: str,
    second: Anyone | None,
    rest: Remaining,
    numbers: Numbers,
    limit: u64 | None,
    blob: bytes,
    last: bool,
    tail: RawData,
) -> None:
    pass


@program.instruction(discriminator=b"\1")
def guarded() -> None:
    cpi.require_top_level()


@program.instruction
def relay(watcher: Watcher) -> None:
    cpi.invoke(ID, (), b"\1")


@program.instruction
def attest(instructions: Instructions, scheme: u8, key: bytes, message: bytes) -> None:
    if scheme == 0:
        ed25519.require_signature(instructions, Pubkey(key), message)
    elif scheme == 1:
        secp256k1.require_signature(instructions, key, message)
    else:
        secp256r1.require_signature(instructions, key, message)


@program.instruction
def recite(instructions: Instructions, scheme: u8, index: u8, position: u8) -> bytes:
    if scheme == 0:
        a = ed25519.signatures(instructions, index)[position]
        return a.key + a.message + a.signature
    if scheme == 1:
        b = secp256k1.signatures(instructions, index)[position]
        return b.key + b.message + b.signature
    c = secp256r1.signatures(instructions, index)[position]
    return c.key + c.message + c.signature


@program.instruction
def keccak(data: bytes) -> Bytes[Literal[32]]:
    return crypto.keccak256(data)


@program.instruction
def cluster() -> tuple[sysvars.EpochSchedule, sysvars.EpochRewards, u64]:
    return sysvars.epoch_schedule(), sysvars.epoch_rewards(), sysvars.last_restart_slot()


@program.instruction
def recent(age: u16) -> sysvars.SlotHash:
    return sysvars.recent_slot_hash(age)


@program.instruction
def hash_of(slot: u64) -> Bytes[Literal[32]] | None:
    return sysvars.slot_hash(slot)
