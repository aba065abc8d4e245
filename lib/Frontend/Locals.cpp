//===- Locals.cpp - A function's parameters and variables -----------------===//

#include "Advice.h"
#include "FunctionBuilder.h"

using namespace sbf;
using namespace sbf::frontend;

StorageUse frontend::buildFunctionBody(ModuleBuilder &Module,
                                       const Callee &Target) {
  // Shapes only ever widen, so this ends; a second round is already rare.
  FunctionBuilder::LoopShapes Widened;
  while (true)
    if (auto Use = FunctionBuilder(Module, Target, Widened).build())
      return std::move(*Use);
}

std::optional<StorageUse> FunctionBuilder::build() {
  Module.Errors.beginFunction();
  kernel::FuncOp Function = Target.Op;
  mlir::Region &Body = Function.getBody();
  Body.dropAllReferences();
  Body.getBlocks().erase(std::next(Body.begin()), Body.end());
  Body.front().clear();
  Builder.setInsertionPointToEnd(&Body.front());

  mlir::ValueRange Parts = Body.getArguments();
  if (Target.isInstruction())
    receiveInstruction(Parts);
  else
    for (auto [Argument, Declared] :
         llvm::zip(Target.Arguments, Target.Types)) {
      llvm::SaveAndRestore At(Here, Argument);
      Inputs.push_back(receive(*Declared, Parts));
    }
  emitFunctionBody(Inputs);
  if (MustRebuild)
    return std::nullopt;
  return std::move(Storage);
}

void FunctionBuilder::emitFunctionBody(llvm::ArrayRef<Value> Given) {
  if (isForeign(*Current->Function))
    return emitForeignBody(Given);
  forEachNode(*Current->Definition, [&](const Node &Each) {
    if (Each.ClassName == "TooDeep")
      refuse(Each, "this is nested more than " + llvm::Twine(MaxDepth) +
                       " levels deep; split it into several statements");
  });
  if (!hasFailed())
    declareLocals(Given);
  emitBody(Current->Definition->children("body"));
  const Type &Result = *Current->Result;
  if (isReachable() && !Result.is(Type::None) && !Result.is(Type::Optional) &&
      !Result.is(Type::Any))
    refuse("'" + Current->Function->Name + "' is declared to return " +
           Result.Name +
           ", but can reach its end; finish it with 'return' or 'raise'");
  if (isReachable())
    emitReturn(makeNone());
}

void FunctionBuilder::declareLocals(llvm::ArrayRef<Value> Given) {
  auto AddParameter = [&](const Node &Argument, const Value &V,
                          const Type *Declared = nullptr) {
    unsigned Index = addLocal(Argument.text("arg"), Argument);
    Locals[Index].Declared = Declared;
    setLocal(Index, V);
  };
  const Node &Signature = Current->Definition->child("args");
  if (Current->Class && Current->Function->Number == ClassMethod)
    AddParameter(Signature.child(Signature.optional("posonlyargs")
                                     ? "posonlyargs"
                                     : "args"),
                 import(*Current->Class));
  for (auto [Argument, Declared, V] :
       llvm::zip(Current->Arguments, Current->Types, Given))
    AddParameter(*Argument, V, Declared);
  if (const Node *Rest = Signature.optional("vararg"))
    AddParameter(*Rest, Given.back());

  for (const Node *Statement : Current->Definition->children("body"))
    forEachBinding(*Statement, [&](llvm::StringRef Name, const Node &Where) {
      if (!Names.contains(Name))
        addLocal(Name, Where);
    });

  // As for a type checker, an annotation holds throughout the function.
  forEachNode(*Current->Definition, [&](const Node &Each) {
    if (!Each.is(Syntax::AnnAssign) || !Each.child("target").is(Syntax::Name))
      return;
    const Node &Annotation = Each.child("annotation");
    const Object &Meaning = Current->Function->evaluate(Annotation);
    if (Meaning.Name == "typing.Final")
      return;
    Local &Variable = Locals[Names.lookup(Each.child("target").text("id"))];
    const Type *Ty = Types.resolve(Meaning, Annotation.Loc);
    if (Ty->is(Type::Never))
      refuse(Annotation, "a variable cannot be NoReturn");
    else if (Variable.Declared && Variable.Declared != Ty)
      refuse(Annotation, "'" + Variable.Name + "' is already declared " +
                             Variable.Declared->Name + "; use another name");
    else
      Variable.Declared = Ty;
  });
}

unsigned FunctionBuilder::addLocal(llvm::StringRef Name, const Node &Origin) {
  if (!Name.empty())
    Names[Name] = Locals.size();
  Locals.push_back({Name, &Origin});
  Bindings.push_back(nullptr);
  return Locals.size() - 1;
}

unsigned FunctionBuilder::addTemporary(const Value &Initial) {
  unsigned Index = addLocal("", *Here);
  setLocal(Index, Initial);
  return Index;
}

Value FunctionBuilder::dropLocal() {
  Value Last = Bindings.back() ? *Bindings.back() : makeNone();
  Locals.pop_back();
  Bindings.pop_back();
  return Last;
}

void FunctionBuilder::setLocal(unsigned Index, const Value &V) {
  Value Held = V;
  Held.Holder = std::max(V.Holder, Sharing::Shared);
  Bindings[Index] = Module.Arena.keep(Held);
  // A function that is expanded in place has no scope for its variables.
  if (Module.namesVariables() && Current == &Target && isReachable() &&
      !Locals[Index].Name.empty())
    noteAssignment(Index, V);
}

void FunctionBuilder::noteAssignment(unsigned Index, const Value &V) {
  const Local &Variable = Locals[Index];
  // A fixed-point number is shown as its raw integer.
  bool IsWrapped = V.is(Type::Tuple) && V.Ty->Class && V.Items.size() == 1;
  const Value &Shown = IsWrapped ? V.Items.front() : V;
  const Type *Ty =
      Variable.Declared && !IsWrapped ? Variable.Declared : Shown.Ty;
  bool IsScalar = Ty->isInteger() || Ty->is(Type::Enum);
  mlir::Value Held = Shown.is(Type::Simd) ? nullptr : Shown.IR;
  auto Number = llvm::dyn_cast_or_null<mlir::IntegerAttr>(Shown.Constant);
  // Parameters are the first locals, and the only ones that arguments declare.
  unsigned Position = Variable.Origin->ClassName == "arg" ? Index + 1 : 0;
  create<kernel::AssignedOp>(
      Variable.Name, Held, Held ? nullptr : Number,
      IsScalar && Ty->Storage ? mlir::TypeAttr::get(Ty->Storage) : nullptr,
      Position);
}

void FunctionBuilder::assignName(llvm::StringRef Name, const Value &V) {
  unsigned Index = Names.lookup(Name);
  if (const Type *Declared = Locals[Index].Declared)
    return setLocal(Index, check(V, *Declared, "'" + Name + "'"));
  if (!V.IsConstant && V.contains([](const Value &Part) {
        return Part.is(Type::Iterator) || Part.is(Type::Window);
      })) {
    refuse(V,
           V.is(Type::Window)
               ? "a list has a fixed length, so a slice with run-time bounds "
                 "cannot be kept; loop over it where it is made"
               : "an iterator cannot be kept; write it in the 'for' statement");
    return;
  }
  // A list of structs, say, needs no annotation to have a layout.
  auto IsShared = [](const Value &Part) {
    return Part.Ty->isMutable() && Part.Holder != Sharing::Fresh;
  };
  if (V.is(Type::List) && !V.contains(IsShared))
    if (const Type *Array = inferStorage(V, /*WithIntegers=*/false))
      return setLocal(Index, check(V, *Array, "'" + Name + "'"));
  setLocal(Index, V);
}

Value FunctionBuilder::emitName(const Node &Expression) {
  llvm::StringRef Name = Expression.text("id");
  auto Found = Names.find(Name);
  if (Found == Names.end()) {
    if (const Object *Global = Current->Function->lookUp(Name))
      return import(*Global);
    for (const Local &Other : Locals)
      if (Name.size() > 3 && Name.edit_distance(Other.Name) == 1)
        return refuse("'" + Name + "' is not defined; did you mean '" +
                      Other.Name + "'?");
    return refuse("'" + Name + "' is not defined" +
                  advise(Module, "advice.on_name", Name,
                         "; assign it first, or import it"));
  }
  const Value *Bound = Bindings[Found->second];
  if (!Bound)
    return refuse("'" + Name + "' is used before it is assigned" +
                  (Current->Function->lookUp(Name)
                       ? "; assigning it makes it a local, so use another name"
                       : ""));
  if (Bound->is(Type::Unusable))
    return refuse("'" + Name + "' " + Bound->getText());
  return *Bound;
}

llvm::SmallVector<unsigned>
FunctionBuilder::getAssignedLocals(const Node &Root) {
  llvm::SmallVector<unsigned> Assigned;
  forEachBinding(Root, [&](llvm::StringRef Name, const Node &) {
    Assigned.push_back(Names.lookup(Name));
  });
  return Assigned;
}
