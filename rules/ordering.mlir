// Minimum, maximum, magnitude and three-way comparison.

!R = i50
!N = i200

legalize.rule_set @ordering {
  legalize.generic [!N, !R]

  legalize.rule @abs(%x: !N) {
    %r = legalize.any ["llvm.intr.abs"](%x) : (!N) -> !N
    legalize.replace {
      %zero = legalize.const (0) : !N
      %is_negative = llvm.icmp "slt" %x, %zero : !N
      llvm.cond_br %is_negative, ^negate, ^keep
    ^negate:
      %negated = llvm.sub %zero, %x : !N
      legalize.yield %negated : !N
    ^keep:
      legalize.yield %x : !N
    }
  }

  legalize.define @is_less(%a: !N, %b: !N, %signed: i1) {
    llvm.cond_br %signed, ^signed, ^unsigned
  ^signed:
    %less = llvm.icmp "slt" %a, %b : !N
    legalize.yield %less : i1
  ^unsigned:
    %below = llvm.icmp "ult" %a, %b : !N
    legalize.yield %below : i1
  }

  legalize.rule @min(%a: !N, %b: !N) {
    %r = legalize.any ["llvm.intr.smin", "llvm.intr.umin"](%a, %b) : (!N, !N) -> !N
    legalize.replace {
      %signed = legalize.const (named("llvm.intr.s")) : i1
      %less = legalize.use @is_less(%a, %b, %signed) : (!N, !N, i1) -> i1
      %result = llvm.select %less, %a, %b : i1, !N
      legalize.yield %result : !N
    }
  }

  legalize.rule @max(%a: !N, %b: !N) {
    %r = legalize.any ["llvm.intr.smax", "llvm.intr.umax"](%a, %b) : (!N, !N) -> !N
    legalize.replace {
      %signed = legalize.const (named("llvm.intr.s")) : i1
      %less = legalize.use @is_less(%a, %b, %signed) : (!N, !N, i1) -> i1
      %result = llvm.select %less, %b, %a : i1, !N
      legalize.yield %result : !N
    }
  }

  // As branches, so that a later test of the result is threaded away.
  legalize.rule @three_way(%a: !N, %b: !N) {
    %r = legalize.any ["llvm.intr.scmp", "llvm.intr.ucmp"](%a, %b) : (!N, !N) -> !R
    legalize.replace {
      %signed = legalize.const (named("llvm.intr.s")) : i1
      %before = legalize.const (-1) : !R
      %same = legalize.const (0) : !R
      %after = legalize.const (1) : !R
      %less = legalize.use @is_less(%a, %b, %signed) : (!N, !N, i1) -> i1
      llvm.cond_br %less, ^done(%before : !R), ^rest
    ^rest:
      %equal = llvm.icmp "eq" %a, %b : !N
      llvm.cond_br %equal, ^done(%same : !R), ^done(%after : !R)
    ^done(%result: !R):
      legalize.yield %result : !R
    }
  }
}
