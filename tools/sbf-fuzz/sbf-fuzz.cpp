//===- sbf-fuzz.cpp - libFuzzer on the ELF readers and the assembler ------===//
//
// An input that starts as an ELF file does is read as one. Any other is
// assembled, and what comes of it is linked and read in turn.
//
//===----------------------------------------------------------------------===//

#include "../../lib/Target/SBF/TargetInfo/SBFTargetInfo.h"
#include "Inspect/Inspect.h"
#include "Linker/Linker.h"
#include "Target/SBF/Assembler.h"
#include "Target/SBF/SBF.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

/// Takes the place of the back end's, which would bring in the code generator.
void sbf::initializeTarget() {
  [[maybe_unused]] static bool Done = [] {
    registerSBFTargetInfo();
    registerSBFTargetMC();
    registerSBFAsmParser();
    registerSBFDisassembler();
    return true;
  }();
}

static void read(StringRef File, StringRef Debug = {}) {
  consumeError(sbf::describeFile(File, Debug).takeError());
  consumeError(sbf::disassemble(File, Debug).takeError());
}

static void linkAndRead(StringRef Object, StringRef Arch) {
  sbf::LinkOptions Options;
  Options.Arch = Arch;
  std::string Debug;
  if (auto Program = expectedToOptional(
          sbf::link({MemoryBufferRef(Object, "input")}, Options, &Debug)))
    read(*Program, Debug);
}

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t *Data, size_t Size) {
  StringRef Input = toStringRef(ArrayRef(Data, Size));
  if (Input.starts_with("\x7f"
                        "ELF")) {
    read(Input);
    return 0;
  }
  sbf::AssemblerOptions Options;
  if (StringRef Named = sbf::findArchDirective(Input);
      is_contained(sbf::getArchNames(), Named))
    Options.Arch = Named;
  Options.Debug = Size % 2;
  Options.Standalone = true;
  sbf::Assembly Result = sbf::assemble({Input, "input.s"}, Options);
  // Large fills are only slow.
  if (Result.Object && Result.Object->size() < 1 << 16)
    linkAndRead(*Result.Object, Options.Arch);
  return 0;
}
