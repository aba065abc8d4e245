"""The state of the cluster. It comes from syscalls, so no account can forge it."""

from sbf import errors
from sbf.decorators import inline, kernel, struct
from sbf.intrinsics import scratch
from sbf.pubkey import Pubkey
from sbf.scalars import i64, u32, u64
from sbf.unchecked import syscalls
from sbf.unchecked.memory import address_of, size_of, wrap

_CLOCK = Pubkey("SysvarC1ock11111111111111111111111111111111")
_RENT = Pubkey("SysvarRent111111111111111111111111111111111")
_ACCOUNT_OVERHEAD = 128
# The bits of the f64 that clusters have had as their exemption threshold.
_ONE_YEAR = 0x3FF0 << 48
_TWO_YEARS = 0x4000 << 48


@struct
class Clock:
    slot: u64
    epoch_start_timestamp: i64
    epoch: u64
    leader_schedule_epoch: u64
    unix_timestamp: i64


@struct
class _Rent:
    lamports_per_byte: u64
    threshold: u64


@inline
def _read(sysvar: Pubkey, target: object) -> None:
    if syscalls.sol_get_sysvar(address_of(sysvar), address_of(target), 0, size_of(type(target))):
        raise errors.UnsupportedSysvar


@kernel
def clock() -> Clock:
    result = scratch(Clock)
    _read(_CLOCK, result)
    return result


@kernel
def minimum_balance(length: u32) -> u64:
    """The lamports that make an account with `length` bytes of data exempt from rent."""
    rent = scratch(_Rent)
    _read(_RENT, rent)
    lamports = (_ACCOUNT_OVERHEAD + length) * rent.lamports_per_byte
    if rent.threshold != _ONE_YEAR:
        if rent.threshold != _TWO_YEARS:
            raise errors.UnsupportedSysvar
        lamports *= 2
    return wrap(u64, lamports)  # As the runtime computes it.
