// Cheaper forms of legal code. Every build reads this file, so it holds only
// what rules leave behind and LLVM's optimiser therefore cannot see.

!N = i50

legalize.rule_set @rewrites {
  legalize.generic [!N]

  // (x << a) << b = x << (a + b), and likewise to the right.
  legalize.rewrite @shl_twice(%x: !N, %a: !N, %b: !N) {
    %inner = llvm.shl %x, %a : !N
    %outer = llvm.shl %inner, %b : !N
    legalize.require (is_constant(%a : !N) and is_constant(%b : !N) and %a : !N + %b : !N < !N)
    legalize.replace {
      %both = legalize.const (%a : !N + %b : !N) : !N
      %result = llvm.shl %x, %both : !N
      legalize.yield %result : !N
    }
  }

  legalize.rewrite @lshr_twice(%x: !N, %a: !N, %b: !N) {
    %inner = llvm.lshr %x, %a : !N
    %outer = llvm.lshr %inner, %b : !N
    legalize.require (is_constant(%a : !N) and is_constant(%b : !N) and %a : !N + %b : !N < !N)
    legalize.replace {
      %both = legalize.const (%a : !N + %b : !N) : !N
      %result = llvm.lshr %x, %both : !N
      legalize.yield %result : !N
    }
  }

  // (x & a) & b = x & (a & b)
  legalize.rewrite @mask_twice(%x: !N, %a: !N, %b: !N) {
    %inner = llvm.and %x, %a : !N
    %outer = llvm.and %inner, %b : !N
    legalize.require (is_constant(%a : !N) and is_constant(%b : !N))
    legalize.replace {
      %both = legalize.const (bit_and(%a : !N, %b : !N)) : !N
      %result = llvm.and %x, %both : !N
      legalize.yield %result : !N
    }
  }

  // Compilers for other machines spell a remainder out.
  legalize.rewrite @remainder(%a: !N, %b: !N) {
    %quotient = llvm.udiv %a, %b : !N
    %multiple = llvm.mul %quotient, %b : !N
    %rest = llvm.sub %a, %multiple : !N
    legalize.replace {
      %result = llvm.urem %a, %b : !N
      legalize.yield %result : !N
    }
  }

  // At most one bit is set when clearing the lowest leaves none.
  legalize.rewrite @at_most_one_bit(%x: !N) {
    %count = llvm.intr.ctpop(%x) : (!N) -> !N
    %two = legalize.const (2) : !N
    %few = llvm.icmp "ult" %count, %two : !N
    legalize.require (!N > 1)
    legalize.replace {
      %zero = legalize.const (0) : !N
      %all = legalize.const (-1) : !N
      %less = llvm.add %x, %all : !N
      %rest = llvm.and %x, %less : !N
      %result = llvm.icmp "eq" %rest, %zero : !N
      legalize.yield %result : i1
    }
  }

  // Exactly one is set when x - 1 has none of x's bits, and so none above it.
  legalize.rewrite @exactly_one_bit(%x: !N) {
    %count = llvm.intr.ctpop(%x) : (!N) -> !N
    %one = legalize.const (1) : !N
    %single = llvm.icmp "eq" %count, %one : !N
    legalize.replace {
      %less = llvm.sub %x, %one : !N
      %changed = llvm.xor %x, %less : !N
      %result = llvm.icmp "ugt" %changed, %less : !N
      legalize.yield %result : i1
    }
  }
}
