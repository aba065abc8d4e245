//===- MachineCode.h - The MC layer of one SBPF version ---------*- C++ -*-===//

#ifndef SBF_TARGET_SBF_MACHINECODE_H
#define SBF_TARGET_SBF_MACHINECODE_H

#include "llvm/MC/MCAsmInfo.h"
#include "llvm/MC/MCContext.h"
#include "llvm/MC/MCInstPrinter.h"
#include "llvm/MC/MCInstrInfo.h"
#include "llvm/MC/MCObjectFileInfo.h"
#include "llvm/MC/MCRegisterInfo.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/MCTargetOptions.h"
#include "llvm/MC/TargetRegistry.h"

namespace sbf {

/// What assembling and disassembling both start from.
struct MachineCode {
  /// `Arch` is one of getArchNames().
  explicit MachineCode(llvm::StringRef Arch,
                       const llvm::SourceMgr *Sources = nullptr);

  std::unique_ptr<llvm::MCInstPrinter> createPrinter() const {
    return std::unique_ptr<llvm::MCInstPrinter>(Target.createMCInstPrinter(
        Triple, 0, *Syntax, *Instructions, *Registers));
  }

  const llvm::Target &Target;
  llvm::Triple Triple{"bpfel"};
  llvm::MCTargetOptions Options;
  std::unique_ptr<llvm::MCRegisterInfo> Registers;
  std::unique_ptr<llvm::MCAsmInfo> Syntax;
  std::unique_ptr<llvm::MCInstrInfo> Instructions;
  std::unique_ptr<llvm::MCSubtargetInfo> Subtarget;
  llvm::MCContext Context;
  llvm::MCObjectFileInfo Sections;
};

} // namespace sbf

#endif // SBF_TARGET_SBF_MACHINECODE_H
