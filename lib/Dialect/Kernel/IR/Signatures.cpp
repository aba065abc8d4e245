//===- Signatures.cpp - The parameters and errors of a module -------------===//

#include "Dialect/Kernel/IR/Signatures.h"

using namespace mlir;
using namespace sbf;
using namespace sbf::kernel;

static FunctionType getDeclaredType(FuncOp Kernel) {
  return Kernel.getSignature().value_or(Kernel.getFunctionType());
}

SmallVector<std::pair<std::string, Type>>
kernel::getParameters(FuncOp Kernel, unsigned First, unsigned End) {
  ArrayAttr Names = Kernel.getParameterNamesAttr();
  SmallVector<std::pair<std::string, Type>> Parameters;
  SmallVector<Type> Flattened;
  for (auto [I, Input] : llvm::enumerate(getDeclaredType(Kernel).getInputs())) {
    size_t Position = Flattened.size();
    flattenType(Input, Flattened);
    if (Position >= First && Flattened.size() <= End)
      Parameters.emplace_back(Names ? cast<StringAttr>(Names[I]).str()
                                    : "arg" + std::to_string(I),
                              Input);
  }
  return Parameters;
}

Type kernel::getDeclaredResult(FuncOp Kernel) {
  ArrayRef<Type> Results = getDeclaredType(Kernel).getResults();
  if (Results.size() > 1)
    return TupleType::get(Kernel.getContext(), Results);
  return Results.empty() ? Type() : Results.front();
}

Type kernel::getEncoding(Type T) {
  MLIRContext *Context = T.getContext();
  if (isa<BytesType>(T))
    return kernel::VectorType::get(
        Context, VectorKind::Bytes, Unbounded,
        IntegerType::get(Context, 8, IntegerType::Unsigned));
  if (auto Tuple = dyn_cast<TupleType>(T))
    return TupleType::get(Context, llvm::map_to_vector(Tuple, getEncoding));
  auto Ref = dyn_cast<RefType>(T);
  return Ref ? Ref.getPointee() : T;
}

std::map<uint64_t, ErrorAttr> kernel::collectErrors(ModuleOp Module,
                                                    ArrayAttr Declared) {
  std::map<uint64_t, ErrorAttr> Errors;
  for (uint32_t Code = 0; Code <= getMaxEnumValForBuiltinError(); ++Code)
    if (std::optional<BuiltinError> Builtin = symbolizeBuiltinError(Code))
      Errors[Code] = ErrorAttr::get(Module.getContext(), *Builtin);
  if (Declared)
    for (ErrorAttr Error : Declared.getAsRange<ErrorAttr>())
      Errors.emplace(Error.getCode(), Error);
  else
    Module.walk([&](Operation *Op) {
      if (isa<CheckOp, FailOp>(Op)) {
        auto Error = Op->getAttrOfType<ErrorAttr>("error");
        Errors.emplace(Error.getCode(), Error);
      }
    });
  return Errors;
}
