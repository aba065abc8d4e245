// RUN: sbf-opt %s --kernel-build-entry=kernel=fixed | FileCheck %s --check-prefix=FIXED
// RUN: sbf-opt %s --kernel-build-entry=kernel=echo | FileCheck %s --check-prefix=ECHO
// RUN: not sbf-opt %s --kernel-build-entry=kernel=large 2>&1 | FileCheck %s --check-prefix=LARGE
// RUN: not sbf-opt %s --kernel-build-entry=kernel=raw 2>&1 | FileCheck %s --check-prefix=RAW
// RUN: not sbf-opt %s --kernel-build-entry=kernel=none 2>&1 | FileCheck %s --check-prefix=NONE

// FIXED: kernel.func @entrypoint(%{{.*}}: !llvm.ptr, %{{.*}}: !llvm.ptr) attributes {entry, kernel.wraps = @fixed}
// FIXED: kernel.constant 11
// FIXED: kernel.cmp eq
// FIXED-NEXT: <InvalidInstructionData>
// FIXED: cf.cond_br
// FIXED: kernel.fits %{{.*}} in i1
// FIXED-NEXT: <InvalidInstructionData>
// FIXED: kernel.call @fixed
// FIXED: kernel.store
// FIXED: sbf.sol_set_return_data
kernel.func @fixed(%x: ui64, %flags: !kernel.ref<!kernel.array<3, i1>>) -> ui64 {
  kernel.return %x : ui64
}

// ECHO: kernel.func @entrypoint
// ECHO: kernel.cmp ge
// ECHO: kernel.load %{{.*}} : !kernel.ref<ui32>
// ECHO: kernel.cmp eq
// ECHO: kernel.call @echo
// ECHO: <ReturnDataTooLarge>
kernel.func @echo(%data: !kernel.bytes) -> !kernel.bytes {
  kernel.return %data : !kernel.bytes
}

// LARGE: error: the result of 'large' takes 1025 bytes, but return data holds at most 1024
!large = !kernel.ref<!kernel.fixed_bytes<1025>>
kernel.func @large(%x: !large) -> !large { kernel.return %x : !large }

// RAW: error: 'raw' takes or returns a raw address
kernel.func @raw(%address: !llvm.ptr) { kernel.return }

// NONE: error: there is no kernel named 'none'
