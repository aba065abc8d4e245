// RUN: sbf-opt %s --kernel-to-sbf=opt=s | FileCheck %s

// CHECK-LABEL: func @withdraw(%arg0: i64, %arg1: i64) -> (i64, i64)
// CHECK-NEXT: %[[LEFT:.*]] = arith.subi %arg0, %arg1 : i64
// CHECK-NEXT: %[[OK:.*]] = arith.cmpi uge, %arg0, %arg1 : i64
// CHECK-NEXT: cf.cond_br %[[OK]] weights([2000, 1])
// CHECK: cf.br ^{{.*}}(%c0_i64, %[[LEFT]]
// CHECK: cf.br ^{{.*}}(%c5900_i64
kernel.func @withdraw(%balance: ui64, %amount: ui64) -> ui64 {
  %a = kernel.exact %balance : ui64
  %b = kernel.exact %amount : ui64
  %left = kernel.sub %a, %b
  %result = kernel.narrow %left : ui64
  kernel.return %result : ui64
}

// CHECK-LABEL: func @guarded
// CHECK-NOT: {{i128|5900}}
// CHECK: arith.subi %arg0, %arg1 overflow<nuw> : i64
// CHECK-NOT: 5900
kernel.func @guarded(%balance: ui64, %amount: ui64) -> ui64 {
  %a = kernel.exact %balance : ui64
  %b = kernel.exact %amount : ui64
  %enough = kernel.cmp ge %a, %b
  kernel.check %enough, <AssertionError>
  %left = kernel.sub %a, %b
  %result = kernel.narrow %left : ui64
  kernel.return %result : ui64
}

// CHECK-LABEL: func @wraps
// CHECK-NEXT: %[[PRODUCT:.*]] = arith.muli %arg0, %arg1 : i64
// CHECK-NEXT: arith.constant 0
// CHECK-NEXT: cf.br ^{{.*}}(%c0_i64, %[[PRODUCT]]
kernel.func @wraps(%h: ui64, %prime: ui64) -> ui64 {
  %a = kernel.exact %h : ui64
  %b = kernel.exact %prime : ui64
  %modulus = kernel.constant 18446744073709551616
  %product = kernel.mul %a, %b
  %low = kernel.mod %product, %modulus
  %result = kernel.narrow %low : ui64
  kernel.return %result : ui64
}

// CHECK-LABEL: func @mul_div
// CHECK: arith.muli %{{.*}} overflow<nuw> : i128
// CHECK: arith.cmpi ne, %arg2, %c0
// CHECK: arith.divui %{{.*}} : i128
// CHECK: arith.cmpi ule, %{{.*}} : i128
// CHECK: cf.br ^{{.*}}(%c5901_i64
// CHECK: cf.br ^{{.*}}(%c5900_i64
kernel.func @mul_div(%x: ui64, %y: ui64, %z: ui64) -> ui64 {
  %a = kernel.exact %x : ui64
  %b = kernel.exact %y : ui64
  %c = kernel.exact %z : ui64
  %product = kernel.mul %a, %b
  %quotient = kernel.floor_div %product, %c
  %result = kernel.narrow %quotient : ui64
  kernel.return %result : ui64
}

// CHECK-LABEL: func @shift_stays_narrow
// CHECK-NOT: i576
// CHECK: arith.shli %{{.*}} : i64
// CHECK-NOT: i576
kernel.func @shift_stays_narrow(%x: ui64, %n: ui64) -> ui64 {
  %a = kernel.exact %x : ui64
  %count = kernel.exact %n : ui64
  %shifted = kernel.shl %a, %count
  %result = kernel.narrow %shifted : ui64
  kernel.return %result : ui64
}

// CHECK-LABEL: func @overflows_past_512_bits
// CHECK: arith.muli %{{.*}} : i768
// CHECK: cf.br ^{{.*}}(%c5900_i64
kernel.func @overflows_past_512_bits(%x: ui256, %y: ui8) -> i1 {
  %a = kernel.exact %x : ui256
  %b = kernel.exact %y : ui8
  %square = kernel.mul %a, %a
  %cube = kernel.mul %square, %a
  %less = kernel.cmp lt %cube, %b
  kernel.return %less : i1
}

// CHECK-LABEL: func @unused_division_still_fails
// CHECK-NOT: arith.div
// CHECK: cf.br ^{{.*}}(%c5901_i64
kernel.func @unused_division_still_fails(%x: si64) {
  %a = kernel.exact %x : si64
  %unused = kernel.floor_div %a, %a
  kernel.return
}
