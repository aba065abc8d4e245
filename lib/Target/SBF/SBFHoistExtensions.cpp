//===- SBFHoistExtensions.cpp - Extends 32-bit values where it is free ----===//
//
// Every 32-bit operation extends its result one way or the other. So an
// extension can go if the operations that lead to it, through phis too, take
// their 32-bit forms; what still has to be extended must be in colder code.
//
// Only upper halves that nothing reads are changed. That falsifies what was
// known of them, so only facts about bits that are read count here.
//
//===----------------------------------------------------------------------===//

#include "SBFBitFacts.h"
#include "SBFPasses.h"
#include "SBFSubtarget.h"
#include "llvm/CodeGen/MachineBlockFrequencyInfo.h"
#include "llvm/CodeGen/MachineFunctionPass.h"
#include "llvm/CodeGen/MachineInstrBuilder.h"

using namespace llvm;

namespace {

/// What it takes for one value to arrive extended.
struct Plan {
  bool IsSigned;
  SmallSetVector<Register, 8> Values = {};
  SmallVector<std::pair<MachineInstr *, unsigned>> NewOpcodes = {};
  /// Operands that get an extension or a constant of their own.
  SmallVector<MachineOperand *> Repairs = {};
  uint64_t Cost = 0;
};

class Hoister {
public:
  Hoister(MachineFunction &MF, const MachineBlockFrequencyInfo &Frequencies)
      : STI(MF.getSubtarget<SBFSubtarget>()), TII(*STI.getInstrInfo()),
        MRI(MF.getRegInfo()), Frequencies(Frequencies), Known(MF),
        Demanded(MF) {}

  uint64_t getFrequency(const MachineBasicBlock *Block) const {
    return Frequencies.getBlockFreq(Block).getFrequency();
  }
  void hoist(MachineInstr &MI);

private:
  bool isExtended(const MachineOperand &Use, bool IsSigned) const;
  bool suits(const MachineOperand &Use, bool SignExtends, bool IsSigned) const {
    return SignExtends == IsSigned || (Known.get(Use).Bits.Zero[31] &&
                                       Demanded.get(Use.getReg()) >> 31 & 1);
  }
  unsigned getNarrowOpcode(const MachineOperand &Use, bool IsSigned) const;
  void require(MachineOperand &Use, Plan &P) const;
  void repair(MachineOperand &Use, bool IsSigned);

  const SBFSubtarget &STI;
  const SBFInstrInfo &TII;
  MachineRegisterInfo &MRI;
  const MachineBlockFrequencyInfo &Frequencies;
  SBFKnownBits Known;
  SBFDemandedBits Demanded;
  /// Values that earlier plans rely on, and whether they are sign-extended.
  DenseMap<Register, bool> Pinned;
};

struct SBFHoistExtensions : MachineFunctionPass {
  static inline char ID = 0;
  SBFHoistExtensions() : MachineFunctionPass(ID) {}

  void getAnalysisUsage(AnalysisUsage &Usage) const override {
    Usage.addRequired<MachineBlockFrequencyInfoWrapperPass>();
    Usage.setPreservesCFG();
    MachineFunctionPass::getAnalysisUsage(Usage);
  }
  bool runOnMachineFunction(MachineFunction &MF) override;
};

} // namespace

bool Hoister::isExtended(const MachineOperand &Use, bool IsSigned) const {
  if (auto Pin = Pinned.find(Use.getReg()); Pin != Pinned.end())
    return suits(Use, Pin->second, IsSigned);
  const MachineInstr &Def = *MRI.getVRegDef(Use.getReg());
  if (SBFOperation Op(Def.getOpcode(), STI); Op.Bits == 32)
    return suits(Use, Op.SignExtends, IsSigned);
  bool IsStable = Def.mayLoad() || Def.isMoveImmediate() ||
                  SBF::getAccessBits(Def.getOpcode()) < 64 ||
                  Demanded.get(Use.getReg()) == UINT64_MAX;
  SBFKnownBits::Fact Fact = Known.get(Use);
  return IsStable && (IsSigned ? Fact.SignBits > 32
                               : Fact.Bits.countMinLeadingZeros() >= 32);
}

/// An opcode with which the definition would extend its result, or 0.
unsigned Hoister::getNarrowOpcode(const MachineOperand &Use,
                                  bool IsSigned) const {
  const MachineInstr &Def = *MRI.getVRegDef(Use.getReg());
  SBFOperation Op(Def.getOpcode(), STI);
  bool IsShift =
      Def.getOpcode() == SBF::LSH64ri && Def.getOperand(2).getImm() < 32;
  bool ReadsLowHalvesOnly =
      IsShift ||
      is_contained({SBF::ADD64rr, SBF::SUB64rr, SBF::MUL64rr, SBF::LMUL64rr,
                    SBF::AND64rr, SBF::OR64rr, SBF::XOR64rr, SBF::NEG64},
                   Op.Kind);
  if (Op.Bits != 64 || !ReadsLowHalvesOnly)
    return 0;
  unsigned Narrow = SBF::get32BitForm(Def.getOpcode());
  if (suits(Use, SBFOperation(Narrow, STI).SignExtends, IsSigned))
    return Narrow;
  return IsShift && !STI.hasPQR() ? SBF::MUL32ri : 0;
}

void Hoister::require(MachineOperand &Use, Plan &P) const {
  constexpr unsigned MaxValues = 32;
  Register Value = Use.getReg();
  if (P.Values.contains(Value) || isExtended(Use, P.IsSigned))
    return;
  MachineInstr &Def = *MRI.getVRegDef(Value);
  if (!Pinned.contains(Value) && !Hi_32(Demanded.get(Value)) &&
      P.Values.size() + Def.getNumOperands() < MaxValues) {
    if (unsigned Narrow = getNarrowOpcode(Use, P.IsSigned)) {
      P.Values.insert(Value);
      P.NewOpcodes.emplace_back(&Def, Narrow);
      return;
    }
    // A bitwise operation keeps the sign extension of its operands.
    SBFOperation Op(Def.getOpcode(), STI);
    if (Def.isPHI() ||
        (Op.Bits == 64 &&
         is_contained({SBF::AND64rr, SBF::OR64rr, SBF::XOR64rr}, Op.Kind))) {
      P.Values.insert(Value);
      for (MachineOperand &Operand : Def.all_uses())
        require(Operand, P);
      return;
    }
  }
  P.Repairs.push_back(&Use);
  bool IsFree = Use.getParent()->isPHI() &&
                (Def.isImplicitDef() ||
                 (Def.isMoveImmediate() && Def.getOperand(1).isImm()));
  if (!IsFree)
    P.Cost = SaturatingAdd(P.Cost, getFrequency(SBF::getPlaceOfUse(Use)));
}

void Hoister::repair(MachineOperand &Use, bool IsSigned) {
  MachineInstr &User = *Use.getParent();
  MachineBasicBlock &Block = *SBF::getPlaceOfUse(Use);
  Register Extended = MRI.createVirtualRegister(&SBF::GPRRegClass);
  auto Build = [&](unsigned Opcode) {
    return BuildMI(Block, User.isPHI() ? Block.getFirstTerminator() : User,
                   DebugLoc(), TII.get(Opcode), Extended);
  };
  const MachineInstr &Def = *MRI.getVRegDef(Use.getReg());
  unsigned Move = IsSigned ? SBF::MOV64ri : SBF::MOV32ri;
  if (Def.isImplicitDef())
    Build(Move).addImm(0);
  else if (Def.isMoveImmediate() && Def.getOperand(1).isImm())
    Build(Move).addImm(SignExtend64<32>(Def.getOperand(1).getImm()));
  else if (IsSigned == STI.hasExplicitSext())
    Build(SBF::MOV32rr).addUse(Use.getReg());
  else if (IsSigned)
    Build(SBF::ADD32ri).addUse(Use.getReg()).addImm(0);
  else
    Build(SBF::AND32ri).addUse(Use.getReg()).addImm(-1);
  Use.setReg(Extended);
  Pinned[Extended] = IsSigned;
}

void Hoister::hoist(MachineInstr &MI) {
  std::optional<SBFExtension> Extension = SBFExtension::match(MI);
  if (!Extension || Extension->Kept != UINT32_MAX ||
      Extension->Source != &MI.getOperand(1))
    return;
  Plan P{Extension->IsSigned};
  require(MI.getOperand(1), P);
  // mov32 may stand in for a copy that would be needed anyway.
  if (P.Cost >= getFrequency(MI.getParent()) /
                    (MI.getOpcode() == SBF::MOV32rr ? 2 : 1) &&
      !P.Repairs.empty())
    return;

  for (auto [Def, Opcode] : P.NewOpcodes) {
    if (Def->getOpcode() == SBF::LSH64ri && Opcode == SBF::MUL32ri)
      Def->getOperand(2).setImm(
          SignExtend64<32>(1ull << Def->getOperand(2).getImm()));
    Def->setDesc(TII.get(Opcode));
  }
  for (MachineOperand *Use : P.Repairs)
    repair(*Use, P.IsSigned);
  for (Register Value : P.Values)
    Pinned[Value] = P.IsSigned;
  SBF::replaceWithRegister(MI, MI.getOperand(1).getReg());
}

bool SBFHoistExtensions::runOnMachineFunction(MachineFunction &MF) {
  SmallVector<MachineInstr *> Extensions;
  for (MachineBasicBlock &Block : MF)
    for (MachineInstr &MI : Block)
      if (auto Extension = SBFExtension::match(MI);
          Extension && Extension->Kept == UINT32_MAX)
        Extensions.push_back(&MI);
  if (Extensions.empty())
    return false;
  // The hottest get the first choice of how a value is extended.
  Hoister H(MF, getAnalysis<MachineBlockFrequencyInfoWrapperPass>().getMBFI());
  stable_sort(Extensions, [&](MachineInstr *A, MachineInstr *B) {
    return H.getFrequency(A->getParent()) > H.getFrequency(B->getParent());
  });
  for (MachineInstr *MI : Extensions)
    H.hoist(*MI);
  return true;
}

SBF_DEFINE_PASS(SBFHoistExtensions, "sbf-hoist-extensions",
                "SBF hoisting of extensions")
