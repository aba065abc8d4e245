//===- Attributes.h - How foreign functions are marked in IR ----*- C++ -*-===//

#ifndef SBF_FOREIGN_ATTRIBUTES_H
#define SBF_FOREIGN_ATTRIBUTES_H

#include "llvm/ADT/StringRef.h"

namespace sbf::foreign {

// On an `llvm.func` that stands for a function of C, until `sbf-call-c`.
/// The function's symbol.
constexpr llvm::StringLiteral SymbolAttr = "kernel.extern";
/// Its signature, in the kernel dialect's types, with `index` for `size_t`.
constexpr llvm::StringLiteral SignatureAttr = "kernel.c_type";

/// On the LLVM function that `sbf-call-c` makes of it: a `Role` for the result
/// of the one call in it, and then for each argument.
constexpr llvm::StringLiteral RolesAttr = "sbf-roles";

/// How closely a value must match the type that the callee is defined with.
enum Role : char {
  /// A number or a pointer has one type.
  Exact = 'e',
  /// A bool or an enum is an integer of any width.
  Tag = 't',
  /// A part of a struct has any type that takes the same registers.
  Piece = 'p',
};

// On the declaration of an LLVM function whose body the author wrote in IR.
constexpr llvm::StringLiteral BodyAttr = "sbf-body";
/// The name that the body knows the function by, and then those of its
/// parameters, with spaces between.
constexpr llvm::StringLiteral NamesAttr = "sbf-names";
// Where the body starts. Its last line is `EndLineAttr` if it is written out.
constexpr llvm::StringLiteral FileAttr = "sbf-file", LineAttr = "sbf-line",
                              ColumnAttr = "sbf-column",
                              EndLineAttr = "sbf-end-line";

} // namespace sbf::foreign

#endif // SBF_FOREIGN_ATTRIBUTES_H
