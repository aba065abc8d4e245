//===- Probe.h - A function around one op that a rule may match -*- C++ -*-===//
//
// A probe takes the address of a record. It loads its inputs from there, gives
// them shapes for guards to see, computes a rule's pattern and stores the
// results. So the host, the VM and the prover all see the same function.
//
//===----------------------------------------------------------------------===//

#ifndef SBF_LIB_RULECHECK_PROBE_H
#define SBF_LIB_RULECHECK_PROBE_H

#include "Dialect/Legalize/Transforms/RuleBook.h"
#include "Samples.h"
#include "llvm/Support/JSON.h"

namespace sbf::check {

using legalize::Rule;
using legalize::RuleBook;
using llvm::APInt;

/// What the compiler can tell about an integer input.
struct Shape {
  enum Kind : uint8_t {
    Any,
    Constant,
    ZeroExtended,
    SignExtended,
    AtMost,
    AtLeast,
    Masked,
    WithBits
  };
  Kind Is = Any;
  /// A number of bits for the extensions.
  APInt Number = APInt();
};

/// What the expressions of some rules, and of the definitions that they use,
/// mention. It tells the search where the edges of their guards may be.
struct Mentions {
  void add(RuleBook &Book, const Rule &R);
  void addExpressions(mlir::Operation *Op);

  llvm::SetVector<APInt> Numbers;
  llvm::SetVector<mlir::Type> Types;
  llvm::SetVector<llvm::StringRef> Functions, Features;
  /// The shapes of inputs that they can tell from no shape.
  llvm::SetVector<Shape::Kind> Shapes;

private:
  void addNode(mlir::ArrayAttr Node);
  llvm::DenseSet<const Rule *> Seen;
};

/// One way to make the op of a pattern: its name, and where its attributes come
/// from if it has any.
struct Variant {
  std::string Key;
  mlir::Operation *Model = nullptr;
  bool IsElementwise = false;
};

std::vector<Variant> getVariants(mlir::Operation *Pattern,
                                 const Mentions &Hints, const Samples &Known);

/// All that decides a probe. The same recipe always makes the same one.
struct Recipe {
  /// Null to probe the variant's model, a sample, by itself.
  const Rule *Pattern = nullptr;
  /// Another rule, whose inner ops take the place of the pattern's inputs.
  const Rule *Rival = nullptr;
  const Variant *Root = nullptr;
  const Mentions *Hints = nullptr;
  uint64_t Seed = 0;
};

/// A scalar or a vector in the record.
struct Field {
  /// Where the pattern names it.
  mlir::Location Loc;
  mlir::Type Type;
  unsigned Offset;
  /// The record holds an offset from its own start.
  bool IsAddress = false;
  Shape Known = {};
};

struct Probe {
  /// Null if the recipe's choices do not fit together.
  static std::optional<Probe> build(RuleBook &Book, const Samples &Known,
                                    const Recipe &From);

  /// The op and what is known of its inputs, for people.
  std::string describe() const;
  /// The fields and the size of the record.
  llvm::json::Object describeRecord() const;
  unsigned getSize() const { return MemoryOffset + MemorySize; }

  mlir::OwningOpRef<mlir::LLVM::LLVMFuncOp> Function;
  /// The op to match. It is gone once the function has been swept.
  mlir::Operation *Root = nullptr;
  /// The root's name, with any predicate, and its types.
  std::string Name;
  mlir::FunctionType Signature;
  /// The function that the root calls, if it is a call.
  mlir::StringAttr Callee;
  std::vector<Field> Inputs, Outputs;
  /// Where the bytes that addresses point to are. They end the record.
  unsigned MemoryOffset = 0, MemorySize = 0;
};

} // namespace sbf::check

#endif // SBF_LIB_RULECHECK_PROBE_H
