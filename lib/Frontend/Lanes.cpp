//===- Lanes.cpp - Short vectors ------------------------------------------===//
//
// A `Simd` is one machine vector. What a machine does for all lanes at once is
// done so here, with a test that no lane overflowed; the rest is done lane by
// lane on exact integers. sbf/simd.py gives the meaning.
//
//===----------------------------------------------------------------------===//

#include "FunctionBuilder.h"

using namespace sbf;
using namespace sbf::frontend;
namespace arith = mlir::arith;
namespace LLVM = mlir::LLVM;
using arith::CmpIPredicate;

static const Type &getLane(const Value &Vector) {
  return *Vector.Ty->getElement(0);
}

mlir::VectorType ValueBuilder::getLanesType(const Type &Ty) {
  mlir::Type Lane = Ty.getElement(0)->Storage;
  return mlir::VectorType::get(
      *Ty.Length,
      Lane.isInteger() ? Builder.getIntegerType(Ty.getElement(0)->Bits) : Lane);
}

mlir::Value ValueBuilder::toLaneIR(const Value &Checked, const Type &Lane) {
  if (Lane.is(Type::Float))
    return toScalar(Checked, Lane);
  return create<kernel::ToMachineOp>(Builder.getIntegerType(Lane.Bits),
                                     toIR(Checked));
}

mlir::Value ValueBuilder::toLanePosition(const Value &Position) {
  return create<kernel::ToMachineOp>(Builder.getI32Type(), toIR(Position));
}

mlir::Value ValueBuilder::joinLanes(const Type &Ty,
                                    llvm::ArrayRef<Value> Checked) {
  mlir::Value Vector =
      create<arith::ConstantOp>(Builder.getZeroAttr(getLanesType(Ty)));
  for (auto [Position, Each] : llvm::enumerate(Checked)) {
    mlir::Value Lane = toLaneIR(Each, *Ty.getElement(0));
    Vector = create<LLVM::InsertElementOp>(Vector, Lane,
                                           toLanePosition(makeInt(Position)));
  }
  return Vector;
}

Value ValueBuilder::makeLanes(const Type &Ty, llvm::ArrayRef<Value> Given) {
  if (Given.size() != Ty.Length)
    return refuse(Ty.Name + " takes " + llvm::Twine(*Ty.Length) +
                  " numbers; its splat(x) takes one for all lanes");
  Values Checked;
  for (const Value &Each : Given)
    Checked.push_back(check(Each, *Ty.getElement(0), "a lane"));
  if (hasFailed())
    return makeNone();
  Value Constant = makeItems(&Ty, Checked);
  return Constant.IsConstant ? Constant : Value{&Ty, joinLanes(Ty, Checked)};
}

Value ValueBuilder::toLanes(const Type &Ty, const Value &V) {
  if (V.is(Type::Simd))
    return check(V, Ty, "the other operand");
  return makeLanes(Ty, Values(*Ty.Length, V));
}

Value ValueBuilder::getLaneValue(const Value &Vector, const Value &Position) {
  requireIndex(Position, getLength(Vector));
  mlir::Value IR = toIR(Vector);
  mlir::Value Lane =
      create<LLVM::ExtractElementOp>(IR, toLanePosition(Position));
  if (getLane(Vector).is(Type::Float))
    return widenFloat(Lane);
  return wrap(Type::Int,
              create<kernel::FromMachineOp>(Lane, getLane(Vector).IsSigned));
}

Value ValueBuilder::loadLanes(const Type &Ty, mlir::Value Address,
                              const Value &Count) {
  return {&Ty,
          create<kernel::LoadLanesOp>(getLanesType(Ty), Address, toIR(Count))};
}

mlir::Operation *ValueBuilder::storeLanes(const Value &Vector,
                                          mlir::Value Address,
                                          const Value &Count) {
  mlir::Value Data = toIR(Vector);
  return create<kernel::StoreLanesOp>(Address, toIR(Count), Data);
}

//===--- Arithmetic -------------------------------------------------------===//

void FunctionBuilder::requireNoLane(mlir::Value Mask, BuiltinError Error) {
  mlir::Value Any = create<LLVM::vector_reduce_or>(Builder.getI1Type(), Mask);
  require(negate(wrap(Type::Bool, Any)), Error);
}

mlir::Value FunctionBuilder::computeFloatLanes(Syntax Operator, mlir::Value A,
                                               mlir::Value B) {
  // An f32 result is the same whether or not it was an f64 first.
  switch (Operator) {
  case Syntax::Add:
    return create<arith::AddFOp>(A, B);
  case Syntax::Sub:
    return create<arith::SubFOp>(A, B);
  case Syntax::Mult:
    return create<arith::MulFOp>(A, B);
  case Syntax::Div: {
    mlir::Value Zero =
        create<arith::ConstantOp>(Builder.getZeroAttr(B.getType()));
    requireNoLane(create<arith::CmpFOp>(arith::CmpFPredicate::OEQ, B, Zero),
                  BuiltinError::ZeroDivisionError);
    return create<arith::DivFOp>(A, B);
  }
  default:
    return nullptr;
  }
}

mlir::Value FunctionBuilder::computeIntegerLanes(Syntax Operator,
                                                 const Value &Left,
                                                 const Value &Right) {
  const Type &Lane = getLane(Left);
  mlir::Value A = toIR(Left), B = toIR(Right);
  auto Checked = [&](mlir::Value Result, CmpIPredicate IsWrong, mlir::Value X,
                     mlir::Value Y) {
    requireNoLane(create<arith::CmpIOp>(IsWrong, X, Y),
                  BuiltinError::OverflowError);
    return Result;
  };
  // `X + Y` overflowed if the sign of `Sum` is that of neither.
  auto CheckedSum = [&](mlir::Value Result, mlir::Value Sum, mlir::Value X,
                        mlir::Value Y) {
    if (!Lane.IsSigned)
      return Checked(Result, CmpIPredicate::ult, Sum, X);
    mlir::Value FromX = create<arith::XOrIOp>(Sum, X);
    mlir::Value Signs =
        create<arith::AndIOp>(FromX, create<arith::XOrIOp>(Sum, Y));
    return Checked(Result, CmpIPredicate::slt, Signs,
                   create<arith::ConstantOp>(Builder.getZeroAttr(A.getType())));
  };
  auto Widen = [&](mlir::Value Narrow) -> mlir::Value {
    mlir::Type Wide =
        getLanesType(*Left.Ty).clone(Builder.getIntegerType(2 * Lane.Bits));
    if (Lane.IsSigned)
      return create<arith::ExtSIOp>(Wide, Narrow);
    return create<arith::ExtUIOp>(Wide, Narrow);
  };
  auto ShiftRight = [&](mlir::Value Bits) -> mlir::Value {
    if (Lane.IsSigned)
      return create<arith::ShRSIOp>(Bits, B);
    return create<arith::ShRUIOp>(Bits, B);
  };
  bool IsSmallShift =
      Right.IsConstant && llvm::all_of(Right.Items, [&](const Value &Count) {
        return Count.getNumber()->ult(Lane.Bits);
      });

  if (Operator == Syntax::Add) {
    mlir::Value Sum = create<arith::AddIOp>(A, B);
    return CheckedSum(Sum, Sum, A, B);
  }
  if (Operator == Syntax::Sub) {
    mlir::Value Difference = create<arith::SubIOp>(A, B);
    return CheckedSum(Difference, A, B, Difference);
  }
  if (Operator == Syntax::Mult && Lane.Bits < 64) {
    mlir::Value WideA = Widen(A);
    mlir::Value Exact = create<arith::MulIOp>(WideA, Widen(B));
    mlir::Value Product = create<arith::TruncIOp>(A.getType(), Exact);
    return Checked(Product, CmpIPredicate::ne, Widen(Product), Exact);
  }
  if (Operator == Syntax::LShift && IsSmallShift) {
    mlir::Value Shifted = create<arith::ShLIOp>(A, B);
    return Checked(Shifted, CmpIPredicate::ne, ShiftRight(Shifted), A);
  }
  if (Operator == Syntax::RShift && IsSmallShift)
    return ShiftRight(A);
  if (Operator == Syntax::BitAnd)
    return create<arith::AndIOp>(A, B);
  if (Operator == Syntax::BitOr)
    return create<arith::OrIOp>(A, B);
  return Operator == Syntax::BitXor ? create<arith::XOrIOp>(A, B)
                                    : mlir::Value();
}

Value FunctionBuilder::applyToLanes(Syntax Operator, const Value &Left,
                                    const Value &Right) {
  const Type &Ty = Left.is(Type::Simd) ? *Left.Ty : *Right.Ty;
  Value A = toLanes(Ty, Left), B = toLanes(Ty, Right);
  if (Operator == Syntax::Pow)
    refuse("a Simd has no '**'; multiply it");
  if (hasFailed())
    return makeNone();
  mlir::Value First = toIR(A);
  if (mlir::Value AtOnce = getLane(A).is(Type::Float)
                               ? computeFloatLanes(Operator, First, toIR(B))
                               : computeIntegerLanes(Operator, A, B))
    return {&Ty, AtOnce};
  Values Results;
  for (auto [X, Y] : llvm::zip(getItems(A), getItems(B))) {
    // Any longer shift ends the same way, and this one cannot fail too early.
    Value Operand = Operator == Syntax::LShift && Y.is(Type::Int)
                        ? compute(Arithmetic::Min, Y, makeInt(getLane(A).Bits))
                        : Y;
    Results.push_back(applyBinary(Operator, X, Operand));
  }
  return makeLanes(Ty, Results);
}

Value FunctionBuilder::applyUnaryToLanes(llvm::StringRef Name,
                                         const Value &Vector) {
  const Type &Ty = *Vector.Ty;
  mlir::Value IR = toIR(Vector);
  if (getLane(Vector).is(Type::Float)) {
    if (Name == "neg")
      return {&Ty, create<arith::NegFOp>(IR)};
    if (Name == "abs")
      return {&Ty, create<LLVM::FAbsOp>(IR)};
    mlir::Value Zero =
        create<arith::ConstantOp>(Builder.getZeroAttr(IR.getType()));
    requireNoLane(create<arith::CmpFOp>(arith::CmpFPredicate::OLT, IR, Zero),
                  BuiltinError::ValueError);
    return {&Ty, create<LLVM::SqrtOp>(IR)};
  }
  if (Name == "sqrt")
    return refuse("only lanes of floats have 'sqrt'; use math.isqrt on each");
  if (Name == "abs" && !getLane(Vector).IsSigned)
    return Vector;
  Value Negated = applyToLanes(Syntax::Sub, makeInt(0), Vector);
  return Name == "neg" ? Negated : pickLanes(Predicate::gt, Vector, Negated);
}

/// As with `min` and `max`, `Best` stays unless `Other` is strictly better.
Value FunctionBuilder::pickLanes(Predicate Better, const Value &Best,
                                 const Value &Other) {
  mlir::Value Kept = toIR(Best), Taken = toIR(Other);
  auto [Low, High] =
      Better == Predicate::lt ? std::pair(Taken, Kept) : std::pair(Kept, Taken);
  mlir::Value IsBetter;
  if (getLane(Best).is(Type::Float))
    IsBetter = create<arith::CmpFOp>(arith::CmpFPredicate::OLT, Low, High);
  else
    IsBetter = create<arith::CmpIOp>(
        getLane(Best).IsSigned ? CmpIPredicate::slt : CmpIPredicate::ult, Low,
        High);
  return {Best.Ty, create<LLVM::SelectOp>(IsBetter, Taken, Kept)};
}

//===--- Methods ----------------------------------------------------------===//

Value FunctionBuilder::accessLanes(const Type &Ty, llvm::StringRef Name,
                                   const Value &Owner, const Arguments &Given) {
  BoundArguments Bound =
      bind(Name, Given, {{"items"}, {"start", true}, {"count", true}});
  const Type &Lane = *Ty.getElement(0);
  Value Items = unwrap(*Bound[0]);
  bool IsLoad = Name == "load";
  if (IsLoad && Items.is(Type::List))
    Items = check(Items, *Types.getArray(&Lane, Items.countItems()), "'items'");
  bool IsList = Items.is(Type::Array) || Items.is(Type::Vector);
  if (IsList ? Items.Ty->getElement(0) != &Lane
             : !IsLoad || !Items.is(Type::Bytes) ||
                   &Lane != Types.getInteger(8, false))
    return refuse(Items, "'" + Name + "' needs an Array or a Vec of " +
                             Lane.Name + ", but this is " + describe(Items));
  Value Lanes = makeInt(*Ty.Length);
  Value Start = toInt(Bound[1].value_or(makeInt(0)));
  Value Count = toInt(Bound[2].value_or(Lanes));
  requireIndex(Count, compute(Arithmetic::Add, Lanes, makeInt(1)));
  Value Last = compute(Arithmetic::Sub, getLength(Items), Count);
  requireIndex(Start, compute(Arithmetic::Add, Last, makeInt(1)));

  mlir::Value Whole = toIR(Items);
  mlir::Value First = create<kernel::AddressOfOp>(
      Items.is(Type::Vector) ? create<kernel::ContentsOp>(Whole) : Whole);
  mlir::Value Address = create<kernel::OffsetOp>(
      First, toIR(compute(Arithmetic::Mul, Start,
                          makeInt(kernel::getSize(Lane.Storage)))));
  if (IsLoad)
    return loadLanes(Ty, Address, Count);
  Storage.Effects.push_back({Effect::Mutate, storeLanes(Owner, Address, Count),
                             Whole, /*OfItems=*/true});
  return makeNone();
}

Value FunctionBuilder::callLanesMethod(const Value &Owner, llvm::StringRef Name,
                                       const Arguments &Given) {
  bool IsStatic = Owner.is(Type::Static);
  const Type &Ty =
      IsStatic ? *Types.resolve(*Owner.Host, locate().Loc) : *Owner.Ty;
  if (hasFailed())
    return makeNone();
  if (Name == "splat")
    return makeLanes(Ty, Values(*Ty.Length, bindExactly(Name, Given, 1)[0]));
  if (Name == "load" || (Name == "store" && !IsStatic))
    return accessLanes(Ty, Name, Owner, Given);
  if (IsStatic)
    return refuse("the class " + Ty.Name + " has only 'splat' and 'load'");
  if (Name == "sqrt") {
    bindExactly(Name, Given, 0);
    return applyUnaryToLanes(Name, Owner);
  }
  if (Name == "replace") {
    Values Pair = bindExactly(Name, Given, 2);
    Value Position = toInt(Pair[0]);
    requireIndex(Position, getLength(Owner));
    mlir::Value Vector = toIR(Owner);
    mlir::Value Lane =
        toLaneIR(check(Pair[1], getLane(Owner), "a lane"), getLane(Owner));
    return {&Ty, create<LLVM::InsertElementOp>(Vector, Lane,
                                               toLanePosition(Position))};
  }
  llvm::StringRef Operation = Name;
  bool Wraps = Operation.consume_front("wrapping_") &&
               getLane(Owner).is(Type::Int) &&
               llvm::is_contained({"add", "sub", "mul"}, Operation);
  if (!Wraps && Name != "minimum" && Name != "maximum")
    return refuse(Ty.Name + " has no method '" + Name + "' here");
  Value Other = toLanes(Ty, bindExactly(Name, Given, 1)[0]);
  if (hasFailed())
    return makeNone();
  if (!Wraps)
    return pickLanes(Name == "minimum" ? Predicate::lt : Predicate::gt, Owner,
                     Other);
  mlir::Value A = toIR(Owner), B = toIR(Other);
  if (Operation == "add")
    return {&Ty, create<arith::AddIOp>(A, B)};
  if (Operation == "sub")
    return {&Ty, create<arith::SubIOp>(A, B)};
  return {&Ty, create<arith::MulIOp>(A, B)};
}
