//===- SBFCheckInput.cpp - Refuses what the back end cannot compile -------===//
//
// The legalization rules leave nothing of the kind, so this matters for IR that
// did not pass through them. A refused function loses its body, so that later
// passes, which can only abort, see none of it.
//
// Hints that mean nothing to the code generator are dropped here too.
//
//===----------------------------------------------------------------------===//

#include "SBFPasses.h"
#include "SBFTargetMachine.h"
#include "llvm/CodeGen/TargetPassConfig.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace {

struct SBFCheckInput : ModulePass {
  static inline char ID = 0;
  SBFCheckInput() : ModulePass(ID) {}

  void getAnalysisUsage(AnalysisUsage &Usage) const override {
    Usage.addRequired<TargetPassConfig>();
  }
  bool runOnModule(Module &M) override;
};

} // namespace

static bool isLegalType(Type *Ty) {
  if (Ty->isAggregateType())
    return all_of(Ty->subtypes(), isLegalType);
  if (Ty->isIntegerTy())
    return Ty->getIntegerBitWidth() <= 64;
  if (Ty->isPointerTy())
    return Ty->getPointerAddressSpace() == 0;
  return Ty->isVoidTy() || Ty->isLabelTy() || Ty->isMetadataTy();
}

static bool isHint(Intrinsic::ID ID) {
  return is_contained({Intrinsic::assume, Intrinsic::donothing,
                       Intrinsic::experimental_noalias_scope_decl,
                       Intrinsic::prefetch, Intrinsic::sideeffect,
                       Intrinsic::vaend},
                      ID);
}

static bool isLegalCallee(const Function &Callee, const CallInst &Call,
                          const SBFSubtarget &STI) {
  if (Callee.getName() == "sbf.umulh" || Callee.getName() == "sbf.smulh") {
    Type *Word = Type::getInt64Ty(Call.getContext());
    return STI.hasPQR() && Call.getFunctionType() ==
                               FunctionType::get(Word, {Word, Word}, false);
  }
  if (!Callee.isIntrinsic())
    return Callee.getName() != SBF::VariadicBuiltin;
  return is_contained(
      {Intrinsic::bswap, Intrinsic::expect, Intrinsic::expect_with_probability,
       Intrinsic::lifetime_end, Intrinsic::lifetime_start, Intrinsic::smax,
       Intrinsic::smin, Intrinsic::stackrestore, Intrinsic::stacksave,
       Intrinsic::trap, Intrinsic::umax, Intrinsic::umin, Intrinsic::vacopy,
       Intrinsic::vastart},
      Callee.getIntrinsicID());
}

static bool isLegalConstraint(const InlineAsm::ConstraintInfo &Constraint,
                              const Value *Argument) {
  if (Constraint.Type == InlineAsm::isClobber)
    return true;
  if (Constraint.Codes.size() != 1 || Constraint.isMultipleAlternative ||
      (Argument && Argument->getType()->isAggregateType()))
    return false;
  StringRef Code = Constraint.Codes[0];
  if (Constraint.isIndirect)
    return Code == "m";
  if (Code == "i" || Code == "n")
    return isa_and_present<ConstantInt>(Argument);
  bool IsRegister =
      Code.size() == 4 && Code.starts_with("{r") && isDigit(Code[2]);
  return Code == "r" || IsRegister || isDigit(Code[0]);
}

static std::string findProblem(const InlineAsm &Asm, const CallBase &Call) {
  unsigned Index = 0;
  for (const InlineAsm::ConstraintInfo &Constraint : Asm.ParseConstraints())
    if (!isLegalConstraint(Constraint, Constraint.hasArg()
                                           ? Call.getArgOperand(Index++)
                                           : nullptr))
      return "the constraint '" + join(Constraint.Codes, "") +
             "' on this operand; use 'r', 'm', or 'i' with a number";
  return "";
}

static std::string findProblem(Type *Ty) {
  if (isLegalType(Ty))
    return "";
  std::string Text;
  raw_string_ostream(Text) << "values of type '" << *Ty << "'";
  return Text;
}

/// Looks at an instruction or a constant expression, and those within it.
static std::string findProblemInTypes(const User &U) {
  if (const auto *Address = dyn_cast<GEPOperator>(&U);
      Address && Address->getSourceElementType()->isScalableTy())
    return findProblem(Address->getSourceElementType());
  for (const Value *Operand : U.operands()) {
    std::string Problem = isa<ConstantExpr, ConstantAggregate>(Operand)
                              ? findProblemInTypes(*cast<User>(Operand))
                              : findProblem(Operand->getType());
    if (!Problem.empty())
      return Problem;
  }
  return findProblem(U.getType());
}

/// Frame lowering knows the real limits, but its sums must not wrap.
static bool hasLegalSize(const AllocaInst &Object) {
  if (Object.getAllocatedType()->isScalableTy())
    return false;
  if (!Object.isStaticAlloca())
    return true;
  std::optional<TypeSize> Size =
      Object.getAllocationSize(Object.getDataLayout());
  return Size && isUInt<32>(*Size);
}

/// Names what is wrong with `I`, if anything is.
static std::string findProblem(const Instruction &I, const SBFSubtarget &STI) {
  if (const auto *Call = dyn_cast<CallInst>(&I)) {
    const auto *Callee = dyn_cast<Function>(Call->getCalledOperand());
    if (Callee && !isLegalCallee(*Callee, *Call, STI))
      return "'" + Callee->getName().str() + "'";
    if (Call->hasOperandBundles())
      return "operand bundles";
    if (const auto *Asm = dyn_cast<InlineAsm>(Call->getCalledOperand()))
      if (std::string Problem = findProblem(*Asm, *Call); !Problem.empty())
        return Problem;
  }
  bool IsSignedDivision =
      I.getOpcode() == Instruction::SDiv || I.getOpcode() == Instruction::SRem;
  if (I.isAtomic() || I.isEHPad() || I.isSpecialTerminator() ||
      (IsSignedDivision && !STI.hasPQR()))
    return (I.isAtomic() ? "atomic '" : "'") + std::string(I.getOpcodeName()) +
           "'";
  if (const auto *Object = dyn_cast<AllocaInst>(&I);
      Object && !hasLegalSize(*Object))
    return "a local of this size";
  return findProblemInTypes(I);
}

static bool check(const Function &F, const SBFSubtarget &STI) {
  auto Report = [&](const std::string &Problem, const DebugLoc &Loc) {
    if (!Problem.empty())
      reportUnsupported(
          F, "SBPF " + STI.getCPU() + " does not support " + Problem, Loc);
    return !Problem.empty();
  };
  for (const Instruction &I : instructions(F))
    if (Report(findProblem(I, STI), I.getDebugLoc()))
      return false;
  return none_of(F.getFunctionType()->subtypes(),
                 [&](Type *Ty) { return Report(findProblem(Ty), {}); });
}

bool SBFCheckInput::runOnModule(Module &M) {
  for (Function &F : M) {
    for (Instruction &I : make_early_inc_range(instructions(F)))
      if (auto *Call = dyn_cast<IntrinsicInst>(&I)) {
        Call->removeFnAttr("trap-func-name");
        if (isHint(Call->getIntrinsicID()))
          Call->eraseFromParent();
      }
    if (!F.isDeclaration() && !check(F, getSBFSubtarget(*this, F))) {
      F.deleteBody();
      F.setComdat(nullptr);
    }
  }
  return true;
}

SBF_DEFINE_PASS(SBFCheckInput, "sbf-check-input", "SBF input check")
