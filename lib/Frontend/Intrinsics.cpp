//===- Intrinsics.cpp - What the standard library asks of the compiler ----===//
//
// sbf/intrinsics.py describes each. Only the library can call them, so the
// number of their arguments is right, but the values may be an author's.
//
//===----------------------------------------------------------------------===//

#include "FunctionBuilder.h"

using namespace sbf;
using namespace sbf::frontend;

static bool isInstance(const Value &V, const Object &Class) {
  if (!Class.is(Object::Builtin))
    return V.Ty->derivesFrom(Class);
  if (Class.Name == "int")
    return V.Ty->isInteger();
  if (Class.Name == "list")
    return V.is(Type::Vector) || V.is(Type::Array) || V.is(Type::List);
  return Class.Name == "str" ? V.isText() : V.is(Type::Bytes);
}

namespace {
enum class Operand { Any, Name, Class, Account, Record, Bytes };
} // namespace

void FunctionBuilder::checkOperands(llvm::StringRef Intrinsic,
                                    const Values &Given) {
  using Kinds = llvm::SmallVector<Operand, 2>;
  Kinds Expected =
      llvm::StringSwitch<Kinds>(Intrinsic)
          .Case("sbf.parameter", {Operand::Name})
          .Case("getattr", {Operand::Any, Operand::Name})
          .Case("type", {Operand::Record})
          .Case("sbf.cast_account", {Operand::Class, Operand::Account})
          .Cases({"sbf.mark_tied", "sbf.mark_changed", "sbf.mark_closed",
                  "sbf.rules_and_bump"},
                 {Operand::Account})
          .Case("sbf.at_build_time", Kinds(Given.size(), Operand::Bytes))
          .Default({});
  for (auto [Kind, V] : llvm::zip(Expected, Given)) {
    auto Require = [&, &V = V](bool Holds, const char *What) {
      if (!Holds)
        refuse(llvm::Twine("expected ") + What + ", but this is " +
               describe(V));
    };
    if (Kind == Operand::Name)
      Require(V.is(Type::String), "the name of a parameter");
    else if (Kind == Operand::Class)
      Require(V.is(Type::Static), "a class");
    else if (Kind == Operand::Account)
      Require(getPayload(V).Ty->IsAccount, "an account");
    else if (Kind == Operand::Record)
      Require(V.Ty->Class, "a struct");
    else if (Kind == Operand::Bytes && &V != Given.begin())
      Require(V.is(Type::Bytes), "bytes");
  }
}

/// Python's own reflection, which here is answered at build time.
std::optional<Value> FunctionBuilder::callReflection(llvm::StringRef Name,
                                                     const Values &Given) {
  if (Name == "isinstance")
    return makeBool(isInstance(Given[0], *Given[1].Host));
  if (Name == "getattr")
    return getAttribute(Given[0], Given[1].getText());
  if (Name == "math.gcd" && Given[0].IsConstant && Given[1].IsConstant) {
    llvm::APSInt A = *Given[0].getNumber(), B = *Given[1].getNumber();
    unsigned Width = std::max(A.getBitWidth(), B.getBitWidth());
    return makeInt(llvm::APSInt(llvm::APIntOps::GreatestCommonDivisor(
        A.extend(Width).abs(), B.extend(Width).abs())));
  }
  const Object *Class = Given.empty() ? nullptr : Given[0].Ty->Class;
  if (Name == "hasattr" && Given[0].is(Type::Static))
    Class = Given[0].Host;
  if (Name == "hasattr")
    return makeBool(Class && (Given[0].Ty->findField(Given[1].getText()) ||
                              Class->getAttribute(Given[1].getText())));
  if (Name == "type")
    return import(*Class);
  return std::nullopt;
}

std::optional<Value> FunctionBuilder::callIntrinsic(llvm::StringRef Name,
                                                    const Values &Given) {
  if (Name == "refuse") {
    std::string Message;
    for (const Value &Part : Given)
      Message += Part.getText();
    return refuse(Message);
  }
  if (Name == "is_constant")
    return makeBool(Given[0].IsConstant);
  if (Name == "at_build_time") {
    llvm::SmallVector<llvm::StringRef> Texts;
    for (const Value &Input : llvm::drop_begin(Given))
      Texts.push_back(Input.getText());
    return import(Given[0].Host->call(Texts));
  }
  if (Name == "assemble")
    return makeItems(Types.resolve(*Given[0].Host, locate().Loc),
                     llvm::ArrayRef(Given).drop_front());
  if (Name == "shared")
    return getShared(Given[0], Given.size() > 1 ? Given[1].IR : nullptr);
  if (Name == "scratch") {
    const Type &Ty = *toStorageType(Given[0]);
    mlir::Value Ref = allocate(Ty);
    mark(Effect::Create, Ref);
    // A scalar would be read before it is written.
    return Ty.isMutable() || (Ty.is(Type::Bytes) && Ty.Length)
               ? load(Ref, Ty, Sharing::Fresh)
               : wrapBytes(create<kernel::BytesViewOp>(Ref), std::nullopt);
  }
  if (Name == "stored_bytes")
    return getStoredBytes(Given[0]);
  if (Name == "has_fixed_size")
    return makeBool(Given[0].Ty->getFixedSize().has_value());
  if (Name == "validate_data") {
    create<kernel::ValidateOp>(toIR(Given[1]), Given[0].Ty->getDataLayout(),
                               Module.getError(*Given[2].Host, locate().Loc));
    return makeNone();
  }
  if (Name == "decode") {
    const Type &Ty = *toStorageType(Given[0]);
    create<kernel::ValidateOp>(toIR(Given[1]), Ty.Storage,
                               Module.getError(*Given[2].Host, locate().Loc));
    mlir::Value Ref =
        create<kernel::RefAtOp>(kernel::RefType::get(Ty.Storage),
                                create<kernel::AddressOfOp>(toIR(Given[1])));
    return detach(load(Ref, Ty, Sharing::Shared));
  }
  if (Name == "cast_account") {
    const Type &Ty = *Types.resolve(*Given[0].Host, locate().Loc);
    if (!Ty.IsAccount)
      return refuse("an account can be cast only to a class of account");
    if (Given[0].Host->is(Object::AnnotatedType))
      return refuse("give the class alone; use load_mut to change the account, "
                    "and make other checks with require");
    Value Account = viewAccount(Ty, create<kernel::AddressOfOp>(Given[1].IR));
    if (*Given[2].getNumber() == 0)
      Storage.ReadOnly[Account.IR] = "cast it with load_mut";
    return Account;
  }
  std::optional<Effect::Category> Kind =
      llvm::StringSwitch<std::optional<Effect::Category>>(Name)
          .Case("mark_tied", Effect::Tie)
          .Case("mark_changed", Effect::Lend)
          .Case("mark_closed", Effect::Close)
          .Default(std::nullopt);
  if (!Kind)
    return callProgramIntrinsic(Name, Given);
  mark(*Kind, toIR(unwrap(Given[0])));
  return makeNone();
}

Value FunctionBuilder::getShared(const Value &Initial, mlir::Value Subject) {
  auto [Known, IsNew] = SharedValues.try_emplace({Initial.Ty, Subject});
  if (IsNew) {
    mlir::OpBuilder::InsertionGuard Guard(Builder);
    Builder.setInsertionPointToStart(
        &Builder.getInsertionBlock()->getParent()->front());
    Known->second = copy(Initial);
  }
  return Known->second;
}

void FunctionBuilder::finishShared() {
  // A copy, since the library may add to them.
  for (const Value &Each :
       llvm::to_vector(llvm::make_second_range(SharedValues)))
    callSpecial("finish", Each);
}

Value FunctionBuilder::getStoredBytes(const Value &V) {
  if (V.Ty->isMutable() && V.Ty->Storage)
    return wrapBytes(create<kernel::BytesViewOp>(toIR(V)),
                     V.Ty->getFixedSize());
  if (V.is(Type::Bool) || V.is(Type::Enum) ||
      (V.is(Type::Tuple) && V.Ty->Storage))
    return encodeAs(*V.Ty, V);
  auto Exact = V.IR ? V.IR.getDefiningOp<kernel::ExactOp>() : nullptr;
  if (!Exact)
    return refuse("a seed is a key, bytes, text, or a value of a fixed size "
                  "that is no float and cannot be None");
  mlir::Type Declared = Exact.getInput().getType();
  return encodeAs(*Types.getInteger(Declared.getIntOrFloatBitWidth(),
                                    Declared.isSignedInteger()),
                  V);
}

std::optional<Value>
FunctionBuilder::callProgramIntrinsic(llvm::StringRef Name,
                                      const Values &Given) {
  if (Name == "this_program" && !Module.Input.Contract)
    return refuse("this needs a Program");
  if (Name == "this_program")
    return import(*Module.Input.Contract->getAttribute("address"));
  if (Name == "longest_discriminator")
    return import(*Module.Input.Contract->getAttribute(Name));
  if (Name == "parameter")
    return followPath(Given[0].getText());
  if (Name == "related_field") {
    llvm::StringRef Path = Given[1].getText();
    return getAttribute(Given[0], Path.substr(Path.rfind('.') + 1));
  }
  if (Name == "run_migration")
    return runMigration(Given[0]);

  if (Name == "account_types") {
    if (!Target.isInstruction())
      return makeNone();
    Values Classes;
    for (const AccountParameter &Account : Target.Accounts)
      Classes.push_back(import(*Account.Ty->Class));
    return makeTuple(Classes);
  }
  if (Name == "account_of_type") {
    for (auto [Account, Input] : llvm::zip(Target.Accounts, AccountInputs))
      if (Account.Ty->derivesFrom(*Given[0].Host))
        return unwrap(Input);
    return refuse("the instruction needs an account of type " +
                  Given[0].Host->Name + " for this; add such a parameter");
  }
  if (Name != "rules_and_bump")
    return std::nullopt;
  auto Known = RulesAndBumps.find(Given[0].IR);
  return Known != RulesAndBumps.end() ? Known->second
                                      : makeTuple({makeTuple({}), makeInt(0)});
}
