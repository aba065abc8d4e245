// RUN: sbf-opt %s --split-input-file --legalize-apply --verify-diagnostics

llvm.func @no_rule() -> i64 {
  // expected-error @+1 {{the target v3 does not support 'llvm.readcyclecounter' on 'i64'}}
  %r = llvm.call_intrinsic "llvm.readcyclecounter"() : () -> i64
  llvm.return %r : i64
}

// -----

llvm.func @library(%x: f64) -> f64 {
  // expected-error @+1 {{this needs a maths library}}
  %r = llvm.intr.sin(%x) : (f64) -> f64
  llvm.return %r : f64
}

// -----

llvm.func @quadruple(%x: f128) -> f128 {
  // expected-error @+1 {{only floats of 16, 32 and 64 bits can be computed with}}
  %r = llvm.fadd %x, %x : f128
  llvm.return %r : f128
}

// -----

llvm.func @to_quadruple(%x: f64) -> f128 {
  // expected-error @+1 {{only floats of 16, 32 and 64 bits can be made}}
  %r = llvm.fpext %x : f64 to f128
  llvm.return %r : f128
}

// -----

llvm.func @enormous(%x: i64) {
  // expected-error @+1 {{integers of more than 65536 bits are not supported}}
  %r = llvm.zext %x : i64 to i70000
  llvm.return
}

// -----

llvm.func @long_product(%x: i65536) -> i65536 {
  // expected-error @+1 {{products of more than 4096 bits are not supported}}
  %r = llvm.mul %x, %x : i65536
  llvm.return %r : i65536
}
