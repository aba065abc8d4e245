//===- ModuleBuilder.h - What the functions of a program share --*- C++ -*-===//

#ifndef SBF_LIB_FRONTEND_MODULEBUILDER_H
#define SBF_LIB_FRONTEND_MODULEBUILDER_H

#include "Aliasing.h"
#include "Frontend/Frontend.h"
#include "Instructions.h"
#include "Value.h"
#include "llvm/ADT/StringSet.h"

#include <deque>

namespace sbf::frontend {

constexpr uint64_t FirstOwnErrorCode = 6000;

struct Parameter {
  llvm::StringRef Name;
  bool IsOptional = false;
  bool ByPosition = true;
  bool ByName = true;
};

/// A Python function with its types resolved.
struct Callee {
  bool isInstruction() const { return frontend::isInstruction(*Function); }
  /// The number of parameters if there is none of this name.
  size_t findParameter(llvm::StringRef Name) const;
  std::optional<unsigned> findRemaining() const;
  /// Empty unless it is a compute kernel.
  llvm::SmallVector<int32_t> getGroupSize() const;

  const Object *Function = nullptr;
  /// The class through which a method was found.
  const Object *Class = nullptr;
  const Node *Definition = nullptr;
  /// These four are parallel. A class method's `cls` is not among them.
  llvm::SmallVector<Parameter> Parameters;
  llvm::SmallVector<const Node *> Arguments;
  llvm::SmallVector<const Type *> Types;
  llvm::SmallVector<const Object *> Defaults;
  const Type *Result = nullptr;
  /// Null until it is first called without being expanded.
  kernel::FuncOp Op;
  bool IsLibrary = false;
  bool IsAlwaysExpanded = false;
  bool IsExport = false;

  // The positions of an instruction's parameters, by what they are.
  llvm::SmallVector<AccountParameter, 0> Accounts;
  llvm::SmallVector<unsigned> Data;
  std::optional<unsigned> RawData;
};

/// Whether it is marked `@extern` or `@llvm_ir`.
bool isForeign(const Object &Function);
/// Gives an export of a foreign function a type for each of its pointers.
void resolvePointers(Callee &Export, TypeTable &Types);
/// Puts the defaults of an export on its function, for the bindings.
void noteDefaults(const Callee &Export);

/// The `Number` of a function object.
enum MethodKind { InstanceMethod, StaticMethod, ClassMethod };

class ModuleBuilder {
public:
  ModuleBuilder(mlir::MLIRContext &Context, const Program &Input);
  mlir::OwningOpRef<mlir::ModuleOp> build();

  /// Gives null after an error.
  Callee *getCallee(const Object &Function, const Object *Class,
                    mlir::Location Use);
  /// Declares a function, whose body is then translated in its turn.
  kernel::FuncOp declare(Callee &Target);
  /// `Path` is a module's name, a dot and a name in it.
  const Object *findInLibrary(llvm::StringRef Path) const;
  /// The name and code of an exception class. Null after an error.
  kernel::ErrorAttr getError(const Object &Class, mlir::Location Use);

  bool namesVariables() const { return Input.NamesVariables; }

  mlir::MLIRContext &Context;
  const Program &Input;
  Reporter Errors;
  TypeTable Types;
  ValueArena Arena;
  /// Module-level values, each converted once for each declared type.
  llvm::DenseMap<std::pair<const Object *, const Type *>, Value> Constants;
  /// The layout and the contents of constant lists, by their items.
  llvm::DenseMap<std::pair<const Value *, uint64_t>, const Type *> Layouts;
  llvm::DenseMap<std::pair<const Value *, const Type *>, mlir::Attribute>
      Tables;
  /// What the body of each foreign function calls.
  llvm::DenseMap<const Callee *, mlir::LLVM::LLVMFuncOp> ForeignFunctions;

private:
  std::vector<const Object *> chooseRoots();
  void resolveSignature(Callee &Target);
  const Type *resolveAnnotation(const Object &Annotation, Callee &Target,
                                mlir::Location Loc, uint64_t TextCapacity);
  void checkEntrypoint(const Callee &Target);
  void checkComputeKernel(Callee &Target);
  bool isOutermost(const Object &Function) const;

  // In Exports.cpp.
  const Type *getExportedType(const Type *Declared);
  void declareExport(const Object &Function);
  void finishExports();
  void listTypes();

  mlir::OwningOpRef<mlir::ModuleOp> Module;
  std::deque<Callee> Callees;
  /// Those that have a function, in order of first use.
  std::vector<const Callee *> Defined;
  llvm::DenseMap<std::pair<const Object *, const Object *>, Callee *> Declared;
  llvm::MapVector<llvm::StringRef, const Callee *> Exported;
  /// A `str` that is passed as bytes are.
  std::optional<Type> ExportedText;
  llvm::StringSet<> Symbols;
  std::vector<const Object *> OwnErrors;
};

} // namespace sbf::frontend

#endif // SBF_LIB_FRONTEND_MODULEBUILDER_H
