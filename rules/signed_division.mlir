// Signed division and remainder, by way of the unsigned ones. The quotient is
// negative when the signs differ, and the remainder has the dividend's sign.

!Fit = i140
!N = i200

legalize.rule_set @signed_division {
  legalize.generic [!N]

  // With a bit to spare, the narrow quotient cannot overflow.
  legalize.rule @divide_signed_fewer_words(%a: !N, %b: !N) priority 2 {
    %r = legalize.any ["llvm.sdiv", "llvm.srem"](%a, %b) : (!N, !N) -> !N
    legalize.let !Fit = (int(round_up(max(signed_bits(%a : !N) + 1, signed_bits(%b : !N)), 64)))
    legalize.require (!Fit < !N)
    legalize.replace {
      %x = llvm.trunc %a : !N to !Fit
      %y = llvm.trunc %b : !N to !Fit
      %narrow = legalize.same(%x, %y) : (!Fit, !Fit) -> !Fit
      %result = llvm.sext %narrow : !Fit to !N
      legalize.yield %result : !N
    }
  }

  // A word divides in one instruction, so each case of signs gets its own.
  legalize.rule @sdiv_word(%a: !N, %b: !N) priority 1 {
    %r = llvm.sdiv %a, %b : !N
    legalize.require (!N <= 64)
    legalize.replace {
      %zero = legalize.const (0) : !N
      %a_is_negative = llvm.icmp "slt" %a, %zero : !N
      %b_is_negative = llvm.icmp "slt" %b, %zero : !N
      llvm.cond_br %b_is_negative weights([1, 9]), ^flip, ^test(%a, %b, %a_is_negative : !N, !N, i1)
    ^flip:
      %a_flipped = llvm.sub %zero, %a : !N
      %b_flipped = llvm.sub %zero, %b : !N
      %a_is_positive = llvm.icmp "sgt" %a, %zero : !N
      llvm.br ^test(%a_flipped, %b_flipped, %a_is_positive : !N, !N, i1)
    ^test(%x: !N, %y: !N, %is_negative: i1):
      llvm.cond_br %is_negative weights([1, 3]), ^negative, ^positive
    ^positive:
      %quotient = llvm.udiv %x, %y : !N
      legalize.yield %quotient : !N
    ^negative:
      %magnitude = llvm.sub %zero, %x : !N
      %unsigned = llvm.udiv %magnitude, %y : !N
      %negated = llvm.sub %zero, %unsigned : !N
      legalize.yield %negated : !N
    }
  }

  legalize.rule @srem_word(%a: !N, %b: !N) priority 1 {
    %r = llvm.srem %a, %b : !N
    legalize.require (!N <= 64)
    legalize.replace {
      %zero = legalize.const (0) : !N
      %y = "llvm.intr.abs"(%b) <{is_int_min_poison = false}> : (!N) -> !N
      %is_negative = llvm.icmp "slt" %a, %zero : !N
      llvm.cond_br %is_negative weights([1, 3]), ^negative, ^positive
    ^positive:
      %remainder = llvm.urem %a, %y : !N
      legalize.yield %remainder : !N
    ^negative:
      %magnitude = llvm.sub %zero, %a : !N
      %unsigned = llvm.urem %magnitude, %y : !N
      %negated = llvm.sub %zero, %unsigned : !N
      legalize.yield %negated : !N
    }
  }

  legalize.rule @divide_signed(%a: !N, %b: !N) {
    %r = legalize.any ["llvm.sdiv", "llvm.srem"](%a, %b) : (!N, !N) -> !N
    legalize.replace {
      %zero = legalize.const (0) : !N
      %x = "llvm.intr.abs"(%a) <{is_int_min_poison = false}> : (!N) -> !N
      %y = "llvm.intr.abs"(%b) <{is_int_min_poison = false}> : (!N) -> !N
      %wants_quotient = legalize.const (named("llvm.sdiv")) : i1
      llvm.cond_br %wants_quotient, ^quotient, ^remainder
    ^quotient:
      %signs = llvm.xor %a, %b : !N
      %quotient = llvm.udiv %x, %y : !N
      llvm.br ^sign(%quotient, %signs : !N, !N)
    ^remainder:
      %remainder = llvm.urem %x, %y : !N
      llvm.br ^sign(%remainder, %a : !N, !N)
    ^sign(%magnitude: !N, %sign: !N):
      %is_negative = llvm.icmp "slt" %sign, %zero : !N
      llvm.cond_br %is_negative weights([1, 3]), ^negate, ^done(%magnitude : !N)
    ^negate:
      %negated = llvm.sub %zero, %magnitude : !N
      llvm.br ^done(%negated : !N)
    ^done(%result: !N):
      legalize.yield %result : !N
    }
  }
}
