"""The commands `sbf verify` and `sbf hash`."""

import argparse
import contextlib
import os
import re
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

from sbf.binary import Binary, BinaryError
from sbf.compiler import Output, compile
from sbf.diagnostics import CompileError, read_file, read_json

Manifest = Mapping[str, Any]

_PROGRAM_HELP = "a file of 'solana program dump', or the JSON of the program's data account"


def add_commands(add_parser: Callable[..., argparse.ArgumentParser]) -> None:
    verify = add_parser("verify", help="rebuild from a manifest, and compare with a program")
    verify.set_defaults(command=_verify)
    add = verify.add_argument
    add("manifest", metavar="MANIFEST.json", type=Path, help="as 'sbf build' wrote it")
    add("program", metavar="PROGRAM", nargs="?", help=f"{_PROGRAM_HELP}, or its hash")
    add("--root", metavar="DIR", help="where the sources are, if the manifest has moved")

    digest = add_parser("hash", help="print the hash by which programs are compared")
    digest.set_defaults(command=_hash)
    digest.add_argument("program", metavar="PROGRAM", help=_PROGRAM_HELP)


def _hash(options: argparse.Namespace) -> int:
    from sbf.manifest import hash_program

    print(hash_program(_read_program(options.program)))
    return 0


def _verify(options: argparse.Namespace) -> int:
    from sbf.manifest import describe_build, hash_program

    recorded = _read_manifest(options.manifest)
    hashes, deployed = {"manifest": recorded["program"]["sha256"]}, None
    if options.program and re.fullmatch("[0-9a-fA-F]{64}", options.program):
        hashes["given"] = options.program.lower()
    elif options.program:
        deployed = _read_program(options.program)
        hashes["given"] = hash_program(deployed)

    root = os.path.abspath(options.root or options.manifest.parent / recorded["root"])
    if missing := [name for name in recorded["inputs"] if not Path(root, name).is_file()]:
        message = f"there is no {os.path.relpath(Path(root, missing[0]))}"
        raise CompileError.at(options.manifest, 1, 1, f"{message}; name its folder with --root")
    with contextlib.chdir(root):
        try:
            rebuilt = _rebuild(recorded)
        except CompileError:
            _print(_compare("source", recorded["sources"], _hash_in_place(recorded["sources"])))
            print("not verified: the sources do not build", flush=True)
            raise
        found = describe_build(rebuilt, options.manifest, os.getcwd())
        hashes["rebuilt"] = found["program"]["sha256"]
        _print(f"{name + ':':<10}{digest}" for name, digest in hashes.items())
        for section in ("tools", "sources", "crates", "constants"):
            _print(_compare(section[:-1], recorded.get(section, {}), found[section]))
        if deployed and hashes["given"] != hashes["rebuilt"]:
            _print(_compare_programs(deployed, rebuilt))

    if hashes.get("given", hashes["rebuilt"]) != hashes["rebuilt"]:
        print("not verified: these sources do not build the given program")
    elif hashes["manifest"] != hashes["rebuilt"]:
        print("not verified: these sources do not build the manifest's program")
    elif recorded["sources"] != found["sources"]:
        print("not verified: the program is the same, but these are not the manifest's sources")
    else:
        print("verified" if options.program else "verified against the manifest alone")
        return 0
    return 1


def _print(lines: Iterator[str]) -> None:
    for line in lines:
        # A manifest or a program could otherwise write a verdict of its own.
        print("".join(each if each.isprintable() else ascii(each)[1:-1] for each in line))


def _read_manifest(path: Path) -> Manifest:
    from sbf.manifest import FORMAT, OPTIONS

    def is_texts(value: object) -> bool:
        return isinstance(value, list) and all(isinstance(item, str) for item in value)

    if read_file(path).startswith(b"\x7fELF") or path.suffix in (".py", ".c", ".toml"):
        raise CompileError(
            f"{path}:1:1: error: the manifest comes first, as in "
            f"'sbf verify target/verifiable/NAME.json FILE.so'"
        )
    message = "this is no manifest; 'sbf build' writes one to target/verifiable/NAME.json"
    match manifest := read_json(path):
        case {"format": int(number)} if number != FORMAT:
            message = f"this manifest has format {number}; use the version of sbf that it names"
        case {
            "program": {"sha256": str()},
            "root": str(),
            "inputs": [_, *_] as inputs,
            "options": dict(options),
            "tools": dict(),
            "sources": dict(),
            "crates": dict(),
            "constants": dict(),
        } if is_texts(inputs):
            for name, value in options.items():
                if type(value) is not OPTIONS.get(name) or (
                    isinstance(value, list) and not is_texts(value)
                ):
                    raise CompileError.at(path, 1, 1, f"the manifest has a bad option, {name!r}")
            return dict(manifest)
    raise CompileError.at(path, 1, 1, message)


def _read_program(path: str) -> bytes:
    contents = read_file(path)
    if path.endswith(".json"):
        from sbf.testing.dumps import read_dump
        from sbf.testing.loader import AUTHORITY, LOADER

        _, account = read_dump(Path(path))
        contents = account.data[AUTHORITY.stop :] if account.owner == LOADER else account.data
    if not contents.startswith(b"\x7fELF"):
        message = "this holds no program; save one with 'solana program dump ADDRESS FILE.so'"
        raise BinaryError(path, message)
    return contents


def _rebuild(manifest: Manifest) -> Output:
    options = dict(manifest["options"])
    if manifest["crates"] and not {"--locked", "--frozen"} & {*options.get("cargo_options", ())}:
        options["cargo_options"] = [*options.get("cargo_options", ()), "--locked"]
    return compile(manifest["inputs"], **options)


def _hash_in_place(sources: Mapping[str, str]) -> dict[str, str]:
    from sbf.manifest import hash_source

    installed = {name: digest for name, digest in sources.items() if name.startswith("(")}
    return installed | {name: hash_source(name) for name in sources if os.path.isfile(name)}


def _compare(
    kind: str, recorded: Mapping[str, str], found: Mapping[str, str], where: str = "the manifest"
) -> Iterator[str]:
    for name in {**recorded, **found}:
        if name not in found:
            yield f"{kind} {name} is in {where}, but not in this build"
        elif name not in recorded:
            yield f"{kind} {name} is in this build, but not in {where}"
        elif recorded[name] != found[name]:
            detail = f": {recorded[name]} in {where}, {found[name]} here"
            yield f"{kind} {name} differs{detail if kind != 'source' else ''}"


def _compare_programs(deployed: bytes, rebuilt: Output) -> Iterator[str]:
    from sbf.security import read_security_txt

    theirs, ours = deployed.rstrip(b"\0"), rebuilt.bytes.rstrip(b"\0")
    given, built = (read_security_txt(contents) or {} for contents in (deployed, rebuilt.bytes))
    yield from _compare("security.txt field", given, built, "the given program")
    with contextlib.suppress(BinaryError):
        versions = [Binary(each).inspect()["version"] for each in (deployed, rebuilt.bytes)]
        if versions[0] != versions[1]:
            yield f"the given program is SBPF {versions[0]}, and this build is {versions[1]}"
    if len(theirs) != len(ours):
        yield f"the given program has {len(theirs):,} bytes, and this build has {len(ours):,}"
        return
    offsets = [offset for offset in range(len(ours)) if theirs[offset] != ours[offset]]
    count = "1 byte differs" if len(offsets) == 1 else f"{len(offsets):,} bytes differ"
    yield f"{count}, first at offset {offsets[0]:#x}{_locate(rebuilt, offsets[0])}"


def _locate(program: Output, offset: int) -> str:
    from sbf.testing.trace import find_sources

    described = program.recipe.build(debug=True)
    binary = Binary(described.bytes, described.debug)
    report = binary.inspect()
    for part in report["sections"] or report["segments"]:
        if 0 <= (into := offset - part["offset"]) < part["size"]:
            address = 1 << 32 | part["address"] + into // 8 * 8
            if "x" not in part["flags"].lower():
                return ", in its data"
            return f", in {find_sources(binary, [address])[address][0]}"
    return ", in its headers"
