//===- SBFTargetMachine.cpp - The target machine and its pipeline ---------===//

#include "SBFTargetMachine.h"
#include "SBFPasses.h"
#include "SBFTargetTransformInfo.h"
#include "Support/LLVMOptions.h"
#include "Target/SBF/SBF.h"
#include "TargetInfo/SBFTargetInfo.h"
#include "llvm/Analysis/BasicAliasAnalysis.h"
#include "llvm/CodeGen/GlobalISel/CSEInfo.h"
#include "llvm/CodeGen/GlobalISel/IRTranslator.h"
#include "llvm/CodeGen/GlobalISel/InstructionSelect.h"
#include "llvm/CodeGen/GlobalISel/Legalizer.h"
#include "llvm/CodeGen/GlobalISel/Localizer.h"
#include "llvm/CodeGen/Passes.h"
#include "llvm/CodeGen/TargetPassConfig.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/Verifier.h"
#include "llvm/InitializePasses.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/Process.h"
#include "llvm/Transforms/Scalar.h"
#include <mutex>

using namespace llvm;

SBFTargetMachine::SBFTargetMachine(const Target &T, const Triple &TT,
                                   StringRef CPU, StringRef Features,
                                   const TargetOptions &BaseOptions,
                                   std::optional<Reloc::Model>,
                                   std::optional<CodeModel::Model>,
                                   CodeGenOptLevel Level, bool)
    : CodeGenTargetMachineImpl(T, "e-m:e-p:64:64-i64:64-n32:64-S128", TT, CPU,
                               Features, BaseOptions, Reloc::Static,
                               CodeModel::Small, Level),
      ObjectFile(std::make_unique<TargetLoweringObjectFileELF>()),
      Subtarget(*this) {
  Options.FunctionSections = true;
  Options.DataSections = true;
  Options.EmitStackSizeSection = true;
  Options.TrapUnreachable = true;
  Options.NoTrapAfterNoreturn = true;
  setGlobalISel(true);
  setGlobalISelAbort(GlobalISelAbortMode::Enable);
  initAsmInfo();
}

TargetTransformInfo
SBFTargetMachine::getTargetTransformInfo(const Function &F) const {
  return TargetTransformInfo(std::make_unique<SBFTTIImpl>(*this, F));
}

namespace {

/// Spells out the whole pipeline. LLVM's default one is mostly about latency,
/// caches and features that the VM lacks.
class SBFPassConfig : public TargetPassConfig {
public:
  SBFPassConfig(SBFTargetMachine &TM, PassManagerBase &PM)
      : TargetPassConfig(TM, PM),
        Optimize(TM.getOptLevel() != CodeGenOptLevel::None),
        Verify(sys::Process::GetEnv("SBF_VERIFY") == "1") {}

  void addIRPasses() override {
    addPass(createSBFNumberLabelsPass());
    addPass(createUnreachableBlockEliminationPass());
    addPass(createSBFSimplifyAssemblyPass());
    addPass(createSBFCheckInputPass());
    addPass(createSBFPrepareCallsPass());

    addPass(createSBFLowerAllocasPass());
    if (Optimize) {
      addPass(createBasicAAWrapperPass());
      addPass(createLoopStrengthReducePass());
      addPass(createLoopTermFoldPass());
      addPass(createSBFPinTablesPass());
    }
  }

  // These come last, since any IR pass may make a select.
  void addCodeGenPrepare() override {
    if (Optimize) {
      addPass(createSBFShapeComparisonsPass());
      addPass(createSBFShapeArithmeticPass());
      addPass(createSBFLowerSwitchesPass());
      addPass(createUnreachableBlockEliminationPass());
    }
    addPass(createSBFExpandConditionsPass());
    if (Optimize) {
      addPass(createSBFSplitReturnsPass());
      addPass(createSBFSplitEdgesPass());
    }
  }

  void addISelPrepare() override {
    if (Verify)
      addPass(createVerifierPass());
  }

  bool addIRTranslator() override {
    addPass(new IRTranslator(getOptLevel()));
    return false;
  }

  void addPreLegalizeMachineIR() override {
    if (Optimize)
      addPass(createSBFPreLegalizerCombinerPass());
    // Widening a constant takes time in the square of its uses.
    addPass(new Localizer());
    verify("before legalization");
  }

  bool addLegalizeMachineIR() override {
    addPass(new Legalizer());
    return false;
  }

  void addPreRegBankSelect() override {
    if (Optimize)
      addPass(createSBFPostLegalizerCombinerPass());
    verify("after legalization");
  }

  bool addRegBankSelect() override {
    addPass(createSBFAssignBankPass());
    return false;
  }

  bool addGlobalInstructionSelect() override {

    addPass(new InstructionSelect(getOptLevel()));
    verify("after selection");
    return false;
  }

  void addMachinePasses() override {
    if (Optimize)
      addMachineSSAOptimization();
    addRegisterAllocation();
    addPass(createPrologEpilogInserterPass());
    if (Optimize)
      addPass(&MachineCopyPropagationID);
    addPass(&ExpandPostRAPseudosID);
    verify("after frame lowering");
    if (Optimize) {
      addBlockPlacement();
      addPass(createSBFRecordClobbersPass());
    }
    addPass(&LiveDebugValuesID);
    addPass(createSBFBranchRelaxationPass());
    verify("before emission");
  }

  bool isGISelCSEEnabled() const override { return Optimize; }

  std::unique_ptr<CSEConfigBase> getCSEConfig() const override {
    return getStandardCSEConfigForOpt(getOptLevel());
  }

private:
  void addMachineSSAOptimization() override {
    addPass(&OptimizePHIsLegacyID);
    addPass(&StackColoringLegacyID);
    addPass(createSBFSimplifyBitsPass());
    addPass(createSBFHoistExtensionsPass());
    addPass(createSBFFoldAddressesPass());
    addPass(&DeadMachineInstructionElimID);
    addPass(&EarlyMachineLICMID);
    addPass(&MachineCSELegacyID);
    addPass(&MachineSinkingLegacyID);
    addPass(createSBFSinkCheapValuesPass());
    addPass(&DeadMachineInstructionElimID);
    verify("after SSA optimization");
  }

  // The greedy allocator serves -O0 too: the fast one gives every value that
  // leaves its block a slot of its own, and frames are small.
  void addRegisterAllocation() {
    addPass(&ProcessImplicitDefsID);
    addPass(&UnreachableMachineBlockElimID);
    if (Optimize)
      addPass(createSBFSchedulePass());
    addPass(&LiveVariablesID);
    addPass(&MachineLoopInfoID);
    addPass(&PHIEliminationID);
    addPass(&TwoAddressInstructionPassID);
    addPass(&RegisterCoalescerID);
    addPass(createGreedyRegisterAllocator());
    addPass(&VirtRegRewriterID);
    addPass(&StackSlotColoringID);
    if (Optimize) {
      addPass(&MachineCopyPropagationID);
      addPass(&PostRAMachineSinkingID);
    }
    verify("after register allocation");
  }

  // Known values empty some blocks for the folder; the copies that layout makes
  // then know more than their originals did.
  void addBlockPlacement() override {
    addPass(createSBFKnownValuesPass());
    addPass(createSBFThreadJumpsPass());
    addPass(&UnreachableMachineBlockElimID);
    addPass(createSBFKnownValuesPass());
    addPass(&BranchFolderPassID);
    addPass(createSBFHoistMovesPass());
    addPass(&BranchFolderPassID);
    addPass(createSBFBlockLayoutPass());
    addPass(createSBFKnownValuesPass());
  }

  void verify(const char *When) {
    if (Verify)
      addPass(createMachineVerifierPass(When));
  }

  bool Optimize;
  bool Verify;
};

} // namespace

TargetPassConfig *SBFTargetMachine::createPassConfig(PassManagerBase &PM) {
  return new SBFPassConfig(*this, PM);
}

const SBFSubtarget &llvm::getSBFSubtarget(const Pass &P, const Function &F) {
  const auto &Config = P.getAnalysis<TargetPassConfig>();
  return *Config.getTM<SBFTargetMachine>().getSubtargetImpl(F);
}

void llvm::reportUnsupported(const Function &F, const Twine &Message,
                             const DebugLoc &Loc) {
  F.getContext().diagnose(DiagnosticInfoUnsupported(
      F, Message,
      Loc ? DiagnosticLocation(Loc) : DiagnosticLocation(F.getSubprogram())));
}

void sbf::initializeTarget() {
  static std::once_flag Once;
  std::call_once(Once, [] {
    setLLVMOptions();
    registerSBFTargetInfo();
    registerSBFTargetMC();
    registerSBFAsmParser();
    registerSBFDisassembler();
    registerSBFAsmPrinter();
    RegisterTargetMachine<SBFTargetMachine> Machine(getTheSBFTarget());

    PassRegistry &Registry = *PassRegistry::getPassRegistry();
    initializeCore(Registry);
    initializeCodeGen(Registry);
    initializeGlobalISel(Registry);

#define SBF_INITIALIZE_PASS(Name) initialize##Name##Pass(Registry);
    SBF_PASSES(SBF_INITIALIZE_PASS)
  });
}

Expected<std::unique_ptr<TargetMachine>>
sbf::createTargetMachine(StringRef Arch, CodeGenOptLevel Level) {
  std::vector<std::string> Names = getArchNames();
  if (!is_contained(Names, Arch))
    return createStringError("unknown architecture '" + Arch +
                             "'; choose one of " + join(Names, ", "));
  initializeTarget();
  return std::unique_ptr<TargetMachine>(getTheSBFTarget().createTargetMachine(
      Triple("bpfel"), Arch, "", TargetOptions(), std::nullopt, std::nullopt,
      Level));
}
