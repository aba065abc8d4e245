//! Pinocchio without `std`. The first byte of the data chooses what to do with the rest.

#![no_std]

extern crate alloc;

use alloc::{format, vec::Vec};
use core::mem::{align_of, offset_of, size_of, transmute};

use pinocchio::{
    cpi::set_return_data,
    error::ProgramError,
    sysvars::{clock::Clock, Sysvar},
    AccountView, Address, ProgramResult,
};
use pinocchio_log::log;

pinocchio::program_entrypoint!(process);
pinocchio::default_allocator!();
pinocchio::nostd_panic_handler!();

#[cfg(not(all(target_os = "solana", target_arch = "sbf", target_vendor = "solana")))]
compile_error!("crates would leave out their syscalls");
#[cfg(target_arch = "bpf")]
compile_error!("`declare_id!` would make a static, which no pattern can name");

#[repr(C)]
struct Pool {
    fee: u64,
    liquidity: u128,
    open: u8,
    price: i128,
}

#[repr(C)]
enum Side {
    _Bid,
    _Ask,
}

fn process(_: &Address, accounts: &mut [AccountView], data: &[u8]) -> ProgramResult {
    match data {
        [0] => set_return_data(
            &[size_of::<Pool>(), align_of::<Pool>(), offset_of!(Pool, price), size_of::<Side>()]
                .map(|size| size as u8),
        ),
        [1] => {
            let mut bytes = accounts[0].try_borrow_mut()?;
            let pool = unsafe { &mut *bytes.as_mut_ptr().cast::<Pool>() };
            pool.liquidity = pool.liquidity * u128::from(pool.fee) / 10_000;
            pool.price -= i128::from(pool.open);
            log!("liquidity {} at {}", pool.liquidity, pool.price);
        }
        [2, rest @ ..] => {
            let doubled: Vec<_> = rest.iter().map(|&byte| u16::from(byte) * 2).collect();
            set_return_data(format!("{doubled:03x?} at {}", Clock::get()?.slot).as_bytes());
        }
        [3, rest @ ..] => {
            // What the SDKs do for the target feature `static-syscalls`.
            let sol_log: extern "C" fn(*const u8, usize) = unsafe { transmute(0x207559bd_usize) };
            sol_log(rest.as_ptr(), rest.len());
        }
        [4, index] => return Err(ProgramError::Custom(data[usize::from(*index)].into())),
        _ => return Err(ProgramError::InvalidInstructionData),
    }
    Ok(())
}
