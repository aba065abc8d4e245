// Counts bits with a loop, which beats the built-in rule when few are set.
//
//   sbf build prog.c --rules examples/rules/popcount.mlir

legalize.rule_set @popcount {
  // x & (x - 1) is x without its lowest set bit.
  legalize.rule @ctpop_by_loop(%x: i64) {
    %r = llvm.intr.ctpop(%x) : (i64) -> i64
    legalize.replace {
      %zero = legalize.const (0) : i64
      %one = legalize.const (1) : i64
      llvm.br ^test(%x, %zero : i64, i64)
    ^test(%rest: i64, %count: i64):
      %is_done = llvm.icmp "eq" %rest, %zero : i64
      llvm.cond_br %is_done, ^done, ^clear
    ^clear:
      %below = llvm.sub %rest, %one : i64
      %fewer = llvm.and %rest, %below : i64
      %more = llvm.add %count, %one : i64
      llvm.br ^test(%fewer, %more : i64, i64)
    ^done:
      legalize.yield %count : i64
    }
  }
}
