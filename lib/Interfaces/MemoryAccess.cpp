//===- MemoryAccess.cpp - What all loads and stores share -----------------===//

#include "Interfaces/MemoryAccess.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Interfaces/DataLayoutInterfaces.h"

using namespace mlir;
using namespace sbf;

#include "Interfaces/MemoryAccess.cpp.inc"

uint64_t sbf::getDataWidth(Operation *Access) {
  Type Data = cast<MemoryAccessOpInterface>(Access).getAccessData().getType();
  return DataLayout::closest(Access).getTypeSize(Data);
}

namespace {

template <typename OpTy>
struct LLVMAccess
    : MemoryAccessOpInterface::ExternalModel<LLVMAccess<OpTy>, OpTy> {
  OpOperand &getAccessAddress(Operation *Op) const {
    return cast<OpTy>(Op).getAddrMutable();
  }
  Value getAccessData(Operation *Op) const {
    auto Store = dyn_cast<LLVM::StoreOp>(Op);
    return Store ? Store.getValue() : Op->getResult(0);
  }
};

} // namespace

void sbf::registerMemoryAccessModels(DialectRegistry &Registry) {
  Registry.addExtension(+[](MLIRContext *Context, LLVM::LLVMDialect *) {
    LLVM::LoadOp::attachInterface<LLVMAccess<LLVM::LoadOp>>(*Context);
    LLVM::StoreOp::attachInterface<LLVMAccess<LLVM::StoreOp>>(*Context);
  });
}
