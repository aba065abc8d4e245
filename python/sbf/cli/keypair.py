"""The keypair file whose public half is a program's address. Its secret is never shown."""

import json
import os
from pathlib import Path

from sbf.diagnostics import CompileError

_SIZE = 64


def keypair_path(program: Path) -> Path:
    """Where `solana program deploy` looks for the keypair of a program file."""
    return program.with_name(f"{program.stem}-keypair.json")


def read_address(path: Path) -> str:
    from solders.keypair import Keypair  # Slow to import, and most builds have no use for it.

    try:
        numbers = json.loads(path.read_bytes())
        if not isinstance(numbers, list) or len(numbers) != _SIZE:
            raise ValueError
        return str(Keypair.from_bytes(bytes(numbers)).pubkey())
    except OSError as error:
        raise CompileError(f"sbf: error: cannot read '{path}': {error.strerror}") from None
    except (ValueError, TypeError, RecursionError):
        # The exception's own text could quote the file.
        raise CompileError(f"sbf: error: '{path}' is not a keypair file") from None


def ensure_keypair(path: Path) -> str:
    """Creates the file for its owner's eyes, unless there is one. Returns its address."""
    from solders.keypair import Keypair

    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        if not os.path.lexists(path):
            descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
            with os.fdopen(descriptor, "w") as file:
                json.dump(list(bytes(Keypair())), file, separators=(",", ":"))
    except OSError as error:
        raise CompileError(f"sbf: error: cannot write '{path}': {error.strerror}") from None
    return read_address(path)


def check_address(program: Path, declared: str) -> str:
    """A warning if deploying `program` would put it anywhere but at its declared address."""
    path = keypair_path(program)
    try:
        address = read_address(path) if path.exists() else declared
    except CompileError as error:
        return f"{error}\n".replace("error:", "warning:", 1)
    if address == declared:
        return ""
    return (
        f"sbf: warning: the program declares the address {declared}, but '{path}' would deploy "
        f'it at {address}, where it refuses to run; write Program("{address}")\n'
    )
