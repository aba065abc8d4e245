// Vectors, taken apart into their lanes.

!Index = i50
!N = i60
!E = !llvm.struct<(i100)>
!Lane = !llvm.struct<(i101)>
!Near = !llvm.struct<(i102)>
!Far = !llvm.struct<(i103)>
!Lo = vector<3xi7>
!Hi = vector<4xi7>
!V = vector<7xi7>
!MaskLo = vector<3xi1>
!MaskHi = vector<4xi1>
!Mask = vector<7xi1>
!F = f32

legalize.rule_set @vectors {
  legalize.generic [!V, !Mask, !E, !Index, !N, !F]
  legalize.let !Lo = (vector_of(lanes(!V) / 2, element(!V)))
  legalize.let !Hi = (vector_of(lanes(!V) - lanes(!Lo), element(!V)))
  legalize.let !Lane = (element(!V))
  legalize.let !MaskLo = (vector_of(lanes(!Lo), i1))
  legalize.let !MaskHi = (vector_of(lanes(!Hi), i1))
  legalize.let !Near = (if(is_vector(!E), vector_of(lanes(!Lo), element(!E)), !E))
  legalize.let !Far = (if(is_vector(!E), vector_of(lanes(!Hi), element(!E)), !E))

  legalize.rule @by_lane() priority 20 {
    legalize.any [
      "llvm.add", "llvm.sub", "llvm.mul", "llvm.udiv", "llvm.sdiv", "llvm.urem", "llvm.srem",
      "llvm.and", "llvm.or", "llvm.xor", "llvm.shl", "llvm.lshr", "llvm.ashr", "llvm.icmp",
      "llvm.select", "llvm.freeze", "llvm.getelementptr", "llvm.trunc", "llvm.zext", "llvm.sext",
      "llvm.ptrtoint", "llvm.inttoptr", "llvm.fadd", "llvm.fsub", "llvm.fmul", "llvm.fdiv",
      "llvm.frem", "llvm.fneg", "llvm.fcmp", "llvm.fpext", "llvm.fptrunc", "llvm.fptosi",
      "llvm.fptoui", "llvm.sitofp", "llvm.uitofp", "llvm.fptosi.sat", "llvm.fptoui.sat",
      "llvm.minimumnum", "llvm.maximumnum", "llvm.canonicalize", "llvm.intr.abs", "llvm.intr.smin",
      "llvm.intr.smax", "llvm.intr.umin", "llvm.intr.umax", "llvm.intr.scmp", "llvm.intr.ucmp",
      "llvm.intr.ctpop", "llvm.intr.ctlz", "llvm.intr.cttz", "llvm.intr.bswap",
      "llvm.intr.bitreverse", "llvm.intr.fshl", "llvm.intr.fshr", "llvm.intr.sadd.sat",
      "llvm.intr.uadd.sat", "llvm.intr.ssub.sat", "llvm.intr.usub.sat", "llvm.intr.sshl.sat",
      "llvm.intr.ushl.sat", "llvm.intr.sadd.with.overflow", "llvm.intr.uadd.with.overflow",
      "llvm.intr.ssub.with.overflow", "llvm.intr.usub.with.overflow",
      "llvm.intr.smul.with.overflow", "llvm.intr.umul.with.overflow", "llvm.intr.ptrmask",
      "llvm.intr.fabs", "llvm.intr.copysign", "llvm.intr.sqrt", "llvm.intr.fma",
      "llvm.intr.fmuladd", "llvm.intr.powi", "llvm.intr.ldexp", "llvm.intr.minnum",
      "llvm.intr.maxnum", "llvm.intr.minimum", "llvm.intr.maximum", "llvm.intr.trunc",
      "llvm.intr.floor", "llvm.intr.ceil", "llvm.intr.round", "llvm.intr.roundeven",
      "llvm.intr.rint", "llvm.intr.nearbyint", "llvm.intr.lround", "llvm.intr.lrint",
      "llvm.intr.llrint", "llvm.intr.is.fpclass"]
    legalize.require (is_vector(operand(0)) or is_vector(result(0)) and not named("llvm.select"))
    legalize.replace {
      legalize.per_lane
    }
  }

  //===--- Single lanes ---------------------------------------------------===//
  // A binary search on the index, which a constant index folds away.

  legalize.rule @extractelement(%v: !V, %index: !Index) {
    %r = legalize.any ["llvm.extractelement"](%v, %index) : (!V, !Index) -> !E
    legalize.replace {
      %word = legalize.use @low_word(%index) : (!Index) -> i64
      %result = legalize.use @extract_lane(%v, %word) : (!V, i64) -> !E
      legalize.yield %result : !E
    }
  }

  legalize.rule @insertelement(%v: !V, %x: !E, %index: !Index) {
    %r = legalize.any ["llvm.insertelement"](%v, %x, %index) : (!V, !E, !Index) -> !V
    legalize.replace {
      %word = legalize.use @low_word(%index) : (!Index) -> i64
      %result = legalize.use @insert_lane(%v, %x, %word) : (!V, !E, i64) -> !V
      legalize.yield %result : !V
    }
  }

  legalize.define @extract_lane(%v: !V, %index: i64) {
    %is_single = legalize.const (lanes(!V) == 1) : i1
    llvm.cond_br %is_single, ^single, ^halves
  ^single:
    %only = legalize.part %v at (0) : !V to !E
    legalize.yield %only : !E
  ^halves:
    %middle = legalize.const (lanes(!Lo)) : i64
    %is_low = llvm.icmp "ult" %index, %middle : i64
    llvm.cond_br %is_low, ^low, ^high
  ^low:
    %v0 = legalize.part %v at (0) : !V to !Lo
    %low = legalize.use @extract_lane(%v0, %index) : (!Lo, i64) -> !E
    legalize.yield %low : !E
  ^high:
    %v1 = legalize.part %v at (!Lo) : !V to !Hi
    %rest = llvm.sub %index, %middle : i64
    %high = legalize.use @extract_lane(%v1, %rest) : (!Hi, i64) -> !E
    legalize.yield %high : !E
  }

  legalize.define @insert_lane(%v: !V, %x: !E, %index: i64) {
    %is_single = legalize.const (lanes(!V) == 1) : i1
    llvm.cond_br %is_single, ^single, ^halves
  ^single:
    %only = legalize.join %x : (!E) -> !V
    legalize.yield %only : !V
  ^halves:
    %v0 = legalize.part %v at (0) : !V to !Lo
    %v1 = legalize.part %v at (!Lo) : !V to !Hi
    %middle = legalize.const (lanes(!Lo)) : i64
    %is_low = llvm.icmp "ult" %index, %middle : i64
    llvm.cond_br %is_low, ^low, ^high
  ^low:
    %new0 = legalize.use @insert_lane(%v0, %x, %index) : (!Lo, !E, i64) -> !Lo
    llvm.br ^done(%new0, %v1 : !Lo, !Hi)
  ^high:
    %rest = llvm.sub %index, %middle : i64
    %new1 = legalize.use @insert_lane(%v1, %x, %rest) : (!Hi, !E, i64) -> !Hi
    llvm.br ^done(%v0, %new1 : !Lo, !Hi)
  ^done(%low: !Lo, %high: !Hi):
    %result = legalize.join %low, %high : (!Lo, !Hi) -> !V
    legalize.yield %result : !V
  }

  //===--- Memory ---------------------------------------------------------===//
  // Lanes that are not whole bytes are packed, and go as one integer.

  legalize.rule @load_vector(%address: !llvm.ptr) priority 1 {
    %r = llvm.load %address : !llvm.ptr -> !V
    legalize.require (element(!V) mod 8 == 0)
    legalize.let !Mask = (vector_of(lanes(!V), i1))
    legalize.replace {
      %true = legalize.const (1) : i1
      %all = legalize.repeat %true : i1 to !Mask
      %unused = llvm.mlir.zero : !V
      %result = legalize.use @load_lanes(%address, %all, %unused) : (!llvm.ptr, !Mask, !V) -> !V
      legalize.yield %result : !V
    }
  }

  legalize.rule @store_vector(%v: !V, %address: !llvm.ptr) priority 1 {
    llvm.store %v, %address : !V, !llvm.ptr
    legalize.require (element(!V) mod 8 == 0)
    legalize.let !Mask = (vector_of(lanes(!V), i1))
    legalize.replace {
      %true = legalize.const (1) : i1
      %all = legalize.repeat %true : i1 to !Mask
      legalize.use @store_lanes(%v, %address, %all) : (!V, !llvm.ptr, !Mask) -> ()
      legalize.yield
    }
  }

  legalize.rule @masked_load(%where: !E, %mask: !Mask, %other: !V) {
    %r = legalize.any ["llvm.intr.masked.load", "llvm.intr.masked.gather"](%where, %mask, %other)
        : (!E, !Mask, !V) -> !V
    legalize.require (element(!V) mod 8 == 0)
    legalize.replace {
      %result = legalize.use @load_lanes(%where, %mask, %other) : (!E, !Mask, !V) -> !V
      legalize.yield %result : !V
    }
  }

  legalize.rule @masked_store(%v: !V, %where: !E, %mask: !Mask) {
    legalize.any ["llvm.intr.masked.store", "llvm.intr.masked.scatter"](%v, %where, %mask)
        : (!V, !E, !Mask) -> ()
    legalize.require (element(!V) mod 8 == 0)
    legalize.replace {
      legalize.use @store_lanes(%v, %where, %mask) : (!V, !E, !Mask) -> ()
      legalize.yield
    }
  }

  // Where the two halves of a vector lie. `where` is the address of its first
  // lane, or a vector of the addresses of all.
  legalize.define @locate_halves(%where: !E, %bytes: i64) {
    %is_scattered = legalize.const (is_vector(!E)) : i1
    llvm.cond_br %is_scattered, ^scattered, ^adjacent
  ^scattered:
    %first = legalize.part %where at (0) : !E to !Near
    %second = legalize.part %where at (!Near) : !E to !Far
    legalize.yield %first, %second : !Near, !Far
  ^adjacent:
    %start = legalize.part %where at (0) : !E to !llvm.ptr
    %middle = llvm.getelementptr %start[%bytes] : (!llvm.ptr, i64) -> !llvm.ptr, i8
    %near = legalize.join %start : (!llvm.ptr) -> !Near
    %far = legalize.join %middle : (!llvm.ptr) -> !Far
    legalize.yield %near, %far : !Near, !Far
  }

  legalize.define @load_lanes(%where: !E, %mask: !Mask, %other: !V) {
    %is_single = legalize.const (lanes(!V) == 1) : i1
    llvm.cond_br %is_single, ^single, ^halves
  ^single:
    %is_wanted = legalize.part %mask at (0) : !Mask to i1
    llvm.cond_br %is_wanted, ^load, ^done(%other : !V)
  ^load:
    %address = legalize.part %where at (0) : !E to !llvm.ptr
    %lane = llvm.load %address {alignment = 1} : !llvm.ptr -> !Lane
    %only = legalize.join %lane : (!Lane) -> !V
    llvm.br ^done(%only : !V)
  ^halves:
    %bytes = legalize.const (!Lo / 8) : i64
    %near, %far = legalize.use @locate_halves(%where, %bytes) : (!E, i64) -> (!Near, !Far)
    %mask0 = legalize.part %mask at (0) : !Mask to !MaskLo
    %mask1 = legalize.part %mask at (!MaskLo) : !Mask to !MaskHi
    %other0 = legalize.part %other at (0) : !V to !Lo
    %other1 = legalize.part %other at (!Lo) : !V to !Hi
    %low = legalize.use @load_lanes(%near, %mask0, %other0) : (!Near, !MaskLo, !Lo) -> !Lo
    %high = legalize.use @load_lanes(%far, %mask1, %other1) : (!Far, !MaskHi, !Hi) -> !Hi
    %both = legalize.join %low, %high : (!Lo, !Hi) -> !V
    llvm.br ^done(%both : !V)
  ^done(%result: !V):
    legalize.yield %result : !V
  }

  legalize.define @store_lanes(%v: !V, %where: !E, %mask: !Mask) {
    %is_single = legalize.const (lanes(!V) == 1) : i1
    llvm.cond_br %is_single, ^single, ^halves
  ^single:
    %is_wanted = legalize.part %mask at (0) : !Mask to i1
    llvm.cond_br %is_wanted, ^store, ^done
  ^store:
    %address = legalize.part %where at (0) : !E to !llvm.ptr
    %lane = legalize.part %v at (0) : !V to !Lane
    llvm.store %lane, %address {alignment = 1} : !Lane, !llvm.ptr
    llvm.br ^done
  ^halves:
    %bytes = legalize.const (!Lo / 8) : i64
    %near, %far = legalize.use @locate_halves(%where, %bytes) : (!E, i64) -> (!Near, !Far)
    %mask0 = legalize.part %mask at (0) : !Mask to !MaskLo
    %mask1 = legalize.part %mask at (!MaskLo) : !Mask to !MaskHi
    %v0 = legalize.part %v at (0) : !V to !Lo
    %v1 = legalize.part %v at (!Lo) : !V to !Hi
    legalize.use @store_lanes(%v0, %near, %mask0) : (!Lo, !Near, !MaskLo) -> ()
    legalize.use @store_lanes(%v1, %far, %mask1) : (!Hi, !Far, !MaskHi) -> ()
    llvm.br ^done
  ^done:
    legalize.yield
  }

  //===--- Reductions -----------------------------------------------------===//

  legalize.rule @reduce_integers(%v: !V) {
    %r = legalize.any [
      "llvm.intr.vector.reduce.add", "llvm.intr.vector.reduce.mul", "llvm.intr.vector.reduce.and",
      "llvm.intr.vector.reduce.or", "llvm.intr.vector.reduce.xor", "llvm.intr.vector.reduce.smin",
      "llvm.intr.vector.reduce.smax", "llvm.intr.vector.reduce.umin",
      "llvm.intr.vector.reduce.umax"](%v) : (!V) -> !N
    legalize.replace {
      %is_single = legalize.const (lanes(!V) == 1) : i1
      llvm.cond_br %is_single, ^single, ^halves
    ^single:
      %only = legalize.part %v at (0) : !V to !N
      legalize.yield %only : !N
    ^halves:
      %v0 = legalize.part %v at (0) : !V to !Lo
      %v1 = legalize.part %v at (!Lo) : !V to !Hi
      %a = legalize.same(%v0) : (!Lo) -> !N
      %b = legalize.same(%v1) : (!Hi) -> !N
      %op = legalize.const (which) : i32
      llvm.switch %op : i32, ^add [1: ^mul, 2: ^and, 3: ^or, 4: ^xor, 5: ^smin, 6: ^smax, 7: ^umin,
        8: ^umax]
    ^add:
      %add = llvm.add %a, %b : !N
      legalize.yield %add : !N
    ^mul:
      %mul = llvm.mul %a, %b : !N
      legalize.yield %mul : !N
    ^and:
      %and = llvm.and %a, %b : !N
      legalize.yield %and : !N
    ^or:
      %or = llvm.or %a, %b : !N
      legalize.yield %or : !N
    ^xor:
      %xor = llvm.xor %a, %b : !N
      legalize.yield %xor : !N
    ^smin:
      %smin = llvm.intr.smin(%a, %b) : (!N, !N) -> !N
      legalize.yield %smin : !N
    ^smax:
      %smax = llvm.intr.smax(%a, %b) : (!N, !N) -> !N
      legalize.yield %smax : !N
    ^umin:
      %umin = llvm.intr.umin(%a, %b) : (!N, !N) -> !N
      legalize.yield %umin : !N
    ^umax:
      %umax = llvm.intr.umax(%a, %b) : (!N, !N) -> !N
      legalize.yield %umax : !N
    }
  }

  legalize.rule @reduce_floats(%v: !V) {
    %r = legalize.any [
      "llvm.intr.vector.reduce.fmin", "llvm.intr.vector.reduce.fmax",
      "llvm.intr.vector.reduce.fminimum", "llvm.intr.vector.reduce.fmaximum"](%v) : (!V) -> !F
    legalize.replace {
      %is_single = legalize.const (lanes(!V) == 1) : i1
      llvm.cond_br %is_single, ^single, ^halves
    ^single:
      %only = legalize.part %v at (0) : !V to !F
      legalize.yield %only : !F
    ^halves:
      %v0 = legalize.part %v at (0) : !V to !Lo
      %v1 = legalize.part %v at (!Lo) : !V to !Hi
      %a = legalize.same(%v0) : (!Lo) -> !F
      %b = legalize.same(%v1) : (!Hi) -> !F
      %op = legalize.const (which) : i32
      llvm.switch %op : i32, ^fmin [1: ^fmax, 2: ^fminimum, 3: ^fmaximum]
    ^fmin:
      %fmin = llvm.intr.minnum(%a, %b) : (!F, !F) -> !F
      legalize.yield %fmin : !F
    ^fmax:
      %fmax = llvm.intr.maxnum(%a, %b) : (!F, !F) -> !F
      legalize.yield %fmax : !F
    ^fminimum:
      %fminimum = llvm.intr.minimum(%a, %b) : (!F, !F) -> !F
      legalize.yield %fminimum : !F
    ^fmaximum:
      %fmaximum = llvm.intr.maximum(%a, %b) : (!F, !F) -> !F
      legalize.yield %fmaximum : !F
    }
  }

  // These must go in order.
  legalize.rule @reduce_in_order(%start: !F, %v: !V) {
    %r = legalize.any ["llvm.intr.vector.reduce.fadd", "llvm.intr.vector.reduce.fmul"](%start, %v)
        : (!F, !V) -> !F
    legalize.replace {
      %case = legalize.const (if(lanes(!V) == 1, which, 2)) : i32
      %lane = legalize.part %v at (0) : !V to !F
      llvm.switch %case : i32, ^halves [0: ^add, 1: ^multiply]
    ^add:
      %sum = llvm.fadd %start, %lane : !F
      legalize.yield %sum : !F
    ^multiply:
      %product = llvm.fmul %start, %lane : !F
      legalize.yield %product : !F
    ^halves:
      %v0 = legalize.part %v at (0) : !V to !Lo
      %v1 = legalize.part %v at (!Lo) : !V to !Hi
      %middle = legalize.same(%start, %v0) : (!F, !Lo) -> !F
      %result = legalize.same(%middle, %v1) : (!F, !Hi) -> !F
      legalize.yield %result : !F
    }
  }
}
