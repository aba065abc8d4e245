// RUN: sbf-opt %s --kernel-to-sbf=opt=s | FileCheck %s

// CHECK-LABEL: func @stores_one_nan
// CHECK: %[[ONE:.*]] = llvm.call_intrinsic "llvm.canonicalize"(%arg1)
// CHECK: %[[STORED:.*]] = arith.bitcast %[[ONE]] : f32 to i32
// CHECK: llvm.store %[[STORED]], %arg0
kernel.func @stores_one_nan(%to: !kernel.ref<f32>, %x: f32) {
  kernel.store %to, %x : !kernel.ref<f32>
  kernel.return
}

// CHECK-LABEL: func @truncates_in_one_word
// CHECK-NOT: i128
// CHECK-NOT: i576
// CHECK: cf.br ^{{.*}}(%c5903_i64
// CHECK: cf.br ^{{.*}}(%c5900_i64
kernel.func @truncates_in_one_word(%x: f64) -> ui64 {
  %whole = kernel.from_float %x
  %result = kernel.narrow %whole : ui64
  kernel.return %result : ui64
}

// CHECK-LABEL: func @converts_words_only
// CHECK: arith.sitofp %{{.*}} : i64 to f64
// CHECK: arith.uitofp %{{.*}} : i64 to f64
kernel.func @converts_words_only(%x: si256) -> f64 {
  %whole = kernel.exact %x : si256
  %result = kernel.to_float %whole
  kernel.return %result : f64
}
