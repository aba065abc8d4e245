"""What each instruction checks and does."""

import token_errors
from token_authority import (
    INCINERATOR,
    SYSTEM,
    authorize,
    authorize_closing,
    identify_holder,
    is_abandoned,
    require_signed,
    spend,
)
from token_input import (
    ACCOUNT,
    ANY,
    MAY_REPEAT,
    MINT,
    SIGNER,
    Accounts,
    add,
    as_account,
    as_mint,
    as_multisig,
    get_key,
    load_account,
    load_live,
    load_mint,
    load_own_mint,
    read_amount,
    read_byte,
    read_presence,
    rent_from_account,
    rent_from_syscall,
    subtract,
)
from token_state import (
    ACCOUNT_LENGTH,
    FROZEN,
    LIVE,
    MAX_MEMBERS,
    MINT_LENGTH,
    MULTISIG_LENGTH,
    Header,
    Mint,
    OptionalKey,
    TokenAccount,
    require_blank,
    require_initialized,
)

from sbf import Pubkey, errors, inline, kernel, u8, u64, unchecked, usually

NATIVE_MINT = Pubkey("So11111111111111111111111111111111111111112")
MINTING, FREEZING, OWNING, CLOSING = range(4)


@inline
def require_thawed(account: TokenAccount) -> None:
    if account.state == FROZEN:
        raise token_errors.AccountFrozen


@inline
def require_not_native(account: TokenAccount) -> None:
    if account.is_native:
        raise token_errors.NativeNotSupported


@kernel
def require_mint_of(account: TokenAccount, mint: Header) -> None:
    if mint.key != account.mint:
        raise token_errors.MintMismatch


@inline
def require_decimals(mint: Mint, data: bytes) -> None:
    if mint.decimals != data[9]:
        raise token_errors.MintDecimalsMismatch


@kernel
def require_mint(account: TokenAccount, mint: Header, data: bytes) -> None:
    require_mint_of(account, mint)
    require_decimals(load_mint(mint), data)


@inline
def read_checked_amount(data: bytes, checked: bool) -> u64:
    """A checked instruction has the mint's decimals after its amount."""
    if checked:
        read_byte(data, 9)
    return read_amount(data, 1)


@inline
def move_lamports(source: Header, destination: Header, amount: u64) -> None:
    source.lamports = subtract(source.lamports, amount)
    destination.lamports = add(destination.lamports, amount)


@kernel
def get_rent(accounts: Accounts, position: u64, listed: bool, length: u64) -> u64:
    return rent_from_account(accounts.at(position), length) if listed else rent_from_syscall(length)


@inline
def require_exempt(header: Header, minimum: u64) -> None:
    if header.lamports < minimum:
        raise token_errors.NotRentExempt


@kernel
def initialize_mint(accounts: Accounts, data: bytes, rent_listed: bool) -> None:
    can_freeze = read_presence(data, 34, 32)
    accounts.expect(MINT + ANY if rent_listed else MINT)
    header = accounts.at(0)
    minimum = get_rent(accounts, 1, rent_listed, MINT_LENGTH)
    mint = as_mint(header)
    require_blank(mint.state, LIVE)
    require_exempt(header, minimum)
    mint.state = LIVE
    mint.decimals = data[1]
    mint.authority.set(get_key(data, 2))
    if can_freeze:
        mint.freeze_authority.set(get_key(data, 35))


@kernel
def initialize_account(
    accounts: Accounts, data: bytes, owner_listed: bool, rent_listed: bool
) -> None:
    if not owner_listed:
        read_byte(data, 32)
    accounts.expect((ACCOUNT + MINT + ANY + ANY)[: 2 + owner_listed + rent_listed])
    header, mint = accounts.at(0), accounts.at(1)
    minimum = get_rent(accounts, 2 + owner_listed, rent_listed, ACCOUNT_LENGTH)
    account = as_account(header)
    require_blank(account.state, FROZEN)
    require_exempt(header, minimum)
    if mint.key == NATIVE_MINT:
        account.native_tag = 1
        account.rent_reserve = minimum
        account.amount = subtract(header.lamports, minimum)
    else:
        load_own_mint(mint)
    account.state = LIVE
    account.mint = mint.key
    account.owner = accounts.at(2).key if owner_listed else get_key(data, 1)


@kernel
def initialize_multisig(accounts: Accounts, data: bytes, rent_listed: bool) -> None:
    threshold = read_byte(data, 1)
    accounts.require(1 + rent_listed)
    accounts.expect_all()
    header = accounts.at(0)
    minimum = get_rent(accounts, 1, rent_listed, MULTISIG_LENGTH)
    multisig = as_multisig(header)
    require_blank(multisig.state, LIVE)
    require_exempt(header, minimum)
    count = accounts.total - 1 - rent_listed
    multisig.threshold, multisig.count = threshold, unchecked.wrap(u8, count)
    if not 1 <= count <= MAX_MEMBERS:
        raise token_errors.InvalidNumberOfProvidedSigners
    if not 1 <= threshold <= MAX_MEMBERS:
        raise token_errors.InvalidNumberOfRequiredSigners
    multisig.state = LIVE
    for slot in range(count):
        multisig.members[slot] = accounts.at(1 + rent_listed + slot).key


@inline
def transfer_here(accounts: Accounts, data: bytes, checked: bool) -> None:
    amount = read_checked_amount(data, checked)
    accounts.expect(ACCOUNT + MINT + ACCOUNT + SIGNER if checked else ACCOUNT + ACCOUNT + SIGNER)
    usually(amount != 0)
    source, destination = load_live(accounts.at(0)), load_live(accounts.at(1 + checked))
    require_thawed(source)
    require_thawed(destination)
    if source.amount < amount:
        raise token_errors.InsufficientFunds
    if source.mint != destination.mint:
        raise token_errors.MintMismatch
    if checked:
        require_mint(source, accounts.at(1), data)
    to_itself = source.header.is_same(destination.header)
    spend(source, amount, accounts, 2 + checked, keep=to_itself)
    if to_itself or amount == 0:
        source.header.require_ours()
        destination.header.require_ours()
        return
    source.amount = subtract(source.amount, amount)
    destination.amount = add(destination.amount, amount)
    if source.is_native:
        move_lamports(source.header, destination.header, amount)


@kernel
def transfer(accounts: Accounts, data: bytes, checked: bool) -> None:
    transfer_here(accounts, data, checked)


@kernel
def approve(accounts: Accounts, data: bytes, checked: bool) -> None:
    amount = read_checked_amount(data, checked)
    accounts.expect(ACCOUNT + MINT + ANY + SIGNER if checked else ACCOUNT + ANY + SIGNER)
    source = load_live(accounts.at(0))
    require_thawed(source)
    if checked:
        require_mint(source, accounts.at(1), data)
    authorize(source.owner, accounts, 2 + checked)
    source.delegate.set(accounts.at(1 + checked).key)
    source.allowance = amount


@inline
def revoke(accounts: Accounts) -> None:
    if usually(accounts.total > 1):
        accounts.expect(ACCOUNT + SIGNER)
    else:
        accounts.expect(ACCOUNT)
    source = load_live(accounts.at(0))
    accounts.require(2)
    require_thawed(source)
    identify_holder(source, accounts, 1)
    source.delegate.clear()
    source.allowance = 0


@kernel
def replace(role: OptionalKey, data: bytes, has_new: bool) -> None:
    if has_new:
        role.set(get_key(data, 3))
    else:
        role.clear()


@inline
def set_authority(accounts: Accounts, data: bytes) -> None:
    has_new = read_presence(data, 2, 32)
    kind = data[1]
    if kind > CLOSING:
        raise token_errors.InvalidInstruction
    accounts.expect(ANY + SIGNER)
    target = accounts.at(0)
    if target.length == ACCOUNT_LENGTH:
        account = load_live(target)
        require_thawed(account)
        if kind == OWNING:
            authorize(account.owner, accounts, 1)
            if not has_new:
                raise token_errors.InvalidInstruction
            account.owner = get_key(data, 3)
            account.delegate.clear()
            account.allowance = 0
            if account.is_native:
                account.close_authority.clear()
        elif kind == CLOSING:
            authorize_closing(account, accounts, 1)
            replace(account.close_authority, data, has_new)
        else:
            raise token_errors.AuthorityTypeNotSupported
    elif target.length == MINT_LENGTH:
        mint = load_mint(target)
        if kind > FREEZING:
            raise token_errors.AuthorityTypeNotSupported
        role = mint.authority if kind == MINTING else mint.freeze_authority
        if not role.is_set:
            if kind == MINTING:
                raise token_errors.FixedSupply
            raise token_errors.MintCannotFreeze
        authorize(role.key, accounts, 1)
        replace(role, data, has_new)
    else:
        raise errors.InvalidArgument


@kernel
def mint_to(accounts: Accounts, data: bytes, checked: bool) -> None:
    amount = read_checked_amount(data, checked)
    accounts.expect(MINT + ACCOUNT + SIGNER)
    usually(amount != 0)
    header, account = accounts.at(0), load_live(accounts.at(1), plain=True)
    require_thawed(account)
    require_not_native(account)
    require_mint_of(account, header)
    mint = load_mint(header)
    if checked:
        require_decimals(mint, data)
    if not mint.authority.is_set:
        raise token_errors.FixedSupply
    authorize(mint.authority.key, accounts, 2)
    if amount == 0:
        header.require_ours()
        account.header.require_ours()
        return
    if mint.supply + amount >= 2**64:
        raise token_errors.Overflow
    mint.supply += amount
    account.amount = add(account.amount, amount)


@kernel
def burn(accounts: Accounts, data: bytes, checked: bool) -> None:
    amount = read_checked_amount(data, checked)
    accounts.expect(ACCOUNT + MINT + SIGNER)
    usually(amount != 0)
    account, mint = load_live(accounts.at(0), plain=True), load_mint(accounts.at(1))
    require_thawed(account)
    require_not_native(account)
    if account.amount < amount:
        raise token_errors.InsufficientFunds
    require_mint_of(account, mint.header)
    if checked:
        require_decimals(mint, data)
    if usually(not is_abandoned(account)):
        spend(account, amount, accounts, 2)
    if amount == 0:
        account.header.require_ours()
        mint.header.require_ours()
        return
    account.amount = subtract(account.amount, amount)
    mint.supply = subtract(mint.supply, amount)


@inline
def close_account(accounts: Accounts) -> None:
    # The lamports often go to the owner.
    accounts.expect(ACCOUNT + ANY + MAY_REPEAT)
    source, destination = accounts.at(0), accounts.at(1)
    if source.is_same(destination):
        raise errors.InvalidAccountData
    account = load_live(source)
    if account.amount and not account.is_native:
        raise token_errors.NonNativeHasBalance
    if usually(not is_abandoned(account)):
        authorize_closing(account, accounts, 2)
    elif destination.key != INCINERATOR:
        raise errors.InvalidAccountData
    destination.lamports = add(destination.lamports, source.lamports)
    source.owner, source.lamports, source.length = SYSTEM, 0, 0


@kernel
def set_state(accounts: Accounts, state: u8) -> None:
    accounts.expect(ACCOUNT + MINT + SIGNER)
    account = as_account(accounts.at(0))
    usually(account.state == LIVE + FROZEN - state)
    usually(account.native_tag == 0)
    require_initialized(account.state, FROZEN)
    if account.state == state:
        raise token_errors.InvalidState
    require_not_native(account)
    header = accounts.at(1)
    require_mint_of(account, header)
    freezer = load_mint(header).freeze_authority
    if not freezer.is_set:
        raise token_errors.MintCannotFreeze
    authorize(freezer.key, accounts, 2)
    account.state = state


@inline
def sync_native(accounts: Accounts) -> None:
    rent_listed = accounts.total > 1
    accounts.expect(ACCOUNT)
    if rent_listed:
        accounts.expect(ACCOUNT + ANY)
    header = accounts.at(0)
    header.require_ours()
    reserve = get_rent(accounts, 1, rent_listed, ACCOUNT_LENGTH)
    account = load_account(header)
    if not account.is_native:
        raise token_errors.NonNativeNotSupported
    if header.lamports < reserve:
        raise token_errors.Overflow
    account.rent_reserve, account.amount = reserve, header.lamports - reserve


@inline
def withdraw_excess_lamports(accounts: Accounts) -> None:
    accounts.expect(ANY + ANY + SIGNER)
    source, destination = accounts.at(0), accounts.at(1)
    if source.length == ACCOUNT_LENGTH:
        account = load_live(source, plain=True)
        require_not_native(account)
        authorize(account.owner, accounts, 2)
    elif source.length == MINT_LENGTH:
        minter = load_mint(source).authority
        if minter.is_set:
            authorize(minter.key, accounts, 2)
        elif source.is_same(accounts.at(2)):
            require_signed(accounts, 2)
        else:
            raise token_errors.AuthorityTypeNotSupported
    elif source.length == MULTISIG_LENGTH:
        authorize(source.key, accounts, 2)
    else:
        raise token_errors.InvalidState
    minimum = rent_from_syscall(source.length)
    require_exempt(source, minimum)
    move_lamports(source, destination, source.lamports - minimum)


@inline
def unwrap_lamports(accounts: Accounts, data: bytes) -> None:
    has_amount = read_presence(data, 1, 8)
    accounts.expect(ACCOUNT + ANY + SIGNER)
    source = load_live(accounts.at(0))
    if not source.is_native:
        raise token_errors.NonNativeNotSupported
    amount = read_amount(data, 2) if has_amount else source.amount
    if source.amount < amount:
        raise token_errors.InsufficientFunds
    usually(amount != 0)
    spend(source, amount, accounts, 2)
    if amount == 0:
        source.header.require_ours()
        return
    source.amount = subtract(source.amount, amount)
    move_lamports(source.header, accounts.at(1), amount)


@kernel
def find_own_mint(accounts: Accounts) -> Mint:
    accounts.expect(MINT)
    return load_own_mint(accounts.at(0))
