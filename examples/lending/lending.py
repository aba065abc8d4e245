"""A lending market: one token is lent, at interest, against collateral in another.

An oracle prices the collateral in the lent token. The market counts its own cash, so neither a
donation nor a flash loan moves the value of a share. Every rounding favours the lenders.
"""

from typing import Annotated

from pyth import FeedId, Full, PriceUpdate

from sbf import (
    Account,
    Event,
    Mut,
    Program,
    Pubkey,
    Signer,
    copy,
    cpi,
    emit,
    has_one,
    i16,
    i64,
    init,
    kernel,
    require,
    seeds,
    struct,
    sysvars,
    token,
    u8,
    u16,
    u64,
)
from sbf.fixed import Bps, Round, Wad, divide
from sbf.introspection import Instructions
from sbf.system import SystemProgram
from sbf.token import Mint, TokenAccount, TokenProgram
from sbf.upgrades import ProgramData, upgrade_authority

program = Program("Lend111111111111111111111111111111111111111")

YEAR = 365 * 24 * 3600
MAX_PRICE_AGE = 60
MAX_SPREAD = Bps("0.02")
KINK = Wad("0.8")
# Shares and tokens that nobody owns, so that the first lender cannot set a share's price.
VIRTUAL = 1_000


class InvalidTerms(Exception):
    """the terms would let a loan start unhealthy, or a liquidation make it worse"""


class UntrustedPrice(Exception):
    """the price is another feed's, not fully verified, or too uncertain"""


class StalePrice(Exception):
    """the price is too old"""


class NotEnoughCash(Exception):
    """the market has lent that money out"""


class NotEnoughHeld(Exception):
    """the position does not hold that much"""


class Undercollateralized(Exception):
    """the collateral does not cover that much debt"""


class Healthy(Exception):
    """the position cannot be liquidated"""


class Slippage(Exception):
    """less collateral would be seized than the limit"""


class NotRepaid(Exception):
    """the next flash instruction must repay this loan"""


class NotBorrowed(Exception):
    """the instruction at that index is not this loan"""


@struct
class Terms:
    borrow_limit: Bps
    """Of the collateral's value, as is the next."""
    liquidation_limit: Bps
    liquidation_bonus: Bps
    flash_fee: Bps
    rate_at_kink: Bps
    """Yearly, when 80% is lent out. The rate rises from zero to this, and on to `max_rate`."""
    max_rate: Bps


@program.account
class Market(Account):
    mint: Pubkey
    collateral_mint: Pubkey
    vault: Pubkey
    collateral_vault: Pubkey
    oracle: Pubkey
    feed_id: FeedId
    index: Wad
    """What one token that was borrowed at the start has grown to."""
    principal: Wad
    """All debts, divided by the index."""
    cash: u64
    shares: u64
    updated_at: i64
    terms: Terms
    decimals_shift: i16
    bump: u8

    def debt(self, principal: Wad, rounding: Round) -> u64:
        return principal.mul(self.index, rounding).to_int(rounding)

    def assets(self, rounding: Round) -> int:
        return self.cash + self.debt(self.principal, rounding) + VIRTUAL

    def yearly_rate(self) -> Wad:
        lent = self.debt(self.principal, Round.DOWN)
        use = Wad.ratio(lent, max(lent + self.cash, 1), Round.DOWN)
        at_kink, highest = Wad(self.terms.rate_at_kink), Wad(self.terms.max_rate)
        if use <= KINK:
            return at_kink.mul(use, Round.UP).div(KINK, Round.UP)
        return at_kink + (highest - at_kink).mul(use - KINK, Round.UP).div(1 - KINK, Round.UP)

    def accrue(self) -> None:
        """Compounds each second's interest, at the rate that has held since the last change."""
        now = sysvars.clock().unix_timestamp
        if now > self.updated_at:
            growth = 1 + self.yearly_rate().div(YEAR, Round.UP)
            self.index = self.index.mul(growth.pow(now - self.updated_at, Round.UP), Round.UP)
            self.updated_at = now

    def price(self, oracle: PriceUpdate) -> Wad:
        """Of the collateral's smallest unit, in the lent token's. Call `accrue` first."""
        message = oracle.message
        require(isinstance(oracle.verification, Full), UntrustedPrice)
        require(message.feed_id == self.feed_id, UntrustedPrice)
        require(
            message.price > 0 and message.confidence <= MAX_SPREAD * message.price, UntrustedPrice
        )
        require(self.updated_at - message.publish_time <= MAX_PRICE_AGE, StalePrice)
        exponent = message.exponent + self.decimals_shift
        require(-18 <= exponent <= 18, UntrustedPrice)
        return Wad.from_raw(message.price * 10 ** (18 + exponent))


@program.account
class Position(Account):
    market: Pubkey
    owner: Pubkey
    principal: Wad
    shares: u64
    collateral: u64

    def is_within(self, limit: Bps, market: Market, price: Wad) -> bool:
        allowed = (price * self.collateral).mul(limit, Round.DOWN)
        return market.debt(self.principal, Round.UP) <= allowed


@program.event
class Liquidated(Event):
    position: Pubkey
    repaid: u64
    seized: u64
    written_off: u64


NEW = init(payer="admin")
Tokens = Mut[TokenAccount]
Wallet = Annotated[Tokens, token.holds(owner="owner")]
AnyMarket = Annotated[Mut[Market], seeds(b"market", "market.mint", "market.collateral_mint")]
CashMarket = Annotated[AnyMarket, has_one("vault")]
OwnPosition = Annotated[Mut[Position], has_one("market", "owner")]


@program.instruction
def create_market(
    admin: Annotated[Mut[Signer], upgrade_authority()],
    program_data: ProgramData,
    mint: Mint,
    collateral_mint: Mint,
    oracle: PriceUpdate,
    market: Annotated[Mut[Market], seeds(b"market", "mint", "collateral_mint"), NEW],
    vault: Annotated[
        Tokens, seeds(b"cash", "market"), token.holds(mint="mint", owner="market"), NEW
    ],
    collateral_vault: Annotated[
        Tokens,
        seeds(b"collateral", "market"),
        token.holds(mint="collateral_mint", owner="market"),
        NEW,
    ],
    token_program: TokenProgram,
    system_program: SystemProgram,
    terms: Terms,
) -> None:
    require(terms.borrow_limit <= terms.liquidation_limit, InvalidTerms)
    require(terms.liquidation_limit.mul(1 + terms.liquidation_bonus, Round.UP) < 1, InvalidTerms)
    require(terms.rate_at_kink <= terms.max_rate, InvalidTerms)
    market.mint, market.collateral_mint = mint.key, collateral_mint.key
    market.vault, market.collateral_vault = vault.key, collateral_vault.key
    market.oracle, market.feed_id = oracle.key, oracle.message.feed_id
    market.decimals_shift = mint.decimals - collateral_mint.decimals
    market.index, market.terms = Wad(1), copy(terms)
    market.updated_at = sysvars.clock().unix_timestamp


@program.instruction
def open_position(
    owner: Mut[Signer],
    market: Market,
    position: Annotated[Mut[Position], seeds(b"position", "market", "owner"), init(payer="owner")],
    system_program: SystemProgram,
) -> None:
    position.market, position.owner = market.key, owner.key


@program.instruction
def lend(
    owner: Signer,
    market: CashMarket,
    position: OwnPosition,
    vault: Tokens,
    wallet: Wallet,
    token_program: TokenProgram,
    amount: u64,
) -> u64:
    """Gives the shares that `amount` buys."""
    market.accrue()
    shares = amount * (market.shares + VIRTUAL) // market.assets(Round.UP)
    market.shares += shares
    position.shares += shares
    market.cash += token.transfer(wallet, vault, owner, amount)
    return shares


@program.instruction
def redeem(
    owner: Signer,
    market: CashMarket,
    position: OwnPosition,
    vault: Tokens,
    wallet: Wallet,
    token_program: TokenProgram,
    shares: u64,
) -> u64:
    """Gives the amount that `shares` are worth."""
    market.accrue()
    require(shares <= position.shares, NotEnoughHeld)
    amount = shares * market.assets(Round.DOWN) // (market.shares + VIRTUAL)
    require(amount <= market.cash, NotEnoughCash)
    market.shares -= shares
    position.shares -= shares
    market.cash -= amount
    return token.transfer(vault, wallet, market, amount)


@program.instruction
def pledge(
    owner: Signer,
    market: Annotated[Market, has_one("collateral_vault")],
    position: OwnPosition,
    collateral_vault: Tokens,
    wallet: Wallet,
    token_program: TokenProgram,
    amount: u64,
) -> None:
    position.collateral += token.transfer(wallet, collateral_vault, owner, amount)


@program.instruction
def release(
    owner: Signer,
    market: Annotated[AnyMarket, has_one("collateral_vault", "oracle")],
    position: OwnPosition,
    oracle: PriceUpdate,
    collateral_vault: Tokens,
    wallet: Wallet,
    token_program: TokenProgram,
    amount: u64,
) -> None:
    """With no debt, this needs no fresh price."""
    market.accrue()
    require(amount <= position.collateral, NotEnoughHeld)
    position.collateral -= amount
    if position.principal:
        require_covered(market, position, oracle)
    token.transfer(collateral_vault, wallet, market, amount)


@kernel
def require_covered(market: Market, position: Position, oracle: PriceUpdate) -> None:
    limit, price = market.terms.borrow_limit, market.price(oracle)
    require(position.is_within(limit, market, price), Undercollateralized)


@program.instruction
def borrow(
    owner: Signer,
    market: Annotated[CashMarket, has_one("oracle")],
    position: OwnPosition,
    oracle: PriceUpdate,
    vault: Tokens,
    wallet: Wallet,
    token_program: TokenProgram,
    amount: u64,
) -> None:
    market.accrue()
    require(amount <= market.cash, NotEnoughCash)
    principal = Wad.ratio(amount, market.index, Round.UP)
    position.principal += principal
    market.principal += principal
    market.cash -= amount
    require_covered(market, position, oracle)
    token.transfer(vault, wallet, market, amount)


@kernel
def reduce_debt(market: Market, position: Position, offered: u64) -> u64:
    """Gives how much of `offered` that takes."""
    amount = min(offered, market.debt(position.principal, Round.UP))
    principal = min(Wad.ratio(amount, market.index, Round.DOWN), position.principal)
    position.principal -= principal
    market.principal -= principal
    market.cash += amount
    return amount


@program.instruction
def repay(
    owner: Signer,
    market: CashMarket,
    position: OwnPosition,
    vault: Tokens,
    wallet: Wallet,
    token_program: TokenProgram,
    amount: u64,
) -> u64:
    """Pays `amount`, or the whole debt if that is less."""
    market.accrue()
    return token.transfer(wallet, vault, owner, reduce_debt(market, position, amount))


@program.instruction
def liquidate(
    owner: Signer,
    market: Annotated[CashMarket, has_one("collateral_vault", "oracle")],
    position: Annotated[Mut[Position], has_one("market")],
    oracle: PriceUpdate,
    vault: Tokens,
    collateral_vault: Tokens,
    wallet: Wallet,
    collateral_wallet: Wallet,
    token_program: TokenProgram,
    amount: u64,
    min_seized: u64,
) -> None:
    """Repays up to `amount` of another's debt, for its collateral at a discount.

    Debt that is left when the collateral is gone is the lenders' loss.
    """
    market.accrue()
    price, markup = market.price(oracle), 1 + market.terms.liquidation_bonus
    require(not position.is_within(market.terms.liquidation_limit, market, price), Healthy)
    buys_all = divide(price * position.collateral, markup, Round.UP)
    repaid = reduce_debt(market, position, min(amount, buys_all))
    seized = min(divide(markup * repaid, price, Round.DOWN), position.collateral)
    require(seized >= min_seized, Slippage)
    position.collateral -= seized
    written_off = 0
    if position.collateral == 0:
        written_off = market.debt(position.principal, Round.UP)
        market.principal -= position.principal
        position.principal = Wad(0)
    token.transfer(wallet, vault, owner, repaid)
    token.transfer(collateral_vault, collateral_wallet, market, seized)
    emit(Liquidated(position.key, repaid, seized, written_off))


@program.instruction
def flash_borrow(
    owner: Signer,
    market: CashMarket,
    vault: Tokens,
    wallet: Wallet,
    instructions: Instructions,
    token_program: TokenProgram,
    amount: u64,
) -> None:
    """Lends until a later `flash_repay` of this transaction, which names this instruction."""
    # Under another program, many loans would share one index, and so one repayment.
    cpi.require_top_level()
    require(amount <= vault.amount, NotEnoughCash)
    for later in instructions[instructions.current_index + 1 :]:
        require(not later.calls(flash_borrow), NotRepaid)
        if repayment := later.decode(flash_repay):
            require(repayment.borrow_index == instructions.current_index, NotRepaid)
            require(repayment.market == market.key and repayment.amount == amount, NotRepaid)
            token.transfer(vault, wallet, market, amount)
            return
    raise NotRepaid


@program.instruction
def flash_repay(
    owner: Signer,
    market: CashMarket,
    vault: Tokens,
    wallet: Wallet,
    instructions: Instructions,
    token_program: TokenProgram,
    amount: u64,
    borrow_index: u16,
) -> None:
    cpi.require_top_level()
    require(borrow_index < instructions.current_index, NotBorrowed)
    loan = instructions[borrow_index].decode(flash_borrow)
    require(loan is not None and loan.market == market.key and loan.amount == amount, NotBorrowed)
    market.accrue()
    fee = (market.terms.flash_fee * amount).to_int(Round.UP)
    market.cash += fee
    token.transfer(wallet, vault, owner, amount + fee)
