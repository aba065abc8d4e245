//===- SBFInstructionSelector.cpp - Selects instructions ------------------===//
//
// SBFInstrPatterns.td does most of the work. This adds its complex operands,
// and the operations that a pattern cannot state.
//
//===----------------------------------------------------------------------===//

#include "Platform/VM.h"
#include "SBFPasses.h"
#include "SBFSubtarget.h"
#include "llvm/CodeGen/GlobalISel/GIMatchTableExecutorImpl.h"
#include "llvm/CodeGen/GlobalISel/InstructionSelector.h"
#include "llvm/CodeGen/GlobalISel/MachineIRBuilder.h"
#include "llvm/CodeGen/MachineFrameInfo.h"
#include "llvm/IR/GlobalVariable.h"

#define DEBUG_TYPE "sbf-isel"

using namespace llvm;
using namespace TargetOpcode;

namespace {

#define GET_GLOBALISEL_PREDICATE_BITSET
#include "SBFGenGlobalISel.inc"
#undef GET_GLOBALISEL_PREDICATE_BITSET

/// A value seen as the result of `Base` plus a constant.
struct Sum {
  MachineInstr *Base;
  int64_t Offset;
};

using Renderers =
    std::optional<SmallVector<std::function<void(MachineInstrBuilder &)>, 4>>;

class SBFInstructionSelector : public InstructionSelector {
public:
  explicit SBFInstructionSelector(const SBFSubtarget &STI);

  static const char *getName() { return DEBUG_TYPE; }
  bool select(MachineInstr &MI) override;

private:
  bool selectImpl(MachineInstr &I, CodeGenCoverage &CoverageInfo) const;

  Sum decompose(Register Reg) const;
  std::optional<int64_t> getConstant(Register Reg) const;
  std::optional<MachineOperand> getFixedValue(Register Reg) const;
  std::optional<MachineOperand> getImmediate(Register Reg) const;
  bool isInsideStackObject(Sum Address) const;

  template <typename Filter>
  Renderers selectConstant(MachineOperand &Root, Filter Accept) const;
  Renderers selectAddress(MachineOperand &Root) const;
  Renderers selectSImm32(MachineOperand &Root) const;
  Renderers selectNegatedSImm32(MachineOperand &Root) const;
  Renderers selectLowHalf(MachineOperand &Root) const;
  Renderers selectSignedDivisor(MachineOperand &Root) const;
  Renderers selectUnsignedDivisor(MachineOperand &Root) const;
  Renderers selectLowHalfDivisor(MachineOperand &Root) const;
  template <unsigned Bits>
  Renderers selectShiftCount(MachineOperand &Root) const;

  bool selectWithoutOperands(MachineInstr &MI) const;
  bool selectCopyLike(MachineInstr &MI, unsigned Opcode) const;
  bool selectBranch(MachineInstr &MI) const;
  bool selectGrowStack(MachineInstr &MI) const;

  MachineInstrBuilder buildBefore(MachineInstr &MI, unsigned Opcode) const {
    return BuildMI(*MI.getParent(), MI, MI.getDebugLoc(), TII.get(Opcode));
  }
  Register buildAddition(MachineInstr &Before, Register Reg, int64_t Imm) const;
  bool replace(MachineInstr &Old, MachineInstr *New) const {
    Old.eraseFromParent();
    return constrainSelectedInstRegOperands(*New, TII, TRI, RBI);
  }
  MachineRegisterInfo &getMRI() const { return MF->getRegInfo(); }

  const SBFSubtarget &STI;
  const SBFInstrInfo &TII;
  const SBFRegisterInfo &TRI;
  const RegisterBankInfo &RBI;

#define GET_GLOBALISEL_PREDICATES_DECL
#define GET_GLOBALISEL_TEMPORARIES_DECL
#include "SBFGenGlobalISel.inc"
};

} // namespace

#undef GET_GLOBALISEL_PREDICATES_DECL
#undef GET_GLOBALISEL_TEMPORARIES_DECL
#define GET_GLOBALISEL_IMPL
#include "SBFGenGlobalISel.inc"
#undef GET_GLOBALISEL_IMPL

SBFInstructionSelector::SBFInstructionSelector(const SBFSubtarget &STI)
    : STI(STI), TII(*STI.getInstrInfo()), TRI(*STI.getRegisterInfo()),
      RBI(*STI.getRegBankInfo()),
#define GET_GLOBALISEL_PREDICATES_INIT
#include "SBFGenGlobalISel.inc"
#undef GET_GLOBALISEL_PREDICATES_INIT
#define GET_GLOBALISEL_TEMPORARIES_INIT
#include "SBFGenGlobalISel.inc"
{
}

//===----------------------------------------------------------------------===//
// Looking at values
//===----------------------------------------------------------------------===//

/// Looking past the step of a loop would keep the old value alive beside the
/// new one, which costs a copy.
static bool feedsPhi(Register Reg, const MachineRegisterInfo &MRI) {
  unsigned Budget = 16;
  for (const MachineInstr &User : MRI.use_nodbg_instructions(Reg)) {
    if (User.isPHI())
      return true;
    if (--Budget == 0)
      break;
  }
  return false;
}

Sum SBFInstructionSelector::decompose(Register Reg) const {
  const MachineRegisterInfo &MRI = getMRI();
  MachineInstr *Def = MRI.getVRegDef(Reg);
  uint64_t Offset = 0;
  for (unsigned Depth = 0; Depth != 8; ++Depth) {
    unsigned Opcode = Def->getOpcode();
    if (Opcode == G_ADD || Opcode == G_PTR_ADD) {
      std::optional<int64_t> Step =
          getIConstantVRegSExtVal(Def->getOperand(2).getReg(), MRI);
      if (!Step || (MRI.getVRegDef(Def->getOperand(1).getReg())->isPHI() &&
                    feedsPhi(Def->getOperand(0).getReg(), MRI)))
        break;
      Offset += *Step;
    } else if (Opcode != G_INTTOPTR && Opcode != G_PTRTOINT &&
               (Opcode != COPY || Def->getOperand(1).getReg().isPhysical())) {
      break;
    }
    Def = MRI.getVRegDef(Def->getOperand(1).getReg());
  }
  return {Def, static_cast<int64_t>(Offset)};
}

/// A constant, or an address within a global.
std::optional<MachineOperand>
SBFInstructionSelector::getFixedValue(Register Reg) const {
  auto [Base, Offset] = decompose(Reg);
  if (Base->getOpcode() == G_CONSTANT)
    return MachineOperand::CreateImm(
        (Base->getOperand(1).getCImm()->getValue() + Offset).getSExtValue());
  if (Base->getOpcode() != G_GLOBAL_VALUE)
    return std::nullopt;
  const GlobalValue *Global = Base->getOperand(1).getGlobal();
  Type *Ty = Global->getValueType();
  uint64_t Size = Ty->isSized() ? MF->getDataLayout().getTypeAllocSize(Ty) : 0;
  if (!isUInt<30>(Offset) || static_cast<uint64_t>(Offset) > Size)
    return std::nullopt;
  return MachineOperand::CreateGA(Global, Offset);
}

std::optional<int64_t> SBFInstructionSelector::getConstant(Register Reg) const {
  std::optional<MachineOperand> Value = getFixedValue(Reg);
  return Value && Value->isImm() ? std::optional(Value->getImm())
                                 : std::nullopt;
}

/// The value as the sign-extended immediate of a 64-bit operation.
std::optional<MachineOperand>
SBFInstructionSelector::getImmediate(Register Reg) const {
  std::optional<MachineOperand> Value = getFixedValue(Reg);
  if (!Value || Value->isImm())
    return Value && isInt<32>(Value->getImm()) ? Value : std::nullopt;
  const auto *Variable = dyn_cast<GlobalVariable>(Value->getGlobal());
  bool IsLow = STI.hasLowRodata() && Variable && Variable->isConstant() &&
               Variable->hasDefinitiveInitializer() &&
               (!Variable->hasSection() ||
                Variable->getSection() == sbf::vm::PinnedSection) &&
               !Variable->isDeclarationForLinker();
  return IsLow ? Value : std::nullopt;
}

bool SBFInstructionSelector::isInsideStackObject(Sum Address) const {
  return Address.Base->getOpcode() == G_FRAME_INDEX && Address.Offset >= 0 &&
         Address.Offset <= MF->getFrameInfo().getObjectSize(
                               Address.Base->getOperand(1).getIndex());
}

//===----------------------------------------------------------------------===//
// Complex operands
//===----------------------------------------------------------------------===//

static auto render(const MachineOperand &Operand) {
  return [Operand](MachineInstrBuilder &MIB) { MIB.add(Operand); };
}

static auto render(int64_t Imm) {
  return render(MachineOperand::CreateImm(Imm));
}

static auto render(Register Reg) {
  return render(MachineOperand::CreateReg(Reg, /*isDef=*/false));
}

Register SBFInstructionSelector::buildAddition(MachineInstr &Before,
                                               Register Reg,
                                               int64_t Imm) const {
  Register Result = getMRI().createVirtualRegister(&SBF::GPRRegClass);
  constrainSelectedInstRegOperands(
      *buildBefore(Before, SBF::ADD64ri).addDef(Result).addUse(Reg).addImm(Imm),
      TII, TRI, RBI);
  return Result;
}

Renderers SBFInstructionSelector::selectAddress(MachineOperand &Root) const {
  Sum Address = decompose(Root.getReg());
  int64_t Offset = Address.Offset;
  if (isInsideStackObject(Address))
    return {{render(Address.Base->getOperand(1)), render(Offset)}};

  // What a copy or a generic instruction defines is its first operand.
  if (!isInt<31>(Offset) || Address.Base->isInlineAsm())
    return {{render(Root.getReg()), render(0)}};
  Register Base = Address.Base->getOperand(0).getReg();
  if (isInt<16>(Offset)) {
    if (Address.Base->isCopy() &&
        Address.Base->getOperand(1).getReg() == SBF::R10)
      Base = SBF::R10;
    return {{render(Base), render(Offset)}};
  }
  // Accesses that are far from the base but near each other share an addition.
  int64_t Near = SignExtend64<16>(Offset);
  return {{[=](MachineInstrBuilder &MIB) {
             MIB.addUse(buildAddition(*MIB, Base, Offset - Near));
           },
           render(Near)}};
}

Renderers SBFInstructionSelector::selectSImm32(MachineOperand &Root) const {
  if (std::optional<MachineOperand> Imm = getImmediate(Root.getReg()))
    return {{render(*Imm)}};
  return std::nullopt;
}

/// `Accept` may change the constant before it judges it.
template <typename Filter>
Renderers SBFInstructionSelector::selectConstant(MachineOperand &Root,
                                                 Filter Accept) const {
  std::optional<int64_t> Value = getConstant(Root.getReg());
  if (Value && Accept(*Value))
    return {{render(*Value)}};
  return std::nullopt;
}

Renderers
SBFInstructionSelector::selectNegatedSImm32(MachineOperand &Root) const {
  return selectConstant(Root, [](int64_t &Value) {
    Value = -static_cast<uint64_t>(Value);
    return isInt<32>(Value);
  });
}

Renderers SBFInstructionSelector::selectLowHalf(MachineOperand &Root) const {
  return selectConstant(Root, [](int64_t &Value) {
    Value = SignExtend64<32>(Value);
    return true;
  });
}

// Signed division by -1 can fault too, and only the register form says so.
static bool isSafeDivisor(int64_t Value) {
  return isInt<32>(Value) && Value != 0 && Value != -1;
}

Renderers
SBFInstructionSelector::selectSignedDivisor(MachineOperand &Root) const {
  return selectConstant(Root, isSafeDivisor);
}

Renderers
SBFInstructionSelector::selectUnsignedDivisor(MachineOperand &Root) const {
  return selectConstant(
      Root, [](int64_t Value) { return Value && isUInt<32>(Value); });
}

Renderers
SBFInstructionSelector::selectLowHalfDivisor(MachineOperand &Root) const {
  return selectConstant(Root, [](int64_t &Value) {
    Value = SignExtend64<32>(Value);
    return isSafeDivisor(Value);
  });
}

// The verifier refuses a count that is too large, even in code that never runs.
template <unsigned Bits>
Renderers SBFInstructionSelector::selectShiftCount(MachineOperand &Root) const {
  return selectConstant(Root, [](int64_t &Value) {
    Value &= Bits - 1;
    return true;
  });
}

//===----------------------------------------------------------------------===//
// Operations without a pattern
//===----------------------------------------------------------------------===//

/// Selects a constant, or an address in a global or in the frame.
bool SBFInstructionSelector::selectWithoutOperands(MachineInstr &MI) const {
  Register Result = MI.getOperand(0).getReg();
  auto Build = [&](unsigned Opcode, const MachineOperand &Source) {
    return buildBefore(MI, Opcode).addDef(Result).add(Source);
  };
  if (Sum Address = decompose(Result); isInsideStackObject(Address))
    return replace(MI, Build(SBF::FRAME_ADDRESS, Address.Base->getOperand(1))
                           .addImm(Address.Offset));
  if (std::optional<MachineOperand> Imm = getImmediate(Result))
    return replace(MI, Build(SBF::MOV64ri, *Imm));
  std::optional<MachineOperand> Value = getFixedValue(Result);
  if (!Value)
    return false;
  if (Value->isImm() && isUInt<32>(Value->getImm()))
    return replace(MI,
                   Build(SBF::MOV32ri, MachineOperand::CreateImm(
                                           SignExtend64<32>(Value->getImm()))));
  return replace(MI, Build(SBF::LDDW, *Value));
}

bool SBFInstructionSelector::selectCopyLike(MachineInstr &MI,
                                            unsigned Opcode) const {
  MI.setDesc(TII.get(Opcode));
  Register Result = MI.getOperand(0).getReg();
  return Result.isPhysical() ||
         RBI.constrainGenericRegister(Result, SBF::GPRRegClass, getMRI());
}

bool SBFInstructionSelector::selectBranch(MachineInstr &MI) const {
  Register LHS = MI.getOperand(0).getReg(), RHS = MI.getOperand(1).getReg();
  MachineBasicBlock *Target = MI.getOperand(2).getMBB();
  auto Predicate = CmpInst::Predicate(MI.getOperand(3).getPredicate());
  bool Is32Bit = MI.getOperand(4).getImm() == 32;
  if (getFixedValue(LHS) && !getFixedValue(RHS)) {
    std::swap(LHS, RHS);
    Predicate = CmpInst::getSwappedPredicate(Predicate);
  }
  unsigned Opcode = SBF::getJumpOpcode(Predicate);

  MachineInstr *And = getOpcodeDef(G_AND, LHS, getMRI());
  MachineInstr *Otherwise = &MI.getParent()->back();
  if (And && getMRI().hasOneNonDBGUse(LHS) && CmpInst::isEquality(Predicate) &&
      getConstant(RHS) == 0 && Otherwise->getOpcode() == SBF::JA) {
    // There is no jump on clear bits, so that case takes the other edge.
    if (Predicate == CmpInst::ICMP_EQ) {
      MachineBasicBlock *IfSet = Otherwise->getOperand(0).getMBB();
      Otherwise->getOperand(0).setMBB(std::exchange(Target, IfSet));
    }
    Opcode = SBF::JSET64rr;
    LHS = And->getOperand(1).getReg();
    RHS = And->getOperand(2).getReg();
    std::optional<int64_t> Mask = getConstant(RHS);
    Is32Bit |=
        STI.hasJump32() && Mask && isUInt<32>(*Mask) && !isInt<32>(*Mask);
  }

  std::optional<MachineOperand> Imm = getImmediate(RHS);
  if (Is32Bit) {
    Opcode = SBF::get32BitForm(Opcode);
    if (std::optional<int64_t> Value = getConstant(RHS))
      Imm = MachineOperand::CreateImm(SignExtend64<32>(*Value));
  }
  return replace(MI,
                 buildBefore(MI, Imm ? SBF::getImmediateForm(Opcode) : Opcode)
                     .addUse(LHS)
                     .add(Imm.value_or(MachineOperand::CreateReg(RHS, false)))
                     .addMBB(Target));
}

bool SBFInstructionSelector::selectGrowStack(MachineInstr &MI) const {
  if (!MF->getFrameInfo().hasVarSizedObjects())
    MF->getFrameInfo().CreateVariableSizedObject(Align(1), nullptr);
  Register Address = MI.getOperand(0).getReg();
  uint64_t Outgoing = MF->getInfo<SBFMachineFunctionInfo>()->OutgoingBytes;
  if (STI.hasDynamicFrames() && Outgoing)
    Address = buildAddition(MI, Address, -Outgoing);
  return replace(MI, buildBefore(MI, SBF::GROW_STACK).addUse(Address));
}

bool SBFInstructionSelector::select(MachineInstr &MI) {
  if (MI.isCopy())
    return selectCopyLike(MI, COPY);
  if (!MI.isPreISelOpcode())
    return true;

  switch (MI.getOpcode()) {
  case G_CONSTANT:
  case G_FRAME_INDEX:
  case G_GLOBAL_VALUE:
    return selectWithoutOperands(MI);
  case G_PTR_ADD:
    return selectWithoutOperands(MI) || selectImpl(MI, *CoverageInfo);
  case G_INTTOPTR:
  case G_PTRTOINT:
    return selectWithoutOperands(MI) || selectCopyLike(MI, COPY);
  case G_FREEZE:
    // The allocator would give each use of an undefined copy its own value.
    if (getOpcodeDef<GImplicitDef>(MI.getOperand(1).getReg(), getMRI()))
      return replace(
          MI, buildBefore(MI, SBF::MOV64ri).add(MI.getOperand(0)).addImm(0));
    return selectCopyLike(MI, COPY);
  case G_PHI:
    return selectCopyLike(MI, PHI);
  case G_IMPLICIT_DEF:
    return selectCopyLike(MI, IMPLICIT_DEF);
  case G_STACKSAVE:
    return replace(MI, buildBefore(MI, SBF::READ_STACK).add(MI.getOperand(0)));
  case G_STACKRESTORE:
    return selectGrowStack(MI);
  case SBF::G_BRCMP:
    return selectBranch(MI);
  default:
    return selectImpl(MI, *CoverageInfo);
  }
}

InstructionSelector *
llvm::createSBFInstructionSelector(const SBFSubtarget &STI) {
  return new SBFInstructionSelector(STI);
}
