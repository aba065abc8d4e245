//===- JIT.cpp - Machine code in this process -----------------------------===//

#include "Native/JIT.h"

#include "Native/Native.h"
#include "llvm/ExecutionEngine/Orc/AbsoluteSymbols.h"
#include "llvm/ExecutionEngine/Orc/ExecutionUtils.h"
#include "llvm/ExecutionEngine/Orc/LLJIT.h"
#include "llvm/TargetParser/Host.h"

#include <atomic>

using namespace llvm;
using namespace sbf;

/// ORC reports why a link failed apart from the lookup that asked for it, but
/// on the same thread.
static thread_local std::string LinkProblem;

/// It is never destroyed, since Python may free a kernel as the process ends.
static orc::LLJIT &getJIT() {
  static orc::LLJIT *Shared = [] {
    initializeNativeTargets();
    std::unique_ptr<orc::LLJIT> JIT =
        cantFail(orc::LLJITBuilder()
                     .setJITTargetMachineBuilder(orc::JITTargetMachineBuilder(
                         Triple(sys::getProcessTriple())))
                     .setPlatformSetUp(orc::setUpInactivePlatform)
                     .create());
    JIT->getExecutionSession().setErrorReporter(
        [](Error Failure) { LinkProblem = toString(std::move(Failure)); });
    // What the back end calls for C and for rules under test. Where these are
    // missing, the process has it.
    for (const char *Name : {"libgcc_s.so.1", "libm.so.6"})
      if (auto Symbols =
              expectedToOptional(orc::DynamicLibrarySearchGenerator::Load(
                  Name, JIT->getDataLayout().getGlobalPrefix())))
        JIT->getProcessSymbolsJITDylib()->addGenerator(std::move(*Symbols));
    return JIT.release();
  }();
  return *Shared;
}

Expected<std::unique_ptr<LoadedCode>>
LoadedCode::load(MemoryBufferRef Object, ArrayRef<Definition> Given) {
  static std::atomic<uint64_t> Count;
  orc::LLJIT &JIT = getJIT();
  Expected<orc::JITDylib &> Library = JIT.createJITDylib(utostr(++Count));
  if (!Library)
    return Library.takeError();
  std::unique_ptr<LoadedCode> Code(new LoadedCode(*Library));

  orc::SymbolMap Symbols;
  for (auto [Name, Address] : Given)
    Symbols[JIT.mangleAndIntern(Name)] = {orc::ExecutorAddr::fromPtr(Address),
                                          JITSymbolFlags::Exported};
  if (Error Failure = Library->define(orc::absoluteSymbols(Symbols)))
    return Failure;
  if (Error Failure = Code->add(Object))
    return Failure;
  return Code;
}

Error LoadedCode::add(MemoryBufferRef Object) {
  return getJIT().addObjectFile(
      Library, MemoryBuffer::getMemBufferCopy(Object.getBuffer(),
                                              Object.getBufferIdentifier()));
}

LoadedCode::~LoadedCode() {
  consumeError(getJIT().getExecutionSession().removeJITDylib(Library));
}

Expected<void *> LoadedCode::find(StringRef Symbol) const {
  LinkProblem.clear();
  Expected<orc::ExecutorAddr> Address = getJIT().lookup(Library, Symbol);
  if (Address)
    return Address->toPtr<void *>();
  std::string Problem = toString(Address.takeError());
  return createStringError(LinkProblem.empty() ? Problem : LinkProblem);
}
