// RUN: sbf-opt %s --legalize-apply --legalize-verify | FileCheck %s --implicit-check-not=legalize. --implicit-check-not=i128
// RUN: sbf-opt %s --legalize-apply=target=v2 --legalize-verify=target=v2 | FileCheck %s --check-prefix=PQR
// RUN: sbf-opt %s --legalize-apply=trace -o /dev/null 2>&1 | FileCheck %s --check-prefix=TRACE

// CHECK-LABEL: llvm.func @signed_division
// CHECK-NOT: llvm.sdiv
// CHECK: llvm.udiv
// PQR-LABEL: llvm.func @signed_division
// PQR-NEXT: llvm.sdiv
llvm.func @signed_division(%a: i64, %b: i64) -> i64 {
  // TRACE: apply.mlir:[[#@LINE+1]]:8: remark: @sdiv_word replaces 'llvm.sdiv' of type '(i64, i64) -> i64'
  %r = llvm.sdiv %a, %b : i64
  llvm.return %r : i64
}

// CHECK-LABEL: llvm.func @pieces(%arg0: i64, %arg1: i64, %arg2: i8 {llvm.zeroext}, %arg3: i32) -> !llvm.struct<(i64, i1)>
llvm.func @pieces(%a: i128 {llvm.noundef}, %b: i8 {llvm.zeroext}, %c: f32) -> i65 {
  // CHECK: llvm.call @pieces(%arg0, %arg1, %arg2, %arg3)
  %r = llvm.call @pieces(%a, %b, %c) : (i128, i8, f32) -> i65
  llvm.br ^next(%r : i65)
  // CHECK: ^bb1(%{{.*}}: i64, %{{.*}}: i1):
^next(%x: i65):
  llvm.return %x : i65
}

// Only the low words are multiplied, and only once.
// PQR-LABEL: llvm.func @zero_words
// PQR-NOT: llvm.add
// PQR: sbf.umulh %arg0, %arg1
// PQR-NEXT: llvm.mul %arg0, %arg1
// PQR-NOT: llvm.mul
// PQR: llvm.return
llvm.func @zero_words(%a: i64, %b: i64) -> i256 {
  %x = llvm.zext %a : i64 to i256
  %y = llvm.zext %b : i64 to i256
  %r = llvm.mul %x, %y : i256
  llvm.return %r : i256
}

// CHECK-LABEL: llvm.func @carry_is_a_comparison
// CHECK-NEXT: %[[SUM:.*]] = llvm.add %arg0, %arg1 : i64
// CHECK-NEXT: llvm.icmp "ult" %[[SUM]], %arg0 : i64
llvm.func @carry_is_a_comparison(%a: i64, %b: i64) -> i1 {
  %r = "llvm.intr.uadd.with.overflow"(%a, %b) : (i64, i64) -> !llvm.struct<(i64, i1)>
  %wraps = llvm.extractvalue %r[1] : !llvm.struct<(i64, i1)>
  llvm.return %wraps : i1
}

// A slot stays static though a rule has split its block.
// CHECK-LABEL: llvm.func @static_slot
// CHECK: llvm.alloca
// CHECK: llvm.cond_br
llvm.func @static_slot(%a: i64, %b: i64) -> !llvm.ptr {
  %one = llvm.mlir.constant(1 : i64) : i64
  %r = llvm.srem %a, %b : i64
  %slot = llvm.alloca %one x i64 : (i64) -> !llvm.ptr
  llvm.store %r, %slot : i64, !llvm.ptr
  llvm.return %slot : !llvm.ptr
}

// CHECK-LABEL: llvm.func @stays_volatile
// CHECK-COUNT-2: llvm.load volatile
llvm.func @stays_volatile(%p: !llvm.ptr) {
  %unused = llvm.load volatile %p : !llvm.ptr -> i128
  llvm.return
}

// CHECK-LABEL: llvm.func @raw_memory
// CHECK-COUNT-2: llvm.load
// CHECK-COUNT-2: llvm.store
llvm.func @raw_memory(%p: !llvm.ptr) {
  %x = sbf.load %p[3] : i128
  sbf.store %x, %p[40] : i128
  llvm.return
}

// CHECK-LABEL: llvm.func @copies
// CHECK-COUNT-2: llvm.store %{{.*}} : i64, !llvm.ptr
// CHECK-NEXT: sbf.sol_memmove_
llvm.func @copies(%to: !llvm.ptr, %from: !llvm.ptr) {
  %short = llvm.mlir.constant(15 : i64) : i64
  %long = llvm.mlir.constant(64 : i64) : i64
  "llvm.intr.memcpy"(%to, %from, %short) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i64) -> ()
  "llvm.intr.memcpy"(%to, %from, %long) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i64) -> ()
  llvm.return
}

// CHECK-LABEL: llvm.func @trap
// CHECK-NEXT: llvm.intr.trap
llvm.func @trap() {
  llvm.intr.debugtrap
  llvm.return
}

// CHECK-LABEL: llvm.func @variadic
// CHECK-COUNT-2: llvm.va_arg %arg0 : (!llvm.ptr) -> i64
// CHECK-NEXT: llvm.va_arg %arg0 : (!llvm.ptr) -> i32
llvm.func @variadic(%list: !llvm.ptr) {
  %wide = llvm.va_arg %list : (!llvm.ptr) -> i128
  %float = llvm.va_arg %list : (!llvm.ptr) -> f32
  llvm.return
}

// CHECK-LABEL: llvm.func @hints
// CHECK-NEXT: %[[UNKNOWN:.*]] = llvm.mlir.constant(-1 : i64)
// CHECK-NEXT: llvm.store %[[UNKNOWN]], %arg0
// CHECK-NEXT: llvm.return
llvm.func @hints(%p: !llvm.ptr) {
  %no = "llvm.intr.is.constant"(%p) : (!llvm.ptr) -> i1
  %size = llvm.call_intrinsic "llvm.objectsize"(%p, %no, %no, %no) : (!llvm.ptr, i1, i1, i1) -> i64
  %same = llvm.intr.expect %size, %size : i64
  llvm.store %same, %p : i64, !llvm.ptr
  llvm.return
}

// CHECK-LABEL: llvm.func @frames
// CHECK: %[[SLOT:.*]] = llvm.alloca
// CHECK-NEXT: %[[NULL:.*]] = llvm.mlir.zero
// CHECK-NEXT: llvm.inline_asm {{.*}} %[[SLOT]], %[[NULL]]
llvm.func @frames() {
  %level = llvm.mlir.constant(0 : i32) : i32
  %frame = llvm.call_intrinsic "llvm.frameaddress.p0"(%level) : (i32) -> !llvm.ptr
  %caller = llvm.call_intrinsic "llvm.returnaddress"(%level) : (i32) -> !llvm.ptr
  %none = llvm.inline_asm has_side_effects "", "r,r" %frame, %caller : (!llvm.ptr, !llvm.ptr) -> !llvm.void
  llvm.return
}

// Only the helpers that are called are imported.
// CHECK-LABEL: llvm.func @helpers
// CHECK: llvm.call @__sbf_udiv_128_64
// CHECK-NOT: @__sbf_urem
// CHECK: llvm.func internal {{.*}}@__sbf_udiv_128_64
// CHECK-NOT: llvm.func
llvm.func @helpers(%a: i128, %b: i64) -> i128 {
  %y = llvm.zext %b : i64 to i128
  %r = llvm.udiv %a, %y : i128
  llvm.return %r : i128
}
