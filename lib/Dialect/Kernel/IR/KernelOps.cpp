//===- KernelOps.cpp - Builders, verifiers and interfaces of the ops ------===//

#include "Dialect/Kernel/IR/KernelOps.h"

#include "mlir/Interfaces/FunctionImplementation.h"

using namespace mlir;
using namespace sbf;
using namespace sbf::kernel;

//===--- Integers ---------------------------------------------------------===//

static IntegerAttr getExactAttr(MLIRContext *Context, const APInt &Signed) {
  unsigned Width = Signed.getSignificantBits();
  return IntegerAttr::get(IntegerType::get(Context, Width, IntegerType::Signed),
                          Signed.trunc(Width));
}

static ParseResult parseExactInteger(OpAsmParser &Parser, IntegerAttr &Result) {
  APInt Number;
  if (Parser.parseInteger(Number))
    return failure();
  Result = getExactAttr(Parser.getContext(), Number);
  return success();
}

static void printExactInteger(OpAsmPrinter &Printer, Operation *,
                              IntegerAttr Number) {
  Number.getValue().print(Printer.getStream(), /*isSigned=*/true);
}

void ConstantOp::build(OpBuilder &Builder, OperationState &State,
                       const APSInt &Number) {
  build(Builder, State,
        getExactAttr(Builder.getContext(),
                     Number.extend(Number.getBitWidth() + 1)));
}

void ConstantOp::build(OpBuilder &Builder, OperationState &State,
                       int64_t Number) {
  build(Builder, State, APSInt::get(Number));
}

LogicalResult FromMachineOp::verify() {
  unsigned Width = getInput().getType().getWidth();
  if (Width == 0 || Width > 512)
    return emitOpError("takes 1 to 512 bits");
  return success();
}

//===--- Functions --------------------------------------------------------===//

static FunctionType flattenSignature(FunctionType Signature) {
  SmallVector<Type> Inputs;
  SmallVector<Type> Results;
  for (Type Input : Signature.getInputs())
    flattenType(Input, Inputs);
  for (Type Result : Signature.getResults())
    flattenType(Result, Results);
  return FunctionType::get(Signature.getContext(), Inputs, Results);
}

void FuncOp::build(OpBuilder &Builder, OperationState &State, StringRef Name,
                   FunctionType Signature, ArrayRef<StringRef> Names) {
  FunctionType Flat = flattenSignature(Signature);
  auto &Properties = State.getOrAddProperties<FuncOp::Properties>();
  Properties.setSymName(Builder.getStringAttr(Name));
  Properties.setFunctionType(TypeAttr::get(Flat));
  if (Signature != Flat)
    Properties.setSignature(TypeAttr::get(Signature));
  if (!Names.empty())
    Properties.setParameterNames(Builder.getStrArrayAttr(Names));
  Block &Entry = State.addRegion()->emplaceBlock();
  for (Type Input : Flat.getInputs())
    Entry.addArgument(Input, State.location);
}

ParseResult FuncOp::parse(OpAsmParser &Parser, OperationState &State) {
  return function_interface_impl::parseFunctionOp(
      Parser, State, /*allowVariadic=*/false,
      getFunctionTypeAttrName(State.name),
      [](Builder &Builder, ArrayRef<Type> Inputs, ArrayRef<Type> Results, auto,
         std::string &) { return Builder.getFunctionType(Inputs, Results); },
      getArgAttrsAttrName(State.name), getResAttrsAttrName(State.name));
}

void FuncOp::print(OpAsmPrinter &Printer) {
  function_interface_impl::printFunctionOp(
      Printer, *this, /*isVariadic=*/false, getFunctionTypeAttrName(),
      getArgAttrsAttrName(), getResAttrsAttrName());
}

LogicalResult FuncOp::verify() {
  for (Type T : llvm::concat<const Type>(getArgumentTypes(), getResultTypes()))
    if (!isScalar(T) && !T.isSignlessInteger(64) &&
        !isa<BytesType, RefType, LLVM::LLVMPointerType>(T))
      return emitOpError() << "cannot take or return " << T;
  FunctionType Declared = getSignature().value_or(getFunctionType());
  if (flattenSignature(Declared) != getFunctionType())
    return emitOpError("has a type that does not follow from its signature");
  if (ArrayAttr Names = getParameterNamesAttr())
    if (Names.size() != Declared.getNumInputs())
      return emitOpError("needs one name for each parameter");
  ArrayRef<Type> Results = getResultTypes();
  if (getEntry() && !Results.empty() &&
      (Results.size() > 1 || !Results[0].isUnsignedInteger(64)))
    return emitOpError("is an entry, so it returns one ui64 or nothing");
  return success();
}

LogicalResult ReturnOp::verify() {
  if (!llvm::equal(getOperandTypes(), getParentOp().getResultTypes()))
    return emitOpError("does not match the function's result types");
  return success();
}

LogicalResult CallOp::verifySymbolUses(SymbolTableCollection &Symbols) {
  auto Callee = Symbols.lookupNearestSymbolFrom<FuncOp>(*this, getCalleeAttr());
  if (!Callee || Callee.getEntry())
    return emitOpError() << "'" << getCallee()
                         << "' is not a kernel that can be called";
  if (!llvm::equal(getOperandTypes(), Callee.getArgumentTypes()) ||
      !llvm::equal(getResultTypes(), Callee.getResultTypes()))
    return emitOpError() << "does not match the callee's type "
                         << Callee.getFunctionType();
  return success();
}

//===--- Storage ----------------------------------------------------------===//

static Type getPointee(Value Ref) {
  auto T = dyn_cast<RefType>(Ref.getType());
  return T ? T.getPointee() : Ref.getType();
}

LogicalResult TableOp::verify() {
  if (!encodeTable(getContents(), getType().getPointee()))
    return emitOpError("has contents that do not fit its type");
  return success();
}

LogicalResult FieldOp::inferReturnTypes(MLIRContext *,
                                        std::optional<Location> Loc, Adaptor Op,
                                        SmallVectorImpl<Type> &Results) {
  ArrayRef<Type> Fields = getFields(getPointee(Op.getBase()));
  if (!Op.getPositionAttr() || Op.getPosition() >= Fields.size())
    return emitOptionalError(Loc, "there is no such field");
  Results.push_back(RefType::get(Fields[Op.getPosition()]));
  return success();
}

LogicalResult ElementOp::inferReturnTypes(MLIRContext *,
                                          std::optional<Location> Loc,
                                          Adaptor Op,
                                          SmallVectorImpl<Type> &Results) {
  Type Base = getPointee(Op.getBase());
  if (auto Array = dyn_cast<ArrayType>(Base))
    Results.push_back(RefType::get(Array.getElementType()));
  else if (auto Vector = dyn_cast<kernel::VectorType>(Base))
    Results.push_back(RefType::get(Vector.getElementType()));
  else
    return emitOptionalError(Loc, "only an array or a vector has elements");
  return success();
}

LogicalResult PayloadOp::inferReturnTypes(MLIRContext *,
                                          std::optional<Location> Loc,
                                          Adaptor Op,
                                          SmallVectorImpl<Type> &Results) {
  Type Base = getPointee(Op.getBase());
  auto Vector = dyn_cast<kernel::VectorType>(Base);
  SmallVector<Type> Parts = getParts(Base);
  if (!(Vector ? Vector.getKind() == VectorKind::Option
               : isa<UnionType>(Base)) ||
      !Op.getPositionAttr() || Op.getPosition() >= Parts.size())
    return emitOptionalError(Loc, "there is no such payload");
  Results.push_back(RefType::get(Parts[Op.getPosition()]));
  return success();
}

LogicalResult TagOp::verify() {
  if (!isa<UnionType>(getPointee(getBase())))
    return emitOpError("needs a union");
  return success();
}

std::optional<unsigned> ChooseOp::findTag() {
  if (auto Union = dyn_cast<UnionType>(getPointee(getTarget())))
    for (auto [Tag, Variant] : llvm::enumerate(Union.getVariants()))
      if (Variant == getPointee(getSource()))
        return Tag;
  return std::nullopt;
}

LogicalResult ChooseOp::verify() {
  if (!findTag())
    return emitOpError("needs a union and one of its variants");
  return success();
}

uint64_t kernel::measureLanes(mlir::VectorType Lanes, Value Count) {
  uint64_t Touched = Lanes.getNumElements();
  if (auto Known = Count.getDefiningOp<ConstantOp>())
    Touched = Known.getValue().getLimitedValue(Touched);
  return Touched * getSize(Lanes.getElementType());
}

LogicalResult FillOp::verify() {
  auto Array = dyn_cast<ArrayType>(getPointee(getArray()));
  if (!Array || !isFixedSize(Array) ||
      Array.getElementType() != getPointee(getValue()) ||
      !(isScalar(getValue().getType()) || isa<RefType>(getValue().getType())))
    return emitOpError("needs an array and one of its elements");
  return success();
}

LogicalResult ValidateOp::verify() {
  if (!isStorage(getStorage()) || kernel::getSize(getStorage()) > MaxSize)
    return emitOpError() << "cannot read a " << getStorage();
  return success();
}

//===--- Programs ---------------------------------------------------------===//

LogicalResult ProgramOp::verifyRegions() {
  for (Operation &Op : *getBody())
    if (!isa<InstructionOp, AccountTypeOp, EventOp>(Op))
      return Op.emitOpError("cannot be part of a program");
  for (NamedAttribute Entry :
       getReplacedErrors().value_or(DictionaryAttr::get(getContext())))
    if (!symbolizeInputError(Entry.getName()) ||
        !isa<ErrorAttr>(Entry.getValue()))
      return emitOpError() << "cannot replace " << Entry.getName();
  return success();
}

std::optional<std::pair<unsigned, unsigned>>
InstructionOp::locateArguments(FuncOp Handler) {
  ArrayRef<Type> Left = Handler.getArgumentTypes();
  auto Take = [&](function_ref<bool(Type)> Suits) {
    return !Left.empty() && Suits(Left.front()) && (Left.consume_front(), true);
  };
  auto TakeAddress = [&] {
    return Take([](Type T) { return isa<RefType, LLVM::LLVMPointerType>(T); });
  };
  for (AccountOp Account : getOps<AccountOp>()) {
    if (Account.getOptional())
      Take([](Type T) { return T.isInteger(1); });
    if (!TakeAddress())
      return std::nullopt;
  }
  if ((getTakesRemaining() && !(TakeAddress() && Take([](Type T) {
                                  return T.isUnsignedInteger(64);
                                }))) ||
      (getTakesProgramId() && !TakeAddress()) ||
      (getTakesData() && (Left.empty() || !isa<BytesType>(Left.back()))))
    return std::nullopt;
  return std::pair(Handler.getNumArguments() - Left.size(),
                   Handler.getNumArguments() - getTakesData());
}

LogicalResult InstructionOp::verifySymbolUses(SymbolTableCollection &Symbols) {
  for (auto [Position, Op] : llvm::enumerate(*getBody())) {
    auto Account = dyn_cast<AccountOp>(Op);
    if (!Account)
      return Op.emitOpError("is not an account");
    for (int32_t Other :
         Account.getDistinctFrom().value_or(ArrayRef<int32_t>()))
      if (static_cast<size_t>(Other) >= Position)
        return Op.emitOpError("can be distinct only from earlier accounts");
  }
  if (getFallback() && !getDiscriminator().empty())
    return emitOpError("is a fallback, so it has no discriminator");
  auto Handler =
      Symbols.lookupNearestSymbolFrom<FuncOp>(*this, getHandlerAttr());
  if (!Handler || Handler.getEntry() || !locateArguments(Handler))
    return emitOpError("needs a handler that takes what it passes");
  return success();
}

#define GET_OP_CLASSES
#include "Dialect/Kernel/IR/KernelOps.cpp.inc"

void KernelDialect::addOps() {
  addOperations<
#define GET_OP_LIST
#include "Dialect/Kernel/IR/KernelOps.cpp.inc"
      >();
}
