//===- SBFSimplifyBits.cpp - Removes needless masks and extensions --------===//
//
// Widening every operation to 64 bits leaves an extension wherever the upper
// bits might matter. Most go away here: because the bits are right already,
// because nothing reads them, or because a 32-bit operation sets them.
//
//===----------------------------------------------------------------------===//

#include "SBFBitFacts.h"
#include "SBFPasses.h"
#include "SBFSubtarget.h"
#include "llvm/CodeGen/MachineFunctionPass.h"
#include "llvm/CodeGen/MachineInstrBuilder.h"

using namespace llvm;

namespace {

/// An instruction that passes on some bits of `Source`, and fills the others
/// with zeros or with the highest bit that it keeps.
struct Extension {
  const MachineOperand *Source;
  uint64_t Kept;
  bool IsSigned;
};

class SBFSimplifyBits : public MachineFunctionPass {
public:
  static inline char ID = 0;
  SBFSimplifyBits() : MachineFunctionPass(ID) {}

  void getAnalysisUsage(AnalysisUsage &Usage) const override {
    Usage.setPreservesCFG();
    MachineFunctionPass::getAnalysisUsage(Usage);
  }
  bool runOnMachineFunction(MachineFunction &MF) override;

private:
  std::optional<Extension> matchExtension(const MachineInstr &MI) const;
  void forward(MachineInstr &MI, Register Source);
  void useKnownBits(MachineInstr &MI, const SBFKnownBits &Known);
  void useDemandedBits(MachineInstr &MI, const SBFDemandedBits &Demanded);
  void use32BitOperation(MachineInstr &MI);

  const SBFSubtarget *STI = nullptr;
  MachineRegisterInfo *MRI = nullptr;
};

} // namespace

std::optional<Extension>
SBFSimplifyBits::matchExtension(const MachineInstr &MI) const {
  SBFOperation Op(MI, *STI);
  if (MI.getOpcode() == SBF::MOV32rr)
    return Extension{&MI.getOperand(1), UINT32_MAX, Op.SignExtends};
  if (MI.getNumExplicitDefs() != 1 || MI.getNumOperands() != 3 ||
      !MI.getOperand(2).isImm())
    return std::nullopt;

  int64_t Imm = MI.getOperand(2).getImm();
  if (Op.Kind == SBF::AND64rr)
    return Extension{&MI.getOperand(1), Imm & maxUIntN(Op.Bits), false};
  if (MI.getOpcode() == SBF::ADD32ri && Imm == 0)
    return Extension{&MI.getOperand(1), UINT32_MAX, Op.SignExtends};
  if (MI.getOpcode() == SBF::ARSH64ri) {
    const MachineInstr *Left = MRI->getVRegDef(MI.getOperand(1).getReg());
    if (Left->getOpcode() == SBF::LSH64ri &&
        Left->getOperand(2).getImm() == Imm)
      return Extension{&Left->getOperand(1), UINT64_MAX >> Imm, true};
  }
  return std::nullopt;
}

/// Replaces `MI` by a register with the same value.
void SBFSimplifyBits::forward(MachineInstr &MI, Register Source) {
  Register Result = MI.getOperand(0).getReg();
  MRI->constrainRegClass(Source, MRI->getRegClass(Result));
  MI.eraseFromParent();
  MRI->replaceRegWith(Result, Source);
}

void SBFSimplifyBits::useKnownBits(MachineInstr &MI,
                                   const SBFKnownBits &Known) {
  auto IsWithin = [&](const MachineOperand &Value, uint64_t Mask) {
    return (Known.get(Value).Bits.Zero | Mask).isAllOnes();
  };
  if (MI.isCopy() && MI.getOperand(0).getReg().isVirtual() &&
      MI.getOperand(1).getReg().isVirtual())
    return forward(MI, MI.getOperand(1).getReg());

  if (std::optional<Extension> Ext = matchExtension(MI)) {
    if (Ext->IsSigned
            ? Known.get(*Ext->Source).SignBits > 64u - bit_width(Ext->Kept)
            : IsWithin(*Ext->Source, Ext->Kept))
      forward(MI, Ext->Source->getReg());
  } else if (MI.getOpcode() == SBF::JSET64ri && MI.getOperand(1).isImm() &&
             IsWithin(MI.getOperand(0), MI.getOperand(1).getImm())) {
    // Unlike jset, jne can be reversed.
    MI.setDesc(STI->getInstrInfo()->get(SBF::JNE64ri));
    MI.getOperand(1).setImm(0);
  }
}

void SBFSimplifyBits::useDemandedBits(MachineInstr &MI,
                                      const SBFDemandedBits &Demanded) {
  std::optional<Extension> Ext = matchExtension(MI);
  if (Ext && !(Demanded.get(MI.getOperand(0).getReg()) & ~Ext->Kept))
    forward(MI, Ext->Source->getReg());
}

/// Merges an extension from 32 bits into the operation before it.
void SBFSimplifyBits::use32BitOperation(MachineInstr &MI) {
  std::optional<Extension> Ext = matchExtension(MI);
  if (!Ext || Ext->Kept != UINT32_MAX || Ext->Source->getParent() != &MI ||
      !MRI->hasOneNonDBGUse(Ext->Source->getReg()))
    return;
  MachineInstr &Def = *MRI->getVRegDef(Ext->Source->getReg());
  SBFOperation Op(Def, *STI);
  bool ReadsLowHalvesOnly =
      is_contained({SBF::ADD64rr, SBF::SUB64rr, SBF::MUL64rr, SBF::LMUL64rr,
                    SBF::AND64rr, SBF::OR64rr, SBF::XOR64rr, SBF::NEG64},
                   Op.Kind) ||
      (Def.getOpcode() == SBF::LSH64ri && Def.getOperand(2).getImm() < 32);
  if (Op.Bits != 64 || !ReadsLowHalvesOnly)
    return;

  const MCInstrDesc &Wide = Def.getDesc();
  Def.setDesc(STI->getInstrInfo()->get(SBF::get32BitForm(Def.getOpcode())));
  if (SBFOperation(Def, *STI).SignExtends == Ext->IsSigned)
    forward(MI, Ext->Source->getReg());
  else
    Def.setDesc(Wide);
}

// The steps must not overlap: one removes a mask because another, which the
// second would remove, has cleared the bits.
bool SBFSimplifyBits::runOnMachineFunction(MachineFunction &MF) {
  STI = &MF.getSubtarget<SBFSubtarget>();
  MRI = &MF.getRegInfo();
  auto Visit = [&](auto Step) {
    for (MachineBasicBlock &Block : MF)
      for (MachineInstr &MI : make_early_inc_range(Block))
        Step(MI);
  };
  SBFKnownBits Known(MF);
  Visit([&](MachineInstr &MI) { useKnownBits(MI, Known); });
  SBFDemandedBits Demanded(MF);
  Visit([&](MachineInstr &MI) { useDemandedBits(MI, Demanded); });
  Visit([&](MachineInstr &MI) { use32BitOperation(MI); });
  return true;
}

SBF_DEFINE_PASS(SBFSimplifyBits, "sbf-simplify-bits",
                "SBF removal of masks and extensions")
