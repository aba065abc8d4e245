//===- Exported.cpp - What all the bindings start from --------------------===//

#include "Exported.h"

#include "Dialect/Kernel/IR/Signatures.h"

using namespace mlir;
using namespace sbf;
using namespace sbf::bindings;

void Slot::forEachLeaf(function_ref<void(const Slot &)> Visit) const {
  if (!isTuple())
    Visit(*this);
  for (const Slot &Item : Items)
    Item.forEachLeaf(Visit);
}

size_t Export::countRequired() const {
  size_t Count = Parameters.size();
  while (Count && Parameters[Count - 1].Default)
    --Count;
  return Count;
}

Type bindings::unwrap(Type T) {
  auto Tuple = dyn_cast<TupleType>(T);
  return Tuple && Tuple.size() == 1 ? unwrap(Tuple.getType(0)) : T;
}

/// Fills in `Whole`, and hands each of its flattened parts to `Finish`.
static Slot describe(Slot Whole, function_ref<void(Slot &)> Finish) {
  Whole.Type = unwrap(Whole.Type);
  if (auto Ref = dyn_cast<kernel::RefType>(Whole.Type))
    Whole.Type = Ref.getPointee();
  if (!Whole.isTuple()) {
    Finish(Whole);
    return Whole;
  }
  for (auto [Position, Type] : llvm::enumerate(kernel::getFields(Whole.Type))) {
    Slot Item{Whole.Name, Whole.Path, Type};
    Item.Path.push_back(Position);
    Whole.Items.push_back(describe(std::move(Item), Finish));
  }
  return Whole;
}

static Export describe(kernel::FuncOp Kernel) {
  Export Described{kernel::getExportName(Kernel)};
  unsigned Flat = 0;
  for (const auto &[Name, Input] : kernel::getParameters(Kernel))
    Described.Parameters.push_back(describe({Name, {}, Input}, [&](Slot &Leaf) {
      Leaf.How = kernel::getPassing(Kernel.getArgumentTypes()[Flat]);
      Leaf.IsChanged = kernel::isChanged(Kernel, Flat);
      Leaf.IsText = kernel::isText(Kernel, Flat++);
    }));
  if (auto Defaults =
          Kernel->getAttrOfType<DictionaryAttr>(kernel::DefaultsAttr))
    for (Slot &Parameter : Described.Parameters)
      Parameter.Default = Defaults.get(Parameter.Name);
  if (auto Replaced = Kernel->getAttrOfType<ArrayAttr>(kernel::ReplacesAttr))
    llvm::append_range(Described.Replaced,
                       Replaced.getAsValueRange<TypeAttr>());
  Flat = 0;
  if (Type Result = kernel::getDeclaredResult(Kernel))
    Described.Result = describe({"result", {}, Result}, [&](Slot &Leaf) {
      Leaf.How = kernel::getPassing(Kernel.getResultTypes()[Flat]);
      Leaf.IsText = kernel::isTextResult(Kernel, Flat++);
    });
  return Described;
}

std::vector<Export> bindings::describeExports(ArrayRef<ModuleOp> Modules) {
  std::vector<Export> All;
  for (ModuleOp Module : Modules)
    for (kernel::FuncOp Kernel : kernel::getExports(Module))
      All.push_back(describe(Kernel));
  return All;
}

std::map<uint64_t, kernel::ErrorAttr>
bindings::findErrors(ArrayRef<ModuleOp> Modules) {
  std::map<uint64_t, kernel::ErrorAttr> Errors;
  for (ModuleOp Module : Modules) {
    for (auto Program : Module.getOps<kernel::ProgramOp>())
      Errors.merge(kernel::collectErrors(Module, Program.getErrorsAttr()));
    Errors.merge(kernel::collectErrors(Module));
  }
  return Errors;
}

std::string bindings::getNumberName(Type Number) {
  const char *Kind = isa<FloatType>(Number)     ? "f"
                     : Number.isSignedInteger() ? "i"
                                                : "u";
  return Kind + std::to_string(Number.getIntOrFloatBitWidth());
}

std::string bindings::quote(StringRef Text) {
  return llvm::formatv("{0}",
                       llvm::json::Value(llvm::json::isUTF8(Text)
                                             ? Text.str()
                                             : llvm::json::fixUTF8(Text)));
}

std::string Scope::add(const Twine &Wanted) {
  std::string Name = Wanted.str();
  // Python has made sure that the letters beyond ASCII are those of a name.
  for (char &Letter : Name)
    if (llvm::isASCII(Letter) && !llvm::isAlnum(Letter))
      Letter = '_';
  if (Name.empty() || llvm::isDigit(Name.front()))
    Name.insert(0, "_");
  while (contains(Name))
    Name += '_';
  Taken.insert(Name);
  return Name;
}
