"""What the benchmark runs: each program, a transaction for it, and the figure to beat."""

import struct
from collections.abc import Callable
from dataclasses import dataclass

from solders.pubkey import Pubkey

from sbf.testing import SYSTEM_PROGRAM, VM, Outcome, writable


@dataclass(frozen=True)
class Workload:
    name: str
    source: str
    call: Callable[[VM, Pubkey], Outcome]
    """Sends the transaction, and asserts that it did its work."""
    entry: str | None = None
    best: int | None = None
    """The fewest compute units published for this workload."""
    best_by: str = ""


def helloworld(vm: VM, program: Pubkey) -> Outcome:
    outcome = vm.invoke(program)
    assert outcome.messages == ["Hello world!"]
    return outcome


def transfer_lamports(vm: VM, program: Pubkey) -> Outcome:
    source = vm.create_account(b"\0", owner=program, lamports=10**9)
    destination = vm.create_account(lamports=10**9)
    outcome = vm.invoke(program, struct.pack("<Q", 555), [writable(source), writable(destination)])
    assert vm.account(destination).lamports == 10**9 + 555
    return outcome


def cpi(vm: VM, program: Pubkey) -> Outcome:
    address, bump = Pubkey.find_program_address([b"You pass butter"], program)
    vm.create_account(address=address, lamports=10**9)
    outcome = vm.invoke(program, bytes([bump]), [writable(address), SYSTEM_PROGRAM])
    assert len(vm.account(address).data) == 42
    return outcome


def pubkey(vm: VM, program: Pubkey) -> Outcome:
    address = vm.new_address()
    return vm.invoke(program, accounts=[vm.create_account(address=address, owner=address)])


def swap(name: str, amount: int, reserve_in: int, reserve_out: int) -> Workload:
    def call(vm: VM, program: Pubkey) -> Outcome:
        outcome = vm.invoke(program, struct.pack("<QQQH", amount, reserve_in, reserve_out, 30))
        net = amount * 9_970
        expected = net * reserve_out // (reserve_in * 10_000 + net)
        assert outcome.return_data == struct.pack("<Q", expected)
        return outcome

    return Workload(name, "examples/swap.py", call, entry="swap_out")


def rosetta(call: Callable[[VM, Pubkey], Outcome], best: int, best_by: str) -> Workload:
    name = call.__name__
    return Workload(name, f"examples/rosetta/{name}.py", call, best=best, best_by=best_by)


WORKLOADS = [
    rosetta(helloworld, 104, "assembly"),
    rosetta(transfer_lamports, 27, "Pinocchio"),
    # Published as 2,771, when a CPI cost 54 more.
    rosetta(cpi, 2_717, "Pinocchio"),
    rosetta(pubkey, 14, "Rust"),
    swap("swap_out, within 64 bits", 1_000, 5_000_000, 8_000_000),
    swap("swap_out, within 128 bits", 10**9, 10**14, 10**15),
    swap("swap_out, beyond 128 bits", 2**62, 2**63, 2**63),
]
