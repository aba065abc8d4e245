// Atomic ops. A program has one thread, so they are ordinary ones.

!Bits = i150
!N = i200
!F = f32
!T = !llvm.struct<(i100)>
!Outcome = !llvm.struct<(!T, i1)>

legalize.rule_set @atomics {
  legalize.generic [!T, !N, !F]

  legalize.rule @fence() {
    legalize.any ["llvm.fence"]
    legalize.replace {
      legalize.yield
    }
  }

  legalize.rule @atomic_load(%address: !llvm.ptr) priority 2 {
    %r = legalize.any ["llvm.load"](%address) : (!llvm.ptr) -> !T
    legalize.require (attribute("ordering"))
    legalize.replace {
      %result = llvm.load %address {alignment = 1} : !llvm.ptr -> !T
      legalize.yield %result : !T
    }
  }

  legalize.rule @atomic_store(%x: !T, %address: !llvm.ptr) priority 2 {
    legalize.any ["llvm.store"](%x, %address) : (!T, !llvm.ptr) -> ()
    legalize.require (attribute("ordering"))
    legalize.replace {
      llvm.store %x, %address {alignment = 1} : !T, !llvm.ptr
      legalize.yield
    }
  }

  legalize.rule @cmpxchg(%address: !llvm.ptr, %expected: !T, %new: !T) {
    %r = legalize.any ["llvm.cmpxchg"](%address, %expected, %new) : (!llvm.ptr, !T, !T) -> !Outcome
    legalize.let !Bits = (int(!T))
    legalize.replace {
      %old = llvm.load %address {alignment = 1} : !llvm.ptr -> !T
      %found = legalize.part %old at (0) : !T to !Bits
      %wanted = legalize.part %expected at (0) : !T to !Bits
      %is_equal = llvm.icmp "eq" %found, %wanted : !Bits
      llvm.cond_br %is_equal, ^store, ^done
    ^store:
      llvm.store %new, %address {alignment = 1} : !T, !llvm.ptr
      llvm.br ^done
    ^done:
      %result = legalize.join %old, %is_equal : (!T, i1) -> !Outcome
      legalize.yield %result : !Outcome
    }
  }

  // `bin_op` is numbered as in MLIR's AtomicBinOp.
  legalize.rule @exchange(%address: !llvm.ptr, %x: !T) priority 1 {
    %r = legalize.any ["llvm.atomicrmw"](%address, %x) : (!llvm.ptr, !T) -> !T
    legalize.require (attribute("bin_op") == 0)
    legalize.replace {
      %old = llvm.load %address {alignment = 1} : !llvm.ptr -> !T
      llvm.store %x, %address {alignment = 1} : !T, !llvm.ptr
      legalize.yield %old : !T
    }
  }

  legalize.rule @update_integer(%address: !llvm.ptr, %x: !N) {
    %r = legalize.any ["llvm.atomicrmw"](%address, %x) : (!llvm.ptr, !N) -> !N
    legalize.replace {
      %old = llvm.load %address {alignment = 1} : !llvm.ptr -> !N
      %op = legalize.const (attribute("bin_op")) : i32
      llvm.switch %op : i32, ^other [1: ^add, 2: ^sub, 3: ^and, 4: ^nand, 5: ^or, 6: ^xor, 7: ^smax,
        8: ^smin, 9: ^umax, 10: ^umin]
    ^add:
      %add = llvm.add %old, %x : !N
      llvm.br ^store(%add : !N)
    ^sub:
      %sub = llvm.sub %old, %x : !N
      llvm.br ^store(%sub : !N)
    ^and:
      %and = llvm.and %old, %x : !N
      llvm.br ^store(%and : !N)
    ^nand:
      %ones = legalize.const (-1) : !N
      %both = llvm.and %old, %x : !N
      %nand = llvm.xor %both, %ones : !N
      llvm.br ^store(%nand : !N)
    ^or:
      %or = llvm.or %old, %x : !N
      llvm.br ^store(%or : !N)
    ^xor:
      %xor = llvm.xor %old, %x : !N
      llvm.br ^store(%xor : !N)
    ^smax:
      %smax = llvm.intr.smax(%old, %x) : (!N, !N) -> !N
      llvm.br ^store(%smax : !N)
    ^smin:
      %smin = llvm.intr.smin(%old, %x) : (!N, !N) -> !N
      llvm.br ^store(%smin : !N)
    ^umax:
      %umax = llvm.intr.umax(%old, %x) : (!N, !N) -> !N
      llvm.br ^store(%umax : !N)
    ^umin:
      %umin = llvm.intr.umin(%old, %x) : (!N, !N) -> !N
      llvm.br ^store(%umin : !N)
    ^other:
      legalize.refuse "this atomic operation is not supported; use a load and a store"
    ^store(%new: !N):
      llvm.store %new, %address {alignment = 1} : !N, !llvm.ptr
      legalize.yield %old : !N
    }
  }

  legalize.rule @update_float(%address: !llvm.ptr, %x: !F) {
    %r = legalize.any ["llvm.atomicrmw"](%address, %x) : (!llvm.ptr, !F) -> !F
    legalize.replace {
      %old = llvm.load %address {alignment = 1} : !llvm.ptr -> !F
      %op = legalize.const (attribute("bin_op")) : i32
      llvm.switch %op : i32, ^other [11: ^fadd, 12: ^fsub, 13: ^fmax, 14: ^fmin]
    ^fadd:
      %fadd = llvm.fadd %old, %x : !F
      llvm.br ^store(%fadd : !F)
    ^fsub:
      %fsub = llvm.fsub %old, %x : !F
      llvm.br ^store(%fsub : !F)
    ^fmax:
      %fmax = llvm.intr.maxnum(%old, %x) : (!F, !F) -> !F
      llvm.br ^store(%fmax : !F)
    ^fmin:
      %fmin = llvm.intr.minnum(%old, %x) : (!F, !F) -> !F
      llvm.br ^store(%fmin : !F)
    ^other:
      legalize.refuse "this atomic operation is not supported; use a load and a store"
    ^store(%new: !F):
      llvm.store %new, %address {alignment = 1} : !F, !llvm.ptr
      legalize.yield %old : !F
    }
  }
}
