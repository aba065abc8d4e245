"""The Token program's errors, with the numbers that its clients know."""


class NotRentExempt(Exception):
    """the account has too few lamports to be exempt from rent"""

    code = 1 << 32  # How the platform spells a custom error 0.


class InsufficientFunds(Exception):
    """the balance or the allowance is too small"""

    code = 1


class InvalidMint(Exception):
    """the account is no mint"""

    code = 2


class MintMismatch(Exception):
    """the account is for another mint"""

    code = 3


class OwnerMismatch(Exception):
    """the authority is not the right one"""

    code = 4


class FixedSupply(Exception):
    """nobody may mint any more"""

    code = 5


class AlreadyInUse(Exception):
    """the account is already initialised"""

    code = 6


class InvalidNumberOfProvidedSigners(Exception):
    """a multisig has 1 to 11 members"""

    code = 7


class InvalidNumberOfRequiredSigners(Exception):
    """a multisig needs 1 to 11 approvals"""

    code = 8


class NativeNotSupported(Exception):
    """this does not work on wrapped SOL"""

    code = 10


class NonNativeHasBalance(Exception):
    """the account still holds tokens"""

    code = 11


class InvalidInstruction(Exception):
    """the instruction data is malformed"""

    code = 12


class InvalidState(Exception):
    """the account's state does not allow this"""

    code = 13


class Overflow(Exception):
    """the amount is out of range"""

    code = 14


class AuthorityTypeNotSupported(Exception):
    """the account has no such authority"""

    code = 15


class MintCannotFreeze(Exception):
    """the mint has no freeze authority"""

    code = 16


class AccountFrozen(Exception):
    """the account is frozen"""

    code = 17


class MintDecimalsMismatch(Exception):
    """the mint has other decimals"""

    code = 18


class NonNativeNotSupported(Exception):
    """this works only on wrapped SOL"""

    code = 19
