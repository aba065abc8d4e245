"""Compiles two examples, deploys them in the VM and calls them."""

import struct
from pathlib import Path

import sbf
from sbf.testing import VM, Outcome

EXAMPLES = Path(__file__).parent


def deploy_and_call(name: str, entry: str | None = None, data: bytes = b"") -> Outcome:
    program = sbf.compile(EXAMPLES / name, entry=entry).bytes
    vm = VM()
    outcome = vm.invoke(vm.deploy(program), data)
    print(f"\nexamples/{name}: {len(program)} bytes, {outcome.compute_units} CU")
    for line in outcome.logs:
        print(f"  {line}")
    return outcome


def main() -> None:
    assert deploy_and_call("rosetta/helloworld.py").ok

    # A kernel's arguments are its instruction data, and its result is return data.
    arguments = (1_000, 5_000_000, 8_000_000, 30)
    outcome = deploy_and_call("swap.py", "swap_out", struct.pack("<QQQH", *arguments))
    assert outcome.ok
    print(f"  swap_out{arguments} = {int.from_bytes(outcome.return_data, 'little')}")


if __name__ == "__main__":
    main()
