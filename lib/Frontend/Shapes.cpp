//===- Shapes.cpp - Values where control flow meets -----------------------===//
//
// `join` finds what two values have in common, and leaves a hole wherever they
// differ. Each hole becomes a block argument or a select.
//
//===----------------------------------------------------------------------===//

#include "ValueBuilder.h"

using namespace sbf;
using namespace sbf::frontend;

/// Lists longer than this meet as tables, not item by item.
constexpr uint64_t MaxJoinedItems = 8;

static bool areIdentical(const Value &A, const Value &B) {
  return A.Ty == B.Ty && A.IR == B.IR && A.Constant == B.Constant &&
         A.Host == B.Host && A.Items.data() == B.Items.data() &&
         A.Repeat == B.Repeat && A.IsConstant == B.IsConstant;
}

static bool isLongConstantList(const Value &V) {
  return V.is(Type::List) && V.IsConstant && V.Items.size() > MaxJoinedItems;
}

std::optional<Value> ValueBuilder::join(const Value &A, const Value &B) {
  auto Hole = [](const Type *Ty) { return Value{Ty}; };
  std::optional<Value> Result;
  if (areIdentical(A, B))
    Result = A;
  else if (A.is(Type::None) || B.is(Type::None) || A.is(Type::Optional) ||
           B.is(Type::Optional))
    Result = joinOptional(A, B);
  else if (A.is(Type::Union) || B.is(Type::Union) ||
           (A.is(Type::Struct) && A.Ty != B.Ty))
    Result = joinUnions(A, B);
  else if (A.is(Type::Bytes) && B.is(Type::Bytes))
    Result = Hole(A.Ty == B.Ty                   ? A.Ty
                  : A.Ty->Length == B.Ty->Length ? Types.getBytes(A.Ty->Length)
                                                 : Types.get(Type::Bytes));
  else if (A.isText() && B.isText())
    Result = Hole(Types.get(Type::Text));
  else if (A.Ty == B.Ty && A.Ty->Storage && !A.is(Type::Tuple))
    Result = Hole(A.Ty);
  else if (A.Ty->isInteger() && B.Ty->isInteger())
    Result = Hole(Types.get(Type::Int));
  else if (A.is(Type::Array) != B.is(Type::Array)) {
    auto [Array, List] = A.is(Type::Array) ? std::pair(A, B) : std::pair(B, A);
    if (List.is(Type::List) && List.IsConstant && encode(List, *Array.Ty))
      Result = Hole(Array.Ty);
  } else if (isLongConstantList(A) && isLongConstantList(B)) {
    if (const Type *Table = inferStorage({A, B}, /*WithIntegers=*/true))
      Result = Hole(Table);
  } else
    Result = joinItems(A, B);

  if (Result) {
    Result->Holder = std::max(A.Holder, B.Holder);
    Result->WasBool = Result->is(Type::Int) && (A.mayBeBool() || B.mayBeBool());
    Result->Origin = A.Origin;
  }
  return Result;
}

std::optional<Value> ValueBuilder::joinItems(const Value &A, const Value &B) {
  if (A.Ty->Kind != B.Ty->Kind || A.countItems() != B.countItems() ||
      !(A.is(Type::Tuple) || A.is(Type::List) || A.is(Type::Range) ||
        A.is(Type::Accounts)))
    return std::nullopt;
  // As plain tuples, numbers of two classes would lose their scales.
  if (A.Ty != B.Ty &&
      (findSpecial(A.Ty->Class, "eq") || findSpecial(B.Ty->Class, "eq")))
    return std::nullopt;
  uint64_t Repeat = A.Repeat == B.Repeat ? A.Repeat : 1;
  if (A.countItems() / Repeat > MaxUnrolled)
    return std::nullopt;
  Values Items;
  for (uint64_t Position = 0; Position < A.countItems() / Repeat; ++Position) {
    std::optional<Value> Item = join(A.getItem(Position), B.getItem(Position));
    if (!Item)
      return std::nullopt;
    Items.push_back(*Item);
  }
  return makeItems(A.Ty == B.Ty ? A.Ty : Types.get(Type::Tuple), Items, Repeat);
}

Value ValueBuilder::generalise(const Value &V) {
  Value Result = V;
  if (V.is(Type::Bytes))
    Result = Value{V.Ty == Types.getPubkey() ? V.Ty : Types.get(Type::Bytes)};
  else if (V.isText())
    Result = Value{Types.get(Type::Text)};
  else if (V.is(Type::Int) || V.is(Type::Address) ||
           (V.Ty->Storage && !V.is(Type::Tuple)))
    Result = Value{V.Ty};
  else if (V.is(Type::Union))
    Result = *joinUnions(V, V);
  else if (isLongConstantList(V) && inferTable(V))
    Result = Value{inferTable(V)};
  else if (V.hasItems()) {
    Values Items;
    for (size_t Position = 0; Position < V.Items.size(); ++Position)
      Items.push_back(generalise(V.getItem(Position)));
    Result = makeItems(V.Ty, Items, V.Repeat);
  }
  Result.Holder = V.Holder;
  Result.WasBool = V.WasBool;
  return Result;
}

Value ValueBuilder::getShape(const Type &Declared) {
  Value Shape{Types.getValueType(Declared)};
  if (Declared.is(Type::None))
    return makeNone();
  if (Declared.is(Type::Optional))
    Shape = makeOptional(Value{Types.get(Type::Bool)},
                         getShape(*Declared.getElement(0)));
  if (Declared.is(Type::Tuple) || Declared.is(Type::Union)) {
    Values Items;
    for (const Type *Element : Declared.Elements)
      Items.push_back(getShape(*Element));
    Shape = Declared.is(Type::Tuple)
                ? makeItems(Shape.Ty, Items)
                : makeUnion(Value{Types.get(Type::Int)}, Items);
  }
  Shape.Holder = Sharing::Shared;
  return Shape;
}

bool ValueBuilder::haveSameHoles(const Value &A, const Value &B) {
  // Whether a list is a module constant decides if it may be returned.
  return A.Ty == B.Ty && A.IsConstant == B.IsConstant && A.Repeat == B.Repeat &&
         A.WasBool == B.WasBool &&
         (!A.is(Type::List) || A.Holder == B.Holder) &&
         llvm::equal(A.Items, B.Items, haveSameHoles);
}

void ValueBuilder::flatten(const Value &V, const Value &Shape,
                           llvm::SmallVectorImpl<mlir::Value> &Parts) {
  if (Shape.IsConstant || Shape.IR)
    return;
  if (Shape.is(Type::Optional)) {
    flatten(isPresent(V), Shape.Items[0], Parts);
    flatten(V.is(Type::None) ? makeStandIn(Shape.Items[1]) : getPayload(V),
            Shape.Items[1], Parts);
  } else if (Shape.is(Type::Union))
    flattenUnion(V, Shape, Parts);
  else if (!Shape.isHole())
    for (auto [Position, Item] : llvm::enumerate(Shape.Items))
      flatten(V.getItem(Position), Item, Parts);
  else if (V.is(Type::List))
    Parts.push_back(createTable(V, *Shape.Ty));
  else
    Parts.push_back(Shape.is(Type::Int) ? toIntIR(V) : toIR(V));
}

Value ValueBuilder::fill(const Value &Shape,
                         llvm::function_ref<mlir::Value(mlir::Type)> NextPart) {
  Value Result = Shape;
  if (Shape.isHole()) {
    Result.IR = NextPart(getIRType(*Shape.Ty));
  } else if (!Shape.IsConstant && !Shape.IR) {
    Values Items;
    for (const Value &Item : Shape.Items)
      Items.push_back(fill(Item, NextPart));
    Result.Items = Module.Arena.keep(Items);
  }
  return Result;
}

Value ValueBuilder::choose(const Value &Condition, const Value &IfTrue,
                           const Value &IfFalse) {
  if (auto Known = Condition.getNumber())
    return *Known != 0 ? IfTrue : IfFalse;
  std::optional<Value> Shape = join(IfTrue, IfFalse);
  if (!Shape)
    return refuse("this can be " + describe(IfTrue) + " or " +
                  describe(IfFalse) +
                  "; use items of one type, or a constant "
                  "index");
  llvm::SmallVector<mlir::Value> True, False;
  flatten(IfTrue, *Shape, True);
  flatten(IfFalse, *Shape, False);
  unsigned Next = 0;
  return fill(*Shape, [&](mlir::Type) -> mlir::Value {
    unsigned Part = Next++;
    return create<mlir::arith::SelectOp>(Condition.IR, True[Part], False[Part]);
  });
}
