// RUN: sbf-opt %s --legalize-apply --legalize-clean-up --legalize-verify | FileCheck %s

llvm.func @effect()
llvm.func @escape(!llvm.ptr)
llvm.func @memcmp(!llvm.ptr, !llvm.ptr, i64) -> i32

// CHECK-LABEL: llvm.func @sum_of_65_bits
// CHECK: %[[SUM:.*]] = llvm.add %arg0, %arg1
// CHECK-NEXT: %[[CARRY:.*]] = llvm.icmp "ult" %[[SUM]], %arg0
// CHECK-NEXT: llvm.cond_br %[[CARRY]], ^[[LARGE:.*]], ^
// CHECK-NOT: llvm.cond_br
// CHECK: llvm.call @effect
llvm.func @sum_of_65_bits(%a: i64, %b: i64) {
  %max = llvm.mlir.constant(18446744073709551615 : i65) : i65
  %x = llvm.zext %a : i64 to i65
  %y = llvm.zext %b : i64 to i65
  %sum = llvm.add %x, %y : i65
  %is_large = llvm.icmp "ugt" %sum, %max : i65
  llvm.cond_br %is_large, ^large, ^done
^large:
  llvm.call @effect() : () -> ()
  llvm.br ^done
^done:
  llvm.return
}

// The second words are loaded only if the first are equal.
// CHECK-LABEL: llvm.func @early_exit
// CHECK-COUNT-2: llvm.load
// CHECK-NEXT: llvm.icmp "eq"
// CHECK-NEXT: llvm.cond_br
// CHECK-COUNT-2: llvm.load
// CHECK-NEXT: llvm.icmp "eq"
// CHECK-NEXT: llvm.cond_br
llvm.func @early_exit(%a: !llvm.ptr, %b: !llvm.ptr) {
  %zero = llvm.mlir.constant(0 : i32) : i32
  %size = llvm.mlir.constant(16 : i64) : i64
  %order = llvm.call @memcmp(%a, %b, %size) : (!llvm.ptr, !llvm.ptr, i64) -> i32
  %is_equal = llvm.icmp "eq" %order, %zero : i32
  llvm.cond_br %is_equal, ^equal, ^done
^equal:
  llvm.call @effect() : () -> ()
  llvm.br ^done
^done:
  llvm.return
}

llvm.mlir.global private constant @key("0\01\00\00\00\00\00\00\00")

// CHECK-LABEL: llvm.func @constant_data
// CHECK-NEXT: %[[ONE:.*]] = llvm.mlir.constant(1 : i64)
// CHECK-NEXT: llvm.return %[[ONE]]
llvm.func @constant_data() -> i64 {
  %key = llvm.mlir.addressof @key : !llvm.ptr
  %second = llvm.getelementptr %key[1] : (!llvm.ptr) -> !llvm.ptr, i8
  %word = llvm.load %second : !llvm.ptr -> i64
  llvm.return %word : i64
}

// CHECK-LABEL: llvm.func @loads_stay_before_writes
// CHECK-COUNT-2: llvm.load
// CHECK: llvm.call @effect
llvm.func @loads_stay_before_writes(%p: !llvm.ptr, %b: i128) -> i1 {
  %a = llvm.load %p : !llvm.ptr -> i128
  llvm.call @effect() : () -> ()
  %is_equal = llvm.icmp "eq" %a, %b : i128
  llvm.return %is_equal : i1
}

// CHECK-LABEL: llvm.func @weights_are_unsigned
// CHECK: llvm.cond_br %{{.*}} weights([-2147483648, 1])
llvm.func @weights_are_unsigned(%a: i128, %b: i128) {
  %is_equal = llvm.icmp "eq" %a, %b : i128
  llvm.cond_br %is_equal weights([-2147483648, 0]), ^equal, ^done
^equal:
  llvm.call @effect() : () -> ()
  llvm.br ^done
^done:
  llvm.return
}

// CHECK-LABEL: llvm.func @branch_gives_range
// CHECK-NOT: llvm.and
// CHECK: llvm.return %arg0
llvm.func @branch_gives_range(%a: i64) -> i64 {
  %mask = llvm.mlir.constant(255 : i64) : i64
  %is_byte = llvm.icmp "ult" %a, %mask : i64
  llvm.cond_br %is_byte, ^byte, ^other
^byte:
  %masked = llvm.and %a, %mask : i64
  llvm.return %masked : i64
^other:
  llvm.return %mask : i64
}

// A speculated sum may wrap, and must not then divide by zero.
// CHECK-LABEL: llvm.func @flags_prove_nothing
// CHECK: llvm.icmp "eq"
// CHECK: llvm.udiv
llvm.func @flags_prove_nothing(%a: i64, %b: i64) -> i1 {
  %one = llvm.mlir.constant(1 : i64) : i64
  %next = llvm.add %b, %one overflow<nuw> : i64
  %r = "llvm.intr.umul.with.overflow"(%a, %next) : (i64, i64) -> !llvm.struct<(i64, i1)>
  %wraps = llvm.extractvalue %r[1] : !llvm.struct<(i64, i1)>
  llvm.return %wraps : i1
}

// CHECK-LABEL: llvm.func @unused_expansion
// CHECK-NEXT: llvm.return
llvm.func @unused_expansion(%a: i128, %b: i128) {
  %unused = llvm.sdiv %a, %b : i128
  llvm.return
}

// CHECK-LABEL: llvm.func @rewrites
// CHECK-DAG: %[[FIVE:.*]] = llvm.mlir.constant(5 : i64)
// CHECK-DAG: %[[MASK:.*]] = llvm.mlir.constant(96 : i64)
// CHECK: %[[REST:.*]] = llvm.urem %arg0, %arg1
// CHECK-NEXT: %[[UP:.*]] = llvm.shl %[[REST]], %[[FIVE]]
// CHECK-NEXT: %[[MASKED:.*]] = llvm.and %[[UP]], %[[MASK]]
// CHECK-NEXT: %[[DOWN:.*]] = llvm.lshr %[[MASKED]], %[[FIVE]]
// CHECK-NEXT: llvm.return %[[DOWN]]
llvm.func @rewrites(%a: i64, %b: i64) -> i64 {
  %two = llvm.mlir.constant(2 : i64) : i64
  %three = llvm.mlir.constant(3 : i64) : i64
  %first = llvm.mlir.constant(0x1e0 : i64) : i64
  %second = llvm.mlir.constant(0x260 : i64) : i64
  %quotient = llvm.udiv %a, %b : i64
  %multiple = llvm.mul %b, %quotient : i64
  %0 = llvm.sub %a, %multiple : i64
  %1 = llvm.shl %0, %two : i64
  %2 = llvm.shl %1, %three : i64
  %3 = llvm.and %2, %first : i64
  %4 = llvm.and %3, %second : i64
  %5 = llvm.lshr %4, %two : i64
  %6 = llvm.lshr %5, %three : i64
  llvm.return %6 : i64
}

// CHECK-LABEL: llvm.func @slot_is_promoted
// CHECK-NOT: llvm.alloca
// CHECK: llvm.store %arg1, %arg0
// CHECK: llvm.store %arg2
llvm.func @slot_is_promoted(%to: !llvm.ptr, %x: i128) {
  %size = llvm.mlir.constant(16 : i64) : i64
  %slot = llvm.alloca %size x i8 : (i64) -> !llvm.ptr
  llvm.store %x, %slot : i128, !llvm.ptr
  "llvm.intr.memcpy"(%to, %slot, %size) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i64) -> ()
  llvm.return
}

// The first two share; the third is in use with the second; the last escapes.
// CHECK-LABEL: llvm.func @slots_overlap
// CHECK-COUNT-3: llvm.alloca
// CHECK-NOT: llvm.alloca
// CHECK: sbf.sol_log_pubkey %[[SHARED:.*]]
// CHECK-NEXT: sbf.sol_memset_ %[[SHARED]],
// CHECK-NEXT: sbf.sol_memmove_ %{{.*}}, %[[SHARED]],
llvm.func @slots_overlap(%byte: i64) {
  %size = llvm.mlir.constant(32 : i64) : i64
  %first = llvm.alloca %size x i8 : (i64) -> !llvm.ptr
  %second = llvm.alloca %size x i16 : (i64) -> !llvm.ptr
  %third = llvm.alloca %size x i8 : (i64) -> !llvm.ptr
  %last = llvm.alloca %size x i8 : (i64) -> !llvm.ptr
  sbf.sol_log_pubkey %first
  sbf.sol_memset_ %second, %byte, %size
  sbf.sol_memmove_ %third, %second, %size
  llvm.call @escape(%last) : (!llvm.ptr) -> ()
  llvm.return
}

// CHECK-LABEL: llvm.func @slots_in_a_loop_stay_apart
// CHECK-COUNT-2: llvm.alloca
llvm.func @slots_in_a_loop_stay_apart() {
  %size = llvm.mlir.constant(32 : i64) : i64
  %first = llvm.alloca %size x i8 : (i64) -> !llvm.ptr
  %second = llvm.alloca %size x i8 : (i64) -> !llvm.ptr
  llvm.br ^loop
^loop:
  sbf.sol_log_pubkey %first
  sbf.sol_log_pubkey %second
  llvm.br ^loop
}
