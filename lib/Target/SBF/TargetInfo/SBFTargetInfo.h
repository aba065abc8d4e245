//===- SBFTargetInfo.h - The target's registry entry ----------------------===//

#ifndef SBF_LIB_TARGET_SBF_TARGETINFO_SBFTARGETINFO_H
#define SBF_LIB_TARGET_SBF_TARGETINFO_SBFTARGETINFO_H

namespace llvm {

class Target;

Target &getTheSBFTarget();

// Each fills in one part of the entry.
void registerSBFTargetInfo();
void registerSBFTargetMC();
void registerSBFAsmParser();
void registerSBFAsmPrinter();
void registerSBFDisassembler();

} // namespace llvm

#endif // SBF_LIB_TARGET_SBF_TARGETINFO_SBFTARGETINFO_H
