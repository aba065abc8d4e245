// What LLVM's own back ends do without calling a run-time library.

legalize.rule_set @native {
  legalize.include @basics
  legalize.legal_types (is_type(type, f32) or is_type(type, f64))
  legalize.legal ["llvm.sdiv", "llvm.srem", "llvm.intr.ctpop", "llvm.intr.ctlz", "llvm.intr.cttz",
                  "llvm.intr.abs", "llvm.intr.fshl", "llvm.intr.fshr", "llvm.intr.memcpy*",
                  "llvm.intr.memmove", "llvm.intr.memset*", "llvm.fadd", "llvm.fsub", "llvm.fmul",
                  "llvm.fdiv", "llvm.fneg", "llvm.fcmp", "llvm.fpext", "llvm.fptrunc",
                  "llvm.fptosi", "llvm.fptoui", "llvm.sitofp", "llvm.uitofp", "llvm.intr.fabs",
                  "llvm.intr.copysign", "llvm.intr.sqrt"]
}
