//===- Expression.h - The syntax of build-time expressions ------*- C++ -*-===//
//
// An expression is stored as a tree: an array of a function's or an operator's
// name and then its arguments. A leaf is ["#", integer, string or type], or
// ["%", index] for one of the op's inputs.
//
//===----------------------------------------------------------------------===//

#ifndef SBF_DIALECT_LEGALIZE_IR_EXPRESSION_H
#define SBF_DIALECT_LEGALIZE_IR_EXPRESSION_H

#include "mlir/IR/OpImplementation.h"

namespace sbf::legalize {

constexpr llvm::StringLiteral LiteralNode = "#";
constexpr llvm::StringLiteral InputNode = "%";

bool isExpression(mlir::Attribute Node);

inline llvm::StringRef getNodeName(mlir::ArrayAttr Node) {
  return llvm::cast<mlir::StringAttr>(Node[0]).getValue();
}

mlir::ParseResult parseExpression(
    mlir::OpAsmParser &Parser, mlir::ArrayAttr &Root,
    llvm::SmallVectorImpl<mlir::OpAsmParser::UnresolvedOperand> &Inputs,
    llvm::SmallVectorImpl<mlir::Type> &Types);
void printExpression(mlir::OpAsmPrinter &Printer, mlir::Operation *,
                     mlir::ArrayAttr Root, mlir::ValueRange Inputs = {},
                     mlir::TypeRange = {});

/// Parses an expression that has no inputs.
mlir::ParseResult parseExpression(mlir::OpAsmParser &Parser,
                                  mlir::ArrayAttr &Root);

} // namespace sbf::legalize

#endif // SBF_DIALECT_LEGALIZE_IR_EXPRESSION_H
