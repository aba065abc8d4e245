"""What a constant-product pool pays. The product needs up to 142 bits, and is exact.

Try: sbf run examples/swap.py:swap_out 1000 50000 80000 30
"""

from sbf import kernel, u16, u64

FEE_SCALE = 10_000


@kernel
def swap_out(amount: u64, reserve_in: u64, reserve_out: u64, fee_bps: u16) -> u64:
    assert fee_bps <= FEE_SCALE
    net = amount * (FEE_SCALE - fee_bps)
    return net * reserve_out // (reserve_in * FEE_SCALE + net)
