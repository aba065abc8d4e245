//===- Relocate.cpp - Write final addresses into the image ----------------===//
//
// With S the symbol's address, A the addend and P the place's address:
//
//   R_BPF_64_64     S + A                over the immediates of two slots
//   R_BPF_64_ABS64  S + A                in data
//   R_BPF_64_ABS32  S + A                in data or in an immediate
//   R_BPF_64_32     (S + A - P) / 8 - 1  in a call, or else a syscall's hash
//
// The VM's addresses are fixed, so the loader is left nothing to relocate but
// syscalls, in the versions that do not hash them in place.
//
//===----------------------------------------------------------------------===//

#include "Linker/Program.h"

#include "llvm/BinaryFormat/ELF.h"

using namespace llvm;
using namespace sbf;
using namespace sbf::linker;

static void bindSyscall(Program &P, Slot &Instruction, SyscallSite Site) {
  Instruction.setRegisters(0, CallsSyscall);
  if (P.Arch.StaticSyscalls) {
    Instruction.Immediate = hashSymbolName(Site.Callee->Name);
    return;
  }
  Instruction.Immediate = -1;
  P.SyscallSites.push_back(Site);
}

static Error apply(Program &P, const Chunk &Holder, const Relocation &Use) {
  uint64_t FileOffset = P.getFileOffset(Holder) + Use.Offset;
  char *Place = &P.Image[FileOffset];
  auto *Instruction = reinterpret_cast<Slot *>(Place);
  uint64_t Value = Use.Target->getAddress() + Use.Addend;

  switch (Use.Type) {
  case ELF::R_BPF_64_64:
    setWideImmediate(Instruction, Value);
    break;
  case ELF::R_BPF_64_ABS64:
    support::endian::write64le(Place, Value);
    break;
  case ELF::R_BPF_64_ABS32:
    // An immediate is sign-extended.
    if (!isInt<32>(Value))
      return failAt(Use.Target->Name,
                    "the address of '{0}', {1:x}, does not fit the signed 32 "
                    "bits at {2}; only that of constant data on v3 does",
                    Use.Target->Name, Value, Holder.describe(Use.Offset));
    support::endian::write32le(Place, Value);
    break;
  case ELF::R_BPF_64_32:
    if (Use.Callee) {
      bindSyscall(P, *Instruction, {FileOffset, Use.Callee});
      break;
    }
    // The limit on the file's size keeps this in range.
    Instruction->setRegisters(0, CallsFunction);
    Instruction->Immediate =
        int64_t(Value - Holder.Address - Use.Offset) / SlotSize - 1;
    break;
  }
  return Error::success();
}

Error linker::relocate(Program &P) {
  for (const Chunk *Holder : concat<Chunk *>(P.Functions, P.Constants))
    for (const Relocation &Use : Holder->Relocations)
      if (Error Failure = apply(P, *Holder, Use))
        return Failure;
  return Error::success();
}
