"""What a transaction did, in the terms of the program that ran."""

import re
from dataclasses import dataclass

from solders.transaction_metadata import FailedTransactionMetadata, TransactionResult
from solders.transaction_status import InstructionErrorCustom, TransactionErrorInstructionError

from sbf.testing.trace import Frame

# A program returns the k-th of these errors, counting from 1, as k << 32.
_BUILTIN_ERRORS = (
    "Custom(0)",
    "InvalidArgument",
    "InvalidInstructionData",
    "InvalidAccountData",
    "AccountDataTooSmall",
    "InsufficientFunds",
    "IncorrectProgramId",
    "MissingRequiredSignature",
    "AccountAlreadyInitialized",
    "UninitializedAccount",
    "NotEnoughAccountKeys",
    "AccountBorrowFailed",
    "MaxSeedLengthExceeded",
    "InvalidSeeds",
    "BorshIoError",
    "AccountNotRentExempt",
    "UnsupportedSysvar",
    "IllegalOwner",
    "MaxAccountsDataAllocationsExceeded",
    "InvalidRealloc",
    "MaxInstructionTraceLengthExceeded",
    "BuiltinProgramsMustConsumeComputeUnits",
    "InvalidAccountOwner",
    "ArithmeticOverflow",
    "Immutable",
    "IncorrectAuthority",
)
_BUILTIN_CODES = {name: k << 32 for k, name in enumerate(_BUILTIN_ERRORS, start=1)}
_LOG_PREFIX = "Program log: "


@dataclass(frozen=True)
class Outcome:
    """The result of one transaction."""

    code: int | None
    """The program's result (r0): 0 on success, None if it faulted or the runtime objected."""
    error: str | None
    """The runtime's name for the error, such as `Custom(6000)`; None on success."""
    fault: str | None
    """Why the VM stopped the program before it could return; None if it did not."""
    logs: list[str]
    """Every log line, the runtime's own included."""
    compute_units: int
    return_data: bytes
    backtrace: tuple[Frame, ...] = ()
    """Where a program with debug information faulted, innermost call first."""
    failed_instruction: int | None = None
    """The position of the instruction that failed, from 0."""

    @property
    def ok(self) -> bool:
        return self.error is None

    @property
    def messages(self) -> list[str]:
        """The text that programs logged."""
        return [line[len(_LOG_PREFIX) :] for line in self.logs if line.startswith(_LOG_PREFIX)]


def read_outcome(result: TransactionResult, compute_unit_limit: int) -> Outcome:
    """Interprets LiteSVM's account of a transaction that had `compute_unit_limit` to spend."""
    meta = result.meta() if isinstance(result, FailedTransactionMetadata) else result
    logs, spent = meta.logs(), meta.compute_units_consumed()
    code: int | None = 0
    error = fault = index = None
    if isinstance(result, FailedTransactionMetadata):
        error, code = _name_and_code(result)
        if isinstance(reason := result.err(), TransactionErrorInstructionError):
            index = reason.index
        # Some access violations are reported under the name of an error that a program can
        # also return. Only a fault is charged the whole budget.
        if error == "ProgramFailedToComplete" or spent >= compute_unit_limit:
            code = None
            fault = logs[-1].partition(" failed: ")[2] if logs else ""
            fault = fault or error
    return Outcome(
        code, error, fault, logs, spent, meta.return_data().data, failed_instruction=index
    )


def _name_and_code(failure: FailedTransactionMetadata) -> tuple[str, int | None]:
    error = failure.err()
    if not isinstance(error, TransactionErrorInstructionError):
        return re.sub(r"^TransactionError(Fieldless\.)?|[ (].*", "", str(error)), None
    if isinstance(error.err, InstructionErrorCustom):
        name = f"Custom({error.err.code})"
        return name, _BUILTIN_CODES.get(name, error.err.code)
    name = str(error.err).removeprefix("InstructionErrorFieldless.")
    return name, _BUILTIN_CODES.get(name)
