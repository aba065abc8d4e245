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

/// The bits of floats, with each NaN as `kernel.store` writes it.
static Value toStoredBits(KernelBuilder &B, Value Floats) {
  auto Float = cast<FloatType>(getLanes(Floats).getElementType());
  Lanes Bits = getLanes(Floats).clone(B.getIntegerType(Float.getWidth()));
  APInt NaN = APFloat::getQNaN(Float.getFloatSemantics()).bitcastToAPInt();
  Value IsNaN =
      B.make<arith::CmpFOp>(arith::CmpFPredicate::UNO, Floats, Floats);
  Value Quiet = B.make<arith::ConstantOp>(DenseElementsAttr::get(Bits, NaN));
  return B.make<arith::SelectOp>(IsNaN, Quiet,
                                 B.make<arith::BitcastOp>(Bits, Floats));
}

void sbf::kernel::expandLanes(KernelBuilder &B, MemoryAccessOpInterface Access,
                              Value Count) {
  Value Address = Access.getAccessAddress().get();
  Value Data = Access.getAccessData();
  Lanes Whole = getLanes(Data);
  bool IsKnown = Count.getDefiningOp<ConstantOp>();
  int64_t Touched = Access.getAccessWidth() / getSize(Whole.getElementType());
  if (Access.isStore()) {
    if (isa<FloatType>(Whole.getElementType()))
      Data = toStoredBits(B, Data);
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
