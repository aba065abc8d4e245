//===- ConstantMemory.cpp - Reads constant globals at build time ----------===//
//
// LLVM folds the loads that it can see, but not those that rules make of a copy
// or a comparison.
//
//===----------------------------------------------------------------------===//

#include "Dialect/Legalize/Transforms/Memory.h"

#include "Dialect/Legalize/Transforms/Facts.h"
#include "Dialect/Legalize/Transforms/Pieces.h"

using namespace mlir;
using namespace sbf::legalize;

/// How many ops are followed to find the base of an address.
constexpr size_t MaxSteps = 32;

uint64_t sbf::legalize::getStride(Type T, const DataLayout &Layout) {
  return llvm::alignTo(Layout.getTypeSize(T), Layout.getTypeABIAlignment(T));
}

std::optional<int64_t> sbf::legalize::getByteOffset(LLVM::GEPOp Address,
                                                    const DataLayout &Layout) {
  if (Address.getIndices().size() != 1)
    return std::nullopt;
  auto Index = Address.getIndices()[0];
  std::optional<APInt> Count = isa<Value>(Index)
                                   ? getConstant(cast<Value>(Index))
                                   : cast<IntegerAttr>(Index).getValue();
  if (!Count || !Count->isSignedIntN(24) ||
      !Address.getElemType().isIntOrFloat())
    return std::nullopt;
  return Count->getSExtValue() * getStride(Address.getElemType(), Layout);
}

static std::optional<uint8_t> readByte(Attribute Data, uint64_t Offset) {
  if (auto Text = dyn_cast<StringAttr>(Data); Text && Offset < Text.size())
    return Text.getValue()[Offset];
  auto Numbers = dyn_cast<DenseIntElementsAttr>(Data);
  if (!Numbers || !Numbers.getElementType().isSignlessInteger())
    return std::nullopt;
  uint64_t Bits = Numbers.getElementType().getIntOrFloatBitWidth();
  if (Bits < 8 || !llvm::isPowerOf2_64(Bits) ||
      Offset * 8 / Bits >= uint64_t(Numbers.getNumElements()))
    return std::nullopt;
  APInt Element = Numbers.getValues<APInt>()[Offset * 8 / Bits];
  return Element.extractBitsAsZExtValue(8, Offset * 8 % Bits);
}

/// Sees through structs of one field, which is how C spells a key.
static std::optional<uint8_t> readByte(Value Data, uint64_t Offset) {
  while (auto Insert = Data.getDefiningOp<LLVM::InsertValueOp>()) {
    if (getBitCount(Insert.getValue().getType()) != getBitCount(Data.getType()))
      return std::nullopt;
    Data = Insert.getValue();
  }
  if (Data.getDefiningOp<LLVM::ZeroOp>())
    return 0;
  auto Constant = Data.getDefiningOp<LLVM::ConstantOp>();
  return Constant ? readByte(Constant.getValue(), Offset) : std::nullopt;
}

std::optional<APInt> sbf::legalize::readConstant(LLVM::LoadOp Load,
                                                 const SymbolTable &Globals) {
  auto T = dyn_cast<IntegerType>(Load.getType());
  if (!T || T.getWidth() % 8 || Load.getVolatile_())
    return std::nullopt;
  SmallVector<LLVM::GEPOp> Steps;
  Value Base = Load.getAddr();
  while (Base.getDefiningOp<LLVM::GEPOp>() && Steps.size() < MaxSteps)
    Base = Steps.emplace_back(Base.getDefiningOp<LLVM::GEPOp>()).getBase();
  auto Address = Base.getDefiningOp<LLVM::AddressOfOp>();
  auto Global = Address
                    ? Globals.lookup<LLVM::GlobalOp>(Address.getGlobalName())
                    : nullptr;
  // With other linkage, another definition could take its place.
  if (!Global || !Global.getConstant() ||
      !llvm::is_contained({LLVM::Linkage::Private, LLVM::Linkage::Internal},
                          Global.getLinkage()))
    return std::nullopt;

  DataLayout Layout = DataLayout::closest(Global);
  int64_t Offset = 0;
  for (LLVM::GEPOp Step : Steps) {
    std::optional<int64_t> Distance = getByteOffset(Step, Layout);
    if (!Distance)
      return std::nullopt;
    Offset += *Distance;
  }
  APInt Result(T.getWidth(), 0);
  for (unsigned Place = 0; Place != T.getWidth(); Place += 8, ++Offset) {
    std::optional<uint8_t> Byte;
    if (Offset >= 0 && Global.getValueOrNull())
      Byte = readByte(Global.getValueOrNull(), Offset);
    else if (Block *Code = Global.getInitializerBlock(); Offset >= 0 && Code)
      Byte = readByte(Code->getTerminator()->getOperand(0), Offset);
    if (!Byte)
      return std::nullopt;
    Result.insertBits(*Byte, Place, 8);
  }
  return Result;
}
