"""Kernels and Rust call one another in one program."""

import pytest

import rust_programs
from kernels.harness import machines
from rust.test_cargo import HANDLER, write_crate
from sbf.run import call

RUST = """
#[repr(C)] pub struct Odd { a: u8, b: u32, c: u32 }
#[repr(C)] pub struct Two { a: u32, b: f32 }
#[repr(C)] pub struct Long { items: [u64; 12] }
extern "C" { fn tenfold(n: u64, result: *mut u64) -> u64; }

#[no_mangle] extern "C" fn odd(x: Odd, add: bool) -> Odd { Odd { a: x.a + add as u8, ..x } }
#[no_mangle] extern "C" fn is_less(x: Two) -> bool { (x.a as f32) < x.b }
#[no_mangle] extern "C" fn long(mut x: Long) -> Long { x.items[11] += 1; x }
#[no_mangle] unsafe extern "C" fn mixed(x: u128, data: *const u8, size: usize, s: i8) -> i64 {
    let mut result = 0;
    let error = tenfold((x >> 64) as u64 + *data.add(size - 1) as u64, &mut result);
    (error + result) as i64 + s as i64
}
"""
PYTHON = """
from typing import Literal
from sbf import Array, extern, f32, i8, i64, kernel, struct, u8, u32, u64, u128

@struct(layout="c")
class Odd:
    a: u8
    b: u32
    c: u32

@struct(layout="c")
class Two:
    a: u32
    b: f32

@struct(layout="c")
class Long:
    items: Array[u64, Literal[12]]

@extern(link="library/Cargo.toml")
def odd(x: Odd, add: bool) -> Odd: ...
@extern
def is_less(x: Two) -> bool: ...
@extern
def long(x: Long) -> Long: ...
@extern
def mixed(x: u128, data: bytes, s: i8) -> i64: ...

@kernel
def tenfold(n: u64) -> u64:
    return 10 * n

@kernel
def main(n: u64) -> tuple[bool, bool, u64, i64]:
    before = Long([5] * 12)
    both = long(before).items[11] + before.items[11]
    same = odd(Odd(1, 2, 3), True) == Odd(2, 2, 3)
    return same, is_less(Two(1, 1.5)), both, mixed(n << 64, b"\\2", -1)
"""


@pytest.mark.skipif(not rust_programs.has_rust(), reason="needs rustc and cargo")
@pytest.mark.parametrize("level", ["0", "2"])
def test_both_directions(tmp_path, build_text, level):
    write_crate(tmp_path / "library", f"#![no_std]\n{RUST}{HANDLER}")
    program = build_text(PYTHON, "caller.py", entry="main", opt=level)
    vm = machines()[0]
    address = vm.load(program.bytes)
    results = [call(vm, address, program.interface, [n]).value for n in (3, 2**63)]
    assert results == [(True, True, 11, 49), (True, True, 11, 5899)]
