//===- LowerMemory.cpp - Lowers the ops on storage and on bytes -----------===//

#include "Arithmetic.h"
#include "FunctionLowering.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace sbf;
using namespace sbf::kernel;

using Comparison = Emitter::Comparison;

static uint64_t getPointeeSize(Value Ref) {
  return getSize(cast<RefType>(Ref.getType()).getPointee());
}

/// Runs `Body` on 0, `Step`, and so on below `End`, a multiple of `Step`.
static void emitCountedLoop(Emitter &E, Value End, uint64_t Step,
                            function_ref<void(Value)> Body) {
  E.loop(
      {E.constant(0)},
      [&](const auto &Offset) { return E.cmp(Comparison::ne, Offset[0], End); },
      [&](const auto &Offset) -> Emitter::Values {
        Body(Offset[0]);
        return {E.add(Offset[0], E.constant(Step))};
      });
}

static void emitMemset(Emitter &E, Value Address, Value Byte, uint64_t Size) {
  LLVM::MemsetOp::create(E, Address, Byte, E.toSize(E.constant(Size)),
                         /*isVolatile=*/false);
}

static Value reverseBytes(Emitter &E, Value V) {
  unsigned Width = getWidth(V);
  if (Width == 8)
    return V;
  unsigned Whole = Width <= WordBits ? llvm::PowerOf2Ceil(Width)
                                     : llvm::alignTo(Width, WordBits);
  Value Swapped = LLVM::ByteSwapOp::create(E, E.resize(V, Whole));
  return E.resize(E.shr(Swapped, E.constant(Whole - Width)), Width);
}

//===--- Storage ----------------------------------------------------------===//

/// A scalar as it lies in memory.
Value FunctionLowering::getStored(OpOperand &Use) {
  Type T = Use.get().getType();
  if (isa<FloatType>(T)) {
    // The rules in canonical_nans.mlir choose the NaN, for every target.
    auto Canonical = LLVM::CallIntrinsicOp::create(
        E, T, E.getStringAttr("llvm.canonicalize"), get(Use.get()));
    return E.make<arith::BitcastOp>(E.getIntegerType(8 * getSize(T)),
                                    Canonical.getResult(0));
  }
  return isNumber(T) ? getLowBits(Use, 8 * getSize(T))
                     : E.resize(get(Use.get()), 8);
}

Value FunctionLowering::emitLoad(LoadOp Load) {
  Type T = Load.getType();
  unsigned Width = Demands.getWidth(Load);
  if (isa<FloatType>(T))
    return E.make<arith::BitcastOp>(T,
                                    E.load(get(Load.getRef()), 8 * getSize(T)));
  if (!isNumber(T))
    return E.cmp(Comparison::ne, E.load(get(Load.getRef()), 8), 0);
  unsigned Stored = std::min<unsigned>(8 * getSize(T), Width);
  return E.resize(E.load(get(Load.getRef()), Stored), Width,
                  T.isSignedInteger());
}

void FunctionLowering::lowerFill(FillOp Fill) {
  Value Array = get(Fill.getArray());
  uint64_t Size = getPointeeSize(Fill.getArray());
  if (isa<RefType>(Fill.getValue().getType())) {
    uint64_t Step = getPointeeSize(Fill.getValue());
    return emitCountedLoop(E, E.constant(Size), Step, [&](Value Offset) {
      E.copy(E.offset(Array, Offset), get(Fill.getValue()), E.constant(Step));
    });
  }
  Value Element = getStored(Fill.getValueMutable());
  APInt Known;
  if (getWidth(Element) == 8 ||
      (matchPattern(Element, m_ConstantInt(&Known)) && Known.isSplat(8)))
    return emitMemset(E, Array, E.resize(Element, 8), Size);
  emitCountedLoop(
      E, E.constant(Size), getWidth(Element) / 8,
      [&](Value Offset) { E.store(E.offset(Array, Offset), Element); });
}

//===--- Making bytes -----------------------------------------------------===//

/// Walks back from returns and loop variables, through all that can pass on an
/// address. A copy is not among those.
void FunctionLowering::findEscapingBytes() {
  SmallVector<Value> Worklist;
  auto Mark = [&](Value V) {
    if (isa<BytesType, RefType, LLVM::LLVMPointerType>(V.getType()) &&
        Escaping.insert(V).second)
      Worklist.push_back(V);
  };
  for (Block *B : Ranges.getBlocks()) {
    if (auto Return = dyn_cast<ReturnOp>(B->back()))
      for (Value Result : Return.getValues())
        if (!isa<RefType>(Result.getType()))
          Mark(Result);
    if (Ranges.isLoopHeader(B))
      llvm::for_each(B->getArguments(), Mark);
  }
  while (!Worklist.empty()) {
    Value V = Worklist.pop_back_val();
    Operation *Op = V.getDefiningOp();
    if (!Op)
      forEachIncoming(cast<BlockArgument>(V),
                      [&](OpOperand &Use) { Mark(Use.get()); });
    else if (!isa<BytesConcatOp>(Op) &&
             !(isa<CallOp>(Op) && isa<RefType>(V.getType())))
      llvm::for_each(Op->getOperands(), Mark);
  }
}

Value FunctionLowering::allocateBytes(Value Bytes, const Number &Length) {
  constexpr unsigned LargestInFrame = 1024;
  constexpr unsigned ShareOfFrame = 256;
  auto OnHeap = [&] {
    E.require(E.isWithin(Length, Interval(0, MaxSize)),
              BuiltinError::MemoryError);
    if (Heap)
      return takeFromHeap(Length.Bits);
    // `malloc(0)` may give null.
    Value Size = E.make<arith::MaxUIOp>(Length.Bits, E.constant(1));
    Value Address = E.callRuntime("malloc", E.getAddressType(), E.toSize(Size));
    Value Null = LLVM::ZeroOp::create(E, E.getAddressType());
    E.require(LLVM::ICmpOp::create(E, LLVM::ICmpPredicate::ne, Address, Null),
              BuiltinError::MemoryError);
    return Address;
  };
  const Bound &Longest = Length.Values.Hi;
  uint64_t Room =
      Longest <= LargestInFrame ? Longest.getZExtValue() : ShareOfFrame;
  Value Address = Escaping.contains(Bytes)
                      ? OnHeap()
                      : E.choose(
                            E.isWithin(Length, Interval(0, Room)),
                            [&] { return E.allocate(Room); }, OnHeap);
  Lowered.map(Bytes, Address);
  Lengths[Bytes] = Length.Bits;
  return Address;
}

void FunctionLowering::lowerConcat(BytesConcatOp Concat) {
  Number Total = E.number(0);
  for (OpOperand &Part : Concat->getOpOperands()) {
    Number Length = getLength(Part);
    Total = {E.add(Total.Bits, Length.Bits), Total.Values + Length.Values};
  }
  Value Next = allocateBytes(Concat, Total);
  for (OpOperand &Part : Concat->getOpOperands()) {
    Value Length = getLength(Part).Bits;
    E.copy(Next, get(Part.get()), Length);
    Next = E.offset(Next, Length);
  }
}

void FunctionLowering::lowerToBytes(ToBytesOp To) {
  unsigned Length = To.getLength();
  Value Address = allocateBytes(To, E.number(Length));
  if (Length == 0)
    return;
  // The words of the value, then copies of its sign.
  const Interval &Values = Ranges.getRange(To.getInputMutable());
  unsigned Size = std::min(Length, Values.getWidth() / 8);
  unsigned Padding = Length - Size;
  Value Data = getLowBits(To.getInputMutable(), 8 * Size);
  bool Big = To.getBigEndian();
  Value Start = E.offset(Address, E.constant(Big ? Padding : 0));
  E.store(Start, Big ? reverseBytes(E, Data) : Data);
  if (!Padding)
    return;
  Value Sign = E.resize(E.isNegative({Data, Values}), 8, /*Signed=*/true);
  emitMemset(E, E.offset(Address, E.constant(Big ? 0 : Size)), Sign, Padding);
}

//===--- Reading bytes ----------------------------------------------------===//

Number FunctionLowering::getLength(OpOperand &Use) {
  const Interval &Values = Ranges.getRange(Use);
  if (Values.isEmpty() || Values.isConstant())
    return E.number(Values.Hi);
  return {Lengths.at(Use.get()), Values};
}

Value FunctionLowering::emitFromBytes(FromBytesOp From, unsigned Width) {
  Value Address = get(From.getInput());
  Number Length = getLength(From.getInputMutable());
  bool Signed = From.getIsSigned();
  auto AtOnce = [&] {
    Value Data = E.load(Address, 8 * Length.Values.Hi.getZExtValue());
    return E.resize(From.getBigEndian() ? reverseBytes(E, Data) : Data, Width,
                    Signed);
  };
  // From the most significant byte down.
  auto ByteByByte = [&] {
    auto Step = [&](const Values &State) -> Values {
      Value Left = E.sub(State[0], E.constant(1));
      Value Index = From.getBigEndian() ? E.sub(Length.Bits, State[0]) : Left;
      Value Byte = E.load(E.offset(Address, Index), 8);
      Value Low = E.resize(Byte, Width);
      if (Signed)
        Low = E.select(E.cmp(Comparison::eq, State[0], Length.Bits),
                       E.resize(Byte, Width, Signed), Low);
      Value Total = E.bitOr(E.shl(State[1], E.constant(8)), Low);
      if (Demands.mayOverflow(From))
        requireRepresentable(E,
                             {Total, Interval::ofBits(Width, /*Signed=*/true)});
      return {Left, Total};
    };
    return E.loop(
        {Length.Bits, E.constant(0, Width)},
        [&](const Values &State) { return E.cmp(Comparison::ne, State[0], 0); },
        Step)[1];
  };
  const Bound &Longest = Length.Values.Hi;
  if (Longest == 0 || Longest > ExactBits / 8)
    return ByteByByte();
  return E.choose(E.compare(Length, Equal, E.number(Longest)), AtOnce,
                  ByteByByte);
}

Value FunctionLowering::emitBytesCmp(BytesCmpOp Cmp) {
  Number A = getLength(Cmp.getLhsMutable());
  Number B = getLength(Cmp.getRhsMutable());
  auto Memcmp = [&](Value Length) {
    return E.callRuntime(
        "memcmp", E.getI32Type(),
        {get(Cmp.getLhs()), get(Cmp.getRhs()), E.toSize(Length)});
  };
  Predicate How = Cmp.getPredicate();
  if (How == Predicate::eq || How == Predicate::ne) {
    Value Length = A.Values.isConstant() ? A.Bits : B.Bits;
    auto AllAlike = [&](Block *Differs) -> Values {
      E.continueIf(E.compare(A, Equal, B), Differs);
      if (!E.forEachPiece(Length, [&](Value At, unsigned Width) {
            Value X = E.load(E.offset(get(Cmp.getLhs()), At), Width);
            Value Y = E.load(E.offset(get(Cmp.getRhs()), At), Width);
            E.continueIf(E.cmp(Comparison::eq, X, Y), Differs);
          }))
        E.continueIf(E.cmp(Comparison::eq, Memcmp(Length), 0), Differs);
      return {E.constant(-1, 1)};
    };
    Value Same =
        E.attempt(AllAlike, [&] { return Values{E.constant(0, 1)}; })[0];
    return How == Predicate::eq ? Same : E.invert(Same);
  }
  // The lengths decide when one is the start of the other.
  Value Common = E.select(E.compare(A, Less, B), A.Bits, B.Bits);
  Number Difference = {E.resize(Memcmp(Common), WordBits, /*Signed=*/true),
                       Interval::ofBits(32, /*Signed=*/true)};
  Value ByContents = E.compare(Difference, getOrder(How), E.number(0));
  Value ByLength = E.compare(A, getOrder(How), B);
  return E.select(E.cmp(Comparison::eq, Difference.Bits, 0), ByLength,
                  ByContents);
}

bool FunctionLowering::lowerMemory(Operation *Op) {
  bool IsMemory = true;
  auto Define = [&](Value V) { Lowered.map(Op->getResult(0), V); };
  auto DefineBytes = [&](Value Address, Value Length) {
    Define(Address);
    Lengths[Op->getResult(0)] = Length;
  };
  auto SizeOf = [&](Value Ref) { return E.constant(getPointeeSize(Ref)); };
  llvm::TypeSwitch<Operation *>(Op)
      .Case([&](AllocOp Alloc) {
        auto Slot =
            E.allocate(getPointeeSize(Alloc)).getDefiningOp<LLVM::AllocaOp>();
        Slot.setAlignment(std::max<uint64_t>(
            *Slot.getAlignment(), getAlignment(Alloc.getType().getPointee())));
        Define(Slot);
      })
      .Case([&](TableOp Table) {
        Define(E.addressOfData(
            *encodeTable(Table.getContents(), Table.getType().getPointee())));
      })
      .Case([&](FieldOp Field) {
        uint64_t Offset = getFieldOffset(Field.getBase().getType().getPointee(),
                                         Field.getPosition());
        Define(E.offset(get(Field.getBase()), E.constant(Offset)));
      })
      .Case([&](ElementOp Element) {
        Value Index = getLowBits(Element.getIndexMutable(), WordBits);
        Define(E.offset(get(Element.getBase()), E.mul(Index, SizeOf(Element))));
      })
      .Case([&](LoadOp Load) {
        if (!isNumber(Load.getType()) || Demands.getWidth(Load))
          Define(emitLoad(Load));
      })
      .Case([&](StoreOp Store) {
        E.store(get(Store.getRef()), getStored(Store.getValueMutable()));
      })
      .Case<CopyOp, BytesStoreOp>([&](Operation *) {
        E.copy(get(Op->getOperand(0)), get(Op->getOperand(1)),
               SizeOf(Op->getOperand(0)), isa<BytesStoreOp>(Op));
      })
      .Case([&](FillOp Fill) { lowerFill(Fill); })
      .Case<AddressOfOp, RefAtOp>(
          [&](Operation *) { Define(get(Op->getOperand(0))); })
      .Case([&](OffsetOp Offset) {
        Define(E.offset(get(Offset.getBase()),
                        getLowBits(Offset.getOffsetMutable(), WordBits)));
      })
      .Case([&](BytesConstantOp Constant) {
        Value Address = E.addressOfData(Constant.getValue());
        DefineBytes(Address, E.constant(Constant.getValue().size()));
      })
      .Case([&](BytesViewOp View) {
        DefineBytes(get(View.getRef()), SizeOf(View.getRef()));
      })
      .Case([&](BytesAtOp At) {
        DefineBytes(get(At.getAddress()),
                    getLowBits(At.getLengthMutable(), WordBits));
      })
      .Case([&](BytesConcatOp Concat) { lowerConcat(Concat); })
      .Case([&](ToBytesOp To) { lowerToBytes(To); })
      .Case([&](BytesCmpOp Cmp) { Define(emitBytesCmp(Cmp)); })
      .Case([&](LogOp Log) {
        E.log(get(Log.getText()), getLength(Log.getTextMutable()).Bits);
      })
      .Default([&](Operation *) { IsMemory = false; });
  return IsMemory;
}
