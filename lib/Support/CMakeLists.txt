sbf_library(SBFSupport)
