"""What the prover cannot take is still caught by running it."""

from sbf.rules import Verdict, check

ROUNDING = """
legalize.rule @it(%a: f64) {
  %m = llvm.intr.NAME(%a) : (f64) -> f64
  legalize.replace {
    %negated = llvm.fneg %a : f64
    %down = llvm.intr.floor(%negated) : (f64) -> f64
    %r = llvm.fneg %down : f64
    legalize.yield %r : f64
  }
}
"""


def test_a_loop_is_only_run(root, tmp_path):
    example = root / "examples/rules/popcount.mlir"
    (found,) = check(example)
    assert (found.verdict, found.errors) == (Verdict.ONLY_RUN, [])
    assert "it has a loop" in found.detail

    wrong = tmp_path / "wrong.mlir"
    wrong.write_text(example.read_text().replace('"eq" %rest', '"sle" %rest'))
    (found,) = check(wrong)
    assert "on the host and 0 in the VM" in found.errors[0]

    endless = tmp_path / "endless.mlir"
    endless.write_text(example.read_text().replace("llvm.and %rest", "llvm.or %rest"))
    (found,) = check(endless)
    assert "the replacement stops the VM" in found.errors[0]


def test_floats_are_only_run(findings):
    right = findings(ROUNDING.replace("NAME", "ceil"))["it"]
    assert (right.verdict, right.errors) == (Verdict.ONLY_RUN, [])
    assert "it has floats" in right.detail
    (error,) = findings(ROUNDING.replace("NAME", "trunc"))["it"].errors
    assert "(f64) on the host" in error


def test_memory_is_compared(findings):
    (error,) = findings("""
        legalize.rule @it(%x: f32, %p: !llvm.ptr) {
          llvm.store %x, %p : f32, !llvm.ptr
          legalize.replace {
            %half = legalize.part %x at (0) : f32 to i16
            llvm.store %half, %p : i16, !llvm.ptr
            legalize.yield
          }
        }""")["it"].errors
    assert "of memory is" in error


def test_a_syscall_is_not_called_on_the_host(findings):
    found = findings("""
        legalize.rule @it(%text: !llvm.ptr, %length: i64) always {
          sbf.sol_log_ %text, %length
          legalize.replace {
            legalize.yield
          }
        }""")["it"]
    assert found.verdict is Verdict.NOT_CHECKED
    assert "the host cannot call sol_log_" in found.detail
