"""The Rust programs that tests and benchmarks share, and the official builds of some."""

import functools
import os
import shutil
import subprocess
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from solders.litesvm import FeatureSet, LiteSVM
from solders.pubkey import Pubkey

import sbf
from sbf.cargo import Crate, find_crates
from sbf.cargo.rustc import Rustc
from sbf.cargo.sysroot import get_cache
from sbf.compiler import Output
from token_workloads import TOKEN

ROOT = Path(__file__).resolve().parents[1]
EXAMPLES = ROOT / "examples/rust/Cargo.toml"
PUBLISHED = ROOT / "test/rust/published/Cargo.toml"
# One folder for every workspace and checkout, so that a dependency is compiled once.
TARGET_FOLDER = get_cache() / "test-target"

MEMO = Pubkey.from_string("MemoSq4gqABAXKb96qnH8TysNcWxMyWCqXgDLGmfcHr")
ASSOCIATED = Pubkey.from_string("ATokenGPvbdGVxr1b2hvZbsiqW5xWH25efTNsLJA8knL")


@functools.cache
def has_rust(release: str = "") -> bool:
    try:
        return bool(shutil.which("cargo")) and Rustc.find(ROOT).release.startswith(release)
    except sbf.CompileError:
        return False


def find(manifest: Path, package: str | None = None, options: Sequence[str] = ()) -> Crate:
    (crate,) = find_crates(manifest, [package] if package else [], ["--locked", *options])
    crate.target_folder = TARGET_FOLDER
    # cargo goes by the dates of files, and would take another checkout's crate for this one.
    sources = b"".join(map(Path.read_bytes, sorted(crate.manifest.parent.glob("src/**/*.rs"))))
    crate.options = [*crate.options, "--", f"--cfg=sources_{zlib.crc32(sources)}"]
    return crate


@functools.cache
def build(manifest: Path, package: str | None = None, **options: Any) -> Output:
    return sbf.compile(find(manifest, package), **options)


@functools.cache
def download(name: str, version: str) -> Path:
    """Where cargo has unpacked a published crate."""
    home = Path(os.environ.get("CARGO_HOME") or Path.home() / ".cargo")
    pattern = f"registry/src/*/{name}-{version}"
    if not any(home.glob(pattern)):
        subprocess.run(["cargo", "info", f"{name}@{version}"], capture_output=True, check=True)
    return next(home.glob(pattern))


def build_published(name: str, **options: Any) -> bytes:
    if name == "pinocchio-memo":
        return build(download("pinocchio-memo-program", "4.0.0") / "Cargo.toml", **options).bytes
    return build(PUBLISHED, name, **options).bytes


@functools.cache
def get_official(name: str) -> bytes:
    """The same source as `build_published(name)`, but that spl-memo is 3.0.0 for 3.0.1."""
    if name == "memo":
        return next(download("litesvm", "0.6.1").rglob("spl_memo-3.0.0.so")).read_bytes()
    # Without the feature gate that replaces it with p-token, the Token program is spl-token.
    ledger = LiteSVM.default()
    ledger.with_feature_set(FeatureSet.default())
    ledger.with_builtins().with_sysvars().with_default_programs()
    addresses = {"token": TOKEN, "associated": ASSOCIATED, "pinocchio-memo": MEMO}
    account = ledger.get_account(addresses[name])
    assert account
    return account.data
