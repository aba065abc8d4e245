// RUN: sbf-opt %s --split-input-file --verify-diagnostics

// expected-error @+1 {{cannot take or return '!kernel.int'}}
kernel.func @f(%x: !kernel.int) { kernel.return }

// -----
// expected-error @+1 {{does not follow from its signature}}
kernel.func @f(%x: ui8) attributes {signature = (tuple<ui8, ui8>) -> ()} { kernel.return }

// -----
// expected-error @+1 {{one name for each parameter}}
kernel.func @f(%x: ui8) attributes {parameter_names = ["a", "b"]} { kernel.return }

// -----
// expected-error @+1 {{returns one ui64 or nothing}}
kernel.func @f(%x: ui8) -> ui8 attributes {entry} { kernel.return %x : ui8 }

// -----
// expected-error @+1 {{does not match the function's result types}}
kernel.func @f(%x: ui8) -> ui16 { kernel.return %x : ui8 }

// -----
kernel.func @f() {
  // expected-error @+1 {{'g' is not a kernel that can be called}}
  kernel.call @g() : () -> ()
  kernel.return
}

// -----
kernel.func @f(%x: ui8) {
  // expected-error @+1 {{does not match the callee's type}}
  kernel.call @f() : () -> ()
  kernel.return
}

// -----
kernel.func @f() {
  // expected-error @+1 {{the code 0 means success}}
  kernel.fail <"Fine", 0, "">
}

// -----
kernel.func @f() {
  %wide = arith.constant 0 : i513
  // expected-error @+1 {{takes 1 to 512 bits}}
  %x = kernel.from_machine %wide : i513
  kernel.return
}

// -----
kernel.func @f() {
  // expected-error @+1 {{contents that do not fit its type}}
  %t = kernel.table([1, 256]) : !kernel.ref<!kernel.array<2, ui8>>
  kernel.return
}

// -----
kernel.func @f(%p: !kernel.ref<tuple<ui8>>) {
  // expected-error @+1 {{there is no such field}}
  %x = kernel.field %p[1] : !kernel.ref<tuple<ui8>>
  kernel.return
}

// -----
kernel.func @f(%p: !kernel.ref<ui8>) {
  %i = kernel.constant 0
  // expected-error @+1 {{only an array or a vector has elements}}
  %x = kernel.element %p[%i] : !kernel.ref<ui8>
  kernel.return
}

// -----
kernel.func @f(%p: !kernel.ref<!kernel.array<2, ui8>>, %x: ui16) {
  // expected-error @+1 {{needs an array and one of its elements}}
  kernel.fill %p, %x : !kernel.ref<!kernel.array<2, ui8>>, ui16
  kernel.return
}

// -----
// expected-error @+1 {{'!kernel.int' cannot be stored}}
!bad = !kernel.array<2, !kernel.int>

// -----
// expected-error @+1 {{'ui24' cannot be stored}}
!bad = !kernel.struct<"S", x: ui24>

// -----
// expected-error @+1 {{takes 4 GiB or more}}
!bad = !kernel.ref<!kernel.array<4611686018427387904, ui64>>
