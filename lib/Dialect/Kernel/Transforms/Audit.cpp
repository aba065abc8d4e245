//===- Audit.cpp - Each instruction's checks, waivers and arithmetic ------===//
//
// An account's checks are those that its `kernel.account` asks of the entry
// point, and every check in the handler and its callees that depends on it.
//
//===----------------------------------------------------------------------===//

#include "Dialect/Kernel/Transforms/Audit.h"

#include "AccountParser.h"
#include "Conditions.h"
#include "Dialect/Kernel/Transforms/Passes.h"
#include "Reports.h"
#include "Support/Resources.h"
#include "mlir/Pass/PassManager.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace sbf::kernel;
namespace json = llvm::json;

json::Object sbf::kernel::locate(json::Object Entry, Location Loc) {
  if (auto Place = Loc->findInstanceOf<FileLineColRange>()) {
    Entry["file"] = json::fixUTF8(Place.getFilename());
    Entry["line"] = Place.getStartLine();
    Entry["column"] = Place.getStartColumn();
  }
  return Entry;
}

static bool isInLibrary(FuncOp Function) {
  auto Place = Function.getLoc()->findInstanceOf<FileLineColRange>();
  // The resources lie in a folder of the Python package.
  std::string Resources = sbf::getResourcePath("..");
  SmallString<256> File, Package;
  return Place &&
         !llvm::sys::fs::real_path(Place.getFilename().strref(), File) &&
         !llvm::sys::fs::real_path(Resources, Package) &&
         File.starts_with((Package + "/").str());
}

namespace {

/// Entries in the order found. Expansion and unrolling repeat many.
class List {
public:
  void add(json::Object Entry) {
    json::Value Item = std::move(Entry);
    if (Seen.insert(llvm::formatv("{0}", Item).str()).second)
      Items.push_back(std::move(Item));
  }
  json::Array take() { return std::move(Items); }

private:
  json::Array Items;
  llvm::StringSet<> Seen;
};

/// How a function comes to run.
struct Route {
  bool IsAlways = true;
  SmallVector<std::string> When;
  /// The author's call, if the function is the library's.
  std::optional<Location> Blame;
};

class Auditor {
public:
  /// `Simplified` is a copy of `Module` in which each value has one name.
  Auditor(ModuleOp Module, ModuleOp Simplified)
      : Symbols(Module), SimplifiedSymbols(Simplified) {}

  FailureOr<json::Object> describe(FuncOp Handler, InstructionOp Instruction);

private:
  json::Array describeAccounts(InstructionOp Instruction);
  void findChecks(FuncOp Function, ArrayRef<Term> Arguments, const Route &From);

  SymbolTable Symbols, SimplifiedSymbols;
  DenseMap<Operation *, SmallVector<NegativeOperand, 0>> Negatives;
  /// Of the instruction being described: by account, and the calls followed.
  std::vector<List> Checks;
  llvm::StringSet<> Followed;
};

} // namespace

static json::Object describeCheck(std::string Condition,
                                  ArrayRef<ErrorAttr> Errors, const Route &From,
                                  Location Loc) {
  json::Array Names;
  for (ErrorAttr Error : Errors)
    Names.push_back(Error.getName().str());
  json::Object Entry{{"requires", std::move(Condition)},
                     {"errors", std::move(Names)},
                     {"always", From.IsAlways}};
  if (!From.When.empty())
    Entry["when"] = llvm::join(From.When, " and ");
  return locate(std::move(Entry), From.Blame.value_or(Loc));
}

static SmallVector<std::string> spellKeys(ArrayAttr Keys) {
  SmallVector<std::string> Spelled;
  if (Keys)
    for (StringRef Key : Keys.getAsValueRange<StringAttr>())
      Spelled.push_back(toBase58(Key));
  return Spelled;
}

/// What the entry point checks, as KernelProgramOps.td lists it.
static void addEntryChecks(ArrayRef<AccountOp> Accounts, unsigned Position,
                           MutableArrayRef<List> Checks) {
  AccountOp Account = Accounts[Position];
  std::string Name = Account.getName().str();
  auto Add = [&](const Twine &Condition, InputError Fault, unsigned To) {
    Route From{!Account.getOptional(), {}, {}};
    if (Account.getOptional())
      From.When = {Name + " is not None"};
    Checks[To].add(describeCheck(
        (Name + Condition).str(),
        getInputError(Account->getParentOfType<ProgramOp>(), Fault), From,
        Account.getLoc()));
  };
  auto Require = [&](const Twine &Condition, InputError Fault) {
    Add(Condition, Fault, Position);
  };
  auto OneOf = [](ArrayAttr Keys) {
    std::string All = llvm::join(spellKeys(Keys), ", ");
    return Keys.size() == 1 ? " == " + All : " in (" + All + ")";
  };
  for (unsigned Other : Account.getDistinctFrom().value_or(ArrayRef<int32_t>()))
    for (unsigned To : {Position, Other})
      Add(" is not " + AccountOp(Accounts[Other]).getName(),
          InputError::ConstraintDuplicateMutableAccount, To);
  if (Account.getSigner())
    Require(".is_signer", InputError::AccountNotSigner);
  if (Account.getWritable())
    Require(".is_writable", InputError::ConstraintMut);
  if (ArrayAttr Addresses = Account.getAddressesAttr())
    Require(".key" + OneOf(Addresses), Account.getProgram()
                                           ? InputError::InvalidProgramId
                                           : InputError::ConstraintAddress);
  else if (Account.getProgram())
    Require(".is_executable", InputError::InvalidProgramExecutable);
  if (ArrayAttr Owners = Account.getOwnersAttr())
    Require(".owner_program" + OneOf(Owners),
            InputError::AccountOwnedByWrongProgram);
  if (Account.getEarlier())
    Require(" is no earlier version", InputError::AccountNotMigrated);
  if (std::optional<StringRef> Tag = Account.getDiscriminator())
    Require(".discriminator == 0x" + llvm::toHex(*Tag, /*LowerCase=*/true),
            InputError::AccountDiscriminatorMismatch);
  if (std::optional<uint32_t> Size = Account.getSize())
    Require(Twine(".data_length ") +
                (Account.getMayBeLonger() ? ">= " : "== ") + Twine(*Size),
            InputError::AccountDidNotDeserialize);
}

/// The handler's parameters: its accounts, any table of the rest, and its data.
static SmallVector<Term> nameParameters(FuncOp Handler,
                                        InstructionOp Instruction) {
  SmallVector<Term> Terms;
  SmallVector<Type> Flattened;
  ArrayAttr Names = Handler.getParameterNamesAttr();
  FunctionType Signature =
      Handler.getSignature().value_or(Handler.getFunctionType());
  for (auto [Index, Input] : llvm::enumerate(Signature.getInputs())) {
    flattenType(Input, Flattened);
    Terms.resize(Flattened.size(),
                 {Names ? cast<StringAttr>(Names[Index]).str() : "..."});
  }
  unsigned Next = 0, Position = 0;
  for (AccountOp Account : Instruction.getOps<AccountOp>()) {
    if (Flattened[Next].isInteger(1))
      Terms[Next++] = {Account.getName().str() + " is not None"};
    Terms[Next++] = {Account.getName().str(), {Position++}, Term::Record};
  }
  if (Instruction.getTakesRemaining()) {
    Terms[Next + 1] = {"len(" + Terms[Next].Text + ")", {Position}};
    Terms[Next] = {Terms[Next].Text, {Position}, Term::Table};
  }
  return Terms;
}

void Auditor::findChecks(FuncOp Function, ArrayRef<Term> Arguments,
                         const Route &From) {
  std::string Key = (Function.getName() + (From.IsAlways ? "!" : "?")).str();
  for (const Term &Argument : Arguments)
    Key += "|" + (Argument.Accounts.empty() ? "" : Argument.Text);
  if (!Followed.insert(Key).second)
    return;
  Conditions Body(Function, Arguments);
  for (Block &B : Function.getBody()) {
    if (Body.fails(&B))
      continue;
    auto GetRoute = [&] {
      Route Here = From;
      Here.IsAlways &= Body.isAlwaysRun(&B);
      Here.When.append(Body.getContext(&B));
      return Here;
    };
    for (Operation &Op : B) {
      if (std::optional<Requirement> Found = Body.getRequirement(&Op))
        for (unsigned Account : Found->Condition.Accounts)
          Checks[Account].add(describeCheck(Found->Condition.Text,
                                            Found->Errors.getArrayRef(),
                                            GetRoute(), Op.getLoc()));
      auto Call = dyn_cast<CallOp>(Op);
      auto Callee =
          Call ? SimplifiedSymbols.lookup<FuncOp>(Call.getCallee()) : nullptr;
      if (!Callee)
        continue;
      Route Onward = GetRoute();
      if (!Onward.Blame && isInLibrary(Callee))
        Onward.Blame = Call.getLoc();
      findChecks(Callee,
                 llvm::map_to_vector(Call.getInputs(),
                                     [&](Value V) { return Body.spell(V); }),
                 Onward);
    }
  }
}

json::Array Auditor::describeAccounts(InstructionOp Instruction) {
  auto Accounts = llvm::to_vector(Instruction.getOps<AccountOp>());
  Checks = std::vector<List>(Accounts.size() + 1);
  Followed.clear();
  for (unsigned Position = 0; Position < Accounts.size(); ++Position)
    addEntryChecks(Accounts, Position, Checks);
  auto Handler = SimplifiedSymbols.lookup<FuncOp>(Instruction.getHandler());
  SmallVector<Term> Parameters = nameParameters(Handler, Instruction);
  findChecks(Handler, Parameters, {});

  json::Array Described;
  for (auto [Account, Found] : llvm::zip(Accounts, Checks)) {
    json::Array Constraints;
    if (ArrayAttr Spelled = Account.getConstraintsAttr())
      for (StringRef Each : Spelled.getAsValueRange<StringAttr>())
        Constraints.push_back(json::fixUTF8(Each));
    Described.push_back(json::Object{{"name", Account.getName().str()},
                                     {"signer", Account.getSigner()},
                                     {"writable", Account.getWritable()},
                                     {"optional", Account.getOptional()},
                                     {"constraints", std::move(Constraints)},
                                     {"checks", Found.take()}});
  }
  for (const Term &Parameter : Parameters)
    if (Parameter.Is == Term::Table)
      Described.push_back(json::Object{{"name", Parameter.Text},
                                       {"remaining", true},
                                       {"checks", Checks.back().take()}});
  return Described;
}

FailureOr<json::Object> Auditor::describe(FuncOp Handler,
                                          InstructionOp Instruction) {
  List Unchecked, Negative;
  // Each function that can run, with the author's call if it is the library's.
  llvm::MapVector<Operation *, std::optional<Location>> Reached;
  Reached[Handler] = std::nullopt;
  for (size_t Next = 0; Next < Reached.size(); ++Next) {
    auto [Op, Blame] = Reached.begin()[Next];
    auto Function = cast<FuncOp>(Op);
    for (CallOp Call : Function.getOps<CallOp>())
      if (auto Callee = Symbols.lookup<FuncOp>(Call.getCallee()))
        Reached.try_emplace(Callee,
                            isInLibrary(Callee)
                                ? std::optional(Blame.value_or(Call.getLoc()))
                                : std::nullopt);
    for (UncheckedOp Note : Function.getOps<UncheckedOp>())
      Unchecked.add(
          locate(json::Object{{"what", json::fixUTF8(Note.getWhat())}},
                 Note.getLoc()));
    if (!Negatives.contains(Function)) {
      auto Found = findNegativeOperands(Function);
      if (failed(Found))
        return failure();
      Negatives[Function] = std::move(*Found);
    }
    for (const NegativeOperand &Each : Negatives[Function]) {
      bool IsBounded = Interval::representable().Lo < Each.Range.Lo;
      Negative.add(locate(
          json::Object{
              {"operator", Each.Operator.str()},
              {"operand", Each.IsLeft ? "left" : "right"},
              {"minimum",
               IsBounded ? json::Value(toString(Each.Range.Lo, 10)) : nullptr}},
          Blame.value_or(Each.Loc)));
    }
  }
  return locate(
      json::Object{
          {"name",
           (Instruction ? Instruction.getName() : Handler.getName()).str()},
          {"accounts",
           Instruction ? describeAccounts(Instruction) : json::Array()},
          {"unchecked", Unchecked.take()},
          {"possibly_negative", Negative.take()}},
      Handler.getLoc());
}

FailureOr<json::Object> sbf::kernel::audit(ModuleOp Module) {
  OwningOpRef<ModuleOp> Simplified = Module.clone();
  PassManager Passes(Module.getContext());
  Passes.addNestedPass<FuncOp>(createSimplifyPass());
  if (failed(Passes.run(*Simplified)))
    return failure();

  json::Object Report{{"program", nullptr}};
  SymbolTable Symbols(Module);
  SmallVector<std::pair<FuncOp, InstructionOp>> Roots;
  for (ProgramOp Program : Module.getOps<ProgramOp>()) {
    Report["program"] =
        json::Object{{"name", json::fixUTF8(Program.getName())},
                     {"address", toBase58(Program.getAddress())},
                     {"checks_address", Program.getChecksId()}};
    for (InstructionOp Each : Program.getOps<InstructionOp>())
      Roots.emplace_back(Symbols.lookup<FuncOp>(Each.getHandler()), Each);
  }
  if (Roots.empty()) {
    llvm::StringSet<> Called;
    Module.walk([&](CallOp Call) { Called.insert(Call.getCallee()); });
    for (FuncOp Function : Module.getOps<FuncOp>())
      if (!Called.contains(Function.getName()))
        Roots.emplace_back(Function, nullptr);
  }

  Auditor Reader(Module, *Simplified);
  json::Array Instructions;
  for (auto [Handler, Instruction] : Roots) {
    FailureOr<json::Object> Entry = Reader.describe(Handler, Instruction);
    if (failed(Entry))
      return failure();
    Instructions.push_back(std::move(*Entry));
  }
  Report["instructions"] = std::move(Instructions);
  return Report;
}
