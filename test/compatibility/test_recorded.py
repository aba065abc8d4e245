"""Today's compiler builds the examples so that what an earlier one stored still means the same."""

import json

import pytest
from solders.pubkey import Pubkey

import sbf
from compatibility import recording
from sbf.testing import VM

NAMES = sorted(path.name.partition(".")[0] for path in recording.RECORDED.glob("*.idl.json"))


@pytest.mark.parametrize("name", NAMES)
def test_recorded_transactions_leave_the_recorded_bytes(name):
    recorded_idl = recording.RECORDED / f"{name}.idl.json"
    output = sbf.compile(recording.source_of(name), compatible_with=recorded_idl)
    assert output.warnings == ""
    transactions = json.loads((recording.RECORDED / f"{name}.transactions.json").read_text())
    assert transactions
    for label, recorded in transactions.items():
        vm = VM()
        vm.load(output, Pubkey.from_string(json.loads(recorded_idl.read_text())["address"]))
        vm.set_clock(**recorded["clock"])
        for key, account in recorded["before"].items():
            vm.create_account(
                recording.unpack(account["data"]),
                owner=Pubkey.from_string(account["owner"]),
                lamports=account["lamports"],
                address=Pubkey.from_string(key),
            )
        outcome = vm.send([recording.read_instruction(each) for each in recorded["instructions"]])
        assert outcome.ok, (label, outcome)
        assert recording.results_of(outcome) == recorded["results"], label
        for key, data in recorded["after"].items():
            assert vm.account(Pubkey.from_string(key)).data == recording.unpack(data), label
