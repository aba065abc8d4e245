//===- SBFFrameLowering.cpp - The layout of a stack frame -----------------===//
//
// A caller leaves the arguments that fit no register at r10, r10+8, and so on.
//
// Fixed frames: a call raises r10 by a page, so those arguments lie at the
// bottom of the callee's page, and its objects hang from r10. A function that
// needs more calls into itself, once for each further page. The VM's limit on
// call depth is then the guard that the stack otherwise lacks.
//
// Dynamic frames: the function lowers r10 by the size of its frame. Outgoing
// arguments lie at the bottom, incoming ones just above the top.
//
//===----------------------------------------------------------------------===//

#include "SBFFrameLowering.h"
#include "SBFPasses.h"
#include "SBFSubtarget.h"
#include "llvm/CodeGen/MachineFrameInfo.h"
#include "llvm/CodeGen/MachineInstrBuilder.h"
#include "llvm/CodeGen/RegisterScavenging.h"

using namespace llvm;

static uint64_t getIncomingBytes(const MachineFrameInfo &MFI) {
  int64_t End = 0;
  for (int FI = MFI.getObjectIndexBegin(); FI < 0; ++FI)
    End = std::max(End, MFI.getObjectOffset(FI) + MFI.getObjectSize(FI));
  return End;
}

static uint64_t countPages(uint64_t Bytes) {
  return std::max<uint64_t>(1, divideCeil(Bytes, sbf::vm::PageSize));
}

void SBFFrameLowering::emitPrologue(MachineFunction &MF,
                                    MachineBasicBlock &MBB) const {
  MachineFrameInfo &MFI = MF.getFrameInfo();
  uint64_t Size = MFI.getStackSize();
  uint64_t Pages = countPages(Size + getIncomingBytes(MFI));
  uint64_t Limit = STI.hasFlatStack() ? sbf::vm::StackSize : sbf::vm::PageSize;
  if (Pages * sbf::vm::PageSize > Limit)
    return reportUnsupported(MF.getFunction(),
                             "'" + MF.getName() + "' needs " + Twine(Size) +
                                 " bytes of stack, but a function can have " +
                                 Twine(Limit) + " on SBPF " + STI.getCPU() +
                                 "; split it, or use the heap");

  auto Emit = [&, Start = MBB.begin()](unsigned Opcode) {
    return BuildMI(MBB, Start, DebugLoc(), STI.getInstrInfo()->get(Opcode))
        .setMIFlag(MachineInstr::FrameSetup);
  };
  if (STI.hasDynamicFrames()) {
    Size = alignTo(Size + MF.getInfo<SBFMachineFunctionInfo>()->OutgoingBytes,
                   sbf::vm::DynamicFrameAlignment);
    MFI.setStackSize(Size);
    if (Size)
      Emit(SBF::ADJUST_FRAME).addImm(-Size);
  } else if (Pages > 1) {
    MFI.setStackSize(Pages * sbf::vm::PageSize);
    for (uint64_t Page = 1; Page != Pages; ++Page)
      Emit(SBF::PUSH_FRAME);
  }
  if (Register Frame = STI.getRegisterInfo()->getFrameRegister(MF);
      Frame != SBF::R10)
    Emit(SBF::MOV64rr).addDef(Frame).addReg(SBF::R10);
}

StackOffset SBFFrameLowering::getFrameIndexReference(const MachineFunction &MF,
                                                     int FI,
                                                     Register &FrameReg) const {
  const MachineFrameInfo &MFI = MF.getFrameInfo();
  FrameReg = STI.getRegisterInfo()->getFrameRegister(MF);
  int64_t Offset = MFI.getObjectOffset(FI);
  if (STI.hasDynamicFrames())
    Offset += MFI.getStackSize();
  else if (MFI.isFixedObjectIndex(FI))
    Offset -= countPages(MFI.getStackSize()) * sbf::vm::PageSize;
  return StackOffset::getFixed(Offset);
}

// An access beyond the reach of a 16-bit offset needs a register, and freeing
// one may need a slot.
void SBFFrameLowering::processFunctionBeforeFrameFinalized(
    MachineFunction &MF, RegScavenger *RS) const {
  MachineFrameInfo &MFI = MF.getFrameInfo();
  uint64_t Extent = MFI.estimateStackSize(MF) + getIncomingBytes(MFI) +
                    MF.getInfo<SBFMachineFunctionInfo>()->OutgoingBytes;
  if (!isInt<16>(2 * Extent + sbf::vm::PageSize))
    RS->addScavengingFrameIndex(MFI.CreateSpillStackObject(8, Align(8)));
}

bool SBFFrameLowering::allocateScavengingFrameIndexesNearIncomingSP(
    const MachineFunction &) const {
  return !STI.hasDynamicFrames();
}

// Small objects go nearest to r10, where an offset reaches them.
void SBFFrameLowering::orderFrameObjects(const MachineFunction &MF,
                                         SmallVectorImpl<int> &Objects) const {
  const MachineFrameInfo &MFI = MF.getFrameInfo();
  stable_sort(Objects, [&](int A, int B) {
    return MFI.getObjectSize(A) < MFI.getObjectSize(B);
  });
  if (STI.hasDynamicFrames())
    std::reverse(Objects.begin(), Objects.end());
}
