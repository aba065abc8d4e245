//===- Value.h - What an expression gives -----------------------*- C++ -*-===//

#ifndef SBF_LIB_FRONTEND_VALUE_H
#define SBF_LIB_FRONTEND_VALUE_H

#include "Types.h"
#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/Value.h"

namespace sbf::frontend {

/// Who else may hold a list or a struct, from nobody to everybody.
enum class Sharing { Fresh, Shared, ModuleConstant };

/// A Python value. It is one of three things:
///  - in `IR`: an exact integer (for an enum, its member's position), an `i1`,
///    an address, a view of bytes, a short vector, or a reference to an array
///    or a struct;
///  - in `Items`: a tuple, a list, or a constant array or struct;
///  - otherwise known at build time, with no op until one is needed.
///
/// A *shape* is a value with holes: parts that have neither IR nor a constant.
/// It describes several values at once where control flow meets.
struct Value {
  bool is(Type::Category Kind) const { return Ty->is(Kind); }
  bool isHole() const { return !IR && !IsConstant && Items.empty(); }
  bool hasItems() const {
    return !IR && (is(Type::Tuple) || is(Type::Set) || is(Type::Range) ||
                   is(Type::Iterator) || is(Type::Window) || is(Type::Dict) ||
                   is(Type::Optional) || is(Type::Union) ||
                   is(Type::Accounts) || is(Type::List) ||
                   ((Ty->isMutable() || is(Type::Simd)) && IsConstant));
  }
  /// Whether it can only be read through, from start to end.
  bool isLazy() const {
    return is(Type::Range) || is(Type::Iterator) || is(Type::Window);
  }
  bool mayBeBool() const { return WasBool || is(Type::Bool); }
  bool isText() const { return is(Type::String) || is(Type::Text); }
  uint64_t countItems() const { return Items.size() * Repeat; }
  /// An item is shared whenever its container is.
  Value getItem(uint64_t Position) const {
    Value Item = Items[Position % Items.size()];
    Item.Holder = std::max(Item.Holder, Holder);
    if (!Item.Origin || Holder != Sharing::Fresh)
      Item.Origin = Origin;
    return Item;
  }
  /// The constant of an integer, a bool or an enum.
  std::optional<llvm::APSInt> getNumber() const {
    if (auto Number = llvm::dyn_cast_or_null<mlir::IntegerAttr>(Constant))
      return Number.getAPSInt();
    return std::nullopt;
  }
  /// The constant of bytes or a string, or why a local is unusable.
  llvm::StringRef getText() const {
    return llvm::cast<mlir::StringAttr>(Constant).getValue();
  }
  /// Whether `Test` holds for it or for anything among its items.
  bool contains(llvm::function_ref<bool(const Value &)> Test) const {
    return Test(*this) || llvm::any_of(Items, [&](const Value &Item) {
             return Item.contains(Test);
           });
  }

  const Type *Ty = nullptr;
  mlir::Value IR = nullptr;
  mlir::Attribute Constant = nullptr;
  llvm::ArrayRef<Value> Items = {};
  /// How often a list's items repeat, as in `[0] * 100`.
  uint64_t Repeat = 1;
  /// The module, function or class; for an iterator, the function that made it.
  const Object *Host = nullptr;
  /// The expression to blame in an error.
  const Node *Origin = nullptr;
  Sharing Holder = Sharing::Fresh;
  bool IsConstant = false;
  /// Of an integer: on some path Python has a bool here, which prints
  /// otherwise.
  bool WasBool = false;
};

/// Keeps values, and the items of values, until the build ends.
class ValueArena {
public:
  llvm::ArrayRef<Value> keep(llvm::ArrayRef<Value> Values) {
    return Values.copy(Memory);
  }
  const Value *keep(const Value &Single) {
    return keep(llvm::ArrayRef(Single)).data();
  }

private:
  llvm::BumpPtrAllocator Memory;
};

} // namespace sbf::frontend

#endif // SBF_LIB_FRONTEND_VALUE_H
