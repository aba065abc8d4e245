//===- Lanes.cpp - Rewrites the loads and stores of short vectors ---------===//
//
// A known number of lanes is a plain access to a shorter vector, and any other
// is masked. The rules take either apart for a target with no vectors.
//
//===----------------------------------------------------------------------===//

#include "Lanes.h"

using namespace mlir;
using namespace sbf::kernel;

using Lanes = mlir::VectorType;

static Lanes getLanes(Value V) { return cast<Lanes>(V.getType()); }

static Value makeZero(KernelBuilder &B, Type T) {
  return B.make<arith::ConstantOp>(B.getZeroAttr(T));
}

/// `V` cut, or filled with zeros, to `Count` lanes.
static Value resize(KernelBuilder &B, Value V, int64_t Count) {
  int64_t Given = getLanes(V).getNumElements();
  if (Given == Count)
    return V;
  SmallVector<int32_t> Sources;
  for (int64_t Lane = 0; Lane < Count; ++Lane)
    Sources.push_back(std::min(Lane, Given));
  return B.make<LLVM::ShuffleVectorOp>(V, makeZero(B, V.getType()), Sources);
}

/// True in the first `Count` lanes.
static Value makeMask(KernelBuilder &B, Lanes Data, Value Count) {
  int32_t Size = Data.getNumElements();
  Lanes Numbers = Data.clone(B.getI32Type());
  Value First = B.make<LLVM::InsertElementOp>(
      makeZero(B, Numbers), B.make<ToMachineOp>(B.getI32Type(), Count),
      makeZero(B, B.getI32Type()));
  return B.make<arith::CmpIOp>(
      arith::CmpIPredicate::slt,
      B.make<arith::ConstantOp>(
          B.getI32VectorAttr(llvm::to_vector(llvm::seq(Size)))),
      B.make<LLVM::ShuffleVectorOp>(First, First,
                                    SmallVector<int32_t>(Size, 0)));
}

void sbf::kernel::expandLanes(KernelBuilder &B, MemoryAccessOpInterface Access,
                              Value Count) {
  Value Address = Access.getAccessAddress().get();
  Value Data = Access.getAccessData();
  Lanes Whole = getLanes(Data);
  bool IsKnown = Count.getDefiningOp<ConstantOp>();
  int64_t Touched = Access.getAccessWidth() / getSize(Whole.getElementType());
  if (Access.isStore()) {
    // The rules choose the NaN, as for `kernel.store`.
    if (isa<FloatType>(Whole.getElementType()))
      Data = LLVM::CallIntrinsicOp::create(
                 B, Whole, B.getStringAttr("llvm.canonicalize"), Data)
                 .getResult(0);
    if (!IsKnown)
      LLVM::MaskedStoreOp::create(B, Data, Address, makeMask(B, Whole, Count),
                                  /*alignment=*/1);
    else if (Touched)
      LLVM::StoreOp::create(B, resize(B, Data, Touched), Address, 1);
  } else {
    Value Loaded = makeZero(B, Whole);
    if (!IsKnown)
      Loaded = B.make<LLVM::MaskedLoadOp>(
          Whole, Address, makeMask(B, Whole, Count), Loaded, /*alignment=*/1);
    else if (Touched)
      Loaded =
          resize(B,
                 B.make<LLVM::LoadOp>(
                     Lanes::get(Touched, Whole.getElementType()), Address, 1),
                 Whole.getNumElements());
    Data.replaceAllUsesWith(Loaded);
  }
  Access->erase();
}
