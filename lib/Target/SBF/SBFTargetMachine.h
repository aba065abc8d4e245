//===- SBFTargetMachine.h - The target machine ----------------------------===//

#ifndef SBF_LIB_TARGET_SBF_SBFTARGETMACHINE_H
#define SBF_LIB_TARGET_SBF_SBFTARGETMACHINE_H

#include "SBFSubtarget.h"
#include "llvm/CodeGen/CodeGenTargetMachineImpl.h"
#include "llvm/CodeGen/TargetLoweringObjectFileImpl.h"

namespace llvm {

/// A program is for one version, so function attributes choose no subtarget.
class SBFTargetMachine : public CodeGenTargetMachineImpl {
public:
  SBFTargetMachine(const Target &T, const Triple &TT, StringRef CPU,
                   StringRef Features, const TargetOptions &BaseOptions,
                   std::optional<Reloc::Model>, std::optional<CodeModel::Model>,
                   CodeGenOptLevel Level, bool);

  const SBFSubtarget *getSubtargetImpl(const Function &) const override {
    return &Subtarget;
  }
  TargetLoweringObjectFile *getObjFileLowering() const override {
    return ObjectFile.get();
  }
  TargetPassConfig *createPassConfig(PassManagerBase &PM) override;
  TargetTransformInfo getTargetTransformInfo(const Function &F) const override;
  MachineFunctionInfo *
  createMachineFunctionInfo(BumpPtrAllocator &Allocator, const Function &,
                            const TargetSubtargetInfo *) const override {
    return new (Allocator) SBFMachineFunctionInfo();
  }

private:
  std::unique_ptr<TargetLoweringObjectFile> ObjectFile;
  SBFSubtarget Subtarget;
};

/// For IR passes, which have to require TargetPassConfig.
const SBFSubtarget &getSBFSubtarget(const Pass &P, const Function &F);

} // namespace llvm

#endif // SBF_LIB_TARGET_SBF_SBFTARGETMACHINE_H
