// Checked and saturating sums, differences and shifts.

!N = i200
!Checked = !llvm.struct<(!N, i1)>

legalize.rule_set @overflow {
  legalize.generic [!N]

  legalize.rule @uadd_checked(%a: !N, %b: !N) {
    %r = "llvm.intr.uadd.with.overflow"(%a, %b) : (!N, !N) -> !Checked
    legalize.replace {
      %none = legalize.const (0) : i1
      %sum, %wraps = legalize.use @add_with_carry(%a, %b, %none) : (!N, !N, i1) -> (!N, i1)
      %result = legalize.join %sum, %wraps : (!N, i1) -> !Checked
      legalize.yield %result : !Checked
    }
  }

  legalize.rule @usub_checked(%a: !N, %b: !N) {
    %r = "llvm.intr.usub.with.overflow"(%a, %b) : (!N, !N) -> !Checked
    legalize.replace {
      %none = legalize.const (0) : i1
      %difference, %wraps = legalize.use @sub_with_borrow(%a, %b, %none)
          : (!N, !N, i1) -> (!N, i1)
      %result = legalize.join %difference, %wraps : (!N, i1) -> !Checked
      legalize.yield %result : !Checked
    }
  }

  // The result has wrapped if it moved from `a` the wrong way.
  legalize.rule @sadd_checked(%a: !N, %b: !N) {
    %r = "llvm.intr.sadd.with.overflow"(%a, %b) : (!N, !N) -> !Checked
    legalize.replace {
      %sum = llvm.add %a, %b : !N
      %wraps = legalize.use @goes_against(%a, %sum, %b) : (!N, !N, !N) -> i1
      %result = legalize.join %sum, %wraps : (!N, i1) -> !Checked
      legalize.yield %result : !Checked
    }
  }

  legalize.rule @ssub_checked(%a: !N, %b: !N) {
    %r = "llvm.intr.ssub.with.overflow"(%a, %b) : (!N, !N) -> !Checked
    legalize.replace {
      %difference = llvm.sub %a, %b : !N
      %wraps = legalize.use @goes_against(%difference, %a, %b) : (!N, !N, !N) -> i1
      %result = legalize.join %difference, %wraps : (!N, i1) -> !Checked
      legalize.yield %result : !Checked
    }
  }

  // Whether the way from `from` to `to` opposes the sign of `step`.
  legalize.define @goes_against(%from: !N, %to: !N, %step: !N) {
    %zero = legalize.const (0) : !N
    %is_negative = llvm.icmp "slt" %step, %zero : !N
    %rises = llvm.icmp "sgt" %to, %from : !N
    %falls = llvm.icmp "slt" %to, %from : !N
    %result = llvm.select %is_negative, %rises, %falls : i1, i1
    legalize.yield %result : i1
  }

  //===--- Saturation -----------------------------------------------------===//

  legalize.rule @uadd_saturating(%a: !N, %b: !N) {
    %r = llvm.intr.uadd.sat(%a, %b) : (!N, !N) -> !N
    legalize.replace {
      %none = legalize.const (0) : i1
      %max = legalize.const (-1) : !N
      %sum, %wraps = legalize.use @add_with_carry(%a, %b, %none) : (!N, !N, i1) -> (!N, i1)
      %result = llvm.select %wraps, %max, %sum : i1, !N
      legalize.yield %result : !N
    }
  }

  legalize.rule @usub_saturating(%a: !N, %b: !N) {
    %r = llvm.intr.usub.sat(%a, %b) : (!N, !N) -> !N
    legalize.replace {
      %zero = legalize.const (0) : !N
      %wraps = llvm.icmp "ult" %a, %b : !N
      llvm.cond_br %wraps weights([1, 3]), ^done(%zero : !N), ^subtract
    ^subtract:
      %difference = llvm.sub %a, %b : !N
      llvm.br ^done(%difference : !N)
    ^done(%result: !N):
      legalize.yield %result : !N
    }
  }

  legalize.rule @ushl_saturating(%a: !N, %count: !N) {
    %r = llvm.intr.ushl.sat(%a, %count) : (!N, !N) -> !N
    legalize.replace {
      %max = legalize.const (-1) : !N
      %shifted = llvm.shl %a, %count : !N
      %back = llvm.lshr %shifted, %count : !N
      %wraps = llvm.icmp "ne" %back, %a : !N
      %result = llvm.select %wraps, %max, %shifted : i1, !N
      legalize.yield %result : !N
    }
  }

  // A signed result that wraps lies beyond the limit on the side of `a`.
  legalize.define @clamp(%value: !N, %wraps: i1, %a: !N) {
    llvm.cond_br %wraps weights([1, 9]), ^limit, ^keep
  ^limit:
    %zero = legalize.const (0) : !N
    %min = legalize.const (pow2(!N - 1)) : !N
    %max = legalize.const (pow2(!N - 1) - 1) : !N
    %is_negative = llvm.icmp "slt" %a, %zero : !N
    %limit = llvm.select %is_negative, %min, %max : i1, !N
    legalize.yield %limit : !N
  ^keep:
    legalize.yield %value : !N
  }

  legalize.rule @sadd_saturating(%a: !N, %b: !N) {
    %r = llvm.intr.sadd.sat(%a, %b) : (!N, !N) -> !N
    legalize.replace {
      %sum = llvm.add %a, %b : !N
      %wraps = legalize.use @goes_against(%a, %sum, %b) : (!N, !N, !N) -> i1
      %result = legalize.use @clamp(%sum, %wraps, %a) : (!N, i1, !N) -> !N
      legalize.yield %result : !N
    }
  }

  legalize.rule @ssub_saturating(%a: !N, %b: !N) {
    %r = llvm.intr.ssub.sat(%a, %b) : (!N, !N) -> !N
    legalize.replace {
      %difference = llvm.sub %a, %b : !N
      %wraps = legalize.use @goes_against(%difference, %a, %b) : (!N, !N, !N) -> i1
      %result = legalize.use @clamp(%difference, %wraps, %a) : (!N, i1, !N) -> !N
      legalize.yield %result : !N
    }
  }

  legalize.rule @sshl_saturating(%a: !N, %count: !N) {
    %r = llvm.intr.sshl.sat(%a, %count) : (!N, !N) -> !N
    legalize.replace {
      %shifted = llvm.shl %a, %count : !N
      %back = llvm.ashr %shifted, %count : !N
      %wraps = llvm.icmp "ne" %back, %a : !N
      %result = legalize.use @clamp(%shifted, %wraps, %a) : (!N, i1, !N) -> !N
      legalize.yield %result : !N
    }
  }
}
