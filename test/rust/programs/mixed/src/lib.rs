//! Passes each kind of value to C, which passes it back through Rust, and shares the heap with it.

#![no_std]

extern crate alloc;

use alloc::vec;

use pinocchio::{cpi::set_return_data, AccountView, Address, ProgramResult};

pinocchio::program_entrypoint!(process);
pinocchio::default_allocator!();
pinocchio::nostd_panic_handler!();

/// `$c(tag, value, tag)` is to give `$rust(tag, value, tag)`, which is the value if the tags agree.
macro_rules! round_trips {
    ($($c:ident $rust:ident $name:ident($($field:ty = $value:expr),*);)*) => {
        $(
            #[repr(C)]
            #[derive(Clone, Copy, PartialEq)]
            pub struct $name($($field),*);

            extern "C" {
                fn $c(before: i8, value: $name, after: i128) -> $name;
            }

            #[no_mangle]
            #[inline(never)]
            pub extern "C" fn $rust(before: i8, value: $name, after: i128) -> $name {
                assert!(i128::from(before) << 100 == after);
                value
            }
        )*

        fn count_round_trips(tag: i8) -> u8 {
            let after = i128::from(tag) << 100;
            0 $(+ u8::from(unsafe { $c(tag, $name($($value),*), after) } == $name($($value),*)))*
        }
    };
}

round_trips! {
    c_words rust_words Words(u64 = u64::MAX - 1, u64 = 2);
    c_small rust_small Small(u32 = 0x8000_0001, u8 = 0xfe);
    c_wide rust_wide Wide(u64 = 3, u128 = u128::MAX / 7);
    c_bytes rust_bytes Bytes(u8 = 1, u8 = 2, u8 = 0x83);
    c_single rust_single Single(u64 = 1 << 63);
    c_odd rust_odd Odd([i32; 3] = [-1, 2, -3]);
    c_large rust_large Large([u64; 9] = [1, 2, 3, 4, 5, 6, 7, 8, 9]);
    c_floats rust_floats Floats(f64 = 1.5, f64 = -2.25);
    c_real rust_real Real(f32 = 0.75);
}

extern "C" {
    fn repeat(byte: u8, count: usize) -> *const u8;
}

fn process(_: &Address, _: &mut [AccountView], data: &[u8]) -> ProgramResult {
    let before = core::hint::black_box(vec![1u8; 40]);
    let between = unsafe { core::slice::from_raw_parts(repeat(2, 40), 40) };
    let after = core::hint::black_box(vec![3u8; 40]);
    set_return_data(&[&[count_round_trips(data[0] as i8)], &before[..], between, &after].concat());
    Ok(())
}
