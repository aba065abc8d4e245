//===- Interface.cpp - Describes a program to its clients, as an IDL ------===//

#include "Dialect/Kernel/IR/Signatures.h"
#include "Dialect/Kernel/Transforms/Passes.h"
#include "Reports.h"
#include "llvm/ADT/StringSet.h"

using namespace mlir;
using namespace sbf;
using namespace sbf::kernel;
namespace json = llvm::json;

namespace {

/// Spells types, and collects the definitions of those with a name.
class TypeSpeller {
public:
  /// Anchor's clients know no tuples, so for them each is a struct, or its
  /// only item, as with a fixed-point number.
  explicit TypeSpeller(bool NamesTuples) : NamesTuples(NamesTuples) {}

  json::Value spell(Type T);
  /// The name under which `T` is defined, which starts with `Name`.
  std::string define(Type T, StringRef Name, DictionaryAttr Extra = {});
  json::Array takeDefinitions() { return std::move(Definitions); }

private:
  json::Object describe(Type T);
  json::Array describeFields(StructType Struct);

  bool NamesTuples;
  DenseMap<Type, std::string> Names;
  llvm::StringSet<> Taken;
  llvm::StringMap<unsigned> Repeats;
  json::Array Definitions;
};

} // namespace

template <typename Items, typename Function>
static json::Array toArray(Items All, Function Describe) {
  json::Array Described;
  for (auto Item : All)
    Described.push_back(Describe(Item));
  return Described;
}

static json::Value toJSON(Attribute A);

/// `Entry`, with the entries of `Extra` added or put in place of its own.
static json::Object extend(json::Object Entry, DictionaryAttr Extra) {
  if (Extra)
    for (NamedAttribute Field : Extra)
      Entry[Field.getName().str()] = toJSON(Field.getValue());
  return Entry;
}

static json::Value toJSON(Attribute A) {
  if (auto Text = dyn_cast<StringAttr>(A))
    return json::isUTF8(Text) ? Text.str() : json::fixUTF8(Text);
  if (auto Truth = dyn_cast<BoolAttr>(A))
    return Truth.getValue();
  if (auto Number = dyn_cast<IntegerAttr>(A))
    return Number.getValue().trySExtValue();
  if (auto List = dyn_cast<ArrayAttr>(A))
    return toArray(List, toJSON);
  if (auto Fields = dyn_cast<DictionaryAttr>(A))
    return extend({}, Fields);
  return nullptr;
}

/// Clients read every struct as Borsh, so padding is spelled out as fields.
json::Array TypeSpeller::describeFields(StructType Struct) {
  json::Array Fields;
  uint64_t Offset = 0;
  for (auto [Name, Field, Padding] :
       llvm::zip(Struct.getFieldNames(), Struct.getFieldTypes(),
                 Struct.getPadding())) {
    Fields.push_back(
        json::Object{{"name", Name.str()}, {"type", spell(Field)}});
    Offset += getSize(Field);
    if (Padding)
      Fields.push_back(json::Object{
          {"name", "_padding_" + std::to_string(Offset)},
          {"type", spell(FixedBytesType::get(Struct.getContext(), Padding))}});
    Offset += Padding;
  }
  return Fields;
}

json::Object TypeSpeller::describe(Type T) {
  json::Array Parts;
  if (auto Tuple = dyn_cast<TupleType>(T)) {
    for (Type Element : Tuple)
      Parts.push_back(spell(Element));
    return json::Object{{"kind", "struct"}, {"fields", std::move(Parts)}};
  }
  if (auto Enum = dyn_cast<EnumType>(T)) {
    for (StringAttr Variant : Enum.getVariants())
      Parts.push_back(json::Object{{"name", Variant.str()}});
    return json::Object{{"kind", "enum"}, {"variants", std::move(Parts)}};
  }
  if (auto Struct = dyn_cast<StructType>(T))
    return json::Object{{"kind", "struct"}, {"fields", describeFields(Struct)}};
  for (StructType Variant : cast<UnionType>(T).getVariants()) {
    json::Object Entry{{"name", Variant.getName().str()}};
    if (!Variant.getFieldTypes().empty())
      Entry["fields"] = describeFields(Variant);
    Parts.push_back(std::move(Entry));
  }
  return json::Object{{"kind", "enum"}, {"variants", std::move(Parts)}};
}

std::string TypeSpeller::define(Type T, StringRef Name, DictionaryAttr Extra) {
  if (!Names.contains(T)) {
    // Two modules may each have a type of this name.
    std::string Unique = Name.str();
    while (!Taken.insert(Unique).second)
      Unique = (Name + Twine(++Repeats[Name] + 1)).str();
    Names[T] = Unique;
    json::Object Definition{{"name", Unique}, {"type", describe(T)}};
    if (auto Struct = dyn_cast<StructType>(T);
        Struct && Struct.getLayout() != LayoutKind::Packed) {
      // The other layouts are not C's, but their padding is all listed.
      json::Object Representation{{"kind", "c"}};
      if (Struct.getLayout() != LayoutKind::C)
        Representation["packed"] = true;
      Definition["repr"] = std::move(Representation);
      Definition["serialization"] = "bytemuck";
    }
    Definitions.push_back(extend(std::move(Definition), Extra));
  }
  return Names.at(T);
}

json::Value TypeSpeller::spell(Type T) {
  auto ArrayOf = [](json::Value Element, uint64_t Length) {
    return json::Object{{"array", json::Array{std::move(Element), Length}}};
  };
  auto Defined = [&](StringRef Name) {
    return json::Object{{"defined", json::Object{{"name", define(T, Name)}}}};
  };
  if (auto Vector = dyn_cast<kernel::VectorType>(T)) {
    VectorKind Kind = Vector.getKind();
    if (Kind == VectorKind::Bytes || Kind == VectorKind::String)
      return stringifyVectorKind(Kind);
    return json::Object{{Kind == VectorKind::Option ? "option" : "vec",
                         spell(Vector.getElementType())}};
  }
  if (T.isInteger(1))
    return "bool";
  if (auto Integer = dyn_cast<IntegerType>(T))
    return (Integer.isSigned() ? "i" : "u") +
           std::to_string(Integer.getWidth());
  if (isa<FloatType>(T))
    return T.isF32() ? "f32" : "f64";
  if (auto Array = dyn_cast<ArrayType>(T))
    return ArrayOf(spell(Array.getElementType()), Array.getLength());
  if (auto Bytes = dyn_cast<FixedBytesType>(T))
    return ArrayOf("u8", Bytes.getLength());
  if (auto Enum = dyn_cast<EnumType>(T))
    return Defined(Enum.getName());
  if (auto Struct = dyn_cast<StructType>(T))
    return Defined(Struct.getName());
  if (auto Union = dyn_cast<UnionType>(T))
    return Defined(Union.getName());
  if (auto Ref = dyn_cast<RefType>(T))
    return spell(Ref.getPointee());
  if (!isa<TupleType>(T))
    return isa<PubkeyType>(T) ? "pubkey" : "bytes";
  if (NamesTuples)
    return getFields(T).size() == 1 ? spell(getFields(T)[0]) : Defined("Tuple");
  json::Array Elements;
  for (Type Element : getFields(T))
    Elements.push_back(spell(Element));
  return json::Object{{"tuple", std::move(Elements)}};
}

static json::Array describeErrors(ModuleOp Module, ArrayAttr Declared = {}) {
  json::Array Described;
  for (auto [Code, Error] : collectErrors(Module, Declared))
    Described.push_back(json::Object{{"code", Code},
                                     {"name", Error.getName().str()},
                                     {"msg", Error.getMessage().str()}});
  return Described;
}

/// Adds the parameters at the flattened positions from `First` to `End` as
/// `args`, and the result as `returns`.
static void describeSignature(FuncOp Kernel, unsigned First, unsigned End,
                              TypeSpeller &Types, json::Object &Entry) {
  json::Array Arguments;
  for (auto [Name, Input] : getParameters(Kernel, First, End))
    Arguments.push_back(
        json::Object{{"name", Name}, {"type", Types.spell(Input)}});
  Entry["args"] = std::move(Arguments);
  if (Type Result = getDeclaredResult(Kernel))
    Entry["returns"] = Types.spell(Result);
}

json::Value kernel::describeInterface(ModuleOp Module) {
  FuncOp Kernel;
  for (FuncOp Entry : Module.getOps<FuncOp>())
    if (auto Name = Entry->getAttrOfType<FlatSymbolRefAttr>(WrappedKernelAttr))
      Kernel = Module.lookupSymbol<FuncOp>(Name);
  if (!Kernel)
    return nullptr;

  StringRef Name = Kernel.getName();
  Name.consume_back(".kernel");
  json::Object Interface{{"name", Name.str()}, {"returns", nullptr}};
  TypeSpeller Types(/*NamesTuples=*/false);
  describeSignature(Kernel, 0, Kernel.getNumArguments(), Types, Interface);
  Interface["types"] = Types.takeDefinitions();
  Interface["errors"] = describeErrors(Module);
  return json::Value(std::move(Interface));
}

//===--- Programs ---------------------------------------------------------===//

std::string kernel::toBase58(StringRef Bytes) {
  constexpr StringLiteral Digits =
      "123456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz";
  APInt Number(8 * Bytes.size(), 0);
  for (uint8_t Byte : Bytes)
    Number = Number << 8 | Byte;
  std::string Text;
  for (; !Number.isZero(); Number = Number.udiv(Digits.size()))
    Text += Digits[Number.urem(Digits.size())];
  Text.append(Bytes.size() - Bytes.ltrim('\0').size(), Digits[0]);
  return {Text.rbegin(), Text.rend()};
}

static json::Value describeAccount(AccountOp Account, StringRef Name) {
  json::Object Entry{{"name", Name.str()}};
  for (StringRef Flag : {"writable", "signer", "optional"})
    if (Account->hasAttr(Flag))
      Entry[Flag] = true;
  if (ArrayAttr Keys = Account.getAddressesAttr(); Keys && Keys.size() == 1)
    Entry["address"] = toBase58(cast<StringAttr>(Keys[0]));
  return extend(std::move(Entry), Account.getIdlAttr());
}

/// Takes from the front of `Accounts` those whose names start with `Group`.
static json::Array describeGroup(ArrayRef<AccountOp> &Accounts,
                                 StringRef Group = "") {
  json::Array Entries;
  while (!Accounts.empty()) {
    StringRef Path = AccountOp(Accounts.front()).getName();
    if (!Path.starts_with(Group))
      break;
    size_t Dot = Path.find('.', Group.size());
    StringRef Name = Path.slice(Group.size(), Dot);
    if (Dot == StringRef::npos)
      Entries.push_back(describeAccount(Accounts.consume_front(), Name));
    else
      Entries.push_back(json::Object{
          {"name", Name.str()},
          {"accounts", describeGroup(Accounts, Path.take_front(Dot + 1))}});
  }
  return Entries;
}

template <typename OpTy>
static json::Array describeDeclarations(ProgramOp Program, TypeSpeller &Types) {
  json::Array Entries;
  for (OpTy Op : Program.getOps<OpTy>()) {
    StructType Layout = Op.getLayout();
    Entries.push_back(json::Object{
        {"name", Types.define(Layout, Layout.getName(), Op.getIdlAttr())},
        {"discriminator", json::Array(Op.getDiscriminator().bytes())}});
  }
  return Entries;
}

json::Value kernel::describeProgram(ModuleOp Module) {
  auto Programs = Module.getOps<ProgramOp>();
  if (Programs.empty())
    return nullptr;
  ProgramOp Program = *Programs.begin();
  TypeSpeller Types(/*NamesTuples=*/true);
  json::Object IDL =
      extend(json::Object{{"address", toBase58(Program.getAddress())}},
             Program.getIdlAttr());
  json::Object Metadata{{"name", Program.getName().str()},
                        {"version", "0.1.0"},
                        {"spec", "0.1.0"}};
  for (StringRef Key : {"version", "description", "repository", "contact"})
    if (json::Value *Given = IDL.get(Key)) {
      Metadata[Key] = std::move(*Given);
      IDL.erase(Key);
    }
  IDL["metadata"] = std::move(Metadata);
  IDL["accounts"] = describeDeclarations<AccountTypeOp>(Program, Types);
  IDL["events"] = describeDeclarations<EventOp>(Program, Types);

  SymbolTable Symbols(Module);
  json::Array Instructions;
  for (InstructionOp Instruction : Program.getOps<InstructionOp>()) {
    if (Instruction.getFallback())
      continue;
    auto Accounts = llvm::to_vector(Instruction.getOps<AccountOp>());
    ArrayRef<AccountOp> Undescribed = Accounts;
    json::Object Entry{
        {"name", Instruction.getName().str()},
        {"discriminator", json::Array(Instruction.getDiscriminator().bytes())},
        {"accounts", describeGroup(Undescribed)}};
    auto Handler = Symbols.lookup<FuncOp>(Instruction.getHandler());
    auto [First, End] = *Instruction.locateArguments(Handler);
    describeSignature(Handler, First, End, Types, Entry);
    Instructions.push_back(extend(std::move(Entry), Instruction.getIdlAttr()));
  }
  IDL["instructions"] = std::move(Instructions);
  IDL["errors"] = describeErrors(
      Module,
      Program.getErrors().value_or(ArrayAttr::get(Module.getContext(), {})));
  IDL["types"] = Types.takeDefinitions();
  return json::Value(std::move(IDL));
}
