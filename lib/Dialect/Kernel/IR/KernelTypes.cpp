//===- KernelTypes.cpp - The kernel dialect, its types and its attributes -===//

#include "Dialect/Kernel/IR/KernelOps.h"
#include "mlir/IR/DialectImplementation.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace sbf;
using namespace sbf::kernel;

#include "Dialect/Kernel/IR/KernelDialect.cpp.inc"
#include "Dialect/Kernel/IR/KernelEnums.cpp.inc"
#define GET_ATTRDEF_CLASSES
#include "Dialect/Kernel/IR/KernelAttrs.cpp.inc"
#define GET_TYPEDEF_CLASSES
#include "Dialect/Kernel/IR/KernelTypes.cpp.inc"

void KernelDialect::initialize() {
  addTypes<
#define GET_TYPEDEF_LIST
#include "Dialect/Kernel/IR/KernelTypes.cpp.inc"
      >();
  addAttributes<ErrorAttr>();
  addOps();
}

bool kernel::isIntegral(Type T) {
  auto Integer = dyn_cast<IntegerType>(T);
  if (!Integer)
    return isa<EnumType>(T);
  unsigned Width = Integer.getWidth();
  if (Integer.isSignless())
    return Width == 1;
  // The widest stands for `int` where Python calls a kernel.
  return Width >= 8 && Width <= (Integer.isSigned() ? 512 : 256) &&
         llvm::isPowerOf2_32(Width);
}

bool kernel::isScalar(Type T) {
  return isIntegral(T) || T.isF32() || T.isF64();
}

bool kernel::isStorage(Type T) {
  if (auto Tuple = dyn_cast<TupleType>(T))
    return llvm::all_of(Tuple.getTypes(), isStorage);
  return isScalar(T) || isa<ArrayType, StructType, FixedBytesType, PubkeyType,
                            kernel::VectorType, UnionType>(T);
}

ArrayRef<Type> kernel::getFields(Type T) {
  if (auto Struct = dyn_cast<StructType>(T))
    return Struct.getFieldTypes();
  if (auto Tuple = dyn_cast<TupleType>(T))
    return Tuple.getTypes();
  return {};
}

SmallVector<Type> kernel::getParts(Type T) {
  if (auto Array = dyn_cast<ArrayType>(T))
    return {Array.getElementType()};
  if (auto Vector = dyn_cast<kernel::VectorType>(T))
    return {Vector.getElementType()};
  if (auto Union = dyn_cast<UnionType>(T))
    return SmallVector<Type>(Union.getVariants());
  return SmallVector<Type>(getFields(T));
}

void kernel::flattenType(Type T, SmallVectorImpl<Type> &Values) {
  if (auto Tuple = dyn_cast<TupleType>(T)) {
    for (Type Element : Tuple)
      flattenType(Element, Values);
    return;
  }
  Values.push_back(isStorage(T) && !isScalar(T) ? RefType::get(T) : T);
}

using ErrorEmitter = function_ref<InFlightDiagnostic()>;

static LogicalResult verifyStorage(ErrorEmitter Emit, Type T) {
  if (!isStorage(T))
    return Emit() << T << " cannot be stored";
  if (getSize(T) > MaxSize)
    return Emit() << T << " takes 4 GiB or more";
  return success();
}

LogicalResult EnumType::verify(ErrorEmitter Emit, StringAttr,
                               ArrayRef<StringAttr> Variants) {
  if (Variants.empty() || Variants.size() > 256)
    return Emit() << "an enumeration has 1 to 256 variants";
  return success();
}

LogicalResult UnionType::verify(ErrorEmitter Emit, StringAttr,
                                ArrayRef<StructType> Variants) {
  if (Variants.empty() || Variants.size() > 256)
    return Emit() << "a union has 1 to 256 variants";
  if (DenseSet<Type>(llvm::from_range, Variants).size() != Variants.size())
    return Emit() << "the variants of a union must differ";
  return success();
}

LogicalResult ArrayType::verify(ErrorEmitter Emit, uint64_t, Type Element,
                                bool IsLanes) {
  if (IsLanes && !Element.isIntOrFloat())
    return Emit() << "lanes hold numbers";
  return verifyStorage(Emit, Element);
}

LogicalResult kernel::VectorType::verify(ErrorEmitter Emit, VectorKind Kind,
                                         uint64_t Capacity, Type Element) {
  if (Capacity > MaxSize || (Kind == VectorKind::Option && Capacity != 1))
    return Emit() << "a vector of this kind cannot have this capacity";
  if ((Kind == VectorKind::Bytes || Kind == VectorKind::String) &&
      !Element.isUnsignedInteger(8))
    return Emit() << "bytes and strings hold ui8";
  return verifyStorage(Emit, Element);
}

IntegerType kernel::VectorType::getLengthType() const {
  return IntegerType::get(getContext(),
                          getKind() == VectorKind::Option ? 8 : 32,
                          IntegerType::Unsigned);
}

LogicalResult RefType::verify(ErrorEmitter Emit, Type Pointee) {
  return verifyStorage(Emit, Pointee);
}

LogicalResult StructType::verify(ErrorEmitter Emit, StringAttr,
                                 ArrayRef<StringAttr> Names,
                                 ArrayRef<Type> Fields, LayoutKind Layout,
                                 unsigned Alignment,
                                 ArrayRef<unsigned> Padding) {
  if (Names.size() != Fields.size() || Padding.size() != Fields.size())
    return Emit() << "each field has one name";
  if (!llvm::isPowerOf2_32(Alignment))
    return Emit() << "an alignment is a power of 2";
  if (Layout == LayoutKind::Packed ? Alignment > 1 || llvm::sum_of(Padding)
                                   : !llvm::all_of(Fields, isFixedSize))
    return Emit() << "padding needs a layout, and fields of fixed sizes";
  return success(llvm::all_of(Fields, [&](Type Field) {
    return succeeded(verifyStorage(Emit, Field));
  }));
}

Type StructType::parse(AsmParser &Parser) {
  StringAttr Name;
  SmallVector<StringAttr> Names;
  SmallVector<Type> Fields;
  SmallVector<unsigned> Padding;
  StringRef Keyword = "packed";
  unsigned Alignment = 1;
  if (Parser.parseLess() || Parser.parseAttribute(Name) ||
      (succeeded(
           Parser.parseOptionalKeyword(&Keyword, {"c", "scalar", "std430"})) &&
       (Parser.parseKeyword("align") || Parser.parseInteger(Alignment))))
    return {};
  while (succeeded(Parser.parseOptionalComma())) {
    std::string Field;
    if (Parser.parseKeywordOrString(&Field) ||
        Parser.parseColonType(Fields.emplace_back()))
      return {};
    Padding.push_back(0);
    if (succeeded(Parser.parseOptionalKeyword("pad")) &&
        Parser.parseInteger(Padding.back()))
      return {};
    Names.push_back(Parser.getBuilder().getStringAttr(Field));
  }
  if (Parser.parseGreater())
    return {};
  return Parser.getChecked<StructType>(
      Parser.getContext(), Name, ArrayRef(Names), ArrayRef(Fields),
      *symbolizeLayoutKind(Keyword), Alignment, ArrayRef(Padding));
}

void StructType::print(AsmPrinter &Printer) const {
  Printer << '<' << getName();
  if (getLayout() != LayoutKind::Packed)
    Printer << ' ' << stringifyLayoutKind(getLayout()) << " align "
            << getAlignment();
  for (auto [Name, Field, Padding] :
       llvm::zip(getFieldNames(), getFieldTypes(), getPadding())) {
    Printer << ", ";
    Printer.printKeywordOrString(Name.getValue());
    Printer << ": " << Field;
    if (Padding)
      Printer << " pad " << Padding;
  }
  Printer << '>';
}

ErrorAttr ErrorAttr::get(MLIRContext *Context, BuiltinError Error) {
  return get(Context, stringifyBuiltinError(Error),
             static_cast<uint64_t>(Error), "");
}

ErrorAttr ErrorAttr::get(MLIRContext *Context, InputError Error) {
  return get(Context, stringifyInputError(Error), static_cast<uint64_t>(Error),
             "");
}

LogicalResult ErrorAttr::verify(ErrorEmitter Emit, StringRef, uint64_t Code,
                                StringRef) {
  if (Code == 0)
    return Emit() << "the code 0 means success";
  return success();
}

Attribute ErrorAttr::parse(AsmParser &Parser, Type) {
  std::string Name;
  std::string Message;
  uint64_t Code = 0;
  if (Parser.parseLess() || Parser.parseKeywordOrString(&Name))
    return {};
  if (std::optional<BuiltinError> Builtin = symbolizeBuiltinError(Name))
    if (succeeded(Parser.parseOptionalGreater()))
      return get(Parser.getContext(), *Builtin);
  if (Parser.parseComma() || Parser.parseInteger(Code) || Parser.parseComma() ||
      Parser.parseString(&Message) || Parser.parseGreater())
    return {};
  return Parser.getChecked<ErrorAttr>(Parser.getContext(), StringRef(Name),
                                      Code, StringRef(Message));
}

void ErrorAttr::print(AsmPrinter &Printer) const {
  std::optional<BuiltinError> Builtin = symbolizeBuiltinError(getName());
  Printer << '<';
  if (Builtin && *this == get(getContext(), *Builtin)) {
    Printer << getName();
  } else {
    Printer.printString(getName());
    Printer << ", " << getCode() << ", ";
    Printer.printString(getMessage());
  }
  Printer << '>';
}
