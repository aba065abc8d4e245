// RUN: sbf-opt %s | sbf-opt | FileCheck %s --check-prefix=PRINTED
// RUN: sbf-opt %s --kernel-simplify --kernel-expand | FileCheck %s
// RUN: sbf-opt %s --kernel-to-legalized | FileCheck %s --check-prefix=LEGAL

// LEGAL: llvm.func
// LEGAL-NOT: vector<

!off = !kernel.struct<"Off">
!on = !kernel.struct<"On" c align 8, level: ui8 pad 7, since: ui64>
!state = !kernel.union<"State", [!off, !on]>
!names = !kernel.vector<list, 4, !kernel.vector<string, 8, ui8>>

// PRINTED: !kernel.union<"State", [{{.*}}<"Off">, {{.*}}<"On" c align 8, level: ui8 pad 7, since: ui64>]>
// CHECK-LABEL: @variants
kernel.func @variants(%new: !kernel.ref<!on>) -> ui64 {
  %state = kernel.alloc : !kernel.ref<!state>
  kernel.clear %state : !kernel.ref<!state>
  // CHECK: "llvm.intr.memmove"
  // CHECK: kernel.store %{{.*}} : !kernel.ref<ui8>
  // CHECK: "llvm.intr.memmove"
  kernel.choose %state in %state, %new
      : !kernel.ref<!state> in !kernel.ref<!state>, !kernel.ref<!on>
  // CHECK: kernel.load %{{.*}} : !kernel.ref<ui8>
  // CHECK: kernel.check %{{.*}}, <"AccountDidNotDeserialize"
  %tag = kernel.tag %state : !kernel.ref<!state>
  // CHECK: %[[ONE:.*]] = kernel.constant 1
  // CHECK: kernel.offset %{{.*}}, %[[ONE]]
  %on = kernel.payload %state[1] : !kernel.ref<!state>
  %since = kernel.field %on[1] : !kernel.ref<!on>
  %result = kernel.load %since : !kernel.ref<ui64>
  kernel.return %result : ui64
}

// The loop carries the item's offset beside its index, and has no inner loop.
// CHECK-LABEL: @walk
// CHECK: ^bb1(%{{[0-9]+}}: !kernel.int, %{{[0-9]+}}: !kernel.int):
// CHECK-NOT: {{^ *\^bb[0-9]+\(}}
kernel.func @walk(%names: !kernel.ref<!names>) {
  %zero = kernel.constant 0
  %one = kernel.constant 1
  cf.br ^next(%zero : !kernel.int)
^next(%index: !kernel.int):
  %name = kernel.element %names[%index] : !kernel.ref<!names>
  %text = kernel.contents %name : !kernel.ref<!kernel.vector<string, 8, ui8>>
  kernel.log %text
  %after = kernel.add %index, %one
  cf.br ^next(%after : !kernel.int)
}

// PRINTED: !kernel.array<4, f32, lanes true>
// CHECK-LABEL: @lanes
kernel.func @lanes(%ref: !kernel.ref<!kernel.array<4, f32, lanes true>>, %given: ui8) {
  %address = kernel.address_of %ref : !kernel.ref<!kernel.array<4, f32, lanes true>>
  %some = kernel.exact %given : ui8
  %three = kernel.constant 3
  // CHECK: llvm.load %{{.*}} -> vector<3xf32>
  // CHECK: llvm.shufflevector %{{.*}} [0, 1, 2, 3] : vector<3xf32>
  %first = kernel.load_lanes %address, %three : vector<4xf32>
  // CHECK: llvm.canonicalize
  // CHECK: llvm.intr.masked.store
  kernel.store_lanes %address, %some, %first : vector<4xf32>
  // CHECK: llvm.intr.masked.load
  %second = kernel.load_lanes %address, %some : vector<4xf32>
  // CHECK: llvm.store %{{.*}} : vector<3xf32>, !llvm.ptr
  kernel.store_lanes %address, %three, %second : vector<4xf32>
  kernel.return
}
