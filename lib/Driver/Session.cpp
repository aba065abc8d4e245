//===- Session.cpp - A context and its diagnostics ------------------------===//

#include "Driver/Session.h"

#include "Diagnostics.h"
#include "Driver/Registration.h"
#include "Support/Verification.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassManager.h"
#include "llvm/Support/CrashRecoveryContext.h"

#include <atomic>
#include <cstring>
#include <mutex>

using namespace mlir;
using namespace sbf;

Session::Session() {
  DialectRegistry Registry;
  registerDialects(Registry);
  Context =
      std::make_unique<MLIRContext>(Registry, MLIRContext::Threading::DISABLED);
  Log = std::make_unique<DiagnosticLog>(*Context);
}

Session::~Session() = default;

std::string Session::takeDiagnostics() { return Log->take(); }

OwningOpRef<ModuleOp> Session::parse(StringRef Text, StringRef Name) {
  llvm::SourceMgr Sources;
  Sources.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBufferCopy(Text, Name),
                             {});
  return parseSourceFile<ModuleOp>(Sources, Context.get());
}

LogicalResult Session::run(ModuleOp Module,
                           function_ref<void(OpPassManager &)> Build) {
  PassManager Passes(Context.get(), ModuleOp::getOperationName(),
                     OpPassManager::Nesting::Implicit);
  Passes.enableVerifier(shouldVerify());
  Build(Passes);
  return Passes.run(Module);
}

LogicalResult Session::run(ModuleOp Module, StringRef Pipeline) {
  registerPasses();
  std::string Problem;
  llvm::raw_string_ostream Stream(Problem);
  OpPassManager Parsed(ModuleOp::getOperationName(),
                       OpPassManager::Nesting::Implicit);
  if (failed(parsePassPipeline(Pipeline, Parsed, Stream)))
    return emitFileError(*Context, "",
                         "bad pipeline: " + StringRef(Problem).rtrim());
  return run(Module,
             [&](OpPassManager &Passes) { Passes = std::move(Parsed); });
}

/// Where the job on this thread keeps the reason for a fatal error.
static thread_local std::string *FatalReason;

static void stopJob(void *, const char *Reason, bool) {
  if (auto *Recovery = llvm::CrashRecoveryContext::GetCurrent()) {
    *FatalReason = Reason;
    Recovery->HandleExit(1);
  }
  llvm::errs() << "sbf: error: " << Reason << '\n';
}

LogicalResult Session::guard(function_ref<LogicalResult()> Job) {
  // LLVM and MLIR recurse over deep expressions and long chains of blocks.
  constexpr unsigned StackSize = 512 << 20;
  static std::once_flag Once;
  std::call_once(Once, [] {
    llvm::CrashRecoveryContext::Enable();
    llvm::install_fatal_error_handler(stopJob);
  });

  // A crash may have left locks held and tables half changed.
  static std::atomic<bool> HasCrashed;
  if (HasCrashed)
    return emitFileError(
        *Context, "",
        "the compiler has crashed in this process; start a new one");

  LogicalResult Outcome = failure();
  std::string Saved;
  llvm::CrashRecoveryContext Recovery;
  if (Recovery.RunSafelyOnThread(
          [&] {
            FatalReason = &Saved;
            Outcome = Job();
          },
          StackSize))
    return Outcome;
  HasCrashed = true;
  return emitFileError(
      *Context, "",
      "internal compiler error; please report it with the input: " +
          (Saved.empty() ? strsignal(Recovery.RetCode - 128) : Saved));
}

std::string sbf::print(ModuleOp Module, bool WithLocations) {
  std::string Text;
  llvm::raw_string_ostream Stream(Text);
  AsmState State(Module, OpPrintingFlags().enableDebugInfo(WithLocations));
  Module->print(Stream, State);
  return Text;
}
