//===- SBFOps.cpp - What the platform offers ------------------------------===//

#include "Dialect/SBF/IR/SBFOps.h"

#include "mlir/Dialect/CommonFolders.h"
#include "mlir/IR/Builders.h"
#include "llvm/Support/xxhash.h"

using namespace mlir;
using namespace sbf;

#include "Dialect/SBF/IR/SBFDialect.cpp.inc"

#define GET_OP_CLASSES
#include "Dialect/SBF/IR/SBFOps.cpp.inc"

void SBFDialect::initialize() {
  addOperations<
#define GET_OP_LIST
#include "Dialect/SBF/IR/SBFOps.cpp.inc"
      >();
}

Operation *SBFDialect::materializeConstant(OpBuilder &Builder, Attribute Value,
                                           Type Ty, Location Loc) {
  return LLVM::ConstantOp::materialize(Builder, Value, Ty, Loc);
}

const Syscall *sbf::getSyscall(Operation *Op) {
  if (!isa_and_present<SBFDialect>(Op->getDialect()))
    return nullptr;
  return lookupSyscall(Op->getName().stripDialect());
}

Operation *sbf::createSyscall(OpBuilder &Builder, Location Loc,
                              const Syscall &Call, ValueRange Arguments) {
  OperationState State(Loc, ("sbf." + Call.Name).str());
  State.addOperands(Arguments);
  if (Call.Result == Syscall::Outcome::Answer)
    State.addTypes(Builder.getI64Type());
  return Builder.create(State);
}

uint64_t CountOp::getFileKey() { return llvm::xxh3_64bits(getFile()); }

OpFoldResult UMulHOp::fold(FoldAdaptor Adaptor) {
  return constFoldBinaryOp<IntegerAttr, APInt, void>(Adaptor.getOperands(),
                                                     llvm::APIntOps::mulhu);
}

OpFoldResult SMulHOp::fold(FoldAdaptor Adaptor) {
  return constFoldBinaryOp<IntegerAttr, APInt, void>(Adaptor.getOperands(),
                                                     llvm::APIntOps::mulhs);
}
