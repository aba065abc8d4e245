//===- Instructions.cpp - An instruction's parameters ---------------------===//
//
// The dialect finds each account and makes the checks that its class implies.
// The constraints are library code, expanded here before the author's body.
//
//===----------------------------------------------------------------------===//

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
  if (Account.isCreated() && !Account.isMutable())
    Refuse("a new account is changed; declare it as Mut[" + Class + "]");
  if (Account.find("init_in_steps") && !MayBeNone)
    Refuse("this account is None until the last step; declare it as Mut[" +
           Class + "] | None");
  for (const Object *Marker : Account.Markers)
    if (const Object *Needed = Marker->getAttribute("applies_to");
        !Needed->is(Object::None) && !Account.Ty->derivesFrom(*Needed))
      Refuse("'" + Marker->Name + "' does not apply to a " + Class);
}

void frontend::classifyParameters(Callee &Instruction, Reporter &Errors) {
  bool SawRemaining = false;
  for (auto [Position, Each] : llvm::enumerate(Instruction.Parameters)) {
    const Type *Declared = Instruction.Types[Position];
    bool MayBeNone = Declared->is(Type::Optional);
    const Type *Ty = MayBeNone ? Declared->getElement(0) : Declared;
    const Node *Where = Instruction.Arguments[Position];
    AccountParameter Account{
        unsigned(Position),
        Each.Name,
        Where,
        Ty,
        MayBeNone,
        getMarkers(*Instruction.Function->getItems()[Position]->getType())};
    auto Refuse = [&](const llvm::Twine &Message) {
      Errors.error(Where->Loc, Message);
    };

    if (Each.IsOptional)
      Refuse("clients pass every parameter, so it cannot have a default");
    if (Ty->IsAccount) {
      Account.IsOptional &= !Account.find("init_in_steps");
      checkAccount(Account, MayBeNone, Errors);
      Instruction.Accounts.push_back(Account);
    } else if (Account.find("RawData")) {
      if (std::exchange(Instruction.RawData, Position))
        Refuse("RawData is all the rest of the data, so there is only one");
    } else if (!Account.Markers.empty()) {
      Refuse("'" + Account.Markers.front()->Name +
             "' applies to accounts, and '" + Each.Name + "' is an argument");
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
    Value &Input = Inputs[Account.Position] =
        viewAccount(*Account.Ty, Record.IR);
    if (!Account.isMutable())
      Storage.ReadOnly[Input.IR] =
          ("declare '" + Account.Name + "' as Mut[" + Account.Ty->Name + "]")
              .str();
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
}

void FunctionBuilder::applyConstraints() {
  Values Rules, Bumps;
  auto ForEachAccount = [&](auto Step) {
    for (auto [Index, Account] : llvm::enumerate(Target.Accounts)) {
      llvm::SaveAndRestore At(Here, Account.Where);
      if (!hasFailed())
        Step(Index, Account, Inputs[Account.Position]);
    }
  };
  auto Remember = [&](size_t Index, const Value &Input) {
    const Value &Account = Input.is(Type::Optional) ? Input.Items[1] : Input;
    RulesAndBumps[Account.IR] = makeTuple({Rules[Index], Bumps[Index]});
  };

  ForEachAccount([&](size_t, const AccountParameter &Account, Value Input) {
    Values Own;
    for (const Object *Marker : Account.Markers)
      if (Value Rule = import(*Marker->getAttribute("rule"));
          !Rule.is(Type::None))
        Own.push_back(Rule);
    callLibrary("constraints.load",
                {Input, Rules.emplace_back(makeTuple(Own))});
    if (Account.isCreated())
      Unborn.insert(Account.Position);
  });
  ForEachAccount([&](size_t Index, const AccountParameter &, Value Input) {
    Bumps.push_back(callLibrary("constraints.enforce", {Input, Rules[Index]}));
    Remember(Index, Input);
  });
  ForEachAccount([&](size_t Index, const AccountParameter &Account,
                     Value &Input) {
    if (!Account.isCreated())
      return;
    Value Outcome = callLibrary("constraints.create", {Input, Rules[Index]});
    if (hasFailed())
      return;
    Bumps[Index] = Outcome.getItem(0);
    Remember(Index, Input);
    Unborn.erase(Account.Position);
    if (Account.find("init_in_steps"))
      Input = makeOptional(Outcome.getItem(1), Input);
  });
  if (Target.findRemaining())
    ForEachAccount([&](size_t, const AccountParameter &Account, Value Input) {
      if (!Account.find("may_repeat"))
        callLibrary("constraints.lend", {Input, makeBool(Account.isMutable())});
    });
}

Value FunctionBuilder::followPath(llvm::StringRef Path) {
  auto [Name, Fields] = Path.split('.');
  size_t Position = Target.findParameter(Name);
  if (Position == Inputs.size())
    return refuse("'" + Name + "' is not a parameter of '" +
                  Target.Function->Name + "'");
  if (!Fields.empty() && Unborn.contains(Position))
    return refuse("'" + Name + "' does not exist yet when '" + Path +
                  "' is read; name the account or argument that it comes from");
  Value Result = unwrap(Inputs[Position]);
  while (!Fields.empty()) {
    std::tie(Name, Fields) = Fields.split('.');
    Result = unwrap(getAttribute(Result, Name));
  }
  return Result;
}
