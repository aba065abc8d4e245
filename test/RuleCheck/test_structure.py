"""Overlaps, cycles, ops that stay illegal, and rules that do nothing."""

from sbf.rules import Verdict, check


def negation(name, guard, options=""):
    """Replaces a wide a - b by a + (~b + 1)."""
    return f"""
        legalize.rule @{name}(%a: !N, %b: !N) {options} {{
          %m = llvm.sub %a, %b : !N
          legalize.require ({guard})
          legalize.replace {{
            %all = legalize.const (-1) : !N
            %one = legalize.const (1) : !N
            %flipped = llvm.xor %b, %all : !N
            %less = llvm.add %a, %flipped : !N
            %r = llvm.add %less, %one : !N
            legalize.yield %r : !N
          }}
        }}"""


SUM_BY_DIFFERENCE = """
    legalize.rule @sum(%a: !N, %b: !N) {
      %m = llvm.add %a, %b : !N
      legalize.require (!N > 64 and !N <= 72)
      legalize.replace {
        %zero = legalize.const (0) : !N
        %negated = llvm.sub %zero, %b : !N
        %r = llvm.sub %a, %negated : !N
        legalize.yield %r : !N
      }
    }"""


def errors(found):
    return [error for finding in found.values() for error in finding.errors]


def test_overlap(findings):
    found = findings(negation("short", "!N > 64 and !N <= 77") + negation("long", "!N == 77"))
    assert {finding.verdict for finding in found.values()} == {Verdict.FAILED}
    (error,) = errors(found)
    assert "mine.mlir:4:1: error: @long and @short overlap" in error
    assert "both match 'llvm.sub' of type (i77, i77) -> i77" in error


def test_a_guard_or_a_priority_settles_an_overlap(findings):
    short = negation("short", "!N > 64 and !N <= 77")
    assert not errors(findings(short + negation("long", "!N == 78")))
    assert not errors(findings(short + negation("long", "!N == 77", "priority 1")))


def test_overlap_of_patterns_of_which_neither_holds_the_other(findings):
    def cancelling(name, inner, operands):
        return f"""
            legalize.rule @{name}(%a: i64, %b: i64, %c: i64) always {{
              %inner = llvm.{inner} %a, %b : i64
              %m = llvm.sub {operands} : i64
              legalize.replace {{
                %r = llvm.sub {operands} : i64
                legalize.yield %r : i64
              }}
            }}"""

    found = findings(
        cancelling("left", "and", "%inner, %c") + cancelling("right", "or", "%c, %inner")
    )
    (error,) = errors(found)
    assert "@left and @right overlap" in error


def test_cycle(findings):
    (error,) = errors(findings(negation("difference", "!N > 64 and !N <= 72") + SUM_BY_DIFFERENCE))
    assert (
        "mine.mlir:4:1: error: these rules form a cycle: @difference -> @sum -> @difference"
        in error
    )


def test_cycle_through_a_built_in_rule(findings):
    (error,) = errors(
        findings("""
            legalize.rule @same(%a: i128, %b: i128) {
              %m = llvm.icmp "eq" %a, %b : i128
              legalize.replace {
                %differ = llvm.icmp "ne" %a, %b : i128
                %true = legalize.const (1) : i1
                %r = llvm.xor %differ, %true : i1
                legalize.yield %r : i1
              }
            }""")
    )
    assert "cycle: @same -> @not_equal -> @same" in error


def test_an_illegal_op_without_a_rule(findings):
    found = findings('legalize.illegal ["llvm.intr.bswap"] if (result(0) == 64)')
    assert found[None].verdict is Verdict.FAILED
    assert (
        "mine.mlir:4:1: error: the target v3 does not support 'llvm.intr.bswap'" in errors(found)[0]
    )


def test_an_override_that_leaves_a_gap(findings):
    found = findings(negation("narrower", "!N == 128", "overrides @sub"))
    assert found["narrower"].verdict is Verdict.PROVED
    assert "mine.mlir:4:1: error: the target v3 does not support 'llvm.sub'" in errors(found)[0]


def test_a_replacement_that_stays_illegal(findings):
    (error,) = errors(
        findings("""
            legalize.rule @it(%a: i64) {
              %m = llvm.intr.ctpop(%a) : (i64) -> i64
              legalize.replace {
                %r = llvm.call_intrinsic "llvm.readcyclecounter"() : () -> i64
                legalize.yield %r : i64
              }
            }""")
    )
    assert "does not support 'llvm.readcyclecounter'" in error


def test_a_guard_that_cannot_be_evaluated(findings):
    (error,) = errors(findings(negation("it", "%b : !N == 1")))
    assert "mine.mlir:6:11: error: expected a number" in error


def test_a_rule_that_matches_nothing_that_is_drawn(findings):
    rule = negation("it", "!N * !N == 14161")
    (error,) = errors(findings(rule))
    assert "no op was found that @it matches" in error
    assert findings(rule + " attributes {try = [i119]}")["it"].verdict is Verdict.PROVED


def test_a_rule_that_is_never_used_is_still_checked(findings):
    found = findings(negation("it", "!N == 64"))["it"]
    assert found.verdict is Verdict.PROVED
    assert "never used: the op is legal" in found.detail


def test_a_target_of_the_files_own(tmp_path):
    path = tmp_path / "target.mlir"
    path.write_text(f"""
        !N = i200
        legalize.target @no_sub arch "v2" {{
          legalize.include @sbf
          legalize.generic [!N]
          legalize.illegal ["llvm.sub"]
          {negation("it", "!N <= 64")}
        }}""")
    (found,) = check(path, instances=4)
    assert (found.verdict, found.errors) == (Verdict.PROVED, [])
    assert "never used" not in found.detail
