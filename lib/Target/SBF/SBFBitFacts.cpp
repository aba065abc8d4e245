//===- SBFBitFacts.cpp - What is known about the bits of virtual registers ===//

#include "SBFBitFacts.h"
#include "SBFSubtarget.h"
#include "llvm/ADT/PostOrderIterator.h"
#include <deque>

using namespace llvm;

SBFOperation::SBFOperation(unsigned Opcode, const SBFSubtarget &STI)
    : Kind(Opcode) {
  if (int OnRegisters = SBF::getRegisterForm(Kind); OnRegisters >= 0)
    Kind = OnRegisters;
  if (int Wide = SBF::get64BitForm(Kind); Wide >= 0) {
    Kind = Wide;
    Bits = 32;
    SignExtends =
        STI.hasExplicitSext()
            ? Opcode == SBF::MOV32rr
            : is_contained({SBF::ADD64rr, SBF::SUB64rr, SBF::MUL64rr}, Kind);
  }
}

std::optional<SBFExtension> SBFExtension::match(const MachineInstr &MI) {
  SBFOperation Op(MI.getOpcode(), MI.getMF()->getSubtarget<SBFSubtarget>());
  if (MI.getOpcode() == SBF::MOV32rr)
    return SBFExtension{&MI.getOperand(1), UINT32_MAX, Op.SignExtends};
  if (MI.getNumExplicitDefs() != 1 || MI.getNumOperands() != 3 ||
      !MI.getOperand(2).isImm())
    return std::nullopt;

  int64_t Imm = MI.getOperand(2).getImm();
  if (Op.Kind == SBF::AND64rr)
    return SBFExtension{&MI.getOperand(1), Imm & maxUIntN(Op.Bits), false};
  if (MI.getOpcode() == SBF::ADD32ri && Imm == 0)
    return SBFExtension{&MI.getOperand(1), UINT32_MAX, Op.SignExtends};
  if (MI.getOpcode() == SBF::ARSH64ri) {
    const MachineInstr *Left =
        MI.getMF()->getRegInfo().getVRegDef(MI.getOperand(1).getReg());
    if (Left->getOpcode() == SBF::LSH64ri &&
        Left->getOperand(2).getImm() == Imm)
      return SBFExtension{&Left->getOperand(1), UINT64_MAX >> Imm, true};
  }
  return std::nullopt;
}

static Register getResult(const MachineInstr &MI) {
  if (MI.getDesc().getNumDefs() != 1 || !MI.getOperand(0).getReg().isVirtual())
    return Register();
  return MI.getOperand(0).getReg();
}

//===----------------------------------------------------------------------===//
// Known bits
//===----------------------------------------------------------------------===//

using Fact = SBFKnownBits::Fact;

static Fact makeFact(const KnownBits &Bits, int SignBits = 1) {
  return {Bits, static_cast<unsigned>(
                    std::max<int>(SignBits, Bits.countMinSignBits()))};
}

static Fact meet(const Fact &A, const Fact &B) {
  return {A.Bits.intersectWith(B.Bits), std::min(A.SignBits, B.SignBits)};
}

Fact SBFKnownBits::get(const MachineOperand &Operand) const {
  if (Operand.isImm())
    return makeFact(KnownBits::makeConstant(APInt(64, Operand.getImm())));
  if (Operand.isReg() && Operand.getReg().isVirtual() &&
      Facts.inBounds(Operand.getReg()))
    return Facts[Operand.getReg()].value_or(Fact());
  return {};
}

Fact SBFKnownBits::computePhi(const MachineInstr &Phi) const {
  std::optional<Fact> Result;
  for (const MachineOperand &Incoming : Phi.all_uses())
    if (const std::optional<Fact> &Known = Facts[Incoming.getReg()])
      Result = Result ? meet(*Result, *Known) : *Known;
  return Result.value_or(Fact());
}

Fact SBFKnownBits::computeArithmetic(const MachineInstr &MI,
                                     SBFOperation Op) const {
  // Both operands, and the result, are `Op.Bits` wide.
  auto Read = [&](unsigned Index) {
    Fact Whole = get(MI.getOperand(Index));
    return makeFact(Whole.Bits.trunc(Op.Bits), Whole.SignBits + Op.Bits - 64);
  };
  Fact LHS = Read(1), RHS = Read(MI.getNumExplicitOperands() - 1);
  const KnownBits &A = LHS.Bits, &B = RHS.Bits;
  int Common = std::min(LHS.SignBits, RHS.SignBits);
  KnownBits Count = B & KnownBits::makeConstant(APInt(Op.Bits, Op.Bits - 1));

  switch (Op.Kind) {
  case SBF::MOV64rr:
    return LHS;
  case SBF::ADD64rr:
    return B.isZero() ? LHS : makeFact(KnownBits::add(A, B), Common - 1);
  case SBF::SUB64rr:
    if (MI.getOperand(2).isReg())
      return makeFact(KnownBits::sub(A, B), Common - 1);
    break;
  case SBF::MUL64rr:
  case SBF::LMUL64rr:
    return makeFact(KnownBits::mul(A, B),
                    LHS.SignBits + RHS.SignBits - Op.Bits - 1);
  case SBF::DIV64rr:
  case SBF::UDIV64rr:
    if (!B.isZero())
      return makeFact(KnownBits::udiv(A, B));
    break;
  case SBF::MOD64rr:
  case SBF::UREM64rr:
    if (!B.isZero())
      return makeFact(KnownBits::urem(A, B));
    break;
  case SBF::AND64rr:
    return makeFact(A & B, Common);
  case SBF::OR64rr:
    return makeFact(A | B, Common);
  case SBF::XOR64rr:
    return makeFact(A ^ B, Common);
  case SBF::LSH64rr:
    return makeFact(KnownBits::shl(A, Count),
                    LHS.SignBits - Count.getMaxValue().getZExtValue());
  case SBF::RSH64rr:
    return makeFact(KnownBits::lshr(A, Count));
  case SBF::ARSH64rr:
    return makeFact(
        KnownBits::ashr(A, Count),
        std::min<uint64_t>(Op.Bits,
                           LHS.SignBits + Count.getMinValue().getZExtValue()));
  }
  return {KnownBits(Op.Bits)};
}

Fact SBFKnownBits::compute(const MachineInstr &MI) const {
  if (MI.isPHI())
    return computePhi(MI);
  if (MI.isCopy() || MI.getOpcode() == SBF::LDDW)
    return get(MI.getOperand(1));
  if (unsigned Bits = SBF::getAccessBits(MI.getOpcode()); Bits < 64)
    return makeFact(KnownBits(Bits).zext(64));

  SBFOperation Op(MI.getOpcode(), STI);
  if (SBF::get32BitForm(Op.Kind) < 0)
    return {};
  Fact Result = computeArithmetic(MI, Op);
  if (Op.SignExtends)
    return makeFact(Result.Bits.sext(64), Result.SignBits + 32);
  return Op.Bits == 64 ? Result : makeFact(Result.Bits.zext(64));
}

// Starts from the hope that a loop keeps what holds on entry, and gives up
// facts until the rest are consistent.
SBFKnownBits::SBFKnownBits(const MachineFunction &MF)
    : STI(MF.getSubtarget<SBFSubtarget>()) {
  const MachineRegisterInfo &MRI = MF.getRegInfo();
  Facts.resize(MRI.getNumVirtRegs());
  std::deque<const MachineInstr *> Work;
  for (const MachineBasicBlock *Block :
       ReversePostOrderTraversal<const MachineFunction *>(&MF)) {
    for (const MachineInstr &MI : *Block) {
      if (Register Result = getResult(MI))
        Facts[Result] = compute(MI);
      else
        for (const MachineOperand &Def : MI.all_defs())
          if (Def.getReg().isVirtual())
            Facts[Def.getReg()] = Fact();
      if (MI.isPHI())
        Work.push_back(&MI);
    }
  }

  // A counter would lose one bit a round.
  constexpr unsigned MaxChanges = 6;
  DenseMap<const MachineInstr *, unsigned> Changes;
  DenseSet<const MachineInstr *> Queued(Work.begin(), Work.end());
  for (; !Work.empty(); Work.pop_front()) {
    const MachineInstr *MI = Work.front();
    Queued.erase(MI);
    Register Result = getResult(*MI);
    if (!Result || !Facts[Result])
      continue;
    Fact &Old = *Facts[Result];
    Fact New = meet(Old, compute(*MI));
    if (New.Bits == Old.Bits && New.SignBits == Old.SignBits)
      continue;
    Old = MI->isPHI() && ++Changes[MI] > MaxChanges ? Fact() : New;
    for (const MachineInstr &User : MRI.use_nodbg_instructions(Result))
      if (Queued.insert(&User).second)
        Work.push_back(&User);
  }
}

//===----------------------------------------------------------------------===//
// Demanded bits
//===----------------------------------------------------------------------===//

uint64_t SBFDemandedBits::compute(const MachineInstr &MI,
                                  unsigned Operand) const {
  if (!MI.mayLoad() && (Operand == 0 || !MI.mayStore()))
    if (unsigned Bits = SBF::getAccessBits(MI.getOpcode()); Bits < 64)
      return maxUIntN(Bits);

  SBFOperation Op(MI.getOpcode(), STI);
  uint64_t All = maxUIntN(Op.Bits);
  Register Result = getResult(MI);
  if (!Result)
    return All;
  uint64_t Wanted = Masks[Result] & All;
  if (Op.SignExtends && Hi_32(Masks[Result]))
    Wanted |= 1u << 31;
  if (MI.isCopy() || MI.isPHI())
    return Wanted;

  const MachineOperand &Last = MI.getOperand(MI.getNumExplicitOperands() - 1);
  uint64_t WantedOrBelow = maskTrailingOnes<uint64_t>(bit_width(Wanted));
  switch (Op.Kind) {
  case SBF::AND64rr:
    return Last.isImm() ? Wanted & Last.getImm() : Wanted;
  case SBF::MOV64rr:
  case SBF::OR64rr:
  case SBF::XOR64rr:
    return Wanted;
  case SBF::ADD64rr:
  case SBF::SUB64rr:
  case SBF::MUL64rr:
  case SBF::LMUL64rr:
  case SBF::NEG64:
    return WantedOrBelow;
  case SBF::LSH64rr:
    if (Operand == 2)
      return Op.Bits - 1;
    return Last.isImm() ? Wanted >> Last.getImm() : WantedOrBelow;
  case SBF::RSH64rr:
  case SBF::ARSH64rr:
    if (Operand == 2)
      return Op.Bits - 1;
    if (!Last.isImm())
      return All;
    if (Op.Kind == SBF::ARSH64rr && Wanted > All >> Last.getImm())
      return (Wanted << Last.getImm() & All) | (All ^ All >> 1);
    return Wanted << Last.getImm() & All;
  default:
    return All;
  }
}

SBFDemandedBits::SBFDemandedBits(const MachineFunction &MF)
    : STI(MF.getSubtarget<SBFSubtarget>()) {
  const MachineRegisterInfo &MRI = MF.getRegInfo();
  Masks.resize(MRI.getNumVirtRegs());
  SetVector<const MachineInstr *> Work;
  for (const MachineBasicBlock &Block : MF)
    for (const MachineInstr &MI : Block)
      if (!MI.isDebugInstr())
        Work.insert(&MI);
  while (!Work.empty()) {
    const MachineInstr *MI = Work.pop_back_val();
    for (const MachineOperand &Use : MI->all_uses()) {
      if (!Use.getReg().isVirtual())
        continue;
      uint64_t &Mask = Masks[Use.getReg()];
      uint64_t Added = compute(*MI, Use.getOperandNo()) & ~Mask;
      Mask |= Added;
      if (const MachineInstr *Def = MRI.getVRegDef(Use.getReg()); Def && Added)
        Work.insert(Def);
    }
  }
}
