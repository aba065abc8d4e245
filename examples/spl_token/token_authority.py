"""Who may act on an account or a mint."""

import token_errors
from token_input import Accounts, as_multisig
from token_state import LIVE, MULTISIG_LENGTH, TOKEN, Header, TokenAccount, require_initialized

from sbf import Pubkey, cold, errors, inline, u16, u64
from sbf.unchecked import Address

TOKEN_2022 = Pubkey("TokenzQdBNbLqP5VEhdkAS6EPFLC1PHnBqCXEpPxuEb")
SYSTEM = Pubkey("11111111111111111111111111111111")
INCINERATOR = Pubkey("1nc1nerator11111111111111111111111111111111")


@cold
def require_approvals(authority: Header, record: Address, count: u64) -> None:
    if authority.owner not in (TOKEN, TOKEN_2022):
        if not authority.is_signer:
            raise errors.MissingRequiredSignature
        return
    multisig = as_multisig(authority)
    require_initialized(multisig.state, LIVE)
    signers = Accounts(record, count, may_repeat=True)
    signers.take()
    claimed: u16 = 0
    approvals: u64 = 0
    while signers.count:
        signer = signers.take()
        for slot in range(multisig.count):
            if multisig.members[slot] == signer.key and not claimed >> slot & 1:
                if not signer.is_signer:
                    raise errors.MissingRequiredSignature
                claimed |= 1 << slot
                approvals += 1
    if approvals < multisig.threshold:
        raise errors.MissingRequiredSignature


@inline
def require_signed(authority: Header, rest: Accounts) -> None:
    """`rest` starts at the authority, and goes on with the members of a multisig."""
    if authority.length == MULTISIG_LENGTH:
        require_approvals(authority, rest.record, rest.count)
    elif not authority.is_signer:
        raise errors.MissingRequiredSignature


@inline
def authorize(key: Pubkey, rest: Accounts) -> None:
    authority = rest.peek()
    if authority.key != key:
        raise token_errors.OwnerMismatch
    require_signed(authority, rest)


@inline
def identify_holder(account: TokenAccount, rest: Accounts) -> bool:
    """Checks the delegate or else the owner, and says whether it was the delegate."""
    authority = rest.peek()
    if account.delegate.is_set and account.delegate.key == authority.key:
        require_signed(authority, rest)
        return True
    if authority.key != account.owner:
        raise token_errors.OwnerMismatch
    require_signed(authority, rest)
    return False


@inline
def spend(account: TokenAccount, amount: u64, rest: Accounts, keep: bool = False) -> None:
    """Checks the holder. A delegate's allowance falls, unless it is to `keep` it."""
    if not identify_holder(account, rest):
        return
    if account.allowance < amount:
        raise token_errors.InsufficientFunds
    if not keep:
        account.allowance -= amount
        if account.allowance == 0:
            account.delegate.clear()


@inline
def authorize_closing(account: TokenAccount, rest: Accounts) -> None:
    closer = account.close_authority
    authorize(closer.key if closer.is_set else account.owner, rest)


@inline
def is_abandoned(account: TokenAccount) -> bool:
    """Nobody can sign for these owners, so anyone may burn and close."""
    return account.owner in (SYSTEM, INCINERATOR)
