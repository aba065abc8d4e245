"""`sbf.testing.fuzz` finds planted faults, shrinks them, and writes them as code."""

import re
from pathlib import Path

import pytest
from hypothesis import strategies as st
from solders.pubkey import Pubkey

from manual import blocks
from sbf.testing import VM, Client, FuzzFailure, fuzz, tokens


@pytest.fixture(scope="module")
def built():
    return Client(VM(), Path(__file__).parent / "inputs" / "till.py")


@pytest.fixture
def client(built):
    client = built.on(VM())
    client.vm.set_clock(unix_timestamp=0)
    return client


def conserved(client, calls):
    tills = client.fetch_all("Till").values()
    assert sum(till.balance for till in tills) == 100 * len(tills)


def owners_stay(client, calls):
    made = [call.receipt.accounts for call in calls if call.name == "create"]
    return all(client.fetch(each.till).owner == each.owner for each in made)


def find(client, invariant, **options):
    """The failure's calls, once its script has been seen to break the invariant."""
    with pytest.raises(FuzzFailure, match=f"'{invariant.__name__}' fails") as caught:
        fuzz(client, invariant, **options)
    assert client.fetch_all("Till") == {}
    exec(caught.value.script, {"client": client, "Pubkey": Pubkey})
    if invariant is conserved:
        with pytest.raises(AssertionError):
            conserved(client, [])
    return [line for line in caught.value.script.splitlines() if not re.match(r"\w+ = ", line)]


def test_a_sound_program_passes_alike_for_a_seed(client):
    options = {"instructions": ["create", "pay"], "sequences": 15}
    report = fuzz(client, conserved, owners_stay, **options)
    assert report.outcomes["pay"]["ok"] and report.outcomes["pay"]["OverflowError"]
    assert report.never_succeeded == []
    assert fuzz(client, conserved, **options) == report != fuzz(client, seed=1, **options)


def test_an_amount_is_shrunk(client):
    calls = find(client, conserved, instructions=["create", "pay", "pay_rounded"])
    assert len(calls) == 3
    assert re.fullmatch(r"client.pay_rounded\(.*till=till_\d.*, amount=7\)", calls[-1])


def test_a_stranger_is_tried(client):
    calls = find(client, owners_stay, instructions=["create", "pay", "claim"])
    assert [line.partition("(")[0] for line in calls] == ["client.create", "client.claim"]


def test_time_passes(client):
    calls = find(client, conserved, instructions=["create", "expire"], max_wait=1000)
    assert "client.vm.set_clock(unix_timestamp=500)" in calls


def test_every_kind_of_argument(client):
    calls = find(client, conserved, instructions=["create", "scribble"], sequences=200)
    assert "'colour': 'BLUE'" in calls[-1] and "more=[0, 0]" in calls[-1]


def test_several_instructions_with_given_values(client):
    values = {"pay.amount": [3], "amount": st.integers(9, 20)}
    calls = find(client, conserved, instructions=["create", ("pay", "pay_rounded")], values=values)
    assert calls[-4] == "client.transact([" and "amount=3" in calls[-3] and "amount=9" in calls[-2]


def test_several_instructions_often_agree_on_an_argument(client):
    tried, simulate = set(), client.vm.simulate

    def note(instructions):
        tried.add(tuple(each.data[8:] for each in instructions))
        return simulate(instructions)

    client.vm.simulate = note
    fuzz(client, instructions=["create", ("pay", "pay")], sequences=10)
    pairs = [amounts for amounts in tried if len(amounts) == 2]
    assert len(pairs) / 4 < sum(first == second for first, second in pairs) < len(pairs)


def test_a_fault_needs_no_invariant(client):
    client.vm.set_limits(50_000)
    with pytest.raises(FuzzFailure, match=r"(?s)the program faults: exceeded CUs.*client.spin"):
        fuzz(client, instructions=["create", "spin"])


def test_a_campaign_that_tests_nothing_fails(client):
    with pytest.raises(FuzzFailure, match="no transaction succeeded"):
        fuzz(client, conserved, instructions=["pay"], sequences=3)
    with pytest.raises(FuzzFailure, match="before the first transaction"):
        fuzz(client, lambda client, calls: False)
    with pytest.raises(TypeError, match="no fuzzed instruction has an account or argument 'amout'"):
        fuzz(client, values={"amout": [1]})


def test_token_accounts_are_matched_up(root):
    escrow = Client(VM(), root / "examples" / "escrow" / "escrow.py")
    vm = escrow.vm
    mints = [tokens.create_mint(vm) for _ in range(2)]
    for wallet in [vm.create_wallet() for _ in range(2)]:
        for mint in mints:
            tokens.create_account(vm, mint, wallet, 10**6)
    terms = {"offered": [5], "wanted": [7], "min_offered": [5], "max_wanted": [7]}
    assert fuzz(escrow, values=terms, sequences=15, wallets=0).never_succeeded == []


def test_the_example_in_the_manual(root, monkeypatch):
    [example] = blocks("docs/fuzzing.md", "python")
    monkeypatch.chdir(root / "examples" / "counter")
    module = {}
    exec(example, module)
    module["test_any_sequence"]()
