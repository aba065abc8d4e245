legalize.rule_set @early {
  legalize.rule @abs_by_sign(%x: i64) early {
    %r = legalize.any ["llvm.intr.abs"](%x) : (i64) -> i64
    legalize.replace {
      %zero = legalize.const (0) : i64
      %is_negative = llvm.icmp "slt" %x, %zero : i64
      llvm.cond_br %is_negative, ^negate, ^done(%x : i64)
    ^negate:
      %negated = llvm.sub %zero, %x : i64
      llvm.br ^done(%negated : i64)
    ^done(%result: i64):
      legalize.yield %result : i64
    }
  }
}
