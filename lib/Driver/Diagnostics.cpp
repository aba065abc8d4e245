//===- Diagnostics.cpp - Diagnostics as users read them -------------------===//

#include "Diagnostics.h"

#include "Support/Files.h"
#include "llvm/Support/Unicode.h"

using namespace mlir;
using namespace sbf;

std::unique_ptr<llvm::MemoryBuffer> sbf::readInput(MLIRContext &Context,
                                                   StringRef Path) {
  auto File = readFile(Path);
  if (File)
    return std::move(*File);
  (void)emitFileError(Context, Path,
                      "cannot read the file: " + toString(File.takeError()));
  return nullptr;
}

LogicalResult sbf::emitFileError(MLIRContext &Context, StringRef File,
                                 const Twine &Message) {
  if (File.empty())
    return emitError(UnknownLoc::get(&Context), Message);
  return emitError(FileLineColLoc::get(&Context, File, 1, 1), Message);
}

DiagnosticLog::DiagnosticLog(MLIRContext &Context)
    : Handler(&Context, [this](Diagnostic &Report) {
        print(Report.getLocation(), Report.getSeverity(), Report.str());
        for (Diagnostic &Note : Report.getNotes())
          print(Note.getLocation(), Note.getSeverity(), Note.str());
      }) {
  Context.printOpOnDiagnostic(false);
}

void DiagnosticLog::addError(StringRef File, const Twine &Message) {
  llvm::raw_string_ostream(Text) << File << (File.empty() ? "sbf" : ":1:1")
                                 << ": error: " << Message << '\n';
}

StringRef DiagnosticLog::getLine(StringRef File, unsigned Line) {
  auto [Entry, IsNew] = Buffers.try_emplace(File, 0);
  if (IsNew)
    if (auto Buffer = llvm::expectedToOptional(readFile(File));
        Buffer && !(*Buffer)->getBuffer().contains('\0'))
      Entry->second = Sources.AddNewSourceBuffer(std::move(*Buffer), {});
  llvm::SMLoc Start =
      Entry->second && Line
          ? Sources.FindLocForLineAndColumn(Entry->second, Line, 1)
          : llvm::SMLoc();
  if (!Start.isValid())
    return {};
  return {Start.getPointer(), std::strcspn(Start.getPointer(), "\r\n")};
}

/// `Text` as a terminal shows it, starting at its left edge.
static std::string expandTabs(StringRef Text) {
  std::string Expanded;
  for (char Character : Text)
    if (Character == '\t')
      Expanded.append(8 - Expanded.size() % 8, ' ');
    else
      Expanded += Character;
  return Expanded;
}

static size_t getWidth(StringRef Text) {
  std::string Expanded = expandTabs(Text);
  int Width = llvm::sys::unicode::columnWidthUTF8(Expanded);
  return Width < 0 ? Expanded.size() : Width;
}

void DiagnosticLog::print(Location Loc, DiagnosticSeverity Severity,
                          const Twine &Message) {
  constexpr size_t LongestShownLine = 400;
  llvm::raw_string_ostream Stream(Text);
  StringRef Label = Severity == DiagnosticSeverity::Error     ? "error"
                    : Severity == DiagnosticSeverity::Warning ? "warning"
                                                              : "note";
  auto Position = Loc->findInstanceOf<FileLineColRange>();
  if (!Position || !Position.getStartLine()) {
    Stream << "sbf: " << Label << ": " << Message << '\n';
    return;
  }
  unsigned Column = std::max(Position.getStartColumn(), 1U);
  StringRef Line = getLine(Position.getFilename(), Position.getStartLine());
  // Locations count bytes, and editors count characters.
  size_t Continuations =
      llvm::count_if(Line.take_front(Column - 1),
                     [](char Byte) { return (Byte & 0xC0) == 0x80; });
  Stream << Position.getFilename().strref() << ':' << Position.getStartLine()
         << ':' << Column - Continuations << ": " << Label << ": " << Message
         << '\n';
  if (Line.empty() || Line.size() > LongestShownLine)
    return;
  size_t Start = getWidth(Line.take_front(Column - 1));
  size_t End = Position.getEndLine() > Position.getStartLine()
                   ? getWidth(Line)
                   : getWidth(Line.take_front(
                         std::max(Position.getEndColumn(), 1U) - 1));
  Stream << expandTabs(Line) << '\n';
  Stream.indent(Start) << '^'
                       << std::string(End > Start ? End - Start - 1 : 0, '~')
                       << '\n';
}
