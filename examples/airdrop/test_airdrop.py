import hashlib
import struct
from random import Random

import pytest

from sbf.testing import Client, InstructionError, tokens, writable
from sbf.testing.tokens import TOKEN_2022_PROGRAM, TOKEN_PROGRAM

END = 1_000
COUNTING_HOOK = """
from sbf import Account, Program, RawData, Remaining, u8

program = Program("Hook111111111111111111111111111111111111111")

@program.account(discriminator=b"T")
class Tally(Account):
    transfers: u8

@program.fallback
def execute(accounts: Remaining, data: RawData) -> None:
    accounts[5].load_mut(Tally).transfers += 1
"""


class Tree:
    def __init__(self, shares):
        """`shares` has a recipient and an amount, by index."""
        self.order = list(shares)
        level = [
            hashlib.sha256(struct.pack("<xH32sQ", index, bytes(who), amount)).digest()
            for index, (who, amount) in shares.items()
        ]
        self.levels = []
        while len(level) > 1:
            self.levels.append(level)
            pairs = (sorted(level[at : at + 2]) for at in range(0, len(level), 2))
            level = [hashlib.sha256(b"\1" + b"".join(p)).digest() if p[1:] else p[0] for p in pairs]
        (self.root,) = level

    def proof(self, index):
        place = self.order.index(index)
        siblings = ((level, place >> height ^ 1) for height, level in enumerate(self.levels))
        return [level[at] for level, at in siblings if at < len(level)]


class Drop:
    """An airdrop to 11 recipients, among them the first and the last that there can be."""

    def __init__(self, client, mint, hook_accounts=()):
        vm, random = client.vm, Random(0)
        self.client, self.hook_accounts = client, hook_accounts
        indices = [0, 65_535, *range(7, 16)]
        self.shares = {i: (vm.create_wallet(), random.randrange(10**9)) for i in indices}
        self.tree = Tree(self.shares)
        self.total = sum(amount for _, amount in self.shares.values())
        self.sponsor = vm.create_wallet()
        self.purse = tokens.create_account(vm, mint, self.sponsor, 10**12)
        self.common = {"mint": mint, "token_program": vm.account(mint).owner}
        terms = {"number": 1, "root": self.tree.root, "total": self.total, "expires_at": END}
        made = client.create(
            remaining=hook_accounts, **self.common, sponsor=self.sponsor, source=self.purse, **terms
        ).accounts
        self.common["airdrop"], self.vault = made.airdrop, made.vault

    def claim(self, share, **changes):
        recipient, amount = self.shares[share]
        values = {"recipient": recipient, "index": share, "amount": amount}
        values |= {"proof": self.tree.proof(share)} | changes
        return self.client.claim(remaining=self.hook_accounts, **self.common, **values)

    def reclaim(self, **changes):
        values = self.common | {"destination": self.purse} | changes
        return self.client.reclaim(remaining=self.hook_accounts, **values).value


def refused(name):
    return pytest.raises(InstructionError, match=f"^{name}")


@pytest.mark.parametrize(
    ("program", "fee"),
    [(TOKEN_PROGRAM, None), (TOKEN_2022_PROGRAM, None), (TOKEN_2022_PROGRAM, (150, 9_000_000))],
)
def test_everyone_gets_their_share_once(vm, client, program, fee):
    drop = Drop(client, tokens.create_mint(vm, program=program, transfer_fee=fee))
    assert tokens.balance(vm, drop.vault) == drop.total
    rate, maximum = fee or (0, 0)
    for index, (recipient, amount) in drop.shares.items():
        receipt = drop.claim(index)
        arrived = amount - min(-(-amount * rate // 10_000), maximum)
        assert receipt.value == tokens.balance(vm, receipt.accounts.destination) == arrived
        assert (receipt.events[0].recipient, receipt.events[0].received) == (recipient, arrived)
        with refused("AlreadyClaimed"):
            drop.claim(index)
    assert tokens.balance(vm, drop.vault) == 0


def test_a_claim_has_to_match_its_leaf(vm, client):
    drop = Drop(client, tokens.create_mint(vm))
    for changes in (
        {"amount": drop.shares[7][1] + 1},
        {"recipient": drop.shares[8][0]},
        {"index": 6},
        {"proof": drop.tree.proof(7)[:-1]},
        {"proof": drop.tree.proof(9)},
    ):
        with refused("InvalidProof"):
            drop.claim(7, **changes)
    with refused("ConstraintHasOne"):
        drop.claim(7, vault=drop.purse)


def test_the_sponsor_gets_back_what_is_left(vm, client):
    drop = Drop(client, tokens.create_mint(vm))
    claimed = drop.claim(0).value
    with refused("NotExpired"):
        drop.reclaim()
    vm.set_clock(unix_timestamp=END)
    with refused("Expired"):
        drop.claim(7)
    with refused("ConstraintHasOne"):
        drop.reclaim(sponsor=drop.shares[0][0])
    assert drop.reclaim() == drop.total - claimed
    assert vm.account(drop.common["airdrop"]).lamports == 0


def test_a_hook_sees_every_transfer(vm, client, tmp_path):
    (tmp_path / "hook.py").write_text(COUNTING_HOOK)
    hook = Client(vm, tmp_path / "hook.py").address
    mint, tally = tokens.create_mint(vm, transfer_hook=hook), vm.create_account(b"T\0", owner=hook)
    drop = Drop(client, mint, tokens.hook_accounts(vm, mint, writable(tally)))
    assert drop.claim(9).value == drop.shares[9][1]
    vm.set_clock(unix_timestamp=END)
    drop.reclaim()
    assert vm.account(tally).data == b"T\3"


def test_mints_that_could_take_or_block_the_tokens(vm, client):
    for options in {"permanent_delegate": vm.payer}, {"frozen_by_default": True}:
        with refused("MintExtensionNotAllowed"):
            Drop(client, tokens.create_mint(vm, **options))
