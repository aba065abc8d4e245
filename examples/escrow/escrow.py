"""A maker locks up one token, and anyone may take it by paying the asked amount of another."""

from typing import Annotated

from sbf import (
    Account,
    Event,
    Mut,
    Program,
    Pubkey,
    Signer,
    emit,
    has_one,
    init,
    require,
    seeds,
    token,
    u8,
    u64,
)
from sbf.system import SystemProgram
from sbf.token import Mint, TokenAccount, TokenProgram

program = Program("Escrow1111111111111111111111111111111111111")


class ZeroAmount(Exception):
    """an offer needs an amount on each side"""


class TermsChanged(Exception):
    """the offer is worse than the taker expected"""


@program.account
class Escrow(Account):
    maker: Pubkey
    maker_b: Pubkey
    wanted: u64
    bump: u8


@program.event
class Made(Event):
    escrow: Pubkey
    mint_a: Pubkey
    mint_b: Pubkey
    offered: u64
    wanted: u64


@program.event
class Taken(Event):
    escrow: Pubkey
    taker: Pubkey


@program.event
class Refunded(Event):
    escrow: Pubkey


MakersEscrow = Annotated[Mut[Escrow], seeds(b"escrow", "maker")]
Vault = Annotated[Mut[TokenAccount], seeds(b"vault", "escrow")]


@program.instruction
def make(
    maker: Mut[Signer],
    escrow: Annotated[MakersEscrow, init(payer="maker")],
    mint_a: Mint,
    maker_a: Annotated[Mut[TokenAccount], token.holds(mint="mint_a", owner="maker")],
    maker_b: Annotated[TokenAccount, token.holds(owner="maker")],
    vault: Annotated[Vault, token.holds(mint="mint_a", owner="escrow"), init(payer="maker")],
    token_program: TokenProgram,
    system_program: SystemProgram,
    offered: u64,
    wanted: u64,
) -> None:
    require(offered > 0 and wanted > 0, ZeroAmount)
    escrow.maker = maker.key
    escrow.maker_b = maker_b.key
    escrow.wanted = wanted
    token.transfer(maker_a, vault, maker, offered)
    emit(Made(escrow.key, mint_a.key, maker_b.mint, offered, wanted))


@program.instruction
def take(
    taker: Signer,
    maker: Mut[Account],
    escrow: Annotated[MakersEscrow, has_one("maker", "maker_b")],
    taker_a: Annotated[Mut[TokenAccount], token.holds(owner="taker")],
    taker_b: Annotated[Mut[TokenAccount], token.holds(owner="taker")],
    maker_b: Mut[TokenAccount],
    vault: Vault,
    token_program: TokenProgram,
    min_offered: u64,
    max_wanted: u64,
) -> None:
    """The limits protect the taker from a maker who replaces the offer at the last moment."""
    require(vault.amount >= min_offered and escrow.wanted <= max_wanted, TermsChanged)
    token.transfer(taker_b, maker_b, taker, escrow.wanted)
    token.transfer(vault, taker_a, escrow, vault.amount)
    token.close_account(vault, maker, escrow)
    emit(Taken(escrow.key, taker.key))
    escrow.close(to=maker)


@program.instruction
def refund(
    maker: Mut[Signer],
    escrow: MakersEscrow,
    maker_a: Annotated[Mut[TokenAccount], token.holds(owner="maker")],
    vault: Vault,
    token_program: TokenProgram,
) -> None:
    token.transfer(vault, maker_a, escrow, vault.amount)
    token.close_account(vault, maker, escrow)
    emit(Refunded(escrow.key))
    escrow.close(to=maker)
