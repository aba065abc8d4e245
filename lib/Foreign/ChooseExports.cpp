//===- ChooseExports.cpp - Keep the kernels that other inputs call --------===//
//
// On chain a kernel has a symbol only if another input leaves that undefined,
// so that its name may be any that C or the C library also uses.
//
//===----------------------------------------------------------------------===//

#include "Dialect/Kernel/IR/Exports.h"
#include "Foreign/Attributes.h"
#include "Foreign/Foreign.h"
#include "LLVMBridge/LLVMBridge.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/Module.h"

using namespace mlir;
using namespace sbf;

bool foreign::isInCLibrary(StringRef Name) {
  static const llvm::TargetLibraryInfoImpl Library(
      llvm::Triple("x86_64-linux-gnu"));
  static constexpr StringLiteral Others[] = {
      "alloca",  "carg",        "cimag",  "clog",  "conj",   "creal",
      "div",     "drem",        "finite", "gamma", "index",  "isinf",
      "isnan",   "j0",          "j1",     "jn",    "lgamma", "llrint",
      "llround", "lrint",       "lround", "rand",  "rindex", "scalb",
      "signbit", "significand", "time",   "y0",    "y1",     "yn"};
  llvm::LibFunc Found;
  return Library.getLibFunc(Name, Found) || llvm::is_contained(Others, Name);
}

static bool hasSignatureOf(kernel::FuncOp Export, const llvm::Function &InC) {
  size_t Count = 0;
  for (Type T : llvm::concat<const Type>(Export.getArgumentTypes(),
                                         Export.getResultTypes()))
    Count += kernel::getPassing(T) == kernel::Passing::Span ? 2 : 1;
  return InC.arg_size() == Count && InC.getReturnType()->isIntegerTy(64);
}

static FailureOr<bool>
isCalled(kernel::FuncOp Export,
         ArrayRef<std::unique_ptr<llvm::Module>> Compiled,
         const llvm::StringSet<> &Undefined) {
  StringRef Name = kernel::getExportName(Export);
  SmallVector<const llvm::Function *> Declared;
  for (const std::unique_ptr<llvm::Module> &Each : Compiled) {
    const llvm::Function *Found = Each->getFunction(Name);
    if (Found && Found->isDeclaration())
      Declared.push_back(Found);
    else if (Found && !Found->hasLocalLinkage())
      return false;
  }
  for (const llvm::Function *InC : Declared) {
    if (hasSignatureOf(Export, *InC))
      continue;
    if (foreign::isInCLibrary(Name))
      return false;
    InFlightDiagnostic Error =
        emitError(findUse(*InC->getParent(), Name, *Export.getContext()))
        << "this is not how the kernel '" << Name
        << "' is called; it returns an error code, and its result through a "
           "last parameter, as '--emit header' shows";
    Error.attachNote(Export.getLoc()) << "the kernel is here";
    return failure();
  }
  return !Declared.empty() ||
         (Undefined.contains(Name) && !foreign::isInCLibrary(Name));
}

LogicalResult
foreign::chooseExports(ArrayRef<ModuleOp> Modules,
                       ArrayRef<std::unique_ptr<llvm::Module>> Compiled,
                       ArrayRef<std::string> Imports) {
  for (ModuleOp Module : Modules) {
    SmallVector<kernel::FuncOp> Exports = kernel::getExports(Module);
    if (Exports.empty())
      continue;
    llvm::StringSet<> Undefined(llvm::from_range, Imports);
    for (ModuleOp Other : Modules)
      for (auto Function : Other.getOps<FunctionOpInterface>()) {
        auto Symbol = Function->getAttrOfType<StringAttr>(SymbolAttr);
        if (Other != Module && Function.isExternal())
          Undefined.insert(Symbol ? Symbol.getValue() : Function.getName());
      }
    for (auto Kernel : Module.getOps<kernel::FuncOp>())
      if (!Kernel.getEntry() && !kernel::isExport(Kernel))
        Kernel.setPrivate();
    for (kernel::FuncOp Export : Exports) {
      FailureOr<bool> IsCalled = isCalled(Export, Compiled, Undefined);
      if (failed(IsCalled))
        return failure();
      if (!*IsCalled)
        Export.erase();
    }
  }
  return success();
}
