"""The instructions that deploy a program through the upgradeable loader."""

import struct
from collections.abc import Callable, Iterator

from solders import system_program, sysvar
from solders.instruction import AccountMeta, Instruction
from solders.pubkey import Pubkey

LOADER = Pubkey.from_string("BPFLoaderUpgradeab1e11111111111111111111111")

_INITIALIZE_BUFFER, _WRITE, _DEPLOY = range(3)
_BUFFER_HEADER_SIZE = 37
_PROGRAM_ACCOUNT_SIZE = 36
_CHUNK_SIZE = 1000  # What fits in a network packet beside the rest of a transaction.


def deployment(
    elf: bytes, program: Pubkey, buffer: Pubkey, payer: Pubkey, rent: Callable[[int], int]
) -> Iterator[list[Instruction]]:
    """Yields the transactions that `solana program deploy` sends, with `payer` as authority."""

    def create(address: Pubkey, size: int) -> Instruction:
        return system_program.create_account(
            system_program.CreateAccountParams(
                from_pubkey=payer, to_pubkey=address, lamports=rent(size), space=size, owner=LOADER
            )
        )

    authority = AccountMeta(payer, is_signer=True, is_writable=False)
    buffer_meta = AccountMeta(buffer, is_signer=False, is_writable=True)
    yield [
        create(buffer, _BUFFER_HEADER_SIZE + len(elf)),
        Instruction(LOADER, struct.pack("<I", _INITIALIZE_BUFFER), [buffer_meta, authority]),
    ]

    for offset in range(0, len(elf), _CHUNK_SIZE):
        chunk = elf[offset : offset + _CHUNK_SIZE]
        data = struct.pack("<IIQ", _WRITE, offset, len(chunk)) + chunk
        yield [Instruction(LOADER, data, [buffer_meta, authority])]

    program_data, _ = Pubkey.find_program_address([bytes(program)], LOADER)
    accounts = [
        AccountMeta(payer, is_signer=True, is_writable=True),
        AccountMeta(program_data, is_signer=False, is_writable=True),
        AccountMeta(program, is_signer=False, is_writable=True),
        buffer_meta,
        AccountMeta(sysvar.RENT, is_signer=False, is_writable=False),
        AccountMeta(sysvar.CLOCK, is_signer=False, is_writable=False),
        AccountMeta(system_program.ID, is_signer=False, is_writable=False),
        authority,
    ]
    yield [
        create(program, _PROGRAM_ACCOUNT_SIZE),
        Instruction(LOADER, struct.pack("<IQ", _DEPLOY, len(elf)), accounts),
    ]
