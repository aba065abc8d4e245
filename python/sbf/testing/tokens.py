"""Sets up mints and token accounts directly, and reads them."""

import struct
from collections.abc import Mapping

from solders.instruction import AccountMeta
from solders.pubkey import Pubkey

from sbf.discriminators import hash_name
from sbf.extensions import HEADER, IN_ACCOUNTS, START, Extension
from sbf.testing.vm import VM, readonly

TOKEN_PROGRAM = Pubkey.from_string("TokenkegQfeZyiNwAJbNbGKPFXCWuBvf9Ss623VQ5DA")
TOKEN_2022_PROGRAM = Pubkey.from_string("TokenzQdBNbLqP5VEhdkAS6EPFLC1PHnBqCXEpPxuEb")
ASSOCIATED_TOKEN_PROGRAM = Pubkey.from_string("ATokenGPvbdGVxr1b2hvZbsiqW5xWH25efTNsLJA8knL")

# An option of an authority, supply, decimals, whether initialised, an option of a freeze authority.
_MINT = struct.Struct("<I32sQB?I32s")
_ACCOUNT = struct.Struct("<32s32sQ36xB56x")  # mint, owner, amount, state
_EXTENSION = struct.Struct("<HH")  # number, length
_MINT_TYPE, _ACCOUNT_TYPE = b"\1", b"\2"
_INITIALIZED, _FROZEN = b"\1", b"\2"
_MULTISIG_LENGTH = 355
HOOK_DISCRIMINATOR = hash_name("spl-transfer-hook-interface", "execute")


def create_mint(
    vm: VM,
    authority: Pubkey | None = None,
    decimals: int = 6,
    program: Pubkey | None = None,
    *,
    freeze_authority: Pubkey | None = None,
    transfer_fee: tuple[int, int] | None = None,
    transfer_hook: Pubkey | None = None,
    permanent_delegate: Pubkey | None = None,
    frozen_by_default: bool = False,
    extensions: Mapping[int, bytes] | None = None,
) -> Pubkey:
    """Creates a mint with no supply, of Token-2022 if it has extensions.

    Its authority is the VM's payer unless given. `transfer_fee` is basis points and a maximum, and
    `extensions` has the data of any others, by number.
    """
    authority, parts = authority or vm.payer, dict(extensions or {})
    if transfer_fee:
        fee = struct.pack("<8xQH", transfer_fee[1], transfer_fee[0])
        parts[Extension.TRANSFER_FEE] = bytes(authority) * 2 + bytes(8) + fee * 2
    if transfer_hook:
        parts[Extension.TRANSFER_HOOK] = bytes(authority) + bytes(transfer_hook)
    if permanent_delegate:
        parts[Extension.PERMANENT_DELEGATE] = bytes(permanent_delegate)
    if frozen_by_default:
        parts[Extension.DEFAULT_ACCOUNT_STATE] = _FROZEN
        freeze_authority = freeze_authority or authority
    if parts and program == TOKEN_PROGRAM:
        raise ValueError("only a mint of Token-2022 has extensions")
    freezer = (True, bytes(freeze_authority)) if freeze_authority else (False, b"")
    data = _extend(
        _MINT.pack(True, bytes(authority), 0, decimals, True, *freezer), _MINT_TYPE, parts
    )
    return vm.create_account(
        data, owner=program or (TOKEN_2022_PROGRAM if parts else TOKEN_PROGRAM)
    )


def _extend(base: bytes, kind: bytes, parts: Mapping[int, bytes]) -> bytes:
    if not parts:
        return base
    entries = (_EXTENSION.pack(number, len(part)) + part for number, part in parts.items())
    data = b"".join((base.ljust(_ACCOUNT.size, b"\0"), kind, *entries))
    return data + bytes(2 * (len(data) == _MULTISIG_LENGTH))


def extensions_of(vm: VM, address: Pubkey) -> dict[int, bytes]:
    """The data of each extension of a mint or a token account, by number."""
    rest, found = vm.account(address).data[START:], {}
    while len(rest) >= HEADER and any(rest[:2]):
        number, length = _EXTENSION.unpack_from(rest)
        found[number], rest = rest[HEADER : HEADER + length], rest[HEADER + length :]
    return found


def hook_accounts(vm: VM, mint: Pubkey, *extra: AccountMeta) -> list[AccountMeta]:
    """Makes a mint's hook ask for these accounts. Returns what a transfer then has to pass on."""
    hook = Pubkey(extensions_of(vm, mint)[Extension.TRANSFER_HOOK][32:])
    rows = (struct.pack("<x32s??", bytes(m.pubkey), m.is_signer, m.is_writable) for m in extra)
    listed = struct.pack("<I", len(extra)) + b"".join(rows)
    address = Pubkey.find_program_address([b"extra-account-metas", bytes(mint)], hook)[0]
    data = HOOK_DISCRIMINATOR + struct.pack("<I", len(listed)) + listed
    return [*extra, readonly(hook), readonly(vm.create_account(data, owner=hook, address=address))]


def associated_address(owner: Pubkey, mint: Pubkey, program: Pubkey = TOKEN_PROGRAM) -> Pubkey:
    seeds = [bytes(owner), bytes(program), bytes(mint)]
    return Pubkey.find_program_address(seeds, ASSOCIATED_TOKEN_PROGRAM)[0]


def create_account(
    vm: VM, mint: Pubkey, owner: Pubkey, amount: int = 0, address: Pubkey | None = None
) -> Pubkey:
    """Creates a token account, by default the associated one, and adds to the mint's supply.

    It has the extensions and the state that the mint gives a new account.
    """
    account = vm.account(mint)
    has_authority, authority, supply, *rest = _MINT.unpack_from(account.data)
    data = _MINT.pack(has_authority, authority, supply + amount, *rest)
    vm.create_account(data + account.data[_MINT.size :], owner=account.owner, address=mint)
    present = extensions_of(vm, mint)
    (state,) = present.get(Extension.DEFAULT_ACCOUNT_STATE, _INITIALIZED)
    parts = {number: bytes(length) for cause, number, length in IN_ACCOUNTS if cause in present}
    return vm.create_account(
        _extend(_ACCOUNT.pack(bytes(mint), bytes(owner), amount, state), _ACCOUNT_TYPE, parts),
        owner=account.owner,
        address=address or associated_address(owner, mint, account.owner),
    )


def balance(vm: VM, address: Pubkey) -> int:
    """The amount in a token account."""
    return int(_ACCOUNT.unpack_from(vm.account(address).data)[2])


def supply(vm: VM, mint: Pubkey) -> int:
    return int(_MINT.unpack_from(vm.account(mint).data)[2])
