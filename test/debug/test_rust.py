"""Bitcode from rustc keeps its debug information."""

import shutil
import struct
import subprocess

import pytest

import sbf
from toolchain import LLVM_BIN

RUST = """#![no_std]
#[repr(C)]
pub struct Pair { address: u64, extra: u64 }
#[inline(always)]
fn fetch(pair: &Pair) -> u64 {
    unsafe { *(pair.address as *const u64) }.wrapping_add(pair.extra)
}
#[no_mangle]
pub extern "C" fn entrypoint(_input: *const u8, data: &Pair) -> u64 {
    fetch(data)
}
"""


def has_rustc():
    if not shutil.which("rustc"):
        return False
    version = subprocess.run(["rustc", "-vV"], capture_output=True, text=True).stdout
    return "LLVM version: 22." in version


@pytest.mark.skipif(not has_rustc(), reason="needs a rustc on LLVM 22")
def test_lines_frames_and_types(tmp_path, vm):
    (tmp_path / "pair.rs").write_text(RUST)
    options = ["--crate-type=lib", "-O", "-g", "-Cpanic=abort", "--emit=llvm-bc"]
    subprocess.run(["rustc", *options, "pair.rs"], cwd=tmp_path, check=True)
    program = sbf.compile(tmp_path / "pair.bc", debug=True)
    assert program.bytes == sbf.compile(tmp_path / "pair.bc").bytes

    side = tmp_path / "pair.so.debug"
    side.write_bytes(program.debug)
    subprocess.run([LLVM_BIN / "llvm-dwarfdump", "--verify", "--quiet", side], check=True)
    names = subprocess.check_output([LLVM_BIN / "llvm-dwarfdump", side], text=True)
    assert all(f'("{name}")' in names for name in ["Pair", "extra", "data", "fetch"])

    outcome = vm.invoke(vm.load(program), struct.pack("<QQ", 9 << 32, 1))
    assert "pair.rs:6" in outcome.fault
