//===- Encoding.cpp - Values as Borsh bytes -------------------------------===//
//
// Storage is Borsh already, so a value with a bound on its size is encoded by
// storing it. One with no bound has no room to be stored in: it is put together
// from the encodings of its parts, and those bytes then are its storage.
//
//===----------------------------------------------------------------------===//

#include "ValueBuilder.h"

using namespace sbf;
using namespace sbf::frontend;

/// Whether the bytes of any `Given` are also those of an equal `Wanted`.
static bool isStoredAs(const Type &Given, const Type &Wanted) {
  if (&Given == &Wanted)
    return true;
  bool HasRoom = Given.Capacity == Wanted.Capacity ||
                 (Given.Capacity && Wanted.Capacity == kernel::Unbounded);
  return Given.Kind == Wanted.Kind && Given.Length == Wanted.Length &&
         HasRoom && !Given.Class && !Wanted.Class && !Given.Elements.empty() &&
         !Given.is(Type::Union) &&
         llvm::equal(
             Given.Elements, Wanted.Elements,
             [](const Type *A, const Type *B) { return isStoredAs(*A, *B); });
}

Value ValueBuilder::adoptBytes(const Type &Ty, const Value &Encoded) {
  mlir::Value Own = toIR(Encoded);
  if (!Own.getDefiningOp<kernel::BytesConcatOp>())
    Own = create<kernel::BytesConcatOp>(mlir::ValueRange(Own));
  Value Result{&Ty, create<kernel::RefAtOp>(getIRType(Ty),
                                            create<kernel::AddressOfOp>(Own))};
  Storage.Records.insert(Result.IR);
  return Result;
}

Value ValueBuilder::assemble(const Type &Ty, llvm::ArrayRef<Value> Parts) {
  Values Encoded;
  if (Ty.is(Type::Vector))
    Encoded.push_back(
        encodeAs(*Types.getInteger(32, false), makeInt(Parts.size())));
  for (auto [Position, Part] : llvm::enumerate(Parts))
    Encoded.push_back(encodeAs(*Ty.getElement(Position), Part));
  return joinBytes(Encoded);
}

Value ValueBuilder::constructUnbounded(const Type &Ty,
                                       llvm::ArrayRef<Value> Parts) {
  for (const Value &Part : Parts)
    requireUnshared(Part);
  Value Encoded = assemble(Ty, Parts);
  return hasFailed() ? makeNone() : adoptBytes(Ty, Encoded);
}

bool ValueBuilder::servesAsUnbounded(const Value &V, const Type &Declared) {
  if (Declared.Capacity != kernel::Unbounded)
    return !Declared.isBounded() && isStoredAs(*V.Ty, Declared);
  return Declared.is(Type::Vector) &&
         (V.is(Type::Array) || V.is(Type::Vector)) &&
         isStoredAs(*V.Ty->getElement(0), *Declared.getElement(0));
}

Value ValueBuilder::encodeUnbounded(const Type &Ty, const Value &V) {
  auto Tagged = [&](int64_t Tag, const Value &Rest) {
    return joinBytes({makeText(Type::Bytes, llvm::Twine(char(Tag))), Rest});
  };
  if (Ty.is(Type::Optional))
    return chooseLazily(
        isPresent(V),
        [&] { return Tagged(1, encodeAs(*Ty.getElement(0), getPayload(V))); },
        [&] { return Tagged(0, makeText(Type::Bytes, "")); });
  bool IsListed =
      V.is(Type::List) && (Ty.is(Type::Vector) || V.countItems() == Ty.Length);
  Value Checked = IsListed ? V : check(V, Ty, "this value");
  if (hasFailed())
    return makeText(Type::Bytes, "");
  if (IsListed && V.countItems() > Ty.Capacity.value_or(kernel::Unbounded))
    return refuseMismatch(V, Ty, "this value");
  if (IsListed || Ty.is(Type::Tuple))
    return assemble(Ty, getItems(Checked));
  if (Ty.is(Type::Union))
    return dispatch(Checked, [&](const Value &Variant) {
      return Tagged(llvm::find(Ty.Elements, Variant.Ty) - Ty.Elements.begin(),
                    encodeAs(*Variant.Ty, Variant));
    });
  mlir::Value IR = toIR(Checked);
  bool IsStored = Checked.Ty->isMutable();
  Value Contents =
      wrap(Type::Bytes, IsStored ? create<kernel::BytesViewOp>(IR) : IR);
  if (IsStored && Checked.Ty->Kind == Ty.Kind)
    return Contents;
  return joinBytes({encodeAs(*Types.getInteger(32, false),
                             getLength(IsStored ? Checked : Contents)),
                    Contents});
}

Value ValueBuilder::encodeAs(const Type &Ty, const Value &V) {
  raisePending(V);
  if (Ty.is(Type::Int) && Ty.Bits) {
    Value Number = check(V, Ty, "this value");
    unsigned Size = Ty.Bits / 8;
    if (auto Known = Number.getNumber()) {
      std::string Text;
      kernel::appendBytes(Known->extOrTrunc(Ty.Bits), Text);
      return makeText(Type::Bytes, Text);
    }
    return wrapBytes(
        create<kernel::ToBytesOp>(toIR(Number), Size, false, Ty.IsSigned),
        Size);
  }
  const Type &Stored = *Types.getStored(Ty);
  if (!Stored.Storage)
    return refuse("'" + Ty.Name + "' has no encoding; use a type such as u64");
  if (!Stored.isBounded())
    return encodeUnbounded(Stored, V);
  Value Source =
      V.Ty == &Ty && Ty.isMutable() ? V : construct(Ty, [&](mlir::Value Ref) {
        store(Ref, Ty, copy(V), Effect::Initialise, "this value");
      });
  return wrapBytes(create<kernel::BytesViewOp>(toIR(Source)),
                   Ty.getFixedSize());
}
