// RUN: sbf-opt %s --split-input-file --verify-diagnostics --kernel-build-grids | FileCheck %s
// RUN: sbf-opt %s --split-input-file --verify-diagnostics --kernel-to-sbf | FileCheck %s --check-prefix=LOWERED

!cell = !kernel.ref<ui64>

// CHECK-LABEL: kernel.func private @swap.item
// CHECK-SAME: -> ui32 attributes {kernel.items = 4 : i32}
// CHECK-NOT: kernel.alloc
// CHECK: kernel.barrier {number = 1 : i32}
// CHECK-LABEL: kernel.func private @swap.group(
// CHECK: kernel.clear
// CHECK: kernel.item_state @swap.item
// CHECK: kernel.call @swap.item
// CHECK: kernel.check %{{.*}}, <RuntimeError>
// CHECK-LABEL: @swap.group.export
// CHECK-SAME: kernel.export = "swap_group"
// CHECK-LABEL: kernel.func @swap(
// CHECK-NOT: kernel.group_size
// CHECK: kernel.call @swap.group(

// Only the loaded word is kept, once for each item.
// LOWERED-LABEL: func private @kernel.swap.item
// LOWERED: cf.switch
// LOWERED-LABEL: func private @kernel.swap.group(
// LOWERED: llvm.alloca %{{.*}} x !llvm.array<32 x i8>
kernel.func @swap(%groups: ui32, %out: !cell)
    attributes {kernel.group_size = array<i32: 4>, kernel.export = "swap"} {
  %common = kernel.alloc : !cell
  kernel.share %common : !cell
  %before = kernel.load %common : !cell
  %item = kernel.local_id 0
  %group = kernel.group_id 0
  %sum = kernel.add %item, %group
  %own = kernel.narrow %sum : ui64
  kernel.store %common, %own : !cell
  kernel.barrier
  kernel.store %out, %before : !cell
  kernel.store %common, %own : !cell
  kernel.return
}

// CHECK-LABEL: kernel.func @scalar(%arg0: ui32) -> ui32 {
// CHECK-NEXT: kernel.return
kernel.func @scalar(%x: ui32) -> ui32 {
  kernel.return %x : ui32
}

// -----

// expected-error @below {{must take a ui32 for each axis first}}
kernel.func @one_count(%groups: ui32) attributes {kernel.group_size = array<i32: 2, 2>} {
  kernel.return
}

// -----

kernel.func @second_axis(%groups: ui32) attributes {kernel.group_size = array<i32: 2>} {
  // expected-error @below {{names an axis that the grid lacks}}
  %item = kernel.local_id 1
  kernel.return
}
