"""The `sbf` command. Nothing else in the package imports this one or its modules."""

import argparse
import atexit
import gc
import io
import os
import signal
import sys
from collections.abc import Sequence

from sbf import _native
from sbf.cli import binary, compiling, project, rules, verify
from sbf.cli.usage import Parser
from sbf.diagnostics import CompileError


def _create_parser() -> argparse.ArgumentParser:
    parser = Parser(prog="sbf", description="Compiles Solana programs.")
    parser.add_argument("--version", action="version", version=f"sbf {_native.version}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)

    for group in (compiling, binary, project, verify, rules):
        group.add_commands(commands.add_parser)
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    # Python would wait for the compiler to return, and then print a traceback.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    return run_command(arguments)


def run_command(arguments: Sequence[str] | None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):  # Sources are UTF-8, whatever the locale.
        sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")
    # Most of what a command allocates lives until it ends, so collecting would find little.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    options = _create_parser().parse_args(arguments)
    try:
        status: int = options.command(options)
        sys.stdout.flush()
    except Exception as error:
        print(_explain(error), file=sys.stderr)
        try:
            sys.stdout.flush()
        except OSError:  # Python would try again as it exits, and complain.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    return status


def _explain(error: Exception) -> str:
    """What the user reads in place of a traceback."""
    match error:
        case CompileError():
            return str(error)
        case OSError(strerror=str(cause), filename=file):
            return f"sbf: error: {cause}: '{file}'" if file else f"sbf: error: {cause}"
        case MemoryError():
            return "sbf: error: the compiler has run out of memory"
        case RecursionError():
            return "sbf: error: the input is nested too deeply"
        case ModuleNotFoundError(name="solders" | "z3" as name):
            package = "z3-solver" if name == "z3" else name
            return f"sbf: error: this command needs a package; run 'pip install {package}'"
    if os.environ.get("SBF_VERIFY") == "1":
        raise error
    return f"sbf: error: internal error; please report it with the input: {error!r}"
