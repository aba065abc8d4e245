"""`sbf rules check`, and the examples of its manual."""

import re

import pytest

from sbf.rules.checking import PROVED_SMALLER


@pytest.fixture
def manual(root):
    return (root / "docs/checking-rules.md").read_text()


def test_the_manuals_example(manual, tool, tmp_path):
    (rule,) = re.findall(r"```mlir\n(.*?)```", manual, re.DOTALL)
    refuted, proved = re.findall(
        r"```console\n\$ sbf rules check average.mlir\n(.*?)```", manual, re.DOTALL
    )

    (tmp_path / "average.mlir").write_text(rule)
    wrong = tool("sbf", "rules", "check", "average.mlir")
    assert wrong.returncode == 1
    assert sorted((wrong.stdout + wrong.stderr).splitlines()) == sorted(refuted.splitlines())

    (tmp_path / "average.mlir").write_text(rule.replace("%a, %b :", "%a, %b overflow<nuw> :", 1))
    right = tool("sbf", "rules", "check", "average.mlir")
    assert (right.returncode, right.stdout, right.stderr) == (0, proved, "")


def test_the_manual_lists_what_is_proved_smaller(manual):
    section = manual.partition("## Multiplication and division")[2].partition("\n## ")[0]
    assert set(re.findall(r"`@(\w+)`", section)) == set(PROVED_SMALLER)


def test_one_built_in_rule(tool):
    done = tool("sbf", "rules", "check", "--rule", "@bitwise", "--instances", "4")
    assert done.returncode == 0
    assert re.fullmatch(r"proved +@bitwise +4 instances, .*\n1 rule: 1 proved\n", done.stdout)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing.mlir"], "sbf: error: there is no rule file 'missing.mlir'"),
        (["broken.mlir"], "broken.mlir:1:"),
        (["program.mlir"], "program.mlir:1:1: error: a rule file holds only"),
        (["--rule", "nothing"], "sbf: error: there is no rule @nothing to check"),
        (["--instances", "0"], "sbf: error: the number of instances"),
    ],
)
def test_bad_input(arguments, message, tool, tmp_path):
    (tmp_path / "broken.mlir").write_text("legalize.rule_set @a { legalize.rule }")
    (tmp_path / "program.mlir").write_text("llvm.func @f()")
    done = tool("sbf", "rules", "check", *arguments)
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr.startswith(message)
