//===- Expressions.cpp - Expressions other than calls and comparisons -----===//

#include "Advice.h"
#include "FunctionBuilder.h"

using namespace sbf;
using namespace sbf::frontend;

Value FunctionBuilder::emit(const Node &Expression, const Type *Expected) {
  if (hasFailed())
    return makeNone();
  llvm::SaveAndRestore At(Here, &Expression);
  Value Result = emitByKind(Expression, Expected);
  Result.Origin = &Expression;
  return hasFailed() ? makeNone() : Result;
}

Value FunctionBuilder::emitByKind(const Node &Expression,
                                  const Type *Expected) {
  switch (Expression.Kind) {
  case Syntax::Constant:
    return import(*Expression.Literal);
  case Syntax::Name:
    return emitName(Expression);
  case Syntax::NamedExpr: {
    const Node &Name = Expression.child("target");
    assign(Name, emit(Expression.child("value")));
    return emit(Name);
  }
  case Syntax::Tuple:
  case Syntax::List:
  case Syntax::Set: {
    bool HasHint =
        Expected && (Expected->is(Type::Array) || Expected->is(Type::Vector));
    Values Items;
    for (const Node *Item : Expression.children("elts"))
      emitInto(Items, *Item, HasHint ? Expected->getElement(0) : nullptr);
    return makeItems(Types.get(Expression.is(Syntax::Tuple)  ? Type::Tuple
                               : Expression.is(Syntax::List) ? Type::List
                                                             : Type::Set),
                     Items);
  }
  case Syntax::ListComp:
    return emitComprehension(Expression, Expected);
  case Syntax::UnaryOp:
    return emitUnary(Expression);
  case Syntax::BinOp: {
    Value Left = emit(Expression.child("left"));
    if (Left.is(Type::Static))
      return emitType(Expression);
    Value Right = emit(Expression.child("right"));
    return applyBinary(Expression.child("op").Kind, Left, Right);
  }
  case Syntax::BoolOp:
    return emitBoolOp(Expression);
  case Syntax::Compare:
    return emitCompare(Expression);
  case Syntax::IfExp:
    return emitIfExp(Expression);
  case Syntax::Subscript:
    return emitSubscript(Expression);
  case Syntax::Attribute:
    return getAttribute(unwrap(emit(Expression.child("value"))),
                        Expression.text("attr"));
  case Syntax::Call:
    return emitCall(Expression);
  case Syntax::JoinedStr:
    return emitFString(Expression);
  case Syntax::Slice:
    return refuse("a slice cannot be assigned; assign the elements in a loop");
  default:
    return refuse(Expression.getRefusal());
  }
}

void FunctionBuilder::emitInto(Values &List, const Node &Item,
                               const Type *Expected) {
  if (Item.is(Syntax::Starred))
    List.append(getItems(emit(Item.child("value"))));
  else
    List.push_back(emit(Item, Expected));
}

Value FunctionBuilder::emitType(const Node &Expression) {
  forEachNode(Expression, [&](const Node &Part) {
    if (Part.is(Syntax::Name) && Names.contains(Part.text("id")))
      refuse(Part, "a class or a type takes only module constants here");
  });
  return hasFailed() ? makeNone()
                     : import(Current->Function->evaluate(Expression));
}

Value FunctionBuilder::emitUnary(const Node &Unary) {
  Value Operand = emit(Unary.child("operand"));
  Syntax Operator = Unary.child("op").Kind;
  if (Operator == Syntax::Not)
    return negate(toTruth(Operand));
  Operand = unwrap(Operand);
  if (Operand.is(Type::Simd) && Operator == Syntax::USub)
    return applyUnaryToLanes("neg", Operand);
  if (Operator == Syntax::USub)
    if (std::optional<Value> Result = callSpecial("neg", Operand))
      return *Result;
  if (Operand.is(Type::Float) && Operator != Syntax::Invert)
    return Operator == Syntax::UAdd ? Operand : negateFloat(Operand);
  Value Number = toInt(Operand);
  if (Operator == Syntax::UAdd)
    return Number;
  bool IsNegation = Operator == Syntax::USub;
  if (Number.IsConstant)
    return compute(Arithmetic::Sub, makeInt(IsNegation ? 0 : -1), Number);
  if (IsNegation)
    return wrap(Type::Int, create<kernel::NegOp>(Number.IR));
  return wrap(Type::Int, create<kernel::InvertOp>(Number.IR));
}

static std::optional<Arithmetic> toArithmetic(Syntax Operator) {
  static constexpr std::pair<Syntax, Arithmetic> Table[] = {
      {Syntax::Add, Arithmetic::Add},
      {Syntax::Sub, Arithmetic::Sub},
      {Syntax::Mult, Arithmetic::Mul},
      {Syntax::FloorDiv, Arithmetic::FloorDiv},
      {Syntax::Mod, Arithmetic::Mod},
      {Syntax::Pow, Arithmetic::Pow},
      {Syntax::LShift, Arithmetic::Shl},
      {Syntax::RShift, Arithmetic::Shr},
      {Syntax::BitAnd, Arithmetic::And},
      {Syntax::BitOr, Arithmetic::Or},
      {Syntax::BitXor, Arithmetic::Xor}};
  for (auto [Written, Meant] : Table)
    if (Written == Operator)
      return Meant;
  return std::nullopt;
}

Value FunctionBuilder::applyBinary(Syntax Operator, const Value &Left,
                                   const Value &Right) {
  if (Left.is(Type::Optional) || Right.is(Type::Optional))
    return applyBinary(Operator, unwrap(Left), unwrap(Right));
  if (Left.is(Type::Simd) || Right.is(Type::Simd))
    return applyToLanes(Operator, Left, Right);
  if (std::optional<Value> Result = applySpecial(Operator, Left, Right))
    return *Result;
  if (Operator == Syntax::Add && Left.isText() && Right.isText())
    return joinTexts({Left, Right});
  if ((Operator == Syntax::Add || Operator == Syntax::Mod) &&
      (Left.isText() || Right.isText()))
    return refuse("strings can only be added to each other; write an f-string, "
                  "as in f\"total {amount}\"");
  if (Left.is(Type::Address) || Right.is(Type::Address))
    return applyToAddress(Operator, Left, Right);
  if (Operator == Syntax::Add && isSequence(Left))
    return concatenate(Left, Right);
  if (Operator == Syntax::Mult && (isSequence(Left) || isSequence(Right)))
    return isSequence(Left) ? repeat(Left, Right) : repeat(Right, Left);
  if (Left.is(Type::Float) || Right.is(Type::Float))
    return computeFloat(Operator, Left, Right);
  if (Left.is(Type::Bool) && Right.is(Type::Bool)) {
    if (Operator == Syntax::BitAnd)
      return both(Left, Right);
    if (Operator == Syntax::BitOr)
      return either(Left, Right);
    if (Operator == Syntax::BitXor)
      return compareInts(Predicate::ne, Left, Right);
  }
  if (std::optional<Arithmetic> Known = toArithmetic(Operator))
    return compute(*Known, Left, Right);
  if (Operator == Syntax::Div)
    return refuse("'/' gives a float, which loses precision; for whole "
                  "numbers write '//' or ceil_div");
  return refuse("'@' is not supported; write the product with loops");
}

Value FunctionBuilder::emitBoolOp(const Node &BoolOp) {
  bool IsAnd = BoolOp.child("op").is(Syntax::And);
  llvm::ArrayRef<const Node *> Operands = BoolOp.children("values");
  Junction End;
  for (const Node *Operand : Operands.drop_back()) {
    Value Result = emit(*Operand);
    Junction Decided, Next;
    branch(toTruth(Result), IsAnd ? Next : Decided, IsAnd ? Decided : Next);
    enter(Decided);
    leave(End, Result.is(Type::Bool) ? makeBool(!IsAnd)
               : IsAnd               ? Result
                                     : getPayload(Result));
    enter(Next);
    if (!isReachable())
      return enter(End);
  }
  leave(End, emit(*Operands.back()));
  return enter(End);
}

Value FunctionBuilder::emitIfExp(const Node &IfExp) {
  Junction Then, Else, End;
  emitCondition(IfExp.child("test"), Then, Else);
  for (auto [Path, Field] : {std::pair(&Then, "body"), {&Else, "orelse"}}) {
    enter(*Path);
    if (isReachable())
      leave(End, emit(IfExp.child(Field)));
  }
  return enter(End);
}

Value FunctionBuilder::emitIndex(const Node &Index, const Value &Sequence) {
  Value Position = emit(Index);
  bool IsLiteral = Index.is(Syntax::UnaryOp) &&
                   Index.child("op").is(Syntax::USub) &&
                   Index.child("operand").is(Syntax::Constant);
  if (IsLiteral && Position.getNumber() && Position.getNumber()->isNegative())
    return compute(Arithmetic::Add, getLength(Sequence), Position);
  return Position;
}

Value FunctionBuilder::emitSubscript(const Node &Subscript) {
  Value Sequence = unwrap(emit(Subscript.child("value")));
  const Node &Index = Subscript.child("slice");
  if (Sequence.is(Type::Static))
    return emitType(Subscript);
  if (Sequence.isLazy())
    return refuse(describe(Sequence) + " cannot be indexed; loop over it");
  if (Sequence.is(Type::Dict))
    return lookUp(Sequence, emit(Index), std::nullopt);
  if (!Index.is(Syntax::Slice))
    return getItem(Sequence, emitIndex(Index, Sequence));

  auto EmitBound = [&](llvm::StringRef Field) -> std::optional<Value> {
    const Node *Bound = Index.optional(Field);
    Value Result = Bound ? emit(*Bound) : makeNone();
    return Result.is(Type::None) ? std::nullopt : std::optional(Result);
  };
  std::optional<Value> Start = EmitBound("lower"), Stop = EmitBound("upper");
  Value Step = toInt(EmitBound("step").value_or(makeInt(1)));
  if (Step.Constant == makeInt(1).Constant)
    return slice(Sequence, Start, Stop);
  if (Step.Constant == makeInt(-1).Constant && !Start && !Stop)
    return reverse(Sequence);
  return refuse(Step, "the only slice with a step is [::-1]; loop over "
                      "range(start, stop, step)");
}

Value FunctionBuilder::getAttribute(const Value &Owner, llvm::StringRef Name) {
  if (Owner.is(Type::Union))
    return dispatch(expectMember(Owner, Name), [&](const Value &Variant) {
      return getAttribute(Variant, Name);
    });
  if (Owner.Ty->IsAccount && !Current->IsLibrary &&
      (Name == "_header" || Name == "_tag"))
    return refuse("'" + Name + "' is private to the library");
  if (std::optional<unsigned> Position = Owner.Ty->findField(Name))
    return getField(Owner, *Position);
  if (Owner.is(Type::Enum) && Name == "value")
    return getEnumValue(Owner);
  if (Owner.is(Type::Enum) && Name == "name")
    return getEnumName(Owner, "");

  const Object *Class = Owner.Ty->Class;
  const Object *Holder = Owner.is(Type::Static) ? Owner.Host : Class;
  const Object *Member = Holder ? Holder->getAttribute(Name) : nullptr;
  if (!Member) {
    if (Holder && Holder->is(Object::Function))
      return refuse("'" + Holder->Name + "' is a function; call it, as in '" +
                    Holder->Name + "()." + Name + "'");
    std::string Fields;
    if (Class && !Owner.is(Type::Enum))
      for (const Object *Field :
           Class->getItems().drop_front(Owner.Ty->countHiddenFields()))
        Fields += (Fields.empty() ? "; its fields are " : ", ") + Field->Name;
    return refuse(describe(Owner) + " has no attribute '" + Name + "'" +
                  Fields + advise(Module, "advice.on_member", Name, ""));
  }
  if (Class && Member->is(Object::Property) &&
      Member->getItems()[0]->is(Object::Function))
    return callFunction(*Member->getItems()[0], Class, {{Owner}, {}});
  if (!Holder->is(Object::Module) && Member->is(Object::Function))
    return refuse("'" + Name + "' is a method; call it, as in '" + Name +
                  "()'");
  return import(*Member);
}
