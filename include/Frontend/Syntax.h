//===- Syntax.h - A Python syntax tree --------------------------*- C++ -*-===//
//
// A copy of a tree from Python's `ast` module. Classes and fields keep their
// names, so that module's documentation describes this tree too.
//
//===----------------------------------------------------------------------===//

#ifndef SBF_FRONTEND_SYNTAX_H
#define SBF_FRONTEND_SYNTAX_H

#include "mlir/IR/Location.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/SmallVector.h"

#include <string>

namespace sbf::frontend {

class Object;

/// No syntax tree and no constant may be nested deeper than this.
constexpr unsigned MaxDepth = 2000;

enum class Syntax {
  Unknown,
#define SYNTAX(Name) Name,
#include "Frontend/Syntax.def"
};

struct Node {
  struct Field {
    std::string Name;
    llvm::SmallVector<const Node *, 1> Nodes;
    llvm::SmallVector<std::string, 0> Texts;
  };

  Node(llvm::StringRef ClassName, mlir::FileLineColRange Extent);

  bool is(Syntax Other) const { return Kind == Other; }
  llvm::ArrayRef<const Node *> children(llvm::StringRef Name) const;
  /// Null when the field is `None`.
  const Node *optional(llvm::StringRef Name) const;
  const Node &child(llvm::StringRef Name) const { return *optional(Name); }
  llvm::ArrayRef<std::string> texts(llvm::StringRef Name) const;
  /// Empty when the field is `None`.
  llvm::StringRef text(llvm::StringRef Name) const;

  /// Why this construct cannot be used, and what to write instead.
  std::string getRefusal() const;

  Syntax Kind;
  std::string ClassName;
  /// All of it, for errors, and where it starts, for ops.
  mlir::Location Loc, Start;
  llvm::SmallVector<Field, 0> Fields;
  /// The `conversion` of a `FormattedValue`.
  int Number = -1;
  /// The value of a `Constant` or a `MatchSingleton`.
  const Object *Literal = nullptr;
};

/// Visits each name that `Root` assigns in the scope around it, in order.
void forEachBinding(
    const Node &Root,
    llvm::function_ref<void(llvm::StringRef Name, const Node &Where)> Visit);

/// Visits `Root` and everything below it, in order.
void forEachNode(const Node &Root,
                 llvm::function_ref<void(const Node &)> Visit);

} // namespace sbf::frontend

#endif // SBF_FRONTEND_SYNTAX_H
