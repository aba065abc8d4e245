// Makes every NaN the same: positive, quiet and without a payload. Machines
// differ there, and in nothing else that IEEE 754 fixes.

!Bits = i50
!F = f32
!G = f64

// Part of every target. A kernel asks for it where it stores a float, which is
// the only way to see one's bits.
legalize.rule_set @canonical_nans {
  legalize.generic [!F]
  legalize.include @soft_float

  legalize.define @canonical(%x: !F) {
    legalize.let !Bits = (int(!F))
    %size, %is_nan = legalize.use @float_magnitude(%x) : (!F) -> (i64, i1)
    %bits = legalize.part %x at (0) : !F to !Bits
    %nan = legalize.const (pow2(!F - 1) - pow2(precision(!F) - 2)) : !Bits
    %chosen = llvm.select %is_nan, %nan, %bits : i1, !Bits
    %result = legalize.join %chosen : (!Bits) -> !F
    legalize.yield %result : !F
  }

  legalize.rule @canonicalize(%x: !F) {
    %r = legalize.any ["llvm.canonicalize"](%x) : (!F) -> !F
    legalize.replace {
      %result = legalize.use @canonical(%x) : (!F) -> !F
      legalize.yield %result : !F
    }
  }
}

// For other languages, with `--rules canonical_nans.mlir`: after all arithmetic.
legalize.rule_set @canonical_arithmetic {
  legalize.generic [!F, !G]
  legalize.include @canonical_nans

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
