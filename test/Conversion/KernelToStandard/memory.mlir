// RUN: sbf-opt %s --kernel-to-sbf=opt=s | FileCheck %s

!entry = !kernel.struct<"Entry", live: i1, amount: si16>
!entries = !kernel.ref<!kernel.array<256, !entry>>

// CHECK-LABEL: func @packed_and_in_bounds
// CHECK-NOT: cf.cond_br
// CHECK: arith.muli %arg1, %c3_i64
// CHECK: llvm.getelementptr %{{.*}}[%c1_i64]
// CHECK: llvm.load %{{.*}} {alignment = 1 : i64} : !llvm.ptr -> i16
// CHECK: arith.extsi
kernel.func @packed_and_in_bounds(%all: !entries, %i: ui8) -> si16 {
  %index = kernel.exact %i : ui8
  %entry = kernel.element %all[%index] : !entries
  %field = kernel.field %entry[1] : !kernel.ref<!entry>
  %amount = kernel.load %field : !kernel.ref<si16>
  kernel.return %amount : si16
}

// CHECK-LABEL: func @bytes_in_the_frame
// CHECK: llvm.alloca %{{.*}} x !llvm.array<10 x i8>
// CHECK-NOT: malloc
// CHECK: sbf.sol_log_
kernel.func @bytes_in_the_frame(%x: ui64) {
  %a = kernel.exact %x : ui64
  %label = kernel.bytes.constant "x="
  %number = kernel.to_bytes %a, 8
  %text = kernel.bytes.concat %label, %number
  kernel.log %text
  kernel.return
}

// CHECK-LABEL: func @returned_bytes_on_the_heap
// CHECK: llvm.call @malloc
// CHECK: llvm.intr.bswap
// CHECK: cf.br ^{{.*}}(%c5905_i64
kernel.func @returned_bytes_on_the_heap(%x: ui64) -> !kernel.bytes {
  %a = kernel.exact %x : ui64
  %number = kernel.to_bytes %a, 8 big
  kernel.return %number : !kernel.bytes
}

// CHECK-LABEL: func @short_bytes_are_compared_in_words
// CHECK-COUNT-2: llvm.load %{{.*}} -> i64
// CHECK-COUNT-2: llvm.load %{{.*}} -> i16
// CHECK-NOT: memcmp
kernel.func @short_bytes_are_compared_in_words(%data: !kernel.bytes) -> i1 {
  %expected = kernel.bytes.constant "0123456789"
  %same = kernel.bytes.cmp eq %data, %expected
  kernel.return %same : i1
}

// CHECK: llvm.mlir.global private unnamed_addr constant @{{.*}}("\01\FE\FF")
// CHECK-NOT: llvm.mlir.global
kernel.func @equal_tables_are_one(%to: !kernel.ref<!entry>) {
  %0 = kernel.table([true, -2]) : !kernel.ref<!entry>
  %1 = kernel.table([1, -2 : si8]) : !kernel.ref<!entry>
  kernel.copy %to, %0 : !kernel.ref<!entry>
  kernel.copy %to, %1 : !kernel.ref<!entry>
  kernel.return
}
