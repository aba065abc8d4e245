// Layout.cpp - Where the bytes of a value lie.

#include "Dialect/Kernel/IR/Layout.h"

#include "Dialect/Kernel/IR/KernelTypes.h"
#include "llvm/ADT/APSInt.h"

using namespace mlir;
using namespace sbf;
using namespace sbf::kernel;

bool kernel::isFixedSize(Type Storage) {
  return !isa<kernel::VectorType>(Storage) &&
         llvm::all_of(getFields(Storage), isFixedSize);
}

uint64_t kernel::getLeastSize(Type Storage) {
  if (auto Vector = dyn_cast<kernel::VectorType>(Storage))
    return getSize(Vector.getLengthType());
  if (!isa<StructType, TupleType>(Storage))
    return getSize(Storage);
  uint64_t Size = 0;
  for (Type Field : getFields(Storage))
    Size += getLeastSize(Field);
  return Size;
}

uint64_t kernel::getSize(Type Storage) {
  if (Storage.isIntOrFloat())
    return llvm::divideCeil(Storage.getIntOrFloatBitWidth(), 8);
  if (isa<EnumType>(Storage))
    return 1;
  if (isa<PubkeyType>(Storage))
    return 32;
  uint64_t Size = 0;
  if (auto Bytes = dyn_cast<FixedBytesType>(Storage))
    Size = Bytes.getLength();
  else if (auto Array = dyn_cast<ArrayType>(Storage))
    Size = llvm::SaturatingMultiply(Array.getLength(),
                                    getSize(Array.getElementType()));
  else if (auto Vector = dyn_cast<kernel::VectorType>(Storage))
    Size = llvm::SaturatingMultiplyAdd(Vector.getCapacity(),
                                       getSize(Vector.getElementType()),
                                       getLeastSize(Vector));
  else
    Size = getFieldOffset(Storage, getFields(Storage).size());
  return std::min(Size, MaxSize + 1);
}

uint64_t kernel::getFieldOffset(Type Storage, unsigned Position) {
  uint64_t Offset = 0;
  for (Type Field : getFields(Storage).take_front(Position))
    Offset += getSize(Field);
  return Offset;
}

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

static bool appendVector(Attribute Contents, kernel::VectorType Vector,
                         std::string &Out) {
  auto Text = dyn_cast<StringAttr>(Contents);
  auto Parts = dyn_cast<ArrayAttr>(Contents);
  if (Text ? !Vector.getElementType().isUnsignedInteger(8) : !Parts)
    return false;
  uint64_t Length = Text ? Text.size() : Parts.size();
  if (Length > Vector.getCapacity())
    return false;
  appendBytes(APInt(Vector.getLengthType().getWidth(), Length), Out);
  if (Text)
    Out += Text.getValue();
  return Text || llvm::all_of(Parts, [&](Attribute Part) {
           return append(Part, Vector.getElementType(), Out);
         });
}

static bool append(Attribute Contents, Type Storage, std::string &Out) {
  if (auto Vector = dyn_cast<kernel::VectorType>(Storage))
    return appendVector(Contents, Vector, Out);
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
  return isa<StructType, TupleType>(Storage) &&
         llvm::all_of_zip(Parts, getFields(Storage),
                          [&](Attribute Part, Type Field) {
                            return append(Part, Field, Out);
                          });
}

std::optional<std::string> kernel::encodeTable(Attribute Contents,
                                               Type Storage) {
  std::string Bytes;
  if (!append(Contents, Storage, Bytes))
    return std::nullopt;
  return Bytes;
}
