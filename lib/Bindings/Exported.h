//===- Exported.h - What all the bindings start from ------------*- C++ -*-===//

#ifndef SBF_LIB_BINDINGS_EXPORTED_H
#define SBF_LIB_BINDINGS_EXPORTED_H

#include "Dialect/Kernel/IR/Exports.h"
#include "llvm/ADT/StringSet.h"

#include <map>

namespace sbf::bindings {

/// A parameter or a result, or an item of one that is a tuple.
struct Slot {
  /// Visits the slots in it that are no tuples, in order.
  void forEachLeaf(llvm::function_ref<void(const Slot &)> Visit) const;
  bool isTuple() const { return mlir::isa<mlir::TupleType>(Type); }

  /// The parameter's name, or "result".
  std::string Name;
  /// The positions that lead from there to this item.
  llvm::SmallVector<unsigned, 1> Path;
  /// A scalar, storage, bytes, an address or a tuple. Never a reference.
  mlir::Type Type;
  std::vector<Slot> Items = {};
  kernel::Passing How = kernel::Passing::Value;
  bool IsChanged = false, IsText = false;
  /// Of a whole parameter, as `DefaultsAttr` describes it. It may be null.
  mlir::Attribute Default = {};
};

struct Export {
  /// The parameters after this many all have defaults.
  size_t countRequired() const;

  llvm::StringRef Name;
  std::vector<Slot> Parameters = {};
  std::optional<Slot> Result = {};
  /// The types of which it may put a new one in a parameter.
  llvm::SmallVector<mlir::Type> Replaced = {};
};

std::vector<Export> describeExports(llvm::ArrayRef<mlir::ModuleOp> Modules);

/// The built-in errors and those of `Modules`, by code.
std::map<uint64_t, kernel::ErrorAttr>
findErrors(llvm::ArrayRef<mlir::ModuleOp> Modules);

/// A tuple of one item, such as a fixed-point number, is shown as that item, as
/// it is in the IDL.
mlir::Type unwrap(mlir::Type T);

/// As in the kernel language, such as "u64" or "f32".
std::string getNumberName(mlir::Type Number);

/// A literal of JSON, and so of JavaScript.
std::string quote(llvm::StringRef Text);

/// Gives out identifiers that differ from one another and from reserved words.
class Scope {
public:
  explicit Scope(std::function<bool(llvm::StringRef)> IsReserved)
      : IsReserved(std::move(IsReserved)) {}

  /// `Wanted` without what an identifier cannot hold, and with as many
  /// underscores after it as it needs.
  std::string add(const llvm::Twine &Wanted);
  bool contains(llvm::StringRef Name) const {
    return Taken.contains(Name) || IsReserved(Name);
  }

private:
  std::function<bool(llvm::StringRef)> IsReserved;
  llvm::StringSet<> Taken;
};

/// Whether `Word` is one of `Words`, which have spaces around them.
inline bool isAmong(llvm::StringRef Word, llvm::StringRef Words) {
  return Words.contains((" " + Word + " ").str());
}

} // namespace sbf::bindings

#endif // SBF_LIB_BINDINGS_EXPORTED_H
