//===- Evaluate.cpp - The meaning of build-time expressions ---------------===//
//
// Numbers are exact and signed. Where a number is needed, a type gives its
// number of bits and a constant gives its unsigned value.
//
//===----------------------------------------------------------------------===//

#include "Dialect/Legalize/Transforms/Match.h"
#include "Dialect/Legalize/Transforms/Pieces.h"

using namespace mlir;
using namespace sbf::legalize;

namespace {

constexpr uint64_t MaxBits = IntegerType::kMaxWidth;

/// Narrow numbers need no allocation.
APInt shrink(const APInt &Number) {
  return Number.sextOrTrunc(Number.getSignificantBits());
}

APInt fromUnsigned(const APInt &Number) {
  return Number.zextOrTrunc(Number.getActiveBits() + 1);
}

struct Term {
  Term(uint64_t Count) : Number(fromUnsigned(APInt(64, Count))) {}
  Term(const APInt &Signed) : Number(shrink(Signed)) {}
  Term(Type T) : AsType(T) {}
  Term(Value V) : AsValue(V) {}
  Term(StringAttr Text) : AsText(Text) {}

  APInt Number;
  Type AsType;
  Value AsValue;
  StringAttr AsText;
};

/// One node of an expression, which evaluates its arguments on demand.
struct Call {
  Match &M;
  Operation *Where;
  ValueRange Inputs;
  ArrayAttr Node;

  Term evaluate() const;
  Term get(unsigned I) const {
    return Call{M, Where, Inputs, cast<ArrayAttr>(Node[I + 1])}.evaluate();
  }
  uint64_t fail(const Twine &Problem) const {
    M.fail(Where, "'" + getNodeName(Node) + "' " + Problem);
    return 1;
  }

  APInt toNumber(const Term &T) const {
    if (T.AsType)
      return Term(getBitCount(T.AsType)).Number;
    if (!T.AsValue && !T.AsText)
      return T.Number;
    if (T.AsValue && isa<IntegerType>(T.AsValue.getType()))
      if (Facts Known = M.Around->Known.get(T.AsValue); Known.getConstant())
        return fromUnsigned(*Known.getConstant());
    M.fail(Where, "expected a number; guard a value with 'is_constant' first");
    return APInt(2, 1);
  }
  APInt number(unsigned I) const { return toNumber(get(I)); }
  bool truth(unsigned I) const { return !number(I).isZero(); }
  uint64_t count(unsigned I) const {
    APInt Number = number(I);
    if (Number.isNegative() || Number.ugt(MaxBits))
      return fail("is given " + toString(Number, 10, true) +
                  ", which is out of range");
    return Number.getZExtValue();
  }
  Type type(unsigned I) const {
    Term T = get(I);
    if (!T.AsType && !T.AsValue)
      return IntegerType::get(Where->getContext(), fail("needs a type"));
    return T.AsType ? T.AsType : T.AsValue.getType();
  }
  StringRef text(unsigned I) const {
    StringAttr Text = get(I).AsText;
    if (!Text)
      fail("needs a string");
    return Text ? Text.getValue() : "";
  }
  Facts facts(unsigned I) const {
    Value V = get(I).AsValue;
    if (!V || !isa<IntegerType>(V.getType()) || V.getType().isInteger(0))
      return Facts(unsigned(fail("needs an integer value")));
    return M.Around->Known.get(V);
  }

  /// Both arguments, wide enough for their sum or their product.
  std::pair<APInt, APInt> pair() const {
    APInt A = number(0), B = number(1);
    unsigned Width = A.getBitWidth() + B.getBitWidth();
    if (Width > 4 * MaxBits)
      return {APInt(2, fail("gives too large a number")), APInt(2, 1)};
    return {A.sext(Width), B.sext(Width)};
  }
  template <typename Function>
  Term binary(Function Apply) const {
    auto [A, B] = pair();
    return Apply(A, B);
  }
  int compare() const {
    auto [A, B] = pair();
    return A.slt(B) ? -1 : A != B;
  }
  APInt divide(APInt::Rounding Rounding, bool Rescale) const {
    auto [A, B] = pair();
    if (B.isZero())
      return APInt(2, fail("divides by zero"));
    APInt Quotient = llvm::APIntOps::RoundingSDiv(A, B, Rounding);
    return Rescale ? Quotient * B : Quotient;
  }
  Term typeAt(TypeRange Types) const {
    uint64_t Index = count(0);
    return Index < Types.size() ? Term(Types[Index])
                                : Term(fail("is past the end"));
  }
};

using Rounding = APInt::Rounding;
using In = const Call &;

Term getRemainder(In C) {
  APInt Whole = C.number(0), Multiple = C.divide(Rounding::DOWN, true);
  return Whole.sextOrTrunc(Multiple.getBitWidth()) - Multiple;
}

Term getPowerOfTwo(In C) {
  uint64_t Exponent = C.count(0);
  return APInt::getOneBitSet(Exponent + 2, Exponent);
}

Term getVectorType(In C) {
  uint64_t Lanes = C.count(0);
  Type Element = C.type(1);
  if (!Lanes || !VectorType::isValidElementType(Element))
    return C.fail("needs at least one lane, of a scalar type");
  return Type(VectorType::get(Lanes, Element));
}

Term getElementType(In C) {
  Type T = C.type(0);
  return isa<VectorType>(T) ? cast<VectorType>(T).getElementType() : T;
}

Term getLanes(In C) {
  auto Vector = dyn_cast<VectorType>(C.type(0));
  return uint64_t(Vector ? Vector.getNumElements() : 1);
}

Term getPrecision(In C) {
  auto Float = dyn_cast<FloatType>(C.type(0));
  return Float ? Float.getFPMantissaWidth() : C.fail("needs a float type");
}

Term isNamed(In C) {
  SmallString<32> Storage;
  return getRuleKey(C.M.Subject, Storage).starts_with(C.text(0));
}

Term getNameIndex(In C) {
  auto Any = dyn_cast_or_null<AnyOp>(C.M.Applied ? C.M.Applied->Root : nullptr);
  if (!Any)
    return C.fail("needs a pattern that ends in 'legalize.any'");
  SmallString<32> Storage;
  auto Names = Any.getNames().getAsValueRange<StringAttr>();
  return std::distance(Names.begin(),
                       llvm::find(Names, getRuleKey(C.M.Subject, Storage)));
}

Term getAttribute(In C) {
  Attribute Found = C.M.Subject->getAttr(C.text(0));
  if (auto Number = dyn_cast_or_null<IntegerAttr>(Found))
    return Number.getType().isInteger(1) ? fromUnsigned(Number.getValue())
                                         : Number.getValue();
  return Found != nullptr;
}

Term isOnlyTested(In C) {
  Value V = C.get(0).AsValue;
  if (!V)
    return C.fail("needs a value");
  // The users of an op that a rule has built do not exist yet.
  return !V.use_empty() && llvm::all_of(getRealUsers(V), [&](Operation *User) {
    auto Compare = dyn_cast<LLVM::ICmpOp>(User);
    return Compare && llvm::CmpInst::isEquality(getPredicate(Compare)) &&
           matchPattern(Compare.getRhs(), m_Zero());
  });
}

Term hasOneUse(In C) {
  Value V = C.get(0).AsValue;
  if (!V)
    return C.fail("needs a value");
  Origin Replaced = C.M.Around->Origins.lookup(V);
  return Replaced.Op ? Replaced.HadOneUse : hasOneRealUse(V);
}

struct Function {
  unsigned Arity;
  Term (*Apply)(In);
  bool NeedsOp = false;
};

#define APPLY(Result) [](In C) -> Term { return Result; }

const llvm::StringMap<Function> &getFunctions() {
  static const llvm::StringMap<Function> Functions = {
      {"or", {2, APPLY(C.truth(0) || C.truth(1))}},
      {"and", {2, APPLY(C.truth(0) && C.truth(1))}},
      {"not", {1, APPLY(!C.truth(0))}},
      {"if", {3, APPLY(C.get(C.truth(0) ? 1 : 2))}},
      {"==", {2, APPLY(C.compare() == 0)}},
      {"<>", {2, APPLY(C.compare() != 0)}},
      {"<", {2, APPLY(C.compare() < 0)}},
      {"<=", {2, APPLY(C.compare() <= 0)}},
      {">", {2, APPLY(C.compare() > 0)}},
      {">=", {2, APPLY(C.compare() >= 0)}},
      {"+", {2, APPLY(C.binary(std::plus<APInt>()))}},
      {"-", {2, APPLY(C.binary(std::minus<APInt>()))}},
      {"*", {2, APPLY(C.binary(std::multiplies<APInt>()))}},
      {"/", {2, APPLY(C.divide(Rounding::DOWN, false))}},
      {"mod", {2, getRemainder}},
      {"round_up", {2, APPLY(C.divide(Rounding::UP, true))}},
      {"min", {2, APPLY(C.binary(llvm::APIntOps::smin))}},
      {"max", {2, APPLY(C.binary(llvm::APIntOps::smax))}},
      {"bit_and", {2, APPLY(C.binary(std::bit_and<APInt>()))}},
      {"bit_or", {2, APPLY(C.binary(std::bit_or<APInt>()))}},
      {"bit_xor", {2, APPLY(C.binary(std::bit_xor<APInt>()))}},
      {"pow2", {1, getPowerOfTwo}},
      {"bit_length", {1, APPLY(C.number(0).abs().getActiveBits())}},
      {"bit_count", {1, APPLY(C.number(0).abs().popcount())}},

      {"int",
       {1, APPLY(Type(IntegerType::get(C.Where->getContext(), C.count(0))))}},
      {"vector_of", {2, getVectorType}},
      {"element", {1, getElementType}},
      {"lanes", {1, getLanes}},
      {"precision", {1, getPrecision}},
      {"is_integer", {1, APPLY(isa<IntegerType>(C.type(0)))}},
      {"is_float", {1, APPLY(isa<FloatType>(C.type(0)))}},
      {"is_pointer", {1, APPLY(isa<LLVM::LLVMPointerType>(C.type(0)))}},
      {"is_vector", {1, APPLY(isa<VectorType>(C.type(0)))}},
      {"is_type", {2, APPLY(C.type(0) == C.type(1))}},

      {"is_constant", {1, APPLY(C.facts(0).getConstant() != nullptr)}},
      {"unsigned_bits", {1, APPLY(C.facts(0).getUnsignedBits())}},
      {"signed_bits", {1, APPLY(C.facts(0).getSignedBits())}},
      {"trailing_zeros", {1, APPLY(C.facts(0).Bits.countMinTrailingZeros())}},
      {"known_zeros", {1, APPLY(fromUnsigned(C.facts(0).Bits.Zero))}},
      {"known_ones", {1, APPLY(fromUnsigned(C.facts(0).Bits.One))}},
      {"unsigned_min",
       {1, APPLY(fromUnsigned(C.facts(0).Range.getUnsignedMin()))}},
      {"unsigned_max",
       {1, APPLY(fromUnsigned(C.facts(0).Range.getUnsignedMax()))}},
      {"signed_min", {1, APPLY(C.facts(0).Range.getSignedMin())}},
      {"signed_max", {1, APPLY(C.facts(0).Range.getSignedMax())}},
      {"one_use", {1, hasOneUse}},
      {"only_tested", {1, isOnlyTested}},

      {"feature", {1, APPLY(C.M.Book.hasFeature(C.text(0)))}},
      {"type",
       {0, APPLY(C.M.SubjectType ? Term(C.M.SubjectType)
                                 : Term(C.fail("has no meaning here")))}},
      {"named", {1, isNamed, true}},
      {"which", {0, getNameIndex, true}},
      {"attribute", {1, getAttribute, true}},
      {"operand", {1, APPLY(C.typeAt(C.M.Subject->getOperandTypes())), true}},
      {"result", {1, APPLY(C.typeAt(C.M.Subject->getResultTypes())), true}},
  };
  return Functions;
}

#undef APPLY

Term Call::evaluate() const {
  StringRef Name = getNodeName(Node);
  if (M.Book.hasFailed())
    return 1;
  if (Name == InputNode) {
    size_t Index = cast<IntegerAttr>(Node[1]).getInt();
    Value Input = Index < Inputs.size() ? M.lookup(Inputs[Index]) : nullptr;
    return Input ? Term(Input) : Term(fail("names no value"));
  }
  if (Name != LiteralNode)
    return getFunctions().at(Name).Apply(*this);
  if (auto Number = dyn_cast<IntegerAttr>(Node[1]))
    return Number.getValue();
  if (auto Example = dyn_cast<TypeAttr>(Node[1]))
    return M.resolve(Example.getValue(), Where);
  return cast<StringAttr>(Node[1]);
}

} // namespace

APInt Match::evaluate(Operation *Where, ArrayAttr Expression,
                      ValueRange Inputs) {
  Call Root{*this, Where, Inputs, Expression};
  return Root.toNumber(Root.evaluate());
}

void Match::bind(LetOp Let) {
  Type T =
      Call{*this, Let, Let.getInputs(), Let.getDefinition()}.evaluate().AsType;
  if (!T)
    fail(Let, "expected a type, such as int(...)");
  Types[Let.getExample()] = T ? T : Let.getExample();
}

LogicalResult sbf::legalize::checkExpression(Operation *Where,
                                             ArrayAttr Expression) {
  StringRef Name = getNodeName(Expression);
  if (Name == LiteralNode || Name == InputNode)
    return success();
  auto Found = getFunctions().find(Name);
  if (Found == getFunctions().end())
    return emitError(Where->getLoc())
           << "there is no function '" << Name << "'";
  if (Found->second.Arity != Expression.size() - 1)
    return emitError(Where->getLoc()) << "'" << Name << "' takes "
                                      << Found->second.Arity << " argument(s)";
  if (Found->second.NeedsOp && isa<LegalTypesOp>(Where))
    return emitError(Where->getLoc())
           << "'" << Name << "' asks about an op, and there is none here";
  return success(
      llvm::all_of(llvm::drop_begin(Expression), [&](Attribute Node) {
        return succeeded(checkExpression(Where, cast<ArrayAttr>(Node)));
      }));
}
