//===- Speculation.cpp - Plans and lowers the attempts in single words ----===//
//
// The hope is that sums, factors and divisors fit a word, as amounts mostly do.
// An unsigned product that is then divided often does not, and stays wide.
//
//===----------------------------------------------------------------------===//

#include "Arithmetic.h"
#include "FunctionLowering.h"

using namespace mlir;
using namespace sbf;
using namespace sbf::kernel;

//===--- Planning ---------------------------------------------------------===//

/// Whether running `Op` a second time changes nothing.
static bool isRepeatable(Operation *Op) {
  if (Op->hasTrait<OpTrait::IsTerminator>() ||
      llvm::any_of(Op->getResultTypes(), llvm::IsaPred<BytesType>))
    return false;
  return getOpcode(Op) || isPure(Op) ||
         isa<CheckOp, NarrowOp, FieldOp, ElementOp, LoadOp, AssignedOp>(Op);
}

/// Whether `Op` scales by so much that its result is meant to be wide.
static bool isMeantToBeWide(Operation *Op, const RangeAnalysis &Ranges) {
  constexpr unsigned LargeScale = 40;
  if (isa_and_nonnull<ShlOp>(Op))
    return Ranges.getRange(Op->getOpOperand(1)).Lo >= LargeScale;
  return isa_and_nonnull<MulOp>(Op) &&
         llvm::any_of(Op->getOpOperands(), [&](OpOperand &Use) {
           return absolute(Ranges.getRange(Use)).Lo.getActiveBits() >
                  LargeScale;
         });
}

/// Returns whether there was anything to hope for.
bool SpeculationPlan::hope(OpOperand &Use, bool Signed) {
  const Interval &Values = Ranges.getRange(Use);
  Interval Word = Interval::ofBits(WordBits, Signed && Values.isSigned());
  if (Word.contains(Values) || !Demands.isWhole(Use) ||
      Word.meet(Values).isEmpty() || Word.meet(Values).isConstant() ||
      isMeantToBeWide(Use.get().getDefiningOp(), Ranges))
    return false;
  Hopes.try_emplace(Use.get(), Word);
  return true;
}

/// A sum of signed words is wide only by a carry, which seldom happens. LLVM
/// narrows the unsigned ones by itself.
void SpeculationPlan::hopeForSums(Operation *User) {
  auto IsSignedWord = [&](OpOperand &Term) {
    const Interval &Values = Ranges.getRange(Term);
    return Values.isSigned() && Values.getWidth() == WordBits;
  };
  for (OpOperand &Use : User->getOpOperands())
    if (Operation *Sum = Use.get().getDefiningOp();
        isa_and_nonnull<AddOp, SubOp>(Sum) &&
        llvm::any_of(Sum->getOpOperands(), IsSignedWord))
      hope(Use, /*Signed=*/true);
}

/// Returns whether the hopes make `Op` much cheaper.
bool SpeculationPlan::hopeFor(Operation *Op) {
  if (auto Fits = dyn_cast<FitsOp>(Op)) {
    Interval Machine = getMachineRange(Fits.getScalar());
    if (Machine.getWidth() == WordBits && !Demands.getOverflowingOp(Fits))
      hope(Fits.getInputMutable(), Machine.isSigned());
    return false;
  }
  if (isa<CmpOp>(Op) && !Ranges.getRange(Op->getResult(0)).isConstant())
    hopeForSums(Op);
  if (!getOpcode(Op) || isa<FromBytesOp>(Op))
    return false;
  Value Result = Op->getResult(0);
  if (!Demands.getWidth(Result))
    return false;
  if (isa<MinOp, MaxOp, AbsOp>(Op))
    hopeForSums(Op);
  OpOperand &Lhs = Op->getOpOperands().front();
  OpOperand &Rhs = Op->getOpOperands().back();
  if (isa<FloorDivOp, CeilDivOp, TruncDivOp, ModOp>(Op)) {
    bool Gains = hope(Rhs, /*Signed=*/false);
    return (Ranges.getRange(Lhs).isSigned() && hope(Lhs, true)) || Gains;
  }
  bool IsHoped = Hopes.contains(Result);
  bool IsWideProduct = isa<MulOp>(Op) && Demands.getWidth(Result) > WordBits;
  if (!Demands.isWhole(Result) || !(IsHoped || IsWideProduct) ||
      !isa<AddOp, SubOp, MulOp, NegOp, AbsOp, ShlOp, PowOp>(Op))
    return false;
  bool Gains = hope(Lhs, /*Signed=*/true);
  Gains |= hope(Rhs, /*Signed=*/true);
  return IsHoped ? Ranges.getRange(Result).getWidth() > WordBits : Gains;
}

/// Cuts `Run` wherever no wide value of its own is live, and keeps the parts
/// that gain.
void SpeculationPlan::addStretches(Stretch Run,
                                   const DenseSet<Operation *> &Gainers) {
  DenseMap<Operation *, size_t> Positions;
  for (auto [Position, Op] : llvm::enumerate(Run))
    Positions[Op] = Position;
  size_t First = 0;
  size_t Last = 0;
  bool Gains = false;
  for (auto [Position, Op] : llvm::enumerate(Run)) {
    Gains |= Gainers.contains(Op);
    for (Value Result : Op->getResults())
      if (Hopes.contains(Result) || Demands.getWidth(Result) > WordBits ||
          isa<CmpOp, FitsOp>(Op))
        for (Operation *User : Result.getUsers())
          if (!isa<AssignedOp>(User))
            Last = std::max(Last, Positions.lookup(User));
    if (Position < Last)
      continue;
    if (Gains)
      Stretches[Run[First]].assign(&Run[First], &Run[Position] + 1);
    First = Position + 1;
    Gains = false;
  }
}

void SpeculationPlan::addRun(Stretch Run) {
  DenseSet<Operation *> Gainers;
  for (Operation *Op : llvm::reverse(Run))
    if (hopeFor(Op))
      Gainers.insert(Op);
  if (!Gainers.empty())
    addStretches(Run, Gainers);
}

void SpeculationPlan::addBlock(Block &B) {
  SmallVector<Operation *> Run;
  for (Operation &Op : B) {
    if (isRepeatable(&Op))
      Run.push_back(&Op);
    else
      addRun(std::exchange(Run, {}));
  }
}

SpeculationPlan::Stretch SpeculationPlan::getStretch(Operation *First) const {
  auto Found = Stretches.find(First);
  return Found == Stretches.end() ? Stretch() : Found->second;
}

const Interval *SpeculationPlan::getHope(Value V) const {
  auto Found = Hopes.find(V);
  return Found == Hopes.end() ? nullptr : &Found->second;
}

//===--- Lowering ---------------------------------------------------------===//

Interval FunctionLowering::getRange(OpOperand &Use) const {
  auto Found = Assumed.find(Use.get());
  const Interval &Always = Ranges.getRange(Use);
  return Found == Assumed.end() ? Always : Always.meet(Found->second);
}

void FunctionLowering::guard(OpOperand &Use, const Interval &Word,
                             Block *GiveUp) {
  if (!Demands.isWhole(Use) || Word.contains(getRange(Use)))
    return;
  E.continueIf(E.isWithin(getNumber(Use), Word), GiveUp);
  Interval Guarded = getRange(Use).meet(Word);
  Assumed[Use.get()] = Guarded;
}

/// Lowers `Op` in the width that the guards so far allow, if it is arithmetic.
bool FunctionLowering::tryInFewerWords(Operation *Op, Block *GiveUp) {
  std::optional<Opcode> Code = getOpcode(Op);
  if (!Code || isa<FromBytesOp>(Op))
    return false;
  Value Result = Op->getResult(0);
  if (!Demands.getWidth(Result) || !Demands.isWhole(Result))
    return false;
  OpOperand &Lhs = Op->getOpOperands().front();
  OpOperand &Rhs = Op->getOpOperands().back();
  auto Evaluate = [&] {
    Interval Values = evaluate(*Code, getRange(Lhs), getRange(Rhs));
    return Values.saturate().meet(Ranges.getRange(Result));
  };

  const Interval *Hope = Plan.getHope(Result);
  if (Hope && isa<AddOp, SubOp, MulOp, ShlOp, PowOp>(Op) &&
      Evaluate().getWidth() > WordBits && Demands.isWhole(Lhs) &&
      Demands.isWhole(Rhs)) {
    Interval Word = Interval::ofBits(WordBits, Hope->isSigned() ||
                                                   getRange(Lhs).isSigned() ||
                                                   getRange(Rhs).isSigned());
    guard(Lhs, Word, GiveUp);
    guard(Rhs, Word, GiveUp);
    if (Evaluate().getWidth() > WordBits) {
      Number A = getNumber(Lhs);
      Number B = getNumber(Rhs);
      if (isa<PowOp>(Op)) {
        Lowered.map(Result, emitWordPower(E, A, B, Word, GiveUp));
      } else {
        Wrapped Narrow = emitWithOverflow(E, *Code, A, B, Word);
        E.continueIf(Narrow.IsExact, GiveUp);
        Lowered.map(Result, Narrow.Bits);
      }
      Assumed[Result] = Evaluate().meet(Word);
      return true;
    }
  }
  Interval Values = Evaluate();
  if (!Values.isBounded())
    return false;
  Lowered.map(Result, emitArithmetic(Op, *Code, Values.getWidth()));
  Assumed[Result] = Values;
  return true;
}

/// The results of `Ops` that are read after them.
static SmallVector<Value> findLiveResults(ArrayRef<Operation *> Ops) {
  SmallPtrSet<Operation *, 16> Inside(Ops.begin(), Ops.end());
  auto IsOutside = [&](Operation *User) { return !Inside.contains(User); };
  // A `fits` may read the operands of the op that it tests.
  auto IsReadLater = [&](Operation *User) {
    return (IsOutside(User) && !isa<AssignedOp>(User)) ||
           llvm::any_of(User->getUsers(), [&](Operation *Next) {
             return isa<FitsOp>(Next) && IsOutside(Next);
           });
  };
  SmallVector<Value> Live;
  for (Operation *Op : Ops)
    for (Value Result : Op->getResults())
      if (llvm::any_of(Result.getUsers(), IsReadLater))
        Live.push_back(Result);
  return Live;
}

LogicalResult FunctionLowering::lowerTwice(ArrayRef<Operation *> Ops) {
  SmallVector<Value> Live = findLiveResults(Ops);
  llvm::erase_if(Live, [&](Value V) {
    return isNumber(V.getType()) && !Demands.getWidth(V);
  });
  bool Failed = false;
  auto Collect = [&] {
    Values Results;
    for (Value V : Failed ? ArrayRef<Value>() : Live) {
      auto Narrowed = Assumed.find(V);
      Results.push_back(
          Narrowed == Assumed.end()
              ? get(V)
              : E.resize(E.resize(get(V), Narrowed->second.getWidth()),
                         Demands.getWidth(V), Narrowed->second.isSigned()));
    }
    return Results;
  };
  auto InWords = [&](Block *GiveUp) {
    for (Operation *Op : Ops) {
      E.setLoc(Op->getLoc());
      if (!isa<arith::SelectOp, AssignedOp>(Op))
        for (OpOperand &Use : Op->getOpOperands())
          if (const Interval *Hope = Plan.getHope(Use.get()))
            guard(Use, *Hope, GiveUp);
      Failed = Failed || (!tryInFewerWords(Op, GiveUp) && failed(lower(Op)));
    }
    return Collect();
  };
  auto InFull = [&] {
    Assumed.clear();
    for (Operation *Op : Ops)
      Failed = Failed || failed(lower(Op));
    return Collect();
  };
  Values Merged = E.attempt(InWords, InFull);
  Assumed.clear();
  for (Operation *Op : Ops)
    Unmerged.insert_range(Op->getResults());
  for (Value V : Live)
    Unmerged.erase(V);
  Lowered.map(Live, Merged);
  return failure(Failed);
}
