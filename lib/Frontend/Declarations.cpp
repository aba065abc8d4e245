//===- Declarations.cpp - The ops that describe a program -----------------===//

#include "ModuleBuilder.h"
#include "llvm/Support/Path.h"

using namespace sbf;
using namespace sbf::frontend;
using mlir::Attribute;
using mlir::NamedAttrList;

constexpr uint64_t MaxAccountSize = 10 << 20;

namespace {

/// Names that must stay distinct once clients have written them in camelCase.
class ClientNames {
public:
  explicit ClientNames(Reporter &Errors) : Errors(Errors) {}

  void add(llvm::StringRef Name, mlir::Location Loc) {
    std::string Camel = Name.trim('_').str();
    llvm::replace(Camel, '.', '_');
    Camel = llvm::convertToCamelFromSnakeCase(Camel);
    llvm::erase(Camel, '_');
    if (!Camel.empty())
      Camel.front() = llvm::toLower(Camel.front());
    if (auto [Known, IsNew] = Taken.try_emplace(Camel, Name); !IsNew)
      Errors.error(Loc, "clients would know both '" + Known->second +
                            "' and '" + Name + "' as '" + Camel +
                            "'; rename one");
  }

private:
  Reporter &Errors;
  llvm::StringMap<llvm::StringRef> Taken;
};

class Declarer {
public:
  Declarer(ModuleBuilder &Module, mlir::ModuleOp Parent)
      : Module(Module), Contract(*Module.Input.Contract), Loc(Parent.getLoc()),
        Builder(mlir::OpBuilder::atBlockEnd(Parent.getBody())),
        TypeNames(Module.Errors) {}

  void declare(llvm::ArrayRef<const Callee *> Instructions);

private:
  template <typename Op>
  void declareTypes(llvm::StringRef List);
  /// The name of a variant has to differ only from its `Siblings`.
  void checkNames(const Type &Ty, ClientNames *Siblings = nullptr);
  void checkMigrations(llvm::ArrayRef<const Callee *> Instructions);
  void describeStorage(const Type &Account, NamedAttrList &Entry);
  void declareInstruction(const Callee &Instruction);
  void declareAccount(const Callee &Instruction,
                      const AccountParameter &Account);
  void declareChecks(const AccountParameter &Account, NamedAttrList &Checks);
  mlir::DictionaryAttr describeAccount(const Callee &Instruction,
                                       const AccountParameter &Account);
  /// Clears `IsLocal` if the seed lies outside the group of `Derived`.
  Attribute describeSeed(const Callee &Instruction,
                         const AccountParameter &Derived, const Object &Seed,
                         bool &IsLocal);
  NamedAttrList describeDocs(const Object &Owner);

  ModuleBuilder &Module;
  const Object &Contract;
  mlir::Location Loc;
  mlir::OpBuilder Builder;
  ClientNames TypeNames;
  llvm::DenseSet<const Type *> Named;
};

} // namespace

void Declarer::declare(llvm::ArrayRef<const Callee *> Instructions) {
  llvm::SmallVector<Attribute> Errors;
  for (const Object *Class : Module.Input.Errors)
    Errors.push_back(Module.getError(*Class, Loc));
  NamedAttrList Replaced;
  for (const Object *Pair :
       Contract.getAttribute("replaced_errors")->getItems())
    if (kernel::ErrorAttr Error = Module.getError(*Pair->getItems()[0], Loc);
        Error && kernel::symbolizeInputError(Pair->getItems()[0]->Name))
      Replaced.append(Pair->getItems()[0]->Name, Error);
  if (Module.Errors.hasFailed())
    return;

  llvm::StringRef Name = Contract.getAttribute("name")->Data;
  NamedAttrList Idl;
  Idl.append("version",
             Builder.getStringAttr(Contract.getAttribute("version")->Data));
  auto Program = kernel::ProgramOp::create(
      Builder, Loc,
      Name.empty() ? llvm::sys::path::stem(Module.Input.File) : Name,
      Contract.getAttribute("address")->Data,
      Contract.getAttribute("unchecked_address")->Number == 0,
      Contract.getAttribute("log_error_names")->Number == 0,
      Builder.getArrayAttr(Errors), Replaced.getDictionary(&Module.Context),
      Idl.getDictionary(&Module.Context));
  Builder.createBlock(&Program.getContents());
  declareTypes<kernel::AccountTypeOp>("accounts");
  declareTypes<kernel::EventOp>("events");
  checkMigrations(Instructions);
  checkSeeds(Instructions, Module.Errors);
  ClientNames Names(Module.Errors);
  for (const Callee *Instruction : Instructions) {
    Names.add(Instruction->Function->Name, Instruction->Definition->Loc);
    declareInstruction(*Instruction);
  }
}

void Declarer::checkNames(const Type &Ty, ClientNames *Siblings) {
  if (!Siblings && !Named.insert(&Ty).second)
    return;
  if (Ty.is(Type::Union)) {
    TypeNames.add(Ty.Name, Loc);
    ClientNames Variants(Module.Errors);
    for (const Type *Variant : Ty.Elements)
      checkNames(*Variant, &Variants);
    return;
  }
  for (const Type *Element :
       llvm::drop_begin(Ty.Elements, Ty.countHiddenFields()))
    checkNames(*Element);
  if (!Ty.is(Type::Struct) && !Ty.is(Type::Enum))
    return;
  const Node *Definition = Ty.Class->getDefinition();
  mlir::Location Where = Definition ? Definition->Loc : Loc;
  (Siblings ? *Siblings : TypeNames).add(Ty.Name, Where);
  ClientNames Members(Module.Errors);
  for (const Object *Member :
       Ty.Class->getItems().drop_front(Ty.countHiddenFields()))
    Members.add(Member->Name, Where);
}

template <typename Op>
void Declarer::declareTypes(llvm::StringRef List) {
  for (const Object *Class : Contract.getAttribute(List)->getItems()) {
    const Node *Definition = Class->getDefinition();
    const Type &Ty =
        *Module.Types.resolve(*Class, Definition ? Definition->Loc : Loc);
    checkNames(Ty);
    NamedAttrList Entry = describeDocs(*Class);
    if (Ty.IsAccount) {
      describeStorage(Ty, Entry);
      uint64_t Size = Class->getAttribute("_DISCRIMINATOR")->Data.size() +
                      kernel::getSize(Ty.getDataLayout());
      if (Size > MaxAccountSize)
        Module.Errors.error(Definition ? Definition->Loc : Loc,
                            "'" + Ty.Name + "' takes " + llvm::Twine(Size) +
                                " bytes, and an account has at most 10 MiB; "
                                "spread it over several");
    }
    if (Ty.is(Type::Struct))
      Op::create(Builder, Definition ? Definition->Start : Loc,
                 Class->getAttribute("_DISCRIMINATOR")->Data,
                 llvm::cast<kernel::StructType>(Ty.getDataLayout()),
                 Entry.getDictionary(&Module.Context));
  }
}

/// Adds the capacity of each list and string in `Ty`, with its path. That is no
/// key, since Anchor's client takes whatever is under "name" for a string.
static void addCapacities(const Type &Ty, const std::string &Path,
                          mlir::Builder &Builder,
                          llvm::SmallVector<Attribute> &Capacities) {
  if (Ty.Capacity && !Ty.is(Type::Optional))
    Capacities.push_back(
        Builder.getArrayAttr({Builder.getStringAttr(Path),
                              Builder.getI64IntegerAttr(*Ty.Capacity)}));
  for (auto [Position, Element] : llvm::enumerate(Ty.Elements))
    if (!Element->getFixedSize())
      addCapacities(*Element,
                    (Path.empty() ? "" : Path + ".") +
                        (Ty.is(Type::Struct)
                             ? Ty.Class->getItems()[Position]->Name
                             : std::to_string(Position)),
                    Builder, Capacities);
}

/// What a later build must know to stay compatible, and Anchor's IDL leaves
/// out.
void Declarer::describeStorage(const Type &Account, NamedAttrList &Entry) {
  if (const Object *Next = Account.Class->getAttribute("_NEXT");
      !Next->is(Object::None))
    Entry.append("migrates_to", Builder.getStringAttr(Next->Name));
  if (Account.getFixedSize())
    return;
  llvm::SmallVector<Attribute> Capacities;
  addCapacities(Account, "", Builder, Capacities);
  Entry.append("capacities", Builder.getArrayAttr(Capacities));
  Entry.append("space", Builder.getI64IntegerAttr(
                            kernel::getSize(Account.getDataLayout())));
}

void Declarer::checkMigrations(llvm::ArrayRef<const Callee *> Instructions) {
  llvm::DenseSet<const Object *> Migrated;
  for (const Callee *Instruction : Instructions)
    for (const AccountParameter &Account : Instruction->Accounts)
      if (Account.isMigrated())
        Migrated.insert_range(
            Account.Ty->Class->getAttribute("_EARLIER")->getItems());
  for (const Object *Class : Contract.getAttribute("accounts")->getItems()) {
    const Object *Next = Class->getAttribute("_NEXT");
    if (!Next->is(Object::None) && !Migrated.contains(Class))
      Module.Errors.error(
          Class->getDefinition() ? Class->getDefinition()->Loc : Loc,
          "no instruction migrates a '" + Class->Name +
              "', so such accounts would be stuck; take one as Annotated[Mut[" +
              Next->Name + "], migrate(payer=...)]");
  }
}

NamedAttrList Declarer::describeDocs(const Object &Owner) {
  NamedAttrList Entry;
  llvm::SmallVector<llvm::StringRef> Lines;
  llvm::StringRef(Owner.getAttribute("__doc__")->Data)
      .trim()
      .split(Lines, '\n');
  for (llvm::StringRef &Line : Lines)
    Line = Line.trim();
  if (!Lines.front().empty())
    Entry.append("docs", Builder.getStrArrayAttr(Lines));
  return Entry;
}

void Declarer::declareInstruction(const Callee &Instruction) {
  mlir::OpBuilder::InsertionGuard Guard(Builder);
  const Object &Function = *Instruction.Function;
  kernel::FuncOp Handler = Instruction.Op;
  auto Op = kernel::InstructionOp::create(
      Builder, Handler.getLoc(), Function.getAttribute("__name__")->Data,
      Function.getAttribute("_DISCRIMINATOR")->Data, Handler.getName(),
      Instruction.findRemaining().has_value(), /*takes_program_id=*/false,
      Instruction.RawData.has_value(), Function.Data == "fallback",
      describeDocs(Function).getDictionary(&Module.Context));
  Builder.createBlock(&Op.getAccounts());
  // Codama joins a group's name to those of its accounts.
  ClientNames Accounts(Module.Errors), Arguments(Module.Errors);
  for (const AccountParameter &Account : Instruction.Accounts) {
    Accounts.add(Account.Name, Account.Where->Loc);
    declareAccount(Instruction, Account);
  }
  for (unsigned Position : Instruction.Data) {
    Arguments.add(Instruction.Parameters[Position].Name,
                  Instruction.Arguments[Position]->Loc);
    checkNames(*Instruction.Types[Position]);
  }
  checkNames(*Instruction.Result);
}

/// Whether a write to one could change what the other is trusted to hold.
static bool mustDiffer(const AccountParameter &A, const AccountParameter &B) {
  if (A.find("may_repeat") || B.find("may_repeat"))
    return false;
  return (A.isMutable() && (B.isMutable() || B.isTyped())) ||
         (B.isMutable() && A.isTyped());
}

void Declarer::declareAccount(const Callee &Instruction,
                              const AccountParameter &Account) {
  NamedAttrList Checks;
  Checks.append("name", Builder.getStringAttr(Account.Name));
  for (auto [Flag, IsSet] : {std::pair("signer", Account.mustSign()),
                             {"writable", Account.isMutable()},
                             {"optional", Account.IsOptional}})
    if (IsSet)
      Checks.append(Flag, Builder.getUnitAttr());
  llvm::SmallVector<int32_t> Others;
  for (auto [Index, Other] : llvm::enumerate(Instruction.Accounts))
    if (&Other < &Account && mustDiffer(Other, Account))
      Others.push_back(Index);
  if (!Others.empty())
    Checks.append("distinct_from", Builder.getDenseI32ArrayAttr(Others));
  if (!Account.isCreated())
    declareChecks(Account, Checks);
  llvm::SmallVector<llvm::StringRef> Constraints;
  for (const Object *Marker : Account.Markers)
    if (!Marker->getAttribute("rule")->is(Object::None))
      Constraints.push_back(Marker->getAttribute("spelling")->Data);
  if (!Constraints.empty())
    Checks.append("constraints", Builder.getStrArrayAttr(Constraints));
  Checks.append("idl", describeAccount(Instruction, Account));
  kernel::AccountOp::create(Builder, Account.Where->Start, mlir::TypeRange(),
                            mlir::ValueRange(), Checks.getAttrs());
}

/// What `Account._check` does for an account that is cast at run time.
void Declarer::declareChecks(const AccountParameter &Account,
                             NamedAttrList &Checks) {
  const Object &Class = *Account.Ty->Class;
  llvm::SmallVector<llvm::StringRef> Addresses;
  for (const Object *Address : Class.getAttribute("ADDRESSES")->getItems())
    Addresses.push_back(Address->Data);
  if (!Addresses.empty()) {
    Checks.append("program", Builder.getUnitAttr());
    Checks.append("addresses", Builder.getStrArrayAttr(Addresses));
  }
  const Object &Owner = *Class.getAttribute("_OWNER");
  if (Owner.is(Object::None))
    return;
  llvm::SmallVector<llvm::StringRef> Owners = {Owner.Data}, Earlier;
  for (const Object *Other : Class.getAttribute("_OTHER_OWNERS")->getItems())
    Owners.push_back(Other->Data);
  Checks.append("owners", Builder.getStrArrayAttr(Owners));
  if (Account.isMigrated())
    return;
  for (const Object *Version : Class.getAttribute("_EARLIER")->getItems())
    Earlier.push_back(Version->getAttribute("_DISCRIMINATOR")->Data);
  if (!Earlier.empty())
    Checks.append("earlier", Builder.getStrArrayAttr(Earlier));
  const std::string &Tag = Class.getAttribute("_DISCRIMINATOR")->Data;
  if (!Tag.empty())
    Checks.append("discriminator", Builder.getStringAttr(Tag));
  // Another program's account need not have room to grow.
  if (!Account.Ty->getFixedSize() && Account.Ty->isExternal())
    return;
  Checks.append("size",
                Builder.getI32IntegerAttr(
                    Tag.size() + kernel::getSize(Account.Ty->getDataLayout())));
  if (Class.getAttribute("_MAY_BE_LONGER")->Number != 0)
    Checks.append("may_be_longer", Builder.getUnitAttr());
}

Attribute Declarer::describeSeed(const Callee &Instruction,
                                 const AccountParameter &Derived,
                                 const Object &Seed, bool &IsLocal) {
  if (Seed.is(Object::Builtin) && Seed.Name == "sbf.this_program")
    return describeSeed(Instruction, Derived, *Contract.getAttribute("address"),
                        IsLocal);
  NamedAttrList Entry;
  auto Finish = [&](llvm::StringRef Kind) {
    Entry.append("kind", Builder.getStringAttr(Kind));
    return Entry.getDictionary(&Module.Context);
  };
  if (Seed.is(Object::Bytes) || Seed.is(Object::Pubkey)) {
    llvm::SmallVector<int64_t> Bytes(llvm::StringRef(Seed.Data).bytes());
    Entry.append("value", Builder.getI64ArrayAttr(Bytes));
    return Finish("const");
  }
  // A class stands for the instruction's account of that class.
  bool IsPath = Seed.is(Object::String);
  std::string Path = qualifyPath(Instruction, Derived, Seed.Data);
  for (const AccountParameter &Account : Instruction.Accounts) {
    if (IsPath ? !Account.isRootOf(Path) : !Account.Ty->derivesFrom(Seed))
      continue;
    bool IsKey =
        !IsPath || Path == Account.Name || Path == Account.Name + ".key";
    IsLocal &= Account.getGroup() == Derived.getGroup();
    llvm::StringRef Written = IsKey ? Account.Name : Path;
    if (IsLocal)
      Written.consume_front(Derived.getGroup());
    Entry.append("path", Builder.getStringAttr(Written));
    if (!IsKey)
      Entry.append("account", Builder.getStringAttr(Account.Ty->Name));
    return Finish("account");
  }
  if (!IsPath)
    return describeSeed(Instruction, Derived,
                        *Seed.getAttribute("ADDRESSES")->getItems()[0],
                        IsLocal);
  Entry.append("path", Builder.getStringAttr(Seed.Data));
  return Finish("arg");
}

/// Anchor's paths cannot leave a group. One that does is written in full, under
/// a key that Anchor's clients ignore.
mlir::DictionaryAttr
Declarer::describeAccount(const Callee &Instruction,
                          const AccountParameter &Account) {
  NamedAttrList Entry;
  for (const Object *Marker : Account.Markers) {
    if (const Object *Key = Marker->getAttribute("address");
        Key->is(Object::Pubkey))
      Entry.set("address", Builder.getStringAttr(Key->Name));
    llvm::ArrayRef<const Object *> Parts =
        Marker->getAttribute("seeds")->getItems();
    if (Parts.empty())
      continue;
    bool IsLocal = true;
    auto Derive = [&] {
      llvm::SmallVector<Attribute> Seeds;
      for (const Object *Seed : Parts)
        Seeds.push_back(describeSeed(Instruction, Account, *Seed, IsLocal));
      NamedAttrList Derivation;
      Derivation.append("seeds", Builder.getArrayAttr(Seeds));
      if (const Object *Owner = Marker->getAttribute("program");
          !Owner->is(Object::None))
        Derivation.append("program",
                          describeSeed(Instruction, Account, *Owner, IsLocal));
      return Derivation.getDictionary(&Module.Context);
    };
    Attribute Local = Derive();
    Entry.set(IsLocal ? "pda" : "qualified_pda", IsLocal ? Local : Derive());
  }

  llvm::SmallVector<llvm::StringRef> Near, Far;
  for (const AccountParameter &Holder : Instruction.Accounts)
    for (const Object *Marker : Holder.Markers)
      for (const Object *Related :
           Marker->getAttribute("relations")->getItems()) {
        // Clients cannot decode an account that is yet to be migrated.
        if (qualifyPath(Instruction, Holder, Related->Data) != Account.Name ||
            Holder.isCreated() || Holder.isMigrated())
          continue;
        if (Holder.getGroup() == Account.getGroup())
          Near.push_back(llvm::StringRef(Holder.Name)
                             .drop_front(Holder.getGroup().size()));
        else
          Far.push_back(Holder.Name);
      }
  if (!Near.empty())
    Entry.set("relations", Builder.getStrArrayAttr(Near));
  if (!Far.empty())
    Entry.set("qualified_relations", Builder.getStrArrayAttr(Far));
  return Entry.getDictionary(&Module.Context);
}

void frontend::declareProgram(ModuleBuilder &Module, mlir::ModuleOp Parent,
                              llvm::ArrayRef<const Callee *> Instructions) {
  Declarer(Module, Parent).declare(Instructions);
}
