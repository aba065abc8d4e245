//===- AuditBuild.cpp - A build that gives a report for review ------------===//
//
// The modules that are audited are the ones that are then compiled, and that
// build shows where the user's rules apply.
//
//===----------------------------------------------------------------------===//

#include "AuditBuild.h"

#include "Diagnostics.h"
#include "Dialect/Kernel/IR/KernelOps.h"
#include "Dialect/Kernel/Transforms/Audit.h"
#include "Dialect/Legalize/Transforms/RuleBook.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

using namespace mlir;
using namespace sbf;
namespace json = llvm::json;

/// The rules that the user's files add or override, each with its `Uses`.
static std::optional<json::Array>
describeRules(MLIRContext &Context, const BuildOptions &Options,
              const llvm::StringMap<SetVector<Location>> &Uses) {
  json::Array Described;
  if (Options.Rules.empty())
    return Described;
  auto Book = legalize::RuleBook::load(UnknownLoc::get(&Context), Options.Arch,
                                       Options.Rules);
  if (!Book)
    return std::nullopt;
  Book->loadAllSets();
  for (const legalize::Rule &Each : Book->getRules()) {
    if (!Each.Set->IsExtra)
      continue;
    json::Array Places;
    for (Location Loc : Uses.lookup(Each.Name))
      if (json::Value Place = kernel::locate({}, Loc);
          !llvm::is_contained(Places, Place))
        Places.push_back(std::move(Place));
    Described.push_back(
        kernel::locate(json::Object{{"name", json::fixUTF8(Each.Name)},
                                    {"applied", std::move(Places)}},
                       Each.Op->getLoc()));
  }
  return Described;
}

std::optional<BuildOutput> sbf::buildAudit(Session &Current,
                                           std::vector<BuildInput> Inputs,
                                           BuildOptions Options,
                                           BuildFunction Build) {
  MLIRContext &Context = Current.getContext();
  json::Object Report{{"program", nullptr}};
  json::Array Instructions, Unread;
  for (BuildInput &Input : Inputs) {
    if (!Input.Module && llvm::sys::path::extension(Input.Path) == ".mlir") {
      if (auto File = readInput(Context, Input.Path))
        Input.Module = Current.parse(File->getBuffer(), Input.Path);
      if (!Input.Module)
        return std::nullopt;
    }
    if (!Input.Module || Input.Module->getOps<kernel::FuncOp>().empty()) {
      Unread.push_back(json::fixUTF8(Input.Path));
      continue;
    }
    FailureOr<json::Object> Part = kernel::audit(*Input.Module);
    if (failed(Part))
      return std::nullopt;
    if (Part->getObject("program"))
      Report["program"] = (*Part)["program"];
    for (json::Value &Instruction : *Part->getArray("instructions"))
      Instructions.push_back(std::move(Instruction));
  }

  llvm::StringMap<SetVector<Location>> Uses;
  ScopedDiagnosticHandler Trace(&Context, [&](Diagnostic &Note) {
    std::string Text = Note.str();
    StringRef Rule = StringRef(Text).split(" replaces ").first;
    if (Note.getSeverity() != DiagnosticSeverity::Remark ||
        !Rule.consume_front("@"))
      return failure();
    Uses[Rule].insert(Note.getLocation());
    return success();
  });
  // Kernels with no entry point can be audited too, so nothing is linked.
  Options.Emit = Report.getObject("program") || !Unread.empty() ? "" : "obj";
  Options.TraceRules = !Options.Rules.empty();
  std::optional<BuildOutput> Output = Build(std::move(Inputs), Options);
  std::optional<json::Array> Rules =
      Output ? describeRules(Context, Options, Uses) : std::nullopt;
  if (!Rules)
    return std::nullopt;
  Report["instructions"] = std::move(Instructions);
  Report["rules"] = std::move(*Rules);
  Report["not_audited"] = std::move(Unread);
  Output->Contents = llvm::formatv("{0:2}\n", json::Value(std::move(Report)));
  return Output;
}
