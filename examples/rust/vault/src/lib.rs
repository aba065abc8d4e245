//! A Pinocchio program that keeps each user's lamports at an address derived from the user's.
//!
//! The data is a tag (0 to deposit, 1 to withdraw), the vault's bump and an amount. The accounts
//! are the user, the vault and the System program.

#![no_std]

use pinocchio::{
    cpi::{Seed, Signer},
    error::ProgramError,
    AccountView, Address, ProgramResult,
};
use pinocchio_log::log;
use pinocchio_system::instructions::Transfer;

pinocchio::program_entrypoint!(process);
pinocchio::no_allocator!();
pinocchio::nostd_panic_handler!();

const DEPOSIT: u8 = 0;
const WITHDRAW: u8 = 1;

fn process(program: &Address, accounts: &mut [AccountView], data: &[u8]) -> ProgramResult {
    let [user, vault, _system] = accounts else {
        return Err(ProgramError::NotEnoughAccountKeys);
    };
    let [tag, bump, amount @ ..] = data else {
        return Err(ProgramError::InvalidInstructionData);
    };
    let lamports = amount
        .try_into()
        .map(u64::from_le_bytes)
        .map_err(|_| ProgramError::InvalidInstructionData)?;
    if !user.is_signer() {
        return Err(ProgramError::MissingRequiredSignature);
    }
    let seeds: [&[u8]; 3] = [b"vault", user.address().as_ref(), &[*bump]];
    if Address::create_program_address(&seeds, program).ok().as_ref() != Some(vault.address()) {
        return Err(ProgramError::InvalidSeeds);
    }

    match *tag {
        DEPOSIT => Transfer { from: user, to: vault, lamports }.invoke()?,
        WITHDRAW => Transfer { from: vault, to: user, lamports }
            .invoke_signed(&[Signer::from(&seeds.map(Seed::from))])?,
        _ => return Err(ProgramError::InvalidInstructionData),
    }
    log!("The vault holds {} lamports", vault.lamports());
    Ok(())
}
