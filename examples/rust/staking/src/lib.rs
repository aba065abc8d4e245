//! An Anchor program in which staked lamports earn a point for every second.

use anchor_lang::prelude::*;
use anchor_lang::system_program::{transfer, Transfer};

declare_id!("Stake11111111111111111111111111111111111Sbf");

#[program]
pub mod staking {
    use super::*;

    pub fn open(context: Context<Open>, name: String) -> Result<()> {
        let position = &mut context.accounts.position;
        position.owner = context.accounts.owner.key();
        position.bump = context.bumps.position;
        position.name = name;
        position.accrue()
    }

    pub fn stake(context: Context<Stake>, amount: u64) -> Result<()> {
        require!(amount > 0, StakingError::NothingStaked);
        let Stake { owner, position, .. } = context.accounts;
        let accounts = Transfer { from: owner.to_account_info(), to: position.to_account_info() };
        transfer(CpiContext::new(System::id(), accounts), amount)?;
        position.accrue()?;
        position.staked += amount;
        emit!(Staked { total: position.staked });
        Ok(())
    }

    /// Gives the lamports back, and returns the points.
    pub fn close(context: Context<Close>) -> Result<u128> {
        let position = &mut context.accounts.position;
        position.accrue()?;
        msg!("{} earned {} points", position.name, position.points);
        Ok(position.points)
    }
}

#[account]
#[derive(InitSpace)]
pub struct Position {
    pub owner: Pubkey,
    pub staked: u64,
    pub points: u128,
    pub updated: i64,
    pub bump: u8,
    #[max_len(16)]
    pub name: String,
}

impl Position {
    fn accrue(&mut self) -> Result<()> {
        let now = Clock::get()?.unix_timestamp;
        self.points += u128::from(self.staked) * u128::from(now.abs_diff(self.updated));
        self.updated = now;
        Ok(())
    }
}

#[derive(Accounts)]
pub struct Open<'info> {
    #[account(mut)]
    pub owner: Signer<'info>,
    #[account(
        init,
        payer = owner,
        space = 8 + Position::INIT_SPACE,
        seeds = [b"position", owner.key().as_ref()],
        bump,
    )]
    pub position: Account<'info, Position>,
    pub system_program: Program<'info, System>,
}

#[derive(Accounts)]
pub struct Stake<'info> {
    #[account(mut)]
    pub owner: Signer<'info>,
    #[account(mut, has_one = owner)]
    pub position: Account<'info, Position>,
    pub system_program: Program<'info, System>,
}

#[derive(Accounts)]
pub struct Close<'info> {
    #[account(mut)]
    pub owner: Signer<'info>,
    #[account(mut, has_one = owner, close = owner)]
    pub position: Account<'info, Position>,
}

#[event]
pub struct Staked {
    pub total: u64,
}

#[error_code]
pub enum StakingError {
    #[msg("The amount must be above zero")]
    NothingStaked,
}
