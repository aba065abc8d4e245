"""The platform's own errors, which clients know by name. Raise them like any other."""

from typing import ClassVar


class ProgramError(Exception):
    """The base of errors that choose their return code."""

    code: ClassVar[int]


class InvalidArgument(ProgramError):
    code = 2 << 32


class InvalidInstructionData(ProgramError):
    code = 3 << 32


class InvalidAccountData(ProgramError):
    code = 4 << 32


class AccountDataTooSmall(ProgramError):
    code = 5 << 32


class InsufficientFunds(ProgramError):
    code = 6 << 32


class IncorrectProgramId(ProgramError):
    code = 7 << 32


class MissingRequiredSignature(ProgramError):
    code = 8 << 32


class AccountAlreadyInitialized(ProgramError):
    code = 9 << 32


class UninitializedAccount(ProgramError):
    code = 10 << 32


class NotEnoughAccountKeys(ProgramError):
    code = 11 << 32


class AccountBorrowFailed(ProgramError):
    code = 12 << 32


class MaxSeedLengthExceeded(ProgramError):
    code = 13 << 32


class InvalidSeeds(ProgramError):
    code = 14 << 32


class BorshIoError(ProgramError):
    code = 15 << 32


class AccountNotRentExempt(ProgramError):
    code = 16 << 32


class UnsupportedSysvar(ProgramError):
    code = 17 << 32


class IllegalOwner(ProgramError):
    code = 18 << 32


class MaxAccountsDataAllocationsExceeded(ProgramError):
    code = 19 << 32


class InvalidRealloc(ProgramError):
    code = 20 << 32


class MaxInstructionTraceLengthExceeded(ProgramError):
    code = 21 << 32


class BuiltinProgramsMustConsumeComputeUnits(ProgramError):
    code = 22 << 32


class InvalidAccountOwner(ProgramError):
    code = 23 << 32


class ArithmeticOverflow(ProgramError):
    code = 24 << 32


class Immutable(ProgramError):
    code = 25 << 32


class IncorrectAuthority(ProgramError):
    code = 26 << 32
