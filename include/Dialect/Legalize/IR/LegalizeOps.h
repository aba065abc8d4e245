//===- LegalizeOps.h - Targets and rules, as data ---------------*- C++ -*-===//

#ifndef SBF_DIALECT_LEGALIZE_IR_LEGALIZEOPS_H
#define SBF_DIALECT_LEGALIZE_IR_LEGALIZEOPS_H

#include "Dialect/Legalize/IR/Expression.h"
#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

#include "Dialect/Legalize/IR/LegalizeDialect.h.inc"

#define GET_OP_CLASSES
#include "Dialect/Legalize/IR/LegalizeOps.h.inc"

namespace sbf::legalize {

/// The op of a rule's pattern that is replaced, or null if it has none.
mlir::Operation *getPatternRoot(mlir::Block &Pattern);

/// Whether `Op` is a `legalize.any` that says nothing of operands and results.
bool matchesAnyShape(mlir::Operation *Op);

} // namespace sbf::legalize

#endif // SBF_DIALECT_LEGALIZE_IR_LEGALIZEOPS_H
