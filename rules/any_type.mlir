// Ops that only move a value, for every illegal type alike.

!Lo = i101
!Hi = i102
!Bits = i200
!T = !llvm.struct<(i100)>

legalize.rule_set @any_type {
  legalize.generic [!T]
  legalize.let !Bits = (int(!T))

  legalize.rule @load_as_integer(%address: !llvm.ptr) {
    %r = llvm.load %address : !llvm.ptr -> !T
    legalize.require (is_float(!T) or is_vector(!T))
    legalize.replace {
      %bits = llvm.load %address {alignment = 1} : !llvm.ptr -> !Bits
      %result = legalize.join %bits : (!Bits) -> !T
      legalize.yield %result : !T
    }
  }

  legalize.rule @store_as_integer(%x: !T, %address: !llvm.ptr) {
    llvm.store %x, %address : !T, !llvm.ptr
    legalize.require (is_float(!T) or is_vector(!T))
    legalize.replace {
      %bits = legalize.part %x at (0) : !T to !Bits
      llvm.store %bits, %address {alignment = 1} : !Bits, !llvm.ptr
      legalize.yield
    }
  }

  legalize.rule @freeze_as_integer(%x: !T) {
    %r = llvm.freeze %x : !T
    legalize.require (is_float(!T))
    legalize.replace {
      %bits = legalize.part %x at (0) : !T to !Bits
      %frozen = llvm.freeze %bits : !Bits
      %result = legalize.join %frozen : (!Bits) -> !T
      legalize.yield %result : !T
    }
  }

  // One branch serves all the pieces.
  legalize.rule @select(%condition: i1, %a: !T, %b: !T) {
    %r = legalize.any ["llvm.select"](%condition, %a, %b) : (i1, !T, !T) -> !T
    legalize.replace {
      llvm.cond_br %condition, ^done(%a : !T), ^done(%b : !T)
    ^done(%result: !T):
      legalize.yield %result : !T
    }
  }

  // Arguments are passed as words.
  legalize.rule @va_arg(%list: !llvm.ptr) {
    %r = legalize.any ["llvm.va_arg"](%list) : (!llvm.ptr) -> !T
    legalize.require (is_integer(!T) or is_float(!T))
    legalize.let !Lo = (int(min(!T, 64)))
    legalize.let !Hi = (int(!T - !Lo))
    legalize.replace {
      %low = llvm.va_arg %list : (!llvm.ptr) -> !Lo
      %none = legalize.const (0) : !Hi
      %is_all = legalize.const (!Hi == 0) : i1
      llvm.cond_br %is_all, ^done(%none : !Hi), ^rest
    ^rest:
      %rest = llvm.va_arg %list : (!llvm.ptr) -> !Hi
      llvm.br ^done(%rest : !Hi)
    ^done(%high: !Hi):
      %result = legalize.join %low, %high : (!Lo, !Hi) -> !T
      legalize.yield %result : !T
    }
  }

  legalize.rule @raw_load(%base: !llvm.ptr) {
    %r = legalize.any ["sbf.load"](%base) : (!llvm.ptr) -> !T
    legalize.replace {
      %offset = legalize.const (attribute("offset")) : i64
      %address = llvm.getelementptr %base[%offset] : (!llvm.ptr, i64) -> !llvm.ptr, i8
      %result = llvm.load %address {alignment = 1} : !llvm.ptr -> !T
      legalize.yield %result : !T
    }
  }

  legalize.rule @raw_store(%x: !T, %base: !llvm.ptr) {
    legalize.any ["sbf.store"](%x, %base) : (!T, !llvm.ptr) -> ()
    legalize.replace {
      %offset = legalize.const (attribute("offset")) : i64
      %address = llvm.getelementptr %base[%offset] : (!llvm.ptr, i64) -> !llvm.ptr, i8
      llvm.store %x, %address {alignment = 1} : !T, !llvm.ptr
      legalize.yield
    }
  }
}
