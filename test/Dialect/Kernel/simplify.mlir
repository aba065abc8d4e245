// RUN: sbf-opt %s --kernel-simplify | FileCheck %s

// CHECK-LABEL: @folds_constants
kernel.func @folds_constants() -> ui8 {
  %two = kernel.constant 2
  %n = kernel.constant 512
  %m = kernel.constant -7
  %power = kernel.pow %two, %n
  %rest = kernel.mod %m, %power
  %top = kernel.shr %rest, %n
  %floor = kernel.floor_div %m, %two
  %sum = kernel.sub %top, %floor
  // CHECK: %[[FOUR:.*]] = kernel.constant 4
  // CHECK-NEXT: kernel.narrow %[[FOUR]]
  %result = kernel.narrow %sum : ui8
  kernel.return %result : ui8
}

// CHECK-LABEL: @keeps_what_fails
kernel.func @keeps_what_fails() {
  %zero = kernel.constant 0
  // CHECK: kernel.floor_div
  %unused = kernel.floor_div %zero, %zero
  kernel.return
}

// CHECK-LABEL: @chooses_cheaper_ops
kernel.func @chooses_cheaper_ops(%x: si64) {
  // CHECK: %[[X:.*]] = kernel.exact
  %a = kernel.exact %x : si64
  %eight = kernel.constant 8
  %five = kernel.constant 5
  // CHECK: %[[THREE:.*]] = kernel.constant 3
  // CHECK-NEXT: kernel.shr %[[X]], %[[THREE]]
  %0 = kernel.floor_div %a, %eight
  // CHECK-NEXT: %[[MASK:.*]] = kernel.constant 7
  // CHECK-NEXT: kernel.and %[[X]], %[[MASK]]
  %1 = kernel.mod %a, %eight
  // CHECK-NEXT: %[[X2:.*]] = kernel.mul %[[X]], %[[X]]
  // CHECK-NEXT: %[[X4:.*]] = kernel.mul %[[X2]], %[[X2]]
  // CHECK-NEXT: kernel.mul %[[X4]], %[[X]]
  %2 = kernel.pow %a, %five
  // CHECK-NEXT: %[[COUNT:.*]] = kernel.mul %[[X]], %[[THREE]]
  // CHECK-NEXT: %[[ONE:.*]] = kernel.constant 1
  // CHECK-NEXT: kernel.shl %[[ONE]], %[[COUNT]]
  %3 = kernel.pow %eight, %a
  kernel.return
}

// CHECK-LABEL: @shares_only_what_dominates
kernel.func @shares_only_what_dominates(%x: ui8, %c: i1) {
  %a = kernel.exact %x : ui8
  // CHECK: kernel.mod
  %0 = kernel.mod %a, %a
  cf.cond_br %c, ^side, ^join(%a : !kernel.int)
// CHECK: ^bb1:
^side:
  // CHECK-NEXT: kernel.shl
  %1 = kernel.mod %a, %a
  %2 = kernel.shl %a, %1
  cf.br ^join(%a : !kernel.int)
^unreachable:
  cf.br ^join(%0 : !kernel.int)
// CHECK: ^bb2:
^join(%same: !kernel.int):
  // CHECK-NEXT: kernel.shl
  %3 = kernel.shl %same, %0
  kernel.return
}

// CHECK-LABEL: @scales
kernel.func @scales(%x: ui64) {
  // CHECK: %[[A:.*]] = kernel.exact
  %a = kernel.exact %x : ui64
  %zero = kernel.constant 0
  %one = kernel.constant 1
  %word = kernel.constant 18446744073709551616
  %0 = kernel.or %a, %zero
  %1 = kernel.mul %0, %one
  // CHECK-NOT: kernel.mul
  // CHECK: kernel.shl %[[A]]
  %2 = kernel.mul %1, %word
  kernel.return
}
