// Makes every NaN that arithmetic gives the same: positive, quiet and without a
// payload. Machines differ there, and in nothing else that IEEE 754 fixes.

!Bits = i50
!F = f32
!G = f64

legalize.rule_set @canonical_nans {
  legalize.generic [!F, !G]

  legalize.define @canonical(%x: !F) {
    legalize.let !Bits = (int(!F))
    %bits = legalize.const (pow2(!F - 1) - pow2(precision(!F) - 2)) : !Bits
    %nan = legalize.join %bits : (!Bits) -> !F
    %is_nan = llvm.fcmp "uno" %x, %x : !F
    %result = llvm.select %is_nan, %nan, %x : i1, !F
    legalize.yield %result : !F
  }

  legalize.rule @canonical_unary(%a: !G) priority 100 always {
    %r = legalize.any ["llvm.intr.sqrt", "llvm.fpext", "llvm.fptrunc", "llvm.intr.trunc",
                       "llvm.intr.floor", "llvm.intr.ceil", "llvm.intr.round",
                       "llvm.intr.roundeven", "llvm.intr.rint", "llvm.intr.nearbyint"](%a)
        : (!G) -> !F
    legalize.replace {
      %any = legalize.same(%a) : (!G) -> !F
      %result = legalize.use @canonical(%any) : (!F) -> !F
      legalize.yield %result : !F
    }
  }

  legalize.rule @canonical_binary(%a: !F, %b: !F) priority 100 always {
    %r = legalize.any ["llvm.fadd", "llvm.fsub", "llvm.fmul", "llvm.fdiv", "llvm.frem",
                       "llvm.intr.minnum", "llvm.intr.maxnum", "llvm.intr.minimum",
                       "llvm.intr.maximum"](%a, %b) : (!F, !F) -> !F
    legalize.replace {
      %any = legalize.same(%a, %b) : (!F, !F) -> !F
      %result = legalize.use @canonical(%any) : (!F) -> !F
      legalize.yield %result : !F
    }
  }

  legalize.rule @canonical_ternary(%a: !F, %b: !F, %c: !F) priority 100 always {
    %r = legalize.any ["llvm.intr.fma", "llvm.intr.fmuladd"](%a, %b, %c) : (!F, !F, !F) -> !F
    legalize.replace {
      %any = legalize.same(%a, %b, %c) : (!F, !F, !F) -> !F
      %result = legalize.use @canonical(%any) : (!F) -> !F
      legalize.yield %result : !F
    }
  }
}
