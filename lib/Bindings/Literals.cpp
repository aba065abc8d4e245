//===- Literals.cpp - The defaults of parameters, in JavaScript -----------===//

#include "JavaScript.h"

using namespace mlir;
using namespace sbf;
using namespace sbf::bindings;
using llvm::formatv;

static std::string spellFloat(double Value) {
  if (std::isnan(Value))
    return "NaN";
  if (std::isinf(Value))
    return Value < 0 ? "-Infinity" : "Infinity";
  return formatv("{0}", llvm::json::Value(Value));
}

static std::string spellData(StringRef Data, bool IsText) {
  if (IsText)
    return quote(Data);
  return formatv("new Uint8Array([{0}])",
                 llvm::join(llvm::map_to_vector(Data.bytes(),
                                                [](uint8_t Byte) {
                                                  return llvm::utostr(Byte);
                                                }),
                            ", "));
}

static std::string spell(Attribute Value, Type T) {
  if (isa<UnitAttr>(Value))
    return "null";
  T = unwrap(T);
  auto Vector = dyn_cast<kernel::VectorType>(T);
  if (Vector && Vector.getKind() == kernel::VectorKind::Option)
    return spell(Value, Vector.getElementType());
  if (auto Truth = dyn_cast<BoolAttr>(Value))
    return Truth.getValue() ? "true" : "false";
  if (auto Integer = dyn_cast<IntegerAttr>(Value))
    return llvm::toString(Integer.getAPSInt(), 10) +
           (isa<FloatType>(T) ? "" : "n");
  if (auto Float = dyn_cast<FloatAttr>(Value))
    return spellFloat(Float.getValueAsDouble());
  if (auto Data = dyn_cast<StringAttr>(Value))
    return spellData(
        Data, isa<kernel::EnumType>(T) ||
                  (Vector && Vector.getKind() == kernel::VectorKind::String));
  if (auto Union = dyn_cast<kernel::UnionType>(T))
    for (kernel::StructType Each : Union.getVariants())
      if (Attribute Fields = cast<DictionaryAttr>(Value).get(Each.getName()))
        return formatv("{{ [{0}]: {1} }", quote(Each.getName()),
                       spell(Fields, Each));

  SmallVector<std::string> Items;
  auto Struct = dyn_cast<kernel::StructType>(T);
  auto Array = dyn_cast<kernel::ArrayType>(T);
  for (auto [Position, Item] : llvm::enumerate(cast<ArrayAttr>(Value))) {
    std::string Text = spell(Item, Array    ? Array.getElementType()
                                   : Vector ? Vector.getElementType()
                                            : kernel::getFields(T)[Position]);
    Items.push_back(Struct ? "[" + quote(Struct.getFieldNames()[Position]) +
                                 "]: " + Text
                           : Text);
  }
  return formatv(Struct ? "{{ {0} }" : "[{0}]", llvm::join(Items, ", "));
}

static std::string spell(Attribute Value, const Slot &Parameter) {
  if (Parameter.IsText)
    return quote(cast<StringAttr>(Value));
  if (!Parameter.isTuple())
    return spell(Value, Parameter.Type);
  SmallVector<std::string> Items;
  for (auto [Item, Each] : llvm::zip(cast<ArrayAttr>(Value), Parameter.Items))
    Items.push_back(spell(Item, Each));
  return "[" + llvm::join(Items, ", ") + "]";
}

std::string bindings::spellDefault(const Slot &Parameter) {
  return spell(Parameter.Default, Parameter);
}
