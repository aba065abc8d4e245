"""The errors of the platform and the library, which clients know by name."""

from typing import ClassVar


class ProgramError(Exception):
    """The base of errors that choose their return code."""

    code: ClassVar[int]


class CapacityError(ProgramError, ValueError):
    """a Vec or String would be too long"""

    code = 5952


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


# The checks of accounts. Clients know these by Anchor's names and numbers.


class InstructionMissing(ProgramError):
    code = 100


class InstructionFallbackNotFound(ProgramError):
    code = 101


class InstructionDidNotDeserialize(ProgramError):
    code = 102


class ConstraintMut(ProgramError):
    code = 2000


class ConstraintHasOne(ProgramError):
    code = 2001


class ConstraintSeeds(ProgramError):
    code = 2006


class ConstraintAssociated(ProgramError):
    code = 2009


class ConstraintClose(ProgramError):
    code = 2011


class ConstraintAddress(ProgramError):
    code = 2012


class ConstraintZero(ProgramError):
    code = 2013


class ConstraintTokenMint(ProgramError):
    code = 2014


class ConstraintTokenOwner(ProgramError):
    code = 2015


class ConstraintMintMintAuthority(ProgramError):
    code = 2016


class ConstraintMintFreezeAuthority(ProgramError):
    code = 2017


class ConstraintMintDecimals(ProgramError):
    code = 2018


class ConstraintAccountIsNone(ProgramError):
    code = 2020


class ConstraintTokenTokenProgram(ProgramError):
    code = 2021


class ConstraintMintTokenProgram(ProgramError):
    code = 2022


class ConstraintDuplicateMutableAccount(ProgramError):
    code = 2040


class AccountNotMigrated(ProgramError):
    code = 2042


class AccountDiscriminatorNotFound(ProgramError):
    code = 3001


class AccountDiscriminatorMismatch(ProgramError):
    code = 3002


class AccountDidNotDeserialize(ProgramError):
    code = 3003


class AccountNotEnoughKeys(ProgramError):
    code = 3005


class AccountOwnedByWrongProgram(ProgramError):
    code = 3007


class InvalidProgramId(ProgramError):
    code = 3008


class InvalidProgramExecutable(ProgramError):
    code = 3009


class AccountNotSigner(ProgramError):
    code = 3010


class AccountNotSystemOwned(ProgramError):
    code = 3011


class AccountNotInitialized(ProgramError):
    code = 3012


class AccountNotProgramData(ProgramError):
    code = 3013


class AccountSysvarMismatch(ProgramError):
    code = 3015


class AccountReallocExceedsLimit(ProgramError):
    code = 3016


class DeclaredProgramIdMismatch(ProgramError):
    code = 4100


class MintExtensionNotAllowed(ProgramError):
    """the mint has an extension that this program does not admit"""

    code = 5960


class NotUpgradeAuthority(ProgramError):
    """only the program's upgrade authority may do this"""

    code = 5980


class ConstraintMintExtension(ProgramError):
    """the mint lacks an extension, or has it with other settings"""

    code = 5961


class CalledByProgram(ProgramError):
    """only the transaction itself may call this instruction"""

    code = 5962


class TooManyForwardedAccounts(ProgramError):
    """more remaining accounts were given than a call can pass on"""

    code = 5963
