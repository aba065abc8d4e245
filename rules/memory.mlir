// Copying, filling and comparing memory. A syscall costs about 14 CU with its
// arguments, so constant lengths that cost less are done inline. For small code
// the limit is its four or five instructions.

!Chunk = i30
!Size = i50
!Bytes = i200

legalize.rule_set @memory {
  legalize.generic [!Size]

  // The bytes that the next access covers, and how far to go on after it. A
  // last access may overlap the one before, which beats several short ones.
  legalize.define @next_chunk(%left: i64) {
    %size = legalize.const (min(8, pow2(bit_length(%left : i64)) / 2)) : i64
    %rest = llvm.sub %left, %size : i64
    %step = legalize.const (if(%rest : i64 < %size : i64 and bit_count(%rest : i64) > 1,
                               %rest : i64, %size : i64)) : i64
    legalize.yield %size, %step : i64, i64
  }

  //===--- Copying --------------------------------------------------------===//

  legalize.define @copy(%to: !llvm.ptr, %from: !llvm.ptr, %offset: i64, %length: i64) {
    %is_done = llvm.icmp "eq" %offset, %length : i64
    llvm.cond_br %is_done, ^done, ^more
  ^more:
    %left = llvm.sub %length, %offset : i64
    %size, %step = legalize.use @next_chunk(%left) : (i64) -> (i64, i64)
    legalize.let !Chunk = (int(8 * %size : i64))
    %source = llvm.getelementptr %from[%offset] : (!llvm.ptr, i64) -> !llvm.ptr, i8
    %target = llvm.getelementptr %to[%offset] : (!llvm.ptr, i64) -> !llvm.ptr, i8
    %chunk = llvm.load %source {alignment = 1} : !llvm.ptr -> !Chunk
    llvm.store %chunk, %target {alignment = 1} : !Chunk, !llvm.ptr
    %next = llvm.add %offset, %step : i64
    legalize.use @copy(%to, %from, %next, %length) : (!llvm.ptr, !llvm.ptr, i64, i64) -> ()
    llvm.br ^done
  ^done:
    legalize.yield
  }

  legalize.rule @memcpy_inline(%to: !llvm.ptr, %from: !llvm.ptr, %count: !Size) priority 1 {
    legalize.any ["llvm.intr.memcpy"](%to, %from, %count) : (!llvm.ptr, !llvm.ptr, !Size) -> ()
    legalize.require (is_constant(%count : !Size) and %count : !Size <= if(feature("small"), 16, 56))
    legalize.replace {
      %zero = legalize.const (0) : i64
      %length = legalize.const (%count : !Size) : i64
      legalize.use @copy(%to, %from, %zero, %length) : (!llvm.ptr, !llvm.ptr, i64, i64) -> ()
      legalize.yield
    }
  }

  // Everything is loaded before anything is stored, so registers set the limit.
  legalize.rule @memmove_inline(%to: !llvm.ptr, %from: !llvm.ptr, %count: !Size) priority 1 {
    legalize.any ["llvm.intr.memmove"](%to, %from, %count) : (!llvm.ptr, !llvm.ptr, !Size) -> ()
    legalize.require (is_constant(%count : !Size) and %count : !Size > 0 and %count : !Size <= 32)
    legalize.let !Bytes = (int(8 * %count : !Size))
    legalize.replace {
      %bytes = llvm.load %from {alignment = 1} : !llvm.ptr -> !Bytes
      llvm.store %bytes, %to {alignment = 1} : !Bytes, !llvm.ptr
      legalize.yield
    }
  }

  // LLVM lets a copy's two ranges be the same, and sol_memcpy_ does not.
  legalize.rule @copy_by_syscall(%to: !llvm.ptr, %from: !llvm.ptr, %count: !Size) {
    legalize.any ["llvm.intr.memcpy", "llvm.intr.memmove"](%to, %from, %count)
        : (!llvm.ptr, !llvm.ptr, !Size) -> ()
    legalize.replace {
      %length = legalize.use @low_word(%count) : (!Size) -> i64
      sbf.sol_memmove_ %to, %from, %length
      legalize.yield
    }
  }

  // The `inline` forms forbid a library call, which a syscall is not.
  legalize.rule @memcpy_of_fixed_length(%to: !llvm.ptr, %from: !llvm.ptr) {
    legalize.any ["llvm.intr.memcpy.inline"](%to, %from) : (!llvm.ptr, !llvm.ptr) -> ()
    legalize.replace {
      %length = legalize.const (attribute("len")) : i64
      "llvm.intr.memcpy"(%to, %from, %length) <{isVolatile = false}>
          : (!llvm.ptr, !llvm.ptr, i64) -> ()
      legalize.yield
    }
  }

  //===--- Filling --------------------------------------------------------===//

  legalize.define @fill(%to: !llvm.ptr, %word: i64, %offset: i64, %length: i64) {
    %is_done = llvm.icmp "eq" %offset, %length : i64
    llvm.cond_br %is_done, ^done, ^more
  ^more:
    %left = llvm.sub %length, %offset : i64
    %size, %step = legalize.use @next_chunk(%left) : (i64) -> (i64, i64)
    legalize.let !Chunk = (int(8 * %size : i64))
    %target = llvm.getelementptr %to[%offset] : (!llvm.ptr, i64) -> !llvm.ptr, i8
    %chunk = llvm.trunc %word : i64 to !Chunk
    llvm.store %chunk, %target {alignment = 1} : !Chunk, !llvm.ptr
    %next = llvm.add %offset, %step : i64
    legalize.use @fill(%to, %word, %next, %length) : (!llvm.ptr, i64, i64, i64) -> ()
    llvm.br ^done
  ^done:
    legalize.yield
  }

  legalize.rule @memset_inline(%to: !llvm.ptr, %byte: i8, %count: !Size) priority 1 {
    legalize.any ["llvm.intr.memset"](%to, %byte, %count) : (!llvm.ptr, i8, !Size) -> ()
    legalize.require (is_constant(%count : !Size) and %count : !Size <= if(feature("small"), 32, 96))
    legalize.replace {
      %zero = legalize.const (0) : i64
      %length = legalize.const (%count : !Size) : i64
      %ones = legalize.const (0x0101010101010101) : i64
      %wide = llvm.zext %byte : i8 to i64
      %word = llvm.mul %wide, %ones : i64
      legalize.use @fill(%to, %word, %zero, %length) : (!llvm.ptr, i64, i64, i64) -> ()
      legalize.yield
    }
  }

  legalize.rule @memset_by_syscall(%to: !llvm.ptr, %byte: i8, %count: !Size) {
    legalize.any ["llvm.intr.memset"](%to, %byte, %count) : (!llvm.ptr, i8, !Size) -> ()
    legalize.replace {
      %word = llvm.zext %byte : i8 to i64
      %length = legalize.use @low_word(%count) : (!Size) -> i64
      sbf.sol_memset_ %to, %word, %length
      legalize.yield
    }
  }

  legalize.rule @memset_of_fixed_length(%to: !llvm.ptr, %byte: i8) {
    legalize.any ["llvm.intr.memset.inline"](%to, %byte) : (!llvm.ptr, i8) -> ()
    legalize.replace {
      %length = legalize.const (attribute("len")) : i64
      "llvm.intr.memset"(%to, %byte, %length) <{isVolatile = false}> : (!llvm.ptr, i8, i64) -> ()
      legalize.yield
    }
  }

  //===--- Comparing ------------------------------------------------------===//

  // The clean-up makes a branch of each word, and loads none that is not needed.
  legalize.rule @memcmp_for_equality(%a: !llvm.ptr, %b: !llvm.ptr, %count: i64) priority 2 always {
    %r = legalize.any ["@memcmp", "@bcmp"](%a, %b, %count) : (!llvm.ptr, !llvm.ptr, i64) -> i32
    legalize.require (named("@bcmp") or only_tested(%r : i32))
    legalize.require (is_constant(%count : i64) and %count : i64 > 0 and %count : i64 <= 48)
    legalize.let !Bytes = (int(8 * %count : i64))
    legalize.replace {
      %x = llvm.load %a {alignment = 1} : !llvm.ptr -> !Bytes
      %y = llvm.load %b {alignment = 1} : !llvm.ptr -> !Bytes
      %differs = llvm.icmp "ne" %x, %y : !Bytes
      %result = llvm.zext %differs : i1 to i32
      legalize.yield %result : i32
    }
  }

  // The first chunk that differs decides, read with its first byte highest.
  legalize.define @order(%a: !llvm.ptr, %b: !llvm.ptr, %offset: i64, %length: i64) {
    %is_done = llvm.icmp "eq" %offset, %length : i64
    %same = legalize.const (0) : i32
    llvm.cond_br %is_done, ^done(%same : i32), ^more
  ^more:
    %left = llvm.sub %length, %offset : i64
    %size, %step = legalize.use @next_chunk(%left) : (i64) -> (i64, i64)
    legalize.let !Chunk = (int(8 * %size : i64))
    %in_a = llvm.getelementptr %a[%offset] : (!llvm.ptr, i64) -> !llvm.ptr, i8
    %in_b = llvm.getelementptr %b[%offset] : (!llvm.ptr, i64) -> !llvm.ptr, i8
    %x = llvm.load %in_a {alignment = 1} : !llvm.ptr -> !Chunk
    %y = llvm.load %in_b {alignment = 1} : !llvm.ptr -> !Chunk
    %x_word = llvm.zext %x : !Chunk to i64
    %y_word = llvm.zext %y : !Chunk to i64
    %is_equal = llvm.icmp "eq" %x_word, %y_word : i64
    llvm.cond_br %is_equal, ^rest, ^decide
  ^decide:
    %before = legalize.const (-1) : i32
    %after = legalize.const (1) : i32
    %x_first = llvm.intr.bswap(%x_word) : (i64) -> i64
    %y_first = llvm.intr.bswap(%y_word) : (i64) -> i64
    %is_less = llvm.icmp "ult" %x_first, %y_first : i64
    llvm.cond_br %is_less, ^done(%before : i32), ^done(%after : i32)
  ^rest:
    %next = llvm.add %offset, %step : i64
    %later = legalize.use @order(%a, %b, %next, %length) : (!llvm.ptr, !llvm.ptr, i64, i64) -> i32
    llvm.br ^done(%later : i32)
  ^done(%result: i32):
    legalize.yield %result : i32
  }

  legalize.rule @memcmp_inline(%a: !llvm.ptr, %b: !llvm.ptr, %count: i64) priority 1 always {
    %r = legalize.any ["@memcmp", "@bcmp"](%a, %b, %count) : (!llvm.ptr, !llvm.ptr, i64) -> i32
    legalize.require (is_constant(%count : i64) and %count : i64 <= 32)
    legalize.replace {
      %zero = legalize.const (0) : i64
      %result = legalize.use @order(%a, %b, %zero, %count) : (!llvm.ptr, !llvm.ptr, i64, i64) -> i32
      legalize.yield %result : i32
    }
  }

  legalize.rule @memcmp_by_syscall(%a: !llvm.ptr, %b: !llvm.ptr, %count: i64) always {
    %r = legalize.any ["@memcmp", "@bcmp"](%a, %b, %count) : (!llvm.ptr, !llvm.ptr, i64) -> i32
    legalize.replace {
      %one = legalize.const (1) : i64
      %slot = llvm.alloca %one x i32 {alignment = 4} : (i64) -> !llvm.ptr
      sbf.sol_memcmp_ %a, %b, %count, %slot
      %result = llvm.load %slot {alignment = 4} : !llvm.ptr -> i32
      legalize.yield %result : i32
    }
  }
}
