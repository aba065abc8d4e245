"""The SPL Token program: the same instructions, accounts and errors as p-token.

It differs in logging nothing when it fails.
"""

import token_errors
import token_text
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
    Accounts,
    add,
    as_account,
    as_mint,
    as_multisig,
    load_account,
    load_mint,
    load_own_mint,
    read_amount,
    read_byte,
    read_key,
    read_presence,
    rent_from_account,
    rent_from_syscall,
    set_return_data,
    skip,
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
)

from sbf import Pubkey, cold, errors, inline, kernel, u8, u64, unchecked

NATIVE_MINT = Pubkey("So11111111111111111111111111111111111111112")
MINTING, FREEZING, OWNING, CLOSING = range(4)
TRANSFER, TRANSFER_CHECKED, BATCH = 3, 12, 255


@inline
def require_thawed(account: TokenAccount) -> None:
    if account.state == FROZEN:
        raise token_errors.AccountFrozen


@inline
def require_not_native(account: TokenAccount) -> None:
    if account.is_native:
        raise token_errors.NativeNotSupported


@inline
def require_mint_of(account: TokenAccount, mint: Header) -> None:
    if mint.key != account.mint:
        raise token_errors.MintMismatch


@inline
def require_decimals(mint: Mint, data: bytes) -> None:
    if mint.decimals != data[9]:
        raise token_errors.MintDecimalsMismatch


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


@inline
def take_rent(accounts: Accounts, listed: bool, length: u64) -> u64:
    return rent_from_account(accounts.take(), length) if listed else rent_from_syscall(length)


@inline
def require_exempt(header: Header, minimum: u64) -> None:
    if header.lamports < minimum:
        raise token_errors.NotRentExempt


@inline
def initialize_mint(accounts: Accounts, data: bytes, rent_listed: bool) -> None:
    can_freeze = read_presence(data, 34, 32)
    accounts.require(1 + rent_listed)
    header = accounts.take_mint()
    minimum = take_rent(accounts, rent_listed, MINT_LENGTH)
    mint = as_mint(header)
    require_blank(mint.state, LIVE)
    require_exempt(header, minimum)
    mint.state = LIVE
    mint.decimals = data[1]
    mint.authority.set(read_key(data, 2))
    if can_freeze:
        mint.freeze_authority.set(read_key(data, 35))


@inline
def initialize_account(
    accounts: Accounts, data: bytes, owner_listed: bool, rent_listed: bool
) -> None:
    if not owner_listed:
        read_key(data, 1)
    accounts.require(2 + owner_listed + rent_listed)
    header, mint = accounts.take_account(), accounts.take_mint()
    owner = accounts.take() if owner_listed else header
    minimum = take_rent(accounts, rent_listed, ACCOUNT_LENGTH)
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
    account.owner = owner.key if owner_listed else read_key(data, 1)


@inline
def initialize_multisig(accounts: Accounts, data: bytes, rent_listed: bool) -> None:
    threshold = read_byte(data, 1)
    accounts.require(1 + rent_listed)
    header = accounts.take()
    minimum = take_rent(accounts, rent_listed, MULTISIG_LENGTH)
    multisig = as_multisig(header)
    require_blank(multisig.state, LIVE)
    require_exempt(header, minimum)
    count = accounts.count
    multisig.threshold, multisig.count = threshold, unchecked.wrap(u8, count)
    if not 1 <= count <= MAX_MEMBERS:
        raise token_errors.InvalidNumberOfProvidedSigners
    if not 1 <= threshold <= MAX_MEMBERS:
        raise token_errors.InvalidNumberOfRequiredSigners
    multisig.state = LIVE
    for slot in range(count):
        multisig.members[slot] = accounts.take().key


@inline
def transfer(accounts: Accounts, data: bytes, checked: bool) -> None:
    amount = read_checked_amount(data, checked)
    accounts.require(3 + checked)
    source = load_account(accounts.take_account())
    mint = accounts.take_mint() if checked else source.header
    destination = load_account(accounts.take_account())
    require_thawed(source)
    require_thawed(destination)
    if source.amount < amount:
        raise token_errors.InsufficientFunds
    if source.mint != destination.mint:
        raise token_errors.MintMismatch
    if checked:
        require_mint_of(source, mint)
        require_decimals(load_mint(mint), data)
    to_itself = source.header.is_same(destination.header)
    spend(source, amount, accounts, keep=to_itself)
    if to_itself or amount == 0:
        source.header.require_ours()
        destination.header.require_ours()
        return
    source.amount = subtract(source.amount, amount)
    destination.amount = add(destination.amount, amount)
    if source.is_native:
        move_lamports(source.header, destination.header, amount)


@inline
def approve(accounts: Accounts, data: bytes, checked: bool) -> None:
    amount = read_checked_amount(data, checked)
    accounts.require(3 + checked)
    source = load_account(accounts.take_account())
    require_thawed(source)
    if checked:
        mint = accounts.take_mint()
        require_mint_of(source, mint)
        require_decimals(load_mint(mint), data)
    delegate = accounts.take()
    authorize(source.owner, accounts)
    source.delegate.set(delegate.key)
    source.allowance = amount


@inline
def revoke(accounts: Accounts) -> None:
    accounts.require(1)
    source = load_account(accounts.take_account())
    accounts.require(1)
    require_thawed(source)
    identify_holder(source, accounts)
    source.delegate.clear()
    source.allowance = 0


@inline
def replace(role: OptionalKey, data: bytes, has_new: bool) -> None:
    if has_new:
        role.set(read_key(data, 3))
    else:
        role.clear()


@inline
def set_authority(accounts: Accounts, data: bytes) -> None:
    has_new = read_presence(data, 2, 32)
    kind = data[1]
    if kind > CLOSING:
        raise token_errors.InvalidInstruction
    accounts.require(2)
    target = accounts.take()
    if target.length == ACCOUNT_LENGTH:
        account = load_account(target)
        require_thawed(account)
        if kind == OWNING:
            authorize(account.owner, accounts)
            if not has_new:
                raise token_errors.InvalidInstruction
            account.owner = read_key(data, 3)
            account.delegate.clear()
            account.allowance = 0
            if account.is_native:
                account.close_authority.clear()
        elif kind == CLOSING:
            authorize_closing(account, accounts)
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
        authorize(role.key, accounts)
        replace(role, data, has_new)
    else:
        raise errors.InvalidArgument


@inline
def mint_to(accounts: Accounts, data: bytes, checked: bool) -> None:
    amount = read_checked_amount(data, checked)
    accounts.require(3)
    header = accounts.take_mint()
    account = load_account(accounts.take_account())
    require_thawed(account)
    require_not_native(account)
    require_mint_of(account, header)
    mint = load_mint(header)
    if checked:
        require_decimals(mint, data)
    if not mint.authority.is_set:
        raise token_errors.FixedSupply
    authorize(mint.authority.key, accounts)
    if amount == 0:
        header.require_ours()
        account.header.require_ours()
        return
    if mint.supply + amount >= 2**64:
        raise token_errors.Overflow
    mint.supply += amount
    account.amount = add(account.amount, amount)


@inline
def burn(accounts: Accounts, data: bytes, checked: bool) -> None:
    amount = read_checked_amount(data, checked)
    accounts.require(3)
    account = load_account(accounts.take_account())
    mint = load_mint(accounts.take_mint())
    require_thawed(account)
    require_not_native(account)
    if account.amount < amount:
        raise token_errors.InsufficientFunds
    require_mint_of(account, mint.header)
    if checked:
        require_decimals(mint, data)
    if not is_abandoned(account):
        spend(account, amount, accounts)
    if amount == 0:
        account.header.require_ours()
        mint.header.require_ours()
        return
    account.amount = subtract(account.amount, amount)
    mint.supply = subtract(mint.supply, amount)


@inline
def close_account(accounts: Accounts) -> None:
    accounts.require(3)
    source, destination = accounts.take_account(), accounts.take()
    if source.is_same(destination):
        raise errors.InvalidAccountData
    account = load_account(source)
    if account.amount and not account.is_native:
        raise token_errors.NonNativeHasBalance
    if not is_abandoned(account):
        authorize_closing(account, accounts)
    elif destination.key != INCINERATOR:
        raise errors.InvalidAccountData
    destination.lamports = add(destination.lamports, source.lamports)
    source.owner, source.lamports = SYSTEM, 0
    source.length, source.closed_length = 0, ACCOUNT_LENGTH


@inline
def set_state(accounts: Accounts, state: u8) -> None:
    accounts.require(3)
    account = load_account(accounts.take_account())
    if account.state == state:
        raise token_errors.InvalidState
    require_not_native(account)
    header = accounts.take_mint()
    require_mint_of(account, header)
    freezer = load_mint(header).freeze_authority
    if not freezer.is_set:
        raise token_errors.MintCannotFreeze
    authorize(freezer.key, accounts)
    account.state = state


@inline
def sync_native(accounts: Accounts) -> None:
    accounts.require(1)
    header = accounts.take()
    header.require_ours()
    reserve = take_rent(accounts, accounts.count > 0, ACCOUNT_LENGTH)
    account = load_account(header)
    if not account.is_native:
        raise token_errors.NonNativeNotSupported
    if header.lamports < reserve:
        raise token_errors.Overflow
    account.rent_reserve, account.amount = reserve, header.lamports - reserve


@inline
def withdraw_excess_lamports(accounts: Accounts) -> None:
    accounts.require(3)
    source, destination = accounts.take(), accounts.take()
    if source.length == ACCOUNT_LENGTH:
        account = load_account(source)
        require_not_native(account)
        authorize(account.owner, accounts)
    elif source.length == MINT_LENGTH:
        minter = load_mint(source).authority
        if minter.is_set:
            authorize(minter.key, accounts)
        elif source.is_same(accounts.peek()):
            require_signed(source, accounts)
        else:
            raise token_errors.AuthorityTypeNotSupported
    elif source.length == MULTISIG_LENGTH:
        authorize(source.key, accounts)
    else:
        raise token_errors.InvalidState
    minimum = rent_from_syscall(source.length)
    require_exempt(source, minimum)
    move_lamports(source, destination, source.lamports - minimum)


@inline
def unwrap_lamports(accounts: Accounts, data: bytes) -> None:
    has_amount = read_presence(data, 1, 8)
    accounts.require(3)
    source = load_account(accounts.take_account())
    if not source.is_native:
        raise token_errors.NonNativeNotSupported
    amount = read_amount(data, 2) if has_amount else source.amount
    if source.amount < amount:
        raise token_errors.InsufficientFunds
    destination = accounts.take()
    spend(source, amount, accounts)
    if amount == 0:
        source.header.require_ours()
        return
    source.amount = subtract(source.amount, amount)
    move_lamports(source.header, destination, amount)


@inline
def find_own_mint(accounts: Accounts) -> Mint:
    accounts.require(1)
    return load_own_mint(accounts.peek())


@kernel
def process(record: unchecked.Address, data: bytes, count: u64) -> None:
    accounts = Accounts(record, count, may_repeat=True)
    match data[0]:
        case 0:
            initialize_mint(accounts, data, rent_listed=True)
        case 1:
            initialize_account(accounts, data, owner_listed=True, rent_listed=True)
        case 2:
            initialize_multisig(accounts, data, rent_listed=True)
        case 3:
            transfer(accounts, data, checked=False)
        case 4:
            approve(accounts, data, checked=False)
        case 5:
            revoke(accounts)
        case 6:
            set_authority(accounts, data)
        case 7:
            mint_to(accounts, data, checked=False)
        case 8:
            burn(accounts, data, checked=False)
        case 9:
            close_account(accounts)
        case 10:
            set_state(accounts, FROZEN)
        case 11:
            set_state(accounts, LIVE)
        case 12:
            transfer(accounts, data, checked=True)
        case 13:
            approve(accounts, data, checked=True)
        case 14:
            mint_to(accounts, data, checked=True)
        case 15:
            burn(accounts, data, checked=True)
        case 16:
            initialize_account(accounts, data, owner_listed=False, rent_listed=True)
        case 17:
            sync_native(accounts)
        case 18:
            initialize_account(accounts, data, owner_listed=False, rent_listed=False)
        case 19:
            initialize_multisig(accounts, data, rent_listed=False)
        case 20:
            initialize_mint(accounts, data, rent_listed=False)
        case 21:  # GetAccountDataSize
            find_own_mint(accounts)
            set_return_data(ACCOUNT_LENGTH.to_bytes(8, "little"))
        case 22:  # InitializeImmutableOwner
            accounts.require(1)
            require_blank(as_account(accounts.peek()).state, FROZEN)
        case 23:  # AmountToUiAmount
            token_text.return_as_text(read_amount(data, 1), find_own_mint(accounts).decimals)
        case 24:  # UiAmountToAmount
            token_text.require_utf8(data[1:])
            amount = token_text.parse(data[1:], find_own_mint(accounts).decimals)
            set_return_data(amount.to_bytes(8, "little"))
        case 38:
            withdraw_excess_lamports(accounts)
        case 45:
            unwrap_lamports(accounts, data)
        case _:
            raise token_errors.InvalidInstruction


@inline
def require_owners(accounts: Accounts, tag: u8) -> None:
    """A later part of a batch could undo the write by which the runtime sees a wrong owner."""
    if tag in (3, 7, 8, 12, 14, 15):
        accounts.require(3 if tag == 12 else 2)
        accounts.take().require_ours()
        if tag == 12:
            accounts.take()
        accounts.peek().require_ours()
    elif 4 <= tag <= 13 or tag in (22, 38, 45):
        accounts.require(1)
        accounts.peek().require_ours()


@cold
def batch(record: unchecked.Address, data: bytes, count: u64) -> None:
    while True:
        length = read_byte(data, 1)
        if length == 0 or len(data) < 2 + length:
            raise token_errors.InvalidInstruction
        used, part = data[0], data[2 : 2 + length]
        if count < used:
            raise errors.NotEnoughAccountKeys
        require_owners(Accounts(record, used, may_repeat=True), part[0])
        process(record, part, used)
        data = data[2 + length :]
        if not data:
            return
        record, count = skip(record, used), count - used


@unchecked.entrypoint
def main(input: unchecked.Input) -> None:
    data, first = input.data, input.first_account.address
    if not data:
        raise token_errors.InvalidInstruction
    # Transfers are most of all traffic. Once their shape is known, every offset is a constant.
    accounts = Accounts(first, input.account_count, may_repeat=False)
    if data[0] == TRANSFER and accounts.is_usual(with_mint=False):
        transfer(accounts, data, checked=False)
    elif data[0] == TRANSFER_CHECKED and accounts.is_usual(with_mint=True):
        transfer(accounts, data, checked=True)
    elif data[0] == BATCH:
        batch(first, data[1:], input.account_count)
    else:
        process(first, data, input.account_count)
