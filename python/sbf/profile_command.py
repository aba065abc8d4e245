"""The command `sbf profile`."""

import argparse
import base64
import json
import re
from collections.abc import Callable
from pathlib import Path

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
    accounts = [_add_account(vm, text) for text in options.account]
    try:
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
    try:
        saved = json.loads(Path(file).read_bytes())
        address, account = Pubkey.from_string(saved["pubkey"]), saved["account"]
        data = base64.b64decode(account["data"][0], validate=True)
        # The VM has its own of the programs that it can run.
        if not account.get("executable"):
            owner = Pubkey.from_string(account["owner"])
            vm.create_account(data, owner=owner, lamports=account["lamports"], address=address)
    except OSError as error:
        raise CompileError.at(file, 1, 1, f"cannot read the file: {error.strerror}") from None
    except (ValueError, LookupError, TypeError, OverflowError):
        message = "expected an account as 'solana account --output json' prints it"
        raise CompileError.at(file, 1, 1, message) from None
    return AccountMeta(address, is_signer="s" in roles, is_writable="w" in roles)
