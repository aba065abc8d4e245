// RUN: sbf-opt %s | FileCheck %s --check-prefix=KEPT
// RUN: sbf-opt %s --kernel-build-program --kernel-simplify \
// RUN:   | FileCheck %s --implicit-check-not=kernel.unchecked

// KEPT: kernel.unchecked "unchecked.wrap"
// CHECK-LABEL: kernel.func @read
kernel.func @read(%state: !llvm.ptr) {
  kernel.unchecked "unchecked.wrap"
  kernel.return
}

// An earlier version is told from any other account only once a test has failed.
// CHECK-LABEL: kernel.func @entrypoint
// CHECK: AccountNotMigrated
// CHECK: AccountDiscriminatorMismatch
kernel.program "p" at "0123456789abcdef0123456789abcdef" {
  kernel.instruction "read" "r" calls @read {
    kernel.account "group.state" {discriminator = "v2", earlier = ["v1"], size = 10 : i32}
  }
}
