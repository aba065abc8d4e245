"""The user's Rust toolchain, and whether it can build for Solana."""

import os
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from sbf.diagnostics import CompileError

OUR_LLVM = 22
OLDEST_RUST = (1, 89)
RUST_ON_OUR_LLVM = "1.95.0"


def run(
    command: Sequence[str | Path],
    folder: Path,
    environment: Mapping[str, str] | None = None,
    *,
    show: bool = False,
) -> subprocess.CompletedProcess[str]:
    """Runs a Rust tool. Its messages are shown as they come, or are part of the error."""
    try:
        done = subprocess.run(
            command,
            cwd=folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=None if show else subprocess.PIPE,
            encoding="utf-8",
            errors="surrogateescape",
        )
    except OSError as error:
        raise CompileError(
            f"sbf: error: cannot run '{command[0]}': {error.strerror}\n"
            "note: install rustup from https://rustup.rs, then run:\n"
            f"  rustup toolchain install {RUST_ON_OUR_LLVM} --component rust-src"
        ) from None
    if done.returncode:
        raise CompileError(f"{done.stderr or ''}sbf: error: {Path(command[0]).name} failed")
    return done


@dataclass
class Rustc:
    command: str
    description: str
    """All that `rustc -vV` says."""
    release: str

    @classmethod
    def find(cls, folder: Path) -> "Rustc":
        """The compiler that cargo would use in `folder`."""
        command = os.environ.get("RUSTC", "rustc")
        description = run([command, "-vV"], folder).stdout
        facts = dict(line.partition(": ")[::2] for line in description.splitlines())
        if "release" not in facts or "LLVM version" not in facts:
            raise CompileError(f"sbf: error: '{command}' is not a rustc on LLVM")
        found, llvm = cls(command, description, facts["release"]), facts["LLVM version"]
        if int(llvm.split(".")[0]) > OUR_LLVM:
            problem = f"uses LLVM {llvm}, and sbf reads the bitcode of LLVM {OUR_LLVM} or older"
        elif found.version < OLDEST_RUST:
            problem = "is too old; sbf needs {}.{} or later".format(*OLDEST_RUST)
        else:
            return found
        raise CompileError(
            f"sbf: error: rustc {found.release} {problem}\n"
            "note: to use another in this folder, run:\n"
            f"  rustup toolchain install {RUST_ON_OUR_LLVM} --component rust-src"
            f" && rustup override set {RUST_ON_OUR_LLVM}"
        )

    @property
    def version(self) -> tuple[int, ...]:
        return tuple(int(part) for part in self.release.split(".")[:2])

    def find_sources(self, folder: Path) -> tuple[Path, Path]:
        """The root of the toolchain, and the sources of its standard libraries."""
        root = Path(run([self.command, "--print", "sysroot"], folder).stdout.rstrip("\n"))
        library = root / "lib/rustlib/src/rust/library"
        if not (library / "Cargo.lock").is_file():
            raise CompileError(
                f"sbf: error: rustc {self.release} lacks the sources of its standard libraries\n"
                "note: to install them, run:\n"
                "  rustup component add rust-src\n"
                f"note: without rustup, install the package rust-src {self.release} from where "
                "rustc came"
            )
        return root, library
