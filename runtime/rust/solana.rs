//! What `std` does on Solana. It replaces the module `sys::alloc` in a copy of the library, and
//! `sysroot.py` sends panics and printing here. The rest is std's own platform of last resort,
//! where files, threads and clocks are unsupported.

use core::panic::PanicInfo;

use crate::alloc::{GlobalAlloc, Layout, System};
use crate::fmt;

unsafe extern "C" {
    safe fn abort() -> !;
    fn sol_log_(text: *const u8, length: usize);
    fn sol_panic_(file: *const u8, length: usize, line: u64, column: u64) -> !;
    fn aligned_alloc(alignment: usize, size: usize) -> *mut u8;
    fn free(memory: *mut u8);
}

#[stable(feature = "alloc_system_type", since = "1.28.0")]
unsafe impl GlobalAlloc for System {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        unsafe { aligned_alloc(layout.align(), layout.size()) }
    }

    #[inline]
    unsafe fn dealloc(&self, memory: *mut u8, _: Layout) {
        unsafe { free(memory) }
    }
}

fn log(text: &str) {
    unsafe { sol_log_(text.as_ptr(), text.len()) }
}

/// Each call is a line of the log, which ends its lines itself.
pub fn print(arguments: fmt::Arguments<'_>) {
    let text = fmt::format(arguments);
    log(text.strip_suffix('\n').unwrap_or(&text))
}

/// Solana's SDKs define this hook in their `entrypoint!`.
#[unsafe(no_mangle)]
#[linkage = "weak"]
#[inline(never)]
fn custom_panic(info: &PanicInfo<'_>) {
    if let Some(message) = info.message().as_str() {
        log(message);
    }
    if let Some(place) = info.location() {
        let file = place.file();
        unsafe { sol_panic_(file.as_ptr(), file.len(), place.line().into(), place.column().into()) }
    }
}

pub fn panic(info: &PanicInfo<'_>) -> ! {
    custom_panic(info);
    abort()
}

pub fn run_out_of_memory() -> ! {
    log("Error: memory allocation failed, out of memory");
    abort()
}

pub fn fill_bytes(_: &mut [u8]) {
    panic!("a Solana program has no source of random numbers")
}
