//===- Pieces.cpp - Takes values apart and puts them together -------------===//

#include "Dialect/Legalize/Transforms/Pieces.h"

#include "Dialect/Legalize/Transforms/Emitter.h"

using namespace mlir;
using namespace sbf::legalize;

constexpr unsigned WordBits = 64;

bool sbf::legalize::isAggregate(Type T) {
  return isa<LLVM::LLVMStructType, LLVM::LLVMArrayType>(T);
}

SmallVector<Type> sbf::legalize::getMembers(Type T) {
  if (auto Struct = dyn_cast<LLVM::LLVMStructType>(T))
    return SmallVector<Type>(Struct.getBody());
  if (auto Array = dyn_cast<LLVM::LLVMArrayType>(T))
    return SmallVector<Type>(Array.getNumElements(), Array.getElementType());
  if (auto Vector = dyn_cast<VectorType>(T))
    return SmallVector<Type>(Vector.getNumElements(), Vector.getElementType());
  return {};
}

uint64_t sbf::legalize::getBitCount(Type T) {
  if (T.isIntOrFloat())
    return T.getIntOrFloatBitWidth();
  if (isa<LLVM::LLVMPointerType>(T))
    return WordBits;
  if (auto Array = dyn_cast<LLVM::LLVMArrayType>(T))
    return Array.getNumElements() * getBitCount(Array.getElementType());
  if (auto Vector = dyn_cast<VectorType>(T))
    return Vector.getNumElements() * getBitCount(Vector.getElementType());
  uint64_t Bits = 0;
  for (Type Field : getMembers(T))
    Bits += getBitCount(Field);
  return Bits;
}

void sbf::legalize::getPieceTypes(Emitter &E, Type T,
                                  SmallVectorImpl<Type> &Pieces) {
  if (!E.isCarried(T))
    return Pieces.push_back(T);
  if (!T.isIntOrFloat()) {
    for (Type Member : getMembers(T))
      getPieceTypes(E, Member, Pieces);
    return;
  }
  for (int Left = T.getIntOrFloatBitWidth(); Left > 0; Left -= WordBits)
    Pieces.push_back(E.Build.getIntegerType(std::min<int>(Left, WordBits)));
}

void sbf::legalize::getParts(Emitter &E, Value Whole, ArrayRef<Type> Types,
                             SmallVectorImpl<Value> &Parts) {
  uint64_t Offset = 0;
  for (Type T : Types) {
    Parts.push_back(buildPart(E, Whole, Offset, T));
    Offset += getBitCount(T);
  }
}

void sbf::legalize::getPieces(Emitter &E, Value V,
                              SmallVectorImpl<Value> &Pieces) {
  SmallVector<Type> Types;
  getPieceTypes(E, V.getType(), Types);
  getParts(E, V, Types, Pieces);
}

Value sbf::legalize::buildZero(Emitter &E, Type T) {
  uint64_t Bits = getBitCount(T);
  return buildJoin(E, E.constant(APInt(Bits, 0)), T);
}

static Value asInteger(Emitter &E, Value V) {
  return buildPart(E, V, 0, E.Build.getIntegerType(getBitCount(V.getType())));
}

/// Picks from members that are laid end to end, fetching only those needed.
static Value gather(Emitter &E, TypeRange Members,
                    function_ref<Value(unsigned)> Fetch, uint64_t Offset,
                    Type T) {
  uint64_t End = Offset + getBitCount(T), Start = 0;
  SmallVector<Value> Picked;
  for (auto [Index, Member] : llvm::enumerate(Members)) {
    uint64_t Bits = getBitCount(Member);
    uint64_t From = std::max(Start, Offset), To = std::min(Start + Bits, End);
    if (From == Offset && To == End)
      return buildPart(E, Fetch(Index), From - Start, T);
    if (From < To)
      Picked.push_back(To - From == Bits
                           ? Fetch(Index)
                           : buildPart(E, Fetch(Index), From - Start,
                                       E.Build.getIntegerType(To - From)));
    Start += Bits;
    if (Start >= End)
      break;
  }
  return buildJoin(E, Picked, T);
}

static Value buildPartOfScalar(Emitter &E, Value Whole, uint64_t Offset,
                               Type T) {
  Type Bits = E.Build.getIntegerType(getBitCount(Whole.getType()));
  Type Narrow = E.Build.getIntegerType(getBitCount(T));
  if (isa<LLVM::LLVMPointerType>(Whole.getType()))
    Whole = E.create<LLVM::PtrToIntOp>(Bits, Whole);
  else if (Whole.getType() != Bits)
    Whole = E.create<LLVM::BitcastOp>(Bits, Whole);
  if (Offset)
    Whole = E.create<LLVM::LShrOp>(Whole, E.constant(Bits, Offset));
  if (Narrow != Bits)
    Whole = E.create<LLVM::TruncOp>(Narrow, Whole);
  return buildJoin(E, Whole, T);
}

Value sbf::legalize::buildPart(Emitter &E, Value Whole, uint64_t Offset,
                               Type T) {
  uint64_t Width = getBitCount(T);
  if (Whole.getType() == T)
    return Whole;
  if (Width == 0 || E.Book.hasFailed())
    return isa<IntegerType>(T) ? E.constant(T, 0) : E.create<LLVM::PoisonOp>(T);
  std::optional<Facts> Known;
  if (isa<IntegerType>(Whole.getType())) {
    Known = E.getFacts(Whole).extract(Offset, Width);
    if (const APInt *Constant = Known->getConstant())
      return buildJoin(E, E.constant(*Constant), T);
  }
  if (auto Join = Whole.getDefiningOp<JoinOp>()) {
    Value Part = gather(
        E, Join.getOperandTypes(),
        [&](unsigned I) { return Join.getOperand(I); }, Offset, T);
    // A join is new, so it may take facts that hold only from here on.
    if (Known && isa<IntegerType>(T) && Part.getDefiningOp<JoinOp>())
      E.Around.Known.set(Part, E.getFacts(Part).meet(*Known));
    return Part;
  }
  if (isAggregate(Whole.getType()))
    return gather(
        E, getMembers(Whole.getType()),
        [&](int64_t I) { return E.create<LLVM::ExtractValueOp>(Whole, I); },
        Offset, T);
  if (E.isCarried(Whole.getType())) {
    E.Book.setFailed();
    emitError(E.Loc) << "values of type " << Whole.getType()
                     << " are not supported";
    return E.giveUp(E.make<LLVM::PoisonOp>(T)).front();
  }
  return buildPartOfScalar(E, Whole, Offset, T);
}

static Value buildLegalInteger(Emitter &E, ValueRange Pieces, Type T) {
  Value Result = E.constant(T, 0);
  uint64_t Offset = 0;
  for (Value Piece : Pieces) {
    Value Bits = asInteger(E, Piece);
    if (Bits.getType() != T)
      Bits = E.create<LLVM::ZExtOp>(T, Bits);
    Bits = E.create<LLVM::ShlOp>(Bits, E.constant(T, Offset));
    Result = E.create<LLVM::OrOp>(Result, Bits);
    Offset += getBitCount(Piece.getType());
  }
  return Result;
}

static Value buildLegalJoin(Emitter &E, ValueRange Pieces, Type T) {
  if (isa<IntegerType>(T))
    return buildLegalInteger(E, Pieces, T);
  if (!isAggregate(T)) {
    Value Bits = buildJoin(E, Pieces, E.Build.getIntegerType(getBitCount(T)));
    return isa<LLVM::LLVMPointerType>(T) ? E.create<LLVM::IntToPtrOp>(T, Bits)
                                         : E.create<LLVM::BitcastOp>(T, Bits);
  }
  Value Result = E.create<LLVM::PoisonOp>(T);
  uint64_t Offset = 0;
  for (auto [Index, Member] : llvm::enumerate(getMembers(T))) {
    if (!getBitCount(Member))
      continue;
    Value Field = gather(
        E, Pieces.getTypes(), [&](unsigned I) { return Pieces[I]; }, Offset,
        Member);
    Result = E.create<LLVM::InsertValueOp>(Result, Field, int64_t(Index));
    Offset += getBitCount(Member);
  }
  return Result;
}

Value sbf::legalize::buildJoin(Emitter &E, ValueRange Pieces, Type T) {
  if (Pieces.size() == 1 && Pieces[0].getType() == T)
    return Pieces[0];
  if (T.isInteger(0))
    return E.constant(T, 0);
  SmallVector<Value> Flat;
  for (Value Piece : Pieces) {
    if (auto Join = Piece.getDefiningOp<JoinOp>())
      llvm::append_range(Flat, Join.getPieces());
    else if (getBitCount(Piece.getType()))
      Flat.push_back(Piece);
  }
  if (!E.isCarried(T))
    return Flat.size() == 1 && Flat[0].getType() == T
               ? Flat[0]
               : buildLegalJoin(E, Flat, T);

  std::optional<Facts> Known;
  if (auto Integer = dyn_cast<IntegerType>(T)) {
    llvm::KnownBits Bits(Integer.getWidth());
    uint64_t Offset = 0;
    for (Value Piece : Pieces) {
      if (isa<IntegerType>(Piece.getType()) && !Piece.getType().isInteger(0))
        Bits.insertBits(E.getFacts(Piece).Bits, Offset);
      Offset += getBitCount(Piece.getType());
    }
    if (Bits.isConstant())
      return E.constant(Bits.getConstant());
    Known.emplace(Bits, llvm::ConstantRange(Integer.getWidth(), true));
  }
  auto Join = E.make<JoinOp>(T, Flat);
  E.append(Join);
  if (Known)
    E.Around.Known.set(Join, *Known);
  return Join;
}

/// A vector's element type, also in the fields of an overflow intrinsic's pair.
static Type getLaneType(Type T) {
  if (auto Vector = dyn_cast<VectorType>(T))
    return Vector.getElementType();
  if (!isa<LLVM::LLVMStructType>(T))
    return T;
  return LLVM::LLVMStructType::getLiteral(
      T.getContext(), llvm::map_to_vector(getMembers(T), getLaneType));
}

Value sbf::legalize::buildPerLane(Emitter &E, Operation *Op) {
  Type T = Op->getResult(0).getType();
  SmallVector<Type> Vectors = isAggregate(T) ? getMembers(T) : SmallVector{T};
  SmallVector<Type> Scalars = llvm::map_to_vector(Vectors, getLaneType);
  size_t Lanes = getMembers(Vectors[0]).size();
  SmallVector<Value> Results(Vectors.size() * Lanes);
  for (size_t Lane = 0; Lane != Lanes; ++Lane) {
    SmallVector<Value> Operands(Op->getOperands()), Fields;
    for (Value &Operand : Operands)
      if (auto Vector = dyn_cast<VectorType>(Operand.getType()))
        Operand =
            buildPart(E, Operand, Lane * getBitCount(Vector.getElementType()),
                      Vector.getElementType());
    Value Result = E.emit(E.makeLike(Op, Operands, getLaneType(T))).front();
    getParts(E, Result, Scalars, Fields);
    for (auto [Index, Field] : llvm::enumerate(Fields))
      Results[Index * Lanes + Lane] = Field;
  }
  return buildJoin(E, Results, T);
}
