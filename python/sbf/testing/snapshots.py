"""Takes a VM back to an earlier state. LiteSVM cannot copy itself, so changes are noted."""

import os
import weakref
from collections.abc import Sequence
from pathlib import Path

from solders import solders, system_program
from solders.account import Account
from solders.litesvm import LiteSVM
from solders.pubkey import Pubkey
from solders.transaction import Transaction, VersionedTransaction
from solders.transaction_metadata import TransactionResult

from sbf.binary import Binary
from sbf.testing.loader import program_data_address

NO_ACCOUNT = Account(0, b"", system_program.ID)
_SYSVAR_OWNER = Pubkey.from_string("Sysvar1111111111111111111111111111111111111")


class Snapshot:
    """The state of a VM, for its `restore`."""

    def __init__(self, svm: "Ledger", programs: dict[Pubkey, Binary], addresses_used: int) -> None:
        self.svm = svm
        self.programs = dict(programs)
        self.addresses_used = addresses_used
        self.sysvars = dict(svm.get_program_accounts(_SYSVAR_OWNER))
        self.accounts: dict[Pubkey, Account] = {}
        """Those that may have changed since, as they were."""
        svm.snapshots.add(self)


class Ledger(LiteSVM):
    """A LiteSVM that gives an account to each snapshot before the account first changes."""

    def __init__(self) -> None:
        self._inner = solders.LiteSVM.default()
        self.snapshots: weakref.WeakSet[Snapshot] = weakref.WeakSet()
        self.addresses: dict[Pubkey, None] = {}
        """Each that has been set or passed to a transaction, oldest first."""

    def restore(self, snapshot: Snapshot) -> None:
        if snapshot.svm is not self:
            raise ValueError("the snapshot is of another VM")
        for address, account in snapshot.sysvars.items():
            if self.get_account(address) != account:
                super().set_account(address, account)
        changed = {
            address: account
            for address, account in snapshot.accounts.items()
            if (self.get_account(address) or NO_ACCOUNT) != account
        }
        # Setting a program's own account loads its code, which has to be in place by then.
        programs = {
            address: account
            for address, account in snapshot.accounts.items()
            if account.executable and changed.keys() & {address, program_data_address(address)}
        }
        for address, account in changed.items():
            if not account.executable:
                self.set_account(address, account)
        for address, account in programs.items():
            self.set_account(address, account)
        snapshot.accounts.clear()

    def set_account(self, address: Pubkey, account: Account) -> None:
        self._note([address])
        super().set_account(address, account)

    def airdrop(self, address: Pubkey, lamports: int) -> TransactionResult:
        self._note([address])
        return super().airdrop(address, lamports)

    def add_program(self, program_id: Pubkey, program_bytes: bytes) -> None:
        self._note([program_id, program_data_address(program_id)])
        super().add_program(program_id, program_bytes)

    def add_program_from_file(self, program_id: Pubkey, path: str | os.PathLike[str]) -> None:
        self.add_program(program_id, Path(path).read_bytes())

    def add_program_with_loader(
        self, program_id: Pubkey, program_bytes: bytes, loader_id: Pubkey
    ) -> None:
        self._note([program_id, program_data_address(program_id)])
        super().add_program_with_loader(program_id, program_bytes, loader_id)

    def send_transaction(self, tx: Transaction | VersionedTransaction) -> TransactionResult:
        self._note(tx.message.account_keys)
        return super().send_transaction(tx)

    def _note(self, addresses: Sequence[Pubkey]) -> None:
        self.addresses.update(dict.fromkeys(addresses))
        for snapshot in self.snapshots:
            for address in addresses:
                if address not in snapshot.accounts:
                    snapshot.accounts[address] = self.get_account(address) or NO_ACCOUNT
