//===- SBFMachineCode.cpp - The MC layer of one SBPF version --------------===//

#include "Target/SBF/MachineCode.h"
#include "Target/SBF/SBF.h"
#include "TargetInfo/SBFTargetInfo.h"

using namespace llvm;

static const Target &getInitializedTarget() {
  sbf::initializeTarget();
  return getTheSBFTarget();
}

sbf::MachineCode::MachineCode(StringRef Arch, const SourceMgr *Sources)
    : Target(getInitializedTarget()), Registers(Target.createMCRegInfo(Triple)),
      Syntax(Target.createMCAsmInfo(*Registers, Triple, Options)),
      Instructions(Target.createMCInstrInfo()),
      Subtarget(Target.createMCSubtargetInfo(Triple, Arch, "")),
      Context(Triple, Syntax.get(), Registers.get(), Subtarget.get(), Sources,
              &Options) {
  Sections.initMCObjectFileInfo(Context, /*PIC=*/false);
  Context.setObjectFileInfo(&Sections);
}
