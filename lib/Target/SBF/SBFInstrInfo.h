//===- SBFInstrInfo.h - What generic passes ask about instructions --------===//

#ifndef SBF_LIB_TARGET_SBF_SBFINSTRINFO_H
#define SBF_LIB_TARGET_SBF_SBFINSTRINFO_H

#include "SBFRegisterInfo.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/IR/InstrTypes.h"

#define GET_INSTRINFO_HEADER
#include "SBFGenInstrInfo.inc"

namespace sbf {
struct Syscall;
} // namespace sbf

namespace llvm {

class SBFSubtarget;

namespace SBF {

/// The 64-bit jump on two registers that is taken when `Predicate` holds.
unsigned getJumpOpcode(CmpInst::Predicate Predicate);

/// How many low bits the instruction loads, stores or reverses; otherwise 64.
unsigned getAccessBits(unsigned Opcode);

/// Whether this is the base of a load or a store. The offset comes next.
bool isBaseOfAccess(const MachineOperand &Operand);

/// Erases `MI`, in SSA form, in favour of a register with the same value.
void replaceWithRegister(MachineInstr &MI, Register Source);

/// The reverse of getJumpOpcode.
CmpInst::Predicate getPredicate(unsigned Opcode);

/// Whether control can run off the end of the block into the next.
bool fallsThrough(const MachineBasicBlock &Block);

/// The block in which the value is needed: for a phi, the one it comes from.
MachineBasicBlock *getPlaceOfUse(MachineOperand &Use);

/// Whether moving `MI` towards its users, in SSA form, is likely to free a
/// register: it reads none, or only one that many others read.
bool isCheapToDelay(const MachineInstr &MI);

/// The syscall that `MI` makes, or null.
const sbf::Syscall *getSyscall(const MachineInstr &MI);

/// Whether this is the function that the VM starts.
inline bool isEntrypoint(const Function &F) {
  return F.getName() == "entrypoint" && !F.hasLocalLinkage();
}

} // namespace SBF

/// A branch condition is the jump's opcode followed by its two operands.
class SBFInstrInfo : public SBFGenInstrInfo {
public:
  explicit SBFInstrInfo(const SBFSubtarget &STI);

  const SBFRegisterInfo &getRegisterInfo() const { return RegisterInfo; }

  void copyPhysReg(MachineBasicBlock &MBB, MachineBasicBlock::iterator MI,
                   const DebugLoc &DL, Register Dst, Register Src, bool KillSrc,
                   bool RenamableDst, bool RenamableSrc) const override;
  void storeRegToStackSlot(MachineBasicBlock &MBB,
                           MachineBasicBlock::iterator MI, Register Src,
                           bool IsKill, int FI, const TargetRegisterClass *,
                           Register, MachineInstr::MIFlag Flags) const override;
  void loadRegFromStackSlot(MachineBasicBlock &MBB,
                            MachineBasicBlock::iterator MI, Register Dst,
                            int FI, const TargetRegisterClass *, Register,
                            unsigned,
                            MachineInstr::MIFlag Flags) const override;
  Register isLoadFromStackSlot(const MachineInstr &MI, int &FI) const override;
  Register isStoreToStackSlot(const MachineInstr &MI, int &FI) const override;
  MachineInstr *foldMemoryOperandImpl(MachineFunction &MF, MachineInstr &MI,
                                      ArrayRef<unsigned> Operands,
                                      MachineBasicBlock::iterator InsertPt,
                                      int FI, LiveIntervals *,
                                      VirtRegMap *) const override;

  bool findCommutedOpIndices(const MachineInstr &MI, unsigned &First,
                             unsigned &Second) const override;

  bool analyzeBranch(MachineBasicBlock &MBB, MachineBasicBlock *&TBB,
                     MachineBasicBlock *&FBB,
                     SmallVectorImpl<MachineOperand> &Cond,
                     bool AllowModify) const override;
  unsigned removeBranch(MachineBasicBlock &MBB,
                        int *BytesRemoved = nullptr) const override;
  unsigned insertBranch(MachineBasicBlock &MBB, MachineBasicBlock *TBB,
                        MachineBasicBlock *FBB, ArrayRef<MachineOperand> Cond,
                        const DebugLoc &DL,
                        int *BytesAdded = nullptr) const override;
  bool
  reverseBranchCondition(SmallVectorImpl<MachineOperand> &Cond) const override;
  MachineBasicBlock *getBranchDestBlock(const MachineInstr &MI) const override;

  unsigned getInstSizeInBytes(const MachineInstr &MI) const override;
  unsigned getTailMergeSize(const MachineFunction &MF) const override;

private:
  std::optional<DestSourcePair>
  isCopyInstrImpl(const MachineInstr &MI) const override;

  SBFRegisterInfo RegisterInfo;
};

} // namespace llvm

#endif // SBF_LIB_TARGET_SBF_SBFINSTRINFO_H
