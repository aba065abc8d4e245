"""Calls a kernel in the VM, with its arguments and its result as Python values."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from solders.pubkey import Pubkey

from sbf.borsh import BorshError, Codec
from sbf.testing import VM, Outcome

Interface = Mapping[str, Any]

_MAX_INSTRUCTION_DATA = 65_535


@dataclass(frozen=True)
class Result:
    """How a call ended."""

    value: object
    """What the kernel returned; None if it has no result or failed."""
    error: str | None
    """The name of the kernel's error, or else the runtime's; None on success."""
    outcome: Outcome


def encode(interface: Interface, arguments: Sequence[object]) -> bytes:
    check_count(interface, len(arguments))
    codec = Codec(interface["types"])
    data = b"".join(
        codec.encode(parameter["type"], argument, f"argument {parameter['name']}")
        for parameter, argument in zip(interface["args"], arguments, strict=True)
    )
    if len(data) > _MAX_INSTRUCTION_DATA:
        raise BorshError(
            f"the arguments take {len(data):,} bytes, "
            f"but an instruction holds {_MAX_INSTRUCTION_DATA:,}"
        )
    return data


def call(vm: VM, address: Pubkey, interface: Interface, arguments: Sequence[object]) -> Result:
    """Runs a program built with `entry`. Raises `BorshError` for unsuitable arguments."""
    return read_result(interface, vm.invoke(address, encode(interface, arguments)))


def read_result(interface: Interface, outcome: Outcome) -> Result:
    codec = Codec(interface["types"])
    if not outcome.ok:
        return Result(None, find_error(interface, outcome).get("name", outcome.error), outcome)
    if interface["returns"] is None:
        return Result(None, None, outcome)
    return Result(codec.decode(interface["returns"], outcome.return_data, "result"), None, outcome)


def check_count(interface: Interface, count: int) -> None:
    names = [parameter["name"] for parameter in interface["args"]]
    if count != len(names):
        wanted = "1 argument" if len(names) == 1 else f"{len(names)} arguments"
        raise BorshError(f"{interface['name']}({', '.join(names)}) takes {wanted}, not {count}")


def find_error(interface: Interface, outcome: Outcome) -> Mapping[str, Any]:
    return next((error for error in interface["errors"] if error["code"] == outcome.code), {})
