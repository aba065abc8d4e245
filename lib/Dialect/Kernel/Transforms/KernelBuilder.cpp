//===- KernelBuilder.cpp - Short ways to build kernel ops -----------------===//

#include "KernelBuilder.h"

using namespace mlir;
using namespace sbf::kernel;

void KernelBuilder::move(Value To, Value From, Value Count) {
  LLVM::MemmoveOp::create(*this, To, From,
                          make<ToMachineOp>(getI64Type(), Count),
                          /*isVolatile=*/false);
}

void KernelBuilder::zero(Value Address, Value Count) {
  Value Byte = make<ToMachineOp>(getI8Type(), number(0));
  LLVM::MemsetOp::create(*this, Address, Byte,
                         make<ToMachineOp>(getI64Type(), Count),
                         /*isVolatile=*/false);
}

static KernelBuilder::Values addArguments(Block *To, ValueRange Like,
                                          Location Loc) {
  KernelBuilder::Values Arguments;
  for (Value V : Like)
    Arguments.push_back(To->addArgument(V.getType(), Loc));
  return Arguments;
}

KernelBuilder::Values
KernelBuilder::loop(const Values &Initial,
                    function_ref<Value(const Values &)> Continues,
                    function_ref<Values(const Values &)> Body) {
  Block *Before = getInsertionBlock();
  Block *After = Before->splitBlock(getInsertionPoint());
  Block *Header = createBlock(After);
  Values Variables = addArguments(Header, Initial, getLoc());
  Block *Trip = createBlock(After);
  cf::BranchOp::create(*this, Header, Body(Variables));
  setInsertionPointToEnd(Before);
  cf::BranchOp::create(*this, Header, Initial);
  setInsertionPointToEnd(Header);
  cf::CondBranchOp::create(*this, Continues(Variables), Trip, After);
  setInsertionPointToStart(After);
  return Variables;
}

void KernelBuilder::repeat(Value Count, function_ref<void(Value)> Body) {
  loop(
      {number(0)},
      [&](const Values &I) { return make<CmpOp>(Predicate::lt, I[0], Count); },
      [&](const Values &I) -> Values {
        Body(I[0]);
        return {add(I[0], 1)};
      });
}

KernelBuilder::Values
KernelBuilder::iterate(Value Count, Values Initial,
                       function_ref<Values(const Values &)> Step) {
  Initial.push_back(Count);
  Values Last = loop(
      Initial,
      [&](const Values &All) { return cmp(All.back(), Predicate::gt, 0); },
      [&](const Values &All) {
        Values Next = Step(Values(llvm::drop_end(All)));
        Next.push_back(add(All.back(), -1));
        return Next;
      });
  Last.pop_back();
  return Last;
}

KernelBuilder::Values KernelBuilder::choose(Value Condition,
                                            function_ref<Values()> IfTrue,
                                            function_ref<Values()> IfFalse,
                                            int32_t Odds) {
  Block *Before = getInsertionBlock();
  Block *After = Before->splitBlock(getInsertionPoint());
  Block *First = createBlock(After);
  Values Chosen = IfTrue();
  cf::BranchOp::create(*this, After, Chosen);
  Block *Second = createBlock(After);
  cf::BranchOp::create(*this, After, IfFalse());
  setInsertionPointToEnd(Before);
  auto Branch = cf::CondBranchOp::create(*this, Condition, First, Second);
  if (Odds)
    Branch.setWeights({Odds, 1});
  setInsertionPointToStart(After);
  return addArguments(After, Chosen, getLoc());
}

KernelBuilder::Values
KernelBuilder::dispatch(Value Index, unsigned Count,
                        function_ref<Values(unsigned)> Case) {
  if (Count == 1)
    return Case(0);
  return choose(
      cmp(Index, Predicate::eq, Count - 1), [&] { return Case(Count - 1); },
      [&] { return dispatch(Index, Count - 1, Case); });
}

void KernelBuilder::when(Value Condition, function_ref<void()> Body) {
  choose(
      Condition,
      [&] {
        Body();
        return Values();
      },
      [] { return Values(); });
}
