// Counting and reversing bits.

!Short = i50
!Hi = i101
!Lo = i102
!N = i200

legalize.rule_set @bits {
  legalize.generic [!N, !Short]
  legalize.let !Lo = (int(round_up(!N, 128) / 2))
  legalize.let !Hi = (int(!N - !Lo))

  //===--- Population count -----------------------------------------------===//

  // Sums in fields of 2, 4 and 8 bits; modulo 255 adds the bytes. The masks stop
  // at the highest bit that can be set, so that they may be immediates.
  legalize.rule @ctpop_word(%x: !Short) {
    %r = llvm.intr.ctpop(%x) : (!Short) -> !Short
    legalize.require (!Short <= 64)
    legalize.replace {
      %ones = legalize.const (pow2(round_up(unsigned_bits(%x : !Short), 8)) - 1) : i64
      %every2 = legalize.const (%ones : i64 / 3) : i64
      %every4 = legalize.const (%ones : i64 / 5) : i64
      %every8 = legalize.const (%ones : i64 / 17) : i64
      %c1 = legalize.const (1) : i64
      %c2 = legalize.const (2) : i64
      %c4 = legalize.const (4) : i64
      %c255 = legalize.const (255) : i64
      %word = llvm.zext %x : !Short to i64
      %down1 = llvm.lshr %word, %c1 : i64
      %odd = llvm.and %down1, %every2 : i64
      %pairs = llvm.sub %word, %odd : i64
      %down2 = llvm.lshr %pairs, %c2 : i64
      %upper = llvm.and %down2, %every4 : i64
      %lower = llvm.and %pairs, %every4 : i64
      %nibbles = llvm.add %lower, %upper : i64
      %down4 = llvm.lshr %nibbles, %c4 : i64
      %sums = llvm.add %nibbles, %down4 : i64
      %bytes = llvm.and %sums, %every8 : i64
      %count = llvm.urem %bytes, %c255 : i64
      %result = llvm.trunc %count : i64 to !Short
      legalize.yield %result : !Short
    }
  }

  legalize.rule @ctpop_wide(%x: !N) {
    %r = llvm.intr.ctpop(%x) : (!N) -> !N
    legalize.require (!N > 64)
    legalize.replace {
      %x0 = legalize.part %x at (0) : !N to !Lo
      %x1 = legalize.part %x at (!Lo) : !N to !Hi
      %low = llvm.intr.ctpop(%x0) : (!Lo) -> !Lo
      %high = llvm.intr.ctpop(%x1) : (!Hi) -> !Hi
      %low_count = llvm.zext %low : !Lo to !N
      %high_count = llvm.zext %high : !Hi to !N
      %result = llvm.add %low_count, %high_count : !N
      legalize.yield %result : !N
    }
  }

  //===--- Leading and trailing zeros -------------------------------------===//
  // A binary search down to four bits, and then a table in a constant.

  // `count` less the length of `x`, which has at most twice `step` bits.
  legalize.define @less_bit_length(%count: i64, %x: i64, %step: i64) {
    %is_last = legalize.const (%step : i64 < 4) : i1
    llvm.cond_br %is_last, ^look_up, ^halve
  ^halve:
    %limit = legalize.const (pow2(%step : i64)) : i64
    %is_long = llvm.icmp "uge" %x, %limit : i64
    llvm.cond_br %is_long, ^drop, ^next(%count, %x : i64, i64)
  ^drop:
    %fewer = llvm.sub %count, %step : i64
    %upper = llvm.lshr %x, %step : i64
    llvm.br ^next(%fewer, %upper : i64, i64)
  ^next(%so_far: i64, %rest: i64):
    %half = legalize.const (%step : i64 / 2) : i64
    %searched = legalize.use @less_bit_length(%so_far, %rest, %half) : (i64, i64, i64) -> i64
    legalize.yield %searched : i64
  ^look_up:
    %table = legalize.const (0x4444444433332210) : i64
    %length = legalize.use @nibble_at(%table, %x) : (i64, i64) -> i64
    %result = llvm.sub %count, %length : i64
    legalize.yield %result : i64
  }

  // `count` plus the trailing zeros among the low twice `step` bits of `x`.
  legalize.define @plus_trailing_zeros(%count: i64, %x: i64, %step: i64) {
    %is_last = legalize.const (%step : i64 < 4) : i1
    llvm.cond_br %is_last, ^look_up, ^halve
  ^halve:
    %zero = legalize.const (0) : i64
    %mask = legalize.const (pow2(%step : i64) - 1) : i64
    %lower = llvm.and %x, %mask : i64
    %is_clear = llvm.icmp "eq" %lower, %zero : i64
    llvm.cond_br %is_clear, ^drop, ^next(%count, %x : i64, i64)
  ^drop:
    %more = llvm.add %count, %step : i64
    %upper = llvm.lshr %x, %step : i64
    llvm.br ^next(%more, %upper : i64, i64)
  ^next(%so_far: i64, %rest: i64):
    %half = legalize.const (%step : i64 / 2) : i64
    %searched = legalize.use @plus_trailing_zeros(%so_far, %rest, %half) : (i64, i64, i64) -> i64
    legalize.yield %searched : i64
  ^look_up:
    %table = legalize.const (0x0102010301020104) : i64
    %zeros = legalize.use @nibble_at(%table, %x) : (i64, i64) -> i64
    %result = llvm.add %count, %zeros : i64
    legalize.yield %result : i64
  }

  // The nibble of `table` that the low four bits of `index` name.
  legalize.define @nibble_at(%table: i64, %index: i64) {
    %c2 = legalize.const (2) : i64
    %c15 = legalize.const (15) : i64
    %c63 = legalize.const (63) : i64
    %scaled = llvm.shl %index, %c2 : i64
    %offset = llvm.and %scaled, %c63 : i64
    %shifted = llvm.lshr %table, %offset : i64
    %result = llvm.and %shifted, %c15 : i64
    legalize.yield %result : i64
  }

  legalize.rule @ctlz_word(%x: !Short) {
    %r = legalize.any ["llvm.intr.ctlz"](%x) : (!Short) -> !Short
    legalize.require (!Short <= 64)
    legalize.replace {
      %word = llvm.zext %x : !Short to i64
      %width = legalize.const (!Short) : i64
      %step = legalize.const (pow2(bit_length(!Short - 1)) / 2) : i64
      %count = legalize.use @less_bit_length(%width, %word, %step) : (i64, i64, i64) -> i64
      %result = llvm.trunc %count : i64 to !Short
      legalize.yield %result : !Short
    }
  }

  // The bit above the value ends the count.
  legalize.rule @cttz_word(%x: !Short) {
    %r = legalize.any ["llvm.intr.cttz"](%x) : (!Short) -> !Short
    legalize.require (!Short <= 64)
    legalize.replace {
      %zero = legalize.const (0) : i64
      %step = legalize.const (pow2(bit_length(!Short - 1)) / 2) : i64
      %end = legalize.const (if(!Short >= 4 and bit_count(!Short) == 1, 0, pow2(!Short))) : i64
      %word = llvm.zext %x : !Short to i64
      %ended = llvm.or %word, %end : i64
      %count = legalize.use @plus_trailing_zeros(%zero, %ended, %step) : (i64, i64, i64) -> i64
      %result = llvm.trunc %count : i64 to !Short
      legalize.yield %result : !Short
    }
  }

  // Both ways choose a half first, so that the search is built only once.
  legalize.rule @count_zeros_wide(%x: !N) {
    %r = legalize.any ["llvm.intr.ctlz", "llvm.intr.cttz"](%x) : (!N) -> !N
    legalize.require (!N > 64)
    legalize.replace {
      %low = legalize.part %x at (0) : !N to !Lo
      %x1 = legalize.part %x at (!Lo) : !N to !Hi
      %is_leading = legalize.const (named("llvm.intr.ctlz")) : i1
      %padding = legalize.const (if(named("llvm.intr.ctlz"), 0, pow2(!Hi))) : !Lo
      %wide1 = llvm.zext %x1 : !Hi to !Lo
      %high = llvm.or %wide1, %padding : !Lo
      %first = llvm.select %is_leading, %high, %low : i1, !Lo
      %second = llvm.select %is_leading, %low, %high : i1, !Lo
      %before_first = legalize.const (if(named("llvm.intr.ctlz"), !Hi - !Lo, 0)) : i64
      %before_second = legalize.const (if(named("llvm.intr.ctlz"), !Hi, !Lo)) : i64
      %zero = legalize.const (0) : !Lo
      %is_clear = llvm.icmp "eq" %first, %zero : !Lo
      llvm.cond_br %is_clear, ^count(%second, %before_second : !Lo, i64),
                              ^count(%first, %before_first : !Lo, i64)
    ^count(%half: !Lo, %before: i64):
      %within = legalize.same(%half) : (!Lo) -> !Lo
      %word = llvm.trunc %within : !Lo to i64
      %count = llvm.add %word, %before : i64
      %result = llvm.zext %count : i64 to !N
      legalize.yield %result : !N
    }
  }

  //===--- Reversal -------------------------------------------------------===//

  legalize.rule @reverse_wide(%x: !N) {
    %r = legalize.any ["llvm.intr.bswap", "llvm.intr.bitreverse"](%x) : (!N) -> !N
    legalize.require (!N > 64)
    legalize.replace {
      %x0 = legalize.part %x at (0) : !N to !Lo
      %x1 = legalize.part %x at (!Lo) : !N to !Hi
      %high = legalize.same(%x0) : (!Lo) -> !Lo
      %low = legalize.same(%x1) : (!Hi) -> !Hi
      %result = legalize.join %low, %high : (!Hi, !Lo) -> !N
      legalize.yield %result : !N
    }
  }

  legalize.rule @reverse_short(%x: !Short) {
    %r = legalize.any ["llvm.intr.bswap", "llvm.intr.bitreverse"](%x) : (!Short) -> !Short
    legalize.require (!Short < 64)
    legalize.replace {
      %word = llvm.zext %x : !Short to i64
      %reversed = legalize.same(%word) : (i64) -> i64
      %result = legalize.part %reversed at (64 - !Short) : i64 to !Short
      legalize.yield %result : !Short
    }
  }

  legalize.rule @bitreverse_word(%x: i64) {
    %r = llvm.intr.bitreverse(%x) : (i64) -> i64
    legalize.replace {
      %c1 = legalize.const (1) : i64
      %c2 = legalize.const (2) : i64
      %c4 = legalize.const (4) : i64
      %bytes = llvm.intr.bswap(%x) : (i64) -> i64
      %nibbles = legalize.use @swap_fields(%bytes, %c4) : (i64, i64) -> i64
      %pairs = legalize.use @swap_fields(%nibbles, %c2) : (i64, i64) -> i64
      %result = legalize.use @swap_fields(%pairs, %c1) : (i64, i64) -> i64
      legalize.yield %result : i64
    }
  }

  // Swaps each field of `width` bits with its neighbour.
  legalize.define @swap_fields(%x: i64, %width: i64) {
    %mask = legalize.const ((pow2(64) - 1) / (pow2(%width : i64) + 1)) : i64
    %down = llvm.lshr %x, %width : i64
    %upper = llvm.and %down, %mask : i64
    %lower = llvm.and %x, %mask : i64
    %up = llvm.shl %lower, %width : i64
    %result = llvm.or %upper, %up : i64
    legalize.yield %result : i64
  }
}
