"""Transactions of several instructions, programs and accounts from files, and snapshots."""

import json
from pathlib import Path

import pytest
from solders import system_program

import sbf
from sbf.testing import VM, Client, InstructionError, LoadError, tokens
from sbf.testing.loader import program_data_address

BANK = Path(__file__).parents[1] / "programs" / "inputs" / "bank.py"


@pytest.fixture(scope="module")
def built():
    return Client(VM(), BANK)


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder, output = tmp_path_factory.mktemp("bank"), sbf.compile(BANK)
    output.write(folder / "bank.so")
    (folder / "bank.json").write_text(json.dumps(output.idl))
    return folder


@pytest.fixture
def bank(built, vm):
    return built.on(vm)


@pytest.fixture
def savings(bank):
    return bank.open(owner=bank.vm.create_wallet()).accounts.savings


def test_a_transaction_of_several_instructions(bank, vm, savings):
    vm.set_clock(unix_timestamp=7)
    friend = vm.create_wallet(10**9)
    gift = system_program.transfer({"from_pubkey": vm.payer, "to_pubkey": friend, "lamports": 5})
    spend = bank.instruction("spend", savings=savings, amount=40)
    receipt = bank.transact([spend, gift, spend, bank.instruction("now")])
    assert (receipt.value, receipt.accounts.savings) == (7, savings)
    assert (bank.fetch(savings).balance, vm.account(friend).lamports) == (20, 10**9 + 5)

    with pytest.raises(InstructionError, match=r"instructions\[1\], which calls spend") as caught:
        bank.transact([gift, spend])
    assert (caught.value.name, caught.value.outcome.failed_instruction) == ("OverflowError", 1)
    assert "savings.balance -= amount" in str(caught.value)
    assert vm.account(friend).lamports == 10**9 + 5


def test_a_program_from_its_files(vm, files):
    bank = Client(vm, files / "bank.so", idl=files / "bank.json")
    savings = bank.open(owner=vm.create_wallet()).accounts.savings
    assert list(bank.fetch_all("Savings")) == [savings] and bank.fetch_all("Loan") == {}
    with pytest.raises(InstructionError, match=r"^OverflowError"):
        bank.spend(savings=savings, amount=101)
    with pytest.raises(ValueError, match="pass its IDL as idl="):
        Client(vm, files / "bank.so")


def test_a_dumped_program_has_trailing_zeros(bank, vm, files, tmp_path):
    (tmp_path / "dump.so").write_bytes((files / "bank.so").read_bytes() + bytes(5000))
    vm.load(tmp_path / "dump.so", bank.address)
    assert bank.now().value == vm.svm.get_clock().unix_timestamp


def test_an_account_as_the_solana_command_saves_it(vm, tmp_path):
    fields = {"lamports": 5, "data": ["AQID", "base64"], "owner": str(tokens.TOKEN_PROGRAM)}
    fields |= {"executable": False, "rentEpoch": 2**64 - 1, "space": 3}
    address, path = vm.new_address(), tmp_path / "a b.json"

    def save(encoding="utf-8", **changes):
        text = json.dumps({"pubkey": str(address), "account": fields | changes}, indent=2)
        path.write_text(text, encoding, newline="\r\n")
        return path

    for encoding in ["utf-8", "utf-8-sig", "utf-16"]:
        assert vm.load_account(save(encoding)) == address
    account = vm.account(vm.load_account(path, vm.new_address()))
    assert (account.lamports, account.data, account.owner) == (5, b"\1\2\3", tokens.TOKEN_PROGRAM)

    for changes, message in [
        ({"data": ["Ldp", "base58"]}, "the data is in base58"),
        ({"space": 9}, "has 9 bytes, but 3 were saved"),
        ({"lamports": -1}, "expected an account"),
    ]:
        with pytest.raises(sbf.CompileError, match=f"a b.json:1:1: error: .*{message}"):
            vm.load_account(save(**changes))


def test_a_folder_of_accounts_with_a_program(bank, vm, savings, tmp_path):
    call = bank.instruction("spend", savings=savings, amount=1)
    for address in [bank.address, savings, program_data_address(bank.address)]:
        vm.save_account(address, tmp_path / f"{address}.json")
    other = VM(vm.gates)
    with pytest.raises(LoadError, match="solana program dump"):
        other.load_account(tmp_path / f"{bank.address}.json")
    assert len(other.load_accounts(tmp_path)) == 3
    assert other.send([call]).ok and vm.send([call]).ok
    assert other.account(savings).data == vm.account(savings).data


def test_snapshots_go_back_and_forth(bank, vm, savings):
    owner, start = bank.fetch(savings).owner, vm.svm.get_clock()
    first = vm.snapshot()
    wallet = vm.create_wallet(10**9)
    vm.airdrop(wallet, 5)
    assert vm.account(wallet).lamports == 10**9 + 5
    bank.spend(savings=savings, amount=30)
    vm.set_clock(unix_timestamp=50, slot=9)
    second = vm.snapshot()
    bank.close(owner=owner, savings=savings)

    for _ in range(2):
        vm.restore(first)
        assert (bank.fetch(savings).balance, vm.account(wallet).lamports) == (100, 0)
        assert (vm.svm.get_clock(), bank.now().value) == (start, start.unix_timestamp)
        assert vm.new_address() == wallet
        vm.restore(second)
        assert (bank.fetch(savings).balance, bank.now().value) == (70, 50)
        bank.spend(savings=savings, amount=1)
    with pytest.raises(ValueError, match="another VM"):
        VM().restore(first)


@pytest.mark.parametrize("install", ["load", "deploy"])
def test_upgrading_and_undoing_it(vm, build_text, files, install):
    def version(code, padding=0):
        padded = "mov64 r1, 0\n" * padding
        return build_text(f".globl entrypoint\nentrypoint:\n{padded}mov64 r0, {code}\nexit\n")

    empty = vm.snapshot()
    address = getattr(vm, install)(version(1))
    first = vm.snapshot()
    for code, padding in [(2, 3000), (3, 0)]:
        vm.upgrade(version(code, padding), address)
        assert vm.invoke(address).code == code
    vm.restore(first)
    assert vm.invoke(address).code == 1
    vm.restore(empty)
    with pytest.raises(LookupError, match="no program is at"):
        vm.invoke(address)
    with pytest.raises(LoadError, match="not a program with an upgrade authority"):
        vm.upgrade(files / "bank.so", address)


def test_a_client_of_the_next_version(bank, savings):
    assert bank.upgraded(BANK, opt=0).spend(savings=savings, amount=1).compute_units > 0
    assert bank.fetch(savings).balance == 99
