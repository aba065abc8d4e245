"""The Instructions sysvar, the guard against calls from programs, and the cluster's sysvars."""

import json
from random import Random

import pytest
from solders.epoch_rewards import EpochRewards
from solders.epoch_schedule import EpochSchedule
from solders.hash import Hash
from solders.instruction import Instruction
from solders.system_program import transfer

import sbf
from sbf.testing import Client, InstructionError, signer


@pytest.fixture
def watcher(install):
    return install("watcher")


def payment(source, destination, lamports):
    return transfer({"from_pubkey": source, "to_pubkey": destination, "lamports": lamports})


def varied(watcher, **changes):
    values = {"name": "Zoë", "numbers": [3, 400], "limit": None, "blob": b"abc", "last": True}
    return watcher.instruction("varied", **values | {"first": watcher.vm.payer} | changes)


def test_the_listing_is_the_transaction(watcher):
    a, b, c = (watcher.vm.create_wallet() for _ in range(3))
    sent = [payment(a, b, 7), watcher.instruction("survey"), varied(watcher, first=signer(c))]
    expected = ["1 of 3"]
    for each in sent:
        expected.append(f"{each.program_id} {len(each.data)} {sum(each.data)}")
        expected += [f"{m.pubkey} {m.is_signer} {m.is_writable}" for m in each.accounts]
    assert watcher.transact(sent).outcome.messages == expected


def test_indices_and_the_address_are_checked(watcher):
    first = payment(watcher.vm.payer, other := watcher.vm.create_wallet(), 1)
    assert watcher.transact([first, watcher.instruction("peek", index=0, account=1)]).value == other
    for index, account in (2, 0), (0, 2):
        with pytest.raises(InstructionError, match=r"^IndexError"):
            watcher.transact([first, watcher.instruction("peek", index=index, account=account)])
    with pytest.raises(InstructionError, match=r"^AccountSysvarMismatch"):
        watcher.survey(instructions=watcher.vm.create_account(bytes(200)))


def test_typed_decoding(watcher):
    payer, other = watcher.vm.payer, watcher.vm.create_wallet()
    full = varied(watcher, second=other, limit=2**64 - 1, numbers=[], last=False)
    sent = [
        payment(payer, other, 1),
        watcher.instruction("look_ahead"),
        watcher.instruction("guarded"),
        varied(watcher),
        payment(other, payer, 99),
        Instruction(watcher.address, full.data + b"tail", full.accounts),
    ]
    assert watcher.transact(sent).outcome.messages == [
        *(f"{payer} None Zoë 403 None", "3 True 0"),
        f"{other} pays {payer} 99",
        *(f"{payer} {other} Zoë 0 {2**64 - 1}", "3 False 4"),
    ]


def test_groups_and_a_bound_program(watcher, tmp_path, tool):
    (tmp_path / "watcher.json").write_text(json.dumps(watcher.idl))
    assert tool("sbf", "bind", "watcher.json", "-o", "bound_watcher.py").returncode == 0
    (tmp_path / "spy.py").write_text("""
from bound_watcher import grouped
from sbf import Program, log
from sbf.introspection import Instructions
program = Program("Spy1111111111111111111111111111111111111111")
@program.instruction
def spy(instructions: Instructions) -> None:
    for instruction in instructions:
        if call := instruction.decode(grouped):
            log(f"{call.pair.left} {call.pair.right} {call.last} {call.words[1]} {call.count}")
""")
    spy = Client(watcher.vm, tmp_path / "spy.py")
    a, b, c = (watcher.vm.new_address() for _ in range(3))
    sent = [
        watcher.instruction("look_ahead"),
        watcher.instruction("grouped", pair={"left": a, "right": b}, last=c, words=[0, 7], count=1),
        watcher.instruction("grouped", pair={"left": b}, last=a, words=[0, 8, 0], count=2),
        spy.instruction("spy"),
    ]
    assert spy.transact(sent).outcome.messages == [f"{a} {b} {c} 7 1", f"{b} None {a} 8 2"] * 2


def test_a_malformed_call_is_a_named_error(watcher):
    whole = varied(watcher, limit=5)

    def error(data, accounts):
        damaged = Instruction(watcher.address, data, accounts)
        outcome = watcher.vm.send([watcher.instruction("look_ahead"), damaged])
        assert outcome.failed_instruction == 0
        return watcher.error_name(outcome)

    cuts = [whole.data[:length] for length in range(8, len(whole.data))]
    for data in *cuts, whole.data[:-1] + b"\2":
        assert error(data, whole.accounts) == "InstructionDidNotDeserialize"
    assert error(whole.data, whole.accounts[:1]) == "AccountNotEnoughKeys"


def test_only_an_instruction_can_be_decoded(build_text):
    text = """
from sbf import Program, kernel
from sbf.introspection import Instructions
program = Program("Watch11111111111111111111111111111111111111")
@kernel
def helper() -> None: pass
@program.instruction
def f(instructions: Instructions) -> None:
    instructions[0].decode(helper)
"""
    with pytest.raises(sbf.CompileError, match=r"wrong.py:9:5: error: this is no instruction"):
        build_text(text, "wrong.py")


def test_a_call_from_a_program_is_refused(watcher):
    watcher.guarded()
    with pytest.raises(InstructionError, match=r"^CalledByProgram"):
        watcher.relay()


def test_the_cluster(watcher):
    svm, parent = watcher.vm.svm, bytes(range(32))
    svm.set_epoch_schedule(EpochSchedule(1000))
    svm.set_epoch_rewards(EpochRewards(1, 2, Hash(parent), 2**100, 5, 6, True))
    svm.set_last_restart_slot(77)
    schedule, rewards, restart = watcher.cluster().value
    assert dict(schedule) == {name: getattr(svm.get_epoch_schedule(), name) for name in schedule}
    assert [*dict(rewards).values(), restart] == [1, 2, list(parent), 2**100, 5, 6, True, 77]


def test_slot_hashes(watcher):
    random = Random(0)
    slots = sorted(random.sample(range(1000, 1600), 512), reverse=True)
    hashes = {slot: list(random.randbytes(32)) for slot in slots}
    watcher.vm.svm.set_slot_hashes([(slot, Hash(bytes(digest))) for slot, digest in hashes.items()])
    for slot in 0, 2**64 - 1, *range(990, 1610):
        assert watcher.hash_of(slot=slot).value == hashes.get(slot)
    for age in 0, 511:
        assert dict(watcher.recent(age=age).value) == {
            "slot": slots[age],
            "hash": hashes[slots[age]],
        }
    with pytest.raises(InstructionError, match=r"^IndexError"):
        watcher.recent(age=512)
