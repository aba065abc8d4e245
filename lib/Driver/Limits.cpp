//===- Limits.cpp - The largest values that a module may have -------------===//

#include "Limits.h"

#include "llvm/IR/Constants.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

constexpr uint64_t MaxParts = 16'384;
constexpr unsigned MaxDepth = 256;
constexpr uint64_t MaxConstantMebibytes = 64;

/// How many words, lanes and fields make up a `T`, or more than `MaxParts`.
static uint64_t countParts(Type *T, unsigned Depth = 0) {
  if (Depth > MaxDepth)
    return MaxParts + 1;
  if (T->isIntegerTy())
    return divideCeil(T->getIntegerBitWidth(), 64);
  uint64_t Count = 0;
  for (Type *Part : T->subtypes())
    if (Count <= MaxParts)
      Count += countParts(Part, Depth + 1);
  if (auto *Array = dyn_cast<ArrayType>(T))
    Count = SaturatingMultiply(Count, Array->getNumElements());
  if (auto *Vector = dyn_cast<FixedVectorType>(T))
    Count *= Vector->getNumElements();
  return std::clamp<uint64_t>(Count, 1, MaxParts + 1);
}

Error sbf::checkLimits(const Module &M) {
  SmallPtrSet<Type *, 32> Seen;
  auto IsTooLarge = [&](const Value *V) {
    return Seen.insert(V->getType()).second &&
           countParts(V->getType()) > MaxParts;
  };
  for (const Function &F : M)
    for (const Instruction &I : instructions(F))
      if (IsTooLarge(&I) || any_of(I.operand_values(), IsTooLarge)) {
        M.getContext().diagnose(DiagnosticInfoUnsupported(
            F,
            "a value may have at most " + Twine(MaxParts) +
                " words or fields, nested at most " + Twine(MaxDepth) +
                " deep; keep this one in memory",
            I.getDebugLoc()));
        return Error::success();
      }

  for (const GlobalVariable &Global : M.globals())
    if (Global.hasInitializer() &&
        (Global.isConstant() || !Global.getInitializer()->isNullValue()) &&
        M.getDataLayout().getTypeAllocSize(Global.getValueType()) >
            MaxConstantMebibytes << 20)
      return createStringError("the contents of '" + Global.getName() +
                               "' are larger than the limit of " +
                               Twine(MaxConstantMebibytes) + " MiB");
  return Error::success();
}
