// x86 and AArch64. Their back ends take every type and op, but for a few they
// would call a library that a machine without a compiler lacks. Only C needs the
// maths library.

!Bits = i50
!F = f32
!Lanes = vector<7xf32>
!Mask = vector<7xi1>

legalize.target @host {
  legalize.include @native
  legalize.include @host_divide when (named("llvm.udiv") or named("llvm.urem"))
  legalize.legal_types (1)
  legalize.legal ["llvm.*"]
  legalize.illegal ["llvm.canonicalize"]
  legalize.illegal ["llvm.udiv", "llvm.urem", "llvm.sdiv", "llvm.srem"]
      if (element(result(0)) > 64)
  legalize.illegal ["llvm.fptosi", "llvm.fptoui", "llvm.fptosi.sat", "llvm.fptoui.sat"]
      if (element(result(0)) > 64 and element(operand(0)) <= 64)
  legalize.illegal ["llvm.sitofp", "llvm.uitofp"]
      if (element(operand(0)) > 64 and element(result(0)) <= 64)
  legalize.illegal ["llvm.intr.powi", "llvm.intr.minnum", "llvm.intr.maxnum"]
      if (element(result(0)) <= 64)
  legalize.illegal ["llvm.intr.trunc", "llvm.intr.floor", "llvm.intr.ceil", "llvm.intr.roundeven"]
      if (not feature("rounding") and element(result(0)) <= 64)

  legalize.generic [!Lanes]

  legalize.rule @canonicalize_lanes(%x: !Lanes) priority 21 {
    %r = legalize.any ["llvm.canonicalize"](%x) : (!Lanes) -> !Lanes
    legalize.let !F = (element(!Lanes))
    legalize.let !Bits = (int(!F))
    legalize.let !Mask = (vector_of(lanes(!Lanes), i1))
    legalize.replace {
      %is_nan = llvm.fcmp "uno" %x, %x : !Lanes
      %nan = legalize.const (pow2(!F - 1) - pow2(precision(!F) - 2)) : !Bits
      %nans = legalize.repeat %nan : !Bits to !Lanes
      %result = llvm.select %is_nan, %nans, %x : !Mask, !Lanes
      legalize.yield %result : !Lanes
    }
  }

  legalize.rule @umulh_in_hardware(%a: i64, %b: i64) priority 1 {
    %r = sbf.umulh %a, %b
    legalize.replace {
      %x = llvm.zext %a : i64 to i128
      %y = llvm.zext %b : i64 to i128
      %product = llvm.mul %x, %y : i128
      %high = legalize.part %product at (64) : i128 to i64
      legalize.yield %high : i64
    }
  }
}
