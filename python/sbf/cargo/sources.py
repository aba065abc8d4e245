"""What a crate was built from, for the manifest of a build."""

import os
import re
import tomllib
from pathlib import Path

_SETTINGS = ("Cargo.toml", ".cargo/config.toml", "rust-toolchain.toml", "rust-toolchain")


def find_sources(archive: Path, target_folder: Path, workspace: Path) -> list[str]:
    """The files of the local packages. The lock file has the hashes of all others."""
    listed = os.fsdecode(archive.with_suffix(".d").read_bytes()).partition(": ")[2]
    named = (Path(word.replace("\\ ", " ")) for word in re.findall(r"(?:\\ |\S)+", listed))
    files = {path for path in named if path.is_file() and not path.is_relative_to(target_folder)}
    packages = {
        next((folder for folder in path.parents if (folder / "Cargo.toml").is_file()), workspace)
        for path in files
    }
    settings = {folder / name for folder in {workspace, *packages} for name in _SETTINGS}
    return sorted(map(str, {workspace / "Cargo.lock", *files, *filter(Path.is_file, settings)}))


def find_locked(workspace: Path) -> dict[str, str]:
    """The checksum or commit of each crate that is fetched."""
    packages = tomllib.loads((workspace / "Cargo.lock").read_text("utf-8-sig"))["package"]
    return {
        f"{each['name']} {each['version']}": each.get("checksum", each["source"].rpartition("#")[2])
        for each in packages
        if "source" in each
    }
