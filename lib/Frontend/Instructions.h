//===- Instructions.h - A program's instructions and accounts ---*- C++ -*-===//

#ifndef SBF_LIB_FRONTEND_INSTRUCTIONS_H
#define SBF_LIB_FRONTEND_INSTRUCTIONS_H

#include "Types.h"

namespace sbf::frontend {

class ModuleBuilder;
struct Callee;

inline bool isInstruction(const Object &Function) {
  return Function.Data == "instruction" || Function.Data == "fallback";
}

/// The markers (sbf/markers.py) anywhere in an annotation.
llvm::SmallVector<const Object *> getMarkers(const Object &Annotation);

/// An instruction's parameter that is an account.
struct AccountParameter {
  /// The marker of this name, or null.
  const Object *find(llvm::StringRef Marker) const;
  bool isMutable() const { return find("Mut"); }
  /// Whether the instruction may be the account's first use.
  bool isCreated() const;
  bool mustSign() const;
  /// Whether it has fields.
  bool isTyped() const { return Ty->Elements.size() > NumHiddenFields; }

  /// Among all the parameters.
  unsigned Position;
  llvm::StringRef Name;
  const Node *Where;
  /// Without `| None`.
  const Type *Ty;
  /// Whether the caller can leave it out.
  bool IsOptional;
  llvm::SmallVector<const Object *> Markers;
};

/// Finds the accounts among an instruction's parameters, and checks them all.
void classifyParameters(Callee &Instruction, Reporter &Errors);

/// Adds the `kernel.program` that calls these instructions.
void declareProgram(ModuleBuilder &Module, mlir::ModuleOp Parent,
                    llvm::ArrayRef<const Callee *> Instructions);

} // namespace sbf::frontend

#endif // SBF_LIB_FRONTEND_INSTRUCTIONS_H
