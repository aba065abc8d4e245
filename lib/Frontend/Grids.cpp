//===- Grids.cpp - Compute kernels, and the functions of sbf.grid ---------===//

#include "Dialect/Kernel/IR/Grids.h"

#include "FunctionBuilder.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace sbf;
using namespace sbf::frontend;

llvm::SmallVector<int32_t> Callee::getGroupSize() const {
  if (Function->Data != "compute")
    return {};
  return llvm::map_to_vector(
      Function->getAttribute("__sbf_group_size__")->getItems(),
      [](const Object *Count) { return int32_t(Count->Number.getExtValue()); });
}

void ModuleBuilder::checkComputeKernel(Callee &Target) {
  llvm::SmallVector<const Type *> Counts(Target.getGroupSize().size(),
                                         Types.getInteger(32, false));
  const Type *Groups = Counts.size() == 1 ? Counts[0] : Types.getTuple(Counts);
  if (Target.Types.empty() || Target.Types[0] != Groups)
    Errors.error(Target.Types.empty() ? Target.Definition->Start
                                      : Target.Arguments[0]->Loc,
                 "a compute kernel's first parameter counts its groups; write "
                 "'groups: " +
                     Groups->Name + "'");
  if (!Target.Result->is(Type::None))
    Errors.error(Target.Definition->child("returns").Loc,
                 "a compute kernel returns None; let it write to an array");
  for (auto [Argument, Declared] : llvm::zip(Target.Arguments, Target.Types))
    if (!Declared->Signature || Declared->IsAccount)
      Errors.error(Argument->Loc, "a compute kernel cannot take '" +
                                      Declared->Name +
                                      "'; use a type such as u64, or an Array");
  Target.IsAlwaysExpanded = false;
}

std::optional<Value> FunctionBuilder::callGrid(llvm::StringRef Name,
                                               const Arguments &Given) {
  if (!Name.consume_front("sbf.") ||
      !llvm::is_contained(
          {"local_id", "group_id", "global_id", "shared", "barrier"}, Name))
    return std::nullopt;
  llvm::SmallVector<int32_t> Size = Target.getGroupSize();
  if (Size.empty())
    return refuse("'grid." + Name +
                  "' belongs in a @grid.compute kernel, or in an @inline "
                  "function that one calls");
  if (Name == "barrier") {
    bindExactly(Name, Given, 0);
    create<kernel::BarrierOp>();
    return makeNone();
  }
  if (Name == "shared") {
    const Type &Ty = *toStorageType(bindExactly(Name, Given, 1)[0]);
    if (hasFailed() || !Ty.isMutable())
      return refuse("what a group shares is an Array, a Vec or a struct");
    mlir::Value Ref = allocate(Ty);
    create<kernel::ShareOp>(Ref);
    return load(Ref, Ty, Sharing::Shared);
  }

  Value Chosen = bind(Name, Given, {{"axis", /*IsOptional=*/true}})[0].value_or(
      makeInt(0));
  std::optional<llvm::APSInt> Known =
      Chosen.is(Type::Int) ? Chosen.getNumber() : std::nullopt;
  if (!Known || Known->isNegative() || *Known >= int64_t(Size.size()))
    return refuse("the axis must be a constant below " +
                  llvm::Twine(Size.size()));
  auto Axis = unsigned(Known->getExtValue());
  if (Name == "local_id")
    return wrap(Type::Int, create<kernel::LocalIdOp>(Axis));
  mlir::Value Group = create<kernel::GroupIdOp>(Axis);
  if (Name == "group_id")
    return wrap(Type::Int, Group);
  mlir::Value First = create<kernel::MulOp>(Group, toIR(makeInt(Size[Axis])));
  return wrap(Type::Int,
              create<kernel::AddOp>(First, create<kernel::LocalIdOp>(Axis)));
}
