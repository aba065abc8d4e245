"""Chooses the instruction by its tag."""

import token_text
from token_input import ACCOUNT, Accounts, as_account, read_amount, set_return_data
from token_instructions import (
    approve,
    burn,
    close_account,
    find_own_mint,
    initialize_account,
    initialize_mint,
    initialize_multisig,
    mint_to,
    revoke,
    set_authority,
    set_state,
    sync_native,
    transfer,
    unwrap_lamports,
    withdraw_excess_lamports,
)
from token_state import ACCOUNT_LENGTH, FROZEN, LIVE, require_blank

from sbf import kernel, u8

TRANSFER, TRANSFER_CHECKED, BATCH = 3, 12, 255


@kernel
def process(accounts: Accounts, tag: u8, data: bytes) -> bool:
    """Runs the instruction, if there is one with this tag."""
    match tag:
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
            accounts.expect(ACCOUNT)
            require_blank(as_account(accounts.at(0)).state, FROZEN)
        case 23:  # AmountToUiAmount
            token_text.return_as_text(read_amount(data, 1), find_own_mint(accounts).decimals)
        case 24:  # UiAmountToAmount
            amount = token_text.scale(token_text.parse(data[1:]), find_own_mint(accounts).decimals)
            set_return_data(amount.to_bytes(8, "little"))
        case 38:
            withdraw_excess_lamports(accounts)
        case 45:
            unwrap_lamports(accounts, data)
        case _:
            return False
    return True
