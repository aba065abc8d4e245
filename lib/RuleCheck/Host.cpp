//===- Host.cpp - Runs the matched side on LLVM's JIT ---------------------===//

#include "Host.h"

#include "RuleCheck/RuleCheck.h"
#include "llvm/ExecutionEngine/Orc/AbsoluteSymbols.h"
#include "llvm/ExecutionEngine/Orc/ExecutionUtils.h"
#include "llvm/ExecutionEngine/Orc/LLJIT.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Intrinsics.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/TargetParser/Host.h"

#include <csetjmp>

using namespace llvm;
using namespace sbf::check;

namespace {

/// A case that passes this many guards is taken never to end.
constexpr unsigned MaxGuards = 1'000'000;

struct Case {
  std::jmp_buf Exit;
  char *Record, *Memory, *End;
  unsigned Guards;
};
thread_local Case *Running;

/// Only compiled probes lie between here and `runCase`, with nothing to
/// destroy.
[[noreturn]] void stop(Status Why) {
  *Running->Record = char(Why);
  std::longjmp(Running->Exit, 1);
}

void require(uint32_t Holds) {
  if (!Holds || ++Running->Guards > MaxGuards)
    stop(Status::Undefined);
}

void access(const char *Address, uint64_t Size) {
  require(Address >= Running->Memory && Address <= Running->End &&
          Size <= uint64_t(Running->End - Address));
}

void trap() { stop(Status::Trapped); }

void runCase(void (*Probe)(char *), Case &One) {
  Running = &One;
  *One.Record = char(Status::Defined);
  if (!setjmp(One.Exit))
    Probe(One.Record);
}

} // namespace

Host::Host(std::unique_ptr<orc::LLJIT> JIT) : JIT(std::move(JIT)) {}
Host::~Host() = default;

Expected<std::unique_ptr<Host>> Host::create() {
  InitializeNativeTarget();
  InitializeNativeTargetAsmPrinter();
  // The plainest processor, so that every machine of a kind answers alike.
  orc::JITTargetMachineBuilder Machine((Triple(sys::getProcessTriple())));
  Machine.setCodeGenOptLevel(CodeGenOptLevel::None);
  Machine.getOptions().AllowFPOpFusion = FPOpFusion::Strict;
  Expected<std::unique_ptr<orc::LLJIT>> JIT =
      orc::LLJITBuilder()
          .setJITTargetMachineBuilder(std::move(Machine))
          .setPlatformSetUp(orc::setUpInactivePlatform)
          .create();
  if (!JIT)
    return JIT.takeError();

  orc::JITDylib &Support = (*JIT)->getMainJITDylib();
  auto Define = [&](StringRef Name, auto *Function) {
    cantFail(Support.define(orc::absoluteSymbols(
        {{(*JIT)->mangleAndIntern(Name),
          {orc::ExecutorAddr::fromPtr(Function), JITSymbolFlags::Exported}}})));
  };
  Define(RequireName, require);
  Define(AccessName, ::access);
  Define(TrapName, trap);
  // What the back end calls. Where these are missing, the process has it.
  for (const char *Library : {"libgcc_s.so.1", "libm.so.6"})
    if (auto Symbols =
            expectedToOptional(orc::DynamicLibrarySearchGenerator::Load(
                Library, (*JIT)->getDataLayout().getGlobalPrefix())))
      Support.addGenerator(std::move(*Symbols));
  return std::unique_ptr<Host>(new Host(std::move(*JIT)));
}

StringRef Host::findMissingCallee(const Function &Probe) {
  for (const Instruction &I : instructions(Probe)) {
    auto *Call = dyn_cast<CallInst>(&I);
    Function *Callee = Call ? Call->getCalledFunction() : nullptr;
    if (Call && !Callee)
      return "code that is not known";
    // Its answers to these are about itself.
    if (Callee &&
        (Callee->isTargetIntrinsic() ||
         is_contained({Intrinsic::frameaddress, Intrinsic::returnaddress,
                       Intrinsic::readcyclecounter, Intrinsic::stacksave,
                       Intrinsic::stackrestore},
                      Callee->getIntrinsicID())))
      return Callee->getName();
    // How often it rounds is left open, and hosts compute in `float`.
    if (Callee && Callee->getIntrinsicID() == Intrinsic::powi &&
        I.getType()->getScalarSizeInBits() < 32)
      return Callee->getName();
    if (!Callee || !Callee->isDeclaration() || Callee->isIntrinsic())
      continue;
    // Nothing else of the C library is safe to call on random values.
    if (!is_contained({"memcmp", "bcmp"}, Callee->getName()))
      return Callee->getName();
  }
  return "";
}

Error Host::load(std::unique_ptr<Module> Probes,
                 std::unique_ptr<LLVMContext> Context) {
  // LLVM's own handler would end the process.
  Problem.clear();
  Context->setDiagnosticHandlerCallBack(
      [](const DiagnosticInfo *Report, void *Text) {
        raw_string_ostream Stream(*static_cast<std::string *>(Text));
        DiagnosticPrinterRawOStream Printer(Stream);
        if (Report->getSeverity() == DS_Error)
          Report->print(Printer);
      },
      &Problem);
  StripDebugInfo(*Probes);
  for (Function &Code : *Probes) {
    if (Code.isDeclaration())
      continue;
    for (StringRef Name : {"target-cpu", "target-features"})
      Code.removeFnAttr(Name);
    addGuards(Code, /*IsProbe=*/Code.hasExternalLinkage());
    fillHostGaps(Code);
  }
  Probes->setDataLayout(JIT->getDataLayout());
  Probes->setTargetTriple(JIT->getTargetTriple());
  orc::ThreadSafeModule Owned(std::move(Probes), std::move(Context));

  if (Loaded)
    if (Error Failure = JIT->getExecutionSession().removeJITDylib(
            *std::exchange(Loaded, nullptr)))
      return Failure;
  Expected<orc::JITDylib &> Library = JIT->createJITDylib("probes");
  if (!Library)
    return Library.takeError();
  Loaded = &*Library;
  Loaded->addToLinkOrder(JIT->getMainJITDylib());
  return JIT->addIRModule(*Loaded, std::move(Owned));
}

Error Host::run(StringRef Name, MutableArrayRef<char> Records, unsigned Size,
                unsigned MemoryOffset) {
  IsCompiling = true;
  Expected<orc::ExecutorAddr> Address = JIT->lookup(*Loaded, Name);
  IsCompiling = false;
  if (!Address)
    return Address.takeError();
  if (!Problem.empty())
    return createStringError(Problem);
  for (; Records.size() >= Size; Records = Records.drop_front(Size)) {
    char *Record = Records.data();
    Case One{{}, Record, Record + MemoryOffset, Record + Size, 0};
    runCase(Address->toPtr<void(char *)>(), One);
  }
  return Error::success();
}
