"""Rust programs: cargo makes an archive of bitcode of a package, and the driver does the rest."""

import json
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from sbf.cargo import sysroot
from sbf.cargo.rustc import Rustc, run
from sbf.cargo.sources import find_locked, find_sources
from sbf.compiler import File
from sbf.diagnostics import CompileError, read_file


@dataclass
class Library:
    archive: bytes
    """The crate and all that it depends on."""
    warnings: str
    """Those not yet shown."""
    rustc: str
    sources: list[str]
    locked: dict[str, str]


@dataclass
class Crate:
    """The library of a package, which is to become a program. It stands for its manifest."""

    package: str
    name: str
    manifest: Path
    workspace: Path
    target_folder: Path
    options: Sequence[str]
    shows_progress: bool = False

    def __fspath__(self) -> str:
        return os.path.relpath(self.manifest)

    def build(self) -> Library:
        folder = self.manifest.parent
        rustc = Rustc.find(folder)
        command = ["cargo", "rustc", "--lib", "--crate-type=staticlib", "--target", sysroot.TARGET]
        command += [f"--target-dir={self.target_folder}"]
        command += ["--message-format=json-render-diagnostics"]
        if not any(option.startswith("--profile") for option in self.options):
            command.append("--release")
        if not self.shows_progress:
            command.append("--quiet")
        command += self.options
        environment = sysroot.get_environment(sysroot.provide(rustc, folder), rustc.command)
        # A build with other features would replace the archive before it is read.
        with sysroot.lock(self.target_folder / ".sbf-lock"):
            report, warnings = run(
                command, folder, environment, show=self.shows_progress, root=self.workspace
            )
            archive = _find_archive(report, self)
            sources = find_sources(archive, self.target_folder, self.workspace)
            locked = find_locked(self.workspace)
            return Library(archive.read_bytes(), warnings, rustc.release, sources, locked)


def _find_archive(report: str, manifest: File) -> Path:
    # Procedural macros may print among cargo's messages.
    artifacts = re.findall(r'\{"reason":"compiler-artifact".*', report)
    if old := re.search(r"[#/]solana-program[@#](1\.(\d|1[0-5])\.\d+)", "".join(artifacts)):
        raise CompileError(
            f"{os.fspath(manifest)}:1:1: error: solana-program {old[1]} hands the runtime structs "
            "whose layout rustc has since changed, so its calls to other programs would fail\n"
            "note: 1.16 or later is needed; run 'cargo update solana-program'"
        )
    return Path(json.loads(artifacts[-1])["filenames"][0])


def find_crates(manifest: File, packages: Sequence[str], options: Sequence[str]) -> list[Crate]:
    """The named packages; or the manifest's own; or else the programs of its workspace."""
    path, shown = Path(manifest).absolute(), os.fspath(manifest)
    read_file(manifest)
    command = ["cargo", "metadata", "--no-deps", "--format-version=1", f"--manifest-path={path}"]
    environment = dict(os.environ)
    if chosen := environment.get("CARGO_TARGET_DIR"):
        environment["CARGO_TARGET_DIR"] = os.path.abspath(chosen)
    workspace = json.loads(run(command, path.parent, environment)[0])

    crates, programs = {}, []
    for package in workspace["packages"]:
        for target in package["targets"]:
            if {"cdylib", "lib", "rlib", "staticlib"} & set(target["kind"]):
                crate = crates[package["name"]] = Crate(
                    package["name"],
                    target["name"].replace("-", "_"),
                    Path(package["manifest_path"]),
                    Path(workspace["workspace_root"]),
                    Path(workspace["target_directory"]),
                    options,
                )
                is_default = package["id"] in workspace["workspace_default_members"]
                if is_default and "cdylib" in target["kind"]:
                    programs.append(crate)

    for name in packages:
        if name not in crates:
            raise CompileError(
                f"{shown}:1:1: error: no package '{name}' has a library; "
                f"there are: {', '.join(crates) or 'none'}"
            )
    own = [crate for crate in crates.values() if crate.manifest.samefile(path)]
    if found := [crates[name] for name in packages] or programs or own:
        _share_features(found, {each["name"]: each["features"] for each in workspace["packages"]})
        return found
    raise CompileError(
        f"{shown}:1:1: error: there is no program to build; "
        'a program has a [lib] with crate-type = ["cdylib"]'
    )


def _share_features(crates: Sequence[Crate], features: Mapping[str, Iterable[str]]) -> None:
    """Each crate is built alone, so it must not be asked for a feature that only another has."""
    offered = {
        crate.package: {
            spelling
            for name in features[crate.package]
            for spelling in (name, f"{crate.package}/{name}")
        }
        for crate in crates
    }
    for crate in crates:
        foreign = set().union(*offered.values()) - offered[crate.package]
        options = []
        for option in crate.options:
            flag, _, names = option.partition("=")
            kept = [name for name in re.split(r"[ ,]", names) if name not in foreign]
            options.append(f"{flag}={','.join(kept)}" if flag == "--features" else option)
        crate.options = options


def get_only(crates: Sequence[Crate], manifest: File) -> Crate:
    if len(crates) > 1:
        names = ", ".join(crate.package for crate in crates)
        raise CompileError(f"{os.fspath(manifest)}:1:1: error: choose one package with -p: {names}")
    return crates[0]


def find_crate(manifest: File, package: str | None, options: Sequence[str]) -> Crate:
    """The one program that a manifest, or a crate that is already found, stands for."""
    if isinstance(manifest, Crate):
        return manifest
    return get_only(find_crates(manifest, [package] if package else [], options), manifest)
