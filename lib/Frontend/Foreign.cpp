//===- Foreign.cpp - Functions of C, and bodies in LLVM IR ----------------===//
//
// Such a function's body is one `llvm.call`, after which all that the callee
// could have written is checked against its type. The declaration that it calls
// is the same on every target: a struct by value goes by its address, and a
// bool or an enum comes back as a whole word. See Foreign/Attributes.h.
//
//===----------------------------------------------------------------------===//

#include "Foreign/Attributes.h"
#include "FunctionBuilder.h"

using namespace sbf;
using namespace sbf::frontend;

/// A call in the making.
struct FunctionBuilder::ForeignCall {
  void add(mlir::Value Operand, mlir::Type InC, const llvm::Twine &Name) {
    Operands.push_back(Operand);
    Declared.push_back(InC);
    Names += (" " + Name).str();
  }

  bool IsC;
  std::string Names;
  /// The author's call, if the function is expanded there.
  const Node *Site;
  llvm::SmallVector<mlir::Value> Operands = {};
  llvm::SmallVector<mlir::Type> Declared = {};
  /// The storage that the callee may change.
  llvm::SmallVector<mlir::Value> Lent = {};
};

bool frontend::isForeign(const Object &Function) {
  return Function.Data == "extern" || Function.Data == "llvm_ir";
}

/// The annotation of a parameter that is a `Pointer` or a `ConstPointer`, or
/// null. Its items are `object`, a marker of that name, and the target.
static const Object *findPointer(const Callee &Function, unsigned Position) {
  const Object *Annotation = Function.Function->getItems()[Position]->getType();
  llvm::ArrayRef<const Object *> Items = Annotation->getItems();
  return Annotation->is(Object::AnnotatedType) && Items.size() == 3 &&
                 llvm::StringRef(Items[1]->Name).ends_with("Pointer")
             ? Annotation
             : nullptr;
}

static bool isConst(const Object &Pointer) {
  return Pointer.getItems()[1]->Name == "ConstPointer";
}

void frontend::resolvePointers(Callee &Export, TypeTable &Types) {
  for (auto [Position, Declared] : llvm::enumerate(Export.Types)) {
    const Object *Pointer =
        Export.Class ? nullptr : findPointer(Export, Position);
    if (!Pointer)
      continue;
    const Type *To =
        Types.resolve(*Pointer->getItems()[2], Export.Arguments[Position]->Loc);
    // A `char *` may be expected to end in a NUL, which only a str is given.
    if (To->isMutable())
      Declared = To;
    else if (isConst(*Pointer) && To->Bits == 8 && To->IsSigned)
      Declared = Types.get(Type::Text);
    else if (isConst(*Pointer) && (To->Bits == 8 || To->is(Type::Any)))
      Declared = Types.get(Type::Bytes);
  }
}

/// C has no integer this wide, so it gets a struct of words.
static bool isWords(const Type &Ty) { return Ty.Bits > 128; }

static bool isPlainScalar(const Type &Ty) {
  return Ty.is(Type::Address) ||
         (Ty.Signature && kernel::isScalar(Ty.Signature));
}

static mlir::Type getMachineType(const Type &Ty) {
  mlir::MLIRContext *Context = Ty.Signature.getContext();
  if (Ty.is(Type::Int) || Ty.is(Type::Enum))
    return mlir::IntegerType::get(Context, 8 * kernel::getSize(Ty.Storage));
  return Ty.Signature;
}

/// An enum crosses as its member's position, which C would take for its value.
static bool isMisleadingEnum(const Type &Ty) {
  if (Ty.isIntEnum())
    for (auto [Position, Member] : llvm::enumerate(Ty.Class->getItems()))
      if (Member->getItems().front()->Number != int64_t(Position))
        return true;
  return false;
}

void FunctionBuilder::checkForeignType(const Type &Ty) {
  if (Ty.IsAccount)
    refuse("an account cannot leave Python; pass its fields");
  else if (isMisleadingEnum(Ty))
    refuse("a member of '" + Ty.Name +
           "' would cross as its position, which is not its value; declare an "
           "integer such as u32, and convert it with " +
           Ty.Name + "(...)");
  else if (!isPlainScalar(Ty) &&
           (!Ty.getFixedSize() || !(Ty.isMutable() || Ty.is(Type::Bytes))))
    refuse("'" + Ty.Name +
           "' has no counterpart outside Python; use numbers, bools, enums, "
           "bytes, or arrays and structs of a fixed size");
}

/// The address of a copy of `Text` with a NUL after it.
mlir::Value FunctionBuilder::terminate(const Value &Text) {
  return create<kernel::AddressOfOp>(toIR(joinBytes(
      {encodeText(Text), makeText(Type::Bytes, llvm::StringRef("\0", 1))})));
}

mlir::Value FunctionBuilder::passPointer(ForeignCall &Call, Value Given,
                                         const Object &Annotation,
                                         const llvm::Twine &Subject) {
  const std::string &Kind = Annotation.getItems()[1]->Name;
  bool IsConst = isConst(Annotation);
  const Type &To = *Types.resolve(*Annotation.getItems()[2], locate().Loc);
  bool IsVoid = To.is(Type::Any);
  if (!IsVoid)
    checkForeignType(To);
  if (Given.is(Type::Address))
    return Given.IR;
  if (Given.is(Type::None) || hasFailed())
    return create<mlir::LLVM::ZeroOp>(Types.get(Type::Address)->Signature);
  if (Given.is(Type::Optional))
    Given = unwrap(Given);
  if (IsConst && (IsVoid || To.Bits == 8) && Given.isText())
    return terminate(Given);
  if (IsConst && Given.is(Type::Bytes) &&
      (IsVoid || To.Bits == 8 || Given.Ty == &To))
    return create<kernel::AddressOfOp>(toIR(Given));

  if (Given.is(Type::List) && !IsVoid)
    Given = check(Given,
                  To.is(Type::Array) ? To
                                     : *Types.getArray(&To, Given.countItems()),
                  Subject);
  const Type &Item =
      Given.is(Type::Array) ? *Given.Ty->getElement(0) : *Given.Ty;
  // C's `char` is either kind of byte.
  bool Suits = IsVoid || Given.Ty == &To || &Item == &To ||
               (Item.Bits == 8 && To.Bits == 8);
  if (!Suits || !Given.Ty->isMutable() || !Given.Ty->getFixedSize() ||
      Given.Ty->IsAccount) {
    refuse(Given, Subject + " is declared " + Kind + "[" + To.Name +
                      "], but this is " + describe(Given) + "; pass " +
                      (To.isMutable() ? "a " + To.Name
                       : IsVoid       ? "a struct, a declared Array"
                                      : "an Array of " + To.Name) +
                      ", an Address or None");
    return nullptr;
  }
  mlir::Value Ref = toIR(Given);
  if (!IsConst)
    Call.Lent.push_back(Ref);
  return create<kernel::AddressOfOp>(Ref);
}

void FunctionBuilder::passForeign(ForeignCall &Call, unsigned Position,
                                  const Value &Given) {
  const Type &Ty = *Current->Types[Position];
  llvm::StringRef Name = Current->Parameters[Position].Name;
  llvm::SaveAndRestore At(Here, Current->Arguments[Position]);
  mlir::Type Address = Types.get(Type::Address)->Signature;

  if (const Object *Pointer = findPointer(*Current, Position))
    return Call.add(
        passPointer(Call, Given, *Pointer,
                    "'" + Name + "' of '" + Current->Function->Name + "'"),
        Address, Name);
  if (Ty.is(Type::Simd) && !Call.IsC)
    return Call.add(toIR(Given), Ty.Signature, Name);
  if (Ty.is(Type::Text))
    return Call.add(terminate(Given), Address, Name);
  if (Ty.is(Type::Bytes)) {
    Call.add(create<kernel::AddressOfOp>(toIR(Given)), Address, Name);
    if (!Ty.Length)
      Call.add(create<kernel::ToMachineOp>(Builder.getI64Type(),
                                           toIR(getLength(Given))),
               Builder.getIndexType(), Name + ".length");
    return;
  }

  checkForeignType(Ty);
  if (hasFailed())
    return;
  if (Ty.isMutable()) {
    bool ByValue = Call.IsC && Ty.is(Type::Struct);
    mlir::Value Ref = toIR(Given);
    if (!ByValue)
      Call.Lent.push_back(Ref);
    Call.add(create<kernel::AddressOfOp>(Ref), ByValue ? Ty.Storage : Address,
             Name);
  } else if (Call.IsC && isWords(Ty)) {
    mlir::Value Ref = allocate(Ty);
    create<kernel::StoreOp>(Ref, toScalar(Given, Ty));
    Call.add(create<kernel::AddressOfOp>(Ref), Ty.Storage, Name);
  } else if (Ty.is(Type::Int) || Ty.is(Type::Enum)) {
    Call.add(create<kernel::ToMachineOp>(getMachineType(Ty), toIR(Given)),
             Ty.Signature, Name);
  } else {
    Call.add(Ty.is(Type::Float) ? toScalar(Given, Ty) : toIR(Given),
             Ty.Signature, Name);
  }
}

/// The text that `@llvm_ir(...)` is given, or else the definition.
static const Node &findBody(const Callee &Function) {
  const Node &Definition = *Function.Definition;
  llvm::ArrayRef<const Node *> Marks = Definition.children("decorator_list");
  if (!Marks.empty() && Marks.back()->is(Syntax::Call) &&
      Marks.back()->optional("args"))
    return Marks.back()->child("args");
  return Definition;
}

static mlir::ArrayAttr describeBody(mlir::Builder &Builder,
                                    const Callee &Function,
                                    llvm::StringRef Names) {
  const Node &Text = findBody(Function);
  auto Where = llvm::cast<mlir::FileLineColRange>(Text.Loc);
  auto Pair = [&](llvm::StringRef Key, const llvm::Twine &Contents) {
    return Builder.getStrArrayAttr({Key, Contents.str()});
  };
  return Builder.getArrayAttr(
      {Pair(foreign::BodyAttr,
            Function.Function->getAttribute("__sbf_ir__")->Data),
       Pair(foreign::NamesAttr, Names),
       Pair(foreign::FileAttr, Where.getFilename().getValue()),
       Pair(foreign::LineAttr, llvm::Twine(Where.getStartLine())),
       Pair(foreign::ColumnAttr, llvm::Twine(Where.getStartColumn())),
       Pair(foreign::EndLineAttr,
            llvm::Twine(Text.is(Syntax::Constant) ? Where.getEndLine() : 0))});
}

mlir::Value FunctionBuilder::callForeign(const ForeignCall &Call,
                                         mlir::Type Returned) {
  mlir::LLVM::LLVMFuncOp &Declaration = Module.ForeignFunctions[Current];
  if (!Declaration) {
    mlir::OpBuilder AtTop(Target.Op);
    Declaration = mlir::LLVM::LLVMFuncOp::create(
        AtTop, Current->Definition->Start,
        (Current->Function->Name + ".foreign." +
         llvm::Twine(Module.ForeignFunctions.size()))
            .str(),
        mlir::LLVM::LLVMFunctionType::get(
            Returned,
            llvm::to_vector(mlir::ValueRange(Call.Operands).getTypes())));
    if (Call.IsC) {
      mlir::Type Result = Current->Result->Signature;
      Declaration->setAttr(
          foreign::SymbolAttr,
          Builder.getStringAttr(
              Current->Function->getAttribute("__sbf_symbol__")->Data));
      Declaration->setAttr(foreign::SignatureAttr,
                           mlir::TypeAttr::get(Builder.getFunctionType(
                               Call.Declared, Result ? mlir::TypeRange(Result)
                                                     : mlir::TypeRange())));
    } else {
      Declaration.setPassthroughAttr(
          describeBody(Builder, *Current, Call.Names));
    }
  }
  llvm::SaveAndRestore AtSite(Blame, Call.Site);
  mlir::Value Result =
      create<mlir::LLVM::CallOp>(Declaration, Call.Operands).getResult();
  for (mlir::Value Ref : Call.Lent) {
    mark(Effect::Mutate, Ref);
    validateForeign(Ref);
  }
  return Result;
}

void FunctionBuilder::validateForeign(mlir::Value Ref) {
  create<kernel::ValidateOp>(
      create<kernel::BytesViewOp>(Ref),
      llvm::cast<kernel::RefType>(Ref.getType()).getPointee(),
      kernel::ErrorAttr::get(&Module.Context, BuiltinError::ValueError));
}

Value FunctionBuilder::receiveForeign(mlir::Value Machine, const Type &Ty) {
  if (Ty.is(Type::Float))
    return widenFloat(Machine);
  if (Machine.getType() == Ty.Signature)
    return {&Ty, Machine};
  mlir::Value Number = create<kernel::FromMachineOp>(Machine, Ty.IsSigned);
  if (!Ty.is(Type::Int))
    require(wrap(Type::Bool, create<kernel::FitsOp>(Number, Ty.Storage)),
            BuiltinError::ValueError);
  return Ty.is(Type::Bool) ? toTruth(wrap(Type::Int, Number))
                           : Value{Types.getValueType(Ty), Number};
}

Value FunctionBuilder::finishForeign(ForeignCall &Call) {
  const Type &Result = *Current->Result;
  llvm::SaveAndRestore At(Here, &Current->Definition->child("returns"));
  mlir::Type Void = Builder.getType<mlir::LLVM::LLVMVoidType>();
  if (Result.is(Type::None) || Result.is(Type::Never)) {
    callForeign(Call, Void);
    return makeNone();
  }
  if (Call.IsC && (Result.is(Type::Struct) || isWords(Result))) {
    checkForeignType(Result);
    if (hasFailed())
      return makeNone();
    Value Made = construct(Result, [&](mlir::Value Ref) {
      Call.Operands.push_back(create<kernel::AddressOfOp>(Ref));
      callForeign(Call, Void);
      validateForeign(Ref);
    });
    return load(Made.IR, Result, Sharing::Fresh);
  }

  if (Result.is(Type::Simd) && !Call.IsC)
    return {&Result, callForeign(Call, getLanesType(Result))};
  bool IsSeveral = !Call.IsC && Result.is(Type::Tuple);
  llvm::SmallVector<const Type *> Parts = {&Result};
  if (IsSeveral)
    Parts.assign(Result.Elements.begin(), Result.Elements.end());
  llvm::SmallVector<mlir::Type> Machine;
  for (const Type *Part : Parts) {
    if (!isPlainScalar(*Part))
      return refuse(
          Call.IsC ? "a function of C returns a number, a bool, an "
                     "enum, a struct, or for any pointer an unchecked.Address"
                   : "a body in IR returns a number, a bool, an enum, "
                     "an Address or a tuple of these; give it a "
                     "parameter to fill");
    checkForeignType(*Part);
    bool IsTag = Part->is(Type::Bool) || Part->is(Type::Enum);
    Machine.push_back(Call.IsC && IsTag ? Builder.getI64Type()
                                        : getMachineType(*Part));
  }
  if (!IsSeveral)
    return receiveForeign(callForeign(Call, Machine.front()), Result);
  mlir::Value Whole = callForeign(
      Call, mlir::LLVM::LLVMStructType::getLiteral(&Module.Context, Machine));
  Values Items;
  for (auto [Position, Part] : llvm::enumerate(Parts))
    Items.push_back(receiveForeign(
        create<mlir::LLVM::ExtractValueOp>(Whole, int64_t(Position)), *Part));
  return makeItems(Types.getValueType(Result), Items);
}

void FunctionBuilder::emitForeignBody(llvm::ArrayRef<Value> Given) {
  const Object &Function = *Current->Function;
  noteUnchecked("@" + Function.Data + " " + Function.Name);
  ForeignCall Call{Function.Data == "extern", Function.Name,
                   std::exchange(Blame, nullptr)};
  for (const Node *Statement : Current->Definition->children("body"))
    if (!Statement->is(Syntax::Pass) &&
        !(Statement->is(Syntax::Expr) &&
          Statement->child("value").is(Syntax::Constant)) &&
        !Statement->is(Syntax::Raise))
      refuse(*Statement, "this would never run, as '" + Function.Name +
                             "' is marked @" + Function.Data +
                             "; write '...' as its body");
  if (Current->Class)
    refuse("a method cannot be @" + Function.Data +
           "; move it to module level");
  for (auto [Position, Argument] : llvm::enumerate(Given))
    if (!hasFailed())
      passForeign(Call, Position, Argument);
  Value Result = hasFailed() ? makeNone() : finishForeign(Call);
  if (Current->Result->is(Type::Never))
    emitFailure(
        kernel::ErrorAttr::get(&Module.Context, BuiltinError::RuntimeError));
  else
    emitReturn(Result);
}
