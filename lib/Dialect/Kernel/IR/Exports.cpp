//===- Exports.cpp - What an export asks of its arguments -----------------===//

#include "Dialect/Kernel/IR/Exports.h"

using namespace mlir;

void sbf::kernel::validateArguments(FuncOp Export) {
  auto Build =
      ImplicitLocOpBuilder::atBlockBegin(Export.getLoc(), &Export.front());
  for (Value Argument : Export.getArguments())
    if (auto Ref = dyn_cast<RefType>(Argument.getType()))
      ValidateOp::create(
          Build,
          BytesAtOp::create(
              Build, AddressOfOp::create(Build, Argument),
              ConstantOp::create(Build, int64_t(getSize(Ref.getPointee())))),
          Ref.getPointee(),
          ErrorAttr::get(Export.getContext(), BuiltinError::ValueError));
}
