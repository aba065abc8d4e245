//===- Instructions.cpp - An instruction's parameters ---------------------===//
//
// The dialect finds each account and makes the checks that its class implies.
// The constraints are library code, expanded here before the author's body.
//
//===----------------------------------------------------------------------===//

#include "Advice.h"
#include "FunctionBuilder.h"

using namespace sbf;
using namespace sbf::frontend;

llvm::SmallVector<const Object *>
frontend::getMarkers(const Object &Annotation) {
  llvm::SmallVector<const Object *> Markers;
  if (Annotation.is(Object::Marker))
    Markers.push_back(&Annotation);
  if (Annotation.is(Object::AnnotatedType) || Annotation.is(Object::UnionType))
    for (const Object *Item : Annotation.getItems())
      Markers.append(getMarkers(*Item));
  return Markers;
}

const Object *AccountParameter::find(llvm::StringRef Marker) const {
  auto *Found = llvm::find_if(
      Markers, [&](const Object *Each) { return Each->Name == Marker; });
  return Found == Markers.end() ? nullptr : *Found;
}

bool AccountParameter::isCreated() const {
  return find("init") || find("init_if_needed") || find("init_in_steps") ||
         find("zeroed");
}

bool AccountParameter::mustSign() const {
  // One that may exist already signs only when it is new, which System checks.
  return Ty->Class->getAttribute("_MUST_SIGN")->Number != 0 ||
         (isCreated() && !find("seeds") && !find("associated") &&
          !(find("init_if_needed") && find("holds")));
}

static void checkAccount(const AccountParameter &Account, bool MayBeNone,
                         Reporter &Errors) {
  auto Refuse = [&](const llvm::Twine &Message) {
    Errors.error(Account.Where->Loc, Message);
  };
  const std::string &Class = Account.Ty->Name;
  if (Account.isTyped() && !Account.Ty->isExternal() &&
      Account.Ty->Class->getAttribute("_OWNER")->is(Object::None))
    Refuse("nothing says who owns a '" + Class +
           "'; write @program.account above the class");
  if ((Account.isCreated() || Account.isMigrated()) && !Account.isMutable())
    Refuse(llvm::Twine(Account.isCreated() ? "a new" : "a migrated") +
           " account is changed; declare it as Mut[" + Class + "]");
  if (Account.takesSteps() && !MayBeNone)
    Refuse("this account is None until the last step; declare it as Mut[" +
           Class + "] | None");
  for (const Object *Marker : Account.Markers)
    if (const Object *Needed = Marker->getAttribute("applies_to");
        !Needed->is(Object::None) && !Account.Ty->derivesFrom(*Needed))
      Refuse("'" + Marker->Name + "' does not apply to a " + Class);
}

static const Type *withoutNone(const Type *Ty) {
  return Ty->is(Type::Optional) ? Ty->getElement(0) : Ty;
}

static bool holdsAccounts(const Type &Ty) {
  return withoutNone(&Ty)->IsAccount || isAccountGroup(*withoutNone(&Ty));
}

bool frontend::isAccountGroup(const Type &Ty) {
  return Ty.is(Type::Tuple) && Ty.Class &&
         llvm::any_of(llvm::make_pointee_range(Ty.Elements), holdsAccounts);
}

/// Adds the account that `Field` declares, or all those of its group.
static void addAccounts(Callee &Instruction, unsigned Position,
                        const std::string &Name, const Object &Field,
                        const Type &Declared, Reporter &Errors) {
  const Node *Where = Instruction.Arguments[Position];
  const Type &Ty = *withoutNone(&Declared);
  bool MayBeNone = &Ty != &Declared;
  AccountParameter Account{Position, Name,      Where,
                           &Ty,      MayBeNone, getMarkers(*Field.getType())};
  auto Refuse = [&](const llvm::Twine &Message) {
    Errors.error(Where->Loc, Message);
  };
  if (!Field.getItems().empty())
    Refuse("clients pass every account, so '" + Name +
           "' cannot have a default");
  if (Ty.IsAccount) {
    llvm::append_range(Account.Markers,
                       Ty.Class->getAttribute("_MARKERS")->getItems());
    Account.IsOptional &= !Account.takesSteps();
    checkAccount(Account, MayBeNone, Errors);
    Instruction.Accounts.push_back(Account);
    return;
  }
  if (!isAccountGroup(Ty))
    return Refuse("a group holds only accounts and other groups; make '" +
                  Name + "' a parameter of the instruction");
  if (MayBeNone || !Account.Markers.empty())
    return Refuse("'" + Name + "' is a group; put '" +
                  (MayBeNone ? "| None" : Account.Markers.front()->Name) +
                  "' on the accounts in it");
  for (auto [Member, Element] : llvm::zip(Ty.Class->getItems(), Ty.Elements))
    addAccounts(Instruction, Position, Name + "." + Member->Name, *Member,
                *Element, Errors);
}

std::string frontend::qualifyPath(const Callee &Instruction,
                                  const AccountParameter &Account,
                                  llvm::StringRef Path) {
  for (llvm::StringRef Group = Account.getGroup(); !Group.empty();
       Group = Group.take_front(Group.drop_back().rfind('.') + 1)) {
    std::string Member = (Group + Path.split('.').first + ".").str();
    if (llvm::any_of(Instruction.Accounts, [&](const AccountParameter &Other) {
          return llvm::StringRef(Other.Name + ".").starts_with(Member);
        }))
      return (Group + Path).str();
  }
  return Path.str();
}

void frontend::classifyParameters(Callee &Instruction, Reporter &Errors) {
  if (holdsAccounts(*Instruction.Result))
    Errors.error(Instruction.Definition->child("returns").Loc,
                 "an instruction cannot return accounts; return their keys");
  bool SawRemaining = false;
  for (auto [Position, Each] : llvm::enumerate(Instruction.Parameters)) {
    const Type *Declared = Instruction.Types[Position];
    const Object &Field = *Instruction.Function->getItems()[Position];
    llvm::SmallVector<const Object *> Markers = getMarkers(*Field.getType());
    auto Refuse = [&, Where = Instruction.Arguments[Position]](
                      const llvm::Twine &Message) {
      Errors.error(Where->Loc, Message);
    };

    if (Each.IsOptional)
      Refuse("clients pass every parameter, so it cannot have a default");
    if (holdsAccounts(*Declared)) {
      addAccounts(Instruction, Position, Each.Name.str(), Field, *Declared,
                  Errors);
    } else if (!Markers.empty() && Markers.front()->Name == "RawData") {
      if (std::exchange(Instruction.RawData, Position))
        Refuse("RawData is all the rest of the data, so there is only one");
    } else if (!Markers.empty()) {
      Refuse("'" + Markers.front()->Name + "' applies to accounts, and '" +
             Each.Name + "' is an argument; write its type alone");
    } else if (Declared->is(Type::Accounts)) {
      if (std::exchange(SawRemaining, true))
        Refuse("an instruction has only one list of remaining accounts");
    } else if (!Declared->Signature) {
      Refuse("an argument needs a layout, and '" + Declared->Name +
             "' has none; use a type such as u64");
    } else if (Instruction.RawData) {
      Refuse("RawData is all the rest of the data, so it is the last argument");
    } else {
      Instruction.Data.push_back(Position);
    }
  }
}

Value FunctionBuilder::viewAccount(const Type &Ty, mlir::Value Record) {
  Value Account{&Ty, create<kernel::RefAtOp>(getIRType(Ty), Record)};
  Account.Holder = Sharing::Shared;
  Storage.Records.insert(Account.IR);
  if (Ty.isExternal())
    Storage.External.insert(Account.IR);
  mark(Effect::Keep, Account.IR);
  return Account;
}

void FunctionBuilder::receiveInstruction(mlir::ValueRange Parts) {
  Inputs.resize(Target.Parameters.size());
  for (const AccountParameter &Account : Target.Accounts) {
    llvm::SaveAndRestore At(Here, Account.Where);
    Value Record = wrap(Type::Address, Parts.front());
    Parts = Parts.drop_front();
    Value &Input =
        AccountInputs.emplace_back(viewAccount(*Account.Ty, Record.IR));
    for (const Object *Marker : Account.Markers)
      if (!Marker->getAttribute("reason")->is(Object::None))
        noteUnchecked(Account.Name + ": " +
                      Marker->getAttribute("spelling")->Data);
    if (!Account.isMutable())
      Storage.ReadOnly[Input.IR] =
          "declare '" + Account.Name + "' as Mut[" + Account.Ty->Name + "]";
    // A program's address is checked, which says all there is to say.
    if (!Account.find("untied") &&
        Account.Ty->Class->getAttribute("ADDRESSES")->getItems().empty())
      Storage.MustBeTied.push_back(
          {Input.IR, Account.Name, Account.Where->Loc, Account.mustSign()});
    if (Account.IsOptional)
      Input = makeOptional(toTruth(addressToInt(Record)), Input);
  }
  if (std::optional<unsigned> Position = Target.findRemaining()) {
    Value Table{
        Types.get(Type::Address),
        create<kernel::OffsetOp>(
            Parts[0], toIR(makeInt(Target.Accounts.size() * AddressSize)))};
    Inputs[*Position] =
        makeItems(Target.Types[*Position],
                  {Table, wrap(Type::Int, create<kernel::ExactOp>(Parts[1]))});
    Parts = Parts.drop_front(2);
  }
  for (unsigned Position : Target.Data)
    Inputs[Position] = receive(*Target.Types[Position], Parts);
  if (Target.RawData)
    Inputs[*Target.RawData] = receive(*Types.get(Type::Bytes), Parts);
  applyConstraints();

  llvm::ArrayRef<Value> Next = AccountInputs;
  for (auto [Input, Declared] : llvm::zip(Inputs, Target.Types))
    if (holdsAccounts(*Declared))
      Input = takeAccounts(*Declared, Next);
}

Value FunctionBuilder::takeAccounts(const Type &Declared,
                                    llvm::ArrayRef<Value> &Accounts) {
  if (!isAccountGroup(Declared))
    return Accounts.consume_front();
  Values Members;
  for (const Type *Element : Declared.Elements)
    Members.push_back(takeAccounts(*Element, Accounts));
  return makeItems(&Declared, Members);
}

Value FunctionBuilder::qualifyRule(const AccountParameter &Account,
                                   const Value &Rule) {
  if (Rule.is(Type::String))
    return makeText(Type::String, qualifyPath(Target, Account, Rule.getText()));
  if (!Rule.is(Type::Tuple))
    return Rule;
  Values Items;
  for (const Value &Item : Rule.Items)
    Items.push_back(qualifyRule(Account, Item));
  return makeItems(Rule.Ty, Items);
}

void FunctionBuilder::applyConstraints() {
  struct Progress {
    size_t Index;
    const AccountParameter &Account;
    Value &Input;
    Value Rules = {};
    /// Of an account that is migrated: itself, and its length before.
    Value Migrated = {}, OldLength = {};
  };
  llvm::SmallVector<Progress, 0> All;
  for (auto [Index, Account] : llvm::enumerate(Target.Accounts))
    All.push_back({Index, Account, AccountInputs[Index]});
  auto ForEachAccount = [&](auto Step) {
    for (Progress &Each : All) {
      llvm::SaveAndRestore At(Here, Each.Account.Where);
      if (!hasFailed())
        Step(Each);
    }
  };
  auto Remember = [&](const Progress &Each, const Value &Bump) {
    Value Rules =
        Unready.contains(Each.Index) || hasFailed()
            ? Each.Rules
            : callLibrary("constraints.settle", {Each.Input, Each.Rules});
    RulesAndBumps[getPayload(Each.Input).IR] = makeTuple({Rules, Bump});
  };
  // `Step` gives a number, and whether the account is ready for use.
  auto Prepare = [&](Progress &Each, llvm::StringRef Step) {
    Value Outcome = callLibrary(Step, {Each.Input, Each.Rules});
    if (hasFailed())
      return Outcome;
    Unready.erase(Each.Index);
    if (Each.Account.takesSteps())
      Each.Input = makeOptional(Outcome.getItem(1), Each.Input);
    return Outcome.getItem(0);
  };

  ForEachAccount([&](Progress &Each) {
    Values Own;
    for (const Object *Marker : Each.Account.Markers)
      if (Value Rule = import(*Marker->getAttribute("rule"));
          !Rule.is(Type::None))
        Own.push_back(qualifyRule(Each.Account, Rule));
    Each.Rules = makeTuple(Own);
    callLibrary("constraints.load", {Each.Input, Each.Rules});
    if (Each.Account.isCreated() || Each.Account.isMigrated())
      Unready.insert(Each.Index);
  });
  // Constraints read the new fields, and the payer may need its bump.
  ForEachAccount([&](Progress &Each) {
    Each.Migrated = Each.Input;
    if (Each.Account.isMigrated())
      Each.OldLength = Prepare(Each, "migrations.convert");
  });
  ForEachAccount([&](Progress &Each) {
    Remember(Each,
             callLibrary("constraints.enforce", {Each.Input, Each.Rules}));
  });
  ForEachAccount([&](Progress &Each) {
    if (Each.Account.isMigrated())
      callLibrary("migrations.fund",
                  {Each.Migrated, Each.Rules, Each.OldLength});
    else if (Each.Account.isCreated())
      Remember(Each, Prepare(Each, "constraints.create"));
  });
  if (Target.findRemaining())
    ForEachAccount([&](Progress &Each) {
      if (!Each.Account.find("may_repeat"))
        callLibrary("constraints.lend",
                    {Each.Account.isMigrated() ? Each.Migrated : Each.Input,
                     makeBool(Each.Account.isMutable())});
    });
}

Value FunctionBuilder::followPath(llvm::StringRef Path, bool IsRead) {
  size_t Index = llvm::find_if(Target.Accounts,
                               [&](const AccountParameter &Account) {
                                 return Account.isRootOf(Path);
                               }) -
                 Target.Accounts.begin();
  llvm::StringRef Name = Path.split('.').first;
  size_t Position = Target.findParameter(Name);
  if (Position == Inputs.size()) {
    std::string Known;
    for (const Parameter &Each : Target.Parameters)
      Known += (Known.empty() ? "; name one of " : ", ") + Each.Name.str();
    return refuse("'" + Name + "' is not a parameter of '" +
                  Target.Function->Name + "'" +
                  advise(Module, "advice.on_name", Name, Known));
  }
  bool IsAccount = Index < Target.Accounts.size();
  if (IsAccount)
    Name = Target.Accounts[Index].Name;
  else if (isAccountGroup(*Target.Types[Position]))
    return refuse("'" + Path + "' is no account of the group '" + Name + "'");
  llvm::StringRef Fields = Path.substr(Name.size() + 1);
  if ((IsRead || !Fields.empty()) && Unready.contains(Index))
    return refuse("'" + Name + "' " +
                  (Target.Accounts[Index].isCreated() ? "does not exist"
                                                      : "is not migrated") +
                  " yet when '" + Path +
                  "' is read; name the account or argument that it comes from");
  Value Result = IsAccount ? AccountInputs[Index] : Inputs[Position];
  if (IsRead)
    return Result;
  auto Unwrap = [&](const Value &Named) {
    if (Named.is(Type::Optional))
      callLibrary("constraints.expect_present", {Named});
    return unwrap(Named);
  };
  for (Result = Unwrap(Result); !Fields.empty();) {
    std::tie(Name, Fields) = Fields.split('.');
    Result = Unwrap(getAttribute(Result, Name));
  }
  return Result;
}
