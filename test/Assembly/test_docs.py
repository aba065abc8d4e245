"""The examples run, and the generated tables are current."""

import re

from isa import ARCHS, instructions


def test_examples(vm, root, build_text):
    examples = re.findall(r"```(asm|c)\n(.*?)```", (root / "docs/assembly.md").read_text(), re.S)
    hello, macro, inline = (
        vm.load(build_text(text, "input.c" if kind == "c" else "input.s").bytes)
        for kind, text in examples
    )
    outcome = vm.invoke(hello)
    assert (outcome.messages, outcome.compute_units) == (["Hello, Solana!"], 104)
    assert [vm.invoke(macro, b"", accounts).code for accounts in ([], [vm.payer])] == [0, 7]
    assert vm.invoke(inline).ok


def test_tables_are_current(tool, root):
    done = tool("python", root / "tools/generate/reference.py", "--check")
    assert done.returncode == 0, done.stdout + done.stderr


def test_the_table_of_opcodes_is_right(root):
    page = (root / "docs/isa.md").read_text().partition("generated: instructions")[2]
    rows = [line.split("|")[1:-1] for line in page.splitlines() if line.startswith("| `")]
    for column, arch in enumerate(ARCHS, start=1):
        listed = {(row[0].strip(" `").split()[0], row[column].strip()) for row in rows}
        listed = {pair for pair in listed if pair[1] and pair[0] not in ("syscall", "movdw")}
        assert listed == {(text.split()[0], b[:1].hex()) for text, b in instructions(arch).items()}
