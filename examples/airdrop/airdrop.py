"""An airdrop in either token program, to recipients who prove their place in a Merkle tree.

A transfer fee is the recipient's to bear. A mint that could empty the vault, or freeze its new
accounts, is refused.
"""

from typing import Annotated, Literal

from sbf import (
    Account,
    Array,
    Event,
    Mut,
    Program,
    Pubkey,
    Remaining,
    Signer,
    Vec,
    emit,
    has_one,
    i64,
    init,
    init_if_needed,
    kernel,
    require,
    seeds,
    sysvars,
    token,
    u8,
    u16,
    u64,
)
from sbf.crypto import Digest, sha256
from sbf.system import SystemProgram
from sbf.token import AnyMint, AnyTokenAccount, AnyTokenProgram, AssociatedTokenProgram, Extension

program = Program("Airdrop111111111111111111111111111111111111")

MAX_RECIPIENTS = 1 << 16
Proof = Vec[Digest, Literal[16]]
# With these in front, no inner node can pass for a leaf.
LEAF, NODE = b"\0", b"\1"


class Underfunded(Exception):
    """less arrived than the recipients are owed"""


class InvalidProof(Exception):
    """the tree has no such recipient and amount"""


class AlreadyClaimed(Exception):
    """this share has been claimed"""


class Expired(Exception):
    """the airdrop is over"""


class NotExpired(Exception):
    """the recipients can still claim"""


class RewardMint(AnyMint):
    EXTENSIONS = (*token.DESCRIPTIVE, Extension.TRANSFER_FEE, Extension.TRANSFER_HOOK)


@program.account
class Airdrop(Account):
    sponsor: Pubkey
    mint: Pubkey
    vault: Pubkey
    root: Digest
    expires_at: i64
    number: u64
    bump: u8
    claimed: Annotated[Array[u8], MAX_RECIPIENTS // 8]


@program.event
class Claimed(Event):
    airdrop: Pubkey
    recipient: Pubkey
    received: u64


Tokens = Mut[AnyTokenAccount]
SponsorsTokens = Annotated[Tokens, token.holds(mint="mint", owner="sponsor")]
LiveAirdrop = Annotated[
    Mut[Airdrop], seeds(b"airdrop", "airdrop.sponsor", "airdrop.number"), has_one("mint", "vault")
]


@program.instruction
def create(
    sponsor: Mut[Signer],
    airdrop: Annotated[Mut[Airdrop], seeds(b"airdrop", "sponsor", "number"), init(payer="sponsor")],
    mint: RewardMint,
    source: SponsorsTokens,
    vault: Annotated[
        Tokens,
        seeds(b"vault", "airdrop"),
        token.holds(mint="mint", owner="airdrop"),
        init(payer="sponsor"),
    ],
    token_program: AnyTokenProgram,
    system_program: SystemProgram,
    hook_accounts: Remaining,
    number: u64,
    root: Digest,
    total: u64,
    expires_at: i64,
) -> None:
    """The sponsor pays the fee on the way in, so that the vault holds all of `total`."""
    airdrop.sponsor, airdrop.number = sponsor.key, number
    airdrop.mint, airdrop.vault = mint.key, vault.key
    airdrop.root, airdrop.expires_at = root, expires_at
    sent = mint.current_fee().to_deliver(total)
    require(token.transfer(source, vault, sponsor, sent, mint, hook_accounts) >= total, Underfunded)


@kernel
def root_of(leaf: Digest, proof: Proof) -> Digest:
    node = leaf
    for sibling in proof:
        node = sha256(NODE, min(node, sibling), max(node, sibling))
    return node


@program.instruction
def claim(
    recipient: Mut[Signer],
    airdrop: LiveAirdrop,
    mint: RewardMint,
    vault: Tokens,
    destination: Annotated[
        Tokens, token.associated(mint="mint", owner="recipient"), init_if_needed(payer="recipient")
    ],
    token_program: AnyTokenProgram,
    associated_token_program: AssociatedTokenProgram,
    system_program: SystemProgram,
    hook_accounts: Remaining,
    index: u16,
    amount: u64,
    proof: Proof,
) -> u64:
    require(sysvars.clock().unix_timestamp < airdrop.expires_at, Expired)
    leaf = sha256(LEAF, index.to_bytes(2, "little"), recipient.key, amount.to_bytes(8, "little"))
    require(root_of(leaf, proof) == airdrop.root, InvalidProof)
    byte, bit = divmod(index, 8)
    require(not airdrop.claimed[byte] >> bit & 1, AlreadyClaimed)
    airdrop.claimed[byte] |= 1 << bit
    received = token.transfer(vault, destination, airdrop, amount, mint, hook_accounts)
    emit(Claimed(airdrop.key, recipient.key, received))
    return received


@program.instruction
def reclaim(
    sponsor: Mut[Signer],
    airdrop: Annotated[LiveAirdrop, has_one("sponsor")],
    mint: RewardMint,
    vault: Tokens,
    destination: SponsorsTokens,
    token_program: AnyTokenProgram,
    hook_accounts: Remaining,
) -> u64:
    """The vault stays: it may hold withheld fees, and keeps the address from being reused."""
    require(sysvars.clock().unix_timestamp >= airdrop.expires_at, NotExpired)
    received = token.transfer(vault, destination, airdrop, vault.amount, mint, hook_accounts)
    airdrop.close(to=sponsor)
    return received
