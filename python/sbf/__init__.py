"""Write Solana programs in typed Python.

This package gives editors and type checkers the language's names, and lets a
kernel run as plain Python. The compiler itself is in C++.
"""

from typing import TYPE_CHECKING

from sbf.containers import Array, Bytes
from sbf.decorators import Kernel, kernel, struct
from sbf.functions import ceil_div, copy, log, trunc_div
from sbf.pubkey import Pubkey
from sbf.scalars import f32, f64, i8, i16, i32, i64, i128, i256, u8, u16, u32, u64, u128, u256

if TYPE_CHECKING:
    from sbf.compiler import compile
    from sbf.diagnostics import CompileError
else:

    def __getattr__(name):
        # A program that only runs its kernels in Python never loads the compiler.
        if name == "compile":
            from sbf.compiler import compile

            return compile
        if name == "CompileError":
            from sbf.diagnostics import CompileError

            return CompileError
        raise AttributeError(f"module 'sbf' has no attribute '{name}'")


__all__ = [
    "Array",
    "Bytes",
    "CompileError",
    "Kernel",
    "Pubkey",
    "ceil_div",
    "compile",
    "copy",
    "f32",
    "f64",
    "i8",
    "i16",
    "i32",
    "i64",
    "i128",
    "i256",
    "kernel",
    "log",
    "struct",
    "trunc_div",
    "u8",
    "u16",
    "u32",
    "u64",
    "u128",
    "u256",
]
