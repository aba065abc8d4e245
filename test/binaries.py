"""The programs that LiteSVM bundles, and ways to look into files."""

import functools
import struct

from solders.pubkey import Pubkey

from sbf.testing import VM

BUNDLED = {
    "token": "TokenkegQfeZyiNwAJbNbGKPFXCWuBvf9Ss623VQ5DA",
    "token_2022": "TokenzQdBNbLqP5VEhdkAS6EPFLC1PHnBqCXEpPxuEb",
    "associated_token": "ATokenGPvbdGVxr1b2hvZbsiqW5xWH25efTNsLJA8knL",
    "memo_1": "Memo1UhkJRfHyvLMcVucJwxXeuD728EqVDDwQDxFMNo",
    "memo": "MemoSq4gqABAXKb96qnH8TysNcWxMyWCqXgDLGmfcHr",
    "lookup_table": "AddressLookupTab1e1111111111111111111111111",
    "stake": "Stake11111111111111111111111111111111111111",
}


def address_of(name):
    return Pubkey.from_string(BUNDLED[name])


@functools.cache
def bundled(name):
    vm = VM()
    data = vm.account(address_of(name)).data
    # The upgradeable loader keeps the file in a second account, after a header.
    return data if data.startswith(b"\x7fELF") else vm.account(Pubkey(data[4:])).data[45:]


def section(elf, wanted):
    """The contents of a section."""
    (table,) = struct.unpack_from("<Q", elf, 40)
    count, names = struct.unpack_from("<HH", elf, 60)
    headers = [struct.unpack_from("<I20xQQ", elf, table + 64 * index) for index in range(count)]
    for name, offset, size in headers:
        if elf[headers[names][1] + name :].startswith(wanted.encode() + b"\0"):
            return elf[offset : offset + size]
    raise KeyError(wanted)


def patch(elf, offset, layout, *values):
    changed = bytearray(elf)
    struct.pack_into(layout, changed, offset, *values)
    return bytes(changed)


def statements(listing):
    """The instructions of a listing, without their comments."""
    lines = listing.partition("\n.text\n")[2].splitlines()
    return [text for line in lines if line[:1] == " " and (text := line.split(";")[0].strip())]
