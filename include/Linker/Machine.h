//===- Machine.h - What the linker knows of instructions --------*- C++ -*-===//

#ifndef SBF_LINKER_MACHINE_H
#define SBF_LINKER_MACHINE_H

#include "Platform/VM.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/BinaryFormat/ELF.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/Error.h"

#include <cstdint>
#include <string>

namespace sbf::linker {

using namespace vm;

/// An SBPF version, as the back end describes it.
struct Version {
  std::string Name;
  /// The ELF header's e_flags.
  unsigned Number;
  /// Functions lower r10 themselves. Otherwise each call raises it by a page.
  bool DynamicFrames;
  /// On mainnet every other page of the stack is unmapped.
  bool StackGaps;
  /// `mov32` and `hor64` take the place of `lddw`.
  bool NoLoadImmediate;
  bool NoNegate;
  bool NoLittleEndian;
  /// The product, quotient and remainder class replaces `mul`, `div`, `mod`.
  bool PQR;
  bool MovedMemoryOpcodes;
  bool Jump32;
  bool CallxInSource;
  bool CallxInDestination;
  /// A syscall's hash is in the instruction, not in a dynamic relocation.
  bool StaticSyscalls;
  /// The loader reads segments, not sections, and maps constants at 0.
  bool StrictELF;
};

llvm::Expected<Version> describeVersion(llvm::StringRef Arch);

/// Whether an object comes from LLVM's BPF back end, and so is meant for Linux.
template <typename ELFHeader>
bool isForLinux(const ELFHeader &Header) {
  return Header.e_machine == llvm::ELF::EM_BPF && Header.e_flags == 0 &&
         Header.e_ident[llvm::ELF::EI_ABIVERSION] == 0;
}

/// The opcodes that the linker writes or singles out.
enum Opcode : uint8_t {
  Add64Immediate = 0x07,
  LoadImmediate = 0x18,
  StoreWordImmediate = 0x62,
  StoreDoubleImmediate = 0x7a,
  StoreDouble = 0x7b,
  Call = 0x85,
  MovedStoreWordImmediate = 0x87,
  CallRegister = 0x8d,
  Exit = 0x95,
  MovedStoreDoubleImmediate = 0x97,
  MovedStoreDouble = 0x9f,
  Move32Immediate = 0xb4,
  Move64Immediate = 0xb7,
  Move64 = 0xbf,
  OrHigh = 0xf7,
};

constexpr unsigned FramePointer = 10;

/// Eight bytes of code. `lddw` takes two.
struct Slot {
  uint8_t Opcode;
  uint8_t Registers;
  llvm::support::little16_t Offset;
  llvm::support::little32_t Immediate;

  unsigned getDestination() const { return Registers & 15; }
  unsigned getSource() const { return Registers >> 4; }
  void setRegisters(unsigned Destination, unsigned Source) {
    Registers = Destination | Source << 4;
  }
};
constexpr int64_t SlotSize = sizeof(Slot);

/// The source field of a call where syscalls are static.
enum CallKind : uint8_t { CallsSyscall, CallsFunction };

/// Whether `Code` starts with `lddw`, or with the pair that takes its place.
inline bool loadsWideImmediate(const Version &Arch, llvm::ArrayRef<Slot> Code) {
  if (Code.size() < 2)
    return false;
  if (!Arch.NoLoadImmediate)
    return Code[0].Opcode == LoadImmediate && Code[1].Opcode == 0;
  return Code[0].Opcode == Move32Immediate && Code[1].Opcode == OrHigh &&
         Code[0].getDestination() == Code[1].getDestination();
}

/// The constant that two slots load, as `lddw` or as `mov32` and `hor64`.
inline uint64_t getWideImmediate(const Slot *Pair) {
  return uint64_t(uint32_t(Pair[1].Immediate)) << 32 |
         uint32_t(Pair[0].Immediate);
}

inline void setWideImmediate(Slot *Pair, uint64_t Value) {
  Pair[0].Immediate = int32_t(Value);
  Pair[1].Immediate = int32_t(Value >> 32);
}

} // namespace sbf::linker

#endif // SBF_LINKER_MACHINE_H
