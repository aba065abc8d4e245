//===- VerifyCode.cpp - Check the code as the loader will -----------------===//
//
// Whatever the VM's verifier refuses is refused here, with its place. So is
// what the chain finds only on running it: an unknown syscall, or a jump or a
// call that leaves its section with no relocation to say where it goes.
//
//===----------------------------------------------------------------------===//

#include "Linker/Program.h"
#include "Linker/Verifier.h"

#include "llvm/BinaryFormat/ELF.h"

using namespace llvm;
using namespace sbf;
using namespace sbf::linker;

static std::string checkCall(const Version &Arch, ArrayRef<Slot> Code,
                             size_t Index) {
  const Slot &Instruction = Code[Index];
  if (!Arch.StaticSyscalls || Instruction.getSource() == CallsFunction)
    return Verifier::checkTarget(Code, Index, Instruction.Immediate);
  if (Instruction.getSource() != CallsSyscall)
    return "the source field of a call must be 0 or 1";
  uint32_t Hash = Instruction.Immediate;
  if (const Syscall *Known = lookupSyscall(Hash); Known && Known->Live)
    return "";
  return formatv("no syscall on mainnet has the hash {0:x}", Hash);
}

static Error verifyChunk(const Program &P, const Verifier &Rules,
                         const Chunk &Function) {
  // Start-up code runs on into the entry point's first slot.
  size_t Count = Function.Size / SlotSize;
  ArrayRef Code(
      reinterpret_cast<const Slot *>(&P.Image[P.getFileOffset(Function)]),
      Count + (&Function == P.Startup));
  DenseSet<size_t> RelocatedCalls;
  for (const Relocation &Use : Function.Relocations)
    if (Use.Type == ELF::R_BPF_64_32)
      RelocatedCalls.insert(Use.Offset / SlotSize);

  for (size_t Index = 0; Index < Count; ++Index) {
    Form Kind = Rules.getForm(Code[Index]);
    bool Relocated = RelocatedCalls.contains(Index);
    std::string Fault = Rules.check(Code, Index);
    if (Fault.empty() && Function.ForLinux)
      Fault = Rules.checkLinuxMeaning(Code[Index], Relocated);
    if (Fault.empty() && Kind == Form::DirectCall && !Relocated)
      Fault = checkCall(P.Arch, Code, Index);
    if (!Fault.empty())
      return failAt(Function.Name, "invalid instruction at {0}: {1}{2}",
                    Function.describe(Index * SlotSize), Fault,
                    Function.ForLinux ? "; compile the source with sbf, or for "
                                        "BPF with -mcpu=v2"
                                      : "");
    Index += Kind == Form::Wide;
  }
  return Error::success();
}

Error linker::verifyCode(Program &P) {
  Verifier Rules(P.Arch);
  for (const Chunk *Function : P.Functions)
    if (Error Failure = verifyChunk(P, Rules, *Function))
      return Failure;
  return Error::success();
}
