//! The routines that Rust programs call for wide and floating-point arithmetic.
#![no_std]

use peer::float::{add, div, mul};
use peer::int::udiv::__udivti3;

#[no_mangle]
extern "C" fn peer_mul_div(a: u64, b: u64, c: u64) -> u64 {
    u64::try_from(__udivti3(a as u128 * b as u128, c as u128)).unwrap_or(0)
}

#[no_mangle]
extern "C" fn peer_divide(a: u64, a_high: u64, b: u64, b_high: u64, quotient: &mut [u64; 2]) {
    let join = |low: u64, high: u64| (high as u128) << 64 | low as u128;
    let whole = __udivti3(join(a, a_high), join(b, b_high));
    *quotient = [whole as u64, (whole >> 64) as u64];
}

macro_rules! export {
    ($type:ty: $($name:ident = $routine:path),*) => {$(
        #[no_mangle]
        extern "C" fn $name(a: $type, b: $type) -> $type {
            $routine(a, b)
        }
    )*};
}

export!(f32: peer_f32_add = add::__addsf3, peer_f32_mul = mul::__mulsf3, peer_f32_div = div::__divsf3);
export!(f64: peer_f64_add = add::__adddf3, peer_f64_mul = mul::__muldf3, peer_f64_div = div::__divdf3);
