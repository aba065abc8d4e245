"""Groups of accounts: in the language, the IDL and the test client."""

from pathlib import Path

import pytest
from solders.pubkey import Pubkey

import sbf
from sbf.testing import Client, InstructionError

MARKET = Path(__file__).parent / "inputs" / "market.py"


@pytest.mark.parametrize("opt", ["0", "2"])
def test_each_group_keeps_its_own_constraints(vm, opt):
    client = Client(vm, MARKET, opt=opt)

    def derive(*seeds):
        return Pubkey.find_program_address([bytes(seed) for seed in seeds], client.address)[0]

    ann, bob = vm.create_wallet(), vm.create_wallet()
    stalls = [client.open(new={"owner": owner}).accounts.new.stall for owner in (ann, bob)]
    assert stalls == [derive(b"stall", owner) for owner in (ann, bob)]
    tills = [
        vm.create_account(lamports=10**9, address=derive(b"till", each)) for each in (ann, bob)
    ]

    deal = {"buyer": {"owner": ann}, "seller": {"stall": stalls[1]}}
    assert client.trade(deal=deal, lamports=5).value is False
    assert client.trade(deal=deal | {"witness": vm.create_wallet()}, lamports=5).value is True
    assert [vm.account(till).lamports - 10**9 for till in tills] == [-10, 10]
    assert [client.fetch(stall).sales for stall in stalls] == [0, 2]

    other = vm.create_wallet()
    for seller, error in [
        ({"owner": ann}, "ConstraintDuplicateMutableAccount"),
        ({"owner": other, "stall": stalls[1]}, "ConstraintSeeds"),
        ({"owner": bob, "till": other}, "ConstraintSeeds"),
    ]:
        with pytest.raises(InstructionError, match=f"^{error}"):
            client.trade(deal=deal | {"seller": seller}, lamports=5)

    receipt = client.inspect(rented={"stall": stalls[1]}, number=3)
    assert (receipt.value, receipt.accounts.owner) == (2, bob)
    assert receipt.accounts.rented.shelf == derive(b"shelf", stalls[1], bob, b"\3")
    with pytest.raises(InstructionError, match=r"^ConstraintHasOne"):
        client.inspect(rented={"stall": stalls[1]}, owner=ann, number=3)
    with pytest.raises(TypeError, match=r"no account or argument 'rented\.stal'"):
        client.inspect(rented={"stal": stalls[1]}, number=3)


def test_the_idl_nests_groups_as_anchor_does():
    opening, trade, inspect = sbf.compile(MARKET, emit="idl").idl["instructions"]
    seeds = [{"kind": "const", "value": list(b"stall")}, {"kind": "account", "path": "owner"}]
    assert opening["accounts"][0] == {
        "name": "new",
        "accounts": [
            {"name": "owner", "signer": True, "writable": True},
            {"name": "stall", "writable": True, "pda": {"seeds": seeds}},
        ],
    }
    buyer, seller, witness = trade["accounts"][0]["accounts"]
    assert buyer["accounts"] == seller["accounts"] and witness["optional"]
    assert buyer["accounts"][0]["relations"] == ["stall"]
    shelf = inspect["accounts"][0]["accounts"][1]
    assert "pda" not in shelf
    paths = [seed.get("path") for seed in shelf["qualified_pda"]["seeds"]]
    assert paths == [None, "rented.stall", "owner", "number"]


@pytest.mark.parametrize(
    ("before", "after", "message"),
    [
        ("    seller: Trader\n", "    seller: Trader\n    n: u8\n", "make 'deal.n' a parameter"),
        ("deal: Deal,", "deal: Deal | None,", r"put '\| None' on the accounts in it"),
        ("deal: Deal,", "deal: Mut[Deal],", "put 'Mut' on the accounts in it"),
        ('look on")]', 'look on")] = None', "'deal.witness' cannot have a default"),
        ('"rented.stall.sales"', '"rented"', "'rented' is no account of the group"),
        ('Annotated[Mut[SystemAccount], seeds(b"till", "owner")]', "Signer", "declare 'deal.buyer"),
        ("    shelf:", "    spare: Stall\n    shelf:", "nothing ties 'rented.spare'"),
        ("number: u8,\n) -> u64", "number: u8,\n) -> Rented", "cannot return accounts"),
        ("    owner: Account,", "    owner: Account, rented_stall: Account,", "clients would know"),
    ],
)
def test_refused(tmp_path, before, after, message):
    (tmp_path / "market.py").write_text(MARKET.read_text().replace(before, after))
    with pytest.raises(sbf.CompileError, match=rf"market.py:\d+:\d+: error: .*({message})"):
        sbf.compile(tmp_path / "market.py", emit="kernel")
