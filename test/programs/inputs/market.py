"""A program whose instructions take groups of accounts."""

from typing import Annotated, NamedTuple

from sbf import (
    Account,
    Mut,
    Program,
    Pubkey,
    Signer,
    SystemAccount,
    has_one,
    init,
    kernel,
    seeds,
    system,
    u8,
    u64,
    unchecked,
)

program = Program("Market1111111111111111111111111111111111111")


@program.account
class Stall(Account):
    owner: Pubkey
    sales: u64
    bump: u8


class Opening(NamedTuple):
    owner: Mut[Signer]
    stall: Annotated[Mut[Stall], seeds(b"stall", "owner"), init(payer="owner")]


class Trader(NamedTuple):
    owner: Signer
    stall: Annotated[Mut[Stall], seeds(b"stall", "owner"), has_one("owner")]
    till: Annotated[Mut[SystemAccount], seeds(b"till", "owner")]

    def pay(self, other: "Trader", lamports: u64) -> None:
        system.transfer(self.till, other.till, lamports)


class Deal(NamedTuple):
    buyer: Trader
    seller: Trader
    witness: Annotated[Signer | None, unchecked.untied("anyone may look on")]


class Rented(NamedTuple):
    """Its constraints name an account and an argument of the instruction."""

    stall: Annotated[Stall, has_one("owner")]
    shelf: Annotated[SystemAccount, seeds(b"shelf", "stall", "owner", "number")]


@kernel
def count_sale(trader: Trader) -> None:
    trader.stall.sales += 1


@program.instruction
def open(new: Opening, system_program: system.SystemProgram) -> None:
    new.stall.owner = new.owner.key


@program.instruction
def trade(deal: Deal, lamports: u64, system_program: system.SystemProgram) -> bool:
    buyer, seller, _ = deal
    buyer.pay(seller, lamports)
    count_sale(deal.seller)
    return deal.witness is not None


@program.instruction
def inspect(
    rented: Rented,
    owner: Account,
    label: Annotated[Account, seeds(b"label", "rented.stall.sales")],
    number: u8,
) -> u64:
    return rented.stall.sales
