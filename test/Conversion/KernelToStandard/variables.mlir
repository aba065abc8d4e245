// RUN: sbf-opt %s | sbf-opt --kernel-to-sbf --mlir-print-local-scope | FileCheck %s

// CHECK-LABEL: func @shown(
// CHECK: llvm.intr.dbg.value {{.*}}name = "x"{{.*}}arg = 1{{.*}}name = "u64"{{.*}} = %arg0 : i64
// CHECK: llvm.intr.dbg.value {{.*}}name = "text"{{.*}}fragment(0, 64){{.*}} = %arg1 : !llvm.ptr
// CHECK: llvm.intr.dbg.value {{.*}}name = "text"{{.*}}fragment(64, 64){{.*}} = %arg2 : i64
// CHECK: llvm.intr.dbg.value {{.*}}name = "y"{{.*}}name = "i64"{{.*}} = %c-3_i64
// Nothing is computed for the debugger's sake.
// CHECK-NOT: arith.muli
// CHECK: %[[UNKNOWN:.*]] = llvm.mlir.poison
// CHECK: llvm.intr.dbg.value {{.*}}name = "y"{{.*}} = %[[UNKNOWN]]
kernel.func @shown(%x: ui64, %text: !kernel.bytes) -> ui64 {
  kernel.assigned "x" %x : ui64 {position = 1 : i32}
  kernel.assigned "text" %text : !kernel.bytes {position = 2 : i32}
  kernel.assigned "y" {constant = -3 : si8}
  %exact = kernel.exact %x : ui64
  %square = kernel.mul %exact, %exact
  kernel.assigned "y" %square : !kernel.int
  kernel.return %x : ui64
}
