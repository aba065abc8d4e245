//===- SBFSimplifyBits.cpp - Removes needless masks and extensions --------===//
//
// Widening every operation to 64 bits leaves an extension wherever the upper
// bits might matter. Most go away here: because the bits are right already, or
// because nothing reads them. SBFHoistExtensions takes on the rest.
//
//===----------------------------------------------------------------------===//

#include "SBFBitFacts.h"
#include "SBFPasses.h"
#include "SBFSubtarget.h"
#include "llvm/CodeGen/MachineFunctionPass.h"
#include "llvm/CodeGen/MachineInstrBuilder.h"

using namespace llvm;

namespace {

struct SBFSimplifyBits : MachineFunctionPass {
  static inline char ID = 0;
  SBFSimplifyBits() : MachineFunctionPass(ID) {}

  void getAnalysisUsage(AnalysisUsage &Usage) const override {
    Usage.setPreservesCFG();
    MachineFunctionPass::getAnalysisUsage(Usage);
  }
  bool runOnMachineFunction(MachineFunction &MF) override;
};

} // namespace

static void useKnownBits(MachineInstr &MI, const SBFKnownBits &Known) {
  auto IsWithin = [&](const MachineOperand &Value, uint64_t Mask) {
    return (Known.get(Value).Bits.Zero | Mask).isAllOnes();
  };
  if (MI.isCopy() && MI.getOperand(0).getReg().isVirtual() &&
      MI.getOperand(1).getReg().isVirtual())
    return SBF::replaceWithRegister(MI, MI.getOperand(1).getReg());

  if (std::optional<SBFExtension> Ext = SBFExtension::match(MI)) {
    if (Ext->IsSigned
            ? Known.get(*Ext->Source).SignBits > 64u - bit_width(Ext->Kept)
            : IsWithin(*Ext->Source, Ext->Kept))
      SBF::replaceWithRegister(MI, Ext->Source->getReg());
  } else if (MI.getOpcode() == SBF::JSET64ri && MI.getOperand(1).isImm() &&
             IsWithin(MI.getOperand(0), MI.getOperand(1).getImm())) {
    // Unlike jset, jne can be reversed.
    MI.setDesc(MI.getMF()->getSubtarget().getInstrInfo()->get(SBF::JNE64ri));
    MI.getOperand(1).setImm(0);
  }
}

static void useDemandedBits(MachineInstr &MI, const SBFDemandedBits &Demanded) {
  std::optional<SBFExtension> Ext = SBFExtension::match(MI);
  if (Ext && !(Demanded.get(MI.getOperand(0).getReg()) & ~Ext->Kept))
    SBF::replaceWithRegister(MI, Ext->Source->getReg());
}

// The steps must not overlap: one removes a mask because another, which the
// second would remove, has cleared the bits.
bool SBFSimplifyBits::runOnMachineFunction(MachineFunction &MF) {
  auto Visit = [&](auto Step) {
    for (MachineBasicBlock &Block : MF)
      for (MachineInstr &MI : make_early_inc_range(Block))
        Step(MI);
  };
  SBFKnownBits Known(MF);
  Visit([&](MachineInstr &MI) { useKnownBits(MI, Known); });
  SBFDemandedBits Demanded(MF);
  Visit([&](MachineInstr &MI) { useDemandedBits(MI, Demanded); });
  return true;
}

SBF_DEFINE_PASS(SBFSimplifyBits, "sbf-simplify-bits",
                "SBF removal of masks and extensions")
