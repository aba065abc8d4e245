//===- RuleCheck.cpp - Builds both sides of a rule's instances ------------===//
//
// Each instance is built three times over: as it is, for the host and the
// prover; with the one rule applied, for the prover; and with that rule and
// then all others applied, for the VM.
//
//===----------------------------------------------------------------------===//

#include "RuleCheck/RuleCheck.h"

#include "Dialect/Legalize/Transforms/Helpers.h"
#include "Dialect/Legalize/Transforms/Passes.h"
#include "Dialect/Legalize/Transforms/Pieces.h"
#include "Driver/Build.h"
#include "Driver/Pipelines.h"
#include "Host.h"
#include "LLVMBridge/LLVMBridge.h"
#include "PlainIR.h"
#include "Program.h"
#include "Search.h"
#include "Target/SBF/SBF.h"
#include "Targets.h"
#include "Trial.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/BuryPointer.h"

using namespace mlir;
using namespace sbf;
using namespace sbf::check;
namespace json = llvm::json;

namespace {

struct Instance {
  const Target *On;
  json::Object Description;
  unsigned Size, MemoryOffset;
  /// Why it is not in the module for the prover, if it is not.
  std::string BeyondProver;
  /// Whether it is in the module for the VM.
  bool IsLegalized;
};

/// What is built for one rule.
struct Examination {
  Operation *RuleOp = nullptr;
  std::vector<Instance> Instances;
  OwningOpRef<ModuleOp> Matched, Stepped;
  llvm::DenseMap<const Target *, OwningOpRef<ModuleOp>> Legalized;
  bool WasRefused = false, Failed = false;
};

std::string getProbeName(size_t Number) {
  return "probe." + std::to_string(Number);
}

std::string findWhatIsBeyondProver(RuleBook &Book, const Probe &Matched,
                                   const Probe &Stepped) {
  for (const Field &F :
       llvm::concat<const Field>(Matched.Inputs, Matched.Outputs))
    if (isa<FloatType>(getElementTypeOrSelf(F.Type)))
      return "it has floats";
  for (const Probe *Side : {&Matched, &Stepped})
    for (auto Call : Side->Function.get().getBody().getOps<LLVM::CallOp>())
      if (isa_and_present<legalize::HelpersOp>(Book.lookup(Call).Helper))
        return "it calls a compiled helper";
  return "";
}

/// A helper may take as words what a rule passes as one wide integer.
LogicalResult passWords(LLVM::LLVMFuncOp Helper) {
  Helper->getParentOp()->walk([&](LLVM::CallOp Call) {
    if (Call.getCallee() != Helper.getName() ||
        Call.getArgOperands().size() >= Helper.getNumArguments())
      return;
    ImplicitLocOpBuilder Build(Call.getLoc(), Call);
    SmallVector<Value> Words;
    for (Value Whole : Call.getArgOperands()) {
      Type T = Whole.getType();
      int64_t Bits = legalize::getBitCount(T);
      if (!isa<IntegerType>(T) || Bits <= 64) {
        Words.push_back(Whole);
        continue;
      }
      for (int64_t At = 0; At < Bits; At += 64)
        Words.push_back(LLVM::TruncOp::create(
            Build, Build.getI64Type(),
            LLVM::LShrOp::create(Build, Whole,
                                 LLVM::ConstantOp::create(Build, T, At))));
    }
    Call.getCalleeOperandsMutable().assign(Words);
  });
  return success();
}

} // namespace

class RuleChecker::State {
public:
  State(Session &Current, std::string File)
      : Current(Current), File(std::move(File)) {}
  /// A back end that has crashed is not fit even to be destroyed.
  ~State() {
    if (Machine && Machine->hasCrashed())
      llvm::BuryPointer(std::move(Machine));
  }

  bool isChecked(const Rule &R) const {
    return R.Root &&
           (File.empty() || legalize::getFileName(R.Op->getLoc()) == File);
  }
  LogicalResult fail(llvm::Error Failure) const {
    if (!Failure)
      return success();
    return emitError(Last.RuleOp->getLoc())
           << "the host cannot run the matched side: "
           << llvm::toString(std::move(Failure));
  }
  void addInstance(const Target &On, const Rule &R, const Recipe &From);
  void addInstances(const Target &On, const Rule &R, unsigned Limit,
                    json::Object &Report);
  LogicalResult exportInstances();

  Session &Current;
  std::string File;
  std::unique_ptr<Samples> Known;
  std::vector<Target> Targets;
  std::unique_ptr<Host> Machine;
  Examination Last;
};

void RuleChecker::State::addInstance(const Target &On, const Rule &R,
                                     const Recipe &From) {
  RuleBook &Book = *On.Book;
  auto Build = [&] { return std::move(*Probe::build(Book, *Known, From)); };
  Probe Matched = Build(), Stepped = Build(), Legalized = Build();
  Trial Expanding(Book, Matched), Stepping(Book, Stepped),
      Legalizing(Book, Legalized);
  Expanding.expandDefinitions();
  Stepping.applyOnly(R);
  bool IsLegalized = Legalizing.legalize(&R);
  for (const Trial *Done : {&Expanding, &Stepping, &Legalizing}) {
    if (Done->hasFailed())
      Done->report(R.Op->getLoc());
    Last.Failed = Done->hasFailed();
    Last.WasRefused |= Done->wasRefused();
    if (Done->hasFailed() || Done->wasRefused())
      return;
  }

  json::Object Description = Matched.describeRecord();
  Description["op"] = Matched.Name;
  Description["description"] = Matched.describe();
  Description["target"] = Book.getTargetName().str();
  Description["program"] = &On - Targets.data();
  std::string Name = getProbeName(Last.Instances.size());
  std::string Beyond = findWhatIsBeyondProver(Book, Matched, Stepped);
  Last.Instances.push_back({&On, std::move(Description), Matched.getSize(),
                            Matched.MemoryOffset, Beyond, IsLegalized});
  moveInto(*Last.Matched, Matched, Name);
  if (Beyond.empty())
    moveInto(*Last.Stepped, Stepped, Name);
  if (!IsLegalized)
    return;
  OwningOpRef<ModuleOp> &Program = Last.Legalized[&On];
  if (!Program)
    Program = Known->createModule();
  moveInto(*Program, Legalized, Name);
}

void RuleChecker::State::addInstances(const Target &On, const Rule &R,
                                      unsigned Limit, json::Object &Report) {
  Search Finder(*On.Book, *Known, R);
  std::vector<Recipe> Found = Finder.run(Limit);
  // What the engine would use on one target says more than what it would not.
  bool HadUse = !Last.Instances.empty() && Report.getString("obstacle") == "";
  bool HasUse = !Found.empty() && Finder.getObstacle().empty();
  if (!HasUse && !Last.Instances.empty())
    return;
  if (!HadUse)
    Report["obstacle"] = Finder.getObstacle().str();
  Last.Failed = Finder.hasFailed();
  for (const Recipe &From : Found)
    if (!Last.Failed)
      addInstance(On, R, From);
}

/// Gives the instances their instructions, and the host its code.
LogicalResult RuleChecker::State::exportInstances() {
  auto Context = std::make_unique<llvm::LLVMContext>();
  auto Export = [&](ModuleOp Module) -> std::unique_ptr<llvm::Module> {
    if (failed(legalize::importHelpers(*Last.Instances[0].On->Book, Module,
                                       passWords)))
      return nullptr;
    std::unique_ptr<llvm::Module> Exported = exportToLLVM(Module, *Context);
    if (Exported)
      llvm::for_each(*Exported, spellOutPlatform);
    return Exported;
  };
  std::unique_ptr<llvm::Module> Matched = Export(*Last.Matched),
                                Stepped = Export(*Last.Stepped);
  if (!Matched || !Stepped)
    return failure();
  for (auto [Number, One] : llvm::enumerate(Last.Instances)) {
    std::string Name = getProbeName(Number);
    llvm::Function *Probe = Matched->getFunction(Name);
    json::Value Beyond = One.BeyondProver;
    bool IsListed = One.BeyondProver.empty();
    One.Description["matched"] = IsListed ? listInstructions(*Probe) : Beyond;
    One.Description["replacement"] =
        IsListed ? listInstructions(*Stepped->getFunction(Name)) : Beyond;
    std::string Missing = Host::findMissingCallee(*Probe).str();
    One.Description["not_run"] =
        !Missing.empty()  ? "the host cannot call " + Missing
        : One.IsLegalized ? ""
                          : "its pattern is folded away before the final rules";
    if (!Missing.empty())
      Probe->eraseFromParent();
  }
  Stepped.reset();
  if (!Machine) {
    llvm::Expected<std::unique_ptr<Host>> Created = Host::create();
    if (!Created)
      return fail(Created.takeError());
    Machine = std::move(*Created);
  }
  Machine->load(std::move(Matched), std::move(Context));
  return success();
}

//===--- The interface ----------------------------------------------------===//

RuleChecker::RuleChecker(std::unique_ptr<State> Own) : Own(std::move(Own)) {}
RuleChecker::~RuleChecker() = default;

std::unique_ptr<RuleChecker> RuleChecker::create(Session &Current,
                                                 const std::string &File) {
  MLIRContext &Context = Current.getContext();
  auto Own = std::make_unique<State>(Current, File);
  Own->Targets = loadTargets(Context, File);
  Own->Known = Samples::load(Context);
  if (Own->Targets.empty() || !Own->Known)
    return nullptr;
  return std::unique_ptr<RuleChecker>(new RuleChecker(std::move(Own)));
}

std::vector<std::string> RuleChecker::getRuleNames() const {
  SetVector<StringRef> Names;
  for (const Target &On : Own->Targets)
    for (const Rule &R : On.Book->getRules())
      if (Own->isChecked(R) && !On.Book->isOverridden(R))
        Names.insert(R.Name);
  return {Names.begin(), Names.end()};
}

LogicalResult RuleChecker::findStuckOps() {
  // One target's findings would mostly repeat another's.
  return success(llvm::all_of(Own->Targets, [&](const Target &On) {
    return On.IsRepeat || !On.MayBeStuck ||
           succeeded(check::findStuckOps(On, *Own->Known));
  }));
}

static bool onlyRefuses(const Rule &R) {
  return llvm::all_of(R.getReplacement(),
                      [](Block &Code) {
                        return Code.getNumSuccessors() ||
                               isa<legalize::RefuseOp>(Code.back());
                      }) &&
         !R.getReplacement().getOps<legalize::RefuseOp>().empty();
}

json::Value RuleChecker::examine(StringRef Name, unsigned Limit) {
  Examination &Last = Own->Last = Examination();
  Last.Matched = Own->Known->createModule();
  Last.Stepped = Own->Known->createModule();
  json::Object Report{{"name", Name.str()}, {"obstacle", ""}};
  llvm::StringSet<> Seen;
  for (const Target &On : Own->Targets) {
    const Rule *R = On.findRule(Name);
    if (!R || On.IsRepeat || Last.Failed)
      continue;
    Mentions Asked;
    Asked.add(*On.Book, *R);
    Last.RuleOp = R->Op;
    Last.WasRefused |= onlyRefuses(*R);
    Report["is_early"] = R->IsEarly;
    Report["numbers"] =
        json::Array(llvm::map_range(Asked.Numbers, [](const APInt &N) {
          return llvm::toString(N, 10, true);
        }));
    // A target with the same features is tried only if the rule is idle so far.
    bool IsNew =
        Seen.insert(On.describeFeatures(Asked.Features.getArrayRef())).second;
    if (!onlyRefuses(*R) &&
        (IsNew || Last.Instances.empty() || Report.getString("obstacle") != ""))
      Own->addInstances(On, *R, Limit, Report);
  }

  if (!Last.Failed && !Last.Instances.empty())
    Last.Failed = failed(Own->exportInstances());
  else if (!Last.Failed && !Last.WasRefused)
    emitError(Last.RuleOp->getLoc())
        << "no op was found that @" << Name
        << " matches; if there is one, list the numbers and types that it "
           "needs after the rule, as in 'attributes {try = [1000, i77]}'";
  json::Array Instances;
  for (Instance &One : Last.Instances)
    if (!Last.Failed)
      Instances.push_back(std::move(One.Description));
  auto Position = Last.RuleOp->getLoc()->findInstanceOf<FileLineColLoc>();
  Report["file"] =
      json::fixUTF8(Position ? Position.getFilename().strref() : "");
  Report["line"] = Position ? Position.getLine() : 1;
  Report["column"] = Position ? Position.getColumn() : 1;
  Report["instances"] = std::move(Instances);
  return Report;
}

std::optional<std::string> RuleChecker::buildProgram(unsigned TargetNumber) {
  const Target &On = Own->Targets.at(TargetNumber);
  OwningOpRef<ModuleOp> Module = std::move(Own->Last.Legalized[&On]);
  if (!Module)
    return std::nullopt;
  SmallVector<Callable> Probes;
  for (auto [Number, One] : llvm::enumerate(Own->Last.Instances))
    if (One.On == &On && One.IsLegalized)
      Probes.push_back({unsigned(Number), getProbeName(Number), One.Size});
  addEntrypoint(*Module, Probes);

  LogicalResult Imported =
      legalize::importHelpers(*On.Book, *Module, [&](LLVM::LLVMFuncOp Helper) {
        return success(succeeded(legalize::sweep(
            *On.Book, Helper, {legalize::Stage::Final, true, nullptr})));
      });
  On.Book->forgetFailure();
  if (failed(Imported))
    return std::nullopt;

  // What is legal on another kind of machine is then lowered as any input.
  BuildOptions Options;
  Options.Level = On.Arch.empty() ? "0" : "2";
  if (!On.Arch.empty()) {
    Options.Arch = On.Arch;
    if (failed(Own->Current.run(*Module, [&](OpPassManager &Passes) {
          Passes.addPass(legalize::createCleanUpPass(
              {On.Book->getTargetName().str(), llvm::to_vector(On.Files)}));
          Passes.addPass(createMarkLegalizedPass({On.Arch}));
        })))
      return std::nullopt;
  }
  std::vector<BuildInput> Inputs;
  Inputs.push_back({legalize::getFileName(Own->Last.RuleOp->getLoc()).str(),
                    std::move(Module)});
  std::optional<BuildOutput> Output =
      build(Own->Current, std::move(Inputs), Options);
  return Output ? std::optional(std::move(Output->Contents)) : std::nullopt;
}

LogicalResult RuleChecker::runOnHost(unsigned Number,
                                     MutableArrayRef<char> Records) {
  const Instance &One = Own->Last.Instances[Number];
  return Own->fail(Own->Machine->run(getProbeName(Number), Records, One.Size,
                                     One.MemoryOffset));
}
