//===- SBFTargetInfo.cpp - The target's registry entry --------------------===//

#include "TargetInfo/SBFTargetInfo.h"
#include "llvm/MC/TargetRegistry.h"

using namespace llvm;

Target &llvm::getTheSBFTarget() {
  static Target TheSBFTarget;
  return TheSBFTarget;
}

void llvm::registerSBFTargetInfo() {
  // The triple is borrowed from BPF, so the target is found by name alone.
  TargetRegistry::RegisterTarget(getTheSBFTarget(), "sbf", "Solana SBPF", "SBF",
                                 [](Triple::ArchType) { return false; });
}
