//===- FunctionLowering.cpp - Blocks, branches, calls and returns ---------===//

#include "FunctionLowering.h"

#include "Arithmetic.h"
#include "Dialect/Kernel/IR/Exports.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace sbf;
using namespace sbf::kernel;

/// The width in which a number of a declared type is passed.
static unsigned getPassedWidth(Type T) {
  return Interval::ofType(T).getWidth();
}

/// Appends the machine types that hold a `T`; for a number, `Width` bits.
static void appendTypes(Type T, unsigned Width, SmallVectorImpl<Type> &Types) {
  MLIRContext *Context = T.getContext();
  if (isNumber(T)) {
    if (Width)
      Types.push_back(IntegerType::get(Context, Width));
    return;
  }
  bool IsAddress = isa<RefType, BytesType>(T);
  Types.push_back(IsAddress ? LLVM::LLVMPointerType::get(Context) : T);
  if (isa<BytesType>(T))
    Types.push_back(IntegerType::get(Context, WordBits));
}

static SmallVector<Type> getPassedTypes(Type T) {
  SmallVector<Type> Types;
  appendTypes(T, getPassedWidth(T), Types);
  return Types;
}

FunctionType kernel::lowerFunctionType(FuncOp Kernel,
                                       const ModuleState &Shared) {
  if (isExport(Kernel))
    return lowerExportType(Kernel, Shared);
  MLIRContext *Context = Kernel.getContext();
  SmallVector<Type> Inputs;
  SmallVector<Type> Results = {IntegerType::get(Context, WordBits)};
  for (Type T : Kernel.getArgumentTypes())
    Inputs.append(getPassedTypes(T));
  for (Type T : Kernel.getEntry() ? ArrayRef<Type>() : Kernel.getResultTypes())
    for (Type Part : getPassedTypes(T)) {
      if (isa<RefType>(T))
        Inputs.push_back(LLVM::LLVMPointerType::get(Context));
      else
        Results.push_back(Part);
    }
  if (Shared.UsesHeap.contains(Kernel.getSymNameAttr()))
    Inputs.push_back(LLVM::LLVMPointerType::get(Context));
  return FunctionType::get(Context, Inputs, Results);
}

FunctionLowering::FunctionLowering(ModuleState &Shared, FuncOp Kernel,
                                   func::FuncOp Into)
    : Kernel(Kernel), Ranges(Kernel),
      Demands(Ranges, Shared.Options.VariablesInMemory), Plan(Ranges, Demands),
      E(Shared, Into) {}

LogicalResult FunctionLowering::checkVariables() {
  for (Block *B : Ranges.getBlocks())
    for (BlockArgument Variable : B->getArguments()) {
      if (!Demands.mayOverflow(Variable) || !Ranges.growsWithoutBound(Variable))
        continue;
      auto Named = dyn_cast<NameLoc>(Variable.getLoc());
      StringRef Name = Named ? Named.getName().getValue() : "value";
      return emitError(Named ? Named.getChildLoc() : Variable.getLoc())
             << "cannot tell how large '" << Name
             << "' grows in this loop; give it a type annotation where it is "
                "first assigned, such as '"
             << Name << (Ranges.getRange(Variable).isSigned() ? ": i" : ": u")
             << "64 = ...'";
    }
  return success();
}

//===--- Values in parts --------------------------------------------------===//

/// Takes the machine values that hold `V` from the front of `Parts`.
void FunctionLowering::bind(Value V, ValueRange &Parts) {
  Lowered.map(V, Parts.front());
  Parts = Parts.drop_front();
  if (isa<BytesType>(V.getType())) {
    Lengths[V] = Parts.front();
    Parts = Parts.drop_front();
  }
}

/// Appends the machine values that hold `Use`; for a number, `Width` bits.
void FunctionLowering::appendParts(OpOperand &Use, unsigned Width,
                                   Values &Parts) {
  Type T = Use.get().getType();
  if (!isNumber(T))
    Parts.push_back(get(Use.get()));
  else if (Width)
    Parts.push_back(getLowBits(Use, Width));
  if (isa<BytesType>(T))
    Parts.push_back(getLength(Use).Bits);
}

void FunctionLowering::addArguments(Block *From) {
  Block *To = Lowered.lookup(From);
  for (BlockArgument Argument : From->getArguments()) {
    SmallVector<Type> Types;
    appendTypes(Argument.getType(), Demands.getWidth(Argument), Types);
    Values Added;
    for (Type T : Types)
      Added.push_back(To->addArgument(T, Argument.getLoc()));
    if (ValueRange Parts = Added; !Parts.empty())
      bind(Argument, Parts);
  }
}

//===--- Control flow -----------------------------------------------------===//

Emitter::Values FunctionLowering::getBranchOperands(BranchOpInterface Branch,
                                                    unsigned Successor) {
  Values Parts;
  for (auto [Argument, Use] :
       llvm::zip(Branch->getSuccessor(Successor)->getArguments(),
                 Branch.getSuccessorOperands(Successor)
                     .getMutableForwardedOperands()))
    appendParts(Use, Demands.getWidth(Argument), Parts);
  return Parts;
}

void FunctionLowering::lowerCondBranch(cf::CondBranchOp Branch) {
  auto GetWeight = [](Block *Target) {
    return isa<FailOp>(Target->back()) ? 1 : Emitter::OddsOfSuccess;
  };
  SmallVector<int32_t, 2> Weights = {GetWeight(Branch.getTrueDest()),
                                     GetWeight(Branch.getFalseDest())};
  if (Weights[0] == Weights[1])
    Weights.assign(Branch.getWeights().begin(), Branch.getWeights().end());
  Values IfTrue = getBranchOperands(Branch, 0);
  Values IfFalse = getBranchOperands(Branch, 1);
  cf::CondBranchOp::create(
      E, get(Branch.getCondition()), Lowered.lookup(Branch.getTrueDest()),
      IfTrue, Lowered.lookup(Branch.getFalseDest()), IfFalse, Weights);
}

void FunctionLowering::lowerSelect(arith::SelectOp Select) {
  Values IfTrue;
  Values IfFalse;
  appendParts(Select.getTrueValueMutable(), Demands.getWidth(Select), IfTrue);
  appendParts(Select.getFalseValueMutable(), Demands.getWidth(Select), IfFalse);
  for (auto [Chosen, Other] : llvm::zip(IfTrue, IfFalse))
    Chosen = E.select(get(Select.getCondition()), Chosen, Other);
  if (ValueRange Parts = IfTrue; !Parts.empty())
    bind(Select, Parts);
}

void FunctionLowering::lowerCall(CallOp Call) {
  Values Arguments;
  for (OpOperand &Use : Call->getOpOperands())
    appendParts(Use, getPassedWidth(Use.get().getType()), Arguments);
  size_t NumInputs = Arguments.size();
  SmallVector<Type> Results = {E.getI64Type()};
  for (Type T : Call.getResultTypes()) {
    if (auto Ref = dyn_cast<RefType>(T))
      Arguments.push_back(E.allocate(getSize(Ref.getPointee())));
    else
      Results.append(getPassedTypes(T));
  }
  if (E.Shared.UsesHeap.contains(Call.getCalleeAttr().getAttr()))
    Arguments.push_back(Heap);
  auto Lower = func::CallOp::create(
      E, E.Shared.Names.at(Call.getCalleeAttr().getAttr()), Results, Arguments);

  Value Code = Lower.getResult(0);
  Block *Failure = E.addBlock();
  E.continueIf(E.cmp(Emitter::Comparison::eq, Code, 0), Failure,
               Emitter::OddsOfSuccess);
  {
    OpBuilder::InsertionGuard Guard(E);
    E.setInsertionPointToEnd(Failure);
    E.returnError(Code);
  }

  Values Outputs;
  auto *Address = Arguments.begin() + NumInputs;
  unsigned Register = 1;
  for (Type T : Call.getResultTypes())
    for (size_t Left = getPassedTypes(T).size(); Left; --Left)
      Outputs.push_back(isa<RefType>(T) ? *Address++
                                        : Lower.getResult(Register++));
  ValueRange Parts = Outputs;
  for (Value Result : Call.getResults())
    bind(Result, Parts);
}

void FunctionLowering::lowerReturn(ReturnOp Return) {
  if (isExport(Kernel))
    return leaveExport(Return);
  Values Results;
  if (!Kernel.getEntry() || Return.getValues().empty())
    Results.push_back(E.constant(0));
  // A source may be where an earlier run of the same call put another result.
  bool ViaFrame =
      llvm::count_if(Return.getOperandTypes(), llvm::IsaPred<RefType>) > 1;
  SmallVector<std::array<Value, 3>> Copies;
  auto Address = ResultAddresses.begin();
  for (OpOperand &Use : Return->getOpOperands()) {
    Values Parts;
    appendParts(Use, getPassedWidth(Use.get().getType()), Parts);
    if (auto Ref = dyn_cast<RefType>(Use.get().getType())) {
      uint64_t Size = getSize(Ref.getPointee());
      Value Source = Parts[0];
      if (ViaFrame && !Use.get().getDefiningOp<AllocOp>()) {
        Source = E.allocate(Size);
        E.copy(Source, Parts[0], E.constant(Size));
      }
      Copies.push_back({*Address++, Source, E.constant(Size)});
    } else {
      Results.append(Parts);
    }
  }
  for (auto [To, From, Size] : Copies)
    E.copy(To, From, Size, /*MayOverlap=*/true);
  E.leave(Results);
}

//===--- Ops --------------------------------------------------------------===//

static bool isKernelType(Type T) {
  return isNumber(T) || isa<KernelDialect>(T.getDialect());
}

LogicalResult FunctionLowering::lower(Operation *Op) {
  E.setLoc(Op->getLoc());
  if (lowerMemory(Op))
    return success();
  if (auto State = dyn_cast<ItemStateOp>(Op))
    return lowerItemState(State);
  if (isa<GroupIdOp, LocalIdOp, ShareOp>(Op))
    return Op->emitOpError("belongs in a compute kernel");
  bool IsForeign = false;
  auto Define = [&](Value Result) { Lowered.map(Op->getResult(0), Result); };
  llvm::TypeSwitch<Operation *>(Op)
      .Case([&](cf::BranchOp Branch) {
        cf::BranchOp::create(E, Lowered.lookup(Branch.getDest()),
                             getBranchOperands(Branch, 0));
      })
      .Case([&](cf::CondBranchOp Branch) { lowerCondBranch(Branch); })
      .Case([&](arith::SelectOp Select) { lowerSelect(Select); })
      .Case([&](CallOp Call) { lowerCall(Call); })
      .Case([&](ReturnOp Return) { lowerReturn(Return); })
      .Case([&](AssignedOp Note) { lowerAssigned(Note); })
      .Case([&](BarrierOp Barrier) { lowerBarrier(Barrier); })
      .Case([&](CheckOp Check) {
        E.require(get(Check.getCondition()), Check.getError());
      })
      .Case([&](FailOp Fail) {
        cf::BranchOp::create(E, E.getFailure(Fail.getError()));
      })
      .Case([&](ToFloatOp To) {
        Define(emitToFloat(E, getNumber(To.getInputMutable())));
      })
      .Case([&](CmpOp Cmp) { Define(emitCmp(Cmp)); })
      .Case([&](FitsOp Fits) { Define(emitFits(Fits)); })
      .Default([&](Operation *) {
        IsForeign = !isa_and_nonnull<KernelDialect>(Op->getDialect());
        if (IsForeign)
          return;
        Value Result = Op->getResult(0);
        if (!isNumber(Result.getType()))
          Define(getLowBits(Op->getOpOperand(0), getWidth(Result)));
        else if (unsigned Width = Demands.getWidth(Result))
          Define(emitNumber(Op, Width));
      });
  if (!IsForeign)
    return success();
  if (llvm::any_of(Op->getOperandTypes(), isKernelType) ||
      llvm::any_of(Op->getResultTypes(), isKernelType))
    return Op->emitOpError("cannot take or give the types of a kernel");
  E.clone(*Op, Lowered);
  return success();
}

/// Erases what folding left unused, so that the output can be read.
static void eraseUnused(Region &Body) {
  for (Block &B : llvm::reverse(Body))
    for (Operation &Op : llvm::make_early_inc_range(llvm::reverse(B))) {
      if (!llvm::all_of(Op.getUsers(), llvm::IsaPred<LLVM::DbgValueOp>) ||
          !wouldOpBeTriviallyDead(&Op))
        continue;
      // Only a constant is kept for the debugger's sake.
      if (!Op.use_empty() && Op.hasTrait<OpTrait::ConstantLike>())
        continue;
      OpBuilder Build(&Op);
      for (Value Result : Op.getResults())
        if (!Result.use_empty())
          Result.replaceAllUsesWith(
              LLVM::PoisonOp::create(Build, Op.getLoc(), Build.getI64Type()));
      Op.erase();
    }
}

LogicalResult FunctionLowering::run() {
  if (failed(checkVariables()))
    return failure();
  findEscapingBytes();
  describeVariables();

  Block *Entry = E.getInsertionBlock();
  ResultAddresses = Entry->getArguments();
  if (isExport(Kernel)) {
    enterExport(cast<func::FuncOp>(Entry->getParentOp()));
  } else {
    for (BlockArgument Parameter : Kernel.getArguments())
      bind(Parameter, ResultAddresses);
    if (E.Shared.UsesHeap.contains(Kernel.getSymNameAttr()))
      Heap = ResultAddresses.back();
  }
  Lowered.map(&Kernel.front(), E.getInsertionBlock());
  for (Block *B : Ranges.getBlocks().drop_front()) {
    Lowered.map(B, E.addBlock());
    E.setInsertionPointToEnd(Lowered.lookup(B));
    addArguments(B);
  }
  for (Block *B : Ranges.getBlocks()) {
    E.setInsertionPointToEnd(Lowered.lookup(B));
    // Each assignment to a variable in memory is an effect.
    if (E.Shared.Options.Speculate && Slots.empty())
      Plan.addBlock(*B);
    for (Operation *Op = &B->front(); Op; Op = Op->getNextNode()) {
      ArrayRef<Operation *> Stretch = Plan.getStretch(Op);
      if (failed(Stretch.empty() ? lower(Op) : lowerTwice(Stretch)))
        return failure();
      if (!Stretch.empty())
        Op = Stretch.back();
    }
  }
  eraseUnused(*Entry->getParent());
  return suspendAtBarriers(cast<func::FuncOp>(Entry->getParentOp()));
}
