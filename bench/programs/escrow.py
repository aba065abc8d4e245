"""The escrow of Quasar's examples. Rent comes from a syscall here, and not from an account."""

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
    init_if_needed,
    require,
    seeds,
    token,
    u8,
    u64,
)
from sbf.system import SystemProgram
from sbf.token import Mint, TokenAccount, TokenProgram, holds

program = Program("Escrow1111111111111111111111111111111111111", log_error_names=False)


class NothingWanted(Exception):
    """the offer asks for nothing"""


@program.account(discriminator=b"\1")
class Escrow(Account):
    maker: Pubkey
    mint_a: Pubkey
    mint_b: Pubkey
    maker_b: Pubkey
    wanted: u64
    bump: u8


@program.event(discriminator=b"\0")
class Made(Event):
    escrow: Pubkey
    maker: Pubkey
    mint_a: Pubkey
    mint_b: Pubkey
    deposit: u64
    wanted: u64


@program.event(discriminator=b"\1")
class Taken(Event):
    escrow: Pubkey


@program.event(discriminator=b"\2")
class Refunded(Event):
    escrow: Pubkey


Offer = Annotated[Mut[Escrow], seeds(b"escrow", "maker")]
Tokens = Mut[TokenAccount]
MakerA = Annotated[Tokens, holds(mint="mint_a", owner="maker")]
MakerB = Annotated[Tokens, holds(mint="mint_b", owner="maker")]
Vault = Annotated[Tokens, holds(mint="mint_a", owner="escrow")]


@program.instruction(discriminator=b"\0")
def make(
    maker: Mut[Signer],
    escrow: Annotated[Offer, init(payer="maker")],
    mint_a: Mint,
    mint_b: Mint,
    maker_a: MakerA,
    maker_b: Annotated[MakerB, init_if_needed(payer="maker")],
    vault: Annotated[Vault, init_if_needed(payer="maker")],
    token_program: TokenProgram,
    system_program: SystemProgram,
    deposit: u64,
    wanted: u64,
) -> None:
    escrow.maker = maker.key
    escrow.mint_a = mint_a.key
    escrow.mint_b = mint_b.key
    escrow.maker_b = maker_b.key
    escrow.wanted = wanted
    emit(Made(escrow.key, maker.key, mint_a.key, mint_b.key, deposit, wanted))
    token.transfer(maker_a, vault, maker, deposit)


@program.instruction(discriminator=b"\1")
def take(
    taker: Mut[Signer],
    escrow: Annotated[Offer, has_one("maker", "maker_b")],
    maker: Mut[Account],
    mint_a: Mint,
    mint_b: Mint,
    taker_a: Annotated[Tokens, holds(mint="mint_a", owner="taker"), init_if_needed(payer="taker")],
    taker_b: Annotated[Tokens, holds(mint="mint_b", owner="taker")],
    maker_b: Annotated[MakerB, init_if_needed(payer="taker")],
    vault: Vault,
    token_program: TokenProgram,
    system_program: SystemProgram,
) -> None:
    require(escrow.wanted > 0, NothingWanted)
    token.transfer(taker_b, maker_b, taker, escrow.wanted)
    token.transfer(vault, taker_a, escrow, vault.amount)
    token.close_account(vault, taker, escrow)
    emit(Taken(escrow.key))
    escrow.close(to=taker)


@program.instruction(discriminator=b"\2")
def refund(
    maker: Mut[Signer],
    escrow: Annotated[Offer, has_one("maker")],
    mint_a: Mint,
    maker_a: Annotated[MakerA, init_if_needed(payer="maker")],
    vault: Vault,
    token_program: TokenProgram,
    system_program: SystemProgram,
) -> None:
    token.transfer(vault, maker_a, escrow, vault.amount)
    token.close_account(vault, maker, escrow)
    emit(Refunded(escrow.key))
    escrow.close(to=maker)
