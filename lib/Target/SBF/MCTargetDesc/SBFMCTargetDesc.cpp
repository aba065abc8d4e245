//===- SBFMCTargetDesc.cpp - Registers the MC layer -----------------------===//

#include "MCTargetDesc/SBFMCTargetDesc.h"
#include "MCTargetDesc/SBFInstPrinter.h"
#include "Target/SBF/Assembler.h"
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

  bool isValidUnquotedName(StringRef Name) const override {
    return !sbf::looksLikeRegister(Name) &&
           MCAsmInfoELF::isValidUnquotedName(Name);
  }

  // A loader that knows no executable stack needs no note about one.
  MCSection *getStackSection(MCContext &, bool) const override {
    return nullptr;
  }
};

} // namespace

void SBF::recordVersion(MCStreamer &Streamer, const MCSubtargetInfo &STI) {
  std::vector<std::string> Names = sbf::getArchNames();
  static_cast<MCELFStreamer &>(Streamer).getWriter().setELFHeaderEFlags(
      find(Names, STI.getCPU()) - Names.begin());
}

bool sbf::looksLikeRegister(StringRef Name) {
  return (Name.consume_front_insensitive("r") ||
          Name.consume_front_insensitive("w")) &&
         !Name.empty() && Name.size() <= 2 && all_of(Name, isDigit);
}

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
        SBF::recordVersion(Streamer, STI);
        return nullptr;
      });
  TargetRegistry::RegisterMCCodeEmitter(T, createSBFMCCodeEmitter);
  TargetRegistry::RegisterMCAsmBackend(T, createSBFAsmBackend);
}
