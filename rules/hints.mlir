// Intrinsics that inform an optimiser or a debugger, and compute next to nothing.

!N = i200
!T = !llvm.struct<(i100)>

legalize.rule_set @hints {
  legalize.generic [!N, !T]

  legalize.rule @drop_hint() {
    legalize.any ["llvm.intr.assume", "llvm.intr.experimental.noalias.scope.decl",
                  "llvm.intr.prefetch", "llvm.intr.invariant.end", "llvm.intr.var.annotation",
                  "llvm.donothing", "llvm.sideeffect", "llvm.fake.use", "llvm.clear_cache"]
    legalize.replace {
      legalize.yield
    }
  }

  legalize.rule @expect(%x: !T, %expected: !T) {
    %r = legalize.any ["llvm.intr.expect", "llvm.intr.expect.with.probability"](%x, %expected)
        : (!T, !T) -> !T
    legalize.replace {
      legalize.yield %x : !T
    }
  }

  legalize.rule @identity(%x: !T) {
    %r = legalize.any ["llvm.intr.ssa.copy", "llvm.intr.launder.invariant.group",
                       "llvm.intr.strip.invariant.group", "llvm.intr.invariant.start",
                       "llvm.intr.threadlocal.address", "llvm.arithmetic.fence"](%x) : (!T) -> !T
    legalize.replace {
      legalize.yield %x : !T
    }
  }

  legalize.rule @is_constant(%x: !T) {
    %r = legalize.any ["llvm.intr.is.constant"](%x) : (!T) -> i1
    legalize.replace {
      %false = legalize.const (0) : i1
      legalize.yield %false : i1
    }
  }

  legalize.rule @objectsize(%object: !llvm.ptr, %wants_min: i1, %null: i1, %dynamic: i1) {
    %r = legalize.any ["llvm.objectsize"](%object, %wants_min, %null, %dynamic)
        : (!llvm.ptr, i1, i1, i1) -> !N
    legalize.replace {
      %unknown = legalize.const (%wants_min : i1 - 1) : !N
      legalize.yield %unknown : !N
    }
  }

  // Return addresses are out of a program's reach, and so are outer frames. Null
  // is what LLVM gives for those that cannot be found.
  legalize.rule @frame_address(%level: i32) {
    %r = legalize.any ["llvm.frameaddress", "llvm.returnaddress"](%level) : (i32) -> !llvm.ptr
    legalize.replace {
      %is_own_frame = legalize.const (which == 0 and unsigned_max(%level : i32) == 0) : i1
      llvm.cond_br %is_own_frame, ^frame, ^unknown
    ^frame:
      %one = legalize.const (1) : i64
      %slot = llvm.alloca %one x i64 : (i64) -> !llvm.ptr
      legalize.yield %slot : !llvm.ptr
    ^unknown:
      %null = llvm.mlir.zero : !llvm.ptr
      legalize.yield %null : !llvm.ptr
    }
  }

  legalize.rule @ptrmask(%pointer: !llvm.ptr, %mask: i64) {
    %r = llvm.intr.ptrmask %pointer, %mask : (!llvm.ptr, i64) -> !llvm.ptr
    legalize.replace {
      %address = llvm.ptrtoint %pointer : !llvm.ptr to i64
      %masked = llvm.and %address, %mask : i64
      %result = llvm.inttoptr %masked : i64 to !llvm.ptr
      legalize.yield %result : !llvm.ptr
    }
  }

  legalize.rule @other_traps() {
    legalize.any ["llvm.intr.debugtrap", "llvm.intr.ubsantrap"]
    legalize.replace {
      llvm.intr.trap
      legalize.yield
    }
  }
}
