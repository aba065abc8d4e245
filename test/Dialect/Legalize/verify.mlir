// RUN: sbf-opt %s --legalize-verify --verify-diagnostics

llvm.func @op(%a: i64) -> i64 {
  // expected-error @+1 {{the target v3 does not support 'llvm.sdiv' on 'i64'}}
  %r = llvm.sdiv %a, %a : i64
  llvm.return %r : i64
}

llvm.func @operand(%p: !llvm.ptr) {
  // expected-error @+1 {{the target v3 does not support 'llvm.load' on '!llvm.ptr', 'f32'}}
  %r = llvm.load %p : !llvm.ptr -> f32
  llvm.return
}

// expected-error @+1 {{the target v3 does not support the type 'i65' in @signature}}
llvm.func @signature(i65)

// expected-error @+1 {{'func.func' must first be lowered to the LLVM dialect}}
func.func private @not_lowered(i64)
