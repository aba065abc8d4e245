"""Random instructions on random account lists, against the rules as the manual states them.

Each instruction gets its own parser, which guesses lengths and repeats. These lists defeat the
guesses.
"""

from dataclasses import dataclass
from random import Random

import pytest
from solders.instruction import AccountMeta

from sbf.testing import SYSTEM_PROGRAM, VM, Client

HEADER = """\
from typing import Annotated, Literal
from sbf import Account, Mut, Program, Remaining, Signer, SystemAccount, Vec, u8, u64, unchecked

program = Program("Random1111111111111111111111111111111111111")

@program.account(discriminator=b"S")
class Small(Account):
    count: u64

@program.account(discriminator=b"LL")
class Listed(Account):
    items: Vec[u8, Literal[5]]
    count: u64
"""
CONTENTS = {"Small": b"S" + bytes(8), "Listed": b"LL\x02\0\0\0ab" + bytes(11)}
KINDS = ("Account", "Signer", "SystemAccount", *CONTENTS)
INSTRUCTIONS = 8
CALLS = 150


@dataclass
class Parameter:
    name: str
    kind: str
    mutable: bool
    optional: bool

    def __str__(self):
        type = (f"Mut[{self.kind}]" if self.mutable else self.kind) + " | None" * self.optional
        return f"{self.name}: Annotated[{type}, unchecked.untied('a test')]"

    @property
    def counts(self):
        return self.mutable and self.kind in CONTENTS


def write_instruction(number, parameters, remaining):
    """It counts in the accounts that it may change, and returns a digest of all that it sees."""
    declared = [*map(str, parameters), *["rest: Remaining"] * remaining, "digest: u64"]
    lines = [f"@program.instruction\ndef run{number}({', '.join(declared)}) -> u64:"]
    mix = "digest = (digest * 31 + {0}.lamports + {0}.data_length) % 2**64"
    for parameter in parameters:
        lines += [f"    if {parameter.name} is not None:", f"        {mix.format(parameter.name)}"]
        lines += [f"        {parameter.name}.count += 1"] * parameter.counts
    lines += ["    for other in rest:", f"        {mix.format('other')}"] * remaining
    return "\n".join([*lines, "    return digest\n"])


def make_accounts(vm, program, random):
    """Accounts, each with the kinds that it is."""
    kinds = {}

    def add(data, owner, *more):
        lamports = 10**9 + random.getrandbits(30)
        kinds[vm.create_account(data, owner=owner, lamports=lamports)] = {
            "Account",
            "Signer",
            *more,
        }

    for length in (0, 0, 0, 0, 1, 7, 8, 9, 300):
        add(bytes(length), SYSTEM_PROGRAM, "SystemAccount")
    for kind, data in CONTENTS.items():
        for extra in (0, 0, 0, 0, 1, 7, 8, 1000):
            add(data + bytes(extra), program, kind)
        add(data[:-4], program)
        add(data, vm.new_address())
    return kinds


def is_allowed(parameters, metas, kinds, program):
    if len(metas) < len(parameters):
        return False
    present = [
        (parameter, meta.pubkey)
        for parameter, meta in zip(parameters, metas, strict=False)
        if not (parameter.optional and meta.pubkey == program)
    ]
    for parameter, key in present:
        # A transaction gives an account the same flags wherever it appears.
        same = [meta for meta in metas if meta.pubkey == key]
        others = [other for other, its in present if its == key and other is not parameter]
        if (
            parameter.kind not in kinds[key]
            or (parameter.kind == "Signer" and not any(meta.is_signer for meta in same))
            or (parameter.mutable and not any(meta.is_writable for meta in same))
            or (parameter.mutable and any(o.mutable or o.kind in CONTENTS for o in others))
        ):
            return False
    return True


def make_metas(random, parameters, kinds, program):
    metas = []
    for parameter in parameters:
        suitable = [key for key in kinds if parameter.kind in kinds[key]]
        repeated = [meta.pubkey for meta in metas if meta.pubkey in suitable]
        keys = random.choices([suitable, repeated or suitable, list(kinds)], [20, 6, 1])[0]
        signs, writes = (
            random.random() < (0.97 if needed else 0.2)
            for needed in (parameter.kind == "Signer", parameter.mutable)
        )
        if parameter.optional and random.random() < 0.3:
            metas.append(AccountMeta(program, False, False))
        else:
            metas.append(AccountMeta(random.choice(keys), signs, writes))
    for _ in range(random.choice((0, 0, 1, 4))):
        keys = random.choice(([meta.pubkey for meta in metas], None)) or list(kinds)
        metas.append(AccountMeta(random.choice(keys), False, False))
    return metas[:-1] if random.random() < 0.05 else metas


@pytest.mark.parametrize("level", ["0", "2"])
def test_random_account_lists(tmp_path, fuzz_scale, level):
    for seed in range(fuzz_scale):
        random = Random(f"{level} {seed}")
        instructions = [
            (
                [
                    Parameter(
                        f"a{i}", random.choice(KINDS), random.random() < 0.5, random.random() < 0.2
                    )
                    for i in range(random.randint(0, 7))
                ],
                random.random() < 0.3,
            )
            for _ in range(INSTRUCTIONS)
        ]
        source = HEADER + "".join(
            write_instruction(n, *item) for n, item in enumerate(instructions)
        )
        (tmp_path / "case.py").write_text(source)
        client = Client(VM(random.choice(("mainnet", "all"))), tmp_path / "case.py", opt=level)
        kinds = make_accounts(client.vm, client.address, random)
        accepted = sum(
            try_call(client, random, kinds, number, *instruction)
            for number, instruction in enumerate(instructions)
            for _ in range(CALLS)
        )
        assert 0.2 < accepted / (INSTRUCTIONS * CALLS) < 1


def try_call(client, random, kinds, number, parameters, remaining):
    vm, program = client.vm, client.address
    metas = make_metas(random, parameters, kinds, program)
    data = bytes(client.idl["instructions"][number]["discriminator"]) + bytes(8)
    if not is_allowed(parameters, metas, kinds | {program: {"Account"}}, program):
        outcome = vm.invoke(program, data, metas)
        assert not outcome.ok and outcome.code is not None, (parameters, metas, outcome)
        return False

    named = [(p, m.pubkey) for p, m in zip(parameters, metas, strict=False) if m.pubkey != program]
    seen = [key for _, key in named] + [
        meta.pubkey for meta in metas[len(parameters) :] if remaining
    ]
    digest = 0
    for account in map(vm.account, seen):
        digest = (digest * 31 + account.lamports + len(account.data)) % 2**64
    counts = {key: client.fetch(key).count + p.counts for p, key in named if p.kind in CONTENTS}
    outcome = vm.invoke(program, data, metas)
    assert outcome.return_data == digest.to_bytes(8, "little"), (parameters, metas, outcome)
    assert {key: client.fetch(key).count for key in counts} == counts
    return True
