//===- ByteSources.cpp - Where each byte of an integer comes from ---------===//

#include "ByteSources.h"

#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace sbf;

unsigned sbf::countBytes(Type *Ty) {
  unsigned Bits = Ty->isIntegerTy() ? Ty->getIntegerBitWidth() : 0;
  return Bits % 8 || Bits > 64 ? 0 : Bits / 8;
}

static ByteSources trace(Value *V, unsigned &Budget);

/// The bytes of `V` in terms of its operands, or nothing.
static ByteSources traceOperands(Value *V, unsigned Size, unsigned &Budget) {
  Value *X, *Y;
  uint64_t Constant;
  ByteSources Bytes;
  if (match(V, m_CombineOr(m_ZExt(m_Value(X)), m_Trunc(m_Value(X))))) {
    if (!countBytes(X->getType()))
      return {};
    Bytes = trace(X, Budget);
  } else if (match(V, m_BSwap(m_Value(X)))) {
    Bytes = trace(X, Budget);
    std::reverse(Bytes.begin(), Bytes.end());
  } else if (match(V, m_LogicalShift(m_Value(X), m_ConstantInt(Constant)))) {
    if (Constant % 8 || Constant / 8 >= Size)
      return {};
    Bytes = trace(X, Budget);
    if (cast<Operator>(V)->getOpcode() == Instruction::Shl)
      Bytes.insert(Bytes.begin(), Constant / 8, ByteSource());
    else
      Bytes.erase(Bytes.begin(), Bytes.begin() + Constant / 8);
  } else if (match(V, m_And(m_Value(X), m_ConstantInt(Constant)))) {
    Bytes = trace(X, Budget);
    for (auto [Index, Byte] : enumerate(Bytes)) {
      uint8_t Mask = Constant >> 8 * Index;
      if (Mask == 0)
        Byte = {};
      else if (Mask != 0xff)
        return {};
    }
  } else if (match(V,
                   m_CombineOr(m_Or(m_Value(X), m_Value(Y)),
                               m_CombineOr(m_Add(m_Value(X), m_Value(Y)),
                                           m_Xor(m_Value(X), m_Value(Y)))))) {
    // With a zero on one side of every byte, the three are the same.
    Bytes = trace(X, Budget);
    ByteSources Others = trace(Y, Budget);
    for (auto [Byte, Other] : zip(Bytes, Others)) {
      if (Byte.isZero())
        Byte = Other;
      else if (!Other.isZero())
        return {};
    }
  } else {
    return {};
  }
  Bytes.resize(Size);
  return Bytes;
}

static ByteSources trace(Value *V, unsigned &Budget) {
  unsigned Size = countBytes(V->getType());
  ByteSources Bytes;
  auto *Constant = dyn_cast<ConstantInt>(V);
  if (!Constant && Budget)
    Bytes = traceOperands(V, Size, --Budget);
  for (unsigned Index = Bytes.size(); Index != Size; ++Index)
    Bytes.push_back(
        Constant ? ByteSource{nullptr,
                              uint8_t(Constant->getZExtValue() >> 8 * Index)}
                 : ByteSource{V, Index});
  return Bytes;
}

ByteSources sbf::traceBytes(Value *V) {
  // Enough for eight bytes, each loaded, widened, shifted and joined.
  unsigned Budget = 48;
  return trace(V, Budget);
}

std::pair<Value *, int64_t> sbf::splitAddress(Instruction &Access) {
  int64_t Offset = 0;
  Value *Base = GetPointerBaseWithConstantOffset(
      getLoadStorePointerOperand(&Access), Offset, Access.getDataLayout());
  return {Base, Offset};
}

/// Whether `Load` would give the same value at `Position`.
static bool isCurrent(LoadInst &Load, Instruction &Position,
                      AAResults &Aliases) {
  MemoryLocation Place = MemoryLocation::get(&Load);
  Instruction *Next = &Load;
  for (unsigned Step = 0; Step != MergeWindow && Next; ++Step) {
    if (Next == &Position)
      return true;
    if (Next->mayWriteToMemory() &&
        isModSet(Aliases.getModRefInfo(Next, Place)))
      return false;
    Next = Next->getNextNode();
  }
  return false;
}

Value *sbf::loadTogether(IRBuilder<> &Builder, ArrayRef<ByteSource> Bytes,
                         AAResults &Aliases) {
  Value *Base = nullptr;
  SmallVector<int64_t, 8> Offsets;
  SmallPtrSet<LoadInst *, 8> Loads;
  for (ByteSource Byte : Bytes) {
    auto *Load = dyn_cast_if_present<LoadInst>(Byte.Source);
    if (!Load || !Load->isSimple())
      return nullptr;
    auto [Own, Offset] = splitAddress(*Load);
    if (Base && Own != Base)
      return nullptr;
    Base = Own;
    Offsets.push_back(Offset + Byte.Index);
    Loads.insert(Load);
  }
  int64_t Step = Offsets[1] - Offsets[0];
  for (size_t Index = 1; Index != Offsets.size(); ++Index)
    if (std::abs(Step) != 1 || Offsets[Index] - Offsets[Index - 1] != Step)
      return nullptr;
  if (Loads.size() < 2 || !all_of(Loads, [&](LoadInst *Load) {
        return isCurrent(*Load, *Builder.GetInsertPoint(), Aliases);
      }))
    return nullptr;

  Value *Address =
      Builder.CreatePtrAdd(Base, Builder.getInt64(*min_element(Offsets)));
  Value *Whole = Builder.CreateAlignedLoad(Builder.getIntNTy(8 * Bytes.size()),
                                           Address, Align(1));
  return Step == 1 ? Whole
                   : Builder.CreateUnaryIntrinsic(Intrinsic::bswap, Whole);
}
