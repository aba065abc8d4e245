//===- Passes.td - The passes that apply rules -------------*- tablegen -*-===//

#ifndef SBF_DIALECT_LEGALIZE_TRANSFORMS_PASSES_TD
#define SBF_DIALECT_LEGALIZE_TRANSFORMS_PASSES_TD

include "mlir/Pass/PassBase.td"

class LegalizePass<string name, list<Option> more = []>
    : Pass<"legalize-" # name, "::mlir::ModuleOp"> {
  let dependentDialects = [
    "::mlir::DLTIDialect", "::mlir::LLVM::LLVMDialect", "::sbf::SBFDialect",
    "::sbf::legalize::LegalizeDialect",
  ];
  let options = [
    Option<"Target", "target", "std::string", [{"v3"}], "The name of a legalize.target">,
    ListOption<"RuleFiles", "rules", "std::string", "Further rule files">,
  ] # more;
}

def TraceOption : Option<"Trace", "trace", "bool", "false",
                         "Make a remark wherever a rule fires">;

def ApplyPass : LegalizePass<"apply", [
    TraceOption,
    ListOption<"Features", "features", "std::string", "Features to add to the target's">,
    Option<"StageName", "stage", "std::string", [{"final"}], "early or final">]> {
  let summary = "Replace what the target does not accept";
  let description = [{
    Expects the LLVM dialect and sbf ops. The final stage leaves only legal ops
    and the helpers that they call. The early stage applies only the rules that
    are marked `early`, for LLVM's optimiser to fold their output.
  }];
}

def CleanUpPass : LegalizePass<"clean-up", [TraceOption]> {
  let summary = "Optimise legal code, and keep it legal";
  let description = [{
    Folds by known bits and ranges, applies rewrites, shares and removes ops,
    turns boolean logic into branches and threads jumps.
  }];
}

def VerifyPass : LegalizePass<"verify"> {
  let summary = "Report whatever the target does not accept";
}

#endif // SBF_DIALECT_LEGALIZE_TRANSFORMS_PASSES_TD
