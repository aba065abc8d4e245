//===- Assembly.cpp - The assembly files of a build -----------------------===//

#include "Assembly.h"

#include "Target/SBF/SBF.h"
#include "mlir/IR/Diagnostics.h"
#include "llvm/MC/MCContext.h"
#include "llvm/MC/MCObjectFileInfo.h"
#include "llvm/MC/MCParser/MCTargetAsmParser.h"
#include "llvm/MC/MCStreamer.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Target/TargetMachine.h"

using namespace mlir;
using namespace sbf;

Location AssemblyInputs::locate(const Assembly::Position &Where) const {
  return FileLineColLoc::get(&Context, Where.File, Where.Line, Where.Column);
}

void AssemblyInputs::report(const Assembly::Message &Said) const {
  if (Said.Kind == llvm::SourceMgr::DK_Error)
    emitError(locate(Said.Where), Said.Text);
  else if (Said.Kind == llvm::SourceMgr::DK_Warning)
    emitWarning(locate(Said.Where), Said.Text);
  else
    emitRemark(locate(Said.Where), Said.Text);
}

std::unique_ptr<llvm::MemoryBuffer>
AssemblyInputs::add(llvm::MemoryBufferRef Source, const BuildOptions &Options,
                    bool IsWholeProgram) {
  Assembly Result = assemble(Source, {Options.Arch, Options.IncludeDirs,
                                      Options.Debug, IsWholeProgram});
  for (const Assembly::Message &Report : Result.Messages)
    report(Report);
  if (!Result.Object)
    return nullptr;
  for (const auto &[Name, Where] : Result.Symbols)
    Symbols.try_emplace(Name, Where);
  return llvm::MemoryBuffer::getMemBufferCopy(*Result.Object,
                                              Source.getBufferIdentifier());
}

std::unique_ptr<llvm::MemoryBuffer>
AssemblyInputs::add(llvm::MemoryBufferRef Source,
                    llvm::TargetMachine &Machine) {
  using namespace llvm;
  StringRef Path = Source.getBufferIdentifier();
  std::function<void(const SMDiagnostic &)> Receive =
      [&](const SMDiagnostic &Said) {
        report({{Path.str(), unsigned(std::max(Said.getLineNo(), 1)),
                 unsigned(std::max(Said.getColumnNo(), 0) + 1)},
                Said.getKind(),
                Said.getMessage().str()});
      };
  SourceMgr Sources;
  Sources.AddNewSourceBuffer(MemoryBuffer::getMemBuffer(Source), {});
  Sources.setDiagHandler(
      [](const SMDiagnostic &Said, void *Handler) {
        (*static_cast<decltype(&Receive)>(Handler))(Said);
      },
      &Receive);
  const Target &BackEnd = Machine.getTarget();
  const MCTargetOptions &Options = Machine.Options.MCOptions;
  MCContext MC(Machine.getTargetTriple(), Machine.getMCAsmInfo(),
               Machine.getMCRegisterInfo(), Machine.getMCSubtargetInfo(),
               &Sources, &Options);
  MC.setDiagnosticHandler(
      [&](const SMDiagnostic &Said, auto &&...) { Receive(Said); });
  std::unique_ptr<MCObjectFileInfo> Sections(
      BackEnd.createMCObjectFileInfo(MC, Machine.isPositionIndependent()));
  MC.setObjectFileInfo(Sections.get());

  SmallString<0> Object;
  raw_svector_ostream Stream(Object);
  std::unique_ptr<MCStreamer> Out = cantFail(Machine.createMCStreamer(
      Stream, nullptr, CodeGenFileType::ObjectFile, MC));
  std::unique_ptr<MCAsmParser> Parser(
      createMCAsmParser(Sources, MC, *Out, *Machine.getMCAsmInfo()));
  std::unique_ptr<MCTargetAsmParser> Instructions(
      BackEnd.createMCAsmParser(*Machine.getMCSubtargetInfo(), *Parser,
                                *Machine.getMCInstrInfo(), Options));
  Parser->setTargetParser(*Instructions);
  if (Parser->Run(/*NoInitialTextSection=*/false) || MC.hadError())
    return nullptr;
  return MemoryBuffer::getMemBufferCopy(Object, Path);
}

Location AssemblyInputs::find(StringRef Symbol) const {
  auto Found = Symbols.find(Symbol);
  if (Symbol.empty() || Found == Symbols.end())
    return UnknownLoc::get(&Context);
  return locate(Found->second);
}

std::string sbf::chooseArch(ArrayRef<BuildInput> Inputs) {
  for (const BuildInput &Input : Inputs) {
    if (!StringRef(Input.Path).ends_with(".s") ||
        !llvm::sys::fs::is_regular_file(Input.Path))
      continue;
    // Whatever is wrong with the file is reported when it is assembled.
    if (auto File = llvm::MemoryBuffer::getFile(Input.Path))
      if (StringRef Named = findArchDirective((*File)->getBuffer());
          llvm::is_contained(getArchNames(), Named))
        return Named.str();
  }
  return "v3";
}
