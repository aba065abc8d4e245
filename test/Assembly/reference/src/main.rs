//! Assembles standard input with the VM's own assembler, for the version that the
//! argument names, and writes the code to standard output.

use solana_sbpf::{
    assembler::assemble,
    program::{BuiltinProgram, SBPFVersion},
    vm::{Config, ContextObject},
};
use std::{io::Write, ptr::NonNull, sync::Arc};

struct NeverRun;

impl ContextObject for NeverRun {
    fn consume(&mut self, _: u64) {}
    fn get_remaining(&self) -> u64 {
        0
    }
    fn active_mapping_ptr(&mut self) -> NonNull<solana_sbpf::memory_region::MemoryMapping> {
        unreachable!()
    }
}

fn main() {
    let version = match std::env::args().nth(1).as_deref() {
        Some("v0") => SBPFVersion::V0,
        Some("v1") => SBPFVersion::V1,
        Some("v2") => SBPFVersion::V2,
        _ => SBPFVersion::V3,
    };
    let config = Config {
        enabled_sbpf_versions: version..=version,
        ..Config::default()
    };
    let source = std::io::read_to_string(std::io::stdin()).unwrap();
    let loader = Arc::new(BuiltinProgram::<NeverRun>::new_loader(config));
    let program = assemble(&source, loader).unwrap();
    std::io::stdout().write_all(program.get_text_bytes().1).unwrap();
}
