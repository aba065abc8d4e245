//===- Machine.cpp - Chooses one of LLVM's own back ends ------------------===//

#include "Native/Native.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/TargetParser/SubtargetFeature.h"

#include <mutex>

using namespace llvm;

void sbf::initializeNativeTargets() {
  static std::once_flag Once;
  std::call_once(Once, [] {
    InitializeAllTargetInfos();
    InitializeAllTargets();
    InitializeAllTargetMCs();
    InitializeAllAsmPrinters();
    InitializeAllAsmParsers();
  });
}

static StringRef getPlainestProcessor(const Triple &For) {
  // Before SSE2, x86 computed floats with extra digits.
  if (For.isX86())
    return For.getArch() == Triple::x86 ? "pentium4" : "x86-64";
  return "generic";
}

Error sbf::checkNativeTriple(const Triple &For) {
  bool HasFormat = For.isOSBinFormatELF() || For.isOSBinFormatMachO() ||
                   For.isOSBinFormatCOFF();
  if (For.getArch() == Triple::wasm32
          ? For.isOSBinFormatWasm()
          : (For.isX86() || For.getArch() == Triple::aarch64) && HasFormat)
    return Error::success();
  return createStringError(
      "there is no back end for '" + For.str() +
      "'; choose a triple of x86_64, i686 or aarch64, "
      "such as aarch64-linux-gnu; for Solana, leave out --target");
}

Expected<std::unique_ptr<TargetMachine>>
sbf::createNativeMachine(const Triple &For, OptLevel Level,
                         bool ForThisProcessor) {
  if (Error Failure = checkNativeTriple(For))
    return Failure;
  initializeNativeTargets();
  std::string Problem;
  const Target *BackEnd = TargetRegistry::lookupTarget(For, Problem);
  if (!BackEnd)
    return createStringError(Problem);

  SubtargetFeatures Features;
  if (ForThisProcessor)
    for (const auto &[Name, IsPresent] : sys::getHostCPUFeatures())
      Features.AddFeature(Name, IsPresent);
  TargetOptions Options;
  Options.AllowFPOpFusion = FPOpFusion::Strict;
  Options.UseInitArray = true;
  return std::unique_ptr<TargetMachine>(BackEnd->createTargetMachine(
      For, ForThisProcessor ? sys::getHostCPUName() : getPlainestProcessor(For),
      Features.getString(), Options, For.isWasm() ? Reloc::Static : Reloc::PIC_,
      std::nullopt, getCodeGenLevel(Level)));
}

SmallVector<std::string> sbf::getRuleFeatures(const TargetMachine &Machine) {
  const Triple &For = Machine.getTargetTriple();
  SmallVector<std::string> Features = {
      Triple::getArchTypeName(For.getArch()).str()};
  if (!For.isX86() || Machine.getMCSubtargetInfo()->checkFeatures("+sse4.1"))
    Features.push_back("rounding");
  return Features;
}

Error sbf::adoptNativeTarget(Module &M, const TargetMachine &Machine) {
  const Triple &Theirs = M.getTargetTriple(), &Ours = Machine.getTargetTriple();
  DataLayout Layout = Machine.createDataLayout();
  if ((!Theirs.empty() && Theirs.getArch() != Ours.getArch()) ||
      (!M.getDataLayout().isDefault() && M.getDataLayout() != Layout))
    return createStringError(
        "the module is for another target; compile it for '" + Ours.str() +
        "'");
  M.setDataLayout(Layout);
  M.setTargetTriple(Ours);
  return Error::success();
}
