//===- Boundary.h - An export's types, as Python has them -------*- C++ -*-===//

#ifndef SBF_FRONTEND_BOUNDARY_H
#define SBF_FRONTEND_BOUNDARY_H

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace sbf::frontend {

class Object;

// clang-format off
#define SBF_FORM_KINDS(KIND)                                                   \
  KIND(None) KIND(Bool) KIND(Integer) KIND(Float) KIND(Enum) KIND(Address)     \
  KIND(FixedBytes) KIND(Tuple) KIND(Struct) KIND(Array)                        \
  /* `bytes` or `str`, passed as an address and a length. */                   \
  KIND(Span)                                                                   \
  /* These start with a length, or with a byte that tells what follows. */     \
  KIND(Vector) KIND(BoundedBytes) KIND(Optional) KIND(Union)
// clang-format on

/// How the Python values of one type lie in memory.
struct Form {
  enum Category : uint8_t {
#define KIND(Name) Name,
    SBF_FORM_KINDS(KIND)
#undef KIND
  };

  struct Part {
    const Form *Of;
    /// Of a struct's field.
    std::string Name;
    /// In a tuple or struct of fixed size.
    uint64_t Offset;
  };

  Category Kind;
  /// As the author would write it.
  std::string Name;
  /// The most bytes that it takes, if it has a bound.
  std::optional<uint64_t> Size;
  bool IsFixedSize = false;
  bool IsSigned = false;
  bool IsText = false;
  bool IsPubkey = false;
  /// Whether the kernel may put another list or struct in the place of one.
  bool IsReplaced = false;
  /// The number of items, or the greatest.
  uint64_t Length = 0;
  /// A position in `Boundary::Classes`.
  std::optional<unsigned> Class;
  /// The fields or variants, or the one type of the items.
  std::vector<Part> Parts;
};

/// What it takes to call one export with Python's values.
struct Boundary {
  struct Parameter {
    std::string Name;
    const Form *Of;
    bool ByPosition, ByName;
  };

  std::string Name, Symbol;
  /// If it is a compute kernel, the export for one group.
  std::string GroupSymbol;
  std::vector<Parameter> Parameters;
  const Form *Result = nullptr;
  /// For each flattened parameter, whether the kernel may change it.
  std::vector<bool> Changes;
  /// Whether it logs, or calls what may do anything.
  bool HasEffects = false;
  /// The author's own errors, by code, as positions in `Classes`.
  std::map<uint64_t, unsigned> Errors;
  /// These live only until the translation's objects go.
  std::vector<const Object *> Classes;
  std::deque<Form> Forms;
};

} // namespace sbf::frontend

#endif // SBF_FRONTEND_BOUNDARY_H
