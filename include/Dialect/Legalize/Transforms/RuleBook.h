//===- RuleBook.h - One target's rules, read and indexed --------*- C++ -*-===//

#ifndef SBF_DIALECT_LEGALIZE_TRANSFORMS_RULEBOOK_H
#define SBF_DIALECT_LEGALIZE_TRANSFORMS_RULEBOOK_H

#include "Dialect/Legalize/IR/LegalizeOps.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"
#include "llvm/ADT/StringSet.h"

#include <deque>

namespace sbf::legalize {

struct RuleSet {
  RuleSet(mlir::Operation *Op, bool IsExtra) : Op(Op), IsExtra(IsExtra) {}

  mlir::Operation *Op;
  /// From a file that the user named, so tried before the built-in rules.
  bool IsExtra;
  /// The generic example types, with the definition of those that have one.
  llvm::DenseMap<mlir::Type, LetOp> Examples;
};

/// A rule, a rewrite or a definition.
struct Rule {
  mlir::Operation *Op;
  const RuleSet *Set;
  llvm::StringRef Name;
  /// The op of the pattern that is replaced; null for a definition.
  mlir::Operation *Root = nullptr;
  int64_t Priority = 0;
  bool IsEarly = false;
  bool IsAlways = false;

  mlir::Block &getPattern() const { return Op->getRegion(0).front(); }
  mlir::Region &getReplacement() const {
    return (Root ? &getPattern().back() : Op)->getRegion(0);
  }
};

/// Everything that concerns the ops of one name. Rules are best first.
struct OpEntry {
  llvm::SmallVector<const Rule *, 0> Rules, Rewrites;
  const Rule *Definition = nullptr;
  llvm::SmallVector<LegalOp, 1> Legal;
  llvm::SmallVector<IllegalOp, 0> Illegal;
  /// A `legalize.helpers` that lists this name, or an `llvm.func` that has it.
  mlir::Operation *Helper = nullptr;
  bool HasAlwaysRule = false;
  size_t DeclarationsSeen = 0;
};

/// The name by which rule files know `Op`: `@callee` for a direct call or a
/// use, the intrinsic's for `llvm.call_intrinsic`, and otherwise its own.
llvm::StringRef getRuleKey(mlir::Operation *Op,
                           llvm::SmallVectorImpl<char> &Storage);

class RuleBook {
public:
  /// Returns null after reporting an error at `Loc` or in a rule file.
  static std::unique_ptr<RuleBook> load(mlir::Location Loc,
                                        llvm::StringRef Target,
                                        llvm::ArrayRef<std::string> ExtraFiles);

  llvm::StringRef getTargetName() const { return TargetName; }
  bool hasFeature(llvm::StringRef Feature) const;
  void addFeature(llvm::StringRef Feature) { Features.insert(Feature); }
  bool hasEarlyRules() const { return HasEarlyRules; }
  /// Whether an error was reported since loading, as in a declaration.
  bool hasFailed() const { return Failed; }
  void setFailed() { Failed = true; }
  void forgetFailure() { Failed = false; }

  bool isLegal(mlir::Type T);
  bool isLegal(mlir::Operation *Op);
  /// In CU, with what its constants cost. Null if `Op` is illegal.
  std::optional<uint64_t> getCost(mlir::Operation *Op);

  const OpEntry &lookup(llvm::StringRef Key) { return getEntry(Key); }
  const OpEntry &lookup(mlir::Operation *Op);

  /// `Helper` is a `legalize.helpers` or an `llvm.func`.
  void addHelper(llvm::StringRef Name, mlir::Operation *Helper);

  /// Reads the deferred rule sets whose condition `Op` satisfies.
  void loadSetsFor(mlir::Operation *Op);
  /// Reads all deferred rule sets, and says whether there were any.
  bool loadAllSets();

  /// What has been read so far, overridden rules included.
  const std::deque<Rule> &getRules() const { return Rules; }
  auto getFiles() const {
    return llvm::map_range(Files, [](const auto &File) { return File.get(); });
  }
  bool isOverridden(const Rule &R) const { return Overridden.contains(R.Name); }

private:
  explicit RuleBook(mlir::MLIRContext *Context) : Context(Context) {}

  mlir::ModuleOp readFile(const std::string &Path, mlir::Location From);
  mlir::Operation *findSet(llvm::StringRef Name, mlir::Location From);
  void addSet(mlir::Operation *Op, bool IsExtra);
  void addMember(mlir::Operation *Op, RuleSet &Set);
  void addRule(mlir::Operation *Op, const RuleSet &Set);
  void include(IncludeOp Include);
  void checkOverrides();
  mlir::InFlightDiagnostic fail(mlir::Location Loc);
  OpEntry &getEntry(llvm::StringRef Key);
  bool holds(mlir::Operation *Declaration, mlir::ArrayAttr Condition,
             mlir::Operation *Op, mlir::Type T = {});
  LegalOp findDeclaration(mlir::Operation *Op);

  mlir::MLIRContext *Context;
  std::string TargetName;
  std::vector<mlir::OwningOpRef<mlir::ModuleOp>> Files;
  llvm::StringMap<mlir::Operation *> SetsByName;
  llvm::DenseSet<mlir::Operation *> AddedSets;
  std::deque<RuleSet> Sets;
  std::deque<Rule> Rules;
  llvm::StringMap<mlir::Operation *> RulesByName;
  llvm::StringSet<> Overridden, Features;
  std::vector<std::string> Archs;

  std::vector<IncludeOp> Deferred;
  llvm::DenseSet<std::pair<const OpEntry *, mlir::Type>> TriedForDeferred;
  std::vector<mlir::Operation *> Declarations;
  std::vector<LegalTypesOp> TypeDeclarations;
  llvm::StringMap<OpEntry> Entries;
  llvm::DenseMap<mlir::OperationName, OpEntry *> EntriesByName;
  llvm::DenseMap<mlir::Type, bool> LegalTypes;
  bool HasEarlyRules = false;
  bool Failed = false;
};

/// Reports that the target does not accept `Op`.
mlir::InFlightDiagnostic reportIllegal(RuleBook &Book, mlir::Operation *Op);

/// The path of the file that holds `Loc`, or the empty string.
llvm::StringRef getFileName(mlir::Location Loc);

/// The path of `Name`, beside the rule file at `From` or else below the
/// resource folder `Folder`. Empty if there is no such file.
std::string findFile(const llvm::Twine &Name, mlir::Location From,
                     llvm::StringRef Folder);

} // namespace sbf::legalize

#endif // SBF_DIALECT_LEGALIZE_TRANSFORMS_RULEBOOK_H
