// RUN: sbf-opt %s | sbf-opt | FileCheck %s
// RUN: sbf-opt %s --mlir-print-op-generic | sbf-opt | FileCheck %s
// RUN: sbf-opt %s --kernel-to-sbf | FileCheck %s --check-prefix=LOWERED

// LOWERED-NOT: {{ |!}}kernel.{{[a-z_.]+}}{{ |<}}

!side = !kernel.enum<"Side", ["Bid", "Ask"]>
!order = !kernel.struct<"Order", side: !side, owner: !kernel.pubkey>
!pair = tuple<ui8, !kernel.fixed_bytes<2>>

// CHECK-LABEL: kernel.func @integers(%arg0: ui64, %arg1: si8, %arg2: i64) -> ui256
kernel.func @integers(%x: ui64, %y: si8, %word: i64) -> ui256 {
  // CHECK-NEXT: kernel.constant -340282366920938463463374607431768211456
  %big = kernel.constant -340282366920938463463374607431768211456
  // CHECK-NEXT: kernel.exact %arg0 : ui64
  %a = kernel.exact %x : ui64
  %b = kernel.exact %y : si8
  // CHECK: kernel.from_machine signed %arg2 : i64
  %c = kernel.from_machine signed %word : i64
  // CHECK-COUNT-6: = kernel.{{neg|invert|abs|bit_length|bit_count|isqrt}} %{{[0-9]+$}}
  %0 = kernel.neg %c
  %1 = kernel.invert %0
  %2 = kernel.abs %1
  %3 = kernel.bit_length %2
  %4 = kernel.bit_count %3
  %5 = kernel.isqrt %4
  // CHECK-COUNT-8: = kernel.{{add|sub|mul|and|or|xor|min|max}} %{{[0-9]+, %[0-9]+$}}
  %6 = kernel.add %5, %big
  %7 = kernel.sub %6, %a
  %8 = kernel.mul %7, %b
  %9 = kernel.and %8, %c
  %10 = kernel.or %9, %b
  %11 = kernel.xor %10, %a
  %12 = kernel.min %11, %b
  %13 = kernel.max %12, %c
  // CHECK-COUNT-7: = kernel.{{(floor|ceil|trunc)_div|mod|shl|shr|pow}} %{{[0-9]+, %[0-9]+$}}
  %14 = kernel.floor_div %13, %b
  %15 = kernel.ceil_div %14, %b
  %16 = kernel.trunc_div %15, %b
  %17 = kernel.mod %16, %b
  %18 = kernel.shl %17, %a
  %19 = kernel.shr %18, %a
  %20 = kernel.pow %19, %a
  // CHECK-NEXT: kernel.pow_mod %{{.*}}, %{{.*}}, %{{.*}}
  %21 = kernel.pow_mod %20, %a, %c
  // CHECK-NEXT: kernel.to_machine %{{.*}} : i32
  %low = kernel.to_machine %21 : i32
  // CHECK-NEXT: kernel.cmp le %
  %less = kernel.cmp le %a, %b
  // CHECK-NEXT: kernel.fits %{{.*}} in si16
  %fits = kernel.fits %a in si16
  // CHECK-NEXT: kernel.narrow %{{.*}} : ui256
  %result = kernel.narrow %21 : ui256
  // CHECK-NEXT: kernel.return %{{.*}} : ui256
  kernel.return %result : ui256
}

// CHECK-LABEL: kernel.func @storage(%arg0: !kernel.ref<!kernel.struct<"Order", side: !kernel.enum<"Side", ["Bid", "Ask"]>, owner: !kernel.pubkey>>
kernel.func @storage(%order: !kernel.ref<!order>, %i: ui8) {
  // CHECK-NEXT: kernel.alloc : !kernel.ref<!kernel.array<3, !kernel.struct
  %book = kernel.alloc : !kernel.ref<!kernel.array<3, !order>>
  // CHECK-NEXT: kernel.fill %0, %arg0
  kernel.fill %book, %order : !kernel.ref<!kernel.array<3, !order>>, !kernel.ref<!order>
  %index = kernel.exact %i : ui8
  // CHECK: kernel.element %0[%1]
  %slot = kernel.element %book[%index] : !kernel.ref<!kernel.array<3, !order>>
  // CHECK-NEXT: kernel.field %2[0]
  %field = kernel.field %slot[0] : !kernel.ref<!order>
  // CHECK-NEXT: kernel.load %3
  %side = kernel.load %field : !kernel.ref<!side>
  // CHECK-NEXT: kernel.store %3, %4
  kernel.store %field, %side : !kernel.ref<!side>
  // CHECK-NEXT: kernel.copy %arg0, %2
  kernel.copy %order, %slot : !kernel.ref<!order>
  // CHECK-NEXT: kernel.table([7, "ab"]) : !kernel.ref<tuple<ui8, !kernel.fixed_bytes<2>>>
  %table = kernel.table([7, "ab"]) : !kernel.ref<!pair>
  // CHECK-NEXT: kernel.address_of %5
  %start = kernel.address_of %table : !kernel.ref<!pair>
  // CHECK-NEXT: kernel.offset %6, %1
  %next = kernel.offset %start, %index
  // CHECK-NEXT: kernel.ref_at %7 : !kernel.ref<si8>
  %byte = kernel.ref_at %next : !kernel.ref<si8>
  kernel.return
}

// CHECK-LABEL: kernel.func @bytes
kernel.func @bytes(%key: !kernel.ref<!kernel.pubkey>, %raw: !llvm.ptr) -> i1 {
  // CHECK-NEXT: kernel.bytes.constant "seed"
  %seed = kernel.bytes.constant "seed"
  // CHECK-NEXT: kernel.bytes.view %arg0
  %view = kernel.bytes.view %key : !kernel.ref<!kernel.pubkey>
  // CHECK-NEXT: kernel.bytes.length %0
  %n = kernel.bytes.length %seed
  // CHECK-NEXT: kernel.bytes.index %1[%2]
  %byte = kernel.bytes.index %view[%n]
  // CHECK-NEXT: kernel.bytes.slice %1[%2 : %3]
  %part = kernel.bytes.slice %view[%n : %byte]
  // CHECK-NEXT: kernel.bytes.at %arg1, %3
  %at = kernel.bytes.at %raw, %byte
  // CHECK-NEXT: kernel.from_bytes %4 big signed
  %number = kernel.from_bytes %part big signed
  // CHECK-NEXT: kernel.to_bytes %6, 3 big
  %three = kernel.to_bytes %number, 3 big
  // CHECK-NEXT: kernel.bytes.concat %0, %5, %7
  %all = kernel.bytes.concat %seed, %at, %three
  // CHECK-NEXT: kernel.bytes.store %arg0, %8
  kernel.bytes.store %key, %all : !kernel.ref<!kernel.pubkey>
  // CHECK-NEXT: kernel.log %8
  kernel.log %all
  // CHECK-NEXT: kernel.bytes.cmp lt %8, %0
  %less = kernel.bytes.cmp lt %all, %seed
  kernel.return %less : i1
}

// CHECK-LABEL: kernel.func @errors
kernel.func @errors(%key: !kernel.ref<!kernel.pubkey>, %raw: !llvm.ptr) {
  // CHECK-NEXT: kernel.call @bytes(%arg0, %arg1)
  %ok = kernel.call @bytes(%key, %raw) : (!kernel.ref<!kernel.pubkey>, !llvm.ptr) -> i1
  // CHECK-NEXT: kernel.check %0, <AssertionError>
  kernel.check %ok, <AssertionError>
  // CHECK-NEXT: kernel.fail <"TooBig", 6000, "too big">
  kernel.fail <"TooBig", 6000, "too big">
}

// CHECK-LABEL: kernel.func @floats
kernel.func @floats(%to: !kernel.ref<f64>) {
  // CHECK-NEXT: kernel.table(1.500000e+00{{.*}}) : !kernel.ref<f64>
  %table = kernel.table(1.5) : !kernel.ref<f64>
  %x = kernel.load %table : !kernel.ref<f64>
  // CHECK: kernel.from_float %1
  %whole = kernel.from_float %x
  // CHECK-NEXT: kernel.to_float %2
  %rounded = kernel.to_float %whole
  kernel.store %to, %rounded : !kernel.ref<f64>
  kernel.return
}
