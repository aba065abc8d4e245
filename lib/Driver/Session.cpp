//===- Session.cpp - A context and its diagnostics ------------------------===//

#include "Driver/Session.h"

#include "Diagnostics.h"
#include "Driver/Registration.h"
#include "Support/Guard.h"
#include "Support/LLVMOptions.h"
#include "Support/Parsing.h"
#include "Support/Verification.h"
#include "mlir/IR/AsmState.h"
#include "mlir/Pass/PassManager.h"
#include "llvm/Support/BuryPointer.h"

using namespace mlir;
using namespace sbf;

Session::Session() {
  setLLVMOptions();
  DialectRegistry Registry;
  registerDialects(Registry);
  Context =
      std::make_unique<MLIRContext>(Registry, MLIRContext::Threading::DISABLED);
  Log = std::make_unique<DiagnosticLog>(*Context);
}

Session::~Session() {
  if (HasCrashed) {
    llvm::BuryPointer(std::move(Log));
    llvm::BuryPointer(std::move(Context));
  }
}

std::string Session::takeDiagnostics() { return Log->take(); }

OwningOpRef<ModuleOp> Session::parse(StringRef Text, StringRef Name) {
  OwningOpRef<ModuleOp> Module;
  (void)guard(
      [&] {
        Module = parseModule(*Context, {Text, Name});
        return success();
      },
      Name);
  return Module;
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

LogicalResult Session::guard(function_ref<LogicalResult()> Job,
                             StringRef File) {
  if (HasCrashed) {
    Log->addError(File, "the compiler has failed on this module; make it anew");
    return failure();
  }
  LogicalResult Outcome = failure();
  if (llvm::Error Crash = runGuarded([&] { Outcome = Job(); })) {
    HasCrashed = true;
    Log->addError(File, toString(std::move(Crash)));
  }
  return Outcome;
}

std::string sbf::print(ModuleOp Module, bool WithLocations) {
  std::string Text;
  llvm::raw_string_ostream Stream(Text);
  AsmState State(Module, OpPrintingFlags().enableDebugInfo(WithLocations));
  Module->print(Stream, State);
  return Text;
}
