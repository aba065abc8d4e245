//! The escrow example as a Pinocchio program, whose rebuild is timed beside ours.

use pinocchio::cpi::{Seed, Signer};
use pinocchio::error::ProgramError;
use pinocchio::{entrypoint, AccountView, Address, ProgramResult};
use pinocchio_system::create_account_with_minimum_balance_signed as create_account;
use pinocchio_token::instructions::{CloseAccount, InitializeAccount3, Transfer};
use pinocchio_token::state::{Account as TokenAccount, Mint};

entrypoint!(process);

const ZERO_AMOUNT: u32 = 6000;
const TERMS_CHANGED: u32 = 6001;

/// The maker, the maker's account for the payment, the amount wanted, and two bumps.
const ESCROW_SIZE: usize = 32 + 32 + 8 + 2;

fn process(program: &Address, accounts: &mut [AccountView], data: &[u8]) -> ProgramResult {
    match data.split_first() {
        Some((0, rest)) => make(program, accounts, read_amounts(rest)?),
        Some((1, rest)) => take(program, accounts, read_amounts(rest)?),
        Some((2, _)) => refund(program, accounts),
        _ => Err(ProgramError::InvalidInstructionData),
    }
}

fn require(holds: bool, error: ProgramError) -> ProgramResult {
    holds.then_some(()).ok_or(error)
}

fn read_amounts(data: &[u8]) -> Result<[u64; 2], ProgramError> {
    match data.as_chunks() {
        ([first, second], []) => Ok([first, second].map(|bytes| u64::from_le_bytes(*bytes))),
        _ => Err(ProgramError::InvalidInstructionData),
    }
}

fn require_holder(account: &AccountView, holder: &AccountView) -> ProgramResult {
    let is_theirs = TokenAccount::from_account_view(account)?.owner() == holder.address();
    require(is_theirs, ProgramError::IllegalOwner)
}

fn find_bump(program: &Address, seeds: [&[u8]; 2], at: &AccountView) -> Result<u8, ProgramError> {
    match Address::derive_program_address(&seeds, program) {
        Some((address, bump)) if &address == at.address() => Ok(bump),
        _ => Err(ProgramError::InvalidSeeds),
    }
}

fn make(program: &Address, accounts: &mut [AccountView], amounts: [u64; 2]) -> ProgramResult {
    let [maker, escrow, mint_a, maker_a, maker_b, vault, ..] = accounts else {
        return Err(ProgramError::NotEnoughAccountKeys);
    };
    let [offered, wanted] = amounts;
    require(maker.is_signer(), ProgramError::MissingRequiredSignature)?;
    require(offered > 0 && wanted > 0, ProgramError::Custom(ZERO_AMOUNT))?;
    Mint::from_account_view(mint_a)?;
    require_holder(maker_a, maker)?;
    require_holder(maker_b, maker)?;

    let create = |account: &mut AccountView, tag: &[u8], key: &Address, size, owner| {
        let bump = [find_bump(program, [tag, key.as_ref()], account)?];
        let seeds = [Seed::from(tag), Seed::from(key.as_ref()), Seed::from(&bump)];
        create_account(account, size, owner, maker, None, &[Signer::from(&seeds)])?;
        Ok::<u8, ProgramError>(bump[0])
    };
    let token = &pinocchio_token::ID;
    let bumps = [
        create(escrow, b"escrow", maker.address(), ESCROW_SIZE, program)?,
        create(vault, b"vault", escrow.address(), TokenAccount::LEN, token)?,
    ];
    InitializeAccount3::new(vault, mint_a, escrow.address()).invoke()?;
    Transfer::new(maker_a, vault, maker, offered).invoke()?;

    let mut state = escrow.try_borrow_mut()?;
    state[..32].copy_from_slice(maker.address().as_ref());
    state[32..64].copy_from_slice(maker_b.address().as_ref());
    state[64..72].copy_from_slice(&wanted.to_le_bytes());
    state[72..].copy_from_slice(&bumps);
    Ok(())
}

/// Checks that the accounts belong together, and gives the escrow's data.
fn load(
    program: &Address,
    [maker, escrow, vault]: [&AccountView; 3],
) -> Result<[u8; ESCROW_SIZE], ProgramError> {
    require(escrow.owned_by(program), ProgramError::InvalidAccountOwner)?;
    let state: [u8; ESCROW_SIZE] = (*escrow.try_borrow()?)
        .try_into()
        .map_err(|_| ProgramError::InvalidAccountData)?;
    let is_makers = &state[..32] == maker.address().as_ref();
    require(is_makers, ProgramError::IllegalOwner)?;
    let seeds = [b"vault", escrow.address().as_ref()];
    let expected = Address::derive_address(&seeds, Some(state[73]), program);
    require(&expected == vault.address(), ProgramError::InvalidSeeds)?;
    Ok(state)
}

/// Empties the vault into `receiver`, and gives the maker back the rent.
fn close(
    maker: &mut AccountView,
    escrow: &mut AccountView,
    vault: &AccountView,
    receiver: &AccountView,
    bump: &[u8],
) -> ProgramResult {
    let seeds = [b"escrow", maker.address().as_ref(), bump].map(Seed::from);
    let signers = [Signer::from(&seeds)];
    let amount = TokenAccount::from_account_view(vault)?.amount();
    Transfer::new(vault, receiver, escrow, amount).invoke_signed(&signers)?;
    CloseAccount::new(vault, maker, escrow).invoke_signed(&signers)?;
    maker.set_lamports(maker.lamports() + escrow.lamports());
    escrow.close()
}

fn take(program: &Address, accounts: &mut [AccountView], limits: [u64; 2]) -> ProgramResult {
    let [taker, maker, escrow, taker_a, taker_b, maker_b, vault, ..] = accounts else {
        return Err(ProgramError::NotEnoughAccountKeys);
    };
    require(taker.is_signer(), ProgramError::MissingRequiredSignature)?;
    let state = load(program, [maker, escrow, vault])?;
    let is_paid = &state[32..64] == maker_b.address().as_ref();
    require(is_paid, ProgramError::InvalidArgument)?;
    require_holder(taker_a, taker)?;
    require_holder(taker_b, taker)?;

    let offered = TokenAccount::from_account_view(vault)?.amount();
    let wanted = u64::from_le_bytes(state[64..72].try_into().unwrap());
    let is_fair = offered >= limits[0] && wanted <= limits[1];
    require(is_fair, ProgramError::Custom(TERMS_CHANGED))?;
    Transfer::new(taker_b, maker_b, taker, wanted).invoke()?;
    close(maker, escrow, vault, taker_a, &state[72..73])
}

fn refund(program: &Address, accounts: &mut [AccountView]) -> ProgramResult {
    let [maker, escrow, maker_a, vault, ..] = accounts else {
        return Err(ProgramError::NotEnoughAccountKeys);
    };
    require(maker.is_signer(), ProgramError::MissingRequiredSignature)?;
    let state = load(program, [maker, escrow, vault])?;
    require_holder(maker_a, maker)?;
    close(maker, escrow, vault, maker_a, &state[72..73])
}
