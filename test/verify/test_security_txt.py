"""A security.txt survives the optimiser and the linker."""

import pytest

import sbf
from isa import ARCHS
from sbf.security import read_security_txt
from sbf.testing import VM

EXPECTED = (
    "=======BEGIN SECURITY.TXT V1=======\0name\0Café\0project_url\0https://example.com\0"
    "contacts\0email:a@example.com,link:https://example.com\0policy\0001 week\0"
    "expiry\0002040-01-01\0=======END SECURITY.TXT V1=======\0"
).encode()
FIELDS = {
    "name": "Café",
    "project_url": "https://example.com",
    "contacts": ["email:a@example.com", "link:https://example.com"],
    "policy": "1 week",
    "expiry": "2040-01-01",
}
PYTHON = """from sbf import kernel, security_txt
security_txt(**{})
@kernel
def main() -> None:
    pass
"""
C = """#include <sbf.h>
SBF_SECURITY_TXT("Café", "https://example.com", "email:a@example.com,link:https://example.com",
                 "1 week", SBF_SECURITY_FIELD(expiry, "2040-01-01"));
uint64_t entrypoint(void) { return 0; }
"""
ASSEMBLY = f""".globl entrypoint
entrypoint: mov64 r0, 0
exit
.section .security.txt, "a"
.byte {", ".join(map(str, EXPECTED))}
"""
SOURCES = {"x.py": PYTHON.format(FIELDS), "x.c": C, "x.s": ASSEMBLY}


@pytest.mark.parametrize("arch", ARCHS)
@pytest.mark.parametrize("name", SOURCES)
def test_it_is_kept_once(build_text, name, arch):
    for opt in "02s":
        entry = "main" if name == "x.py" else None
        program = build_text(SOURCES[name], name, entry=entry, arch=arch, opt=opt).bytes
        assert program.count(EXPECTED) == 1
    vm = VM()
    assert vm.invoke(vm.deploy(program)).ok
    assert read_security_txt(program)["expiry"] == "2040-01-01"


@pytest.mark.parametrize(
    ("stage", "suffix"), [("kernel", "mlir"), ("legalized", "mlir"), ("asm", "s"), ("obj", "o")]
)
def test_it_passes_through_each_stage(build_text, tmp_path, stage, suffix):
    build_text(SOURCES["x.py"], "x.py", entry="main", emit=stage).write(tmp_path / f"y.{suffix}")
    assert EXPECTED in sbf.compile(tmp_path / f"y.{suffix}").bytes


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"contacts": "a@example.com"}, "is no contact; write KIND:VALUE"),
        ({"policy": ""}, "needs its policy"),
        ({"name": "a\0policy\0b"}, "cannot hold a null"),
        ({"auditor": "x"}, "unexpected keyword argument 'auditor'"),
    ],
)
def test_refusals(build_text, changes, message):
    with pytest.raises(sbf.CompileError, match=f"x.py:2:1: error: .*{message}"):
        build_text(PYTHON.format(FIELDS | changes), "x.py", entry="main")
