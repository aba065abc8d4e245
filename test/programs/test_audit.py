"""`sbf audit` lists an instruction's checks, its waivers and its signed arithmetic."""

import json
import re

import pytest

import sbf
from manual import blocks

SOURCE = """\
from typing import Annotated
from sbf import *
from sbf import system, token, unchecked
from sbf.fixed import Round, Wad

program = Program("Bank111111111111111111111111111111111111111")

class Frozen(Exception): ...

@program.account
class Pool(Account):
    admin: Pubkey
    assets: u64
    debt: u64
    is_frozen: bool

    def expect_open(self) -> None:
        require(not self.is_frozen, Frozen)

@kernel
def scale(change: i64, rate: u64) -> i128:
    return change * rate  # negative: left *

@program.instruction
def checked(
    admin: Signer,
    pool: Annotated[Mut[Pool], has_one("admin")],
    vault: Annotated[token.TokenAccount, token.holds(owner="pool")],
    witness: Signer | None,
    rest: Remaining,
    amount: u64,
) -> None:
    pool.expect_open()
    require(amount < pool.assets and (pool.debt == 0 or amount < 5), ValueError)
    if witness is not None:
        assert witness.key != admin.key
    if amount > 100 or amount == 7:
        assert vault.amount > amount
    assert rest[0].load(Pool).admin == admin.key

@program.instruction
def searched(
    payer: Mut[Signer],
    new: Annotated[Mut[Pool], seeds(b"pool", "payer"), init(payer="payer")],
    member: Signer,
    system_program: system.SystemProgram,
    members: Annotated[Vec[Pubkey], 4],
) -> None:
    require(member.key in members, Frozen)

@kernel
def peek(account: Account) -> u8:
    return account.unchecked_data[0]  # unchecked: Account.unchecked_data

@program.instruction
def waived(
    anyone: Annotated[Account, unchecked.untied("public")],  # unchecked: anyone: untied('public')
    rest: Remaining,
) -> u64:
    rest[0].unchecked_as(Pool).debt = peek(anyone)  # unchecked: RemainingAccount.unchecked_as
    anyone._reject_owner()  # unchecked: Account._reject_owner
    return 0

@program.instruction
def wrapped(n: u64) -> u8:
    return unchecked.wrap(u8, n)  # unchecked: unchecked.wrap

@program.instruction
def signs(pool: Annotated[Mut[Pool], seeds(b"pool")], a: u64, b: u64, rate: Wad) -> i256:
    total = (a - b) * 3  # negative: left *
    total += (a - b) * 3  # negative: left *
    total += (a - b) // 8  # negative: left //
    total += a % (b - 9)  # negative: right %
    total += ceil_div(pool.assets - pool.debt, 7)  # negative: left ceil_div
    total += max(a - b, 0) * 3 + abs(a - b) // 5 + a * -2 + (rate * a).to_int(Round.UP)
    if a >= b:
        total += (a - b) * 3
    require(pool.assets >= pool.debt and b != 3, ValueError)
    pool.is_frozen = False
    total += (pool.assets - pool.debt) * a
    pool.debt += b
    total += (pool.assets - pool.debt) * a  # negative: left *
    return total + scale(-1, a) + u64(b - a) * 2
"""


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    path = tmp_path_factory.mktemp("audit") / "bank.py"
    path.write_text(SOURCE)
    instructions = json.loads(sbf.compile(path, emit="audit").text)["instructions"]
    return {entry["name"]: entry for entry in instructions}


def marked(label):
    lines = enumerate(SOURCE.splitlines(), start=1)
    return [
        (number, text) for number, line in lines for text in re.findall(f"# {label}: (.*)", line)
    ]


def test_checks_of_each_account(report):
    accounts = {entry["name"]: entry for entry in report["checked"]["accounts"]}

    def checks(name):
        return {
            (check["requires"], *check["errors"], check.get("when", check["always"]))
            for check in accounts[name]["checks"]
        }

    assert accounts["pool"]["constraints"] == ["has_one('admin')"]
    assert checks("pool") >= {
        ("pool.is_writable", "ConstraintMut", True),
        (f"pool.owner_program == Bank{'1' * 39}", "AccountOwnedByWrongProgram", True),
        ("pool.data_length >= 57", "AccountDidNotDeserialize", True),
        ("vault is not pool", "ConstraintDuplicateMutableAccount", True),
        ("pool.admin == admin.key", "ConstraintHasOne", True),
        ("vault.owner == pool.key", "ConstraintTokenOwner", True),
        ("not pool.is_frozen", "Frozen", True),
        ("amount < pool.assets and (pool.debt == 0 or amount < 5)", "ValueError", True),
    }
    assert checks("witness") == {
        ("witness.is_signer", "AccountNotSigner", "witness is not None"),
        ("witness.key != admin.key", "AssertionError", "witness is not None"),
    }
    assert ("vault.amount > amount", "AssertionError", False) in checks("vault")
    assert ("rest[...].admin == admin.key", "AssertionError", True) in checks("rest")
    assert not any("is_signer" in check[0] for check in checks("pool") | checks("vault"))
    assert report["wrapped"]["accounts"] == []


def test_checks_that_search(report):
    _, new, member, _ = report["searched"]["accounts"]
    assert "ConstraintSeeds" in {error for check in new["checks"] for error in check["errors"]}
    assert [check["errors"] for check in member["checks"]] == [["AccountNotSigner"], ["Frozen"]]


def test_a_check_far_from_the_account_that_it_reads(build_text):
    steps = "    n = (n * 3 + n) % 1000\n" * 300
    header = "@program.instruction\ndef far(pool: Annotated[Pool, seeds(b'p')]) -> None:\n"
    text = f"{SOURCE}{header}    n = pool.debt\n{steps}    require(n > 0, Frozen)\n"
    *_, far = json.loads(build_text(text, "far.py", emit="audit").text)["instructions"]
    assert far["accounts"][0]["checks"][-1]["errors"] == ["Frozen"]


def test_every_unchecked_use_and_none_of_the_librarys(report):
    found = [(use["line"], use["what"]) for entry in report.values() for use in entry["unchecked"]]
    assert sorted(found) == marked("unchecked")


def test_negative_operands_unless_guarded(report):
    uses = [use for entry in report.values() for use in entry["possibly_negative"]]
    found = [(use["line"], f"{use['operand']} {use['operator']}") for use in uses]
    assert sorted(found) == marked("negative")
    assert uses[0]["minimum"] == str(1 - 2**64)


def test_text_rules_and_other_inputs(root, tool, tmp_path):
    (tmp_path / "bits.py").write_text(
        "from sbf import *\nfrom sbf.unchecked import untied\n"
        'program = Program("1" * 32, unchecked_address=True)\n'
        "from typing import Annotated\n"
        "@program.instruction\n"
        "def count(any: Annotated[Account, untied('a\\nb')], n: u64) -> u8:\n"
        "    return n.bit_count()\n"
    )
    (tmp_path / "more.c").write_text("int more(void) { return 1; }\n")
    command = "sbf", "audit", "bits.py", "more.c", "--rules", root / "examples/rules/popcount.mlir"
    process = tool(*command)
    assert (process.returncode, process.stderr) == (0, "")
    assert "(unchecked_address: it runs at any)" in process.stdout
    assert "  account any\n    nothing is checked\n" in process.stdout
    assert "    bits.py:6:11: any: untied('a\\nb')\n" in process.stdout
    assert "@ctpop_by_loop, applied at bits.py:7:" in process.stdout
    assert json.loads(tool(*command, "--json").stdout)["not_audited"] == ["more.c"]
    assert not (tmp_path / "target").exists()


def test_the_manuals_kernels(tool, tmp_path):
    (example,) = blocks("docs/auditing.md", "python")
    (tmp_path / "payout.py").write_text(example)
    kernels = json.loads(tool("sbf", "audit", "payout.py", "--json").stdout)["instructions"]
    assert [len(kernel["possibly_negative"]) for kernel in kernels] == [1, 0]
