"""`sbf build Cargo.toml` treats a project as cargo does."""

import os
import re
import shutil
import subprocess

import pytest

import rust_programs
import sbf
from sbf.cargo import sysroot
from sbf.cargo.rustc import Rustc
from sbf.testing import VM
from toolchain import LLVM_BIN

HANDLER = """
#[panic_handler]
fn stop(_: &core::panic::PanicInfo) -> ! {
    extern "C" { fn abort() -> !; }
    unsafe { abort() }
}
"""


def program(body, before=""):
    entry = '#[no_mangle]\nextern "C" fn entrypoint(_: *const u8, data: &[u8; 1]) -> u64'
    return f"#![no_std]\n{before}\n{entry} {{ let n = data[0]; {body} }}\n{HANDLER}"


def write_crate(folder, source, more="", lib='crate-type = ["cdylib"]'):
    (folder / "src").mkdir(parents=True)
    (folder / "src/lib.rs").write_text(source)
    name = folder.name if folder.name.isascii() else "program"
    package = f'[package]\nname = "{name}"\nversion = "0.1.0"\nedition = "2021"'
    (folder / "Cargo.toml").write_text(f"{package}\n[lib]\n{lib}\n{more}\n")
    return folder / "Cargo.toml"


def run(elf, byte=0):
    vm = VM()
    return vm.invoke(vm.load(elf), bytes([byte]))


@pytest.fixture(autouse=True)
def own_target_folder(monkeypatch):
    monkeypatch.delenv("CARGO_TARGET_DIR", raising=False)


def test_features_profiles_and_flags(tmp_path, tool):
    body = 'u64::from(n + 1) + 1000 * cfg!(feature = "a") as u64'
    body += '+ 2000 * cfg!(any(feature = "b", c)) as u64'
    more = """
[features]
default = ["a"]
a = []
b = []
[profile.checked]
inherits = "release"
overflow-checks = true
lto = "fat"
opt-level = "z"
"""
    write_crate(tmp_path / "my-program", program(body), more)

    def build(*options, byte=0, **settings):
        done = tool("sbf", "build", "my-program/Cargo.toml", *options, **settings)
        assert done.returncode == 0, done.stderr
        return run(tmp_path / "target/deploy/my_program.so", byte)

    assert build().code == 1001
    assert build(byte=255).code == 1000
    assert build("--no-default-features", "-F", "b").code == 2001
    assert build("--all-features", "--locked", "--offline").code == 3001
    assert build(env=os.environ | {"RUSTFLAGS": "--cfg c"}).code == 3001
    assert build("--profile", "checked", byte=255).fault
    assert build("--profile", "dev", byte=254).code == 1255


def test_a_workspace_with_a_build_script_and_a_macro(tmp_path, tool):
    (tmp_path / "Cargo.toml").write_text('[workspace]\nmembers = ["a", "b", "m"]\nresolver = "2"\n')
    macro = """#[proc_macro]
pub fn seven(_: proc_macro::TokenStream) -> proc_macro::TokenStream {
    print!("noise");
    "7".parse().unwrap()
}"""
    write_crate(tmp_path / "m", macro, lib="proc-macro = true")
    write_crate(
        tmp_path / "a", program("m::seven!() + n as u64"), '[dependencies]\nm.path = "../m"'
    )
    made = 'include!(concat!(env!("OUT_DIR"), "/made.rs")) + cfg!(feature = "more") as u64 * 10'
    write_crate(tmp_path / "b", program(made), "[features]\nmore = []")
    (tmp_path / "b/build.rs").write_text("""fn main() {
    let get = |name| std::env::var(name).unwrap();
    let text = format!("{} + n as u64", get("CARGO_CFG_TARGET_OS").len());
    std::fs::write(get("OUT_DIR") + "/made.rs", text).unwrap();
}""")

    assert "--locked was passed" in tool("sbf", "build", "Cargo.toml", "--locked").stderr
    assert tool("sbf", "build", "Cargo.toml").returncode == 0
    deploy = tmp_path / "target/deploy"
    assert {path.name: run(path).code for path in deploy.iterdir()} == {"a.so": 7, "b.so": 6}
    assert sbf.compile(tmp_path / "Cargo.toml", package="b").bytes == (deploy / "b.so").read_bytes()
    assert sbf.compile(tmp_path / "a/Cargo.toml").bytes == (deploy / "a.so").read_bytes()
    assert tool("sbf", "build", "Cargo.toml", "-F", "more").returncode == 0
    assert {path.name: run(path).code for path in deploy.iterdir()} == {"a.so": 7, "b.so": 16}
    assert "with -p: a, b" in tool("sbf", "build", "Cargo.toml", "-o", "x.so").stderr
    assert "no package 'c'" in tool("sbf", "build", "Cargo.toml", "-p", "c").stderr


def test_diagnostics_are_those_of_cargo(tmp_path, tool):
    manifest = write_crate(tmp_path / "p", program("let unused = n; [1u8; 2].iter().sum::<&str>()"))
    ours = tool("sbf", "build", "p/Cargo.toml")
    theirs = subprocess.run(["cargo", "check"], cwd=manifest.parent, capture_output=True, text=True)
    first_error = theirs.stderr[theirs.stderr.index("error[") :].split("\n\n")[0]
    # Only the folder of the standard library differs.
    library = re.compile(r"--> /.*/library/")
    assert ours.returncode == 1 and library.sub("", first_error) in library.sub("", ours.stderr)
    assert re.match(r"p/src/lib.rs:4:\d+: error: a value of type", ours.stderr.splitlines()[-1])
    assert not (tmp_path / "target/deploy").exists()

    (tmp_path / "p/src/lib.rs").write_text(program("let unused = n; 0"))
    assert (
        "warning: unused variable: `unused`\n --> src/lib.rs:4:" in sbf.compile(manifest).warnings
    )


def test_an_undefined_function_is_reported_at_its_use(tmp_path):
    source = program("unsafe { absent(n) }", 'extern "C" { fn absent(n: u8) -> u64; }')
    with pytest.raises(sbf.CompileError, match=r"src/lib.rs:4:\d+: error: undefined.*absent"):
        sbf.compile(write_crate(tmp_path / "p", source))


def test_the_bytes_do_not_depend_on_the_folder(tmp_path):
    outputs = []
    for name in ["one", "twö and a space"]:
        helper = "pub fn pick<T: Copy>(items: &[T], index: u8) -> T { items[index as usize] }"
        write_crate(tmp_path / name / "helper", helper, lib="")
        source = """#[no_mangle] extern "C" fn entrypoint(_: *const u8, n: &u8) -> u64 {
            let items: std::collections::BTreeSet<u8> = (0..*n).collect();
            helper::pick(&[5, 6], *items.range(1..*n).next().unwrap())
        }"""
        more = '[dependencies]\nhelper.path = "../helper"'
        outputs.append(sbf.compile(write_crate(tmp_path / name / "p", source, more)).bytes)
    assert outputs[0] == outputs[1] and run(outputs[0], 3).code == 6
    for folder in [tmp_path, sysroot.get_cache(), "/.rustup/", "/.cargo/"]:
        assert os.fsencode(folder) not in outputs[0]
    assert b"/.cargo/" not in rust_programs.build_published("token")


def test_rust_and_kernels_call_each_other(tmp_path):
    before = """extern "C" { fn fee(amount: u64, bps: u16, result: *mut u64) -> u64; }
        #[no_mangle] extern "C" fn floor_of(amount: u64) -> u64 { amount.isqrt() }"""
    body = (
        "let mut r = 0; match unsafe { fee(1_000_000, n.into(), &mut r) } { 0 => r, code => code }"
    )
    manifest = write_crate(tmp_path / "p", program(body, before))
    (tmp_path / "fees.py").write_text("""
from sbf import extern, kernel, u16, u64

@extern
def floor_of(amount: u64) -> u64: ...

@kernel
def fee(amount: u64, bps: u16) -> u64:
    return amount * bps // 10_000 - floor_of(amount)
""")
    for opt in "02":
        elf = sbf.compile([manifest, tmp_path / "fees.py"], opt=opt)
        assert run(elf, 30).code == 2_000
        assert run(elf, 1).code == 5900, "an OverflowError"


def test_a_handler_that_formats_nothing_needs_no_debug_code(tmp_path):
    body = "core::str::from_utf8(data).unwrap().len() as u64"
    elf = sbf.compile(write_crate(tmp_path / "p", program(body))).bytes
    assert run(elf, 65).code == 1 and run(elf, 200).fault
    assert b"Utf8Error" not in elf


def test_builds_that_start_together_make_the_libraries_once(tmp_path):
    environment = os.environ | {"XDG_CACHE_HOME": str(tmp_path / "a cache")}
    builds = []
    for name in "12":
        manifest = write_crate(tmp_path / f"p{name}", program(name))
        command = ["sbf", "build", manifest, "-o", tmp_path / f"{name}.so"]
        builds.append(subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True))
    messages = "".join(build.communicate()[1] for build in builds)
    assert messages.count("Building the standard libraries") == 1, messages
    assert [run(tmp_path / f"{name}.so").code for name in "12"] == [1, 2]


def test_the_manual_builds_an_example(tmp_path, tool, monkeypatch):
    page = (rust_programs.ROOT / "docs/rust.md").read_text()
    (tmp_path / "examples").symlink_to(rust_programs.ROOT / "examples")
    monkeypatch.setenv("CARGO_TARGET_DIR", str(rust_programs.TARGET_FOLDER))
    (command,) = re.findall(r"^\$ (.*)", page, re.M)
    assert tool(*command.split()).returncode == 0
    assert run(tmp_path / "target/deploy/vault.so").error == "NotEnoughAccountKeys"


def fake_rustc(folder, release, llvm):
    fake = folder / "rustc"
    facts = f"release: {release}\nLLVM version: {llvm}"
    fake.write_text(f"#!/bin/sh\n[ \"$1\" = -vV ] && echo '{facts}' || echo '{folder}'\n")
    fake.chmod(0o755)
    return os.environ | {"RUSTC": str(fake)}


@pytest.mark.parametrize(
    ("release", "llvm", "problem", "remedy"),
    [
        ("1.99.0", "23.1.0", "uses LLVM 23.1.0", "rustup toolchain install 1.95.0"),
        ("1.80.1", "18.1.7", "is too old", "rustup toolchain install 1.95.0"),
        ("1.93.0", "21.1.8", "lacks the sources", "rustup component add rust-src"),
    ],
)
def test_an_unfit_rustc_is_named_with_the_remedy(tmp_path, tool, release, llvm, problem, remedy):
    write_crate(tmp_path / "p", program("0"))
    done = tool("sbf", "build", "p/Cargo.toml", env=fake_rustc(tmp_path, release, llvm))
    assert done.returncode == 1 and f"rustc {release} {problem}" in done.stderr
    assert remedy in done.stderr


def test_bad_input(tmp_path, tool):
    manifest = write_crate(tmp_path / "p", program("0"))
    write_crate(tmp_path / "q", "#![no_std]" + HANDLER)
    write_crate(tmp_path / "r", "", "[features]\n3")
    (tmp_path / "a.c").touch()
    (tmp_path / "Cargo.toml").write_text("[workspace]\nexclude = ['p', 'q', 'r']\n")
    for arguments, message in [
        (["absent/Cargo.toml"], "absent/Cargo.toml:1:1: error: cannot read"),
        (["Cargo.toml"], "Cargo.toml:1:1: error: there is no program to build"),
        (["r/Cargo.toml"], "r/Cargo.toml:8:2: error: "),
        ([manifest, "-F", "x"], "p/Cargo.toml:1:1: error: "),
        (["q/Cargo.toml"], "entrypoint"),
        (["a.c", "--features", "x"], "'--features' needs a Cargo.toml"),
        ([manifest, "q/Cargo.toml"], "one Cargo.toml"),
        ([manifest, "--target", "wasm32"], "only for SBF"),
    ]:
        done = tool("sbf", "build", *arguments)
        assert done.returncode == 1 and message in done.stderr, done.stderr
    no_cargo = tool("sbf", "build", manifest, env=os.environ | {"PATH": str(tmp_path)})
    assert "cannot run 'cargo'" in no_cargo.stderr and "rustup" in no_cargo.stderr


def test_a_solana_program_with_unstable_layouts_is_refused(tmp_path):
    old = write_crate(tmp_path / "solana-program", "#![no_std]", lib="")
    old.write_text(old.read_text().replace("0.1.0", "1.14.29"))
    more = '[dependencies]\nsolana-program.path = "../solana-program"'
    with pytest.raises(sbf.CompileError, match=r"solana-program 1\.14\.29 hands the runtime"):
        sbf.compile(write_crate(tmp_path / "p", program("0"), more))


@pytest.mark.parametrize("name", ["core", "alloc"])
@pytest.mark.parametrize(("arch", "opt"), [("v0", "0"), ("v3", "2")])
def test_every_function_of_the_library_compiles(tmp_path, name, arch, opt):
    libraries = sysroot.provide(Rustc.find(tmp_path), tmp_path) / "lib/rustlib"
    (archive,) = libraries.rglob(f"lib{name}-*.rlib")
    subprocess.run([LLVM_BIN / "llvm-ar", "x", archive], cwd=tmp_path, check=True)
    (member,) = tmp_path.glob("*.o")
    bitcode = shutil.move(member, tmp_path / "library.bc")
    sbf.compile(bitcode, arch=arch, opt=opt, emit="obj").write(tmp_path / "library.o")

    def get_functions(file):
        listing = subprocess.check_output([LLVM_BIN / "llvm-nm", file], text=True)
        return {line.split()[-1] for line in listing.splitlines() if " T " in line}

    functions = get_functions(bitcode)
    assert len(functions) > 50 and functions <= get_functions(tmp_path / "library.o")
