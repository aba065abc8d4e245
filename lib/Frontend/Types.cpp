//===- Types.cpp - From annotations to types ------------------------------===//

#include "Types.h"

#include "Dialect/Kernel/IR/KernelTypes.h"
#include "Dialect/Kernel/IR/Layout.h"
#include "mlir/Dialect/LLVMIR/LLVMTypes.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace sbf;
using namespace sbf::frontend;
using llvm::APSInt;

constexpr unsigned MaxTypeDepth = 64;

APSInt Type::getMin() const { return APSInt::getMinValue(Bits, !IsSigned); }
APSInt Type::getMax() const { return APSInt::getMaxValue(Bits, !IsSigned); }

bool Type::holds(const APSInt &Number) const {
  return !Bits || (APSInt::compareValues(Number, getMin()) >= 0 &&
                   APSInt::compareValues(Number, getMax()) <= 0);
}

std::optional<unsigned> Type::findField(llvm::StringRef Field) const {
  if (Class && !is(Enum))
    for (auto [Position, Candidate] : llvm::enumerate(Class->getItems()))
      if (Candidate->Name == Field)
        return Position;
  return std::nullopt;
}

bool Type::derivesFrom(const Object &Base) const {
  return Class &&
         llvm::is_contained(Class->getAttribute("__mro__")->getItems(), &Base);
}

bool Type::isExternal() const {
  return IsAccount && Class->getAttribute("_IS_EXTERNAL")->Number != 0;
}

mlir::Type Type::getDataLayout() const {
  auto Whole = llvm::cast<kernel::StructType>(Storage);
  unsigned Hidden = countHiddenFields();
  return kernel::StructType::get(Whole.getContext(), Whole.getName(),
                                 Whole.getFieldNames().drop_front(Hidden),
                                 Whole.getFieldTypes().drop_front(Hidden),
                                 Whole.getLayout(), Whole.getAlignment(),
                                 Whole.getPadding().drop_front(Hidden));
}

std::optional<uint64_t> Type::getFixedSize() const {
  if (Storage && kernel::isFixedSize(Storage))
    return kernel::getSize(Storage);
  return std::nullopt;
}

bool Type::isBounded() const { return !Storage || kernel::isBounded(Storage); }

bool Type::isPassedPlainly() const {
  if (is(Tuple))
    return llvm::all_of(Elements, [](const Type *Each) {
      return Each->Signature && Each->isPassedPlainly();
    });
  return is(None) || is(Never) || (Signature && (!Storage || getFixedSize()));
}

TypeTable::TypeTable(mlir::MLIRContext &Context, Reporter &Errors,
                     llvm::StringRef DataLayout)
    : Context(Context), Errors(Errors), Target(DataLayout) {
  auto Add = [&](Type::Category Kind, const char *Name,
                 mlir::Type Storage = nullptr, mlir::Type Signature = nullptr) {
    Type New{Kind, Name};
    New.Storage = Storage;
    New.Signature = Signature;
    Plain[Kind] = intern(New);
  };
  auto Truth = mlir::IntegerType::get(&Context, 1);
  Add(Type::None, "None");
  Add(Type::Never, "NoReturn");
  Add(Type::Bool, "bool", Truth, Truth);
  Add(Type::Int, "int");
  auto Double = mlir::Float64Type::get(&Context);
  Add(Type::Float, "float", Double, Double);
  Add(Type::Address, "Address", getInteger(64, false)->Storage,
      mlir::LLVM::LLVMPointerType::get(&Context));
  Add(Type::Bytes, "bytes", nullptr, kernel::BytesType::get(&Context));
  Add(Type::Tuple, "tuple");
  Add(Type::List, "list");
  Add(Type::Set, "set");
  Add(Type::Range, "range");
  Add(Type::Iterator, "iterator");
  Add(Type::Window, "a slice with run-time bounds");
  Add(Type::Dict, "dict");
  Add(Type::String, "constant str");
  Add(Type::Text, "str");
  Add(Type::Optional, "an optional");
  Add(Type::Union, "a union");
  Add(Type::Any, "object");
  Add(Type::Static, "static");
  Add(Type::Unusable, "unusable");

  Type Key{Type::Bytes, "Pubkey"};
  Key.Length = 32;
  Key.Storage = Key.Signature = kernel::PubkeyType::get(&Context);
  Pubkey = intern(Key);
}

const Type *TypeTable::intern(Type New) {
  return &Unique.try_emplace({New.Name, New.Class, New.Elements}, New)
              .first->second;
}

const Type *TypeTable::getInteger(unsigned Bits, bool IsSigned) {
  Type New{Type::Int, (IsSigned ? "i" : "u") + std::to_string(Bits), Bits,
           IsSigned};
  New.Storage = New.Signature = mlir::IntegerType::get(
      &Context, Bits,
      IsSigned ? mlir::IntegerType::Signed : mlir::IntegerType::Unsigned);
  return intern(New);
}

const Type *TypeTable::getBytes(std::optional<uint64_t> Length) {
  if (!Length || *Length > kernel::MaxSize)
    return get(Type::Bytes);
  Type New{Type::Bytes, "Bytes[Literal[" + std::to_string(*Length) + "]]"};
  New.Length = Length;
  New.Storage = New.Signature = kernel::FixedBytesType::get(&Context, *Length);
  return intern(New);
}

const Type *TypeTable::getArray(const Type *Element, uint64_t Length) {
  Type New{Type::Array, "Array[" + Element->Name + ", Literal[" +
                            std::to_string(Length) + "]]"};
  New.Length = Length;
  New.Elements = {Element};
  New.Storage = New.Signature =
      kernel::ArrayType::get(&Context, Length, Element->Storage);
  return intern(New);
}

const Type *TypeTable::getBounded(Type::Category Kind, const Type *Element,
                                  uint64_t Capacity) {
  bool HasBound = Capacity != kernel::Unbounded;
  std::string Length = "Literal[" + std::to_string(Capacity) + "]]";
  Type New{Kind, "Vec[" + Element->Name + (HasBound ? ", " + Length : "]")};
  auto Stored = kernel::VectorKind::List;
  if (Kind == Type::Optional) {
    New.Name = Element->Name + " | None";
    Stored = kernel::VectorKind::Option;
  } else if (Kind == Type::Text) {
    New.Name = HasBound ? "String[" + Length : "str";
    Stored = kernel::VectorKind::String;
  } else if (Kind == Type::Bytes) {
    New.Name =
        HasBound ? "at most " + std::to_string(Capacity) + " bytes" : "bytes";
    Stored = kernel::VectorKind::Bytes;
  }
  New.Elements = {Element};
  if (!Element->Storage || Element->IsAccount)
    return intern(New);
  New.Capacity = Capacity;
  New.Storage = New.Signature =
      kernel::VectorType::get(&Context, Stored, Capacity, Element->Storage);
  return intern(New);
}

const Type *TypeTable::getStored(const Type &Declared) {
  if (&Declared == get(Type::Text) || &Declared == get(Type::Bytes))
    return getBounded(Declared.Kind, getInteger(8, false), kernel::Unbounded);
  if (Declared.Storage || !Declared.is(Type::Tuple) || Declared.Class)
    return &Declared;
  const Type *Stored = getTuple(llvm::map_to_vector(
      Declared.Elements, [&](const Type *Each) { return getStored(*Each); }));
  return Stored->Storage ? Stored : &Declared;
}

void TypeTable::layOutTuple(Type &Tuple) {
  auto Combine = [&](mlir::Type Type::*Part) -> mlir::Type {
    llvm::SmallVector<mlir::Type> Parts;
    for (const Type *Element : Tuple.Elements)
      Parts.push_back(Element->*Part);
    if (llvm::is_contained(Parts, mlir::Type()))
      return nullptr;
    return mlir::TupleType::get(&Context, Parts);
  };
  Tuple.Storage = Combine(&Type::Storage);
  Tuple.Signature = Combine(&Type::Signature);
}

const Type *TypeTable::getTuple(llvm::ArrayRef<const Type *> Elements) {
  Type New{Type::Tuple, "tuple["};
  for (auto [Position, Element] : llvm::enumerate(Elements))
    New.Name += (Position ? ", " : "") + Element->Name;
  New.Name += Elements.empty() ? "()]" : "]";
  New.Elements = Elements;
  layOutTuple(New);
  return intern(New);
}

const Type *TypeTable::refuse(mlir::Location Loc, const llvm::Twine &Message) {
  Errors.error(Loc, Message);
  return get(Type::None);
}

const Type *TypeTable::resolve(const Object &Annotation, mlir::Location Loc) {
  llvm::SaveAndRestore Nested(Depth, Depth + 1);
  if (Depth > MaxTypeDepth)
    return refuse(Loc, "this type is nested too deeply");
  llvm::ArrayRef<const Object *> Items = Annotation.getItems();
  switch (Annotation.Kind) {
  case Object::None:
    return get(Type::None);
  case Object::IntegerType:
    return getInteger(Annotation.Number.getExtValue(),
                      Annotation.Name[0] == 'i');
  case Object::FloatType: {
    if (Annotation.Number == 64)
      return get(Type::Float);
    Type Single{Type::Float, Annotation.Name, 32};
    Single.Storage = Single.Signature = mlir::Float32Type::get(&Context);
    return intern(Single);
  }
  case Object::Builtin:
    return resolveBuiltin(Annotation, Loc);
  case Object::ArrayType:
  case Object::BytesType:
  case Object::VecType:
  case Object::StringType:
    return resolveSized(Annotation, nullptr, Loc);
  case Object::AnnotatedType:
    if (Items.size() > 1 && Items[1]->is(Object::Integer))
      return resolveSized(*Items[0], Items[1], Loc);
    return resolve(*Items[0], Loc);
  case Object::UnionType:
    return resolveUnion(Annotation, Loc);
  case Object::TupleType: {
    llvm::SmallVector<const Type *> Elements;
    for (const Object *Item : Items) {
      if (Item->Name == "ellipsis")
        return refuse(Loc, "a tuple's length is fixed; list the type of each "
                           "item, or use Array[T, Literal[N]]");
      if (Elements.emplace_back(resolve(*Item, Loc))->IsAccount)
        Elements.back() = get(Type::Any);
    }
    return getTuple(Elements);
  }
  case Object::StructType:
  case Object::NamedTupleType:
  case Object::EnumType: {
    if (auto Known = Classes.find(&Annotation); Known != Classes.end())
      return Known->second
                 ? Known->second
                 : refuse(Loc, "'" + Annotation.Name +
                                   "' would contain itself; store an index "
                                   "into an Array instead");
    if (!Annotation.Data.empty())
      return refuse(Loc, "'" + Annotation.Name + "' has " + Annotation.Data +
                             ", which kernels would ignore; remove it, and "
                             "call an ordinary method");
    Classes[&Annotation] = nullptr;
    const Type *Result = Annotation.is(Object::EnumType)
                             ? resolveEnum(Annotation, Loc)
                             : resolveRecord(Annotation, Loc);
    Classes.erase(&Annotation);
    if (!Result->is(Type::None))
      Classes[&Annotation] = Result;
    return Result;
  }
  case Object::Failure:
    return refuse(Loc, "cannot evaluate this annotation: " + Annotation.Name);
  case Object::Class:
    if (Annotation.getAttribute("__members__"))
      return refuse(
          Loc, "a Flag is not a kernel type; declare an integer such as u8");
    return refuse(Loc, "'" + Annotation.Name +
                           "' is not a kernel type; write @struct above the "
                           "class, or derive it from enum.Enum");
  case Object::OtherType:
    if (llvm::StringRef(Annotation.Name).starts_with_insensitive("dict["))
      return refuse(
          Loc, "a dict cannot be stored or passed; give each key an account of "
               "its own, with seeds(...), or use a Vec of structs");
    if (llvm::StringRef(Annotation.Name).starts_with_insensitive("list["))
      return refuse(Loc, "a list needs a fixed length; write "
                         "Array[T, Literal[N]]");
    return refuse(Loc, "'" + Annotation.Name +
                           "' is not a kernel type; use integers such as u64, "
                           "bool, bytes, tuples, arrays, structs or enums");
  case Object::Tuple:
    return refuse(Loc, "this annotation is not a type; write tuple[A, B]");
  case Object::List:
    return refuse(Loc,
                  "this annotation is not a type; write Array[T, Literal[N]]");
  default:
    return refuse(Loc, "this annotation is not a type; use one such as u64");
  }
}

const Type *TypeTable::resolveUnion(const Object &Union, mlir::Location Loc) {
  auto Others =
      llvm::filter_to_vector(Union.getItems(), [](const Object *Item) {
        return Item->Name != "NoneType";
      });
  const Type *Payload = Others.size() == 1
                            ? resolve(*Others[0], Loc)
                            : resolveVariants(Union, Others, Loc);
  if (Others.size() == Union.getItems().size() || Payload->is(Type::None) ||
      Payload->is(Type::Any) || Payload->is(Type::Optional))
    return Payload;
  return getBounded(Type::Optional, getStored(*Payload), 1);
}

const Type *TypeTable::resolveLanes(const Object &Class, mlir::Location Loc) {
  Type New{Type::Simd, llvm::StringRef(Class.Name).split('.').second.str()};
  New.Class = &Class;
  New.Length = Class.getAttribute("LANES")->Number.getZExtValue();
  New.Elements = {resolve(*Class.getAttribute("LANE"), Loc)};
  New.Storage = New.Signature = kernel::ArrayType::get(
      &Context, *New.Length, New.Elements[0]->Storage, /*isLanes=*/true);
  return intern(New);
}

const Type *TypeTable::resolveBuiltin(const Object &Builtin,
                                      mlir::Location Loc) {
  if (isLanesClass(Builtin))
    return resolveLanes(Builtin, Loc);
  if (Builtin.Name == "sbf.Remaining") {
    Type New{Type::Accounts, "Remaining"};
    New.Elements = {resolve(*Builtin.getAttribute("_ITEM"), Loc)};
    return intern(New);
  }
  const Type *Known = llvm::StringSwitch<const Type *>(Builtin.Name)
                          .Case("bool", get(Type::Bool))
                          .Case("int", get(Type::Int))
                          .Case("float", get(Type::Float))
                          .Case("bytes", get(Type::Bytes))
                          .Case("str", get(Type::Text))
                          .Cases({"object", "typing.Any"}, get(Type::Any))
                          .Case("NoneType", get(Type::None))
                          .Case("sbf.Pubkey", Pubkey)
                          .Case("sbf.Address", get(Type::Address))
                          .Case("typing.NoReturn", get(Type::Never))
                          .Case("typing.Never", get(Type::Never))
                          .Default(nullptr);
  if (Known)
    return Known;
  llvm::StringRef Name = Builtin.Name;
  Name.consume_front("sbf.");
  return refuse(
      Loc,
      "'" + Name + "' is not a kernel type; " +
          llvm::StringSwitch<const char *>(Name)
              .Cases({"list", "Array"}, "write Array[T, Literal[N]]")
              .Case(
                  "Program",
                  "write the program's own class, such as system.SystemProgram")
              .Case("Bytes", "write Bytes[Literal[N]], or bytes")
              .Case("bytearray", "write Array[u8, Literal[N]]")
              .Case("tuple", "give the items' types, as in tuple[u64, u8]")
              .Case("String", "write String[Literal[N]]")
              .Case("Simd", "write Simd[T, Literal[N]]")
              .Case("Vec", "write Vec[T, Literal[N]]")
              .Default("use integers such as u64, bool, bytes, tuples, "
                       "arrays, structs or enums"));
}

const Type *TypeTable::resolveSized(const Object &Base, const Object *Length,
                                    mlir::Location Loc) {
  bool IsVec = Base.is(Object::VecType);
  bool IsArray = IsVec || Base.is(Object::ArrayType);
  bool IsText = Base.is(Object::StringType) || Base.Name == "str" ||
                Base.Name == "sbf.String";
  if (!IsArray && !IsText && !Base.is(Object::BytesType) &&
      Base.Name != "bytes" && Base.Name != "sbf.Bytes")
    return resolve(Base, Loc);

  llvm::ArrayRef<const Object *> Items = Base.getItems();
  unsigned Position = IsArray ? 1 : 0;
  if (!Length && Items.size() == Position + 1) {
    Length = Items[Position];
    if (Length->is(Object::LiteralType) && Length->getItems().size() == 1)
      Length = Length->getItems().front();
  } else if (Items.size() != Position) {
    Length = nullptr;
  }
  bool HasNoBound = IsVec && !Length && Items.size() == 1;
  if (!HasNoBound && (!Length || !Length->is(Object::Integer)))
    return refuse(Loc, IsVec     ? "a Vec needs one length; write Vec[T, "
                                   "Literal[N]] or Annotated[Vec[T], N]"
                       : IsArray ? "an array needs one length; write Array[T, "
                                   "Literal[N]] or Annotated[Array[T], N]"
                       : IsText  ? "a String needs one length; write "
                                   "String[Literal[N]] or Annotated[String, N]"
                                 : "Bytes needs one length; write "
                                   "Bytes[Literal[N]] or Annotated[bytes, N]");
  if (Length && Length->Number.isNegative())
    return refuse(Loc, "a length cannot be negative");

  const Type *Element = IsArray ? resolveStorage(*Items[0], Loc) : nullptr;
  if (Element && !Element->Storage)
    return Element;
  if (HasNoBound && kernel::getLeastSize(Element->Storage) == 0)
    return refuse(Loc, "a few bytes could hold billions of '" + Element->Name +
                           "'; give this Vec a capacity");
  if (HasNoBound)
    return getBounded(Type::Vector, Element, kernel::Unbounded);
  uint64_t Count = Length->Number.getLimitedValue();
  uint64_t Each = !Element ? 1
                  : Element->isBounded()
                      ? kernel::getSize(Element->Storage)
                      : kernel::getLeastSize(Element->Storage);
  if (Count >
      (kernel::MaxSize - sizeof(uint32_t)) / std::max<uint64_t>(Each, 1))
    return refuse(Loc, "this type would take 4 GiB or more");
  if (IsVec || IsText)
    return getBounded(IsVec ? Type::Vector : Type::Text,
                      IsVec ? Element : getInteger(8, false), Count);
  return Element ? getArray(Element, Count) : getBytes(Count);
}

const Type *TypeTable::resolveStorage(const Object &Annotation,
                                      mlir::Location Loc) {
  const Type *Result = getStored(*resolve(Annotation, Loc));
  if (Result->IsAccount)
    return refuse(Loc, "an account cannot be inside something else; store its "
                       "key, or move its fields to a @struct");
  if (Result->Storage)
    return Result;
  return refuse(
      Loc, "a field or an element needs a fixed size, and '" + Result->Name +
               "' has none; use a type such as u64, String[Literal[N]] or "
               "Bytes[Literal[N]]");
}
