//===- Constants.cpp - Module-level values, tables and enums --------------===//

#include "ValueBuilder.h"

using namespace sbf;
using namespace sbf::frontend;
using llvm::APSInt;

constexpr unsigned MaxConstantBits = 1 << 16;
constexpr unsigned MaxConstantDepth = 64;

/// Whether a module-level annotation is one of ours, and not `list[int]`.
static bool declaresArray(const Object *Annotation) {
  while (Annotation && Annotation->is(Object::AnnotatedType))
    Annotation = Annotation->getItems().front();
  return Annotation && Annotation->is(Object::ArrayType);
}

Value ValueBuilder::import(const Object &Source, const Type *Declared,
                           unsigned Depth) {
  switch (Source.Kind) {
  case Object::None:
    return makeNone();
  case Object::Bool:
    return makeBool(Source.Number != 0);
  case Object::Integer:
    if (Source.Number.getSignificantBits() > MaxConstantBits)
      return refuse("this integer is far beyond the 512 bits of a kernel");
    return makeInt(Source.Number);
  case Object::Float: {
    Value Number =
        makeFloat(llvm::APFloat(llvm::APFloat::IEEEdouble(), Source.Data)
                      .convertToDouble());
    return Declared && Declared->is(Type::Float)
               ? roundToDeclared(Number, *Declared)
               : Number;
  }
  case Object::String:
    return makeText(Type::String, Source.Data);
  case Object::Bytes:
    return makeText(Type::Bytes, Source.Data);
  case Object::Pubkey:
    return makeConstant(Types.getPubkey(), Builder.getStringAttr(Source.Data));
  case Object::Member: {
    const Type *Enum = Types.resolve(*Source.getType(), locate().Loc);
    if (!Enum->is(Type::Enum))
      return makeNone();
    llvm::ArrayRef<const Object *> All = Enum->Class->getItems();
    return makeNumber(Enum,
                      APSInt::get(llvm::find(All, &Source) - All.begin()));
  }
  case Object::Tuple:
  case Object::List:
  case Object::Set:
  case Object::Dict:
  case Object::Range:
  case Object::Instance: {
    if (auto Known = Module.Constants.find({&Source, Declared});
        Known != Module.Constants.end())
      return Known->second;
    Value Result = importItems(Source, Declared, Depth);
    Result.Holder = Sharing::ModuleConstant;
    if (hasFailed())
      return makeNone();
    return Module.Constants[{&Source, Declared}] = Result;
  }
  case Object::Failure:
    return refuse(Source.Name);
  case Object::Marker:
  case Object::Other:
    // A kernel may read `program.address`.
    if (&Source != Module.Input.Contract)
      return refuse("a kernel cannot use a value of type '" + Source.Name +
                    "'; use integers, bytes, tuples, lists, structs or enums");
    [[fallthrough]];
  default: {
    Value Result = makeConstant(Types.get(Type::Static), nullptr);
    Result.Host = &Source;
    return Result;
  }
  }
}

Value ValueBuilder::importItems(const Object &Source, const Type *Declared,
                                unsigned Depth) {
  if (Depth > MaxConstantDepth)
    return refuse("this constant is nested too deeply, or contains itself");
  const Object *Annotation = Source.getType();
  if (Source.is(Object::List) ? declaresArray(Annotation) : bool(Annotation))
    Declared = Types.resolve(*Annotation, locate().Loc);
  Type::Category Kind = Source.is(Object::List)    ? Type::Array
                        : Source.is(Object::Tuple) ? Type::Tuple
                        : Source.is(Object::Set)   ? Type::Set
                        : Source.is(Object::Dict)  ? Type::Dict
                        : Source.is(Object::Range) ? Type::Range
                                                   : Type::Struct;
  if (Kind == Type::Tuple && Annotation && isLanesClass(*Annotation))
    Kind = Type::Simd;
  size_t Count = Source.getItems().size();
  if (Declared &&
      (!Declared->is(Kind) ||
       Declared->Length.value_or(Declared->Elements.size()) != Count))
    return refuse("this constant is declared " + Declared->Name + ", but has " +
                  llvm::Twine(Count) + " items");

  std::vector<Value> Items;
  for (auto [Position, Item] : llvm::enumerate(Source.getItems())) {
    const Type *Element = Declared ? Declared->getElement(Position) : nullptr;
    if (Element && (Element->is(Type::Any) || Element->is(Type::Union) ||
                    Element->Capacity))
      Element = nullptr;
    Items.push_back(import(*Item, Element, Depth + 1));
    if (hasFailed())
      return makeNone();
  }
  if (!Declared || (Kind == Type::Tuple && !Declared->Class))
    Declared = Types.get(Kind == Type::Array ? Type::List : Kind);
  return makeItems(Declared, Items);
}

/// The narrowest declared type that holds each of these constants, or null.
static const Type *inferInteger(TypeTable &Types,
                                llvm::ArrayRef<Value> Samples) {
  bool IsSigned = false;
  unsigned Needed = 0;
  for (const Value &Sample : Samples) {
    if (!Sample.IsConstant || !Sample.is(Type::Int))
      return nullptr;
    IsSigned |= Sample.getNumber()->isNegative();
    Needed = std::max(Needed, Sample.getNumber()->getSignificantBits());
  }
  uint64_t Bits = std::max<uint64_t>(llvm::PowerOf2Ceil(Needed - !IsSigned), 8);
  return Bits <= 256 ? Types.getInteger(Bits, IsSigned) : nullptr;
}

const Type *ValueBuilder::inferStorage(llvm::ArrayRef<Value> Samples,
                                       bool WithIntegers) {
  if (Samples.empty())
    return nullptr;
  const Value &First = Samples.front();
  auto All = [&](auto Test) { return llvm::all_of(Samples, Test); };
  bool IsUniform = All([&](const Value &V) { return V.Ty == First.Ty; });
  if (IsUniform && First.Ty->getFixedSize() && !First.Ty->IsAccount &&
      (WithIntegers || !First.is(Type::Bytes) || First.Ty == Types.getPubkey()))
    return First.Ty;
  if (All([](const Value &V) { return V.Ty->isInteger(); }))
    return WithIntegers ? inferInteger(Types, Samples) : nullptr;
  if (!IsUniform || !First.hasItems() || !All([&](const Value &V) {
        return V.countItems() == First.countItems();
      }))
    return nullptr;

  std::vector<Value> Parts;
  if (First.is(Type::List)) {
    for (const Value &Sample : Samples)
      llvm::append_range(Parts, Sample.Items);
    const Type *Element = inferStorage(Parts, WithIntegers);
    if (!Element || First.countItems() * kernel::getSize(Element->Storage) >
                        kernel::MaxSize)
      return nullptr;
    return Types.getArray(Element, First.countItems());
  }
  if (First.Ty != Types.get(Type::Tuple))
    return nullptr;
  llvm::SmallVector<const Type *> Elements;
  for (size_t Position = 0; Position < First.Items.size(); ++Position) {
    Parts.clear();
    for (const Value &Sample : Samples)
      Parts.push_back(Sample.Items[Position]);
    if (!Elements.emplace_back(inferStorage(Parts, WithIntegers)))
      return nullptr;
  }
  return Types.getTuple(Elements);
}

const Type *ValueBuilder::inferTable(const Value &Constant) {
  if (Constant.is(Type::Array))
    return Constant.Ty;
  auto [Known, IsNew] =
      Module.Layouts.try_emplace({Constant.Items.data(), Constant.Repeat});
  if (IsNew) {
    Value List = Constant;
    List.Ty = Types.get(Type::List);
    Known->second = inferStorage(List, /*WithIntegers=*/true);
  }
  return Known->second;
}

mlir::Attribute ValueBuilder::encode(const Value &Constant, const Type &Ty) {
  auto EncodeAll = [&](llvm::ArrayRef<Value> Items, uint64_t Repeat,
                       const Type &Whole) -> mlir::Attribute {
    llvm::SmallVector<mlir::Attribute> Once, Parts;
    for (auto [Position, Item] : llvm::enumerate(Items))
      if (!Once.emplace_back(encode(Item, *Whole.getElement(Position))))
        return nullptr;
    for (uint64_t Round = 0; Round < Repeat; ++Round)
      Parts.append(Once);
    return Builder.getArrayAttr(Parts);
  };
  switch (Ty.Kind) {
  case Type::Optional:
    return EncodeAll(
        llvm::ArrayRef(Constant).drop_front(Constant.is(Type::None)), 1, Ty);
  case Type::Vector:
    return Constant.is(Type::List) && Constant.countItems() <= *Ty.Capacity
               ? EncodeAll(Constant.Items, Constant.Repeat, Ty)
               : nullptr;
  case Type::Text:
    return Constant.is(Type::String) &&
                   Constant.getText().size() <= *Ty.Capacity
               ? Constant.Constant
               : nullptr;
  case Type::Union: {
    size_t Tag = llvm::find(Ty.Elements, Constant.Ty) - Ty.Elements.begin();
    mlir::Attribute Variant =
        Tag < Ty.Elements.size() ? encode(Constant, *Constant.Ty) : nullptr;
    return Variant ? Builder.getArrayAttr({makeInt(Tag).Constant, Variant})
                   : nullptr;
  }
  case Type::Int: {
    if (!Constant.Ty->isInteger())
      return nullptr;
    Value Number = toInt(Constant);
    return Ty.holds(*Number.getNumber()) ? Number.Constant : nullptr;
  }
  case Type::Float:
    return Constant.is(Type::Float) ? Constant.Constant : nullptr;
  case Type::Bytes:
    return Constant.is(Type::Bytes) &&
                   (Ty.Capacity || Constant.Ty->Length == Ty.Length)
               ? Constant.Constant
               : nullptr;
  case Type::Array:
  case Type::Tuple:
  case Type::Simd:
  case Type::Struct:
    break;
  default:
    return Constant.Ty == &Ty ? Constant.Constant : nullptr;
  }

  bool Fits = Ty.Class ? Constant.Ty == &Ty
                       : Constant.is(Ty.Kind) ||
                             (Constant.is(Type::List) && Ty.is(Type::Array));
  if (!Fits || Constant.countItems() != Ty.Length.value_or(Ty.Elements.size()))
    return nullptr;
  if (mlir::Attribute Known =
          Module.Tables.lookup({Constant.Items.data(), &Ty}))
    return Known;
  mlir::Attribute All = EncodeAll(Constant.Items, Constant.Repeat, Ty);
  return Module.Tables[{Constant.Items.data(), &Ty}] = All;
}

mlir::Value ValueBuilder::createTable(const Value &Constant, const Type &Ty) {
  constexpr uint64_t MaxProgramSize = 10 << 20;
  if (std::max(kernel::getLeastSize(Ty.Storage), Constant.countItems()) >
      MaxProgramSize) {
    refuse(Constant, "this constant is larger than a program's 10 MiB");
    return allocate(Ty);
  }
  Value Contents = Constant;
  if (Ty.is(Type::Array) && Constant.is(Type::Tuple))
    Contents.Ty = Types.get(Type::List);
  mlir::Attribute Encoded = encode(Contents, Ty);
  if (!Encoded) {
    refuse(Constant, "this constant has an item that does not fit " + Ty.Name);
    return allocate(Ty);
  }
  mlir::Value Table = create<kernel::TableOp>(getIRType(Ty), Encoded);
  if (Constant.Holder != Sharing::ModuleConstant)
    Storage.Undeclared.insert(Table);
  return Table;
}

/// The first member's value, if the values count up from it.
static std::optional<APSInt> getFirstOfRun(const Object &Enum) {
  std::optional<APSInt> First;
  for (auto [Position, Member] : llvm::enumerate(Enum.getItems())) {
    const Object &Number = *Member->getItems().front();
    if (!Number.is(Object::Integer) || !Number.Number.isSignedIntN(63))
      return std::nullopt;
    First = First.value_or(Number.Number);
    if (Number.Number.getExtValue() != First->getExtValue() + int64_t(Position))
      return std::nullopt;
  }
  return First;
}

Value ValueBuilder::getEnumValue(const Value &Member) {
  const Object &Enum = *Member.Ty->Class;
  Value Position = Member;
  Position.Ty = Types.get(Type::Int);
  if (std::optional<APSInt> First = getFirstOfRun(Enum))
    return *First == 0 ? Position
                       : compute(Arithmetic::Add, Position, makeInt(*First));
  Values All;
  for (const Object *Each : Enum.getItems())
    All.push_back(import(*Each->getItems().front()));
  Value Result = getItem(makeTuple(All), Position);
  return Member.Ty->isIntEnum() ? toInt(Result) : Result;
}

Value ValueBuilder::findEnumMember(const Type &Enum, const Value &Wanted) {
  if (Wanted.Ty == &Enum)
    return Wanted;
  Value Number = toInt(Wanted);
  llvm::ArrayRef<const Object *> Members = Enum.Class->getItems();
  Value Position = makeInt(-1);
  if (std::optional<APSInt> First = getFirstOfRun(*Enum.Class))
    Position = compute(Arithmetic::Sub, Number, makeInt(*First));
  else
    for (auto [Index, Member] : llvm::enumerate(Members))
      Position = choose(compareInts(Predicate::eq, Number,
                                    import(*Member->getItems().front())),
                        makeInt(Index), Position);
  if (auto Known = Position.getNumber(); Known && Known->ult(Members.size()))
    return makeNumber(&Enum, *Known);
  return {&Enum, create<kernel::ExactOp>(
                     create<kernel::NarrowOp>(Enum.Storage, toIR(Position)))};
}
