"""The user's Rust toolchain, and whether it can build for Solana."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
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
    environment: Mapping[str, str] = os.environ,
    *,
    show: bool = False,
    root: Path | None = None,
) -> tuple[str, str]:
    """The output of a Rust tool, and its messages unless they are shown as they come.

    Paths in the messages are relative to `root`, by default the folder.
    """
    if show and sys.stderr.isatty():
        # The messages pass through a pipe, so that the first error can be found.
        width = str(shutil.get_terminal_size().columns)
        terminal = {"COLOR": "always", "PROGRESS_WHEN": "always", "PROGRESS_WIDTH": width}
        environment = {f"CARGO_TERM_{k}": v for k, v in terminal.items()} | dict(environment)
    with tempfile.TemporaryFile() as output:
        try:
            tool = subprocess.Popen(
                command,
                cwd=folder,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.PIPE,
            )
        except OSError as error:
            raise CompileError(
                f"sbf: error: cannot run '{command[0]}': {error.strerror}\n"
                "note: install rustup from https://rustup.rs, then run:\n"
                f"  rustup toolchain install {RUST_ON_OUR_LLVM} --component rust-src"
            ) from None
        with tool:
            assert tool.stderr
            received = bytearray()
            while piece := os.read(tool.stderr.fileno(), 65536):
                received += piece
                if show:
                    sys.stderr.buffer.write(piece)
                    sys.stderr.flush()
        messages = received.decode(errors="replace")
        unseen = "" if show else messages
        if tool.returncode:
            raise CompileError(unseen + _summarize(messages, folder, root or folder))
        output.seek(0)
        return os.fsdecode(output.read()), unseen


def _summarize(messages: str, folder: Path, root: Path) -> str:
    """The first error, as our own are written."""
    plain = re.sub(r"\x1b\[[\d;]*[A-Za-z]", "", messages).replace("\r", "\n")
    first = re.search(r"^error(?:\[\w+\])?: (.*)(?:\n *--> (.+):(\d+:\d+)$)?", plain, re.MULTILINE)
    message, file, place = first.groups() if first else ("the build has failed", None, None)
    path = root / file if file else folder / "Cargo.toml"
    return f"{os.path.relpath(path)}:{place or '1:1'}: error: {message}"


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
        description, _ = run([command, "-vV"], folder)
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
        root = Path(run([self.command, "--print", "sysroot"], folder)[0].rstrip("\n"))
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
