//===- Trial.cpp - Hands a probe to the rule engine -----------------------===//

#include "Trial.h"

#include "LLVMBridge/LLVMBridge.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Verifier.h"

using namespace mlir;
using namespace sbf::check;
using namespace sbf::legalize;

/// No rules that end nest so deeply, and the engine allows more.
constexpr size_t CycleDepth = 150;

bool Trial::sweep(const EmitterOptions &Options) {
  ScopedDiagnosticHandler Holder(
      Subject.Signature.getContext(), [&](Diagnostic &Error) {
        if (!Errors.empty())
          return;
        Errors.push_back({Error.getLocation(), Error.str()});
        for (Diagnostic &Note : Error.getNotes())
          Errors.push_back({Note.getLocation(), Note.str()});
      });
  if (succeeded(sbf::legalize::sweep(Book, *Subject.Function, Options)))
    return true;
  Book.forgetFailure();
  for (const Rule &R : Book.getRules())
    for (RefuseOp Refuse : R.getReplacement().getOps<RefuseOp>())
      Refused |= !Errors.empty() && Refuse.getMessage() == Errors[0].Text;
  return false;
}

void Trial::report(Location Fallback) const {
  Location Own = Subject.Function.get().getLoc();
  InFlightDiagnostic Error =
      emitError(isa<UnknownLoc>(Errors[0].Loc) ? Fallback : Errors[0].Loc,
                Errors[0].Text);
  for (const Message &Note : llvm::drop_begin(Errors))
    if (Note.Loc != Own)
      Error.attachNote(Note.Loc) << Note.Text;
  Error.attachNote(UnknownLoc::get(Own.getContext()))
      << "found with " << Subject.describe() << " on " << Book.getTargetName();
}

static Values keep(Emitter &E, Operation *Op) {
  E.append(Op);
  return Values(Op->getResults());
}

/// Keeps `Op`, unless it stands for a definition.
static std::optional<Values> spellOut(Emitter &E, Operation *Op) {
  if (!isa<UseOp>(Op))
    return keep(E, Op);
  if (const Rule *Definition = E.Book.lookup(Op).Definition) {
    Match Found(E.Book, *Definition, Op, E.Around);
    if (Found.run())
      return E.fire(Found);
    Found.fail(Definition->Op, "this definition is used at other types");
  }
  return E.giveUp(Op);
}

static auto getRank(const Rule &R) {
  return std::pair(R.Set->IsExtra, R.Priority);
}

static Standing getStanding(Emitter &E, const Rule &R, Operation *Op) {
  auto Matches = [&](const Rule &Candidate) {
    return Match(E.Book, Candidate, Op, E.Around).run();
  };
  Standing Found;
  const Rule *Definition = E.Book.lookup(Op).Definition;
  Found.Matches = (!isa<UseOp>(Op) || Matches(*Definition)) && Matches(R);
  // Cost decides between rewrites.
  if (!Found.Matches || isa<RewriteOp>(R.Op))
    return Found;
  bool IsLegal = E.Book.isLegal(Op);
  if (IsLegal && !R.IsAlways)
    Found.Obstacle = "the op is legal, and the rule is not marked 'always'";
  for (const Rule *Other : E.Book.lookup(Op).Rules) {
    bool SharesStage =
        R.IsEarly ? Other->IsEarly : !(Other->IsEarly && Other->IsAlways);
    if (!Found.Obstacle.empty() || getRank(*Other) < getRank(R))
      break;
    if (Other == &R || !SharesStage || E.Book.isOverridden(*Other) ||
        (IsLegal && !Other->IsAlways) || !Matches(*Other))
      continue;
    if (getRank(*Other) == getRank(R))
      Found.Rival = Other;
    else
      Found.Obstacle = ("@" + Other->Name + " comes first").str();
  }
  return Found;
}

static Stage getStage(const Rule &R) {
  return R.IsEarly ? Stage::Early : Stage::Step;
}

Standing Trial::match(const Rule &R) {
  Standing Found;
  sweep({getStage(R), /*UseRewrites=*/false, nullptr,
         [&](Emitter &E, Operation *Op) {
           if (Op == Subject.Root)
             Found = getStanding(E, R, Op);
           return keep(E, Op);
         }});
  return Found;
}

void Trial::expandDefinitions() {
  // Without a use, not even the engine's folds touch the matched side.
  if (!Subject.Function->getBody().getOps<UseOp>().empty())
    sweep({Stage::Step, /*UseRewrites=*/false, nullptr, spellOut});
}

/// Fires `R` if `Op` is `Root`, which is then null.
static std::optional<Values> fireAt(Operation *&Root, const Rule &R, Emitter &E,
                                    Operation *Op) {
  if (Op != Root)
    return std::nullopt;
  Match Found(E.Book, R, Op, E.Around);
  if (!Found.run())
    return std::nullopt;
  Root = nullptr;
  return E.fire(Found);
}

void Trial::applyOnly(const Rule &R) {
  auto Intercept = [&](Emitter &E, Operation *Op) {
    std::optional<Values> Results = fireAt(Subject.Root, R, E, Op);
    return Results ? Results : spellOut(E, Op);
  };
  sweep({getStage(R), /*UseRewrites=*/false, nullptr, Intercept});
}

void Trial::describeCycle(ArrayRef<const Rule *> Active) {
  const Rule *Last = Active.back();
  SmallVector<const Rule *> Cycle(llvm::reverse(Active.drop_back()));
  Cycle.erase(llvm::find(Cycle, Last), Cycle.end());
  Cycle.push_back(Last);
  std::reverse(Cycle.begin(), Cycle.end());
  // Start at the user's rule, and at the same one whichever probe found it.
  auto *First = llvm::min_element(Cycle, [](const Rule *A, const Rule *B) {
    return std::pair(!A->Set->IsExtra, A->Name) <
           std::pair(!B->Set->IsExtra, B->Name);
  });
  std::rotate(Cycle.begin(), First, Cycle.end());
  std::string Text = "these rules form a cycle: ";
  for (const Rule *R : Cycle)
    Text += ("@" + R->Name + " -> ").str();
  Errors = {{Cycle[0]->Op->getLoc(), Text + "@" + Cycle[0]->Name.str()}};
}

bool Trial::legalize(const Rule *First) {
  SmallVector<const Rule *> Deepest;
  auto Intercept = [&](Emitter &E, Operation *Op) {
    if (E.getActiveRules().size() == CycleDepth)
      Deepest.assign(E.getActiveRules());
    return First ? fireAt(Subject.Root, *First, E, Op) : std::nullopt;
  };
  if (sweep({Stage::Final, /*UseRewrites=*/true, nullptr, Intercept}))
    return !First || !Subject.Root;
  if (!Deepest.empty())
    describeCycle(Deepest);
  return false;
}

void sbf::check::moveInto(ModuleOp Module, Probe &Subject, const Twine &Name) {
  Subject.Function->setSymName(Name.str());
  auto Build = OpBuilder::atBlockEnd(Module.getBody());
  for (auto Call : Subject.Function->getBody().getOps<LLVM::CallOp>())
    if (Subject.Callee && Call.getCallee() == Subject.Callee.getValue() &&
        !Module.lookupSymbol(Subject.Callee))
      LLVM::LLVMFuncOp::create(Build, Call.getLoc(), Subject.Callee.getValue(),
                               Call.getCalleeFunctionType());
  Build.insert(Subject.Function.release());
}

bool sbf::check::isValid(RuleBook &Book, const Samples &Known,
                         const Recipe &From) {
  std::optional<Probe> Subject = Probe::build(Book, Known, From);
  // What goes wrong in a definition is reported when it is expanded in earnest.
  if (!Subject || !Subject->Function->getBody().getOps<UseOp>().empty())
    return Subject.has_value();
  OwningOpRef<ModuleOp> Module = Known.createModule();
  ScopedDiagnosticHandler Quiet(Module->getContext(), [](Diagnostic &) {});
  moveInto(*Module, *Subject, "probe");
  llvm::LLVMContext Context;
  std::unique_ptr<llvm::Module> Exported = exportToLLVM(*Module, Context);
  return Exported && !llvm::verifyModule(*Exported);
}
