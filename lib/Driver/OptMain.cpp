//===- OptMain.cpp - The `main` of sbf-opt --------------------------------===//
//
// MLIR's own, with the limits and the care for outputs that `sbf build` has.
//
//===----------------------------------------------------------------------===//

#include "Diagnostics.h"
#include "Dialect/Legalize/Transforms/Passes.h"
#include "Driver/Registration.h"
#include "Driver/Session.h"
#include "Support/Files.h"
#include "Support/Parsing.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"

#include <csignal>

using namespace mlir;
using namespace sbf;

static LogicalResult transform(MLIRContext &Context, StringRef InputPath,
                               const std::string &OutputPath,
                               DialectRegistry &Registry,
                               const MlirOptMainConfig &Config) {
  std::unique_ptr<llvm::MemoryBuffer> Input;
  if (InputPath != "-")
    Input = readInput(Context, InputPath);
  else if (auto Piped = llvm::MemoryBuffer::getSTDIN())
    Input = std::move(*Piped);
  if (!Input || failed(checkNesting(Context, *Input)))
    return failure();

  if (OutputPath == "-") {
    LogicalResult Outcome =
        MlirOptMain(llvm::outs(), std::move(Input), Registry, Config);
    llvm::outs().flush();
    return Outcome;
  }
  OutputFile Output = {OutputPath, ""};
  llvm::raw_string_ostream Stream(Output.second);
  if (failed(MlirOptMain(Stream, std::move(Input), Registry, Config)))
    return failure();
  if (llvm::Error Failure = writeFiles(Output))
    return emitFileError(Context, "", toString(std::move(Failure)));
  return success();
}

int sbf::optMain(int Argc, char **Argv) {
  DialectRegistry Registry;
  registerDialects(Registry);
  registerPasses();
  legalize::registerRulesOption();
  std::string Input, Output;
  std::tie(Input, Output) = registerAndParseCLIOptions(
      Argc, Argv, "Runs sbf's passes on MLIR\n", Registry);
  MlirOptMainConfig Config = MlirOptMainConfig::createFromCLOptions();
  if (Config.shouldShowDialects() || Config.shouldListPasses())
    return asMainReturnCode(MlirOptMain(Argc, Argv, Input, Output, Registry));

  // A write past the limit on file size then fails like any other.
  std::signal(SIGXFSZ, SIG_IGN);
  Session Current;
  LogicalResult Outcome = Current.guard(
      [&] {
        return transform(Current.getContext(), Input, Output, Registry, Config);
      },
      Input == "-" ? "<stdin>" : Input);
  llvm::errs() << Current.takeDiagnostics();
  return asMainReturnCode(Outcome);
}
