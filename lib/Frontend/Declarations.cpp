//===- Declarations.cpp - The ops that describe a program -----------------===//

#include "ModuleBuilder.h"
#include "llvm/Support/Path.h"

using namespace sbf;
using namespace sbf::frontend;
using mlir::Attribute;
using mlir::NamedAttrList;

namespace {

/// Names that must stay distinct once clients have written them in camelCase.
class ClientNames {
public:
  explicit ClientNames(Reporter &Errors) : Errors(Errors) {}

  void add(llvm::StringRef Name, mlir::Location Loc) {
    std::string Camel = llvm::convertToCamelFromSnakeCase(Name.trim('_'));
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
  void checkNames(const Type &Ty);
  void declareInstruction(const Callee &Instruction);
  void declareAccount(const Callee &Instruction,
                      const AccountParameter &Account);
  void declareChecks(const AccountParameter &Account, NamedAttrList &Checks);
  mlir::DictionaryAttr describeAccount(const Callee &Instruction,
                                       const AccountParameter &Account);
  Attribute describeSeed(const Callee &Instruction, const Object &Seed);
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
  ClientNames Names(Module.Errors);
  for (const Callee *Instruction : Instructions) {
    Names.add(Instruction->Function->Name, Instruction->Definition->Loc);
    declareInstruction(*Instruction);
  }
}

void Declarer::checkNames(const Type &Ty) {
  if (!Named.insert(&Ty).second)
    return;
  for (const Type *Element :
       llvm::drop_begin(Ty.Elements, Ty.countHiddenFields()))
    checkNames(*Element);
  if (!Ty.is(Type::Struct) && !Ty.is(Type::Enum))
    return;
  const Node *Definition = Ty.Class->getDefinition();
  mlir::Location Where = Definition ? Definition->Loc : Loc;
  TypeNames.add(Ty.Name, Where);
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
    if (Ty.is(Type::Struct))
      Op::create(Builder, Definition ? Definition->Start : Loc,
                 Class->getAttribute("_DISCRIMINATOR")->Data,
                 llvm::cast<kernel::StructType>(Ty.getDataLayout()),
                 describeDocs(*Class).getDictionary(&Module.Context));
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
    if (Other.Position < Account.Position && mustDiffer(Other, Account))
      Others.push_back(Index);
  if (!Others.empty())
    Checks.append("distinct_from", Builder.getDenseI32ArrayAttr(Others));
  if (!Account.isCreated())
    declareChecks(Account, Checks);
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
  Checks.append("owners", Builder.getStrArrayAttr({Owner.Data}));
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
                                 const Object &Seed) {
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
  auto [Root, Fields] = llvm::StringRef(Seed.Data).split('.');
  for (const AccountParameter &Account : Instruction.Accounts) {
    if (IsPath ? Account.Name != Root : !Account.Ty->derivesFrom(Seed))
      continue;
    bool IsKey = Fields.empty() || Fields == "key";
    Entry.append("path",
                 Builder.getStringAttr(IsKey ? Account.Name : Seed.Data));
    if (!IsKey)
      Entry.append("account", Builder.getStringAttr(Account.Ty->Name));
    return Finish("account");
  }
  if (!IsPath)
    return describeSeed(Instruction,
                        *Seed.getAttribute("ADDRESSES")->getItems()[0]);
  Entry.append("path", Builder.getStringAttr(Seed.Data));
  return Finish("arg");
}

mlir::DictionaryAttr
Declarer::describeAccount(const Callee &Instruction,
                          const AccountParameter &Account) {
  NamedAttrList Entry;
  for (const Object *Marker : Account.Markers) {
    if (const Object *Key = Marker->getAttribute("address");
        Key->is(Object::Pubkey))
      Entry.set("address", Builder.getStringAttr(Key->Name));
    llvm::SmallVector<Attribute> Seeds;
    for (const Object *Seed : Marker->getAttribute("seeds")->getItems())
      Seeds.push_back(describeSeed(Instruction, *Seed));
    if (Seeds.empty())
      continue;
    NamedAttrList Derivation;
    Derivation.append("seeds", Builder.getArrayAttr(Seeds));
    if (const Object *Owner = Marker->getAttribute("program");
        !Owner->is(Object::None))
      Derivation.append("program", describeSeed(Instruction, *Owner));
    Entry.set("pda", Derivation.getDictionary(&Module.Context));
  }

  llvm::SmallVector<llvm::StringRef> Holders;
  for (const AccountParameter &Holder : Instruction.Accounts)
    for (const Object *Marker : Holder.Markers)
      for (const Object *Related :
           Marker->getAttribute("relations")->getItems())
        if (Related->Data == Account.Name && !Holder.isCreated())
          Holders.push_back(Holder.Name);
  if (!Holders.empty())
    Entry.set("relations", Builder.getStrArrayAttr(Holders));
  return Entry.getDictionary(&Module.Context);
}

void frontend::declareProgram(ModuleBuilder &Module, mlir::ModuleOp Parent,
                              llvm::ArrayRef<const Callee *> Instructions) {
  Declarer(Module, Parent).declare(Instructions);
}
