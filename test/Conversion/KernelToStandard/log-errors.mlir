// RUN: sbf-opt %s --kernel-to-sbf=log-errors | FileCheck %s
// RUN: sbf-opt %s --kernel-to-sbf | FileCheck %s --check-prefix=QUIET

// CHECK-DAG: "error at library.py:3"
// CHECK-DAG: "error at user.py:20"
// CHECK-DAG: "error at user.py:30"
// QUIET-NOT: sol_log_
kernel.func @inner() {
  kernel.fail <ValueError> loc(callsite("library.py":3:1 at "user.py":20:5))
}

kernel.func @outer() {
  kernel.call @inner() : () -> () loc("user.py":30:5)
  kernel.return
}
