//===- Optionals.cpp - Values that may be None ----------------------------===//
//
// An optional is a truth value and a payload, which is a harmless stand-in when
// the truth value is false. A use as the payload checks first, as Python does,
// and the check folds away under `if x is not None`.
//
//===----------------------------------------------------------------------===//

#include "ValueBuilder.h"

using namespace sbf;
using namespace sbf::frontend;

Value ValueBuilder::makeOptional(const Value &IsPresent, const Value &Payload) {
  if (auto Known = IsPresent.getNumber())
    return *Known != 0 ? Payload : makeNone();
  return makeItems(Types.get(Type::Optional), {IsPresent, Payload});
}

Value ValueBuilder::isPresent(const Value &V) const {
  return V.is(Type::Optional) ? V.Items[0] : makeBool(!V.is(Type::None));
}

Value ValueBuilder::getPayload(const Value &V) {
  return V.is(Type::Optional) ? V.getItem(1) : V;
}

Value ValueBuilder::unwrap(const Value &V) {
  if (!V.is(Type::Optional))
    return V;
  require(isPresent(V), BuiltinError::TypeError);
  Value Payload = getPayload(V);
  Payload.Origin = V.Origin;
  return Payload;
}

Value ValueBuilder::makeStandIn(const Value &Shape) {
  if (Shape.isHole() && Shape.is(Type::Bytes))
    return makeConstant(Shape.Ty, Builder.getStringAttr(std::string(
                                      Shape.Ty->Length.value_or(0), 0)));
  if (Shape.isHole() && Shape.is(Type::Text))
    return makeText(Type::String, "");
  if (Shape.isHole() && Shape.is(Type::Float))
    return makeFloat(0);
  if (Shape.isHole() && (Shape.Ty->isInteger() || Shape.is(Type::Enum)))
    return makeNumber(Shape.Ty, llvm::APSInt::get(0));
  if (Shape.isHole() && Shape.is(Type::Simd))
    return {Shape.Ty, joinLanes(*Shape.Ty, {})};
  if (Shape.isHole()) {
    mlir::Value Null =
        create<mlir::LLVM::ZeroOp>(Types.get(Type::Address)->Signature);
    return {Shape.Ty,
            Shape.is(Type::Address)
                ? Null
                : create<kernel::RefAtOp>(getIRType(*Shape.Ty), Null)};
  }
  if (Shape.IsConstant || Shape.IR)
    return Shape;
  Values Items;
  for (const Value &Item : Shape.Items)
    Items.push_back(makeStandIn(Item));
  return makeItems(Shape.Ty, Items, Shape.Repeat);
}

std::optional<Value> ValueBuilder::joinOptional(const Value &A,
                                                const Value &B) {
  // What one path computed does not exist on the path that has None.
  std::optional<Value> Payload;
  for (const Value &Side : {A, B})
    if (!Side.is(Type::None)) {
      Value Shape = generalise(getPayload(Side));
      Payload = Payload ? join(*Payload, Shape) : Shape;
      if (!Payload)
        return std::nullopt;
    }
  return makeOptional(Value{Types.get(Type::Bool)}, *Payload);
}

Value ValueBuilder::chooseLazily(const Value &Condition,
                                 llvm::function_ref<Value()> IfTrue,
                                 llvm::function_ref<Value()> IfFalse) {
  if (auto Known = Condition.getNumber())
    return *Known != 0 ? IfTrue() : IfFalse();
  return chooseAmong(
      2, [&](size_t) { return Condition; },
      [&](size_t Position) { return Position == 0 ? IfTrue() : IfFalse(); });
}

Value ValueBuilder::chooseAmong(size_t Count,
                                llvm::function_ref<Value(size_t)> Test,
                                llvm::function_ref<Value(size_t)> Case) {
  if (Count == 1)
    return Case(0);
  mlir::Region *Body = Builder.getInsertionBlock()->getParent();
  llvm::SmallVector<mlir::Block *> Ends;
  for (size_t Position = 0; Position + 1 < Count; ++Position) {
    mlir::Value Holds = toIR(Test(Position));
    Ends.push_back(&Body->emplaceBlock());
    mlir::Block *Rest = &Body->emplaceBlock();
    create<mlir::cf::CondBranchOp>(Holds, Ends.back(), Rest);
    Builder.setInsertionPointToEnd(Rest);
  }
  Ends.push_back(Builder.getInsertionBlock());
  Values Results;
  Value Shape;
  for (mlir::Block *&Block : Ends) {
    Builder.setInsertionPointToEnd(Block);
    const Value &Result = Results.emplace_back(Case(Results.size()));
    Block = Builder.getInsertionBlock();
    std::optional<Value> Joined = Shape.Ty ? join(Shape, Result) : Result;
    Shape = Joined ? *Joined
                   : refuse("this can be " + describe(Shape) + " or " +
                            describe(Result) +
                            "; tell the variants apart with 'match'");
  }
  if (hasFailed())
    Shape = makeNone();
  mlir::Block *Next = &Body->emplaceBlock();
  for (auto [Block, Result] : llvm::zip(Ends, Results)) {
    Builder.setInsertionPointToEnd(Block);
    llvm::SmallVector<mlir::Value> Parts;
    flatten(Result, Shape, Parts);
    create<mlir::cf::BranchOp>(Next, Parts);
  }
  Builder.setInsertionPointToEnd(Next);
  return fill(Shape, [&](mlir::Type Ty) {
    return Next->addArgument(Ty, locate().Start);
  });
}

Value ValueBuilder::mapPresent(const Value &V,
                               llvm::function_ref<Value(const Value &)> Map) {
  return chooseLazily(
      isPresent(V), [&] { return Map(getPayload(V)); },
      [&] { return makeNone(); });
}
