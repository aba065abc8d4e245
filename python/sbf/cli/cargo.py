"""The options of `sbf build` that are cargo's, and the programs that they select."""

import argparse
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from sbf.compiler import is_manifest
from sbf.diagnostics import CompileError

if TYPE_CHECKING:
    from sbf.cargo import Crate

SWITCHES = ["--all-features", "--no-default-features", "--locked", "--offline", "--frozen"]


def add_options(build: argparse.ArgumentParser) -> None:
    add = build.add_argument_group("for a Cargo.toml, as in cargo").add_argument
    add("-p", "--package", dest="packages", action="append", default=[], metavar="NAME")
    add("-F", "--features", action="append", default=[], metavar="LIST")
    add("--profile", metavar="NAME", help="default: release")
    for switch in SWITCHES:
        add(switch, dest="switches", action="append_const", const=switch, default=[])


def get_programs(options: argparse.Namespace) -> Iterator[tuple[str, "list[str | Crate]"]]:
    """The name and the inputs of each program to build. Only a workspace has several."""
    inputs: list[str] = options.inputs
    arguments = [*options.switches, *(f"--features={names}" for names in options.features)]
    if options.profile:
        arguments.append(f"--profile={options.profile}")
    manifest = next(filter(is_manifest, inputs), None)
    if source := next((item for item in inputs if item.endswith(".rs")), None):
        raise CompileError(f"{source}:1:1: error: Rust is built by cargo; name its Cargo.toml")
    if not manifest:
        if arguments or options.packages:
            given = [*arguments, "--package"][0].partition("=")[0]
            raise CompileError(f"sbf: error: '{given}' needs a Cargo.toml among the inputs")
        yield Path(inputs[0]).stem, list(inputs)
        return

    from sbf.cargo import find_crates, get_only

    crates = find_crates(manifest, options.packages, arguments)
    if options.output or options.emit or len(inputs) > 1:
        get_only(crates, manifest)
    for crate in crates:
        crate.shows_progress = True
        name = crate.name if manifest == inputs[0] else Path(inputs[0]).stem
        yield name, [crate if item == manifest else item for item in inputs]
