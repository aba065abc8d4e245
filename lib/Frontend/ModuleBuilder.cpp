//===- ModuleBuilder.cpp - Finds and declares a program's functions -------===//

#include "ModuleBuilder.h"

#include "Dialect/Kernel/IR/Grids.h"
#include "Dialect/Kernel/Transforms/Passes.h"
#include "Dialect/SBF/IR/SBFOps.h"
#include "FunctionBuilder.h"

using namespace sbf;
using namespace sbf::frontend;

constexpr llvm::StringLiteral EntrySymbol = "entrypoint";

/// The most that a transaction can pass in, and that can be returned.
constexpr uint64_t MaxArgumentText = 10'240, MaxResultText = 1'020;

size_t Callee::findParameter(llvm::StringRef Name) const {
  return llvm::find_if(
             Parameters,
             [&](const Parameter &Each) { return Each.Name == Name; }) -
         Parameters.begin();
}

std::optional<unsigned> Callee::findRemaining() const {
  for (auto [Position, Declared] : llvm::enumerate(Types))
    if (Declared->is(Type::Accounts))
      return Position;
  return std::nullopt;
}

static bool isEntrypoint(const Object *Function) {
  return Function->Data == "entrypoint";
}

ModuleBuilder::ModuleBuilder(mlir::MLIRContext &Context, const Program &Input)
    : Context(Context), Input(Input), Types(Context, Errors, Input.DataLayout),
      Module(mlir::ModuleOp::create(
          mlir::FileLineColLoc::get(&Context, Input.File, 1, 1))) {
  llvm::copy_if(
      Input.Errors, std::back_inserter(OwnErrors),
      [](const Object *Class) { return !Class->getAttribute("code"); });
  Symbols.insert(EntrySymbol);
  Symbols.insert(Input.EntryName);
}

std::vector<const Object *> ModuleBuilder::chooseRoots() {
  auto Locate = [&](const Object *Function) {
    const Node *Definition = Function->getDefinition();
    return Definition ? Definition->Loc : Module->getLoc();
  };
  if (Input.IsOffChain)
    return {};
  if (Input.Entry) {
    if (isEntrypoint(Input.Entry))
      Errors.error(Locate(Input.Entry),
                   "'" + Input.EntryName +
                       "' is already a program's @entrypoint; build the file "
                       "without --entry");
    if (isInstruction(*Input.Entry))
      Errors.error(Locate(Input.Entry),
                   "'" + Input.EntryName +
                       "' is an instruction; build the file without --entry, "
                       "and call it in a test with a Client");
    return {Input.Entry};
  }
  std::vector<const Object *> Entrypoints;
  llvm::copy_if(Input.Kernels, std::back_inserter(Entrypoints), isEntrypoint);
  if (Entrypoints.size() > 1)
    Errors.error(Locate(Entrypoints[1]), "a program has only one @entrypoint",
                 Locate(Entrypoints[0]), "the other one is here");
  if (!Input.Contract)
    return Entrypoints.empty() && !Input.ExportsAll ? Input.Kernels
                                                    : Entrypoints;
  if (!Entrypoints.empty())
    Errors.error(
        Locate(Entrypoints[0]),
        "a Program has an entry point of its own; remove one of the two");
  llvm::ArrayRef<const Object *> Instructions =
      Input.Contract->getAttribute("instructions")->getItems();
  if (Instructions.empty())
    Errors.error(Module->getLoc(), "the program has no instructions; write "
                                   "@program.instruction above a function");
  return Instructions;
}

static void embed(mlir::ModuleOp Module, llvm::StringRef Name,
                  llvm::StringRef Bytes) {
  auto Builder = mlir::OpBuilder::atBlockEnd(Module.getBody());
  mlir::LLVM::GlobalOp::create(
      Builder, Module.getLoc(),
      mlir::LLVM::LLVMArrayType::get(Builder.getI8Type(), Bytes.size()),
      /*isConstant=*/true, mlir::LLVM::Linkage::External, Name,
      Builder.getStringAttr(Bytes), /*alignment=*/1);
}

mlir::OwningOpRef<mlir::ModuleOp> ModuleBuilder::build() {
  std::vector<const Object *> Roots = chooseRoots();
  if (Errors.hasFailed())
    return nullptr;
  llvm::DenseMap<mlir::Operation *, StorageUse> Uses;
  std::vector<const Callee *> Instructions;
  size_t Translated = 0;
  auto TranslateDeclared = [&] {
    for (; Translated < Defined.size(); ++Translated) {
      const Callee &Next = *Defined[Translated];
      Uses[Next.Op] = buildFunctionBody(*this, Next);
    }
  };
  for (const Object *Root : Roots) {
    Errors.beginFunction();
    Callee *Found = getCallee(*Root, nullptr, Module->getLoc());
    if (Found && !Found->IsAlwaysExpanded)
      declare(*Found);
    if (Found && Found->isInstruction())
      Instructions.push_back(Found);
    TranslateDeclared();
  }
  for (const Object *Export : Input.Exports) {
    Errors.beginFunction();
    declareExport(*Export);
    TranslateDeclared();
  }
  if (!Errors.hasFailed() && !Instructions.empty())
    declareProgram(*this, *Module, Instructions);
  if (!Errors.hasFailed())
    checkAliasing(*Module, Uses, Errors);
  listTypes();
  if (!Errors.hasFailed())
    finishExports();
  if (Errors.hasFailed() ||
      (Input.Entry && failed(kernel::buildEntry(*Module, Input.EntryName))))
    return nullptr;
  if (!Input.SecurityText.empty())
    embed(*Module, "sbf.security_txt", Input.SecurityText);
  return std::move(Module);
}

const Object *ModuleBuilder::findInLibrary(llvm::StringRef Path) const {
  auto [File, Name] = Path.split('.');
  const Object *Found = Input.Library->getAttribute(File);
  return Found ? Found->getAttribute(Name) : nullptr;
}

/// Whether it is the platform that calls it.
bool ModuleBuilder::isOutermost(const Object &Function) const {
  return &Function == Input.Entry || isEntrypoint(&Function) ||
         isInstruction(Function);
}

Callee *ModuleBuilder::getCallee(const Object &Function, const Object *Class,
                                 mlir::Location Use) {
  if (Callee *Known = Declared.lookup({&Function, Class}))
    return Known;
  Callee Target;
  Target.Function = &Function;
  Target.Class = Class;
  Target.Definition = Function.getDefinition();
  if (!Target.Definition) {
    Errors.error(Use, "cannot find the source of '" + Function.Name +
                          "'; define it with 'def' in a file");
    return nullptr;
  }
  Target.IsLibrary = llvm::StringRef(Function.getAttribute("__module__")->Data)
                         .starts_with("sbf.");
  Target.IsAlwaysExpanded =
      Function.Data == "inline" || (Target.IsLibrary && Class);
  resolveSignature(Target);
  if (Target.isInstruction() && !Errors.hasFunctionFailed())
    classifyParameters(Target, Errors);
  if (isEntrypoint(&Function) && !Errors.hasFunctionFailed())
    checkEntrypoint(Target);
  if (!Target.getGroupSize().empty() && !Errors.hasFunctionFailed())
    checkComputeKernel(Target);
  if (Errors.hasFunctionFailed())
    return nullptr;
  return Declared[{&Function, Class}] = &Callees.emplace_back(Target);
}

const Type *ModuleBuilder::resolveAnnotation(const Object &Annotation,
                                             Callee &Target, mlir::Location Loc,
                                             uint64_t TextCapacity) {
  // The library says more to a type checker than the language can.
  if (Target.IsLibrary && Target.IsAlwaysExpanded &&
      llvm::is_contained({Object::UnionType, Object::TupleType,
                          Object::OtherType, Object::NamedTupleType},
                         Annotation.Kind))
    return Types.get(Type::Any);
  bool IsSelf = Target.Class && Annotation.Name == "typing.Self";
  const Type *Result = Types.resolve(IsSelf ? *Target.Class : Annotation, Loc);
  if (!isOutermost(*Target.Function)) {
    Target.IsAlwaysExpanded |= !Result->isPassedPlainly();
    return Result;
  }
  if (Result == Types.get(Type::Text))
    return Types.getBounded(Type::Text, Types.getInteger(8, false),
                            TextCapacity);
  if (Target.isInstruction() && TextCapacity == MaxArgumentText)
    return Result;
  if (Result->IsAccount)
    Errors.error(Loc, "only the parameters of a @program.instruction can be "
                      "accounts; for a result, return its fields");
  else if (!Result->Signature && !Result->is(Type::None) &&
           !Result->is(Type::Never))
    Errors.error(Loc, "what a client passes or gets needs a layout, and '" +
                          Result->Name +
                          "' has none; use a type such as u64 or i64");
  return Result;
}

void ModuleBuilder::resolveSignature(Callee &Target) {
  const Node &Definition = *Target.Definition;
  const Object &Function = *Target.Function;
  Target.Result = Types.get(Type::None);
  if (!Definition.is(Syntax::FunctionDef))
    return Errors.error(Definition.Loc, Definition.getRefusal());
  const Node &Arguments = Definition.child("args");
  for (const char *Kind : {"vararg", "kwarg"})
    if (const Node *Rest = Arguments.optional(Kind); Rest && !Target.IsLibrary)
      return Errors.error(Rest->Loc, "a kernel has a fixed list of parameters; "
                                     "name each one, or take an Array");

  bool TakesReceiver = Target.Class && Function.Number != StaticMethod;
  llvm::ArrayRef<const Object *> Fields = Function.getItems();
  for (llvm::StringRef Kind : {"posonlyargs", "args", "kwonlyargs"})
    for (const Node *Argument : Arguments.children(Kind)) {
      const Object &Field = *Fields.consume_front();
      bool IsReceiver = std::exchange(TakesReceiver, false);
      if (IsReceiver && Function.Number == ClassMethod)
        continue;
      const Object *Annotation = IsReceiver ? Target.Class : Field.getType();
      const Node *Written = Argument->optional("annotation");
      mlir::Location Loc = Written ? Written->Loc : Argument->Loc;
      if (!Annotation && Field.Name == "self")
        return Errors.error(Loc,
                            "this function is in no class; leave out 'self'");
      if (!Annotation)
        return Errors.error(Loc, "the parameter '" + Field.Name +
                                     "' needs a type, as in '" + Field.Name +
                                     ": u64'");
      const Type *Declared =
          resolveAnnotation(*Annotation, Target, Loc, MaxArgumentText);
      if (Declared->is(Type::None) || Declared->is(Type::Never))
        return Errors.error(Loc, "a parameter cannot be " + Declared->Name);
      const Object *Default =
          Field.getItems().empty() ? nullptr : Field.getItems().front();
      Target.Parameters.push_back({Field.Name, Default != nullptr,
                                   Kind != "kwonlyargs",
                                   Kind != "posonlyargs"});
      Target.Arguments.push_back(Argument);
      Target.Types.push_back(Declared);
      Target.Defaults.push_back(Default);
    }
  if (TakesReceiver)
    return Errors.error(Definition.Loc, "a method's first parameter is 'self'; "
                                        "add it, or write @staticmethod");

  const Node *Written = Definition.optional("returns");
  if (!Written || !Function.getType())
    return Errors.error(Definition.Loc,
                        "'" + Function.Name +
                            "' needs a result type, such as '-> u64' or "
                            "'-> None'");
  Target.Result = resolveAnnotation(*Function.getType(), Target, Written->Loc,
                                    MaxResultText);
}

void ModuleBuilder::checkEntrypoint(const Callee &Target) {
  llvm::SmallVector<mlir::Type> Inputs;
  for (const Type *Declared : Target.Types)
    kernel::flattenType(Declared->Signature, Inputs);
  if (Inputs.size() > 2 ||
      !llvm::all_of(Inputs, llvm::IsaPred<mlir::LLVM::LLVMPointerType>))
    Errors.error(Target.Definition->Loc,
                 "an @entrypoint takes an unchecked.Input, or nothing");
  if (Target.Result->Signature && Target.Result != Types.getInteger(64, false))
    Errors.error(Target.Definition->child("returns").Loc,
                 "an @entrypoint returns None, or its exit code as a u64");
}

kernel::FuncOp ModuleBuilder::declare(Callee &Target) {
  if (Target.Op)
    return Target.Op;
  Defined.push_back(&Target);
  const Object &Function = *Target.Function;
  std::string Symbol = Function.Name;
  if (Target.IsExport)
    Symbol += ".export";
  else if (isEntrypoint(&Function))
    Symbol = EntrySymbol;
  else if (&Function == Input.Entry)
    Symbol = Input.EntryName;
  else if (!Symbols.insert(Symbol).second)
    Symbol += "." + std::to_string(Defined.size());

  llvm::SmallVector<mlir::Type> Inputs, Results;
  llvm::SmallVector<llvm::StringRef> Names;
  auto Add = [&](unsigned Position, mlir::Type Input) {
    Inputs.push_back(Input);
    Names.push_back(Target.Parameters[Position].Name);
  };
  if (Target.isInstruction()) {
    mlir::Type Address = Types.get(Type::Address)->Signature;
    for (const AccountParameter &Account : Target.Accounts)
      Add(Account.Position, Address);
    if (std::optional<unsigned> Position = Target.findRemaining()) {
      Add(*Position, Address);
      Add(*Position, Types.getInteger(64, false)->Signature);
    }
    for (unsigned Position : Target.Data)
      Add(Position, Target.Types[Position]->Signature);
    if (Target.RawData)
      Add(*Target.RawData, Types.get(Type::Bytes)->Signature);
  } else {
    for (auto [Position, Declared] : llvm::enumerate(Target.Types))
      Add(Position, Declared->Signature);
  }
  if (Target.Result->Signature)
    Results.push_back(Target.Result->Signature);
  auto Builder = mlir::OpBuilder::atBlockEnd(Module->getBody());
  Target.Op =
      kernel::FuncOp::create(Builder, Target.Definition->Start, Symbol,
                             Builder.getFunctionType(Inputs, Results), Names);
  Target.Op.setEntry(isEntrypoint(&Function));
  if (llvm::SmallVector<int32_t> Size = Target.getGroupSize(); !Size.empty())
    Target.Op->setAttr(kernel::GroupSizeAttr,
                       Builder.getDenseI32ArrayAttr(Size));
  if (Function.Data == "cold")
    Target.Op->setAttr("kernel.cold", Builder.getUnitAttr());
  return Target.Op;
}

kernel::ErrorAttr ModuleBuilder::getError(const Object &Raised,
                                          mlir::Location Use) {
  const Object *Replacement = &Raised;
  // Python is given the class that was raised, whatever its code on chain.
  if (Input.Contract && !Input.Described)
    for (const Object *Pair :
         Input.Contract->getAttribute("replaced_errors")->getItems())
      if (Pair->getItems()[0] == &Raised)
        Replacement = Pair->getItems()[1];
  const Object &Class = *Replacement;
  if (Class.Number != 0) {
    if (auto Builtin = kernel::symbolizeBuiltinError(Class.Name))
      return kernel::ErrorAttr::get(&Context, *Builtin);
    Errors.error(Use, "'" + Class.Name +
                          "' has no error code; raise ValueError, or a class "
                          "of your own derived from Exception");
    return nullptr;
  }
  if (const Object *Code = Class.getAttribute("code");
      Code && !Input.Described) {
    if (Code->is(Object::Integer) && Code->Number.isStrictlyPositive() &&
        Code->Number.getActiveBits() <= 64)
      return kernel::ErrorAttr::get(&Context, Class.Name,
                                    Code->Number.getZExtValue(), Class.Data);
    Errors.error(Use, "the code of '" + Class.Name +
                          "' must be a u64 other than 0, which means success");
    return nullptr;
  }
  uint64_t Position = llvm::find(OwnErrors, &Class) - OwnErrors.begin();
  if (Position == OwnErrors.size())
    OwnErrors.push_back(&Class);
  return kernel::ErrorAttr::get(&Context, Class.Name,
                                FirstOwnErrorCode + Position, Class.Data);
}

mlir::OwningOpRef<mlir::ModuleOp>
frontend::translate(mlir::MLIRContext &Context, const Program &Input) {
  Context.loadDialect<kernel::KernelDialect, SBFDialect>();
  return ModuleBuilder(Context, Input).build();
}
