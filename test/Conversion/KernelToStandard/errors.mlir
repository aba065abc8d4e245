// RUN: sbf-opt %s --split-input-file --verify-diagnostics --convert-kernel-to-standard

// expected-error @+1 {{must go through kernel-expand and kernel-simplify first}}
kernel.func @unexpanded() { kernel.return }

// -----
kernel.func @even() attributes {expanded} {
  kernel.call @odd() : () -> ()
  kernel.return
}
kernel.func @odd() attributes {expanded} {
  // expected-error @+1 {{this call makes 'even' recursive}}
  kernel.call @even() : () -> ()
  kernel.return
}

// -----
kernel.func @unbounded(%more: i1) -> i1 attributes {expanded} {
  %three = kernel.constant 3
  cf.br ^loop(%three : !kernel.int)
// expected-error @+1 {{cannot tell how large 'value' grows in this loop; give it a type annotation}}
^loop(%x: !kernel.int):
  %next = kernel.add %x, %three
  cf.cond_br %more, ^loop(%next : !kernel.int), ^done
^done:
  %small = kernel.fits %x in ui8
  kernel.return %small : i1
}

// -----
kernel.func @other_branch(%word: i64) attributes {expanded} {
  // expected-error @+1 {{cannot be lowered as part of a kernel}}
  cf.switch %word : i64, [default: ^done]
^done:
  kernel.return
}

// -----
kernel.func @other_op(%x: ui8) attributes {expanded} {
  // expected-error @+1 {{cannot take or give the types of a kernel}}
  %y = builtin.unrealized_conversion_cast %x : ui8 to i8
  kernel.return
}
