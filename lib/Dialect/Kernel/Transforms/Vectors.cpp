//===- Vectors.cpp - Rewrites what touches storage of variable size -------===//
//
// Every length and tag is tested as it is read, so that whatever an account
// holds, nothing reaches outside the largest value of its type. A type with no
// bound has no such value, and has to be validated before it is used.
//
//===----------------------------------------------------------------------===//

#include "Vectors.h"

#include "Borsh.h"
#include "Walks.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace sbf::kernel;

using Values = KernelBuilder::Values;
using Vector = sbf::kernel::VectorType;

static Type getPointee(Value Ref) {
  return cast<RefType>(Ref.getType()).getPointee();
}

/// The number at `Address`, which must not be above `Limit`.
static Value readCount(KernelBuilder &B, Value Address, unsigned Bits,
                       uint64_t Limit) {
  Value Count = B.loadAt(Address, 0, Bits);
  B.require(
      Count, Predicate::le, B.number(Limit),
      ErrorAttr::get(B.getContext(), InputError::AccountDidNotDeserialize));
  return Count;
}

static Value readLength(KernelBuilder &B, Value Address, Vector Type) {
  return readCount(B, Address, Type.getLengthType().getWidth(),
                   Type.getCapacity());
}

static Value readTag(KernelBuilder &B, Value Address, UnionType Type) {
  return readCount(B, Address, 8, Type.getVariants().size() - 1);
}

static Value skip(KernelBuilder &B, Value Base, Value Offset, TypeRange Types);

/// The size of `Count` elements that start at `First`.
static Value measureItems(KernelBuilder &B, Value First, Value Count,
                          Type Element) {
  auto Known = Count.getDefiningOp<ConstantOp>();
  if (Known && Known.getValue().isZero())
    return Count;
  if (isFixedSize(Element))
    return B.make<MulOp>(Count, B.number(getSize(Element)));
  return B.iterate(Count, {B.number(0)}, [&](const Values &Size) -> Values {
    return {B.bound(skip(B, First, Size[0], Element))};
  })[0];
}

static Value measureUnion(KernelBuilder &B, Value At, UnionType Union) {
  constexpr size_t FewestInTable = 4;
  ArrayRef<StructType> Variants = Union.getVariants();
  Value Tag = readTag(B, At, Union);
  if (Variants.size() < FewestInTable || !llvm::all_of(Variants, isFixedSize))
    return B.dispatch(Tag, Variants.size(), [&](unsigned Position) -> Values {
      return {skip(B, At, B.number(1), Variants[Position])};
    })[0];
  auto Sizes = llvm::map_to_vector(
      Variants, [](Type Variant) -> int64_t { return 1 + getSize(Variant); });
  Type Table = B.getType<ArrayType>(Sizes.size(), B.getUnsigned(32));
  return B.loadExact(B.make<ElementOp>(
      B.make<TableOp>(RefType::get(Table), B.getI64ArrayAttr(Sizes)), Tag));
}

/// The size of a `T`, other than a struct or tuple, that starts at `At`.
static Value measureAt(KernelBuilder &B, Value At, Type T) {
  if (auto Union = dyn_cast<UnionType>(T))
    return measureUnion(B, At, Union);
  if (auto Array = dyn_cast<ArrayType>(T))
    return measureItems(B, At, B.number(Array.getLength()),
                        Array.getElementType());
  auto List = cast<Vector>(T);
  uint64_t Prefix = getLeastSize(List);
  Value Length = readLength(B, At, List);
  return B.add(
      measureItems(B, B.offset(At, Prefix), Length, List.getElementType()),
      Prefix);
}

/// The offset just after values of `Types` that start at `Base + Offset`.
static Value skip(KernelBuilder &B, Value Base, Value Offset, TypeRange Types) {
  for (Type T : Types) {
    if (isFixedSize(T))
      Offset = B.add(Offset, getSize(T));
    else if (isa<StructType, TupleType>(T))
      Offset = skip(B, Base, Offset, getFields(T));
    else
      Offset = B.add(Offset, measureAt(B, B.make<OffsetOp>(Base, Offset), T));
  }
  return Offset;
}

/// The present size of what `Ref` points to.
static Value measure(KernelBuilder &B, Value Ref) {
  return skip(B, B.make<AddressOfOp>(Ref), B.number(0), getPointee(Ref));
}

static Type getElementType(Value Ref) { return getParts(getPointee(Ref))[0]; }

/// The address of an element of an array or a vector.
static Value locateElement(KernelBuilder &B, Value Ref, Value Index) {
  auto List = dyn_cast<Vector>(getPointee(Ref));
  Value First =
      B.offset(B.make<AddressOfOp>(Ref), List ? getLeastSize(List) : 0);
  return B.make<OffsetOp>(First,
                          measureItems(B, First, Index, getElementType(Ref)));
}

/// Makes the `Old` bytes at `Start` into `New` bytes, whose contents are left
/// to the caller, by moving the rest of `Root`.
static void resizeGap(KernelBuilder &B, Value Root, Value Start, Value Old,
                      Value New) {
  auto AsNumber = [&](Value Address) {
    return B.make<FromMachineOp>(
        B.make<LLVM::PtrToIntOp>(B.getI64Type(), Address),
        /*Signed=*/false);
  };
  Value End = B.make<OffsetOp>(B.make<AddressOfOp>(Root), measure(B, Root));
  Value Tail = B.make<OffsetOp>(Start, Old);
  Value TailSize = B.make<SubOp>(AsNumber(End), AsNumber(Tail));
  // Appending to the last field is common, and a syscall costs 10 CU.
  B.when(B.make<LLVM::ICmpOp>(LLVM::ICmpPredicate::ne, End, Tail),
         [&] { B.move(B.make<OffsetOp>(Start, New), Tail, TailSize); });
  B.when(B.make<CmpOp>(Predicate::lt, New, Old), [&] {
    Value Vacated = B.make<SubOp>(Old, New);
    B.zero(B.make<OffsetOp>(End, B.make<NegOp>(Vacated)), Vacated);
  });
}

static void expand(KernelBuilder &B, SpliceOp Op) {
  Value Address = B.make<AddressOfOp>(Op.getVector());
  auto Type = cast<Vector>(getPointee(Op.getVector()));
  Value Length = readLength(B, Address, Type);
  for (Value Count : {Op.getStart(), Op.getRemoved(), Op.getAdded()})
    B.require(B.cmp(Count, Predicate::ge, 0), BuiltinError::IndexError);
  B.require(B.add(Op.getStart(), Op.getRemoved()), Predicate::le, Length,
            BuiltinError::IndexError);
  Value NewLength =
      B.add(B.make<SubOp>(Length, Op.getRemoved()), Op.getAdded());
  B.require(B.cmp(NewLength, Predicate::le, Type.getCapacity()),
            BuiltinError::CapacityError);

  Value Start = locateElement(B, Op.getVector(), Op.getStart());
  Value Removed =
      measureItems(B, Start, Op.getRemoved(), Type.getElementType());
  Value Added = B.make<MulOp>(Op.getAdded(),
                              B.number(getClearedSize(Type.getElementType())));
  resizeGap(B, Op.getRoot(), Start, Removed, Added);
  B.zero(Start, Added);
  StoreOp::create(B, B.refAt(Address, B.number(0), Type.getLengthType()),
                  B.make<NarrowOp>(Type.getLengthType(), NewLength));
}

static void copyValue(KernelBuilder &B, Value Target, Value Source) {
  B.move(B.make<AddressOfOp>(Target), B.make<AddressOfOp>(Source),
         measure(B, Source));
}

static void expand(KernelBuilder &B, AssignOp Op) {
  Value Target = B.make<AddressOfOp>(Op.getTarget());
  Value Size = measure(B, Op.getSource());
  if (!isFixedSize(getPointee(Op.getTarget())))
    resizeGap(B, Op.getRoot(), Target, measure(B, Op.getTarget()), Size);
  B.move(Target, B.make<AddressOfOp>(Op.getSource()), Size);
}

static void expand(KernelBuilder &B, ChooseOp Op) {
  Value Target = B.make<AddressOfOp>(Op.getTarget());
  Value Size = measure(B, Op.getSource());
  resizeGap(B, Op.getRoot(), Target, measure(B, Op.getTarget()),
            B.add(Size, 1));
  Type Byte = B.getUnsigned(8);
  StoreOp::create(B, B.refAt(Target, B.number(0), Byte),
                  B.make<NarrowOp>(Byte, B.number(*Op.findTag())));
  B.move(B.offset(Target, 1), B.make<AddressOfOp>(Op.getSource()), Size);
}

static Value expand(KernelBuilder &B, TagOp Op) {
  return readTag(B, B.make<AddressOfOp>(Op.getBase()),
                 cast<UnionType>(getPointee(Op.getBase())));
}

static Value expand(KernelBuilder &B, PayloadOp Op) {
  return B.refAt(B.make<AddressOfOp>(Op.getBase()), B.number(1),
                 getPointee(Op));
}

static void expand(KernelBuilder &B, ClearOp Op) {
  B.zero(B.make<AddressOfOp>(Op.getRef()),
         B.number(getClearedSize(getPointee(Op.getRef()))));
}

static void expand(KernelBuilder &B, CopyOp Op) {
  copyValue(B, Op.getTarget(), Op.getSource());
}

static Value expand(KernelBuilder &B, FieldOp Op) {
  Value Base = B.make<AddressOfOp>(Op.getBase());
  ArrayRef<Type> Before =
      getFields(getPointee(Op.getBase())).take_front(Op.getPosition());
  return B.refAt(Base, skip(B, Base, B.number(0), Before), getPointee(Op));
}

static Value expand(KernelBuilder &B, LengthOp Op) {
  return readLength(B, B.make<AddressOfOp>(Op.getVector()),
                    cast<Vector>(getPointee(Op.getVector())));
}

static void requireElement(KernelBuilder &B, ElementOp Op) {
  Type Base = getPointee(Op.getBase());
  Value Length = isa<ArrayType>(Base)
                     ? B.number(cast<ArrayType>(Base).getLength())
                     : readLength(B, B.make<AddressOfOp>(Op.getBase()),
                                  cast<Vector>(Base));
  B.require(B.cmp(Op.getIndex(), Predicate::ge, 0), BuiltinError::IndexError);
  B.require(Op.getIndex(), Predicate::lt, Length, BuiltinError::IndexError);
}

static Value expand(KernelBuilder &B, ElementOp Op) {
  requireElement(B, Op);
  return B.make<RefAtOp>(Op.getType(),
                         locateElement(B, Op.getBase(), Op.getIndex()));
}

/// Carries the item's offset round its loop.
static void expand(const Walk &Loop) {
  ElementOp Item = Loop.Item;
  KernelBuilder B(Item.getLoc(), Item);
  Value Offset = Item.getIndex().getParentBlock()->addArgument(
      Item.getIndex().getType(), Item.getLoc());
  requireElement(B, Item);
  Value First = locateElement(B, Item.getBase(), B.number(0));
  Item.replaceAllUsesWith(B.refAt(First, Offset, getPointee(Item)));
  for (cf::BranchOp Entry : Loop.Entries) {
    B.setInsertionPoint(Entry);
    Entry.getDestOperandsMutable().append(B.number(0));
  }
  for (cf::BranchOp Latch : Loop.Latches) {
    B.setInsertionPoint(Latch);
    Latch.getDestOperandsMutable().append(
        B.bound(skip(B, First, Offset, getPointee(Item))));
  }
  Item.erase();
}

static Value expand(KernelBuilder &B, ContentsOp Op) {
  auto Type = cast<Vector>(getPointee(Op.getVector()));
  Value Length = readLength(B, B.make<AddressOfOp>(Op.getVector()), Type);
  Value First = locateElement(B, Op.getVector(), B.number(0));
  return B.make<BytesAtOp>(
      First, measureItems(B, First, Length, Type.getElementType()));
}

static Value expand(KernelBuilder &B, BytesViewOp Op) {
  // With a bound on its length, a copy can be in the frame.
  Value Size = B.make<MinOp>(measure(B, Op.getRef()),
                             B.number(getSize(getPointee(Op.getRef()))));
  return B.make<BytesAtOp>(B.make<AddressOfOp>(Op.getRef()), Size);
}

static Value expand(KernelBuilder &B, ValidateOp Op) {
  BorshReader Reader(B, B.make<AddressOfOp>(Op.getInput()),
                     B.make<BytesLengthOp>(Op.getInput()), Op.getError());
  Reader.keepPadding();
  Reader.read(RefType::get(Op.getStorage()), /*IsAll=*/false);
  return Reader.getOffset();
}

/// A result is copied at its largest size, which only an alloc is sure to have.
static void returnFromFrame(KernelBuilder &B, ReturnOp Op) {
  for (OpOperand &Result : Op->getOpOperands()) {
    Value Ref = Result.get();
    if (!isa<RefType>(Ref.getType()) || isFixedSize(getPointee(Ref)) ||
        Ref.getDefiningOp<AllocOp>())
      continue;
    Result.set(B.make<AllocOp>(Ref.getType()));
    copyValue(B, Result.get(), Ref);
  }
}

static void expand(Operation *Op) {
  KernelBuilder B(Op->getLoc(), Op);
  if (auto Return = dyn_cast<ReturnOp>(Op))
    return returnFromFrame(B, Return);
  if (isa<FieldOp, ElementOp, BytesViewOp, CopyOp>(Op) &&
      isFixedSize(getPointee(Op->getOperand(0))))
    return;
  llvm::TypeSwitch<Operation *>(Op)
      .Case<FieldOp, ElementOp, BytesViewOp, LengthOp, ContentsOp, ValidateOp,
            TagOp, PayloadOp>([&](auto Typed) {
        Op->getResult(0).replaceAllUsesWith(expand(B, Typed));
        Op->erase();
      })
      .Case<SpliceOp, AssignOp, ChooseOp, ClearOp, CopyOp>([&](auto Typed) {
        expand(B, Typed);
        Op->erase();
      });
}

void sbf::kernel::expandVectors(FuncOp Function) {
  for (const Walk &Loop : findWalks(Function))
    expand(Loop);
  SmallVector<Operation *> Ops(
      llvm::make_pointer_range(Function.getBody().getOps()));
  for (Operation *Op : llvm::reverse(Ops))
    expand(Op);
}
