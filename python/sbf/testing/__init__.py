"""Runs compiled programs in LiteSVM, the validator's own runtime, inside this process."""

from typing import TYPE_CHECKING

from sbf.testing.coverage import Coverage
from sbf.testing.outcome import Outcome
from sbf.testing.profile import Profile
from sbf.testing.snapshots import Snapshot
from sbf.testing.trace import Frame
from sbf.testing.vm import (
    GATE_SETS,
    SYSTEM_PROGRAM,
    VM,
    Gates,
    LoadError,
    readonly,
    signer,
    writable,
)

if TYPE_CHECKING:
    from sbf.testing.client import Client, InstructionError, Receipt
    from sbf.testing.fuzzing import Call, FuzzFailure, FuzzReport, fuzz
else:
    # `sbf run` needs neither, and Hypothesis takes longer to import than a program to build.
    _MODULES = {
        "client": "Client InstructionError Receipt",
        "fuzzing": "Call FuzzFailure FuzzReport fuzz",
    }

    def __getattr__(name):
        import importlib

        for module, names in _MODULES.items():
            if name in names.split():
                return getattr(importlib.import_module(f"sbf.testing.{module}"), name)
        raise AttributeError(f"module 'sbf.testing' has no attribute '{name}'")


__all__ = [
    "GATE_SETS",
    "SYSTEM_PROGRAM",
    "VM",
    "Call",
    "Client",
    "Coverage",
    "Frame",
    "FuzzFailure",
    "FuzzReport",
    "Gates",
    "InstructionError",
    "LoadError",
    "Outcome",
    "Profile",
    "Receipt",
    "Snapshot",
    "fuzz",
    "readonly",
    "signer",
    "writable",
]
