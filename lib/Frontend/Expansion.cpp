//===- Expansion.cpp - Calls that are translated in place -----------------===//
//
// An expanded function sees its arguments as the caller has them: constants,
// classes, and tuples of any shape. That is how the standard library is
// generic.
//
//===----------------------------------------------------------------------===//

#include "FunctionBuilder.h"

using namespace sbf;
using namespace sbf::frontend;

constexpr unsigned MaxExpansionDepth = 64;
constexpr unsigned MaxExpansionsInFunction = 50'000;

Value FunctionBuilder::expand(const Callee &Called,
                              llvm::ArrayRef<Value> Checked) {
  if (ExpansionDepth == MaxExpansionDepth)
    return refuse("this call of '" + Called.Function->Name +
                  "' is recursive, and the stack is small; write a loop");
  if (++NumExpanded > MaxExpansionsInFunction)
    return refuse("too many calls are expanded here; give the kernels that "
                  "they call fixed types, and no @inline");
  const Node *Call = Here;
  Scope Outside = Bindings;
  Junction Exits;
  {
    llvm::SaveAndRestore Deeper(ExpansionDepth, ExpansionDepth + 1);
    llvm::SaveAndRestore InFunction(Current, &Called);
    llvm::SaveAndRestore WithNames(Names, {});
    llvm::SaveAndRestore WithReturns(Returns, &Exits);
    // The library's lines mean nothing to an author, so it borrows the call's.
    llvm::SaveAndRestore Blamed(
        Blame,
        Called.IsLibrary || isForeign(*Called.Function) ? &locate() : nullptr);
    llvm::SaveAndRestore At(Here, Called.Definition);
    LastFailure = nullptr;
    emitFunctionBody(Checked);
    while (Locals.size() > Outside.size())
      dropLocal();
  }
  if (!Exits.empty()) {
    Value Result = enter(Exits);
    Result.Origin = Call;
    return Result;
  }

  // It never returns, but the expression around the call must have a place.
  Bindings = std::move(Outside);
  if (!LastFailure) {
    Builder.setInsertionPointToEnd(createBlock());
    return refuse("this call never ends");
  }
  Builder.setInsertionPointToEnd(LastFailure->getBlock());
  mlir::Value Never = toIR(makeBool(false));
  kernel::CheckOp::create(Builder, LastFailure.getLoc(), Never,
                          LastFailure.getError());
  std::exchange(LastFailure, nullptr).erase();
  StoppingCall = Call;
  return makeNone();
}

Value FunctionBuilder::callLibrary(llvm::StringRef Path,
                                   llvm::ArrayRef<Value> Positional) {
  const Object *Function = Module.findInLibrary(Path);
  if (!Function || !Function->is(Object::Function))
    return refuse("the standard library has no '" + Path + "'");
  return callFunction(*Function, nullptr, {Values(Positional), {}});
}
