"""Typical calls of the examples `lending`, `clmm` and `airdrop`, and where their cost lies."""

import hashlib
import struct
from collections.abc import Callable, Iterator
from pathlib import Path

from solders.instruction import Instruction
from solders.pubkey import Pubkey

from sbf.testing import VM, Client, tokens, writable

EXAMPLES = Path(__file__).resolve().parents[1] / "examples"
PYTH = Pubkey.from_string("rec5EKMGg6MxZYaMdyBfgwp4d5rB9T1VQH5pJv5LtFJ")
WEALTH = 10**15
# Each call is measured and run before the next is asked for.
Calls = Iterator[tuple[str, list[Instruction]]]


def lending(client: Client) -> Calls:
    vm, oracle = client.vm, client.vm.new_address()

    def publish(dollars: int, now: int) -> None:
        message = struct.pack("<32x?32xqQiq33x", True, dollars * 10**8, 10**6, -8, now)
        vm.create_account(bytes.fromhex("22f123639d7ef4cd") + message, owner=PYTH, address=oracle)
        vm.set_clock(unix_timestamp=now)

    publish(100, 0)
    user, mints = vm.create_wallet(), [tokens.create_mint(vm, decimals=n) for n in (6, 9)]
    dollars, coins = (tokens.create_account(vm, mint, user, WEALTH) for mint in mints)
    terms = {"borrow_limit": 7000, "liquidation_limit": 8000, "liquidation_bonus": 500}
    terms |= {"flash_fee": 9, "rate_at_kink": 800, "max_rate": 15_000}
    market = client.create_market(
        admin=vm.payer, mint=mints[0], collateral_mint=mints[1], oracle=oracle, terms=terms
    ).accounts.market
    position = client.open_position(owner=user, market=market).accounts.position

    def call(name: str, **values: object) -> list[Instruction]:
        return [client.instruction(name, (), owner=user, market=market, **values)]

    yield "lend", call("lend", position=position, wallet=dollars, amount=10**12)
    yield "pledge", call("pledge", position=position, wallet=coins, amount=10**13)
    yield "borrow", call("borrow", position=position, wallet=dollars, amount=6 * 10**11)
    publish(100, 3600)
    yield "repay, an hour later", call("repay", position=position, wallet=dollars, amount=10**9)
    publish(70, 3612)
    wallets = {"wallet": dollars, "collateral_wallet": coins}
    yield "liquidate", call("liquidate", position=position, **wallets, amount=10**11, min_seized=1)
    loan = {"wallet": dollars, "amount": 10**11}
    yield "flash loan", call("flash_borrow", **loan) + call("flash_repay", **loan, borrow_index=0)


def clmm(client: Client) -> Calls:
    vm, user = client.vm, client.vm.create_wallet()
    a, b = sorted((tokens.create_mint(vm), tokens.create_mint(vm)), key=bytes)
    # A price of 150, which is tick 50,108.
    root = 225_925_824_362_000_000_000
    made = client.create_pool(
        payer=user, mint_a=a, mint_b=b, spacing=10, fee=30, root=root
    ).accounts
    common = {"payer": user, "pool": made.pool}
    arrays = [
        writable(client.create_tick_array(**common, number=n).accounts.array) for n in (78, 77)
    ]
    trade = {"owner": user, "pool": made.pool, "vault_a": made.vault_a, "vault_b": made.vault_b}
    trade["wallet_a"], trade["wallet_b"] = (
        tokens.create_account(vm, m, user, WEALTH) for m in (a, b)
    )

    def add(lower: int, upper: int) -> list[Instruction]:
        position = client.open_position(**common, lower=lower, upper=upper).accounts.position
        values = {"position": position, "change": 10**13, "min_a": -WEALTH, "min_b": -WEALTH}
        return [client.instruction("change_liquidity", arrays, trade=trade, **values)]

    def swap(amount: int) -> list[Instruction]:
        values = {"pays_a": True, "amount": amount, "min_out": 1, "limit": 1 << 64}
        return [client.instruction("swap", arrays, trade=trade, **values)]

    yield "add liquidity", add(49_300, 50_500)
    for lower in 50_000, 49_950, 49_850:
        client.transact(add(lower, 50_400))
    yield "swap", swap(10**8)
    yield "swap across 3 ticks", swap(4 * 10**10)
    assert 49_300 < client.fetch(made.pool).tick < 49_850


def airdrop(client: Client) -> Calls:
    vm, user = client.vm, client.vm.create_wallet()
    mint = tokens.create_mint(vm, transfer_fee=(100, 10**9))
    common = {"mint": mint, "token_program": tokens.TOKEN_2022_PROGRAM}
    proof = [hashlib.sha256(bytes([level])).digest() for level in range(16)]
    root = hashlib.sha256(struct.pack("<xH32sQ", 7, bytes(user), 10**6)).digest()
    for sibling in proof:
        root = hashlib.sha256(b"\1" + min(root, sibling) + max(root, sibling)).digest()
    source = tokens.create_account(vm, mint, user, WEALTH)
    terms = {"number": 0, "root": root, "total": 10**12, "expires_at": 2**40}
    create = client.instruction("create", (), **common, sponsor=user, source=source, **terms)
    yield "create", [create]
    share = {"airdrop": create.accounts[1].pubkey, "index": 7, "amount": 10**6, "proof": proof}
    yield "claim, 16 levels", [client.instruction("claim", (), **common, recipient=user, **share)]


WORKLOADS: list[Callable[[Client], Calls]] = [lending, clmm, airdrop]


def measure() -> list[dict[str, object]]:
    rows: list[dict[str, object]] = []
    for workload in WORKLOADS:
        name = workload.__name__
        client = Client(VM(), EXAMPLES / name / f"{name}.py")
        size = len(client.vm.programs[client.address].contents)
        for title, instructions in workload(client):
            row: dict[str, object] = {"Instruction": f"{name}, {title}"}
            if len(instructions) == 1:
                (call,) = instructions
                profile = client.vm.profile(call.program_id, call.data, call.accounts)
                assert profile.outcome.ok, profile.outcome
                calls, syscalls = sum(profile.cpis.values()), sum(profile.syscalls.values())
                own = profile.total - calls - syscalls
                row |= {"CU": profile.total, "Calls": calls, "Syscalls": syscalls, "Own code": own}
            else:
                row["CU"] = client.transact(instructions).compute_units
            rows.append(row | {"Bytes": size})
    return rows
