// Shifts of wide integers, and funnel shifts and rotations of any width.

!Short = i20
!Lo = i101
!Hi = i102
!Fill = i103
!N = i200
!Words = i250
!Long = i400

legalize.rule_set @shifts {
  legalize.generic [!Short, !N, !Long]

  //===--- By a constant, a shift only picks bits -------------------------===//

  legalize.rule @shl_by_constant(%x: !N, %count: !N) priority 2 {
    %r = llvm.shl %x, %count : !N
    legalize.require (!N > 64 and is_constant(%count : !N) and %count : !N < !N)
    legalize.let !Fill = (int(%count : !N))
    legalize.let !Long = (int(!N + !Fill))
    legalize.replace {
      %zeros = legalize.const (0) : !Fill
      %long = legalize.join %zeros, %x : (!Fill, !N) -> !Long
      %result = legalize.part %long at (0) : !Long to !N
      legalize.yield %result : !N
    }
  }

  legalize.rule @shift_right_by_constant(%x: !N, %count: !N) priority 2 {
    %r = legalize.any ["llvm.lshr", "llvm.ashr"](%x, %count) : (!N, !N) -> !N
    legalize.require (!N > 64 and is_constant(%count : !N) and %count : !N < !N)
    legalize.let !Long = (int(!N + %count : !N))
    legalize.replace {
      %signed = legalize.const (named("llvm.ashr")) : i1
      %long = legalize.use @extend(%x, %signed) : (!N, i1) -> !Long
      %result = legalize.part %long at (%count : !N) : !Long to !N
      legalize.yield %result : !N
    }
  }

  // One multiplication puts a narrow value beside itself, and each of its
  // rotations is then a single shift.
  legalize.rule @rotate_by_doubling(%x: !Short, %count: !Short) priority 3 {
    %r = legalize.any ["llvm.intr.fshl", "llvm.intr.fshr"](%x, %x, %count)
        : (!Short, !Short, !Short) -> !Short
    legalize.require (!Short <= 32 and is_constant(%count : !Short))
    legalize.replace {
      %twice = legalize.const (pow2(!Short) + 1) : i64
      %down = legalize.const (if(named("llvm.intr.fshl"),
                                 !Short - %count : !Short mod !Short,
                                 %count : !Short mod !Short)) : i64
      %word = llvm.zext %x : !Short to i64
      %doubled = llvm.mul %word, %twice : i64
      %shifted = llvm.lshr %doubled, %down : i64
      %result = llvm.trunc %shifted : i64 to !Short
      legalize.yield %result : !Short
    }
  }

  legalize.rule @funnel_by_constant(%high: !N, %low: !N, %count: !N) priority 2 {
    %r = legalize.any ["llvm.intr.fshl", "llvm.intr.fshr"](%high, %low, %count)
        : (!N, !N, !N) -> !N
    legalize.require (is_constant(%count : !N))
    legalize.let !Hi = (int(if(named("llvm.intr.fshl"), !N - %count : !N mod !N,
                               %count : !N mod !N)))
    legalize.let !Lo = (int(!N - !Hi))
    legalize.replace {
      %lower = legalize.part %low at (!Hi) : !N to !Lo
      %upper = legalize.part %high at (0) : !N to !Hi
      %result = legalize.join %lower, %upper : (!Lo, !Hi) -> !N
      legalize.yield %result : !N
    }
  }

  legalize.define @extend(%x: !N, %signed: i1) {
    llvm.cond_br %signed, ^sign, ^zeros
  ^sign:
    %with_sign = llvm.sext %x : !N to !Long
    legalize.yield %with_sign : !Long
  ^zeros:
    %with_zeros = llvm.zext %x : !N to !Long
    legalize.yield %with_zeros : !Long
  }

  //===--- Two words, in registers ----------------------------------------===//

  legalize.rule @shift_whole_words(%x: !N, %count: !N) priority 1 {
    %r = legalize.any ["llvm.shl", "llvm.lshr", "llvm.ashr"](%x, %count) : (!N, !N) -> !N
    legalize.require (!N > 64 and !N mod 64 <> 0)
    legalize.let !Words = (int(round_up(!N, 64)))
    legalize.replace {
      %signed = legalize.const (named("llvm.ashr")) : i1
      %words = legalize.use @extend(%x, %signed) : (!N, i1) -> !Words
      %amount = llvm.zext %count : !N to !Words
      %shifted = legalize.same(%words, %amount) : (!Words, !Words) -> !Words
      %result = llvm.trunc %shifted : !Words to !N
      legalize.yield %result : !N
    }
  }

  legalize.rule @shl_two_words(%x: i128, %count: i128) {
    %r = llvm.shl %x, %count : i128
    legalize.replace {
      %x0 = legalize.part %x at (0) : i128 to i64
      %x1 = legalize.part %x at (64) : i128 to i64
      %n = llvm.trunc %count : i128 to i64
      %c63 = legalize.const (63) : i64
      %far = llvm.icmp "ugt" %n, %c63 : i64
      %within = llvm.and %n, %c63 : i64
      %moved = llvm.shl %x0, %within : i64
      %zero = legalize.const (0) : i64
      llvm.cond_br %far, ^done(%zero, %moved : i64, i64), ^near
    ^near:
      %upper = llvm.intr.fshl(%x1, %x0, %n) : (i64, i64, i64) -> i64
      llvm.br ^done(%moved, %upper : i64, i64)
    ^done(%low: i64, %high: i64):
      %result = legalize.join %low, %high : (i64, i64) -> i128
      legalize.yield %result : i128
    }
  }

  legalize.rule @shift_right_two_words(%x: i128, %count: i128) {
    %r = legalize.any ["llvm.lshr", "llvm.ashr"](%x, %count) : (i128, i128) -> i128
    legalize.replace {
      %x0 = legalize.part %x at (0) : i128 to i64
      %x1 = legalize.part %x at (64) : i128 to i64
      %n = llvm.trunc %count : i128 to i64
      %c63 = legalize.const (63) : i64
      %far = llvm.icmp "ugt" %n, %c63 : i64
      %within = llvm.and %n, %c63 : i64
      %moved = legalize.same(%x1, %within) : (i64, i64) -> i64
      llvm.cond_br %far, ^far, ^near
    ^near:
      %low = llvm.intr.fshr(%x1, %x0, %n) : (i64, i64, i64) -> i64
      %both = legalize.join %low, %moved : (i64, i64) -> i128
      legalize.yield %both : i128
    ^far:
      %signed = legalize.const (named("llvm.ashr")) : i1
      %extended = legalize.use @extend(%moved, %signed) : (i64, i1) -> i128
      legalize.yield %extended : i128
    }
  }

  //===--- More words, through memory -------------------------------------===//
  // Loads need no alignment, so an address shifts by whole bytes for nothing.

  // The bits of `long` from `offset`, which is at most the result's width.
  legalize.define @window(%long: !Long, %offset: i64) {
    %size = legalize.const (round_up(!Long, 64) / 8 + 16) : i64
    %slot = llvm.alloca %size x i8 {alignment = 8} : (i64) -> !llvm.ptr
    llvm.store %long, %slot {alignment = 8} : !Long, !llvm.ptr
    %c3 = legalize.const (3) : i64
    %c7 = legalize.const (7) : i64
    %c8 = legalize.const (8) : i64
    %bytes = llvm.lshr %offset, %c3 : i64
    %start = llvm.getelementptr %slot[%bytes] : (!llvm.ptr, i64) -> !llvm.ptr, i8
    %down = llvm.and %offset, %c7 : i64
    %up = llvm.sub %c8, %down : i64
    %result = legalize.use @load_shifted(%start, %down, %up) : (!llvm.ptr, i64, i64) -> !N
    legalize.yield %result : !N
  }

  // Each word is put together from two loads a byte apart, which agree where
  // they overlap.
  legalize.define @load_shifted(%address: !llvm.ptr, %down: i64, %up: i64) {
    %is_word = legalize.const (!N <= 64) : i1
    llvm.cond_br %is_word, ^word, ^halves
  ^word:
    %next = llvm.getelementptr %address[1] : (!llvm.ptr) -> !llvm.ptr, i8
    %first = llvm.load %address {alignment = 1} : !llvm.ptr -> i64
    %second = llvm.load %next {alignment = 1} : !llvm.ptr -> i64
    %lowered = llvm.lshr %first, %down : i64
    %raised = llvm.shl %second, %up : i64
    %word = llvm.or %lowered, %raised : i64
    %bits = legalize.part %word at (0) : i64 to !N
    legalize.yield %bits : !N
  ^halves:
    legalize.let !Lo = (int(round_up(!N, 128) / 2))
    legalize.let !Hi = (int(!N - !Lo))
    %offset = legalize.const (!Lo / 8) : i64
    %middle = llvm.getelementptr %address[%offset] : (!llvm.ptr, i64) -> !llvm.ptr, i8
    %low = legalize.use @load_shifted(%address, %down, %up) : (!llvm.ptr, i64, i64) -> !Lo
    %high = legalize.use @load_shifted(%middle, %down, %up) : (!llvm.ptr, i64, i64) -> !Hi
    %result = legalize.join %low, %high : (!Lo, !Hi) -> !N
    legalize.yield %result : !N
  }

  // A count that is too large gives poison, but must not load out of bounds.
  legalize.rule @shift_many_words(%x: !N, %count: !N) {
    %r = legalize.any ["llvm.shl", "llvm.lshr", "llvm.ashr"](%x, %count) : (!N, !N) -> !N
    legalize.require (!N > 128)
    legalize.let !Long = (int(2 * !N))
    legalize.replace {
      %width = legalize.const (!N) : i64
      %word = llvm.trunc %count : !N to i64
      %n = llvm.intr.umin(%word, %width) : (i64, i64) -> i64
      %is_left = legalize.const (named("llvm.shl")) : i1
      llvm.cond_br %is_left, ^left, ^right
    ^left:
      %zeros = legalize.const (0) : !N
      %padded = legalize.join %zeros, %x : (!N, !N) -> !Long
      %rest = llvm.sub %width, %n : i64
      llvm.br ^pick(%padded, %rest : !Long, i64)
    ^right:
      %signed = legalize.const (named("llvm.ashr")) : i1
      %extended = legalize.use @extend(%x, %signed) : (!N, i1) -> !Long
      llvm.br ^pick(%extended, %n : !Long, i64)
    ^pick(%long: !Long, %offset: i64):
      %result = legalize.use @window(%long, %offset) : (!Long, i64) -> !N
      legalize.yield %result : !N
    }
  }

  //===--- Funnel shifts by a variable ------------------------------------===//

  legalize.rule @rotate(%x: !N, %count: !N) priority 1 {
    %r = legalize.any ["llvm.intr.fshl", "llvm.intr.fshr"](%x, %x, %count) : (!N, !N, !N) -> !N
    legalize.require (!N <= 64 and bit_count(!N) == 1)
    legalize.replace {
      %zero = legalize.const (0) : !N
      %mask = legalize.const (!N - 1) : !N
      %is_left = legalize.const (named("llvm.intr.fshl")) : i1
      %negated = llvm.sub %zero, %count : !N
      %ahead = llvm.and %count, %mask : !N
      %back = llvm.and %negated, %mask : !N
      %up = llvm.select %is_left, %ahead, %back : i1, !N
      %down = llvm.select %is_left, %back, %ahead : i1, !N
      %raised = llvm.shl %x, %up : !N
      %lowered = llvm.lshr %x, %down : !N
      %result = llvm.or %raised, %lowered : !N
      legalize.yield %result : !N
    }
  }

  // The word that loses all but `n` bits moves in two steps, as `n` may be 0.
  legalize.rule @funnel_word(%high: !N, %low: !N, %count: !N) {
    %r = legalize.any ["llvm.intr.fshl", "llvm.intr.fshr"](%high, %low, %count)
        : (!N, !N, !N) -> !N
    legalize.require (!N > 1 and !N <= 64)
    legalize.replace {
      %one = legalize.const (1) : !N
      %width = legalize.const (!N) : !N
      %last = legalize.const (!N - 1) : !N
      %is_power = legalize.const (bit_count(!N) == 1) : i1
      llvm.cond_br %is_power, ^mask, ^divide
    ^mask:
      %masked = llvm.and %count, %last : !N
      %flipped = llvm.xor %masked, %last : !N
      llvm.br ^shift(%masked, %flipped : !N, !N)
    ^divide:
      %reduced = llvm.urem %count, %width : !N
      %remaining = llvm.sub %last, %reduced : !N
      llvm.br ^shift(%reduced, %remaining : !N, !N)
    ^shift(%n: !N, %rest: !N):
      %is_left = legalize.const (named("llvm.intr.fshl")) : i1
      %low_halved = llvm.lshr %low, %one : !N
      %high_doubled = llvm.shl %high, %one : !N
      llvm.cond_br %is_left, ^combine(%high, %n, %low_halved, %rest : !N, !N, !N, !N),
                             ^combine(%high_doubled, %rest, %low, %n : !N, !N, !N, !N)
    ^combine(%upper: !N, %up: !N, %lower: !N, %down: !N):
      %raised = llvm.shl %upper, %up : !N
      %lowered = llvm.lshr %lower, %down : !N
      %result = llvm.or %raised, %lowered : !N
      legalize.yield %result : !N
    }
  }

  // A single bit is never shifted.
  legalize.rule @funnel_bit(%high: i1, %low: i1, %count: i1) {
    %r = legalize.any ["llvm.intr.fshl", "llvm.intr.fshr"](%high, %low, %count)
        : (i1, i1, i1) -> i1
    legalize.replace {
      %zero = legalize.const (0) : i1
      %result = legalize.same(%high, %low, %zero) : (i1, i1, i1) -> i1
      legalize.yield %result : i1
    }
  }

  legalize.rule @funnel_many_words(%high: !N, %low: !N, %count: !N) {
    %r = legalize.any ["llvm.intr.fshl", "llvm.intr.fshr"](%high, %low, %count)
        : (!N, !N, !N) -> !N
    legalize.require (!N > 64)
    legalize.let !Long = (int(2 * !N))
    legalize.replace {
      %width = legalize.const (!N) : !N
      %n = llvm.urem %count, %width : !N
      %rest = llvm.sub %width, %n : !N
      %is_left = legalize.const (named("llvm.intr.fshl")) : i1
      %chosen = llvm.select %is_left, %rest, %n : i1, !N
      %offset = llvm.trunc %chosen : !N to i64
      %long = legalize.join %low, %high : (!N, !N) -> !Long
      %result = legalize.use @window(%long, %offset) : (!Long, i64) -> !N
      legalize.yield %result : !N
    }
  }
}
