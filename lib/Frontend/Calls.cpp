//===- Calls.cpp - Calls of kernels, methods and constructors -------------===//

#include "FunctionBuilder.h"

using namespace sbf;
using namespace sbf::frontend;

Value FunctionBuilder::emitCall(const Node &Call) {
  const Node &Function = Call.child("func");
  if (!Function.is(Syntax::Attribute))
    return callObject(emit(Function), Call);
  return callMethod(unwrap(emit(Function.child("value"))),
                    Function.text("attr"), Call);
}

Arguments FunctionBuilder::emitArguments(const Node &Call, const Type *Record) {
  auto Hint = [&](std::optional<unsigned> Position) {
    return Record && Position && *Position < Record->Elements.size()
               ? Record->Elements[*Position]
               : nullptr;
  };
  Arguments Given;
  for (const Node *Argument : Call.children("args"))
    emitInto(Given.Positional, *Argument, Hint(Given.Positional.size()));
  for (const Node *Keyword : Call.children("keywords")) {
    llvm::StringRef Name = Keyword->text("arg");
    if (Name.empty())
      refuse(*Keyword, "'**' cannot spread values; write each one out");
    Given.Named.emplace_back(
        Keyword, emit(Keyword->child("value"),
                      Record ? Hint(Record->findField(Name)) : nullptr));
  }
  return Given;
}

/// After an error too, every parameter that is not optional has a value.
BoundArguments FunctionBuilder::bind(llvm::StringRef Name,
                                     const Arguments &Given,
                                     llvm::ArrayRef<Parameter> Parameters) {
  BoundArguments Bound(Parameters.size());
  size_t Limit = llvm::count_if(
      Parameters, [](const Parameter &Each) { return Each.ByPosition; });
  if (Given.Positional.size() > Limit)
    refuse(Given.Positional[Limit],
           "'" + Name + "' takes " + llvm::Twine(Limit) + " by position, but " +
               llvm::Twine(Given.Positional.size()) + " are given");
  llvm::copy(llvm::ArrayRef(Given.Positional).take_front(Limit), Bound.begin());

  for (const std::pair<const Node *, Value> &Named : Given.Named) {
    llvm::StringRef Keyword = Named.first->text("arg");
    size_t Position =
        llvm::find_if(Parameters,
                      [&](const Parameter &Each) {
                        return Each.ByName && Each.Name == Keyword;
                      }) -
        Parameters.begin();
    if (Position == Parameters.size())
      refuse(*Named.first,
             "'" + Name + "' takes no argument named '" + Keyword + "'");
    else if (Bound[Position])
      refuse(*Named.first, "'" + Keyword + "' is given twice");
    else
      Bound[Position] = Named.second;
  }
  for (auto [Each, Argument] : llvm::zip(Parameters, Bound))
    if (!Argument && !Each.IsOptional)
      Argument = refuse("'" + Name + "' needs a value for '" + Each.Name + "'");
  return Bound;
}

Values FunctionBuilder::bindExactly(llvm::StringRef Name,
                                    const Arguments &Given, unsigned Count) {
  if (Given.Positional.size() == Count && Given.Named.empty())
    return Given.Positional;
  return Values(Count, refuse("'" + Name + "' takes " + llvm::Twine(Count) +
                              (Count == 1 ? " argument" : " arguments") +
                              (Given.Named.empty() ? "" : ", by position")));
}

Value FunctionBuilder::parseAtBuildTime(const Node &Call) {
  llvm::ArrayRef<const Node *> Operands = Call.children("args");
  if (Operands.size() != 1 || !Operands[0]->is(Syntax::Constant) ||
      Call.optional("keywords"))
    return refuse("this takes a literal string here; make the result a module "
                  "constant");
  return import(Current->Function->evaluate(Call));
}

Value FunctionBuilder::callObject(const Value &Called, const Node &Call) {
  if (!Called.is(Type::Static))
    return refuse(
        Called,
        describe(Called) +
            " cannot be called; it is a value, so drop the parentheses");
  const Object &Host = *Called.Host;
  switch (Host.Kind) {
  case Object::Function:
    if (Host.Data == "plain")
      return refuse("'" + Host.Name +
                    "' is not a kernel; write @kernel above it, or call it at "
                    "module level and use the result");
    return callFunction(Host, nullptr, emitArguments(Call));
  case Object::Builtin:
    if (isLanesClass(Host)) {
      Arguments Given = emitArguments(Call);
      return makeLanes(*Types.resolve(Host, locate().Loc),
                       bindExactly("Simd", Given, Given.Positional.size()));
    }
    return callBuiltin(Host, Call);
  case Object::IntegerType:
  case Object::FloatType: {
    Value Number = bindExactly(Host.Name, emitArguments(Call), 1)[0];
    return check(Host.is(Object::FloatType) ? convertToFloat(Number)
                                            : toInt(Number),
                 *Types.resolve(Host, locate().Loc), "");
  }
  case Object::StructType:
  case Object::NamedTupleType:
  case Object::EnumType: {
    const Type &Class = *Types.resolve(Host, locate().Loc);
    if (Class.IsAccount)
      return constructAccount(Class, Call);
    if (std::optional<Value> Result = constructSpecial(Host, Call))
      return *Result;
    Arguments Given = emitArguments(Call, &Class);
    if (hasFailed())
      return makeNone();
    return Class.is(Type::Enum)
               ? findEnumMember(Class, bindExactly(Host.Name, Given, 1)[0])
               : constructRecord(Class, Given);
  }
  case Object::ErrorType:
    return refuse("an error does nothing until it is raised; write 'raise " +
                  Host.Name + "(...)'");
  case Object::ArrayType:
    return refuse("an array is made from a list, as in 'items: " + Host.Name +
                  " = [...]'");
  case Object::Class:
    Types.resolve(Host, locate().Loc);
    return makeNone();
  default:
    return refuse(describe(Called) + " cannot be called");
  }
}

Value FunctionBuilder::callMethod(const Value &Owner, llvm::StringRef Name,
                                  const Node &Call) {
  if (Owner.is(Type::Union))
    return callVariantMethod(Owner, Name, Call);
  bool IsStatic = Owner.is(Type::Static);
  const Object *Class = IsStatic ? Owner.Host : Owner.Ty->Class;
  if (Class && isLanesClass(*Class))
    return callLanesMethod(Owner, Name, emitArguments(Call));
  const Object *Member =
      Class && !Class->is(Object::Module) ? Class->getAttribute(Name) : nullptr;
  if (Member && Member->is(Object::Function) && !Owner.Ty->findField(Name) &&
      !Class->is(Object::Builtin)) {
    Arguments Given = emitArguments(Call);
    if (!IsStatic && Member->Number == InstanceMethod)
      Given.Positional.insert(Given.Positional.begin(), Owner);
    return callFunction(*Member, Class, Given);
  }

  if (IsStatic && (Class->is(Object::IntegerType) || Class->Name == "int")) {
    Arguments Given = emitArguments(Call);
    if (Name == "from_bytes")
      return callFromBytes(Given);
    if (Given.Positional.empty())
      return refuse("'int." + Name + "' needs a number");
    Value Number = toInt(Given.Positional.front());
    Given.Positional.erase(Given.Positional.begin());
    return callIntMethod(Number, Name, Given);
  }
  if (IsStatic && Class->Name == "bytes" && Name == "fromhex")
    return parseAtBuildTime(Call);
  if (Owner.Ty->isInteger())
    return callIntMethod(toInt(Owner), Name, emitArguments(Call));
  if (Owner.is(Type::Bytes) || Owner.isText())
    return callBytesMethod(Owner, Name, emitArguments(Call));
  if (Owner.is(Type::Dict))
    return callDictMethod(Owner, Name, emitArguments(Call));
  if (isSequence(Owner) && !Class)
    return callSequenceMethod(Owner, Name, emitArguments(Call));
  return callObject(getAttribute(Owner, Name), Call);
}

Value FunctionBuilder::callFunction(const Object &Function, const Object *Class,
                                    Arguments Given) {
  if (Function.Data == "entrypoint")
    return refuse("only the platform can call an @entrypoint; move the shared "
                  "part into a @kernel");
  if (isInstruction(Function))
    return refuse("only the platform can call an instruction; move the shared "
                  "part into a @kernel");
  Callee *Called =
      hasFailed() ? nullptr : Module.getCallee(Function, Class, locate().Loc);
  if (!Called)
    return makeNone();
  noteIfUnchecked(*Called);
  std::optional<Value> Rest;
  if (Called->Definition->child("args").optional("vararg")) {
    size_t Count = std::min(Called->Parameters.size(), Given.Positional.size());
    Rest = makeTuple(llvm::ArrayRef(Given.Positional).drop_front(Count));
    Given.Positional.truncate(Count);
  }
  BoundArguments Bound = bind(Function.Name, Given, Called->Parameters);
  Values Checked;
  bool IsExpanded = Called->IsAlwaysExpanded;
  for (auto [Argument, Each, Declared, Default] :
       llvm::zip(Bound, Called->Parameters, Called->Types, Called->Defaults)) {
    Checked.push_back(check(Argument ? *Argument : import(*Default), *Declared,
                            "'" + Each.Name + "' of '" + Function.Name + "'"));
    if (Checked.back().is(Type::Iterator))
      refuse(Checked.back(),
             "an iterator cannot be passed; pass what it loops over");
    // An account keeps its own class.
    if (Declared->IsAccount)
      IsExpanded |= Checked.back().Ty != Declared;
    IsExpanded |= isAccountGroup(*Declared);
  }
  if (Called->Result->is(Type::Never))
    StoppingCall = Here;
  if (hasFailed())
    return makeNone();
  if (Function.Data == "intrinsic")
    return callSyscall(*Called, Checked);
  if (Rest)
    Checked.push_back(*Rest);
  if (IsExpanded)
    return expand(*Called, Checked);

  kernel::FuncOp Op = Module.declare(*Called);
  llvm::SmallVector<mlir::Value> Parts;
  for (auto [Argument, Declared] : llvm::zip(Checked, Called->Types))
    pass(Argument, *Declared, Parts);
  mlir::ValueRange Outputs =
      create<kernel::CallOp>(Op.getResultTypes(), Op.getName(), Parts)
          .getResults();
  return receive(*Called->Result, Outputs);
}

Value FunctionBuilder::constructRecord(const Type &Record,
                                       const Arguments &Given) {
  llvm::ArrayRef<const Object *> Fields = Record.Class->getItems();
  llvm::SmallVector<Parameter> Parameters;
  for (const Object *Field : Fields)
    Parameters.push_back({Field->Name, !Field->getItems().empty()});
  BoundArguments Bound = bind(Record.Name, Given, Parameters);
  Values Items;
  for (auto [Argument, Field] : llvm::zip(Bound, Fields)) {
    Items.push_back(Argument ? *Argument : import(*Field->getItems().front()));
    // A struct's mutable default comes from a factory, anew each time.
    if (!Argument && Record.is(Type::Struct))
      Items.back() = copy(Items.back());
  }
  auto Subject = [&](size_t Position) {
    return "'" + Record.Name + "." + Fields[Position]->Name + "'";
  };

  if (Record.is(Type::Tuple)) {
    for (auto [Position, Item] : llvm::enumerate(Items))
      Item = check(Item, *Record.Elements[Position], Subject(Position));
    return makeItems(&Record, Items);
  }
  if (!Record.isBounded())
    return constructUnbounded(Record, Items);
  return construct(Record, [&](mlir::Value Ref) {
    for (auto [Position, Item] : llvm::enumerate(Items))
      store(create<kernel::FieldOp>(Ref, Position), *Record.Elements[Position],
            Item, Effect::Initialise, Subject(Position));
  });
}
