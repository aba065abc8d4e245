"""The commands that set a project up: `sbf new`, `sbf address` and `sbf bind`."""

import argparse
import sys
from collections.abc import Callable
from pathlib import Path

from sbf.compiler import refuse_overwrite, write_file
from sbf.diagnostics import CompileError


def add_commands(add_parser: Callable[..., argparse.ArgumentParser]) -> None:
    new = add_parser("new", help="start a project")
    new.set_defaults(command=_new)
    new.add_argument("folder", metavar="NAME", type=Path, help="a new or empty folder")

    address = add_parser("address", help="print a program's address, making its keypair")
    address.set_defaults(command=_address)
    address.add_argument("program", metavar="NAME", type=Path, help="the program, or its file")

    bind = add_parser("bind", help="write a module that calls another program")
    bind.set_defaults(command=_bind)
    bind.add_argument("idl", metavar="IDL.json", type=Path, help="its Anchor IDL")
    bind.add_argument("-o", dest="output", metavar="FILE", help="default: NAME_client.py")


def _new(options: argparse.Namespace) -> int:
    from sbf.project import create_project

    name = create_project(options.folder)
    print(f"Created {options.folder}. In it, run 'python -m pytest' and 'sbf build {name}.py'.")
    return 0


def _address(options: argparse.Namespace) -> int:
    from sbf.keypair import ensure_keypair, keypair_path

    if not options.program.stem:
        raise CompileError("sbf: error: name a program, as in 'sbf address shop'")
    print(ensure_keypair(keypair_path(Path("target", "deploy", f"{options.program.stem}.so"))))
    return 0


def _bind(options: argparse.Namespace) -> int:
    from sbf.bind import bind

    text, omissions = bind(options.idl)
    for omission in omissions:
        print(f"sbf: warning: left out {omission}", file=sys.stderr)
    if options.output == "-":
        print(text, end="")
        return 0
    path = Path(options.output or f"{options.idl.stem.replace('-', '_')}_client.py")
    refuse_overwrite([str(options.idl)], str(path))
    write_file(path, text.encode())
    print(f"Wrote {path}")
    return 0
