// Bytecode records the order of uses, so it shows what printing loses.

// RUN: sbf-opt %s --cse --strip-debuginfo -o %t.mlir
// RUN: sbf-opt %s --cse --strip-debuginfo --emit-bytecode -o %t.built
// RUN: sbf-opt %t.mlir --strip-debuginfo --emit-bytecode -o %t.parsed
// RUN: not cmp %t.built %t.parsed
// RUN: sbf-opt %s --cse --strip-debuginfo --sbf-normalize-use-order --emit-bytecode -o %t.built
// RUN: sbf-opt %t.mlir --strip-debuginfo --sbf-normalize-use-order --emit-bytecode -o %t.parsed
// RUN: cmp %t.built %t.parsed

func.func @uses(%a: i64) -> i64 {
  %first = arith.addi %a, %a : i64
  %second = arith.addi %a, %a : i64
  %x = arith.muli %second, %a : i64
  %y = arith.subi %second, %x : i64
  %z = arith.xori %first, %y : i64
  return %z : i64
}
