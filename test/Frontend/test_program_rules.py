"""What the build refuses in a program, and what it tells clients."""

import re
import textwrap

import pytest

import sbf
from sbf import errors
from sbf.testing import writable

PROGRAM = """
from sbf import cpi, errors, system, token
from sbf.system import SystemProgram
from sbf.unchecked import may_repeat, untied

program = Program("Bank111111111111111111111111111111111111111")

@program.account
class Vault(Account):
    authority: Pubkey
    names: Vec[u8, Literal[4]]
    corner: Point
    bump: u8

    def raise_corner(self) -> None:
        self.corner.shift(1)

@program.account
class Huge(Account):
    rows: Array[u64, Literal[2000]]

@kernel
def same(one: Pubkey, other: Pubkey) -> bool:
    return one == other

Own = Annotated[Mut[Vault], has_one("authority")]
Free = Annotated[Mut[Account], untied("for a test")]
Tokens = Annotated[Mut[token.TokenAccount], token.holds(owner="authority")]
"""


def instruction(parameters, body="pass"):
    body = textwrap.indent(body, "    ")
    return f"{PROGRAM}\n@program.instruction\ndef run({parameters}) -> None:\n{body}"


OWN = "authority: Signer, vault: Own"
UNTIED = "nothing ties 'vault' to this call"
READ_ONLY = "read-only; declare 'vault' as Mut[Vault]"
SHOWN = "authority: Signer, vault: Annotated[Vault, has_one('authority')]"
NEW = "payer: Mut[Signer], s: SystemProgram"

REFUSED = [
    ("$vault: Mut[Vault]", "vault.corner.x = 1", UNTIED),
    ("$vault: Account", "log(f'{vault.key}')", UNTIED),
    ("$vault: Account", "assert vault.owner_program == system.ID", UNTIED),
    ("$vault: Account", "assert same(vault.owner_program, system.ID)", UNTIED),
    (f"{NEW}, $vault: Mut[Account]", "system.transfer(payer, vault, 1)", UNTIED),
    ("$user: Signer", "pass", "the signer 'user' is never used"),
    (SHOWN, "$vault.corner.x = 1", READ_ONLY),
    (SHOWN, "$vault.corner.shift(1)", READ_ONLY),
    (SHOWN, "$vault.names.append(1)", READ_ONLY),
    (f"{SHOWN}, to: Free", "$vault.close(to)", READ_ONLY),
    (OWN, "$vault.send_lamports(authority, 1)", "declare 'authority' as Mut[Signer]"),
    ("rest: Remaining", "$rest[0].load(Vault).corner.x = 1", "cast it with load_mut"),
    (f"{OWN}, to: Free", "vault.close(to)\nx = $vault.corner.x + 1", "may have been closed"),
    (OWN, "$vault.bump = 1", "cannot be assigned"),
    (OWN, "x = $vault._header", "private to the library"),
    (OWN, "x = copy($vault)", "an account cannot be copied"),
    (OWN, "x = $Vault()", "made by the constraint init"),
    (OWN, "assert $vault == vault", "compare its '.key'"),
    (OWN, "p = vault.corner\nvault.names.clear()\n$p.x = 1", "storage may have moved"),
    (OWN, "$emit(Point(1, 2))", "only a @program.event"),
    ("names: Vec[u8, Literal[4]]", "$names.append(1)", "an argument has no room"),
    ("authority: Signer, t: Tokens", "$t.delegate.tag = 1", "another program owns"),
    ("authority: Mut[Signer], t: Tokens", "$t.close(authority)", "only its owner can close"),
    ("authority: Signer, t: Tokens", "$token.revoke(t, authority)", "take the program that it"),
    ("s: SystemProgram, a: Free, b: Free", "$system.transfer(a, b, 1)", "cannot sign"),
    ("p: Free", "$cpi.invoke(p.key, (), b'')", "pass a constant address"),
    ("$v: Annotated[Vault, has_one('boss')]", "pass", "Vault has no attribute 'boss'"),
    ("$v: Annotated[Vault, seeds(b'v', 'boss')]", "pass", "'boss' is not a parameter of 'run'"),
    ("$v: Annotated[Vault, seeds(b'v' * 33)]", "pass", "a seed has at most 32 bytes"),
    ("$v: Annotated[Vault, seeds(*[b'v'] * 16)]", "pass", "at most 15 seeds"),
    ("$v: Annotated[Vault, seeds(b'v', 'a', 'b')], a: str, b: bytes", "pass", "ambiguous"),
    ("v: Annotated[Vault, $seeds('user')]", "pass", "the first seed names the role"),
    ("v: Annotated[Vault, $untied('')]", "pass", "untied needs a reason"),
    ("$v: Annotated[Vault, token.holds(mint='v')]", "pass", "'holds' does not apply to a Vault"),
    (f"{NEW}, $v: Annotated[Vault, init(payer='payer')]", "pass", "declare it as Mut[Vault]"),
    (f"{NEW}, $v: Annotated[Mut[Huge], init(payer='payer')]", "pass", "use init_in_steps"),
    (f"{NEW}, $v: Annotated[Mut[Huge], init_in_steps(payer='payer')]", "pass", "Mut[Huge] | None"),
    (f"{NEW}, $v: Annotated[Mut[Account], init(payer='payer')]", "pass", "can be created"),
    (
        f"{NEW}, $v: Annotated[Mut[Vault], seeds(b'v', 'v.authority'), init(payer='payer')]",
        "pass",
        "'v' does not exist yet",
    ),
    (f"{NEW}, $v: Annotated[Mut[Vault], init(payer=3)]", "pass", "the name of a parameter"),
    ("rest: Remaining", "$rest[0].load(3)", "expected a class"),
    ("$n: Mut[u8]", "pass", "'Mut' applies to accounts"),
    ("$n: int", "pass", "an argument needs a layout"),
    ("$n: u8 = 1", "pass", "cannot have a default"),
    ("rest: RawData, $n: u8", "pass", "it is the last argument"),
    ("max_n: u8, $maxN: u8", "pass", "both 'max_n' and 'maxN' as 'maxN'"),
]


@pytest.mark.parametrize(("parameters", "body", "message"), REFUSED)
def test_refused(refused, parameters, body, message):
    refused(instruction(parameters, body), message)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("@$program.account\nclass A:\n    n: u8", "derive the class from Account"),
        ("$class A(Account):\n    key: u8", "every account has 'key' already"),
        ("$class A(Account):\n    n: u8 = 1", "a new account is all zeros"),
        ("@$program.account(discriminator=b'\\0')\nclass A(Account): ...", "all zeros"),
        ("@$program.event(discriminator=b'')\nclass A(Event): ...", "at least one byte"),
        (
            "@program.event(discriminator=b'a')\nclass A(Event): ...\n"
            "@$program.event(discriminator=b'ab')\nclass B(Event): ...",
            "start alike",
        ),
        (
            "class A(Account):\n    n: u8\n@program.instruction\ndef f($a: A) -> None: ...",
            "write @program.account above the class",
        ),
        (
            "@struct\nclass S:\n    v: $Vault\n@program.instruction\ndef f(s: S) -> None: ...",
            "an account cannot be inside something else",
        ),
        ("@program.instruction\ndef f() -> None:\n    $f()", "only the platform can call"),
    ],
)
def test_declarations(refused, text, message):
    refused(PROGRAM + text, message)


@pytest.mark.parametrize(
    ("parameters", "body"),
    [
        ("user: Signer, vault: Mut[Vault]", "assert vault.authority == user.key"),
        ("user: Signer, vault: Vault", "assert same(vault.authority, user.key)"),
        (f"{OWN}, heir: Account", "vault.authority = heir.key"),
        (f"{OWN}, to: Free", "n = vault.corner.x\nvault.close(to)\nlog(f'{n}')"),
        ("n: u8", "assert cpi.encode(u8 | None, n) != cpi.encode(Array[u8, Literal[1]], [n])"),
        (
            "authority: Signer, vault: Own | None, s: SystemProgram",
            "if vault is not None:\n    cpi.invoke(system.ID, (cpi.writable(vault),), b'')\n"
            "if vault:\n    vault.names.clear()",
        ),
        (OWN, "vault.names.append(1)\nvault.raise_corner()"),
    ],
)
def test_accepted(translate, parameters, body):
    assert "kernel.instruction" in translate(instruction(parameters, body))


def build(tmp_path, text):
    (tmp_path / "case.py").write_text(
        "from typing import *\nfrom sbf import *\n@struct\nclass Point:\n    x: u64\n" + text
    )
    return sbf.compile(tmp_path / "case.py")


def test_idl_has_what_clients_derive_accounts_from(tmp_path):
    parameters = (
        "authority: Signer, n: u16, "
        "vault: Annotated[Own, seeds(b'v', 'authority', 'n', 'vault.corner.x')], "
        "fixed: Annotated[Account | None, address(token.NATIVE_MINT)]"
    )
    seeds = [
        {"kind": "const", "value": [ord("v")]},
        {"kind": "account", "path": "authority"},
        {"kind": "arg", "path": "n"},
        {"kind": "account", "path": "vault.corner.x", "account": "Vault"},
    ]
    (described,) = build(tmp_path, instruction(parameters, '"""Runs."""')).idl["instructions"]
    assert described["docs"] == ["Runs."]
    assert described["args"] == [{"name": "n", "type": "u16"}]
    assert described["accounts"] == [
        {"name": "authority", "signer": True, "relations": ["vault"]},
        {"name": "vault", "writable": True, "pda": {"seeds": seeds}},
        {"name": "fixed", "optional": True, "address": "So" + "1" * 40 + "2"},
    ]


def test_may_repeat_and_replaced_errors(tmp_path, vm):
    source = (
        "from sbf import errors\nfrom sbf.unchecked import may_repeat, untied\n"
        "class Mine(Exception):\n    code = 12\n"
        "program = Program('1' * 32, unchecked_address=True, errors={\n"
        "    errors.InstructionFallbackNotFound: Mine, errors.InsufficientFunds: Mine})\n"
        "Free = Annotated[Mut[Account], untied('a test')]\n"
        "@program.instruction(discriminator=b'\\1')\n"
        "def pay(a: Free, b: Annotated[Free, may_repeat('a test')], n: u8) -> None:\n"
        "    a.send_lamports(b, n << 50)"
    )
    program = vm.load(build(tmp_path, source).bytes)
    twice = [writable(vm.create_account(owner=program))] * 2
    assert [vm.invoke(program, data, twice).code for data in (b"\1\0", b"\1\1", b"\2")] == [
        0,
        12,
        12,
    ]


def test_library_and_dialect_agree_on_error_codes(root):
    dialect = (root / "include/Dialect/Kernel/IR/KernelBase.td").read_text()
    cases = re.findall(
        r'I32EnumCase<"(\w+)", (\d+)>', dialect.partition("def Kernel_InputError")[2]
    )
    assert cases
    assert cases == [(name, str(getattr(errors, name).code)) for name, _ in cases]
