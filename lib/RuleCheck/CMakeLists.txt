sbf_library(RuleCheck PCH mlir)
sbf_resource(. check samples.ll)
