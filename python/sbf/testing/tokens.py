"""Sets up mints and token accounts directly, and reads them."""

import struct

from solders.pubkey import Pubkey

from sbf.testing.vm import VM

TOKEN_PROGRAM = Pubkey.from_string("TokenkegQfeZyiNwAJbNbGKPFXCWuBvf9Ss623VQ5DA")
TOKEN_2022_PROGRAM = Pubkey.from_string("TokenzQdBNbLqP5VEhdkAS6EPFLC1PHnBqCXEpPxuEb")
ASSOCIATED_TOKEN_PROGRAM = Pubkey.from_string("ATokenGPvbdGVxr1b2hvZbsiqW5xWH25efTNsLJA8knL")

_MINT = struct.Struct("<I32sQB?36x")  # has an authority, authority, supply, decimals, initialised
_ACCOUNT = struct.Struct("<32s32sQ36xB56x")  # mint, owner, amount, state


def create_mint(
    vm: VM, authority: Pubkey | None = None, decimals: int = 6, program: Pubkey = TOKEN_PROGRAM
) -> Pubkey:
    """Creates a mint with no supply. Its authority is the VM's payer unless given."""
    data = _MINT.pack(True, bytes(authority or vm.payer), 0, decimals, True)
    return vm.create_account(data, owner=program)


def associated_address(owner: Pubkey, mint: Pubkey, program: Pubkey = TOKEN_PROGRAM) -> Pubkey:
    seeds = [bytes(owner), bytes(program), bytes(mint)]
    return Pubkey.find_program_address(seeds, ASSOCIATED_TOKEN_PROGRAM)[0]


def create_account(
    vm: VM, mint: Pubkey, owner: Pubkey, amount: int = 0, address: Pubkey | None = None
) -> Pubkey:
    """Creates a token account, by default the associated one, and adds to the mint's supply."""
    account = vm.account(mint)
    has_authority, authority, supply, *rest = _MINT.unpack_from(account.data)
    data = _MINT.pack(has_authority, authority, supply + amount, *rest)
    vm.create_account(data + account.data[_MINT.size :], owner=account.owner, address=mint)
    return vm.create_account(
        _ACCOUNT.pack(bytes(mint), bytes(owner), amount, 1),
        owner=account.owner,
        address=address or associated_address(owner, mint, account.owner),
    )


def balance(vm: VM, address: Pubkey) -> int:
    """The amount in a token account."""
    return int(_ACCOUNT.unpack_from(vm.account(address).data)[2])


def supply(vm: VM, mint: Pubkey) -> int:
    return int(_MINT.unpack_from(vm.account(mint).data)[2])
