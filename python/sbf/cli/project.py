"""The commands that set a project up: `sbf new`, `sbf address` and `sbf bind`."""

import argparse
import os
import re
import sys
from collections.abc import Callable
from pathlib import Path

from sbf.compiler import refuse_overwrite, write_file
from sbf.diagnostics import CompileError
from sbf.pubkey import Pubkey


def add_commands(add_parser: Callable[..., argparse.ArgumentParser]) -> None:
    new = add_parser("new", help="start a project")
    new.set_defaults(command=_new)
    new.add_argument("folder", metavar="NAME", type=Path, help="a new or empty folder")

    address = add_parser("address", help="print a program's address, making its keypair")
    address.set_defaults(command=_address)
    address.add_argument("program", metavar="NAME", type=Path, help="the program, or its file")

    bind = add_parser("bind", help="write a module that calls another program, or C")
    bind.set_defaults(command=_bind)
    add = bind.add_argument
    add("input", metavar="IDL.json|HEADER.h", type=Path, help="an Anchor IDL, or a C header")
    add("-o", dest="output", metavar="FILE", help="default: NAME_client.py, or NAME_h.py")
    add("--address", metavar="KEY", type=Pubkey, help="the program's, in place of the IDL's")
    add = bind.add_argument_group("for a header").add_argument
    add("-I", dest="include_dirs", action="append", default=[], metavar="DIR")
    add("-D", dest="defines", action="append", default=[], metavar="NAME[=VALUE]")
    add("--link", metavar="FILE", help="the input file or shared library that has the functions")
    add("--target", default="host", choices=["host", "sbf", "wasm32"], help="default: host")


def _new(options: argparse.Namespace) -> int:
    from sbf.cli.scaffold import create_project

    name = create_project(options.folder)
    print(f"Created {options.folder}. In it, run 'python -m pytest' and 'sbf build {name}.py'.")
    return 0


def _address(options: argparse.Namespace) -> int:
    from sbf.cli.keypair import ensure_keypair, keypair_path

    if not options.program.stem:
        raise CompileError("sbf: error: name a program, as in 'sbf address shop'")
    print(ensure_keypair(keypair_path(Path("target", "deploy", f"{options.program.stem}.so"))))
    return 0


def _bind(options: argparse.Namespace) -> int:
    stem = re.sub(r"\W", "_", re.sub(r"^(?=\d)", "_", options.input.stem))
    if options.input.suffix.lower() in (".h", ".c", ".hh", ".hpp"):
        from sbf.headers.binder import bind_header

        path = Path(options.output or f"{stem}_h.py")
        link = options.link
        if link and os.path.isfile(link) and not os.path.isabs(link):
            link = os.path.relpath(link, path.parent)
        text, omissions = bind_header(
            options.input, options.include_dirs, options.defines, options.target, link
        )
    else:
        from sbf.idl.binder import bind

        path = Path(options.output or f"{stem}_client.py")
        text, omissions = bind(options.input, options.address)
    for omission in omissions:
        print(f"sbf: warning: left out {omission}", file=sys.stderr)
    if options.output == "-":
        print(text, end="")
        return 0
    refuse_overwrite([str(options.input)], str(path))
    write_file(path, text.encode())
    print(f"Wrote {path}")
    return 0
