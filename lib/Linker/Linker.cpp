//===- Linker.cpp - The phases of a link, in order ------------------------===//

#include "Linker/Program.h"

#include "Target/SBF/SBF.h"

using namespace llvm;
using namespace sbf;
using namespace sbf::linker;

char LinkError::ID;

void LinkError::log(raw_ostream &OS) const { OS << Message; }

std::error_code LinkError::convertToErrorCode() const {
  return inconvertibleErrorCode();
}

Expected<Version> linker::describeVersion(StringRef Arch) {
  Version V;
  if (!is_contained(getArchNames(), Arch) ||
      Arch.drop_front().getAsInteger(10, V.Number))
    return fail("unknown SBPF version '{0}'", Arch);
  V.Name = Arch.str();
  V.DynamicFrames = archHasFeature(Arch, "dynamic-frames");
  V.StackGaps = !archHasFeature(Arch, "flat-stack");
  V.NoLoadImmediate = archHasFeature(Arch, "hor");
  V.NoNegate = archHasFeature(Arch, "reverse-sub");
  V.NoLittleEndian = archHasFeature(Arch, "be-only");
  V.PQR = archHasFeature(Arch, "pqr");
  V.MovedMemoryOpcodes = archHasFeature(Arch, "moved-memory");
  V.Jump32 = archHasFeature(Arch, "jmp32");
  V.CallxInSource = archHasFeature(Arch, "callx-src");
  V.CallxInDestination = archHasFeature(Arch, "callx-dst");
  V.StaticSyscalls = archHasFeature(Arch, "static-syscalls");
  V.StrictELF = archHasFeature(Arch, "segments");
  return V;
}

Expected<std::string> sbf::link(ArrayRef<MemoryBufferRef> Objects,
                                const LinkOptions &Options,
                                std::string *DebugFile) {
  Program P;
  P.ReadsDebugSections = DebugFile;
  if (Error Failure = describeVersion(Options.Arch).moveInto(P.Arch))
    return Failure;

  // Splits the objects into chunks and picks each symbol's definition.
  for (MemoryBufferRef Object : Objects)
    if (Error Failure = readObject(P, Object))
      return Failure;

  constexpr Error (*Phases[])(Program &) = {
      // Keeps what `entrypoint` reaches, and binds its calls to syscalls.
      markLive,
      // No segment is writable, so mutable globals go in the stack region,
      placeGlobals,
      // where code that runs first gives them their values.
      addStartup,
      // Refuses chains of calls for which the rest of the stack is too small.
      checkStack,
      // Copies the chunks into the image. Every address is final from here on.
      layOut,
      relocate,
      // Applies the VM's verifier, and checks the calls that it does not.
      verifyCode,
      writeELF,
  };
  for (auto *Phase : Phases)
    if (Error Failure = Phase(P))
      return Failure;
  if (DebugFile)
    *DebugFile = writeDebugFile(P);
  return std::move(P.Image);
}
