//===- Sequences.cpp - Tuples, lists, arrays, bytes and ranges ------------===//

#include "Dialect/SBF/IR/SBFOps.h"
#include "ValueBuilder.h"

using namespace sbf;
using namespace sbf::frontend;

constexpr uint64_t MaxConstantBytes = 1 << 20;

static bool holdsMutable(const Value &V) {
  return V.contains([](const Value &Part) { return Part.Ty->isMutable(); });
}

static Type::Category getSliceKind(const Value &Sequence) {
  return Sequence.is(Type::Tuple) || Sequence.is(Type::Simd) ? Type::Tuple
                                                             : Type::List;
}

bool ValueBuilder::isSequence(const Value &V) {
  return V.is(Type::Tuple) || V.is(Type::List) || V.is(Type::Array) ||
         V.is(Type::Bytes) || V.is(Type::Vector) || V.is(Type::Accounts) ||
         V.is(Type::Simd) || V.isLazy() || findSpecial(V.Ty->Class, "getitem");
}

Value ValueBuilder::getLength(const Value &Sequence) {
  if (Sequence.Ty->Length)
    return makeInt(*Sequence.Ty->Length);
  if (std::optional<Value> Length = callSpecial("len", Sequence))
    return hasFailed() ? makeInt(0) : *Length;
  switch (Sequence.Ty->Kind) {
  case Type::Tuple:
  case Type::List:
    return makeInt(Sequence.countItems());
  case Type::Bytes:
    return wrap(Type::Int, create<kernel::BytesLengthOp>(Sequence.IR));
  case Type::Range: {
    llvm::ArrayRef<Value> Bounds = Sequence.Items;
    Value Span = compute(Arithmetic::Sub, Bounds[1], Bounds[0]);
    return compute(Arithmetic::Max,
                   compute(Arithmetic::CeilDiv, Span, Bounds[2]), makeInt(0));
  }
  case Type::Vector:
    return getStoredLength(Sequence.IR);
  case Type::Accounts:
    return Sequence.Items[1];
  case Type::Window:
    return Sequence.Items[2];
  case Type::Dict:
    return getLength(Sequence.Items[0]);
  case Type::Iterator: {
    Value Length = getLength(Sequence.getItem(0));
    if (Sequence.Host->Name == "zip")
      for (const Value &Other : Sequence.Items.drop_front())
        Length = compute(Arithmetic::Min, Length, getLength(Other));
    return Length;
  }
  default:
    refuse(Sequence, "expected a sequence, but this is " + describe(Sequence) +
                         (Sequence.is(Type::Int)   ? "; write range(...)"
                          : Sequence.isText()      ? "; use its encode()"
                          : Sequence.is(Type::Set) ? "; use a tuple"
                                                   : ""));
    return makeInt(0);
  }
}

Value ValueBuilder::getItem(const Value &Sequence, const Value &Index) {
  Value Position = toInt(Index);
  if (std::optional<Value> Item = callSpecial("getitem", {Sequence, Position}))
    return *Item;
  std::optional<llvm::APSInt> Known = Position.getNumber();
  switch (Sequence.Ty->Kind) {
  case Type::Bytes:
    if (Known && Sequence.IsConstant && Known->ult(Sequence.getText().size()))
      return makeInt(uint8_t(Sequence.getText()[Known->getZExtValue()]));
    return wrap(Type::Int,
                create<kernel::BytesIndexOp>(toIR(Sequence), toIR(Position)));
  case Type::Range:
    return compute(Arithmetic::Add, Sequence.Items[0],
                   compute(Arithmetic::Mul, Position, Sequence.Items[2]));
  case Type::Iterator:
    return getIteratorItem(Sequence, Position);
  case Type::Window:
    return getItem(Sequence.getItem(0),
                   compute(Arithmetic::Add, Sequence.Items[1], Position));
  case Type::Dict:
    return getItem(Sequence.getItem(0), Position);
  case Type::Accounts:
    return getAccount(Sequence, Position);
  case Type::Simd:
    return getLaneValue(Sequence, Position);
  case Type::Vector:
    return load(create<kernel::ElementOp>(Sequence.IR, toIR(Position)),
                *Sequence.Ty->getElement(0), Sequence.Holder);
  case Type::Array:
  case Type::List:
  case Type::Tuple:
    break;
  default:
    return refuse(Sequence, describe(Sequence) + " cannot be indexed" +
                                (Sequence.isText()
                                     ? "; index its encode(), which gives bytes"
                                     : ""));
  }

  if (Known && Sequence.hasItems() && Known->ult(Sequence.countItems()))
    return Sequence.getItem(Known->getZExtValue());
  const Type *Array = Sequence.IsConstant        ? inferTable(Sequence)
                      : Sequence.is(Type::Array) ? Sequence.Ty
                                                 : nullptr;
  if (!Array || Sequence.Repeat > Sequence.Items.size() + 1)
    return selectItem(Sequence, Position);
  mlir::Value Ref = Sequence.IR ? Sequence.IR : createTable(Sequence, *Array);
  // A table's rows cannot be changed, so none of them is fresh.
  Sharing Holder =
      std::max(Sequence.Holder, Sequence.IR ? Sharing::Fresh : Sharing::Shared);
  return load(create<kernel::ElementOp>(Ref, toIR(Position)),
              *Array->getElement(0), Holder);
}

Value ValueBuilder::getIteratorItem(const Value &Iterator,
                                    const Value &Position) {
  Value First = Iterator.getItem(0);
  if (Iterator.Host->Name == "reversed") {
    Value Last = compute(Arithmetic::Sub, getLength(First), makeInt(1));
    return getItem(First, compute(Arithmetic::Sub, Last, Position));
  }
  if (Iterator.Host->Name == "enumerate")
    return makeTuple({compute(Arithmetic::Add, Position, Iterator.Items[1]),
                      getItem(First, Position)});
  Values Items;
  for (size_t Each = 0; Each < Iterator.Items.size(); ++Each)
    Items.push_back(getItem(Iterator.getItem(Each), Position));
  return makeTuple(Items);
}

void ValueBuilder::requireIndex(const Value &Position, const Value &Length) {
  require(compareInts(Predicate::ge, Position, makeInt(0)),
          BuiltinError::IndexError);
  require(compareInts(Predicate::lt, Position, Length),
          BuiltinError::IndexError);
}

Value ValueBuilder::selectItem(const Value &Sequence, const Value &Position) {
  uint64_t Count = Sequence.countItems();
  if (Count == 0 || (Position.IsConstant && Sequence.is(Type::Tuple)))
    return refuse("this index is out of range for " + describe(Sequence));
  requireIndex(Position, makeInt(Count));
  uint64_t Distinct = Sequence.Items.size();
  Value Wanted = Sequence.Repeat == 1 || Distinct == 1
                     ? Position
                     : compute(Arithmetic::Mod, Position, makeInt(Distinct));
  Value Result = Sequence.getItem(0);
  for (uint64_t Each = 1; Each < Distinct; ++Each)
    Result = choose(compareInts(Predicate::eq, Wanted, makeInt(Each)),
                    Sequence.getItem(Each), Result);
  return Result;
}

Value ValueBuilder::getField(const Value &Record, unsigned Position) {
  if (Record.hasItems())
    return Record.getItem(Position);
  return load(create<kernel::FieldOp>(Record.IR, Position),
              *Record.Ty->Elements[Position], Record.Holder);
}

uint64_t ValueBuilder::countItems(const Value &Sequence) {
  Value Length = getLength(Sequence);
  Length.Origin = Sequence.Origin;
  return toCount(Length, "the number of items here", MaxUnrolled);
}

Values ValueBuilder::getItems(const Value &Sequence) {
  Values Items;
  uint64_t Count = countItems(Sequence);
  for (uint64_t Position = 0; Position < Count; ++Position) {
    Value &Item = Items.emplace_back(getItem(Sequence, makeInt(Position)));
    Item.Origin = Item.Origin ? Item.Origin : Sequence.Origin;
  }
  return Items;
}

Value ValueBuilder::getAccount(const Value &Accounts, const Value &Position) {
  requireIndex(Position, getLength(Accounts));
  Value Offset = compute(Arithmetic::Mul, Position, makeInt(AddressSize));
  mlir::Value Slot =
      create<kernel::OffsetOp>(Accounts.Items[0].IR, toIR(Offset));
  const Type &Ty = *Accounts.Ty->getElement(0);
  Value Account{
      &Ty, create<kernel::RefAtOp>(
               getIRType(Ty), create<sbf::LoadOp>(Slot.getType(), Slot, 0))};
  Account.Holder = Sharing::Shared;
  Storage.ReadOnly[Account.IR] = "cast it with load_mut";
  return Account;
}

Value ValueBuilder::clampBound(const Value &Bound, const Value &Length) {
  Value IsNegative = compareInts(Predicate::lt, Bound, makeInt(0));
  Value Offset =
      compute(Arithmetic::Add, Bound, choose(IsNegative, Length, makeInt(0)));
  return compute(Arithmetic::Min, compute(Arithmetic::Max, Offset, makeInt(0)),
                 Length);
}

Value ValueBuilder::slice(const Value &Sequence, std::optional<Value> Start,
                          std::optional<Value> Stop) {
  if (!isSequence(Sequence) || Sequence.isLazy())
    return refuse(Sequence, describe(Sequence) + " cannot be sliced");
  Value Length = getLength(Sequence);
  Value From = Start ? toInt(*Start) : makeInt(0);
  Value To = Stop ? toInt(*Stop) : Length;
  auto CreateSlice = [&](std::optional<uint64_t> Count) {
    mlir::Value Input = toIR(Sequence), First = toIR(From), Last = toIR(To);
    return wrapBytes(create<kernel::BytesSliceOp>(Input, First, Last), Count);
  };
  bool IsFixed = Length.IsConstant && From.IsConstant && To.IsConstant;
  if (!IsFixed && Sequence.is(Type::Bytes))
    return CreateSlice(std::nullopt);

  Value Begin = clampBound(From, Length);
  Value Span = compute(Arithmetic::Max,
                       compute(Arithmetic::Sub, clampBound(To, Length), Begin),
                       makeInt(0));
  if (Sequence.is(Type::Accounts)) {
    Value Offset = compute(Arithmetic::Mul, Begin, makeInt(AddressSize));
    mlir::Value Table =
        create<kernel::OffsetOp>(Sequence.Items[0].IR, toIR(Offset));
    return makeItems(Sequence.Ty, {wrap(Type::Address, Table), Span});
  }
  if (!IsFixed) {
    // A reference of its own, by which the aliasing rules know the slice.
    Value Whole = Sequence;
    if (Whole.IR && !Whole.is(Type::Struct) && !Whole.is(Type::Simd))
      Storage.Slices.insert(Whole.IR = create<mlir::arith::SelectOp>(
                                toIR(makeBool(true)), Whole.IR, Whole.IR));
    return makeItems(Types.get(Type::Window), {Whole, Begin, Span});
  }

  int64_t Size = Length.getNumber()->getExtValue();
  int64_t First = Begin.getNumber()->getExtValue();
  int64_t Count = Span.getNumber()->getExtValue();
  if (Sequence.is(Type::Bytes))
    return Sequence.IsConstant
               ? makeText(Type::Bytes, Sequence.getText().substr(First, Count))
               : CreateSlice(Count);

  const Type *Element = Sequence.IR ? Sequence.Ty->getElement(0) : nullptr;
  if (Element && Count == Size && Sequence.is(Type::Array) &&
      !Element->holdsMutable())
    return copy(Sequence);
  if (Count > int64_t(MaxUnrolled))
    return refuse("this slice is too long; copy its items in a loop");
  Values Items;
  for (int64_t Each = 0; Each < Count; ++Each)
    Items.push_back(getItem(Sequence, makeInt(First + Each)));
  return makeItems(Types.get(getSliceKind(Sequence)), Items);
}

std::optional<Value> ValueBuilder::viewByteArray(const Value &V) {
  const Value &Array = V.is(Type::Window) ? V.Items[0] : V;
  if ((!Array.is(Type::Array) && !Array.is(Type::Vector)) ||
      Array.Ty->getElement(0) != Types.getInteger(8, false))
    return std::nullopt;
  Value View = Array.is(Type::Vector)
                   ? wrap(Type::Bytes, create<kernel::ContentsOp>(Array.IR))
                   : wrapBytes(create<kernel::BytesViewOp>(toIR(Array)),
                               Array.Ty->Length);
  if (!V.is(Type::Window))
    return View;
  return slice(View, V.Items[1],
               compute(Arithmetic::Add, V.Items[1], V.Items[2]));
}

Value ValueBuilder::reverse(const Value &Sequence) {
  if (Sequence.is(Type::Bytes)) {
    constexpr uint64_t Word = 8;
    uint64_t Length = toCount(getLength(Sequence),
                              "the length of reversed bytes", MaxUnrolled);
    Values Parts;
    for (uint64_t Stop = Length; Stop; Stop -= std::min(Stop, Word)) {
      uint64_t Count = std::min(Stop, Word);
      Value Part = slice(Sequence, makeInt(Stop - Count), makeInt(Stop));
      mlir::Value Number =
          create<kernel::FromBytesOp>(toIR(Part), false, false);
      Parts.push_back(wrapBytes(
          create<kernel::ToBytesOp>(Number, Count, true, false), Count));
    }
    return joinBytes(Parts);
  }
  Values Items = getItems(Sequence);
  std::reverse(Items.begin(), Items.end());
  return makeItems(Types.get(getSliceKind(Sequence)), Items);
}

Value ValueBuilder::joinBytes(llvm::ArrayRef<Value> Parts) {
  Values Checked;
  std::optional<uint64_t> Length = 0;
  for (const Value &Part : Parts) {
    std::optional<uint64_t> Each =
        Checked.emplace_back(toBytes(Part)).Ty->Length;
    Length = Length && Each ? std::optional(*Length + *Each) : std::nullopt;
  }
  if (llvm::all_of(Checked, [](const Value &V) { return V.IsConstant; })) {
    if (*Length > MaxConstantBytes)
      return refuse("these bytes are too long; make them a module constant");
    std::string Text;
    for (const Value &Part : Checked)
      Text += Part.getText();
    return makeText(Type::Bytes, Text);
  }
  llvm::SmallVector<mlir::Value> Views;
  for (const Value &Part : Checked)
    if (Part.Ty->Length != 0U || Views.empty())
      Views.push_back(toIR(Part));
  return wrapBytes(create<kernel::BytesConcatOp>(Views), Length);
}

Value ValueBuilder::concatenate(const Value &Left, const Value &Right) {
  if (Left.is(Type::Bytes) || Right.is(Type::Bytes))
    return joinBytes({Left, Right});
  auto IsList = [](const Value &V) {
    return V.is(Type::List) || V.is(Type::Array);
  };
  bool AreTuples = Left.is(Type::Tuple) && Right.is(Type::Tuple);
  if (!AreTuples && !(IsList(Left) && IsList(Right)))
    return refuse("cannot add " + describe(Left) + " and " + describe(Right));
  Values Items = getItems(Left);
  Items.append(getItems(Right));
  return makeItems(Types.get(AreTuples ? Type::Tuple : Type::List), Items);
}

Value ValueBuilder::repeat(const Value &Sequence, const Value &Times) {
  Value Clamped = compute(Arithmetic::Max, Times, makeInt(0));
  Clamped.Origin = Times.Origin;
  constexpr llvm::StringLiteral What = "the number of repeats";
  if (Sequence.is(Type::Bytes)) {
    uint64_t Limit = Sequence.IsConstant ? MaxConstantBytes : MaxUnrolled;
    return joinBytes(
        std::vector<Value>(toCount(Clamped, What, Limit), Sequence));
  }
  if (Sequence.isLazy())
    return refuse(Sequence, describe(Sequence) + " cannot be repeated");

  Values Items = getItems(Sequence);
  bool IsTuple = Sequence.is(Type::Tuple);
  uint64_t Limit = (IsTuple ? MaxUnrolled : kernel::MaxSize) /
                   std::max<uint64_t>(Items.size(), 1);
  uint64_t Count = toCount(Clamped, What, Limit);
  if (Count > 1 && llvm::any_of(Items, holdsMutable))
    return refuse("in Python every copy would be the same list or struct; "
                  "write [... for _ in range(" +
                  llvm::Twine(Count) + ")]");
  if (!IsTuple)
    return makeItems(Types.get(Type::List), Items, Count);
  Values All;
  for (uint64_t Round = 0; Round < Count; ++Round)
    All.append(Items);
  return makeTuple(All);
}
