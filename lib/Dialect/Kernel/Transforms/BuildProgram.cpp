//===- BuildProgram.cpp - Replaces a `kernel.program` with its entrypoint -===//

#include "AccountParser.h"
#include "Borsh.h"
#include "Dialect/Kernel/Transforms/Passes.h"
#include "Dialect/SBF/IR/SBFOps.h"

namespace sbf::kernel {
#define GEN_PASS_DEF_BUILDPROGRAMPASS
#include "Dialect/Kernel/Transforms/Passes.h.inc"
} // namespace sbf::kernel

using namespace mlir;
using namespace sbf::kernel;

/// Refuses two ops of one kind that the same bytes could stand for.
template <typename OpTy>
static LogicalResult
checkDiscriminators(SmallVector<OpTy> Ops,
                    function_ref<StringRef(OpTy)> GetName) {
  llvm::sort(Ops, [](OpTy A, OpTy B) {
    return A.getDiscriminator() < B.getDiscriminator() ||
           (A.getDiscriminator() == B.getDiscriminator() &&
            A->isBeforeInBlock(B));
  });
  for (auto [A, B] : llvm::zip(Ops, llvm::drop_begin(Ops, !Ops.empty())))
    if (B.getDiscriminator().starts_with(A.getDiscriminator()))
      return emitError(B.getLoc()) << "the discriminator of '" << GetName(B)
                                   << "' starts with that of '" << GetName(A)
                                   << "', so they cannot be told apart";
  return success();
}

template <typename OpTy>
static LogicalResult checkTypes(ProgramOp Program) {
  return checkDiscriminators<OpTy>(
      llvm::to_vector(Program.getOps<OpTy>()),
      [](OpTy Op) { return Op.getLayout().getName().getValue(); });
}

namespace {

class ProgramBuilder {
public:
  explicit ProgramBuilder(ProgramOp Program)
      : Program(Program), Symbols(Program->getParentOp()),
        B(Program.getLoc(), Program.getContext()) {}
  LogicalResult build();

private:
  LogicalResult buildCall(InstructionOp Instruction);
  void branchIf(Value Condition, Block *Otherwise);
  LogicalResult dispatch(ArrayRef<InstructionOp> Instructions, Block *Unknown);
  Value getProgramId() { return B.make<OffsetOp>(Data, Length); }

  ProgramOp Program;
  SymbolTable Symbols;
  KernelBuilder B;
  Value Input;
  Value Data;
  Value Length;
};

struct BuildProgram : sbf::kernel::impl::BuildProgramPassBase<BuildProgram> {
  void runOnOperation() override {
    for (ProgramOp Program :
         llvm::make_early_inc_range(getOperation().getOps<ProgramOp>())) {
      if (failed(ProgramBuilder(Program).build()))
        return signalPassFailure();
      Program.erase();
    }
  }
};

} // namespace

LogicalResult ProgramBuilder::buildCall(InstructionOp Instruction) {
  B.setLoc(Instruction.getLoc());
  auto Handler = Symbols.lookup<FuncOp>(Instruction.getHandler());
  ArrayRef<Type> Parameters = Handler.getArgumentTypes();
  auto [First, End] = *Instruction.locateArguments(Handler);
  TypeRange ArgumentTypes = Parameters.slice(First, End - First);
  if (failed(checkEncodable(Handler, ArgumentTypes)))
    return failure();

  BorshReader Reader(
      B, Data, Length,
      getInputError(Program, InputError::InstructionDidNotDeserialize));
  Reader.skip(Instruction.getDiscriminator().size());
  SmallVector<Value> Arguments = Reader.read(ArgumentTypes, /*IsAll=*/false);
  if (Instruction.getTakesData())
    Arguments.push_back(
        B.make<BytesAtOp>(B.make<OffsetOp>(Data, Reader.getOffset()),
                          B.make<SubOp>(Length, Reader.getOffset())));

  auto GetProgramId = [&] { return getProgramId(); };
  AccountParser Accounts(B, Instruction, Input, GetProgramId);
  Accounts.parse();
  SmallVector<Value> Passed;
  auto PassAddress = [&](Value Address) {
    Type Wanted = Parameters[Passed.size()];
    Passed.push_back(isa<RefType>(Wanted) ? B.make<RefAtOp>(Wanted, Address)
                                          : Address);
  };
  for (unsigned I = 0, N = llvm::range_size(*Instruction.getBody()); I < N;
       ++I) {
    Value Record = Accounts.getRecord(I);
    Value Present = Accounts.isPresent(I);
    if (Present && Parameters[Passed.size()].isInteger(1))
      Passed.push_back(Present);
    else if (Present)
      Record = B.make<arith::SelectOp>(Present, Record,
                                       B.make<LLVM::ZeroOp>(Record.getType()));
    PassAddress(Record);
  }
  if (Instruction.getTakesRemaining()) {
    auto [Table, Count] = Accounts.parseRemaining();
    PassAddress(Table);
    Passed.push_back(Count);
  }
  if (Instruction.getTakesProgramId())
    PassAddress(getProgramId());
  Passed.append(Arguments);

  setReturnData(
      B, CallOp::create(B, Handler.getResultTypes(), Handler.getName(), Passed)
             .getResults());
  ReturnOp::create(B, ValueRange());
  return success();
}

/// Goes on in a new block if `Condition` holds.
void ProgramBuilder::branchIf(Value Condition, Block *Otherwise) {
  Block *From = B.getInsertionBlock();
  Block *Next = B.createBlock(Otherwise);
  B.setInsertionPointToEnd(From);
  cf::CondBranchOp::create(B, Condition, Next, Otherwise);
  B.setInsertionPointToEnd(Next);
}

/// Tries instructions whose discriminators have one length.
LogicalResult ProgramBuilder::dispatch(ArrayRef<InstructionOp> Instructions,
                                       Block *Unknown) {
  size_t Size = InstructionOp(Instructions.front()).getDiscriminator().size();
  branchIf(B.cmp(Length, Predicate::ge, Size), Unknown);
  for (InstructionOp Instruction : Instructions) {
    Value Matches = startsWith(B, Data, Instruction.getDiscriminator());
    Block *Test = B.getInsertionBlock();
    Block *Next = B.createBlock(Unknown);
    B.setInsertionPointToEnd(Test);
    branchIf(Matches, Next);
    if (failed(buildCall(Instruction)))
      return failure();
    B.setInsertionPointToEnd(Next);
  }
  cf::BranchOp::create(B, Unknown);
  return success();
}

LogicalResult ProgramBuilder::build() {
  SmallVector<InstructionOp> Named;
  SmallVector<InstructionOp> Fallbacks;
  for (InstructionOp Instruction : Program.getOps<InstructionOp>())
    (Instruction.getFallback() ? Fallbacks : Named).push_back(Instruction);
  if (Fallbacks.size() > 1)
    return emitError(Fallbacks[1].getLoc(), "a program has only one fallback");
  if (failed(checkDiscriminators<InstructionOp>(
          Named, [](InstructionOp Op) { return Op.getName(); })) ||
      failed(checkTypes<AccountTypeOp>(Program)) ||
      failed(checkTypes<EventOp>(Program)))
    return failure();
  FailureOr<FuncOp> Entry = addEntrypoint(B, Program.getParentOp());
  if (failed(Entry))
    return failure();
  Symbols = SymbolTable(Program->getParentOp());
  Entry->setNamesErrors(!Program.getHidesErrorNames());
  Input = Entry->getArgument(0);
  Data = Entry->getArgument(1);
  Length = getDataLength(B, Data);
  if (Program.getChecksId())
    requirePrefix(
        B, getProgramId(), Program.getAddress(),
        getInputError(Program, InputError::DeclaredProgramIdMismatch));

  llvm::MapVector<size_t, SmallVector<InstructionOp>> ByLength;
  for (InstructionOp Instruction : Named)
    ByLength[Instruction.getDiscriminator().size()].push_back(Instruction);
  for (auto &[Size, Instructions] : ByLength) {
    Block *From = B.getInsertionBlock();
    Block *Unknown = B.createBlock(&Entry->getBody(), Entry->getBody().end());
    B.setInsertionPointToEnd(From);
    if (failed(dispatch(Instructions, Unknown)))
      return failure();
    B.setInsertionPointToEnd(Unknown);
  }
  if (!Fallbacks.empty())
    return buildCall(Fallbacks.front());
  B.setLoc(Program.getLoc());
  FailOp::create(
      B, getInputError(Program, InputError::InstructionFallbackNotFound));
  return success();
}
