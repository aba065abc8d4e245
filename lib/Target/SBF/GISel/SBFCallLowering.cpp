//===- SBFCallLowering.cpp - Lowers calls, arguments and returns ----------===//
//
// Each scalar of an argument or a result travels as one word. SBFPrepareCalls
// has turned byval and variadic arguments into plain pointers.
//
// Front ends disagree on how narrow values are extended. So whoever sends one
// extends it as asked, but whoever receives it relies on that only where both
// ends are known to follow the same declaration.
//
//===----------------------------------------------------------------------===//

#include "GISel/SBFCallLowering.h"
#include "Platform/Syscalls.h"
#include "SBFPasses.h"
#include "SBFSubtarget.h"
#include "llvm/CodeGen/FunctionLoweringInfo.h"
#include "llvm/CodeGen/GlobalISel/MachineIRBuilder.h"
#include "llvm/CodeGen/MachineFrameInfo.h"

using namespace llvm;

#include "SBFGenCallingConv.inc"

static constexpr LLT S64 = LLT::scalar(64);
static constexpr LLT P0 = LLT::pointer(0, 64);

namespace {

struct Word {
  Register Value;
  /// G_ANYEXT, G_ZEXT or G_SEXT.
  unsigned Extension = TargetOpcode::G_ANYEXT;
  /// Where it travels: a register, or else an offset in memory.
  MCRegister Reg = {};
  int64_t Offset = 0;
};

/// The arguments or the results of one call.
class Words {
public:
  explicit Words(MachineIRBuilder &B)
      : B(B), MF(B.getMF()), MRI(*B.getMRI()),
        STI(MF.getSubtarget<SBFSubtarget>()) {}

  void add(ArrayRef<Register> Values,
           unsigned Extension = TargetOpcode::G_ANYEXT) {
    for (Register Value : Values)
      List.push_back({Value, Extension});
  }
  /// Makes `User`, which is not inserted yet, read the words.
  void send(CCAssignFn *Convention, MachineInstrBuilder &User);
  /// Defines the values, from the results of `Call` or else from the arguments.
  void receive(CCAssignFn *Convention, bool TrustExtension,
               MachineInstr *Call = nullptr);

private:
  /// Returns the number of bytes in memory.
  uint64_t assign(CCAssignFn *Convention);
  Register widen(const Word &W);
  Register buildOutgoingArea(uint64_t Bytes);
  Register buildAddress(Register Area, int64_t Offset) {
    return B.buildPtrAdd(P0, Area, B.buildConstant(S64, Offset)).getReg(0);
  }

  MachineIRBuilder &B;
  MachineFunction &MF;
  MachineRegisterInfo &MRI;
  const SBFSubtarget &STI;
  SmallVector<Word, 8> List;
};

} // namespace

uint64_t Words::assign(CCAssignFn *Convention) {
  SmallVector<CCValAssign, 8> Places;
  CCState State(CallingConv::C, false, MF, Places,
                MF.getFunction().getContext());
  for (auto [Index, W] : enumerate(List)) {
    Convention(Index, MVT::i64, MVT::i64, CCValAssign::Full, {}, nullptr,
               State);
    if (Places.back().isRegLoc())
      W.Reg = Places.back().getLocReg();
    else
      W.Offset = Places.back().getLocMemOffset();
  }
  return State.getStackSize();
}

Register Words::widen(const Word &W) {
  if (MRI.getType(W.Value).getSizeInBits() == 64)
    return W.Value;
  return B.buildInstr(W.Extension, {S64}, {W.Value}).getReg(0);
}

Register Words::buildOutgoingArea(uint64_t Bytes) {
  auto &Info = *MF.getInfo<SBFMachineFunctionInfo>();
  Info.OutgoingBytes = std::max(Info.OutgoingBytes, Bytes);
  if (STI.hasFlatStack())
    return B.buildCopy(P0, Register(SBF::R10)).getReg(0);

  MachineFrameInfo &MFI = MF.getFrameInfo();
  if (!Info.OutgoingObject)
    Info.OutgoingObject = MFI.CreateStackObject(Bytes, Align(8), false);
  MFI.setObjectSize(*Info.OutgoingObject, Info.OutgoingBytes);
  return B.buildFrameIndex(P0, *Info.OutgoingObject).getReg(0);
}

void Words::send(CCAssignFn *Convention, MachineInstrBuilder &User) {
  if (uint64_t Bytes = assign(Convention)) {
    Register Area = buildOutgoingArea(Bytes);
    for (const Word &W : List) {
      if (W.Reg)
        continue;
      Register Value = widen(W);
      B.buildStore(Value, buildAddress(Area, W.Offset), MachinePointerInfo(),
                   Align(8));
    }
    if (!STI.hasFlatStack())
      List.push_back({Area, TargetOpcode::G_ANYEXT, SBF::R0});
  }
  // No physical register is live across the extension of another word.
  for (Word &W : List)
    if (W.Reg)
      W.Value = widen(W);
  for (const Word &W : List) {
    if (!W.Reg)
      continue;
    B.buildCopy(Register(W.Reg), W.Value);
    User.addUse(W.Reg, RegState::Implicit);
  }
}

void Words::receive(CCAssignFn *Convention, bool TrustExtension,
                    MachineInstr *Call) {
  auto Read = [&](LLT Ty, MCRegister Reg) {
    if (Call) {
      Call->addRegisterDefined(Reg);
    } else {
      MRI.addLiveIn(Reg);
      B.getMBB().addLiveIn(Reg);
    }
    return B.buildCopy(Ty, Register(Reg)).getReg(0);
  };
  Register Area;
  if (assign(Convention) && !STI.hasFlatStack())
    Area = Read(P0, SBF::R0);
  auto Load = [&](LLT Ty, int64_t Offset) {
    if (Area)
      return B.buildLoad(Ty, buildAddress(Area, Offset), MachinePointerInfo(),
                         Align(8));
    int FI = MF.getFrameInfo().CreateFixedObject(8, Offset, true);
    return B.buildLoad(Ty, B.buildFrameIndex(P0, FI),
                       MachinePointerInfo::getFixedStack(MF, FI), Align(8),
                       MachineMemOperand::MOInvariant |
                           MachineMemOperand::MODereferenceable);
  };

  for (const Word &W : List) {
    LLT Ty = MRI.getType(W.Value);
    unsigned Bits = Ty.getSizeInBits();
    LLT WideTy = Bits == 64 ? Ty : S64;
    Register Wide =
        W.Reg ? Read(WideTy, W.Reg) : Load(WideTy, W.Offset).getReg(0);
    if (Bits == 64) {
      B.buildCopy(W.Value, Wide);
      continue;
    }
    if (TrustExtension && W.Extension == TargetOpcode::G_ZEXT)
      Wide = B.buildAssertZExt(S64, Wide, Bits).getReg(0);
    else if (TrustExtension && W.Extension == TargetOpcode::G_SEXT)
      Wide = B.buildAssertSExt(S64, Wide, Bits).getReg(0);
    B.buildTrunc(W.Value, Wide);
  }
}

static bool isClosed(const Function *F) {
  return F && F->hasFnAttribute(SBF::ClosedAttribute);
}

static unsigned getExtension(AttributeSet Attributes, Type *Ty, bool IsClosed) {
  // A 32-bit value seldom needs its upper half, so its user is left to extend.
  if (!Ty->isIntegerTy() || (IsClosed && Ty->getIntegerBitWidth() >= 32))
    return TargetOpcode::G_ANYEXT;
  if (Attributes.hasAttribute(Attribute::SExt))
    return TargetOpcode::G_SEXT;
  return Attributes.hasAttribute(Attribute::ZExt) ? TargetOpcode::G_ZEXT
                                                  : TargetOpcode::G_ANYEXT;
}

static unsigned getResultExtension(const Function &F) {
  // The runtime takes a sign-extended error code for an invalid one.
  if (SBF::isEntrypoint(F))
    return TargetOpcode::G_ZEXT;
  return getExtension(F.getAttributes().getRetAttrs(), F.getReturnType(),
                      isClosed(&F));
}

static unsigned getArgumentExtension(const Argument &Arg) {
  return getExtension(Arg.getAttributes(), Arg.getType(),
                      isClosed(Arg.getParent()));
}

bool SBFCallLowering::canLowerReturn(MachineFunction &MF,
                                     CallingConv::ID CallConv,
                                     SmallVectorImpl<BaseArgInfo> &Results,
                                     bool IsVarArg) const {
  SmallVector<CCValAssign, 8> Places;
  CCState State(CallConv, IsVarArg, MF, Places, MF.getFunction().getContext());
  return checkReturn(State, Results, RetCC_SBF);
}

bool SBFCallLowering::lowerReturn(MachineIRBuilder &B, const Value *Result,
                                  ArrayRef<Register> Regs,
                                  FunctionLoweringInfo &FLI) const {
  const Function &F = B.getMF().getFunction();
  Words Results(B);
  if (!FLI.CanLowerReturn)
    insertSRetStores(B, Result->getType(), Regs, FLI.DemoteRegister);
  else if (Regs.empty() && SBF::isEntrypoint(F))
    Results.add(B.buildConstant(S64, 0).getReg(0));
  else
    Results.add(Regs, getResultExtension(F));
  MachineInstrBuilder Exit = B.buildInstrNoInsert(SBF::EXIT);
  Results.send(RetCC_SBF, Exit);
  B.insertInstr(Exit);
  return true;
}

bool SBFCallLowering::lowerFormalArguments(MachineIRBuilder &B,
                                           const Function &F,
                                           ArrayRef<ArrayRef<Register>> Regs,
                                           FunctionLoweringInfo &FLI) const {
  MachineFunction &MF = B.getMF();
  Words Arguments(B);
  if (!FLI.CanLowerReturn) {
    FLI.DemoteRegister = MF.getRegInfo().createGenericVirtualRegister(P0);
    Arguments.add(FLI.DemoteRegister);
  }
  // An argument of no size has no entry in `Regs`.
  for (const Argument &Arg : F.args())
    if (!F.getDataLayout().getTypeStoreSize(Arg.getType()).isZero())
      Arguments.add(Regs.consume_front(), getArgumentExtension(Arg));
  if (F.isVarArg()) {
    Register &Variadic =
        MF.getInfo<SBFMachineFunctionInfo>()->VariadicArguments;
    Variadic = MF.getRegInfo().createGenericVirtualRegister(P0);
    Arguments.add(Variadic);
  }
  Arguments.receive(CC_SBF, isClosed(&F));
  return true;
}

/// Lowers a call that stands for an instruction.
static bool lowerBuiltin(MachineIRBuilder &B, const Function &Callee,
                         const CallLowering::CallLoweringInfo &Info) {
  if (Callee.getName() == SBF::VariadicBuiltin) {
    B.buildCopy(Info.OrigRet.Regs[0],
                B.getMF().getInfo<SBFMachineFunctionInfo>()->VariadicArguments);
    return true;
  }
  unsigned Opcode = StringSwitch<unsigned>(Callee.getName())
                        .Case("sbf.umulh", TargetOpcode::G_UMULH)
                        .Case("sbf.smulh", TargetOpcode::G_SMULH)
                        .Default(0);
  if (Opcode)
    B.buildInstr(Opcode, {Info.OrigRet.Regs[0]},
                 {Info.OrigArgs[0].Regs[0], Info.OrigArgs[1].Regs[0]});
  return Opcode;
}

static const uint32_t *getPreservedMask(MachineFunction &MF,
                                        const Function *Callee) {
  const TargetRegisterInfo &TRI = *MF.getSubtarget().getRegisterInfo();
  const uint32_t *Standard = TRI.getCallPreservedMask(MF, CallingConv::C);
  if (!Callee || !Callee->hasFnAttribute(SBF::ClobbersAttribute))
    return Standard;
  uint32_t *Mask = MF.allocateRegMask();
  *Mask = *Standard;
  uint64_t Clobbers =
      Callee->getFnAttributeAsParsedInteger(SBF::ClobbersAttribute);
  for (MCPhysReg Reg : SBF::GPRRegClass)
    if (!(Clobbers >> TRI.getEncodingValue(Reg) & 1))
      *Mask |= 1 << Reg;
  return Mask;
}

static unsigned getIndirectCallOpcode(const SBFSubtarget &STI) {
  if (STI.hasCallxDst())
    return SBF::CALLX_DST;
  return STI.hasCallxSrc() ? SBF::CALLX_SRC : SBF::CALLX_IMM;
}

bool SBFCallLowering::lowerCall(MachineIRBuilder &B,
                                CallLoweringInfo &Info) const {
  MachineFunction &MF = B.getMF();
  const auto &STI = MF.getSubtarget<SBFSubtarget>();
  const Function *Callee = Info.Callee.isGlobal()
                               ? dyn_cast<Function>(Info.Callee.getGlobal())
                               : nullptr;
  if (Callee && lowerBuiltin(B, *Callee, Info))
    return true;
  bool IsSyscall = Callee && Callee->isDeclaration() &&
                   sbf::lookupSyscall(Callee->getName());

  Words Arguments(B);
  for (const ArgInfo &Arg : Info.OrigArgs) {
    unsigned Index = Arg.OrigArgIndex;
    unsigned Extension = TargetOpcode::G_ANYEXT;
    if (!Arg.Ty->isIntegerTy())
      Extension = TargetOpcode::G_ANYEXT;
    else if (isClosed(Callee))
      Extension = getArgumentExtension(*Callee->getArg(Index));
    else if (Arg.Flags[0].isSExt())
      Extension = TargetOpcode::G_SEXT;
    else if (Arg.Flags[0].isZExt() || IsSyscall)
      Extension = TargetOpcode::G_ZEXT;
    Arguments.add(Arg.Regs, Extension);
  }

  unsigned Opcode = IsSyscall ? SBF::SYSCALL : SBF::CALL;
  if (Info.Callee.isReg())
    Opcode = getIndirectCallOpcode(STI);
  MachineInstrBuilder Call = B.buildInstrNoInsert(Opcode).add(Info.Callee);
  Call.addRegMask(IsSyscall ? STI.getRegisterInfo()->getSyscallPreservedMask()
                            : getPreservedMask(MF, Callee));
  if (Info.Callee.isReg()) {
    // A register of its own, since the address may have generic users too.
    Register Address = B.buildCopy(P0, Info.Callee.getReg()).getReg(0);
    MF.getRegInfo().setRegClass(Address, &SBF::GPRRegClass);
    Call->getOperand(0).setReg(Address);
  }
  Arguments.send(CC_SBF, Call);
  B.insertInstr(Call);

  if (!Info.CanLowerReturn) {
    insertSRetLoads(B, Info.OrigRet.Ty, Info.OrigRet.Regs, Info.DemoteRegister,
                    Info.DemoteStackIndex);
  } else if (!Info.OrigRet.Ty->isVoidTy()) {
    Words Results(B);
    Results.add(Info.OrigRet.Regs, isClosed(Callee)
                                       ? getResultExtension(*Callee)
                                       : TargetOpcode::G_ANYEXT);
    Results.receive(RetCC_SBF, /*TrustExtension=*/true, Call);
  }
  return true;
}
