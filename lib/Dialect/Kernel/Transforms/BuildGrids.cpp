//===- BuildGrids.cpp - Makes three functions of a compute kernel ---------===//
//
// Its body becomes the function for an item. The function for a group owns the
// shared storage and runs the items from barrier to barrier. The kernel itself
// becomes the dispatcher, which runs the groups. No other kernel is touched.
//
//===----------------------------------------------------------------------===//

#include "Dialect/Kernel/IR/Exports.h"
#include "Dialect/Kernel/IR/Grids.h"
#include "Dialect/Kernel/Transforms/Passes.h"
#include "KernelBuilder.h"
#include "llvm/ADT/SmallVectorExtras.h"

namespace sbf::kernel {
#define GEN_PASS_DEF_BUILDGRIDSPASS
#include "Dialect/Kernel/Transforms/Passes.h.inc"
} // namespace sbf::kernel

using namespace mlir;
using namespace sbf::kernel;

using Values = KernelBuilder::Values;

namespace {

class GridBuilder {
public:
  GridBuilder(FuncOp Kernel, SymbolTable &Symbols)
      : Kernel(Kernel), Symbols(Symbols), B(Kernel.getLoc(), Kernel),
        Position(B.getUnsigned(32)),
        Size(Kernel->getAttrOfType<DenseI32ArrayAttr>(GroupSizeAttr)) {}

  LogicalResult run();

private:
  FuncOp addFunction(StringRef Suffix, TypeRange Inputs,
                     TypeRange Results = {});
  SmallVector<Type> getPositions() const {
    return SmallVector<Type>(Size.size(), Position);
  }
  void forEach(ArrayRef<Value> Counts, Values Outer,
               function_ref<void(const Values &)> Body);
  LogicalResult buildItem();
  void runItems(Values Arguments, Value State, unsigned From, Value Reached);
  void buildGroup();
  void buildDispatcher();
  void exportGroup();

  FuncOp Kernel, Item, Group;
  SymbolTable &Symbols;
  KernelBuilder B;
  Type Position;
  ArrayRef<int32_t> Size;
  SmallVector<Type> Shared;
  unsigned NumBarriers = 0;
};

} // namespace

/// Adds an empty function before the kernel, and moves the builder into it.
FuncOp GridBuilder::addFunction(StringRef Suffix, TypeRange Inputs,
                                TypeRange Results) {
  B.clearInsertionPoint();
  auto New = FuncOp::create(B, (getExportName(Kernel) + Suffix).str(),
                            B.getFunctionType(Inputs, Results));
  New.setPrivate();
  Symbols.insert(New, Kernel->getIterator());
  B.setInsertionPointToEnd(&New.front());
  return New;
}

/// Runs `Body` on each position below `Counts`, followed by `Outer`.
void GridBuilder::forEach(ArrayRef<Value> Counts, Values Outer,
                          function_ref<void(const Values &)> Body) {
  if (Counts.empty())
    return Body(Outer);
  B.repeat(Counts.back(), [&](Value Index) {
    Outer.insert(Outer.begin(), B.make<NarrowOp>(Position, Index));
    forEach(Counts.drop_back(), Outer, Body);
  });
}

/// It takes the group's position, the kernel's parameters, the shared storage,
/// its own position, and what `kernel.barrier` says.
LogicalResult GridBuilder::buildItem() {
  Item = addFunction(".item", {});
  Item.getBody().takeBody(Kernel.getBody());
  Block &Entry = Item.front();
  Values GroupIds, LocalIds;
  for (unsigned Axis : llvm::seq(Size.size()))
    GroupIds.push_back(Entry.insertArgument(Axis, Position, B.getLoc()));
  for (ShareOp Share : llvm::to_vector(Item.getOps<ShareOp>())) {
    auto Storage = Share.getStorage().getDefiningOp<AllocOp>();
    if (!Storage)
      return Share.emitOpError("needs a kernel.alloc that is not shared yet");
    Shared.push_back(Storage.getType());
    Storage.replaceAllUsesWith(Entry.addArgument(Shared.back(), B.getLoc()));
    Share.erase();
    Storage.erase();
  }
  B.setInsertionPointToStart(&Entry);
  for (auto [Id, Count] : llvm::zip(GroupIds, Size)) {
    Id = B.make<ExactOp>(Id);
    LocalIds.push_back(
        B.make<ExactOp>(Entry.addArgument(Position, B.getLoc())));
    // This never fails, but tells range analysis which other checks cannot.
    B.require(B.cmp(LocalIds.back(), Predicate::lt, Count),
              BuiltinError::IndexError);
  }

  for (Operation &Op : llvm::make_early_inc_range(Item.getOps())) {
    if (auto Barrier = dyn_cast<BarrierOp>(Op))
      Barrier.setNumber(++NumBarriers);
    if (!isa<GroupIdOp, LocalIdOp>(Op))
      continue;
    uint64_t Axis = Op.getAttrOfType<IntegerAttr>("axis").getInt();
    if (Axis >= Size.size())
      return Op.emitOpError("names an axis that the grid lacks");
    Op.getResult(0).replaceAllUsesWith(
        (isa<GroupIdOp>(Op) ? GroupIds : LocalIds)[Axis]);
    Op.erase();
  }
  SmallVector<Type> Results;
  if (NumBarriers) {
    Entry.addArguments({B.getType<LLVM::LLVMPointerType>(), Position, Position},
                       SmallVector<Location>(3, B.getLoc()));
    Item->setAttr(ItemsAttr, B.getI32IntegerAttr(llvm::product_of(Size)));
    Results.push_back(Position);
    for (ReturnOp Return : Item.getOps<ReturnOp>()) {
      B.setInsertionPoint(Return);
      Return->setOperands(B.make<NarrowOp>(Position, B.number(0)));
    }
  }
  Item.setFunctionType(B.getFunctionType(Entry.getArgumentTypes(), Results));
  return success();
}

/// Runs each item on from the barrier `From`, and stores where they all stop.
void GridBuilder::runItems(Values Arguments, Value State, unsigned From,
                           Value Reached) {
  auto Counts =
      llvm::map_to_vector(Size, [&](int32_t N) { return B.number(N); });
  forEach(Counts, {}, [&](const Values &Ids) {
    Arguments.append(Ids);
    if (!NumBarriers)
      return void(CallOp::create(B, TypeRange(), Item.getName(), Arguments));
    Value Flat = B.number(0);
    for (auto [Id, Count] : llvm::reverse(llvm::zip(Ids, Counts)))
      Flat = B.add(B.make<MulOp>(Flat, Count), B.make<ExactOp>(Id));
    llvm::append_values(Arguments, State, B.make<NarrowOp>(Position, Flat),
                        B.make<NarrowOp>(Position, B.number(From)));
    Value Stop =
        CallOp::create(B, Position, Item.getName(), Arguments).getResult(0);
    B.when(B.cmp(Flat, Predicate::gt, 0), [&] {
      B.require(B.make<ExactOp>(Stop), Predicate::eq, B.loadExact(Reached),
                BuiltinError::RuntimeError);
    });
    StoreOp::create(B, Reached, Stop);
  });
}

void GridBuilder::buildGroup() {
  SmallVector<Type> Inputs = getPositions();
  llvm::append_range(Inputs, Kernel.getArgumentTypes());
  Group = addFunction(".group", Inputs);
  B.setInsertionPoint(ReturnOp::create(B, ValueRange()));
  Values Arguments(Group.getArguments());
  for (Type Storage : Shared) {
    Arguments.push_back(B.make<AllocOp>(Storage));
    ClearOp::create(B, Arguments.back());
  }
  if (!NumBarriers)
    return runItems(Arguments, nullptr, 0, nullptr);

  Value State = B.make<ItemStateOp>(Item.getName());
  Value Reached = B.make<AllocOp>(RefType::get(Position));
  runItems(Arguments, State, 0, Reached);
  // Each barrier has a loop of its own, in which LLVM can keep just its part.
  B.loop(
      {},
      [&](const Values &) {
        return B.cmp(B.loadExact(Reached), Predicate::ne, 0);
      },
      [&](const Values &) {
        return B.dispatch(B.add(B.loadExact(Reached), -1), NumBarriers,
                          [&](unsigned Index) {
                            runItems(Arguments, State, Index + 1, Reached);
                            return Values();
                          });
      });
}

void GridBuilder::buildDispatcher() {
  B.setInsertionPointToEnd(Kernel.addEntryBlock());
  B.setInsertionPoint(ReturnOp::create(B, ValueRange()));
  auto Counts =
      llvm::map_to_vector(Kernel.getArguments().take_front(Size.size()),
                          [&](Value Count) { return B.make<ExactOp>(Count); });
  forEach(Counts, Values(Kernel.getArguments()), [&](const Values &Arguments) {
    CallOp::create(B, TypeRange(), Group.getName(), Arguments);
  });
}

void GridBuilder::exportGroup() {
  FunctionType Declared =
      Kernel.getSignature().value_or(Kernel.getFunctionType());
  SmallVector<Type> Inputs = {
      Size.size() == 1 ? Position : B.getTupleType(getPositions())};
  llvm::append_range(Inputs, Declared.getInputs());
  FuncOp Export = addFunction(".group.export", Inputs);
  Export->setAttr(ExportAttr,
                  B.getStringAttr(getExportName(Kernel) + GroupSuffix));
  for (StringRef Name : {DefaultsAttr, ReplacesAttr})
    if (Attribute Shared = Kernel->getAttr(Name))
      Export->setAttr(Name, Shared);
  if (ArrayAttr Given = Kernel.getParameterNamesAttr()) {
    std::string Own = "group";
    while (llvm::is_contained(Given, B.getStringAttr(Own)))
      Own += '_';
    SmallVector<Attribute> Names = {B.getStringAttr(Own)};
    llvm::append_range(Names, Given);
    Export.setParameterNamesAttr(B.getArrayAttr(Names));
  }
  for (unsigned Index : llvm::seq(Kernel.getNumArguments()))
    Export.setArgAttrs(Size.size() + Index, Kernel.getArgAttrDict(Index));

  for (unsigned Axis : llvm::seq(Size.size()))
    B.require(B.make<ExactOp>(Export.getArgument(Axis)), Predicate::lt,
              B.make<ExactOp>(Export.getArgument(Size.size() + Axis)),
              BuiltinError::IndexError);
  CallOp::create(B, TypeRange(), Group.getName(), Export.getArguments());
  ReturnOp::create(B, ValueRange());
  validateArguments(Export);
  validateArguments(Kernel);
}

LogicalResult GridBuilder::run() {
  if (Size.empty() || Size.size() > MaxAxes ||
      llvm::any_of(Size, [](uint32_t N) { return !N || N > MaxGroupSize; }) ||
      llvm::product_of(Size) > int32_t(MaxGroupSize))
    return Kernel.emitOpError("needs 1 to 1024 items, along 1 to 3 axes");
  if (Kernel.getArgumentTypes().take_front(Size.size()) !=
          ArrayRef(getPositions()) ||
      Kernel.getNumResults())
    return Kernel.emitOpError(
        "must take a ui32 for each axis first, and return nothing");
  if (failed(buildItem()))
    return failure();
  buildGroup();
  buildDispatcher();
  if (isExport(Kernel))
    exportGroup();
  Kernel->removeAttr(GroupSizeAttr);
  return success();
}

namespace {
struct BuildGrids : sbf::kernel::impl::BuildGridsPassBase<BuildGrids> {
  void runOnOperation() override {
    SymbolTable Symbols(getOperation());
    for (FuncOp Kernel : getOperation().getOps<FuncOp>())
      if (Kernel->hasAttrOfType<DenseI32ArrayAttr>(GroupSizeAttr) &&
          failed(GridBuilder(Kernel, Symbols).run()))
        return signalPassFailure();
  }
};
} // namespace
