"""Who may act on an account or a mint."""

import token_errors
from token_input import Accounts, as_multisig
from token_state import LIVE, MULTISIG_LENGTH, TOKEN, TokenAccount, require_initialized

from sbf import Pubkey, cold, errors, kernel, u8, u16, u64, usually

TOKEN_2022 = Pubkey("TokenzQdBNbLqP5VEhdkAS6EPFLC1PHnBqCXEpPxuEb")
SYSTEM = Pubkey("11111111111111111111111111111111")
INCINERATOR = Pubkey("1nc1nerator11111111111111111111111111111111")


@cold
def require_approvals(accounts: Accounts, position: u64) -> None:
    authority = accounts.at(position)
    if authority.owner not in (TOKEN, TOKEN_2022):
        if not authority.is_signer:
            raise errors.MissingRequiredSignature
        return
    multisig = as_multisig(authority)
    require_initialized(multisig.state, LIVE)
    accounts.expect_all()
    claimed: u16 = 0
    approvals: u8 = 0
    for later in range(position + 1, accounts.total):
        signer = accounts.at(later)
        for slot in range(multisig.count):
            if multisig.members[slot] == signer.key and not claimed >> slot & 1:
                if not signer.is_signer:
                    raise errors.MissingRequiredSignature
                claimed |= 1 << slot
                approvals += 1
    if approvals < multisig.threshold:
        raise errors.MissingRequiredSignature


@kernel
def require_signed(accounts: Accounts, position: u64) -> None:
    """The members of a multisig come after it."""
    authority = accounts.at(position)
    if not usually(authority.length != MULTISIG_LENGTH):
        require_approvals(accounts, position)
    elif not authority.is_signer:
        raise errors.MissingRequiredSignature


@kernel
def authorize(key: Pubkey, accounts: Accounts, position: u64) -> None:
    authority = accounts.at(position)
    if authority.key != key:
        raise token_errors.OwnerMismatch
    require_signed(accounts, position)


@kernel
def identify_holder(account: TokenAccount, accounts: Accounts, position: u64) -> bool:
    """Checks the delegate or else the owner, and says whether it was the delegate."""
    authority = accounts.at(position)
    if account.delegate.is_set and account.delegate.key == authority.key:
        require_signed(accounts, position)
        return True
    authorize(account.owner, accounts, position)
    return False


@kernel
def spend(
    account: TokenAccount, amount: u64, accounts: Accounts, position: u64, keep: bool = False
) -> None:
    """Checks the holder. A delegate's allowance falls, unless it is to `keep` it."""
    if not identify_holder(account, accounts, position):
        return
    if account.allowance < amount:
        raise token_errors.InsufficientFunds
    if not keep:
        account.allowance -= amount
        if account.allowance == 0:
            account.delegate.clear()


@kernel
def authorize_closing(account: TokenAccount, accounts: Accounts, position: u64) -> None:
    closer = account.close_authority
    authorize(closer.key if closer.is_set else account.owner, accounts, position)


@kernel
def is_abandoned(account: TokenAccount) -> bool:
    """Nobody can sign for these owners, so anyone may burn and close."""
    return account.owner in (SYSTEM, INCINERATOR)
