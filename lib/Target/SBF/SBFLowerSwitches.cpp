//===- SBFLowerSwitches.cpp - Turns a switch into the fewest jumps --------===//
//
// A jump table would cost a call and a second exit, so a switch becomes a tree.
// LLVM's own tree ends in chains, and repeats tests that the path has decided.
//
//===----------------------------------------------------------------------===//

#include "SBFPasses.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/ProfDataUtils.h"
#include "llvm/Pass.h"
#include "llvm/Support/KnownBits.h"

using namespace llvm;

namespace {

/// Neighbouring keys that lead to one block.
struct Span {
  uint64_t Low, High;
  BasicBlock *Target;
  double Weight;
};

/// The first test for a run of spans.
struct Plan {
  double Cost = 0;
  /// The first span that is not below the test, or 0 to test each key in turn.
  size_t Split = 0;
};

class Tree {
public:
  explicit Tree(SwitchInst &Switch);

  /// Whether LLVM's test of a bit in a mask is shorter.
  bool suitsBitTests() const;
  void replaceSwitch();

private:
  double weigh(size_t Begin, size_t End) const {
    return WeightsBelow[End] - WeightsBelow[Begin];
  }
  /// The single keys among the spans, likeliest first, if the rest is default.
  std::optional<SmallVector<Span>> getChain(size_t Begin, size_t End) const;
  Plan plan(size_t Begin, size_t End);
  BasicBlock *build(size_t Begin, size_t End);
  BasicBlock *addTest(CmpInst::Predicate Relation, uint64_t Bound,
                      BasicBlock *IfTrue, double TrueWeight,
                      BasicBlock *IfFalse, double FalseWeight);

  SwitchInst &Switch;
  SmallVector<Span> Spans;
  SmallVector<double> WeightsBelow = {0};
  /// A key so likely that it is tested before the others.
  std::optional<Span> Favourite;
  DenseMap<std::pair<size_t, size_t>, Plan> Plans;
  /// For each target, the tests that jump to it.
  DenseMap<BasicBlock *, SmallVector<BasicBlock *, 2>> Sources;
};

struct SBFLowerSwitches : FunctionPass {
  static inline char ID = 0;
  SBFLowerSwitches() : FunctionPass(ID) {}
  bool runOnFunction(Function &F) override;
};

} // namespace

// Planning takes time in the cube of the spans, so longer runs are halved.
static constexpr size_t MaxPlanned = 40, MaxChain = 4;
// What one more jump in the file is worth, if one on every run is worth 1.
static constexpr double SizeCost = 0.002;

Tree::Tree(SwitchInst &Switch) : Switch(Switch) {
  SmallVector<uint32_t> Given;
  if (!extractBranchWeights(Switch, Given)) {
    // The default stands for many keys.
    Given.assign(Switch.getNumSuccessors(), 2);
    Given[0] = Switch.getNumSuccessors();
  }
  double Total = 0;
  for (uint32_t &Weight : Given)
    Total += Weight = std::max(Weight, 1U);

  KnownBits Known =
      computeKnownBits(Switch.getCondition(), Switch.getDataLayout());
  uint64_t Max = Known.getMaxValue().getZExtValue();
  SmallVector<Span> Cases;
  for (auto Case : Switch.cases())
    if (uint64_t Key = Case.getCaseValue()->getZExtValue(); Key <= Max)
      Cases.push_back({Key, Key, Case.getCaseSuccessor(),
                       Given[Case.getSuccessorIndex()] / Total});
  sort(Cases, [](const Span &A, const Span &B) { return A.Low < B.Low; });

  BasicBlock *Default = Switch.getDefaultDest();
  auto Append = [&](Span Next) {
    if (Spans.empty() || Spans.back().Target != Next.Target)
      return Spans.push_back(Next);
    Spans.back().High = Next.High;
    Spans.back().Weight += Next.Weight;
  };
  bool HasGaps = Cases.empty() || !Switch.defaultDestUnreachable();
  auto GetNextKey = [&] { return Spans.empty() ? 0 : Spans.back().High + 1; };
  for (Span Case : Cases) {
    if (Case.Weight > 0.6 && Cases.size() > 2) {
      Favourite = Case;
      Case.Weight = 0;
    }
    if (HasGaps && Case.Low != GetNextKey())
      Append({GetNextKey(), Case.Low - 1, Default, 0});
    Append(Case);
  }
  if (HasGaps && (Spans.empty() || Spans.back().High != Max))
    Append({GetNextKey(), Max, Default, 0});

  auto IsDefault = [&](const Span &Keys) { return Keys.Target == Default; };
  double Gaps = count_if(Spans, IsDefault);
  for (Span &Keys : Spans) {
    if (IsDefault(Keys))
      Keys.Weight += Given[0] / Total / Gaps;
    WeightsBelow.push_back(WeightsBelow.back() + Keys.Weight);
  }
}

bool Tree::suitsBitTests() const {
  SmallPtrSet<BasicBlock *, 4> Targets(from_range, successors(&Switch));
  return Targets.size() <= 3 && Spans.size() > 12 &&
         Spans.back().Low - Spans.front().High <= 64;
}

static double getTestCost(uint64_t Bound, double Weight) {
  return (isInt<32>(Bound) ? 1 : 2) * (Weight + SizeCost);
}

std::optional<SmallVector<Span>> Tree::getChain(size_t Begin,
                                                size_t End) const {
  SmallVector<Span> Keys;
  for (const Span &Each : ArrayRef(Spans).slice(Begin, End - Begin)) {
    if (Each.Target == Switch.getDefaultDest())
      continue;
    if (Each.Low != Each.High || Keys.size() == MaxChain)
      return std::nullopt;
    Keys.push_back(Each);
  }
  stable_sort(Keys,
              [](const Span &A, const Span &B) { return A.Weight > B.Weight; });
  return Keys;
}

Plan Tree::plan(size_t Begin, size_t End) {
  if (End - Begin == 1)
    return {};
  if (End - Begin > MaxPlanned)
    return {0, (Begin + End) / 2};
  if (auto Found = Plans.find({Begin, End}); Found != Plans.end())
    return Found->second;

  Plan Best = {std::numeric_limits<double>::infinity()};
  for (size_t Split = Begin + 1; Split != End; ++Split)
    if (double Cost = getTestCost(Spans[Split].Low, weigh(Begin, End)) +
                      plan(Begin, Split).Cost + plan(Split, End).Cost;
        Cost < Best.Cost)
      Best = {Cost, Split};
  if (std::optional<SmallVector<Span>> Keys = getChain(Begin, End)) {
    double Cost = 0, Left = weigh(Begin, End);
    for (const Span &Key : *Keys) {
      Cost += getTestCost(Key.Low, Left);
      Left -= Key.Weight;
    }
    if (Cost < Best.Cost)
      Best = {Cost, 0};
  }
  return Plans[{Begin, End}] = Best;
}

BasicBlock *Tree::addTest(CmpInst::Predicate Relation, uint64_t Bound,
                          BasicBlock *IfTrue, double TrueWeight,
                          BasicBlock *IfFalse, double FalseWeight) {
  BasicBlock *Home = Switch.getParent();
  IRBuilder<> B(BasicBlock::Create(Home->getContext(), "", Home->getParent(),
                                   Home->getNextNode()));
  B.SetCurrentDebugLocation(Switch.getDebugLoc());
  Value *Key = Switch.getCondition();
  // A test for one key tells later passes more.
  if (Relation == CmpInst::ICMP_ULT && Bound == 1)
    std::tie(Relation, Bound) = std::pair(CmpInst::ICMP_EQ, 0);
  BranchInst *Test = B.CreateCondBr(
      B.CreateICmp(Relation, Key, ConstantInt::get(Key->getType(), Bound)),
      IfTrue, IfFalse);
  auto Scale = [](double Weight) -> uint32_t {
    return 1 + std::max(Weight, 0.0) * (1 << 24);
  };
  setBranchWeights(*Test, {Scale(TrueWeight), Scale(FalseWeight)}, false);
  for (BasicBlock *Target : {IfTrue, IfFalse})
    Sources[Target].push_back(Test->getParent());
  return Test->getParent();
}

BasicBlock *Tree::build(size_t Begin, size_t End) {
  if (End - Begin == 1)
    return Spans[Begin].Target;
  if (size_t Split = plan(Begin, End).Split) {
    BasicBlock *Above = build(Split, End), *Below = build(Begin, Split);
    return addTest(CmpInst::ICMP_ULT, Spans[Split].Low, Below,
                   weigh(Begin, Split), Above, weigh(Split, End));
  }
  SmallVector<Span> Keys = getChain(Begin, End).value_or(SmallVector<Span>());
  BasicBlock *Rest = Switch.getDefaultDest();
  double RestWeight = weigh(Begin, End);
  for (const Span &Key : Keys)
    RestWeight -= Key.Weight;
  for (const Span &Key : reverse(Keys)) {
    Rest = addTest(CmpInst::ICMP_EQ, Key.Low, Key.Target, Key.Weight, Rest,
                   RestWeight);
    RestWeight += Key.Weight;
  }
  return Rest;
}

void Tree::replaceSwitch() {
  BasicBlock *Home = Switch.getParent(), *Root = build(0, Spans.size());
  if (Favourite)
    Root = addTest(CmpInst::ICMP_EQ, Favourite->Low, Favourite->Target,
                   Favourite->Weight, Root, WeightsBelow.back());
  Sources[Root].push_back(Home);
  SmallSetVector<BasicBlock *, 8> Targets(from_range, successors(&Switch));
  for (BasicBlock *Target : Targets)
    for (PHINode &Phi : Target->phis()) {
      Value *Incoming = Phi.getIncomingValueForBlock(Home);
      Phi.removeIncomingValueIf(
          [&](unsigned Index) { return Phi.getIncomingBlock(Index) == Home; },
          /*DeletePHIIfEmpty=*/false);
      for (BasicBlock *Source : Sources[Target])
        Phi.addIncoming(Incoming, Source);
    }
  IRBuilder<>(&Switch).CreateBr(Root);
  Switch.eraseFromParent();
}

bool SBFLowerSwitches::runOnFunction(Function &F) {
  SmallVector<SwitchInst *> Switches;
  for (BasicBlock &Block : F)
    if (auto *Switch = dyn_cast<SwitchInst>(Block.getTerminator());
        Switch && Switch->getCondition()->getType()->getIntegerBitWidth() <= 64)
      Switches.push_back(Switch);
  for (SwitchInst *Switch : Switches)
    if (Tree Jumps(*Switch); !Jumps.suitsBitTests())
      Jumps.replaceSwitch();
  return !Switches.empty();
}

SBF_DEFINE_PASS(SBFLowerSwitches, "sbf-lower-switches",
                "SBF lowering of switches")
