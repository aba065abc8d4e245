//===- LowerBarriers.cpp - Lets an item stop at a barrier, and go on ------===//
//
// This follows the lowering of the rest, when each value has its width. The
// group's state has an array for each value that lives across a barrier, and
// for each piece of the frame, with an element for each item.
//
//===----------------------------------------------------------------------===//

#include "Dialect/Kernel/IR/Grids.h"
#include "FunctionLowering.h"
#include "mlir/Analysis/Liveness.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace mlir;
using namespace sbf::kernel;

namespace {

class Suspender {
public:
  /// `Own` are the three parameters that `kernel.barrier` describes.
  Suspender(Emitter &E, func::FuncOp Function, uint64_t NumItems,
            ArrayRef<Value> Own)
      : E(E), Function(Function), Entry(&Function.front()), State(Own[0]),
        Position(Own[1]), From(Own[2]), NumItems(NumItems) {}

  /// Returns the size of the state.
  uint64_t run(ArrayRef<std::pair<unsigned, Block *>> Barriers);

private:
  /// Where a value is while the item runs, and while it waits.
  struct Home {
    Value Local, Saved;
  };

  Value reserve(uint64_t Size);
  bool hoist(Value V);
  Home demote(Value V);
  void move(Value Target, Value Source, Type T) {
    E.store(Target, LLVM::LoadOp::create(E, T, Source, /*alignment=*/1));
  }

  Emitter &E;
  func::FuncOp Function;
  Block *Entry;
  Value State, Position, From;
  uint64_t NumItems, StateSize = 0;
  DenseSet<Value> Varying;
};

} // namespace

/// This item's element of a new array.
Value Suspender::reserve(uint64_t Size) {
  E.setInsertionPointToEnd(Entry);
  uint64_t Start = llvm::alignTo(StateSize, WordBits / 8);
  StateSize = Start + NumItems * Size;
  return E.offset(E.offset(State, E.constant(Start)),
                  E.mul(Position, E.constant(Size)));
}

/// What follows from the parameters alone is cheaper to compute again.
bool Suspender::hoist(Value V) {
  if (V.getParentBlock() == Entry)
    return true;
  Operation *Op = V.getDefiningOp();
  if (!Op || !isPure(Op) || Varying.contains(V) ||
      !llvm::all_of(Op->getOperands(), [&](Value In) { return hoist(In); })) {
    Varying.insert(V);
    return false;
  }
  Op->moveBefore(Entry, Entry->end());
  return true;
}

/// LLVM makes values of the local variable again.
Suspender::Home Suspender::demote(Value V) {
  Type T = V.getType();
  uint64_t Size = llvm::divideCeil(
      T.isIntOrFloat() ? T.getIntOrFloatBitWidth() : WordBits, 8);
  Home Places = {E.allocate(Size), reserve(Size)};
  for (OpOperand &Use : llvm::make_early_inc_range(V.getUses())) {
    E.setInsertionPoint(Use.getOwner());
    Use.set(LLVM::LoadOp::create(E, T, Places.Local, /*alignment=*/1));
  }
  E.setInsertionPointAfterValue(V);
  E.store(Places.Local, V);
  return Places;
}

uint64_t Suspender::run(ArrayRef<std::pair<unsigned, Block *>> Barriers) {
  Block *Start = Entry->splitBlock(Entry->begin());
  for (auto Slot : llvm::to_vector(Start->getOps<LLVM::AllocaOp>())) {
    Slot.replaceAllUsesWith(reserve(llvm::alignTo(
        cast<LLVM::LLVMArrayType>(Slot.getElemType()).getNumElements(),
        WordBits / 8)));
    Slot.erase();
  }

  // The sets have no order of their own.
  DenseMap<Value, size_t> Order;
  for (Block &Code : Function) {
    for (Value V : Code.getArguments())
      Order.try_emplace(V, Order.size());
    for (Operation &Op : Code)
      for (Value V : Op.getResults())
        Order.try_emplace(V, Order.size());
  }
  E.setInsertionPointToEnd(Entry);
  Operation *ForNow = cf::BranchOp::create(E, Start);
  Liveness Lives(Function);
  ForNow->erase();

  DenseMap<Value, Home> Homes;
  SmallVector<int32_t> Numbers;
  SmallVector<Block *> Resumptions;
  for (auto [Number, After] : Barriers) {
    auto Kept = llvm::to_vector(Lives.getLiveIn(After));
    llvm::sort(Kept, [&](Value A, Value B) { return Order[A] < Order[B]; });
    llvm::erase_if(Kept, [&](Value V) { return hoist(V); });
    for (Value V : Kept)
      if (!Homes.contains(V))
        Homes[V] = demote(V);

    Block *Before = After->getSinglePredecessor();
    Before->getTerminator()->erase();
    E.setInsertionPointToEnd(Before);
    for (Value V : Kept)
      move(Homes[V].Saved, Homes[V].Local, V.getType());
    E.leave({E.constant(0), E.constant(Number)});
    E.setInsertionPointToStart(After);
    for (Value V : Kept)
      move(Homes[V].Local, Homes[V].Saved, V.getType());
    Numbers.push_back(Number);
    Resumptions.push_back(After);
  }
  E.setInsertionPointToEnd(Entry);
  cf::SwitchOp::create(E, E.resize(From, 32), Start, ValueRange(), Numbers,
                       Resumptions, SmallVector<ValueRange>(Numbers.size()));
  return StateSize;
}

void FunctionLowering::lowerBarrier(BarrierOp Barrier) {
  Block *After = E.addBlock();
  cf::BranchOp::create(E, After);
  E.setInsertionPointToEnd(After);
  Barriers.emplace_back(Barrier.getNumber(), After);
}

LogicalResult FunctionLowering::lowerItemState(ItemStateOp State) {
  auto Size = E.Shared.StateSizes.find(State.getItemAttr().getAttr());
  if (Size == E.Shared.StateSizes.end())
    return State.emitOpError("must come after an item's function");
  Lowered.map(State.getResult(), E.allocate(Size->second));
  return success();
}

LogicalResult FunctionLowering::suspendAtBarriers(func::FuncOp Into) {
  auto NumItems = Kernel->getAttrOfType<IntegerAttr>(ItemsAttr);
  if (!NumItems && Barriers.empty())
    return success();
  if (!NumItems || Kernel.getNumArguments() < 3 || Kernel.getNumResults() != 1)
    return Kernel.emitOpError("has a barrier, but is not a compute kernel");
  E.setLoc(Kernel.getLoc());
  auto Own = llvm::map_to_vector(Kernel.getArguments().take_back(3),
                                 [&](Value V) { return get(V); });
  E.Shared.StateSizes[Kernel.getSymNameAttr()] =
      Barriers.empty()
          ? 0
          : Suspender(E, Into, NumItems.getInt(), Own).run(Barriers);
  return success();
}
