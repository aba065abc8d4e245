//===- Vectors.cpp - Storage whose length changes -------------------------===//
//
// Bounded lists, strings and bytes, and stored optionals, are all vectors.
//
//===----------------------------------------------------------------------===//

#include "Dialect/Kernel/IR/Exports.h"
#include "Places.h"
#include "ValueBuilder.h"

using namespace sbf;
using namespace sbf::frontend;

Value ValueBuilder::getStoredLength(mlir::Value Vector) {
  return wrap(Type::Int, create<kernel::LengthOp>(Vector));
}

Value ValueBuilder::loadVector(mlir::Value Ref, const Type &Ty,
                               Sharing Holder) {
  if (!Ty.is(Type::Optional))
    return wrap(Ty.Kind, create<kernel::ContentsOp>(Ref));
  const Type &Payload = *Ty.getElement(0);
  Value IsThere = toTruth(getStoredLength(Ref));
  mlir::Value Inside = create<kernel::PayloadOp>(Ref, 0);
  // A reference that passes through no branch can be traced to its root.
  if (Payload.is(Type::Union))
    return makeOptional(IsThere, loadUnion(Inside, Payload, Holder, IsThere));
  auto Load = [&] { return load(Inside, Payload, Holder); };
  if (Payload.isMutable())
    return makeOptional(IsThere, Load());
  return chooseLazily(IsThere, Load, [&] { return makeNone(); });
}

/// The whole value in which `Part` lies, all of which may have to move.
mlir::Value ValueBuilder::findRoot(mlir::Value Part) {
  while (mlir::Value Outer = getContainer(Part))
    Part = Outer;
  if (!kernel::isBounded(
          llvm::cast<kernel::RefType>(Part.getType()).getPointee()))
    refuse("this changes a length in a value that has no room to grow; give "
           "each Vec and String in it a capacity");
  // An export's caller leaves room.
  bool IsParameter =
      !Part.getDefiningOp() && Part.getParentBlock()->isEntryBlock();
  if (IsParameter &&
      kernel::isExport(
          Part.getParentRegion()->getParentOfType<kernel::FuncOp>()))
    return Part;
  if (!Part.getDefiningOp<kernel::AllocOp>() && !Storage.Records.contains(Part))
    refuse(!IsParameter
               ? "this changes a length, so it must be certain whose; change "
                 "it in each branch, before choosing"
               : "an argument has no room to change its length; change a "
                 "copy(...) of it");
  return Part;
}

void ValueBuilder::splice(mlir::Value Vector, const Value &Start,
                          const Value &Removed, const Value &Added,
                          Effect::Category Kind, bool DisturbsItems) {
  mlir::Value Root = findRoot(Vector);
  mlir::Value Counts[] = {toIntIR(Start), toIntIR(Removed), toIntIR(Added)};
  mlir::Operation *Op =
      create<kernel::SpliceOp>(Root, Vector, Counts[0], Counts[1], Counts[2]);
  Storage.Effects.push_back(
      {Kind == Effect::Mutate ? Effect::Resize : Kind, Op, Vector});
  if (DisturbsItems && Kind == Effect::Mutate)
    Storage.Effects.push_back({Effect::Replace, Op, Vector, /*OfItems=*/true});
}

void ValueBuilder::storeVector(mlir::Value Ref, const Type &Ty, const Value &V,
                               Effect::Category Kind,
                               const llvm::Twine &Subject) {
  auto SetLength = [&](const Value &Length) {
    splice(Ref, makeInt(0), getStoredLength(Ref), Length, Kind, true);
  };
  if (Ty.is(Type::Optional)) {
    Value Checked = check(V, Ty, Subject);
    if (hasFailed())
      return;
    SetLength(isPresent(Checked));
    mapPresent(Checked, [&](const Value &Payload) {
      store(create<kernel::ElementOp>(Ref, toIR(makeInt(0))), *Ty.getElement(0),
            Payload, Kind, Subject);
      return makeNone();
    });
    return;
  }
  if (Ty.is(Type::Vector) && V.is(Type::List)) {
    if (V.countItems() > *Ty.Capacity)
      refuseMismatch(V, Ty, Subject);
    SetLength(makeInt(V.countItems()));
    return storeItems(Ref, Ty, V, Kind, Subject);
  }

  if (V.is(Type::Vector) && V.Ty->Elements == Ty.Elements &&
      !Ty.getElement(0)->getFixedSize()) {
    require(compareInts(Predicate::le, getLength(V), makeInt(*Ty.Capacity)),
            BuiltinError::CapacityError);
    mlir::Value Source = create<kernel::RefAtOp>(
        Ref.getType(), create<kernel::AddressOfOp>(V.IR));
    Storage.Effects.push_back(
        {Kind == Effect::Mutate ? Effect::Resize : Kind,
         create<kernel::AssignOp>(findRoot(Ref), Ref, Source), Ref});
    return;
  }

  Value Contents;
  if (!Ty.is(Type::Vector))
    Contents = check(V, Ty, Subject);
  else if (V.is(Type::Vector) && V.Ty->Elements == Ty.Elements)
    Contents = wrap(Type::Bytes, create<kernel::ContentsOp>(V.IR));
  else
    refuseMismatch(V, Ty, Subject);
  if (hasFailed())
    return;
  mlir::Value Source = toIR(Contents);
  Value Size = wrap(Type::Int, create<kernel::BytesLengthOp>(Source));
  SetLength(Ty.is(Type::Vector) ? getLength(V) : Size);
  mlir::Value To = create<kernel::AddressOfOp>(create<kernel::ContentsOp>(Ref));
  mlir::Value From = create<kernel::AddressOfOp>(Source);
  mlir::Value Count =
      create<kernel::ToMachineOp>(Builder.getI64Type(), Size.IR);
  Storage.Effects.push_back(
      {Kind, create<mlir::LLVM::MemmoveOp>(To, From, Count, false), Ref});
}

void ValueBuilder::insertItem(const Value &Vector,
                              std::optional<Value> Position,
                              const Value &Item) {
  const Type &Element = *Vector.Ty->getElement(0);
  Value Checked = check(Item, Element, "this item");
  Value Index = Position.value_or(getLength(Vector));
  splice(Vector.IR, Index, makeInt(0), makeInt(1), Effect::Mutate,
         Position.has_value());
  // No reference can lead to the new item yet, so it replaces nothing.
  store(create<kernel::ElementOp>(Vector.IR, toIR(Index)), Element, Checked,
        Effect::Initialise, "this item");
}
