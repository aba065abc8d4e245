//===- ModuleBuilder.cpp - Finds and declares a program's functions -------===//

#include "ModuleBuilder.h"

#include "Dialect/Kernel/Transforms/Passes.h"
#include "Dialect/SBF/IR/SBFOps.h"
#include "FunctionBuilder.h"

using namespace sbf;
using namespace sbf::frontend;

constexpr uint64_t FirstOwnErrorCode = 6000;
constexpr llvm::StringLiteral EntrySymbol = "entrypoint";

static bool isEntrypoint(const Object *Function) {
  return Function->Data == "entrypoint";
}

ModuleBuilder::ModuleBuilder(mlir::MLIRContext &Context, const Program &Input)
    : Context(Context), Types(Context, Errors), Input(Input),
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
  if (Input.Entry) {
    if (isEntrypoint(Input.Entry))
      Errors.error(Locate(Input.Entry),
                   "'" + Input.EntryName +
                       "' is already a program's @entrypoint; build the file "
                       "without --entry");
    return {Input.Entry};
  }
  std::vector<const Object *> Entrypoints;
  llvm::copy_if(Input.Kernels, std::back_inserter(Entrypoints), isEntrypoint);
  if (Entrypoints.size() > 1)
    Errors.error(Locate(Entrypoints[1]), "a program has only one @entrypoint",
                 Locate(Entrypoints[0]), "the other one is here");
  return Entrypoints.empty() ? Input.Kernels : Entrypoints;
}

mlir::OwningOpRef<mlir::ModuleOp> ModuleBuilder::build() {
  std::vector<const Object *> Roots = chooseRoots();
  if (Errors.hasFailed())
    return nullptr;
  llvm::DenseMap<mlir::Operation *, StorageUse> Uses;
  size_t Translated = 0;
  for (const Object *Root : Roots) {
    Errors.beginFunction();
    getCallee(*Root, nullptr, Module->getLoc());
    for (; Translated < Callees.size(); ++Translated)
      if (Callee &Next = Callees[Translated]; Next.Op)
        Uses[Next.Op] = buildFunctionBody(*this, Next);
  }
  if (!Errors.hasFailed())
    checkAliasing(*Module, Uses, Errors);
  if (Errors.hasFailed() ||
      (Input.Entry && failed(kernel::buildEntry(*Module, Input.EntryName))))
    return nullptr;
  return std::move(Module);
}

const Callee *ModuleBuilder::getCallee(const Object &Function,
                                       const Object *Class,
                                       mlir::Location Use) {
  if (const Callee *Known = Declared.lookup({&Function, Class}))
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
  resolveSignature(Target);
  if (isEntrypoint(&Function) && !Errors.hasFunctionFailed())
    checkEntrypoint(Target);
  if (Errors.hasFunctionFailed())
    return nullptr;
  if (Function.Data != "intrinsic")
    declare(Target);
  return Declared[{&Function, Class}] = &Callees.emplace_back(Target);
}

const Type *ModuleBuilder::resolveAnnotation(const Object &Annotation,
                                             const Callee &Target,
                                             mlir::Location Loc) {
  bool IsSelf = Target.Class && Annotation.Name == "typing.Self";
  const Type *Result = Types.resolve(IsSelf ? *Target.Class : Annotation, Loc);
  if (!Result->Signature && !Result->is(Type::None) && !Result->is(Type::Never))
    Errors.error(Loc, "a parameter or a result needs a range, and '" +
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
    if (const Node *Rest = Arguments.optional(Kind))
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
      if (!Annotation)
        return Errors.error(Loc, "the parameter '" + Field.Name +
                                     "' needs a type, as in '" + Field.Name +
                                     ": u64'");
      const Type *Declared = resolveAnnotation(*Annotation, Target, Loc);
      if (!Declared->Signature)
        return Errors.error(Loc, "a parameter cannot be " + Declared->Name);
      const Object *Default =
          Field.getItems().empty() ? nullptr : Field.getItems().front();
      Target.Parameters.push_back({Field.Name, Default != nullptr,
                                   Kind != "kwonlyargs",
                                   Kind != "posonlyargs"});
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
  Target.Result = resolveAnnotation(*Function.getType(), Target, Written->Loc);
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

void ModuleBuilder::declare(Callee &Target) {
  const Object &Function = *Target.Function;
  std::string Symbol = Function.Name;
  if (isEntrypoint(&Function))
    Symbol = EntrySymbol;
  else if (&Function == Input.Entry)
    Symbol = Input.EntryName;
  else if (!Symbols.insert(Symbol).second)
    Symbol += "." + std::to_string(Callees.size());

  llvm::SmallVector<mlir::Type> Inputs, Results;
  llvm::SmallVector<llvm::StringRef> Names;
  for (auto [Each, Declared] : llvm::zip(Target.Parameters, Target.Types)) {
    Inputs.push_back(Declared->Signature);
    Names.push_back(Each.Name);
  }
  if (Target.Result->Signature)
    Results.push_back(Target.Result->Signature);
  auto Builder = mlir::OpBuilder::atBlockEnd(Module->getBody());
  Target.Op =
      kernel::FuncOp::create(Builder, Target.Definition->Start, Symbol,
                             Builder.getFunctionType(Inputs, Results), Names);
  Target.Op.setEntry(isEntrypoint(&Function));
}

kernel::ErrorAttr ModuleBuilder::getError(const Object &Class,
                                          mlir::Location Use) {
  if (Class.Number != 0) {
    if (auto Builtin = kernel::symbolizeBuiltinError(Class.Name))
      return kernel::ErrorAttr::get(&Context, *Builtin);
    Errors.error(Use, "'" + Class.Name +
                          "' has no error code; raise ValueError, or a class "
                          "of your own derived from Exception");
    return nullptr;
  }
  if (const Object *Code = Class.getAttribute("code")) {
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
