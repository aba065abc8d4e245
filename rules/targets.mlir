// What each target accepts, and the rule sets that take code there.

// What is not tied to an instruction set.
legalize.rule_set @basics {
  legalize.legal_types (is_pointer(type) or is_integer(type) and type <= 64)
  // The result of inline assembly that has no output.
  legalize.legal_types (is_type(type, !llvm.void))

  legalize.legal ["llvm.add", "llvm.sub", "llvm.mul", "llvm.udiv", "llvm.urem", "llvm.and",
                  "llvm.or", "llvm.xor", "llvm.shl", "llvm.lshr", "llvm.ashr", "llvm.icmp",
                  "llvm.zext", "llvm.sext", "llvm.getelementptr", "llvm.mlir.addressof",
                  "llvm.br", "llvm.cond_br", "llvm.switch", "llvm.indirectbr", "llvm.return",
                  "llvm.unreachable", "llvm.call", "llvm.inline_asm", "llvm.blockaddress",
                  "llvm.intr.trap", "llvm.intr.stacksave", "llvm.intr.stackrestore",
                  "llvm.intr.vastart", "llvm.intr.vacopy", "llvm.va_arg"]
  legalize.legal ["llvm.select", "llvm.intr.umin", "llvm.intr.umax", "llvm.intr.smin",
                  "llvm.intr.smax"] cost (2)
  legalize.legal ["llvm.trunc", "llvm.freeze", "llvm.bitcast", "llvm.ptrtoint", "llvm.inttoptr",
                  "llvm.alloca", "llvm.insertvalue", "llvm.extractvalue", "llvm.mlir.zero",
                  "llvm.mlir.undef", "llvm.mlir.poison", "llvm.blocktag", "llvm.intr.vaend",
                  "llvm.intr.lifetime.*", "llvm.intr.dbg.*"] cost (0)
  legalize.legal ["llvm.load", "llvm.store"] if (not attribute("ordering"))
  legalize.legal ["llvm.intr.bswap"] if (bit_count(result(0)) == 1)
  // An immediate has 32 bits and a sign.
  legalize.legal ["llvm.mlir.constant"]
      cost (attribute("value") < -pow2(31) or attribute("value") >= pow2(31))

  // A length or an index of any width.
  legalize.generic [i50]
  legalize.define @low_word(%x: i50) {
    legalize.let i100 = (int(max(i50, 64)))
    %wide = llvm.zext %x : i50 to i100
    %word = legalize.part %wide at (0) : i100 to i64
    legalize.yield %word : i64
  }

  legalize.include @rewrites
  legalize.include @wide when (is_integer(type) and type > 64 or named("@add_") or named("@sub_"))
  legalize.include @multiply when (named("llvm.mul") or named("sbf.") or named("@multiply") or
                                   named("llvm.intr.umul") or named("llvm.intr.smul"))
  legalize.include @divide when (named("llvm.udiv") or named("llvm.urem"))
  legalize.include @signed_division when (named("llvm.sdiv") or named("llvm.srem"))
  legalize.include @shifts when (named("llvm.shl") or named("llvm.lshr") or named("llvm.ashr") or
                                 named("llvm.intr.fsh"))
  legalize.include @bits when (named("llvm.intr.ct") or named("llvm.intr.b"))
  legalize.include @ordering when (named("llvm.intr.abs") or named("llvm.intr.smin") or
                                   named("llvm.intr.smax") or named("llvm.intr.umin") or
                                   named("llvm.intr.umax") or named("llvm.intr.scmp") or
                                   named("llvm.intr.ucmp"))
  legalize.include @overflow when (named("llvm.intr.sa") or named("llvm.intr.ua") or
                                   named("llvm.intr.ss") or named("llvm.intr.us"))
  legalize.include @soft_float when (is_float(type) and not named("llvm.load") and
                                     not named("llvm.store") and not named("llvm.mlir."))
  legalize.include @float_to_integer when (named("llvm.fpto") or named("llvm.sitofp") or
                                           named("llvm.uitofp"))
  legalize.include @canonical_nans when (named("llvm.canonicalize"))
  legalize.include @vectors when (is_vector(type))
  legalize.include @atomics when (named("llvm.atomicrmw") or named("llvm.cmpxchg") or
                                  named("llvm.fence") or attribute("ordering"))
  legalize.include @any_type when (is_float(type) or is_vector(type) or named("llvm.select") or
                                   named("llvm.va_arg") or named("sbf.load") or named("sbf.store"))
  legalize.include @hints when (named("llvm.intr.assume") or named("llvm.intr.ex"))
}

legalize.rule_set @sbf {
  legalize.include @basics
  legalize.legal ["sbf.load", "sbf.store", "sbf.abort", "sbf.sol_*"]
  legalize.legal ["llvm.sdiv", "llvm.srem", "sbf.umulh", "sbf.smulh"] if (feature("pqr"))
  legalize.include @memory when (named("llvm.intr.mem") or named("@memcmp") or named("@bcmp"))
}

legalize.target @v0 arch "v0" { legalize.include @sbf }
legalize.target @v1 arch "v1" { legalize.include @sbf }
legalize.target @v2 arch "v2" { legalize.include @sbf }
legalize.target @v3 arch "v3" { legalize.include @sbf }
