// BuildEntry.cpp - Makes a program around one kernel.
// Storage is laid out as Borsh is, so arguments are checked and used in place.

#include "Dialect/Kernel/Transforms/Passes.h"
#include "Dialect/SBF/IR/SBFOps.h"
#include "KernelBuilder.h"

namespace sbf::kernel {
#define GEN_PASS_DEF_BUILDENTRYPASS
#include "Dialect/Kernel/Transforms/Passes.h.inc"
} // namespace sbf::kernel

using namespace mlir;
using namespace sbf::kernel;

constexpr uint64_t MaxReturnData = 1024;
constexpr BuiltinError BadData = BuiltinError::InvalidInstructionData;

/// The storage that a value takes in Borsh. For bytes, that of their length.
static Type getEncoding(Type T) {
  if (isa<BytesType>(T))
    return IntegerType::get(T.getContext(), 32, IntegerType::Unsigned);
  auto Ref = dyn_cast<RefType>(T);
  return Ref ? Ref.getPointee() : T;
}

/// The least size of values in Borsh.
static uint64_t getFixedSize(TypeRange Types) {
  uint64_t Size = 0;
  for (Type T : Types)
    Size += getSize(getEncoding(T));
  return Size;
}

/// Whether some bytes of the right size are not a `Storage`.
static bool needsValidation(Type Storage) {
  if (auto Array = dyn_cast<ArrayType>(Storage))
    return needsValidation(Array.getElementType());
  return Storage.isInteger(1) || isa<EnumType>(Storage) ||
         llvm::any_of(getFields(Storage), needsValidation);
}

static void validate(KernelBuilder &B, Value Ref) {
  Type Storage = cast<RefType>(Ref.getType()).getPointee();
  if (!needsValidation(Storage))
    return;
  if (isScalar(Storage)) {
    Value Tag = B.loadExact(B.refAt(B.make<AddressOfOp>(Ref), B.number(0),
                                    B.getIntegerType(8, /*isSigned=*/false)));
    B.require(B.make<FitsOp>(Tag, Storage), BadData);
  } else if (auto Array = dyn_cast<ArrayType>(Storage)) {
    B.whilePositive({B.number(Array.getLength())},
                    [&](const KernelBuilder::Values &Left) {
                      Value Index = B.make<SubOp>(Left[0], B.number(1));
                      validate(B, B.make<ElementOp>(Ref, Index));
                      return KernelBuilder::Values{Index};
                    });
  }
  for (unsigned Field = 0; Field < getFields(Storage).size(); ++Field)
    validate(B, B.make<FieldOp>(Ref, Field));
}

static SmallVector<Value> readArguments(KernelBuilder &B, Value Data,
                                        TypeRange Types) {
  // The loader puts the length of the instruction data just before it.
  Value Length = B.loadExact(
      B.refAt(Data, B.number(-8), B.getIntegerType(64, /*isSigned=*/false)));
  Value Needed = B.number(getFixedSize(Types));
  auto BytesLeft = llvm::count_if(Types, llvm::IsaPred<BytesType>);
  auto RequireLength = [&] {
    B.require(Length, BytesLeft ? Predicate::ge : Predicate::eq, Needed,
              BadData);
  };
  RequireLength();

  SmallVector<Value> Arguments;
  Value Offset = B.number(0);
  for (Type T : Types) {
    Value Ref = B.refAt(Data, Offset, getEncoding(T));
    Offset = B.make<AddOp>(Offset, B.number(getFixedSize(T)));
    validate(B, Ref);
    if (!isa<BytesType>(T)) {
      Arguments.push_back(isScalar(T) ? B.make<LoadOp>(Ref) : Ref);
      continue;
    }
    Value Count = B.loadExact(Ref);
    Needed = B.make<AddOp>(Needed, Count);
    --BytesLeft;
    RequireLength();
    Arguments.push_back(
        B.make<BytesAtOp>(B.make<OffsetOp>(Data, Offset), Count));
    Offset = B.make<AddOp>(Offset, Count);
  }
  return Arguments;
}

/// The results in Borsh, as bytes.
static Value encodeResults(KernelBuilder &B, ValueRange Results) {
  if (Results.size() == 1 && isa<RefType>(Results[0].getType()))
    return B.make<BytesViewOp>(Results[0]);

  uint64_t Capacity = getFixedSize(Results.getTypes());
  Value Length = B.number(Capacity);
  for (Value Result : Results)
    if (isa<BytesType>(Result.getType())) {
      Length = B.make<AddOp>(Length, B.make<BytesLengthOp>(Result));
      Capacity = MaxReturnData;
    }
  B.require(Length, Predicate::le, B.number(MaxReturnData),
            BuiltinError::ReturnDataTooLarge);
  Value Buffer = B.make<AddressOfOp>(
      B.make<AllocOp>(RefType::get(B.getType<FixedBytesType>(Capacity))));

  Value Offset = B.number(0);
  for (Value Result : Results) {
    Type T = Result.getType();
    Value Ref = B.refAt(Buffer, Offset, getEncoding(T));
    Offset = B.make<AddOp>(Offset, B.number(getFixedSize(T)));
    if (isa<RefType>(T)) {
      CopyOp::create(B, Ref, Result);
    } else if (isScalar(T)) {
      StoreOp::create(B, Ref, Result);
    } else {
      Value Count = B.make<BytesLengthOp>(Result);
      StoreOp::create(B, Ref, B.make<NarrowOp>(getEncoding(T), Count));
      LLVM::MemcpyOp::create(
          B, B.make<OffsetOp>(Buffer, Offset), B.make<AddressOfOp>(Result),
          B.make<ToMachineOp>(B.getI64Type(), Count), /*isVolatile=*/false);
      Offset = B.make<AddOp>(Offset, Count);
    }
  }
  return B.make<BytesAtOp>(Buffer, Length);
}

static LogicalResult checkEncodable(FuncOp Kernel) {
  for (Type T : llvm::concat<const Type>(Kernel.getArgumentTypes(),
                                         Kernel.getResultTypes()))
    if (!isStorage(getEncoding(T)))
      return emitError(Kernel.getLoc())
             << "'" << Kernel.getName()
             << "' takes or returns a raw address or word, which instruction "
                "data and return data cannot hold";
  uint64_t Size = getFixedSize(Kernel.getResultTypes());
  if (Size > MaxReturnData)
    return emitError(Kernel.getLoc())
           << "the result of '" << Kernel.getName() << "' takes " << Size
           << " bytes, but return data holds at most " << MaxReturnData;
  return success();
}

LogicalResult sbf::kernel::buildEntry(ModuleOp Module, StringRef Name) {
  constexpr StringLiteral EntryName = "entrypoint";
  SymbolTable Symbols(Module);
  auto Kernel = Symbols.lookup<FuncOp>(Name);
  if (!Kernel)
    return emitError(Module.getLoc())
           << "there is no kernel named '" << Name << "'";
  for (FuncOp Function : Module.getOps<FuncOp>())
    if (Function.getEntry())
      return emitError(Function.getLoc(), "the program already starts here");
  if (failed(checkEncodable(Kernel)))
    return failure();
  if (Operation *Clash = Symbols.lookup(EntryName))
    if (failed(Symbols.rename(Clash, "entrypoint.kernel")))
      return failure();

  Module.getContext()->loadDialect<SBFDialect>();
  auto B = KernelBuilder(Kernel.getLoc(), Module.getContext());
  B.setInsertionPointToEnd(Module.getBody());
  Type Address = B.getType<LLVM::LLVMPointerType>();
  auto Entry =
      FuncOp::create(B, EntryName, B.getFunctionType({Address, Address}, {}));
  Entry.setEntry(true);
  Entry->setAttr(WrappedKernelAttr, FlatSymbolRefAttr::get(Kernel));
  B.setInsertionPointToStart(&Entry.front());

  auto Call = CallOp::create(
      B, Kernel.getResultTypes(), Kernel.getName(),
      readArguments(B, Entry.getArgument(1), Kernel.getArgumentTypes()));
  if (Call.getNumResults()) {
    Value Encoded = encodeResults(B, Call.getResults());
    Value Length = B.make<BytesLengthOp>(Encoded);
    OperationState SetReturnData(B.getLoc(), "sbf.sol_set_return_data");
    SetReturnData.addOperands({B.make<AddressOfOp>(Encoded),
                               B.make<ToMachineOp>(B.getI64Type(), Length)});
    B.OpBuilder::create(SetReturnData);
  }
  ReturnOp::create(B, ValueRange());
  return success();
}

namespace {
struct BuildEntry : sbf::kernel::impl::BuildEntryPassBase<BuildEntry> {
  using Base::Base;
  void runOnOperation() override {
    if (failed(buildEntry(getOperation(), Kernel)))
      signalPassFailure();
  }
};
} // namespace
