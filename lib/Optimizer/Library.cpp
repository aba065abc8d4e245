//===- Library.cpp - Link in the C library --------------------------------===//

#include "Optimizer/Optimizer.h"
#include "Platform/Syscalls.h"
#include "Steps.h"
#include "Support/Resources.h"
#include "llvm/IR/Module.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Support/SourceMgr.h"

using namespace llvm;

Error sbf::linkLibrary(Module &M, const TargetMachine &Machine,
                       ArrayRef<StringRef> Withheld) {
  if (none_of(M, [&](const Function &F) {
        return F.isDeclaration() && !F.isIntrinsic() &&
               !lookupSyscall(F.getName()) &&
               !is_contained(Withheld, F.getName());
      }))
    return Error::success();

  SMDiagnostic Problem;
  std::string Path = getResourcePath("runtime/libc.bc");
  std::unique_ptr<Module> Library = parseIRFile(Path, Problem, M.getContext());
  if (!Library)
    return createFileError(Path, createStringError(Problem.getMessage()));
  if (Error Failure = adoptTarget(*Library, Machine))
    return Failure;
  for (Function &F : *Library) {
    if (is_contained(Withheld, F.getName()))
      F.deleteBody();
    // Only what is used is linked, and a program's own definition wins.
    if (!F.isDeclaration() && !F.hasLocalLinkage())
      F.setLinkage(Function::LinkOnceODRLinkage);
  }
  if (Linker::linkModules(M, std::move(Library), Linker::LinkOnlyNeeded))
    return createStringError("cannot link the C library");
  return Error::success();
}
