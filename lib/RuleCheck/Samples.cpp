//===- Samples.cpp - Reads samples.ll as any other input ------------------===//

#include "Samples.h"

#include "Dialect/Legalize/Transforms/RuleBook.h"
#include "LLVMBridge/LLVMBridge.h"
#include "Support/Resources.h"
#include "Target/SBF/SBF.h"
#include "llvm/IR/Module.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Target/TargetMachine.h"

using namespace mlir;
using namespace sbf::check;

std::unique_ptr<Samples> Samples::load(MLIRContext &Context) {
  std::string Path = getResourcePath("check/samples.ll");
  llvm::LLVMContext LLVM;
  llvm::SMDiagnostic Problem;
  std::unique_ptr<llvm::Module> Source = llvm::parseIRFile(Path, Problem, LLVM);
  if (!Source) {
    emitError(FileLineColLoc::get(&Context, Path,
                                  std::max(Problem.getLineNo(), 1), 1),
              Problem.getMessage());
    return nullptr;
  }
  initializeTarget();
  Source->setDataLayout(
      cantFail(createTargetMachine(getArchNames().back(),
                                   llvm::CodeGenOptLevel::None))
          ->createDataLayout());

  auto Loaded = std::make_unique<Samples>();
  Loaded->Module = importFromLLVM(std::move(Source), Context);
  if (!Loaded->Module)
    return nullptr;
  for (auto Function : Loaded->Module->getOps<LLVM::LLVMFuncOp>()) {
    for (Operation &Op : Function.getBody().getOps()) {
      if (isa<LLVM::ConstantOp, LLVM::ReturnOp>(Op))
        continue;
      StringRef Group = Function.getName();
      Sample Found{&Op, /*IsElementwise=*/Group != "others",
                   /*IsFlagged=*/Group == "flagged"};
      SmallString<32> Storage;
      Loaded->All.push_back(Found);
      Loaded->ByKey[legalize::getRuleKey(&Op, Storage)].push_back(Found);
    }
  }
  return Loaded;
}

ArrayRef<Sample> Samples::find(StringRef Key) const {
  auto Found = ByKey.find(Key);
  return Found == ByKey.end() ? ArrayRef<Sample>() : ArrayRef(Found->second);
}

bool Samples::isGeneric(Type T) {
  if (auto Struct = dyn_cast<LLVM::LLVMStructType>(T))
    return Struct.getBody().size() == 1;
  return T.isInteger(256) || T.isInteger(16) || T.isF128() || T.isF16() ||
         isa<VectorType>(T);
}

OwningOpRef<ModuleOp> Samples::createModule() const {
  OwningOpRef<ModuleOp> Empty =
      ModuleOp::create(UnknownLoc::get(Module.get().getContext()));
  StringRef Layout = LLVM::LLVMDialect::getDataLayoutAttrName();
  (*Empty)->setAttr(Layout, Module.get()->getAttr(Layout));
  return Empty;
}
