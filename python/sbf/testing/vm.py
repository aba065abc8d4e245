"""A LiteSVM with a funded payer, no signatures to make and repeatable addresses."""

import hashlib
import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Literal

from solders import system_program
from solders.account import Account
from solders.compute_budget import ComputeBudget
from solders.instruction import AccountMeta, Instruction
from solders.litesvm import LiteSVM
from solders.message import Message
from solders.pubkey import Pubkey
from solders.solders import FeatureSet
from solders.transaction import Transaction
from solders.transaction_metadata import FailedTransactionMetadata

from sbf.binary import Binary
from sbf.compiler import File, Output, write_file
from sbf.recipe import Recipe
from sbf.testing import loader
from sbf.testing.coverage import Coverage, Session, count_lines
from sbf.testing.dumps import format_dump, read_dump
from sbf.testing.outcome import Outcome, read_outcome
from sbf.testing.profile import Profile, make_profile
from sbf.testing.replay import add_backtrace, locate_fault, replay, runs_out
from sbf.testing.snapshots import NO_ACCOUNT, Ledger, Snapshot
from sbf.testing.trace import Tracer

Gates = Literal["mainnet", "all"]
GATE_SETS: tuple[Gates, ...] = ("mainnet", "all")
ProgramFile = bytes | Output | Binary | File
SYSTEM_PROGRAM: Pubkey = system_program.ID

_MAX_COMPUTE_UNITS = 1_400_000
_DEFAULT_HEAP_SIZE = 32 * 1024
_PAYER_LAMPORTS = 10**18
_WALLET_LAMPORTS = 100 * 10**9


class LoadError(Exception):
    """The runtime refused a program file."""


def readonly(address: Pubkey) -> AccountMeta:
    """Passes an account that the program may only read."""
    return AccountMeta(address, is_signer=False, is_writable=False)


def writable(address: Pubkey) -> AccountMeta:
    """Passes an account that the program may change."""
    return AccountMeta(address, is_signer=False, is_writable=True)


def signer(address: Pubkey, *, writable: bool = False) -> AccountMeta:
    """Passes an account as having signed. No key is needed."""
    return AccountMeta(address, is_signer=True, is_writable=writable)


class VM:
    """A chain of one validator, under mainnet's feature gates or under all known gates."""

    def __init__(self, gates: Gates = "mainnet") -> None:
        if gates not in GATE_SETS:
            raise ValueError(f"gates must be one of {GATE_SETS}, not {gates!r}")
        self.gates = gates
        features = FeatureSet.all_enabled() if gates == "all" else LiteSVM.mainnet_feature_set()
        self.svm = Ledger()
        """The LiteSVM underneath, for the clock, the rent and anything else not wrapped here."""
        self.svm.with_feature_set(features)
        self.set_limits()
        # The gates and the budget decide which syscalls the built-in loaders offer.
        self.svm.with_builtins().with_sysvars().with_default_programs()
        self.svm._inner.set_precompiles()
        self.svm.with_sigverify(False).with_blockhash_check(False).with_transaction_history(0)
        self.svm.with_log_bytes_limit(None)
        self._addresses_used = 0
        self.payer = self.create_account(lamports=_PAYER_LAMPORTS)
        """Pays every fee."""
        self.programs: dict[Pubkey, Binary] = {}
        """What `load` and `deploy` have installed."""
        self._recipes: dict[bytes, Recipe] = {}
        self._coverage: dict[bytes, Coverage] = {}

    def set_limits(
        self, compute_units: int = _MAX_COMPUTE_UNITS, heap_size: int = _DEFAULT_HEAP_SIZE
    ) -> None:
        """Sets the budget of later transactions, at no charge. It may exceed the chain's."""
        budget = ComputeBudget(self.gates == "all")
        budget.compute_unit_limit = compute_units
        budget.heap_size = heap_size
        budget.heap_cost = 0
        self.svm.with_compute_budget(budget)
        self.limits = compute_units, heap_size

    def new_address(self) -> Pubkey:
        """Returns an unused address. Every VM gives the same sequence."""
        self._addresses_used += 1
        return Pubkey(hashlib.sha256(b"sbf.testing %d" % (self._addresses_used - 1)).digest())

    def create_account(
        self,
        data: bytes = b"",
        *,
        owner: Pubkey = SYSTEM_PROGRAM,
        lamports: int | None = None,
        address: Pubkey | None = None,
    ) -> Pubkey:
        """Creates or replaces an account, by default with just enough to be exempt from rent."""
        if address is None:
            address = self.new_address()
        if lamports is None:
            lamports = self.svm.minimum_balance_for_rent_exemption(len(data))
        self.svm.set_account(address, Account(lamports, data, owner))
        return address

    def create_wallet(self, lamports: int = _WALLET_LAMPORTS) -> Pubkey:
        """Creates a funded account, which can sign and pay."""
        return self.create_account(lamports=lamports)

    def airdrop(self, address: Pubkey, lamports: int) -> None:
        """Adds to an account's balance."""
        old = self.account(address)
        self.svm.set_account(
            address, Account(old.lamports + lamports, old.data, old.owner, old.executable)
        )

    def set_clock(self, **fields: int) -> None:
        """Changes any of the clock's `unix_timestamp`, `slot` and `epoch`."""
        clock = self.svm.get_clock()
        for name, value in fields.items():
            if not hasattr(clock, name):
                raise TypeError(f"the clock has no '{name}'; write unix_timestamp, slot or epoch")
            setattr(clock, name, value)
        self.svm.set_clock(clock)

    def account(self, address: Pubkey) -> Account:
        """Returns an account's `lamports`, `data` and `owner`, as a program would see them."""
        if not isinstance(address, Pubkey):
            raise TypeError(
                f"{address!r} is no address; write Pubkey.from_string(text), from solders"
            )
        return self.svm.get_account(address) or NO_ACCOUNT

    def load_account(self, path: File, address: Pubkey | None = None) -> Pubkey:
        """Sets an account from a file of `solana account --output json`, by default in place."""
        saved, account = read_dump(Path(path))
        self._set_dumped(address or saved, account)
        return address or saved

    def load_accounts(self, folder: File) -> list[Pubkey]:
        """Does `load_account` for each `.json` file of a folder."""
        paths = sorted(path for path in Path(folder).iterdir() if path.suffix == ".json")
        dumps = [read_dump(path) for path in paths]
        for address, account in sorted(dumps, key=lambda dump: dump[1].executable):
            self._set_dumped(address, account)
        return [address for address, _ in dumps]

    def _set_dumped(self, address: Pubkey, account: Account) -> None:
        if not account.executable:
            self.svm.set_account(address, account)
        elif account.data.startswith(b"\x7fELF"):
            self.load(account.data, address)
        elif data := self.account(loader.program_data_address(address)).data:
            self.load(data[loader.AUTHORITY.stop :], address)
        elif not self.account(address).executable:
            raise LoadError(
                f"the account of the program {address} does not hold its code; save that with "
                f"'solana program dump {address} FILE.so', and load the file at this address"
            )

    def save_account(self, address: Pubkey, path: File) -> None:
        """Writes the file that `load_account`, `sbf profile` and the test validator read."""
        write_file(path, format_dump(address, self.account(address)).encode())

    def snapshot(self) -> Snapshot:
        """Notes every account, program and sysvar, for any number of calls of `restore`."""
        return Snapshot(self.svm, self.programs, self._addresses_used)

    def restore(self, snapshot: Snapshot) -> None:
        """Returns to a snapshot. Later snapshots stay valid."""
        self.svm.restore(snapshot)
        self.programs = dict(snapshot.programs)
        self._addresses_used = snapshot.addresses_used

    def load(
        self, elf: ProgramFile, address: Pubkey | None = None, authority: Pubkey | None = None
    ) -> Pubkey:
        """Installs a program directly. This is quick, and checks less than `deploy`.

        Its upgrade authority is by default that of the program it replaces, or else the payer.
        If it comes with debug information, a fault in it is reported at its source line.
        """
        if address is None:
            address = self.new_address()
        program, data_address = self._to_binary(elf), loader.program_data_address(address)
        option = self.account(data_address).data[loader.AUTHORITY]
        if authority or not option:
            option = b"\1" + bytes(authority or self.payer)
        try:
            self.svm.add_program(address, program.contents)
        except Exception as error:  # solders does not export the class it raises.
            raise LoadError(str(error)) from None
        data = bytearray(self.account(data_address).data)
        data[loader.AUTHORITY] = option
        self.create_account(bytes(data), owner=loader.LOADER, address=data_address)
        self.programs[address] = program
        return address

    def deploy(self, elf: ProgramFile, address: Pubkey | None = None) -> Pubkey:
        """Installs a program as on chain, through the upgradeable loader's instructions."""
        if address is None:
            address = self.new_address()
        rent = self.svm.minimum_balance_for_rent_exemption
        program, buffer = self._to_binary(elf), self.new_address()
        self._run_loader(loader.deployment(program.contents, address, buffer, self.payer, rent))
        self.programs[address] = program
        return address

    def upgrade(self, elf: ProgramFile, address: Pubkey) -> None:
        """Replaces a program as on chain, through the loader and signed by its authority."""
        data = self.account(loader.program_data_address(address)).data
        if not data[loader.AUTHORITY].startswith(b"\1"):
            raise LoadError(f"{address} is not a program with an upgrade authority")
        program, authority = self._to_binary(elf), Pubkey(data[loader.AUTHORITY][1:])
        self._next_slot()
        if (missing := loader.AUTHORITY.stop + len(program.contents) - len(data)) > 0:
            self._run_loader([loader.extension(address, missing, self.payer)])
        rent, buffer = self.svm.minimum_balance_for_rent_exemption, self.new_address()
        self._run_loader(loader.upgrade(program.contents, address, buffer, authority, rent))
        self.programs[address] = program

    def _run_loader(self, transactions: Iterable[Sequence[Instruction]]) -> None:
        for instructions in transactions:
            result = self.svm.send_transaction(self._transaction(instructions))
            if not (outcome := read_outcome(result, self.limits[0])).ok:
                raise LoadError("\n".join([f"deployment failed: {outcome.error}", *outcome.logs]))
        self._next_slot()

    def _next_slot(self) -> None:
        """A program changes once in a slot, and the change shows in the next."""
        self.svm.warp_to_slot(self.svm.get_clock().slot + 1)

    def _transaction(self, instructions: Sequence[Instruction]) -> Transaction:
        if isinstance(instructions, Instruction):
            raise TypeError("a transaction is a list, so write [instruction]")
        for instruction in instructions:
            if not isinstance(instruction, Instruction):
                raise TypeError(
                    f"a transaction holds instructions, and not {type(instruction).__name__}; "
                    "make each with client.instruction(name, ...)"
                )
            if not self.svm.get_balance(instruction.program_id):
                raise LookupError(f"no program is at {instruction.program_id}; call vm.load first")
        return Transaction.new_unsigned(Message(instructions, self.payer))

    def invoke(
        self, address: Pubkey, data: bytes = b"", accounts: Iterable[AccountMeta | Pubkey] = ()
    ) -> Outcome:
        """Runs a program on up to 65,535 bytes of data. A bare address is passed read-only."""
        return self.send([_to_instruction(address, data, accounts)])

    def send(self, instructions: Sequence[Instruction]) -> Outcome:
        """Runs several instructions as one transaction."""
        transaction = self._transaction(instructions)
        outcome = self._send(transaction)
        return locate_fault(self, transaction, outcome) if outcome.fault else outcome

    def simulate(self, instructions: Sequence[Instruction]) -> Outcome:
        """Runs a transaction, and keeps none of its changes."""
        transaction = self._transaction(instructions)
        outcome = self._simulate(transaction)
        return locate_fault(self, transaction, outcome) if outcome.fault else outcome

    def _send(self, transaction: Transaction) -> Outcome:
        if measured := self._find_measured(transaction):
            count_lines(self, transaction, measured, runs_out(self._simulate(transaction)))
        return read_outcome(self.svm.send_transaction(transaction), self.limits[0])

    def _simulate(self, transaction: Transaction) -> Outcome:
        result = self.svm.simulate_transaction(transaction)
        ended = result if isinstance(result, FailedTransactionMetadata) else result.meta()
        return read_outcome(ended, self.limits[0])

    def profile(
        self, address: Pubkey, data: bytes = b"", accounts: Iterable[AccountMeta | Pubkey] = ()
    ) -> Profile:
        """Does what `invoke` does, and says where the compute units went."""
        return self.profile_transaction(address, [_to_instruction(address, data, accounts)])

    def profile_transaction(self, address: Pubkey, instructions: Sequence[Instruction]) -> Profile:
        """Does what `send` does, and profiles the instructions of one program."""
        transaction = self._transaction(instructions)
        if address not in self.programs:
            raise LookupError("only a program that this VM has loaded can be profiled")
        expected = self._simulate(transaction)
        tracer = Tracer(self.programs[address], at_faults=bool(expected.fault))
        invocations, failure = replay(self, transaction, address, tracer, expected)
        outcome = self._send(transaction)
        if outcome.fault and tracer.program.debug:
            outcome = add_backtrace(outcome, tracer, invocations, failure)
        return make_profile(tracer, str(address), invocations, outcome, self.limits[0])

    def measure_coverage(self, address: Pubkey) -> Coverage:
        """From now on counts the lines that this program runs. Load it from `sbf.compile`."""
        contents = self.programs[address].contents if address in self.programs else b""
        if contents not in self._recipes:
            raise ValueError("coverage builds the program again, so load what sbf.compile returns")
        if contents not in self._coverage:
            self._coverage[contents] = Coverage(self._recipes[contents])
        return self._coverage[contents]

    def _find_measured(self, transaction: Transaction) -> dict[Pubkey, list[Coverage]]:
        measured = {}
        if self._coverage or Session.current:
            for address in self.programs.keys() & transaction.message.account_keys:
                contents = self.programs[address].contents
                found = [
                    self._coverage.get(contents),
                    Session.current and Session.current.find(contents),
                ]
                if tallies := [tally for tally in found if tally]:
                    measured[address] = tallies
        return measured

    def _to_binary(self, program: ProgramFile) -> Binary:
        if isinstance(program, Output):
            self._recipes[program.bytes] = program.recipe
            return Binary(program.bytes, program.debug)
        if not isinstance(program, str | os.PathLike):
            return program if isinstance(program, Binary) else Binary(program)
        binary = Binary.read(program)
        if not binary.contents.startswith(b"\x7fELF"):
            raise LoadError(f"{binary.name} is not built yet; pass sbf.compile({binary.name!r})")
        return binary


def _to_instruction(
    address: Pubkey, data: bytes, accounts: Iterable[AccountMeta | Pubkey]
) -> Instruction:
    if not isinstance(data, bytes | bytearray):
        raise TypeError("instruction data is bytes; to call an instruction by name, use a Client")
    metas = [readonly(item) if isinstance(item, Pubkey) else item for item in accounts]
    return Instruction(address, bytes(data), metas)
