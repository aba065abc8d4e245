//! A program on solana-program. The first byte of the data chooses what to do.

use std::collections::HashMap;

use solana_program::{
    account_info::AccountInfo,
    clock::Clock,
    entrypoint::ProgramResult,
    hash::hashv,
    msg,
    program::{invoke_signed, set_return_data},
    program_error::ProgramError,
    pubkey::Pubkey,
    rent::Rent,
    sysvar::Sysvar,
};
use solana_system_interface::instruction::create_account;

solana_program::entrypoint!(process);

fn process(program: &Pubkey, accounts: &[AccountInfo], data: &[u8]) -> ProgramResult {
    match (data, accounts) {
        ([0, contents @ ..], [payer, note, _]) => {
            let (_, bump) = Pubkey::find_program_address(&[b"note"], program);
            let lamports = Rent::get()?.minimum_balance(contents.len());
            let create = create_account(payer.key, note.key, lamports, 1, program);
            invoke_signed(&create, accounts, &[&[b"note", &[bump]]])?;
            note.resize(contents.len())?;
            note.try_borrow_mut_data()?.copy_from_slice(contents);
            msg!("{} has {} lamports at {}", note.key, note.lamports(), Clock::get()?.slot);
        }
        ([1, rest @ ..], _) => {
            let sizes: HashMap<_, _> = accounts.iter().map(|a| (a.key, a.data_len())).collect();
            msg!("{} distinct", sizes.len());
            set_return_data(hashv(&[rest]).as_ref());
        }
        ([2, value], _) => panic!("{value} is not welcome"),
        ([3], _) => msg!("{:p}", Box::new(data[0])),
        _ => return Err(ProgramError::InvalidInstructionData),
    }
    Ok(())
}

#[cfg(feature = "custom-panic")]
#[no_mangle]
fn custom_panic(info: &core::panic::PanicInfo<'_>) {
    msg!("custom: {}", info.message());
}

/// Hands out the heap upwards from its middle.
#[cfg(feature = "custom-heap")]
mod heap {
    use std::alloc::{GlobalAlloc, Layout};

    struct Upwards;

    #[global_allocator]
    static ALLOCATOR: Upwards = Upwards;

    unsafe impl GlobalAlloc for Upwards {
        unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
            let used = &mut *(0x3_0000_0000 as *mut usize);
            let start = used.next_multiple_of(layout.align());
            *used = start + layout.size();
            (0x3_0000_4000 + start) as *mut u8
        }

        unsafe fn dealloc(&self, _: *mut u8, _: Layout) {}
    }
}
