"""The records that syscalls read, in the layout of their C interface."""

from typing import Literal

from sbf.containers import Bytes
from sbf.decorators import inline, struct
from sbf.functions import copy
from sbf.intrinsics import scratch
from sbf.scalars import u64
from sbf.unchecked.accounts import DATA_LENGTH, LAMPORTS, OWNER, Account
from sbf.unchecked.memory import Address, address_of, load


@struct(layout="scalar")
class Slice:
    """A seed, a part of a hash's input, or a list of seeds. It is two words on every target."""

    address: Address
    length: u64

    @staticmethod
    def of(data: bytes) -> "Slice":
        return Slice(address_of(data), len(data))


@inline
def slices_of(parts: tuple[bytes, ...]) -> Slice:
    """An array with a `Slice` for each of these bytes."""
    if not parts:
        return Slice(Address(0), 0)
    slices = [Slice.of(part) for part in parts]
    return Slice(address_of(slices), len(slices))


@struct
class AccountMeta:
    key: Address
    is_writable: bool
    is_signer: bool
    padding: Bytes[Literal[6]] = bytes(6)


@struct
class AccountInfo:
    key: Address
    lamports: Address
    data_length: u64
    data: Address
    owner: Address
    rent_epoch: u64
    flags: u64
    """Signer, writable and executable, a byte each, then padding."""

    @staticmethod
    def of(account: Account) -> "AccountInfo":
        """The runtime has the rent epoch and the flags already, and does not read them here."""
        info = scratch(AccountInfo)
        info.key = account.key_address
        info.lamports = account.address + LAMPORTS
        info.data_length = load(u64, account.address + DATA_LENGTH)
        info.data = account.data_address
        info.owner = account.address + OWNER
        info.flags = 0
        return copy(info)


@struct
class Instruction:
    program_id: Address
    accounts: Address
    account_count: u64
    data: Address
    data_length: u64
