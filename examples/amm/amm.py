"""A constant-product market between two tokens, with LP tokens for shares of its reserves.

Every division rounds in the pool's favour.
"""

import math
from typing import Annotated

from sbf import (
    Account,
    Event,
    Mut,
    Program,
    Pubkey,
    Signer,
    ceil_div,
    emit,
    has_one,
    init,
    kernel,
    require,
    seeds,
    token,
    u8,
    u16,
    u64,
)
from sbf.system import SystemProgram
from sbf.token import Mint, TokenAccount, TokenProgram

program = Program("AMM1111111111111111111111111111111111111111")

FEE_SCALE = 10_000
# Shares that nobody owns, so that a donation cannot make one share cost more than a deposit.
LOCKED_SHARES = 1_000


class MintsOutOfOrder(Exception):
    """the first mint must have the lower address"""


class FeeTooHigh(Exception):
    """the fee must be below 100%"""


class TooSmall(Exception):
    """the amount is worth nothing"""


class Slippage(Exception):
    """the result is worse than the limit"""


class NotAVault(Exception):
    """the accounts are not the pool's two vaults"""


@program.account
class Pool(Account):
    mint_a: Pubkey
    mint_b: Pubkey
    vault_a: Pubkey
    vault_b: Pubkey
    lp_mint: Pubkey
    shares: u64
    fee_bps: u16
    bump: u8


@program.event
class Swapped(Event):
    pool: Pubkey
    mint_in: Pubkey
    amount_in: u64
    amount_out: u64


POOL_SEEDS = seeds(b"pool", "pool.mint_a", "pool.mint_b", "pool.fee_bps")
NEW = init(payer="payer")
WholePool = Annotated[Mut[Pool], POOL_SEEDS, has_one("vault_a", "vault_b", "lp_mint")]
Tokens = Mut[TokenAccount]
UsersTokens = Annotated[Tokens, token.holds(owner="user")]


@program.instruction
def create(
    payer: Mut[Signer],
    mint_a: Mint,
    mint_b: Mint,
    pool: Annotated[Mut[Pool], seeds(b"pool", "mint_a", "mint_b", "fee_bps"), NEW],
    vault_a: Annotated[Tokens, seeds(b"a", "pool"), token.holds(mint="mint_a", owner="pool"), NEW],
    vault_b: Annotated[Tokens, seeds(b"b", "pool"), token.holds(mint="mint_b", owner="pool"), NEW],
    lp_mint: Annotated[
        Mut[Mint], seeds(b"lp", "pool"), token.minted_by(authority="pool", decimals=6), NEW
    ],
    token_program: TokenProgram,
    system_program: SystemProgram,
    fee_bps: u16,
) -> None:
    require(mint_a.key < mint_b.key, MintsOutOfOrder)
    require(fee_bps < FEE_SCALE, FeeTooHigh)
    pool.mint_a, pool.mint_b = mint_a.key, mint_b.key
    pool.vault_a, pool.vault_b = vault_a.key, vault_b.key
    pool.lp_mint = lp_mint.key
    pool.fee_bps = fee_bps


@program.instruction
def deposit(
    user: Signer,
    pool: WholePool,
    vault_a: Tokens,
    vault_b: Tokens,
    lp_mint: Mut[Mint],
    user_a: UsersTokens,
    user_b: UsersTokens,
    user_lp: UsersTokens,
    token_program: TokenProgram,
    max_a: u64,
    max_b: u64,
    min_shares: u64,
) -> u64:
    """Buys as many shares as the two limits allow. The first deposit sets the price."""
    if pool.shares == 0:
        amount_a, amount_b = max_a, max_b
        shares = math.isqrt(max_a * max_b) - LOCKED_SHARES
        pool.shares = LOCKED_SHARES
    else:
        shares = min(max_a * pool.shares // vault_a.amount, max_b * pool.shares // vault_b.amount)
        amount_a = ceil_div(shares * vault_a.amount, pool.shares)
        amount_b = ceil_div(shares * vault_b.amount, pool.shares)
    require(shares > 0, TooSmall)
    require(shares >= min_shares, Slippage)
    pool.shares += shares
    token.transfer(user_a, vault_a, user, amount_a)
    token.transfer(user_b, vault_b, user, amount_b)
    token.mint_to(lp_mint, user_lp, pool, shares)
    return shares


@program.instruction
def withdraw(
    user: Signer,
    pool: WholePool,
    vault_a: Tokens,
    vault_b: Tokens,
    lp_mint: Mut[Mint],
    user_a: UsersTokens,
    user_b: UsersTokens,
    user_lp: UsersTokens,
    token_program: TokenProgram,
    shares: u64,
    min_a: u64,
    min_b: u64,
) -> None:
    require(shares > 0, TooSmall)
    token.burn(user_lp, lp_mint, user, shares)
    amount_a = shares * vault_a.amount // pool.shares
    amount_b = shares * vault_b.amount // pool.shares
    require(amount_a >= min_a and amount_b >= min_b, Slippage)
    pool.shares -= shares
    token.transfer(vault_a, user_a, pool, amount_a)
    token.transfer(vault_b, user_b, pool, amount_b)


@kernel
def quote(amount: u64, reserve_in: u64, reserve_out: u64, fee_bps: u16) -> u64:
    """What `amount` buys, such that the product of the reserves does not fall."""
    net = amount * (FEE_SCALE - fee_bps)
    return net * reserve_out // (reserve_in * FEE_SCALE + net)


@program.instruction
def swap(
    user: Signer,
    pool: Annotated[Pool, POOL_SEEDS],
    vault_in: Tokens,
    vault_out: Tokens,
    user_in: UsersTokens,
    user_out: UsersTokens,
    token_program: TokenProgram,
    amount: u64,
    min_out: u64,
) -> u64:
    vaults = (pool.vault_a, pool.vault_b)
    require(vault_in.key in vaults and vault_out.key in vaults, NotAVault)
    require(amount > 0 and pool.shares > 0, TooSmall)
    bought = quote(amount, vault_in.amount, vault_out.amount, pool.fee_bps)
    require(bought >= min_out, Slippage)
    token.transfer(user_in, vault_in, user, amount)
    token.transfer(vault_out, user_out, pool, bought)
    emit(Swapped(pool.key, vault_in.mint, amount, bought))
    return bought
