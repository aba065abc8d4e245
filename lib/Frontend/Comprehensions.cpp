//===- Comprehensions.cpp - Lists that a loop fills -----------------------===//
//
// Python makes a whole list, and whatever stands beside it, before its declared
// type is checked. So an item that does not fit must not hide a later error: it
// is left blank, and its error is pending until the list is given to something.
//
//===----------------------------------------------------------------------===//

#include "FunctionBuilder.h"

using namespace sbf;
using namespace sbf::frontend;

void ValueBuilder::raisePending(const Value &V) {
  if (!V.IR || !Pending.contains(V.IR))
    return;
  Fault Found = Pending.at(V.IR);
  Pending.erase(V.IR);
  for (BuiltinError Error : Found.Possible)
    require(compareInts(Predicate::ne, Found.Code, makeInt(int64_t(Error))),
            Error);
}

Value ValueBuilder::chooseFirstFault(const Value &Earlier, const Value &Later) {
  if (Later.Constant == makeInt(0).Constant)
    return Earlier;
  return choose(toTruth(Earlier), Earlier, Later);
}

Value ValueBuilder::findFault(const Value &V, const Type &Declared,
                              ErrorSet &Possible) {
  Value Code = makeInt(0);
  auto Unless = [&](const Value &Holds, BuiltinError Error) {
    if (Holds.Constant != makeBool(true).Constant)
      Possible.insert(Error);
    Code = chooseFirstFault(Code,
                            choose(Holds, makeInt(0), makeInt(int64_t(Error))));
  };
  auto UnlessRoomFor = [&](const Value &Sequence) {
    Unless(compareInts(Predicate::le, getLength(Sequence),
                       makeInt(*Declared.Capacity)),
           BuiltinError::CapacityError);
  };
  if (V.IR && Pending.contains(V.IR)) {
    Possible.insert_range(Pending.at(V.IR).Possible);
    Code = Pending.at(V.IR).Code;
    Pending.erase(V.IR);
  } else if (Declared.is(Type::Optional)) {
    Code = chooseLazily(
        isPresent(V),
        [&] {
          return findFault(getPayload(V), *Declared.getElement(0), Possible);
        },
        [&] { return makeInt(0); });
  } else if (Declared.is(Type::Int) && V.Ty->isInteger()) {
    Unless(both(compareInts(Predicate::ge, V, makeInt(Declared.getMin())),
                compareInts(Predicate::le, V, makeInt(Declared.getMax()))),
           BuiltinError::OverflowError);
  } else if (Declared.is(Type::Bytes) && Declared.Length && V.is(Type::Bytes) &&
             !V.Ty->Length) {
    Unless(compareInts(Predicate::eq, getLength(V), makeInt(*Declared.Length)),
           BuiltinError::ValueError);
  } else if (Declared.is(Type::Text) && V.isText()) {
    UnlessRoomFor(encodeText(V));
  } else if (Declared.is(Type::Vector) && V.is(Type::Vector)) {
    if (V.Ty != &Declared)
      UnlessRoomFor(V);
  } else if (V.is(Type::List)
                 ? Declared.is(Type::Array) || Declared.is(Type::Vector)
                 : V.is(Type::Tuple) && Declared.is(Type::Tuple) &&
                       V.Items.size() == Declared.Elements.size()) {
    for (auto [Position, Item] : llvm::enumerate(V.Items))
      Code = chooseFirstFault(
          Code, findFault(Item, *Declared.getElement(Position), Possible));
  }
  return Code;
}

Value FunctionBuilder::fillList(const Stream &Source, const Type &List) {
  const Type &Element = *List.getElement(0);
  Value Result{&List, allocate(List)};
  if (!List.getFixedSize())
    create<kernel::ClearOp>(Result.IR);
  ErrorSet Possible;
  unsigned Code = addTemporary(makeInt(0)), Count = addTemporary(makeInt(0));
  consume(Source, {Code, Count}, [&](const Value &Item) {
    Value Own = findFault(Item, Element, Possible);
    Value Index = List.is(Type::Vector) ? getLength(Result) : getLocal(Count);
    Junction Next;
    auto SkipUnless = [&](const Value &Holds, const Value &NewCode) {
      Junction Skipped, Kept;
      branch(Holds, Kept, Skipped);
      enter(Skipped);
      setLocal(Code, NewCode);
      leave(Next);
      enter(Kept);
    };
    // The length is checked before the items are.
    if (List.is(Type::Vector)) {
      Possible.insert(BuiltinError::CapacityError);
      SkipUnless(compareInts(Predicate::lt, Index, makeInt(*List.Capacity)),
                 makeInt(int64_t(BuiltinError::CapacityError)));
      splice(Result.IR, Index, makeInt(0), makeInt(1), Effect::Initialise,
             /*DisturbsItems=*/false);
    } else {
      setLocal(Count, compute(Arithmetic::Add, Index, makeInt(1)));
    }
    SkipUnless(negate(toTruth(Own)), chooseFirstFault(getLocal(Code), Own));
    if (isReachable())
      store(create<kernel::ElementOp>(Result.IR, toIR(Index)), Element, Item,
            Effect::Initialise, "an item of this list");
    leave(Next);
    enter(Next);
  });
  dropLocal();
  Value Last = dropLocal();
  // In a loop, the items may be computed from the previous round's list.
  if (LoopDepth)
    Result = copy(Result);
  Pending[Result.IR] = {Last, Possible};
  return Result;
}
