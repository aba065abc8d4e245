"""Records what the examples' accounts and IDLs look like, for later compilers to be held to.

    build/bin/python test/compatibility/recording.py NAME...

runs the tests of those examples and keeps, for each instruction, the first transaction that
succeeds. Record again only when an example's source changes, never to make a compiler pass.
"""

import base64
import json
import sys
import zlib
from pathlib import Path
from unittest import mock

import pytest
from solders.instruction import AccountMeta, Instruction
from solders.pubkey import Pubkey

import sbf
from sbf.testing import VM
from sbf.testing.loader import LOADER

RECORDED = Path(__file__).parent / "recorded"
EXAMPLES = Path(__file__).parents[2] / "examples"
CLOCK = ("slot", "epoch", "unix_timestamp")
SYSVAR_OWNER = Pubkey.from_string("Sysvar1111111111111111111111111111111111111")


def source_of(name):
    return EXAMPLES / name / f"{name}.py"


def pack(data):
    """Hexadecimal, which shows a layout, unless the account is a large table."""
    if len(data) <= 1024:
        return data.hex()
    return "zlib:" + base64.b64encode(zlib.compress(data, 9)).decode()


def unpack(text):
    if text.startswith("zlib:"):
        return zlib.decompress(base64.b64decode(text.removeprefix("zlib:")))
    return bytes.fromhex(text)


def write_instruction(instruction):
    accounts = [
        f"{meta.pubkey}:{'w' * meta.is_writable}{'s' * meta.is_signer}"
        for meta in instruction.accounts
    ]
    return {
        "program": str(instruction.program_id),
        "data": instruction.data.hex(),
        "accounts": accounts,
    }


def read_instruction(entry):
    metas = [
        AccountMeta(Pubkey.from_string(key), "s" in flags, "w" in flags)
        for key, flags in (account.split(":") for account in entry["accounts"])
    ]
    return Instruction(Pubkey.from_string(entry["program"]), bytes.fromhex(entry["data"]), metas)


def results_of(outcome):
    """What clients decode, apart from accounts."""
    return [line for line in outcome.logs if line.startswith(("Program data", "Program return"))]


def snapshot(vm, instructions):
    keys = dict.fromkeys(meta.pubkey for each in instructions for meta in each.accounts)
    return {
        str(key): {"owner": str(found.owner), "lamports": found.lamports, "data": pack(found.data)}
        for key in keys
        if (found := vm.account(key)).lamports
        and not found.executable
        and found.owner not in (SYSVAR_OWNER, LOADER)
    }


def record(name):
    idl = sbf.compile(source_of(name), emit="idl").idl
    tags = {bytes(entry["discriminator"]): entry["name"] for entry in idl["instructions"]}
    transactions = {}
    send = VM.send

    def watch(vm, instructions):
        label = " ".join(
            called
            for each in instructions
            for tag, called in tags.items()
            if str(each.program_id) == idl["address"] and each.data.startswith(tag)
        )
        keys = {each.program_id for each in instructions}
        keys |= {meta.pubkey for each in instructions for meta in each.accounts}
        needs_others = any(str(key) != idl["address"] for key in keys & vm.programs.keys())
        if not label or label in transactions or needs_others:
            return send(vm, instructions)
        before, clock = snapshot(vm, instructions), vm.svm.get_clock()
        outcome = send(vm, instructions)
        if outcome.ok:
            after = snapshot(vm, instructions).items()
            transactions[label] = {
                "clock": {field: getattr(clock, field) for field in CLOCK},
                "instructions": [write_instruction(each) for each in instructions],
                "before": before,
                "after": {k: v["data"] for k, v in after if v["owner"] == idl["address"]},
                "results": results_of(outcome),
            }
        return outcome

    with mock.patch.object(VM, "send", watch):
        if pytest.main(["-q", "-k", "mainnet", str(EXAMPLES / name)]):
            sys.exit(f"the tests of {name} fail")
    for suffix, contents in ("idl", idl), ("transactions", transactions):
        (RECORDED / f"{name}.{suffix}.json").write_text(json.dumps(contents, indent=1) + "\n")


if __name__ == "__main__":
    for argument in sys.argv[1:]:
        record(argument)
