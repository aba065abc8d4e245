//===- SBFAssembler.cpp - Assembles a file into an object -----------------===//

#include "AsmParser/SBFSourceFiles.h"
#include "AsmParser/SBFSyntax.h"
#include "MCTargetDesc/SBFMCTargetDesc.h"
#include "Platform/Syscalls.h"
#include "Target/SBF/Assembler.h"
#include "Target/SBF/MachineCode.h"
#include "llvm/MC/MCAsmBackend.h"
#include "llvm/MC/MCCodeEmitter.h"
#include "llvm/MC/MCELFStreamer.h"
#include "llvm/MC/MCObjectWriter.h"
#include "llvm/MC/MCSymbolELF.h"
#include "llvm/Support/FormattedStream.h"
#include "llvm/Support/Path.h"

using namespace llvm;
using namespace sbf;

namespace {

constexpr unsigned MaxErrors = 20;
/// LLVM's name for the text of each use of a macro.
constexpr StringLiteral Expansion = "<instantiation>";

/// Turns LLVM's diagnostics and locations into positions in real files.
class Reporter {
public:
  Reporter(SourceMgr &Sources, Assembly &Result);

  void receive(const SMDiagnostic &Report);
  /// The position of the statement being parsed, which starts at `Loc`.
  Assembly::Position locate(SMLoc Loc);

  MCAsmParser *Parser = nullptr;
  unsigned Errors = 0;

private:
  Assembly::Position getPosition(const SMDiagnostic &Report) const;

  SourceMgr &Sources;
  Assembly &Result;
  /// Where the macro was used, by the buffer of its text.
  DenseMap<unsigned, Assembly::Position> Uses;
  /// Receives the position of the outermost use that LLVM goes on to name.
  Assembly::Position *Awaiting = nullptr;
  bool IsLocating = false;
};

/// Notes where symbols occur, and gives the program its entry point.
class Streamer : public MCELFStreamer {
public:
  Streamer(MCContext &Context, std::unique_ptr<MCAsmBackend> Backend,
           std::unique_ptr<MCObjectWriter> Writer,
           std::unique_ptr<MCCodeEmitter> Encoder, Reporter &Reports,
           Assembly &Result)
      : MCELFStreamer(Context, std::move(Backend), std::move(Writer),
                      std::move(Encoder)),
        Reports(Reports), Result(Result) {}

  void emitInstruction(const MCInst &Inst, const MCSubtargetInfo &STI) override;
  void emitValueImpl(const MCExpr *Value, unsigned Size, SMLoc Loc) override;
  void emitLabel(MCSymbol *Label, SMLoc Loc) override;
  void emitELFSize(MCSymbol *Symbol, const MCExpr *Size) override;
  void visitUsedSymbol(const MCSymbol &Symbol) override;

  void chooseEntry(bool Standalone);

private:
  void note(const MCSymbol &Symbol);

  Reporter &Reports;
  Assembly &Result;
  /// The statement being emitted, if the source has it.
  SMLoc Statement;
  std::vector<MCSymbol *> CodeLabels;
};

} // namespace

Reporter::Reporter(SourceMgr &Sources, Assembly &Result)
    : Sources(Sources), Result(Result) {
  Sources.setDiagHandler(
      [](const SMDiagnostic &Report, void *Self) {
        static_cast<Reporter *>(Self)->receive(Report);
      },
      this);
}

Assembly::Position Reporter::getPosition(const SMDiagnostic &Report) const {
  if (Report.getFilename() == Expansion)
    if (auto Use = Uses.find(Sources.FindBufferContainingLoc(Report.getLoc()));
        Use != Uses.end())
      return Use->second;
  if (Report.getFilename() == Expansion || Report.getLineNo() <= 0)
    return {Sources.getMemoryBuffer(1)->getBufferIdentifier().str()};
  return {Report.getFilename().str(), unsigned(Report.getLineNo()),
          unsigned(Report.getColumnNo() + 1)};
}

void Reporter::receive(const SMDiagnostic &Report) {
  if (Report.getMessage() == "while in macro instantiation") {
    if (Awaiting && Report.getFilename() != Expansion)
      *Awaiting = getPosition(Report);
    return;
  }
  if (IsLocating)
    return;
  Awaiting = nullptr;
  if (Errors >= MaxErrors)
    return SBF::skipToEnd(*Parser);
  Errors += Report.getKind() == SourceMgr::DK_Error;
  std::string Text = Report.getMessage().str();
  if (Text.size() > 1 && isLower(Text[1]))
    Text[0] = toLower(Text[0]);
  Result.Messages.push_back({getPosition(Report), Report.getKind(), Text});
  if (Report.getFilename() == Expansion)
    Awaiting = &Result.Messages.back().Where;
}

Assembly::Position Reporter::locate(SMLoc Loc) {
  // The newest buffer is the likeliest, and LLVM would search from the oldest.
  unsigned Buffer = Sources.getNumBuffers();
  const MemoryBuffer *Text = Sources.getMemoryBuffer(Buffer);
  if (Loc.getPointer() < Text->getBufferStart() ||
      Loc.getPointer() > Text->getBufferEnd())
    Text =
        Sources.getMemoryBuffer(Buffer = Sources.FindBufferContainingLoc(Loc));
  if (Text->getBufferIdentifier() != Expansion) {
    auto [Line, Column] = Sources.getLineAndColumn(Loc, Buffer);
    return {Text->getBufferIdentifier().str(), Line, Column};
  }
  auto [Use, IsNew] = Uses.try_emplace(Buffer);
  if (IsNew) {
    // The parser tells which macros it is in only after a message.
    Awaiting = &Use->second;
    IsLocating = true;
    Parser->Note({}, "");
    IsLocating = false;
    Awaiting = nullptr;
  }
  return Use->second;
}

void Streamer::note(const MCSymbol &Symbol) {
  if (!Statement.isValid())
    return;
  // An error in a fixup comes too late to find which macro it was in.
  Assembly::Position Where = Reports.locate(Statement);
  Result.Symbols.try_emplace(Symbol.getName(), Where);
}

void Streamer::visitUsedSymbol(const MCSymbol &Symbol) {
  note(Symbol);
  MCELFStreamer::visitUsedSymbol(Symbol);
}

void Streamer::emitInstruction(const MCInst &Inst, const MCSubtargetInfo &STI) {
  MCContext &Context = getContext();
  if (!getCurrentSectionOnly()->isText())
    return Context.reportError(Inst.getLoc(), "an instruction must be in code; "
                                              "write '.text' above it");
  // LLVM would place what an included file holds in the main one.
  if (Context.getGenDwarfForAssembly()) {
    Assembly::Position Where = Reports.locate(Inst.getLoc());
    Context.setCurrentDwarfLoc(emitDwarfFileDirective(0, "", Where.File),
                               Where.Line, Where.Column, DWARF2_FLAG_IS_STMT, 0,
                               0);
  }
  Statement = Inst.getLoc();
  MCELFStreamer::emitInstruction(Inst, STI);
  Statement = {};
}

void Streamer::emitValueImpl(const MCExpr *Value, unsigned Size, SMLoc Loc) {
  Statement = Loc;
  MCELFStreamer::emitValueImpl(Value, Size, Loc);
  Statement = {};
}

void Streamer::emitLabel(MCSymbol *Label, SMLoc Loc) {
  MCELFStreamer::emitLabel(Label, Loc);
  if (Label->isTemporary() || !Loc.isValid())
    return;
  Result.Symbols.try_emplace(Label->getName(), Reports.locate(Loc));
  if (getCurrentSectionOnly()->isText())
    CodeLabels.push_back(Label);
}

/// LLVM stops the process at a size that it cannot work out in the end.
void Streamer::emitELFSize(MCSymbol *Symbol, const MCExpr *Size) {
  auto GetSection = [](const MCExpr *Term) -> const MCSection * {
    const auto *Name = dyn_cast<MCSymbolRefExpr>(Term);
    return Name && !Name->getSymbol().isVariable() &&
                   Name->getSymbol().isInSection()
               ? &Name->getSymbol().getSection()
               : nullptr;
  };
  const auto *Span = dyn_cast<MCBinaryExpr>(Size);
  if (isa<MCConstantExpr>(Size) ||
      (Span && Span->getOpcode() == MCBinaryExpr::Sub &&
       GetSection(Span->getLHS()) &&
       GetSection(Span->getLHS()) == GetSection(Span->getRHS())))
    return MCELFStreamer::emitELFSize(Symbol, Size);
  getContext().reportError(getStartTokLoc(),
                           "a size must be a number, or the "
                           "distance between two labels above it");
}

void Streamer::chooseEntry(bool Standalone) {
  auto GetBinding = [](const MCSymbol *Label) {
    return static_cast<const MCSymbolELF *>(Label)->getBinding();
  };
  MCSymbol *Entry = getContext().lookupSymbol("entrypoint");
  if (Entry && Entry->isDefined()) {
    if (GetBinding(Entry) == ELF::STB_LOCAL)
      emitSymbolAttribute(Entry, MCSA_Global);
    return;
  }
  erase_if(CodeLabels, [&](const MCSymbol *Label) {
    return GetBinding(Label) != ELF::STB_GLOBAL;
  });
  if (Entry || !Standalone || CodeLabels.size() != 1)
    return;
  Entry = getContext().getOrCreateSymbol("entrypoint");
  emitSymbolAttribute(Entry, MCSA_Global);
  emitAssignment(Entry, MCSymbolRefExpr::create(CodeLabels[0], getContext()));
}

/// The linker lets a weak name stand for a syscall that mainnet lacks.
static void warnOfWeakSyscalls(MCContext &Context, Assembly &Result) {
  for (const Syscall &Known : getSyscalls())
    if (auto *Name =
            static_cast<MCSymbolELF *>(Context.lookupSymbol(Known.Name));
        !Known.Live && Name && Name->isUndefined() &&
        Name->getBinding() == ELF::STB_WEAK && Result.Symbols.count(Known.Name))
      Result.Messages.push_back(
          {Result.Symbols[Known.Name], SourceMgr::DK_Warning,
           ("mainnet refuses a new program that calls '" + Known.Name + "'")
               .str()});
}

Assembly sbf::assemble(MemoryBufferRef Source,
                       const AssemblerOptions &Options) {
  StringRef Path = Source.getBufferIdentifier();
  SourceMgr Sources(SBF::createIncludeFileSystem());
  Sources.AddNewSourceBuffer(SBF::normalizeSource(Source), {});
  std::vector<std::string> Folders = {sys::path::parent_path(Path).str()};
  append_range(Folders, Options.IncludeDirs);
  Sources.setIncludeDirs(Folders);

  Assembly Result;
  Reporter Reports(Sources, Result);
  MachineCode MC(Options.Arch, &Sources);
  MC.Context.setDiagnosticHandler(
      [&](const SMDiagnostic &Report, bool, const SourceMgr &,
          std::vector<const MDNode *> &) { Reports.receive(Report); });
  MC.Context.setCompilationDir(".");
  MC.Context.setGenDwarfForAssembly(Options.Debug);
  MC.Context.setGenDwarfRootFile(Path, Source.getBuffer());

  SmallString<0> Object;
  raw_svector_ostream Stream(Object);
  std::unique_ptr<MCAsmBackend> Backend(
      MC.Target.createMCAsmBackend(*MC.Subtarget, *MC.Registers, MC.Options));
  std::unique_ptr<MCCodeEmitter> Encoder(
      MC.Target.createMCCodeEmitter(*MC.Instructions, MC.Context));
  std::unique_ptr<MCStreamer> Out;
  if (Options.ShowsEncodings) {
    MC.Options.AsmVerbose = MC.Options.ShowMCEncoding = true;
    Out.reset(MC.Target.createAsmStreamer(
        MC.Context, std::make_unique<formatted_raw_ostream>(Stream),
        MC.createPrinter(), std::move(Encoder), std::move(Backend)));
  } else {
    std::unique_ptr<MCObjectWriter> Writer =
        Backend->createObjectWriter(Stream);
    Out = std::make_unique<Streamer>(MC.Context, std::move(Backend),
                                     std::move(Writer), std::move(Encoder),
                                     Reports, Result);
    SBF::recordVersion(*Out, *MC.Subtarget);
  }

  std::unique_ptr<MCAsmParser> Parser(
      createMCAsmParser(Sources, MC.Context, *Out, *MC.Syntax));
  std::unique_ptr<MCTargetAsmParser> Instructions(MC.Target.createMCAsmParser(
      *MC.Subtarget, *Parser, *MC.Instructions, MC.Options));
  Parser->setTargetParser(*Instructions);
  Reports.Parser = Parser.get();
  if (Parser->Run(/*NoInitialTextSection=*/false, /*NoFinalize=*/true) ||
      Reports.Errors)
    return Result;

  if (!Options.ShowsEncodings)
    static_cast<Streamer &>(*Out).chooseEntry(Options.Standalone);
  warnOfWeakSyscalls(MC.Context, Result);
  Out->finish();
  if (!Reports.Errors)
    Result.Object = std::string(Object);
  return Result;
}

StringRef sbf::findArchDirective(StringRef Source) {
  for (StringRef Line : split(Source, '\n'))
    if (Line = Line.ltrim(); Line.consume_front(".arch"))
      return Line.ltrim().take_while(isAlnum);
  return {};
}
