//===- Values.cpp - Making values and converting between them -------------===//

#include "ValueBuilder.h"

using namespace sbf;
using namespace sbf::frontend;
using llvm::APSInt;

Value ValueBuilder::refuse(const Node &Where, const llvm::Twine &Message) {
  Module.Errors.error(Blame ? Blame->Loc : Where.Loc, Message);
  return makeNone();
}

Value ValueBuilder::refuse(const Value &Culprit, const llvm::Twine &Message) {
  return refuse(Culprit.Origin ? *Culprit.Origin : *Here, Message);
}

std::string ValueBuilder::describe(const Value &V) const {
  switch (V.Ty->Kind) {
  case Type::Bytes:
    return V.Ty == Types.getPubkey() ? "Pubkey" : "bytes";
  case Type::Tuple:
  case Type::List:
    return V.Ty->Class
               ? V.Ty->Name
               : "a " + V.Ty->Name + " of " + std::to_string(V.countItems());
  case Type::String:
    return "str";
  case Type::Optional:
    return describe(V.Items[1]) + " | None";
  case Type::Union: {
    llvm::SmallVector<llvm::StringRef> Names;
    for (const Value &Variant : V.Items)
      if (Variant.is(Type::Struct))
        Names.push_back(Variant.Ty->Name);
    return llvm::join(Names, " | ");
  }
  case Type::Static:
    return (V.Host->is(Object::Module)     ? "the module '"
            : V.Host->is(Object::Function) ? "the function '"
                                           : "'") +
           V.Host->Name + "'";
  default:
    return V.Ty->Name;
  }
}

Value ValueBuilder::makeConstant(const Type *Ty,
                                 mlir::Attribute Constant) const {
  Value Result{Ty, nullptr, Constant};
  Result.IsConstant = true;
  return Result;
}

Value ValueBuilder::makeNone() const {
  return makeConstant(Types.get(Type::None), nullptr);
}

Value ValueBuilder::makeNumber(const Type *Ty, const APSInt &Number) const {
  // One spelling for each number, so that equal constants are one attribute.
  APSInt Signed(Number.extend(Number.getBitWidth() + 1), /*isUnsigned=*/false);
  unsigned Width = std::max(Signed.getSignificantBits(), 64U);
  return makeConstant(
      Ty, mlir::IntegerAttr::get(&Module.Context, Signed.extOrTrunc(Width)));
}

Value ValueBuilder::makeInt(const APSInt &Number) const {
  return makeNumber(Types.get(Type::Int), Number);
}

Value ValueBuilder::makeInt(int64_t Number) const {
  return makeInt(APSInt::get(Number));
}

Value ValueBuilder::makeBool(bool Truth) const {
  return makeNumber(Types.get(Type::Bool), APSInt::get(Truth));
}

Value ValueBuilder::makeText(Type::Category Kind, const llvm::Twine &Text) {
  mlir::StringAttr Constant = Builder.getStringAttr(Text);
  return makeConstant(Kind == Type::Bytes ? Types.getBytes(Constant.size())
                                          : Types.get(Kind),
                      Constant);
}

/// Takes the innermost items from `Budget`, and says whether it covered them.
static bool spendOnItems(llvm::ArrayRef<Value> Items, uint64_t &Budget) {
  return llvm::all_of(Items, [&](const Value &Item) {
    return Item.Items.empty() ? Budget-- != 0
                              : spendOnItems(Item.Items, Budget);
  });
}

Value ValueBuilder::makeItems(const Type *Ty, llvm::ArrayRef<Value> Items,
                              uint64_t Repeat) {
  // Items are shared, so a few lines can describe more than any pass could
  // walk.
  constexpr uint64_t MaxItems = 1 << 20;
  if (uint64_t Budget = MaxItems; !spendOnItems(Items, Budget))
    return refuse("this has more than " + llvm::Twine(MaxItems) +
                  " items in all; keep a large table as bytes");
  Value Result{Ty};
  if (Repeat && !Items.empty()) {
    Result.Items = Module.Arena.keep(Items);
    Result.Repeat = Repeat;
  }
  Result.IsConstant = llvm::all_of(
      Result.Items, [](const Value &Item) { return Item.IsConstant; });
  return Result;
}

Value ValueBuilder::makeTuple(llvm::ArrayRef<Value> Items) {
  return makeItems(Types.get(Type::Tuple), Items);
}

Value ValueBuilder::wrap(Type::Category Kind, mlir::Value IR) const {
  return {Types.get(Kind), IR};
}

Value ValueBuilder::wrapBytes(mlir::Value IR, std::optional<uint64_t> Length) {
  return {Types.getBytes(Length), IR};
}

mlir::Type ValueBuilder::getIRType(const Type &Ty) {
  switch (Ty.Kind) {
  case Type::Bool:
  case Type::Float:
  case Type::Address:
    return Ty.Signature;
  case Type::Bytes:
  case Type::Text:
    return Builder.getType<kernel::BytesType>();
  case Type::Array:
  case Type::Struct:
  case Type::Vector:
    return kernel::RefType::get(Ty.Storage);
  case Type::Simd:
    return getLanesType(Ty);
  default:
    return Builder.getType<kernel::IntType>();
  }
}

mlir::Value ValueBuilder::toIR(const Value &V) {
  if (V.IR)
    return V.IR;
  switch (V.Ty->Kind) {
  case Type::Bool:
    return create<mlir::arith::ConstantOp>(
        Builder.getBoolAttr(*V.getNumber() != 0));
  case Type::Float:
    return create<mlir::arith::ConstantOp>(
        llvm::cast<mlir::FloatAttr>(V.Constant));
  case Type::Int:
  case Type::Enum:
    return create<kernel::ConstantOp>(*V.getNumber());
  case Type::Bytes:
  case Type::String:
    return create<kernel::BytesConstantOp>(V.getText());
  case Type::Array:
  case Type::Struct:
    return createTable(V, *V.Ty);
  case Type::Simd:
    return joinLanes(*V.Ty, V.Items);
  default:
    return toIR(toInt(V));
  }
}

Value ValueBuilder::toInt(const Value &V) {
  if (V.is(Type::Int)) {
    Value Plain = V;
    Plain.WasBool = false;
    return Plain;
  }
  if (V.is(Type::Optional))
    return toInt(unwrap(V));
  if (V.Ty->isIntEnum())
    return getEnumValue(V);
  if (V.is(Type::Bool))
    return V.IR ? wrap(Type::Int, create<kernel::ExactOp>(V.IR))
                : makeInt(*V.getNumber());
  refuse(V,
         "expected an integer, but this is " + describe(V) +
             (V.is(Type::Float)   ? "; convert it with int(...)"
              : V.is(Type::Enum)  ? "; use '.value', or an IntEnum"
              : V.is(Type::Bytes) ? "; use int.from_bytes"
              : V.isText() ? "; text is not parsed, so take the number itself"
              : findSpecial(V.Ty->Class, "int")
                  ? "; use numbers of the same type, or '.to_int(...)'"
                  : ""));
  return makeInt(0);
}

Value ValueBuilder::toBytes(const Value &V) {
  if (V.is(Type::Bytes))
    return V;
  if (V.is(Type::Optional))
    return toBytes(unwrap(V));
  refuse(V, "expected bytes, but this is " + describe(V) +
                (V.is(Type::String) ? "; write b\"...\"" : ""));
  return makeText(Type::Bytes, "");
}

Value ValueBuilder::encodeText(const Value &Text) {
  return Text.IR ? wrap(Type::Bytes, Text.IR)
                 : makeText(Type::Bytes, Text.getText());
}

Value ValueBuilder::toTruth(const Value &V) {
  if (V.is(Type::Bool))
    return V;
  if (V.Ty->isInteger())
    return compareInts(Predicate::ne, V, makeInt(0));
  if (V.is(Type::Float))
    return compareFloats(Predicate::ne, V, makeFloat(0));
  if (V.is(Type::None))
    return makeBool(false);
  if (V.isText())
    return toTruth(encodeText(V));
  if (V.is(Type::Optional))
    return chooseLazily(
        isPresent(V), [&] { return toTruth(getPayload(V)); },
        [&] { return makeBool(false); });
  if (std::optional<Value> Truth = callSpecial("bool", V))
    return toTruth(*Truth);
  if (isSequence(V) && !V.is(Type::Iterator))
    return toTruth(getLength(V));
  // An enum that mixes in another type is as true as its value.
  bool IsAlwaysTrue =
      V.is(Type::Struct) || V.is(Type::Union) ||
      (V.is(Type::Enum) &&
       llvm::all_of(V.Ty->Class->getItems(), [](const Object *Member) {
         return Member->getItems().front()->is(Object::Integer);
       }));
  if (!IsAlwaysTrue)
    refuse(V, describe(V) + " cannot be a condition; " +
                  (V.is(Type::Static) ? "call it, or " : "") +
                  "write the comparison that you mean");
  return makeBool(true);
}

uint64_t ValueBuilder::toCount(const Value &V, const llvm::Twine &What,
                               uint64_t Limit) {
  std::optional<APSInt> Number = toInt(V).getNumber();
  if (!Number)
    refuse(V, What + " must be known at build time; use a constant");
  else if (Number->isNegative() || Number->getLimitedValue() > Limit)
    refuse(V, What + " must be from 0 to " + llvm::Twine(Limit));
  else
    return Number->getZExtValue();
  return 0;
}

void ValueBuilder::require(const Value &Condition, BuiltinError Error) {
  if (Condition.IR || *Condition.getNumber() == 0)
    create<kernel::CheckOp>(toIR(Condition),
                            kernel::ErrorAttr::get(&Module.Context, Error));
}
