//===- Pieces.h - Values as strings of bits ---------------------*- C++ -*-===//
//
// While rules run, a value of an illegal type is a `legalize.join` of legal
// values and integer constants. Taking a part of it only picks among those.
//
//===----------------------------------------------------------------------===//

#ifndef SBF_DIALECT_LEGALIZE_TRANSFORMS_PIECES_H
#define SBF_DIALECT_LEGALIZE_TRANSFORMS_PIECES_H

#include "mlir/IR/Value.h"
#include "mlir/IR/ValueRange.h"

namespace sbf::legalize {

class Emitter;

/// The number of bits in a `T`, without padding.
uint64_t getBitCount(mlir::Type T);

/// The fields, elements or lanes of `T`. A scalar has none.
llvm::SmallVector<mlir::Type> getMembers(mlir::Type T);

bool isAggregate(mlir::Type T);

/// Appends the legal types in which a `T` crosses a branch or a call.
void getPieceTypes(Emitter &E, mlir::Type T,
                   llvm::SmallVectorImpl<mlir::Type> &Pieces);

/// Appends the values of those types that make up `V`.
void getPieces(Emitter &E, mlir::Value V,
               llvm::SmallVectorImpl<mlir::Value> &Pieces);

/// Appends the parts of `Whole` that have the `Types`, from its lowest bit on.
void getParts(Emitter &E, mlir::Value Whole, llvm::ArrayRef<mlir::Type> Types,
              llvm::SmallVectorImpl<mlir::Value> &Parts);

mlir::Value buildPart(Emitter &E, mlir::Value Whole, uint64_t Offset,
                      mlir::Type T);
mlir::Value buildJoin(Emitter &E, mlir::ValueRange Pieces, mlir::Type T);
mlir::Value buildZero(Emitter &E, mlir::Type T);

/// Builds `Op` once for each lane, and joins the results.
mlir::Value buildPerLane(Emitter &E, mlir::Operation *Op);

} // namespace sbf::legalize

#endif // SBF_DIALECT_LEGALIZE_TRANSFORMS_PIECES_H
