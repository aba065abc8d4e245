//===- Thunks.h - One signature through which to call any export -*- C++
//-*-===//

#ifndef SBF_NATIVE_THUNKS_H
#define SBF_NATIVE_THUNKS_H

#include "llvm/ADT/StringRef.h"

#include <optional>
#include <string>
#include <vector>

namespace llvm {
class Module;
} // namespace llvm

namespace sbf {

/// Calls an export `Count` times, and gives the bitwise or of the error codes,
/// which must fit 32 bits. `Slots` has an address for each parameter of the C
/// function: the parameter itself if that is an address, or else of its value.
/// After each call, each moves on by its stride in bytes.
using Thunk = uint32_t(char *const *Slots, const int64_t *Strides,
                       int64_t Count);

inline constexpr llvm::StringLiteral ThunkSymbol = "sbf.thunk";

struct ThunkOptions {
  struct Slot {
    /// If it is known now, the loop can be vectorised.
    std::optional<int64_t> Stride;
    /// The size of a result, which overlaps no other slot and may be written
    /// even by a call that fails.
    std::optional<uint64_t> ResultSize;
  };

  std::string Export;
  /// Without these, the thunk makes one call and reads no strides.
  std::optional<std::vector<Slot>> Batch;
};

/// Adds the thunk, and makes it the only symbol that `Module` offers.
void addThunk(llvm::Module &Module, const ThunkOptions &Options);

/// How much stack the variables of all functions take together.
uint64_t measureFrames(const llvm::Module &Module);

} // namespace sbf

#endif // SBF_NATIVE_THUNKS_H
