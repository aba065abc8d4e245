// RUN: sbf-opt %s --kernel-to-sbf=opt=s | FileCheck %s
// RUN: sbf-opt %s --kernel-expand \
// RUN:   --convert-kernel-to-standard=pointer-bits=32 \
// RUN:   | FileCheck %s --check-prefix=NARROW

!key = !kernel.ref<!kernel.pubkey>

// CHECK-LABEL: func private @kernel.memcmp(%arg0: !llvm.ptr, %arg1: i128, %arg2: !llvm.ptr) -> (i64, i128)
// CHECK-SAME: linkage<internal>
// CHECK: "llvm.intr.memmove"(%arg2, %arg0, %c32_i64
// NARROW: "llvm.intr.memmove"(%arg2, %arg0, %c32_i32
kernel.func @memcmp(%key: !key, %x: ui128) -> (!key, ui128) {
  kernel.return %key, %x : !key, ui128
}

// CHECK-LABEL: func @entrypoint(%arg0: !llvm.ptr) -> i64
// CHECK: %[[RESULTS:.*]]:2 = call @kernel.memcmp
// CHECK: arith.cmpi eq, %[[RESULTS]]#0, %c0
// CHECK: llvm.call @memcmp
// CHECK: cf.br ^{{.*}}(%[[RESULTS]]#0
// NARROW-LABEL: func @entrypoint
// NARROW: llvm.call @memcmp({{.*}}) : (!llvm.ptr, !llvm.ptr, i32) -> i32
kernel.func @entrypoint(%input: !llvm.ptr) attributes {entry} {
  %key = kernel.ref_at %input : !key
  %amount = kernel.ref_at %input : !kernel.ref<ui128>
  %x = kernel.load %amount : !kernel.ref<ui128>
  %copy, %y = kernel.call @memcmp(%key, %x) : (!key, ui128) -> (!key, ui128)
  %a = kernel.bytes.view %key : !key
  %b = kernel.bytes.view %copy : !key
  %same = kernel.bytes.cmp le %a, %b
  kernel.check %same, <AssertionError>
  kernel.return
}
