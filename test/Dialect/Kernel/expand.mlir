// RUN: sbf-opt %s --kernel-expand | FileCheck %s

// CHECK-LABEL: @checks_come_first
// CHECK-SAME: attributes {expanded}
kernel.func @checks_come_first(%x: si8, %array: !kernel.ref<!kernel.array<4, ui8>>) {
  %a = kernel.exact %x : si8
  // CHECK: kernel.cmp ne
  // CHECK-NEXT: kernel.check %{{.*}}, <ZeroDivisionError>
  // CHECK-NEXT: kernel.mod
  %0 = kernel.mod %a, %a
  // CHECK: kernel.cmp ge
  // CHECK-NEXT: kernel.check %{{.*}}, <ValueError>
  // CHECK-NEXT: kernel.shl
  %1 = kernel.shl %a, %a
  // CHECK-NEXT: kernel.fits %{{.*}} in ui8
  // CHECK-NEXT: kernel.check %{{.*}}, <OverflowError>
  // CHECK-NEXT: kernel.narrow
  %2 = kernel.narrow %a : ui8
  // CHECK: kernel.check %{{.*}}, <ValueError>
  %3 = kernel.narrow %a : !kernel.enum<"E", ["A"]>
  // CHECK-COUNT-2: kernel.check %{{.*}}, <IndexError>
  // CHECK-NEXT: kernel.element
  %4 = kernel.element %array[%a] : !kernel.ref<!kernel.array<4, ui8>>
  // CHECK: kernel.constant -8388608
  // CHECK: kernel.constant 8388607
  // CHECK: kernel.check %{{.*}}, <OverflowError>
  // CHECK-NEXT: kernel.to_bytes
  %5 = kernel.to_bytes %a, 3 signed
  // CHECK: kernel.check %{{.*}}, <ValueError>
  // CHECK-NEXT: kernel.bytes.store
  kernel.bytes.store %array, %5 : !kernel.ref<!kernel.array<4, ui8>>
  kernel.return
}

// CHECK-LABEL: @compound_ops_go
kernel.func @compound_ops_go(%x: si8, %data: !kernel.bytes) {
  %a = kernel.exact %x : si8
  // CHECK-COUNT-2: <IndexError>
  // CHECK: kernel.load %{{.*}} : !kernel.ref<ui8>
  %0 = kernel.bytes.index %data[%a]
  // CHECK: kernel.bytes.at
  %1 = kernel.bytes.slice %data[%a : %0]
  // CHECK-COUNT-2: <ValueError>
  // CHECK: cf.cond_br
  // CHECK-COUNT-2: kernel.mod
  // CHECK-NOT: kernel.pow_mod
  %2 = kernel.pow_mod %a, %a, %0
  kernel.return
}
