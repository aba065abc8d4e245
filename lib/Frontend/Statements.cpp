//===- Statements.cpp - Statements other than assignment and match --------===//

#include "Dialect/SBF/IR/SBFOps.h"
#include "FunctionBuilder.h"

using namespace sbf;
using namespace sbf::frontend;

void FunctionBuilder::emitBody(llvm::ArrayRef<const Node *> Statements) {
  for (const Node *Statement : Statements)
    if (isReachable() && !hasFailed())
      emitStatement(*Statement);
}

void FunctionBuilder::emitStatement(const Node &Statement) {
  llvm::SaveAndRestore At(Here, &Statement);
  // A docstring, or `...`.
  if (Statement.is(Syntax::Expr) &&
      Statement.child("value").is(Syntax::Constant))
    return;
  if (Module.Input.CountsLines && !Current->IsLibrary) {
    auto Place = llvm::cast<mlir::FileLineColRange>(Statement.Loc);
    create<CountOp>(Place.getFilename().getValue(), Place.getStartLine());
  }
  switch (Statement.Kind) {
  case Syntax::Pass:
    return;
  case Syntax::Expr: {
    const Node &Expression = Statement.child("value");
    if (Value Result = emit(Expression); Result.is(Type::Static))
      refuse(describe(Result) + " is not called here; add '(...)'");
    if (StoppingCall == &Expression)
      emitFailure(
          kernel::ErrorAttr::get(&Module.Context, BuiltinError::RuntimeError));
    return;
  }
  case Syntax::Assign:
  case Syntax::AnnAssign:
    return emitAssign(Statement);
  case Syntax::AugAssign:
    return emitAugmentedAssign(Statement);
  case Syntax::If:
    return emitIf(Statement);
  case Syntax::While:
    return emitWhile(Statement);
  case Syntax::For:
    return emitFor(Statement);
  case Syntax::Break:
    return leave(InnermostLoop->Break);
  case Syntax::Continue:
    return leave(InnermostLoop->Continue);
  case Syntax::Match:
    return emitMatch(Statement);
  case Syntax::Return: {
    const Node *Result = Statement.optional("value");
    return emitReturn(Result ? emit(*Result, Current->Result) : makeNone());
  }
  case Syntax::Assert:
    return emitAssert(Statement);
  case Syntax::Raise:
    return emitRaise(Statement);
  case Syntax::FunctionDef:
    refuse("a function cannot be defined in a kernel; make it a @kernel at "
           "module level");
    return;
  default:
    refuse(Statement.getRefusal());
  }
}

void FunctionBuilder::emitIf(const Node &If) {
  Junction Then, Else, End;
  emitCondition(If.child("test"), Then, Else);
  enter(Then);
  emitBody(If.children("body"));
  leave(End);
  enter(Else);
  emitBody(If.children("orelse"));
  leave(End);
  enter(End);
}

void FunctionBuilder::emitLoopBody(const Node &Statement, Loop &Jumps) {
  llvm::SaveAndRestore Inside(InnermostLoop, &Jumps);
  emitBody(Statement.children("body"));
  leave(Jumps.Continue);
  enter(Jumps.Continue);
}

void FunctionBuilder::emitWhile(const Node &While) {
  llvm::SmallVector<unsigned> Changing = getAssignedLocals(While.child("test"));
  for (const Node *Statement : While.children("body"))
    Changing.append(getAssignedLocals(*Statement));
  Loop Jumps;
  Junction Exit;
  emitLoop(Changing, [&] {
    Junction Body;
    emitCondition(While.child("test"), Body, Exit);
    enter(Body);
    emitLoopBody(While, Jumps);
  });
  enter(Exit);
  emitBody(While.children("orelse"));
  leave(Jumps.Break);
  enter(Jumps.Break);
}

void FunctionBuilder::emitFor(const Node &For) {
  const Node &Variable = For.child("target");
  llvm::SmallVector<unsigned> Changing = getAssignedLocals(Variable);
  for (const Node *Statement : For.children("body"))
    Changing.append(getAssignedLocals(*Statement));
  Value Iterable = emitIterable(For.child("iter"));
  Loop Jumps;
  auto Round = [&](const Value &Item) {
    assign(Variable, Item);
    emitLoopBody(For, Jumps);
  };
  // Items of different types need a copy of the body each.
  auto Differs = [&](const Value &Item) {
    std::optional<Value> Shape = join(Iterable.Items[0], Item);
    return !Shape || Shape->contains([](const Value &Part) {
      return Part.is(Type::Union);
    });
  };
  if (Iterable.is(Type::Tuple) &&
      (Current->IsLibrary || llvm::any_of(Iterable.Items, Differs)))
    consume({nullptr, Iterable}, {}, Round, /*Unroll=*/true);
  else
    iterate(Iterable, Changing, Round);
  emitBody(For.children("orelse"));
  leave(Jumps.Break);
  enter(Jumps.Break);
}

void FunctionBuilder::emitReturn(Value Result) {
  std::string Subject = "the result of '" + Current->Function->Name + "'";
  if (Returns)
    return leave(*Returns, check(Result, *Current->Result, Subject));
  // A local list dies with the function, so nothing else holds it any more.
  if (Result.is(Type::List) && Result.Holder == Sharing::Shared)
    Result.Holder = Sharing::Fresh;
  llvm::SmallVector<mlir::Value> Parts;
  Value Checked = check(Result, *Target.Result, Subject);
  pass(Checked, *Target.Result, Parts);
  finishShared();
  create<kernel::ReturnOp>(Parts);
  Builder.clearInsertionPoint();
}

void FunctionBuilder::emitFailure(kernel::ErrorAttr Error) {
  if (Error)
    LastFailure = create<kernel::FailOp>(Error);
  Builder.clearInsertionPoint();
}

/// An error is only a code, but computing its message may fail first.
void FunctionBuilder::emitMessage(const Node &Message) {
  if (Message.is(Syntax::JoinedStr)) {
    for (const Node *Part : Message.children("values"))
      emitMessage(*Part);
  } else if (Message.is(Syntax::FormattedValue)) {
    emit(Message.child("value"));
    if (const Node *Format = Message.optional("format_spec"))
      emitMessage(*Format);
  } else {
    emit(Message);
  }
}

void FunctionBuilder::emitAssert(const Node &Assert) {
  const Node &Test = Assert.child("test");
  const Node *Message = Assert.optional("msg");
  if (Test.is(Syntax::Tuple) && !Test.children("elts").empty()) {
    refuse(Test, "a tuple is always true; remove these parentheses");
    return;
  }
  Junction Holds, Fails;
  bool Branches =
      Test.is(Syntax::BoolOp) || Test.children("ops").size() > 1 ||
      (Test.is(Syntax::Call) && Test.child("func").text("id") == "isinstance");
  if (Branches || (Message && !Message->is(Syntax::Constant))) {
    emitCondition(Test, Holds, Fails);
  } else if (Value Truth = toTruth(emit(Test)); Truth.IsConstant) {
    branch(Truth, Holds, Fails);
  } else {
    return require(Truth, BuiltinError::AssertionError);
  }
  enter(Fails);
  if (isReachable()) {
    if (Message)
      emitMessage(*Message);
    emitFailure(
        kernel::ErrorAttr::get(&Module.Context, BuiltinError::AssertionError));
  }
  enter(Holds);
}

void FunctionBuilder::emitRaise(const Node &Raise) {
  const Node *Exception = Raise.optional("exc");
  if (!Exception) {
    refuse("'raise' needs an error, such as ValueError");
    return;
  }
  bool IsCall = Exception->is(Syntax::Call);
  Value Class = emit(IsCall ? Exception->child("func") : *Exception);
  if (!Class.is(Type::Static) || !Class.Host->is(Object::ErrorType)) {
    refuse(Class, "cannot raise " + describe(Class) +
                      "; raise ValueError, or a class derived from Exception, "
                      "whose docstring is its message");
    return;
  }
  if (IsCall) {
    for (const Node *Argument : Exception->children("args"))
      emitMessage(*Argument);
    for (const Node *Keyword : Exception->children("keywords"))
      emitMessage(Keyword->child("value"));
  }
  if (const Node *Cause = Raise.optional("cause"))
    emit(*Cause);
  emitFailure(Module.getError(*Class.Host, Exception->Loc));
}
