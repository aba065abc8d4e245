//===- Unions.cpp - Values that are one of several structs ----------------===//
//
// As a value, a union is a tag and an alternative for each number that the tag
// may be: a reference to a struct, which is valid only under its own tag, or
// None if a test has ruled that tag out. So a union aliases whatever struct it
// was given, as in Python, and one that is read from storage is not copied.
// A union with one alternative left is simply that struct.
//
//===----------------------------------------------------------------------===//

#include "FunctionBuilder.h"
#include "Places.h"

using namespace sbf;
using namespace sbf::frontend;

namespace {
struct Alternative {
  int64_t Tag;
  Value Struct;
};
} // namespace

/// A struct is its own only alternative.
static llvm::SmallVector<Alternative> getAlternatives(const Value &V) {
  if (!V.is(Type::Union))
    return {{0, V}};
  llvm::SmallVector<Alternative> All;
  for (size_t Position = 1; Position < V.Items.size(); ++Position)
    if (!V.Items[Position].is(Type::None)) {
      All.push_back({int64_t(Position - 1), V.getItem(Position)});
      All.back().Struct.Origin = V.Origin;
    }
  return All;
}

Value ValueBuilder::makeUnion(const Value &Tag,
                              llvm::ArrayRef<Value> Alternatives) {
  Values Items = {Tag};
  llvm::append_range(Items, Alternatives);
  return makeItems(Types.get(Type::Union), Items);
}

Value ValueBuilder::testType(const Value &V, TypeTest Test) {
  if (V.is(Type::Optional)) {
    Value IfPresent = testType(getPayload(V), Test);
    return Test(*Types.get(Type::None))
               ? either(negate(isPresent(V)), IfPresent)
               : both(isPresent(V), IfPresent);
  }
  auto All = getAlternatives(V);
  auto Passes = [&](const Alternative &Each) { return Test(*Each.Struct.Ty); };
  if (llvm::all_of(All, Passes))
    return makeBool(true);
  Value Result = makeBool(false);
  for (const Alternative &Each : llvm::make_filter_range(All, Passes))
    Result = either(Result,
                    compareInts(Predicate::eq, V.Items[0], makeInt(Each.Tag)));
  return Result;
}

std::optional<Value> ValueBuilder::assumeType(const Value &V, TypeTest Test) {
  if (V.is(Type::Optional)) {
    std::optional<Value> Payload = assumeType(getPayload(V), Test);
    if (!Test(*Types.get(Type::None)))
      return Payload;
    return Payload ? makeOptional(isPresent(V), *Payload) : makeNone();
  }
  auto Kept = getAlternatives(V);
  llvm::erase_if(
      Kept, [&](const Alternative &Each) { return !Test(*Each.Struct.Ty); });
  if (Kept.size() < 2)
    return Kept.empty() ? std::nullopt : std::optional(Kept[0].Struct);
  Values Slots(V.Items.size() - 1, makeNone());
  for (const Alternative &Each : Kept)
    Slots[Each.Tag] = Each.Struct;
  Value Result = makeUnion(V.Items[0], Slots);
  Result.Origin = V.Origin;
  return Result;
}

Value ValueBuilder::expectType(const Value &V, TypeTest Test) {
  std::optional<Value> Narrowed = assumeType(V, Test);
  if (Narrowed)
    require(testType(V, Test), BuiltinError::TypeError);
  return Narrowed.value_or(V);
}

Value ValueBuilder::dispatch(const Value &V,
                             llvm::function_ref<Value(const Value &)> Case) {
  auto All = getAlternatives(V);
  return chooseAmong(
      All.size(),
      [&](size_t Each) {
        return compareInts(Predicate::eq, V.Items[0], makeInt(All[Each].Tag));
      },
      [&](size_t Each) { return Case(All[Each].Struct); });
}

//===--- Where control flow meets -----------------------------------------===//

std::optional<Value> ValueBuilder::joinUnions(const Value &A, const Value &B) {
  // What one path computed does not exist on the other, so all are holes.
  Values Shapes;
  for (const Value &Side : {A, B})
    for (const Alternative &Each : getAlternatives(Side)) {
      const Type *Ty = Each.Struct.Ty;
      if (!Ty->is(Type::Struct) || Ty->IsAccount)
        return std::nullopt;
      Types.noteVariant(Ty);
      Value *Shape = llvm::find_if(
          Shapes, [&](const Value &Known) { return Known.Ty == Ty; });
      if (Shape == Shapes.end())
        Shape = &Shapes.emplace_back(Value{Ty});
      Shape->Holder = std::max(Shape->Holder, Each.Struct.Holder);
    }
  return makeUnion(Value{Types.get(Type::Int)}, Shapes);
}

void ValueBuilder::flattenUnion(const Value &V, const Value &Shape,
                                llvm::SmallVectorImpl<mlir::Value> &Parts) {
  // A union that is the same on every path has no holes.
  if (!Shape.Items[0].isHole())
    return;
  auto Given = getAlternatives(V);
  llvm::SmallVector<std::pair<int64_t, int64_t>> OldAndNewTags;
  size_t TagAt = Parts.size();
  Parts.emplace_back();
  for (auto [Tag, Slot] : llvm::enumerate(Shape.Items.drop_front())) {
    const Type *Ty = Slot.Ty;
    const Alternative *Found = llvm::find_if(
        Given, [&](const Alternative &Each) { return Each.Struct.Ty == Ty; });
    if (Found != Given.end())
      OldAndNewTags.emplace_back(Found->Tag, Tag);
    flatten(Found != Given.end() ? Found->Struct : makeStandIn(Slot), Slot,
            Parts);
  }
  Value Tag = V.is(Type::Union) ? V.Items[0] : makeInt(0), New = Tag;
  for (auto [From, To] : OldAndNewTags)
    if (From != To)
      New = choose(compareInts(Predicate::eq, Tag, makeInt(From)), makeInt(To),
                   New);
  Parts[TagAt] = toIR(New);
}

//===--- Storage ----------------------------------------------------------===//

Value ValueBuilder::loadUnion(mlir::Value Ref, const Type &Ty, Sharing Holder,
                              const Value &IsThere) {
  Value Tag = chooseLazily(
      IsThere, [&] { return wrap(Type::Int, create<kernel::TagOp>(Ref)); },
      [&] { return makeInt(0); });
  StoredUnions[Ref] = &Ty;
  Values Alternatives;
  for (auto [Position, Variant] : llvm::enumerate(Ty.Elements))
    Alternatives.push_back(
        load(create<kernel::PayloadOp>(Ref, Position), *Variant, Holder));
  return makeUnion(Tag, Alternatives);
}

std::optional<Value> ValueBuilder::findStoredUnion(const Value &V) const {
  if (!V.is(Type::Union) || !V.Items[1].IR)
    return std::nullopt;
  mlir::Value Ref = getContainer(V.Items[1].IR);
  const Type *Ty = StoredUnions.lookup(Ref);
  auto IsOwn = [&](const Value &Each) {
    return Each.IR && getContainer(Each.IR) == Ref;
  };
  if (!Ty || !llvm::all_of(V.Items.drop_front(), IsOwn))
    return std::nullopt;
  return Value{Ty, Ref};
}

Value ValueBuilder::copyUnion(const Value &V) {
  std::optional<Value> Stored = findStoredUnion(V);
  if (!Stored || !Stored->Ty->isBounded())
    return dispatch(V, [&](const Value &Variant) { return copy(Variant); });
  mlir::Value Ref = allocate(*Stored->Ty);
  Storage.Effects.push_back(
      {Effect::Create, create<kernel::CopyOp>(Ref, Stored->IR), Ref});
  return load(Ref, *Stored->Ty, Sharing::Fresh);
}

Value ValueBuilder::checkVariant(const Value &V, const Type &Declared,
                                 const llvm::Twine &Subject) {
  auto Suits = [&](const Type &Each) {
    return &Each == &Declared || (Declared.is(Type::Union) &&
                                  llvm::is_contained(Declared.Elements, &Each));
  };
  return assumeType(V, Suits) ? expectType(V, Suits)
                              : refuseMismatch(V, Declared, Subject);
}

void ValueBuilder::storeUnion(mlir::Value Ref, const Type &Ty,
                              const Value &Checked, Effect::Category Kind) {
  mlir::Value Root = findRoot(Ref);
  auto Note = [&](mlir::Operation *Write) {
    Storage.Effects.push_back(
        {Kind == Effect::Mutate ? Effect::Resize : Kind, Write, Ref});
  };
  requireUnshared(Checked);
  std::optional<Value> Stored = findStoredUnion(Checked);
  if (Stored && Stored->Ty == &Ty)
    return Note(create<kernel::AssignOp>(Root, Ref, Stored->IR));
  dispatch(Checked, [&](const Value &Variant) {
    mlir::Operation *Write = create<kernel::ChooseOp>(Root, Ref, toIR(Variant));
    if (!Variant.Ty->Elements.empty())
      Storage.Moves.push_back(Write);
    Note(Write);
    return makeNone();
  });
}

//===--- Operations -------------------------------------------------------===//

Value FunctionBuilder::areEqualVariants(const Value &Left, const Value &Right) {
  std::optional<Value> A = findStoredUnion(Left), B = findStoredUnion(Right);
  if (A && B && A->Ty == B->Ty && !A->Ty->hasFloats() &&
      !kernel::hasPadding(A->Ty->Storage)) {
    Value Bytes = wrap(Type::Bytes, create<kernel::BytesViewOp>(A->IR));
    return compare(Predicate::eq, Bytes,
                   wrap(Type::Bytes, create<kernel::BytesViewOp>(B->IR)));
  }
  return dispatch(Left, [&](const Value &Mine) {
    auto IsSame = [&](const Type &Each) { return &Each == Mine.Ty; };
    if (Mine.Ty->Elements.empty())
      return testType(Right, IsSame);
    return chooseLazily(
        testType(Right, IsSame),
        [&] {
          return compare(Predicate::eq, Mine, *assumeType(Right, IsSame));
        },
        [&] { return makeBool(false); });
  });
}

Value FunctionBuilder::expectMember(const Value &Union, llvm::StringRef Name) {
  auto Has = [&](const Type &Each) {
    return Each.findField(Name) || Each.Class->getAttribute(Name);
  };
  if (!assumeType(Union, Has))
    return refuse("no variant of " + describe(Union) + " has '" + Name + "'");
  return expectType(Union, Has);
}

Value FunctionBuilder::callVariantMethod(const Value &Union,
                                         llvm::StringRef Name,
                                         const Node &Call) {
  Value Owner = expectMember(Union, Name);
  Arguments Given = emitArguments(Call);
  if (hasFailed())
    return makeNone();
  return dispatch(Owner, [&](const Value &Self) {
    const Object *Method = Self.Ty->Class->getAttribute(Name);
    if (Self.Ty->findField(Name) || !Method->is(Object::Function))
      return refuse("'" + Self.Ty->Name + "." + Name + "' is not a method");
    Arguments All = Given;
    if (Method->Number == InstanceMethod)
      All.Positional.insert(All.Positional.begin(), Self);
    return callFunction(*Method, Self.Ty->Class, All);
  });
}

/// Gives false if `Named` is anything but structs and None.
static bool collectClasses(const Object &Named, ClassSet &Classes) {
  if (Named.is(Object::UnionType))
    return llvm::all_of(Named.getItems(), [&](const Object *Each) {
      return collectClasses(*Each, Classes);
    });
  Classes.Members.push_back(&Named);
  Classes.HasNone |= Named.Name == "NoneType";
  return Named.is(Object::StructType) || Named.Name == "NoneType";
}

bool ClassSet::operator()(const Type &Ty) const {
  auto IsBase = [&](const Object *Class) { return Ty.derivesFrom(*Class); };
  return IsWanted ==
         (Ty.is(Type::None) ? HasNone : llvm::any_of(Members, IsBase));
}

Value FunctionBuilder::callIsInstance(const Arguments &Given) {
  Values Pair = bindExactly("isinstance", Given, 2);
  ClassSet Classes;
  for (const Value &Class :
       Pair[1].is(Type::Tuple) ? Pair[1].Items : llvm::ArrayRef(Pair[1]))
    if (!Class.is(Type::Static) || !collectClasses(*Class.Host, Classes))
      return refuse(Pair[1], "'isinstance' tells the structs of a union apart; "
                             "the type of any other value is already known");
  ClassTests[Here] = Classes;
  return testType(Pair[0], Classes);
}

void FunctionBuilder::narrowBinding(const Value *&Bound, TypeTest Test) {
  auto Fails = [&](const Type &Each) { return !Test(Each); };
  if (!Bound || !assumeType(*Bound, Fails))
    return;
  if (std::optional<Value> Narrowed = assumeType(*Bound, Test)) {
    const Value *Kept = Module.Arena.keep(*Narrowed);
    NarrowedFrom[Kept] = std::exchange(Bound, Kept);
  }
}

void FunctionBuilder::narrowByClass(const Node &Test, Junction &IfTrue,
                                    Junction &IfFalse) {
  auto Found = Names.find(Test.child("args").text("id"));
  if (Found == Names.end())
    return;
  ClassSet Classes = ClassTests.at(&Test);
  for (Edge &Path : IfTrue)
    narrowBinding(Path.Bindings[Found->second], Classes);
  for (Edge &Path : IfFalse)
    narrowBinding(Path.Bindings[Found->second], Classes.complement());
}

void FunctionBuilder::forgetNarrowing(Junction &Edges, unsigned Index) {
  auto DescendsFrom = [&](const Value *Bound, const Value *Whole) {
    while (Bound && Bound != Whole)
      Bound = NarrowedFrom.lookup(Bound);
    return Bound != nullptr;
  };
  auto HasOneType = [&](const Edge &Each) {
    const Value *Bound = Each.Bindings[Index];
    return Bound && Bound->Ty == Edges.front().Bindings[Index]->Ty &&
           !getPayload(*Bound).is(Type::Union);
  };
  // Otherwise the references would become new ones, whose place is uncertain.
  for (const Value *Whole = Edges.front().Bindings[Index];
       Whole && !llvm::all_of(Edges, HasOneType);
       Whole = NarrowedFrom.lookup(Whole))
    if (llvm::all_of(Edges, [&](const Edge &Each) {
          return DescendsFrom(Each.Bindings[Index], Whole);
        })) {
      for (Edge &Each : Edges)
        Each.Bindings[Index] = Whole;
      return;
    }
  for (Edge &Each : Edges)
    if (const Value *Whole = NarrowedFrom.lookup(Each.Bindings[Index]);
        Whole && llvm::any_of(Edges, [&](const Edge &Other) {
          return Other.Bindings[Index] == Whole;
        }))
      Each.Bindings[Index] = Whole;
}
