//===- RuleBook.cpp - Reads rule files and answers what is legal ----------===//

#include "Dialect/Legalize/Transforms/RuleBook.h"

#include "Dialect/Legalize/Transforms/Match.h"
#include "Dialect/Legalize/Transforms/Pieces.h"
#include "Support/Files.h"
#include "Support/Parsing.h"
#include "Support/Resources.h"
#include "Support/Sources.h"
#include "Target/SBF/SBF.h"
#include "llvm/IR/Intrinsics.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace mlir;
using namespace sbf::legalize;

StringRef sbf::legalize::getRuleKey(Operation *Op,
                                    SmallVectorImpl<char> &Storage) {
  if (auto Use = dyn_cast<UseOp>(Op))
    return ("@" + Use.getCallee()).toStringRef(Storage);
  if (auto Call = dyn_cast<LLVM::CallOp>(Op); Call && Call.getCallee())
    return ("@" + *Call.getCallee()).toStringRef(Storage);
  if (auto Call = dyn_cast<LLVM::CallIntrinsicOp>(Op)) {
    StringRef Name = Call.getIntrin();
    llvm::Intrinsic::ID ID = Name.starts_with("llvm.")
                                 ? llvm::Intrinsic::lookupIntrinsicID(Name)
                                 : llvm::Intrinsic::not_intrinsic;
    return ID ? llvm::Intrinsic::getBaseName(ID) : Name;
  }
  return Op->getName().getStringRef();
}

StringRef sbf::legalize::getFileName(Location Loc) {
  auto Position = Loc->findInstanceOf<FileLineColLoc>();
  return Position ? Position.getFilename().getValue() : "";
}

std::string sbf::legalize::findFile(const Twine &Name, Location From,
                                    StringRef Folder) {
  SmallString<128> Beside = llvm::sys::path::parent_path(getFileName(From));
  llvm::sys::path::append(Beside, Name);
  for (std::string Path : {Beside.str().str(), getResourcePath(Folder + Name)})
    if (llvm::sys::fs::is_regular_file(Path))
      return Path;
  return "";
}

//===--- Reading ----------------------------------------------------------===//

InFlightDiagnostic RuleBook::fail(Location Loc) {
  Failed = true;
  return emitError(Loc);
}

ModuleOp RuleBook::readFile(const std::string &Path, Location From) {
  noteSource(Path);
  auto Text = sbf::readFile(Path);
  if (!Text) {
    fail(From) << "cannot read the rule file " << Path << ": "
               << toString(Text.takeError());
    return nullptr;
  }
  OwningOpRef<ModuleOp> File = parseModule(*Context, **Text);
  if (!File) {
    Failed = true;
    return nullptr;
  }
  if (File->getBody()->empty())
    fail(FileLineColLoc::get(Context, Path, 1, 1))
        << "the file has no rules; write them in a 'legalize.rule_set'";
  for (Operation &Set : *File->getBody()) {
    if (!isa<RuleSetOp, TargetOp>(Set))
      fail(Set.getLoc()) << "a rule file holds only 'legalize.rule_set' and "
                            "'legalize.target' ops";
    else if (auto [Earlier, IsNew] =
                 SetsByName.try_emplace(SymbolTable::getSymbolName(&Set), &Set);
             !IsNew)
      (fail(Set.getLoc()) << "there is already a rule set of this name")
              .attachNote(Earlier->second->getLoc())
          << "it is here";
  }
  return *Files.emplace_back(std::move(File));
}

Operation *RuleBook::findSet(StringRef Name, Location From) {
  if (!SetsByName.contains(Name))
    if (std::string Path = findFile(Name + ".mlir", From, "rules/");
        !Path.empty())
      readFile(Path, From);
  if (!SetsByName.contains(Name) && !Failed)
    fail(From) << "there is no rule set @" << Name << " here, nor in a file "
               << Name << ".mlir";
  return SetsByName.lookup(Name);
}

void RuleBook::include(IncludeOp Include) {
  Operation *Set = findSet(Include.getSet(), Include.getLoc());
  if (!Set || Failed)
    return;
  bool IsBuiltIn = getFileName(Set->getLoc()).starts_with(getResourcePath(""));
  addSet(Set, !IsBuiltIn);
}

void RuleBook::addSet(Operation *Op, bool IsExtra) {
  if (!AddedSets.insert(Op).second)
    return;
  Op->walk([&](Operation *Inner) {
    if (!isa_and_present<LegalizeDialect>(Inner->getDialect()))
      return;
    for (StringRef Name :
         {"condition", "cost", "definition", "value", "offset"})
      if (auto Root = Inner->getAttrOfType<ArrayAttr>(Name))
        Failed |= failed(checkExpression(Inner, Root));
  });
  if (auto Target = dyn_cast<TargetOp>(Op)) {
    if (std::optional<StringRef> Arch = Target.getArch()) {
      if (IsExtra && !llvm::is_contained(getArchNames(), *Arch))
        fail(Op->getLoc()) << "there is no SBPF version '" << *Arch << "'";
      Archs.push_back(Arch->str());
    }
    if (ArrayAttr Names = Target.getFeaturesAttr())
      Features.insert_range(Names.getAsValueRange<StringAttr>());
  }
  RuleSet &Set = Sets.emplace_back(Op, IsExtra);
  for (Operation &Member : Op->getRegion(0).front())
    if (!Failed)
      addMember(&Member, Set);
}

void RuleBook::addHelper(StringRef Name, Operation *Helper) {
  Operation *&Known = Entries[("@" + Name).str()].Helper;
  auto Function = dyn_cast<LLVM::LLVMFuncOp>(Helper);
  if (!Known || !Function || !Function.isExternal())
    Known = Helper;
}

void RuleBook::addMember(Operation *Op, RuleSet &Set) {
  if (auto Include = dyn_cast<IncludeOp>(Op)) {
    if (Include.getCondition())
      Deferred.push_back(Include);
    else
      include(Include);
  } else if (auto Generic = dyn_cast<GenericOp>(Op)) {
    for (Type Example : Generic.getExamples().getAsValueRange<TypeAttr>())
      Set.Examples[Example] = nullptr;
  } else if (auto Let = dyn_cast<LetOp>(Op)) {
    Set.Examples[Let.getExample()] = Let;
  } else if (auto Types = dyn_cast<LegalTypesOp>(Op)) {
    TypeDeclarations.push_back(Types);
    LegalTypes.clear();
  } else if (isa<LegalOp, IllegalOp>(Op)) {
    Declarations.push_back(Op);
  } else if (auto Helpers = dyn_cast<HelpersOp>(Op)) {
    for (StringRef Name :
         Helpers.getNames().getAsValueRange<FlatSymbolRefAttr>())
      addHelper(Name, Op);
  } else if (auto Function = dyn_cast<LLVM::LLVMFuncOp>(Op)) {
    addHelper(Function.getName(), Op);
  } else if (isa<RuleOp, RewriteOp, DefineOp>(Op)) {
    addRule(Op, Set);
  } else {
    fail(Op->getLoc()) << "'" << Op->getName()
                       << "' belongs in a rule, not in a rule set";
  }
}

static bool comesBefore(const Rule *A, const Rule *B) {
  return std::pair(A->Set->IsExtra, A->Priority) >
         std::pair(B->Set->IsExtra, B->Priority);
}

void RuleBook::addRule(Operation *Op, const RuleSet &Set) {
  Rule &New =
      Rules.emplace_back(Rule{Op, &Set, SymbolTable::getSymbolName(Op)});
  if (auto [Earlier, IsNew] = RulesByName.try_emplace(New.Name, Op); !IsNew) {
    // The user's file is the one to blame, whichever was read first.
    Operation *Culprit = Set.IsExtra ? Op : Earlier->second;
    (fail(Culprit->getLoc()) << "there is another rule named @" << New.Name
                             << "; choose a new name, and write 'overrides @"
                             << New.Name << "' to take its place")
            .attachNote((Set.IsExtra ? Earlier->second : Op)->getLoc())
        << "it is here";
    return;
  }
  if (isa<DefineOp>(Op)) {
    Entries[("@" + New.Name).str()].Definition = &New;
    return;
  }
  New.Root = getPatternRoot(New.getPattern());
  if (auto Priority = Op->getAttrOfType<IntegerAttr>("priority"))
    New.Priority = Priority.getInt();
  HasEarlyRules |= New.IsEarly = Op->hasAttr("early");
  New.IsAlways = Op->hasAttr("always");
  if (auto Old = Op->getAttrOfType<FlatSymbolRefAttr>("overrides"))
    Overridden.insert(Old.getValue());

  auto AddUnder = [&](StringRef Key) {
    OpEntry &Entry = Entries[Key];
    auto &List = isa<RuleOp>(Op) ? Entry.Rules : Entry.Rewrites;
    List.insert(llvm::upper_bound(List, &New, comesBefore), &New);
    Entry.HasAlwaysRule |= New.IsAlways;
  };
  SmallString<32> Storage;
  if (auto Any = dyn_cast<AnyOp>(New.Root))
    llvm::for_each(Any.getNames().getAsValueRange<StringAttr>(), AddUnder);
  else
    AddUnder(getRuleKey(New.Root, Storage));
}

void RuleBook::checkOverrides() {
  for (size_t I = 0; I != Rules.size() && !Failed; ++I) {
    auto Old = Rules[I].Op->getAttrOfType<FlatSymbolRefAttr>("overrides");
    if (!Old || RulesByName.contains(Old.getValue()))
      continue;
    loadAllSets();
    if (!RulesByName.contains(Old.getValue()))
      fail(Rules[I].Op->getLoc())
          << "there is no rule " << Old << " to override";
  }
}

std::unique_ptr<RuleBook> RuleBook::load(Location Loc, StringRef Target,
                                         ArrayRef<std::string> ExtraFiles) {
  std::unique_ptr<RuleBook> Book(new RuleBook(Loc.getContext()));
  Book->TargetName = Target;
  Book->readFile(getResourcePath("rules/targets.mlir"), Loc);
  SmallVector<ModuleOp> Extra;
  for (const std::string &Path : ExtraFiles) {
    auto Start = FileLineColLoc::get(Loc.getContext(), Path, 1, 1);
    std::string Found =
        findFile(Path, UnknownLoc::get(Loc.getContext()), "rules/");
    Extra.push_back(Book->readFile(Found.empty() ? Path : Found, Start));
  }
  if (std::string Path = getResourcePath("rules/" + Target + ".mlir");
      !Book->SetsByName.contains(Target) && llvm::sys::fs::exists(Path))
    Book->readFile(Path, Loc);
  if (Book->Failed)
    return nullptr;

  Operation *Chosen = Book->SetsByName.lookup(Target);
  if (!isa_and_present<TargetOp>(Chosen)) {
    emitError(Loc) << "no rule file has a target named '" << Target << "'";
    return nullptr;
  }
  // Beside a target, a rule set waits to be included.
  for (ModuleOp File : Extra)
    if (File.getOps<TargetOp>().empty())
      for (Operation &Set : *File.getBody())
        Book->addSet(&Set, /*IsExtra=*/true);
  Book->addSet(Chosen, llvm::is_contained(Extra, Chosen->getParentOp()));
  Book->checkOverrides();
  return Book->Failed ? nullptr : std::move(Book);
}

void RuleBook::loadSetsFor(Operation *Op) {
  const OpEntry *Entry = &lookup(Op);
  SmallVector<Type> Types(Op->getResultTypes());
  llvm::append_range(Types, Op->getOperandTypes());
  if (Types.empty())
    Types.push_back(NoneType::get(Context));
  for (Type T : Types) {
    if (!TriedForDeferred.insert({Entry, T}).second)
      continue;
    for (size_t I = 0; I < Deferred.size(); ++I) {
      IncludeOp Include = Deferred[I];
      if (!holds(Include, Include.getConditionAttr(), Op, T))
        continue;
      Deferred.erase(Deferred.begin() + I--);
      size_t Waiting = Deferred.size();
      include(Include);
      if (Deferred.size() != Waiting)
        TriedForDeferred.clear();
    }
  }
}

bool RuleBook::loadAllSets() {
  bool HadAny = !Deferred.empty();
  while (!Deferred.empty())
    for (IncludeOp Include : std::exchange(Deferred, {}))
      include(Include);
  return HadAny;
}

//===--- Questions --------------------------------------------------------===//

bool RuleBook::hasFeature(StringRef Feature) const {
  return Features.contains(Feature) || llvm::any_of(Archs, [&](StringRef Arch) {
           return archHasFeature(Arch, Feature);
         });
}

static bool isListed(StringRef Key, Operation *Declaration) {
  auto Names = Declaration->getAttrOfType<ArrayAttr>("names");
  return llvm::any_of(Names.getAsValueRange<StringAttr>(), [&](StringRef Name) {
    return Name.consume_back("*") ? Key.starts_with(Name) : Key == Name;
  });
}

OpEntry &RuleBook::getEntry(StringRef Key) {
  OpEntry &Entry = Entries[Key];
  for (Operation *Op : llvm::drop_begin(Declarations, Entry.DeclarationsSeen)) {
    if (!isListed(Key, Op))
      continue;
    if (auto Legal = dyn_cast<LegalOp>(Op))
      Entry.Legal.push_back(Legal);
    else
      Entry.Illegal.push_back(cast<IllegalOp>(Op));
  }
  Entry.DeclarationsSeen = Declarations.size();
  return Entry;
}

const OpEntry &RuleBook::lookup(Operation *Op) {
  SmallString<64> Storage;
  if (isa<UseOp, LLVM::CallOp, LLVM::CallIntrinsicOp>(Op))
    return getEntry(getRuleKey(Op, Storage));
  OpEntry *&Entry = EntriesByName[Op->getName()];
  if (!Entry || Entry->DeclarationsSeen != Declarations.size())
    Entry = &getEntry(Op->getName().getStringRef());
  return *Entry;
}

bool RuleBook::holds(Operation *Declaration, ArrayAttr Condition, Operation *Op,
                     Type T) {
  return !Condition ||
         !Match(*this, Op, T).evaluate(Declaration, Condition).isZero();
}

bool RuleBook::isLegal(Type T) {
  if (auto Found = LegalTypes.find(T); Found != LegalTypes.end())
    return Found->second;
  bool IsLegal;
  if (auto Array = dyn_cast<LLVM::LLVMArrayType>(T))
    IsLegal = !Array.getNumElements() || isLegal(Array.getElementType());
  else if (auto Struct = dyn_cast<LLVM::LLVMStructType>(T))
    IsLegal =
        llvm::all_of(Struct.getBody(), [&](Type F) { return isLegal(F); });
  else
    IsLegal = llvm::any_of(TypeDeclarations, [&](LegalTypesOp Types) {
      return holds(Types, Types.getCondition(), nullptr, T);
    });
  return LegalTypes[T] = IsLegal;
}

LegalOp RuleBook::findDeclaration(Operation *Op) {
  auto IsLegalType = [&](Type T) { return isLegal(T); };
  if (isa<LegalizeDialect>(Op->getDialect()) ||
      !llvm::all_of(Op->getResultTypes(), IsLegalType) ||
      !llvm::all_of(Op->getOperandTypes(), IsLegalType))
    return nullptr;
  const OpEntry &Own = lookup(Op);
  const OpEntry &General =
      isa<LLVM::CallOp>(Op) ? getEntry(Op->getName().getStringRef()) : Own;
  for (const OpEntry *Entry : {&Own, &General}) {
    for (IllegalOp Illegal : Entry->Illegal)
      if (holds(Illegal, Illegal.getConditionAttr(), Op))
        return nullptr;
    for (LegalOp Legal : Entry->Legal)
      if (holds(Legal, Legal.getConditionAttr(), Op))
        return Legal;
  }
  return nullptr;
}

bool RuleBook::isLegal(Operation *Op) { return findDeclaration(Op); }

std::optional<uint64_t> RuleBook::getCost(Operation *Op) {
  LegalOp Legal = findDeclaration(Op);
  if (!Legal)
    return std::nullopt;
  uint64_t Cost = 1;
  if (ArrayAttr Expression = Legal.getCostAttr())
    Cost =
        Match(*this, Op, {}).evaluate(Legal, Expression).getLimitedValue(1000);
  for (Value Operand : Op->getOperands())
    if (auto Constant = Operand.getDefiningOp<LLVM::ConstantOp>())
      Cost += getCost(Constant).value_or(0);
  return Cost;
}

InFlightDiagnostic sbf::legalize::reportIllegal(RuleBook &Book, Operation *Op) {
  SmallString<32> Storage;
  InFlightDiagnostic Error = emitError(Op->getLoc());
  Error << "the target " << Book.getTargetName() << " does not support '"
        << getRuleKey(Op, Storage) << "'";
  SetVector<Type> Types(llvm::from_range, Op->getOperandTypes());
  Types.insert_range(Op->getResultTypes());
  if (!Types.empty())
    Error << " on " << Types.getArrayRef();
  return Error;
}
