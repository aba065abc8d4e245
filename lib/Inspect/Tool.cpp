//===- Tool.cpp - The `main` of sbf-disasm --------------------------------===//
//
// Python takes longer to start than most programs take to list.
//
//===----------------------------------------------------------------------===//

#include "Inspect/Inspect.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace llvm;

static Expected<std::unique_ptr<MemoryBuffer>> mapFile(const Twine &Path) {
  if (!sys::fs::is_regular_file(Path))
    return createStringError("there is no such regular file");
  return errorOrToExpected(MemoryBuffer::getFile(
      Path, /*IsText=*/false, /*RequiresNullTerminator=*/false));
}

static Expected<std::string> list(StringRef Path) {
  std::unique_ptr<MemoryBuffer> File, Debug = MemoryBuffer::getMemBuffer("");
  if (Error Failure = mapFile(Path).moveInto(File))
    return Failure;
  if (sys::fs::exists(Path + ".debug"))
    if (Error Failure = mapFile(Path + ".debug").moveInto(Debug))
      return Failure;
  return sbf::disassemble(File->getBuffer(), Debug->getBuffer());
}

int sbf::runDisassembler(int Argc, char **Argv) {
  if (Argc != 2 || Argv[1][0] == '-') {
    errs() << "usage: sbf-disasm FILE\n";
    return 1;
  }
  Expected<std::string> Listing = list(Argv[1]);
  if (!Listing) {
    errs() << Argv[1] << ":1:1: error: " << toString(Listing.takeError())
           << '\n';
    return 1;
  }
  outs() << *Listing;
  return 0;
}
