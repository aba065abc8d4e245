//===- CTypes.cpp - The kernel dialect's types, in C ----------------------===//
//
// Sizes and offsets come from Layout.h. Each is also asserted, so a compiler
// that would lay a type out otherwise refuses the header.
//
//===----------------------------------------------------------------------===//

#include "CTypes.h"

#include "llvm/Support/Regex.h"
#include "llvm/Support/xxhash.h"

using namespace mlir;
using namespace sbf;
using namespace sbf::bindings;
using llvm::formatv;

bool bindings::isReservedInC(StringRef Name) {
  static const llvm::Regex Families(
      "^(u?int(_least|_fast)?([0-9]+|ptr|max)_t|char(8|16|32)_t"
      "|U?INT(_LEAST|_FAST)?([0-9]+|PTR|MAX)_(MIN|MAX|WIDTH|C)"
      "|(PTRDIFF|SIG_ATOMIC|SIZE|WCHAR|WINT)_(MIN|MAX|WIDTH)"
      "|sbf_([ui](128|256)|pubkey)|SBF_[A-Za-z_]*[^_]"
      "|_[_A-Z].*[^_]|__.*[^_]__)$");
  return Families.match(Name) ||
         isAmong(
             Name,
             " alignas alignof and and_eq asm auto bitand bitor bool break "
             "case catch char class co_await co_return co_yield compl concept "
             "const const_cast consteval constexpr constinit continue decltype "
             "default delete do double dynamic_cast else enum explicit export "
             "extern false float for friend goto if inline int long mutable "
             "namespace new noexcept not not_eq nullptr operator or or_eq "
             "private protected public register reinterpret_cast requires "
             "restrict return short signed sizeof static static_assert "
             "static_cast struct switch template this thread_local throw true "
             "try typedef typeid typename typeof typeof_unqual union unsigned "
             "using virtual void volatile wchar_t while xor xor_eq "
             "EOF NULL assert errno i386 linux max_align_t nullptr_t offsetof "
             "ptrdiff_t size_t std stderr stdin stdout unix unreachable ");
}

Scope CTypes::makeInnerScope() const {
  return Scope([this](StringRef Name) {
    return isReservedInC(Name) || TypeNames.contains(Name);
  });
}

static Type getByte(Type Any) {
  return IntegerType::get(Any.getContext(), 8, IntegerType::Unsigned);
}

static Type getArray(uint64_t Length, Type Element) {
  return kernel::ArrayType::get(Element.getContext(), Length, Element);
}

std::string CTypes::declare(Type T, const Twine &Name) {
  T = unwrap(T);
  if (auto Bytes = dyn_cast<kernel::FixedBytesType>(T))
    T = getArray(Bytes.getLength(), getByte(T));
  if (auto Array = dyn_cast<kernel::ArrayType>(T))
    return declare(Array.getElementType(),
                   Name + "[" + Twine(Array.getLength()) + "]");
  return (spell(T) + " " + Name).str();
}

std::string CTypes::spell(Type T) {
  if (T.isInteger(1))
    return "bool";
  if (isa<FloatType>(T))
    return T.isF32() ? "float" : "double";
  if (auto Integer = dyn_cast<IntegerType>(T)) {
    if (Integer.getWidth() > 64)
      return "sbf_" + getNumberName(T);
    return formatv("{0}int{1}_t", Integer.isSigned() ? "" : "u",
                   Integer.getWidth());
  }
  if (isa<kernel::PubkeyType>(T))
    return "sbf_pubkey";
  if (isa<LLVM::LLVMPointerType>(T))
    return "uintptr_t";
  if (!Names.contains(T))
    define(T);
  return Names.at(T);
}

/// A name for `T`, which may have none of its own.
std::string CTypes::getDescription(Type T) {
  return llvm::TypeSwitch<Type, std::string>(unwrap(T))
      .Case<kernel::StructType, kernel::EnumType, kernel::UnionType>(
          [](auto Named) { return Named.getName().str(); })
      .Case([&](kernel::ArrayType Array) {
        return formatv("Array_{0}_{1}", getDescription(Array.getElementType()),
                       Array.getLength());
      })
      .Case([](kernel::FixedBytesType Bytes) {
        return formatv("Bytes_{0}", Bytes.getLength());
      })
      .Case([](kernel::PubkeyType) { return "Pubkey"; })
      .Case([&](kernel::VectorType Vector) {
        std::string Item = getDescription(Vector.getElementType());
        if (Vector.getKind() == kernel::VectorKind::Option)
          return "Option_" + Item;
        return (Vector.getKind() == kernel::VectorKind::String
                    ? "String"
                    : "Vec_" + Item) +
               (Vector.getCapacity() == kernel::Unbounded
                    ? ""
                    : "_" + std::to_string(Vector.getCapacity()));
      })
      .Case([&](TupleType Tuple) {
        std::string Name = "Tuple";
        for (Type Item : Tuple)
          Name += "_" + getDescription(Item);
        return Name;
      })
      .Default([](Type Scalar) {
        return Scalar.isInteger(1) ? "bool" : getNumberName(Scalar);
      });
}

/// The alignment that C can be counted on to give a field as it is spelled.
static unsigned getNaturalAlignment(Type T, kernel::LayoutKind Layout) {
  if (Layout == kernel::LayoutKind::Packed)
    return 1;
  if (auto Array = dyn_cast<kernel::ArrayType>(T))
    return getNaturalAlignment(Array.getElementType(), Layout);
  if (!kernel::isScalar(T))
    return kernel::getAlignment(T);
  // On 32-bit x86 it is at most 4, and C's own layout has allowed for that.
  return std::min<uint64_t>(kernel::getSize(T),
                            Layout == kernel::LayoutKind::C ? 8 : 4);
}

std::string CTypes::defineTags(StringRef Name, ArrayRef<StringAttr> Tags) {
  std::string Text = "enum {\n";
  for (auto [Position, Tag] : llvm::enumerate(Tags))
    Text += formatv("  {0} = {1},\n", Globals.add(Name + "_" + Tag.getValue()),
                    Position);
  return Text + "};\n";
}

static std::string assertSize(StringRef Name, Type T) {
  return kernel::isBounded(T) ? formatv("SBF_ASSERT(sizeof({0}) == {1});\n",
                                        Name, kernel::getSize(T))
                              : std::string();
}

static std::string pack(const Twine &Definition) {
  return ("#pragma pack(push, 1)\n" + Definition + "#pragma pack(pop)\n").str();
}

std::string CTypes::defineUnion(kernel::UnionType Union, StringRef Name) {
  SmallVector<StringAttr> Tags;
  for (kernel::StructType Variant : Union.getVariants()) {
    spell(Variant);
    Tags.push_back(Variant.getName());
  }
  Scope Members = makeInnerScope();
  std::string Payloads;
  for (kernel::StructType Variant : Union.getVariants())
    if (kernel::getSize(Variant))
      Payloads += formatv(
          "    {0};\n",
          declare(Variant, Members.add(llvm::convertToSnakeFromCamelCase(
                               Variant.getName()))));
  if (!Payloads.empty())
    Payloads = "  union {\n" + Payloads + "  } as;\n";
  return defineTags(Name, Tags) +
         pack(formatv("typedef struct {0} {{\n  uint8_t tag;\n{1}} {0};\n",
                      Name, Payloads)) +
         assertSize(Name, Union);
}

std::string CTypes::defineRecord(Type T, StringRef Name,
                                 SmallVector<Field> Fields) {
  // C has nothing of no size.
  llvm::erase_if(Fields,
                 [](Field &Each) { return !kernel::getSize(Each.Type); });
  if (Fields.empty())
    return formatv("typedef struct {0} {0}; /* It has no bytes. */\n", Name);
  std::string Note;
  auto *Varies = llvm::find_if(
      Fields, [](Field &Each) { return !kernel::isFixedSize(Each.Type); });
  if (Varies < Fields.end() - 1) {
    Scope Hidden = makeInnerScope();
    for (Field &Each : llvm::make_range(Varies + 1, Fields.end()))
      Note += "\n     " + declare(Each.Type, Hidden.add(Each.Name)) + ";";
    Note = "  /* These follow the bytes of the field before that are in use:" +
           Note + " */\n";
    uint64_t Rest = Varies[1].Offset;
    Fields.erase(Varies + 1, Fields.end());
    if (kernel::isBounded(T))
      Fields.push_back(
          {"rest", getArray(kernel::getSize(T) - Rest, getByte(T)), Rest});
  }

  for (Field &Each : Fields)
    declare(Each.Type, "");
  auto Struct = dyn_cast<kernel::StructType>(T);
  auto Layout = Struct ? Struct.getLayout() : kernel::LayoutKind::Packed;
  Scope Members = makeInnerScope();
  std::string Body, Checks = assertSize(Name, T);
  uint64_t End = 0;
  unsigned Widest = 1;
  for (Field &Each : Fields) {
    std::string Member = Members.add(Each.Name);
    if (&Each == &Fields.back() && kernel::isBounded(T))
      Body += std::exchange(Note, "");
    Body += "  " + declare(Each.Type, Member);
    unsigned Natural = getNaturalAlignment(Each.Type, Layout);
    unsigned Needed = Natural;
    while (llvm::alignTo(End, Needed) < Each.Offset)
      Needed *= 2;
    Body +=
        Needed > Natural ? formatv(" SBF_ALIGN({0});\n", Needed).str() : ";\n";
    Widest = std::max(Widest, Needed);
    End = Each.Offset + kernel::getSize(Each.Type);
    Checks += formatv("SBF_ASSERT(offsetof({0}, {1}) == {2});\n", Name, Member,
                      Each.Offset);
  }
  std::string Alignment;
  if (kernel::getAlignment(T) > Widest)
    Alignment = formatv("SBF_ALIGN({0}) ", kernel::getAlignment(T));
  std::string Definition = formatv("typedef struct {0}{1} {{\n{2}{3}} {1};\n",
                                   Alignment, Name, Body, Note);
  return (Layout == kernel::LayoutKind::Packed ? pack(Definition)
                                               : Definition) +
         Checks;
}

void CTypes::define(Type T) {
  std::string Name = Names[T] = Globals.add(getDescription(T));
  TypeNames.insert(Name);
  std::string Text;
  if (auto Enum = dyn_cast<kernel::EnumType>(T)) {
    Text = "typedef uint8_t " + Name + ";\n" +
           defineTags(Name, Enum.getVariants());
  } else if (auto Union = dyn_cast<kernel::UnionType>(T)) {
    Text = defineUnion(Union, Name);
  } else if (auto Vector = dyn_cast<kernel::VectorType>(T)) {
    Type Item = Vector.getElementType();
    uint64_t Start = kernel::getLeastSize(T);
    // Items of different sizes have no fixed places. With no bound, one stands
    // for all.
    Type Items = !kernel::isFixedSize(Item) ? getByte(T) : Item;
    uint64_t Count = !kernel::isBounded(T) ? 1
                     : Items == Item       ? Vector.getCapacity()
                                           : kernel::getSize(T) - Start;
    Text =
        Vector.getKind() == kernel::VectorKind::Option
            ? defineRecord(T, Name,
                           {{"present", IntegerType::get(T.getContext(), 1), 0},
                            {"value", Item, Start}})
            : defineRecord(T, Name,
                           {{"length", Vector.getLengthType(), 0},
                            {"items", getArray(Count, Items), Start}});
  } else {
    auto Struct = dyn_cast<kernel::StructType>(T);
    SmallVector<Field> Fields;
    for (auto [Position, Each] : llvm::enumerate(kernel::getFields(T)))
      Fields.push_back({Struct ? Struct.getFieldNames()[Position].str()
                               : "_" + std::to_string(Position),
                        Each, kernel::getFieldOffset(T, Position)});
    Text = defineRecord(T, Name, std::move(Fields));
  }
  // The headers of two files that share a type can then be used together.
  Definitions += formatv(
      "\n#ifndef SBF_TYPE_{0:X-16}\n#define SBF_TYPE_{0:X-16}\n{1}#endif\n",
      llvm::xxh3_64bits(Text), Text);
}
