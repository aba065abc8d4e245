//===- Borsh.cpp - Builds code that reads arguments and returns results ---===//

#include "Borsh.h"

#include "Dialect/Kernel/IR/Signatures.h"
#include "Dialect/SBF/IR/SBFOps.h"

using namespace mlir;
using namespace sbf::kernel;

using Values = KernelBuilder::Values;
using Vector = sbf::kernel::VectorType;

constexpr uint64_t MaxReturnData = 1024;
constexpr uint64_t LengthSize = 4;

static TupleType encodeAll(MLIRContext *Context, TypeRange Types) {
  return cast<TupleType>(getEncoding(TupleType::get(Context, Types)));
}

//===--- Reading ----------------------------------------------------------===//

/// Whether some bytes of the right size are not a `Storage` as they stand.
bool BorshReader::needsVisit(Type Storage) const {
  return Storage.isInteger(1) || isa<EnumType>(Storage) ||
         (ClearsPadding && hasPadding(Storage)) ||
         llvm::any_of(getParts(Storage),
                      [&](Type Part) { return needsVisit(Part); });
}

void BorshReader::checkFixed(Value At, Type Storage) {
  if (!needsVisit(Storage))
    return;
  if (isScalar(Storage))
    return B.require(B.make<FitsOp>(B.loadAt(At, 0, 8), Storage), Error);
  if (auto Array = dyn_cast<ArrayType>(Storage))
    return B.repeat(B.number(Array.getLength()), [&](Value Index) {
      Type Element = Array.getElementType();
      Value Start = B.make<MulOp>(Index, B.number(getSize(Element)));
      checkFixed(B.make<OffsetOp>(At, Start), Element);
    });
  auto Struct = dyn_cast<StructType>(Storage);
  uint64_t Start = 0;
  for (auto [Position, Field] : llvm::enumerate(getFields(Storage))) {
    checkFixed(B.offset(At, Start), Field);
    Start += getSize(Field);
    unsigned Padding = Struct ? Struct.getPaddingAfter(Position) : 0;
    if (Padding && ClearsPadding)
      B.zero(B.offset(At, Start), B.number(Padding));
    Start += Padding;
  }
}

/// UTF-8 in its shortest form, with no surrogate and nothing past U+10FFFF.
void BorshReader::checkText(Value At, Value Count) {
  auto ByteAt = [&](Value Index) {
    return B.loadAt(B.make<OffsetOp>(At, Index), 0, 8);
  };
  auto Pick = [&](Value Byte, Predicate P, int64_t N, Value IfTrue,
                  Value Else) {
    return B.make<arith::SelectOp>(B.cmp(Byte, P, N), IfTrue, Else);
  };
  auto RequireWithin = [&](Value Byte, Value Lo, Value Hi) {
    B.require(Byte, Predicate::ge, Lo, Error);
    B.require(Byte, Predicate::le, Hi, Error);
  };
  auto SkipSequence = [&](Value Index, Value Lead) -> Values {
    RequireWithin(Lead, B.number(0xc2), B.number(0xf4));
    Value Size =
        Pick(Lead, Predicate::lt, 0xe0, B.number(2),
             Pick(Lead, Predicate::lt, 0xf0, B.number(3), B.number(4)));
    Value End = B.add(Index, Size);
    B.require(End, Predicate::le, Count, Error);
    Value Lo = B.number(0x80);
    Value Hi = B.number(0xbf);
    Value SecondLo = Pick(Lead, Predicate::eq, 0xe0, B.number(0xa0),
                          Pick(Lead, Predicate::eq, 0xf0, B.number(0x90), Lo));
    Value SecondHi = Pick(Lead, Predicate::eq, 0xed, B.number(0x9f),
                          Pick(Lead, Predicate::eq, 0xf4, B.number(0x8f), Hi));
    RequireWithin(ByteAt(B.add(Index, 1)), SecondLo, SecondHi);
    // The last byte and the middle one are all that can remain.
    RequireWithin(ByteAt(B.add(End, -1)), Lo, Hi);
    RequireWithin(ByteAt(B.add(Index, B.make<ShrOp>(Size, B.number(1)))), Lo,
                  Hi);
    return {End};
  };
  // Most text is all ASCII, which shows a word at a time. The last word may
  // overlap the one before.
  auto SkipAscii = [&]() -> Values {
    auto WordAt = [&](Value Index) {
      return B.loadAt(B.make<OffsetOp>(At, Index), 0, 64);
    };
    Value Last = B.add(Count, -8);
    Value Bits = B.loop(
        {B.number(0), WordAt(Last)},
        [&](const Values &I) {
          return B.make<CmpOp>(Predicate::lt, I[0], Last);
        },
        [&](const Values &I) {
          return Values{B.add(I[0], 8), B.make<OrOp>(I[1], WordAt(I[0]))};
        })[1];
    Value High = B.make<AndOp>(Bits, B.number(~0x7f7f7f7f7f7f7f7f));
    return {Pick(High, Predicate::eq, 0, Count, B.number(0))};
  };
  B.loop(
      B.choose(B.cmp(Count, Predicate::ge, 8), SkipAscii,
               [&] { return Values{B.number(0)}; }),
      [&](const Values &I) {
        return B.make<CmpOp>(Predicate::lt, I[0], Count);
      },
      [&](const Values &I) {
        constexpr int32_t OddsOfAscii = 16;
        Value Lead = ByteAt(I[0]);
        return B.choose(
            B.cmp(Lead, Predicate::lt, 0x80),
            [&] { return Values{B.add(I[0], 1)}; },
            [&] { return SkipSequence(I[0], Lead); }, OddsOfAscii);
      });
}

void BorshReader::need(Value More) {
  Needed = B.add(Needed, More);
  B.require(Length, Predicate::ge, Needed, Error);
}

/// The least size of the items is known to be there.
void BorshReader::advanceItems(Value Count, Type Element) {
  if (!isFixedSize(Element)) {
    Values After = B.iterate(Count, {Offset, Needed}, [&](const Values &Now) {
      Offset = Now[0];
      Needed = Now[1];
      advance(Element);
      return Values{B.bound(Offset), B.bound(Needed)};
    });
    Offset = After[0];
    Needed = After[1];
    return;
  }
  Value First = B.make<OffsetOp>(Address, Offset);
  Value Step = B.number(getSize(Element));
  Offset = B.add(Offset, B.make<MulOp>(Count, Step));
  if (needsVisit(Element))
    B.repeat(Count, [&](Value Index) {
      checkFixed(B.make<OffsetOp>(First, B.make<MulOp>(Index, Step)), Element);
    });
}

void BorshReader::advanceVector(Value At, Vector List) {
  Type Element = List.getElementType();
  Value Count = B.loadAt(At, 0, List.getLengthType().getWidth());
  if (List.getCapacity() != Unbounded)
    B.require(Count, Predicate::le, B.number(List.getCapacity()), Error);
  need(B.make<MulOp>(Count, B.number(getLeastSize(Element))));
  skip(getLeastSize(List));
  if (List.getKind() == VectorKind::String)
    checkText(B.offset(At, getLeastSize(List)), Count);
  advanceItems(Count, Element);
}

void BorshReader::advanceUnion(Value At, UnionType Union) {
  ArrayRef<StructType> Variants = Union.getVariants();
  Value Tag = B.loadAt(At, 0, 8);
  B.require(Tag, Predicate::lt, B.number(Variants.size()), Error);
  Values Before = {B.add(Offset, 1), Needed};
  uint64_t Shortest = getLeastSize(Union) - 1;
  Values After = B.dispatch(Tag, Variants.size(), [&](unsigned Position) {
    Offset = Before[0];
    Needed = Before[1];
    if (uint64_t More = getLeastSize(Variants[Position]) - Shortest)
      need(B.number(More));
    advance(Variants[Position]);
    return Values{Offset, Needed};
  });
  Offset = After[0];
  Needed = After[1];
}

void BorshReader::advance(Type Storage) {
  Value At = B.make<OffsetOp>(Address, Offset);
  if (isFixedSize(Storage)) {
    checkFixed(At, Storage);
    skip(getSize(Storage));
  } else if (auto List = dyn_cast<Vector>(Storage)) {
    advanceVector(At, List);
  } else if (auto Union = dyn_cast<UnionType>(Storage)) {
    advanceUnion(At, Union);
  } else if (auto Array = dyn_cast<ArrayType>(Storage)) {
    advanceItems(B.number(Array.getLength()), Array.getElementType());
  } else {
    for (Type Field : getFields(Storage))
      advance(Field);
  }
}

SmallVector<Value> BorshReader::read(TypeRange Types, bool IsAll) {
  TupleType All = encodeAll(B.getContext(), Types);
  Needed = B.add(Offset, getLeastSize(All));
  B.require(Length, IsAll && isFixedSize(All) ? Predicate::eq : Predicate::ge,
            Needed, Error);
  SmallVector<Value> Read;
  for (auto [T, Storage] : llvm::zip(Types, All)) {
    Value Ref = B.refAt(Address, Offset, Storage);
    advance(Storage);
    if (isa<BytesType>(T)) {
      Value At = B.make<AddressOfOp>(Ref);
      Read.push_back(
          B.make<BytesAtOp>(B.offset(At, LengthSize), B.loadAt(At, 0, 32)));
    } else {
      Read.push_back(isScalar(T) ? B.make<LoadOp>(Ref) : Ref);
    }
  }
  if (IsAll && !isFixedSize(All))
    B.require(Length, Predicate::eq, Needed, Error);
  return Read;
}

Value sbf::kernel::getDataLength(KernelBuilder &B, Value Data) {
  Value Stored = B.loadAt(Data, -8, 64);
  return B.make<BytesLengthOp>(B.make<BytesAtOp>(Data, Stored));
}

//===--- Returning --------------------------------------------------------===//

/// The results in Borsh, as bytes.
static Value encodeResults(KernelBuilder &B, ValueRange Results) {
  auto RequireRoom = [&](Value Length) {
    B.require(Length, Predicate::le, B.number(MaxReturnData),
              BuiltinError::ReturnDataTooLarge);
  };
  SmallVector<Value> Parts;
  Value Length = B.number(0);
  for (Value Result : Results) {
    Type T = Result.getType();
    Parts.push_back(isa<RefType>(T) ? B.make<BytesViewOp>(Result) : Result);
    if (!isScalar(T))
      Length = B.add(Length, B.make<BytesLengthOp>(Parts.back()));
    if (!isa<RefType>(T))
      Length = B.add(Length, getLeastSize(getEncoding(T)));
  }
  RequireRoom(Length);
  if (Results.size() == 1 && isa<RefType>(Results[0].getType()))
    return Parts[0];

  uint64_t Room = std::min(
      getSize(encodeAll(B.getContext(), Results.getTypes())), MaxReturnData);
  Value Buffer = B.make<AddressOfOp>(
      B.make<AllocOp>(RefType::get(B.getType<FixedBytesType>(Room))));
  Value Offset = B.number(0);
  auto Store = [&](Value Scalar) {
    StoreOp::create(B, B.refAt(Buffer, Offset, Scalar.getType()), Scalar);
    Offset = B.add(Offset, getSize(Scalar.getType()));
  };
  for (auto [Result, Part] : llvm::zip(Results, Parts)) {
    if (isScalar(Part.getType())) {
      Store(Part);
      continue;
    }
    Value Count = B.make<BytesLengthOp>(Part);
    if (isa<BytesType>(Result.getType()))
      Store(B.make<NarrowOp>(B.getUnsigned(32), Count));
    B.move(B.make<OffsetOp>(Buffer, Offset), B.make<AddressOfOp>(Part), Count);
    Offset = B.add(Offset, Count);
  }
  return B.make<BytesAtOp>(Buffer, Length);
}

void sbf::kernel::setReturnData(KernelBuilder &B, ValueRange Results) {
  if (Results.empty())
    return;
  Value Encoded = encodeResults(B, Results);
  Value Length = B.make<BytesLengthOp>(Encoded);
  B.getContext()->loadDialect<SBFDialect>();
  OperationState Syscall(B.getLoc(), "sbf.sol_set_return_data");
  Syscall.addOperands({B.make<AddressOfOp>(Encoded),
                       B.make<ToMachineOp>(B.getI64Type(), Length)});
  B.OpBuilder::create(Syscall);
}

//===--- The entrypoint ---------------------------------------------------===//

LogicalResult sbf::kernel::checkEncodable(FuncOp Kernel, TypeRange Arguments) {
  MLIRContext *Context = Kernel.getContext();
  TupleType Results = encodeAll(Context, Kernel.getResultTypes());
  if (!isStorage(encodeAll(Context, Arguments)) || !isStorage(Results))
    return emitError(Kernel.getLoc())
           << "'" << Kernel.getName()
           << "' takes or returns a raw address or word, which instruction "
              "data and return data cannot hold";
  for (Type Result : Kernel.getResultTypes())
    if (isa<RefType>(Result) && !isBounded(getEncoding(Result)))
      return emitError(Kernel.getLoc())
             << "the result of '" << Kernel.getName()
             << "' has a part with no bound on its length; use Vec[T, "
                "Literal[N]] or String[Literal[N]] there";
  if (getLeastSize(Results) > MaxReturnData)
    return emitError(Kernel.getLoc())
           << "the result of '" << Kernel.getName() << "' takes "
           << getLeastSize(Results) << " bytes, but return data holds at most "
           << MaxReturnData;
  return success();
}

FailureOr<FuncOp> sbf::kernel::addEntrypoint(KernelBuilder &B,
                                             ModuleOp Module) {
  constexpr StringLiteral Name = "entrypoint";
  for (FuncOp Function : Module.getOps<FuncOp>())
    if (Function.getEntry())
      return emitError(Function.getLoc(), "the program already starts here");
  SymbolTable Symbols(Module);
  if (Operation *Clash = Symbols.lookup(Name))
    if (failed(Symbols.rename(Clash, "entrypoint.kernel")))
      return failure();
  B.setInsertionPointToEnd(Module.getBody());
  Type Address = B.getType<LLVM::LLVMPointerType>();
  auto Entry =
      FuncOp::create(B, Name, B.getFunctionType({Address, Address}, {}));
  Entry.setEntry(true);
  B.setInsertionPointToStart(&Entry.front());
  return Entry;
}
