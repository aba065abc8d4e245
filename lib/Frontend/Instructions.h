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
  bool isMigrated() const {
    return find("migrate") || find("migrate_in_steps");
  }
  /// Whether it is None until the last of several calls.
  bool takesSteps() const {
    return find("init_in_steps") || find("migrate_in_steps");
  }
  bool mustSign() const;
  /// Whether it has fields.
  bool isTyped() const { return Ty->Elements.size() > NumHiddenFields; }

  /// The path of its group, with a dot after it; empty outside groups.
  llvm::StringRef getGroup() const {
    return llvm::StringRef(Name).take_front(Name.rfind('.') + 1);
  }
  /// Whether `Path` is this account, or leads into it.
  bool isRootOf(llvm::StringRef Path) const {
    return Path.consume_front(Name) && (Path.empty() || Path.front() == '.');
  }

  /// Among all the parameters. The accounts of a group share one.
  unsigned Position;
  /// As in "user", or in a group "pool.vault".
  std::string Name;
  const Node *Where;
  /// Without `| None`.
  const Type *Ty;
  /// Whether the caller can leave it out.
  bool IsOptional;
  llvm::SmallVector<const Object *> Markers;
};

/// Whether it is a NamedTuple of accounts, or of further groups.
bool isAccountGroup(const Type &Ty);

/// A path in a constraint of `Account`, from the instruction's parameters. Its
/// first name is looked for in the account's group, and then outwards.
std::string qualifyPath(const Callee &Instruction,
                        const AccountParameter &Account, llvm::StringRef Path);

/// Finds the accounts among an instruction's parameters, and checks them all.
void classifyParameters(Callee &Instruction, Reporter &Errors);

/// Refuses seeds with which a caller could reach another role's address.
void checkSeeds(llvm::ArrayRef<const Callee *> Instructions, Reporter &Errors);

/// Adds the `kernel.program` that calls these instructions.
void declareProgram(ModuleBuilder &Module, mlir::ModuleOp Parent,
                    llvm::ArrayRef<const Callee *> Instructions);

} // namespace sbf::frontend

#endif // SBF_LIB_FRONTEND_INSTRUCTIONS_H
