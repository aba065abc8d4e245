// Floating point in integer ops: what is short is inline, and the rest is in
// helpers, which take and give the bits of a number as a word.

!Bits = i50
!N = i200
!F = f32
!G = f64

legalize.rule_set @soft_float {
  legalize.generic [!F, !G, !N]
  legalize.let !Bits = (int(!F))
  legalize.helpers pure [@__sbf_add, @__sbf_multiply, @__sbf_divide, @__sbf_reduce,
                         @__sbf_square_root, @__sbf_fuse] from "helpers/float_arithmetic.bc"
  legalize.helpers pure [@__sbf_convert, @__sbf_to_whole, @__sbf_rescale, @__sbf_scale_of]
      from "helpers/float_conversion.bc"

  legalize.define @float_to_word(%x: !F) {
    %is_supported = legalize.const (!F == 16 or !F == 32 or !F == 64) : i1
    llvm.cond_br %is_supported, ^supported, ^other
  ^supported:
    %bits = legalize.part %x at (0) : !F to !Bits
    %word = llvm.zext %bits : !Bits to i64
    legalize.yield %word : i64
  ^other:
    legalize.refuse "only floats of 16, 32 and 64 bits can be computed with; use 'double'"
  }

  // The word without its sign, and whether it is beyond that of infinity.
  legalize.define @float_magnitude(%x: !F) {
    %word = legalize.use @float_to_word(%x) : (!F) -> i64
    %mask = legalize.const (pow2(!F - 1) - 1) : i64
    %infinity = legalize.const (pow2(!F - 1) - pow2(precision(!F) - 1)) : i64
    %magnitude = llvm.and %word, %mask : i64
    %is_nan = llvm.icmp "ugt" %magnitude, %infinity : i64
    legalize.yield %magnitude, %is_nan : i64, i1
  }

  legalize.define @float_is_negative(%x: !F) {
    %bits = legalize.part %x at (0) : !F to !Bits
    %zero = legalize.const (0) : !Bits
    %is_negative = llvm.icmp "slt" %bits, %zero : !Bits
    legalize.yield %is_negative : i1
  }

  //===--- Signs ----------------------------------------------------------===//

  legalize.rule @fneg(%x: !F) {
    %r = llvm.fneg %x : !F
    legalize.replace {
      %sign = legalize.const (pow2(!F - 1)) : !Bits
      %bits = legalize.part %x at (0) : !F to !Bits
      %flipped = llvm.xor %bits, %sign : !Bits
      %result = legalize.join %flipped : (!Bits) -> !F
      legalize.yield %result : !F
    }
  }

  legalize.rule @fabs(%x: !F) {
    %r = llvm.intr.fabs(%x) : (!F) -> !F
    legalize.replace {
      %mask = legalize.const (pow2(!F - 1) - 1) : !Bits
      %bits = legalize.part %x at (0) : !F to !Bits
      %cleared = llvm.and %bits, %mask : !Bits
      %result = legalize.join %cleared : (!Bits) -> !F
      legalize.yield %result : !F
    }
  }

  legalize.rule @copysign(%x: !F, %y: !F) {
    %r = llvm.intr.copysign(%x, %y) : (!F, !F) -> !F
    legalize.replace {
      legalize.let !N = (int(!F - 1))
      %magnitude = legalize.part %x at (0) : !F to !N
      %sign = legalize.part %y at (!N) : !F to i1
      %result = legalize.join %magnitude, %sign : (!N, i1) -> !F
      legalize.yield %result : !F
    }
  }

  //===--- Arithmetic -----------------------------------------------------===//

  legalize.rule @float_arithmetic(%a: !F, %b: !F) {
    %r = legalize.any ["llvm.fadd", "llvm.fmul", "llvm.fdiv", "llvm.frem"](%a, %b) : (!F, !F) -> !F
    legalize.replace {
      %x = legalize.use @float_to_word(%a) : (!F) -> i64
      %y = legalize.use @float_to_word(%b) : (!F) -> i64
      %op = legalize.const (which) : i32
      llvm.switch %op : i32, ^add [1: ^multiply, 2: ^divide, 3: ^reduce]
    ^add:
      %sum = legalize.use @__sbf_add[!F](%x, %y) : (i64, i64) -> i64
      llvm.br ^done(%sum : i64)
    ^multiply:
      %product = legalize.use @__sbf_multiply[!F](%x, %y) : (i64, i64) -> i64
      llvm.br ^done(%product : i64)
    ^divide:
      %quotient = legalize.use @__sbf_divide[!F](%x, %y) : (i64, i64) -> i64
      llvm.br ^done(%quotient : i64)
    ^reduce:
      %remainder = legalize.use @__sbf_reduce[!F](%x, %y) : (i64, i64) -> i64
      llvm.br ^done(%remainder : i64)
    ^done(%word: i64):
      %result = legalize.part %word at (0) : i64 to !F
      legalize.yield %result : !F
    }
  }

  legalize.rule @fsub(%a: !F, %b: !F) {
    %r = llvm.fsub %a, %b : !F
    legalize.replace {
      %negated = llvm.fneg %b : !F
      %result = llvm.fadd %a, %negated : !F
      legalize.yield %result : !F
    }
  }

  legalize.rule @sqrt(%a: !F) {
    %r = llvm.intr.sqrt(%a) : (!F) -> !F
    legalize.replace {
      %x = legalize.use @float_to_word(%a) : (!F) -> i64
      %word = legalize.use @__sbf_square_root[!F](%x) : (i64) -> i64
      %result = legalize.part %word at (0) : i64 to !F
      legalize.yield %result : !F
    }
  }

  legalize.rule @fma(%a: !F, %b: !F, %c: !F) {
    %r = llvm.intr.fma(%a, %b, %c) : (!F, !F, !F) -> !F
    legalize.replace {
      %x = legalize.use @float_to_word(%a) : (!F) -> i64
      %y = legalize.use @float_to_word(%b) : (!F) -> i64
      %z = legalize.use @float_to_word(%c) : (!F) -> i64
      %word = legalize.use @__sbf_fuse[!F](%x, %y, %z) : (i64, i64, i64) -> i64
      %result = legalize.part %word at (0) : i64 to !F
      legalize.yield %result : !F
    }
  }

  // This one may round twice, which is cheaper.
  legalize.rule @fmuladd(%a: !F, %b: !F, %c: !F) {
    %r = llvm.intr.fmuladd(%a, %b, %c) : (!F, !F, !F) -> !F
    legalize.replace {
      %product = llvm.fmul %a, %b : !F
      %result = llvm.fadd %product, %c : !F
      legalize.yield %result : !F
    }
  }

  // By squaring, in the order that other compilers use.
  legalize.rule @powi(%a: !F, %power: !N) {
    %r = legalize.any ["llvm.intr.powi"](%a, %power) : (!F, !N) -> !F
    legalize.replace {
      %zero = legalize.const (0) : !N
      %c1 = legalize.const (1) : !N
      %one = llvm.mlir.constant(1.0 : !F) : !F
      %count = "llvm.intr.abs"(%power) <{is_int_min_poison = false}> : (!N) -> !N
      llvm.br ^loop(%one, %a, %count : !F, !F, !N)
    ^loop(%product: !F, %square: !F, %left: !N):
      %is_odd = llvm.trunc %left : !N to i1
      llvm.cond_br %is_odd, ^multiply, ^halve(%product : !F)
    ^multiply:
      %more = llvm.fmul %product, %square : !F
      llvm.br ^halve(%more : !F)
    ^halve(%so_far: !F):
      %half = llvm.lshr %left, %c1 : !N
      %is_done = llvm.icmp "eq" %half, %zero : !N
      llvm.cond_br %is_done, ^sign, ^square
    ^square:
      %next = llvm.fmul %square, %square : !F
      llvm.br ^loop(%so_far, %next, %half : !F, !F, !N)
    ^sign:
      %is_negative = llvm.icmp "slt" %power, %zero : !N
      llvm.cond_br %is_negative, ^invert, ^done(%so_far : !F)
    ^invert:
      %inverse = llvm.fdiv %one, %so_far : !F
      llvm.br ^done(%inverse : !F)
    ^done(%result: !F):
      legalize.yield %result : !F
    }
  }

  legalize.rule @ldexp(%a: !F, %scale: i32) {
    %r = legalize.any ["llvm.intr.ldexp"](%a, %scale) : (!F, i32) -> !F
    legalize.replace {
      %x = legalize.use @float_to_word(%a) : (!F) -> i64
      %by = llvm.sext %scale : i32 to i64
      %word = legalize.use @__sbf_rescale[!F](%x, %by) : (i64, i64) -> i64
      %result = legalize.part %word at (0) : i64 to !F
      legalize.yield %result : !F
    }
  }

  legalize.rule @frexp(%a: !F) {
    %r = legalize.any ["llvm.intr.frexp"](%a) : (!F) -> !llvm.struct<(!F, i32)>
    legalize.replace {
      %zero = legalize.const (0) : i32
      %x = legalize.use @float_to_word(%a) : (!F) -> i64
      %word = legalize.use @__sbf_scale_of[!F](%x) : (i64) -> i64
      %scale = llvm.trunc %word : i64 to i32
      %inverse = llvm.sub %zero, %scale : i32
      %fraction = "llvm.intr.ldexp"(%a, %inverse) : (!F, i32) -> !F
      %result = legalize.join %fraction, %scale : (!F, i32) -> !llvm.struct<(!F, i32)>
      legalize.yield %result : !llvm.struct<(!F, i32)>
    }
  }

  // The test keeps infinity from being subtracted from itself.
  legalize.rule @modf(%a: !F) {
    %r = legalize.any ["llvm.modf"](%a) : (!F) -> !llvm.struct<(!F, !F)>
    legalize.replace {
      %zero = llvm.mlir.constant(0.0 : !F) : !F
      %whole = llvm.intr.trunc(%a) : (!F) -> !F
      %is_whole = llvm.fcmp "oeq" %a, %whole : !F
      %rest = llvm.fsub %a, %whole : !F
      %size = llvm.select %is_whole, %zero, %rest : i1, !F
      %fraction = llvm.intr.copysign(%size, %a) : (!F, !F) -> !F
      %result = legalize.join %fraction, %whole : (!F, !F) -> !llvm.struct<(!F, !F)>
      legalize.yield %result : !llvm.struct<(!F, !F)>
    }
  }

  legalize.rule @needs_maths_library() {
    legalize.any ["llvm.intr.sin", "llvm.intr.cos", "llvm.intr.tan", "llvm.intr.sincos",
                  "llvm.intr.asin", "llvm.intr.acos", "llvm.intr.atan", "llvm.intr.atan2",
                  "llvm.intr.sinh", "llvm.intr.cosh", "llvm.intr.tanh", "llvm.intr.pow",
                  "llvm.intr.exp", "llvm.intr.exp2", "llvm.intr.exp10", "llvm.intr.log",
                  "llvm.intr.log2", "llvm.intr.log10"]
    legalize.replace {
      legalize.refuse "this needs a maths library, and there is none; define the function under another name and call that"
    }
  }

  //===--- Rounding -------------------------------------------------------===//

  legalize.rule @change_format(%a: !F) {
    %r = legalize.any ["llvm.fpext", "llvm.fptrunc"](%a) : (!F) -> !G
    legalize.require (!G <= 64)
    legalize.replace {
      %x = legalize.use @float_to_word(%a) : (!F) -> i64
      %word = legalize.use @__sbf_convert[!F, !G](%x) : (i64) -> i64
      %result = legalize.part %word at (0) : i64 to !G
      legalize.yield %result : !G
    }
  }

  legalize.rule @other_format() priority -1 {
    legalize.any ["llvm.fpext", "llvm.fptrunc", "llvm.sitofp", "llvm.uitofp"]
    legalize.replace {
      legalize.refuse "only floats of 16, 32 and 64 bits can be made; use 'double'"
    }
  }

  legalize.rule @round_to_whole(%a: !F) {
    %r = legalize.any ["llvm.intr.trunc", "llvm.intr.floor", "llvm.intr.ceil", "llvm.intr.round",
                       "llvm.intr.roundeven", "llvm.intr.rint", "llvm.intr.nearbyint"](%a)
        : (!F) -> !F
    legalize.replace {
      %x = legalize.use @float_to_word(%a) : (!F) -> i64
      %mode = legalize.const (min(which, 4)) : i64
      %word = legalize.use @__sbf_to_whole[!F](%x, %mode) : (i64, i64) -> i64
      %result = legalize.part %word at (0) : i64 to !F
      legalize.yield %result : !F
    }
  }

  //===--- Order ----------------------------------------------------------===//

  // An integer in the same order as the numbers, with both zeros equal.
  legalize.define @float_rank(%x: !F) {
    %magnitude, %is_nan = legalize.use @float_magnitude(%x) : (!F) -> (i64, i1)
    %is_negative = legalize.use @float_is_negative(%x) : (!F) -> i1
    llvm.cond_br %is_negative weights([1, 3]), ^negative, ^done(%magnitude : i64)
  ^negative:
    %zero = legalize.const (0) : i64
    %negated = llvm.sub %zero, %magnitude : i64
    llvm.br ^done(%negated : i64)
  ^done(%rank: i64):
    legalize.yield %rank : i64
  }

  // Predicates 0 to 7 are false on a NaN, and their bits stand for equal, above
  // and below. 8 to 13 are 1 to 6, 14 is 0 and 15 is 7, but true on a NaN.
  legalize.rule @fcmp(%a: !F, %b: !F) {
    %r = legalize.any ["llvm.fcmp"](%a, %b) : (!F, !F) -> i1
    legalize.replace {
      %if_nan = legalize.const (attribute("predicate") >= 8) : i1
      %relation = legalize.const (if(attribute("predicate") mod 8 == 7, 7,
                                     attribute("predicate") mod 7)) : i32
      %a_size, %a_is_nan = legalize.use @float_magnitude(%a) : (!F) -> (i64, i1)
      llvm.cond_br %a_is_nan weights([1, 99]), ^done(%if_nan : i1), ^second
    ^second:
      %b_size, %b_is_nan = legalize.use @float_magnitude(%b) : (!F) -> (i64, i1)
      llvm.cond_br %b_is_nan weights([1, 99]), ^done(%if_nan : i1), ^compare
    ^compare:
      %x = legalize.use @float_rank(%a) : (!F) -> i64
      %y = legalize.use @float_rank(%b) : (!F) -> i64
      %false = legalize.const (0) : i1
      %true = legalize.const (1) : i1
      %eq = llvm.icmp "eq" %x, %y : i64
      %gt = llvm.icmp "sgt" %x, %y : i64
      %ge = llvm.icmp "sge" %x, %y : i64
      %lt = llvm.icmp "slt" %x, %y : i64
      %le = llvm.icmp "sle" %x, %y : i64
      %ne = llvm.icmp "ne" %x, %y : i64
      llvm.switch %relation : i32, ^done(%false : i1) [
        1: ^done(%eq : i1), 2: ^done(%gt : i1), 3: ^done(%ge : i1), 4: ^done(%lt : i1),
        5: ^done(%le : i1), 6: ^done(%ne : i1), 7: ^done(%true : i1)]
    ^done(%result: i1):
      legalize.yield %result : i1
    }
  }

  // All take -0 to be below +0. The last two prefer a NaN, the others a number.
  legalize.rule @float_extreme(%a: !F, %b: !F) {
    %r = legalize.any ["llvm.intr.minnum", "llvm.intr.maxnum", "llvm.minimumnum", "llvm.maximumnum",
                       "llvm.intr.minimum", "llvm.intr.maximum"](%a, %b) : (!F, !F) -> !F
    legalize.replace {
      %wants_nan = legalize.const (which >= 4) : i1
      %wants_max = legalize.const (which mod 2) : i1
      %a_size, %a_is_nan = legalize.use @float_magnitude(%a) : (!F) -> (i64, i1)
      llvm.cond_br %a_is_nan weights([1, 99]), ^choose(%wants_nan : i1), ^second
    ^second:
      %true = legalize.const (1) : i1
      %wants_number = llvm.xor %wants_nan, %true : i1
      %b_size, %b_is_nan = legalize.use @float_magnitude(%b) : (!F) -> (i64, i1)
      llvm.cond_br %b_is_nan weights([1, 99]), ^choose(%wants_number : i1), ^compare
    ^compare:
      // As unsigned words, negative numbers come last and in reverse.
      %x = legalize.use @float_to_word(%a) : (!F) -> i64
      %y = legalize.use @float_to_word(%b) : (!F) -> i64
      %either = llvm.or %x, %y : i64
      %signs = legalize.part %either at (0) : i64 to !F
      %is_reversed = legalize.use @float_is_negative(%signs) : (!F) -> i1
      %wants_above = llvm.xor %is_reversed, %wants_max : i1
      %is_above = llvm.icmp "ugt" %x, %y : i64
      %is_below = llvm.icmp "ult" %x, %y : i64
      %is_wanted = llvm.select %wants_above, %is_above, %is_below : i1, i1
      llvm.br ^choose(%is_wanted : i1)
    ^choose(%takes_a: i1):
      %result = llvm.select %takes_a, %a, %b : i1, !F
      legalize.yield %result : !F
    }
  }

  // The mask has a bit for a signalling and a quiet NaN, and then one for each
  // class from -infinity to +infinity.
  legalize.rule @is_fpclass(%a: !F) {
    %r = legalize.any ["llvm.intr.is.fpclass"](%a) : (!F) -> i1
    legalize.replace {
      %size, %is_nan = legalize.use @float_magnitude(%a) : (!F) -> (i64, i1)
      %is_negative = legalize.use @float_is_negative(%a) : (!F) -> i1
      %subnormal = legalize.const (1) : i64
      %normal = legalize.const (pow2(precision(!F) - 1)) : i64
      %infinity = legalize.const (pow2(!F - 1) - %normal : i64) : i64
      %quiet = legalize.const (%infinity : i64 + %normal : i64 / 2) : i64
      %below_subnormal = llvm.icmp "ult" %size, %subnormal : i64
      %below_normal = llvm.icmp "ult" %size, %normal : i64
      %below_infinity = llvm.icmp "ult" %size, %infinity : i64
      %below_quiet = llvm.icmp "ult" %size, %quiet : i64
      %mask = legalize.const (attribute("bit")) : i64
      %c0 = legalize.const (0) : i64
      %c1 = legalize.const (1) : i64
      %c2 = legalize.const (2) : i64
      %c3 = legalize.const (3) : i64
      %if_zero = legalize.use @class_is_wanted(%mask, %c0, %is_negative) : (i64, i64, i1) -> i1
      %if_subnormal = legalize.use @class_is_wanted(%mask, %c1, %is_negative) : (i64, i64, i1) -> i1
      %if_normal = legalize.use @class_is_wanted(%mask, %c2, %is_negative) : (i64, i64, i1) -> i1
      %if_infinite = legalize.use @class_is_wanted(%mask, %c3, %is_negative) : (i64, i64, i1) -> i1
      %if_signalling = legalize.part %mask at (0) : i64 to i1
      %if_quiet = legalize.part %mask at (1) : i64 to i1
      %if_nan = llvm.select %below_quiet, %if_signalling, %if_quiet : i1, i1
      %if_top = llvm.select %is_nan, %if_nan, %if_infinite : i1, i1
      %if_tiny = llvm.select %below_subnormal, %if_zero, %if_subnormal : i1, i1
      %if_finite = llvm.select %below_normal, %if_tiny, %if_normal : i1, i1
      %result = llvm.select %below_infinity, %if_finite, %if_top : i1, i1
      legalize.yield %result : i1
    }
  }

  legalize.define @class_is_wanted(%mask: i64, %class: i64, %is_negative: i1) {
    %if_negative = legalize.part %mask at (5 - %class : i64) : i64 to i1
    %if_positive = legalize.part %mask at (6 + %class : i64) : i64 to i1
    %result = llvm.select %is_negative, %if_negative, %if_positive : i1, i1
    legalize.yield %result : i1
  }
}
