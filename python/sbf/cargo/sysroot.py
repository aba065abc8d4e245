"""The Solana target for a stock rustc, and its standard libraries in the user's cache."""

import contextlib
import fcntl
import hashlib
import json
import os
import re
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from sbf.cargo.rustc import RUST_ON_OUR_LLVM, Rustc, run
from sbf.diagnostics import CompileError

TARGET = "sbpf-solana-solana"
RESOURCES = Path(__file__).parents[1] / "share/rust"

# rustc insists on the data layout of the LLVM target, and of the little-endian ones with 64-bit
# pointers only this aligns a u128 to 8 bytes, as Solana does. Its back end never runs.
BORROWED = "amdgcn-amd-amdhsa"
SPECIFICATION = {
    "arch": "amdgpu",
    "llvm-target": BORROWED,
    "os": "solana",
    "vendor": "solana",
    "target-family": ["solana"],
    "panic-strategy": "abort",
    "max-atomic-width": 64,
    "singlethread": True,
    "obj-is-bitcode": True,
    "dynamic-linking": True,
    "emit-debug-gdb-scripts": False,
}
FLAGS = [
    "-Zunstable-options",
    '--cfg=target_arch="sbf"',
    "-Aexplicit_builtin_cfgs_in_flags",
    # The whole program is optimised later, and for the right processor.
    "-Cno-prepopulate-passes",
    "-Ccodegen-units=1",
    "-Clto=off",
    "-Clinker-plugin-lto=no",
]
LIBRARY_FLAGS = [
    "-Zforce-unstable-if-unmarked",
    "--cap-lints=allow",
    "-Copt-level=3",
    "-Cdebuginfo=line-tables-only",
    "-Cdebug-assertions=no",
    "-Coverflow-checks=no",
]

# Each is a file of std, a pattern, and what replaces it. `\g<0>` keeps the match.
EDITS = [
    # zkvm is a platform that std knows to have one thread and no operating system.
    ("build.rs", '"zkvm"', '"solana"'),
    ("src/sys/thread_local/mod.rs", '"zkvm"', '"solana"'),
    ("src/sys/mod.rs", r"(pub )?mod alloc;", "pub mod solana;"),
    ("src/sys/random/mod.rs", r"\A(?s:.*)", r"\g<0>pub use super::solana::fill_bytes;"),
    ("src/panicking.rs", r"#\[panic_handler\]\n.*\{", r"\g<0> crate::sys::solana::panic(info);"),
    (
        "src/panicking.rs",
        r"fn begin_panic<.*\{",
        r'\g<0> core::panicking::panic_fmt(format_args!("{}", payload_as_str(&msg)));',
    ),
    ("src/alloc.rs", r"fn rust_oom\(.*\{", r"\g<0> crate::sys::solana::run_out_of_memory();"),
    ("src/io/stdio.rs", r"fn _e?print\(.*\{", r"\g<0> return crate::sys::solana::print(args);"),
    (
        "src/hash/random.rs",
        r"fn new\(\) -> RandomState \{",
        r"\g<0> return RandomState { k0: 0, k1: 0 };",
    ),
]
# These find nothing in some releases.
OPTIONAL_EDITS = [
    ("src/sys/io/error/mod.rs", '"zkvm"', '"solana"'),
    ("src/panicking.rs", r"#\[used\(compiler\)\]", ""),
]


@contextlib.contextmanager
def lock(path: Path) -> Iterator[None]:
    """Keeps other builds out of this block. The system releases it if the process dies."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield


def get_cache() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache").absolute() / "sbf"


def get_environment(sysroot: Path, rustc: str) -> dict[str, str]:
    """What makes cargo build for Solana."""
    return os.environ | {
        "RUSTC": str(sysroot / "rustc"),
        "SBF_RUSTC": rustc,
        # cargo rebuilds the target's crates, and no others, when this path changes.
        f"CARGO_TARGET_{TARGET.upper().replace('-', '_')}_LINKER": str(sysroot / "linker"),
    }


def provide(rustc: Rustc, folder: Path) -> Path:
    """The folder with the target and its libraries, which are built if they are not there."""
    recipe = [rustc.description, SPECIFICATION, FLAGS, LIBRARY_FLAGS, EDITS, OPTIONAL_EDITS]
    recipe += [file.read_text() for file in sorted(RESOURCES.iterdir())]
    key = hashlib.sha256(json.dumps(recipe).encode()).hexdigest()[:16]
    sysroot = get_cache() / f"rust-{rustc.release}-{key}"
    finished = sysroot / "finished"
    if not finished.exists():
        toolchain, library = rustc.find_sources(folder)
        with lock(get_cache() / "rust.lock"):
            if not finished.exists():
                print(
                    f"Building the standard libraries of Rust {rustc.release} for Solana, once",
                    file=sys.stderr,
                    flush=True,
                )
                shutil.rmtree(sysroot, ignore_errors=True)
                _describe_target(sysroot, toolchain, rustc)
                _copy_sources(library, sysroot / "library", rustc)
                _build_libraries(sysroot, toolchain)
                finished.touch()
    return sysroot


def _describe_target(sysroot: Path, toolchain: Path, rustc: Rustc) -> None:
    home = sysroot / "lib/rustlib" / TARGET
    (home / "lib").mkdir(parents=True)
    query = ["-Zunstable-options", "--print=target-spec-json", f"--target={BORROWED}"]
    unlocked = os.environ | {"RUSTC_BOOTSTRAP": "1"}
    borrowed = json.loads(run([toolchain / "bin/rustc", *query], sysroot, unlocked)[0])
    # Their spelling changes from one release to the next.
    names = ["data-layout", "target-pointer-width", "is-like-gpu"]
    copied = {name: borrowed[name] for name in names if name in borrowed}
    (home / "target.json").write_text(json.dumps(SPECIFICATION | copied))

    # Paths are shortened in the program, and stay whole in diagnostics.
    scope = "--remap-path-scope=macro" if rustc.version >= (1, 95) else "-Zremap-path-scope=macro"
    (sysroot / "flags").write_text("\n".join([*FLAGS, scope]))
    for name in ["rustc", "linker"]:
        shutil.copyfile(RESOURCES / f"{name}.sh", sysroot / name)
        (sysroot / name).chmod(0o755)


def _copy_sources(library: Path, copy: Path, rustc: Rustc) -> None:
    """Only std changes, so the other libraries are links."""
    std = copy / "std"
    for source in (library / "std").rglob("*.*"):
        if source.is_file():
            target = std / source.relative_to(library / "std")
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, target)
    for source in library.iterdir():
        if source.name != "std":
            (copy / source.name).symlink_to(source)

    shutil.copyfile(RESOURCES / "solana.rs", std / "src/sys/solana.rs")
    for edit in EDITS + OPTIONAL_EDITS:
        name, pattern, replacement = edit
        text = (std / name).read_text("utf-8") if (std / name).exists() else ""
        if re.search(pattern, text):
            (std / name).write_text(re.sub(pattern, replacement, text), "utf-8")
        elif edit in EDITS:
            raise CompileError(
                f"sbf: error: cannot adapt std/{name} of Rust {rustc.release} to Solana\n"
                f"note: Rust {RUST_ON_OUR_LLVM} is known to work"
            )


def _build_libraries(sysroot: Path, toolchain: Path) -> None:
    shorten = f"--remap-path-prefix={sysroot / 'library'}="
    # The settings of the project that happens to come first must not reach the cache.
    environment = {
        name: value
        for name, value in get_environment(sysroot, str(toolchain / "bin/rustc")).items()
        if not name.startswith(("CARGO_PROFILE_", "CARGO_BUILD_", "CARGO_INCREMENTAL"))
    } | {
        "RUSTUP_TOOLCHAIN": str(toolchain),
        "RUSTC_BOOTSTRAP": "1",
        "CARGO_ENCODED_RUSTFLAGS": "\x1f".join([*LIBRARY_FLAGS, shorten]),
    }
    scratch = sysroot / "target"
    command = ["cargo", "rustc", "--package=std", "--crate-type=rlib", "--release", "--locked"]
    command += ["--target", TARGET, f"--target-dir={scratch}"]
    # With no source below this, paths are absolute, and diagnostics can quote the libraries.
    command += [f"-Zroot-dir={scratch}"]
    command += ["--message-format=json-render-diagnostics"]
    run(command, sysroot / "library", environment, show=True)
    # rustc finds a library by the name that it was built under, which has a hash.
    for library in (scratch / TARGET).rglob("lib*-*.r*"):
        library.rename(sysroot / "lib/rustlib" / TARGET / "lib" / library.name)
    shutil.rmtree(scratch)
