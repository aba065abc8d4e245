"""Holds and issues tokens of either program."""

from typing import Annotated

from sbf import (
    Account,
    Mut,
    Program,
    ProgramAccount,
    Pubkey,
    Remaining,
    Signer,
    copy,
    cpi,
    init,
    init_if_needed,
    seeds,
    token,
    u16,
    u64,
)
from sbf.system import SystemProgram
from sbf.token import AnyMint, AnyTokenAccount, AnyTokenProgram, Extension, Token2022Program
from sbf.unchecked import untied

program = Program("Custody111111111111111111111111111111111111")
HOOK = Pubkey("Hook111111111111111111111111111111111111111")
NEW = init(payer="user")


class Wild(AnyMint):
    EXTENSIONS = tuple(Extension)


class Taxed(AnyMint):
    EXTENSIONS = (Extension.TRANSFER_FEE,)


class Own(token.Token2022Mint):
    EXTENSIONS = tuple(Extension)


Keeper = Annotated[Account, seeds(b"keeper")]
Tokens = Annotated[Mut[AnyTokenAccount], token.holds(mint="mint")]
Vault = Annotated[Mut[AnyTokenAccount], seeds(b"vault", "mint")]
KEPT = token.holds(mint="mint", owner="keeper")


@program.instruction
def plain(mint: Annotated[AnyMint, untied("any")]) -> bool:
    return mint.has(Extension.METADATA_POINTER)


@program.instruction
def quote(mint: Annotated[Taxed, untied("any")], amount: u64) -> tuple[u64, u64]:
    fee = mint.current_fee()
    return fee.on(amount), fee.to_deliver(amount)


@program.instruction
def open_vault(
    user: Mut[Signer],
    keeper: Keeper,
    mint: Wild,
    vault: Annotated[Vault, KEPT, NEW],
    token_program: AnyTokenProgram,
    system_program: SystemProgram,
) -> bool:
    return vault.is_frozen


@program.instruction
def deposit(
    user: Signer,
    mint: Wild,
    source: Tokens,
    vault: Vault,
    token_program: AnyTokenProgram,
    rest: Remaining,
    amount: u64,
) -> tuple[u64, u64, u64]:
    before = vault.amount
    received = token.transfer(source, vault, user, amount, mint, hook_accounts=rest)
    return received, before, vault.amount


@program.instruction
def withdraw(
    keeper: Keeper,
    mint: Wild,
    source: Tokens,
    destination: Tokens,
    token_program: AnyTokenProgram,
    rest: Remaining,
    amount: u64,
) -> u64:
    return token.transfer(source, destination, keeper, amount, mint, hook_accounts=rest)


@program.instruction
def thaw(keeper: Keeper, mint: Wild, account: Tokens, token_program: AnyTokenProgram) -> bool:
    was_frozen = account.is_frozen
    token.thaw(account, mint, keeper)
    return was_frozen and not account.is_frozen


@program.instruction
def hand_over(
    user: Signer, keeper: Keeper, mint: Wild, account: Tokens, token_program: AnyTokenProgram
) -> tuple[Pubkey, Pubkey, bool, bool]:
    owner, delegate = account.owner, copy(account.delegate)
    token.approve(account, keeper, user, 1)
    was_present, is_present = delegate.is_present, account.delegate.is_present
    token.set_authority(account, user, token.AuthorityType.ACCOUNT_OWNER, keeper.key)
    return owner, account.owner, was_present, is_present


@program.instruction
def issue_plain(
    user: Mut[Signer],
    mint: Annotated[Mut[AnyMint], token.minted_by(authority="user", decimals=2), NEW],
    token_program: AnyTokenProgram,
    system_program: SystemProgram,
) -> None:
    pass


@program.instruction
def issue(
    user: Mut[Signer],
    keeper: Keeper,
    mint: Annotated[
        Mut[Own],
        seeds(b"mint"),
        token.minted_by(authority="user", decimals=6, freeze_authority="keeper"),
        token.transfer_fee(basis_points="fee", maximum=5000, authority="user"),
        token.transfer_hook(program=HOOK, authority="user"),
        token.permanent_delegate("keeper"),
        token.frozen_by_default(),
        init_if_needed(payer="user"),
    ],
    token_program: Token2022Program,
    system_program: SystemProgram,
    fee: u16,
) -> None:
    pass


@program.instruction
def issue_badge(
    user: Mut[Signer],
    mint: Annotated[
        Mut[Own],
        token.minted_by(authority="user", decimals=0),
        token.non_transferable(),
        token.close_authority("user"),
        token.metadata_pointer(address="mint"),
        NEW,
    ],
    badge: Annotated[Mut[token.Token2022Account], token.holds(mint="mint", owner="user"), NEW],
    token_program: Token2022Program,
    system_program: SystemProgram,
) -> None:
    token.mint_to(mint, badge, user, 1)


class HookProgram(ProgramAccount):
    ADDRESSES = (HOOK,)


@program.instruction
def pass_on(
    held: Annotated[Mut[Account], untied("any")], hook: HookProgram, rest: Remaining
) -> None:
    cpi.invoke(HOOK, (), b"", rest)


@program.instruction
def open_pair(
    user: Mut[Signer],
    mint_a: Annotated[AnyMint, token.minted_by(token_program="program_a")],
    mint_b: Taxed,
    a: Annotated[
        Mut[AnyTokenAccount],
        token.holds(mint="mint_a", owner="user", token_program="program_a"),
        NEW,
    ],
    b: Annotated[
        Mut[AnyTokenAccount],
        token.associated(mint="mint_b", owner="user", token_program="program_b"),
        init_if_needed(payer="user"),
    ],
    program_a: AnyTokenProgram,
    program_b: AnyTokenProgram,
    associated_token_program: token.AssociatedTokenProgram,
    system_program: SystemProgram,
) -> None:
    pass
