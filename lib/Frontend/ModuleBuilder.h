//===- ModuleBuilder.h - What the functions of a program share --*- C++ -*-===//

#ifndef SBF_LIB_FRONTEND_MODULEBUILDER_H
#define SBF_LIB_FRONTEND_MODULEBUILDER_H

#include "Aliasing.h"
#include "Frontend/Frontend.h"
#include "Value.h"
#include "llvm/ADT/StringSet.h"

#include <deque>

namespace sbf::frontend {

struct Parameter {
  llvm::StringRef Name;
  bool IsOptional = false;
  bool ByPosition = true;
  bool ByName = true;
};

/// A Python function with its types resolved.
struct Callee {
  const Object *Function = nullptr;
  /// The class through which a method was found.
  const Object *Class = nullptr;
  const Node *Definition = nullptr;
  /// These three are parallel. A class method's `cls` is not among them.
  llvm::SmallVector<Parameter> Parameters;
  llvm::SmallVector<const Type *> Types;
  llvm::SmallVector<const Object *> Defaults;
  const Type *Result = nullptr;
  /// Null for a syscall.
  kernel::FuncOp Op;
};

/// The `Number` of a function object.
enum MethodKind { InstanceMethod, StaticMethod, ClassMethod };

class ModuleBuilder {
public:
  ModuleBuilder(mlir::MLIRContext &Context, const Program &Input);
  mlir::OwningOpRef<mlir::ModuleOp> build();

  /// Declares a function, whose body is then translated in its turn. Gives null
  /// after an error.
  const Callee *getCallee(const Object &Function, const Object *Class,
                          mlir::Location Use);
  /// The name and code of an exception class. Null after an error.
  kernel::ErrorAttr getError(const Object &Class, mlir::Location Use);

  mlir::MLIRContext &Context;
  Reporter Errors;
  TypeTable Types;
  ValueArena Arena;
  /// Module-level values, each converted once for each declared type.
  llvm::DenseMap<std::pair<const Object *, const Type *>, Value> Constants;
  /// The layout and the contents of constant lists, by their items.
  llvm::DenseMap<std::pair<const Value *, uint64_t>, const Type *> Layouts;
  llvm::DenseMap<std::pair<const Value *, const Type *>, mlir::Attribute>
      Tables;

private:
  std::vector<const Object *> chooseRoots();
  void resolveSignature(Callee &Target);
  const Type *resolveAnnotation(const Object &Annotation, const Callee &Target,
                                mlir::Location Loc);
  void checkEntrypoint(const Callee &Target);
  void declare(Callee &Target);

  const Program &Input;
  mlir::OwningOpRef<mlir::ModuleOp> Module;
  /// In order of first use.
  std::deque<Callee> Callees;
  llvm::DenseMap<std::pair<const Object *, const Object *>, const Callee *>
      Declared;
  llvm::StringSet<> Symbols;
  std::vector<const Object *> OwnErrors;
};

} // namespace sbf::frontend

#endif // SBF_LIB_FRONTEND_MODULEBUILDER_H
