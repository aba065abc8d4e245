"""Write Solana programs in typed Python.

This package gives editors and type checkers the language's names, and lets a
kernel run as plain Python. The compiler itself is in C++.
"""

from typing import TYPE_CHECKING

from sbf.containers import Array, Bytes, String, Vec
from sbf.decorators import Kernel, cold, inline, kernel, plain_python, struct
from sbf.functions import ceil_div, copy, log, require, trunc_div, usually
from sbf.pubkey import Pubkey
from sbf.scalars import f32, f64, i8, i16, i32, i64, i128, i256, u8, u16, u32, u64, u128, u256

if TYPE_CHECKING:
    from sbf.accounts import (
        Account,
        Mut,
        ProgramAccount,
        Remaining,
        Signer,
        SystemAccount,
        external_account,
    )
    from sbf.compiler import compile
    from sbf.constraints import address, has_one, init, init_if_needed, init_in_steps, seeds, zeroed
    from sbf.defines import define
    from sbf.diagnostics import CompileError
    from sbf.foreign import ConstPointer, Pointer, extern, llvm_ir
    from sbf.markers import RawData
    from sbf.migrations import migrate, migrate_in_steps
    from sbf.program import Event, Program, emit
    from sbf.security import security_txt
    from sbf.simd import Simd
    from sbf.upgrades import ProgramData, upgrade_authority
else:
    # Each module is loaded on first use, so that a build pays only for what it needs.
    _MODULES = {
        "accounts": "Account Mut ProgramAccount Remaining Signer SystemAccount external_account",
        "compiler": "compile",
        "constraints": "address has_one init init_if_needed init_in_steps seeds zeroed",
        "defines": "define",
        "diagnostics": "CompileError",
        "foreign": "ConstPointer Pointer extern llvm_ir",
        "markers": "RawData",
        "migrations": "migrate migrate_in_steps",
        "program": "Event Program emit",
        "security": "security_txt",
        "simd": "Simd",
        "system": "",
        "sysvars": "",
        "upgrades": "ProgramData upgrade_authority",
    }

    def __getattr__(name):
        import importlib

        for module, names in _MODULES.items():
            if name == module or name in names.split():
                loaded = importlib.import_module(f"sbf.{module}")
                return loaded if name == module else getattr(loaded, name)
        raise AttributeError(f"module 'sbf' has no attribute '{name}'")


__all__ = [
    "Account",
    "Array",
    "Bytes",
    "CompileError",
    "ConstPointer",
    "Event",
    "Kernel",
    "Mut",
    "Pointer",
    "Program",
    "ProgramAccount",
    "ProgramData",
    "Pubkey",
    "RawData",
    "Remaining",
    "Signer",
    "Simd",
    "String",
    "SystemAccount",
    "Vec",
    "address",
    "ceil_div",
    "cold",
    "compile",
    "copy",
    "define",
    "emit",
    "extern",
    "external_account",
    "f32",
    "f64",
    "has_one",
    "i8",
    "i16",
    "i32",
    "i64",
    "i128",
    "i256",
    "init",
    "init_if_needed",
    "init_in_steps",
    "inline",
    "kernel",
    "llvm_ir",
    "log",
    "migrate",
    "migrate_in_steps",
    "plain_python",
    "require",
    "security_txt",
    "seeds",
    "struct",
    "trunc_div",
    "u8",
    "u16",
    "u32",
    "u64",
    "u128",
    "u256",
    "upgrade_authority",
    "usually",
    "zeroed",
]
