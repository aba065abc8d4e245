//===- Iteration.cpp - Loops over sequences, and comprehensions -----------===//
//
// Every iterable has a length and can be indexed, so every loop counts.
//
//===----------------------------------------------------------------------===//

#include "FunctionBuilder.h"

using namespace sbf;
using namespace sbf::frontend;

/// A comprehension up to this long is written out even where a loop would do.
constexpr uint64_t AlwaysUnrolled = 4;
/// Bounds the work on all the comprehensions of one function.
constexpr uint64_t MaxUnrolledInFunction = 1 << 16;

void FunctionBuilder::iterate(const Value &Iterable,
                              llvm::SmallVector<unsigned> Changing,
                              ItemHandler Body) {
  bool IsDirect = Iterable.is(Type::Range) && Iterable.Items[2].IsConstant;
  Value Start = IsDirect ? Iterable.Items[0] : makeInt(0);
  Value Stop = IsDirect ? Iterable.Items[1] : getLength(Iterable);
  Value Step = IsDirect ? Iterable.Items[2] : makeInt(1);
  Predicate Continues =
      Step.getNumber()->isNegative() ? Predicate::gt : Predicate::lt;
  bool IsKnown = Start.IsConstant && Stop.IsConstant;
  if (IsKnown && *compareInts(Continues, Start, Stop).getNumber() == 0)
    return;

  unsigned Counter = addTemporary(Start);
  Changing.push_back(Counter);
  Junction Exit;
  Scope AtEnd;
  mlir::Block *Header = emitLoop(Changing, [&] {
    Value Position = getLocal(Counter);
    // The body may change the length of a list.
    bool MayChange = !Iterable.is(Type::Window) && !Iterable.IsConstant &&
                     Iterable.contains([](const Value &Part) {
                       return Part.is(Type::Vector);
                     });
    leaveUnless(compareInts(Continues, Position,
                            MayChange ? getLength(Iterable) : Stop),
                Exit);
    Value Item = IsDirect ? Position : getItem(Iterable, Position);
    Item.Origin = Iterable.Origin;
    Body(Item);
    if (!isReachable())
      return;
    setLocal(Counter, compute(Arithmetic::Add, Position, Step));
    AtEnd = Bindings;
  });
  if (IsKnown && !AtEnd.empty() && !MustRebuild && !hasFailed())
    carryPastLoop(*Header, AtEnd, Exit.front());
  enter(Exit);
  dropLocal();
}

/// A loop that is sure to run gives a value to the scalars that it assigns.
void FunctionBuilder::carryPastLoop(mlir::Block &Header, const Scope &AtEnd,
                                    Edge &Exit) {
  mlir::OpBuilder::InsertionGuard Guard(Builder);
  for (auto [Index, Last] : llvm::enumerate(AtEnd)) {
    const Value *&After = Exit.Bindings[Index];
    if (!After || !After->is(Type::Unusable) ||
        !(Last->Ty->isInteger() || Last->is(Type::Enum)))
      continue;
    // The branch back was made last, and the list of uses is newest first.
    auto Users = llvm::to_vector(Header.getUsers());
    Value Passed[] = {*Last, makeNumber(Last->Ty, llvm::APSInt::get(0))};
    for (auto [User, V] : llvm::zip_equal(Users, Passed)) {
      Builder.setInsertionPoint(User);
      llvm::cast<mlir::cf::BranchOp>(User).getDestOperandsMutable().append(
          toIR(V));
    }
    After = Module.Arena.keep(addArguments(Header, Value{Last->Ty}, Index));
  }
}

Value FunctionBuilder::emitIterable(const Node &Source) {
  Value Iterable = unwrap(emit(Source));
  if (!Iterable.is(Type::Static) || !Iterable.Host->is(Object::EnumType))
    return Iterable;
  Values Members;
  for (const Object *Member : Iterable.Host->getItems())
    Members.push_back(import(*Member));
  return makeTuple(Members);
}

FunctionBuilder::Stream FunctionBuilder::emitStream(const Node &Source,
                                                    bool IsLazy) {
  // A list that is only read through need not exist.
  if (Source.is(Syntax::GeneratorExp) ||
      (IsLazy && Source.is(Syntax::ListComp)))
    return {&Source, emitIterable(Source.child("generators").child("iter"))};
  return {nullptr, emitIterable(Source)};
}

void FunctionBuilder::consume(const Stream &Source,
                              llvm::ArrayRef<unsigned> Changing,
                              ItemHandler Body, bool Unroll) {
  llvm::SmallVector<unsigned> All(Changing);
  if (!Source.Generator) {
    const Value &Iterable = Source.Iterable;
    // Items that are separate values would be selected anew on each round.
    bool AreSeparate =
        (Iterable.is(Type::Tuple) || Iterable.is(Type::List) ||
         Iterable.is(Type::Simd)) &&
        Iterable.countItems() <=
            (Iterable.IsConstant ? AlwaysUnrolled * 4 : MaxUnrolled);
    if (!Unroll && !AreSeparate)
      return iterate(Iterable, All, Body);
    // Each item is read in its turn, because the body may change the next.
    uint64_t Count = countItems(Iterable);
    for (uint64_t Position = 0;
         Position < Count && isReachable() && !hasFailed(); ++Position) {
      if (++NumUnrolled > MaxUnrolledInFunction)
        refuse("this is too large to write out item by item; declare an Array "
               "and use a loop");
      Body(getItem(Iterable, makeInt(Position)));
    }
    return;
  }

  All.append(getAssignedLocals(*Source.Generator));
  size_t Outside = Locals.size();
  llvm::SmallVector<std::pair<llvm::StringRef, std::optional<unsigned>>> Hidden;
  for (const Node *Clause : Source.Generator->children("generators"))
    forEachBinding(Clause->child("target"),
                   [&](llvm::StringRef Name, const Node &Where) {
                     Hidden.emplace_back(Name, Names.contains(Name)
                                                   ? std::optional(Names[Name])
                                                   : std::nullopt);
                     addLocal(Name, Where);
                   });
  generate(Source, 0, Source.Iterable, All, Body, Unroll);
  for (auto [Name, Index] : llvm::reverse(Hidden))
    if (Index)
      Names[Name] = *Index;
    else
      Names.erase(Name);
  while (Locals.size() > Outside)
    dropLocal();
}

void FunctionBuilder::generate(const Stream &Source, unsigned Level,
                               const Value &Iterable,
                               llvm::ArrayRef<unsigned> Changing,
                               ItemHandler Body, bool Unroll) {
  const Node &Generator = *Source.Generator;
  llvm::ArrayRef<const Node *> Clauses = Generator.children("generators");
  const Node &Clause = *Clauses[Level];
  auto Step = [&](const Value &Item) {
    if (hasFailed())
      return;
    assign(Clause.child("target"), Item);
    Junction Next;
    for (const Node *Filter : Clause.children("ifs")) {
      Junction Passed;
      emitCondition(*Filter, Passed, Next);
      if (Unroll && !Passed.empty() && !Next.empty())
        refuse(*Filter, "a list has a fixed length, so this filter must be "
                        "known at build time; fill an Array in a loop");
      enter(Passed);
      if (!isReachable())
        break;
    }
    if (isReachable() && Level + 1 < Clauses.size())
      generate(Source, Level + 1,
               emitIterable(Clauses[Level + 1]->child("iter")), Changing, Body,
               Unroll);
    else if (isReachable())
      Body(emit(Generator.child("elt"), Source.Expected));
    leave(Next);
    enter(Next);
  };
  // In a loop, the variables of earlier clauses must not change.
  llvm::SmallVector<unsigned> All(Changing);
  for (const Node *Inner : Clauses.drop_front(Level))
    All.append(getAssignedLocals(Inner->child("target")));
  if (Unroll)
    consume({nullptr, Iterable}, All, Step, Unroll);
  else
    iterate(Iterable, All, Step);
}

Values FunctionBuilder::collect(const Stream &Source) {
  Values Items;
  consume(
      Source, {}, [&](const Value &Item) { Items.push_back(Item); },
      /*Unroll=*/true);
  return Items;
}

Value FunctionBuilder::emitComprehension(const Node &Comprehension,
                                         const Type *Expected) {
  Stream Source = emitStream(Comprehension, /*IsLazy=*/true);
  if (Expected && Expected->is(Type::Optional))
    Expected = Expected->getElement(0);
  if (Expected && !Expected->isBounded())
    Expected = nullptr;
  if (Expected && (Expected->is(Type::Array) || Expected->is(Type::Vector)))
    Source.Expected = Expected->getElement(0);
  if (Expected && Expected->is(Type::Vector))
    return fillList(Source, *Expected);
  llvm::ArrayRef<const Node *> Clauses = Comprehension.children("generators");
  if (Expected && Expected->is(Type::Array) &&
      Expected->Length > AlwaysUnrolled && Clauses.size() == 1 &&
      Clauses[0]->children("ifs").empty()) {
    std::optional<llvm::APSInt> Count = getLength(Source.Iterable).getNumber();
    if (Count && Count->getLimitedValue() == Expected->Length)
      return fillList(Source, *Expected);
  }
  return makeItems(Types.get(Type::List), collect(Source));
}
