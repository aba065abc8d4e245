"""The System program."""

from sbf import cpi
from sbf.accounts import SYSTEM_PROGRAM_ID, Account, ProgramAccount
from sbf.cpi import encode
from sbf.decorators import inline
from sbf.intrinsics import refuse
from sbf.pubkey import Pubkey
from sbf.scalars import u32, u64
from sbf.sysvars import minimum_balance

ID = SYSTEM_PROGRAM_ID
_CREATE_ACCOUNT, _ASSIGN, _TRANSFER, _ALLOCATE, _CREATE_ACCOUNT_ALLOW_PREFUND = (
    number.to_bytes(4, "little") for number in (0, 1, 2, 8, 13)
)


class SystemProgram(ProgramAccount):
    ADDRESSES = (ID,)


@inline
def _call(data: bytes, *accounts: cpi.Meta) -> None:
    cpi.call(ID, (ID,), accounts, data)


@inline
def _paying(account: Account) -> cpi.Meta:
    if account._space():
        refuse(
            "System takes no lamports from an account with data; pay from a Signer or a ",
            "SystemAccount with seeds, or call send_lamports",
        )
    return cpi.writable_signer(account)


@inline
def transfer(source: Account, destination: Account, lamports: u64) -> None:
    """Move lamports out of an account that the System program owns."""
    data = _TRANSFER + encode(u64, lamports)
    _call(data, _paying(source), cpi.writable(destination))


@inline
def create_account(
    payer: Account, account: Account, lamports: u64, space: u64, owner: Pubkey
) -> None:
    """Fails if the address holds lamports already; the constraint `init` does not."""
    account._note_entry_length()
    data = _CREATE_ACCOUNT + encode(u64, lamports) + encode(u64, space) + owner
    _call(data, _paying(payer), cpi.writable_signer(account))


@inline
def allocate(account: Account, space: u64) -> None:
    account._note_entry_length()
    _call(_ALLOCATE + encode(u64, space), cpi.writable_signer(account))


@inline
def assign(account: Account, owner: Pubkey) -> None:
    _call(_ASSIGN + owner, cpi.writable_signer(account))


@inline
def create_exempt(
    payer: Account, new: cpi.Meta, space: u32, paid_space: u32, owner: Pubkey
) -> None:
    """Create an account with the rent for `paid_space`, of which it may hold some already."""
    lamports = max(minimum_balance(paid_space) - new.account.lamports, 0)
    new.account._note_empty_on_entry()
    data = b"".join(
        (_CREATE_ACCOUNT_ALLOW_PREFUND, encode(u64, lamports), encode(u64, space), owner)
    )
    _call(data, new, _paying(payer))
