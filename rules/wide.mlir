// Integers of more than 64 bits, halved until they are words.
//
// The low half is whole words, so only the top word can be short. No rule has a
// case for words that are zero or copies of the sign: those fold away.

!Top = i33
!Lo = i101
!Hi = i102
!Fit = i140
!M = i150
!N = i200

legalize.rule_set @wide {
  legalize.generic [!N, !M]
  legalize.let !Lo = (int(round_up(!N, 128) / 2))
  legalize.let !Hi = (int(!N - !Lo))

  //===--- Changes of width -----------------------------------------------===//

  legalize.rule @trunc(%x: !N) {
    %narrow = llvm.trunc %x : !N to !M
    legalize.require (!N > 64)
    legalize.replace {
      %low = legalize.part %x at (0) : !N to !M
      legalize.yield %low : !M
    }
  }

  legalize.rule @zext(%x: !M) {
    %wide = llvm.zext %x : !M to !N
    legalize.require (!N > 64)
    legalize.let !Hi = (int(!N - !M))
    legalize.replace {
      %zeros = legalize.const (0) : !Hi
      %result = legalize.join %x, %zeros : (!M, !Hi) -> !N
      legalize.yield %result : !N
    }
  }

  legalize.rule @sext(%x: !M) {
    %wide = llvm.sext %x : !M to !N
    legalize.require (!N > 64)
    legalize.let !Lo = (int(round_up(!M, 64) - 64))
    legalize.let !Top = (int(!M - !Lo))
    legalize.let !Hi = (int(!N - !Lo))
    legalize.replace {
      %below = legalize.part %x at (0) : !M to !Lo
      %top = legalize.part %x at (!Lo) : !M to !Top
      %word = llvm.sext %top : !Top to i64
      %c63 = legalize.const (63) : i64
      %sign = llvm.ashr %word, %c63 : i64
      %copies = legalize.repeat %sign : i64 to !Hi
      legalize.let !Fit = (int(!N + 64))
      %long = legalize.join %below, %word, %copies : (!Lo, i64, !Hi) -> !Fit
      %result = legalize.part %long at (0) : !Fit to !N
      legalize.yield %result : !N
    }
  }

  legalize.rule @ptrtoint(%pointer: !llvm.ptr) {
    %wide = llvm.ptrtoint %pointer : !llvm.ptr to !N
    legalize.require (!N > 64)
    legalize.replace {
      %word = llvm.ptrtoint %pointer : !llvm.ptr to i64
      %result = llvm.zext %word : i64 to !N
      legalize.yield %result : !N
    }
  }

  legalize.rule @inttoptr(%x: !N) {
    %pointer = llvm.inttoptr %x : !N to !llvm.ptr
    legalize.require (!N > 64)
    legalize.replace {
      %result = legalize.part %x at (0) : !N to !llvm.ptr
      legalize.yield %result : !llvm.ptr
    }
  }

  //===--- Words that need no work ----------------------------------------===//

  legalize.rule @narrow_unsigned(%a: !N, %b: !N) priority 9 {
    %r = legalize.any ["llvm.add", "llvm.sub", "llvm.mul"](%a, %b) : (!N, !N) -> !N
    legalize.let !Fit = (int(round_up(max(unsigned_bits(%r : !N), 1), 64)))
    legalize.require (!Fit < !N)
    legalize.replace {
      %x = llvm.trunc %a : !N to !Fit
      %y = llvm.trunc %b : !N to !Fit
      %narrow = legalize.same(%x, %y) : (!Fit, !Fit) -> !Fit
      %result = llvm.zext %narrow : !Fit to !N
      legalize.yield %result : !N
    }
  }

  legalize.rule @narrow_signed(%a: !N, %b: !N) priority 8 {
    %r = legalize.any ["llvm.add", "llvm.sub", "llvm.mul"](%a, %b) : (!N, !N) -> !N
    legalize.let !Fit = (int(round_up(signed_bits(%r : !N), 64)))
    legalize.require (!Fit < !N)
    legalize.replace {
      %x = llvm.trunc %a : !N to !Fit
      %y = llvm.trunc %b : !N to !Fit
      %narrow = legalize.same(%x, %y) : (!Fit, !Fit) -> !Fit
      %result = llvm.sext %narrow : !Fit to !N
      legalize.yield %result : !N
    }
  }

  // Sign extension keeps both the signed and the unsigned order.
  legalize.rule @narrow_compare(%a: !N, %b: !N) priority 8 {
    %r = legalize.any ["llvm.icmp"](%a, %b) : (!N, !N) -> i1
    legalize.let !Fit = (int(round_up(max(signed_bits(%a : !N), signed_bits(%b : !N)), 64)))
    legalize.require (!Fit < !N)
    legalize.replace {
      %x = llvm.trunc %a : !N to !Fit
      %y = llvm.trunc %b : !N to !Fit
      %result = legalize.same(%x, %y) : (!Fit, !Fit) -> i1
      legalize.yield %result : i1
    }
  }

  //===--- Half by half ---------------------------------------------------===//

  legalize.rule @bitwise(%a: !N, %b: !N) {
    %r = legalize.any ["llvm.and", "llvm.or", "llvm.xor"](%a, %b) : (!N, !N) -> !N
    legalize.require (!N > 64)
    legalize.replace {
      %a0 = legalize.part %a at (0) : !N to !Lo
      %a1 = legalize.part %a at (!Lo) : !N to !Hi
      %b0 = legalize.part %b at (0) : !N to !Lo
      %b1 = legalize.part %b at (!Lo) : !N to !Hi
      %low = legalize.same(%a0, %b0) : (!Lo, !Lo) -> !Lo
      %high = legalize.same(%a1, %b1) : (!Hi, !Hi) -> !Hi
      %result = legalize.join %low, %high : (!Lo, !Hi) -> !N
      legalize.yield %result : !N
    }
  }

  legalize.rule @freeze(%x: !N) {
    %r = llvm.freeze %x : !N
    legalize.require (!N > 64)
    legalize.replace {
      %x0 = legalize.part %x at (0) : !N to !Lo
      %x1 = legalize.part %x at (!Lo) : !N to !Hi
      %low = llvm.freeze %x0 : !Lo
      %high = llvm.freeze %x1 : !Hi
      %result = legalize.join %low, %high : (!Lo, !Hi) -> !N
      legalize.yield %result : !N
    }
  }

  legalize.rule @load(%address: !llvm.ptr) {
    %r = llvm.load %address : !llvm.ptr -> !N
    legalize.require (!N > 64)
    legalize.replace {
      %offset = legalize.const (!Lo / 8) : i64
      %next = llvm.getelementptr %address[%offset] : (!llvm.ptr, i64) -> !llvm.ptr, i8
      %low = llvm.load %address {alignment = 1} : !llvm.ptr -> !Lo
      %high = llvm.load %next {alignment = 1} : !llvm.ptr -> !Hi
      %result = legalize.join %low, %high : (!Lo, !Hi) -> !N
      legalize.yield %result : !N
    }
  }

  legalize.rule @store(%x: !N, %address: !llvm.ptr) {
    llvm.store %x, %address : !N, !llvm.ptr
    legalize.require (!N > 64)
    legalize.replace {
      %offset = legalize.const (!Lo / 8) : i64
      %next = llvm.getelementptr %address[%offset] : (!llvm.ptr, i64) -> !llvm.ptr, i8
      %low = legalize.part %x at (0) : !N to !Lo
      llvm.store %low, %address {alignment = 1} : !Lo, !llvm.ptr
      %high = legalize.part %x at (!Lo) : !N to !Hi
      llvm.store %high, %next {alignment = 1} : !Hi, !llvm.ptr
      legalize.yield
    }
  }

  //===--- Comparison -----------------------------------------------------===//
  // These build boolean logic, which the clean-up turns into branches.

  // Low halves first, as they are the likelier to differ.
  legalize.rule @equal(%a: !N, %b: !N) priority 1 {
    %r = llvm.icmp "eq" %a, %b : !N
    legalize.require (!N > 64)
    legalize.replace {
      %a0 = legalize.part %a at (0) : !N to !Lo
      %a1 = legalize.part %a at (!Lo) : !N to !Hi
      %b0 = legalize.part %b at (0) : !N to !Lo
      %b1 = legalize.part %b at (!Lo) : !N to !Hi
      %low = llvm.icmp "eq" %a0, %b0 : !Lo
      %high = llvm.icmp "eq" %a1, %b1 : !Hi
      %result = llvm.and %low, %high : i1
      legalize.yield %result : i1
    }
  }

  legalize.rule @not_equal(%a: !N, %b: !N) priority 1 {
    %r = llvm.icmp "ne" %a, %b : !N
    legalize.require (!N > 64)
    legalize.replace {
      %equal = llvm.icmp "eq" %a, %b : !N
      %true = legalize.const (1) : i1
      %result = llvm.xor %equal, %true : i1
      legalize.yield %result : i1
    }
  }

  // The top word decides unless it is equal; halving keeps very wide comparisons
  // from nesting too deep. Predicates from 6 up are unsigned.
  legalize.rule @compare_unsigned(%a: !N, %b: !N) {
    %r = legalize.any ["llvm.icmp"](%a, %b) : (!N, !N) -> i1
    legalize.require (!N > 64 and attribute("predicate") >= 6)
    legalize.let !Lo = (int(if(!N > 1024, round_up(!N, 128) / 2, round_up(!N, 64) - 64)))
    legalize.replace {
      %a0 = legalize.part %a at (0) : !N to !Lo
      %a1 = legalize.part %a at (!Lo) : !N to !Hi
      %b0 = legalize.part %b at (0) : !N to !Lo
      %b1 = legalize.part %b at (!Lo) : !N to !Hi
      %tie = llvm.icmp "eq" %a1, %b1 : !Hi
      %low = legalize.same(%a0, %b0) : (!Lo, !Lo) -> i1
      %high = legalize.same(%a1, %b1) : (!Hi, !Hi) -> i1
      %result = llvm.select %tie, %low, %high : i1, i1
      legalize.yield %result : i1
    }
  }

  // The lower words have no sign. Extended with zeros they cannot be negative,
  // so their comparison folds to an unsigned one.
  legalize.rule @compare_signed(%a: !N, %b: !N) {
    %r = legalize.any ["llvm.icmp"](%a, %b) : (!N, !N) -> i1
    legalize.require (!N > 64 and attribute("predicate") >= 2 and attribute("predicate") < 6)
    legalize.let !Lo = (int(round_up(!N, 64) - 64))
    legalize.replace {
      %a0 = llvm.trunc %a : !N to !Lo
      %a1 = legalize.part %a at (!Lo) : !N to !Hi
      %b0 = llvm.trunc %b : !N to !Lo
      %b1 = legalize.part %b at (!Lo) : !N to !Hi
      %x = llvm.zext %a0 : !Lo to !N
      %y = llvm.zext %b0 : !Lo to !N
      %tie = llvm.icmp "eq" %a1, %b1 : !Hi
      %low = legalize.same(%x, %y) : (!N, !N) -> i1
      %high = legalize.same(%a1, %b1) : (!Hi, !Hi) -> i1
      %result = llvm.select %tie, %low, %high : i1, i1
      legalize.yield %result : i1
    }
  }

  // The test before a fast path for small operands.
  legalize.define @either_reaches(%a: !N, %b: !N, %limit: !N) {
    %a_does = llvm.icmp "uge" %a, %limit : !N
    %b_does = llvm.icmp "uge" %b, %limit : !N
    %result = llvm.or %a_does, %b_does : i1
    legalize.yield %result : i1
  }

  //===--- Addition and subtraction ---------------------------------------===//
  // There is no carry flag. A carry is a branch, and once the clean-up has
  // threaded them, a long sum is two tracks with one comparison for each word.

  // a + b + carry, and whether that wraps.
  legalize.define @add_with_carry(%a: !N, %b: !N, %carry: i1) {
    %sum = llvm.add %a, %b : !N
    llvm.cond_br %carry, ^carried, ^plain
  ^plain:
    %wraps = llvm.icmp "ult" %sum, %a : !N
    legalize.yield %sum, %wraps : !N, i1
  ^carried:
    %one = legalize.const (1) : !N
    %next = llvm.add %sum, %one : !N
    %next_wraps = llvm.icmp "ule" %next, %a : !N
    legalize.yield %next, %next_wraps : !N, i1
  }

  // a - b - borrow, and whether that wraps.
  legalize.define @sub_with_borrow(%a: !N, %b: !N, %borrow: i1) {
    %difference = llvm.sub %a, %b : !N
    llvm.cond_br %borrow, ^borrowed, ^plain
  ^plain:
    %wraps = llvm.icmp "ult" %a, %b : !N
    legalize.yield %difference, %wraps : !N, i1
  ^borrowed:
    %one = legalize.const (1) : !N
    %next = llvm.sub %difference, %one : !N
    %next_wraps = llvm.icmp "ule" %a, %b : !N
    legalize.yield %next, %next_wraps : !N, i1
  }

  legalize.rule @carry_between_halves(%a: !N, %b: !N, %in: i1) {
    %r:2 = legalize.any ["@add_with_carry", "@sub_with_borrow"](%a, %b, %in)
        : (!N, !N, i1) -> (!N, i1)
    legalize.require (!N > 64)
    legalize.replace {
      %a0 = legalize.part %a at (0) : !N to !Lo
      %a1 = legalize.part %a at (!Lo) : !N to !Hi
      %b0 = legalize.part %b at (0) : !N to !Lo
      %b1 = legalize.part %b at (!Lo) : !N to !Hi
      %low, %middle = legalize.same(%a0, %b0, %in) : (!Lo, !Lo, i1) -> (!Lo, i1)
      %high, %out = legalize.same(%a1, %b1, %middle) : (!Hi, !Hi, i1) -> (!Hi, i1)
      %result = legalize.join %low, %high : (!Lo, !Hi) -> !N
      legalize.yield %result, %out : !N, i1
    }
  }

  legalize.rule @add(%a: !N, %b: !N) {
    %r = llvm.add %a, %b : !N
    legalize.require (!N > 64)
    legalize.replace {
      %none = legalize.const (0) : i1
      %sum, %wraps = legalize.use @add_with_carry(%a, %b, %none) : (!N, !N, i1) -> (!N, i1)
      legalize.yield %sum : !N
    }
  }

  legalize.rule @sub(%a: !N, %b: !N) {
    %r = llvm.sub %a, %b : !N
    legalize.require (!N > 64)
    legalize.replace {
      %none = legalize.const (0) : i1
      %difference, %wraps = legalize.use @sub_with_borrow(%a, %b, %none)
          : (!N, !N, i1) -> (!N, i1)
      legalize.yield %difference : !N
    }
  }
}
