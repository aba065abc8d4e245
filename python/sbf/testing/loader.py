"""The upgradeable loader: its accounts, and the instructions that deploy and upgrade."""

import functools
import struct
from collections.abc import Callable, Iterator

from solders import system_program, sysvar
from solders.instruction import AccountMeta, Instruction
from solders.pubkey import Pubkey

LOADER = Pubkey.from_string("BPFLoaderUpgradeab1e11111111111111111111111")
AUTHORITY = slice(12, 45)
"""Where a program's data account has its `Option<Pubkey>`. The program's file follows."""

_INITIALIZE_BUFFER, _WRITE, _DEPLOY, _UPGRADE, _EXTEND = 0, 1, 2, 3, 6
_BUFFER_HEADER_SIZE = 37
_PROGRAM_ACCOUNT_SIZE = 36
_CHUNK_SIZE = 1000  # What fits in a network packet beside the rest of a transaction.
_LEAST_EXTENSION = 10_240

Rent = Callable[[int], int]


@functools.lru_cache(maxsize=1024)
def program_data_address(program: Pubkey) -> Pubkey:
    return Pubkey.find_program_address([bytes(program)], LOADER)[0]


def deployment(
    elf: bytes, program: Pubkey, buffer: Pubkey, payer: Pubkey, rent: Rent
) -> Iterator[list[Instruction]]:
    """Yields the transactions that `solana program deploy` sends, with `payer` as authority."""
    yield from _fill_buffer(elf, buffer, payer, rent)
    accounts = [
        AccountMeta(payer, is_signer=True, is_writable=True),
        *_writable(program_data_address(program), program, buffer),
        *_readonly(sysvar.RENT, sysvar.CLOCK, system_program.ID),
        AccountMeta(payer, is_signer=True, is_writable=False),
    ]
    yield [
        _create(program, _PROGRAM_ACCOUNT_SIZE, payer, rent),
        Instruction(LOADER, struct.pack("<IQ", _DEPLOY, len(elf)), accounts),
    ]


def extension(program: Pubkey, missing_bytes: int, payer: Pubkey) -> list[Instruction]:
    """The transaction that makes room for a larger file."""
    accounts = [
        *_writable(program_data_address(program), program),
        *_readonly(system_program.ID),
        AccountMeta(payer, is_signer=True, is_writable=True),
    ]
    data = struct.pack("<II", _EXTEND, max(missing_bytes, _LEAST_EXTENSION))
    return [Instruction(LOADER, data, accounts)]


def upgrade(
    elf: bytes, program: Pubkey, buffer: Pubkey, authority: Pubkey, rent: Rent
) -> Iterator[list[Instruction]]:
    """Yields the transactions that replace a program's file. The authority pays the rent."""
    yield from _fill_buffer(elf, buffer, authority, rent)
    accounts = [
        *_writable(program_data_address(program), program, buffer, authority),
        *_readonly(sysvar.RENT, sysvar.CLOCK),
        AccountMeta(authority, is_signer=True, is_writable=False),
    ]
    yield [Instruction(LOADER, struct.pack("<I", _UPGRADE), accounts)]


def _fill_buffer(
    elf: bytes, buffer: Pubkey, authority: Pubkey, rent: Rent
) -> Iterator[list[Instruction]]:
    accounts = [*_writable(buffer), AccountMeta(authority, is_signer=True, is_writable=False)]
    yield [
        _create(buffer, _BUFFER_HEADER_SIZE + len(elf), authority, rent),
        Instruction(LOADER, struct.pack("<I", _INITIALIZE_BUFFER), accounts),
    ]
    for offset in range(0, len(elf), _CHUNK_SIZE):
        chunk = elf[offset : offset + _CHUNK_SIZE]
        data = struct.pack("<IIQ", _WRITE, offset, len(chunk)) + chunk
        yield [Instruction(LOADER, data, accounts)]


def _create(address: Pubkey, size: int, payer: Pubkey, rent: Rent) -> Instruction:
    return system_program.create_account(
        system_program.CreateAccountParams(
            from_pubkey=payer, to_pubkey=address, lamports=rent(size), space=size, owner=LOADER
        )
    )


def _writable(*addresses: Pubkey) -> list[AccountMeta]:
    return [AccountMeta(address, is_signer=False, is_writable=True) for address in addresses]


def _readonly(*addresses: Pubkey) -> list[AccountMeta]:
    return [AccountMeta(address, is_signer=False, is_writable=False) for address in addresses]
