"""The state of the cluster. It comes from syscalls, so no account can forge it."""

from typing import Literal, TypeVar

from sbf import errors
from sbf.containers import Bytes
from sbf.decorators import inline, kernel, struct
from sbf.intrinsics import scratch, shared
from sbf.pubkey import Pubkey
from sbf.scalars import i64, u16, u32, u64, u128
from sbf.unchecked import syscalls
from sbf.unchecked.memory import address_of, size_of, wrap

_Value = TypeVar("_Value")

_CLOCK = Pubkey("SysvarC1ock11111111111111111111111111111111")
_RENT = Pubkey("SysvarRent111111111111111111111111111111111")
_EPOCH_SCHEDULE = Pubkey("SysvarEpochSchedu1e111111111111111111111111")
_EPOCH_REWARDS = Pubkey("SysvarEpochRewards1111111111111111111111111")
_LAST_RESTART_SLOT = Pubkey("SysvarLastRestartS1ot1111111111111111111111")
_SLOT_HASHES = Pubkey("SysvarS1otHashes111111111111111111111111111")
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
class EpochSchedule:
    slots_per_epoch: u64
    leader_schedule_slot_offset: u64
    warmup: bool
    first_normal_epoch: u64
    first_normal_slot: u64


@struct
class EpochRewards:
    distribution_starting_block_height: u64
    num_partitions: u64
    parent_blockhash: Bytes[Literal[32]]
    total_points: u128
    total_rewards: u64
    distributed_rewards: u64
    active: bool


@struct
class SlotHash:
    slot: u64
    hash: Bytes[Literal[32]]


@struct
class _Number:
    value: u64


@struct
class _LatestSlot:
    """How the slot hashes start: their count, and then the entries from the latest back."""

    count: u64
    slot: u64


@struct
class _Rent:
    lamports_per_byte: u64
    threshold: u64


@struct
class _Rate:
    """Lets an instruction that creates several accounts read the rent once."""

    per_byte: u64
    is_read: bool


_UNREAD = _Rate(0, False)


@inline
def _read(sysvar: Pubkey, kind: type[_Value], offset: int = 0) -> _Value:
    result = scratch(kind)
    if syscalls.sol_get_sysvar(address_of(sysvar), address_of(result), offset, size_of(kind)):
        raise errors.UnsupportedSysvar
    return result


@kernel
def clock() -> Clock:
    return _read(_CLOCK, Clock)


@kernel
def epoch_schedule() -> EpochSchedule:
    return _read(_EPOCH_SCHEDULE, EpochSchedule)


@kernel
def epoch_rewards() -> EpochRewards:
    return _read(_EPOCH_REWARDS, EpochRewards)


@kernel
def last_restart_slot() -> u64:
    return _read(_LAST_RESTART_SLOT, _Number).value


@inline
def _slot_hash_at(position: int) -> SlotHash:
    return _read(_SLOT_HASHES, SlotHash, size_of(_Number) + size_of(SlotHash) * position)


@kernel
def recent_slot_hash(age: u16 = 0) -> SlotHash:
    """The latest block, or the one `age` blocks before it. At most 512 are kept."""
    if age >= _read(_SLOT_HASHES, _Number).value:
        raise IndexError
    return _slot_hash_at(age)


@kernel
def slot_hash(slot: u64) -> Bytes[Literal[32]] | None:
    """None if this slot was skipped, has not ended or is no longer kept."""
    latest = _read(_SLOT_HASHES, _LatestSlot)
    # Each entry is at least one slot older than the last, and seldom more: try the far end first.
    low: u64 = 0
    high: u64 = min(latest.count, max(latest.slot + 1 - slot, 0))
    position: u64 = max(high - 1, 0)
    while low < high:
        entry = _slot_hash_at(position)
        if entry.slot == slot:
            return entry.hash
        if entry.slot > slot:
            low = position + 1
        else:
            low, high = max(low, position - (slot - entry.slot)), position
        position = (low + high) // 2
    return None


@kernel
def _rent_per_byte() -> u64:
    rent = _read(_RENT, _Rent)
    if rent.threshold == _ONE_YEAR:
        return rent.lamports_per_byte
    if rent.threshold != _TWO_YEARS:
        raise errors.UnsupportedSysvar
    return wrap(u64, 2 * rent.lamports_per_byte)


@inline
def minimum_balance(length: u32) -> u64:
    """The lamports that make an account with `length` bytes of data exempt from rent."""
    rate = shared(_UNREAD)
    if not rate.is_read:
        rate.per_byte, rate.is_read = _rent_per_byte(), True
    return wrap(u64, (_ACCOUNT_OVERHEAD + length) * rate.per_byte)  # As the runtime computes it.
