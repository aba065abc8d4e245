//===- Comparisons.cpp - Equality, order, identity and membership ---------===//

#include "FunctionBuilder.h"

using namespace sbf;
using namespace sbf::frontend;

/// Longer sequences are compared in a loop.
constexpr uint64_t MaxComparedItems = 16;

/// Inside a container, Python finds a NaN equal to itself but not to another.
constexpr llvm::StringLiteral FloatItems =
    "Python compares floats in a container by identity first, which a kernel "
    "cannot; compare them one by one";

Value FunctionBuilder::emitCompare(const Node &Compare) {
  if (Compare.children("ops").size() == 1) {
    Value Left = emit(Compare.child("left"));
    Value Right = emit(Compare.child("comparators"));
    return applyComparison(Compare.child("ops").Kind, Left, Right);
  }
  Junction True, False, End;
  emitCompareChain(Compare, True, False);
  enter(True);
  leave(End, makeBool(true));
  enter(False);
  leave(End, makeBool(false));
  return enter(End);
}

void FunctionBuilder::emitCompareChain(const Node &Compare, Junction &IfTrue,
                                       Junction &IfFalse) {
  Value Left = emit(Compare.child("left"));
  for (auto [Operator, Operand] :
       llvm::zip(Compare.children("ops"), Compare.children("comparators"))) {
    Value Right = emit(*Operand);
    leaveUnless(applyComparison(Operator->Kind, Left, Right), IfFalse);
    if (!isReachable())
      return;
    Left = Right;
  }
  leave(IfTrue);
}

Value FunctionBuilder::applyComparison(Syntax Operator, const Value &Left,
                                       const Value &Right) {
  switch (Operator) {
  case Syntax::In:
    return emitContains(unwrap(Right), Left);
  case Syntax::NotIn:
    return negate(emitContains(unwrap(Right), Left));
  case Syntax::Is:
  case Syntax::IsNot:
    if (!Left.is(Type::None) && !Right.is(Type::None) &&
        (getPayload(Left).Ty != getPayload(Right).Ty ||
         !(getPayload(Left).is(Type::Enum) || getPayload(Left).is(Type::Bool))))
      refuse("only two bools, or members of one enum, can be tested for "
             "identity; compare with '=='");
    return compare(Operator == Syntax::Is ? Predicate::eq : Predicate::ne, Left,
                   Right);
  case Syntax::Eq:
    return compare(Predicate::eq, Left, Right);
  case Syntax::NotEq:
    return compare(Predicate::ne, Left, Right);
  case Syntax::Lt:
    return compare(Predicate::lt, Left, Right);
  case Syntax::LtE:
    return compare(Predicate::le, Left, Right);
  case Syntax::Gt:
    return compare(Predicate::gt, Left, Right);
  default:
    return compare(Predicate::ge, Left, Right);
  }
}

Value FunctionBuilder::compare(Predicate Relation, const Value &Left,
                               const Value &Right) {
  bool IsEquality = Relation == Predicate::eq || Relation == Predicate::ne;
  auto Both = [&](Type::Category Kind) {
    return Left.is(Kind) && Right.is(Kind);
  };
  auto CompareBytes = [&](mlir::Value A, mlir::Value B) {
    return wrap(Type::Bool, create<kernel::BytesCmpOp>(Relation, A, B));
  };
  auto IsList = [](const Value &V) {
    return V.is(Type::List) || V.is(Type::Array) || V.is(Type::Vector);
  };

  auto MayBeNone = [](const Value &V) {
    return V.is(Type::None) || V.is(Type::Optional);
  };
  if (IsEquality && (MayBeNone(Left) || MayBeNone(Right))) {
    Value A = isPresent(Left), B = isPresent(Right);
    return chooseLazily(
        both(A, B),
        [&] { return compare(Relation, getPayload(Left), getPayload(Right)); },
        [&] { return compareInts(Relation, A, B); });
  }
  if (Left.is(Type::Optional) || Right.is(Type::Optional))
    return compare(Relation, unwrap(Left), unwrap(Right));
  if (std::optional<Value> Result = compareSpecial(Relation, Left, Right))
    return *Result;
  if (Left.Ty->IsAccount || Right.Ty->IsAccount) {
    refuse("an account cannot be compared; compare its '.key'");
    return makeBool(false);
  }
  auto IsVariant = [&](const Value &V) {
    return V.is(Type::Union) || Types.isVariant(V.Ty);
  };
  auto IsRecord = [](const Value &V) {
    return V.is(Type::Union) || V.is(Type::Struct);
  };
  if (IsEquality && IsRecord(Left) && IsRecord(Right) &&
      (IsVariant(Left) || IsVariant(Right)) &&
      (Left.Ty != Right.Ty || Left.is(Type::Union) ||
       Left.Ty->Elements.empty())) {
    Value Equal = areEqualVariants(Left, Right);
    return Relation == Predicate::eq ? Equal : negate(Equal);
  }
  if (Both(Type::Enum) && Left.Ty == Right.Ty && IsEquality) {
    Value A = Left, B = Right;
    A.Ty = B.Ty = Types.get(Type::Int);
    return compareInts(Relation, A, B);
  }
  if (Left.Ty->isInteger() && Right.Ty->isInteger())
    return compareInts(Relation, Left, Right);
  if (Left.is(Type::Float) || Right.is(Type::Float))
    return compareFloats(Relation, Left, Right);
  if (Both(Type::Address)) {
    Value A = addressToInt(Left);
    return compareInts(Relation, A, addressToInt(Right));
  }
  if (Both(Type::Bytes) || (Left.isText() && Right.isText())) {
    if (Left.IsConstant && Right.IsConstant)
      return compareInts(Relation,
                         makeInt(Left.getText().compare(Right.getText())),
                         makeInt(0));
    mlir::Value A = toIR(Left);
    return CompareBytes(A, toIR(Right));
  }
  if (IsEquality && Left.Ty == Right.Ty && Left.Ty->isMutable() &&
      !Left.is(Type::List)) {
    if (Left.Ty->hasFloats())
      refuse(FloatItems);
    if (!kernel::hasPadding(Left.Ty->Storage)) {
      mlir::Value A = create<kernel::BytesViewOp>(toIR(Left));
      return CompareBytes(A, create<kernel::BytesViewOp>(toIR(Right)));
    }
    // Another program may leave anything between the fields.
    if (Left.is(Type::Struct)) {
      Value Equal = makeBool(true);
      for (unsigned Each = 0; Each < Left.Ty->Elements.size(); ++Each) {
        Value A = getField(Left, Each);
        Equal = both(Equal, compare(Predicate::eq, A, getField(Right, Each)));
      }
      return Relation == Predicate::eq ? Equal : negate(Equal);
    }
  }
  if (Both(Type::Tuple) || (Both(Type::Simd) && IsEquality) ||
      (IsList(Left) && IsList(Right)))
    return compareSequences(Relation, Left, Right);

  if (!IsEquality && Left.Ty == Right.Ty)
    refuse(describe(Left) + " has no order; compare " +
           (Left.is(Type::Enum) ? "'.value'" : "its fields"));
  else
    refuse(
        "cannot compare " + describe(Left) + " with " + describe(Right) +
        (Left.isText() || Right.isText()
             ? "; for an address write Pubkey(\"...\"), and for bytes b\"...\""
             : "; convert one to the other's type"));
  return makeBool(false);
}

Value FunctionBuilder::areEqualItems(const Value &A, const Value &B) {
  if (mayBeNaN(getPayload(A)) && mayBeNaN(getPayload(B)))
    refuse(FloatItems);
  return compare(Predicate::eq, A, B);
}

Value FunctionBuilder::compareSequences(Predicate Relation, const Value &Left,
                                        const Value &Right) {
  Value LeftLength = getLength(Left), RightLength = getLength(Right);
  Value Common = compute(Arithmetic::Min, LeftLength, RightLength);
  // The first items that differ decide, and if none do, the lengths.
  Value Result = compareInts(Relation, LeftLength, RightLength);
  bool IsEquality = Relation == Predicate::eq || Relation == Predicate::ne;
  if (IsEquality && Common.IsConstant &&
      LeftLength.Constant != RightLength.Constant)
    return Result;
  auto Decide = [&](const Value &Position) {
    Value A = getItem(Left, Position), B = getItem(Right, Position);
    Value Equal = areEqualItems(A, B);
    return std::pair(Equal, IsEquality ? makeBool(Relation == Predicate::ne)
                                       : compare(Relation, A, B));
  };

  uint64_t Count =
      Common.IsConstant ? Common.getNumber()->getZExtValue() : UINT64_MAX;
  if (Count <= MaxComparedItems || Left.is(Type::Tuple)) {
    while (Count--) {
      auto [Equal, Verdict] = Decide(makeInt(Count));
      Result = Relation == Predicate::eq ? both(Equal, Result)
                                         : choose(Equal, Result, Verdict);
    }
    return Result;
  }
  Junction End;
  Value Positions =
      makeItems(Types.get(Type::Range), {makeInt(0), Common, makeInt(1)});
  iterate(Positions, {}, [&](const Value &Position) {
    auto [Equal, Verdict] = Decide(Position);
    Junction Same, Different;
    branch(Equal, Same, Different);
    enter(Different);
    leave(End, Verdict);
    enter(Same);
  });
  leave(End, Result);
  return enter(End);
}

Value FunctionBuilder::search(const Stream &Source,
                              llvm::function_ref<Value(const Value &)> Test) {
  Junction Found, End;
  consume(Source, {}, [&](const Value &Item) {
    Junction Next;
    branch(Test(Item), Found, Next);
    enter(Next);
  });
  leave(End, makeBool(false));
  enter(Found);
  leave(End, makeBool(true));
  return enter(End);
}

Value FunctionBuilder::findItem(const Value &Sequence, const Value &Wanted) {
  unsigned Position = addTemporary(makeInt(0));
  Junction End;
  consume({nullptr, Sequence}, Position, [&](const Value &Item) {
    Junction Found, Next;
    branch(areEqualItems(Wanted, Item), Found, Next);
    enter(Found);
    leave(End, getLocal(Position));
    enter(Next);
    if (isReachable())
      setLocal(Position,
               compute(Arithmetic::Add, getLocal(Position), makeInt(1)));
  });
  leave(End, makeInt(-1));
  Value Result = enter(End);
  dropLocal();
  return Result;
}

Value FunctionBuilder::lookUp(const Value &Dict, const Value &Key,
                              std::optional<Value> Default) {
  Value Position = findItem(Dict.getItem(0), Key);
  Value IsPresent = compareInts(Predicate::ge, Position, makeInt(0));
  if (!Default)
    require(IsPresent, BuiltinError::KeyError);
  Value Item =
      getItem(Dict.getItem(1), compute(Arithmetic::Max, Position, makeInt(0)));
  return Default ? choose(IsPresent, Item, *Default) : Item;
}

Value FunctionBuilder::emitContains(const Value &Container, const Value &Item) {
  if (Container.is(Type::Range)) {
    const Value &Start = Container.Items[0], &Step = Container.Items[2];
    Value Offset = compute(Arithmetic::Sub, Item, Start);
    Value Position = compute(Arithmetic::FloorDiv, Offset, Step);
    Value Remainder = compute(Arithmetic::Mod, Offset, Step);
    Value Result = compareInts(Predicate::eq, Remainder, makeInt(0));
    Result = both(Result, compareInts(Predicate::ge, Position, makeInt(0)));
    return both(Result,
                compareInts(Predicate::lt, Position, getLength(Container)));
  }
  if (Container.is(Type::Bytes) && Item.is(Type::Bytes)) {
    Value Length = getLength(Item);
    Value Last = compute(Arithmetic::Sub, getLength(Container), Length);
    Value Starts = makeItems(
        Types.get(Type::Range),
        {makeInt(0), compute(Arithmetic::Add, Last, makeInt(1)), makeInt(1)});
    return search({nullptr, Starts}, [&](const Value &Start) {
      Value Stop = compute(Arithmetic::Add, Start, Length);
      return compare(Predicate::eq, slice(Container, Start, Stop), Item);
    });
  }
  if (Container.is(Type::Bytes)) {
    require(compareInts(Predicate::ge, Item, makeInt(0)),
            BuiltinError::ValueError);
    require(compareInts(Predicate::le, Item, makeInt(UINT8_MAX)),
            BuiltinError::ValueError);
  }
  Value Sequence = Container;
  if (Container.is(Type::Set))
    Sequence.Ty = Types.get(Type::Tuple);
  return search({nullptr, Sequence}, [&](const Value &Candidate) {
    return areEqualItems(Item, Candidate);
  });
}
