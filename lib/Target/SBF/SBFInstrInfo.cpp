//===- SBFInstrInfo.cpp - What generic passes ask about instructions ------===//

#include "SBFInstrInfo.h"
#include "Platform/Syscalls.h"
#include "SBFSubtarget.h"
#include "llvm/CodeGen/MachineFrameInfo.h"
#include "llvm/CodeGen/MachineInstrBuilder.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

#define GET_INSTRINFO_CTOR_DTOR
#include "SBFGenInstrInfo.inc"

static constexpr std::pair<CmpInst::Predicate, unsigned> Jumps[] = {
    {CmpInst::ICMP_EQ, SBF::JEQ64rr},   {CmpInst::ICMP_NE, SBF::JNE64rr},
    {CmpInst::ICMP_UGT, SBF::JGT64rr},  {CmpInst::ICMP_UGE, SBF::JGE64rr},
    {CmpInst::ICMP_ULT, SBF::JLT64rr},  {CmpInst::ICMP_ULE, SBF::JLE64rr},
    {CmpInst::ICMP_SGT, SBF::JSGT64rr}, {CmpInst::ICMP_SGE, SBF::JSGE64rr},
    {CmpInst::ICMP_SLT, SBF::JSLT64rr}, {CmpInst::ICMP_SLE, SBF::JSLE64rr}};

unsigned SBF::getJumpOpcode(CmpInst::Predicate Predicate) {
  return find_if(Jumps, [&](auto Jump) { return Jump.first == Predicate; })
      ->second;
}

unsigned SBF::getAccessBits(unsigned Opcode) {
  switch (Opcode) {
  case SBF::LDXB:
  case SBF::STB:
  case SBF::STXB:
    return 8;
  case SBF::LDXH:
  case SBF::STH:
  case SBF::STXH:
  case SBF::BE16:
    return 16;
  case SBF::LDXW:
  case SBF::STW:
  case SBF::STXW:
  case SBF::BE32:
    return 32;
  default:
    return 64;
  }
}

bool SBF::isBaseOfAccess(const MachineOperand &Operand) {
  return Operand.getOperandNo() == 1 &&
         SBF::getMovedForm(Operand.getParent()->getOpcode()) >= 0;
}

void SBF::replaceWithRegister(MachineInstr &MI, Register Source) {
  MachineRegisterInfo &MRI = MI.getMF()->getRegInfo();
  Register Result = MI.getOperand(0).getReg();
  MRI.constrainRegClass(Source, MRI.getRegClass(Result));
  MI.eraseFromParent();
  MRI.replaceRegWith(Result, Source);
}

CmpInst::Predicate SBF::getPredicate(unsigned Opcode) {
  return find_if(Jumps, [&](auto Jump) { return Jump.second == Opcode; })
      ->first;
}

bool SBF::fallsThrough(const MachineBasicBlock &Block) {
  auto Last = Block.getLastNonDebugInstr();
  return !Block.succ_empty() && (Last == Block.end() || !Last->isBarrier());
}

MachineBasicBlock *SBF::getPlaceOfUse(MachineOperand &Use) {
  MachineInstr &User = *Use.getParent();
  return User.isPHI() ? User.getOperand(Use.getOperandNo() + 1).getMBB()
                      : User.getParent();
}

bool SBF::isCheapToDelay(const MachineInstr &MI) {
  constexpr unsigned FewUsers = 4;
  if (MI.getOpcode() != SBF::ADD64ri)
    return MI.isMoveImmediate() || MI.getOpcode() == SBF::FRAME_ADDRESS;
  return !MI.getMF()->getRegInfo().hasAtMostUserInstrs(
      MI.getOperand(1).getReg(), FewUsers);
}

const sbf::Syscall *SBF::getSyscall(const MachineInstr &MI) {
  if (MI.getOpcode() != SBF::SYSCALL)
    return nullptr;
  return sbf::lookupSyscall(MI.getOperand(0).getGlobal()->getName());
}

SBFInstrInfo::SBFInstrInfo(const SBFSubtarget &STI)
    : SBFGenInstrInfo(STI, RegisterInfo) {}

//===----------------------------------------------------------------------===//
// Copies and spills
//===----------------------------------------------------------------------===//

void SBFInstrInfo::copyPhysReg(MachineBasicBlock &MBB,
                               MachineBasicBlock::iterator MI,
                               const DebugLoc &DL, Register Dst, Register Src,
                               bool KillSrc, bool RenamableDst,
                               bool RenamableSrc) const {
  BuildMI(MBB, MI, DL, get(SBF::MOV64rr))
      .addDef(Dst, getRenamableRegState(RenamableDst))
      .addReg(Src,
              getKillRegState(KillSrc) | getRenamableRegState(RenamableSrc));
}

std::optional<DestSourcePair>
SBFInstrInfo::isCopyInstrImpl(const MachineInstr &MI) const {
  if (MI.isMoveReg())
    return DestSourcePair(MI.getOperand(0), MI.getOperand(1));
  return std::nullopt;
}

// SBFSchedule has ordered the operands; the two-address pass must not guess
// again.
bool SBFInstrInfo::findCommutedOpIndices(const MachineInstr &MI,
                                         unsigned &First,
                                         unsigned &Second) const {
  return MI.isCommutable() &&
         (MI.getMF()->getRegInfo().isSSA() ||
          MI.getOperand(0).getReg() == MI.getOperand(1).getReg()) &&
         TargetInstrInfo::findCommutedOpIndices(MI, First, Second);
}

static void addSlot(MachineInstrBuilder Access, int FI,
                    MachineMemOperand::Flags Kind) {
  MachineFunction &MF = *Access->getMF();
  Access.addFrameIndex(FI).addImm(0).addMemOperand(MF.getMachineMemOperand(
      MachinePointerInfo::getFixedStack(MF, FI), Kind, 8, Align(8)));
}

void SBFInstrInfo::storeRegToStackSlot(MachineBasicBlock &MBB,
                                       MachineBasicBlock::iterator MI,
                                       Register Src, bool IsKill, int FI,
                                       const TargetRegisterClass *, Register,
                                       MachineInstr::MIFlag Flags) const {
  addSlot(BuildMI(MBB, MI, DebugLoc(), get(SBF::STXDW))
              .addReg(Src, getKillRegState(IsKill))
              .setMIFlag(Flags),
          FI, MachineMemOperand::MOStore);
}

void SBFInstrInfo::loadRegFromStackSlot(MachineBasicBlock &MBB,
                                        MachineBasicBlock::iterator MI,
                                        Register Dst, int FI,
                                        const TargetRegisterClass *, Register,
                                        unsigned,
                                        MachineInstr::MIFlag Flags) const {
  addSlot(BuildMI(MBB, MI, DebugLoc(), get(SBF::LDXDW), Dst).setMIFlag(Flags),
          FI, MachineMemOperand::MOLoad);
}

static Register getSlotAccess(const MachineInstr &MI, unsigned Opcode,
                              int &FI) {
  if (MI.getOpcode() != Opcode || !MI.getOperand(1).isFI() ||
      MI.getOperand(2).getImm() != 0)
    return Register();
  FI = MI.getOperand(1).getIndex();
  return MI.getOperand(0).getReg();
}

Register SBFInstrInfo::isLoadFromStackSlot(const MachineInstr &MI,
                                           int &FI) const {
  return getSlotAccess(MI, SBF::LDXDW, FI);
}

Register SBFInstrInfo::isStoreToStackSlot(const MachineInstr &MI,
                                          int &FI) const {
  return getSlotAccess(MI, SBF::STXDW, FI);
}

// A constant is spilled without a register, and a reload extends for nothing.
MachineInstr *SBFInstrInfo::foldMemoryOperandImpl(
    MachineFunction &MF, MachineInstr &MI, ArrayRef<unsigned> Operands,
    MachineBasicBlock::iterator InsertPt, int FI, LiveIntervals *,
    VirtRegMap *) const {
  auto Replace = [&](unsigned Opcode, unsigned Kept) -> MachineInstr * {
    return BuildMI(*MI.getParent(), InsertPt, MI.getDebugLoc(), get(Opcode))
        .add(MI.getOperand(Kept))
        .addFrameIndex(FI)
        .addImm(0);
  };
  if (Operands.size() != 1)
    return nullptr;
  if (MI.getOpcode() == SBF::MOV64ri)
    return Replace(SBF::STDW, 1);
  if (MI.getOpcode() == SBF::MOV32rr && Operands[0] == 1 &&
      !MF.getSubtarget<SBFSubtarget>().hasExplicitSext())
    return Replace(SBF::LDXW, 0);
  return nullptr;
}

//===----------------------------------------------------------------------===//
// Branches
//===----------------------------------------------------------------------===//

MachineBasicBlock *
SBFInstrInfo::getBranchDestBlock(const MachineInstr &MI) const {
  return MI.getOperand(MI.getOpcode() == SBF::JA ? 0 : 2).getMBB();
}

bool SBFInstrInfo::analyzeBranch(MachineBasicBlock &MBB,
                                 MachineBasicBlock *&TBB,
                                 MachineBasicBlock *&FBB,
                                 SmallVectorImpl<MachineOperand> &Cond,
                                 bool) const {
  TBB = FBB = nullptr;
  Cond.clear();
  for (MachineInstr &MI : MBB.terminators()) {
    if (MI.isDebugInstr())
      continue;
    if (!MI.isBranch() || MI.isPreISelOpcode() || FBB)
      return true;
    if (!TBB) {
      TBB = getBranchDestBlock(MI);
      if (MI.isConditionalBranch())
        Cond.append({MachineOperand::CreateImm(MI.getOpcode()),
                     MI.getOperand(0), MI.getOperand(1)});
    } else if (!Cond.empty() && MI.isUnconditionalBranch()) {
      FBB = getBranchDestBlock(MI);
    } else {
      return true;
    }
  }
  return false;
}

unsigned SBFInstrInfo::removeBranch(MachineBasicBlock &MBB,
                                    int *BytesRemoved) const {
  unsigned Count = 0;
  for (MachineInstr &MI : make_early_inc_range(MBB.terminators())) {
    if (MI.isBranch()) {
      MI.eraseFromParent();
      ++Count;
    }
  }
  if (BytesRemoved)
    *BytesRemoved = Count * SBF::SlotSize;
  return Count;
}

unsigned SBFInstrInfo::insertBranch(MachineBasicBlock &MBB,
                                    MachineBasicBlock *TBB,
                                    MachineBasicBlock *FBB,
                                    ArrayRef<MachineOperand> Cond,
                                    const DebugLoc &DL, int *BytesAdded) const {
  if (Cond.empty())
    BuildMI(&MBB, DL, get(SBF::JA)).addMBB(TBB);
  else
    BuildMI(&MBB, DL, get(Cond[0].getImm())).add(Cond.drop_front()).addMBB(TBB);
  if (FBB)
    BuildMI(&MBB, DL, get(SBF::JA)).addMBB(FBB);
  unsigned Count = FBB ? 2 : 1;
  if (BytesAdded)
    *BytesAdded = Count * SBF::SlotSize;
  return Count;
}

// `jset` has no opposite.
bool SBFInstrInfo::reverseBranchCondition(
    SmallVectorImpl<MachineOperand> &Cond) const {
  auto GetForms = [](unsigned Wide) -> std::array<int, 4> {
    int Narrow = SBF::get32BitForm(Wide);
    return {static_cast<int>(Wide), SBF::getImmediateForm(Wide), Narrow,
            SBF::getImmediateForm(Narrow)};
  };
  for (auto [Predicate, Opcode] : Jumps) {
    for (auto [Index, Form] : enumerate(GetForms(Opcode))) {
      if (Form != Cond[0].getImm())
        continue;
      Cond[0].setImm(GetForms(
          SBF::getJumpOpcode(CmpInst::getInversePredicate(Predicate)))[Index]);
      return false;
    }
  }
  return true;
}

//===----------------------------------------------------------------------===//
// Sizes
//===----------------------------------------------------------------------===//

unsigned SBFInstrInfo::getInstSizeInBytes(const MachineInstr &MI) const {
  if (MI.isInlineAsm())
    return getInlineAsmLength(MI.getOperand(0).getSymbolName(),
                              *MI.getMF()->getTarget().getMCAsmInfo());
  return MI.isMetaInstruction() ? 0 : MI.getDesc().getSize();
}

// Sharing a tail costs one of its paths a jump. The merges that need no new
// jump are made whatever this says.
unsigned SBFInstrInfo::getTailMergeSize(const MachineFunction &MF) const {
  return MF.getFunction().hasOptSize() ? 2 : 1000;
}
