//===- Clang.cpp - Compile C to bitcode -----------------------------------===//

#include "Clang.h"

#include "Diagnostics.h"
#include "Support/Resources.h"
#include "Support/Sources.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"
#include "llvm/TargetParser/Host.h"

using namespace llvm;
using namespace sbf;

static std::vector<std::string> getTargetArguments(const Triple &Native) {
  std::string Headers = getResourcePath("include");
  if (Native.empty())
    return {"--config=" + getResourcePath("runtime/clang.cfg"), "-isystem",
            Headers};
  std::vector<std::string> Arguments = {"--target=" + Native.str(),
                                        "-emit-llvm",
                                        "-ffp-contract=off",
                                        "-fno-ident",
                                        "-idirafter",
                                        Headers};
  if (Native.isOSBinFormatELF())
    Arguments.push_back("-fPIC");
  // This machine's C library describes no other.
  Triple Own(sys::getProcessTriple());
  if (Native.getArch() != Own.getArch() || Native.getOS() != Own.getOS())
    Arguments.push_back("-nostdlibinc");
  return Arguments;
}

static std::vector<std::string> getArguments(StringRef Path,
                                             const BuildOptions &Options) {
  std::vector<std::string> Arguments = {
      "-c",
      // The whole program is optimised later. This level only decides the
      // attributes and lifetime markers that clang attaches.
      Options.Level == "s" ? "-Os" : "-O2", "-Xclang", "-disable-llvm-passes",
      // Programs view account data as whatever they need.
      "-fno-strict-aliasing",
      // Asking for remarks keeps positions for diagnostics, without any DWARF.
      !Options.Debug           ? "-Rpass=^$"
      : Options.DebugVariables ? "-g"
                               : "-gline-tables-only",
      // No folder or time may reach the program.
      "-fdebug-compilation-dir=.", "-Xclang", "-source-date-epoch", "-Xclang",
      "0", "-fno-color-diagnostics", "-fno-diagnostics-show-line-numbers",
      "-fno-crash-diagnostics"};
  append_range(Arguments, getTargetArguments(Triple(Options.Triple)));
  // Code may count on the optimiser where this is defined.
  if (Options.Level == "0")
    Arguments.push_back("-U__OPTIMIZE__");
  auto Hide = [&](StringRef Folder) {
    if (!Folder.empty())
      Arguments.push_back(
          ("-fmacro-prefix-map=" + Folder.rtrim('/') + "/=").str());
  };
  Hide(getResourcePath("include"));
  for (const std::string &Folder : Options.IncludeDirs) {
    append_values(Arguments, "-I", Folder);
    Hide(Folder);
  }
  Hide(sys::path::has_parent_path(Path) ? sys::path::parent_path(Path) : ".");
  for (const std::string &Definition : Options.Defines)
    Arguments.push_back("-D" + Definition);
  // A name is never an option, nor a response file.
  Arguments.push_back(Path.starts_with("-") || Path.starts_with("@")
                          ? "./" + Path.str()
                          : Path.str());
  return Arguments;
}

/// Reads the rule that `-MV` writes, where a name with spaces is in quotes.
static void noteHeaders(StringRef Rule) {
  for (StringRef Rest = Rule.split(':').second;
       !(Rest = Rest.ltrim()).empty();) {
    StringRef Name;
    std::tie(Name, Rest) =
        Rest.consume_front("\"") ? Rest.split('"') : getToken(Rest);
    if (Name != "\\" && !Name.contains("/lib/clang/"))
      noteSource(Name);
  }
}

std::unique_ptr<MemoryBuffer> sbf::runClang(Session &Current, StringRef Path,
                                            const BuildOptions &Options) {
  auto Fail = [&](const Twine &Message) {
    (void)emitFileError(Current.getContext(), Path, Message);
    return nullptr;
  };
  ErrorOr<std::string> Clang = sys::findProgramByName("clang-22");
  if (!Clang)
    return Fail(
        "compiling C needs clang 22, and clang-22 is not on the PATH; on "
        "Debian, run 'apt-get install clang-22'");

  SmallString<128> Bitcode, Messages, Headers;
  std::error_code Code = sys::fs::createTemporaryFile("sbf", "bc", Bitcode);
  FileRemover RemoveBitcode(Bitcode);
  if (!Code)
    Code = sys::fs::createTemporaryFile("sbf", "txt", Messages);
  FileRemover RemoveMessages(Messages);
  if (!Code)
    Code = sys::fs::createTemporaryFile("sbf", "d", Headers);
  FileRemover RemoveHeaders(Headers);
  if (Code)
    return Fail("cannot create a temporary file: " + Code.message());

  std::vector<std::string> Arguments = getArguments(Path, Options);
  SmallVector<StringRef> Command = {*Clang, "-o",         Bitcode, "-MD",
                                    "-MV",  "-MTbitcode", "-MF",   Headers};
  append_range(Command, Arguments);
  std::string Problem;
  int Status = sys::ExecuteAndWait(*Clang, Command, std::nullopt,
                                   {StringRef(), StringRef(), Messages.str()},
                                   0, 0, &Problem);
  if (auto Printed = MemoryBuffer::getFile(Messages))
    Current.getLog().append((*Printed)->getBuffer());
  if (Status < 0)
    return Fail("clang stopped (" + Problem +
                "), as it does when a file nests or expands too far");
  if (Status)
    return nullptr;
  if (auto Rule = MemoryBuffer::getFile(Headers))
    noteHeaders((*Rule)->getBuffer());
  std::unique_ptr<MemoryBuffer> Output =
      readInput(Current.getContext(), Bitcode);
  return Output ? MemoryBuffer::getMemBufferCopy(Output->getBuffer(), Path)
                : nullptr;
}
