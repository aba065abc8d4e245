//===- SBFLegalizerInfo.cpp - Which generic operations are legal ----------===//
//
// Expects: nothing wider than 64 bits, no select, and no comparison but those
// that a branch tests. Leaves: s64 and p0 only.
//
//===----------------------------------------------------------------------===//

#include "GISel/SBFLegalizerInfo.h"
#include "SBFSubtarget.h"
#include "llvm/CodeGen/GlobalISel/GenericMachineInstrs.h"
#include "llvm/CodeGen/GlobalISel/LegalizerHelper.h"
#include "llvm/CodeGen/GlobalISel/MachineIRBuilder.h"

using namespace llvm;
using namespace TargetOpcode;

static constexpr LLT S8 = LLT::scalar(8), S16 = LLT::scalar(16),
                     S32 = LLT::scalar(32), S64 = LLT::scalar(64),
                     P0 = LLT::pointer(0, 64);

SBFLegalizerInfo::SBFLegalizerInfo(const SBFSubtarget &STI) : STI(STI) {
  using namespace LegalityPredicates;

  getActionDefinitionsBuilder({G_IMPLICIT_DEF, G_CONSTANT, G_PHI, G_FREEZE})
      .legalFor({S64, P0})
      .minScalar(0, S64);
  getActionDefinitionsBuilder({G_ADD, G_SUB, G_MUL, G_AND, G_OR, G_XOR})
      .legalFor({S64})
      .minScalar(0, S64);
  getActionDefinitionsBuilder(G_SHL)
      .legalFor({{S64, S64}})
      .minScalar(1, S64)
      .minScalar(0, S64);
  getActionDefinitionsBuilder({G_LSHR, G_ASHR})
      .legalFor({{S64, S64}})
      .customIf(typeIs(0, S32))
      .minScalar(1, S64)
      .minScalar(0, S64);
  getActionDefinitionsBuilder({G_UDIV, G_UREM})
      .legalFor({S64})
      .customFor({S32})
      .minScalar(0, S64);
  if (STI.hasPQR()) {
    getActionDefinitionsBuilder({G_SDIV, G_SREM})
        .legalFor({S64})
        .customFor({S32})
        .minScalar(0, S64);
    getActionDefinitionsBuilder({G_UMULH, G_SMULH}).legalFor({S64});
  }
  getActionDefinitionsBuilder(G_BSWAP)
      .legalFor({S64})
      .customFor({S16, S32})
      .minScalar(0, S64);

  // G_ANYEXT, G_ZEXT, G_SEXT and G_TRUNC all cancel out, or become masks and
  // these.
  getActionDefinitionsBuilder(G_SEXT_INREG).custom();

  getActionDefinitionsBuilder({G_FRAME_INDEX, G_GLOBAL_VALUE}).legalFor({P0});
  getActionDefinitionsBuilder(G_PTR_ADD)
      .legalFor({{P0, S64}})
      .minScalar(1, S64);
  getActionDefinitionsBuilder(G_PTRTOINT)
      .legalFor({{S64, P0}})
      .minScalar(0, S64);
  getActionDefinitionsBuilder(G_INTTOPTR)
      .legalFor({{P0, S64}})
      .minScalar(1, S64);

  // Any alignment will do.
  auto IsWord = [](const LegalityQuery &Query) {
    return Query.MMODescrs[0].MemoryTy.getSizeInBits() == 64;
  };
  auto IsPart = [](const LegalityQuery &Query) {
    return Query.Types[0] == S64 &&
           is_contained({S8, S16, S32}, Query.MMODescrs[0].MemoryTy);
  };
  getActionDefinitionsBuilder(G_LOAD)
      .legalIf(IsWord)
      .customIf(IsPart)
      .minScalar(0, S64)
      .lower();
  getActionDefinitionsBuilder(G_ZEXTLOAD)
      .legalIf(IsPart)
      .minScalar(0, S64)
      .lower();
  getActionDefinitionsBuilder(G_STORE)
      .legalIf(IsWord)
      .legalIf(IsPart)
      .minScalar(0, S64)
      .lower();

  getActionDefinitionsBuilder(G_BRCOND).custom();
  // SBFLowerAllocas says what the last two mean here.
  getActionDefinitionsBuilder({G_BR, G_TRAP, G_STACKSAVE, G_STACKRESTORE})
      .alwaysLegal();

  getLegacyLegalizerInfo().computeTables();
}

// Small values are mostly used zero-extended. From 32 bits up, what counts is
// that a negative constant still fits an immediate.
unsigned SBFLegalizerInfo::getExtOpcodeForWideningConstant(LLT Ty) const {
  return Ty.getSizeInBits() < 32 ? G_ZEXT : G_SEXT;
}

static unsigned getNarrowOpcode(unsigned Opcode, LLT Ty) {
  switch (Opcode) {
  case G_LSHR:
    return SBF::G_LSHR32;
  case G_ASHR:
    return SBF::G_ASHR32;
  case G_UDIV:
    return SBF::G_UDIV32;
  case G_UREM:
    return SBF::G_UREM32;
  case G_SDIV:
    return SBF::G_SDIV32;
  case G_SREM:
    return SBF::G_SREM32;
  default:
    return Ty == S16 ? SBF::G_BSWAP16 : SBF::G_BSWAP32;
  }
}

static void legalizeNarrowOperation(MachineIRBuilder &B, MachineInstr &MI) {
  auto [Result, Ty] = std::pair(MI.getOperand(0).getReg(),
                                B.getMRI()->getType(MI.getOperand(0).getReg()));
  SmallVector<SrcOp, 2> Sources;
  for (const MachineOperand &Source : MI.uses()) {
    // Only the count of a shift can have another width than the result.
    bool IsShort = B.getMRI()->getType(Source.getReg()).getSizeInBits() < 8;
    Sources.push_back(
        B.buildExtOrTrunc(IsShort ? G_ZEXT : G_ANYEXT, S64, Source.getReg()));
  }
  B.buildTrunc(Result, B.buildInstr(getNarrowOpcode(MI.getOpcode(), Ty), {S64},
                                    Sources));
}

/// Merges a branch with its comparison, which then dies.
static void legalizeBranch(MachineIRBuilder &B, MachineInstr &MI,
                           bool HasJump32) {
  MachineRegisterInfo &MRI = *B.getMRI();
  Register LHS = MI.getOperand(0).getReg(), RHS;
  CmpInst::Predicate Predicate = CmpInst::ICMP_NE;
  if (auto *Compare = getOpcodeDef<GICmp>(LHS, MRI)) {
    LHS = Compare->getLHSReg();
    RHS = Compare->getRHSReg();
    Predicate = Compare->getCond();
  } else {
    RHS = B.buildConstant(MRI.getType(LHS), 0).getReg(0);
  }

  LLT Ty = MRI.getType(LHS);
  unsigned Bits = Ty == S32 && HasJump32 ? 32 : 64;
  // Sign extension keeps every order, and a negative constant an immediate.
  std::optional<APInt> Constant = getIConstantVRegVal(RHS, MRI);
  bool SignExtend = CmpInst::isSigned(Predicate) ||
                    (Ty == S32 && Constant && Constant->isNegative());
  auto Widen = [&](Register Reg) -> Register {
    if (Ty == S64)
      return Reg;
    if (Ty.isPointer())
      return B.buildPtrToInt(S64, Reg).getReg(0);
    if (Bits == 32)
      return B.buildAnyExt(S64, Reg).getReg(0);
    if (std::optional<APInt> Value = getIConstantVRegVal(Reg, MRI))
      return B
          .buildConstant(S64, SignExtend ? Value->sext(64) : Value->zext(64))
          .getReg(0);
    return B.buildInstr(SignExtend ? G_SEXT : G_ZEXT, {S64}, {Reg}).getReg(0);
  };
  LHS = Widen(LHS);
  RHS = Widen(RHS);
  B.buildInstr(SBF::G_BRCMP)
      .addUse(LHS)
      .addUse(RHS)
      .add(MI.getOperand(1))
      .addPredicate(Predicate)
      .addImm(Bits);
}

bool SBFLegalizerInfo::legalizeCustom(LegalizerHelper &Helper, MachineInstr &MI,
                                      LostDebugLocObserver &) const {
  MachineIRBuilder &B = Helper.MIRBuilder;
  Register First = MI.getOperand(0).getReg();
  switch (MI.getOpcode()) {
  case G_SEXT_INREG:
    if (B.getMRI()->getType(First) == S64 && MI.getOperand(2).getImm() == 32)
      return true;
    if (B.getMRI()->getType(First) != S64)
      return Helper.widenScalar(MI, 0, S64) == LegalizerHelper::Legalized;
    return Helper.lower(MI, 0, S64) == LegalizerHelper::Legalized;
  case G_LOAD:
    B.buildLoadInstr(G_ZEXTLOAD, First, MI.getOperand(1).getReg(),
                     cast<GLoad>(MI).getMMO());
    break;
  case G_BRCOND:
    legalizeBranch(B, MI, STI.hasJump32());
    break;
  default:
    legalizeNarrowOperation(B, MI);
  }
  MI.eraseFromParent();
  return true;
}
