"""The examples and the error codes of docs/language.md."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

import sbf
from manual import blocks

DOCS = Path(__file__).parents[2] / "docs"
MANUAL = (DOCS / "language.md").read_text()
EXAMPLES = [
    example
    for page in (
        "language.md",
        "types.md",
        "programs.md",
        "upgrading.md",
        "from-anchor.md",
        "tokens.md",
        "sysvars.md",
        "fixed-point.md",
    )
    for example in blocks(DOCS / page, "python")
]


@pytest.mark.parametrize("number", range(len(EXAMPLES)))
def test_example_builds_and_deploys(tmp_path, vm, number):
    (tmp_path / "example.py").write_text(EXAMPLES[number])
    for entry in re.findall(r"@kernel\ndef (\w+)", EXAMPLES[number]) or [None]:
        vm.deploy(sbf.compile(tmp_path / "example.py", entry=entry).bytes)


def test_examples_pass_mypy(tmp_path):
    for number, example in enumerate(EXAMPLES):
        (tmp_path / f"example{number}.py").write_text(example)
    command = [sys.executable, "-m", "mypy", "--strict", "--follow-imports=silent", "."]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout


def test_error_codes(root):
    dialect = (root / "include/Dialect/Kernel/IR/KernelBase.td").read_text()
    dialect = dialect[
        dialect.index("def Kernel_BuiltinError") : dialect.index("def Kernel_InputError")
    ]
    defined = re.findall(r'I32EnumCase<"(\w+)", (\d+)>', dialect)
    listed = re.findall(r"^\| (\d+) \| `(\w+)`", MANUAL, re.MULTILINE)
    assert listed
    assert [(name, code) for code, name in listed] == defined


def test_tutorial(tmp_path, monkeypatch):
    page = (DOCS / "tutorial.md").read_text()
    *parts, test = blocks(DOCS / "tutorial.md", "python")
    program = "\n\n".join(parts)
    monkeypatch.chdir(tmp_path)
    Path("jar.py").write_text(program)
    exec(test, module := {})
    module["test_jar_opens_on_time"]()

    Path("jar.py").write_text(program.replace('Annotated[Mut[Jar], has_one("owner")]', "Mut[Jar]"))
    with pytest.raises(sbf.CompileError) as caught:
        sbf.compile("jar.py")
    assert re.search(r"```text\n(.*)\.\.\.", page)[1] in str(caught.value)

    *start, logs, closes = program.splitlines()
    Path("jar.py").write_text("\n".join([*start, closes, logs]))
    with pytest.raises(sbf.CompileError, match="may have been closed"):
        sbf.compile("jar.py")
