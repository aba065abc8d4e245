"""The standard library in the VM, with instructions and accounts encoded by hand."""

import base64
import functools
import hashlib
import struct
from pathlib import Path

import pytest
from solders.clock import Clock
from solders.pubkey import Pubkey

import sbf
from sbf import errors, token
from sbf.testing import SYSTEM_PROGRAM, VM, signer, writable

BANK = Pubkey.from_string("Bank111111111111111111111111111111111111111")
ADMIN = Pubkey(bytes([7]) * 32)
TOKEN, TOKEN_2022, ASSOCIATED = (Pubkey(k) for k in (token.ID, token.ID_2022, token.ASSOCIATED_ID))
SOL = 10**9


def tag(name):
    return hashlib.sha256(name.encode()).digest()[:8]


def derive(*seeds, program=BANK):
    return Pubkey.find_program_address([bytes(seed) for seed in seeds], program)


def u32(number):
    return struct.pack("<I", number)


def u64(number):
    return struct.pack("<Q", number)


def text(data):
    return u32(len(data)) + data


@functools.cache
def build(level, arch):
    return sbf.compile(Path(__file__).parent / "Inputs" / "bank.py", opt=level, arch=arch).bytes


class Bank:
    def __init__(self, gates, level, arch):
        self.vm = VM(gates)
        self.vm.load(build(level, arch), BANK)
        self.user = self.vm.create_account(lamports=10 * SOL)
        self.signer = signer(self.user, writable=True)
        self.ledger, self.bump = derive(b"ledger", self.user)

    def send(self, name, *accounts, data=b""):
        return self.vm.invoke(BANK, tag(f"global:{name}") + data, accounts)

    def call(self, name, *accounts, data=b""):
        outcome = self.send(name, *accounts, data=data)
        assert outcome.ok, outcome.logs
        return outcome.return_data

    def open_ledger(self):
        self.call("open_ledger", self.signer, writable(self.ledger), SYSTEM_PROGRAM)
        return self.signer, writable(self.ledger)

    def put_ledger(self, total):
        return self.vm.create_account(
            tag("account:Ledger") + bytes(32) + u64(total) + b"\0", owner=BANK
        )

    def data(self, address):
        return bytes(self.vm.account(address).data)

    def lamports(self, address):
        return self.vm.account(address).lamports

    def rent(self, length):
        return self.vm.svm.minimum_balance_for_rent_exemption(length)


@pytest.fixture(
    params=[("mainnet", "2", "v0"), ("all", "2", "v3"), ("all", "0", "v3")], ids="-".join
)
def bank(request):
    return Bank(*request.param)


@pytest.mark.parametrize("prefund", [0, 900_000, SOL])
def test_init(bank, prefund):
    if prefund:
        bank.vm.create_account(address=bank.ledger, lamports=prefund)
    accounts = bank.open_ledger()
    expected = tag("account:Ledger") + bytes(bank.user) + u64(0) + bytes([bank.bump])
    assert bank.data(bank.ledger) == expected
    assert bank.lamports(bank.ledger) == max(bank.rent(49), prefund)
    assert bank.call("count", *accounts, data=u64(5)) == u64(5)
    assert not bank.send("open_ledger", *accounts, SYSTEM_PROGRAM).ok


def test_only_the_canonical_address_is_created(bank):
    for bump in range(255, 240, -1):
        preimage = b"ledger" + bytes(bank.user) + bytes([bump]) + bytes(BANK)
        candidate = Pubkey(hashlib.sha256(preimage + b"ProgramDerivedAddress").digest())
        outcome = bank.send("open_ledger", bank.signer, writable(candidate), SYSTEM_PROGRAM)
        assert outcome.ok == (bump == bank.bump)


def test_seeds_and_has_one(bank):
    _, ledger = bank.open_ledger()
    stranger = signer(bank.vm.create_account())
    assert bank.send("count", stranger, ledger, data=u64(1)).code == errors.ConstraintSeeds.code
    data = bank.data(bank.ledger)
    bank.vm.create_account(data[:8] + bytes(32) + data[40:], owner=BANK, address=bank.ledger)
    assert bank.send("count", bank.signer, ledger, data=u64(1)).code == errors.ConstraintHasOne.code


def test_init_if_needed_with_arguments_as_seeds(bank):
    accounts = bank.signer, writable(derive(b"numbered", u32(7), b"rent")[0]), SYSTEM_PROGRAM
    for total in 1, 2:
        assert bank.call("count_numbered", *accounts, data=u32(7) + text(b"rent")) == u64(total)
    wrong = bank.send("count_numbered", *accounts, data=u32(8) + text(b"rent"))
    assert wrong.code == errors.ConstraintSeeds.code
    long = bank.send("count_numbered", *accounts, data=u32(7) + text(b"x" * 33))
    assert long.code == errors.MaxSeedLengthExceeded.code


def test_close(bank):
    accounts = bank.open_ledger()
    bank.call("close_ledger", *accounts)
    assert bank.lamports(bank.user) == 10 * SOL
    assert bank.send("count", *accounts, data=u64(1)).code == errors.AccountNotInitialized.code


def test_closing_an_account_that_is_passed_twice(bank):
    accounts = bank.open_ledger()
    repeated = errors.ConstraintDuplicateMutableAccount
    assert bank.send("close_any", *accounts, bank.ledger).code == repeated.code
    assert bank.call("close_watched", *accounts, bank.ledger) == b"\0"


def test_resize(bank):
    accounts = *bank.open_ledger(), SYSTEM_PROGRAM
    start = bank.data(bank.ledger)

    def resize(*lengths):
        return bank.send(
            "resize_ledger", *accounts, data=u32(len(lengths)) + b"".join(map(u32, lengths))
        )

    assert resize(10_289).ok
    assert bank.lamports(bank.ledger) == bank.rent(10_289)
    bank.vm.create_account(
        start + b"\xff" * 51, owner=BANK, address=bank.ledger, lamports=bank.rent(100) + 7
    )
    assert resize(60, 90).ok
    assert bank.data(bank.ledger) == start + b"\xff" * 11 + bytes(30)
    assert bank.lamports(bank.ledger) >= bank.rent(90)
    assert resize(48).code == errors.AccountDataTooSmall.code
    assert resize(10_000, 10_331, 90).code == errors.AccountReallocExceedsLimit.code


def test_lamports(bank):
    friend = bank.vm.create_account(lamports=SOL)
    bank.vm.create_account(address=bank.ledger, lamports=SOL)
    accounts = *bank.open_ledger(), writable(friend)
    bank.call("pay_from_ledger", *accounts, data=u64(30))
    assert (
        bank.send("pay_from_ledger", *accounts, data=u64(SOL)).code == errors.InsufficientFunds.code
    )
    purse = bank.vm.create_account(address=derive(b"purse", bank.user)[0], lamports=SOL)
    bank.call(
        "pay_from_purse",
        bank.signer,
        writable(purse),
        writable(friend),
        SYSTEM_PROGRAM,
        data=u64(4),
    )
    assert bank.lamports(friend) == SOL + 34


def test_zeroed(bank):
    blank = bank.vm.create_account(bytes(49), owner=BANK)
    assert bank.send("adopt_zeroed", writable(blank)).code == errors.AccountNotSigner.code
    bank.call("adopt_zeroed", signer(blank, writable=True))
    assert bank.data(blank) == tag("account:Ledger") + bytes(32) + u64(9) + b"\0"
    for account, error in [
        (blank, errors.ConstraintZero),
        (bank.vm.create_account(bytes(48), owner=BANK), errors.AccountDataTooSmall),
        (bank.vm.create_account(bytes(49), owner=TOKEN), errors.AccountOwnedByWrongProgram),
    ]:
        assert bank.send("adopt_zeroed", signer(account, writable=True)).code == error.code


def test_init_in_steps(bank):
    archive = derive(b"archive", bank.user)[0]
    accounts = bank.signer, writable(archive), SYSTEM_PROGRAM
    assert [bank.call("grow_archive", *accounts) for _ in range(3)] == [b"\0", b"\0", b"\1"]
    assert bank.data(archive) == tag("account:Archive") + bytes(bank.user) + bytes(23_992) + u64(1)
    assert bank.send("grow_archive", *accounts).code == errors.ConstraintZero.code


def test_optional_account_and_address(bank):
    assert bank.call("maybe", signer(ADMIN), BANK) == b"\0"
    assert bank.call("maybe", signer(ADMIN), bank.put_ledger(3)) == b"\1" + u64(3)
    assert bank.send("maybe", bank.signer, BANK).code == errors.ConstraintAddress.code


def test_remaining_accounts(bank):
    named = bank.open_ledger()
    one, two = writable(bank.put_ledger(1)), writable(bank.put_ledger(2))
    friend = bank.vm.create_account()
    assert bank.call("sweep", *named, data=b"\0") == u64(0)
    assert bank.call("sweep", *named, signer(friend), bank.signer, one, two, data=b"\2") == u64(4)
    assert bank.data(bank.ledger)[40:48] == u64(3)
    repeated = errors.ConstraintDuplicateMutableAccount
    for others, approvers, error in [
        ([one, one], 0, repeated),
        ([named[1]], 0, repeated),
        ([signer(friend), signer(friend)], 2, repeated),
        ([friend], 1, errors.AccountNotSigner),
        ([one.pubkey], 0, errors.ConstraintMut),
        ([writable(friend)], 0, errors.AccountOwnedByWrongProgram),
        (
            [writable(bank.vm.create_account(bytes(49), owner=BANK))],
            0,
            errors.AccountDiscriminatorMismatch,
        ),
        (
            [writable(bank.vm.create_account(tag("account:Ledger"), owner=BANK))],
            0,
            errors.AccountDidNotDeserialize,
        ),
    ]:
        assert bank.send("sweep", *named, *others, data=bytes([approvers])).code == error.code


def test_fields_of_variable_length(bank):
    profile = bank.vm.new_address()
    bank.call("open_profile", bank.signer, signer(profile, writable=True), SYSTEM_PROGRAM)
    accounts = bank.signer, writable(profile)

    def expect(*fields):
        data = tag("account:Profile") + bytes(bank.user) + b"".join(fields)
        assert bank.data(profile) == data.ljust(8 + 32 + 16 + 33 + 31 + 4, b"\0")

    entries = [bytes([number]) + u64(number * 100) for number in (1, 2, 1)]
    for entry in entries:
        bank.call("add_entry", *accounts, data=entry)
    assert bank.send("add_entry", *accounts, data=entries[0]).code == 5952
    heir = b"\1" + bytes(ADMIN)
    assert bank.call("rename", *accounts, data=text("twelve bytä".encode()) + heir) == text(b"")
    expect(text("twelve bytä".encode()), heir, u32(3), *entries, u32(0x01020305))

    outcome = bank.send("rename", *accounts, data=text(b"al") + b"\0")
    assert outcome.return_data == text("twelve bytä".encode())
    event = tag("event:Renamed") + text(b"al") + u32(0x01020306)
    assert f"Program data: {base64.b64encode(event).decode()}" in outcome.logs
    bank.call("drop_entries", *accounts, data=b"\1")
    expect(text(b"al"), b"\0", u32(1), entries[1], u32(0x01020306))
    assert bank.send("rename", *accounts, data=text(b"thirteen byte") + b"\0").code == 5952


def test_f_strings(bank):
    keys = [bytes(32), bytes(31) + b"\1", b"\0\0" + b"\xff" * 30, b"\xff" * 32, bytes(TOKEN)]
    for number, key in zip([0, -1, 2**64 - 1, -(2**127), 2**64], keys, strict=True):
        limit = None if number else 255
        data = number.to_bytes(16, "little", signed=True) + key + b"\1"
        outcome = bank.send("describe", data=data + (b"\1\xff" if limit else b"\0") + b"abc")
        assert outcome.messages == [
            f"{number} {Pubkey(key)} Mood.BUSY BUSY {number > 0} {limit} len(rest)=3"
        ]


def test_hashes_and_addresses(bank):
    for data in b"", b"abc", bytes(range(70)), *(bytes([n]) for n in range(8)):
        result = bank.call("digests", data=text(data))
        found, bump = derive(b"any", data[:32], program=ADMIN)
        assert result[:32] == hashlib.sha256(b"<" + data).digest()
        assert result[64:] == bytes(found) + bytes([bump])
    assert bank.call("digests", data=text(b""))[32:36] == bytes.fromhex("c5d24601")


def test_secp256k1(bank):
    # With the private key 1 and the nonce 1, r is the generator's x and s is the digest plus r.
    x = 0x79BE667EF9DCBBAC55A06295CE870B07029BFCDB2DCE28D959F2815B16F81798
    digest, signature = (5).to_bytes(32), x.to_bytes(32) + (x + 5).to_bytes(32)
    assert bank.call("recover", data=digest + b"\0" + signature)[:32] == x.to_bytes(32)
    assert bank.send("recover", data=digest + b"\x09" + signature).code == 5903


def test_sysvars(bank):
    bank.vm.svm.set_clock(Clock(1, -2, 3, 4, 5))
    assert bank.call("cluster", data=u32(99)) == struct.pack(
        "<QqQQqQ", 1, -2, 3, 4, 5, bank.rent(99)
    )


def test_fallback(bank):
    assert bank.vm.invoke(BANK, b"abc").return_data == b"\3"


def put_mint(bank, program, extension=None):
    authority = u32(1) + bytes(derive(b"bank")[0])
    data = authority + u64(900) + b"\6\1" + authority
    if extension:
        data = data.ljust(165, b"\0") + b"\1" + struct.pack("<HH", extension, 64) + bytes(64)
    return bank.vm.create_account(data, owner=program)


def put_tokens(bank, program, mint, owner, amount):
    data = bytes(mint) + bytes(owner) + u64(amount) + bytes(36) + b"\1"
    return bank.vm.create_account(data.ljust(165, b"\0"), owner=program)


def grant(bank, program, mint, reserve, passed=None):
    wallet = derive(bank.user, program, mint, program=ASSOCIATED)[0]
    accounts = bank.signer, derive(b"bank")[0], mint, writable(reserve), writable(wallet)
    return bank.send(
        "grant", *accounts, passed or program, ASSOCIATED, SYSTEM_PROGRAM, data=u64(20)
    )


def test_new_mint_and_token_account(bank):
    owner, mint, reserve = (derive(seed)[0] for seed in (b"bank", b"mint", b"reserve"))
    accounts = bank.signer, owner, writable(mint), writable(reserve), TOKEN, SYSTEM_PROGRAM
    assert bank.call("open_mint", *accounts) == u64(900)
    assert bank.data(mint)[:46] == u32(1) + bytes(owner) + u64(900) + b"\6\1"
    assert bank.data(reserve)[:72] == bytes(mint) + bytes(owner) + u64(900)
    assert bank.call("ask_size", mint, TOKEN, data=b"\1") == u64(165)
    assert bank.send("ask_size", mint, TOKEN, data=b"\0").code == errors.IncorrectProgramId.code


@pytest.mark.parametrize(
    ("program", "extension"), [(TOKEN, None), (TOKEN_2022, None), (TOKEN_2022, 18)]
)
def test_associated_account_of_either_program(bank, program, extension):
    mint = put_mint(bank, program, extension)
    reserve = put_tokens(bank, program, mint, derive(b"bank")[0], 900)
    assert [grant(bank, program, mint, reserve).return_data for _ in range(2)] == [u64(20), u64(40)]


def test_wrong_token_accounts(bank):
    owner = derive(b"bank")[0]
    mint, seizable = put_mint(bank, TOKEN_2022), put_mint(bank, TOKEN_2022, 12)
    classic = put_mint(bank, TOKEN)
    bank.vm.create_account(
        bank.data(put_tokens(bank, TOKEN, classic, bank.user, 0)),
        owner=TOKEN,
        address=derive(bank.user, TOKEN, classic, program=ASSOCIATED)[0],
    )
    reserve = put_tokens(bank, TOKEN, classic, owner, 99)
    assert grant(bank, TOKEN, classic, reserve, TOKEN_2022).code == errors.InvalidProgramId.code
    for given_mint, reserve, error in [
        (
            seizable,
            put_tokens(bank, TOKEN_2022, seizable, owner, 99),
            errors.MintExtensionNotAllowed,
        ),
        (mint, put_tokens(bank, TOKEN_2022, seizable, owner, 99), errors.ConstraintTokenMint),
        (mint, put_tokens(bank, TOKEN_2022, mint, ADMIN, 99), errors.ConstraintTokenOwner),
        (mint, put_tokens(bank, BANK, mint, owner, 99), errors.AccountOwnedByWrongProgram),
        (mint, seizable, errors.AccountDidNotDeserialize),
        (mint, bank.vm.create_account(bytes(165), owner=TOKEN), errors.AccountNotInitialized),
    ]:
        assert grant(bank, TOKEN_2022, given_mint, reserve).code == error.code


def test_token_management(bank):
    owner, mint = derive(b"bank")[0], put_mint(bank, TOKEN)
    wallet = put_tokens(bank, TOKEN, mint, bank.user, 0)
    accounts = bank.signer, owner, mint, writable(wallet), TOKEN
    effects = [
        (72, u32(1) + bytes(owner)),
        (72, u32(0)),
        (108, b"\2"),
        (108, b"\1"),
        (133, bytes(bank.user)),
    ]
    for action, (offset, expected) in enumerate(effects):
        bank.call("manage", *accounts, data=bytes([action]))
        assert bank.data(wallet)[offset:].startswith(expected)
    rent = bank.lamports(wallet)
    bank.call("manage", *accounts, data=b"\5")
    assert bank.lamports(bank.user) == 10 * SOL + rent
