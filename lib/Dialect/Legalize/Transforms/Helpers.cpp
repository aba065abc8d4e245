//===- Helpers.cpp - Imports helper functions on demand -------------------===//

#include "Dialect/Legalize/Transforms/Helpers.h"

#include "LLVMBridge/LLVMBridge.h"
#include "llvm/IR/LLVMContext.h"
#include "llvm/IR/Module.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Support/SourceMgr.h"

using namespace mlir;
using namespace sbf::legalize;

using OwningFunction = OwningOpRef<LLVM::LLVMFuncOp>;

/// Reads only the one function, which may call others in its file.
static OwningFunction readBitcode(RuleBook &Book, HelpersOp Helpers,
                                  StringRef Name) {
  auto Fail = [&](const Twine &Problem) {
    emitError(Helpers.getLoc()) << "cannot import @" << Name << " from "
                                << Helpers.getFile() << ": " << Problem;
    return nullptr;
  };
  std::string Path = findFile(Helpers.getFile(), Helpers.getLoc(), "");
  if (Path.empty())
    return Fail("there is no such file");
  llvm::LLVMContext Context;
  llvm::SMDiagnostic Problem;
  std::unique_ptr<llvm::Module> Source =
      llvm::getLazyIRFileModule(Path, Problem, Context);
  if (!Source)
    return Fail(Problem.getMessage());
  llvm::Function *Wanted = Source->getFunction(Name);
  if (!Wanted || Wanted->isDeclaration())
    return Fail("it is not defined there");
  for (llvm::Function &Other : *Source)
    if (&Other != Wanted)
      Other.deleteBody();
  if (llvm::Error Problem = Source->materializeAll())
    return Fail(llvm::toString(std::move(Problem)));
  for (llvm::Function &Other : llvm::make_early_inc_range(*Source))
    if (&Other != Wanted && Other.use_empty())
      Other.eraseFromParent();
  for (llvm::Function &Callee : *Source)
    if (!Callee.isIntrinsic())
      Book.addHelper(Callee.getName(), Helpers);
  if (llvm::any_of(Source->globals(), [](auto &G) { return !G.use_empty(); }))
    return Fail("a helper cannot use global data");

  // A helper serves every target, whichever clang took it to be for.
  Wanted->removeFnAttr("target-cpu");
  Wanted->removeFnAttr("target-features");

  OwningOpRef<ModuleOp> Imported =
      sbf::importFromLLVM(std::move(Source), *Helpers.getContext());
  if (!Imported)
    return nullptr;
  auto Function = Imported->lookupSymbol<LLVM::LLVMFuncOp>(Name);
  Function->remove();
  return Function;
}

static OwningFunction readHelper(RuleBook &Book, Operation *Helper,
                                 StringRef Name) {
  auto Helpers = dyn_cast<HelpersOp>(Helper);
  OwningFunction Function =
      Helpers ? readBitcode(Book, Helpers, Name)
              : OwningFunction(cast<LLVM::LLVMFuncOp>(Helper->clone()));
  if (Function && !Function->isExternal()) {
    Function->setLinkage(LLVM::Linkage::Internal);
    Function->setVisibility_(LLVM::Visibility::Default);
    Function->setDsoLocal(true);
  }
  return Function;
}

LogicalResult sbf::legalize::importHelpers(
    RuleBook &Book, ModuleOp Module,
    function_ref<LogicalResult(LLVM::LLVMFuncOp)> Prepare) {
  SymbolTable Symbols(Module);
  llvm::DenseSet<Operation *> Imported;
  // Helpers are added at the end, and so are visited in their turn.
  for (auto Function : Module.getOps<LLVM::LLVMFuncOp>()) {
    for (auto Call : Function.getBody().getOps<LLVM::CallOp>()) {
      std::optional<StringRef> Name = Call.getCallee();
      if (!Name)
        continue;
      Operation *Callee = Symbols.lookup(*Name);
      if (Callee && !Imported.contains(Callee))
        continue;
      if (!Book.lookup(Call).Helper)
        Book.loadAllSets();
      Operation *Helper = Book.lookup(Call).Helper;
      if (!Helper)
        return emitError(Call.getLoc())
               << "the helper @" << Function.getName() << " calls @" << *Name
               << ", which no rule file names as a helper";
      if (!Callee) {
        Callee = readHelper(Book, Helper, *Name).release();
        if (!Callee)
          return failure();
        Symbols.insert(Callee);
        Imported.insert(Callee);
        if (failed(Prepare(cast<LLVM::LLVMFuncOp>(Callee))))
          return emitError(Helper->getLoc())
                 << "the helper @" << *Name << " cannot be made legal";
      }
      LLVM::LLVMFunctionType Has =
          cast<LLVM::LLVMFuncOp>(Callee).getFunctionType();
      if (Has != Call.getCalleeFunctionType())
        return emitError(Helper->getLoc())
               << "@" << *Name << " is " << Has << ", but a rule uses it as "
               << Call.getCalleeFunctionType();
    }
  }
  return success();
}
