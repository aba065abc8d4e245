//===- DemandedBits.cpp - Carries demands backward from effects -----------===//
//
// The low bits of a sum, product or left shift depend only on the low bits of
// its operands, and a value in a small range is told by its low bits.
//
//===----------------------------------------------------------------------===//

#include "Dialect/Kernel/Analysis/DemandedBits.h"

using namespace mlir;
using namespace sbf;
using namespace sbf::kernel;

Interval kernel::getMachineRange(Type Scalar) {
  Interval Values = Interval::ofType(Scalar);
  return Interval::ofBits(Values.getWidth(), Values.isSigned());
}

void kernel::forEachIncoming(BlockArgument Argument,
                             function_ref<void(OpOperand &)> Visit) {
  for (BlockOperand &Edge : Argument.getOwner()->getUses()) {
    auto Branch = cast<BranchOpInterface>(Edge.getOwner());
    Visit(Branch.getSuccessorOperands(Edge.getOperandNumber())
              .getMutableForwardedOperands()[Argument.getArgNumber()]);
  }
}

/// The bits that give `Bits` low bits of a value in `Values`.
static unsigned limitDemand(unsigned Bits, const Interval &Values) {
  if (Values.isEmpty() || Values.isConstant())
    return 0;
  return std::min(Bits, Values.isBounded() ? Values.getWidth() : WholeValue);
}

DemandedBits::DemandedBits(const RangeAnalysis &Ranges, bool ForDebugger)
    : Ranges(Ranges) {
  for (Block *B : Ranges.getBlocks())
    for (Operation &Op : *B) {
      visitRoot(&Op);
      // A value with a bound cannot overflow, so computing it changes nothing.
      if (ForDebugger && isa<AssignedOp>(Op) && Op.getNumOperands() &&
          isNumber(Op.getOperand(0).getType()) &&
          Ranges.getRange(Op.getOperand(0)).isBounded())
        demand(Op.getOpOperand(0), WholeValue);
    }
  while (!Worklist.empty())
    visitDefinition(Worklist.pop_back_val());
}

unsigned DemandedBits::getWidth(Value V) const {
  return llvm::alignTo(std::min(Demands.lookup(V), MaxWidth), WordBits);
}

bool DemandedBits::holds(Value V, const Interval &Values) const {
  return Demands.lookup(V) >= limitDemand(WholeValue, Values);
}

unsigned DemandedBits::getShiftedBits(ShrOp Shift) const {
  const Interval &Count = Ranges.getRange(Shift.getRhsMutable());
  return std::min<unsigned>(
      Demands.lookup(Shift) + Count.Hi.getLimitedValue(WholeValue), WholeValue);
}

Operation *DemandedBits::getOverflowingOp(FitsOp Fits) const {
  Operation *Op = Fits.getInput().getDefiningOp();
  Interval Machine = getMachineRange(Fits.getScalar());
  const Interval &Tested = Ranges.getRange(Fits.getInputMutable());
  if (!isa_and_nonnull<AddOp, SubOp, MulOp, ShlOp>(Op) ||
      Tested.getWidth() <= Machine.getWidth())
    return nullptr;
  bool OperandsFit =
      isa<ShlOp>(Op) || llvm::all_of(Op->getOpOperands(), [&](OpOperand &Use) {
        return Machine.contains(Ranges.getRange(Use));
      });
  return OperandsFit ? Op : nullptr;
}

void DemandedBits::demand(OpOperand &Use, unsigned Bits) {
  Value V = Use.get();
  if (!isNumber(V.getType()))
    return;
  Bits =
      limitDemand(limitDemand(Bits, Ranges.getRange(Use)), Ranges.getRange(V));
  if (Bits <= Demands.lookup(V))
    return;
  Demands[V] = Bits;
  Worklist.push_back(V);
}

/// Demands what `Op` needs whether or not a number that it yields is used.
void DemandedBits::visitRoot(Operation *Op) {
  auto DemandAll = [&](Operation *User, unsigned Bits) {
    for (OpOperand &Use : User->getOpOperands())
      demand(Use, Bits);
  };
  if (std::optional<Opcode> Code = getOpcode(Op)) {
    for (OpOperand &Use : Op->getOpOperands())
      if (assumesRepresentable(*Code) && !Ranges.getRange(Use).isBounded())
        demand(Use, WholeValue);
  } else if (auto Fits = dyn_cast<FitsOp>(Op)) {
    Operation *Redone = getOverflowingOp(Fits);
    if (!Interval::ofType(Fits.getScalar())
             .contains(Ranges.getRange(Fits.getInputMutable())))
      DemandAll(Redone ? Redone : Op, WholeValue);
  } else if (auto Cmp = dyn_cast<CmpOp>(Op)) {
    // One constant may be past what is representable: its sign then decides.
    OpOperand *Constant =
        llvm::find_if(Op->getOpOperands(), [](OpOperand &Use) {
          return Use.get().getDefiningOp<ConstantOp>();
        });
    for (OpOperand &Use : Op->getOpOperands())
      if (&Use != Constant && limitDemand(1, Ranges.getRange(Cmp.getResult())))
        demand(Use, WholeValue);
  } else if (auto To = dyn_cast<ToMachineOp>(Op)) {
    DemandAll(Op, To.getType().getWidth());
  } else if (auto To = dyn_cast<ToBytesOp>(Op)) {
    DemandAll(Op, 8 * To.getLength());
  } else if (isa<OffsetOp, BytesAtOp>(Op)) {
    DemandAll(Op, WordBits);
  } else if (isa<ExactOp, NarrowOp>(Op)) {
    if (!isNumber(Op->getResult(0).getType()))
      DemandAll(Op, 1);
  } else if (!isa<arith::SelectOp, BranchOpInterface, AssignedOp>(Op)) {
    DemandAll(Op, WholeValue);
  }
}

void DemandedBits::visitDefinition(Value V) {
  unsigned Bits = Demands.lookup(V);
  if (auto Argument = dyn_cast<BlockArgument>(V))
    return forEachIncoming(Argument,
                           [&](OpOperand &Use) { demand(Use, Bits); });

  Operation *Op = V.getDefiningOp();
  if (auto Shift = dyn_cast<ShrOp>(Op)) {
    demand(Shift.getLhsMutable(), getShiftedBits(Shift));
    demand(Shift.getRhsMutable(), WholeValue);
  } else if (isa<AndOp>(Op)) {
    // The narrowest non-negative operand is a mask: it clears the rest.
    auto GetMaskBits = [&](unsigned Position) {
      const Interval &Values = Ranges.getRange(Op->getOpOperand(Position));
      return Values.isSigned() || !Values.isBounded() ? WholeValue
                                                      : Values.getBits();
    };
    unsigned Mask = GetMaskBits(1) <= GetMaskBits(0);
    demand(Op->getOpOperand(Mask), Bits);
    demand(Op->getOpOperand(1 - Mask), std::min(Bits, GetMaskBits(Mask)));
  } else if (isa<ShlOp, PowOp>(Op)) {
    demand(Op->getOpOperand(0), Bits);
    demand(Op->getOpOperand(1), WholeValue);
  } else {
    bool IsModular = isa<AddOp, SubOp, MulOp, NegOp, InvertOp, OrOp, XorOp,
                         ExactOp, NarrowOp, arith::SelectOp>(Op);
    for (OpOperand &Use : Op->getOpOperands())
      demand(Use, IsModular ? Bits : WholeValue);
  }
}
