// Wide multiplication, the high word of a product, and overflow checks on it.
//
// Most products of wide types are small when the program runs. One division
// tells whether a product fits a word, for a quarter of what its high word costs.

!Lo = i101
!Hi = i102
!Fit = i140
!N = i200
!Long = i400
!Checked = !llvm.struct<(!N, i1)>

legalize.rule_set @multiply {
  legalize.generic [!N]

  //===--- One word by one word -------------------------------------------===//

  // Schoolbook, in 32-bit digits. No partial sum can wrap.
  legalize.rule @umulh(%a: i64, %b: i64) {
    %r = sbf.umulh %a, %b
    legalize.replace {
      %c32 = legalize.const (32) : i64
      %mask = legalize.const (pow2(32) - 1) : i64
      %a0 = llvm.and %a, %mask : i64
      %a1 = llvm.lshr %a, %c32 : i64
      %b0 = llvm.and %b, %mask : i64
      %b1 = llvm.lshr %b, %c32 : i64
      %p00 = llvm.mul %a0, %b0 : i64
      %carry0 = llvm.lshr %p00, %c32 : i64
      %p10 = llvm.mul %b0, %a1 : i64
      %first = llvm.add %p10, %carry0 : i64
      %first0 = llvm.and %first, %mask : i64
      %first1 = llvm.lshr %first, %c32 : i64
      %p01 = llvm.mul %a0, %b1 : i64
      %second = llvm.add %p01, %first0 : i64
      %second1 = llvm.lshr %second, %c32 : i64
      %p11 = llvm.mul %a1, %b1 : i64
      %most = llvm.add %p11, %first1 : i64
      %result = llvm.add %most, %second1 : i64
      legalize.yield %result : i64
    }
  }

  // Read as unsigned, a negative factor is 2^64 too large.
  legalize.rule @smulh(%a: i64, %b: i64) {
    %r = sbf.smulh %a, %b
    legalize.replace {
      %c63 = legalize.const (63) : i64
      %unsigned = sbf.umulh %a, %b
      %a_sign = llvm.ashr %a, %c63 : i64
      %b_sign = llvm.ashr %b, %c63 : i64
      %a_excess = llvm.and %a_sign, %b : i64
      %b_excess = llvm.and %b_sign, %a : i64
      %partly = llvm.sub %unsigned, %a_excess : i64
      %result = llvm.sub %partly, %b_excess : i64
      legalize.yield %result : i64
    }
  }

  // The whole product of two words.
  legalize.define @multiply_words(%a: i64, %b: i64) {
    %high = sbf.umulh %a, %b
    %low = llvm.mul %a, %b : i64
    %result = legalize.join %low, %high : (i64, i64) -> i128
    legalize.yield %result : i128
  }

  // Whether a * b wraps.
  legalize.define @multiply_wraps(%a: !N, %b: !N) {
    %false = legalize.const (0) : i1
    %cannot = legalize.const (unsigned_max(%a : !N) * unsigned_max(%b : !N) < pow2(!N)) : i1
    llvm.cond_br %cannot, ^done(%false : i1), ^order
  ^order:
    %swap = legalize.const (is_constant(%a : !N)) : i1
    llvm.cond_br %swap, ^test(%b, %a : !N, !N), ^test(%a, %b : !N, !N)
  ^test(%x: !N, %y: !N):
    %zero = legalize.const (0) : !N
    %is_zero = llvm.icmp "eq" %y, %zero : !N
    llvm.cond_br %is_zero weights([1, 20]), ^done(%false : i1), ^divide
  ^divide:
    %max = legalize.const (-1) : !N
    %limit = llvm.udiv %max, %y : !N
    %above = llvm.icmp "ugt" %x, %limit : !N
    llvm.br ^done(%above : i1)
  ^done(%wraps: i1):
    legalize.yield %wraps : i1
  }

  legalize.rule @multiply_wraps_natively(%a: i64, %b: i64) {
    %r = legalize.use @multiply_wraps(%a, %b) : (i64, i64) -> i1
    legalize.require (feature("pqr"))
    legalize.replace {
      %zero = legalize.const (0) : i64
      %high = sbf.umulh %a, %b
      %wraps = llvm.icmp "ne" %high, %zero : i64
      legalize.yield %wraps : i1
    }
  }

  //===--- Wide products --------------------------------------------------===//

  // a * b. The rules below take it apart, so this body serves only for words.
  legalize.define @multiply_digits(%a: !N, %b: !N) {
    %result = llvm.mul %a, %b : !N
    legalize.yield %result : !N
  }

  legalize.rule @multiply_fewer_words(%a: !N, %b: !N) priority 3 {
    %r = legalize.use @multiply_digits(%a, %b) : (!N, !N) -> !N
    legalize.let !Fit = (int(round_up(
        max(1, bit_length(unsigned_max(%a : !N) * unsigned_max(%b : !N))), 64)))
    legalize.require (!Fit < !N)
    legalize.replace {
      %x = llvm.trunc %a : !N to !Fit
      %y = llvm.trunc %b : !N to !Fit
      %narrow = legalize.same(%x, %y) : (!Fit, !Fit) -> !Fit
      %result = llvm.zext %narrow : !Fit to !N
      legalize.yield %result : !N
    }
  }

  // The code grows with the square of the width.
  legalize.rule @multiply_too_wide(%a: !N, %b: !N) priority 2 {
    %r = legalize.use @multiply_digits(%a, %b) : (!N, !N) -> !N
    legalize.require (!N > 4096)
    legalize.replace {
      legalize.refuse "products of more than 4096 bits are not supported; loop over words"
    }
  }

  // A factor known to be huge, as in a hash, makes the fast path pointless.
  legalize.rule @multiply_two_words(%a: !N, %b: !N) priority 2 {
    %r = legalize.use @multiply_digits(%a, %b) : (!N, !N) -> !N
    legalize.require (!N > 64 and !N <= 128)
    legalize.require (unsigned_bits(%a : !N) <= 64 and unsigned_bits(%b : !N) <= 64)
    legalize.replace {
      %x = llvm.trunc %a : !N to i64
      %y = llvm.trunc %b : !N to i64
      %is_direct = legalize.const (
          feature("pqr") or max(unsigned_min(%a : !N), unsigned_min(%b : !N)) >= pow2(48)) : i1
      llvm.cond_br %is_direct, ^whole, ^try
    ^try:
      %wraps = legalize.use @multiply_wraps(%x, %y) : (i64, i64) -> i1
      llvm.cond_br %wraps weights([1, 3]), ^whole, ^word
    ^word:
      %word = llvm.mul %x, %y : i64
      %small = llvm.zext %word : i64 to !N
      legalize.yield %small : !N
    ^whole:
      %product = legalize.use @multiply_words(%x, %y) : (i64, i64) -> i128
      %large = legalize.part %product at (0) : i128 to !N
      legalize.yield %large : !N
    }
  }

  legalize.rule @multiply_longer_second(%a: !N, %b: !N) priority 1 {
    %r = legalize.use @multiply_digits(%a, %b) : (!N, !N) -> !N
    legalize.require (!N > 64 and unsigned_bits(%a : !N) > unsigned_bits(%b : !N))
    legalize.replace {
      %result = legalize.same(%b, %a) : (!N, !N) -> !N
      legalize.yield %result : !N
    }
  }

  // a * (b0 + b1 * 2^k) = a * b0 + (a * b1) * 2^k
  legalize.rule @multiply_by_halves(%a: !N, %b: !N) {
    %r = legalize.use @multiply_digits(%a, %b) : (!N, !N) -> !N
    legalize.require (unsigned_bits(%b : !N) > 64)
    legalize.let !Lo = (int(round_up(unsigned_bits(%b : !N), 128) / 2))
    legalize.let !Hi = (int(!N - !Lo))
    legalize.replace {
      %b0 = llvm.trunc %b : !N to !Lo
      %lower = llvm.zext %b0 : !Lo to !N
      %first = legalize.same(%a, %lower) : (!N, !N) -> !N
      %b1 = legalize.part %b at (!Lo) : !N to !Hi
      %x = llvm.trunc %a : !N to !Hi
      %second = legalize.same(%x, %b1) : (!Hi, !Hi) -> !Hi
      %low = legalize.part %first at (0) : !N to !Lo
      %carried = legalize.part %first at (!Lo) : !N to !Hi
      %high = llvm.add %carried, %second : !Hi
      %result = legalize.join %low, %high : (!Lo, !Hi) -> !N
      legalize.yield %result : !N
    }
  }

  legalize.rule @mul_signed_words_natively(%a: !N, %b: !N) priority 3 {
    %r = llvm.mul %a, %b : !N
    legalize.require (feature("pqr") and !N > 64 and !N <= 128)
    legalize.require (signed_bits(%a : !N) <= 64 and signed_bits(%b : !N) <= 64)
    legalize.replace {
      %x = llvm.trunc %a : !N to i64
      %y = llvm.trunc %b : !N to i64
      %high = sbf.smulh %x, %y
      %low = llvm.mul %x, %y : i64
      %product = legalize.join %low, %high : (i64, i64) -> i128
      %result = legalize.part %product at (0) : i128 to !N
      legalize.yield %result : !N
    }
  }

  // A short signed factor fills every word, and its magnitude only a few.
  legalize.rule @mul_by_magnitude(%a: !N, %b: !N) priority 2 {
    %r = llvm.mul %a, %b : !N
    legalize.require (signed_min(%a : !N) < 0 and round_up(signed_bits(%a : !N), 64) < !N)
    legalize.let !Fit = (int(round_up(signed_bits(%a : !N), 64)))
    legalize.replace {
      %short = llvm.trunc %a : !N to !Fit
      %unsigned = "llvm.intr.abs"(%short) <{is_int_min_poison = false}> : (!Fit) -> !Fit
      %magnitude = llvm.zext %unsigned : !Fit to !N
      %product = llvm.mul %magnitude, %b : !N
      %zero = legalize.const (0) : !N
      %is_negative = llvm.icmp "slt" %a, %zero : !N
      llvm.cond_br %is_negative, ^negate, ^done(%product : !N)
    ^negate:
      %negated = llvm.sub %zero, %product : !N
      llvm.br ^done(%negated : !N)
    ^done(%result: !N):
      legalize.yield %result : !N
    }
  }

  // With many words, it pays to ask first whether both factors are just one.
  legalize.rule @mul_many_words(%a: !N, %b: !N) priority 1 {
    %r = llvm.mul %a, %b : !N
    legalize.require (not feature("small"))
    legalize.require (!N > 128 and max(unsigned_min(%a : !N), unsigned_min(%b : !N)) < pow2(64))
    legalize.replace {
      %limit = legalize.const (pow2(64)) : !N
      %is_large = legalize.use @either_reaches(%a, %b, %limit) : (!N, !N, !N) -> i1
      llvm.cond_br %is_large weights([1, 3]), ^large, ^small
    ^small:
      %a0 = llvm.trunc %a : !N to i64
      %b0 = llvm.trunc %b : !N to i64
      %x = llvm.zext %a0 : i64 to !N
      %y = llvm.zext %b0 : i64 to !N
      %short = legalize.use @multiply_digits(%x, %y) : (!N, !N) -> !N
      legalize.yield %short : !N
    ^large:
      %long = legalize.use @multiply_digits(%a, %b) : (!N, !N) -> !N
      legalize.yield %long : !N
    }
  }

  legalize.rule @mul(%a: !N, %b: !N) {
    %r = llvm.mul %a, %b : !N
    legalize.require (!N > 64)
    legalize.replace {
      %result = legalize.use @multiply_digits(%a, %b) : (!N, !N) -> !N
      legalize.yield %result : !N
    }
  }

  //===--- Checked products -----------------------------------------------===//

  legalize.rule @umul_word_checked(%a: !N, %b: !N) priority 1 {
    %r = "llvm.intr.umul.with.overflow"(%a, %b) : (!N, !N) -> !Checked
    legalize.require (!N > 32 and !N <= 64)
    legalize.replace {
      %wraps = legalize.use @multiply_wraps(%a, %b) : (!N, !N) -> i1
      %product = llvm.mul %a, %b : !N
      %result = legalize.join %product, %wraps : (!N, i1) -> !Checked
      legalize.yield %result : !Checked
    }
  }

  // The magnitudes may multiply to one more if the product is negative.
  legalize.rule @smul_word_checked(%a: !N, %b: !N) priority 1 {
    %r = "llvm.intr.smul.with.overflow"(%a, %b) : (!N, !N) -> !Checked
    legalize.require (!N > 32 and !N <= 64 and not (feature("pqr") and !N == 64))
    legalize.replace {
      %false = legalize.const (0) : i1
      %zero = legalize.const (0) : !N
      %y = "llvm.intr.abs"(%b) <{is_int_min_poison = false}> : (!N) -> !N
      %is_zero = llvm.icmp "eq" %y, %zero : !N
      llvm.cond_br %is_zero weights([1, 20]), ^done(%false : i1), ^divide
    ^divide:
      %max = legalize.const (pow2(!N - 1) - 1) : !N
      %x = "llvm.intr.abs"(%a) <{is_int_min_poison = false}> : (!N) -> !N
      %limit = llvm.udiv %max, %y : !N
      %is_above = llvm.icmp "ugt" %x, %limit : !N
      llvm.cond_br %is_above weights([1, 99]), ^edge, ^done(%false : i1)
    ^edge:
      %min = legalize.const (pow2(!N - 1)) : !N
      %further = llvm.udiv %min, %y : !N
      %is_beyond = llvm.icmp "ugt" %x, %further : !N
      %signs = llvm.xor %a, %b : !N
      %is_positive = llvm.icmp "sge" %signs, %zero : !N
      %either = llvm.or %is_positive, %is_beyond : i1
      llvm.br ^done(%either : i1)
    ^done(%wraps: i1):
      %product = llvm.mul %a, %b : !N
      %result = legalize.join %product, %wraps : (!N, i1) -> !Checked
      legalize.yield %result : !Checked
    }
  }

  legalize.rule @umul_checked(%a: !N, %b: !N) {
    %r = "llvm.intr.umul.with.overflow"(%a, %b) : (!N, !N) -> !Checked
    legalize.let !Long = (int(max(2 * !N, 64)))
    legalize.replace {
      %x = llvm.zext %a : !N to !Long
      %y = llvm.zext %b : !N to !Long
      %exact = llvm.mul %x, %y : !Long
      %max = legalize.const (pow2(!N) - 1) : !Long
      %wraps = llvm.icmp "ugt" %exact, %max : !Long
      %product = llvm.trunc %exact : !Long to !N
      %result = legalize.join %product, %wraps : (!N, i1) -> !Checked
      legalize.yield %result : !Checked
    }
  }

  legalize.rule @smul_checked(%a: !N, %b: !N) {
    %r = "llvm.intr.smul.with.overflow"(%a, %b) : (!N, !N) -> !Checked
    legalize.let !Long = (int(max(2 * !N, 64)))
    legalize.replace {
      %x = llvm.sext %a : !N to !Long
      %y = llvm.sext %b : !N to !Long
      %exact = llvm.mul %x, %y : !Long
      %product = llvm.trunc %exact : !Long to !N
      %kept = llvm.sext %product : !N to !Long
      %wraps = llvm.icmp "ne" %exact, %kept : !Long
      %result = legalize.join %product, %wraps : (!N, i1) -> !Checked
      legalize.yield %result : !Checked
    }
  }
}
