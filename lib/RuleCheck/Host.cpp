//===- Host.cpp - Runs the matched side on LLVM's JIT ---------------------===//

#include "Host.h"

#include "Native/Native.h"
#include "RuleCheck/RuleCheck.h"
#include "llvm/ExecutionEngine/Orc/CompileUtils.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Intrinsics.h"
#include "llvm/IR/Module.h"
#include "llvm/Target/TargetMachine.h"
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

Host::Host(std::unique_ptr<TargetMachine> Machine)
    : Machine(std::move(Machine)) {}
Host::~Host() = default;

Expected<std::unique_ptr<Host>> Host::create() {
  // The plainest processor, so that every machine of a kind answers alike.
  Expected<std::unique_ptr<TargetMachine>> Machine =
      createNativeMachine(Triple(sys::getProcessTriple()), OptLevel::None);
  if (!Machine)
    return Machine.takeError();
  return std::unique_ptr<Host>(new Host(std::move(*Machine)));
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

void Host::load(std::unique_ptr<Module> NewProbes,
                std::unique_ptr<LLVMContext> NewContext) {
  Loaded.reset();
  Probes = std::move(NewProbes);
  Context = std::move(NewContext);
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
  Probes->setDataLayout(Machine->createDataLayout());
  Probes->setTargetTriple(Machine->getTargetTriple());
}

Error Host::compile() {
  IsCompiling = true;
  auto Object = orc::SimpleCompiler(*Machine)(*Probes);
  IsCompiling = false;
  if (!Object)
    return Object.takeError();
  auto Give = [](auto *Function) { return reinterpret_cast<void *>(Function); };
  return LoadedCode::load(**Object, {{RequireName, Give(require)},
                                     {AccessName, Give(::access)},
                                     {TrapName, Give(trap)}})
      .moveInto(Loaded);
}

Error Host::run(StringRef Name, MutableArrayRef<char> Records, unsigned Size,
                unsigned MemoryOffset) {
  if (!Loaded)
    if (Error Failure = compile())
      return Failure;
  if (!Problem.empty())
    return createStringError(Problem);
  Expected<void *> Address = Loaded->find(Name);
  if (!Address)
    return Address.takeError();
  for (; Records.size() >= Size; Records = Records.drop_front(Size)) {
    char *Record = Records.data();
    Case One{{}, Record, Record + MemoryOffset, Record + Size, 0};
    runCase(reinterpret_cast<void (*)(char *)>(*Address), One);
  }
  return Error::success();
}
