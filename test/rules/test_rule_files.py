"""Rule files of the user's own: what they change, and what is said of bad ones."""

import re
import shlex

import pytest

import sbf
from manual import blocks

COUNT = """#include <sbf.h>
uint64_t entrypoint(const uint8_t *input, const uint8_t *data) {
  return __builtin_popcountll(*(const uint64_t *)data);
}
"""


@pytest.fixture
def build(tmp_path):
    """Builds a program that counts bits, with the given members in a rule set."""
    (tmp_path / "count.c").write_text(COUNT)

    def run(members, **options):
        text = f"legalize.rule_set @mine {{\nlegalize.generic [i50, i60]\n{members}\n}}\n"
        (tmp_path / "mine.mlir").write_text(text)
        return sbf.compile(tmp_path / "count.c", rules=[tmp_path / "mine.mlir"], **options)

    return run


def rule(replacement, header="@count(%x: i50)", guard="1"):
    return (
        f"legalize.rule {header} {{ %r = llvm.intr.ctpop(%x) : (i50) -> i50 "
        f"legalize.require ({guard}) legalize.replace {{ {replacement} }} }}"
    )


def yielding(code, **options):
    return rule(f"{code} legalize.yield %y : i50", **options)


def test_the_example_changes_the_program_and_not_its_results(vm, root, tool, tmp_path):
    (tmp_path / "count.c").write_text(COUNT)
    example = root / "examples/rules/popcount.mlir"
    assert tool("sbf", "build", "count.c", "-o", "plain.so").returncode == 0
    assert tool("sbf", "build", "count.c", "-o", "loop.so", "--rules", example).returncode == 0
    plain, loop = (vm.load((tmp_path / name).read_bytes()) for name in ("plain.so", "loop.so"))
    for value in (0, 1, 2**63, 0xF0F0_0000_1234, 2**64 - 1):
        old, new = (vm.invoke(program, value.to_bytes(8, "little")) for program in (plain, loop))
        assert old.code == new.code == value.bit_count()
        assert (new.compute_units < old.compute_units) == (value.bit_count() < 2)


def test_the_trace_says_which_rule_fired_where(build):
    trace = build(rule("legalize.yield %x : i50"), trace_rules=True).warnings
    assert re.search(r"count\.c:3:10: note: @count replaces 'llvm.intr.ctpop'", trace)
    assert "@ctpop_word" not in trace


def test_a_failed_guard_leaves_the_op_to_the_built_in_rule(build):
    trace = build(rule("legalize.yield %x : i50", guard="i50 < 64"), trace_rules=True).warnings
    assert "@ctpop_word" in trace and "@count" not in trace


def test_the_higher_priority_wins(build):
    rules = [rule("legalize.yield %x : i50", f"@at{p}(%x: i50) priority {p}") for p in (1, 3, 2)]
    assert re.findall(r"@at\d", build("\n".join(rules), trace_rules=True).warnings) == ["@at3"]


def test_an_overridden_rule_is_gone(build):
    with pytest.raises(
        sbf.CompileError, match=r"count\.c:3:10: error: .* support 'llvm.intr.ctpop'"
    ):
        build(rule("legalize.yield %x : i50", "@count(%x: i50) overrides @ctpop_word", "0"))


AGAIN = "%y = llvm.intr.ctpop(%x) : (i50) -> i50"
TWICE = (
    "legalize.define @twice(%x: i50, %n: i64) { %one = legalize.const (1) : i64 "
    '%m = llvm.sub %n, %one : i64 %more = llvm.icmp "ne" %n, %one : i64 '
    "llvm.cond_br %more, ^more, ^done ^done: legalize.yield %x : i50 ^more: "
    "%a = legalize.use @twice(%x, %m) : (i50, i64) -> i50 "
    "%b = legalize.use @twice(%a, %m) : (i50, i64) -> i50 legalize.yield %b : i50 } "
)
BAD = {
    "custom op 'legalize.nonsense' is unknown": "legalize.nonsense",
    "there is no function 'wide'": yielding(AGAIN, guard="wide(i50)"),
    "'pow2' takes 1 argument": yielding(AGAIN, guard="pow2(1, 2)"),
    "'/' divides by zero": yielding(AGAIN, guard="1 / (i50 - 64)"),
    "'pow2' is given -1, which is out of range": yielding(AGAIN, guard="pow2(-1)"),
    "guard a value with 'is_constant'": yielding(AGAIN, guard="%x : i50 > 1"),
    "this expression is too long": yielding(AGAIN, guard="not " * 5000 + "1"),
    "do not terminate, or the op is too large: @count is applied 200 rules deep": yielding(AGAIN),
    "do not terminate, or the op is too large: @twice is applied after 100000 steps": TWICE
    + yielding(
        "%n = legalize.const (99) : i64 %y = legalize.use @twice(%x, %n) : (i50, i64) -> i50"
    ),
    "i60 is not in the pattern": yielding("%y = legalize.const (i60) : i50"),
    "defined in terms of itself": "legalize.let i7 = (int(i7)) "
    + yielding("%y = legalize.const (i7) : i50"),
    "64 bits at 1 are not within": yielding("%y = legalize.part %x at (1) : i50 to i50"),
    "128 bits do not make a value of 64": yielding("%y = legalize.join %x, %x : (i50, i50) -> i50"),
    "@count is ill-typed": yielding(
        "%w = llvm.zext %x : i50 to i55 %y = llvm.trunc %w : i55 to i50"
    ),
    "no definition or helper is named @f": yielding("%y = legalize.use @f(%x) : (i50) -> i50"),
    "cannot import @f from none.bc": 'legalize.helpers [@f] from "none.bc" '
    + yielding("%y = legalize.use @f(%x) : (i50) -> i50"),
    "but a rule uses it as": "llvm.func @f() { llvm.return } "
    + yielding("%y = legalize.use @f(%x) : (i50) -> i50"),
    "would call itself": "llvm.func @f(%x: i64) -> i64 { %y = llvm.intr.ctpop(%x) : (i64) -> i64 "
    "llvm.return %y : i64 } " + yielding("%y = legalize.use @f(%x) : (i50) -> i50"),
    "switch only on a constant": rule("llvm.switch %x : i50, ^a [] ^a: legalize.yield %x : i50"),
    "does not give a vector": rule("legalize.per_lane"),
    "there is no rule set @missing": "legalize.include @missing",
    "there is no rule @missing to override": yielding(
        AGAIN, header="@r(%x: i50) overrides @missing"
    ),
    "there is another rule named @ctpop_word": yielding(AGAIN, header="@ctpop_word(%x: i50)"),
}


@pytest.mark.parametrize("message", BAD)
def test_a_bad_rule_is_an_error_in_its_file(build, message):
    located = r"mine\.mlir:3:\d+: error: .*" + re.escape(message)
    with pytest.raises(sbf.CompileError, match=located):
        build(BAD[message])


def test_a_missing_file_is_named(tool, tmp_path):
    (tmp_path / "count.c").write_text(COUNT)
    result = tool("sbf", "build", "count.c", "--rules", "none.mlir")
    assert result.returncode == 1
    assert result.stderr.startswith("none.mlir:1:1: error: cannot read the rule file")


def test_the_tutorial(root, tool, tmp_path):
    text = (root / "docs/rules-tutorial.md").read_text()
    for name, contents in re.findall(r"Save this as `(\S+)`:\n\n```\w+\n(.*?)```", text, re.S):
        (tmp_path / name).write_text(contents)
    steps = re.findall(r"```sh\n(.*?)\n```\n\n```text\n(.*?)\n```", text, re.S)
    assert len(steps) == text.count("```sh")
    for command, shown in steps:
        result = tool(*shlex.split(command))
        assert result.returncode == 0, result.stderr
        assert shown in result.stdout + result.stderr


def test_the_reference_example_applies(tmp_path):
    example = blocks("docs/rules.md", "mlir")[0]
    (tmp_path / "example.mlir").write_text(example)
    (tmp_path / "program.ll").write_text(
        "define i64 @entrypoint(ptr %input) {\n%a = load i128, ptr %input\n%r = urem i128 %a, 8\n"
        "%code = trunc i128 %r to i64\nret i64 %code\n}\n"
    )
    rules = [tmp_path / "example.mlir"]
    output = sbf.compile(tmp_path / "program.ll", rules=rules, opt="0", trace_rules=True)
    assert "@remainder_as_mask replaces" in output.warnings


TRIPLE = """
legalize.rule_set @counting {
  legalize.rule @triple_by_counting(%n: i64) WORDS {
    %r = legalize.any ["@triple"](%n) : (i64) -> i64
    legalize.replace {
      %zero = legalize.const (0) : i64
      %one = legalize.const (1) : i64
      %three = legalize.const (3) : i64
      llvm.br ^test(%zero, %zero : i64, i64)
    ^test(%round: i64, %sum: i64):
      %is_done = llvm.icmp "eq" %round, %n : i64
      llvm.cond_br %is_done, ^done, ^add
    ^add:
      %next = llvm.add %round, %one : i64
      %more = llvm.add %sum, %three : i64
      llvm.br ^test(%next, %more : i64, i64)
    ^done:
      legalize.yield %sum : i64
    }
  }
}
"""


def test_an_early_expansion_is_folded_by_the_optimiser(vm, tmp_path):
    """Only LLVM finds the closed form of the loop that this rule builds."""
    (tmp_path / "triple.ll").write_text(
        "declare i64 @triple(i64)\ndefine i64 @entrypoint(ptr %input, ptr %data) {\n"
        "%n = load i64, ptr %data\n%r = call i64 @triple(i64 %n)\nret i64 %r\n}\n"
    )
    costs = {}
    for words in ("always", "early always"):
        (tmp_path / "triple.mlir").write_text(TRIPLE.replace("WORDS", words))
        address = vm.load(
            sbf.compile(tmp_path / "triple.ll", rules=[tmp_path / "triple.mlir"]).bytes
        )
        outcome = vm.invoke(address, (1000).to_bytes(8, "little"))
        assert outcome.code == 3000
        costs[words] = outcome.compute_units
    assert costs["early always"] < 10 and costs["always"] > 1000
