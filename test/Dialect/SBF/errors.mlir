// RUN: sbf-opt %s --split-input-file --verify-diagnostics

func.func @length_is_a_word(%p: !llvm.ptr, %n: i32) {
  // expected-error@+1 {{operand #1 must be 64-bit signless integer}}
  "sbf.sol_log_"(%p, %n) : (!llvm.ptr, i32) -> ()
  return
}

// -----

func.func @too_few_operands(%p: !llvm.ptr) {
  // expected-error@+1 {{expected 2 operands, but found 1}}
  "sbf.sol_log_"(%p) : (!llvm.ptr) -> ()
  return
}

// -----

func.func @no_floats(%p: !llvm.ptr) {
  // expected-error@+1 {{must be signless integer or address}}
  %value = sbf.load %p[0] : f64
  return
}
