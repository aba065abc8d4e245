"""The command `sbf profile`."""

import argparse
import re
from collections.abc import Callable

from solders.instruction import AccountMeta
from solders.pubkey import Pubkey

from sbf.binary import Binary
from sbf.compiler import Output, write_file
from sbf.diagnostics import CompileError
from sbf.run import encode_arguments
from sbf.testing import VM, LoadError


def profile(options: argparse.Namespace, build: Callable[[str, str | None], Output]) -> int:
    file, kernel = _split(options.program, r"[^\W\d]\w*")
    program = Binary.read(file) if file.endswith(".so") else build(file, kernel or None)
    data, address = options.data, options.address
    if isinstance(program, Output) and program.interface:
        data = encode_arguments(program.interface, options.arguments)
    elif kernel or options.arguments:
        raise CompileError("sbf: error: arguments are for FILE.py:KERNEL; give a program --data")
    if isinstance(program, Output) and program.idl:
        address = address or program.idl["address"]

    vm = VM(options.gates)
    try:
        accounts = [_add_account(vm, text) for text in options.account]
        loaded = vm.load(program, Pubkey.from_string(address) if address else None)
        found = vm.profile(loaded, data, accounts)
    except (LoadError, ValueError) as error:
        raise CompileError(f"sbf: error: {error}") from None
    if options.flame_graph:
        write_file(options.flame_graph, found.flame_graph().encode(errors="replace"))
    for message in found.outcome.messages:
        print(f"log: {message}")
    if not found.outcome.ok:
        print(f"error: {found.outcome.error}")
    print(found.report())
    return 0 if found.outcome.ok else 1


def _split(text: str, suffix: str) -> tuple[str, str]:
    file, _, rest = text.rpartition(":")
    return (file, rest) if file and re.fullmatch(suffix, rest) else (text, "")


def _add_account(vm: VM, text: str) -> AccountMeta:
    file, roles = _split(text, "[ws]+")
    address = vm.load_account(file)
    return AccountMeta(address, is_signer="s" in roles, is_writable="w" in roles)
