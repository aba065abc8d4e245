//===- Defaults.cpp - The defaults of an export, for its bindings ---------===//

#include "Dialect/Kernel/IR/Exports.h"
#include "ModuleBuilder.h"

using namespace sbf;
using namespace sbf::frontend;

static mlir::Attribute describe(const Object &Value, const Type &Declared,
                                mlir::Builder &Build);

static mlir::Attribute describeItems(const Object &Value, const Type &Declared,
                                     mlir::Builder &Build) {
  bool IsRecord = Declared.is(Type::Struct) || Declared.is(Type::Tuple);
  if (IsRecord && (Value.getItems().size() != Declared.Elements.size() ||
                   (Declared.Class && Value.getType() != Declared.Class)))
    return nullptr;
  llvm::SmallVector<mlir::Attribute> Items;
  for (auto [Position, Item] : llvm::enumerate(Value.getItems()))
    Items.push_back(
        describe(*Item, *Declared.getElement(IsRecord ? Position : 0), Build));
  if (Declared.is(Type::Tuple) && Items.size() == 1)
    return Items.front();
  return llvm::is_contained(Items, nullptr) ? nullptr
                                            : Build.getArrayAttr(Items);
}

static mlir::Attribute describeNumber(const Object &Value,
                                      mlir::Builder &Build) {
  if (Value.is(Object::Member))
    return describeNumber(*Value.getItems().front(), Build);
  if (!Value.is(Object::Integer) && !Value.is(Object::Bool))
    return nullptr;
  llvm::APSInt Wider = Value.Number.extend(Value.Number.getBitWidth() + 1);
  Wider.setIsSigned(true);
  return mlir::IntegerAttr::get(Build.getContext(), Wider);
}

/// Null if the value is of another type. Its range is checked at each call.
static mlir::Attribute describe(const Object &Value, const Type &Declared,
                                mlir::Builder &Build) {
  auto If = [](bool Suits, mlir::Attribute Described) {
    return Suits ? Described : nullptr;
  };
  switch (Declared.Kind) {
  case Type::Optional:
    return Value.is(Object::None)
               ? Build.getUnitAttr()
               : describe(Value, *Declared.getElement(0), Build);
  case Type::Bool:
    return If(Value.is(Object::Bool),
              Build.getBoolAttr(!Value.Number.isZero()));
  case Type::Float:
    if (Value.is(Object::Float))
      return Build.getF64FloatAttr(
          llvm::APFloat(llvm::APFloat::IEEEdouble(), Value.Data)
              .convertToDouble());
    [[fallthrough]];
  case Type::Int:
    return describeNumber(Value, Build);
  case Type::Enum:
    return If(Value.is(Object::Member) && Value.getType() == Declared.Class,
              Build.getStringAttr(Value.Name));
  case Type::Text:
    return If(Value.is(Object::String), Build.getStringAttr(Value.Data));
  case Type::Bytes:
    return If(Value.is(Object::Bytes) || Value.is(Object::Pubkey),
              Build.getStringAttr(Value.Data));
  case Type::Union:
    for (const Type *Variant : Declared.Elements)
      if (mlir::Attribute Fields = describe(Value, *Variant, Build))
        return Build.getDictionaryAttr(Build.getNamedAttr(
            llvm::cast<kernel::StructType>(Variant->Storage).getName(),
            Fields));
    return nullptr;
  case Type::Struct:
    return Value.is(Object::Instance) ? describeItems(Value, Declared, Build)
                                      : nullptr;
  case Type::Tuple:
  case Type::Array:
  case Type::Simd:
  case Type::Vector:
    return Value.is(Object::Tuple) || Value.is(Object::List)
               ? describeItems(Value, Declared, Build)
               : nullptr;
  default:
    return nullptr;
  }
}

void frontend::noteDefaults(const Callee &Export) {
  kernel::FuncOp Op = Export.Op;
  mlir::Builder Build(Op);
  mlir::NamedAttrList Defaults;
  for (auto [Each, Declared, Default] :
       llvm::zip(Export.Parameters, Export.Types, Export.Defaults))
    if (mlir::Attribute Described =
            Default ? describe(*Default, *Declared, Build) : nullptr)
      Defaults.append(Each.Name, Described);
  if (!Defaults.empty())
    Op->setAttr(kernel::DefaultsAttr, Build.getDictionaryAttr(Defaults));
}
