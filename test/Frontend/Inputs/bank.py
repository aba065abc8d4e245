"""A program that uses every kind of account, constraint and call in the standard library."""

import enum
from typing import Annotated, Literal

from sbf import (
    Account,
    Array,
    Bytes,
    Event,
    Mut,
    Program,
    Pubkey,
    RawData,
    Remaining,
    Signer,
    String,
    SystemAccount,
    Vec,
    address,
    copy,
    cpi,
    crypto,
    emit,
    has_one,
    i128,
    init,
    init_if_needed,
    init_in_steps,
    log,
    pda,
    seeds,
    struct,
    system,
    sysvars,
    token,
    u8,
    u32,
    u64,
    zeroed,
)
from sbf.system import SystemProgram
from sbf.unchecked import untied

program = Program("Bank111111111111111111111111111111111111111")
ADMIN = Pubkey(bytes([7]) * 32)


class Mood(enum.Enum):
    CALM = 0
    BUSY = 1


@struct
class Entry:
    number: u8
    amount: u64


@program.account
class Ledger(Account):
    authority: Pubkey
    total: u64
    bump: u8


@program.account
class Profile(Account):
    authority: Pubkey
    name: String[Literal[12]]
    heir: Pubkey | None
    entries: Vec[Entry, Literal[3]]
    visits: u32


@program.account
class Archive(Account):
    authority: Pubkey
    rows: Array[u64, Literal[3000]]


@program.event
class Renamed(Event):
    name: String[Literal[12]]
    visits: u32


OwnLedger = Annotated[Mut[Ledger], seeds(b"ledger", "authority"), has_one("authority")]
OwnProfile = Annotated[Mut[Profile], has_one("authority")]
Purse = Annotated[Mut[SystemAccount], seeds(b"purse", "authority")]
Anyone = Annotated[Mut[Account], untied("the signer says who is paid")]
Bank = Annotated[Account, seeds(b"bank")]


@program.instruction
def open_ledger(
    authority: Mut[Signer],
    ledger: Annotated[Mut[Ledger], seeds(b"ledger", "authority"), init(payer="authority")],
    system_program: SystemProgram,
) -> None:
    ledger.authority = authority.key


@program.instruction
def count(authority: Signer, ledger: OwnLedger, step: u64) -> u64:
    ledger.total += step
    return ledger.total


@program.instruction
def count_numbered(
    authority: Mut[Signer],
    ledger: Annotated[
        Mut[Ledger], seeds(b"numbered", "number", "label"), init_if_needed(payer="authority")
    ],
    system_program: SystemProgram,
    number: u32,
    label: str,
) -> u64:
    ledger.total += 1
    return ledger.total


@program.instruction
def close_ledger(authority: Mut[Signer], ledger: OwnLedger) -> None:
    ledger.close(authority)


@program.instruction
def close_watched(
    authority: Mut[Signer], ledger: OwnLedger, watched: Annotated[Account, untied("read only")]
) -> bool:
    owner = watched.owner_program
    ledger.close(authority)
    return owner == watched.owner_program


@program.instruction
def close_any(
    authority: Mut[Signer], anything: Anyone, read: Annotated[Ledger, has_one("authority")]
) -> u64:
    anything.close(authority)
    return read.total


@program.instruction
def resize_ledger(
    authority: Mut[Signer],
    ledger: OwnLedger,
    system_program: SystemProgram,
    lengths: Vec[u32, Literal[3]],
) -> None:
    for length in lengths:
        ledger.resize(length, authority)


@program.instruction
def pay_from_ledger(authority: Signer, ledger: OwnLedger, to: Anyone, amount: u64) -> None:
    ledger.send_lamports(to, amount)


@program.instruction
def pay_from_purse(
    authority: Signer, purse: Purse, to: Anyone, system_program: SystemProgram, amount: u64
) -> None:
    system.transfer(purse, to, amount)


@program.instruction
def adopt_zeroed(ledger: Annotated[Mut[Ledger], zeroed()]) -> None:
    ledger.total = 9


@program.instruction
def grow_archive(
    authority: Mut[Signer],
    archive: Annotated[
        Mut[Archive] | None, seeds(b"archive", "authority"), init_in_steps(payer="authority")
    ],
    system_program: SystemProgram,
) -> bool:
    if archive is None:
        return False
    archive.authority = authority.key
    archive.rows[-1] += 1
    return True


@program.instruction
def maybe(
    admin: Annotated[Signer, address(ADMIN)], ledger: Annotated[Ledger | None, untied("read only")]
) -> u64 | None:
    return None if ledger is None else ledger.total


@program.instruction
def sweep(authority: Signer, ledger: OwnLedger, others: Remaining, approvers: u8) -> u64:
    for approver in others[:approvers]:
        approver.as_signer()
    for other in others[approvers:]:
        source = other.load_mut(Ledger)
        ledger.total += source.total
        source.total = 0
    return len(others)


@program.instruction
def open_profile(
    authority: Mut[Signer],
    profile: Annotated[Mut[Profile], init(payer="authority")],
    system_program: SystemProgram,
) -> None:
    profile.authority = authority.key
    profile.visits = 0x01020304


@program.instruction
def rename(authority: Signer, profile: OwnProfile, name: str, heir: Pubkey | None) -> str:
    old = profile.name
    profile.name = name
    profile.heir = heir
    profile.visits += 1
    emit(Renamed(profile.name, profile.visits))
    return old


@program.instruction
def add_entry(authority: Signer, profile: OwnProfile, entry: Entry) -> None:
    profile.entries.append(copy(entry))


@program.instruction
def drop_entries(authority: Signer, profile: OwnProfile, number: u8) -> None:
    profile.entries = [copy(entry) for entry in profile.entries if entry.number != number]


@program.instruction
def describe(number: i128, key: Pubkey, mood: Mood, limit: u8 | None, rest: RawData) -> None:
    log(f"{number} {key} {mood} {mood.name} {number > 0} {limit} {len(rest)=}")


@program.instruction
def digests(data: bytes) -> tuple[Bytes[Literal[32]], Bytes[Literal[32]], Pubkey, u8]:
    found, bump = pda.find_program_address((b"any", data[:32]), ADMIN)
    return crypto.sha256(b"<", data), crypto.keccak256(data), found, bump


@program.instruction
def recover(
    digest: Bytes[Literal[32]], recovery_id: u8, signature: Bytes[Literal[64]]
) -> Bytes[Literal[64]]:
    return crypto.secp256k1_recover(digest, recovery_id, signature)


@program.instruction
def cluster(length: u32) -> tuple[sysvars.Clock, u64]:
    return sysvars.clock(), sysvars.minimum_balance(length)


@program.instruction
def open_mint(
    payer: Mut[Signer],
    bank: Bank,
    mint: Annotated[
        Mut[token.Mint],
        seeds(b"mint"),
        token.minted_by(authority="bank", decimals=6),
        init(payer="payer"),
    ],
    reserve: Annotated[
        Mut[token.TokenAccount],
        seeds(b"reserve"),
        token.holds(mint="mint", owner="bank"),
        init(payer="payer"),
    ],
    token_program: token.TokenProgram,
    system_program: SystemProgram,
) -> u64:
    before = reserve.amount
    token.mint_to(mint, reserve, bank, 1000)
    token.burn(reserve, mint, bank, 100)
    return reserve.amount - before


@program.instruction
def grant(
    user: Mut[Signer],
    bank: Bank,
    mint: token.AnyMint,
    reserve: Annotated[Mut[token.AnyTokenAccount], token.holds(mint="mint", owner="bank")],
    wallet: Annotated[
        Mut[token.AnyTokenAccount],
        token.associated(mint="mint", owner="user"),
        init_if_needed(payer="user"),
    ],
    token_program: token.AnyTokenProgram,
    associated_program: token.AssociatedTokenProgram,
    system_program: SystemProgram,
    amount: u64,
) -> u64:
    token.transfer(reserve, wallet, bank, amount, mint)
    return wallet.amount


@program.instruction
def manage(
    user: Mut[Signer],
    bank: Bank,
    mint: Annotated[token.Mint, untied("Token checks it")],
    wallet: Annotated[Mut[token.TokenAccount], token.holds(owner="user")],
    token_program: token.TokenProgram,
    action: u8,
) -> None:
    match action:
        case 0:
            token.approve(wallet, bank, user, 5)
        case 1:
            token.revoke(wallet, user)
        case 2:
            token.freeze(wallet, mint, bank)
        case 3:
            token.thaw(wallet, mint, bank)
        case 4:
            token.set_authority(wallet, user, token.AuthorityType.CLOSE_ACCOUNT, user.key)
        case _:
            token.close_account(wallet, user, user)


@program.instruction
def ask_size(
    mint: Annotated[token.Mint, untied("any will do")],
    token_program: token.TokenProgram,
    honest: bool,
) -> u64:
    cpi.invoke(token.ID, (cpi.readonly(mint),), b"\x15")
    return cpi.returned(token.ID, u64) if honest else cpi.returned(ADMIN, u64)


@program.fallback
def otherwise(data: RawData) -> u8:
    return len(data)
