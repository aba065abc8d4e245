// A machine that shifts left only by multiplying, and whose multiplier is slow.

!N = i50

legalize.target @toy features ["doubling"] {
  legalize.generic [!N]
  legalize.legal ["llvm.mul"] cost (5)
  legalize.include @basics
  legalize.illegal ["llvm.shl", "llvm.intr.bswap"]

  llvm.func @swap_bytes(%x: i16) -> i16 {
    %c8 = llvm.mlir.constant(8 : i16) : i16
    %r = llvm.intr.fshl(%x, %x, %c8) : (i16, i16, i16) -> i16
    llvm.return %r : i16
  }

  legalize.rule @bswap_by_call(%x: i16) {
    %r = llvm.intr.bswap(%x) : (i16) -> i16
    legalize.replace {
      %result = llvm.call @swap_bytes(%x) : (i16) -> i16
      legalize.yield %result : i16
    }
  }

  legalize.rule @shl_by_multiplying(%x: !N, %count: !N) {
    %r = llvm.shl %x, %count : !N
    legalize.require (is_constant(%count : !N))
    legalize.replace {
      %factor = legalize.const (pow2(%count : !N)) : !N
      %result = llvm.mul %x, %factor : !N
      legalize.yield %result : !N
    }
  }

  // The cheapest of these three is illegal.
  legalize.rewrite @quadruple_by_three_sums(%x: !N) {
    %four = legalize.const (4) : !N
    %r = llvm.mul %x, %four : !N
    legalize.replace {
      %twice = llvm.add %x, %x : !N
      %thrice = llvm.add %twice, %x : !N
      %result = llvm.add %thrice, %x : !N
      legalize.yield %result : !N
    }
  }

  legalize.rewrite @quadruple_by_doubling(%x: !N) {
    %four = legalize.const (4) : !N
    %r = llvm.mul %x, %four : !N
    legalize.require (feature("doubling"))
    legalize.replace {
      %twice = llvm.add %x, %x : !N
      %result = llvm.add %twice, %twice : !N
      legalize.yield %result : !N
    }
  }

  legalize.rewrite @quadruple_by_shifting(%x: !N) {
    %four = legalize.const (4) : !N
    %r = llvm.mul %x, %four : !N
    legalize.replace {
      %two = legalize.const (2) : !N
      %result = llvm.shl %x, %two : !N
      legalize.yield %result : !N
    }
  }

  // A guard on a range and on known bits, through an op that is already gone.
  legalize.rule @cttz_of_magnitude(%x: !N) {
    %size = legalize.any ["llvm.intr.abs"](%x) : (!N) -> !N
    %r = legalize.any ["llvm.intr.cttz"](%size) : (!N) -> !N
    legalize.require (bit_and(known_ones(%x : !N), 3) == 2 and signed_max(%x : !N) < 128)
    legalize.replace {
      %one = legalize.const (1) : !N
      %low = llvm.and %x, %one : !N
      %result = llvm.xor %low, %one : !N
      legalize.yield %result : !N
    }
  }
}
