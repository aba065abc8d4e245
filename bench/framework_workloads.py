"""The programs by which frameworks compare themselves, and a transaction for each instruction.

Keys are chosen so that each address is found at the first bump tried.
"""

import hashlib
import struct
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from solders.instruction import AccountMeta
from solders.pubkey import Pubkey

from sbf.testing import SYSTEM_PROGRAM, VM, Profile, signer, writable

TOKEN = Pubkey.from_string("TokenkegQfeZyiNwAJbNbGKPFXCWuBvf9Ss623VQ5DA")
SOL = 10**9
Costs = Iterator[tuple[str, Profile]]
Accounts = list[Pubkey | AccountMeta]


class Chain:
    """A VM with one program in it."""

    def __init__(self, program: bytes, address: str) -> None:
        self.vm = VM()
        self.program = self.vm.load(program, Pubkey.from_string(address))

    def call(self, data: bytes, accounts: Accounts) -> Profile:
        profile = self.vm.profile(self.program, data, accounts)
        assert profile.outcome.ok, profile.outcome
        return profile

    def user_with(self, *roles: bytes) -> list[Pubkey]:
        """A funded user, and a chain of addresses, each derived from the one before."""
        while True:
            keys, bumps = [self.vm.new_address()], set()
            for role in roles:
                key, bump = Pubkey.find_program_address([role, bytes(keys[-1])], self.program)
                keys.append(key)
                bumps.add(bump)
            if bumps <= {255}:
                self.vm.create_account(address=keys[0], lamports=10 * SOL)
                return keys

    def mint(self) -> Pubkey:
        return self.vm.create_account(struct.pack("<36xQBB36x", SOL, 6, 1), owner=TOKEN)

    def tokens(self, mint: Pubkey, owner: Pubkey, amount: int) -> Pubkey:
        data = struct.pack("<32s32sQ36xB56x", bytes(mint), bytes(owner), amount, 1)
        return self.vm.create_account(data, owner=TOKEN)

    def balance(self, account: Pubkey) -> int:
        return int.from_bytes(self.vm.account(account).data[64:72], "little")


def paying(address: Pubkey) -> AccountMeta:
    return signer(address, writable=True)


def with_amount(tag: int, amount: int) -> bytes:
    return struct.pack("<BQ", tag, amount)


def counter(chain: Chain) -> Costs:
    (payer,) = chain.user_with()
    address, bump = Pubkey.find_program_address([b"counter"], chain.program)
    data = hashlib.sha256(b"global:create").digest()[:8]
    yield "create", chain.call(data, [paying(payer), writable(address), SYSTEM_PROGRAM])
    assert chain.vm.account(address).data[8:] == struct.pack("<QB7x", 42, bump)


def vault(chain: Chain) -> Costs:
    user, address = chain.user_with(b"vault")
    accounts: Accounts = [paying(user), writable(address), SYSTEM_PROGRAM]
    yield "deposit", chain.call(with_amount(0, 3 * SOL), accounts)
    yield "withdraw", chain.call(with_amount(1, SOL), accounts)
    assert chain.vm.account(address).lamports == 2 * SOL


def multisig(chain: Chain) -> Costs:
    creator, config, funds = chain.user_with(b"multisig", b"vault")
    members = [signer(chain.vm.new_address()) for _ in range(2)]
    recipient = chain.vm.new_address()
    owning: Accounts = [paying(creator), writable(config)]
    yield "create", chain.call(b"\0\2", [*owning, SYSTEM_PROGRAM, *members])
    accounts: Accounts = [paying(creator), config, writable(funds), SYSTEM_PROGRAM]
    yield "deposit", chain.call(with_amount(1, 3 * SOL), accounts)
    yield "set label", chain.call(b"\2\x0e\0\0\0bench-multisig", owning)
    assert b"bench-multisig" in chain.vm.account(config).data
    accounts = [config, creator, writable(funds), writable(recipient), SYSTEM_PROGRAM, *members]
    yield "execute", chain.call(with_amount(3, SOL), accounts)
    assert chain.vm.account(recipient).lamports == SOL


def escrow(chain: Chain) -> Costs:
    """Every token account that an instruction may create is created by it."""
    maker, offer = chain.user_with(b"escrow")
    (taker,) = chain.user_with()
    mint_a, mint_b = chain.mint(), chain.mint()
    programs = [TOKEN, SYSTEM_PROGRAM]

    def make(maker_b: Pubkey, locked: Pubkey) -> Profile:
        tokens = [writable(chain.tokens(mint_a, maker, 100)), paying(maker_b), paying(locked)]
        accounts: Accounts = [paying(maker), writable(offer), mint_a, mint_b, *tokens, *programs]
        return chain.call(struct.pack("<BQQ", 0, 100, 70), accounts)

    maker_a, maker_b, taker_a, first, second = (chain.vm.new_address() for _ in range(5))
    yield "make", make(maker_b, first)
    chain.vm.create_account(address=maker_b, lamports=0)
    taker_b = chain.tokens(mint_b, taker, 70)
    tokens = [paying(taker_a), writable(taker_b), paying(maker_b), writable(first)]
    accounts: Accounts = [
        paying(taker),
        writable(offer),
        writable(maker),
        mint_a,
        mint_b,
        *tokens,
        *programs,
    ]
    yield "take", chain.call(b"\1", accounts)
    assert (chain.balance(taker_a), chain.balance(maker_b)) == (100, 70)
    make(maker_b, second)
    accounts = [
        paying(maker),
        writable(offer),
        mint_a,
        paying(maker_a),
        writable(second),
        *programs,
    ]
    yield "refund", chain.call(b"\2", accounts)
    assert chain.balance(maker_a) == 100


def oracle(chain: Chain) -> Costs:
    publisher = Pubkey.from_string("Pub1isher1111111111111111111111111111111111")
    feed = chain.vm.create_account(b"\1" + bytes(16), owner=chain.program)
    update = struct.pack("<QQ", 1, 12345)
    yield "update", chain.call(b"\0" + update, [signer(publisher), writable(feed)])
    assert chain.vm.account(feed).data == b"\1" + update


@dataclass(frozen=True)
class Framework:
    run: Callable[[Chain], Costs]
    peer: str
    """The framework with the fewest compute units published."""
    compute_units: tuple[int, ...]
    size: int


FRAMEWORKS = [
    Framework(counter, "Anchor v2", (1_381,), 6_440),
    Framework(vault, "Quasar", (1_556, 1_600), 6_600),
    Framework(multisig, "Anchor v2", (3_016, 1_613, 469, 2_170), 30_976),
    # These were measured when the Token program cost far more.
    Framework(escrow, "Quasar", (21_035, 29_256, 16_942), 44_320),
    Framework(oracle, "Doppler, with fewer checks", (21,), 464),
]
