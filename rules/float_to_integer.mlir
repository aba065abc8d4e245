// Conversions between floats and integers of any width.

!Short = i50
!N = i200
!F = f32

legalize.rule_set @float_to_integer {
  legalize.include @soft_float
  legalize.generic [!F, !N, !Short]
  legalize.helpers pure [@__sbf_from_integer, @__sbf_to_integer]
      from "helpers/float_conversion.bc"

  //===--- To a float -----------------------------------------------------===//

  legalize.rule @sitofp_word(%x: !Short) {
    %r = llvm.sitofp %x : !Short to !F
    legalize.require (!Short <= 64 and !F <= 64)
    legalize.replace {
      %zero = legalize.const (0) : i64
      %value = llvm.sext %x : !Short to i64
      %word = legalize.use @__sbf_from_integer[!F](%value, %zero) : (i64, i64) -> i64
      %result = legalize.part %word at (0) : i64 to !F
      legalize.yield %result : !F
    }
  }

  legalize.rule @sitofp_wide(%x: !N) {
    %r = llvm.sitofp %x : !N to !F
    legalize.require (!N > 64)
    legalize.replace {
      %zero = legalize.const (0) : !N
      %magnitude = "llvm.intr.abs"(%x) <{is_int_min_poison = false}> : (!N) -> !N
      %positive = llvm.uitofp %magnitude : !N to !F
      %negative = llvm.fneg %positive : !F
      %is_negative = llvm.icmp "slt" %x, %zero : !N
      %result = llvm.select %is_negative, %negative, %positive : i1, !F
      legalize.yield %result : !F
    }
  }

  legalize.rule @uitofp_short(%x: !Short) {
    %r = llvm.uitofp %x : !Short to !F
    legalize.require (!Short < 64)
    legalize.replace {
      %value = llvm.zext %x : !Short to i64
      %result = llvm.sitofp %value : i64 to !F
      legalize.yield %result : !F
    }
  }

  // What is too large for a signed word is cut to 63 bits. The lowest of them
  // records whether any that were dropped were set, which is all rounding needs.
  legalize.rule @uitofp(%x: !N) {
    %r = llvm.uitofp %x : !N to !F
    legalize.require (!N >= 64 and !F <= 64)
    legalize.replace {
      %zero = legalize.const (0) : i64
      %limit = legalize.const (pow2(63)) : !N
      %low = llvm.trunc %x : !N to i64
      %is_large = llvm.icmp "uge" %x, %limit : !N
      llvm.cond_br %is_large weights([1, 9]), ^measure, ^convert(%low, %zero : i64, i64)
    ^measure:
      %most = legalize.const (!N - 63) : !N
      %is_word = legalize.const (!N == 64) : i1
      llvm.cond_br %is_word, ^cut(%most : !N), ^count
    ^count:
      %leading = "llvm.intr.ctlz"(%x) <{is_zero_poison = false}> : (!N) -> !N
      %needed = llvm.sub %most, %leading : !N
      llvm.br ^cut(%needed : !N)
    ^cut(%dropped: !N):
      %kept = llvm.lshr %x, %dropped : !N
      %back = llvm.shl %kept, %dropped : !N
      %is_inexact = llvm.icmp "ne" %back, %x : !N
      %sticky = llvm.zext %is_inexact : i1 to i64
      %top = llvm.trunc %kept : !N to i64
      %marked = llvm.or %top, %sticky : i64
      %count = llvm.trunc %dropped : !N to i64
      llvm.br ^convert(%marked, %count : i64, i64)
    ^convert(%value: i64, %scale: i64):
      %word = legalize.use @__sbf_from_integer[!F](%value, %scale) : (i64, i64) -> i64
      %result = legalize.part %word at (0) : i64 to !F
      legalize.yield %result : !F
    }
  }

  //===--- To an integer --------------------------------------------------===//

  legalize.rule @float_to_word_integer(%a: !F) {
    %r = legalize.any ["llvm.fptosi", "llvm.fptoui"](%a) : (!F) -> !Short
    legalize.require (!Short <= 64)
    legalize.replace {
      %x = legalize.use @float_to_word(%a) : (!F) -> i64
      %word = legalize.use @__sbf_to_integer[!F](%x) : (i64) -> i64
      %result = llvm.trunc %word : i64 to !Short
      legalize.yield %result : !Short
    }
  }

  legalize.rule @float_to_wide_integer(%a: !F) {
    %r = legalize.any ["llvm.fptosi", "llvm.fptoui"](%a) : (!F) -> !N
    legalize.require (!N > 64)
    legalize.replace {
      %size, %is_nan = legalize.use @float_magnitude(%a) : (!F) -> (i64, i1)
      %fraction = legalize.const (precision(!F) - 1) : i64
      %unit = legalize.const (pow2(%fraction : i64)) : i64
      // The exponent field at which the last bit of the fraction is worth 1.
      %whole = legalize.const (pow2(!F - precision(!F) - 1) - 1 + %fraction : i64) : i64
      %field = llvm.lshr %size, %fraction : i64
      %is_small = llvm.icmp "ult" %field, %whole : i64
      llvm.cond_br %is_small, ^small, ^large
    ^small:
      %word = llvm.fptosi %a : !F to i64
      %extended = llvm.sext %word : i64 to !N
      legalize.yield %extended : !N
    ^large:
      %zero = legalize.const (0) : !N
      %mask = legalize.const (%unit : i64 - 1) : i64
      %stored = llvm.and %size, %mask : i64
      %significand = llvm.or %stored, %unit : i64
      %distance = llvm.sub %field, %whole : i64
      %wide = llvm.zext %significand : i64 to !N
      %count = llvm.zext %distance : i64 to !N
      %positive = llvm.shl %wide, %count : !N
      %is_negative = legalize.use @float_is_negative(%a) : (!F) -> i1
      llvm.cond_br %is_negative, ^negate, ^done(%positive : !N)
    ^negate:
      %negative = llvm.sub %zero, %positive : !N
      llvm.br ^done(%negative : !N)
    ^done(%result: !N):
      legalize.yield %result : !N
    }
  }

  legalize.rule @float_to_integer_saturating(%a: !F) {
    %r = legalize.any ["llvm.fptoui.sat", "llvm.fptosi.sat"](%a) : (!F) -> !N
    legalize.replace {
      %is_signed = legalize.const (which) : i1
      %zero = legalize.const (0) : !N
      %min = legalize.const (-which * pow2(!N - 1)) : !N
      %max = legalize.const (pow2(!N - which) - 1) : !N
      // The bits of max + 1 as a float, or of infinity if that is less.
      %bias = legalize.const (pow2(!F - precision(!F) - 1) - 1) : i64
      %limit = legalize.const ((%bias : i64 + min(!N - which, %bias : i64 + 1)) *
                               pow2(precision(!F) - 1)) : i64
      %size, %is_nan = legalize.use @float_magnitude(%a) : (!F) -> (i64, i1)
      %is_negative = legalize.use @float_is_negative(%a) : (!F) -> i1
      %is_beyond = llvm.icmp "uge" %size, %limit : i64
      llvm.cond_br %is_beyond weights([1, 99]), ^beyond, ^within
    ^beyond:
      %end = llvm.select %is_negative, %min, %max : i1, !N
      %saturated = llvm.select %is_nan, %zero, %end : i1, !N
      legalize.yield %saturated : !N
    ^within:
      llvm.cond_br %is_signed, ^signed, ^unsigned
    ^signed:
      %either = llvm.fptosi %a : !F to !N
      legalize.yield %either : !N
    ^unsigned:
      llvm.cond_br %is_negative, ^done(%zero : !N), ^positive
    ^positive:
      %positive = llvm.fptoui %a : !F to !N
      llvm.br ^done(%positive : !N)
    ^done(%result: !N):
      legalize.yield %result : !N
    }
  }

  legalize.rule @round_to_integer(%a: !F) {
    %r = legalize.any ["llvm.intr.lround", "llvm.intr.llround", "llvm.intr.lrint",
                       "llvm.intr.llrint"](%a) : (!F) -> !N
    legalize.replace {
      %ties_away = legalize.const (which < 2) : i1
      %away = llvm.intr.round(%a) : (!F) -> !F
      %even = llvm.intr.roundeven(%a) : (!F) -> !F
      %whole = llvm.select %ties_away, %away, %even : i1, !F
      %result = llvm.fptosi %whole : !F to !N
      legalize.yield %result : !N
    }
  }
}
