"""Runs compiled programs in LiteSVM, the validator's own runtime, inside this process."""

from sbf.testing.client import Client, InstructionError, Receipt
from sbf.testing.outcome import Outcome
from sbf.testing.profile import Coverage, Profile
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

__all__ = [
    "GATE_SETS",
    "SYSTEM_PROGRAM",
    "VM",
    "Client",
    "Coverage",
    "Frame",
    "Gates",
    "InstructionError",
    "LoadError",
    "Outcome",
    "Profile",
    "Receipt",
    "Snapshot",
    "readonly",
    "signer",
    "writable",
]
