//===- SBFMCTargetDesc.cpp - Registers the MC layer -----------------------===//

#include "MCTargetDesc/SBFMCTargetDesc.h"
#include "MCTargetDesc/SBFInstPrinter.h"
#include "Target/SBF/SBF.h"
#include "TargetInfo/SBFTargetInfo.h"
#include "llvm/MC/MCAsmInfoELF.h"
#include "llvm/MC/MCELFObjectWriter.h"
#include "llvm/MC/MCELFStreamer.h"
#include "llvm/MC/TargetRegistry.h"

using namespace llvm;

#define GET_INSTRINFO_MC_DESC
#define GET_INSTRMAP_INFO
#include "SBFGenInstrInfo.inc"
#define GET_REGINFO_MC_DESC
#include "SBFGenRegisterInfo.inc"
#define GET_SUBTARGETINFO_MC_DESC
#include "SBFGenSubtargetInfo.inc"

std::vector<std::string> sbf::getArchNames() {
  std::vector<std::string> Names;
  for (const SubtargetSubTypeKV &Version : SBFSubTypeKV)
    Names.emplace_back(Version.Key);
  return Names;
}

bool sbf::archHasFeature(StringRef Arch, StringRef Feature) {
  for (const SubtargetSubTypeKV &Version : SBFSubTypeKV)
    for (const SubtargetFeatureKV &Known : SBFFeatureKV)
      if (Arch == Version.Key && Feature == Known.Key)
        return Version.Implies.getAsBitset().test(Known.Value);
  return false;
}

namespace {

struct SBFMCAsmInfo : MCAsmInfoELF {
  SBFMCAsmInfo(const Triple &, const MCTargetOptions &) {
    CodePointerSize = 8;
    CalleeSaveStackSlotSize = 8;
    MinInstAlignment = SBF::SlotSize;
    MaxInstLength = 2 * SBF::SlotSize;
    SupportsDebugInformation = true;
    HasIdentDirective = false;
  }

  // A loader that knows no executable stack needs no note about one.
  MCSection *getStackSection(MCContext &, bool) const override {
    return nullptr;
  }
};

/// Records the version in the ELF header.
struct SBFTargetELFStreamer : MCTargetStreamer {
  SBFTargetELFStreamer(MCStreamer &Streamer, const MCSubtargetInfo &STI)
      : MCTargetStreamer(Streamer) {
    std::vector<std::string> Names = sbf::getArchNames();
    static_cast<MCELFStreamer &>(Streamer).getWriter().setELFHeaderEFlags(
        find(Names, STI.getCPU()) - Names.begin());
  }
};

} // namespace

void llvm::registerSBFTargetMC() {
  Target &T = getTheSBFTarget();
  RegisterMCAsmInfo<SBFMCAsmInfo> AsmInfo(T);
  TargetRegistry::RegisterMCInstrInfo(T, [] {
    auto *Info = new MCInstrInfo();
    InitSBFMCInstrInfo(Info);
    return Info;
  });
  TargetRegistry::RegisterMCRegInfo(T, [](const Triple &) {
    auto *Info = new MCRegisterInfo();
    InitSBFMCRegisterInfo(Info, SBF::NoRegister);
    return Info;
  });
  TargetRegistry::RegisterMCSubtargetInfo(
      T, [](const Triple &TT, StringRef CPU, StringRef Features) {
        return createSBFMCSubtargetInfoImpl(TT, CPU, CPU, Features);
      });
  TargetRegistry::RegisterMCInstPrinter(
      T,
      [](const Triple &, unsigned, const MCAsmInfo &MAI, const MCInstrInfo &MII,
         const MCRegisterInfo &MRI) -> MCInstPrinter * {
        return new SBFInstPrinter(MAI, MII, MRI);
      });
  TargetRegistry::RegisterObjectTargetStreamer(
      T,
      [](MCStreamer &Streamer,
         const MCSubtargetInfo &STI) -> MCTargetStreamer * {
        return new SBFTargetELFStreamer(Streamer, STI);
      });
  TargetRegistry::RegisterMCCodeEmitter(T, createSBFMCCodeEmitter);
  TargetRegistry::RegisterMCAsmBackend(T, createSBFAsmBackend);
}
