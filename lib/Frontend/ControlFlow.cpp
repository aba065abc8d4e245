//===- ControlFlow.cpp - Branches, meeting points and loops ---------------===//

#include "FunctionBuilder.h"

using namespace sbf;
using namespace sbf::frontend;

mlir::Block *FunctionBuilder::createBlock() {
  kernel::FuncOp Function = Target.Op;
  return &Function.getBody().emplaceBlock();
}

void FunctionBuilder::leave(Junction &To, std::optional<Value> Result) {
  if (isReachable())
    To.push_back(
        {Builder.getInsertionBlock(), Bindings, Result.value_or(makeNone())});
  Builder.clearInsertionPoint();
}

void FunctionBuilder::branch(const Value &Truth, Junction &IfTrue,
                             Junction &IfFalse) {
  if (auto Known = Truth.getNumber())
    return leave(*Known != 0 ? IfTrue : IfFalse);
  mlir::Block *True = createBlock(), *False = createBlock();
  create<mlir::cf::CondBranchOp>(Truth.IR, True, False);
  IfTrue.push_back({True, Bindings, makeNone()});
  IfFalse.push_back({False, Bindings, makeNone()});
  Builder.clearInsertionPoint();
}

void FunctionBuilder::leaveUnless(const Value &Truth, Junction &Otherwise) {
  Junction Next;
  branch(Truth, Next, Otherwise);
  enter(Next);
}

Value FunctionBuilder::joinLocal(const Value *A, const Value *B) {
  if (!A || !B)
    return makeText(Type::Unusable,
                    "may have no value here; assign it on every path");
  if (A->is(Type::Unusable) || B->is(Type::Unusable))
    return A->is(Type::Unusable) ? *A : *B;
  if (std::optional<Value> Shape = join(*A, *B))
    return *Shape;
  return makeText(Type::Unusable, "is " + describe(*A) + " on one path and " +
                                      describe(*B) +
                                      " on another; keep it to one type");
}

Value FunctionBuilder::addArguments(mlir::Block &Block, const Value &Shape,
                                    std::optional<unsigned> Index) {
  mlir::Location Loc =
      Index ? (Blame ? Blame : Locals[*Index].Origin)->Start : locate().Start;
  // Range analysis names the variable that it cannot bound.
  if (Index && !Locals[*Index].Name.empty())
    Loc = mlir::NameLoc::get(Builder.getStringAttr(Locals[*Index].Name), Loc);
  return fill(Shape, [&](mlir::Type Ty) { return Block.addArgument(Ty, Loc); });
}

Value FunctionBuilder::enter(Junction &From) {
  Junction Edges = std::exchange(From, {});
  if (Edges.empty())
    return makeNone();
  for (Edge &Each : Edges)
    Each.Bindings.resize(Locals.size());
  Bindings = Edges.front().Bindings;
  Value Result = Edges.front().Result;
  if (Edges.size() == 1) {
    // Keep the blocks in the order of the source.
    mlir::Block *Block = Edges.front().From;
    Block->moveBefore(Block->getParent(), Block->getParent()->end());
    Builder.setInsertionPointToEnd(Block);
    return Result;
  }

  llvm::SmallVector<std::pair<unsigned, Value>> Shapes;
  for (unsigned Index = 0; Index < Locals.size(); ++Index) {
    auto Differs = [&](const Edge &Each) {
      return Each.Bindings[Index] != Bindings[Index];
    };
    if (llvm::none_of(Edges, Differs))
      continue;
    forgetNarrowing(Edges, Index);
    Bindings[Index] = Edges.front().Bindings[Index];
    std::optional<Value> Shape;
    for (const Edge &Each : llvm::drop_begin(Edges))
      if (Each.Bindings[Index] != Bindings[Index])
        Shape =
            joinLocal(Shape ? &*Shape : Bindings[Index], Each.Bindings[Index]);
    if (Shape)
      Shapes.emplace_back(Index, *Shape);
  }
  for (const Edge &Each : llvm::drop_begin(Edges)) {
    std::optional<Value> Shape = join(Result, Each.Result);
    Result = Shape ? *Shape
                   : refuse("this can be " + describe(Result) + " or " +
                            describe(Each.Result) +
                            "; give each alternative the same type");
    if (!Shape)
      break;
  }

  mlir::Block *Block = createBlock();
  for (const Edge &Each : Edges) {
    Builder.setInsertionPointToEnd(Each.From);
    llvm::SmallVector<mlir::Value> Parts;
    for (auto &[Index, Shape] : Shapes)
      if (Each.Bindings[Index])
        flatten(*Each.Bindings[Index], Shape, Parts);
    flatten(Each.Result, Result, Parts);
    create<mlir::cf::BranchOp>(Block, Parts);
  }
  Builder.setInsertionPointToEnd(Block);
  for (auto &[Index, Shape] : Shapes)
    setLocal(Index, addArguments(*Block, Shape, Index));
  return addArguments(*Block, Result, std::nullopt);
}

mlir::Block *FunctionBuilder::emitLoop(llvm::ArrayRef<unsigned> Changing,
                                       llvm::function_ref<void()> Iteration) {
  llvm::SaveAndRestore Inside(LoopDepth, LoopDepth + 1);
  llvm::SmallVector<unsigned> Indices(Changing);
  llvm::sort(Indices);
  Indices.erase(llvm::unique(Indices), Indices.end());

  llvm::SmallVector<std::pair<unsigned, Value>> Shapes;
  llvm::SmallVector<mlir::Value> Parts;
  for (unsigned Index : Indices) {
    const Value *Initial = Bindings[Index];
    if (!Initial || Initial->is(Type::Unusable)) {
      setLocal(Index, joinLocal(Initial, Initial));
      continue;
    }
    const Type *Declared = Locals[Index].Declared;
    bool HasShape = Declared && !Declared->IsAccount && Declared->isBounded() &&
                    !Declared->is(Type::Any) && !Declared->is(Type::Accounts) &&
                    !Declared->is(Type::Tuple);
    Value Shape = HasShape ? getShape(*Declared) : generalise(*Initial);
    if (auto Wider = Widened.find({Here, Index}); Wider != Widened.end())
      Shape = joinLocal(&Wider->second, &Shape);
    flatten(*Initial, Shape, Parts);
    Shapes.emplace_back(Index, Shape);
  }
  mlir::Block *Header = createBlock();
  create<mlir::cf::BranchOp>(Header, Parts);
  Builder.setInsertionPointToEnd(Header);
  for (auto &[Index, Shape] : Shapes)
    setLocal(Index, addArguments(*Header, Shape, Index));

  Iteration();
  if (!isReachable())
    return Header;
  Parts.clear();
  for (auto &[Index, Shape] : Shapes) {
    Value Needed = joinLocal(&Shape, Bindings[Index]);
    if (haveSameHoles(Needed, Shape)) {
      flatten(*Bindings[Index], Shape, Parts);
      continue;
    }
    Widened[{Here, Index}] = generalise(Needed);
    MustRebuild |= !hasFailed();
    Module.Errors.mute();
  }
  create<mlir::cf::BranchOp>(Header, Parts);
  Builder.clearInsertionPoint();
  return Header;
}

/// After `x`, `x is None` or `x is not None`, one side has the payload itself.
void FunctionBuilder::narrow(const Node &Test, Junction &IfTrue,
                             Junction &IfFalse) {
  if (ClassTests.contains(&Test))
    return narrowByClass(Test, IfTrue, IfFalse);
  const Node *Tested = &Test;
  bool IsPresentIfTrue = true;
  if (Test.children("ops").size() == 1) {
    const Node &Operator = Test.child("ops");
    const Object *Other = Test.child("comparators").Literal;
    if (!Other || !Other->is(Object::None) ||
        !(Operator.is(Syntax::Is) || Operator.is(Syntax::IsNot)))
      return;
    Tested = &Test.child("left");
    IsPresentIfTrue = Operator.is(Syntax::IsNot);
  }
  auto Found = Names.find(Tested->text("id"));
  if (Found == Names.end())
    return;
  for (Edge &Path : IsPresentIfTrue ? IfTrue : IfFalse) {
    const Value *&Bound = Path.Bindings[Found->second];
    if (!Bound || !Bound->is(Type::Optional))
      continue;
    const Value *Payload = Module.Arena.keep(getPayload(*Bound));
    NarrowedFrom[Payload] = std::exchange(Bound, Payload);
  }
}

void FunctionBuilder::emitCondition(const Node &Test, Junction &IfTrue,
                                    Junction &IfFalse) {
  llvm::SaveAndRestore At(Here, &Test);
  if (Test.is(Syntax::UnaryOp) && Test.child("op").is(Syntax::Not))
    return emitCondition(Test.child("operand"), IfFalse, IfTrue);
  if (!Test.is(Syntax::BoolOp)) {
    Junction True, False;
    if (Test.is(Syntax::Compare))
      emitCompareChain(Test, True, False);
    else
      branch(toTruth(emit(Test)), True, False);
    narrow(Test, True, False);
    IfTrue.append(True);
    IfFalse.append(False);
    return;
  }

  bool IsAnd = Test.child("op").is(Syntax::And);
  llvm::ArrayRef<const Node *> Operands = Test.children("values");
  for (const Node *Operand : Operands.drop_back()) {
    Junction Next;
    emitCondition(*Operand, IsAnd ? Next : IfTrue, IsAnd ? IfFalse : Next);
    enter(Next);
    if (!isReachable())
      return;
  }
  emitCondition(*Operands.back(), IfTrue, IfFalse);
}
