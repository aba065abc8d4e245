// RUN: sbf-opt %s --kernel-to-sbf | FileCheck %s
// RUN: sbf-opt %s --kernel-to-sbf=opt=s | FileCheck %s --check-prefix=SMALL

// SMALL-NOT: with.overflow

// CHECK-LABEL: func @factors_are_tried_as_words
// CHECK: llvm.intr.umul.with.overflow"(%arg0, %arg1) : (i64, i64)
// CHECK: cf.cond_br %{{.*}} weights([16, 1]), ^{{.*}}, ^[[FULL:bb[0-9]+]]
// CHECK: arith.muli %{{.*}} : i128
// CHECK: arith.divui %{{.*}} : i128
// CHECK: ^[[FULL]]:
// CHECK: arith.muli %{{.*}} : i192
// CHECK: arith.divui %{{.*}} : i192
// CHECK: llvm.store
// CHECK-NOT: llvm.store
kernel.func @factors_are_tried_as_words(%x: ui64, %y: ui64, %z: ui64, %to: !kernel.ref<ui64>) {
  %a = kernel.exact %x : ui64
  %b = kernel.exact %y : ui64
  %c = kernel.exact %z : ui64
  %two = kernel.mul %a, %b
  %three = kernel.mul %two, %c
  %quotient = kernel.floor_div %three, %b
  %result = kernel.narrow %quotient : ui64
  kernel.store %to, %result : !kernel.ref<ui64>
  kernel.return
}

// CHECK-LABEL: func @fixed_point_is_not_tried
// CHECK-COUNT-1: arith.muli
// CHECK-NOT: arith.muli
kernel.func @fixed_point_is_not_tried(%x: ui64) -> ui256 {
  %a = kernel.exact %x : ui64
  %bits = kernel.constant 64
  %scaled = kernel.shl %a, %bits
  %product = kernel.mul %scaled, %a
  %result = kernel.narrow %product : ui256
  kernel.return %result : ui256
}
