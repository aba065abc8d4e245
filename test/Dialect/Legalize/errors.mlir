// RUN: sbf-opt %s --split-input-file --verify-diagnostics

legalize.rule_set @set {
  // expected-error @+1 {{has no op to match}}
  legalize.rule @rule() {
    legalize.replace {
      legalize.yield
    }
  }
}

// -----

legalize.rule_set @set {
  // expected-error @+1 {{the pattern never uses this input}}
  legalize.rule @rule(%a: i64, %b: i64) {
    %r = llvm.freeze %a : i64
    legalize.replace {
      legalize.yield %b : i64
    }
  }
}

// -----

legalize.rule_set @set {
  legalize.rule @rule(%a: i64) {
    // expected-error @+1 {{does not feed the last op of the pattern}}
    %stray = llvm.add %a, %a : i64
    %r = llvm.freeze %a : i64
    legalize.replace {
      legalize.yield %a : i64
    }
  }
}

// -----

legalize.rule_set @set {
  legalize.rule @rule(%p: !llvm.ptr) {
    // expected-error @+1 {{has effects, so only as the last op of a pattern can it be matched}}
    %x = llvm.load %p : !llvm.ptr -> i64
    %r = llvm.freeze %x : i64
    legalize.replace {
      legalize.yield %x : i64
    }
  }
}

// -----

legalize.rule_set @set {
  legalize.rule @rule(%a: i32) {
    %r = llvm.zext %a : i32 to i64
    legalize.replace {
      // expected-error @+1 {{must give values of the matched op's types}}
      legalize.yield %a : i32
    }
  }
}

// -----

legalize.rule_set @set {
  legalize.rule @rule(%a: i64) {
    %r = llvm.freeze %a : i64
    legalize.replace {
      // expected-error @+1 {{uses the op that it replaces}}
      legalize.yield %r : i64
    }
  }
}

// -----

legalize.rule_set @set {
  legalize.define @late(%a: i64) {
    llvm.br ^second
  ^first:
    // expected-error @+1 {{no earlier block branches to this one}}
    legalize.yield %a : i64
  ^second:
    llvm.br ^first
  }
}

// -----

legalize.rule_set @set {
  legalize.rewrite @rewrite(%a: i64) {
    %r = llvm.freeze %a : i64
    legalize.replace {
      // expected-error @+1 {{has no fixed cost, so a rewrite cannot hold it}}
      %x = legalize.use @f(%a) : (i64) -> i64
      legalize.yield %x : i64
    }
  }
}

// -----

legalize.rule_set @set {
  // expected-error @+1 {{expected '=='}}
  legalize.legal_types (type = 64)
}

// -----

legalize.rule_set @set {
  // expected-error @+1 {{expected a number, a type, a value or a function}}
  legalize.legal_types (type <)
}
