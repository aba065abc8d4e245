// RUN: sbf-opt %s --split-input-file --verify-diagnostics --kernel-build-program

kernel.func @f() { kernel.return }
kernel.program "p" at "PPPPPPPPPPPPPPPPPPPPPPPPPPPPPPPP" {
  // expected-error @+1 {{the discriminator of 'long' starts with that of 'short'}}
  kernel.instruction "long" "ab" calls @f {}
  kernel.instruction "short" "a" calls @f {}
}

// -----
kernel.program "p" at "PPPPPPPPPPPPPPPPPPPPPPPPPPPPPPPP" {
  kernel.account_type "a" : !kernel.struct<"A">
  // expected-error @+1 {{the discriminator of 'B' starts with that of 'A'}}
  kernel.account_type "a" : !kernel.struct<"B">
}

// -----
kernel.func @f() { kernel.return }
kernel.program "p" at "PPPPPPPPPPPPPPPPPPPPPPPPPPPPPPPP" {
  kernel.instruction "one" "" calls @f attributes {fallback} {}
  // expected-error @+1 {{only one fallback}}
  kernel.instruction "two" "" calls @f attributes {fallback} {}
}

// -----
kernel.func @f() { kernel.return }
kernel.program "p" at "PPPPPPPPPPPPPPPPPPPPPPPPPPPPPPPP" {
  // expected-error @+1 {{needs a handler that takes what it passes}}
  kernel.instruction "i" "a" calls @f {
    kernel.account "x"
  }
}

// -----
kernel.func @f(%x: !llvm.ptr) { kernel.return }
kernel.program "p" at "PPPPPPPPPPPPPPPPPPPPPPPPPPPPPPPP" {
  kernel.instruction "i" "a" calls @f {
    // expected-error @+1 {{distinct only from earlier accounts}}
    kernel.account "x" {distinct_from = array<i32: 0>}
  }
}

// -----
// expected-error @+1 {{cannot replace "Nothing"}}
kernel.program "p" at "PPPPPPPPPPPPPPPPPPPPPPPPPPPPPPPP" attributes {
    replaced_errors = {Nothing = #kernel.error<ValueError>}} {}

// -----
// expected-error @+1 {{padding needs a layout, and fields of fixed sizes}}
!bad = !kernel.struct<"S" c align 4, items: !kernel.vector<list, 2, ui8>>

// -----
// expected-error @+1 {{cannot have this capacity}}
!bad = !kernel.vector<option, 2, ui8>

// -----
// expected-error @+1 {{bytes and strings hold ui8}}
!bad = !kernel.vector<string, 2, ui16>

// -----
kernel.func @f(%data: !kernel.bytes) {
  // expected-error @+1 {{cannot read a '!kernel.int'}}
  %size = kernel.validate %data as !kernel.int, <ValueError>
  kernel.return
}
