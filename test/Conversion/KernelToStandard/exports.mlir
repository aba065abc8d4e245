// RUN: sbf-opt %s --kernel-expand --convert-kernel-to-standard='pointer-bits=32 heap-in-frame' \
// RUN:   | FileCheck %s --implicit-check-not=malloc

// CHECK-LABEL: func private @kernel.twice(%arg0: !llvm.ptr, %arg1: i64, %arg2: !llvm.ptr)
kernel.func @twice(%data: !kernel.bytes) -> !kernel.bytes {
  %joined = kernel.bytes.concat %data, %data
  kernel.return %joined : !kernel.bytes
}

// CHECK-LABEL: func @join(%arg0: !llvm.ptr, %arg1: i32, %arg2: !llvm.ptr, %arg3: !llvm.ptr) -> i64
// CHECK: %[[HEAP:.*]] = llvm.alloca %{{.*}} x !llvm.array<32776 x i8>
// CHECK: call @kernel.twice(%arg0, %{{.*}}, %[[HEAP]])
kernel.func @join.export(%data: !kernel.bytes) -> !kernel.bytes attributes {kernel.export = "join"} {
  %joined = kernel.call @twice(%data) : (!kernel.bytes) -> !kernel.bytes
  kernel.return %joined : !kernel.bytes
}

// CHECK-LABEL: func @put(%arg0: i8, %arg1: !llvm.ptr, %arg2: !llvm.ptr {llvm.noalias}, %arg3: !llvm.ptr) -> i64
// CHECK-NOT: llvm.alloca
// CHECK: llvm.load %arg1 {{.*}} -> i128
// CHECK: llvm.store %arg0, %arg3
kernel.func @put(%small: si8, %wide: ui128, %cell: !kernel.ref<ui128> {kernel.changes}) -> si8
    attributes {kernel.export = "put"} {
  kernel.store %cell, %wide : !kernel.ref<ui128>
  kernel.return %small : si8
}
