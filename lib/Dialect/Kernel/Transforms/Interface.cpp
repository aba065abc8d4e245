// Interface.cpp - Describes a program's kernel to its clients.

#include "Dialect/Kernel/IR/KernelOps.h"
#include "Dialect/Kernel/Transforms/Passes.h"

#include <map>

using namespace mlir;
using namespace sbf;
using namespace sbf::kernel;
namespace json = llvm::json;

namespace {

/// Spells types, and collects the definitions of those with a name.
class TypeSpeller {
public:
  json::Value spell(Type T);
  json::Array takeDefinitions() { return std::move(Definitions); }

private:
  json::Value define(Type T, StringRef Name);
  json::Object describe(Type T);

  DenseMap<Type, std::string> Names;
  llvm::StringMap<unsigned> TimesNamed;
  json::Array Definitions;
};

} // namespace

json::Object TypeSpeller::describe(Type T) {
  json::Array Parts;
  if (auto Enum = dyn_cast<EnumType>(T)) {
    for (StringAttr Variant : Enum.getVariants())
      Parts.push_back(json::Object{{"name", Variant.str()}});
    return json::Object{{"kind", "enum"}, {"variants", std::move(Parts)}};
  }
  for (auto [Name, Field] :
       llvm::zip(cast<StructType>(T).getFieldNames(), getFields(T)))
    Parts.push_back(json::Object{{"name", Name.str()}, {"type", spell(Field)}});
  return json::Object{{"kind", "struct"}, {"fields", std::move(Parts)}};
}

json::Value TypeSpeller::define(Type T, StringRef Name) {
  if (!Names.contains(T)) {
    // Two modules may each have a type of this name.
    unsigned Earlier = TimesNamed[Name]++;
    std::string Unique = (Earlier ? Name + "." + Twine(Earlier) : Name).str();
    Names[T] = Unique;
    json::Object Definition{{"name", Unique}, {"type", describe(T)}};
    Definitions.push_back(std::move(Definition));
  }
  return json::Object{{"defined", json::Object{{"name", Names.at(T)}}}};
}

json::Value TypeSpeller::spell(Type T) {
  auto ArrayOf = [](json::Value Element, uint64_t Length) {
    return json::Object{{"array", json::Array{std::move(Element), Length}}};
  };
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
    return define(T, Enum.getName());
  if (auto Struct = dyn_cast<StructType>(T))
    return define(T, Struct.getName());
  if (auto Ref = dyn_cast<RefType>(T))
    return spell(Ref.getPointee());
  if (!isa<TupleType>(T))
    return isa<PubkeyType>(T) ? "pubkey" : "bytes";
  json::Array Elements;
  for (Type Element : getFields(T))
    Elements.push_back(spell(Element));
  return json::Object{{"tuple", std::move(Elements)}};
}

static json::Array describeErrors(ModuleOp Module) {
  std::map<uint64_t, ErrorAttr> Errors;
  for (uint32_t Code = 0; Code <= getMaxEnumValForBuiltinError(); ++Code)
    if (std::optional<BuiltinError> Builtin = symbolizeBuiltinError(Code))
      Errors[Code] = ErrorAttr::get(Module.getContext(), *Builtin);
  Module.walk([&](Operation *Op) {
    if (isa<CheckOp, FailOp>(Op)) {
      auto Error = Op->getAttrOfType<ErrorAttr>("error");
      Errors.emplace(Error.getCode(), Error);
    }
  });
  json::Array Described;
  for (auto [Code, Error] : Errors)
    Described.push_back(json::Object{{"code", Code},
                                     {"name", Error.getName().str()},
                                     {"msg", Error.getMessage().str()}});
  return Described;
}

json::Value kernel::describeInterface(ModuleOp Module) {
  FuncOp Kernel;
  for (FuncOp Entry : Module.getOps<FuncOp>())
    if (auto Name = Entry->getAttrOfType<FlatSymbolRefAttr>(WrappedKernelAttr))
      Kernel = Module.lookupSymbol<FuncOp>(Name);
  if (!Kernel)
    return nullptr;

  TypeSpeller Types;
  FunctionType Signature =
      Kernel.getSignature().value_or(Kernel.getFunctionType());
  ArrayAttr Names = Kernel.getParameterNamesAttr();
  json::Array Arguments;
  for (auto [I, Input] : llvm::enumerate(Signature.getInputs())) {
    std::string Name =
        Names ? cast<StringAttr>(Names[I]).str() : "arg" + std::to_string(I);
    Arguments.push_back(
        json::Object{{"name", Name}, {"type", Types.spell(Input)}});
  }
  json::Value Returns = nullptr;
  if (ArrayRef<Type> Results = Signature.getResults(); !Results.empty())
    Returns = Types.spell(Results.size() == 1
                              ? Results[0]
                              : TupleType::get(Module.getContext(), Results));
  StringRef Name = Kernel.getName();
  Name.consume_back(".kernel");
  return json::Object{{"name", Name.str()},
                      {"args", std::move(Arguments)},
                      {"returns", std::move(Returns)},
                      {"types", Types.takeDefinitions()},
                      {"errors", describeErrors(Module)}};
}
