"""The command `sbf profile`."""

import argparse
import re
from collections.abc import Callable, Sequence

from solders.instruction import AccountMeta
from solders.pubkey import Pubkey

from sbf.binary import Binary
from sbf.cli.run import encode_arguments, print_backtrace
from sbf.compiler import Output, write_file
from sbf.diagnostics import CompileError
from sbf.testing import VM, LoadError

Build = Callable[[Sequence[str], str | None], Output]


def profile(options: argparse.Namespace, build: Build) -> int:
    program, data = _prepare(options, build)
    address = options.address
    if isinstance(program, Output) and program.idl:
        address = address or program.idl["address"]

    vm = VM(options.gates)
    try:
        for text in options.load:
            key, equals, file = text.partition("=")
            if not equals:
                raise ValueError(f"write --load ADDRESS={text}")
            vm.load(file, _to_address(key))
        loaded = vm.load(program, _to_address(address) if address else None)
        found = vm.profile(loaded, data, [_add_account(vm, text) for text in options.account])
    except (LoadError, ValueError) as error:
        raise CompileError(f"sbf: error: {error}") from None
    if options.flame_graph:
        write_file(options.flame_graph, found.flame_graph().encode(errors="replace"))
    for message in found.outcome.messages:
        print(f"log: {message}")
    if not found.outcome.ok:
        name = _name_error(program, found.outcome.code)
        print(f"error: {found.outcome.fault or name or found.outcome.error}")
        print_backtrace(found.outcome)
    print(found.report())
    return 0 if found.outcome.ok else 1


def _prepare(options: argparse.Namespace, build: Build) -> tuple[Output | Binary, bytes]:
    """The program, and its instruction data."""
    file, kernel = _split(options.program, r"[^\W\d][\w.]*")
    if file.endswith(".py") and kernel:
        output = build([file], kernel)
        return output, encode_arguments(output.interface or {}, options.arguments)
    if file.endswith(".so") and not kernel and not options.arguments:
        return Binary.read(file), options.data
    if kernel or not all(re.search(r"\.[a-z]+$", name) for name in options.arguments):
        raise CompileError("sbf: error: arguments are for FILE.py:KERNEL; give a program --data")
    return build([file, *options.arguments], None), options.data


def _name_error(program: Output | Binary, code: int | None) -> str | None:
    described = isinstance(program, Output) and (program.interface or program.idl)
    errors = described.get("errors", ()) if described else ()
    return next((f"{each['name']} (code {code})" for each in errors if each["code"] == code), None)


def _split(text: str, suffix: str) -> tuple[str, str]:
    file, _, rest = text.rpartition(":")
    return (file, rest) if file and re.fullmatch(suffix, rest) else (text, "")


def _to_address(text: str) -> Pubkey:
    try:
        return Pubkey.from_string(text)
    except ValueError:
        raise ValueError(f"'{text}' is not an address in base58") from None


def _add_account(vm: VM, text: str) -> AccountMeta:
    name, roles = _split(text, "[ws]+")
    is_key = re.fullmatch("[1-9A-HJ-NP-Za-km-z]{32,44}", name)
    address = _to_address(name) if is_key else vm.load_account(name)
    return AccountMeta(address, is_signer="s" in roles, is_writable="w" in roles)
