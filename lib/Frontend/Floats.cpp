//===- Floats.cpp - Floating-point arithmetic -----------------------------===//
//
// Every float value is an f64. Only what IEEE 754 defines exactly is offered,
// so that each target gives the same bits.
//
//===----------------------------------------------------------------------===//

#include "ValueBuilder.h"

using namespace sbf;
using namespace sbf::frontend;
using mlir::arith::CmpFPredicate;

static llvm::APFloat getFloat(const Value &Constant) {
  return llvm::cast<mlir::FloatAttr>(Constant.Constant).getValue();
}

Value ValueBuilder::makeFloat(double Number) {
  return makeConstant(Types.get(Type::Float), Builder.getF64FloatAttr(Number));
}

Value ValueBuilder::refuseMixing(const Value &Culprit) {
  return refuse(Culprit, "a float cannot mix with an integer; convert one with "
                         "float(...) or int(...), or write 2.0 for 2 and "
                         "10**18 for 1e18");
}

Value ValueBuilder::toFloat(const Value &V) {
  if (V.is(Type::Float))
    return V;
  if (V.is(Type::Optional))
    return toFloat(unwrap(V));
  if (V.Ty->isInteger())
    refuseMixing(V);
  else
    refuse(V, "expected a float, but this is " + describe(V));
  return makeFloat(0);
}

Value ValueBuilder::convertToFloat(const Value &V) {
  if (V.is(Type::String)) {
    constexpr double Infinity = std::numeric_limits<double>::infinity();
    if (V.getText() == "inf" || V.getText() == "-inf")
      return makeFloat(V.getText() == "inf" ? Infinity : -Infinity);
    if (V.getText() == "nan")
      return makeFloat(std::numeric_limits<double>::quiet_NaN());
  }
  return V.is(Type::Float)
             ? V
             : wrap(Type::Float, create<kernel::ToFloatOp>(toIntIR(V)));
}

Value ValueBuilder::roundToDeclared(const Value &V, const Type &Declared) {
  if (Declared.Bits != 32)
    return V;
  if (V.IR)
    return widenFloat(toScalar(V, Declared));
  llvm::APFloat Number = getFloat(V);
  bool LosesBits = false;
  Number.convert(llvm::APFloat::IEEEsingle(),
                 llvm::APFloat::rmNearestTiesToEven, &LosesBits);
  return makeFloat(Number.convertToDouble());
}

Value ValueBuilder::widenFloat(mlir::Value Scalar) {
  if (!Scalar.getType().isF64())
    Scalar = create<mlir::arith::ExtFOp>(Builder.getF64Type(), Scalar);
  return wrap(Type::Float, Scalar);
}

mlir::Value ValueBuilder::narrowFloat(mlir::Value Wide, const Type &Declared) {
  if (Declared.Bits != 32)
    return Wide;
  if (auto Widened = Wide.getDefiningOp<mlir::arith::ExtFOp>())
    return Widened.getIn();
  return create<mlir::arith::TruncFOp>(Declared.Storage, Wide);
}

Value ValueBuilder::negateFloat(const Value &V) {
  return V.IR ? wrap(Type::Float, create<mlir::arith::NegFOp>(V.IR))
              : makeFloat(-getFloat(V).convertToDouble());
}

Value ValueBuilder::computeFloat(Syntax Operator, const Value &Left,
                                 const Value &Right) {
  if (Left.Ty->isInteger() || Right.Ty->isInteger())
    return refuseMixing(Left.IsConstant ? Left : Right);
  mlir::Value A = toIR(toFloat(Left)), B = toIR(toFloat(Right));
  switch (Operator) {
  case Syntax::Add:
    return wrap(Type::Float, create<mlir::arith::AddFOp>(A, B));
  case Syntax::Sub:
    return wrap(Type::Float, create<mlir::arith::SubFOp>(A, B));
  case Syntax::Mult:
    return wrap(Type::Float, create<mlir::arith::MulFOp>(A, B));
  case Syntax::Div:
    require(toTruth(Right), BuiltinError::ZeroDivisionError);
    return wrap(Type::Float, create<mlir::arith::DivFOp>(A, B));
  case Syntax::Pow:
    return refuse("a float power depends on the maths library; multiply, or "
                  "use math.sqrt");
  default:
    return refuse("floats have only +, -, * and /; use math.floor, or convert "
                  "with int(...)");
  }
}

Value ValueBuilder::compareFloats(Predicate Relation, const Value &Left,
                                  const Value &Right) {
  // In the order of the enum. A NaN is unequal to everything.
  static constexpr CmpFPredicate Predicates[] = {
      CmpFPredicate::OEQ, CmpFPredicate::UNE, CmpFPredicate::OLT,
      CmpFPredicate::OLE, CmpFPredicate::OGT, CmpFPredicate::OGE};
  mlir::Value A = toIR(toFloat(Left)), B = toIR(toFloat(Right));
  return wrap(Type::Bool, create<mlir::arith::CmpFOp>(
                              Predicates[llvm::to_underlying(Relation)], A, B));
}

bool ValueBuilder::mayBeNaN(const Value &V) {
  return V.is(Type::Float) && (V.IR || getFloat(V).isNaN());
}

Value ValueBuilder::roundToInt(llvm::StringRef Function, const Value &V) {
  Value Whole = wrap(Type::Int, create<kernel::FromFloatOp>(toIR(V)));
  if (Function == "int" || Function == "math.trunc")
    return Whole;
  // The subtraction is exact.
  Value Fraction = computeFloat(Syntax::Sub, V, convertToFloat(Whole));
  auto Is = [&](Predicate Relation, double Bound) {
    return compareFloats(Relation, Fraction, makeFloat(Bound));
  };
  if (Function == "math.floor")
    return compute(Arithmetic::Sub, Whole, Is(Predicate::lt, 0));
  if (Function == "math.ceil")
    return compute(Arithmetic::Add, Whole, Is(Predicate::gt, 0));
  Value IsOdd = toTruth(compute(Arithmetic::And, Whole, makeInt(1)));
  auto GoesAway = [&](Predicate Beyond, double Half) {
    Value IsTie = both(IsOdd, Is(Predicate::eq, Half));
    return either(IsTie, Is(Beyond, Half));
  };
  Value Up = compute(Arithmetic::Add, Whole, GoesAway(Predicate::gt, 0.5));
  return compute(Arithmetic::Sub, Up, GoesAway(Predicate::lt, -0.5));
}

std::optional<Value> ValueBuilder::applyToFloat(llvm::StringRef Function,
                                                const Value &V) {
  if (llvm::is_contained(
          {"int", "round", "math.trunc", "math.floor", "math.ceil"}, Function))
    return V.is(Type::Float) ? roundToInt(Function, V) : toInt(V);
  if (Function == "float")
    return convertToFloat(V);
  if (Function == "math.sqrt") {
    if (V.Ty->isInteger())
      return refuse(V, "the root of an integer would lose precision; use "
                       "math.isqrt, or convert it with float(...)");
    require(negate(compareFloats(Predicate::lt, V, makeFloat(0))),
            BuiltinError::ValueError);
    return wrap(Type::Float, create<mlir::LLVM::SqrtOp>(toIR(toFloat(V))));
  }
  if (Function == "math.isnan")
    return compareFloats(Predicate::ne, V, V);
  bool IsAbs =
      Function == "math.fabs" || (Function == "abs" && V.is(Type::Float));
  if (!IsAbs && Function != "math.isinf" && Function != "math.isfinite")
    return std::nullopt;
  Value Size = wrap(Type::Float, create<mlir::LLVM::FAbsOp>(toIR(toFloat(V))));
  if (IsAbs)
    return Size;
  return compareFloats(Function == "math.isinf" ? Predicate::eq : Predicate::lt,
                       Size,
                       makeFloat(std::numeric_limits<double>::infinity()));
}
