//===- Structure.cpp - Carries illegal types across calls and branches ----===//
//
// These ops compute nothing, and have any number of operands or a position
// that no pattern can list. Each illegal value travels as its legal pieces.
//
//===----------------------------------------------------------------------===//

#include "Dialect/Legalize/Transforms/Emitter.h"
#include "Dialect/Legalize/Transforms/Pieces.h"
#include "Interfaces/MemoryAccess.h"
#include "mlir/Interfaces/DataLayoutInterfaces.h"

using namespace mlir;
using namespace sbf::legalize;

//===--- Signatures -------------------------------------------------------===//

/// One piece, or a struct of several.
static Type getReturnType(Emitter &E, Type T) {
  if (isa<LLVM::LLVMVoidType>(T))
    return T;
  SmallVector<Type> Pieces;
  getPieceTypes(E, T, Pieces);
  return Pieces.size() == 1
             ? Pieces[0]
             : LLVM::LLVMStructType::getLiteral(T.getContext(), Pieces);
}

static LLVM::LLVMFunctionType splitType(Emitter &E, LLVM::LLVMFunctionType T) {
  SmallVector<Type> Parameters;
  for (Type Parameter : T.getParams())
    getPieceTypes(E, Parameter, Parameters);
  return LLVM::LLVMFunctionType::get(getReturnType(E, T.getReturnType()),
                                     Parameters, T.isVarArg());
}

/// The pieces of a value get none of its attributes.
static ArrayAttr splitAttributes(Emitter &E, ArrayAttr Old, TypeRange Types) {
  if (!Old)
    return Old;
  SmallVector<Attribute> New;
  for (auto [Attributes, T] : llvm::zip(Old, Types)) {
    SmallVector<Type> Pieces;
    getPieceTypes(E, T, Pieces);
    New.append(Pieces.size(),
               E.isCarried(T) ? E.Build.getDictionaryAttr({}) : Attributes);
  }
  return E.Build.getArrayAttr(New);
}

static void splitArguments(Emitter &E, Block &Code) {
  auto IsCarried = [&](Type T) { return E.isCarried(T); };
  if (llvm::none_of(Code.getArgumentTypes(), IsCarried))
    return;
  unsigned Count = Code.getNumArguments();
  auto Start = OpBuilder::atBlockBegin(&Code);
  for (unsigned I = 0; I != Count; ++I) {
    BlockArgument Old = Code.getArgument(I);
    SmallVector<Type> Types;
    getPieceTypes(E, Old.getType(), Types);
    SmallVector<Value> Pieces;
    for (Type T : Types)
      Pieces.push_back(Code.addArgument(T, Old.getLoc()));
    Old.replaceAllUsesWith(
        IsCarried(Old.getType())
            ? JoinOp::create(Start, Old.getLoc(), Old.getType(), Pieces)
            : Pieces[0]);
  }
  Code.eraseArguments(0, Count);
}

void sbf::legalize::splitSignatures(Emitter &E) {
  LLVM::LLVMFuncOp Function = E.Function;
  LLVM::LLVMFunctionType Old = Function.getFunctionType();
  LLVM::LLVMFunctionType New = splitType(E, Old);
  if (New != Old) {
    Function.setFunctionType(New);
    Function.setArgAttrsAttr(
        splitAttributes(E, Function.getArgAttrsAttr(), Old.getParams()));
    if (New.getReturnType() != Old.getReturnType())
      Function.removeResAttrsAttr();
  }
  for (Block &Code : Function.getBody())
    splitArguments(E, Code);
}

static Values lowerCall(Emitter &E, LLVM::CallOp Call) {
  SmallVector<Value> Operands;
  for (Value Operand : Call.getCalleeOperands())
    getPieces(E, Operand, Operands);
  SmallVector<Type, 1> Results;
  if (Call.getResult())
    Results.push_back(getReturnType(E, Call.getResult().getType()));

  auto New = cast<LLVM::CallOp>(E.makeLike(Call, Operands, Results));
  New.getProperties().operandSegmentSizes = {int(Operands.size()), 0};
  New.setOpBundleSizes({});
  New.removeOpBundleTagsAttr();
  New.setFastmathFlags({});
  New.setArgAttrsAttr(splitAttributes(E, Call.getArgAttrsAttr(),
                                      Call.getArgOperands().getTypes()));
  if (std::optional<LLVM::LLVMFunctionType> T = Call.getVarCalleeType())
    New.setVarCalleeType(splitType(E, *T));
  if (!llvm::equal(Results, Call.getResultTypes()))
    New.removeResAttrsAttr();
  E.append(New);
  if (Results.empty())
    return {};
  return {buildPart(E, New.getResult(), 0, Call.getResult().getType())};
}

//===--- Terminators ------------------------------------------------------===//

void sbf::legalize::lowerTerminator(Emitter &E, Operation *Op) {
  if (isa<LLVM::ReturnOp>(Op) && Op->getNumOperands())
    Op->setOperand(0, buildPart(E, Op->getOperand(0), 0,
                                getReturnType(E, Op->getOperand(0).getType())));
  if (auto Branch = dyn_cast<BranchOpInterface>(Op)) {
    for (unsigned I = 0; I != Op->getNumSuccessors(); ++I) {
      SmallVector<Value> Pieces;
      for (Value Operand :
           Branch.getSuccessorOperands(I).getForwardedOperands())
        getPieces(E, Operand, Pieces);
      Branch.getSuccessorOperands(I).getMutableForwardedOperands().assign(
          Pieces);
    }
  }
  E.append(Op);
}

//===--- Aggregates and vectors -------------------------------------------===//

static uint64_t getBitOffset(Type T, ArrayRef<int64_t> Position) {
  uint64_t Offset = 0;
  for (int64_t Index : Position) {
    SmallVector<Type> Members = getMembers(T);
    for (Type Earlier : ArrayRef(Members).take_front(Index))
      Offset += getBitCount(Earlier);
    T = Members[Index];
  }
  return Offset;
}

static Value insert(Emitter &E, Value Whole, ArrayRef<int64_t> Position,
                    Value New) {
  if (Position.empty())
    return New;
  SmallVector<Value> Members;
  getParts(E, Whole, getMembers(Whole.getType()), Members);
  Value &Changed = Members[Position.front()];
  Changed = insert(E, Changed, Position.drop_front(), New);
  return buildJoin(E, Members, Whole.getType());
}

static Value lowerShuffle(Emitter &E, LLVM::ShuffleVectorOp Shuffle) {
  VectorType Source = Shuffle.getV1().getType();
  Type Element = Source.getElementType();
  int64_t Count = Source.getNumElements();
  SmallVector<Value> Lanes;
  for (int64_t Index : Shuffle.getMask())
    Lanes.push_back(Index < 0 ? buildZero(E, Element)
                              : buildPart(E, Shuffle.getOperand(Index / Count),
                                          Index % Count * getBitCount(Element),
                                          Element));
  return buildJoin(E, Lanes, Shuffle.getType());
}

static void appendConstants(Emitter &E, Attribute Data,
                            SmallVectorImpl<Value> &Pieces) {
  if (auto Float = dyn_cast<FloatAttr>(Data)) {
    Pieces.push_back(E.constant(Float.getValue().bitcastToAPInt()));
  } else if (auto Integer = dyn_cast<IntegerAttr>(Data)) {
    Pieces.push_back(E.constant(Integer.getValue()));
  } else if (auto Elements = dyn_cast<ElementsAttr>(Data)) {
    for (Attribute Element : Elements.getValues<Attribute>())
      appendConstants(E, Element, Pieces);
  } else if (auto Fields = dyn_cast<ArrayAttr>(Data)) {
    for (Attribute Field : Fields)
      appendConstants(E, Field, Pieces);
  }
}

static Value lowerConstant(Emitter &E, LLVM::ConstantOp Constant) {
  SmallVector<Value> Pieces;
  appendConstants(E, Constant.getValue(), Pieces);
  uint64_t Bits = 0;
  for (Value Piece : Pieces)
    Bits += getBitCount(Piece.getType());
  if (Bits != getBitCount(Constant.getType()))
    return nullptr;
  return buildJoin(E, Pieces, Constant.getType());
}

/// Loads, stores or freezes an aggregate member by member.
static Values lowerByMember(Emitter &E, Operation *Op, Value Data) {
  auto Access = dyn_cast<sbf::MemoryAccessOpInterface>(Op);
  Type T = Data.getType();
  SmallVector<Value> Results;
  uint64_t Offset = 0;
  for (auto [Index, Member] : llvm::enumerate(getMembers(T))) {
    SmallVector<Value> Operands(Op->getOperands());
    for (Value &Operand : Operands)
      Operand = Operand == Data
                    ? buildPart(E, Data, Offset, Member)
                    : E.create<LLVM::GEPOp>(
                          Operand.getType(), T, Operand,
                          ArrayRef<LLVM::GEPArg>{0, int32_t(Index)});
    Operation *New = E.makeLike(
        Op, Operands, SmallVector<Type, 1>(Op->getNumResults(), Member));
    if (Access)
      New->setAttr("alignment", E.Build.getI64IntegerAttr(1));
    llvm::append_range(Results, E.emit(New));
    Offset += getBitCount(Member);
  }
  return Op->getNumResults() ? Values{buildJoin(E, Results, T)} : Values{};
}

/// An address or a size uses only the low word of a wide index.
static Value lowerIndices(Emitter &E, Operation *Op) {
  SmallVector<Value> Operands(Op->getOperands());
  for (Value &Operand : Operands)
    if (isa<IntegerType>(Operand.getType()) && E.isCarried(Operand.getType()))
      Operand = buildPart(E, Operand, 0, E.Build.getI64Type());
  if (llvm::equal(Operands, Op->getOperands()))
    return nullptr;
  return E.emit(E.makeLike(Op, Operands, Op->getResultTypes())).front();
}

static Value lowerValue(Emitter &E, Operation *Op) {
  Type T = Op->getResult(0).getType();
  return llvm::TypeSwitch<Operation *, Value>(Op)
      .Case([&](JoinOp) { return buildJoin(E, Op->getOperands(), T); })
      .Case([&](LLVM::BitcastOp) {
        return buildPart(E, Op->getOperand(0), 0, T);
      })
      .Case<LLVM::UndefOp, LLVM::PoisonOp, LLVM::ZeroOp>([&](Operation *) {
        return E.isCarried(T) && getBitCount(T) ? buildZero(E, T) : nullptr;
      })
      .Case(
          [&](LLVM::ConstantOp Constant) { return lowerConstant(E, Constant); })
      .Case([&](LLVM::ExtractValueOp Extract) {
        Value Whole = Extract.getContainer();
        return buildPart(
            E, Whole, getBitOffset(Whole.getType(), Extract.getPosition()), T);
      })
      .Case([&](LLVM::InsertValueOp Insert) {
        return insert(E, Insert.getContainer(), Insert.getPosition(),
                      Insert.getValue());
      })
      .Case([&](LLVM::ShuffleVectorOp Shuffle) {
        return lowerShuffle(E, Shuffle);
      })
      .Case<LLVM::GEPOp, LLVM::AllocaOp>(
          [&](Operation *) { return lowerIndices(E, Op); })
      .Default(Value());
}

std::optional<Values> sbf::legalize::lowerStructure(Emitter &E, Operation *Op) {
  auto IsCarried = [&](Type T) { return E.isCarried(T); };
  if (llvm::none_of(Op->getOperandTypes(), IsCarried) &&
      llvm::none_of(Op->getResultTypes(), IsCarried))
    return std::nullopt;
  if (auto Call = dyn_cast<LLVM::CallOp>(Op))
    return lowerCall(E, Call);
  if (auto Record = dyn_cast<LLVM::DbgValueOp>(Op)) {
    // The variable no longer has the value of its record before this one.
    OpBuilder Build(Op);
    LLVM::DbgValueOp::create(
        Build, Op->getLoc(),
        LLVM::PoisonOp::create(Build, Op->getLoc(), Build.getI64Type()),
        Record.getVarInfo(), Record.getLocationExpr());
    return Values();
  }
  if (isa<LLVM::LoadOp, LLVM::StoreOp, LLVM::FreezeOp>(Op)) {
    Value Data = isa<LLVM::LoadOp>(Op) ? Op->getResult(0) : Op->getOperand(0);
    if (isAggregate(Data.getType()))
      return lowerByMember(E, Op, Data);
  }
  if (Op->getNumResults() == 1)
    if (Value Result = lowerValue(E, Op))
      return Values{Result};
  return std::nullopt;
}
