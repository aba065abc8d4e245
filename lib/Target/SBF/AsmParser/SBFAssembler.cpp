//===- SBFAssembler.cpp - Assembles a whole file --------------------------===//

#include "Target/SBF/SBF.h"
#include "llvm/MC/MCContext.h"
#include "llvm/MC/MCObjectFileInfo.h"
#include "llvm/MC/MCParser/MCAsmParser.h"
#include "llvm/MC/MCParser/MCTargetAsmParser.h"
#include "llvm/MC/MCStreamer.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/VirtualFileSystem.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

Error sbf::assemble(MemoryBufferRef Source, TargetMachine &TM,
                    CodeGenFileType FileType, raw_pwrite_stream &OS) {
  std::string Messages;
  raw_string_ostream Log(Messages);
  SourceMgr Sources;
  Sources.setVirtualFileSystem(vfs::getRealFileSystem());
  Sources.AddNewSourceBuffer(
      MemoryBuffer::getMemBufferCopy(Source.getBuffer(),
                                     Source.getBufferIdentifier()),
      SMLoc());
  Sources.setIncludeDirs(
      {sys::path::parent_path(Source.getBufferIdentifier()).str()});
  Sources.setDiagHandler(
      [](const SMDiagnostic &Message, void *Log) {
        Message.print(nullptr, *static_cast<raw_ostream *>(Log), false);
      },
      &Log);

  const MCSubtargetInfo &STI = *TM.getMCSubtargetInfo();
  MCContext Ctx(TM.getTargetTriple(), TM.getMCAsmInfo(), TM.getMCRegisterInfo(),
                &STI, &Sources, &TM.Options.MCOptions);
  Ctx.setDiagnosticHandler([&](const SMDiagnostic &Message, bool,
                               const SourceMgr &,
                               std::vector<const MDNode *> &) {
    Message.print(nullptr, Log, false);
  });
  MCObjectFileInfo Sections;
  Sections.initMCObjectFileInfo(Ctx, /*PIC=*/false);
  Ctx.setObjectFileInfo(&Sections);

  auto Streamer = TM.createMCStreamer(OS, nullptr, FileType, Ctx);
  if (!Streamer)
    return Streamer.takeError();
  std::unique_ptr<MCAsmParser> Parser(
      createMCAsmParser(Sources, Ctx, **Streamer, *TM.getMCAsmInfo()));
  std::unique_ptr<MCTargetAsmParser> Instructions(
      TM.getTarget().createMCAsmParser(STI, *Parser, *TM.getMCInstrInfo(),
                                       TM.Options.MCOptions));
  Parser->setTargetParser(*Instructions);
  if (Parser->Run(/*NoInitialTextSection=*/false) || Ctx.hadError())
    return createStringError(StringRef(Messages).rtrim());
  return Error::success();
}
