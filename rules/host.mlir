// The 64-bit machine that the compiler runs on.

legalize.target @host {
  legalize.include @native
  legalize.legal_types (is_integer(type) and type <= 128)
  legalize.legal ["llvm.intr.sadd.*", "llvm.intr.uadd.*", "llvm.intr.ssub.*", "llvm.intr.usub.*"]
  legalize.legal ["llvm.intr.smul.with.overflow", "llvm.intr.umul.with.overflow"]
      if (operand(0) <= 64)
  // These would be library calls.
  legalize.illegal ["llvm.udiv", "llvm.urem", "llvm.sdiv", "llvm.srem", "llvm.fptosi",
                    "llvm.fptoui", "llvm.sitofp", "llvm.uitofp"] if (max(operand(0), result(0)) > 64)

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
