//===- Classes.cpp - The types that classes declare -----------------------===//

#include "Dialect/Kernel/IR/Layout.h"
#include "Types.h"
#include "llvm/ADT/StringSet.h"

using namespace sbf;
using namespace sbf::frontend;

constexpr unsigned MaxFields = 8192;
constexpr unsigned MaxEnumMembers = 256;

/// Where a class's field is annotated, if its source can be found.
static mlir::Location locateField(const Object &Class, llvm::StringRef Name,
                                  mlir::Location Fallback) {
  if (const Node *Definition = Class.getDefinition())
    for (const Node *Statement : Definition->children("body"))
      if (Statement->is(Syntax::AnnAssign) &&
          Statement->child("target").text("id") == Name)
        return Statement->child("annotation").Loc;
  return Fallback;
}

/// Why a field cannot be in a struct whose fields are aligned, or null.
static const char *findUnalignable(mlir::Type Field, kernel::LayoutKind Kind) {
  if (!kernel::isFixedSize(Field))
    return "its size varies; use an Array or Bytes, with a count beside it";
  if (llvm::isa<mlir::TupleType>(Field))
    return "a tuple is packed; use a @struct with this layout";
  auto Array = llvm::dyn_cast<kernel::ArrayType>(Field);
  if (!Array)
    return nullptr;
  auto Lanes = llvm::dyn_cast<kernel::ArrayType>(Array.getElementType());
  if (Kind == kernel::LayoutKind::Std430 && Lanes && Lanes.getIsLanes() &&
      !llvm::isPowerOf2_64(Lanes.getLength()))
    return "its vectors would need padding between them; use a power of 2 of "
           "lanes, or put each in a struct with this layout";
  return findUnalignable(Array.getElementType(), Kind);
}

/// An address takes 8 bytes, except that in C it is the target's pointer.
const Type *TypeTable::shortenAddresses(const Type *Field) {
  if (Field->is(Type::Array))
    return getArray(shortenAddresses(Field->getElement(0)), *Field->Length);
  if (!Field->is(Type::Address))
    return Field;
  Type Short = *Field;
  Short.Name = "a 32-bit Address";
  Short.Bits = Target.getPointerSizeInBits();
  Short.Storage = getInteger(Short.Bits, false)->Storage;
  return intern(Short);
}

bool TypeTable::layOutStruct(Type &Struct, mlir::Location Loc) {
  const Object &Class = *Struct.Class;
  const Object *Chosen = Class.getAttribute("__sbf_layout__");
  kernel::LayoutKind Kind =
      kernel::symbolizeLayoutKind(Chosen ? Chosen->Data : "")
          .value_or(kernel::LayoutKind::Packed);
  llvm::SmallVector<mlir::StringAttr> Names;
  llvm::SmallVector<mlir::Type> Fields;
  for (auto [Field, Element] : llvm::zip(Class.getItems(), Struct.Elements)) {
    if (Kind == kernel::LayoutKind::C && hasShortPointers())
      Element = shortenAddresses(Element);
    Names.push_back(mlir::StringAttr::get(&Context, Field->Name));
    Fields.push_back(Element->Storage);
    const char *Cause = findUnalignable(Element->Storage, Kind);
    if (Cause && Kind != kernel::LayoutKind::Packed) {
      refuse(locateField(Class, Field->Name, Loc),
             "the layout \"" + Chosen->Data + "\" cannot hold '" +
                 Element->Name + "': " + Cause);
      return false;
    }
  }
  Struct.Storage = Struct.Signature = kernel::layOut(
      kernel::StructType::get(
          &Context, mlir::StringAttr::get(&Context, Class.Name), Names, Fields),
      Kind, Target, Struct.countHiddenFields());
  if (kernel::getSize(Struct.Storage) <= kernel::MaxSize)
    return true;
  refuse(locateField(Class, Names.back(), Loc),
         "this struct would take 4 GiB or more");
  return false;
}

/// Counts the fields of fields too, but stops soon after `MaxFields`.
static unsigned countFields(const Type &Ty) {
  unsigned Count = Ty.Elements.size();
  for (const Type *Element : Ty.Elements)
    if (Count <= MaxFields)
      Count += countFields(*Element);
  return Count;
}

const Type *TypeTable::resolveRecord(const Object &Class, mlir::Location Loc) {
  bool IsStruct = Class.is(Object::StructType);
  Type New{IsStruct ? Type::Struct : Type::Tuple, Class.Name};
  New.Class = &Class;
  New.IsAccount = IsStruct && Class.getAttribute("_MUST_SIGN");
  for (const Object *Field : Class.getItems()) {
    mlir::Location Where = locateField(Class, Field->Name, Loc);
    const Object *Declared = Field->getType();
    if (!Declared)
      return refuse(Where, "the field '" + Field->Name + "' of '" + Class.Name +
                               "' needs a type; derive the class from "
                               "typing.NamedTuple");
    const Type *Element =
        IsStruct ? resolveStorage(*Declared, Where) : resolve(*Declared, Where);
    if (Element->is(Type::None))
      return refuse(Where, "a field cannot be None");
    if (New.IsAccount && !New.isExternal() && !Element->isBounded())
      return refuse(Where,
                    "an account needs room for its largest value, and '" +
                        Element->Name +
                        "' has a length with no bound; use "
                        "String[Literal[N]] or Vec[T, Literal[N]]");
    New.Elements.push_back(Element);
  }
  if (countFields(New) > MaxFields)
    return refuse(Loc, "'" + Class.Name + "' has more than " +
                           llvm::Twine(MaxFields) +
                           " fields, with those of its fields; use an Array");
  if (!IsStruct)
    layOutTuple(New);
  else if (!layOutStruct(New, Loc))
    return get(Type::None);
  return intern(New);
}

const Type *TypeTable::resolveEnum(const Object &Class, mlir::Location Loc) {
  llvm::SmallVector<mlir::StringAttr> Members;
  for (const Object *Member : Class.getItems())
    Members.push_back(mlir::StringAttr::get(&Context, Member->Name));
  if (Members.empty() || Members.size() > MaxEnumMembers)
    return refuse(Loc, "an enum needs 1 to 256 members, and '" + Class.Name +
                           "' has " + llvm::Twine(Members.size()));
  Type New{Type::Enum, Class.Name};
  New.Class = &Class;
  New.Storage = New.Signature = kernel::EnumType::get(
      &Context, mlir::StringAttr::get(&Context, Class.Name), Members);
  return intern(New);
}

const Type *TypeTable::resolveVariants(const Object &Union,
                                       llvm::ArrayRef<const Object *> Classes,
                                       mlir::Location Loc) {
  if (Classes.size() > MaxEnumMembers)
    return refuse(Loc, "a union has at most 256 variants");
  Type New{Type::Union, Union.Data};
  llvm::SmallVector<kernel::StructType> Structs;
  llvm::StringSet<> Names;
  for (const Object *Class : Classes) {
    if (!Class->is(Object::StructType))
      return refuse(Loc, "a union is 'T | None', or one of several @struct "
                         "classes; put each alternative in a struct");
    const Type *Variant = resolveStorage(*Class, Loc);
    if (!Variant->Storage)
      return Variant;
    if (!Names.insert(Variant->Name).second)
      return refuse(Loc, "two variants are named '" + Variant->Name +
                             "'; rename one");
    noteVariant(New.Elements.emplace_back(Variant));
    Structs.push_back(llvm::cast<kernel::StructType>(Variant->Storage));
  }
  New.Storage = New.Signature = kernel::UnionType::get(
      &Context, mlir::StringAttr::get(&Context, New.Name), Structs);
  return intern(New);
}
