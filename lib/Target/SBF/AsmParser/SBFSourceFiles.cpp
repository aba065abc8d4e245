//===- SBFSourceFiles.cpp - Assembly files, as LLVM's lexer needs them ----===//
//
// In a file `;` starts a comment and `010` is ten. LLVM's lexer, which inline
// assembly meets directly, would see a second statement and an octal number.
//
//===----------------------------------------------------------------------===//

#include "AsmParser/SBFSourceFiles.h"
#include "Support/Sources.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

static bool isWordCharacter(char C) {
  return isAlnum(C) || StringRef("_.$\\@").contains(C);
}

/// Returns the length of the string or character with which `Text` starts.
static size_t measureQuoted(StringRef Text) {
  size_t End = 1;
  while (End < Text.size() && Text[End] != Text[0] && Text[End] != '\n')
    End += Text[End] == '\\' ? 2 : 1;
  return std::min(End + 1, Text.size());
}

static void respellNumber(StringRef Word, char *Place) {
  bool IsHex = Word.starts_with_insensitive("0x");
  if (!all_of(Word.drop_front(IsHex ? 2 : 0), [&](char C) {
        return C == '_' || (IsHex ? isHexDigit(C) : isDigit(C));
      }))
    return;
  char *End = Place + Word.size();
  while (!IsHex && Word.size() > 1 && (Word[0] == '0' || Word[0] == '_'))
    Word = Word.drop_front();
  std::fill(std::remove_copy(Word.begin(), Word.end(), Place, '_'), End, ' ');
}

std::unique_ptr<MemoryBuffer> SBF::normalizeSource(MemoryBufferRef Source) {
  StringRef Rest = Source.getBuffer();
  Rest.consume_front("\xEF\xBB\xBF");
  auto Copy = WritableMemoryBuffer::getNewUninitMemBuffer(
      Rest.size(), Source.getBufferIdentifier());
  char *Place = Copy->getBufferStart();
  copy(Rest, Place);
  while (!Rest.empty()) {
    size_t Length = 1;
    if (Rest[0] == '"' || Rest[0] == '\'') {
      Length = measureQuoted(Rest);
    } else if (Rest[0] == ';' || Rest[0] == '#' || Rest.starts_with("//")) {
      Length = std::min(Rest.find_first_of("\r\n"), Rest.size());
      std::fill_n(Place, Length, ' ');
    } else if (Rest.starts_with("/*")) {
      Length = std::min(Rest.find("*/", 2), Rest.size() - 2) + 2;
    } else if (Rest.starts_with("\\()")) {
      // What follows continues a word of a macro.
      Length = 3 + Rest.drop_front(3).take_while(isWordCharacter).size();
    } else if (isWordCharacter(Rest[0])) {
      StringRef Word = Rest.take_while(isWordCharacter);
      if (isDigit(Word[0]))
        respellNumber(Word, Place);
      Length = Rest.substr(Word.size() - 1).starts_with("\\()")
                   ? Word.size() - 1
                   : Word.size();
    }
    Rest = Rest.drop_front(Length);
    Place += Length;
  }
  return Copy;
}

namespace {

class IncludeFileSystem : public vfs::ProxyFileSystem {
public:
  IncludeFileSystem() : ProxyFileSystem(vfs::getRealFileSystem()) {}

  ErrorOr<std::unique_ptr<vfs::File>>
  openFileForRead(const Twine &Path) override {
    // A device or a pipe may never end.
    ErrorOr<vfs::Status> Status = status(Path);
    if (!Status || !Status->isRegularFile())
      return std::make_error_code(std::errc::no_such_file_or_directory);
    auto Contents = getUnderlyingFS().getBufferForFile(Path);
    if (!Contents)
      return Contents.getError();
    sbf::noteSource(Path.str());
    return std::make_unique<Included>(*Status,
                                      SBF::normalizeSource(**Contents));
  }

private:
  struct Included : vfs::File {
    Included(vfs::Status Status, std::unique_ptr<MemoryBuffer> Text)
        : Status(std::move(Status)), Text(std::move(Text)) {}

    ErrorOr<vfs::Status> status() override { return Status; }
    ErrorOr<std::unique_ptr<MemoryBuffer>> getBuffer(const Twine &, int64_t,
                                                     bool, bool) override {
      return std::move(Text);
    }
    std::error_code close() override { return {}; }

    vfs::Status Status;
    std::unique_ptr<MemoryBuffer> Text;
  };
};

} // namespace

IntrusiveRefCntPtr<vfs::FileSystem> SBF::createIncludeFileSystem() {
  return makeIntrusiveRefCnt<IncludeFileSystem>();
}
