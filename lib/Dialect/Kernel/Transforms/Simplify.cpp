//===- Simplify.cpp - Gives each number one name, and the cheapest op -----===//
//
// MLIR's CSE and folders leave ops that can fail alone. Here an op may give way
// to an equal one that dominates it, since that one would have failed first.
//
//===----------------------------------------------------------------------===//

#include "Dialect/Kernel/Analysis/DemandedBits.h"
#include "Dialect/Kernel/Transforms/Passes.h"
#include "mlir/IR/Dominance.h"
#include "mlir/Transforms/RegionUtils.h"
#include "llvm/ADT/DepthFirstIterator.h"

namespace sbf::kernel {
#define GEN_PASS_DEF_SIMPLIFYPASS
#include "Dialect/Kernel/Transforms/Passes.h.inc"
} // namespace sbf::kernel

using namespace mlir;
using namespace sbf;
using namespace sbf::kernel;

/// The one value, other than itself, that `Argument` is given, if there is one.
static Value getOnlyValue(BlockArgument Argument) {
  Value Only;
  bool IsOnly = true;
  forEachIncoming(Argument, [&](OpOperand &Use) {
    if (Use.get() == Argument)
      return;
    IsOnly &= !Only || Only == Use.get();
    Only = Use.get();
  });
  return IsOnly ? Only : Value();
}

static void pruneArguments(Region &Body) {
  SetVector<BlockArgument> Worklist;
  for (Block &B : llvm::drop_begin(Body))
    Worklist.insert_range(B.getArguments());
  while (!Worklist.empty()) {
    BlockArgument Argument = Worklist.pop_back_val();
    Value Only = getOnlyValue(Argument);
    if (!Only)
      continue;
    for (OpOperand &Use : Argument.getUses())
      if (auto Branch = dyn_cast<BranchOpInterface>(Use.getOwner()))
        if (auto Next =
                Branch.getSuccessorBlockArgument(Use.getOperandNumber()))
          Worklist.insert(*Next);
    Argument.replaceAllUsesWith(Only);
  }
  for (Block &B : llvm::drop_begin(Body))
    for (unsigned I = B.getNumArguments(); I-- > 0;) {
      if (!B.getArgument(I).use_empty())
        continue;
      for (BlockOperand &Edge : B.getUses())
        cast<BranchOpInterface>(Edge.getOwner())
            .getSuccessorOperands(Edge.getOperandNumber())
            .erase(I);
      B.eraseArgument(I);
    }
}

static std::optional<Bound> getConstant(Value V) {
  auto Constant = V.getDefiningOp<ConstantOp>();
  if (!Constant)
    return std::nullopt;
  Interval Values = Interval::ofConstant(Constant.getValue());
  return Values.isConstant() ? std::optional(Values.Lo) : std::nullopt;
}

namespace {

struct EqualOps : DenseMapInfo<Operation *> {
  static unsigned getHashValue(Operation *Op) {
    return OperationEquivalence::computeHash(
        Op, OperationEquivalence::directHashValue,
        OperationEquivalence::ignoreHashValue,
        OperationEquivalence::IgnoreLocations);
  }
  static bool isEqual(Operation *A, Operation *B) {
    auto IsOp = [](Operation *Op) {
      return Op != getEmptyKey() && Op != getTombstoneKey();
    };
    return A == B || (IsOp(A) && IsOp(B) &&
                      OperationEquivalence::isEquivalentTo(
                          A, B, OperationEquivalence::IgnoreLocations));
  }
};

class Simplifier {
public:
  explicit Simplifier(FuncOp Function)
      : Builder(Function.getLoc(), Function.getContext()) {}
  void run(Region &Body);

private:
  void visit(Block &B);
  Value simplify(Operation *Op);
  Value rewrite(Operation *Op);
  Value rewritePower(PowOp Pow);
  Value share(Operation *Op);

  template <typename OpTy, typename... Args>
  Value make(Args... Arguments) {
    return simplify(OpTy::create(Builder, Arguments...));
  }

  ImplicitLocOpBuilder Builder;
  DominanceInfo Dominance;
  /// The latest op of each kind, in a preorder walk of the dominator tree.
  DenseSet<Operation *, EqualOps> Seen;
};

struct Simplify : kernel::impl::SimplifyPassBase<Simplify> {
  void runOnOperation() override {
    Region &Body = getOperation().getBody();
    IRRewriter Rewriter(&getContext());
    (void)eraseUnreachableBlocks(Rewriter, Body);
    // Anything but a plain branch is refused when the function is lowered.
    if (llvm::all_of(Body, [](Block &B) {
          return B.hasNoSuccessors() ||
                 isa<cf::BranchOp, cf::CondBranchOp>(B.back());
        }))
      pruneArguments(Body);
    Simplifier(getOperation()).run(Body);
  }
};

} // namespace

Value Simplifier::rewritePower(PowOp Pow) {
  std::optional<Bound> Base = getConstant(Pow.getLhs());
  if (Base && *Base > 1 && Base->isPowerOf2()) {
    Value Count = Pow.getRhs();
    if (*Base != 2)
      Count = make<MulOp>(Count, make<ConstantOp>(int64_t(Base->logBase2())));
    return make<ShlOp>(make<ConstantOp>(int64_t(1)), Count);
  }
  std::optional<Bound> Exponent = getConstant(Pow.getRhs());
  if (!Exponent || *Exponent < 1 || *Exponent > ExactBits)
    return {};
  Value Power = Pow.getLhs();
  for (unsigned Bit = Exponent->logBase2(); Bit-- > 0;) {
    Power = make<MulOp>(Power, Power);
    if ((*Exponent)[Bit])
      Power = make<MulOp>(Power, Pow.getLhs());
  }
  return Power;
}

Value Simplifier::rewrite(Operation *Op) {
  if (isa<ExactOp>(Op))
    if (auto Narrow = Op->getOperand(0).getDefiningOp<NarrowOp>())
      return Narrow.getInput();
  std::optional<Opcode> Code = getOpcode(Op);
  if (!Code)
    return {};
  Value Lhs = Op->getOperands().front();
  std::optional<Bound> A = getConstant(Lhs);
  std::optional<Bound> B = getConstant(Op->getOperands().back());
  if (A && B) {
    // One bit to spare lets `2**512 - 1` fold.
    Interval Result = evaluate(*Code, {*A, *A}, {*B, *B});
    if (Result.isConstant() && Result.getBits() <= ExactBits + 1)
      return make<ConstantOp>(Result.Lo);
  }
  if (!A && B && (isa<MulOp>(Op) ? *B == 1 : isa<OrOp>(Op) && *B == 0))
    return Lhs;
  if (B && *B > 0 && B->isPowerOf2()) {
    // A wide shift only moves words, and a wide product is computed.
    if (isa<MulOp>(Op) && B->logBase2() >= 64)
      return make<ShlOp>(Lhs, make<ConstantOp>(int64_t(B->logBase2())));
    if (isa<FloorDivOp>(Op))
      return make<ShrOp>(Lhs, make<ConstantOp>(int64_t(B->logBase2())));
    if (isa<ModOp>(Op))
      return make<AndOp>(Lhs, make<ConstantOp>(*B - makeBound(1)));
  }
  auto Pow = dyn_cast<PowOp>(Op);
  return Pow ? rewritePower(Pow) : Value();
}

Value Simplifier::share(Operation *Op) {
  if (isa<FromBytesOp>(Op) || Op->getNumRegions() ||
      !(isPure(Op) || getOpcode(Op) || isa<NarrowOp>(Op) ||
        (isa<FieldOp, ElementOp, BytesViewOp>(Op) &&
         isFixedSize(cast<RefType>(Op->getOperand(0).getType()).getPointee()))))
    return {};
  auto [Earlier, IsNew] = Seen.insert(Op);
  if (IsNew)
    return {};
  if (Dominance.dominates((*Earlier)->getBlock(), Op->getBlock()))
    return (*Earlier)->getResult(0);
  *Earlier = Op;
  return {};
}

Value Simplifier::simplify(Operation *Op) {
  Value Better = rewrite(Op);
  if (!Better)
    Better = share(Op);
  if (!Better)
    return Op->getResult(0);
  Op->getResult(0).replaceAllUsesWith(Better);
  Op->erase();
  return Better;
}

void Simplifier::visit(Block &B) {
  for (Operation &Op : llvm::make_early_inc_range(B)) {
    Builder.setInsertionPoint(&Op);
    Builder.setLoc(Op.getLoc());
    if (Op.getNumResults() == 1)
      simplify(&Op);
    else if (isa<UncheckedOp>(Op))
      Op.erase();
  }
}

void Simplifier::run(Region &Body) {
  if (Body.hasOneBlock())
    return visit(Body.front());
  for (DominanceInfoNode *Node :
       llvm::depth_first(Dominance.getRootNode(&Body)))
    visit(*Node->getBlock());
}
