//===- Storage.cpp - Declared types, references and signatures ------------===//

#include "Dialect/SBF/IR/SBFOps.h"
#include "ValueBuilder.h"

using namespace sbf;
using namespace sbf::frontend;

/// Constant lists longer than this are copied from a table.
constexpr uint64_t MaxStoredItems = 4;

Value ValueBuilder::refuseMismatch(const Value &V, const Type &Declared,
                                   const llvm::Twine &Subject) {
  std::string Found = describe(V);
  if (V.is(Type::Bytes) && Declared.is(Type::Bytes))
    Found = std::to_string(*V.Ty->Length) + " bytes";
  const char *Advice = "";
  if (Declared.is(Type::Bool) && V.Ty->isInteger())
    Advice = "; write 'x != 0' or 'bool(x)'";
  else if (Declared.is(Type::Float) && V.Ty->isInteger())
    Advice = "; convert it with float(...)";
  else if (Declared.is(Type::Int) && V.is(Type::Float))
    Advice = "; convert it with int(...)";
  else if (Declared.is(Type::Enum) && V.Ty->isInteger())
    Advice = "; call the enum with the value";
  else if (Declared.Name == "Pubkey" && V.Ty->IsAccount)
    Advice = "; write its '.key'";
  else if (Declared.IsAccount && V.Ty->Name == "Pubkey")
    Advice = "; a key is not enough, so take the account as a parameter";
  else if (Declared.Name == "Pubkey" && V.is(Type::String))
    Advice = "; write Pubkey(\"...\")";
  else if (Declared.is(Type::Bytes) && V.is(Type::String))
    Advice = "; write b\"...\"";
  else if (Declared.is(Type::Int) && V.is(Type::Bytes))
    Advice = "; use int.from_bytes";
  else if (Declared.is(Type::Int) && V.is(Type::Enum))
    Advice = "; use '.value', or an IntEnum";
  else if (Declared.is(Type::Array) && V.is(Type::Array) &&
           V.Holder == Sharing::ModuleConstant)
    Advice = "; annotate the constant where it is defined";
  return refuse(V, Subject + " is declared " + Declared.Name +
                       ", but this is " + Found + Advice);
}

Value ValueBuilder::check(const Value &V, const Type &Declared,
                          const llvm::Twine &Subject) {
  raisePending(V);
  if (Declared.is(Type::Any) || servesAsUnbounded(V, Declared))
    return V;
  if (Declared.is(Type::Optional)) {
    const Type &Payload = *Declared.getElement(0);
    auto IsOther = [&](const Type &Each) {
      return &Each != &Payload &&
             !(Payload.is(Type::Union) &&
               llvm::is_contained(Payload.Elements, &Each));
    };
    if (V.is(Type::Optional) && !assumeType(getPayload(V), IsOther))
      return V;
    return mapPresent(V, [&](const Value &Present) {
      return check(Present, Payload, Subject);
    });
  }
  if (V.is(Type::Optional))
    return check(unwrap(V), Declared, Subject);
  if (V.is(Type::Union) || Declared.is(Type::Union))
    return checkVariant(V, Declared, Subject);
  Value Result = V;
  if (Declared.is(Type::Int) && V.Ty->isInteger()) {
    Result = toInt(V);
    Result.WasBool = !Declared.Bits && V.mayBeBool();
    if (Declared.Bits && (Result.IR || !Declared.holds(*Result.getNumber())))
      Result =
          wrap(Type::Int, create<kernel::ExactOp>(toScalar(Result, Declared)));
  } else if (Declared.is(Type::Float) && V.is(Type::Float)) {
    Result = roundToDeclared(V, Declared);
  } else if (Declared.is(Type::Bytes) && V.is(Type::Bytes)) {
    if (!Declared.Length)
      return V;
    if (V.Ty->Length && V.Ty->Length != Declared.Length)
      return refuseMismatch(V, Declared, Subject);
    require(compareInts(Predicate::eq, getLength(V), makeInt(*Declared.Length)),
            BuiltinError::ValueError);
    Result.Ty = &Declared;
  } else if (Declared.is(Type::Tuple) && V.is(Type::Tuple) &&
             V.countItems() == Declared.Elements.size() &&
             (!Declared.Class || V.Ty == &Declared)) {
    Values Items;
    for (auto [Position, Element] : llvm::enumerate(Declared.Elements))
      Items.push_back(
          check(V.getItem(Position), *Element, "an item of " + Subject));
    Result = makeItems(V.Ty, Items);
  } else if (Declared.is(Type::Array) && V.is(Type::List) &&
             V.countItems() == Declared.Length) {
    Result = checkList(V, Declared, Subject);
  } else if (Declared.is(Type::Vector) && V.Ty != &Declared &&
             (V.is(Type::List) ||
              (V.is(Type::Vector) && V.Holder == Sharing::Fresh))) {
    Result = checkList(V, Declared, Subject);
  } else if (Declared.is(Type::Text) && V.isText()) {
    if (Declared.Capacity)
      require(compareInts(Predicate::le, getLength(encodeText(V)),
                          makeInt(*Declared.Capacity)),
              BuiltinError::CapacityError);
  } else if (V.Ty != &Declared &&
             !(V.is(Type::Address) && Declared.is(Type::Address)) &&
             !(Declared.IsAccount && V.Ty->derivesFrom(*Declared.Class))) {
    return refuseMismatch(V, Declared, Subject);
  }
  Result.Origin = V.Origin;
  return Result;
}

Value ValueBuilder::checkList(const Value &List, const Type &Declared,
                              const llvm::Twine &Subject) {
  if (List.Holder != Sharing::Fresh && List.IsConstant &&
      Declared.is(Type::Array) && Declared.isBounded()) {
    Value Table{&Declared, createTable(List, Declared)};
    Table.Holder = List.Holder;
    return Table;
  }
  // A list that has a name already gets a stand-in, which nothing may change.
  // That will not do if its items can change by themselves.
  bool HoldsStorage = List.contains([](const Value &Part) {
    return Part.Ty->isMutable() && !Part.is(Type::List);
  });
  Value Contents =
      List.Holder == Sharing::Fresh || HoldsStorage ? List : copy(List);
  if (!Declared.isBounded() && !List.is(Type::List))
    return refuseMismatch(List, Declared, Subject);
  if (!Declared.isBounded() &&
      List.countItems() > Declared.Capacity.value_or(kernel::Unbounded))
    return refuseMismatch(List, Declared, Subject);
  Value Result =
      !Declared.isBounded()
          ? constructUnbounded(Declared, getItems(Contents))
          : construct(Declared, [&](mlir::Value Ref) {
              store(Ref, Declared, Contents, Effect::Initialise, Subject);
            });
  Result.Holder = List.Holder;
  if (List.Holder != Sharing::Fresh)
    Storage.Undeclared.insert(Result.IR);
  return Result;
}

mlir::Value ValueBuilder::toScalar(const Value &Checked, const Type &Declared) {
  mlir::Value IR = toIR(Checked);
  if (Declared.is(Type::Bool))
    return IR;
  if (Declared.is(Type::Float))
    return narrowFloat(IR, Declared);
  if (auto Exact = IR.getDefiningOp<kernel::ExactOp>();
      Exact && Exact.getInput().getType() == Declared.Storage)
    return Exact.getInput();
  return create<kernel::NarrowOp>(Declared.Storage, IR);
}

mlir::Value ValueBuilder::toFixedBytes(const Value &Checked,
                                       const Type &Declared) {
  return create<kernel::RefAtOp>(kernel::RefType::get(Declared.Storage),
                                 create<kernel::AddressOfOp>(toIR(Checked)));
}

mlir::Value ValueBuilder::allocate(const Type &Ty) {
  if (!Ty.isBounded())
    refuse("this needs room for the largest '" + Ty.Name +
           "', and a length in it has no bound; use Vec[T, Literal[N]] or "
           "String[Literal[N]] there");
  return create<kernel::AllocOp>(kernel::RefType::get(Ty.Storage));
}

Value ValueBuilder::construct(
    const Type &Ty, llvm::function_ref<void(mlir::Value)> Initialise) {
  mlir::Value Ref = allocate(Ty);
  mark(Effect::Create, Ref);
  if (!Ty.getFixedSize() || kernel::hasPadding(Ty.Storage))
    Storage.Effects.push_back(
        {Effect::Initialise, create<kernel::ClearOp>(Ref), Ref});
  Initialise(Ref);
  return {&Ty, Ref};
}

Value ValueBuilder::load(mlir::Value Ref, const Type &Ty, Sharing Holder) {
  if (Ty.Capacity && !Ty.is(Type::Vector))
    return loadVector(Ref, Ty, Holder);
  switch (Ty.Kind) {
  case Type::Bool:
    return {&Ty, create<kernel::LoadOp>(Ref)};
  case Type::Int:
  case Type::Enum:
    return {Types.getValueType(Ty),
            create<kernel::ExactOp>(create<kernel::LoadOp>(Ref))};
  case Type::Float:
    return widenFloat(create<kernel::LoadOp>(Ref));
  case Type::Union:
    return loadUnion(Ref, Ty, Holder, makeBool(true));
  case Type::Simd:
    return loadLanes(Ty, create<kernel::AddressOfOp>(Ref), makeInt(*Ty.Length));
  case Type::Address:
    return {
        Types.getValueType(Ty),
        create<sbf::LoadOp>(Ty.Signature, create<kernel::AddressOfOp>(Ref), 0)};
  case Type::Bytes:
    return {&Ty, create<kernel::BytesViewOp>(Ref)};
  case Type::Tuple: {
    Values Items;
    for (auto [Position, Element] : llvm::enumerate(Ty.Elements))
      Items.push_back(
          load(create<kernel::FieldOp>(Ref, Position), *Element, Holder));
    return makeItems(Types.getValueType(Ty), Items);
  }
  default: {
    Value Result{&Ty, Ref};
    Result.Holder = Holder;
    return Result;
  }
  }
}

void ValueBuilder::requireUnshared(const Value &V) {
  // A struct with no fields shows nothing of who else has it.
  if (V.Ty->isMutable() && V.Holder != Sharing::Fresh &&
      !(V.is(Type::Struct) && V.Ty->Elements.empty()))
    refuse(V, "Python would share this " +
                  (V.is(Type::Struct) ? V.Ty->Name : "list") +
                  " between two places, but a field or an element holds its "
                  "own; write copy(...) around it");
  else if (!V.IR)
    for (size_t Position = 0; Position < V.Items.size(); ++Position) {
      Value Item = V.getItem(Position);
      Item.Origin = V.is(Type::Union) ? V.Origin : Item.Origin;
      requireUnshared(Item);
    }
}

void ValueBuilder::store(mlir::Value Ref, const Type &Ty, const Value &V,
                         Effect::Category Kind, const llvm::Twine &Subject) {
  if (V.is(Type::Optional) && !Ty.is(Type::Optional))
    return store(Ref, Ty, unwrap(V), Kind, Subject);
  raisePending(V);
  if (Ty.isMutable() && (V.is(Type::Union) || V.Holder != Sharing::Fresh))
    requireUnshared(V);
  if (hasFailed())
    return;
  if (Ty.is(Type::Union)) {
    if (Value Checked = check(V, Ty, Subject); !hasFailed())
      storeUnion(Ref, Ty, Checked, Kind);
  } else if (Ty.Capacity) {
    storeVector(Ref, Ty, V, Kind, Subject);
  } else if (V.is(Type::List) && Ty.is(Type::Array) &&
             V.countItems() == Ty.Length) {
    storeItems(Ref, Ty, V, Kind, Subject);
  } else {
    Value Checked =
        Ty.is(Type::Tuple) && V.Ty == &Ty ? V : check(V, Ty, Subject);
    if (hasFailed())
      return;
    if (Ty.is(Type::Tuple))
      return storeItems(Ref, Ty, Checked, Kind, Subject);
    mlir::Operation *Write;
    if (Ty.isMutable() && !Ty.getFixedSize()) {
      Write = create<kernel::AssignOp>(findRoot(Ref), Ref, toIR(Checked));
      if (Kind == Effect::Mutate)
        Kind = Effect::Resize;
    } else if (Ty.isMutable())
      Write = Storage.Moves.emplace_back(
          create<kernel::CopyOp>(Ref, toIR(Checked)));
    else if (Ty.is(Type::Bytes))
      Write = create<kernel::BytesStoreOp>(Ref, toIR(Checked));
    else if (Ty.is(Type::Simd))
      Write = storeLanes(Checked, create<kernel::AddressOfOp>(Ref),
                         makeInt(*Ty.Length));
    else if (Ty.is(Type::Address) && Types.hasShortPointers())
      Write = create<kernel::StoreOp>(
          Ref, create<kernel::NarrowOp>(
                   Ty.Storage, create<kernel::FromMachineOp>(
                                   create<mlir::LLVM::PtrToIntOp>(
                                       Builder.getI32Type(), Checked.IR),
                                   false)));
    else if (Ty.is(Type::Address))
      Write =
          create<sbf::StoreOp>(Checked.IR, create<kernel::AddressOfOp>(Ref), 0);
    else
      Write = create<kernel::StoreOp>(Ref, toScalar(Checked, Ty));
    Storage.Effects.push_back({Kind, Write, Ref});
  }
  if (Kind != Effect::Initialise && (Ty.isMutable() || Ty.is(Type::Union)))
    mark(Effect::Replace, Ref);
}

void ValueBuilder::storeItems(mlir::Value Ref, const Type &Ty, const Value &V,
                              Effect::Category Kind,
                              const llvm::Twine &Subject) {
  auto IsShared = [](const Value &Part) {
    return Part.Ty->isMutable() && Part.Holder != Sharing::Fresh;
  };
  std::string Item = ("an item of " + Subject).str();
  bool IsFixedArray = Ty.is(Type::Array) && Ty.getFixedSize();
  // New items of variable size start out empty.
  if (Kind == Effect::Initialise && !IsFixedArray && V.is(Type::List) &&
      llvm::all_of(V.Items, [&](const Value &Each) {
        const Type &Element = *Ty.getElement(0);
        return Element.is(Type::Optional)
                   ? Each.is(Type::None)
                   : Element.is(Type::Text) && Each.is(Type::String) &&
                         Each.getText().empty();
      }))
    return;
  if (V.Items.size() == 1 && V.Repeat > 1 && IsFixedArray) {
    const Type &Element = *Ty.getElement(0);
    mlir::Value Each;
    if (kernel::isScalar(Element.Storage) && !Element.is(Type::Address)) {
      Value Checked = check(V.getItem(0), Element, Item);
      Each = toScalar(Checked, Element);
    } else {
      Each = allocate(Element);
      store(Each, Element, V.getItem(0), Effect::Initialise, Item);
    }
    Storage.Effects.push_back({Kind, create<kernel::FillOp>(Ref, Each), Ref});
    return;
  }
  if (V.IsConstant && V.countItems() > MaxStoredItems &&
      V.countItems() <= MaxUnrolled * MaxUnrolled && IsFixedArray &&
      !V.contains(IsShared) && encode(V, Ty)) {
    Storage.Effects.push_back(
        {Kind, create<kernel::CopyOp>(Ref, createTable(V, Ty)), Ref});
    return;
  }
  if (V.Repeat > 1 && V.countItems() > MaxUnrolled) {
    refuse(V, "this list repeats too many items; fill the array in a loop");
    return;
  }
  for (uint64_t Position = 0; Position < V.countItems(); ++Position) {
    mlir::Value Part;
    if (!Ty.is(Type::Tuple))
      Part = create<kernel::ElementOp>(Ref, toIR(makeInt(Position)));
    else
      Part = create<kernel::FieldOp>(Ref, Position);
    store(Part, *Ty.getElement(Position), V.getItem(Position), Kind, Item);
  }
}

Value ValueBuilder::copy(const Value &V) {
  if (V.Ty->IsAccount)
    return refuse(V, "an account cannot be copied; copy its fields");
  if (V.is(Type::Optional))
    return mapPresent(V, [&](const Value &Present) { return copy(Present); });
  if (V.is(Type::Union))
    return copyUnion(V);
  raisePending(V);
  if (V.Ty->isMutable() && !V.Ty->isBounded())
    return adoptBytes(*V.Ty, encodeAs(*V.Ty, V));
  if (V.Ty->isMutable() && !V.is(Type::List)) {
    // In a loop the source may be this same storage, so nothing is written
    // before the copy.
    mlir::Value Source = toIR(V), Ref = allocate(*V.Ty);
    Storage.Effects.push_back(
        {Effect::Create, create<kernel::CopyOp>(Ref, Source), Ref});
    return {V.Ty, Ref};
  }
  if (!V.is(Type::List) && !V.is(Type::Tuple))
    return V;
  std::vector<Value> Items;
  for (const Value &Item : V.Items)
    Items.push_back(copy(Item));
  Value Result = makeItems(V.Ty, Items, V.Repeat);
  Result.Origin = V.Origin;
  return Result;
}

Value ValueBuilder::detach(const Value &V) {
  if (V.is(Type::Optional))
    return mapPresent(V, [&](const Value &Present) { return detach(Present); });
  if (V.is(Type::Tuple)) {
    Values Items;
    for (const Value &Item : V.Items)
      Items.push_back(detach(Item));
    return makeItems(V.Ty, Items);
  }
  if (!V.is(Type::Bytes) && !V.is(Type::Text))
    return copy(V);
  return {V.Ty, create<kernel::BytesConcatOp>(mlir::ValueRange(V.IR))};
}

void ValueBuilder::mark(Effect::Category Kind, mlir::Value Ref) {
  // Not dead, so it keeps its place and its operand. The aliasing check erases
  // it.
  mlir::Operation *Anchor = create<kernel::CopyOp>(Ref, Ref);
  Storage.Anchors.push_back(Anchor);
  Storage.Effects.push_back({Kind, Anchor, Ref});
}

void ValueBuilder::pass(const Value &Checked, const Type &Declared,
                        llvm::SmallVectorImpl<mlir::Value> &Parts) {
  if (hasFailed())
    return;
  if (Declared.is(Type::Tuple))
    for (auto [Position, Element] : llvm::enumerate(Declared.Elements))
      pass(Checked.getItem(Position), *Element, Parts);
  else if (Declared.is(Type::Union) || Declared.is(Type::Simd) ||
           !Declared.isBounded() ||
           (Declared.Capacity && !Declared.is(Type::Vector)))
    Parts.push_back(construct(Declared, [&](mlir::Value Ref) {
                      store(Ref, Declared, copy(Checked), Effect::Initialise,
                            "the result");
                    }).IR);
  else if (Declared.is(Type::Bytes) && Declared.Length)
    Parts.push_back(toFixedBytes(Checked, Declared));
  else if (Declared.Signature)
    Parts.push_back(kernel::isScalar(Declared.Signature)
                        ? toScalar(Checked, Declared)
                        : toIR(Checked));
}

Value ValueBuilder::receive(const Type &Declared, mlir::ValueRange &Parts) {
  if (!Declared.Signature)
    return makeNone();
  if (Declared.is(Type::Tuple)) {
    Values Items;
    for (const Type *Element : Declared.Elements)
      Items.push_back(receive(*Element, Parts));
    return makeItems(Types.getValueType(Declared), Items);
  }
  Value Result{Types.getValueType(Declared), Parts.front()};
  Parts = Parts.drop_front();
  if (Declared.Capacity || Declared.is(Type::Union) || Declared.is(Type::Simd))
    return load(Result.IR, Declared, Sharing::Shared);
  if (Declared.is(Type::Int) || Declared.is(Type::Enum))
    Result.IR = create<kernel::ExactOp>(Result.IR);
  else if (Declared.is(Type::Float))
    Result = widenFloat(Result.IR);
  else if (Declared.is(Type::Bytes) && Declared.Length)
    Result.IR = create<kernel::BytesViewOp>(Result.IR);
  return Result;
}
