//===- CheckStack.cpp - Refuse chains of calls that cannot fit ------------===//
//
// Follows direct calls, and goes round no cycle. Recursion, calls through
// pointers and variable-length arrays are left to the VM, which stops the
// program at the same limits.
//
//===----------------------------------------------------------------------===//

#include "Linker/Program.h"

#include "llvm/BinaryFormat/ELF.h"

using namespace llvm;
using namespace sbf;
using namespace sbf::linker;

namespace {

/// Something that every active function holds a share of.
struct Resource {
  StringRef Unit;
  uint64_t Limit;
  /// The share of the mutable globals.
  uint64_t Reserved;
  function_ref<uint64_t(const Chunk &)> GetShare;
};

/// Finds the chain of calls that takes the most of a resource.
class ChainFinder {
public:
  explicit ChainFinder(const Resource &Budget) : Budget(Budget) {}

  Error check(const Chunk &Entry);

private:
  struct Chain {
    /// From this function down. Unset while its callees are being visited.
    std::optional<uint64_t> Total;
    const Chunk *Next = nullptr;
  };

  std::optional<uint64_t> visit(const Chunk &Function, unsigned Depth);

  const Resource &Budget;
  DenseMap<const Chunk *, Chain> Chains;
};

} // namespace

std::optional<uint64_t> ChainFinder::visit(const Chunk &Function,
                                           unsigned Depth) {
  if (auto [Known, IsNew] = Chains.try_emplace(&Function); !IsNew)
    return Known->second.Total;

  Chain Longest{0};
  // A chain this deep fails whatever follows, and our own stack is finite too.
  if (Depth <= MaxFrames) {
    for (const Relocation &Use : Function.Relocations) {
      if (Use.Type != ELF::R_BPF_64_32 || Use.Callee)
        continue;
      std::optional<uint64_t> Total = visit(*Use.Target->Home, Depth + 1);
      if (Total > Longest.Total)
        Longest = {Total, Use.Target->Home};
    }
  }
  *Longest.Total += Budget.GetShare(Function);
  return (Chains[&Function] = Longest).Total;
}

Error ChainFinder::check(const Chunk &Entry) {
  uint64_t Used = Budget.Reserved;
  if (Used + *visit(Entry, 1) <= Budget.Limit)
    return Error::success();

  SmallVector<std::string> Links;
  auto AddLink = [&](StringRef Name, uint64_t Share) {
    Links.push_back(Share == 1 ? Name.str()
                               : formatv("{0} ({1})", Name, Share).str());
  };
  if (Used)
    AddLink("mutable globals", Used);
  for (const Chunk *Function = &Entry;; Function = Chains[Function].Next) {
    uint64_t Share = Budget.GetShare(*Function);
    AddLink(Function->Name, Share);
    Used += Share;
    if (Used > Budget.Limit)
      return failAt(Function->Name,
                    "the stack overflows in '{0}': these calls need {1} {2}, "
                    "and the VM has {3}: {4}",
                    Function->Name, Used, Budget.Unit, Budget.Limit,
                    join(Links, " -> "));
  }
}

Error linker::checkStack(Program &P) {
  auto GetBytes = [](const Chunk &Function) {
    return Function.FrameSize.value_or(0);
  };
  auto GetFrames = [&](const Chunk &Function) -> uint64_t {
    if (P.Arch.DynamicFrames || GetBytes(Function) <= PageSize)
      return 1;
    return divideCeil(GetBytes(Function), PageSize);
  };

  Resource Frames{P.Arch.DynamicFrames ? "frames" : "frames of 4 KiB",
                  MaxFrames, P.ReservedFrames, GetFrames};
  if (Error Failure = ChainFinder(Frames).check(*P.Entry->Home))
    return Failure;
  if (!P.Arch.DynamicFrames)
    return Error::success();
  Resource Bytes{"bytes", StackSize, P.ReservedBytes, GetBytes};
  return ChainFinder(Bytes).check(*P.Entry->Home);
}
