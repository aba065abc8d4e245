//===- Targets.cpp - Loads targets, and finds what they leave illegal -----===//

#include "Targets.h"

#include "Chooser.h"
#include "Support/Files.h"
#include "Support/Parsing.h"
#include "Support/Resources.h"
#include "Trial.h"
#include "llvm/Support/FileSystem.h"

#include <set>

using namespace mlir;
using namespace sbf::check;
using namespace sbf::legalize;

/// Beyond the usual widths, each sample is tried at this many drawn types.
constexpr unsigned FurtherTypes = 4;

const Rule *Target::findRule(StringRef Name) const {
  for (const Rule &R : Book->getRules())
    if (R.Name == Name && R.Root && !Book->isOverridden(R))
      return &R;
  return nullptr;
}

std::string Target::describeFeatures(ArrayRef<StringRef> Features) const {
  std::string Present;
  for (StringRef Feature : Features)
    if (Book->hasFeature(Feature))
      Present += (Feature + " ").str();
  return Present;
}

namespace {
class Loader {
public:
  explicit Loader(MLIRContext &Context)
      : Context(Context),
        BuiltIn(parse(sbf::getResourcePath("rules/targets.mlir"))) {}

  LogicalResult addFile(const std::string &File);
  LogicalResult addBuiltIn();

  std::vector<Target> Targets;

private:
  OwningOpRef<ModuleOp> parse(const std::string &Path) {
    auto Text = sbf::readFile(Path);
    if (Text)
      return sbf::parseModule(Context, **Text);
    emitError(FileLineColLoc::get(&Context, Path, 1, 1))
        << "cannot read the file: " << toString(Text.takeError());
    return nullptr;
  }
  LogicalResult addTargets(ModuleOp Definitions, ArrayRef<std::string> Files,
                           bool MayBeStuck);

  MLIRContext &Context;
  OwningOpRef<ModuleOp> BuiltIn;
  llvm::StringSet<> Behaviours;
};
} // namespace

LogicalResult Loader::addTargets(ModuleOp Definitions,
                                 ArrayRef<std::string> Files, bool MayBeStuck) {
  auto All = llvm::to_vector(Definitions.getOps<TargetOp>());
  llvm::sort(All, [](TargetOp A, TargetOp B) {
    return std::pair(A.getArch(), A.getSymName()) >
           std::pair(B.getArch(), B.getSymName());
  });
  for (TargetOp Op : All) {
    Target New{RuleBook::load(Op.getLoc(), Op.getSymName(), Files), Files,
               Op.getArch().value_or("").str()};
    if (!New.Book)
      return failure();
    New.Book->loadAllSets();
    if (New.Book->hasFailed())
      return failure();

    Mentions Asked;
    for (ModuleOp File : New.Book->getFiles())
      File.walk([&](Operation *Inner) { Asked.addExpressions(Inner); });
    std::string Behaviour = llvm::join(Files, " ") + ":" +
                            New.describeFeatures(Asked.Features.getArrayRef());
    llvm::raw_string_ostream Stream(Behaviour);
    for (Operation &Member : Op.getMembers().front())
      Stream << Member;
    New.IsRepeat = !Behaviours.insert(Behaviour).second;
    New.MayBeStuck = MayBeStuck;
    Targets.push_back(std::move(New));
  }
  return success();
}

LogicalResult Loader::addFile(const std::string &File) {
  if (!llvm::sys::fs::is_regular_file(File))
    return emitError(UnknownLoc::get(&Context))
           << "there is no rule file '" << File << "'";
  OwningOpRef<ModuleOp> Own = parse(File);
  if (!Own || !BuiltIn)
    return failure();
  // Further rules alone take nothing away.
  bool MayBeStuck = false;
  Own->walk([&](Operation *Op) {
    MayBeStuck |=
        isa<TargetOp, IllegalOp, LegalTypesOp>(Op) || Op->hasAttr("overrides");
  });
  return addTargets(Own->getOps<TargetOp>().empty() ? *BuiltIn : *Own, File,
                    MayBeStuck);
}

LogicalResult Loader::addBuiltIn() {
  if (!BuiltIn || failed(addTargets(*BuiltIn, {}, /*MayBeStuck=*/true)))
    return failure();
  // Some rule sets are in no target, as an option of the build adds them.
  std::set<std::string> Optional;
  std::error_code Failure;
  for (llvm::sys::fs::directory_iterator
           Entry(sbf::getResourcePath("rules"), Failure),
       End;
       Entry != End && !Failure; Entry.increment(Failure))
    if (StringRef(Entry->path()).ends_with(".mlir"))
      Optional.insert(Entry->path());
  for (const Target &Loaded : Targets) {
    llvm::DenseSet<Operation *> Read;
    for (const Rule &R : Loaded.Book->getRules())
      Read.insert(R.Op);
    for (ModuleOp File : Loaded.Book->getFiles()) {
      bool IsWhole = true;
      File.walk([&](Operation *Op) {
        IsWhole &= !isa<RuleOp, RewriteOp>(Op) || Read.contains(Op);
      });
      if (IsWhole)
        Optional.erase(getFileName(File.getLoc()).str());
    }
  }
  return success(llvm::all_of(Optional, [&](const std::string &File) {
    return succeeded(addFile(File));
  }));
}

std::vector<Target> sbf::check::loadTargets(MLIRContext &Context,
                                            const std::string &File) {
  Loader Reading(Context);
  if (failed(File.empty() ? Reading.addBuiltIn() : Reading.addFile(File)))
    return {};
  return std::move(Reading.Targets);
}

/// The declaration that makes ops of this name illegal, or else the target's.
static Location findCulprit(const Target &On, StringRef Key) {
  if (ArrayRef<IllegalOp> Illegal = On.Book->lookup(Key).Illegal;
      !Illegal.empty())
    return Illegal.front()->getLoc();
  Operation *Culprit = nullptr;
  for (ModuleOp File : On.Book->getFiles())
    if (!Culprit)
      Culprit = File.lookupSymbol(On.Book->getTargetName());
  for (const Rule *R : On.Book->lookup(Key).Rules)
    for (const Rule &Other : On.Book->getRules())
      if (auto Old = Other.Op->getAttrOfType<FlatSymbolRefAttr>("overrides");
          Old && Old.getValue() == R->Name)
        Culprit = Other.Op;
  return Culprit->getLoc();
}

LogicalResult sbf::check::findStuckOps(const Target &On, const Samples &Known) {
  RuleBook &Book = *On.Book;
  llvm::StringSet<> Stuck;
  Mentions Hints;
  for (const Sample &One : Known.getAll()) {
    SmallString<32> Storage;
    Variant Made{getRuleKey(One.Op, Storage).str(), One.Op, One.IsElementwise};
    llvm::DenseSet<Type> Tried;
    for (unsigned Seed = 0; Seed != Chooser::UsualWidthCount + FurtherTypes &&
                            !One.IsFlagged && !Stuck.contains(Made.Key);
         ++Seed) {
      Recipe From{nullptr, nullptr, &Made, &Hints, Seed};
      std::optional<Probe> Subject = Probe::build(Book, Known, From);
      if (!Subject || !Tried.insert(Subject->Signature).second ||
          !isValid(Book, Known, From))
        continue;
      Trial Legalizing(Book, *Subject);
      Legalizing.legalize(nullptr);
      if (Legalizing.hasFailed()) {
        Legalizing.report(findCulprit(On, Made.Key));
        Stuck.insert(Made.Key);
      }
    }
  }
  return success(Stuck.empty());
}
