//===- Files.cpp - Reading and writing the user's files -------------------===//

#include "Support/Files.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/Path.h"

#include <csignal>
#include <deque>

using namespace llvm;
namespace fs = llvm::sys::fs;

constexpr uint64_t MaxMebibytes = 64;

Expected<std::unique_ptr<MemoryBuffer>> sbf::readFile(StringRef Path) {
  fs::file_status Status;
  if (std::error_code Code = fs::status(Path, Status))
    return errorCodeToError(Code);
  // A device or a pipe may never end.
  if (!fs::is_regular_file(Status))
    return createStringError(Twine("it is not a regular file") +
                             (fs::is_directory(Status)
                                  ? "; name the file that is in this folder"
                                  : ""));
  if (Status.getSize() > MaxMebibytes << 20)
    return createStringError("it is larger than the limit of " +
                             Twine(MaxMebibytes) + " MiB");
  // A mapped file would fault if an editor cut it short meanwhile.
  auto File = MemoryBuffer::getFile(Path, /*IsText=*/false,
                                    /*RequiresNullTerminator=*/true,
                                    /*IsVolatile=*/true);
  if (StringRef Text = File ? (*File)->getBuffer() : "";
      Text.consume_front("\xEF\xBB\xBF"))
    return MemoryBuffer::getMemBufferCopy(Text, Path);
  return errorOrToExpected(std::move(File));
}

// LLVM's FileOutputBuffer faults on a full disk, and its TempFile takes over
// the signals of the process.
static std::error_code writeAndClose(int Descriptor, StringRef Contents) {
  raw_fd_ostream Stream(Descriptor, /*shouldClose=*/true);
  Stream << Contents;
  Stream.close();
  std::error_code Code = Stream.error();
  Stream.clear_error();
  return Code;
}

static Error describeFailure(StringRef Path, std::error_code Code) {
  return createStringError("cannot write '" + Path + "': " + Code.message());
}

Error sbf::writeFiles(ArrayRef<OutputFile> Files) {
  sigset_t Interrupts, Earlier;
  sigemptyset(&Interrupts);
  for (int Signal : {SIGHUP, SIGINT, SIGTERM})
    sigaddset(&Interrupts, Signal);
  pthread_sigmask(SIG_BLOCK, nullptr, &Earlier);
  scope_exit Unblock([&] { pthread_sigmask(SIG_SETMASK, &Earlier, nullptr); });

  struct Draft {
    SmallString<128> Path, Destination;
    FileRemover IfLeft;
  };
  std::deque<Draft> Drafts;
  for (const auto &[Path, Contents] : Files) {
    int Descriptor = -1;
    std::error_code Code;
    if (fs::exists(Path) && !fs::is_regular_file(Path)) {
      Code = fs::openFileForWrite(Path, Descriptor, fs::CD_OpenExisting);
    } else {
      // An interrupt waits until no draft is left lying about.
      pthread_sigmask(SIG_BLOCK, &Interrupts, nullptr);
      Draft &New = Drafts.emplace_back();
      if (fs::real_path(Path, New.Destination))
        New.Destination = Path;
      // Not createUniqueFile, which would replace each '%' in the folder too.
      New.Path = sys::path::parent_path(New.Destination);
      SmallString<32> Name;
      fs::createUniquePath(".sbf-%%%%%%%%%%%%", Name, /*MakeAbsolute=*/false);
      sys::path::append(New.Path, Name);
      Code = fs::openFileForWrite(New.Path, Descriptor, fs::CD_CreateNew);
      New.IfLeft.setFile(New.Path, !Code);
    }
    if (!Code)
      Code = writeAndClose(Descriptor, Contents);
    if (Code)
      return describeFailure(Path, Code);
  }
  for (const Draft &Whole : Drafts)
    if (std::error_code Code = fs::rename(Whole.Path, Whole.Destination))
      return describeFailure(Whole.Destination, Code);
  return Error::success();
}
