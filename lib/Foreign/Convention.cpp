//===- Convention.cpp - How C passes a struct by value --------------------===//
//
// Each convention looks only at a struct's size and at the scalars in it.
//
//   SBF, AArch64  A few floats of one type go as they are, and any other small
//                 struct as words. SBF's C is compiled for 64-bit PowerPC.
//   x86-64        Each of up to two words goes in a register for floats if it
//                 holds nothing else, and otherwise in one for integers.
//   wasm32        A struct of one scalar goes as that scalar.
//
//===----------------------------------------------------------------------===//

#include "Convention.h"

#include "Dialect/Kernel/IR/KernelTypes.h"
#include "Dialect/Kernel/IR/Layout.h"
#include "mlir/Dialect/LLVMIR/LLVMTypes.h"

using namespace mlir;
using namespace sbf;
using namespace sbf::foreign;

constexpr uint64_t Word = 8;
/// No convention has anything larger in registers.
constexpr uint64_t LargestInRegisters = 8 * Word;

static Type getInteger(Type Any, uint64_t Bytes) {
  return IntegerType::get(Any.getContext(), 8 * Bytes);
}

static void appendScalars(Type Storage, uint64_t Offset,
                          SmallVectorImpl<Part> &Scalars) {
  uint64_t Size = kernel::getSize(Storage);
  auto Repeat = [&](Type Element) {
    for (uint64_t At = 0; At < Size; At += kernel::getSize(Element))
      appendScalars(Element, Offset + At, Scalars);
  };
  if (isa<FloatType>(Storage))
    Scalars.push_back({Storage, Offset});
  else if (kernel::isScalar(Storage) || Storage.isInteger())
    Size > 2 * Word ? Repeat(getInteger(Storage, Word))
                    : Scalars.push_back({getInteger(Storage, Size), Offset});
  else if (auto Array = dyn_cast<kernel::ArrayType>(Storage))
    Repeat(Array.getElementType());
  else if (isa<kernel::FixedBytesType, kernel::PubkeyType>(Storage))
    Repeat(getInteger(Storage, 1));
  else
    for (auto [Position, Field] : llvm::enumerate(kernel::getFields(Storage)))
      appendScalars(Field, Offset + kernel::getFieldOffset(Storage, Position),
                    Scalars);
}

/// Whether scalars of the first one's type fill `Size` bytes.
static bool isUniform(ArrayRef<Part> Scalars, uint64_t Size) {
  return !Scalars.empty() &&
         Scalars.size() * kernel::getSize(Scalars[0].Type) == Size &&
         llvm::all_of(Scalars, [&](const Part &Each) {
           return Each.Type == Scalars[0].Type;
         });
}

bool Convention::knowsStructs() const {
  return Target.str().empty() || Target.getArch() == llvm::Triple::wasm32 ||
         Target.getArch() == llvm::Triple::aarch64 ||
         (Target.getArch() == llvm::Triple::x86_64 && !Target.isOSWindows() &&
          !Target.isX32());
}

void Convention::takeScalar(Type Machine) {
  int &Free = isa<FloatType>(Machine) ? FreeFloats : FreeIntegers;
  int Needed = Machine.isInteger(128) ? 2 : 1;
  if (Needed <= Free)
    Free -= Needed;
}

Passing Convention::classifyForX86(Type Storage, ArrayRef<Part> Scalars,
                                   bool IsResult) {
  uint64_t Size = kernel::getSize(Storage);
  bool Fits = Size <= 2 * Word && llvm::all_of(Scalars, [](const Part &Each) {
                return Each.Offset % kernel::getSize(Each.Type) == 0;
              });
  Passing InRegisters{Passing::InParts};
  int Integers = 0, Floats = 0;
  for (const Part &Each : Fits ? Scalars : ArrayRef<Part>()) {
    uint64_t Start = llvm::alignDown(Each.Offset, Word);
    if (InRegisters.Parts.empty() || InRegisters.Parts.back().Offset != Start)
      InRegisters.Parts.push_back(
          {Float64Type::get(Storage.getContext()), Start});
    if (!isa<FloatType>(Each.Type))
      InRegisters.Parts.back().Type =
          getInteger(Storage, std::max(Word, kernel::getSize(Each.Type)));
  }
  for (const Part &Each : InRegisters.Parts)
    (isa<FloatType>(Each.Type) ? Floats : Integers) +=
        kernel::getSize(Each.Type) / Word;

  if (IsResult) {
    FreeIntegers -= !Fits;
    return Fits ? InRegisters : Passing{Passing::OnStack};
  }
  if (Fits && Integers <= FreeIntegers && Floats <= FreeFloats) {
    FreeIntegers -= Integers;
    FreeFloats -= Floats;
    return InRegisters;
  }
  // This lands on the stack too, and is how clang spells it.
  if (!FreeIntegers && Size <= Word)
    return {Passing::InParts, {{getInteger(Storage, Word)}}};
  return {Passing::OnStack};
}

Passing Convention::classify(Type Storage, bool IsResult) {
  uint64_t Size = kernel::getSize(Storage);
  if (!Size)
    return {Passing::InParts};
  SmallVector<Part> Scalars;
  if (Size <= LargestInRegisters)
    appendScalars(Storage, 0, Scalars);
  auto As = [](Type Whole) { return Passing{Passing::InParts, {{Whole}}}; };
  if (Target.isX86())
    return classifyForX86(Storage, Scalars, IsResult);
  if (Target.isWasm())
    return Scalars.size() == 1 && isUniform(Scalars, Size)
               ? As(Scalars[0].Type)
               : Passing{Passing::OnStack};

  bool IsARM = Target.isAArch64();
  if (isUniform(Scalars, Size) && isa<FloatType>(Scalars[0].Type) &&
      Scalars.size() <= (IsARM ? 4 : 8))
    return As(LLVM::LLVMArrayType::get(Scalars[0].Type, Scalars.size()));
  if (Size > (IsARM || IsResult ? 2 * Word : LargestInRegisters))
    return {IsARM && !IsResult ? Passing::ByAddress : Passing::OnStack};
  if (Size <= Word)
    return As(getInteger(Storage, IsARM && !IsResult ? Word : Size));
  Type Words = getInteger(Storage, Word);
  if (!IsARM && IsResult)
    return {Passing::InParts, {{Words, 0}, {Words, Word}}};
  // An even pair of registers.
  if (IsARM && kernel::getAlignment(Storage) > Word)
    return As(getInteger(Storage, 2 * Word));
  return As(LLVM::LLVMArrayType::get(Words, llvm::divideCeil(Size, Word)));
}
