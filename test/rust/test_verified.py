"""A crate's manifest, `sbf verify` and `sbf profile` on it, and the macro for security.txt."""

import json

import rust_programs
import sbf
from isa import ARCHS
from rust.test_cargo import program, write_crate
from sbf.security import read_security_txt

SECURITY = """solana_security_txt::security_txt! {
    name: "Shop", project_url: "u", contacts: "email:a@example.com", policy: "p"
}"""
DEPENDENCIES = """[dependencies]
solana-security-txt = "=1.1.1"
rates = { path = "rates" }
[features]
cheap = []"""


def test_a_crate(tmp_path, tool, monkeypatch):
    monkeypatch.setenv("CARGO_TARGET_DIR", str(rust_programs.TARGET_FOLDER))
    folder = tmp_path / "my shop é"
    body = 'rates::RATE + n as u64 - cfg!(feature = "cheap") as u64'
    source = program(body, SECURITY).replace("#![no_std]", "").partition("#[panic_handler]")[0]
    manifest = write_crate(folder, source, DEPENDENCIES)
    write_crate(folder / "rates", "#![no_std]\npub const RATE: u64 = 30;\n", lib="")

    def run(*words):
        return tool("sbf", *words, cwd=folder)

    assert (done := run("build", "Cargo.toml", "-F", "cheap")).returncode == 0, done.stderr
    files = ["target/verifiable/program.json", "target/deploy/program.so"]
    recorded = json.loads((folder / files[0]).read_text())
    local = {"Cargo.lock", "Cargo.toml", "src/lib.rs", "rates/Cargo.toml", "rates/src/lib.rs"}
    assert recorded["sources"].keys() == local and "rustc" in recorded["tools"]
    assert list(recorded["crates"]) == ["solana-security-txt 1.1.1"]
    assert run("verify", *files).stdout.endswith("\nverified\n")
    assert "error: Custom(32)" in run("profile", "Cargo.toml", "--data", "02").stdout

    (folder / "rates/src/lib.rs").write_text("#![no_std]\npub const RATE: u64 = 31;\n")
    done = run("verify", *files)
    assert done.returncode == 1 and "source rates/src/lib.rs differs" in done.stdout

    for arch in ARCHS:
        assert read_security_txt(sbf.compile(manifest, arch=arch).bytes)["name"] == "Shop"
