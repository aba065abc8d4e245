//===- Types.h - The types of the kernel language ---------------*- C++ -*-===//

#ifndef SBF_LIB_FRONTEND_TYPES_H
#define SBF_LIB_FRONTEND_TYPES_H

#include "Frontend/Object.h"
#include "Reporter.h"
#include "mlir/IR/Types.h"
#include "llvm/IR/DataLayout.h"

#include <map>

namespace sbf::frontend {

constexpr unsigned NumHiddenFields = 2;

/// Types are unique, so they compare by address.
struct Type {
  enum Category {
    // What an annotation can say.
    None,
    Never,
    Bool,
    Int,
    Float,
    Enum,
    Address,
    Bytes,
    Tuple,
    Array,
    Struct,
    Vector,   // A bounded list.
    Optional, // As a value: whether it is present, and its payload.
    Union,    // As a value: a tag, and a struct for each that it may be.
    Simd,     // A short vector.
    Text,     // A string that is not a constant.
    Accounts, // `Remaining`: a table of addresses, and their count.
    Any,      // Whatever an expanded function is given.
    // What only a value can be.
    List,     // A list that no declared type has given a layout yet.
    Set,      // The right side of `in`.
    Range,    // Its items are start, stop and step.
    Iterator, // A call of zip, enumerate or reversed.
    Window,   // A slice with run-time bounds: the list, a start and a length.
    Dict,     // A module constant: a tuple of keys and one of values.
    String,   // Constant text.
    Static,   // A module, function or class.
    Unusable, // A local that cannot be read, with the reason.
  };

  bool is(Category Wanted) const { return Kind == Wanted; }
  /// Whether its values are references to something mutable.
  bool isMutable() const {
    return is(Array) || is(Struct) || is(List) || is(Vector);
  }
  bool isIntEnum() const { return is(Enum) && Class->Number != 0; }
  bool isInteger() const { return is(Int) || is(Bool) || isIntEnum(); }
  /// Whether it is a float or has one among its parts.
  bool hasFloats() const {
    return is(Float) || llvm::any_of(Elements, std::mem_fn(&Type::hasFloats));
  }
  /// Whether a copy of it in Python would share something with the original.
  bool holdsMutable() const {
    return isMutable() ||
           llvm::any_of(Elements, std::mem_fn(&Type::holdsMutable));
  }
  /// False if it is stored, but has no largest size.
  bool isBounded() const;
  /// Whether it is a class derived from `Base`, or `Base` itself.
  bool derivesFrom(const Object &Base) const;
  /// An account starts with two: its header and its discriminator.
  unsigned countHiddenFields() const { return IsAccount ? NumHiddenFields : 0; }
  /// Whether it is an account that another program owns.
  bool isExternal() const;
  /// A struct as clients see it: for an account, its data alone.
  mlir::Type getDataLayout() const;
  std::optional<uint64_t> getFixedSize() const;
  /// Whether a kernel can be given one without being expanded.
  bool isPassedPlainly() const;
  bool holds(const llvm::APSInt &Number) const;
  llvm::APSInt getMin() const;
  llvm::APSInt getMax() const;
  /// The position of a struct's or NamedTuple's field.
  std::optional<unsigned> findField(llvm::StringRef Field) const;
  const Type *getElement(uint64_t Position) const {
    return Elements[is(Struct) || is(Tuple) ? Position : 0];
  }

  Category Kind;
  /// As the author would write it.
  std::string Name;
  /// Of a declared number; 0 for `int` and `float`.
  unsigned Bits = 0;
  bool IsSigned = false;
  /// Of an array or a short vector, and of bytes when it is fixed.
  std::optional<uint64_t> Length = std::nullopt;
  /// The fields, a union's variants, or an array's one element type.
  std::vector<const Type *> Elements = {};
  /// Of a struct, an enum or a NamedTuple.
  const Object *Class = nullptr;
  /// What a `!kernel.ref` to it points to. Null if it has no fixed layout.
  mlir::Type Storage = nullptr;
  /// What stands for it in a signature. Null if it cannot be in one.
  mlir::Type Signature = nullptr;
  /// The greatest length of a vector, an optional, and stored text or bytes.
  std::optional<uint64_t> Capacity = std::nullopt;
  bool IsAccount = false;
};

class TypeTable {
public:
  TypeTable(mlir::MLIRContext &Context, Reporter &Errors,
            llvm::StringRef DataLayout);

  const Type *get(Type::Category Kind) const { return Plain.at(Kind); }
  /// The type of the values that are read from a `Declared`.
  const Type *getValueType(const Type &Declared) const {
    bool IsPlain = Declared.Bits || Declared.is(Type::Text) ||
                   Declared.is(Type::Optional) || Declared.is(Type::Union) ||
                   (Declared.is(Type::Bytes) && Declared.Capacity) ||
                   (Declared.is(Type::Tuple) && !Declared.Class);
    return IsPlain ? get(Declared.Kind) : &Declared;
  }
  const Type *getInteger(unsigned Bits, bool IsSigned);
  const Type *getBytes(std::optional<uint64_t> Length);
  const Type *getPubkey() const { return Pubkey; }
  const Type *getArray(const Type *Element, uint64_t Length);
  /// `Kind` is Vector, Text, Bytes or Optional.
  const Type *getBounded(Type::Category Kind, const Type *Element,
                         uint64_t Capacity);
  const Type *getTuple(llvm::ArrayRef<const Type *> Elements);
  /// `Declared` as a field: `str` and `bytes` then have a length before them.
  const Type *getStored(const Type &Declared);
  /// A struct that has been seen in a union may stand for one.
  void noteVariant(const Type *Struct) { Variants.insert(Struct); }
  bool isVariant(const Type *Struct) const { return Variants.contains(Struct); }
  bool hasShortPointers() const { return Target.getPointerSize() < 8; }

  /// The type that an annotation names; after an error, None.
  const Type *resolve(const Object &Annotation, mlir::Location Loc);
  /// Likewise, for a type that must have a fixed layout.
  const Type *resolveStorage(const Object &Annotation, mlir::Location Loc);

private:
  const Type *intern(Type New);
  const Type *refuse(mlir::Location Loc, const llvm::Twine &Message);
  const Type *resolveBuiltin(const Object &Builtin, mlir::Location Loc);
  const Type *resolveSized(const Object &Base, const Object *Length,
                           mlir::Location Loc);
  const Type *resolveUnion(const Object &Union, mlir::Location Loc);
  const Type *resolveVariants(const Object &Union,
                              llvm::ArrayRef<const Object *> Classes,
                              mlir::Location Loc);
  const Type *resolveLanes(const Object &Class, mlir::Location Loc);
  const Type *resolveRecord(const Object &Class, mlir::Location Loc);
  const Type *resolveEnum(const Object &Class, mlir::Location Loc);
  void layOutTuple(Type &Tuple);
  const Type *shortenAddresses(const Type *Field);
  /// Gives false after an error.
  bool layOutStruct(Type &Struct, mlir::Location Loc);

  mlir::MLIRContext &Context;
  Reporter &Errors;
  llvm::DataLayout Target;
  std::map<std::tuple<std::string, const Object *, std::vector<const Type *>>,
           Type>
      Unique;
  std::map<Type::Category, const Type *> Plain;
  const Type *Pubkey;
  /// Null while a class's fields are being resolved.
  llvm::DenseMap<const Object *, const Type *> Classes;
  llvm::DenseSet<const Type *> Variants;
  unsigned Depth = 0;
};

/// Whether `Class` is a `Simd[T, Literal[N]]`.
inline bool isLanesClass(const Object &Class) {
  return Class.is(Object::Builtin) &&
         llvm::StringRef(Class.Name).starts_with("sbf.Simd[");
}

using TypeTest = llvm::function_ref<bool(const Type &)>;

/// The test that `isinstance` or a pattern makes, or its opposite.
struct ClassSet {
  bool operator()(const Type &Ty) const;
  ClassSet complement() const { return {Members, !IsWanted, HasNone}; }

  llvm::SmallVector<const Object *> Members;
  bool IsWanted = true;
  bool HasNone = false;
};

} // namespace sbf::frontend

#endif // SBF_LIB_FRONTEND_TYPES_H
