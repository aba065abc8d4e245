//===- Layout.cpp - Where the bytes of a value lie ------------------------===//

#include "Dialect/Kernel/IR/Layout.h"

#include "llvm/ADT/APSInt.h"
#include "llvm/IR/DataLayout.h"
#include "llvm/IR/DerivedTypes.h"
#include "llvm/IR/LLVMContext.h"

using namespace mlir;
using namespace sbf;
using namespace sbf::kernel;

using Vector = kernel::VectorType;

//===--- Sizes ------------------------------------------------------------===//

bool kernel::isFixedSize(Type Storage) {
  return !isa<Vector, UnionType>(Storage) &&
         llvm::all_of(getParts(Storage), isFixedSize);
}

bool kernel::isBounded(Type Storage) {
  auto List = dyn_cast<Vector>(Storage);
  return (!List || List.getCapacity() != Unbounded) &&
         llvm::all_of(getParts(Storage), isBounded);
}

static uint64_t countPadding(Type Storage, size_t NumFields = SIZE_MAX) {
  auto Struct = dyn_cast<StructType>(Storage);
  return Struct ? llvm::sum_of(Struct.getPadding().take_front(NumFields)) : 0;
}

bool kernel::hasPadding(Type Storage) {
  return countPadding(Storage) || llvm::any_of(getParts(Storage), hasPadding);
}

namespace {
/// Which of a type's values is measured.
enum class Extent { Least, Cleared, Largest };
} // namespace

static uint64_t measure(Type Storage, Extent Which) {
  if (Storage.isIntOrFloat())
    return llvm::divideCeil(Storage.getIntOrFloatBitWidth(), 8);
  if (isa<EnumType>(Storage))
    return 1;
  if (isa<PubkeyType>(Storage))
    return 32;
  auto Parts = llvm::map_to_vector(
      getParts(Storage), [&](Type Part) { return measure(Part, Which); });
  uint64_t Size = 0;
  if (auto Bytes = dyn_cast<FixedBytesType>(Storage))
    Size = Bytes.getLength();
  else if (auto Array = dyn_cast<ArrayType>(Storage))
    Size = llvm::SaturatingMultiply(Array.getLength(), Parts[0]);
  else if (auto List = dyn_cast<Vector>(Storage))
    Size = llvm::SaturatingMultiplyAdd(
        Which == Extent::Largest ? List.getCapacity() : 0, Parts[0],
        measure(List.getLengthType(), Which));
  else if (isa<UnionType>(Storage))
    Size = 1 + (Which == Extent::Least     ? *llvm::min_element(Parts)
                : Which == Extent::Largest ? *llvm::max_element(Parts)
                                           : Parts[0]);
  else
    Size = llvm::sum_of(Parts, countPadding(Storage));
  return std::min(Size, MaxSize + 1);
}

uint64_t kernel::getLeastSize(Type Storage) {
  return measure(Storage, Extent::Least);
}

uint64_t kernel::getClearedSize(Type Storage) {
  return measure(Storage, Extent::Cleared);
}

uint64_t kernel::getSize(Type Storage) {
  uint64_t Size = measure(Storage, Extent::Largest);
  return Size > MaxSize && !isBounded(Storage) ? MaxSize : Size;
}

uint64_t kernel::getFieldOffset(Type Storage, unsigned Position) {
  uint64_t Offset = countPadding(Storage, Position);
  for (Type Field : getFields(Storage).take_front(Position))
    Offset += getSize(Field);
  return Offset;
}

//===--- Alignment --------------------------------------------------------===//

unsigned kernel::getAlignment(Type Storage) {
  if (auto Array = dyn_cast<ArrayType>(Storage))
    return getAlignment(Array.getElementType());
  auto Struct = dyn_cast<StructType>(Storage);
  return Struct ? Struct.getAlignment() : 1;
}

static unsigned alignInC(Type Number, const llvm::DataLayout &Target) {
  unsigned Bits = Number.getIntOrFloatBitWidth();
  // C has no wider integer than `__int128`, so one is an array of words.
  if (isa<IntegerType>(Number))
    return Target.getABIIntegerTypeAlignment(Bits > 128 ? 64 : Bits).value();
  llvm::LLVMContext Context;
  return Target
      .getABITypeAlign(Bits == 32 ? llvm::Type::getFloatTy(Context)
                                  : llvm::Type::getDoubleTy(Context))
      .value();
}

static unsigned alignField(Type Field, LayoutKind Kind,
                           const llvm::DataLayout &Target) {
  if (auto Array = dyn_cast<ArrayType>(Field)) {
    bool IsAlignedWhole = Array.getIsLanes() && Kind == LayoutKind::Std430;
    return alignField(Array.getElementType(), Kind, Target) *
           (IsAlignedWhole ? llvm::PowerOf2Ceil(Array.getLength()) : 1);
  }
  if (!Field.isIntOrFloat())
    return getAlignment(Field);
  return Kind == LayoutKind::C ? alignInC(Field, Target) : getSize(Field);
}

StructType kernel::layOut(StructType Packed, LayoutKind Kind,
                          const llvm::DataLayout &Target, unsigned First) {
  if (Kind == LayoutKind::Packed)
    return Packed;
  ArrayRef<Type> Fields = Packed.getFieldTypes();
  SmallVector<unsigned> Padding(Fields.size(), 0);
  uint64_t Offset = 0;
  unsigned Alignment = 1;
  for (size_t Next = First + 1; Next <= Fields.size(); ++Next) {
    Offset += getSize(Fields[Next - 1]);
    Alignment = std::max(Alignment, alignField(Fields[Next - 1], Kind, Target));
    // After the last field comes the next struct of an array.
    unsigned Needed = Next < Fields.size()
                          ? alignField(Fields[Next], Kind, Target)
                          : Alignment;
    Padding[Next - 1] = llvm::offsetToAlignment(Offset, llvm::Align(Needed));
    Offset += Padding[Next - 1];
  }
  return StructType::get(Packed.getContext(), Packed.getName(),
                         Packed.getFieldNames(), Fields, Kind, Alignment,
                         Padding);
}

//===--- Constants --------------------------------------------------------===//

void kernel::appendBytes(const APInt &Bits, std::string &Out) {
  for (unsigned Bit = 0; Bit < Bits.getBitWidth(); Bit += 8)
    Out += static_cast<char>(Bits.extractBitsAsZExtValue(8, Bit));
}

static void appendFloat(APFloat Number, FloatType Float, std::string &Out) {
  bool LosesInfo = false;
  Number.convert(Float.getFloatSemantics(), APFloat::rmNearestTiesToEven,
                 &LosesInfo);
  if (Number.isNaN())
    Number = APFloat::getQNaN(Float.getFloatSemantics());
  appendBytes(Number.bitcastToAPInt(), Out);
}

static bool appendScalar(IntegerAttr Contents, Type Scalar, std::string &Out) {
  Type Given = Contents.getType();
  APSInt Number(Contents.getValue(),
                Given.isUnsignedInteger() || Given.isInteger(1));
  unsigned Width = getSize(Scalar) * 8;
  APSInt Stored(Number.extOrTrunc(Width), !Scalar.isSignedInteger());
  if (!APSInt::isSameValue(Number, Stored))
    return false;
  if (Scalar.isInteger(1) && Stored.ugt(1))
    return false;
  if (auto Enum = dyn_cast<EnumType>(Scalar))
    if (Stored.uge(Enum.getVariants().size()))
      return false;
  appendBytes(Stored, Out);
  return true;
}

static bool append(Attribute Contents, Type Storage, std::string &Out);

static bool appendVector(Attribute Contents, Vector List, std::string &Out) {
  auto Text = dyn_cast<StringAttr>(Contents);
  auto Parts = dyn_cast<ArrayAttr>(Contents);
  if (Text ? !List.getElementType().isUnsignedInteger(8) : !Parts)
    return false;
  uint64_t Length = Text ? Text.size() : Parts.size();
  if (Length > List.getCapacity())
    return false;
  appendBytes(APInt(List.getLengthType().getWidth(), Length), Out);
  if (Text)
    Out += Text.getValue();
  return Text || llvm::all_of(Parts, [&](Attribute Part) {
           return append(Part, List.getElementType(), Out);
         });
}

static bool appendUnion(ArrayAttr Parts, UnionType Union, std::string &Out) {
  auto Tag = Parts.size() == 2 ? dyn_cast<IntegerAttr>(Parts[0]) : nullptr;
  if (!Tag || Tag.getValue().uge(Union.getVariants().size()))
    return false;
  uint64_t Position = Tag.getValue().getZExtValue();
  Out += static_cast<char>(Position);
  return append(Parts[1], Union.getVariants()[Position], Out);
}

static bool appendFields(ArrayAttr Parts, Type Record, std::string &Out) {
  if (!isa<StructType, TupleType>(Record) ||
      Parts.size() != getFields(Record).size())
    return false;
  auto Struct = dyn_cast<StructType>(Record);
  for (auto [Position, Field] : llvm::enumerate(getFields(Record))) {
    if (!append(Parts[Position], Field, Out))
      return false;
    Out.append(Struct ? Struct.getPaddingAfter(Position) : 0, '\0');
  }
  return true;
}

static bool append(Attribute Contents, Type Storage, std::string &Out) {
  if (auto List = dyn_cast<Vector>(Storage))
    return appendVector(Contents, List, Out);
  if (auto Number = dyn_cast<IntegerAttr>(Contents))
    return isIntegral(Storage) && appendScalar(Number, Storage, Out);
  if (isa<FloatAttr>(Contents) && isa<FloatType>(Storage)) {
    appendFloat(cast<FloatAttr>(Contents).getValue(), cast<FloatType>(Storage),
                Out);
    return true;
  }
  if (auto Text = dyn_cast<StringAttr>(Contents)) {
    Out += Text.getValue();
    return isa<FixedBytesType, PubkeyType>(Storage) &&
           Text.size() == getSize(Storage);
  }
  auto Parts = dyn_cast<ArrayAttr>(Contents);
  if (!Parts)
    return false;
  if (auto Array = dyn_cast<ArrayType>(Storage))
    return Parts.size() == Array.getLength() &&
           llvm::all_of(Parts, [&](Attribute Part) {
             return append(Part, Array.getElementType(), Out);
           });
  auto Union = dyn_cast<UnionType>(Storage);
  return Union ? appendUnion(Parts, Union, Out)
               : appendFields(Parts, Storage, Out);
}

std::optional<std::string> kernel::encodeTable(Attribute Contents,
                                               Type Storage) {
  std::string Bytes;
  if (!append(Contents, Storage, Bytes))
    return std::nullopt;
  return Bytes;
}
