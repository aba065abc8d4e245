//===- LoadFacts.cpp - What a front end knows of a loaded value -----------===//

#include "LLVMBridge/LoadFacts.h"

#include "Dialect/SBF/IR/SBFOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Target/LLVMIR/LLVMImportInterface.h"
#include "mlir/Target/LLVMIR/LLVMTranslationInterface.h"
#include "llvm/IR/ConstantRange.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/MDBuilder.h"

using namespace mlir;
using namespace sbf;

namespace {

struct FactImport final : LLVMImportDialectInterface {
  using LLVMImportDialectInterface::LLVMImportDialectInterface;

  SmallVector<unsigned>
  getSupportedMetadata(llvm::LLVMContext &) const override {
    return {llvm::LLVMContext::MD_range, llvm::LLVMContext::MD_nonnull};
  }

  LogicalResult setMetadataAttrs(OpBuilder &Builder, unsigned Kind,
                                 llvm::MDNode *Node, Operation *Op,
                                 LLVM::ModuleImport &) const override {
    if (!isa<LLVM::LoadOp>(Op))
      return failure();
    if (Kind == llvm::LLVMContext::MD_nonnull) {
      Op->setAttr(NonNullAttrName, Builder.getUnitAttr());
      return success();
    }
    llvm::ConstantRange Range = llvm::getConstantRangeFromMetadata(*Node);
    if (!Range.isFullSet())
      Op->setAttr(RangeAttrName, Builder.getAttr<LLVM::ConstantRangeAttr>(
                                     Range.getLower(), Range.getUpper()));
    return success();
  }
};

/// A fact that does not fit its load, as in hand-written IR, is dropped.
struct FactExport final : LLVMTranslationDialectInterface {
  using LLVMTranslationDialectInterface::LLVMTranslationDialectInterface;

  LogicalResult amendOperation(Operation *, ArrayRef<llvm::Instruction *> Made,
                               NamedAttribute Fact,
                               LLVM::ModuleTranslation &) const override {
    auto *Load = Made.empty() ? nullptr : dyn_cast<llvm::LoadInst>(Made.back());
    if (!Load)
      return success();
    llvm::LLVMContext &Context = Load->getContext();
    auto Range = dyn_cast<LLVM::ConstantRangeAttr>(Fact.getValue());
    if (Fact.getName() == NonNullAttrName && Load->getType()->isPointerTy())
      Load->setMetadata(llvm::LLVMContext::MD_nonnull,
                        llvm::MDNode::get(Context, {}));
    else if (Fact.getName() == RangeAttrName && Range &&
             Load->getType()->isIntegerTy(Range.getLower().getBitWidth()))
      Load->setMetadata(llvm::LLVMContext::MD_range,
                        llvm::MDBuilder(Context).createRange(Range.getLower(),
                                                             Range.getUpper()));
    return success();
  }
};

} // namespace

void sbf::registerLoadFacts(DialectRegistry &Registry) {
  Registry.addExtension(+[](MLIRContext *, SBFDialect *Dialect) {
    Dialect->addInterfaces<FactImport, FactExport>();
  });
}
