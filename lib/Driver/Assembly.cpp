//===- Assembly.cpp - The assembly files of a build -----------------------===//

#include "Assembly.h"

#include "Target/SBF/SBF.h"
#include "mlir/IR/Diagnostics.h"
#include "llvm/Support/FileSystem.h"

using namespace mlir;
using namespace sbf;

Location AssemblyInputs::locate(const Assembly::Position &Where) const {
  return FileLineColLoc::get(&Context, Where.File, Where.Line, Where.Column);
}

std::unique_ptr<llvm::MemoryBuffer>
AssemblyInputs::add(llvm::MemoryBufferRef Source, const BuildOptions &Options,
                    bool IsWholeProgram) {
  Assembly Result = assemble(Source, {Options.Arch, Options.IncludeDirs,
                                      Options.Debug, IsWholeProgram});
  for (const Assembly::Message &Report : Result.Messages)
    if (Report.Kind == llvm::SourceMgr::DK_Error)
      emitError(locate(Report.Where), Report.Text);
    else if (Report.Kind == llvm::SourceMgr::DK_Warning)
      emitWarning(locate(Report.Where), Report.Text);
    else
      emitRemark(locate(Report.Where), Report.Text);
  if (!Result.Object)
    return nullptr;
  for (const auto &[Name, Where] : Result.Symbols)
    Symbols.try_emplace(Name, Where);
  return llvm::MemoryBuffer::getMemBufferCopy(*Result.Object,
                                              Source.getBufferIdentifier());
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
