// Vectors.cpp - Rewrites what touches storage of variable size.
// Every length is tested against its capacity as it is read, so that whatever
// an account holds, nothing reaches outside the largest value of its type.

#include "Vectors.h"

#include "Borsh.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace sbf::kernel;

using Vector = sbf::kernel::VectorType;

static Type getPointee(Value Ref) {
  return cast<RefType>(Ref.getType()).getPointee();
}

static Value readLength(KernelBuilder &B, Value Address, Vector Type) {
  Value Length = B.loadAt(Address, 0, Type.getLengthType().getWidth());
  B.require(
      Length, Predicate::le, B.number(Type.getCapacity()),
      ErrorAttr::get(B.getContext(), InputError::AccountDidNotDeserialize));
  return Length;
}

static Value countBytes(KernelBuilder &B, Value Elements, Vector Type) {
  return B.make<MulOp>(Elements, B.number(getSize(Type.getElementType())));
}

/// The offset just after values of `Types` that start at `Base + Offset`.
static Value skip(KernelBuilder &B, Value Base, Value Offset, TypeRange Types) {
  for (Type T : Types) {
    if (auto List = dyn_cast<Vector>(T)) {
      Value Length = readLength(B, B.make<OffsetOp>(Base, Offset), List);
      Offset =
          B.add(B.add(Offset, getLeastSize(T)), countBytes(B, Length, List));
    } else if (isFixedSize(T)) {
      Offset = B.add(Offset, getSize(T));
    } else {
      Offset = skip(B, Base, Offset, getFields(T));
    }
  }
  return Offset;
}

/// The present size of what `Ref` points to.
static Value measure(KernelBuilder &B, Value Ref) {
  return skip(B, B.make<AddressOfOp>(Ref), B.number(0), getPointee(Ref));
}

static Value locateElement(KernelBuilder &B, Value Ref, Value Index) {
  auto Type = cast<Vector>(getPointee(Ref));
  return B.make<OffsetOp>(
      B.make<AddressOfOp>(Ref),
      B.add(countBytes(B, Index, Type), getLeastSize(Type)));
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
  Value Added = countBytes(B, Op.getAdded(), Type);
  resizeGap(B, Op.getRoot(), Start, countBytes(B, Op.getRemoved(), Type),
            Added);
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

static void expand(KernelBuilder &B, ClearOp Op) {
  B.zero(B.make<AddressOfOp>(Op.getRef()),
         B.number(getLeastSize(getPointee(Op.getRef()))));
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

static Value expand(KernelBuilder &B, ElementOp Op) {
  Value Length = readLength(B, B.make<AddressOfOp>(Op.getBase()),
                            cast<Vector>(getPointee(Op.getBase())));
  B.require(B.cmp(Op.getIndex(), Predicate::ge, 0), BuiltinError::IndexError);
  B.require(Op.getIndex(), Predicate::lt, Length, BuiltinError::IndexError);
  return B.make<RefAtOp>(Op.getType(),
                         locateElement(B, Op.getBase(), Op.getIndex()));
}

static Value expand(KernelBuilder &B, ContentsOp Op) {
  auto Type = cast<Vector>(getPointee(Op.getVector()));
  Value Length = readLength(B, B.make<AddressOfOp>(Op.getVector()), Type);
  return B.make<BytesAtOp>(locateElement(B, Op.getVector(), B.number(0)),
                           countBytes(B, Length, Type));
}

static Value expand(KernelBuilder &B, BytesViewOp Op) {
  return B.make<BytesAtOp>(B.make<AddressOfOp>(Op.getRef()),
                           measure(B, Op.getRef()));
}

static Value expand(KernelBuilder &B, ValidateOp Op) {
  BorshReader Reader(B, B.make<AddressOfOp>(Op.getInput()),
                     B.make<BytesLengthOp>(Op.getInput()), Op.getError());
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
      .Case<FieldOp, ElementOp, BytesViewOp, LengthOp, ContentsOp, ValidateOp>(
          [&](auto Typed) {
            Op->getResult(0).replaceAllUsesWith(expand(B, Typed));
            Op->erase();
          })
      .Case<SpliceOp, AssignOp, ClearOp, CopyOp>([&](auto Typed) {
        expand(B, Typed);
        Op->erase();
      });
}

void sbf::kernel::expandVectors(FuncOp Function) {
  SmallVector<Operation *> Ops(
      llvm::make_pointer_range(Function.getBody().getOps()));
  for (Operation *Op : llvm::reverse(Ops))
    expand(Op);
}
