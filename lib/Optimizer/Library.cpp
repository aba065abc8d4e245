//===- Library.cpp - Link in the C library --------------------------------===//

#include "Optimizer/Optimizer.h"
#include "Optimizer/Runtime.h"
#include "Platform/Syscalls.h"
#include "Steps.h"
#include "Support/Resources.h"
#include "llvm/IR/Module.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Support/SourceMgr.h"

using namespace llvm;

Expected<std::unique_ptr<Module>>
sbf::readRuntime(StringRef Resource, LLVMContext &Context,
                 const TargetMachine &Machine) {
  SMDiagnostic Problem;
  std::string Path = getResourcePath(Resource);
  std::unique_ptr<Module> Code = parseIRFile(Path, Problem, Context);
  if (!Code)
    return createFileError(Path, createStringError(Problem.getMessage()));
  if (Error Failure = adoptTarget(*Code, Machine))
    return Failure;
  return Code;
}

Error sbf::linkLibrary(Module &M, const TargetMachine &Machine,
                       ArrayRef<StringRef> Withheld) {
  if (none_of(M, [&](const Function &F) {
        return F.isDeclaration() && !F.isIntrinsic() &&
               !lookupSyscall(F.getName()) &&
               !is_contained(Withheld, F.getName());
      }))
    return Error::success();

  std::unique_ptr<Module> Library;
  if (Error Failure = readRuntime("runtime/libc.bc", M.getContext(), Machine)
                          .moveInto(Library))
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
