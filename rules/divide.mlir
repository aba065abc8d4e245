// Unsigned division of wide integers. Dividing a word costs 1 CU, so every rule
// looks first, when it is applied or when the program runs, for operands that
// are small.

!Lo = i101
!Hi = i102
!Fit = i140
!N = i200
!Words = i250

legalize.rule_set @divide {
  legalize.generic [!N]
  legalize.helpers pure [@__sbf_udiv_128_64, @__sbf_urem_128_64, @__sbf_udiv_128_128,
                         @__sbf_urem_128_128, @__sbf_udiv_256_128] from "helpers/divide.bc"
  legalize.helpers [@__sbf_udivrem, @__sbf_udiv] from "helpers/divide.bc"

  legalize.rule @udiv_by_power_of_two(%a: !N, %b: !N) priority 7 {
    %r = llvm.udiv %a, %b : !N
    legalize.require (!N > 64 and is_constant(%b : !N) and bit_count(%b : !N) == 1)
    legalize.replace {
      %count = legalize.const (trailing_zeros(%b : !N)) : !N
      %result = llvm.lshr %a, %count : !N
      legalize.yield %result : !N
    }
  }

  legalize.rule @urem_by_power_of_two(%a: !N, %b: !N) priority 7 {
    %r = llvm.urem %a, %b : !N
    legalize.require (!N > 64 and is_constant(%b : !N) and bit_count(%b : !N) == 1)
    legalize.replace {
      %mask = legalize.const (%b : !N - 1) : !N
      %result = llvm.and %a, %mask : !N
      legalize.yield %result : !N
    }
  }

  // One test serves the product and the quotient.
  legalize.rule @divide_product(%a: !N, %b: !N, %c: !N) priority 6 {
    %p = llvm.mul %a, %b : !N
    %r = legalize.any ["llvm.udiv", "llvm.urem"](%p, %c) : (!N, !N) -> !N
    legalize.require (one_use(%p : !N) and unsigned_bits(%p : !N) > 64)
    legalize.require (max(unsigned_bits(%a : !N), unsigned_bits(%b : !N)) <= 64)
    legalize.require (unsigned_bits(%c : !N) <= 64)
    legalize.require (unsigned_max(%a : !N) * unsigned_max(%b : !N) < pow2(!N))
    legalize.replace {
      %x = llvm.trunc %a : !N to i64
      %y = llvm.trunc %b : !N to i64
      %z = llvm.trunc %c : !N to i64
      %wraps = legalize.use @multiply_wraps(%x, %y) : (i64, i64) -> i1
      llvm.cond_br %wraps weights([1, 3]), ^large, ^small
    ^small:
      %word = llvm.mul %x, %y : i64
      %narrow = legalize.same(%word, %z) : (i64, i64) -> i64
      %short = llvm.zext %narrow : i64 to !N
      legalize.yield %short : !N
    ^large:
      %product = legalize.use @multiply_words(%x, %y) : (i64, i64) -> i128
      %quotient, %remainder = legalize.use @divide_by_word(%product, %z) : (i128, i64) -> (i128, i128)
      %wants_quotient = legalize.const (named("llvm.udiv")) : i1
      %chosen = llvm.select %wants_quotient, %quotient, %remainder : i1, i128
      legalize.let !Words = (int(128 + !N))
      %zeros = legalize.const (0) : !N
      %padded = legalize.join %chosen, %zeros : (i128, !N) -> !Words
      %long = llvm.trunc %padded : !Words to !N
      legalize.yield %long : !N
    }
  }

  legalize.rule @divide_fewer_words(%a: !N, %b: !N) priority 5 {
    %r = legalize.any ["llvm.udiv", "llvm.urem"](%a, %b) : (!N, !N) -> !N
    legalize.let !Fit = (int(round_up(
        max(1, max(unsigned_bits(%a : !N), unsigned_bits(%b : !N))), 64)))
    legalize.require (!Fit < !N)
    legalize.replace {
      %x = llvm.trunc %a : !N to !Fit
      %y = llvm.trunc %b : !N to !Fit
      %narrow = legalize.same(%x, %y) : (!Fit, !Fit) -> !Fit
      %result = llvm.zext %narrow : !Fit to !N
      legalize.yield %result : !N
    }
  }

  legalize.rule @divide_whole_words(%a: !N, %b: !N) priority 4 {
    %r = legalize.any ["llvm.udiv", "llvm.urem"](%a, %b) : (!N, !N) -> !N
    legalize.require (!N > 64 and !N mod 64 <> 0)
    legalize.let !Words = (int(round_up(!N, 64)))
    legalize.replace {
      %x = llvm.zext %a : !N to !Words
      %y = llvm.zext %b : !N to !Words
      %wide = legalize.same(%x, %y) : (!Words, !Words) -> !Words
      %result = llvm.trunc %wide : !Words to !N
      legalize.yield %result : !N
    }
  }

  // Two words try one, and more try two.
  legalize.rule @divide_wide(%a: !N, %b: !N) {
    %r = legalize.any ["llvm.udiv", "llvm.urem"](%a, %b) : (!N, !N) -> !N
    legalize.require (!N > 64 and !N mod 64 == 0)
    legalize.let !Fit = (int(if(!N == 128, 64, 128)))
    legalize.replace {
      %limit = legalize.const (pow2(!Fit)) : !N
      %is_large = legalize.use @either_reaches(%a, %b, %limit) : (!N, !N, !N) -> i1
      llvm.cond_br %is_large weights([1, 3]), ^large, ^small
    ^small:
      %x = llvm.trunc %a : !N to !Fit
      %y = llvm.trunc %b : !N to !Fit
      %narrow = legalize.same(%x, %y) : (!Fit, !Fit) -> !Fit
      %short = llvm.zext %narrow : !Fit to !N
      legalize.yield %short : !N
    ^large:
      %may_estimate = legalize.const (named("llvm.udiv") and not feature("small") and
          (!N > 256 and unsigned_bits(%b : !N) > 32 or unsigned_bits(%b : !N) > 128)) : i1
      llvm.cond_br %may_estimate, ^estimate, ^both
    ^estimate:
      %alone = legalize.use @quotient_alone(%a, %b) : (!N, !N) -> !N
      legalize.yield %alone : !N
    ^both:
      %quotient, %remainder = legalize.use @divide_long(%a, %b) : (!N, !N) -> (!N, !N)
      %wants_quotient = legalize.const (named("llvm.udiv")) : i1
      %long = llvm.select %wants_quotient, %quotient, %remainder : i1, !N
      legalize.yield %long : !N
    }
  }

  // For more than two words. Up to four, a short divisor has code of its own.
  legalize.define @quotient_alone(%a: !N, %b: !N) {
    %limit = legalize.const (if(!N > 256, 0, pow2(128))) : !N
    %is_short = llvm.icmp "ult" %b, %limit : !N
    llvm.cond_br %is_short weights([3, 1]), ^short, ^long
  ^short:
    %words = llvm.trunc %b : !N to i128
    %divisor = llvm.zext %words : i128 to !N
    %both:2 = legalize.use @divide_long(%a, %divisor) : (!N, !N) -> (!N, !N)
    legalize.yield %both#0 : !N
  ^long:
    %no = legalize.const (0) : i1
    %stored:2 = legalize.use @divide_in_memory(%a, %b, %no) : (!N, !N, i1) -> (!N, !N)
    legalize.yield %stored#0 : !N
  }

  //===--- Quotient and remainder; the unused one is dropped --------------===//

  legalize.define @divide_long(%a: !N, %b: !N) {
    %yes = legalize.const (1) : i1
    %r:2 = legalize.use @divide_in_memory(%a, %b, %yes) : (!N, !N, i1) -> (!N, !N)
    legalize.yield %r#0, %r#1 : !N, !N
  }

  // For any whole number of words.
  legalize.define @divide_in_memory(%a: !N, %b: !N, %needs_remainder: i1) {
    %size = legalize.const (3 * !N / 8 + 8) : i64
    %second = legalize.const (!N / 8) : i64
    %third = legalize.const (2 * !N / 8) : i64
    %divisor = llvm.alloca %size x i8 {alignment = 8} : (i64) -> !llvm.ptr
    %digits = llvm.getelementptr %divisor[%second] : (!llvm.ptr, i64) -> !llvm.ptr, i8
    %rest = llvm.getelementptr %divisor[%third] : (!llvm.ptr, i64) -> !llvm.ptr, i8
    %zero = legalize.const (0) : !N
    llvm.store %a, %rest {alignment = 8} : !N, !llvm.ptr
    llvm.store %b, %divisor {alignment = 8} : !N, !llvm.ptr
    llvm.store %zero, %digits {alignment = 8} : !N, !llvm.ptr
    %count = legalize.const (!N / 32) : i64
    llvm.cond_br %needs_remainder, ^both, ^alone
  ^alone:
    legalize.use @__sbf_udiv(%rest, %divisor, %digits, %count)
        : (!llvm.ptr, !llvm.ptr, !llvm.ptr, i64) -> ()
    llvm.br ^done
  ^both:
    legalize.use @__sbf_udivrem(%rest, %divisor, %digits, %count)
        : (!llvm.ptr, !llvm.ptr, !llvm.ptr, i64) -> ()
    llvm.br ^done
  ^done:
    %quotient = llvm.load %digits {alignment = 8} : !llvm.ptr -> !N
    %remainder = llvm.load %rest {alignment = 8} : !llvm.ptr -> !N
    legalize.yield %quotient, %remainder : !N, !N
  }

  legalize.rule @divide_two_words(%a: i128, %b: i128) {
    %r:2 = legalize.use @divide_long(%a, %b) : (i128, i128) -> (i128, i128)
    legalize.replace {
      %b0 = legalize.part %b at (0) : i128 to i64
      %b1 = legalize.part %b at (64) : i128 to i64
      %zero = legalize.const (0) : i64
      %is_word = llvm.icmp "eq" %b1, %zero : i64
      llvm.cond_br %is_word, ^word, ^wide
    ^word:
      %by_word:2 = legalize.use @divide_by_word(%a, %b0) : (i128, i64) -> (i128, i128)
      legalize.yield %by_word#0, %by_word#1 : i128, i128
    ^wide:
      %word = legalize.use @__sbf_udiv_128_128(%a, %b) : (i128, i128) -> i64
      %quotient = llvm.zext %word : i64 to i128
      %remainder = legalize.use @__sbf_urem_128_128(%a, %b) : (i128, i128) -> i128
      legalize.yield %quotient, %remainder : i128, i128
    }
  }

  // What is left of a product of two-word numbers divided by a third.
  legalize.rule @divide_four_words(%a: !N, %b: !N) {
    %r:2 = legalize.use @divide_long(%a, %b) : (!N, !N) -> (!N, !N)
    legalize.require (!N == 192 or !N == 256)
    legalize.let !Hi = (int(!N - 128))
    legalize.replace {
      %limit = legalize.const (pow2(128)) : !N
      %is_long = llvm.icmp "uge" %b, %limit : !N
      llvm.cond_br %is_long weights([1, 3]), ^long, ^short
    ^long:
      %yes = legalize.const (1) : i1
      %slow:2 = legalize.use @divide_in_memory(%a, %b, %yes) : (!N, !N, i1) -> (!N, !N)
      legalize.yield %slow#0, %slow#1 : !N, !N
    ^short:
      %divisor = llvm.trunc %b : !N to i128
      %low = llvm.trunc %a : !N to i128
      %a1 = legalize.part %a at (128) : !N to !Hi
      %high = llvm.zext %a1 : !Hi to i128
      %zero = legalize.const (0) : i128
      %is_reduced = llvm.icmp "ult" %high, %divisor : i128
      llvm.cond_br %is_reduced weights([9, 1]), ^finish(%zero, %high : i128, i128), ^reduce
    ^reduce:
      %times = llvm.udiv %high, %divisor : i128
      %taken = llvm.mul %times, %divisor : i128
      %left = llvm.sub %high, %taken : i128
      llvm.br ^finish(%times, %left : i128, i128)
    ^finish(%upper: i128, %above: i128):
      %q0 = legalize.use @__sbf_udiv_256_128(%low, %above, %divisor) : (i128, i128, i128) -> i128
      %q1 = llvm.trunc %upper : i128 to !Hi
      %quotient = legalize.join %q0, %q1 : (i128, !Hi) -> !N
      %multiple = llvm.mul %q0, %divisor : i128
      %rest = llvm.sub %low, %multiple : i128
      %remainder = llvm.zext %rest : i128 to !N
      legalize.yield %quotient, %remainder : !N, !N
    }
  }

  legalize.rule @divide_long_by_digit(%a: !N, %b: !N) priority 1 {
    %r:2 = legalize.use @divide_long(%a, %b) : (!N, !N) -> (!N, !N)
    legalize.require (!N > 64 and !N mod 64 == 0 and unsigned_bits(%b : !N) <= 32)
    legalize.replace {
      %zero = legalize.const (0) : i64
      %digit = llvm.trunc %b : !N to i64
      %quotient, %rest = legalize.use @divide_by_digit(%zero, %a, %digit)
          : (i64, !N, i64) -> (!N, i64)
      %remainder = llvm.zext %rest : i64 to !N
      legalize.yield %quotient, %remainder : !N, !N
    }
  }

  legalize.define @divide_by_word(%a: i128, %b: i64) {
    %is_digit = legalize.const (unsigned_bits(%b : i64) <= 32) : i1
    llvm.cond_br %is_digit, ^digit, ^longer
  ^longer:
    // A scale of up to 18 decimal places is the product of two digits.
    %is_decimal = legalize.const (not feature("small") and
        unsigned_min(%b : i64) == unsigned_max(%b : i64) and
        unsigned_max(%b : i64) mod 1000000000 == 0 and
        unsigned_max(%b : i64) / 1000000000 < pow2(32)) : i1
    llvm.cond_br %is_decimal, ^decimal, ^word
  ^decimal:
    %none = legalize.const (0) : i64
    %billion = legalize.const (1000000000) : i64
    %billions = legalize.const (unsigned_max(%b : i64) / 1000000000) : i64
    %first:2 = legalize.use @divide_by_digit(%none, %a, %billion) : (i64, i128, i64) -> (i128, i64)
    %second:2 = legalize.use @divide_by_digit(%none, %first#0, %billions)
        : (i64, i128, i64) -> (i128, i64)
    %upper = llvm.mul %second#1, %billion : i64
    %both = llvm.add %upper, %first#1 : i64
    llvm.br ^done(%second#0, %both : i128, i64)
  ^digit:
    %zero = legalize.const (0) : i64
    %short:2 = legalize.use @divide_by_digit(%zero, %a, %b) : (i64, i128, i64) -> (i128, i64)
    llvm.br ^done(%short#0, %short#1 : i128, i64)
  ^word:
    %long = legalize.use @__sbf_udiv_128_64(%a, %b) : (i128, i64) -> i128
    %left = legalize.use @__sbf_urem_128_64(%a, %b) : (i128, i64) -> i64
    llvm.br ^done(%long, %left : i128, i64)
  ^done(%quotient: i128, %rest: i64):
    %remainder = llvm.zext %rest : i64 to i128
    legalize.yield %quotient, %remainder : i128, i128
  }

  // Divides `above`, followed by the words of `a`. It is less than `digit`,
  // which has 32 bits at most.
  legalize.define @divide_by_digit(%above: i64, %a: !N, %digit: i64) {
    %is_wide = legalize.const (!N > 64) : i1
    llvm.cond_br %is_wide, ^halves, ^word
  ^halves:
    legalize.let !Lo = (int(round_up(!N, 128) / 2))
    legalize.let !Hi = (int(!N - !Lo))
    %a0 = legalize.part %a at (0) : !N to !Lo
    %a1 = legalize.part %a at (!Lo) : !N to !Hi
    %high, %middle = legalize.use @divide_by_digit(%above, %a1, %digit)
        : (i64, !Hi, i64) -> (!Hi, i64)
    %low, %below = legalize.use @divide_by_digit(%middle, %a0, %digit)
        : (i64, !Lo, i64) -> (!Lo, i64)
    %both = legalize.join %low, %high : (!Lo, !Hi) -> !N
    legalize.yield %both, %below : !N, i64
  ^word:
    %x = legalize.part %a at (0) : !N to i64
    %is_first = legalize.const (unsigned_max(%above : i64) == 0) : i1
    llvm.cond_br %is_first, ^first, ^later
  ^first:
    %whole = llvm.udiv %x, %digit : i64
    llvm.br ^done(%whole, %x : i64, i64)
  ^later:
    %c32 = legalize.const (32) : i64
    %mask = legalize.const (pow2(32) - 1) : i64
    %upper = llvm.intr.fshl(%above, %x, %c32) : (i64, i64, i64) -> i64
    %q1 = llvm.udiv %upper, %digit : i64
    %r1 = llvm.urem %upper, %digit : i64
    %r1_up = llvm.shl %r1, %c32 : i64
    %x0 = llvm.and %x, %mask : i64
    %lower = llvm.or %r1_up, %x0 : i64
    %q0 = llvm.udiv %lower, %digit : i64
    %q1_up = llvm.shl %q1, %c32 : i64
    %digits = llvm.or %q1_up, %q0 : i64
    llvm.br ^done(%digits, %lower : i64, i64)
  ^done(%q: i64, %last: i64):
    %quotient = legalize.part %q at (0) : i64 to !N
    %rest = llvm.urem %last, %digit : i64
    legalize.yield %quotient, %rest : !N, i64
  }
}
