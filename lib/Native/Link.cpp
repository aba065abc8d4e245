//===- Link.cpp - Shared libraries and WebAssembly modules, by lld --------===//

#include "Linker/Linker.h"
#include "Native/Native.h"
#include "lld/Common/Driver.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Plugins/PassPlugin.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"

#include <mutex>

using namespace llvm;

LLD_HAS_DRIVER(elf)
LLD_HAS_DRIVER(wasm)

// lld resets LLVM's options as it starts, which would change every later build
// of the process. libSBF is linked so that it calls this instead.
void keepOptions() __asm__("__wrap__ZN4llvm2cl25ResetAllOptionOccurrencesEv");
void keepOptions() {}

// Debian's lld is built to include Polly, which nothing here asks for.
PassPluginLibraryInfo getPollyPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "Polly", "", [](PassBuilder &) {}};
}

static SmallVector<const char *> getCommand(const Triple &For) {
  if (For.isWasm())
    // The ES module resets the stack after a trap. A kernel may be named
    // `memory`.
    return {"wasm-ld",
            "--no-entry",
            "--export-dynamic",
            "--export=__stack_pointer",
            "--export-memory=__memory",
            "--stack-first",
            "--no-demangle"};
  return {"ld.lld", "--shared", "-Bsymbolic", "--gc-sections",
          "--eh-frame-hdr"};
}

/// `Paths` are where the command finds `Objects`.
static Error runLinker(ArrayRef<const char *> Command,
                       ArrayRef<std::string> Paths,
                       ArrayRef<MemoryBufferRef> Objects) {
  static std::mutex OneAtATime;
  std::lock_guard<std::mutex> Held(OneAtATime);
  std::string Printed;
  raw_string_ostream Stream(Printed);
  if (!lld::lldMain(Command, Stream, Stream,
                    {{lld::Gnu, lld::elf::link}, {lld::Wasm, lld::wasm::link}})
           .retCode)
    return Error::success();
  for (auto [Path, Object] : zip(Paths, Objects)) {
    SmallVector<StringRef> Between;
    StringRef(Printed).split(Between, Path);
    Printed = join(Between, Object.getBufferIdentifier());
  }
  StringRef Message = StringRef(Printed).split("error: ").second.rtrim();
  StringRef Missing =
      Message.split("undefined symbol: ").second.split('\n').first;
  if (!Missing.empty())
    return make_error<sbf::LinkError>(
        ("undefined symbol '" + Missing + "'").str(), Missing.str());
  return createStringError(Message);
}

Expected<std::string> sbf::linkNative(ArrayRef<MemoryBufferRef> Objects,
                                      const Triple &For, uint64_t Frames,
                                      ArrayRef<std::string> Needed) {
  if (!For.isWasm() && !For.isOSBinFormatELF())
    return createStringError(
        "a library for '" + For.str() +
        "' needs that system's own linker; build with '--emit obj'");
  SmallString<128> Folder;
  if (std::error_code Code = sys::fs::createUniqueDirectory("sbf", Folder))
    return createStringError("cannot create a temporary folder: " +
                             Code.message());
  scope_exit Remove([&] { std::ignore = sys::fs::remove_directories(Folder); });

  SmallVector<std::string> Paths;
  for (MemoryBufferRef Object : Objects) {
    Paths.push_back((Folder + "/" + Twine(Paths.size()) + ".o").str());
    if (Error Failure = writeToOutput(Paths.back(), [&](raw_ostream &File) {
          File << Object.getBuffer();
          return Error::success();
        }))
      return Failure;
  }
  std::string Output = (Folder + "/kernels").str();
  SmallVector<const char *> Command = getCommand(For);
  // The rest is for padding, and for recursion in C.
  constexpr uint64_t Margin = 1 << 20;
  std::string Stack = "-zstack-size=" + utostr(alignTo(Frames + Margin, 16));
  if (For.isWasm())
    Command.push_back(Stack.c_str());
  append_values(Command, "--threads=1", "-o", Output.c_str());
  for (const std::string &Path : Paths)
    Command.push_back(Path.c_str());

  if (!For.isWasm() && !Needed.empty())
    Command.push_back("-rpath=$ORIGIN");

  // lld records a dependency only on a library that it is given, and the real
  // one may be on another machine. Any with the same name will do.
  SmallVector<std::string> StandIns;
  for (const std::string &Name :
       For.isWasm() ? ArrayRef<std::string>() : Needed) {
    StandIns.push_back(Output + utostr(StandIns.size()));
    SmallVector<const char *> Renamed = Command;
    append_values(Renamed, "-soname", Name.c_str(), "-o",
                  StandIns.back().c_str());
    if (Error Failure = runLinker(Renamed, Paths, Objects))
      return Failure;
  }
  for (const std::string &Path : StandIns)
    Command.push_back(Path.c_str());
  if (Error Failure = runLinker(Command, Paths, Objects))
    return Failure;
  auto Linked = MemoryBuffer::getFile(Output);
  if (!Linked)
    return errorCodeToError(Linked.getError());
  return (*Linked)->getBuffer().str();
}
