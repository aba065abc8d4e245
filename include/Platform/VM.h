//===- VM.h - The VM's memory, and the files that it loads ------*- C++ -*-===//

#ifndef SBF_PLATFORM_VM_H
#define SBF_PLATFORM_VM_H

#include "llvm/ADT/StringRef.h"

#include <cstdint>

namespace sbf::vm {

constexpr uint64_t ProgramRegion = 1ULL << 32;
constexpr uint64_t StackRegion = 2ULL << 32;
constexpr uint64_t HeapRegion = 3ULL << 32;
constexpr uint64_t InputRegion = 4ULL << 32;

/// How far a call moves r10 where frames are fixed.
constexpr uint64_t PageSize = 4096;
constexpr uint64_t MaxFrames = 64;
constexpr uint64_t StackSize = MaxFrames * PageSize;
/// What r10 must move by a multiple of where frames are dynamic.
constexpr uint64_t DynamicFrameAlignment = 64;
constexpr uint64_t DefaultHeapSize = 32 * 1024;
constexpr uint64_t MaxHeapSize = 256 * 1024;

/// The machine number of Solana's own toolchain. v3 takes only EM_BPF.
constexpr unsigned EM_SBF = 263;
/// In the header of our objects, which for v0 is otherwise that of eBPF's.
constexpr uint8_t ObjectABIVersion = 1;
/// Of the loader alone: adds the address at which the file is mapped.
constexpr uint32_t R_BPF_64_RELATIVE = 8;
/// The upgradeable loader keeps a header in the same account of 10 MiB.
constexpr uint64_t MaxFileSize = 10 * 1024 * 1024 - 45;

/// Where constants are mapped at 0, the linker keeps this section, and puts it
/// at the address that equals its alignment.
constexpr llvm::StringLiteral PinnedSection = ".rodata.pinned";

} // namespace sbf::vm

#endif // SBF_PLATFORM_VM_H
