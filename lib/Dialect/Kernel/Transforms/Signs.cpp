//===- Signs.cpp - Finds products and quotients of negative values --------===//
//
// Arithmetic is exact, so `a - b` does not fail when it goes below zero. If the
// result is then scaled, the check at its declared type may see a valid number.
//
//===----------------------------------------------------------------------===//

#include "Dialect/Kernel/Analysis/RangeAnalysis.h"
#include "Dialect/Kernel/Transforms/Passes.h"
#include "Reports.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/RegionGraphTraits.h"
#include "mlir/Pass/PassManager.h"
#include "llvm/ADT/PostOrderIterator.h"

#include <map>

using namespace mlir;
using namespace sbf::kernel;

namespace {
/// A stored scalar: its root, and then its positions and indices.
using Path = SmallVector<uintptr_t, 4>;
/// What loads have given, and would give again.
using Loaded = std::map<Path, LoadOp>;
} // namespace

static Path getPath(Value Ref) {
  auto Identify = [](Value V) { return uintptr_t(V.getAsOpaquePointer()); };
  Operation *Op = Ref.getDefiningOp();
  if (!isa_and_nonnull<FieldOp, ElementOp>(Op))
    return {Identify(Ref)};
  Path Steps = getPath(Op->getOperand(0));
  auto Field = dyn_cast<FieldOp>(Op);
  Steps.push_back(Field ? Field.getPosition() : Identify(Op->getOperand(1)));
  return Steps;
}

/// Two fields are apart unless they are the same one of the same struct.
static bool mayAlias(Value A, Value B) {
  auto One = A.getDefiningOp<FieldOp>();
  auto Other = B.getDefiningOp<FieldOp>();
  return !One || !Other ||
         (One.getBase().getType() == Other.getBase().getType() &&
          One.getPosition() == Other.getPosition());
}

static bool mayWrite(Operation &Op) {
  return !isMemoryEffectFree(&Op) && !getOpcode(&Op) &&
         !isa<FieldOp, ElementOp, LoadOp, LengthOp, ContentsOp, BytesViewOp,
              NarrowOp, CheckOp, AssignedOp, AllocOp, LogOp>(Op);
}

/// Makes two reads of an unchanged field one value, so that a guard on the
/// first holds for the second.
static void shareLoads(FuncOp Function) {
  DenseMap<Block *, Loaded> AtEnd;
  for (Block *B :
       llvm::ReversePostOrderTraversal<Block *>(&Function.getBody().front())) {
    Loaded Here;
    for (auto [Index, Before] : llvm::enumerate(B->getPredecessors())) {
      const Loaded &There = AtEnd[Before]; // Empty, if it closes a loop.
      if (Index == 0)
        Here = There;
      for (auto Each = Here.begin(); Each != Here.end();) {
        auto Same = There.find(Each->first);
        Each = Same != There.end() && Same->second == Each->second
                   ? std::next(Each)
                   : Here.erase(Each);
      }
    }
    for (Operation &Op : *B) {
      if (auto Load = dyn_cast<LoadOp>(Op)) {
        LoadOp First = Here.emplace(getPath(Load.getRef()), Load).first->second;
        if (First != Load)
          Load.getResult().replaceAllUsesWith(First.getResult());
      } else if (auto Store = dyn_cast<StoreOp>(Op)) {
        for (auto Each = Here.begin(); Each != Here.end();)
          Each = mayAlias(Each->second.getRef(), Store.getRef())
                     ? Here.erase(Each)
                     : std::next(Each);
      } else if (mayWrite(Op)) {
        Here.clear();
      }
    }
    AtEnd[B] = std::move(Here);
  }
}

/// Sends each path that has decided an `and` or an `or` past the test of its
/// value, so that the path which remains knows all of its operands.
static void skipDecidedTests(FuncOp Function) {
  for (cf::BranchOp Jump : Function.getOps<cf::BranchOp>()) {
    Block *Join = Jump.getDest();
    auto Test = dyn_cast<cf::CondBranchOp>(Join->front());
    if (!Test || Test->getNumOperands() != 1 || Join->getNumArguments() != 1 ||
        Test.getCondition() != Join->getArgument(0) ||
        !Test.getCondition().hasOneUse() ||
        !matchPattern(Jump.getOperand(0), m_Constant()))
      continue;
    bool IsTrue = matchPattern(Jump.getOperand(0), m_One());
    Jump.setDest(IsTrue ? Test.getTrueDest() : Test.getFalseDest());
    Jump.eraseOperand(0);
  }
}

/// Computes `V` again. It may be shared with a place before a guard on its
/// operands, and a guard refines only what is computed after it.
static Value recompute(OpBuilder &Builder, Value V, unsigned Depth = 0) {
  constexpr unsigned MaxDepth = 4;
  Operation *Op = V.getDefiningOp();
  if (!Op || !getOpcode(Op) || Depth == MaxDepth)
    return V;
  IRMapping Operands;
  for (Value Operand : Op->getOperands())
    Operands.map(Operand, recompute(Builder, Operand, Depth + 1));
  return Builder.clone(*Op, Operands)->getResult(0);
}

FailureOr<SmallVector<NegativeOperand, 0>>
sbf::kernel::findNegativeOperands(FuncOp Function) {
  OwningOpRef<FuncOp> Copy = Function.clone();
  Copy->walk([](AssignedOp Note) { Note.erase(); });
  // The passes rewrite and share the ops, but leave these notes in place.
  Copy->walk([](Operation *Op) {
    if (!isa<MulOp, FloorDivOp, CeilDivOp, TruncDivOp, ModOp, PowOp, ShlOp,
             ShrOp>(Op))
      return;
    // The second operand of the last three is checked not to be negative.
    unsigned Count = isa<PowOp, ShlOp, ShrOp>(Op) ? 1 : 2;
    StringRef Sign = getOperatorSign(Op);
    OpBuilder Builder(Op);
    for (OpOperand &Use : Op->getOpOperands().take_front(Count))
      if (!Use.get().getDefiningOp<ConstantOp>())
        AssignedOp::create(Builder, Op->getLoc(),
                           Sign.empty() ? Op->getName().stripDialect() : Sign,
                           Use.get(), IntegerAttr(), TypeAttr(),
                           Use.getOperandNumber());
  });

  auto Run = [&](std::unique_ptr<Pass> Only) {
    auto Passes = PassManager::on<FuncOp>(Function.getContext());
    Passes.addPass(std::move(Only));
    return succeeded(Passes.run(*Copy));
  };
  if (!Run(createSimplifyPass()))
    return failure();
  skipDecidedTests(*Copy);
  if (!Run(createSimplifyPass()))
    return failure();
  shareLoads(*Copy);
  if (!Run(createExpandPass()) || !Run(createSimplifyPass()) ||
      failed(RangeAnalysis::checkInput(*Copy)))
    return failure();

  SmallVector<std::pair<AssignedOp, Value>> Notes;
  for (AssignedOp Note : Copy->getOps<AssignedOp>()) {
    OpBuilder Builder(Note);
    Notes.emplace_back(Note, recompute(Builder, Note.getValue()));
  }
  RangeAnalysis Ranges(*Copy);
  SmallVector<NegativeOperand, 0> Found;
  for (auto [Note, Again] : Notes) {
    Interval Range =
        Ranges.getRange(Note->getOpOperand(0)).meet(Ranges.getRange(Again));
    if (!Range.isEmpty() && Range.isSigned())
      Found.push_back(
          {Note.getLoc(), Note.getName(), Note.getPosition() == 0, Range});
  }
  return Found;
}
